//! One behaviour of a `compare` case, set beside its baseline.

use super::cases::{Aspect, Baseline, Plan};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::Model;
use crate::pipeline::{CheckOptions, Equivalence, Library, Side, compare};

pub struct Pairing {
    /// What sets the two sides apart: their readings, or their files. The baseline is the left.
    pub names: [String; 2],
    pub equivalence: Equivalence,
}

impl Pairing {
    pub(super) fn run(plan: &Plan<'_>, baseline: &Baseline<'_>, library: &Library, model: Model) -> Result<Self> {
        let side = |model, semantics| Side { library, model, via: None, semantics };
        let (left, name) = match baseline {
            Baseline::Reading(semantics) => (side(model.clone(), *semantics), plan.rules.to_owned()),
            Baseline::Model(file) => {
                let all = library.read(file)?;
                let is_alone = all.len() == 1;
                let partner = all.into_iter().find(|other| is_alone || other.name == model.name).ok_or_else(|| {
                    Diagnostic::new(format!("{} has no behaviour called `{}`", file.display(), model.name))
                        .hint("where `against` holds several, each model is compared with the one of its name")
                })?;
                (side(partner, Some(plan.rules)), Baseline::Model(plan.files[0].clone()).name())
            }
        };
        let options = CheckOptions { run: plan.options.clone(), ..CheckOptions::default() };
        let equivalence = compare([left, side(model, Some(plan.rules))], &options)?;
        Ok(Self { names: [baseline.name(), name], equivalence })
    }

    pub(super) fn section(&self, aspect: Aspect) -> String {
        match aspect {
            Aspect::Verdict => self.equivalence.verdict().to_owned(),
            Aspect::Trace => self.equivalence.steps().join(", "),
            Aspect::States => self.equivalence.sides.each_ref().map(|side| side.states.to_string()).join(", "),
            Aspect::Text | Aspect::Graph | Aspect::Counts => String::new(),
        }
    }
}

//! Arcs, with their weights and types, as edges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::labels::{label, required, text};
use super::own;
use super::reader::Reader;
use crate::diagnostic::Result;
use crate::formats::xml::Xml;
use crate::graph::{Direction, NodeId};

/// An arc of weight n is n edges.
pub(super) const MAX_WEIGHT: i64 = 10_000;

const TYPES: [&str; 5] = ["normal", "inhibitor", "reset", "read", "test"];

pub(super) fn add<'a>(reader: &mut Reader<'a>, arcs: impl Iterator<Item = Xml<'a>>) -> Result<()> {
    let (mut weights, mut resets, mut reads) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    for arc in arcs {
        let (from, to) = (reader.node(&required(arc, "source")?)?, reader.node(&required(arc, "target")?)?);
        let is_input = reader.is_a(from, "Place");
        let (place, transition) = if is_input { (from, to) } else { (to, from) };
        let refuse = |message: &str, hint: &str| Err(arc.span().error(message).hint(hint));
        if !reader.is_a(place, "Place") || !reader.is_a(transition, "Transition") {
            return refuse("this arc joins two nodes of one kind", "an arc is between a place and a transition");
        }
        let weight = reader.counter.count(label(arc, "inscription")?, "weight", MAX_WEIGHT)?.unwrap_or(1);
        match type_of(arc)? {
            "inhibitor" | "read" | "test" if !is_input => {
                return refuse("this arc tests a place, but leads to it", "draw it from the place to the transition");
            }
            "inhibitor" if weight > 1 => {
                return refuse("this inhibitor arc has a weight", "regraft can only test whether a place is empty");
            }
            "inhibitor" => _ = reader.connect(place, "Inhibits", transition, arc)?,
            "reset" => {
                resets.insert((place, transition));
                reader.connect(transition, "Resets", place, arc)?;
            }
            _ if weight == 0 => return refuse("this arc has the weight 0", "remove it, or give it a weight from 1"),
            "normal" => {
                let total = weights.entry((from, to)).or_insert(0);
                *total += weight;
                if *total > MAX_WEIGHT {
                    let message = format!("the arcs between these two nodes weigh more than {MAX_WEIGHT} together");
                    return refuse(&message, "count the tokens in a larger unit");
                }
                let mut guards = own::guards(arc)?.into_iter();
                for _ in 0..weight {
                    let edge = reader.connect(from, if is_input { "Input" } else { "Output" }, to, arc)?;
                    guards.next().map_or(Ok(()), |guard| own::set_attributes(&mut reader.builder, edge, guard))?;
                }
                if guards.next().is_some() {
                    return refuse("this arc has more guards than its weight", "each `<token>` guards one token");
                }
            }
            _ => reads.push((place, transition, weight, arc)),
        }
    }
    // The tokens that a transition takes anyway count towards those that it reads.
    for (place, transition, weight, arc) in reads {
        let taken = weights.entry((place, transition)).or_insert(0);
        for _ in std::mem::replace(taken, weight.max(*taken))..weight {
            reader.connect(place, "Input", transition, arc)?;
            if !resets.contains(&(place, transition)) {
                reader.connect(transition, "Output", place, arc)?;
            }
        }
    }
    reader.transitions.clone().into_iter().try_for_each(|(transition, element)| supply(reader, transition, element))
}

/// ProM has `<arctype>`, and PIPE and TINA have `<type>`.
fn type_of(arc: Xml<'_>) -> Result<&'static str> {
    let labels = [label(arc, "arctype")?.map(text), label(arc, "type")?.map(text), arc.attribute("type")];
    let mut written = labels.into_iter().flatten().map(str::trim);
    let written = written.find(|it| !it.eq_ignore_ascii_case("normal")).unwrap_or("normal");
    TYPES.into_iter().find(|ty| ty.eq_ignore_ascii_case(written)).ok_or_else(|| {
        let error = arc.span().error(format!("regraft reads no arc of type `{written}`"));
        error.hint(format!("the types are {}", TYPES.join(", ")))
    })
}

/// Every transition needs an input, so one that has none gets a token of its own, which it puts back.
fn supply(reader: &mut Reader<'_>, transition: NodeId, element: Xml<'_>) -> Result<()> {
    if reader.beside(transition, "Input", Direction::In).next().is_none() {
        let place = reader.imply("Place", element)?;
        reader.set(place, "tokens", 1_i64)?;
        reader.set(place, "waiting", false)?;
        reader.connect(place, "Input", transition, element)?;
        reader.connect(transition, "Output", place, element)?;
    }
    Ok(())
}

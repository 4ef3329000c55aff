//! A run as one HTML page to step through. It has no script: each step is a link's target.

use std::fmt::Write;
use std::sync::Arc;

use quick_xml::escape::escape;

use super::rewriting::{rollback_text, step_changes, step_headline};
use crate::diagnostic::Diagnostic;
use crate::draw::{Picture, svg};
use crate::graph::{Element, Graph, Metamodel};
use crate::rewrite::{Effect, Observer, Outcome, Step};

/// Layout takes time, and nobody clicks through more.
const MAX_FRAMES: usize = 200;
/// Each frame copies the graph, so a large one gets fewer.
const MAX_ELEMENTS_COPIED: usize = 1_000_000;
const MAX_CHANGES_SHOWN: usize = 100;

const MATCHED: &str = "#0969da";
const GONE: &str = "#d1242f";
const NEW: &str = "#1a7f37";

struct Frame {
    headline: String,
    changes: Vec<String>,
    pictures: Vec<String>,
}

/// Collects the frames of a run that it observes.
#[derive(Default)]
pub struct Stepper {
    frames: Vec<Frame>,
    left_out: u64,
    copied: usize,
    /// The graph before the next step, and its metamodel with room for marks.
    before: Option<(Graph, Arc<Metamodel>)>,
}

impl Stepper {
    fn has_room(&self) -> bool {
        self.frames.len() <= MAX_FRAMES && self.copied <= MAX_ELEMENTS_COPIED
    }

    fn picture(
        &self,
        title: &str,
        graph: &Graph,
        marks: impl Iterator<Item = (Element, &'static str, String)>,
    ) -> String {
        let marked = self.before.as_ref().and_then(|(_, metamodel)| graph.clone().into_metamodel(metamodel).ok());
        let mut marked = marked.unwrap_or_else(|| graph.clone());
        for (element, colour, badge) in marks.filter(|(element, ..)| graph.contains(*element)) {
            // A type that has no room for a mark goes without.
            let _ = marked.set(element, "outline", colour).and_then(|()| marked.set(element, "badge", badge.as_str()));
        }
        let picture = svg(&[Picture { title, caption: &[], graph: &marked }]);
        picture[picture.find("<svg").unwrap_or(0)..].to_owned()
    }

    fn add_plain(&mut self, headline: &str, graph: &Graph) {
        let pictures = vec![self.picture("", graph, std::iter::empty())];
        self.frames.push(Frame { headline: headline.trim_end().to_owned(), changes: Vec::new(), pictures });
    }

    /// The page of a run that has ended, or failed.
    pub fn page(mut self, title: &str, ending: Result<&Outcome, &Diagnostic>) -> String {
        let skipped = if self.left_out > 0 { format!(", after {} more steps", self.left_out) } else { String::new() };
        self.frames.push(match ending {
            Ok(outcome) => Frame {
                headline: format!("End{skipped}"),
                changes: outcome.emitted.text().lines().map(|line| format!("> {line}")).collect(),
                pictures: vec![self.picture("", &outcome.graph, std::iter::empty())],
            },
            Err(error) => Frame {
                headline: format!("Error{skipped}"),
                changes: error.to_string().lines().map(str::to_owned).collect(),
                pictures: Vec::new(),
            },
        });
        let count = self.frames.len();
        let (mut list, mut sections) = (String::new(), String::new());
        // The first frame comes last, so that the style sheet can hide it behind any other that is chosen.
        for (index, frame) in self.frames.iter().enumerate().cycle().skip(1).take(count) {
            let link = |to: Option<usize>, key: char, text: &str| match to.filter(|&to| to < count) {
                Some(to) => format!(r##"<a href="#step-{to}" accesskey="{key}">{text}</a>"##),
                None => format!("<span>{text}</span>"),
            };
            let (back, on) =
                (link(index.checked_sub(1), 'p', "&larr; Back"), link(Some(index + 1), 'n', "Next &rarr;"));
            let mut changes = frame
                .changes
                .iter()
                .take(MAX_CHANGES_SHOWN)
                .map(|line| format!("{}\n", escape(line)))
                .collect::<String>();
            changes.extend(
                (frame.changes.len() > MAX_CHANGES_SHOWN)
                    .then(|| format!("... {} more lines", frame.changes.len() - MAX_CHANGES_SHOWN)),
            );
            let (headline, pictures) = (escape(&frame.headline), frame.pictures.concat());
            let _ = writeln!(
                sections,
                r#"<section id="step-{index}"><p class="move">{back} {on}</p><h2>{headline}</h2><div>{pictures}</div><pre>{changes}</pre></section>"#
            );
        }
        for (index, frame) in self.frames.iter().enumerate() {
            let _ = writeln!(
                list,
                r##"<a href="#step-{index}">{}</a>"##,
                escape(frame.headline.split(": ").next().unwrap_or_default())
            );
        }
        format!(include_str!("stepper.html"), title = escape(title), list = list, sections = sections)
    }
}

impl Observer for Stepper {
    fn wants_steps(&self) -> bool {
        true
    }

    fn started(&mut self, graph: &Graph) {
        self.before = Some((graph.clone(), graph.metamodel().with_marks()));
        self.add_plain("Start", graph);
    }

    fn stepped(&mut self, step: &Step<'_>, graph: &Graph) {
        let Some((before, _)) = self.before.as_ref().filter(|_| self.has_room()) else {
            self.left_out += 1;
            return;
        };
        self.copied += graph.node_bound() as usize + graph.edge_bound() as usize;
        let matched = step.bindings.iter().map(|&(name, element)| (element, MATCHED, name.to_owned()));
        let name = |element| {
            step.bindings
                .iter()
                .find(|&&(_, bound)| bound == element)
                .map_or(String::new(), |(name, _)| format!("{name}: "))
        };
        let deleted = step.effects.iter().filter_map(|effect| match *effect {
            Effect::Deleted(element) => Some((element, GONE, format!("{}deleted", name(element)))),
            _ => None,
        });
        let changed = step.effects.iter().rev().filter_map(|effect| match *effect {
            Effect::Created(element) => Some((element, NEW, "new".to_owned())),
            Effect::Set { element, .. } | Effect::Retyped { element, .. } => {
                Some((element, MATCHED, "changed".to_owned()))
            }
            _ => None,
        });
        let pictures =
            vec![self.picture("Before", before, matched.chain(deleted)), self.picture("After", graph, changed)];
        self.frames.push(Frame { headline: step_headline(step), changes: step_changes(step, graph), pictures });
        self.before.iter_mut().for_each(|(before, _)| *before = graph.clone());
    }

    fn rolled_back(&mut self, applications: u64, graph: &Graph) {
        if self.has_room() {
            self.add_plain(&rollback_text(applications), graph);
            self.before.iter_mut().for_each(|(before, _)| *before = graph.clone());
        }
    }
}

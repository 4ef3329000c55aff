//! The legacy syntax, `(*) --> "pay"`, in which each statement is an arrow and a name is a node.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::line_ids::LineIds;
use super::syntax::{self, Rule, Statement};
use crate::diagnostic::Result;
use crate::formats::Model;
use crate::formats::activity::{Activity, NodeKind};
use crate::formats::flowchart::{Arrow, Flowchart, Symbol};

/// Whether `(*)` stands at an end of an arrow, as it does in no other kind of diagram.
pub(super) fn is_legacy(text: &str) -> bool {
    text.match_indices("(*").any(|(at, _)| {
        let after = text[at..].strip_prefix("(*)").or_else(|| text[at..].strip_prefix("(*top)"));
        after.is_some_and(|after| after.trim_start().starts_with('-') || text[..at].trim_end().ends_with("->"))
    })
}

pub(super) fn read(activity: Activity<'_>, mut body: Range<usize>) -> Result<Model> {
    let span = activity.model.span.clone();
    let mut reader = Reader {
        ids: LineIds::new(span.clone()),
        chart: Flowchart::new(activity),
        by_key: FxHashMap::default(),
        latest: None,
        open_ifs: Vec::new(),
    };
    while let Some(statement) = syntax::next_statement(Rule::legacy_statement, &span.source, &mut body)? {
        reader.add(&statement)?;
    }
    Ok(reader.chart.finish()?.0.model)
}

/// What makes two mentions one node.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Start,
    End,
    Name(String),
}

struct Reader<'a> {
    chart: Flowchart<'a>,
    ids: LineIds,
    by_key: FxHashMap<Key, usize>,
    /// The node that was mentioned last, which an arrow with no tail leaves.
    latest: Option<usize>,
    /// As in PlantUML, an `if` need not be closed.
    open_ifs: Vec<usize>,
}

impl Reader<'_> {
    fn add(&mut self, statement: &Statement<'_>) -> Result<()> {
        self.ids.move_to(&statement.span);
        let no_if = || statement.span.error("no `if` is open here");
        match statement.rule() {
            Rule::link | Rule::legacy_if => self.add_arrow(statement)?,
            Rule::legacy_else => self.latest = Some(*self.open_ifs.last().ok_or_else(no_if)?),
            Rule::end_if => drop(self.open_ifs.pop().ok_or_else(no_if)?),
            Rule::end_partition => {}
            Rule::unknown => {
                let error = statement
                    .span
                    .error("this is no statement of PlantUML's legacy activity syntax that regraft reads");
                return Err(
                    error.hint("an arrow is written `\"pay\" --> [label] \"ship\"`; the two syntaxes do not mix")
                );
            }
            _ => statement.apply_to_diagram(&mut self.chart.activity, &self.ids)?,
        }
        Ok(())
    }

    fn add_arrow(&mut self, statement: &Statement<'_>) -> Result<()> {
        let from = match statement.part(Rule::tail) {
            Some(tail) => self.mention(&tail, Key::Start),
            None => self
                .latest
                .ok_or_else(|| statement.span.error("this arrow leaves nothing").hint("start with `(*) -->`"))?,
        };
        let to = match statement.part(Rule::head) {
            Some(head) => self.mention(&head, Key::End),
            None => self.open_if(statement),
        };
        self.latest = Some(to);
        // A hidden arrow only places its ends.
        if !statement.text(Rule::shaft_style).contains("hidden") {
            let (label, origin) = (statement.text(Rule::outcome), self.ids.implied());
            self.chart.arrows.push(Arrow { label, ..Arrow::plain([from, to], origin) });
        }
        Ok(())
    }

    fn open_if(&mut self, statement: &Statement<'_>) -> usize {
        let text = |rule| statement.part(Rule::question).map(|question| question.text(rule)).unwrap_or_default();
        let decision = self.chart.add(Symbol::Node(NodeKind::Decision), &text(Rule::wording), self.ids.own());
        self.by_key.insert(Key::Name(text(Rule::code)), decision);
        self.open_ifs.push(decision);
        decision
    }

    /// The node at one end of an arrow, where `(*)` means `terminal`. The first mention adds it.
    fn mention(&mut self, end: &Statement<'_>, terminal: Key) -> usize {
        let first_of =
            |rules: [Rule; 4]| rules.into_iter().find(|&it| end.has(it)).map(|it| end.text(it)).unwrap_or_default();
        let name = first_of([Rule::wording, Rule::code, Rule::words, Rule::bar_name]);
        let key = match end.has(Rule::terminal) {
            true => terminal,
            false => Key::Name(first_of([Rule::code, Rule::wording, Rule::words, Rule::bar_name])),
        };
        let symbol = match key {
            Key::Start => Symbol::Node(NodeKind::Initial),
            Key::End => Symbol::Node(NodeKind::ActivityFinal),
            Key::Name(_) if end.has(Rule::bar_name) => Symbol::Bar,
            Key::Name(_) => Symbol::Node(NodeKind::Action),
        };
        *self.by_key.entry(key).or_insert_with(|| self.chart.add(symbol, &name, self.ids.own()))
    }
}

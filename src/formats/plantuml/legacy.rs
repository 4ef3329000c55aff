//! The legacy syntax, `(*) --> "pay"`, in which each statement is an arrow and a name is a node.

use rustc_hash::FxHashMap;

use super::groups::Groups;
use super::line_ids::LineIds;
use super::preprocessor::Expanded;
use super::syntax::{self, Rule, Statement};
use crate::diagnostic::Result;
use crate::formats::Model;
use crate::formats::activity::{Activity, Link, NodeKind};
use crate::formats::flowchart::{Arrow, Flowchart, Symbol};

/// Whether `(*)` stands at an end of an arrow, as it does in no other kind of diagram.
pub(super) fn is_legacy(text: &str) -> bool {
    text.match_indices("(*").any(|(at, _)| {
        let after = text[at..].strip_prefix("(*)").or_else(|| text[at..].strip_prefix("(*top)"));
        after.is_some_and(|after| after.trim_start().starts_with('-') || text[..at].trim_end().ends_with("->"))
    })
}

pub(super) fn read(activity: Activity<'_>, body: &Expanded) -> Result<Model> {
    let mut reader = Reader {
        ids: LineIds::new(activity.model.span.clone()),
        chart: Flowchart::new(activity),
        by_key: FxHashMap::default(),
        latest: None,
        open_ifs: Vec::new(),
        groups: Groups::default(),
        open_inner: Vec::new(),
        contents: Vec::new(),
    };
    let mut rest = 0..body.text().len();
    while let Some(statement) = syntax::next_statement(Rule::legacy_statement, body, &mut rest)? {
        reader.add(&statement)?;
    }
    let (mut activity, ports) = reader.chart.finish()?;
    for (member, inner) in reader.contents {
        ports[member].nodes().try_for_each(|node| activity.link(node, Link::In, ports[inner].node))?;
    }
    reader.groups.finish(&mut activity, |symbol| ports[symbol].nodes())?;
    super::timing::declare(&mut activity, body)?;
    super::variables::declare(&mut activity, body)?;
    Ok(activity.model)
}

/// What makes two mentions one node.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// An inner activity has its own.
    Start(Option<usize>),
    End(Option<usize>),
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
    groups: Groups<usize>,
    /// Each inner activity that is open, and how many groups were when it began.
    open_inner: Vec<(usize, usize)>,
    /// Each symbol that is in an inner activity, and that.
    contents: Vec<(usize, usize)>,
}

impl Reader<'_> {
    fn add(&mut self, statement: &Statement<'_>) -> Result<()> {
        self.ids.move_to(&statement.span);
        let no_if = || statement.span.error("no `if` is open here");
        match statement.rule() {
            Rule::link | Rule::legacy_if => self.add_arrow(statement)?,
            Rule::legacy_else => self.latest = Some(*self.open_ifs.last().ok_or_else(no_if)?),
            Rule::end_if => drop(self.open_ifs.pop().ok_or_else(no_if)?),
            Rule::close_group if self.open_inner.last().is_some_and(|&(_, depth)| depth == self.groups.depth()) => {
                self.latest = self.open_inner.pop().map(|(inner, _)| inner);
            }
            Rule::open_group | Rule::close_group => self.groups.read(statement, &mut self.ids),
            Rule::unknown => {
                let error = statement
                    .span
                    .error("this is no statement of PlantUML's legacy activity syntax that regraft reads");
                return Err(
                    error.hint("an arrow is written `\"pay\" --> [label] \"ship\"`; the two syntaxes do not mix")
                );
            }
            _ => statement.apply_to_diagram(&mut self.chart.activity)?,
        }
        Ok(())
    }

    fn add_arrow(&mut self, statement: &Statement<'_>) -> Result<()> {
        let from = match statement.part(Rule::tail) {
            Some(tail) => self.mention(&tail, Key::Start(self.inner())),
            None => self
                .latest
                .ok_or_else(|| statement.span.error("this arrow leaves nothing").hint("start with `(*) -->`"))?,
        };
        let to = match statement.part(Rule::head) {
            Some(head) if head.has(Rule::inner) => {
                let inner = self.add_symbol(Symbol::Node(NodeKind::Structured("structured")), "");
                self.open_inner.push((inner, self.groups.depth()));
                inner
            }
            Some(head) => self.mention(&head, Key::End(self.inner())),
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

    fn inner(&self) -> Option<usize> {
        self.open_inner.last().map(|&(inner, _)| inner)
    }

    fn add_symbol(&mut self, symbol: Symbol<'static>, name: &str) -> usize {
        let symbol = self.chart.add(symbol, name, self.ids.own());
        self.groups.add(symbol);
        self.contents.extend(self.inner().map(|inner| (symbol, inner)));
        symbol
    }

    fn open_if(&mut self, statement: &Statement<'_>) -> usize {
        let text = |rule| statement.part(Rule::question).map(|question| question.text(rule)).unwrap_or_default();
        let decision = self.add_symbol(Symbol::Node(NodeKind::Decision), &text(Rule::wording));
        self.by_key.insert(Key::Name(text(Rule::code)), decision);
        self.open_ifs.push(decision);
        decision
    }

    /// The node at one end of an arrow, where `(*)` means `terminal`. The first mention adds it.
    fn mention(&mut self, end: &Statement<'_>, terminal: Key) -> usize {
        let name = end.first_text(&[Rule::wording, Rule::code, Rule::words, Rule::bar_name]);
        let key = match end.has(Rule::terminal) {
            true => terminal,
            false => Key::Name(end.first_text(&[Rule::code, Rule::wording, Rule::words, Rule::bar_name])),
        };
        let symbol = match key {
            Key::Start(_) => Symbol::Node(NodeKind::Initial),
            Key::End(_) => Symbol::Node(NodeKind::ActivityFinal),
            Key::Name(_) if end.has(Rule::bar_name) => Symbol::Bar,
            Key::Name(_) => Symbol::Node(NodeKind::Action),
        };
        if let Some(&known) = self.by_key.get(&key) {
            return known;
        }
        let symbol = self.add_symbol(symbol, &name);
        if end.has(Rule::group_name) {
            self.groups.add_to(symbol, end.text(Rule::group_name), &mut self.ids);
        }
        self.by_key.insert(key, symbol);
        symbol
    }
}

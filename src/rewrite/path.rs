//! Path expressions, such as `Flow+`: which nodes they lead to.

use pest::Parser;
use pest::iterators::Pair;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::graph::{Direction, Graph, Metamodel, NodeId, TypeId};

/// Bounds the nesting too.
const MAX_LENGTH: usize = 300;

#[derive(pest_derive::Parser)]
#[grammar = "../grammars/path.pest"]
struct Syntax;

#[derive(Clone, Debug)]
pub(super) enum Path {
    Edge(TypeId, Direction),
    Sequence(Vec<Path>),
    Either(Vec<Path>),
    OnceOrMore(Box<Path>),
}

impl Path {
    pub fn parse(text: &str, metamodel: &Metamodel) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(Diagnostic::new(format!("a path expression can be at most {MAX_LENGTH} bytes long")));
        }
        let whole = Syntax::parse(Rule::path, text).ok().and_then(|mut pairs| pairs.next()).ok_or_else(|| {
            Diagnostic::new("this is no path expression")
                .hint("write edge types with `+`, `*` or `?` after them, `~` before them, and `.` or `|` between them")
        })?;
        Self::of(whole, metamodel)
    }

    fn of(pair: Pair<'_, Rule>, metamodel: &Metamodel) -> Result<Self> {
        let parts = || pair.clone().into_inner().filter(|part| !matches!(part.as_rule(), Rule::backward | Rule::count));
        let all = || parts().map(|part| Self::of(part, metamodel)).collect::<Result<Vec<_>>>();
        let path = match pair.as_rule() {
            Rule::name => return Ok(Self::Edge(metamodel.edge_type(pair.as_str())?, Direction::Out)),
            Rule::either => return all().map(Self::Either),
            _ => Self::Sequence(all()?),
        };
        let or_nothing = |path| Self::Either(vec![Self::Sequence(Vec::new()), path]);
        Ok(pair.clone().into_inner().fold(path, |path, part| match (part.as_rule(), part.as_str()) {
            (Rule::backward, _) => path.reversed(),
            (Rule::count, "+") => Self::OnceOrMore(Box::new(path)),
            (Rule::count, "*") => or_nothing(Self::OnceOrMore(Box::new(path))),
            (Rule::count, _) => or_nothing(path),
            _ => path,
        }))
    }

    pub fn reversed(&self) -> Self {
        match self {
            Self::Edge(ty, direction) => Self::Edge(*ty, direction.reverse()),
            Self::Sequence(parts) => Self::Sequence(parts.iter().rev().map(Self::reversed).collect()),
            Self::Either(options) => Self::Either(options.iter().map(Self::reversed).collect()),
            Self::OnceOrMore(inner) => Self::OnceOrMore(Box::new(inner.reversed())),
        }
    }

    pub fn edge_types(&self) -> Vec<TypeId> {
        match self {
            Self::Edge(ty, _) => vec![*ty],
            Self::Sequence(parts) | Self::Either(parts) => parts.iter().flat_map(Self::edge_types).collect(),
            Self::OnceOrMore(inner) => inner.edge_types(),
        }
    }

    /// The nodes that it leads to, oldest first.
    pub fn ends(&self, graph: &Graph, from: NodeId) -> Vec<NodeId> {
        let mut ends = Vec::new();
        self.follow(graph, &[from], &mut FxHashSet::default(), &mut ends);
        ends.sort_unstable();
        ends.dedup();
        ends
    }

    /// `seen` holds the nodes that each part has already started from. That keeps the cost linear in
    /// the graph, however the repetitions nest.
    fn follow(
        &self,
        graph: &Graph,
        from: &[NodeId],
        seen: &mut FxHashSet<(*const Self, NodeId)>,
        ends: &mut Vec<NodeId>,
    ) {
        let mut fresh: Vec<NodeId> = from.iter().copied().filter(|&node| seen.insert((self, node))).collect();
        let mut after = |part: &Self, from: &[NodeId]| {
            let mut reached = Vec::new();
            part.follow(graph, from, seen, &mut reached);
            reached
        };
        match self {
            Self::Edge(ty, direction) => {
                let edges = fresh.iter().flat_map(|&node| graph.edges_at(node, *ty, *direction));
                ends.extend(edges.map(|edge| graph.end(edge, direction.reverse())));
            }
            Self::Sequence(parts) => ends.extend(parts.iter().fold(fresh, |from, part| after(part, &from))),
            Self::Either(options) => ends.extend(options.iter().flat_map(|option| after(option, &fresh))),
            Self::OnceOrMore(inner) => {
                while !fresh.is_empty() {
                    fresh = after(inner, &fresh);
                    ends.extend(&fresh);
                }
            }
        }
    }
}

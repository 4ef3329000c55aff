//! Builds a model for each `<net>`: its pages as one, and their places and transitions.

use rustc_hash::FxHashMap;

use super::labels::{Counter, coloured, label, number, required, tagged, text};
use super::unread::Unread;
use super::{arcs, ending, own, priorities, timing};
use crate::diagnostic::Result;
use crate::formats::builder::{Builder, Word};
use crate::formats::ids::used_twice;
use crate::formats::xml::Xml;
use crate::formats::{Metamodels, Model};
use crate::graph::{Direction, Element, NodeId, Value};
use crate::xml_text::unescape;

const MAX_TOKENS: i64 = 60_000;

/// Weights and priorities let a short file ask for many edges.
const MAX_EDGES: usize = 5_000_000;

/// How the last part of a net's type begins, in lower case.
const PLAIN_TYPES: [&str; 4] = ["ptnet", "pnmlcoremodel", "tpn", "t net"];
const COLOURED_TYPES: [&str; 5] = ["symmetricnet", "highlevelnet", "hlpn", "pt-hlpng", "hlcore"];

pub fn read(root: Xml<'_>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    let nets: Vec<Xml<'_>> = tagged(root, "net").collect();
    if nets.is_empty() {
        return Err(root.span().error("this PNML has no `<net>`").hint("places and transitions go inside one"));
    }
    let mut beside = Unread::default();
    beside.note(root)?;
    let mut models = nets.iter().map(|&net| read_net(net, nets.len() == 1, metamodels)).collect::<Result<Vec<_>>>()?;
    models[0].ignored.extend(beside.ignored);
    Ok(models)
}

/// A net while it is read.
pub(super) struct Reader<'a> {
    pub builder: Builder,
    pub counter: Counter<'a>,
    pub unread: Unread,
    /// Those of the file, without any that the reader adds.
    pub places: Vec<NodeId>,
    pub transitions: Vec<(NodeId, Xml<'a>)>,
    /// What each reference place or transition stands for.
    references: FxHashMap<&'a str, NodeId>,
    /// regraft wrote it, so it says all that would otherwise be inferred.
    is_own: bool,
}

fn read_net(net: Xml<'_>, is_alone: bool, metamodels: Metamodels<'_>) -> Result<Model> {
    let mut reader = Reader {
        builder: Builder::new(metamodels, &["net"], net.span())?,
        counter: Counter::default(),
        unread: Unread::default(),
        places: Vec::new(),
        transitions: Vec::new(),
        references: FxHashMap::default(),
        is_own: own::section(net)?.is_some(),
    };
    reader.check_type(net)?;
    let objects = reader.objects(net)?;
    let all = |tags: &'static [&str]| objects.iter().copied().filter(|it| tags.contains(&it.local_tag()));
    let is_timed = all(&["transition"]).any(|transition| tagged(transition, "delay").next().is_some());
    all(&["place", "transition"]).try_for_each(|node| reader.add_node(node, is_timed))?;
    reader.resolve(&all(&["referencePlace", "referenceTransition"]).collect::<Vec<_>>())?;
    own::add_rest(&mut reader, net)?;
    arcs::add(&mut reader, all(&["arc"]))?;
    priorities::add(&mut reader)?;
    if is_timed {
        timing::note_loops(&mut reader);
    }
    if !reader.is_own {
        ending::add(&mut reader, net, all(&["finalmarkings"]))?;
    }
    let id = net.attribute("id").filter(|id| !id.is_empty()).map(str::to_owned);
    let name = reader.name(net)?.or_else(|| id.clone().filter(|_| !is_alone));
    Ok(Model { ignored: reader.unread.ignored, ..reader.builder.finish(name, id, net.span()) })
}

impl<'a> Reader<'a> {
    fn check_type(&mut self, net: Xml<'a>) -> Result<()> {
        let written = net.attribute("type").unwrap_or("");
        let last = written.trim_end_matches('/').rsplit('/').next().unwrap_or("").to_lowercase();
        if COLOURED_TYPES.iter().any(|ty| last.starts_with(ty)) {
            return Err(coloured(net, &format!("this one's type is `{written}`")));
        }
        if !last.is_empty() && !PLAIN_TYPES.iter().any(|ty| last.starts_with(ty)) {
            self.unread.report(net, format!("a net of type `{written}` is read as a place/transition net"));
        }
        Ok(())
    }

    /// What lies on the net and its pages, in file order.
    fn objects(&mut self, net: Xml<'a>) -> Result<Vec<Xml<'a>>> {
        let (mut objects, mut stack) = (Vec::new(), vec![net]);
        while let Some(element) = stack.pop() {
            if element.index == net.index || element.local_tag() == "page" {
                self.unread.note(element)?;
                let start = stack.len();
                stack.extend(element.children());
                stack[start..].reverse();
            } else if element.local_tag() != "net" && !(self.is_own && own::is_scaffold(element)) {
                self.unread.note(element)?;
                objects.push(element);
            }
        }
        Ok(objects)
    }

    fn name(&self, element: Xml<'a>) -> Result<Option<String>> {
        let name = label(element, "name")?.map(text);
        let name = name.map(|name| if self.is_own { unescape(name).into_owned() } else { name.trim().to_owned() });
        Ok(name.filter(|name| !name.is_empty()))
    }

    fn add_node(&mut self, element: Xml<'a>, is_timed: bool) -> Result<()> {
        let (id, is_place) = (required(element, "id")?, element.local_tag() == "place");
        let base = if is_place { "Place" } else { "Transition" };
        let details = own::details(element, self.is_own)?;
        let ty =
            details.and_then(|it| it.attribute("type")).unwrap_or(if is_timed && !is_place { "Timed" } else { base });
        let node = self.builder.add_node(&Word::new(ty, element.span()))?;
        self.builder.identify(node.into(), &id, element.span())?;
        if !self.is_a(node, base) {
            let error = element.span().error(format!("a `<{}>` cannot be of type `{ty}`", element.tag()));
            return Err(error.hint(format!("give it `{base}` or a subtype of that")));
        }
        let name = self.name(element)?.or_else(|| (!self.is_own).then(|| id.text.to_string()));
        self.set(node, "name", name.unwrap_or_default().as_str())?;
        if is_place {
            let tokens = self.counter.count(label(element, "initialMarking")?, "marking", MAX_TOKENS)?;
            self.set(node, "tokens", tokens.unwrap_or(0))?;
            refuse_capacity(element)?;
            self.places.push(node);
        } else {
            self.set(node, "step", true)?;
            if is_timed && (!self.is_own || label(element, "delay")?.is_some()) {
                let (earliest, latest) = timing::interval(element)?;
                self.set(node, "earliest", earliest).map_err(|error| error.at(element.span()))?;
                self.set(node, "latest", latest)?;
            }
            self.transitions.push((node, element));
        }
        details.map_or(Ok(()), |details| own::set_attributes(&mut self.builder, node.into(), details))
    }

    /// A reference may lead to another, in any order.
    fn resolve(&mut self, references: &[Xml<'a>]) -> Result<()> {
        let mut by_id = FxHashMap::<&str, Xml<'a>>::default();
        for &reference in references {
            let id = required(reference, "id")?;
            let node = self.builder.find_node(&id.text).and_then(|node| self.builder.graph().span(node));
            let other = by_id.insert(reference.attribute("id").unwrap_or(""), reference).map(Xml::span);
            if let Some(first) = other.or(node) {
                return Err(used_twice(&id.text, &id.span, first));
            }
        }
        for &reference in references {
            let mut chain = vec![reference];
            let node = loop {
                let target = required(chain[chain.len() - 1], "ref")?;
                match by_id.get(&*target.text).filter(|_| !self.references.contains_key(&*target.text)) {
                    Some(_) if chain.len() > references.len() => {
                        let error = reference.span().error("this reference leads round in a circle");
                        return Err(error.hint("let its `ref` name a place or a transition"));
                    }
                    Some(&next) => chain.push(next),
                    None => break self.node(&target)?,
                }
            };
            if self.is_a(node, "Place") != (reference.local_tag() == "referencePlace") {
                let error =
                    reference.span().error(format!("this `<{}>` leads to the other kind of node", reference.tag()));
                return Err(
                    error.hint("a reference place stands for a place, and a reference transition for a transition")
                );
            }
            self.references.extend(chain.iter().filter_map(|link| Some((link.attribute("id")?, node))));
        }
        Ok(())
    }

    pub fn node(&self, id: &Word<'_>) -> Result<NodeId> {
        self.references.get(&*id.text).map_or_else(|| self.builder.node(id), |&node| Ok(node))
    }

    pub fn is_a(&self, node: NodeId, ty: &str) -> bool {
        self.builder.metamodel().find(ty).is_some_and(|ty| self.builder.graph().is_a(node, ty))
    }

    pub fn set(&mut self, element: impl Into<Element>, attribute: &str, value: impl Into<Value>) -> Result<()> {
        self.builder.graph_mut().set(element, attribute, value)
    }

    pub fn tokens(&self, place: NodeId) -> i64 {
        if let Some(&Value::Int(count)) = self.builder.graph().get(place, "tokens") { count } else { 0 }
    }

    /// The other end of each edge of a type.
    pub fn beside(&self, node: NodeId, ty: &str, direction: Direction) -> impl Iterator<Item = NodeId> {
        let graph = self.builder.graph();
        let edges = graph.metamodel().find(ty).into_iter().flat_map(move |ty| graph.edges_at(node, ty, direction));
        edges.map(move |edge| graph.end(edge, direction.reverse()))
    }

    /// Adds a node that the file only implies, at `cause`.
    pub fn imply(&mut self, ty: &str, cause: Xml<'_>) -> Result<NodeId> {
        let node = self.builder.add_node(&Word::new(ty, cause.span()))?;
        self.builder.identify_if_free(node.into(), None, cause.span());
        Ok(node)
    }

    /// The first edge that an arc gives rise to gets its id.
    pub fn connect(&mut self, from: NodeId, ty: &str, to: NodeId, cause: Xml<'_>) -> Result<Element> {
        if self.builder.graph().edge_count() == MAX_EDGES {
            let error = cause.span().error(format!("the net has more than {MAX_EDGES} edges"));
            return Err(
                error.hint("an arc of weight n counts as n, and a priority as one for each pair that it orders")
            );
        }
        let edge = self.builder.add_edge(from, &Word::new(ty, cause.span()), to)?;
        self.builder.identify_if_free(edge, cause.attribute("id").filter(|_| cause.local_tag() == "arc"), cause.span());
        Ok(edge)
    }
}

/// PIPE writes 0 for no bound.
fn refuse_capacity(place: Xml<'_>) -> Result<()> {
    let capacity = label(place, "capacity")?.filter(|&it| number(text(it), it, "capacity", 0..=0).is_err());
    capacity.map_or(Ok(()), |capacity| {
        Err(capacity.span().error("regraft reads no capacities").hint(
            "add a place that holds the free room: what fills this place takes from it, and what empties this one gives to it",
        ))
    })
}

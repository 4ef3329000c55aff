//! Builds a model for each `<graph>` of a GraphML file.

use rustc_hash::FxHashMap;

use super::TYPE_KEY;
use crate::diagnostic::Result;
use crate::formats::builder::{Builder, Word, check_version};
use crate::formats::ids::used_twice;
use crate::formats::xml::Xml;
use crate::formats::{Metamodels, Model};
use crate::graph::Element;
use crate::xml_text::unescape;

pub fn read(root: Xml<'_>, metamodels: Metamodels<'_>) -> Result<Vec<Model>> {
    allow_children(root, &["key", "graph"])?;
    let keys = Keys::new(root)?;
    let models = tagged(root, "graph").map(|graph| read_graph(graph, &keys, metamodels)).collect::<Result<Vec<_>>>()?;
    match models.is_empty() {
        true => Err(root.span().error("this GraphML has no `<graph>`").hint("nodes and edges go inside one")),
        false => Ok(models),
    }
}

fn read_graph(graph: Xml<'_>, keys: &Keys<'_>, metamodels: Metamodels<'_>) -> Result<Model> {
    let data = keys.data(graph)?;
    if let Some(version) = find(&data, "version") {
        check_version(&version.value())?;
    }
    allow_children(graph, &["node", "edge"])?;
    let named = find(&data, "metamodel").map(|datum| datum.holder);
    let names: Vec<_> = named.map_or("", Xml::text).split_whitespace().map(unescape).collect();
    let names: Vec<&str> = names.iter().map(|name| &**name).collect();
    let mut builder = Builder::new(metamodels, &names, named.unwrap_or(graph).span())?;

    // Two passes, since an edge may come before its nodes.
    tagged(graph, "node").try_for_each(|node| add_node(&mut builder, node, keys))?;
    tagged(graph, "edge").try_for_each(|edge| add_edge(&mut builder, edge, keys))?;

    let text = |name| find(&data, name).map(|datum| datum.value().text.into_owned());
    let id = text("id").or_else(|| Some(unescape(graph.attribute("id")?).into_owned()));
    Ok(builder.finish(text("name"), id, graph.span()))
}

fn add_node(builder: &mut Builder, node: Xml<'_>, keys: &Keys<'_>) -> Result<()> {
    allow_children(node, &[])?;
    let data = keys.data(node)?;
    let element = builder.add_node(&type_of(node, &data)?)?.into();
    builder.identify(element, &required(node, "id")?, node.span())?;
    set_attributes(builder, element, &data)
}

fn add_edge(builder: &mut Builder, edge: Xml<'_>, keys: &Keys<'_>) -> Result<()> {
    allow_children(edge, &[])?;
    let by_default = edge.parent().attribute("edgedefault") != Some("undirected");
    if !edge.attribute("directed").map_or(by_default, |directed| matches!(directed, "true" | "1")) {
        return Err(edge.span().error("this edge has no direction").hint("give the graph `edgedefault=\"directed\"`"));
    }
    let mut data = keys.data(edge)?;
    let (from, to) = (builder.node(&required(edge, "source")?)?, builder.node(&required(edge, "target")?)?);
    let element = builder.add_edge(from, &type_of(edge, &data)?, to)?;
    let mut id = edge.attribute("id").map(unescape);
    // networkx turns an edge's id into data, and numbers the edges between each two nodes from 0.
    if builder.graph().get(element, "id").is_none() {
        id = id.or_else(|| Some(find(&data, "id")?.value().text));
        data.retain(|datum| datum.name.text != "id");
    }
    builder.identify_if_free(element, id.as_deref(), edge.span());
    set_attributes(builder, element, &data)
}

fn set_attributes(builder: &mut Builder, element: Element, data: &[Datum<'_>]) -> Result<()> {
    for datum in data.iter().filter(|datum| datum.name.text != TYPE_KEY) {
        // A key's default is for all nodes or all edges, though only some types may have the attribute.
        if datum.holder.local_tag() == "data" || builder.graph().get(element, &datum.name.text).is_some() {
            builder.set_from_text(element, &datum.name, &datum.value())?;
        }
    }
    Ok(())
}

fn type_of<'a>(element: Xml<'a>, data: &[Datum<'a>]) -> Result<Word<'a>> {
    find(data, TYPE_KEY).map(Datum::value).ok_or_else(|| {
        let error = element.span().error(format!("this {} has no type", element.local_tag()));
        error.hint(format!("give it `<data>` for a `<key>` with `attr.name=\"{TYPE_KEY}\"`"))
    })
}

fn required<'a>(element: Xml<'a>, name: &str) -> Result<Word<'a>> {
    let missing = || element.span().error(format!("this `<{}>` has no `{name}`", element.tag()));
    let text = element.attribute(name).ok_or_else(|| missing().hint(format!("add `{name}=\"...\"`")))?;
    Ok(Word::new(unescape(text), element.span()))
}

fn tagged<'a>(parent: Xml<'a>, tag: &'static str) -> impl Iterator<Item = Xml<'a>> {
    parent.children().filter(move |child| child.local_tag() == tag)
}

/// Refuses hyperedges, ports and nested graphs, which have no counterpart here.
fn allow_children(parent: Xml<'_>, tags: &[&str]) -> Result<()> {
    let allowed = || tags.iter().copied().chain(["data", "desc"]);
    parent.children().find(|child| allowed().all(|tag| tag != child.local_tag())).map_or(Ok(()), |child| {
        let message = format!("regraft reads no `<{}>` inside `<{}>`", child.tag(), parent.tag());
        Err(child.span().error(message).suggest(child.local_tag(), allowed()))
    })
}

/// A named value of a graph, a node or an edge.
struct Datum<'a> {
    name: Word<'a>,
    /// Its `<data>`, or its key's `<default>`.
    holder: Xml<'a>,
}

impl<'a> Datum<'a> {
    fn value(&self) -> Word<'a> {
        Word::new(unescape(self.holder.text()), self.holder.span())
    }
}

fn find<'d, 'a>(data: &'d [Datum<'a>], name: &str) -> Option<&'d Datum<'a>> {
    data.iter().find(|datum| datum.name.text == name)
}

struct Keys<'a> {
    by_id: FxHashMap<&'a str, Xml<'a>>,
    /// The `<default>`s, in file order.
    defaults: Vec<Xml<'a>>,
}

impl<'a> Keys<'a> {
    fn new(root: Xml<'a>) -> Result<Self> {
        let mut by_id = FxHashMap::default();
        for key in tagged(root, "key") {
            let id = required(key, "id")?;
            if let Some(first) = by_id.insert(key.attribute("id").unwrap_or(""), key) {
                return Err(used_twice(&id.text, &id.span, first.span()));
            }
        }
        Ok(Self { by_id, defaults: tagged(root, "key").flat_map(|key| tagged(key, "default")).collect() })
    }

    /// An element's own data, then the defaults that it does not override.
    fn data(&self, element: Xml<'a>) -> Result<Vec<Datum<'a>>> {
        let mut data = Vec::new();
        for holder in tagged(element, "data") {
            let id = holder.attribute("key").unwrap_or("");
            let unknown = || holder.span().error(format!("unknown key `{id}`")).suggest(id, self.by_id.keys().copied());
            data.extend(datum(*self.by_id.get(id).ok_or_else(unknown)?, holder)?);
        }
        for &holder in &self.defaults {
            let key = holder.parent();
            if key.attribute("for").is_none_or(|domain| domain == "all" || domain == element.local_tag()) {
                data.extend(datum(key, holder)?.filter(|default| find(&data, &default.name.text).is_none()));
            }
        }
        Ok(data)
    }
}

/// None for yEd's drawing instructions.
fn datum<'a>(key: Xml<'a>, holder: Xml<'a>) -> Result<Option<Datum<'a>>> {
    if key.attribute("yfiles.type").is_some() {
        return Ok(None);
    }
    if let Some(child) = holder.children().next() {
        return Err(child.span().error("a value is text, not XML").hint("write `<` as `&lt;`"));
    }
    let name = key.attribute("attr.name").or(key.attribute("id")).unwrap_or("");
    Ok(Some(Datum { name: Word::new(unescape(name), holder.span()), holder }))
}

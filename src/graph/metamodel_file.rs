//! Reads metamodel files and builds a [`Metamodel`] out of them.

use std::borrow::Borrow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::metamodel::{ABSENT, Constraint};
use super::{
    Attribute, AttributeId, Direction, End, Kind, Look, MARK_ATTRIBUTES, Metamodel, Multiplicity, Type, TypeId, Value,
};
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::notation::{self, Code, Entries, Located, Name};

/// The tables grow with the square of this.
const MAX_TYPES: usize = 2_000;
const MAX_ATTRIBUTES: usize = 10_000;

/// Scripts read these as properties of every element, so no attribute can have their names.
pub(crate) const BUILT_IN_PROPERTIES: [&str; 6] = ["index", "type", "noun", "title", "source", "target"];

#[derive(Deserialize)]
#[serde(rename = "Metamodel", deny_unknown_fields)]
struct Syntax {
    version: Located<u32>,
    name: Name,
    #[serde(default)]
    uses: Vec<Name>,
    #[serde(default)]
    nodes: Entries<TypeSyntax>,
    #[serde(default)]
    edges: Entries<TypeSyntax>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct TypeSyntax {
    r#abstract: bool,
    extends: Vec<Name>,
    noun: Option<String>,
    observable: Option<bool>,
    attributes: Entries<Kind>,
    defaults: Entries<Located<Value>>,
    constraints: Entries<Name>,
    look: Option<Look>,
    from: Option<Name>,
    to: Option<Name>,
    per_source: Option<Name>,
    per_target: Option<Name>,
}

/// One parsed metamodel file.
pub struct MetamodelFile {
    source: Arc<Source>,
    syntax: Syntax,
}

impl MetamodelFile {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        Ok(Self { syntax: notation::parse(source, |file: &Syntax| &file.version)?, source: Arc::clone(source) })
    }

    pub fn name(&self) -> &str {
        &self.syntax.name
    }

    /// The other metamodels whose types this one refers to.
    pub fn uses(&self) -> impl Iterator<Item = (&str, Span)> {
        self.syntax.uses.iter().map(|name| (name.as_str(), name.span(&self.source)))
    }
}

#[derive(Clone, Copy)]
struct Declaration<'a> {
    source: &'a Arc<Source>,
    name: &'a Name,
    syntax: &'a TypeSyntax,
    is_edge: bool,
}

impl Metamodel {
    /// A metamodel that stands alone in one file.
    pub fn parse(source: &Arc<Source>) -> Result<Arc<Self>> {
        Self::combine(&[MetamodelFile::parse(source)?])
    }

    /// The types of all the files, side by side.
    pub fn combine(files: &[impl Borrow<MetamodelFile>]) -> Result<Arc<Self>> {
        let mut metamodel = Self {
            names: files.iter().map(|file| file.borrow().name().to_owned()).collect(),
            types: Vec::new(),
            by_name: FxHashMap::default(),
            attribute_names: Vec::new(),
            families: Vec::new(),
            extends: Vec::new(),
            columns: Vec::new(),
            lists: Vec::new(),
        };
        let mut declarations = Vec::new();
        for MetamodelFile { source, syntax } in files.iter().map(Borrow::borrow) {
            for (types, is_edge) in [(&syntax.nodes, false), (&syntax.edges, true)] {
                declarations.extend(types.iter().map(|(name, syntax)| Declaration { source, name, syntax, is_edge }));
            }
        }
        for &declaration in &declarations {
            metamodel.declare(declaration)?;
        }
        for (id, parents) in metamodel.parents_first(&declarations)? {
            metamodel.define(id, &parents, declarations[id.index()])?;
        }
        metamodel.fill_tables()?;
        Ok(Arc::new(metamodel))
    }

    /// The same types, each with the attributes that pictures show as marks.
    pub fn with_marks(&self) -> Arc<Self> {
        let mut marked = self.clone();
        for attribute in MARK_ATTRIBUTES.map(|name| marked.new_attribute(name, &Kind::Text)).into_iter().flatten() {
            // A type that uses the name for something else goes without that mark.
            marked.types.iter_mut().for_each(|ty| _ = add_attribute(ty, attribute.clone()));
        }
        marked.fill_columns();
        Arc::new(marked)
    }

    fn declare(&mut self, Declaration { source, name, syntax, is_edge }: Declaration<'_>) -> Result<()> {
        let span = name.span(source);
        if self.types.len() == MAX_TYPES {
            return Err(span.error(format!("a metamodel can have at most {MAX_TYPES} types")));
        }
        let id = TypeId(self.types.len() as u16);
        if let Some(earlier) = self.by_name.insert(name.to_string(), id) {
            return Err(span
                .error(format!("type `{}` is declared twice", **name))
                .hint(format!("it is also at {:?}", self[earlier].span)));
        }
        self.types.push(Type {
            name: name.to_string(),
            noun: syntax.noun.clone().unwrap_or_else(|| name.to_string()),
            is_abstract: syntax.r#abstract,
            is_observable: false,
            ancestors: vec![id],
            attributes: Vec::new(),
            ends: is_edge.then_some([End { node_type: None, multiplicity: Multiplicity::ANY }; 2]),
            look: Look::default(),
            span,
            constraints: Vec::new(),

            list_count: 0,
        });
        self.families.extend((is_edge && syntax.extends.is_empty()).then_some(id));
        Ok(())
    }

    /// Each type with its parents, after those parents.
    fn parents_first(&self, declarations: &[Declaration<'_>]) -> Result<Vec<(TypeId, Vec<TypeId>)>> {
        let mut inheritance = petgraph::Graph::<Vec<TypeId>, ()>::new();
        for declaration in declarations {
            let parents = declaration.syntax.extends.iter().map(|parent| {
                let found = if declaration.is_edge { self.edge_type(parent) } else { self.node_type(parent) };
                found.map_err(|error| error.at(parent.span(declaration.source)))
            });
            inheritance.add_node(parents.collect::<Result<_>>()?);
        }
        for child in inheritance.node_indices() {
            for parent in inheritance[child].clone() {
                inheritance.add_edge(u32::from(parent.0).into(), child, ());
            }
        }
        let order = petgraph::algo::toposort(&inheritance, None).map_err(|cycle| {
            let ty = &self.types[cycle.node_id().index()];
            ty.span.error(format!("type `{}` extends itself", ty.name))
        })?;
        Ok(order.into_iter().map(|node| (TypeId(node.index() as u16), inheritance[node].clone())).collect())
    }

    fn define(&mut self, id: TypeId, parents: &[TypeId], declaration: Declaration<'_>) -> Result<()> {
        let Declaration { source, syntax, .. } = declaration;
        let mut ty = self[id].clone();
        for parent in parents.iter().map(|&parent| &self[parent]) {
            ty.ancestors.extend(&parent.ancestors);
            for attribute in &parent.attributes {
                add_attribute(&mut ty, attribute.clone()).map_err(|error| error.at(ty.span.clone()))?;
            }
        }
        ty.ancestors.sort_unstable();
        ty.ancestors.dedup();
        ty.is_observable =
            syntax.observable.unwrap_or_else(|| parents.iter().any(|&parent| self[parent].is_observable));
        for (name, kind) in syntax.attributes.iter() {
            let attribute = self.new_attribute(name, kind).and_then(|attribute| add_attribute(&mut ty, attribute));
            attribute.map_err(|error| error.at(name.span(source)))?;
        }
        for (name, value) in syntax.defaults.iter() {
            let attribute = ty.attribute(name).map_err(|error| error.at(name.span(source)))?;
            let default = attribute.admit(Value::clone(value)).map_err(|error| error.at(value.span(source)))?;
            ty.attributes
                .iter_mut()
                .filter(|attribute| attribute.name == **name)
                .for_each(|attribute| attribute.default = default.clone());
        }
        let constraint = |(message, code): &(Name, Name)| Constraint {
            message: message.to_string(),
            code: Code::quoted(code, source),
        };
        ty.constraints = syntax.constraints.iter().map(constraint).collect();
        ty.look = syntax
            .look
            .clone()
            .or_else(|| parents.first().map(|&parent| self[parent].look.clone()))
            .unwrap_or_default();
        for name in ty.look.when.keys() {
            ty.attribute(name).map_err(|error| error.at(ty.span.clone()).hint("its look has that under `when`"))?;
        }
        for line in ty.look.label.iter().chain(ty.look.when.values().flat_map(|variation| &variation.label)) {
            for name in
                line.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).filter(|&name| name != "type")
            {
                ty.attribute(name)
                    .map_err(|error| error.at(ty.span.clone()).hint(format!("its look has the label {line:?}")))?;
            }
        }
        self.define_ends(&mut ty, parents, declaration)?;
        self.types[id.index()] = ty;
        Ok(())
    }

    fn new_attribute(&mut self, name: &str, kind: &Kind) -> Result<Attribute> {
        if BUILT_IN_PROPERTIES.contains(&name) {
            return Err(
                Diagnostic::new(format!("every element already has a property `{name}`")).hint("choose another name")
            );
        }
        if self.attribute_names.len() == MAX_ATTRIBUTES {
            return Err(Diagnostic::new(format!("a metamodel can have at most {MAX_ATTRIBUTES} attribute names")));
        }
        let id = self.attribute_id(name).unwrap_or_else(|| {
            self.attribute_names.push(name.to_owned());
            AttributeId(self.attribute_names.len() as u16 - 1)
        });
        Ok(Attribute { id, name: name.to_owned(), kind: kind.clone(), default: kind.zero() })
    }

    fn define_ends(
        &self,
        ty: &mut Type,
        parents: &[TypeId],
        Declaration { source, syntax, .. }: Declaration<'_>,
    ) -> Result<()> {
        let written = [(&syntax.from, &syntax.per_source), (&syntax.to, &syntax.per_target)];
        let Some(ends) = &mut ty.ends else {
            return match written.iter().find_map(|(node_type, count)| node_type.as_ref().or(count.as_ref())) {
                Some(field) => Err(field
                    .span(source)
                    .error("only an edge type has ends")
                    .hint("move this type from `nodes` to `edges`")),
                None => Ok(()),
            };
        };
        if parents.len() > 1 {
            return Err(ty.span.error("an edge type can extend only one other"));
        }
        for ((end, (node_type, count)), direction) in ends.iter_mut().zip(written).zip([Direction::Out, Direction::In])
        {
            end.node_type = match node_type {
                Some(name) => Some(self.node_type(name).map_err(|error| error.at(name.span(source)))?),
                None => parents.first().and_then(|&parent| self.end_type(parent, direction)),
            };
            if let Some(count) = count {
                end.multiplicity = parse_multiplicity(count).ok_or_else(|| {
                    count
                        .span(source)
                        .error("this is no multiplicity")
                        .hint(r#"write "1", "0..1", "2..5", "1..*" or "*""#)
                })?;
            }
        }

        Ok(())
    }

    fn fill_columns(&mut self) {
        let attributes = self.attribute_names.len();
        self.columns = vec![ABSENT; self.types.len() * attributes];
        for (row, ty) in self.types.iter().enumerate() {
            (0..)
                .zip(&ty.attributes)
                .for_each(|(column, attribute)| self.columns[row * attributes + attribute.id.index()] = column);
        }
    }

    fn fill_tables(&mut self) -> Result<()> {
        let count = self.types.len();
        self.fill_columns();
        self.extends = vec![false; count * count];
        for (row, ty) in self.types.iter().enumerate() {
            ty.ancestors.iter().for_each(|ancestor| self.extends[row * count + ancestor.index()] = true);
        }
        self.lists = vec![ABSENT; count * count * 2];
        for family in self.families.clone() {
            [Direction::Out, Direction::In].into_iter().try_for_each(|direction| self.fill_lists(family, direction))?;
        }
        Ok(())
    }

    fn fill_lists(&mut self, family: TypeId, direction: Direction) -> Result<()> {
        let members: Vec<TypeId> = self.subtypes(family).collect();
        members.iter().try_for_each(|&member| self.check_narrows(member, direction))?;
        for node_type in (0..self.types.len() as u16).map(TypeId) {
            let admits = |this: &Self, edge_type| {
                !this[node_type].is_edge()
                    && this.end_type(edge_type, direction).is_none_or(|end| this.is_a(node_type, end))
            };
            for &member in &members {
                if admits(self, member) {
                    let cell = self.port(member, direction).cell(node_type);
                    self.lists[cell] = self[node_type].list_count;
                }
            }
            self.types[node_type.index()].list_count += u16::from(admits(self, family));
        }
        Ok(())
    }

    /// The matcher trusts that an edge found under a type has that type's ends.
    fn check_narrows(&self, edge_type: TypeId, direction: Direction) -> Result<()> {
        let Some(own) = self.end_type(edge_type, direction) else { return Ok(()) };
        let mut inherited = self[edge_type].ancestors.iter().filter_map(|&ancestor| self.end_type(ancestor, direction));
        match inherited.find(|&end| !self.is_a(own, end)) {
            Some(end) => Err(self[edge_type].span.error(format!(
                "this edge type has an end at `{}`, but the one that it extends needs a `{}` there",
                self[own].name, self[end].name
            ))),
            None => Ok(()),
        }
    }
}

fn add_attribute(ty: &mut Type, attribute: Attribute) -> Result<()> {
    match ty.attributes.iter().find(|known| known.id == attribute.id) {
        None => ty.attributes.push(attribute),
        Some(known) if known.kind == attribute.kind => {}
        Some(known) => {
            let message = format!(
                "type `{}` has attribute `{}` as both {} and {}",
                ty.name, known.name, known.kind, attribute.kind
            );
            return Err(Diagnostic::new(message));
        }
    }
    Ok(())
}

fn parse_multiplicity(text: &str) -> Option<Multiplicity> {
    let (min, max) = text.split_once("..").unwrap_or(if text == "*" { ("0", "*") } else { (text, text) });
    let (min, max) = (min.parse().ok()?, if max == "*" { None } else { Some(max.parse().ok()?) });
    max.is_none_or(|max| min <= max).then_some(Multiplicity { min, max })
}

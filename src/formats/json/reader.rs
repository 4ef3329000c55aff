//! Builds the graph that a JSON file describes.

use std::sync::Arc;

use super::FLOAT_KEY;
use super::parser::{self, Json, Member, Shape};
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::formats::builder::{Builder, Word, check_version};
use crate::formats::{Metamodels, Model};
use crate::graph::{Element, Value};
use crate::notation::FORMAT_VERSION;

const MODEL_FIELDS: [&str; 6] = ["version", "id", "name", "metamodel", "nodes", "edges"];
const REPORT_FIELDS: [&str; 2] = ["results", "errors"];

/// `nodes` alone says little, since many tools write graphs as JSON. A broken file may be a model cut short.
pub fn is_a_model(text: &str) -> bool {
    let mentions = |word: &str| text.contains(&format!("\"{word}\""));
    let Some(keys) = parser::outer_keys(text) else {
        return mentions("metamodel") || (mentions("nodes") || mentions("edges")) && mentions("type");
    };
    let has = |field: &str| keys.iter().any(|key| key == field);
    let has_typed_elements = (has("nodes") || has("edges"))
        && mentions("type")
        && keys.iter().all(|key| MODEL_FIELDS.contains(&key.as_str()));
    !REPORT_FIELDS.into_iter().any(has) && has("version") && (has("metamodel") || has_typed_elements)
}

pub fn read(source: &Arc<Source>, metamodels: Metamodels<'_>) -> Result<Model> {
    let (file, root) = (File(source), parser::parse(source)?);
    file.check_header(&root)?;
    let [_, id, name, metamodel, nodes, edges] = file.fields(&root, MODEL_FIELDS)?;
    let names = match metamodel {
        Some(one @ Json { shape: Shape::Text(_), .. }) => std::slice::from_ref(one),
        several => file.array(several)?,
    };
    let names = names.iter().map(|name| file.word(name)).collect::<Result<Vec<_>>>()?;
    let names: Vec<&str> = names.iter().map(|name| &*name.text).collect();
    let mut builder = Builder::new(metamodels, &names, file.span(metamodel.unwrap_or(&root)))?;

    for node in file.array(nodes)? {
        let [id, ty, attributes] = file.fields(node, ["id", "type", "attributes"])?;
        let element = builder.add_node(&file.required(node, "type", ty)?)?.into();
        builder.identify(element, &file.required(node, "id", id)?, file.span(node))?;
        file.set_attributes(&mut builder, element, attributes)?;
    }
    for edge in file.array(edges)? {
        let [id, ty, from, to, attributes] = file.fields(edge, ["id", "type", "source", "target", "attributes"])?;
        let from = builder.node(&file.required(edge, "source", from)?)?;
        let to = builder.node(&file.required(edge, "target", to)?)?;
        let element = builder.add_edge(from, &file.required(edge, "type", ty)?, to)?;
        match id {
            Some(id) => builder.identify(element, &file.word(id)?, file.span(edge))?,
            None => builder.identify_if_free(element, None, file.span(edge)),
        }
        file.set_attributes(&mut builder, element, attributes)?;
    }
    let text = |field: Option<_>| field.map(|json| file.word(json).map(|word| word.text.into_owned())).transpose();
    Ok(builder.finish(text(name)?, text(id)?, file.span(&root)))
}

/// A value that stands alone, as a list does in GraphML.
pub fn parse_value(text: &str) -> Result<Value> {
    let source = Source::new("", text);
    File(&source).value(&parser::parse(&source)?)
}

struct File<'a>(&'a Arc<Source>);

impl File<'_> {
    fn span(&self, json: &Json<'_>) -> Span {
        self.0.span(json.bytes.clone())
    }

    fn key<'j>(&self, member: &'j Member<'_>) -> Word<'j> {
        Word::new(&*member.key, self.0.span(member.key_bytes.clone()))
    }

    fn expected(&self, json: &Json<'_>, what: &str, example: &str) -> Diagnostic {
        self.span(json).error(format!("expected {what}")).hint(format!("write something like `{example}`"))
    }

    /// Comes first, since a later version may have other fields.
    fn check_header(&self, root: &Json<'_>) -> Result<()> {
        let members = self.members(root)?;
        if let Some(member) = members.iter().find(|member| REPORT_FIELDS.contains(&&*member.key)) {
            let error = self.key(member).span.error("this is a report, not a model");
            return Err(error.hint("give the model that it was made from"));
        }
        match members.iter().find(|member| member.key == "version") {
            Some(version) => check_version(&self.word(&version.value)?),
            None => Err(self
                .span(root)
                .error("the format version is missing")
                .hint(format!("a model in JSON has `\"version\": {FORMAT_VERSION}`, `nodes` and `edges`"))),
        }
    }

    fn members<'j, 't>(&self, json: &'j Json<'t>) -> Result<&'j [Member<'t>]> {
        match &json.shape {
            Shape::Object(members) => Ok(members),
            _ => Err(self.expected(json, "an object", r#"{ "key": "value" }"#)),
        }
    }

    /// The values of an object that has no other keys.
    fn fields<'j, 't, const N: usize>(&self, json: &'j Json<'t>, keys: [&str; N]) -> Result<[Option<&'j Json<'t>>; N]> {
        let mut values = [None; N];
        for member in self.members(json)? {
            let key = &member.key;
            let Some(index) = keys.iter().position(|known| known == key) else {
                return Err(self.key(member).span.error(format!("unknown field `{key}`")).suggest(key, keys));
            };
            if values[index].replace(&member.value).is_some() {
                return Err(self.key(member).span.error(format!("field `{key}` is given twice")));
            }
        }
        Ok(values)
    }

    fn array<'j, 't>(&self, field: Option<&'j Json<'t>>) -> Result<&'j [Json<'t>]> {
        match field {
            None => Ok(&[]),
            Some(Json { shape: Shape::Array(items), .. }) => Ok(items),
            Some(other) => Err(self.expected(other, "an array", "[ ... ]")),
        }
    }

    /// Numbers count too, since programs like them as ids.
    fn word<'j>(&self, json: &'j Json<'_>) -> Result<Word<'j>> {
        match &json.shape {
            Shape::Text(text) => Ok(Word::new(&**text, self.span(json))),
            Shape::Number(digits) => Ok(Word::new(*digits, self.span(json))),
            _ => Err(self.expected(json, "a string", r#""name""#)),
        }
    }

    fn required<'j>(&self, owner: &Json<'_>, key: &str, field: Option<&'j Json<'_>>) -> Result<Word<'j>> {
        let missing = || self.span(owner).error(format!("field `{key}` is missing"));
        self.word(field.ok_or_else(|| missing().hint(format!("add `\"{key}\": \"...\"`")))?)
    }

    fn set_attributes(&self, builder: &mut Builder, element: Element, attributes: Option<&Json<'_>>) -> Result<()> {
        let Some(attributes) = attributes else { return Ok(()) };
        self.members(attributes)?.iter().try_for_each(|member| {
            builder.set(element, &self.key(member), self.value(&member.value)?, self.span(&member.value))
        })
    }

    fn value(&self, json: &Json<'_>) -> Result<Value> {
        let value = match &json.shape {
            Shape::Null => None,
            Shape::Bool(value) => Some(Value::Bool(*value)),
            Shape::Text(text) => Some(Value::from(&**text)),
            // A whole number beyond 64 bits is a float, which an `Int` attribute then refuses.
            Shape::Number(digits) => digits.parse().map(Value::Int).or_else(|_| digits.parse().map(Value::Float)).ok(),
            Shape::Array(items) => return items.iter().map(|item| self.value(item)).collect(),
            Shape::Object(members) => match members.as_slice() {
                [only] if only.key == FLOAT_KEY => self.word(&only.value)?.text.parse().map(Value::Float).ok(),
                _ => None,
            },
        };
        value.ok_or_else(|| {
            let error = self.span(json).error("expected a Boolean, a number, a string or an array");
            error.hint("an attribute that is left out has its default value")
        })
    }
}

//! Attribute values and their kinds.

use std::fmt;
use std::sync::Arc;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Element;

/// Rhai's own shared string, so that scripts read attributes without copying them.
pub type Text = rhai::ImmutableString;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Text),
    List(Arc<Vec<Value>>),
    /// A reference to a node or edge of the same graph. Only lists hold these.
    Element(Element),
}

impl Value {
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// As one would type it for a parameter: text as it is, but quoted inside a list.
    pub(crate) fn to_argument(&self) -> String {
        let item = |item: &Self| item.as_text().map_or_else(|| item.to_argument(), |text| format!("{text:?}"));
        match self {
            Self::List(items) => format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(", ")),
            scalar => scalar.to_string(),
        }
    }

    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Bool(_) => "Bool",
            Self::Int(_) => "Int",
            Self::Float(_) => "Float",
            Self::Text(_) => "Text",
            Self::List(_) => "List",
            Self::Element(_) => "element",
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(value) => value.fmt(f),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Element(element) => element.fmt(f),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::Text(value.into())
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(Arc::new(items.into_iter().map(Into::into).collect()))
    }
}

impl From<Element> for Value {
    fn from(element: Element) -> Self {
        Self::Element(element)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Literal)
    }
}

struct Literal;

impl<'de> Visitor<'de> for Literal {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Boolean, a number, a string or a list")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<Value, E> {
        i64::try_from(value).map(Value::Int).map_err(|_| E::custom("this number does not fit in 64 bits with a sign"))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Value::Float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }
}

/// What an attribute may hold.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub enum Kind {
    Bool,
    Int,
    Float,
    Text,
    List,
    /// Text from a fixed set.
    OneOf(Vec<String>),
}

impl Kind {
    pub(super) fn zero(&self) -> Value {
        match self {
            Self::Bool => false.into(),
            Self::Int => 0.into(),
            Self::Float => Value::Float(0.0),
            Self::Text => "".into(),
            Self::List => Value::List(Arc::default()),
            Self::OneOf(options) => options.first().map_or("", String::as_str).into(),
        }
    }

    /// The value as this kind holds it, or the value back if it does not fit.
    #[inline]
    pub fn admit(&self, value: Value) -> Result<Value, Value> {
        match (self, &value) {
            (Self::Bool, Value::Bool(_))
            | (Self::Int, Value::Int(_))
            | (Self::Float, Value::Float(_))
            | (Self::Text, Value::Text(_))
            | (Self::List, Value::List(_)) => Ok(value),
            (Self::Float, &Value::Int(whole)) => Ok(Value::Float(whole as f64)),
            (Self::OneOf(options), Value::Text(text)) if options.iter().any(|option| option == text.as_str()) => {
                Ok(value)
            }
            _ => Err(value),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OneOf(options) => write!(f, "one of {options:?}"),
            plain => write!(f, "{plain:?}"),
        }
    }
}

//! Collects changes to an XML text, and writes them with the indentation and quotes of what is around them.

use std::collections::BTreeMap;
use std::ops::Range;

use quick_xml::escape::escape;

use crate::formats::editors::tags::attribute_ranges;
use crate::formats::splice::Edit;
use crate::formats::xml::Xml;

/// A new element.
#[derive(Clone)]
pub(super) struct Tag {
    name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Tag>,
    text: String,
}

impl Tag {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), attributes: Vec::new(), children: Vec::new(), text: String::new() }
    }

    pub fn with(mut self, attribute: &str, value: impl ToString) -> Self {
        self.attributes.push((attribute.to_owned(), value.to_string()));
        self
    }

    /// Takes over those of these attributes that another element has.
    pub fn like(self, other: Option<Xml<'_>>, attributes: &[&str]) -> Self {
        let values = attributes.iter().filter_map(|&name| Some((name, other?.attribute(name)?)));
        values.fold(self, |tag, (name, value)| tag.with(name, value))
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn saying(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    fn write(&self, style: &Style<'_>, margin: &str) -> String {
        let attributes: String = self.attributes.iter().map(|(name, value)| style.attribute(name, value)).collect();
        let content = style.children(&self.children, margin) + &*escape(self.text.as_str());
        match content.is_empty() {
            true => format!("<{}{attributes}/>", self.name),
            false => format!("<{0}{attributes}>{content}</{0}>", self.name),
        }
    }
}

struct Style<'a> {
    quote: char,
    /// One level of indentation.
    step: &'a str,
}

impl<'a> Style<'a> {
    fn of(element: Xml<'a>) -> Self {
        let quote = text_of(element).chars().find(|c| ['"', '\''].contains(c)).unwrap_or('"');
        let step = margin(element).strip_prefix(margin(element.parent())).map(|step| step.trim_start_matches('\n'));
        Self { quote, step: step.unwrap_or("") }
    }

    fn attribute(&self, name: &str, value: &str) -> String {
        format!(" {name}={0}{1}{0}", self.quote, escape(value))
    }

    /// Up to the parent's end tag.
    fn children(&self, children: &[Tag], margin: &str) -> String {
        let inner = format!("{margin}{}", self.step);
        let lines: String = children.iter().map(|child| format!("{inner}{}", child.write(self, &inner))).collect();
        if children.is_empty() { lines } else { lines + margin }
    }
}

fn text_of(element: Xml<'_>) -> &str {
    &element.source().text()[element.span().range]
}

/// The line break and the indentation before an element, or nothing if it does not start a line.
fn margin(element: Xml<'_>) -> &str {
    let before = &element.source().text()[..element.span().range.start];
    let start = before.trim_end_matches([' ', '\t']);
    if start.ends_with('\n') { &before[start.len() - 1..] } else { "" }
}

/// What is to change in one element.
struct Pending<'a> {
    element: Xml<'a>,
    /// None takes the attribute away.
    attributes: BTreeMap<&'a str, Option<String>>,
    children: Vec<Tag>,
}

#[derive(Default)]
pub(super) struct Patch<'a> {
    pending: BTreeMap<usize, Pending<'a>>,
    edits: Vec<Edit>,
}

impl<'a> Patch<'a> {
    fn at(&mut self, element: Xml<'a>) -> &mut Pending<'a> {
        let unchanged = || Pending { element, attributes: BTreeMap::new(), children: Vec::new() };
        self.pending.entry(element.index).or_insert_with(unchanged)
    }

    pub fn set(&mut self, element: Xml<'a>, attribute: &'a str, value: impl ToString) {
        self.at(element).attributes.insert(attribute, Some(value.to_string()));
    }

    pub fn unset(&mut self, element: Xml<'a>, attribute: &'a str) {
        self.at(element).attributes.insert(attribute, None);
    }

    /// Changes an attribute that lists ids. One that lists none is taken away.
    pub fn change_list(&mut self, element: Xml<'a>, attribute: &'a str, change: impl FnOnce(&mut Vec<String>)) {
        let value = self.at(element).attributes.entry(attribute);
        let value = value.or_insert_with(|| element.attribute(attribute).map(str::to_owned));
        let mut ids = value.iter().flat_map(|list| list.split_whitespace()).map(str::to_owned).collect();
        change(&mut ids);
        *value = (!ids.is_empty()).then(|| ids.join(" "));
    }

    /// For an element that has no children.
    pub fn set_text(&mut self, element: Xml<'a>, text: &str) {
        let (start, own) = (element.span().range.start, text_of(element));
        if let (Some(open), Some(close)) = (own.find('>'), own.rfind("</")) {
            self.edits.push(Edit::replace(start + open + 1..start + close, escape(text)));
        }
    }

    pub fn add_after(&mut self, sibling: Xml<'a>, tag: &Tag) {
        let margin = margin(sibling);
        let text = format!("{margin}{}", tag.write(&Style::of(sibling), margin));
        self.edits.push(Edit::insert(sibling.span().range.end, text));
    }

    /// After the children of its name, or else after all.
    pub fn add_child(&mut self, parent: Xml<'a>, tag: Tag) {
        match parent.children().filter(|child| child.tag() == tag.name).last().or_else(|| parent.children().last()) {
            Some(sibling) => self.add_after(sibling, &tag),
            None => self.at(parent).children.push(tag),
        }
    }

    /// With its line, if it has one to itself.
    pub fn remove(&mut self, element: Xml<'a>) {
        let Range { start, end } = element.span().range;
        let start = start - margin(element).len();
        let carriage_return = usize::from(element.source().text()[..start].ends_with('\r'));
        self.edits.push(Edit::delete(start - carriage_return..end));
    }

    pub fn finish(mut self) -> Vec<Edit> {
        for Pending { element, attributes, children } in self.pending.into_values() {
            let (style, ranges, range) = (Style::of(element), attribute_ranges(element), element.span().range);
            let after_all = ranges.last().map_or(range.start + 1 + element.tag().len(), |(_, whole, _)| whole.end);
            for (name, value) in attributes {
                self.edits.extend(match (ranges.iter().find(|(own, ..)| *own == name), value) {
                    (Some((.., old)), Some(value)) => Some(Edit::replace(old.clone(), escape(value))),
                    (Some((_, whole, _)), None) => Some(Edit::delete(whole.clone())),
                    (None, value) => value.map(|value| Edit::insert(after_all, style.attribute(name, &value))),
                });
            }
            let (own, lines) = (text_of(element), style.children(&children, margin(element)));
            self.edits.extend(match own.rfind("</") {
                _ if children.is_empty() => None,
                Some(close) => Some(Edit::insert(range.start + close, lines)),
                None => Some(Edit::replace(range.end - 2..range.end, format!(">{lines}</{}>", element.tag()))),
            });
        }
        self.edits
    }
}

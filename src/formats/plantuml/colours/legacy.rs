//! Where colours go in the legacy syntax: after an action, and into an arrow. Bars and decisions have none.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Member, Spot};
use crate::formats::Edit;
use crate::formats::editors::Mark;
use crate::formats::plantuml::syntax::{Rule, Statement};
use crate::formats::splice::range_in;

/// The marks of the actions that were mentioned so far, by the text that they are known by.
#[derive(Default)]
pub(super) struct Actions<'m>(FxHashMap<String, Option<&'m Mark>>);

impl<'m> Actions<'m> {
    pub fn spots(&mut self, link: &Statement<'_>, members: &[Member<'_, 'm>]) -> Vec<Spot<'m>> {
        let start = link.span.range.start;
        let (tail, head) = (link.part(Rule::tail), link.part(Rule::head));
        let gravest = |is_node| {
            let members = members.iter().filter(|member| member.is_node == is_node);
            members.filter_map(|member| member.mark).max_by_key(|mark| mark.gravity())
        };
        let mut spots: Vec<_> =
            [&tail, &head].into_iter().flatten().filter_map(|end| self.spot(end, members)).collect();
        if spots.is_empty() {
            spots.extend(gravest(true).map(|mark| Spot { mark, start, edits: Vec::new() }));
        }
        let after_tail = tail.as_ref().map_or(Some(start), |tail| Some(Trimmings::of(tail)?.end));
        let shaft =
            after_tail.and_then(|at| Some(at + link.span.source.text()[at..link.span.range.end].find(['-', '.'])?));
        if let (Some(mark), Some(shaft), false) = (gravest(false), shaft, link.has(Rule::shaft_style)) {
            let edits = mark.outline.map(|colour| Edit::insert(shaft + 1, format!("[{colour}]")));
            spots.push(Spot { mark, start, edits: edits.into_iter().collect() });
        }
        spots
    }

    /// The last colour of an action counts, so besides the first mention each coloured one is changed.
    fn spot(&mut self, end: &Statement<'_>, members: &[Member<'_, 'm>]) -> Option<Spot<'m>> {
        let name = Some(end.first_text(&[Rule::wording, Rule::code, Rule::words])).filter(|name| !name.is_empty())?;
        let key = end.first_text(&[Rule::code, Rule::wording, Rule::words]);
        let is_first = !self.0.contains_key(&key);
        let added_here = || members.iter().find(|member| member.is_node && member.name == name)?.mark;
        let mark = (*self.0.entry(key).or_insert_with(added_here))?;
        let (fill, trimmings) = (mark.fill?, Trimmings::of(end)?);
        let edit = match trimmings.colour {
            Some(colour) => Edit::replace(colour, fill.to_string()),
            None if is_first => Edit::insert(trimmings.colour_goes, format!(" {fill}")),
            None => return None,
        };
        Some(Spot { mark, start: end.span.range.start, edits: vec![edit] })
    }
}

/// What follows the name at one end of an arrow: stereotypes, a colour and a partition.
struct Trimmings {
    colour: Option<Range<usize>>,
    colour_goes: usize,
    end: usize,
}

impl Trimmings {
    fn of(end: &Statement<'_>) -> Option<Self> {
        let text = &end.span.source.text()[..end.span.range.end];
        let names = [Rule::wording, Rule::code, Rule::words, Rule::bar_name, Rule::terminal];
        let name_end = names.into_iter().flat_map(|rule| end.parts(rule)).map(|part| range_in(text, part).end).max()?;
        let name_end = name_end + usize::from(text[name_end..].starts_with('"'));
        let mut trimmings = Self { colour: None, colour_goes: name_end, end: name_end };
        loop {
            let rest = text[trimmings.end..].trim_start();
            let start = text.len() - rest.len();
            if rest.starts_with("<<") {
                trimmings.end = start + rest.find(">>")? + 2;
                trimmings.colour_goes = trimmings.end;
            } else if rest.starts_with('#') {
                let colour = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"#/\\|-".contains(c)).next()?;
                trimmings.end = start + colour.trim_end_matches('-').len();
                trimmings.colour = Some(start..trimmings.end);
            } else if let Some(partition) = rest.strip_prefix("in ").and_then(|it| it.trim_start().strip_prefix('"')) {
                trimmings.end = text.len() - partition.len() + partition.find('"')? + 1;
            } else {
                return Some(trimmings);
            }
        }
    }
}

//! Where colours go in the current syntax.
//!
//! Old releases refuse `:text; <<#red>>`, and new ones answer `#red:text;` with a warning and no colour.
//! Both draw the markup inside a label, so it is the text that gets the fill and the outline's colour.

use super::{Member, Spot};
use crate::formats::Edit;
use crate::formats::editors::Mark;
use crate::formats::plantuml::syntax::{Rule, Statement};
use crate::formats::splice::range_in;

pub(super) fn spot<'m>(statement: &Statement<'_>, members: &[Member<'_, 'm>]) -> Option<Spot<'m>> {
    let nodes = members.iter().filter(|member| member.is_node);
    let mark = nodes.filter_map(|member| member.mark).max_by_key(|mark| mark.gravity())?;
    let label = [Rule::label, Rule::short_label, Rule::test, Rule::join_spec]
        .into_iter()
        .find_map(|rule| statement.parts(rule).next());
    let edits = match label {
        Some(label) => {
            let start = |line| range_in(statement.span.source.text(), line).start;
            plain_lines(label).map(|line| Edit::insert(start(line), markup(mark))).collect()
        }
        None => join_label(statement, mark).into_iter().collect(),
    };
    Some(Spot { mark, start: statement.span.range.start, edits })
}

/// Each tag holds to the end of its line.
fn markup(mark: &Mark) -> String {
    let tags = [("back", mark.fill), ("color", mark.outline)];
    tags.into_iter().filter_map(|(tag, colour)| Some(format!("<{tag}:{}>", colour?))).collect()
}

/// The lines of a label that a tag can start. It would undo a list, a table, a heading, a rule or a comment,
/// and be shown as text in code and in an embedded diagram.
fn plain_lines(label: &str) -> impl Iterator<Item = &str> {
    let prose =
        ["<code>", "{{", "/'"].into_iter().fold(label, |label, opener| label.split(opener).next().unwrap_or(""));
    let lines = prose.lines().map(str::trim_start).filter(|line| !line.starts_with(['\'', '!']));
    let is_structure = |line: &str| {
        let is_bullet = line.starts_with('*') && !line.trim_start_matches('*').contains("**");
        is_bullet || ["#", "|", "=", "--", "__", "..", "<#"].iter().any(|sign| line.starts_with(sign))
    };
    lines
        .flat_map(|line| line.split("\\n"))
        .filter(move |line| !line.trim().is_empty() && !is_structure(line.trim_start()))
}

/// No release colours a join, but `end fork` can have a label beside its bar.
fn join_label(statement: &Statement<'_>, mark: &Mark) -> Option<Edit> {
    let words = statement.span.text().trim_end().trim_end_matches(';').trim_end();
    let keyword = words.to_lowercase().replace(char::is_whitespace, "");
    let badge = Some(super::notes::plain(&mark.badge)).filter(|badge| !badge.is_empty());
    (mark.fill.is_some() && ["endfork", "forkend"].contains(&keyword.as_str())).then(|| {
        let closers = if mark.outline.is_some() { "</color></back>" } else { "</back>" };
        let label = format!(" {{{}{}{closers}}}", markup(mark), badge.as_deref().unwrap_or("here"));
        Edit::insert(statement.span.range.start + words.len(), label)
    })
}

//! The priorities of PIPE's stochastic nets: an immediate transition goes before one with a lower priority, and
//! before any timed one. Rates only say how likely a run is.

use std::collections::BTreeMap;

use super::labels::{label, number, text};
use super::reader::Reader;
use crate::diagnostic::Result;

/// As many as the search takes.
const MAX_LEVELS: usize = 9;

pub(super) fn add(reader: &mut Reader<'_>) -> Result<()> {
    let mut levels = BTreeMap::<Option<i64>, Vec<_>>::new();
    for &(transition, element) in &reader.transitions {
        let (timed, priority) = (label(element, "timed")?, label(element, "priority")?);
        let level = match (timed.map(|timed| text(timed).trim()), priority) {
            (Some("true"), _) => None,
            (Some("false"), Some(priority)) => Some(number(text(priority), priority, "priority", 0..=i32::MAX.into())?),
            (Some("false"), None) | (None, None) => Some(1),
            // Other tools may count the other way round.
            (None, Some(priority)) => {
                reader.unread.report(priority, "a `<priority>` with no `<timed>` beside it is left out".to_owned());
                Some(1)
            }
            (Some(other), _) => {
                let error = element.span().error(format!("this transition's `<timed>` is `{other}`"));
                return Err(error.hint("write `true` or `false`"));
            }
        };
        levels.entry(level).or_default().push((transition, element));
    }
    if let Some(level) = levels.values().nth(MAX_LEVELS) {
        let error = level[0].1.span().error(format!("the net has more than {MAX_LEVELS} levels of priority"));
        return Err(error.hint("let transitions that never compete share one"));
    }
    let mut lower = Vec::new();
    for level in levels.into_values() {
        for &(superior, element) in &level {
            lower.iter().try_for_each(|&other| reader.connect(superior, "Outranks", other, element).map(drop))?;
        }
        lower.extend(level.into_iter().map(|(transition, _)| transition));
    }
    Ok(())
}

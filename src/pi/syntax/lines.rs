//! Blanks out comments, and cuts a text into commands.

use std::sync::Arc;

use super::{Marks, Site, YIELDS_TO, first_word};
use crate::diagnostic::{Diagnostic, Result, Source, Span};

const MAX_NESTING: usize = 100;

/// A source with spaces in place of its comments and escaped line breaks, so that offsets stay true.
pub struct Script {
    source: Arc<Source>,
    start: Site,
    pub text: String,
}

impl Script {
    pub fn new(source: &Arc<Source>, start: Site) -> Result<Self> {
        let text = blanked(source.text())
            .map_err(|at| source.span(at..at + 2).error("this comment never ends").hint("close it with `*)`"))?;
        Ok(Self { source: Arc::clone(source), start, text })
    }

    /// `text`, here and below, is a slice of this script's.
    pub fn site(&self, text: &str) -> Site {
        self.start + (text.as_ptr().addr() - self.text.as_ptr().addr())
    }

    pub fn span(&self, text: &str) -> Span {
        let at = self.site(text) - self.start;
        self.source.span(at..at + text.len())
    }

    pub fn error(&self, text: &str, message: impl Into<String>) -> Diagnostic {
        self.span(text).error(message)
    }

    /// The next character that is no blank.
    pub(super) fn after(&self, text: &str) -> Option<char> {
        self.text[self.site(text) - self.start + text.len()..].trim_start().chars().next()
    }

    /// pest and every walk over a process recurse once for each bracket.
    pub(super) fn check_nesting(&self, text: &str) -> Result<()> {
        let mut depth = 0usize;
        for (at, byte) in text.bytes().enumerate() {
            depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
            if depth > MAX_NESTING {
                return Err(self.error(&text[at..=at], format!("brackets nest more than {MAX_NESTING} deep")));
            }
        }
        Ok(())
    }

    /// A line goes on the command before it wherever MWB would refuse one of the two.
    pub fn commands(&self) -> Vec<&str> {
        let (mut commands, mut start, mut end, mut open) = (Vec::new(), 0, 0, OpenCommand::default());
        for line in self.text.split_inclusive('\n') {
            let words = line.trim();
            let (word, rest) = words.split_at(first_word(words).len());
            let defines = word == "agent" && !first_word(rest.trim_start()).is_empty();
            let may_begin = match open.verb.as_deref() {
                Some("agent") => {
                    words.starts_with('?') || word.starts_with(char::is_lowercase) && !rest.starts_with('.')
                }
                _ => !words.is_empty() && (open.is_one_line() || !words.starts_with(['+', '|', '&'])),
            };
            if defines || !open.wants_more() && may_begin {
                commands.push(self.text[start..end].trim());
                (start, open) = (end, OpenCommand::default());
            }
            end += line.len();
            open.add_words(words);
        }
        commands.push(self.text[start..].trim());
        commands.retain(|command| !command.is_empty());
        commands
    }
}

/// What the lines of a command so far say about whether it goes on.
#[derive(Default)]
pub struct OpenCommand {
    verb: Option<String>,
    depth: isize,
    ends_in_operator: bool,
    is_in_comment: bool,
}

impl OpenCommand {
    /// Returns whether a prompt should read another line before it runs the command.
    pub fn add_line(&mut self, line: &str) -> bool {
        let line = if self.is_in_comment { format!("(*{line}") } else { line.to_owned() };
        let before_comment = |at| blanked(&line[..at]).unwrap_or_default();
        let text = blanked(&line);
        self.is_in_comment = text.is_err();
        self.add_words(text.unwrap_or_else(before_comment).trim());
        self.is_in_comment || line.trim_end().ends_with('\\') || self.wants_more()
    }

    fn add_words(&mut self, words: &str) {
        if !words.is_empty() {
            self.verb.get_or_insert_with(|| first_word(words).to_owned());
            self.depth += open_brackets(words);
            self.ends_in_operator = words.ends_with(['=', '+', '|', '&', '.', ',']);
        }
    }

    /// The rest of these commands is not read, so it must not hide another.
    fn is_one_line(&self) -> bool {
        matches!(self.verb.as_deref(), Some("set" | "show" | "help" | "formula" | ""))
    }

    fn wants_more(&self) -> bool {
        (self.depth > 0 || self.ends_in_operator) && !self.is_one_line()
    }
}

fn open_brackets(text: &str) -> isize {
    let outside_strings = text.split('"').step_by(2).flat_map(str::bytes);
    outside_strings.map(|byte| isize::from(byte == b'(') - isize::from(byte == b')')).sum()
}

/// Fails with the offset of a comment that never ends.
pub(super) fn blanked(mut rest: &str) -> Result<String, usize> {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'(' | b'\\' | b'"')) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let line = || rest.split_inclusive('\n').next().unwrap_or_default();
        let (length, is_kept) = match rest.as_bytes() {
            [b'(', b'*', ..] => {
                let inside = &rest[2..2 + rest[2..].find("*)").ok_or(text.len())?];
                (inside.len() + 4, inside.strip_prefix('@').is_some_and(is_mark))
            }
            [b'\\', b' ' | b'\t' | b'\r' | b'\n', ..] | [b'\\'] if line()[1..].trim().is_empty() => {
                (line().len(), false)
            }
            [b'"', ..] => (rest[1..].find(['"', '\n']).map_or(1, |end| end + 2), true),
            _ => (1, true),
        };
        match is_kept {
            true => text.push_str(&rest[..length]),
            false => text.extend(std::iter::repeat_n(' ', length)),
        }
        rest = &rest[length..];
    }
    text.push_str(rest);
    Ok(text)
}

fn is_mark(text: &str) -> bool {
    Marks::default().flag(text).is_some() || text.split(' ').next() == Some(YIELDS_TO)
}

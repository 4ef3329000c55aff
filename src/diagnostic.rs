//! The one error type, and the source texts that it points into.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use encoding_rs::{Encoding, UTF_8};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// A named text: a model, a rule set or generated code.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    /// The number of the text's first line.
    first_line: usize,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::from_line(name, text, 1)
    }

    /// A part of a longer text, such as a pipe.
    pub fn from_line(name: impl Into<String>, text: impl Into<String>, first_line: usize) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), first_line, line_starts: OnceLock::new() })
    }

    /// Reads a file in UTF-8, or in the encoding of its byte-order mark.
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        Self::decode(&path.display().to_string(), &read_bytes(path)?, UTF_8)
    }

    /// A byte-order mark overrides `encoding`.
    pub fn decode(name: &str, bytes: &[u8], encoding: &'static Encoding) -> Result<Arc<Self>> {
        let (text, encoding, malformed) = encoding.decode(bytes);
        let source = Self::with_line_feeds(name, text);
        if !malformed {
            return Ok(source);
        }
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Err(source.span(at..at).error(format!("this is not {} text", encoding.name())).hint("save the file as UTF-8"))
    }

    /// What is not UTF-8, or the encoding of the byte-order mark, becomes a replacement character.
    pub fn decode_lossy(name: &str, bytes: &[u8]) -> Arc<Self> {
        Self::with_line_feeds(name, UTF_8.decode(bytes).0)
    }

    /// For lines that end in a lone carriage return. The offsets stay as they are.
    fn with_line_feeds(name: &str, text: Cow<'_, str>) -> Arc<Self> {
        Self::new(name, if text.contains('\n') { text } else { text.replace('\r', "\n").into() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The range is cut to the text and to whole characters.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let boundary =
            |at: usize| (0..=at.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        Span { source: Arc::clone(self), range: boundary(range.start)..boundary(range.end.max(range.start)) }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }
}

/// Reads a whole file of at most [`MAX_FILE_BYTES`].
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    use std::io::Read;
    let cannot = |cause: &dyn fmt::Display| Diagnostic::new(format!("cannot read {}: {cause}", path.display()));
    let file = std::fs::File::open(path).map_err(|error| cannot(&error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if size <= MAX_FILE_BYTES {
        bytes.reserve(size as usize + 1);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| cannot(&error))?;
    }
    if size.max(bytes.len() as u64) > MAX_FILE_BYTES {
        return Err(cannot(&"it is larger than the limit of 1 GiB"));
    }
    Ok(bytes)
}

/// The byte offset of a line and a column of characters, both counted from 1.
pub(crate) fn offset_at(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    text[start..].char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(at, _)| start + at)
}

/// A byte range of a source.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_starts().partition_point(|&start| start <= self.range.start) + self.source.first_line - 1
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.clone())
    }

    /// An element can run to thousands of lines; its first says where it is.
    fn first_line(&self) -> Range<usize> {
        self.range.start..self.range.start + self.text().find(['\r', '\n']).unwrap_or(self.range.len())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

/// What went wrong, where, and what to do about it.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    span: Option<Span>,
    remarks: Vec<String>,
    hints: Vec<String>,
    severity: Severity,
    is_other_kind: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    /// The work was cut short, so its result is unknown rather than wrong.
    Limit,
    Warning,
    Note,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            span: None,
            remarks: Vec::new(),
            hints: Vec::new(),
            severity: Severity::Error,
            is_other_kind: false,
        }))
    }

    /// Keeps a place that is already known: the innermost one is the most exact.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.0.span = self.0.span.take().or(span.into());
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// Hints at the known name that is closest to a wrong one, or else lists them.
    pub fn suggest<'a>(self, wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let mut known: Vec<&str> = known.into_iter().collect();
        known.sort_unstable();
        known.dedup();
        let distance = |name: &str| strsim::osa_distance(&name.to_lowercase(), &wrong.to_lowercase());
        match known.iter().min_by_key(|name| distance(name)) {
            Some(name) if distance(name) <= wrong.len() / 3 => self.hint(format!("did you mean `{name}`?")),
            Some(_) if known.len() <= 20 => self.hint(format!("choose from `{}`", known.join("`, `"))),
            _ => self,
        }
    }

    /// Adds a fact that helps to understand it.
    pub fn remark(mut self, remark: impl Into<String>) -> Self {
        self.0.remarks.push(remark.into());
        self
    }

    pub fn reword(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    pub fn limit(self) -> Self {
        self.with_severity(Severity::Limit)
    }

    pub fn warning(self) -> Self {
        self.with_severity(Severity::Warning)
    }

    pub fn note(self) -> Self {
        self.with_severity(Severity::Note)
    }

    /// Says that the file is well formed, and only holds another kind of model.
    pub fn other_kind(mut self) -> Self {
        self.0.is_other_kind = true;
        self
    }

    pub fn is_other_kind(&self) -> bool {
        self.0.is_other_kind
    }

    fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    pub fn hints(&self) -> &[String] {
        &self.0.hints
    }

    pub fn remarks(&self) -> &[String] {
        &self.0.remarks
    }

    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The message with its source line, as a compiler prints it.
    pub fn render(&self, coloured: bool) -> String {
        let level = match self.severity() {
            Severity::Error | Severity::Limit => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(self.message()));
        if let Some(span) = self.span() {
            let place = AnnotationKind::Primary.span(span.first_line());
            let snippet = Snippet::source(span.source.text()).line_start(span.source.first_line);
            group = group.element(snippet.path(span.source.name()).annotation(place));
        }
        group = group.elements(self.remarks().iter().map(|remark| Level::NOTE.message(remark)));
        group = group.elements(self.hints().iter().map(|hint| Level::HELP.message(hint)));
        let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

//! Comments such as `'@time 5`, which say what PlantUML has no syntax for.

use super::line_ids::line_id;
use super::preprocessor::Expanded;
use crate::diagnostic::Span;
use crate::formats::Ignored;

const KEYWORDS: [&str; 6] = ["@variable", "@time", "@unit", "@units", "@priority", "@deadline"];

impl Expanded {
    /// Each comment that begins with `@`: its first word in lower case, the rest of its line, and its place.
    fn marked_comments(&self) -> Vec<(String, &str, Span)> {
        let (mut found, mut offset, mut in_comment) = (Vec::new(), 0, false);
        for line in self.text().split_inclusive('\n') {
            let is_hidden = in_comment || line.trim_start().starts_with("/'");
            in_comment = is_hidden && !line.contains("'/");
            let comment = line.trim().strip_prefix('\'').filter(|_| !is_hidden).unwrap_or("").trim_start();
            if comment.starts_with('@') {
                let (word, text) = comment.split_at(comment.find([' ', '\t', ':', '=']).unwrap_or(comment.len()));
                let text = text.trim_start().trim_start_matches([':', '=']).trim_start();
                found.push((word.to_lowercase(), text, self.span(offset..offset + line.trim_end().len())));
            }
            offset += line.len();
        }
        found
    }

    /// Those with one of these keywords.
    pub(super) fn directives<'k>(&self, keywords: &[&'k str]) -> Vec<(&'k str, &str, Span)> {
        let known = |(word, text, span): (String, _, _)| Some((*keywords.iter().find(|it| **it == word)?, text, span));
        self.marked_comments().into_iter().filter_map(known).collect()
    }

    /// A warning for each comment that nearly has a keyword.
    pub(super) fn misspelt_directives(&self) -> Vec<Ignored> {
        let warning = |(word, _, span): (String, &str, Span)| {
            let is_near = |keyword: &&&str| {
                strsim::damerau_levenshtein(&word, keyword) < 2
                    || word.len() > 3 && keyword.starts_with(&word)
                    || word.starts_with(**keyword)
            };
            let meant = KEYWORDS.iter().find(is_near).filter(|_| !KEYWORDS.contains(&word.as_str()))?;
            Some(Ignored::new(&line_id(&span), span, format!("`{word}` is only a comment: did you mean `{meant}`?")))
        };
        self.marked_comments().into_iter().filter_map(warning).collect()
    }
}

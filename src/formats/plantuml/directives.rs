//! Comments such as `'@time 5`, which say what PlantUML has no syntax for.

use super::preprocessor::Expanded;
use crate::diagnostic::Span;

impl Expanded {
    /// Those that begin with one of the keywords, in any letter case: each with that keyword, the rest of its line and its place.
    pub(super) fn directives<'k>(&self, keywords: &[&'k str]) -> Vec<(&'k str, &str, Span)> {
        let (mut found, mut offset, mut in_comment) = (Vec::new(), 0, false);
        for line in self.text().split_inclusive('\n') {
            let is_hidden = in_comment || line.trim_start().starts_with("/'");
            in_comment = is_hidden && !line.contains("'/");
            let comment = line.trim().strip_prefix('\'').filter(|_| !is_hidden).unwrap_or("").trim_start();
            let (word, text) = comment.split_once([' ', '\t']).unwrap_or((comment, ""));
            if let Some(keyword) = keywords.iter().find(|keyword| keyword.eq_ignore_ascii_case(word)) {
                found.push((*keyword, text.trim(), self.span(offset..offset + line.trim_end().len())));
            }
            offset += line.len();
        }
        found
    }
}

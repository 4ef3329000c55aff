//! Measures and wraps text. No font is at hand, so widths are those of Helvetica and its clones,
//! with a little to spare for the font that PNGs are painted in.

use super::geometry::Size;

/// From the space to the tilde, in hundredths of the font size.
const ASCII_WIDTHS: [u8; 95] = [
    28, 28, 36, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56, 56, 56, 28, 28, 58,
    58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78, 67, 78, 72, 67, 61, 72, 67, 94, 67,
    67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28, 56, 56, 22, 22, 50, 22, 83, 56, 56, 56, 56, 33, 50, 28, 56,
    50, 72, 50, 50, 50, 33, 26, 33, 58,
];

#[derive(Clone, Copy, Debug)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
    /// Longer texts end in an ellipsis.
    max_lines: usize,
}

pub const HEADING: Font = Font { size: 17.0, bold: true, max_lines: 4 };
pub const CAPTION: Font = Font { size: 13.0, bold: false, max_lines: 12 };
pub const NAME: Font = Font { size: 13.0, bold: false, max_lines: 12 };
pub const NOTE: Font = Font { size: 12.0, bold: false, max_lines: 12 };
pub const PORT: Font = Font { size: 10.0, bold: false, max_lines: 3 };
pub const TITLE: Font = Font { size: 12.0, bold: true, max_lines: 3 };
pub const BADGE: Font = Font { size: 11.0, bold: true, max_lines: 1 };

/// Wrapped text.
#[derive(Clone, Debug)]
pub struct Paragraph {
    pub font: Font,
    pub lines: Vec<String>,
}

impl Paragraph {
    pub fn size(&self) -> Size {
        let width = self.lines.iter().map(|line| self.font.width(line)).fold(0.0, f64::max);
        Size { width: width.ceil(), height: self.lines.len() as f64 * self.font.line_height() }
    }
}

impl Font {
    pub fn sized(self, size: f64) -> Self {
        Self { size, ..self }
    }

    /// Whether the text wraps at this width with no word cut at a place that makes no sense.
    pub fn keeps_words(self, text: &str, width: f64) -> bool {
        let lines = self.wrap(text, width).lines;
        lines.windows(2).all(|pair| match (pair[0].chars().last(), pair[1].chars().next()) {
            (Some(last), Some(first)) if last.is_alphabetic() && first.is_lowercase() => {
                let [before, after] =
                    [pair[0].rsplit(' ').next(), pair[1].split(' ').next()].map(Option::unwrap_or_default);
                !text.contains(&[before, after].concat())
            }
            _ => true,
        })
    }

    pub fn line_height(self) -> f64 {
        (self.size * 1.25).round()
    }

    fn width(self, text: &str) -> f64 {
        text.chars().map(|character| self.advance(character)).sum()
    }

    fn advance(self, character: char) -> f64 {
        let hundredths = match character {
            ' '..='~' => ASCII_WIDTHS[character as usize - ' ' as usize],
            '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' => 0,
            '\u{1f000}'..='\u{1faff}' => 125,
            '…' | '—' | '\u{2190}'..='\u{27bf}' => 100,
            _ if is_wide(character) => 102,
            _ if character.is_uppercase() => 76,
            _ => 60,
        };
        let spare = if is_wide(character) { 1.0 } else { 1.04 };
        f64::from(hundredths) / 100.0 * self.size * spare * if self.bold { 1.1 } else { 1.0 }
    }

    /// Keeps explicit line breaks, and breaks inside a word only if it fills a line by itself.
    pub fn wrap(self, text: &str, width: f64) -> Paragraph {
        let explicit = text.trim().lines().flat_map(|line| line.split(['\r', '\u{2028}']));
        let mut lines: Vec<String> =
            explicit.flat_map(|line| self.wrap_line(line, width)).take(self.max_lines + 1).collect();
        if lines.len() > self.max_lines {
            lines.truncate(self.max_lines);
            lines[self.max_lines - 1].push('…');
        }
        Paragraph { font: self, lines }
    }

    fn wrap_line(self, text: &str, width: f64) -> impl Iterator<Item = String> {
        let mut rest = Some(text.trim());
        std::iter::from_fn(move || {
            let (line, after) = rest?.split_at(self.break_in(rest?, width));
            rest = Some(after.trim_start()).filter(|after| !after.is_empty());
            Some(printable(line.trim_end()).map(|character| if character == '\t' { ' ' } else { character }).collect())
        })
    }

    /// The byte offset at which the first line ends.
    fn break_in(self, text: &str, width: f64) -> usize {
        let (mut used, mut previous, mut between_words, mut inside_word) = (0.0, ' ', None, None);
        for (at, character) in text.char_indices() {
            let is_closing = "、。，．）」』！？：；]".contains(character);
            if character.is_whitespace() || (at > 0 && !is_closing && (is_wide(character) || is_wide(previous))) {
                between_words = Some(at);
            } else if "-_./,".contains(previous) || (previous.is_lowercase() && character.is_uppercase()) {
                inside_word = Some(at);
            }
            used += self.advance(character);
            if used > width && at > 0 {
                return between_words.or(inside_word).unwrap_or(at);
            }
            previous = character;
        }
        text.len()
    }
}

/// Chinese, Japanese and Korean characters: double width, and a line may break beside any of them.
fn is_wide(character: char) -> bool {
    matches!(character,
        '\u{1100}'..='\u{115f}' | '\u{2e80}'..='\u{a4cf}' | '\u{ac00}'..='\u{d7a3}' | '\u{f900}'..='\u{faff}'
        | '\u{fe30}'..='\u{fe6f}' | '\u{ff00}'..='\u{ff60}' | '\u{ffe0}'..='\u{ffe6}' | '\u{20000}'..='\u{3ffff}')
}

/// Drops the characters that XML forbids, and the other control characters with them.
pub fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&c| matches!(c, '\t' | '\n') || !(c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')))
}

#[cfg(test)]
mod tests {
    use super::NAME;

    #[test]
    fn breaks_at_the_best_place() {
        let lines = |text| NAME.wrap(text, 70.0).lines;
        assert_eq!(lines("send the invoice"), ["send the", "invoice"]);
        assert_eq!(lines("a\r\n\r\nb\rc"), ["a", "", "b", "c"]);
        assert_eq!(lines("sendTheInvoice"), ["sendThe", "Invoice"]);
        assert_eq!(lines("注文を確認。する"), ["注文を確", "認。する"]);
        assert!(lines(" ").is_empty());
        assert!(NAME.wrap(&"x".repeat(10_000), 70.0).lines[11].ends_with('…'));
    }
}

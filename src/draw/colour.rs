//! Colours that are safe to write into any output.

use std::fmt;

/// `#rgb`, `#rrggbb` or a name of plain letters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour<'a>(&'a str);

pub const INK: Colour<'_> = Colour("#1f2328");
pub const MUTED: Colour<'_> = Colour("#59636e");
pub const PAPER: Colour<'_> = Colour("#ffffff");
pub const TINT: Colour<'_> = Colour("#f6f8fa");

const DARK_NAMES: [&str; 12] =
    ["black", "blue", "brown", "crimson", "gray", "green", "grey", "indigo", "maroon", "navy", "purple", "red"];

impl<'a> Colour<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_valid = match text.strip_prefix('#') {
            Some(digits) => matches!(digits.len(), 3 | 6) && digits.bytes().all(|digit| digit.is_ascii_hexdigit()),
            None => !text.is_empty() && text.bytes().all(|letter| letter.is_ascii_alphabetic()),
        };
        is_valid.then_some(Self(text))
    }

    /// The colour of text that can be read on this one.
    pub fn contrast(self) -> Colour<'static> {
        let is_dark = match self.channels() {
            Some([red, green, blue]) => 299 * red + 587 * green + 114 * blue < 135_000,
            None => {
                let name = self.0.to_ascii_lowercase();
                name.starts_with("dark") || DARK_NAMES.contains(&name.as_str())
            }
        };
        if is_dark { PAPER } else { INK }
    }

    fn channels(self) -> Option<[u32; 3]> {
        let digits = self.0.strip_prefix('#')?;
        let value = u32::from_str_radix(digits, 16).ok()?;
        Some(
            [2, 1, 0].map(|at| if digits.len() == 3 { (value >> (4 * at) & 15) * 17 } else { value >> (8 * at) & 255 }),
        )
    }
}

impl fmt::Display for Colour<'_> {
    /// Always in six digits, which is all that older versions of Graphviz read.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.channels() {
            Some([red, green, blue]) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
            None => f.write_str(self.0),
        }
    }
}

//! Paints an SVG of ours as a PNG.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

use crate::diagnostic::{Diagnostic, Result};

/// Sharp on a dense screen.
const SCALE: f32 = 2.0;
const MAX_PIXELS: f32 = 32e6;
/// Browsers and many viewers open nothing longer.
const MAX_SIDE: f32 = 32_000.0;
/// The built-in font has the letters below this, which are those of Latin, Greek and Cyrillic.
const FIRST_FOREIGN: char = '\u{500}';

/// At twice the SVG's size, or as large as the limits on pixels allow.
pub fn png(svg: &str) -> Result<Vec<u8>> {
    let failure = |error: &dyn std::fmt::Display| Diagnostic::new(format!("cannot paint the picture: {error}"));
    let needs_system = svg.chars().any(|character| character >= FIRST_FOREIGN && !"…“”‘’–—".contains(character));
    let font = FontdbResolver::new(move || fonts(needs_system));
    let resolvers = Resolvers { font: &font, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(|error| failure(&error))?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = SCALE.min((MAX_PIXELS / (width * height)).sqrt()).min(MAX_SIDE / width.max(height));
    let [columns, rows] = [width, height].map(|length| ((length * scale) as u32).max(1));
    let mut pixels = Pixmap::new(columns, rows).ok_or_else(|| failure(&"it is too large"))?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| failure(&error))
}

/// The built-in font is about as wide as Helvetica. It stands in for that even where the system has it, so
/// that every machine paints the same.
fn fonts(with_system: bool) -> Database {
    let mut fonts = Database::new();
    fonts.load_font_data(dejavu::sans_condensed::regular().to_vec());
    fonts.load_font_data(dejavu::sans_condensed::bold().to_vec());
    for mut face in fonts.faces().cloned().collect::<Vec<_>>() {
        fonts.remove_face(face.id);
        face.families.iter_mut().for_each(|(family, _)| *family = "Helvetica".into());
        face.stretch = Default::default();
        fonts.push_face_info(face);
    }
    if with_system {
        fonts.load_system_fonts();
    }
    fonts
}

//! SVG's own shapes. Users' text reaches the output only through [`escape`].

use std::fmt::{self, Display};

use crate::draw::colour::Colour;
use crate::draw::geometry::{Point, Rect, rounded};
use crate::draw::text::{Paragraph, printable};

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub struct Canvas(String);

impl Display for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Canvas {
    pub fn line(&mut self, markup: impl Display) {
        self.0 += &format!("{markup}\n");
    }

    pub fn rect(&mut self, frame: Rect, radius: f64, paint: &str) {
        let [x, y, width, height] = [frame.left(), frame.top(), frame.size.width, frame.size.height].map(rounded);
        self.line(format_args!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {paint}/>"#));
    }

    pub fn ellipse(&mut self, frame: Rect, paint: &str) {
        let Rect { centre, size } = frame;
        let [x, y, rx, ry] = [centre.x, centre.y, size.width / 2.0, size.height / 2.0].map(rounded);
        self.line(format_args!(r#"<ellipse cx="{x}" cy="{y}" rx="{rx}" ry="{ry}" {paint}/>"#));
    }

    pub fn polygon(&mut self, corners: &[Point], paint: &str) {
        let points: Vec<_> = corners.iter().map(Point::to_string).collect();
        self.line(format_args!(r#"<polygon points="{}" {paint}/>"#, points.join(" ")));
    }

    pub fn path(&mut self, data: impl Display, paint: &str) {
        self.line(format_args!(r#"<path d="{data}" fill="none" {paint}/>"#));
    }

    /// `top` is at the top of the first line.
    pub fn text(&mut self, paragraph: &Paragraph, top: Point, anchor: Anchor, colour: Colour<'_>) {
        let (font, x) = (paragraph.font, rounded(top.x));
        let weight = if font.bold { r#" font-weight="bold""# } else { "" };
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        for (row, line) in paragraph.lines.iter().enumerate() {
            // Renderers disagree on `dominant-baseline`, so the baseline is worked out here.
            let y = rounded(top.y + (row as f64 + 0.5) * font.line_height() + 0.35 * font.size);
            self.line(format_args!(
                r#"<text x="{x}" y="{y}" font-size="{}"{weight}{anchor} fill="{colour}" stroke="none">{}</text>"#,
                font.size,
                escape(line)
            ));
        }
    }
}

/// For element content and attribute values alike.
pub fn escape(text: &str) -> String {
    quick_xml::escape::escape(printable(text).collect::<String>()).into_owned()
}

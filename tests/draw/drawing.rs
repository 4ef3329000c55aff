//! Reads a picture back from its SVG.

use std::collections::HashMap;

use quick_xml::events::Event;

/// What an XML reader finds in a picture.
#[derive(Default)]
pub struct Drawing {
    pub svg: String,
    pub texts: Vec<String>,
    /// The `data-id` of each node, and the left, top, right and bottom of its first shape.
    pub nodes: Vec<(String, [f64; 4])>,
    /// Likewise for frames and lanes; the first piece only.
    pub holders: Vec<(String, [f64; 4])>,
    pub lines: Vec<Vec<[f64; 2]>>,
    /// For each label and badge, a frame that its letters surely fill.
    pub labels: Vec<[f64; 4]>,
}

pub fn points(text: &str) -> Vec<[f64; 2]> {
    let pairs = text.split(' ').filter_map(|pair| pair.trim_start_matches(char::is_alphabetic).split_once(','));
    pairs.map(|(x, y)| [x.parse().unwrap(), y.parse().unwrap()]).collect()
}

pub fn bounds(points: &[[f64; 2]]) -> [f64; 4] {
    let widen = |[l, t, r, b]: [f64; 4], &[x, y]: &[f64; 2]| [l.min(x), t.min(y), r.max(x), b.max(y)];
    points.iter().fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], widen)
}

pub fn overlap(a: [f64; 4], b: [f64; 4]) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

fn grown([left, top, right, bottom]: [f64; 4], margin: f64) -> [f64; 4] {
    [left - margin, top - margin, right + margin, bottom + margin]
}

impl Drawing {
    pub fn read(svg: String) -> Self {
        let unescape = |raw: &str| quick_xml::escape::unescape(raw).unwrap().into_owned();
        let (mut drawing, mut reader) = (Self::default(), quick_xml::Reader::from_str(&svg));
        let (mut depth, mut group, mut content_start) = (0, HashMap::new(), 0);
        let mut text = HashMap::new();
        loop {
            let position = reader.buffer_position() as usize;
            let event = reader.read_event().unwrap();
            let markup = &svg[position..reader.buffer_position() as usize];
            if let Event::Start(tag) | Event::Empty(tag) = &event {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()), "{markup}");
            }
            let pieces: Vec<_> = markup.split('"').collect();
            let attribute = |pair: &[&str]| (pair[0].rsplit(' ').next().unwrap().replace('=', ""), unescape(pair[1]));
            let attributes: HashMap<_, _> = pieces.chunks_exact(2).map(attribute).collect();
            match event {
                Event::Start(_) => (depth, content_start) = (depth + 1, position + markup.len()),
                Event::End(_) => depth -= 1,
                Event::Empty(_) => drawing.add_shape(&std::mem::take(&mut group), &attributes),
                Event::Eof => break,
                _ => {}
            }
            if markup.starts_with("<g ") {
                group = attributes;
            } else if markup.starts_with("<text ") {
                text = attributes;
            } else if markup == "</text>" {
                let is_caption = group.get("class").is_some_and(|class| class == "picture");
                drawing.add_text(unescape(&svg[content_start..position]), &text, is_caption);
            }
        }
        assert_eq!(depth, 0);
        assert!(!svg.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{ffff}'));
        Self { svg, ..drawing }
    }

    pub fn add_text(&mut self, text: String, attributes: &HashMap<String, String>, is_caption: bool) {
        let [x, y] = ["x", "y"].map(|name| attributes[name].parse::<f64>().unwrap());
        let width = 4.0 * text.chars().count() as f64;
        let left = x - attributes.get("text-anchor").map_or(0.0, |at| if at == "end" { width } else { width / 2.0 });
        self.labels.extend((!is_caption).then_some([left, y - 8.0, left + width, y]));
        self.texts.push(text);
    }

    pub fn add_shape(&mut self, group: &HashMap<String, String>, shape: &HashMap<String, String>) {
        let numbers = |names: [&str; 4]| names.map(|name| shape[name].parse::<f64>().unwrap());
        match group.get("class").map(String::as_str) {
            Some("edge") => self.lines.push(points(&shape["d"])),
            Some("node") => {
                let frame = if let Some(corners) = shape.get("points") {
                    bounds(&points(corners))
                } else if shape.contains_key("cx") {
                    let [x, y, rx, ry] = numbers(["cx", "cy", "rx", "ry"]);
                    [x - rx, y - ry, x + rx, y + ry]
                } else {
                    let [x, y, width, height] = numbers(["x", "y", "width", "height"]);
                    [x, y, x + width, y + height]
                };
                let is_holder = shape["fill"] == "none" || shape.contains_key("fill-opacity");
                if is_holder { &mut self.holders } else { &mut self.nodes }.push((group["data-id"].clone(), frame));
            }
            _ => {}
        }
    }

    /// No two nodes overlap, nor two labels, and no line enters a label or a node other than its own two.
    pub fn assert_tidy(&self) {
        let steps: Vec<_> = self.lines.iter().flat_map(|line| line.windows(2)).map(bounds).collect();
        for (index, &label) in self.labels.iter().enumerate() {
            assert!(!steps.iter().chain(&self.labels[..index]).any(|&other| overlap(label, other)), "{label:?}");
        }
        self.assert_apart();
        for (id, frame) in &self.nodes {
            let near = grown(*frame, 4.0);
            for line in &self.lines {
                let is_own = [line[0], line[line.len() - 1]].iter().any(|&end| overlap(bounds(&[end]), near));
                assert!(is_own || !line.windows(2).any(|step| overlap(bounds(step), *frame)), "a line crosses {id}");
            }
        }
    }

    pub fn assert_apart(&self) {
        for (index, (id, frame)) in self.nodes.iter().enumerate() {
            for (other, other_frame) in &self.nodes[..index] {
                assert!(!overlap(grown(*frame, -0.2), *other_frame), "{id} overlaps {other}");
            }
        }
    }

    pub fn frame(&self, id: &str) -> Option<[f64; 4]> {
        self.nodes.iter().chain(&self.holders).find(|(other, _)| other == id).map(|&(_, frame)| frame)
    }

    /// The nodes that lie wholly within a frame or a lane, by name.
    pub fn within(&self, holder: &str) -> Vec<&str> {
        let [left, top, right, bottom] = self.frame(holder).unwrap();
        let inside = self.nodes.iter().filter(|(_, it)| left < it[0] && top < it[1] && it[2] < right && it[3] < bottom);
        let mut names: Vec<_> = inside.map(|(id, _)| id.as_str()).collect();
        names.sort();
        names
    }

    /// Whether a port touches its host's border.
    pub fn is_on(&self, port: &str, host: &str) -> bool {
        let [port, host] = [port, host].map(|id| self.frame(id).unwrap());
        overlap(grown(port, 1.0), host) && !overlap(port, grown(host, -7.0))
    }

    /// The line that begins at one node and ends at another.
    pub fn line(&self, source: &str, target: &str) -> Option<&[[f64; 2]]> {
        let meets = |id, point| overlap(bounds(&[point]), grown(self.frame(id).unwrap(), 4.0));
        self.lines.iter().find(|line| meets(source, line[0]) && meets(target, line[line.len() - 1])).map(Vec::as_slice)
    }

    pub fn shows(&self, text: &str) -> bool {
        self.texts.join(" ").contains(text)
    }
}

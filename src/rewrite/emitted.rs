//! Text that rules write, and the element that each piece of it stands for.

use crate::graph::Element;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Emitted {
    text: String,
    /// Where each piece starts, in order.
    pieces: Vec<(usize, Option<Element>)>,
}

impl Emitted {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The element that the byte at `offset` was written for.
    pub fn source_at(&self, offset: usize) -> Option<Element> {
        self.pieces[..self.pieces.partition_point(|&(start, _)| start <= offset)].last()?.1
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = &str> {
        let ends = self.pieces.iter().skip(1).map(|&(start, _)| start).chain([self.text.len()]);
        self.pieces.iter().zip(ends).map(|(&(start, _), end)| &self.text[start..end])
    }

    pub(super) fn push(&mut self, source: Option<Element>, parts: [&str; 2]) {
        self.pieces.push((self.text.len(), source));
        self.text.extend(parts);
    }

    pub(super) fn pop(&mut self) {
        if let Some((start, _)) = self.pieces.pop() {
            self.text.truncate(start);
        }
    }

    /// Counts the pieces too, so that empty ones cannot fill memory unnoticed.
    pub(super) fn size(&self) -> usize {
        self.text.len() + size_of_val(self.pieces.as_slice())
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.pieces.extend(other.pieces.iter().map(|&(start, source)| (self.text.len() + start, source)));
        self.text.push_str(&other.text);
    }
}

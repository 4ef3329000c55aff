//! PlantUML has no ids, so an element is known by its line.

use crate::diagnostic::Span;
use crate::graph::Origin;

pub(super) fn line_id(span: &Span) -> String {
    format!("L{}", span.line())
}

pub(super) struct LineIds {
    /// The statement being read, which is the origin of all that is added.
    span: Span,
    /// How many numbered ids its line has given out.
    numbered: usize,
    /// The last line whose own id was given out.
    claimed_line: usize,
}

impl LineIds {
    pub fn new(span: Span) -> Self {
        Self { span, numbered: 0, claimed_line: 0 }
    }

    pub fn move_to(&mut self, span: &Span) {
        if span.line() != self.span.line() {
            self.numbered = 0;
        }
        self.span = span.clone();
    }

    /// The statement itself, for a warning.
    pub fn line(&self) -> Origin {
        Origin { id: line_id(&self.span).into(), span: self.span.clone() }
    }

    /// `L7` for the node that line 7 stands for.
    pub fn own(&mut self) -> Origin {
        let is_claimed = std::mem::replace(&mut self.claimed_line, self.span.line()) == self.claimed_line;
        if is_claimed { self.implied() } else { self.line() }
    }

    /// `L7.1`, `L7.2` and so on for the edges and nodes that line 7 implies.
    pub fn implied(&mut self) -> Origin {
        self.numbered += 1;
        Origin { id: format!("{}.{}", line_id(&self.span), self.numbered).into(), span: self.span.clone() }
    }
}

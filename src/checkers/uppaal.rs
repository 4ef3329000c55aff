//! To be written.

use super::{Answer, Checker};

pub const CHECKER: Checker = Checker {
    name: "uppaal",
    route: "uppaal",
    programs: &["uppaal"],
    install: "",
    ask: |_, _| Ok(Answer::not_understood("")),
};

//! To be written.

use super::{Answer, Checker};

pub const CHECKER: Checker = Checker {
    name: "nusmv",
    route: "smv",
    programs: &["nusmv"],
    install: "",
    ask: |_, _| Ok(Answer::not_understood("")),
};

//! To be written.

use super::{Answer, Checker};

pub const CHECKER: Checker = Checker {
    name: "spin",
    route: "promela",
    programs: &["spin"],
    install: "",
    ask: |_, _| Ok(Answer::not_understood("")),
};

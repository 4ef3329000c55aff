//! To be written.

use super::{Answer, Checker};

pub const CHECKER: Checker =
    Checker { name: "pes", route: "pes", programs: &["pes"], install: "", ask: |_, _| Ok(Answer::not_understood("")) };

//! What can be told from texts that people wrote for each other.

use super::{Expression, Variable};

/// The guard that a label stands for: itself, or else its answer to a question such as `paid?` or `colour`.
/// One that reads no variable is only a label.
pub fn outcome(question: &str, label: &str, variables: &[Variable]) -> Option<Expression> {
    let read = |text: &str| Expression::parse(text, variables).ok().filter(|it| !it.variables().is_empty());
    let (question, label) = (question.trim().trim_end_matches('?'), label.trim().trim_matches(['[', ']']));
    let truth = match label.to_lowercase().as_str() {
        "yes" => "true",
        "no" => "false",
        _ => label,
    };
    let answers = [format!("({question}) == ({label})"), format!("({question}) == ({truth})")];
    let comparison = label.starts_with(['<', '>', '=', '!']).then(|| format!("({question}) {label}"));
    read(label).or_else(|| answers.iter().chain(&comparison).find_map(|text| read(text)))
}

/// The variables whose name is a word of the text.
pub fn mentioned(text: &str, variables: &[Variable]) -> Vec<usize> {
    followed_by(text, variables, |_| true)
}

/// Those before a sign of assignment.
pub fn assigned(text: &str, variables: &[Variable]) -> Vec<usize> {
    let signs = [":=", "=", "++", "--", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "<-", "←"];
    followed_by(text, variables, |rest| !rest.starts_with("==") && signs.iter().any(|sign| rest.starts_with(sign)))
}

fn followed_by(text: &str, variables: &[Variable], fits: impl Fn(&str) -> bool) -> Vec<usize> {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_' || it == '@';
    let occurs = |name: &str| {
        let mut around = text.match_indices(name).map(|(at, _)| (&text[..at], &text[at + name.len()..]));
        around.any(|(before, rest)| {
            !before.ends_with(is_letter) && !rest.starts_with(is_letter) && fits(rest.trim_start())
        })
    };
    (0..variables.len()).filter(|&variable| occurs(&variables[variable].name)).collect()
}

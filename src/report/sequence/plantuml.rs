//! A sequence diagram as PlantUML text.

use super::Sequence;

pub(super) const NO_RUN: &str = "@startuml\nparticipant \"No finding has a run to show\"\n@enduml\n";

impl Sequence<'_> {
    pub fn plantuml(&self) -> String {
        let mut lines = vec![
            "@startuml".to_owned(),
            format!("title {}", plain(&self.title)),
            "hide footbox".to_owned(),
            "skinparam maxMessageSize 240".to_owned(),
        ];
        lines.extend(
            self.lifelines.iter().enumerate().map(|(at, name)| format!("participant \"{}\" as p{at}", plain(name))),
        );
        for row in &self.rows {
            let Some(to) = row.lifeline else {
                lines.push(format!("... {} ...", plain(&row.label())));
                continue;
            };
            lines.extend(row.messages.iter().map(|it| format!("p{} ->> p{to} : {}", it.from, plain(&it.label))));
            lines.push(format!("rnote over p{to} : {}", plain(&row.label())));
        }
        let all = if self.lifelines.len() > 1 { format!("p0, p{}", self.lifelines.len() - 1) } else { "p0".to_owned() };
        lines.push(format!("note over {all} #FFE3E0 : {}", plain(&self.outcome)));
        lines.join("\n") + "\n@enduml\n"
    }
}

/// Text in which neither the preprocessor nor the markup finds anything. Markup needs a sign that is doubled
/// or starts a word, so a common one may stay where it follows a letter.
fn plain(text: &str) -> String {
    let text = crate::graph::single_spaced(text);
    let (mut plain, mut before) = (String::new(), ' ');
    for c in text.chars().filter(|c| !c.is_control()) {
        if c.is_alphanumeric() || " ,?()".contains(c) || ".:-_".contains(c) && before.is_alphanumeric() {
            plain.push(c);
        } else {
            plain.push_str(&format!("<U+{:04X}>", u32::from(c)));
        }
        before = c;
    }
    if plain.is_empty() { "<U+0020>".to_owned() } else { plain }
}

//! Parses one command.

use super::agents::Resolver;
use super::{Definition, Formula, Program, Rule, Script, Site, Token, first_word, names};
use crate::diagnostic::Result;
use crate::pi::arity::Arities;

/// Each command's form, and what it does.
pub const COMMANDS: [(&str, &str); 20] = [
    ("agent P(a,b) = A", "define an agent"),
    ("input \"FILE\"", "run the commands in a file"),
    ("env [P]", "show the definitions, or one"),
    ("clear [P]", "forget the definitions, or one"),
    ("deadlocks A", "find the states in which nothing can move"),
    ("eq A B", "decide strong open bisimilarity"),
    ("weq A B", "decide weak open bisimilarity"),
    ("eqd (a,b) A B", "eq, with these names distinct from all other free ones"),
    ("weqd (a,b) A B", "weq, with these names distinct from all other free ones"),
    ("prove A F", "decide a formula, in which <a> is a step on a"),
    ("check A F", "decide a formula, in which <a> is a step on any channel, and calls it a"),
    ("step A", "choose the steps one by one"),
    ("transitions A", "list the first steps"),
    ("wtransitions A", "list them, with silent steps before and after"),
    ("traces A", "list the runs, each until it repeats a state"),
    ("size A", "count the states"),
    ("sort A", "infer what each channel carries"),
    ("time COMMAND", "run a command and time it"),
    ("help [COMMAND]", "show this"),
    ("quit", "stop reading"),
];

pub enum Command<'a> {
    /// A definition, which is now in the program, or a setting.
    Done,
    Input(&'a str),
    Env(Option<&'a str>),
    Clear(Option<&'a str>),
    Help(Option<&'a str>),
    Show,
    Quit,
    Ask(Vec<Definition>, Question),
}

pub enum Question {
    Deadlocks,
    Equivalence {
        is_weak: bool,
        distinct: Vec<Site>,
    },
    /// `check` has the formula as `prove` would read it, too.
    Satisfaction {
        formula: Formula,
        as_proved: Option<Box<Formula>>,
        expected: Option<(String, bool)>,
    },
    Step,
    Transitions {
        is_weak: bool,
    },
    Traces,
    Size,
    Sort,
}

impl Program {
    /// `text` is a slice of the script's.
    pub(in crate::pi) fn command<'a>(&mut self, script: &'a Script, text: &'a str) -> Result<Command<'a>> {
        // A mark is a comment, except after a definition.
        let unmarked = text.find("(*@").filter(|&at| {
            first_word(text) != "agent"
                && text[at..].split_inclusive("*)").all(|mark| mark.trim_start().starts_with("(*@"))
        });
        let (verb, rest) = split_word(text[..unmarked.unwrap_or(text.len())].trim_end());
        let question = match verb {
            "agent" => {
                let token = script.parse(Rule::one_definition, rest)?.next().expect("the rule is one definition");
                return Resolver::new(self, script).define(token).map(|_| Command::Done);
            }
            // MWB takes `formula` too, and does nothing with it.
            "" | "set" | "formula" => return Ok(Command::Done),
            "show" => return Ok(Command::Show),
            "quit" if rest.is_empty() => return Ok(Command::Quit),
            "env" => return optional_word(script, rest).map(Command::Env),
            "clear" => return optional_word(script, rest).map(Command::Clear),
            "help" | "?" => return Ok(Command::Help(Some(first_word(rest)).filter(|word| !word.is_empty()))),
            "input" => {
                let file = rest.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                let refuse = || script.error(text, "`input` needs a file").hint("write `input \"FILE\"`");
                return file.map(Command::Input).ok_or_else(refuse);
            }
            "eq" | "weq" | "eqd" | "weqd" => {
                let rule = if verb.ends_with('d') { Rule::distinct_agents } else { Rule::two_agents };
                let mut tokens = script.parse(rule, rest)?;
                let distinct = names(&mut tokens).map(|name| script.site(name)).collect();
                let agents = tokens.take(2).map(|token| Resolver::new(self, script).agent(token));
                let question = Question::Equivalence { is_weak: verb.starts_with('w'), distinct };
                return Ok(Command::Ask(agents.collect::<Result<_>>()?, question));
            }
            "check" | "prove" => return self.satisfaction(script, rest, verb == "check", None),
            "verify" => {
                let (number, rest) = split_word(rest);
                let (answer, rest) = split_word(rest);
                if number.parse::<u64>().is_err() || !matches!(answer, "true" | "on" | "false" | "off") {
                    return Err(
                        script.error(verb, "`verify` takes a number, `true` or `false`, an agent and a formula")
                    );
                }
                let expected = (number.to_owned(), matches!(answer, "true" | "on"));
                return self.satisfaction(script, rest, true, Some(expected));
            }
            "deadlocks" => Question::Deadlocks,
            "step" | "ztep" => Question::Step,
            "transitions" | "wtransitions" => Question::Transitions { is_weak: verb.starts_with('w') },
            "traces" => Question::Traces,
            "size" => Question::Size,
            "sort" => Question::Sort,
            "fagent" | "feq" | "fweq" | "ftransitions" | "fwtransitions" => {
                return Err(
                    script.error(verb, format!("`{verb}` is for the fusion calculus, which regraft does not have"))
                );
            }
            "time" | "quit" => {
                return Err(script.error(text, format!("this is not how `{verb}` is used")).hint("see `help`"));
            }
            _ => {
                let error = script.error(verb, format!("`{verb}` is no command"));
                return Err(error.suggest(verb, COMMANDS.iter().map(|(form, _)| first_word(form))));
            }
        };
        Ok(Command::Ask(vec![self.agent(script, rest)?], question))
    }

    pub(in crate::pi) fn agent(&mut self, script: &Script, text: &str) -> Result<Definition> {
        let token: Token<'_> = script.parse(Rule::one_agent, text)?.next().expect("the rule is one agent");
        Resolver::new(self, script).agent(token)
    }

    fn satisfaction(
        &mut self,
        script: &Script,
        text: &str,
        is_check: bool,
        expected: Option<(String, bool)>,
    ) -> Result<Command<'static>> {
        let token = script.parse(Rule::agent_and_formula, text)?.next().expect("the agent comes first");
        let mut end = token.as_span().start() + token.as_str().trim_end().len();
        // In `check P <a>TT`, `<a>` is an argument only if `P` takes one.
        if let Some(at) = text[..end].rfind('<').filter(|_| text[..end].ends_with('>'))
            && let Ok(shorter) = self.agent(script, &text[..at])
            && !text[at..end].contains(',')
            && self.agent(script, &text[..end]).and_then(|longer| Arities::of(self, &[&longer])).is_err()
            && Arities::of(self, &[&shorter]).is_ok()
        {
            end = at;
        }
        let (agent, formula) = (self.agent(script, &text[..end])?, Formula::parse(script, &text[end..], is_check)?);
        let as_proved = is_check.then(|| Formula::parse(script, &text[end..], false).map(Box::new)).transpose()?;
        Ok(Command::Ask(vec![agent], Question::Satisfaction { formula, as_proved, expected }))
    }
}

/// The command after `time`, and whether there is a `time`.
pub fn untimed(mut text: &str) -> (&str, bool) {
    let length = text.len();
    while let ("time", rest) = split_word(text)
        && !rest.is_empty()
    {
        text = rest;
    }
    (text, text.len() < length)
}

/// Whether a command leaves the definitions as they are.
pub fn only_asks(text: &str) -> bool {
    let (verb, _) = split_word(text);
    let is_known =
        COMMANDS.iter().any(|(form, _)| first_word(form) == verb) || ["set", "show", "verify", "ztep"].contains(&verb);
    is_known && !["agent", "input", "clear", "quit"].contains(&verb)
}

/// The first word, or else the first character, and what follows it.
fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(first_word(text).len().max(text.chars().next().map_or(0, char::len_utf8)));
    (word, rest.trim_start())
}

fn optional_word<'a>(script: &Script, text: &'a str) -> Result<Option<&'a str>> {
    match first_word(text) == text {
        true => Ok(Some(text).filter(|word| !word.is_empty())),
        false => Err(script.error(text, "this is not the name of an agent")),
    }
}

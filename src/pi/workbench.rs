//! Runs MWB's commands, one after another, on the definitions so far.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::arity::Arities;
use super::listing::Lister;
use super::semantics::{Sameness, System};
use super::syntax::{COMMANDS, Command, Definition, Program, Question, Script, only_asks, untimed};
use super::{Answer, Reply, TransitionSystem, questions};
use crate::diagnostic::{Diagnostic, Result, Source, read_bytes};
use crate::search::Limits;

const MAX_INPUT_DEPTH: usize = 50;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub max_states: usize,
    /// For each command.
    pub timeout: Option<Duration>,
    /// Take the short cuts: the lowering to a net, twin definitions, persistent steps and partition refinement.
    pub reduce: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { max_states: 5_000_000, timeout: None, reduce: true }
    }
}

impl Settings {
    /// For a command that starts now.
    pub fn limits(self) -> Limits {
        Limits {
            max_states: self.max_states,
            deadline: self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
        }
    }
}

/// Where answers go, as each is found.
pub trait Console {
    fn hear(&mut self, answer: Result<Answer>);

    /// The user's reply to what `step` has just shown, or None to stop.
    fn choose(&mut self) -> Option<String> {
        None
    }

    /// If not, only definitions, `clear` and `input` are run.
    fn wants_answers(&self) -> bool {
        true
    }
}

impl Console for Vec<Result<Answer>> {
    fn hear(&mut self, answer: Result<Answer>) {
        self.push(answer);
    }
}

#[derive(Default)]
pub struct Workbench {
    pub settings: Settings,
    program: Program,
    /// The files that are being read, the outermost first.
    reading: Vec<PathBuf>,
    /// The first agent of the last question.
    last_asked: Option<Definition>,
}

impl Workbench {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// An error in a command goes to the console, and the next one is run. Returns false after `quit`.
    pub fn run(&mut self, source: &Arc<Source>, console: &mut dyn Console) -> bool {
        let script = match Script::new(source, self.program.add_source(source)) {
            Ok(script) => script,
            Err(error) => {
                console.hear(Err(error));
                return true;
            }
        };
        script.commands().into_iter().all(|text| {
            self.command(&script, text, console).unwrap_or_else(|error| {
                console.hear(Err(error.at(script.span(text))));
                true
            })
        })
    }

    /// As in MWB, `quit` in a file ends only that file.
    pub fn run_file(&mut self, file: &Path, console: &mut dyn Console) -> Result<()> {
        if self.reading.iter().any(|outer| same_file::is_same_file(outer, file).unwrap_or(false)) {
            return Err(Diagnostic::new(format!("{} would be read inside itself", file.display())));
        } else if self.reading.len() == MAX_INPUT_DEPTH {
            return Err(Diagnostic::new(format!("files are read inside each other more than {MAX_INPUT_DEPTH} deep")));
        }
        // Only a comment can hold more than ASCII, so its encoding need not be known.
        let source = Source::decode_lossy(&file.display().to_string(), &read_bytes(file)?);
        self.reading.push(file.to_owned());
        self.run(&source, console);
        self.reading.pop();
        Ok(())
    }

    fn command(&mut self, script: &Script, text: &str, console: &mut dyn Console) -> Result<bool> {
        let started = Instant::now();
        let (untimed, is_timed) = untimed(text);
        let say = |console: &mut dyn Console, text: &str, reply, warnings| {
            let command = text.split(|letter: char| !letter.is_ascii_lowercase()).next().unwrap_or_default().to_owned();
            console.hear(Ok(Answer { command, span: script.span(text), reply, warnings }))
        };
        if !console.wants_answers() && only_asks(untimed) {
            return Ok(true);
        }
        match self.program.command(script, untimed)? {
            Command::Done => {}
            Command::Quit => return Ok(false),
            Command::Input(file) => self.run_file(&self.locate(Path::new(file)), console)?,
            Command::Clear(Some(name)) => self.program.clear(Some(name)),
            Command::Clear(None) => {
                self.program.clear(None);
                say(console, untimed, Reply::Lines { lines: vec!["Clearing environment.".to_owned()] }, Vec::new());
            }
            Command::Env(name) => say(console, untimed, Reply::Lines { lines: self.program.listed(name)? }, Vec::new()),
            Command::Help(verb) => say(console, untimed, Reply::Lines { lines: help(verb) }, Vec::new()),
            Command::Show => {
                let line = format!("regraft {}, which needs none of MWB's settings", env!("CARGO_PKG_VERSION"));
                say(console, untimed, Reply::Lines { lines: vec![line] }, Vec::new())
            }
            Command::Ask(agents, question) => {
                let mut choose = |lines| {
                    say(console, untimed, Reply::Lines { lines }, Vec::new());
                    console.choose()
                };
                let outcome = questions::ask(&self.program, &agents, question, self.settings, &mut choose);
                self.last_asked = agents.into_iter().next();
                let (reply, warnings) = outcome?;
                say(console, untimed, reply, warnings);
            }
        }
        if is_timed {
            say(console, text, Reply::Time { elapsed: started.elapsed() }, Vec::new());
        }
        Ok(true)
    }

    /// MWB looks in the current folder. Beside the file that asks is where the user may have meant.
    fn locate(&self, file: &Path) -> PathBuf {
        let beside = self.reading.last().and_then(|outer| outer.parent()).map(|folder| folder.join(file));
        beside.filter(|beside| !file.exists() && beside.exists()).unwrap_or_else(|| file.to_owned())
    }

    /// If nothing has been asked, the faults that a question about some agent would have met.
    pub fn unasked_errors(&self) -> Result<Vec<Diagnostic>> {
        let agents = self.program.defined().into_iter().filter(|_| self.last_asked.is_none());
        Ok(Arities::of(&self.program, &agents.map(|agent| &self.program.definitions[agent]).collect::<Vec<_>>())?
            .warnings)
    }

    /// An agent as a command would write it, such as `Buffer(a,b)`.
    fn agent(&mut self, text: &str) -> Result<Definition> {
        self.program.expect_agent(text)?;
        let source = Source::new("--only", text);
        let script = Script::new(&source, self.program.add_source(&source))?;
        self.program.agent(&script, &script.text)
    }

    /// With any warnings.
    pub fn deadlocks(&mut self, agent: &str) -> Result<(Reply, Vec<Diagnostic>)> {
        let agents = [self.agent(agent)?];
        questions::ask(&self.program, &agents, Question::Deadlocks, self.settings, &mut |_| None)
    }

    /// Of this agent, or else the one that was last asked about, or else `Main`. Returns the agent's text too.
    pub fn transition_system(&mut self, agent: Option<&str>) -> Result<(String, TransitionSystem)> {
        let named = agent.or(self.last_asked.is_none().then_some("Main"));
        let named = named
            .map(|text| self.agent(text).map_err(|error| error.hint("name the agent to draw with --only")))
            .transpose()?;
        let agent = named.as_ref().or(self.last_asked.as_ref()).expect("one is named unless one was asked about");
        let (system, title) = (
            System::new(&self.program, &[agent], &[], Sameness::Congruence)?,
            self.program.stretch(agent.text.clone()),
        );
        let found = Lister::new(&self.program, &system, self.settings.limits()).transition_system();
        let found =
            found.map_err(|limit| title.error(format!("the transition system is not written: {limit}")).limit())?;
        Ok((title.text().to_owned(), found))
    }
}

fn help(verb: Option<&str>) -> Vec<String> {
    let is_it = |form: &str| form.split(' ').next() == verb;
    let shown = COMMANDS.iter().filter(|(form, _)| is_it(form) || !COMMANDS.iter().any(|(form, _)| is_it(form)));
    shown.map(|(form, what)| format!("{form:18}{what}")).collect()
}

//! `regraft pi`.

use std::io::{BufRead, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use regraft::diagnostic::{Diagnostic, Result, Source};
use regraft::draw::Picture;
use regraft::pi::{Answer, Console, OpenCommand, Settings, Workbench};
use regraft::pipeline::{Library, transition_graph};
use regraft::report;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::Status;
use super::args::{Format, seconds};
use super::output::{self, GRAPH_FORMATS, extension};

const HISTORY_FILE: &str = ".regraft_history";

#[derive(clap::Args)]
pub struct Pi {
    /// Definitions and commands [default, with no -e: a prompt, which also reads a pipe]
    file: Option<PathBuf>,
    /// A command to run after those of the file
    #[arg(short = 'e', long = "execute", value_name = "COMMAND")]
    commands: Vec<String>,
    /// Write an agent's transition system (.aut, .dot, .svg, .png, .ron, .graphml)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The agent for -o [default: the last that a command asked about, or Main]
    #[arg(long, value_name = "AGENT", requires = "output")]
    only: Option<String>,
    #[arg(long, default_value = "text")]
    format: Format,
    /// Give up a command beyond this many states
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_states)]
    max_states: usize,
    /// Give up a command after this many seconds
    #[arg(long, value_name = "S", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Explore every interleaving
    #[arg(long)]
    no_reduce: bool,
}

struct Terminal {
    format: Format,
    status: Status,
    /// Kept for JSON, which is printed at the end.
    answers: Vec<Answer>,
    errors: Vec<(String, Diagnostic)>,
    /// Made when a person is first asked for a line.
    editor: Option<DefaultEditor>,
    lines_read: usize,
}

pub fn run(args: &Pi) -> Result<Status> {
    output::expect_formats(&args.output, &[GRAPH_FORMATS.as_slice(), &["aut"]].concat())?;
    let mut workbench =
        Workbench::new(Settings { max_states: args.max_states, timeout: args.timeout, reduce: !args.no_reduce });
    let (answers, errors, editor, lines_read) = Default::default();
    let mut terminal = Terminal { format: args.format, status: Status::Ok, answers, errors, editor, lines_read };
    if let Err(error) = run_all(args, &mut workbench, &mut terminal) {
        terminal.hear(Err(error));
    }
    if let Format::Json = args.format {
        output::print(&report::answers_json(&terminal.answers, &terminal.errors))?;
    }
    Ok(terminal.status)
}

fn run_all(args: &Pi, workbench: &mut Workbench, terminal: &mut Terminal) -> Result<()> {
    args.file.iter().try_for_each(|file| workbench.run_file(file, terminal))?;
    let _until_quit = (args.commands.iter().zip(1..))
        .all(|(command, number)| workbench.run(&Source::from_line("-e", command, number), terminal));
    let is_prompt = args.file.is_none() && args.commands.is_empty();
    if is_prompt && std::io::stdin().is_terminal() {
        output::note("Type `help` for the commands, and `quit` to leave.");
    }
    while is_prompt && terminal.read_command().is_some_and(|source| workbench.run(&source, terminal)) {}
    if is_prompt && terminal.editor.is_some() {
        // A person has seen each answer, and a slip of theirs is no failure of the program.
        terminal.status = Status::Ok;
    } else if terminal.status == Status::Ok && args.output.is_empty() {
        workbench.unasked_errors()?.iter().for_each(|warning| _ = output::failure(warning));
    }
    if args.output.is_empty() || terminal.status == Status::BadInput {
        return Ok(());
    }
    let (title, system) = workbench.transition_system(args.only.as_deref())?;
    for file in &args.output {
        if extension(file) == "aut" {
            output::write(file, report::aldebaran(&system))?;
        } else {
            let graph = &transition_graph(&Library::new(&[])?, &system)?;
            let caption = &[format!(
                "{}, {}",
                report::counted(system.states.len(), "state"),
                report::counted(system.steps.len(), "step")
            )];
            output::write(file, output::graphs(file, vec![(&title, Picture { title: &title, caption, graph })])?)?;
        }
    }
    Ok(())
}

impl Terminal {
    fn read_command(&mut self) -> Option<std::sync::Arc<Source>> {
        let (first_line, mut text, mut open) = (self.lines_read + 1, String::new(), OpenCommand::default());
        loop {
            match self.read_line(if text.is_empty() { "MWB>" } else { "...>" }) {
                Ok(line) => {
                    text.extend([&line, "\n"]);
                    if !open.add_line(&line) {
                        break;
                    }
                }
                Err(ReadlineError::Interrupted) => (text, open) = Default::default(),
                Err(_) if text.is_empty() => return None,
                Err(_) => break,
            }
        }
        if let Some((editor, home)) = self.editor.as_mut().zip(std::env::home_dir()) {
            let entry = editor.add_history_entry(text.trim_end());
            let _history_is_a_convenience = entry.and_then(|_| editor.append_history(&home.join(HISTORY_FILE)));
        }
        Some(Source::from_line("<stdin>", text, first_line))
    }

    fn read_line(&mut self, prompt: &str) -> Result<String, ReadlineError> {
        self.lines_read += 1;
        if !std::io::stdin().is_terminal() {
            let line = std::io::stdin().lock().split(b'\n').next().ok_or(ReadlineError::Eof)??;
            return Ok(Source::decode_lossy("", &line).text().trim_end().to_owned());
        }
        let editor = match &mut self.editor {
            Some(editor) => editor,
            none => {
                let editor = none.insert(DefaultEditor::new()?);
                let _there_may_be_none_yet =
                    std::env::home_dir().map(|home| editor.load_history(&home.join(HISTORY_FILE)));
                editor
            }
        };
        editor.readline(prompt)
    }
}

impl Console for Terminal {
    fn hear(&mut self, answer: Result<Answer>) {
        let heard = answer.and_then(|answer| {
            answer.warnings.iter().for_each(|warning| _ = output::failure(warning));
            self.status = self.status.max(report::answer_verdict(&answer).into());
            match self.format {
                Format::Text => return output::print(&report::answer_text(&answer)),
                Format::Json => self.answers.push(answer),
            }
            Ok(())
        });
        if let Err(error) = heard {
            self.status = self.status.max(output::failure(&error));
            self.errors.push((error.span().map_or("", |span| span.source.name()).to_owned(), error));
        }
    }

    fn choose(&mut self) -> Option<String> {
        self.read_line("Step>").ok()
    }
}

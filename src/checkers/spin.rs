//! SPIN. It turns the text into `pan.c`, and the program that is compiled from that does the search.

use std::path::PathBuf;

use super::{Answer, Checker, Desk, Question, Stop, Trace, find_program};
use crate::diagnostic::Diagnostic;

pub const CHECKER: Checker = Checker {
    name: "spin",
    route: "promela",
    programs: &["spin"],
    install: "install SPIN 6 and gcc; on Debian, `apt install spin gcc`",
    ask,
};

const FILE: &str = "net.pml";
const MEGABYTES: u32 = 2048;
const MEGABYTES_IF_CUT: u32 = 32;
/// pan reserves its whole stack before it starts, so a deep one is not the first choice.
const DEPTHS: [u32; 3] = [50_000, 2_000_000, 20_000_000];

/// How a search has ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was complete, and found nothing.
    Clean,
    InvalidEnd,
    Assertion,
    Cycle,
    TooDeep,
    TooLarge,
    Open(Answer),
}

impl Outcome {
    /// pan counts some of its own troubles as errors, and reports `errors: 0` after others.
    pub fn read(output: &str) -> Self {
        let has = |words| output.contains(words);
        let error = output.lines().find_map(|line| line.strip_prefix("pan:1: ")).unwrap_or("");
        match error {
            _ if has("reached -DMEMLIM bound") || has("out of memory") => Self::TooLarge,
            _ if error.starts_with("invalid end state") => Self::InvalidEnd,
            _ if error.starts_with("assertion violated") && !has("invalid array index") => Self::Assertion,
            _ if error.starts_with("acceptance cycle") => Self::Cycle,
            _ if has("max search depth too small") => Self::TooDeep,
            "" if has("Full statespace search") && has(", errors: 0\n") && !has("Search not completed") => Self::Clean,
            "" => Self::Open(Answer::not_understood(output)),
            _ => Self::Open(Answer::not_understood(error)),
        }
    }
}

/// Reads what `pan -S` prints. None if the replay did not get to its end.
pub fn read_trail(output: &str) -> Option<Trace> {
    let fired = |text: &str| text.lines().filter_map(|line| line.trim().strip_prefix("fire ")?.parse().ok()).collect();
    let (steps, cycle) = output.split_once("<<<<<START OF CYCLE>>>>>").unwrap_or((output, ""));
    let is_whole = output.contains("trail ends after") && !output.contains("pan: Error");
    is_whole.then(|| Trace { steps: fired(steps), cycle: fired(cycle) })
}

struct Verifier<'a> {
    desk: &'a Desk<'a>,
    compiler: PathBuf,
    /// No state has as many bytes as this.
    vector: usize,
    is_cut: bool,
}

impl Verifier<'_> {
    fn search(&self, defines: &[&str], options: &[&str]) -> Result<Outcome, Stop> {
        let megabytes = if self.is_cut { MEGABYTES_IF_CUT } else { MEGABYTES };
        let limits = [format!("-DVECTORSZ={}", self.vector), format!("-DMEMLIM={megabytes}")];
        let arguments = [&["-O0", "-w", "-DNOFAIR", &limits[0], &limits[1], "-o", "pan", "pan.c"], defines].concat();
        let compiled = self.desk.run(&self.compiler, &arguments, "")?;
        if !compiled.succeeded {
            return Ok(Outcome::Open(Answer::not_understood(&compiled.text)));
        }
        for depth in DEPTHS {
            // With -b it stops at the depth, and does not go on to miss what lies beyond.
            let limit = format!("-m{depth}");
            match Outcome::read(&self.pan(&[&["-b", "-n", &limit], options].concat())?) {
                Outcome::TooDeep => {}
                outcome => return Ok(outcome),
            }
        }
        Ok(Outcome::TooDeep)
    }

    /// Its hash table starts small, since the usual one is 128 MiB, and grows by itself.
    fn pan(&self, arguments: &[&str]) -> Result<String, Stop> {
        Ok(self.desk.run(&self.desk.path("pan"), &[&["-w18"], arguments].concat(), "")?.text)
    }

    /// A cut hides what other orders of the same steps lead to, so after one the reduction is no longer exact.
    fn search_for_deadlock(&self) -> Result<Outcome, Stop> {
        // With -A it goes on to other runs after one that is cut.
        match self.search(&["-DSAFETY"], if self.is_cut { &["-A"] } else { &[] })? {
            Outcome::Clean if !self.is_cut => Ok(Outcome::Clean),
            Outcome::Clean | Outcome::Assertion => self.search(&["-DSAFETY", "-DNOREDUCE"], &["-A"]),
            outcome => Ok(outcome),
        }
    }
}

fn ask(question: &Question<'_>, desk: &Desk<'_>) -> Result<Answer, Stop> {
    let Question { text, graph, claim, is_cut } = *question;
    let is_cut = is_cut && &*graph.declaration(claim).name != "NoCut";
    // SPIN itself calls this one, as its preprocessor.
    let compiler = find_program("gcc")
        .ok_or_else(|| Diagnostic::new("SPIN needs `gcc`, which is not on the PATH").hint(CHECKER.install))?;
    desk.write(FILE, text)?;
    let generated = desk.run(desk.program, &["-a", FILE], "")?;
    if !generated.succeeded || !desk.path("pan.c").exists() {
        return Ok(Answer::not_understood(&generated.text));
    }
    let verifier = Verifier { desk, compiler, vector: 1024 + text.len(), is_cut };
    let outcome = match &*graph.declaration(claim).name {
        "NoDeadlock" => verifier.search_for_deadlock()?,
        "NoCut" => verifier.search(&["-DSAFETY"], &[])?,
        _ => verifier.search(&["-DNOREDUCE"], &["-a"])?,
    };
    // That some run gets there is asked as that none does.
    let is_inverted = graph.nodes().any(|node| graph.text(node, "path") == "some");
    Ok(match outcome {
        Outcome::Open(answer) => answer,
        Outcome::TooLarge if is_cut => Answer::Unknown(format!(
            "a run is not followed to its end, and the first {MEGABYTES_IF_CUT} MiB of states decide nothing"
        )),
        Outcome::TooLarge => Answer::Unknown(format!("its search needs more than {MEGABYTES} MiB")),
        Outcome::TooDeep => Answer::Unknown(format!("its search goes more than {} steps deep", DEPTHS[2])),
        Outcome::Clean if is_inverted => Answer::Fails(None),
        Outcome::Clean => Answer::Holds,
        _ if is_inverted => Answer::Holds,
        _ => Answer::Fails(read_trail(&verifier.pan(&["-S"])?)),
    })
}

//! Times whole `regraft` processes, and checks what they print: `cargo bench [-- FILTER]`.

#[allow(dead_code)]
#[path = "../tests/checker/diagram.rs"]
mod diagram;

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use wait4::Wait4;

use self::diagram::Diagram;

const RUNS: usize = 3;

struct Bench {
    folder: tempfile::TempDir,
    filter: String,
}

impl Bench {
    /// The best time and the peak memory of a command whose output must hold `expected`.
    fn measure(&self, command: &mut Command, input: &str, expected: &str) -> (Duration, u64) {
        let [given, output] = ["input", "output"].map(|name| self.folder.path().join(name));
        std::fs::write(&given, input).unwrap();
        let (mut best, mut peak) = (Duration::MAX, 0);
        for _ in 0..RUNS {
            command.stdin(File::open(&given).unwrap()).stdout(File::create(&output).unwrap());
            let started = Instant::now();
            let usage = command.spawn().unwrap().wait4().unwrap().rusage;
            (best, peak) = (best.min(started.elapsed()), peak.max(usage.maxrss));
            let printed = std::fs::read_to_string(&output).unwrap();
            assert!(printed.contains(expected), "{command:?} printed:\n{printed}");
        }
        (best, peak)
    }

    /// Prints those, and returns the time, unless the filter leaves the workload out.
    fn time(&self, name: &str, expected: &str, arguments: impl FnOnce(&Path) -> Vec<String>) -> Option<Duration> {
        name.contains(&self.filter).then_some(())?;
        let (best, peak) =
            self.measure(Command::new(env!("CARGO_BIN_EXE_regraft")).args(arguments(self.folder.path())), "", expected);
        println!("{name:<28} {:>9.4} s {:>7.0} MB   {expected}", best.as_secs_f64(), peak as f64 / 1e6);
        Some(best)
    }

    /// A file of `../shared/pi` and some more commands. A peer is a variable of the environment, with the
    /// words of its answer; the variable names a program that reads such commands on standard input.
    fn pi(&self, file: &str, commands: &str, expected: &str, (peer, peers_answer): (&str, &str)) {
        let name = format!("pi {file}");
        let Ok(script) = std::fs::read_to_string(Path::new("../shared/pi").join(file)).map(|text| text + commands)
        else {
            return println!("{name}: skipped, since it is not in ../shared/pi");
        };
        let ours = self.time(&name, expected, |folder| {
            std::fs::write(folder.join(file), &script).unwrap();
            words(&["pi", folder.join(file).to_str().unwrap()])
        });
        if let Some((ours, program)) = ours.zip(std::env::var_os(peer)) {
            let (theirs, _) = self.measure(&mut Command::new(program), &script, peers_answer);
            println!(
                "  {peer:<26} {:>9.4} s, {:.0} times as long",
                theirs.as_secs_f64(),
                theirs.div_duration_f64(ours)
            );
        }
    }

    fn compare(&self, name: &str, diagram: impl FnOnce() -> Diagram) {
        self.time(name, "same", |folder| {
            let file = folder.join("diagram.uml");
            std::fs::write(&file, diagram().to_xmi()).unwrap();
            words(&["compare", file.to_str().unwrap(), file.to_str().unwrap()])
        });
    }

    fn rewrite(&self, example: &str, param: &str, value: u64, nodes: u64, edges: u64) {
        let (name, rules) = (format!("{example} {value}"), format!("examples/{example}"));
        self.time(&name, &format!("{nodes} nodes and {edges} edges"), |_| {
            words(&["rewrite", &rules, "--param", &format!("{param}={value}")])
        });
    }

    fn plantuml(&self, name: &str, flags: &[&str], expected: &str, steps: impl FnOnce() -> String) {
        self.time(name, expected, |folder| {
            let file = folder.join("diagram.puml");
            std::fs::write(&file, format!("@startuml\nstart\n{}stop\n@enduml\n", steps())).unwrap();
            words(&[&["check", file.to_str().unwrap()], flags].concat())
        });
    }

    fn check(&self, name: &str, flags: &[&str], expected: &str, diagram: impl FnOnce() -> Diagram) {
        self.time(name, expected, |folder| {
            let file = folder.join("diagram.uml");
            std::fs::write(&file, diagram().to_xmi()).unwrap();
            words(&[&["check", file.to_str().unwrap()], flags].concat())
        });
    }
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let bench = Bench { folder: tempfile::tempdir().unwrap(), filter };

    bench.time("order", ": ok", |_| words(&["check", "examples/order/order.uml"]));
    for generations in [11, 13] {
        bench.rewrite(
            "sierpinski",
            "generations",
            generations,
            3 * (3u64.pow(generations as u32) + 1) / 2,
            3u64.pow(generations as u32 + 1),
        );
    }
    for n in [40_000, 1_000_000] {
        bench.rewrite("priorities", "n", n, 2 * n, 3 * n);
    }

    bench.rewrite("mutex-sts", "n", 1_000_000, 1_000_001, 1_000_001);
    bench.rewrite("mutex-alap", "n", 1_000_000, 2_000_000, 2_000_000);
    bench.time("philosophers 9", "48819 states, 364314 transitions, 1 deadlock", |_| {
        words(&["explore", "examples/philosophers", "--param", "n=9"])
    });

    let ibm = Path::new("../shared/ibm/diagrams.tar.xz");
    if ibm.exists() {
        bench.time("ibm", "374 ok, 358 with a fault", |folder| {
            assert!(Command::new("tar").arg("xf").arg(ibm).arg("-C").arg(folder).status().unwrap().success());
            words(&["check", "--strict", "--first", folder.join("diagrams").to_str().unwrap()])
        });
    } else {
        println!("ibm: skipped, since {} is not there", ibm.display());
    }
    for branches in [100, 1_000, 10_000] {
        bench.check(&format!("fork {branches}"), &[], ": ok", || Diagram::fork(branches, 1));
    }
    for size in [10_000, 100_000] {
        bench.check(&format!("nested {size}"), &[], ": ok", || Diagram::nested(1, size));
    }
    bench.check("nested 100000 via net", &["--via", "net"], ": ok", || Diagram::nested(1, 100_000));
    bench.check("fork 8x5 unreduced", &["--no-reduce"], "1679619 states", || Diagram::fork(8, 5));
    bench.compare("compare fork 8x5", || Diagram::fork(8, 5));

    bench.plantuml("timed fork 100", &[], "worst case: 200", || {
        let branch = |at| format!("'@time 1..{at}\n:a{at};\n'@time {at}..100\n:b{at};\n");
        format!("fork\n{}end fork\n", (1..=100).map(branch).collect::<Vec<_>>().join("fork again\n"))
    });
    bench.plantuml("timed sequence 10000", &[], "worst case: 30000", || "'@time 1..3\n:a;\n".repeat(10_000));
    for timeout in [5, 86_400] {
        let flags = ["--semantics", "workflow", "--require", "F G FINAL"];
        bench.plantuml(&format!("timeout {timeout}"), &flags, "holds: F G FINAL", || {
            format!("repeat\n:wait;\nif () then (paid)\nelse (after({timeout}))\n:remind;\nendif\nrepeat while ()\n")
        });
    }

    let (mwb, abc) = (("PEER_MWB", "No deadlocks found."), ("PEER_ABC", "are weakly related"));
    bench.pi("fork6.mwb", "set remember off\ndeadlocks Main\n", "No deadlocks found.", mwb);
    bench.pi("abc-msch6.mwb", "", "are equal", abc);
    bench.pi("abc-handover-converted.mwb", "", "are equal", abc);
}

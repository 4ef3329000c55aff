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
    /// Prints the best time and the peak memory of a command whose output must hold `expected`.
    fn time(&self, name: &str, expected: &str, arguments: impl FnOnce(&Path) -> Vec<String>) {
        if !name.contains(&self.filter) {
            return;
        }
        let (arguments, output) = (arguments(self.folder.path()), self.folder.path().join("output"));
        let (mut best, mut peak) = (Duration::MAX, 0);
        for _ in 0..RUNS {
            let mut command = Command::new(env!("CARGO_BIN_EXE_regraft"));
            command.args(&arguments).stdout(File::create(&output).unwrap());
            let started = Instant::now();
            let usage = command.spawn().unwrap().wait4().unwrap().rusage;
            (best, peak) = (best.min(started.elapsed()), peak.max(usage.maxrss));
            let printed = std::fs::read_to_string(&output).unwrap();
            assert!(printed.contains(expected), "{name} printed:\n{printed}");
        }
        println!("{name:<28} {:>9.3} s {:>7.0} MB   {expected}", best.as_secs_f64(), peak as f64 / 1e6);
    }

    fn rewrite(&self, example: &str, param: &str, value: u64, nodes: u64, edges: u64) {
        let (name, rules) = (format!("{example} {value}"), format!("examples/{example}"));
        self.time(&name, &format!("{nodes} nodes and {edges} edges"), |_| {
            words(&["rewrite", &rules, "--param", &format!("{param}={value}")])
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
}

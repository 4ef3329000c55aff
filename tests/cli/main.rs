//! The command line, as its users call it.

mod check;
mod checkers;
mod compare;
mod fix;
mod manual;
mod mistakes;
mod notations;
mod pi;
mod report;
mod requirements;
mod rewrite;
mod workbench;

use std::path::{Path, PathBuf};

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}{}", self.stdout, self.stderr))
    }

    /// Everything that the user sees.
    fn transcript(&self) -> String {
        format!("{}{}exit status {}\n", self.stderr, self.stdout, self.status)
    }
}

/// A scratch folder to run in, with a copy of `examples/`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.copy("examples", "examples");
        desk
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// Copies a folder of the repository.
    fn copy(&self, from: &str, to: &str) {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join(from);
        for entry in
            walkdir::WalkDir::new(&from).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
        {
            let file = Path::new(to).join(entry.path().strip_prefix(&from).unwrap());
            self.write(file.to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }

    fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), contents).unwrap();
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old), "{file} does not hold {old}");
        self.write(file, self.read(file).replace(old, new));
    }

    fn run(&self, arguments: &str) -> Ran {
        self.run_with_input(arguments, "")
    }

    fn run_with_input(&self, arguments: &str, input: &str) -> Ran {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_regraft"));
        // What stands between single quotes is one argument.
        let parts = arguments.split('\'').zip([false, true].into_iter().cycle());
        let words =
            parts.flat_map(|(part, is_quoted)| if is_quoted { vec![part] } else { part.split_whitespace().collect() });
        let output = command.args(words).current_dir(&self.0).write_stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots/cli", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

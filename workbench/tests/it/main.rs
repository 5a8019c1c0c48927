//! The command line, run as users run it. Mock peers are `sigdiff serve` behind a few lines of `sh`.

mod baseline;
mod behaviours;
mod builtin;
mod check;
mod checks;
mod child;
mod comparison;
mod endpoint;
mod explain;
mod false_passes;
mod files;
mod fuzz;
mod gate;
mod inputs;
mod layout;
mod listen;
mod ranking;
mod replay;
mod reports;
mod signed;
mod standing;
mod stored_formats;
mod titles;
mod verify;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_sigdiff");

/// A folder to run in.
struct Scratch(tempfile::TempDir);

struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command
            .current_dir(self.0.path())
            .env("SIGDIFF", BINARY)
            .env_remove("CLICOLOR_FORCE")
            .args(words.split_whitespace())
            .args(more);
        command
    }

    /// `words` is split at spaces; `more` is taken as it is.
    fn run(&self, words: &str, more: &[&str]) -> Run {
        let output = self.command(words, more).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs with `--json`, and returns the results.
    #[track_caller]
    fn results(&self, status: i32, words: &str, more: &[&str]) -> Value {
        self.run(words, &[more, &["--json", "results.json"]].concat()).exits(status);
        self.json("results.json")
    }
}

impl Run {
    #[track_caller]
    fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

fn in_repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path).to_str().unwrap().into()
}

fn findings(results: &Value) -> &[Value] {
    results["findings"].as_array().unwrap()
}

#[track_caller]
fn finding<'a>(results: &'a Value, peer: &str, cause: &str) -> &'a Value {
    findings(results)
        .iter()
        .find(|finding| finding["peer"] == peer && finding["cause"] == cause)
        .unwrap_or_else(|| panic!("{peer} has no {cause}"))
}

/// `cause kind` for each new finding.
fn new_causes(results: &Value) -> Vec<String> {
    let new = findings(results).iter().filter(|finding| finding["new"] == true);
    new.map(|finding| {
        format!(
            "{} {}",
            finding["cause"].as_str().unwrap_or("-"),
            finding["kind"].as_str().unwrap()
        )
    })
    .collect()
}

/// The core, with `case` arms that act on each request `$l` before it is passed on.
fn before_core(arms: &str) -> String {
    format!(
        r#"while IFS= read -r l; do case $l in {arms} esac; printf '%s\n' "$l"; done | "$SIGDIFF" serve"#
    )
}

/// The core, with `case` arms that may change each answer `$l`. `$id` is its start.
fn after_core(arms: &str) -> String {
    format!(
        r#""$SIGDIFF" serve | while IFS= read -r l; do id=${{l%%,*}}; case $l in {arms} esac; printf '%s\n' "$l"; done"#
    )
}

const REJECT: &str = r#"l="$id,\"reject\":\"no\"}""#;

/// Rejects URLs that end in a bare `?`.
fn without_bare_query() -> String {
    after_core(&format!(r#"*'/?","authority'*) {REJECT};;"#))
}

//! Runs the command on real libraries.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::repo;

#[derive(clap::Args)]
pub struct Binary {
    /// The command to compare with [default: a release build of this tree]
    #[arg(long, value_name = "FILE")]
    sigdiff: Option<PathBuf>,
}

/// Runs the command, and keeps its results under `target/`.
pub struct Runner {
    shell: Shell,
    pub sigdiff: PathBuf,
    pub folder: PathBuf,
}

pub struct Run {
    pub results: Value,
    pub passed: bool,
    pub status: Option<i32>,
    pub report: String,
    pub log: String,
}

impl Runner {
    /// `libraries` is the flag of `install.sh` that gives the ones needed.
    pub fn new(binary: &Binary, libraries: Option<&str>, folder: &str) -> Result<Self> {
        let shell = repo::shell()?;
        cmd!(shell, "sh workbench/adapters/install.sh {libraries...}").run()?;
        let sigdiff = repo::sigdiff(&shell, binary.sigdiff.as_deref())?;
        let folder = shell.create_dir(repo::target().join(folder))?;
        Ok(Self { shell, sigdiff, folder })
    }

    pub fn run(&self, command: &str, name: &str, flags: &[String]) -> Result<Run> {
        let Self { shell, sigdiff, folder } = self;
        let json = folder.join(format!("{name}.json"));
        shell.remove_path(&json)?;
        let output =
            cmd!(shell, "{sigdiff} {command} {flags...} --json {json}").ignore_status().output()?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ok(Run {
            results: serde_json::from_str(&shell.read_file(&json).unwrap_or_default())
                .unwrap_or_default(),
            passed: output.status.success(),
            status: output.status.code(),
            report: text(&output.stdout),
            log: text(&output.stderr),
        })
    }
}

impl Run {
    /// The results of a run that came to its end, whatever it found.
    pub fn usable(self) -> Result<Value> {
        Some(self.results)
            .filter(|it| it.is_object() && it.get("interrupted").is_none())
            .context(self.log)
    }
}

pub fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

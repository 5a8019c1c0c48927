//! What the gate, and a library's own tests, make of one mutant.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use xshell::cmd;

use super::library::{Library, Mutant};
use crate::repo;
use crate::runner::{Runner, words};

/// A run of so few cases asks a part of the record. If it is red, so is the whole run.
const FIRST_CASES: &str = "100";
const TEST_SECONDS: &str = "300";

#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// By the tee.
    pub changed_an_answer: bool,
    pub red_by_default: bool,
    pub red_on_change: bool,
}

/// One library, with its unmutated copy accepted into a baseline.
pub struct Bench<'a> {
    runner: &'a Runner,
    library: &'a Library,
    command: &'a str,
    folder: PathBuf,
    /// Holds what depends on the binary and the adapter, so that a new one starts afresh.
    trials: PathBuf,
}

impl<'a> Bench<'a> {
    pub fn new(runner: &'a Runner, library: &'a Library, command: &'a str) -> Result<Self> {
        let folder = runner.folder.join(&library.adapter);
        let mut stamp = Sha256::new_with_prefix(std::fs::read(&runner.sigdiff)?);
        stamp.update(std::fs::read(
            repo::root().join(command.rsplit(' ').next().unwrap_or_default()),
        )?);
        let trials = folder.join(short_hex(stamp));
        let bench = Self { runner, library, command, folder, trials };
        library.lay_out(&bench.folder.join("original"), None)?;
        remembered(&bench.trials.join("accepted.json"), || bench.accept_original())?;
        if !library.tests.is_empty() {
            let fails = bench.fails_own_tests(None)?;
            ensure!(fails == Some(false), "{} fails its own tests", library.adapter);
        }
        Ok(bench)
    }

    /// None for a mutant that does not even load.
    pub fn try_gate(&self, mutant: &Mutant) -> Result<Option<Trial>> {
        remembered(&self.trials.join(file_name(Some(mutant), "json")), || {
            let root = self.folder.join("mutant");
            self.library.lay_out(&root, Some(mutant))?;
            let (shell, command) = (repo::shell()?, self.command);
            shell.change_dir(&root);
            let hello =
                cmd!(shell, "timeout 60 sh -c {command}").stdin("").ignore_status().output()?;
            if hello.stdout.is_empty() {
                return Ok(None);
            }
            let difference = self.trials.join(file_name(Some(mutant), "txt"));
            shell.remove_path(&difference)?;
            let is_red = |flags: &[&str]| self.is_red(&root, &difference, flags);
            let red_by_default = is_red(&["--cases", FIRST_CASES])? || is_red(&[])?;
            let changed_an_answer = difference.exists();
            let red_on_change =
                red_by_default || changed_an_answer && is_red(&["--fail-on", "change"])?;
            Ok(Some(Trial { changed_an_answer, red_by_default, red_on_change }))
        })
    }

    /// None where the package ships no tests. A hang is a failure.
    pub fn fails_own_tests(&self, mutant: Option<&Mutant>) -> Result<Option<bool>> {
        if self.library.tests.is_empty() {
            return Ok(None);
        }
        remembered(&self.folder.join("tests").join(file_name(mutant, "json")), || {
            let packages = self.library.lay_out(&self.folder.join("mutant"), mutant)?;
            let (shell, sdks) = (repo::shell()?, repo::root().join(".sdks"));
            let path = [packages, sdks.join("survey/python"), sdks.join("mutants/python")];
            shell.set_var("PYTHONPATH", std::env::join_paths(path)?);
            for name in &self.library.tests {
                shell.change_dir(sdks.join("mutants/tests").join(name));
                let pytest = cmd!(
                    shell,
                    "timeout {TEST_SECONDS} {sdks}/python/bin/python -m pytest --exitfirst --quiet
                        -p no:cacheprovider -o python_files=test*.py"
                );
                if !pytest.ignore_status().output()?.status.success() {
                    return Ok(Some(true));
                }
            }
            Ok(Some(false))
        })
    }

    /// The control: through the tee, the unmutated library must be green and answer as itself.
    fn accept_original(&self) -> Result<()> {
        let (original, name) = (self.folder.join("original"), &self.library.adapter);
        repo::shell()?.remove_path(self.trials.join("baseline.json"))?;
        let command = format!("cd {} && {}", quoted(&original), self.command);
        let run = self.runner.run("diff", name, &self.flags(&command, &["--accept"]))?;
        ensure!(run.passed, "{name} cannot be accepted:\n{}", run.log);
        let difference = self.trials.join("control.txt");
        repo::shell()?.remove_path(&difference)?;
        let is_red = self.is_red(&original, &difference, &["--fail-on", "change"])?;
        ensure!(!is_red, "{name} is red with no mutation");
        ensure!(!difference.exists(), "{name} differs from itself: {}", difference.display());
        Ok(())
    }

    /// Exit 3, for a peer that fails on the plainest input, is red too.
    fn is_red(&self, mutant: &Path, difference: &Path, more: &[&str]) -> Result<bool> {
        let tee = tee_command(self.command, &self.folder.join("original"), mutant, difference)?;
        let run = self.runner.run("diff", &self.library.adapter, &self.flags(&tee, more))?;
        ensure!(matches!(run.status, Some(0 | 1 | 3)), "sigdiff failed:\n{}", run.log);
        Ok(!run.passed)
    }

    fn flags(&self, command: &str, more: &[&str]) -> Vec<String> {
        let baseline = self.trials.join("baseline.json");
        let own =
            ["--threads", "1", "--peer-cmd", command, "--baseline", &baseline.to_string_lossy()];
        [words(&own), words(more)].concat()
    }
}

pub fn tee_command(
    command: &str,
    original: &Path,
    mutant: &Path,
    difference: &Path,
) -> Result<String> {
    let arguments = [Path::new(command), original, mutant, difference].map(quoted).join(" ");
    Ok(format!("{} tee {arguments}", quoted(&std::env::current_exe()?)))
}

/// Keeps each result in a file, so that an interrupted chore goes on where it stopped.
pub fn remembered<T: Serialize + serde::de::DeserializeOwned>(
    file: &Path,
    measure: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let shell = repo::shell()?;
    if let Ok(text) = shell.read_file(file) {
        return Ok(serde_json::from_str(&text)?);
    }
    shell.create_dir(file.parent().unwrap_or(file))?;
    let result = measure()?;
    shell.write_file(file, serde_json::to_string(&result)?)?;
    Ok(result)
}

fn file_name(mutant: Option<&Mutant>, extension: &str) -> String {
    let id = mutant.map_or("original", |mutant| &mutant.id);
    format!("{}.{extension}", id.replace(['/', ':', ' '], "_"))
}

fn short_hex(hash: Sha256) -> String {
    hash.finalize().iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}

fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}

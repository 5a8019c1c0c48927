//! The mutants that the suite leaves alive, and whether other inputs tell one from the original.

use std::path::Path;

use anyhow::{Context, Result};

use super::library::{Library, Mutant};
use super::trial::tee_command;
use super::{LABELS, LIBRARIES, Labels, Manifest};
use crate::adapters::Adapter;
use crate::repo;
use crate::runner::{Runner, words};

pub struct Survivors<'a> {
    command: &'a str,
    library: Library,
    mutants: Vec<Mutant>,
}

impl<'a> Survivors<'a> {
    /// Every mutant that leaves the gate green has a label.
    pub fn of(adapter: &'a Adapter) -> Result<Self> {
        let (Manifest { libraries }, Labels { labels }) =
            (repo::json(LIBRARIES)?, repo::json(LABELS)?);
        let library = libraries.into_iter().find(|library| library.adapter == adapter.name);
        let (library, command) =
            library.zip(adapter.command.as_deref()).context("it has no mutants")?;
        let mut mutants = library.mutants(0)?;
        mutants.retain(|mutant| labels.contains_key(&mutant.id));
        Ok(Self { command, library, mutants })
    }

    pub fn count(&self) -> usize {
        self.mutants.len()
    }

    /// For each corpus, how many of them answer unlike the original when `diff` replays it.
    pub fn killed_by(&self, runner: &Runner, corpora: &[&Path]) -> Result<Vec<usize>> {
        let [original, changed, difference] = ["original", "mutant", "difference.txt"]
            .map(|it| runner.folder.join(&self.library.adapter).join(it));
        let tee = tee_command(self.command, &original, &changed, &difference)?;
        let is_killed = |corpora: &[&Path]| -> Result<bool> {
            repo::shell()?.remove_path(&difference)?;
            let inputs = corpora.iter().flat_map(|it| words(&["--input", &it.to_string_lossy()]));
            let flags = Vec::from_iter(inputs.chain(words(&["--peer-cmd", &tee])));
            runner.run("diff", &self.library.adapter, &flags)?.usable()?;
            Ok(difference.exists())
        };
        self.library.lay_out(&original, None)?;
        let mut counts = vec![0; corpora.len()];
        for mutant in &self.mutants {
            self.library.lay_out(&changed, Some(mutant))?;
            // Most survive them all, which one run shows.
            if is_killed(corpora)? {
                eprintln!("{} is killed:\n{}", mutant.id, std::fs::read_to_string(&difference)?);
                for (count, corpus) in counts.iter_mut().zip(corpora) {
                    *count += usize::from(is_killed(&[corpus])?);
                }
            }
        }
        Ok(counts)
    }
}

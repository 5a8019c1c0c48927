//! `cargo xtask explore`: `sigdiff fuzz` on real libraries.

mod guidance;
mod planted;
mod survey;

use anyhow::Result;

use crate::adapters::Adapter;
use crate::runner::words;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fuzz each library of the survey, and list the behaviours that its baseline lacks
    Survey(survey::Args),
    /// Measure guided fuzzing against unguided
    Guidance(guidance::Args),
    /// Check that three planted bugs are found from ordinary requests alone
    Planted(planted::Args),
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Survey(args) => survey::run(args),
        Command::Guidance(args) => guidance::run(args),
        Command::Planted(args) => planted::run(args),
    }
}

/// The flags that ask for the coverage of an adapter's library.
fn cover(adapter: &Adapter) -> Vec<String> {
    let package = [adapter.registry_and_package().1.to_owned()];
    let packages = if adapter.cover.is_empty() { &package } else { &adapter.cover[..] };
    let packages = packages.iter().filter(|_| adapter.command.is_some());
    packages.flat_map(|package| words(&["--cover", package])).collect()
}

/// The status line that ends a run's log.
fn last_status(log: &str) -> &str {
    log.lines().last().unwrap_or_default()
}

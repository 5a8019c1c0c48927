//! `cargo xtask explore survey`

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};

use crate::adapters;
use crate::results::{list, text};
use crate::runner::{Binary, Runner, words};
use crate::sdks::{Job, jobs_of};

#[derive(clap::Args)]
pub struct Args {
    /// For each library, shared among the profiles that it claims
    #[arg(long, value_name = "SECONDS")]
    time: usize,
    /// Gets a folder for each library
    #[arg(long, value_name = "DIR")]
    corpus: PathBuf,
    /// Fuzz only the peer of this name. Repeats
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    binary: Binary,
}

/// A new behaviour is another project's, so only a run that cannot be trusted fails the chore.
pub fn run(args: &Args) -> Result<()> {
    let runner = Runner::new(&args.binary, Some("--survey"), "explore")?;
    let mut adapters = adapters::all()?;
    adapters.retain(|adapter| adapter.package.is_some());
    adapters::keep_named(&mut adapters, &args.only, |it| &it.name)?;

    let mut failed = Vec::new();
    for Job { adapter, name, flags, .. } in adapters.iter().flat_map(jobs_of) {
        let time = (args.time / adapter.profiles.len().max(1)).to_string();
        let corpus = path::absolute(args.corpus.join(&name))?;
        let own = words(&["--time", &time, "--corpus", &corpus.to_string_lossy()]);
        let run = runner.run("fuzz", &name, &[flags, own, super::cover(adapter)].concat())?;
        std::fs::write(runner.folder.join(format!("{name}.txt")), run.report.clone() + &run.log)?;

        println!("{name:37} {}", super::last_status(&run.log));
        for behaviour in list(&run.results["behaviours"]).filter(|it| it["new"] == true) {
            println!("  new: {}", text(&behaviour["title"]).escape_debug());
        }
        if !matches!(run.status, Some(0 | 1)) || list(&run.results["violations"]).next().is_some() {
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "an unusable peer or a fault of the core in: {}", failed.join(", "));
    Ok(())
}

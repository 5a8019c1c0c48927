use std::path::PathBuf;

use super::Outcome;
use super::output_flags::OutputFlags;
use crate::input::paths;
use crate::report::merge::merge;
use crate::{Error, stored};

/// Merge result files, and render them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sigdiff report shard-1.json shard-2.json --html report.html")]
pub(super) struct Args {
    /// Files written by `diff --json`
    #[arg(required = true, value_name = "RESULTS")]
    results: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(args: &Args) -> Result<Outcome, Error> {
    let all = args
        .results
        .iter()
        .map(|path| stored::parse_versioned(path, &paths::read(path)?))
        .collect::<Result<_, _>>()?;
    args.output.check_paths(&args.results)?;
    args.output.emit(&merge(all))
}

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Outcome;
use super::output_flags::OutputFlags;
use crate::campaign::Results;
use crate::input::paths;
use crate::report::{gaps, merge};
use crate::store::file;
use crate::support::error::Error;
use crate::support::text::visible_json;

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

fn read(path: &Path) -> Result<Results, Error> {
    let bytes = file::read_at_most(file::LARGEST_MIB, path, paths::source(path)?)?;
    let results: Results = file::parse_versioned(path, &bytes)?;
    merge::consistent(&results).map_err(|cause| Error::file(path, cause))?;
    Ok(results)
}

/// Results hold no timings, so equal ones are of one run.
fn refuse_repeats(paths: &[PathBuf], all: &[Results]) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for (path, results) in paths.iter().zip(all) {
        if let Some(first) = seen.insert(visible_json(results), path) {
            let cause =
                format!("these are the results of {} again; give each run once", first.display());
            return Err(Error::file(path, cause));
        }
    }
    Ok(())
}

pub(super) fn run(args: &Args) -> Result<Outcome, Error> {
    let all: Vec<_> = args.results.iter().map(|path| read(path)).collect::<Result<_, _>>()?;
    args.output.check_paths(&args.results)?;
    refuse_repeats(&args.results, &all)?;
    let mut gaps = gaps::missing_shards(&all);
    let merged = merge::merge(all);
    gaps.extend(gaps::interruption(&merged).or_else(|| gaps::idleness(&merged)));
    gaps.extend(gaps::left_out(&merged));
    let outcome = args.output.emit(&merged, &gaps)?;
    if gaps.is_empty() {
        return Ok(outcome);
    }
    Err(Error::Usage(format!("this is no whole run: {}", gaps.join("; "))))
}

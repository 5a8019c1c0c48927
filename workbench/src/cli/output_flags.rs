//! Where results go, and which of them fail the run.

pub(super) mod overwrite;

use std::path::PathBuf;

use super::{Outcome, print};
use crate::campaign::{GateCounts, Results};
use crate::report::{html, junit, terminal, vectors};
use crate::store::Finding;
use crate::support::error::Error;

const STALE: &str = "The baseline is out of date, which fails the run under --fail-on change. Record the new answers with --accept.";

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Show every behaviour in full, with all its findings
    #[arg(long)]
    all: bool,
    /// Write the results, which `sigdiff report` reads
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write a test for each peer and cause, failing when new
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the findings as conformance vectors, which `sigdiff check` reads
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Which new findings fail the run
    #[arg(long, value_enum, default_value_t = FailOn::Open, value_name = "LEVEL")]
    fail_on: FailOn,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FailOn {
    /// As `open`, and also a fix or an unsteady answer that is not yet accepted
    Change,
    /// All, also where the specs leave the case open
    #[value(alias = "any")]
    Open,
    /// Broken required rules, collisions, crashes, timeouts, and checks or answers that were lost
    Required,
}

impl OutputFlags {
    /// Fails now, not after the run, if a file cannot be written or would replace one of `kept`.
    pub fn check_paths(&self, kept: &[PathBuf]) -> Result<(), Error> {
        let outputs = [&self.json, &self.html, &self.junit, &self.vectors];
        overwrite::check(outputs.into_iter().flatten(), kept)
    }

    /// Writes the files, then the terminal's report. `gaps` say why the results are not whole.
    pub fn emit(&self, results: &Results, gaps: &[String]) -> Result<Outcome, Error> {
        let fails = |finding: &Finding| {
            finding.new && (self.fail_on != FailOn::Required || finding.is_grave())
        };
        let GateCounts { mended, unsteady, .. } = results.gate.unwrap_or_default();
        let is_stale =
            self.fail_on == FailOn::Change && (mended + unsteady > 0 || !results.fixed.is_empty());
        let write = |path: &Option<PathBuf>, render: &dyn Fn() -> String| {
            path.iter().try_for_each(|path| overwrite::write(path, &render()))
        };
        write(&self.json, &|| {
            serde_json::to_string_pretty(results).expect("every key is a string") + "\n"
        })?;
        write(&self.html, &|| html::render(results, gaps))?;
        write(&self.junit, &|| junit::render(results, gaps, is_stale.then_some(STALE), fails))?;
        write(&self.vectors, &|| vectors::render(results))?;
        print(&terminal::render(results, gaps, self.all))?;
        let is_wrong = results.findings.iter().any(fails) || !results.violations.is_empty();
        if is_stale && !is_wrong {
            print(&format!("{STALE}\n"))?;
        }
        Ok(Outcome::failed_if(is_wrong || is_stale))
    }
}

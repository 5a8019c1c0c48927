use std::hash::{BuildHasher, RandomState};
use std::io::Write as _;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::run_flags::RunFlags;
use super::{Outcome, seconds};
use crate::campaign::{Campaign, Fuzzing, Plan, Progress, Results};
use crate::fuzz::{Guide, Settings, read_corpus};
use crate::report::style::{QUIET, counted, grouped, paint};
use crate::support::error::Error;

/// The suite's cases that are asked first. Causes are best learned from those simplest ones.
const OPENING_CASES: u64 = 300;
const REDRAW: Duration = Duration::from_millis(100);
/// Between two status lines where standard error is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// Mutate the inputs that get new answers from the peers, and report as `diff` does
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff fuzz --peer-cmd 'node peer.mjs' --time 60
  sigdiff fuzz --peer-cmd 'python3 peer.py' --cover my_package --corpus corpus --baseline sigdiff.json")]
pub(super) struct Args {
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Stop after this many inputs. With --seed, the run can then be repeated
    #[arg(long, value_name = "N")]
    requests: Option<u64>,
    /// A folder of inputs to start from, which gets those with new answers
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Also keep the inputs that reach new code in this package of a Python or Node peer. Repeats
    #[arg(long, value_name = "PACKAGE")]
    cover: Vec<String>,
    /// Decides the mutations [default: a new one, which the run prints]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[arg(long, hide = true, value_enum, default_value_t = Guide::All)]
    guide: Guide,
    /// Start from ordinary requests alone, with the checks off
    #[arg(long, hide = true, conflicts_with = "accept")]
    ordinary_only: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: Args) -> Result<Outcome, Error> {
    let Args { time, requests, corpus, cover, seed, guide, ordinary_only, run } = args;
    if run.accept && time.is_none() && requests.is_none() {
        let cause =
            "--accept needs --time or --requests, since a run that Ctrl-C ends writes no baseline";
        return Err(Error::Usage(cause.into()));
    }
    let stored = corpus.as_deref().map(read_corpus).transpose()?.unwrap_or_default();
    let baseline = run.prepare(&Vec::from_iter(stored.iter().map(|it| it.path.clone())))?;
    let campaign = run.campaign(baseline, None, Plan::default())?;
    let tracers = campaign.tested.iter().filter_map(|tested| tested.peer.tracer());
    tracers.for_each(|tracer| tracer.name_packages(&cover));

    // Machines that share a corpus then add up, with no numbering.
    let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let cases = Some(if ordinary_only { 0 } else { OPENING_CASES });
    let plan = Plan { cases, time, seed, skips_checks: ordinary_only, ..campaign.plan };
    let timeout = run.peers.timeout;
    let settings =
        Settings { corpus, requests, cover, timeout, guide, is_ordinary_only: ordinary_only };
    let fuzzing = Some(Fuzzing { settings, stored });
    log(&format!("Fuzzing with --seed {seed}"));
    run.conclude(&run_with_status(Campaign { plan, fuzzing, ..campaign })?)
}

fn run_with_status(campaign: Campaign) -> Result<Results, Error> {
    let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("a valid template");
    let line = ProgressBar::no_length().with_style(style);
    line.enable_steady_tick(REDRAW);
    let (started, mut last) = (Instant::now(), Progress::default());
    let (mut shown, interval) = (started, if line.is_hidden() { LOG_INTERVAL } else { REDRAW });
    let results = campaign.run_watched(&mut |progress| {
        last = progress;
        if shown.elapsed() >= interval {
            shown = Instant::now();
            let status = status(started.elapsed(), progress);
            if line.is_hidden() { log(&status) } else { line.set_message(status) }
        }
    });
    line.finish_and_clear();
    let results = results?;
    log(&status(started.elapsed(), Progress { causes: results.findings.len(), ..last }));
    Ok(results)
}

fn status(elapsed: Duration, progress: Progress) -> String {
    let Progress { requests, corpus, places, causes, last_new, .. } = progress;
    let rate = grouped((requests as f64 / elapsed.as_secs_f64()) as u64);
    let parts = [
        Some(format!("{} s", elapsed.as_secs())),
        Some(format!("{} requests, {rate}/s", grouped(requests))),
        Some(format!("corpus {corpus}")),
        (places > 0).then(|| format!("coverage {places}")),
        Some(counted(causes, "finding")),
        last_new.map(|it| format!("last new {} s ago", it.elapsed().as_secs())),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" | ")
}

fn log(line: &str) {
    _ = writeln!(anstream::stderr(), "{}", paint(QUIET, line));
}

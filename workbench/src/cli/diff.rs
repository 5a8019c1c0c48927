use std::io::Write as _;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::endpoint_flags::{EndpointFlags, Server};
use super::message_flags::MessageFlags;
use super::run_flags::RunFlags;
use super::{Outcome, seconds};
use crate::campaign::Results;
use crate::campaign::{Campaign, Plan, Progress};
use crate::case::Op;
use crate::gate::Baseline;
use crate::input::paths;
use crate::report::style::{QUIET, counted, grouped, paint};
use crate::suite::Shard;
use crate::support::error::Error;

/// Compare peers with the core, and report what each does differently, the worst first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff diff
  sigdiff diff --peer url --input urls.txt --html report.html
  sigdiff diff --endpoint http://127.0.0.1:8080/api
  sigdiff diff --peer-cmd 'node peer.mjs' --baseline sigdiff.json --accept")]
pub(super) struct Args {
    /// Compare on a list of URLs (plain, CSV, TSV or an access log), an HTTP message, a case or vector
    /// file, or a folder; `-` is standard input. Repeats. Cases are then generated only with --cases or --time
    #[arg(long = "input", value_name = "PATH")]
    inputs: Vec<PathBuf>,
    /// Generated cases for each operation [default: 20000, and 3000 for sign and verify]
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// Generate cases for this long in all
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Add the random cases of this seed to the suite's, whose seed is 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take only one machine's share of the cases, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    endpoint: EndpointFlags,
    #[command(flatten)]
    message: MessageFlags,
    #[arg(skip)]
    is_interop: bool,
}

impl Args {
    pub fn for_interop(mut self) -> Result<Self, Error> {
        if !self.run.ops.is_empty() || !self.run.between.is_empty() {
            return Err(Error::Usage("--op and --between belong to `sigdiff diff`".into()));
        }
        self.run.ops = vec![Op::Sign, Op::Verify];
        Ok(Self { is_interop: true, ..self })
    }
}

pub(super) fn run(args: Args) -> Result<Outcome, Error> {
    let files = paths::files(&args.inputs)?;
    if let (Some(folder), []) = (args.inputs.first(), &files[..]) {
        return Err(Error::file(folder, "there is no input in this folder"));
    }
    let stored =
        args.run.prepare(&[&files, args.message.files(), &args.endpoint.files()].concat())?;

    let server = args.endpoint.open(args.run.profile.as_ref(), &args.message, &args.run.peers)?;
    let campaign = campaign(&args, &files, stored, server.as_ref())?;
    let results = match server {
        Some(server) => server.run(campaign, run_with_progress)?,
        None => Some(run_with_progress(campaign)?),
    };
    results.map_or(Ok(Outcome::Clean), |results| args.run.conclude(&results))
}

/// Opens the inputs and starts the peers.
fn campaign(
    args: &Args,
    files: &[PathBuf],
    stored: Option<Baseline>,
    server: Option<&Server>,
) -> Result<Campaign, Error> {
    let is_open_ended = args.time.is_some() || !args.inputs.is_empty();
    let cases = args.cases.or(server.and_then(|it| it.cases).filter(|_| !is_open_ended));
    let context =
        paths::Context { lists_tokens: args.run.ops == [Op::Token], ..args.message.context()? };
    let mut given = paths::inputs(files.into(), context).peekable();
    if let (Some(path), None) = (args.inputs.first(), given.peek()) {
        return Err(Error::file(path, "there is no input in it"));
    }

    let Args { time, seed, shard, is_interop: interop, .. } = *args;
    let plan = Plan { cases, time, seed, shard, interop, ..Plan::default() };
    let campaign = args.run.campaign(stored, server.map(Server::link), plan)?;
    Ok(Campaign { given: (!args.inputs.is_empty()).then(|| Box::new(given) as _), ..campaign })
}

/// The bar shows only on a terminal. Rates go to standard error, so the report itself is reproducible.
fn run_with_progress(campaign: Campaign) -> Result<Results, Error> {
    let bar = ProgressBar::no_length().with_style(
        ProgressStyle::with_template("{bar:30} {human_pos} cases, {msg}, {elapsed}")
            .expect("a valid template"),
    );
    let started = Instant::now();
    let mut requests = 0;
    let results = campaign.run_watched(&mut |progress: Progress| {
        progress.planned.into_iter().for_each(|planned| bar.set_length(planned));
        bar.set_position(progress.cases);
        bar.set_message(counted(progress.causes, "finding"));
        requests = progress.requests;
    });
    bar.finish_and_clear();
    let results = results?;
    let (seconds, compared) = (
        started.elapsed().as_secs_f64(),
        results.peers.iter().map(|peer| peer.compared).sum::<u64>(),
    );
    let rate = |count: u64| grouped((count as f64 / seconds) as u64);
    let line = format!(
        "{} comparisons in {seconds:.1} s: {} a second ({} requests a second)",
        grouped(compared),
        rate(compared),
        rate(requests)
    );
    _ = writeln!(anstream::stderr(), "{}", paint(QUIET, line));
    Ok(results)
}

use std::io::Write as _;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::accept;
use super::endpoint_flags::{EndpointFlags, Server};
use super::message_flags::MessageFlags;
use super::output_flags::OutputFlags;
use super::peer_flags::{self, PeerFlags};
use super::{Outcome, by_name, print_lines, seconds};
use crate::campaign::Results;
use crate::campaign::{Campaign, Plan, Progress};
use crate::case::Op;
use crate::gate::Baseline;
use crate::input::paths;
use crate::peer::{Link, UnderTest};
use crate::profile::Policy;
use crate::report::gaps;
use crate::report::style::{QUIET, counted, grouped, paint};
use crate::suite::Shard;
use crate::support::error::Error;
use crate::support::interrupt;

/// Compare peers with the core, and report what each does differently, the worst first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sigdiff diff
  sigdiff diff --peer url --input urls.txt --html report.html
  sigdiff diff --endpoint http://127.0.0.1:8080/api
  sigdiff diff --peer-cmd 'node peer.mjs' --baseline sigdiff.json --accept")]
pub(super) struct Args {
    /// The operations to compare. Repeats [default: all on offer, but a built-in peer's sign and verify]
    #[arg(long = "op", value_name = "OP", value_parser = by_name::<Op>())]
    ops: Vec<Op>,
    /// The profile (see `sigdiff profiles`) [default: those that the baseline records, or adcp-3.0, or the first of a peer that lacks it]
    #[arg(long, value_name = "NAME|FILE", value_parser = super::profile_flag::policy)]
    profile: Option<Arc<Policy>>,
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
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u16>>,
    /// Compare two of the run's peers with each other, and say which side the rules take
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    between: Vec<String>,
    /// The recorded answers and known behaviours [default: those of the built-in peers]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record this run's answers and behaviours in the baseline, and exit 0
    #[arg(long, requires = "baseline")]
    accept: bool,
    #[command(flatten)]
    peers: PeerFlags,
    #[command(flatten)]
    endpoint: EndpointFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    message: MessageFlags,
    #[arg(skip)]
    is_interop: bool,
}

impl Args {
    pub fn for_interop(self) -> Result<Self, Error> {
        if !self.ops.is_empty() || !self.between.is_empty() {
            return Err(Error::Usage("--op and --between belong to `sigdiff diff`".into()));
        }
        Ok(Self { ops: vec![Op::Sign, Op::Verify], is_interop: true, ..self })
    }
}

pub(super) fn run(args: Args) -> Result<Outcome, Error> {
    let files = paths::files(&args.inputs)?;
    if let (Some(folder), []) = (args.inputs.first(), &files[..]) {
        return Err(Error::file(folder, "there is no input in this folder"));
    }
    let (baseline, scripts) = (args.baseline.as_slice(), files_named_in(&args.peers.commands));
    args.output.check_paths(
        &[&files, baseline, args.message.files(), &args.endpoint.files(), &scripts].concat(),
    )?;
    let stored = args.baseline.as_ref().map(|path| accept::load(path, args.accept)).transpose()?;
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get().into())
            .build_global()
            .map_err(|error| Error::Usage(error.to_string()))?;
    }

    let server = args.endpoint.open(args.profile.as_ref(), &args.message, &args.peers)?;
    if let Some(Server { plan, cases, .. }) = &server {
        if args.endpoint.dry_run {
            return print_lines(&plan.in_full(args.cases.or(*cases))).map(|()| Outcome::Clean);
        }
        _ = writeln!(anstream::stderr(), "Sending {}", plan.in_words(args.cases.or(*cases)));
    }
    let results = run_with_progress(campaign(&args, &files, stored, server)?)?;

    let outcome = args.output.emit(&results, gaps::interruption(&results).as_slice())?;
    if results.interrupted {
        return Err(Error::Interrupted);
    }
    let Some(path) = args.baseline.as_ref().filter(|_| args.accept) else { return Ok(outcome) };
    print_lines(&[accept::write(path, &results)?])?;
    Ok(Outcome::failed_if(!results.violations.is_empty()))
}

/// Opens the inputs and starts the peers.
fn campaign(
    args: &Args,
    files: &[PathBuf],
    stored: Option<Baseline>,
    server: Option<Server>,
) -> Result<Campaign, Error> {
    let bytes = args.profile.as_ref().map(|policy| policy.bytes);

    let is_open_ended = args.time.is_some() || !args.inputs.is_empty();
    let cases = args.cases.or(server.as_ref().and_then(|it| it.cases).filter(|_| !is_open_ended));
    let context =
        paths::Context { lists_tokens: args.ops == [Op::Token], ..args.message.context()? };
    let mut given = paths::inputs(files.into(), context).peekable();
    if let (Some(path), None) = (args.inputs.first(), given.peek()) {
        return Err(Error::file(path, "there is no input in it"));
    }
    interrupt::install();
    let links = args.peers.start_beside(server.map(|server| server.link))?;
    // A command that takes a built-in peer's name does not inherit its findings.
    let is_builtin = |name: &str| links.iter().any(|link| link.arguments() == ["--peer", name]);
    let baseline = stored.unwrap_or_else(|| Baseline::builtin().of_peers(is_builtin));
    let mut tested: Vec<_> = match &args.between[..] {
        [first, second] => vec![pair(first, second, &links)?],
        _ => links.iter().map(|link| UnderTest::new(Arc::clone(link), None)).collect(),
    };
    drop(links);
    // A built-in peer's `base` shows the same code as its `sign` and `verify`.
    let is_unasked = |it: &&mut UnderTest| {
        args.ops.is_empty() && it.peer.command().is_none() && it.info.ops.contains(&Op::Base)
    };
    for tested in tested.iter_mut().filter(is_unasked) {
        let records = baseline.records_of(&tested.info.name).filter(|record| !record.is_empty());
        let recorded = Vec::from_iter(records.map(|record| record.op));
        tested.info.ops.retain(|op| op.signed_role().is_none() || recorded.contains(op));
    }
    Ok(Campaign {
        tested,
        plan: Plan {
            ops: args.ops.clone(),
            profile: bytes,
            cases,
            time: args.time,
            seed: args.seed,
            shard: args.shard,
            interop: args.is_interop,
            is_for_accept: args.accept,
            is_never_accepted: !args.accept,
            ..Plan::default()
        },
        policy: args.profile.clone(),
        baseline,
        given: (!args.inputs.is_empty()).then(|| Box::new(given) as _),
        peers_are_optional: args.peers.is_empty()
            && args.endpoint.is_empty()
            && args.between.is_empty(),
    })
}

/// The words of shell commands that name a file, such as a peer's script.
fn files_named_in(commands: &[String]) -> Vec<PathBuf> {
    let words = commands.iter().flat_map(|command| shell_words::split(command).unwrap_or_default());
    words.map(PathBuf::from).filter(|path| path.is_file()).collect()
}

fn pair(first: &str, second: &str, links: &[Arc<dyn Link>]) -> Result<UnderTest, Error> {
    if first == second {
        return Err(Error::Usage("--between needs two different peers".into()));
    }
    let find = |name: &str| {
        links
            .iter()
            .find(|link| link.info().name == name)
            .cloned()
            .or_else(|| peer_flags::builtin(name).ok())
            .ok_or_else(|| {
                let names: Vec<_> = links.iter().map(|link| &*link.info().name).collect();
                Error::Usage(format!(
                    "--between names `{name}`, but the run's peers are: {}",
                    names.join(", ")
                ))
            })
    };
    Ok(UnderTest::new(find(first)?, Some(find(second)?)))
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

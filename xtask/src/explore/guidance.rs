//! `cargo xtask explore guidance`

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::adapters::{self, Adapter};
use crate::library_mutants::remembered;
use crate::library_mutants::survivor::Survivors;
use crate::repo;
use crate::results::list;
use crate::runner::{Binary, Runner, words};

const LIBRARIES: [&str; 4] =
    ["http-message-signatures-pypi", "algovoi", "http-message-signatures-npm", "http-message-sig"];
/// The values of `--guide`.
const GUIDES: [&str; 3] = ["nothing", "answers", "all"];
const SEEDS: usize = 5;
const REQUESTS: u64 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// The inputs of each run
    #[arg(long, value_name = "N", default_value_t = REQUESTS)]
    requests: u64,
    /// Measure only the library of this adapter. Repeats
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// What guides the runs. Repeats
    #[arg(long = "guide", default_values = GUIDES, value_parser = GUIDES)]
    guides: Vec<String>,
    /// Start from ordinary requests alone, without the suite's tables. No mutants are tried
    #[arg(long)]
    ordinary_only: bool,
    /// Keep the runs that an earlier call finished
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    binary: Binary,
}

#[derive(Serialize, Deserialize)]
struct Measured {
    behaviours: usize,
    places: usize,
    corpus: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let folder = if args.ordinary_only { "explore/guidance-ordinary" } else { "explore/guidance" };
    let runner = Runner::new(&args.binary, Some("--survey"), folder)?;
    let mut adapters = adapters::all()?;
    adapters.retain(|adapter| LIBRARIES.contains(&&*adapter.name));
    adapters::keep_named(&mut adapters, &args.only, |it| &it.name)?;

    let mut table = repo::table(&[
        "Library",
        "Guided by",
        "Behaviours",
        "Inputs kept",
        "Coverage",
        "Mutants killed",
    ]);
    for adapter in &adapters {
        let (registry, package) = adapter.registry_and_package();
        if !args.resume {
            repo::shell()?.remove_path(runner.folder.join(&adapter.name))?;
        }
        let mut flags = accepted_opening(&runner, adapter)?;
        flags.extend(args.ordinary_only.then(|| "--ordinary-only".into()));
        let plans = args.guides.iter().flat_map(|guide| (1..=SEEDS).map(move |seed| (guide, seed)));
        let runs =
            plans.map(|(guide, seed)| measure(&runner, &adapter.name, &flags, guide, seed, args));
        let (runs, survivors) = (runs.collect::<Result<Vec<_>>>()?, Survivors::of(adapter)?);
        let corpora = Vec::from_iter(runs.iter().map(|it| &*it.corpus));
        let killed =
            if args.ordinary_only { Vec::new() } else { survivors.killed_by(&runner, &corpora)? };
        let mut killed = killed.chunks(SEEDS);
        for (guide, runs) in args.guides.iter().zip(runs.chunks(SEEDS)) {
            let of_all = |killed: &[usize]| {
                format!("{} of {}", spread(killed.iter().copied()), survivors.count())
            };
            table.add_row([
                format!("`{package}` ({registry})"),
                guide.to_string(),
                spread(runs.iter().map(|run| run.behaviours)),
                spread(runs.iter().map(Measured::kept)),
                spread(runs.iter().map(|run| run.places)),
                killed.next().map(of_all).unwrap_or_default(),
            ]);
        }
    }
    println!("{table}");
    Ok(())
}

/// The flags of a run, with a baseline that spares it explaining the opening again.
fn accepted_opening(runner: &Runner, adapter: &Adapter) -> Result<Vec<String>> {
    let baseline =
        repo::shell()?.create_dir(runner.folder.join(&adapter.name))?.join("baseline.json");

    let flags = [
        adapter.selector(),
        words(&["--op", "sign", "--op", "verify", "--baseline", &baseline.to_string_lossy()]),
    ]
    .concat();
    let opening = words(&["--requests", "0", "--seed", "0", "--accept"]);
    if !baseline.exists() {
        runner.run("fuzz", &adapter.name, &[flags.clone(), opening].concat())?.usable()?;
    }
    Ok([flags, super::cover(adapter)].concat())
}

fn measure(
    runner: &Runner,
    library: &str,
    flags: &[String],
    guide: &str,
    seed: usize,
    args: &Args,
) -> Result<Measured> {
    let name = format!("{library}/{guide}-{seed}");
    let corpus = runner.folder.join(&name);
    remembered(&corpus.with_extension("measured"), || {
        repo::shell()?.remove_path(&corpus)?;
        let (seed, requests) = (seed.to_string(), args.requests.to_string());
        let own = [
            "--guide",
            guide,
            "--seed",
            &seed,
            "--requests",
            &requests,
            "--corpus",
            &corpus.to_string_lossy(),
        ];
        let run = runner.run("fuzz", &name, &[flags, &words(&own)].concat())?;
        let status = super::last_status(&run.log).to_owned();
        eprintln!("{name:42} {status}");
        let behaviours = list(&run.usable()?["behaviours"]).count();
        let places =
            status.split(" | ").find_map(|part| part.strip_prefix("coverage ")?.parse().ok());
        Ok(Measured {
            behaviours,
            places: places.context("no coverage was sent")?,
            corpus: corpus.clone(),
        })
    })
}

impl Measured {
    /// Each has an answer or a place that no smaller one has, whatever guided the run.
    fn kept(&self) -> usize {
        let entries = walkdir::WalkDir::new(&self.corpus).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).count()
    }
}

/// The median, with the least and the most.
fn spread(values: impl Iterator<Item = usize>) -> String {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    format!("{} ({}–{})", values[values.len() / 2], values[0], values[values.len() - 1])
}

//! `cargo xtask sdks`

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::adapters::{self, Adapter};
use crate::findings::{self, Surveyed};
use crate::runner::{Binary, Run, Runner, words};

/// Those that two or more libraries of the survey claim.
const INTEROP_PROFILES: [&str; 3] = ["rfc9421", "adcp-3.0", "adcp-3.2"];
/// The share of runs with a fresh seed that may turn unchanged libraries red.
const MOST_RED_PERCENT: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Rewrite the baselines and the manual's tables. Read the diff before you commit it
    #[arg(long)]
    accept: bool,
    /// Run only a few of the survey's libraries, and leave the manual alone
    #[arg(long)]
    quick: bool,
    /// Run only the peer of this name, and leave the manual alone. Repeats
    #[arg(long, value_name = "NAME", conflicts_with = "quick")]
    only: Vec<String>,
    /// Then repeat each green run this often, and fail if one turns red
    #[arg(long, value_name = "N", default_value_t = 0)]
    repeat: u64,
    /// Then give each this many fresh seeds, and fail if more than 3% of the runs turn red
    #[arg(long, value_name = "N", default_value_t = 0)]
    seeds: u64,
    /// The first of those seeds
    #[arg(long, value_name = "N", default_value_t = 1, requires = "seeds")]
    first_seed: u64,
    #[command(flatten)]
    binary: Binary,
}

/// One peer under one profile, with its baseline.
pub struct Job<'a> {
    pub adapter: &'a Adapter,
    profile: Option<&'a str>,
    pub name: String,
    pub flags: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let runner = Runner::new(&args.binary, (!args.quick).then_some("--survey"), "sdks")?;
    let mut adapters = adapters::all()?;
    adapters::keep_named(&mut adapters, &args.only, |it| &it.name)?;
    adapters.retain(|it| !args.quick || it.quick != Some(false));
    let jobs = Vec::from_iter(adapters.iter().flat_map(jobs_of));

    let (mut surveyed, mut failed) = (Vec::new(), Vec::new());
    let mut gate = |name: &str, flags: &[String]| -> Result<Value> {
        let Run { results, passed, report, log, .. } = runner.run("diff", name, flags)?;
        if passed {
            println!("{name:37} {} {}", report.lines().last().unwrap_or_default(), log.trim());
        } else {
            println!("{name}:\n{report}{log}");
            failed.push(name.to_owned());
        }
        Ok(results)
    };
    let strict = words(&["--fail-on", "change"]);
    for Job { adapter, profile, name, flags } in &jobs {
        let mode = if args.accept { words(&["--accept"]) } else { strict.clone() };
        let results = gate(name, &[flags.clone(), mode].concat())?;
        if adapter.package.is_some() {
            surveyed.push(Surveyed { adapter, profile: *profile, results });
        }
    }
    if args.only.is_empty() {
        gate("built-in", &strict)?;
    }
    ensure!(failed.is_empty(), "a changed answer or an unusable peer in: {}", failed.join(", "));

    if !args.quick && args.only.is_empty() {
        let tables = INTEROP_PROFILES.iter().map(|profile| interop(&runner, &adapters, profile));
        findings::sync(&tables.collect::<Result<Vec<_>>>()?, &surveyed, args.accept)?;
    }
    let repeats = Vec::from_iter((0..args.repeat).map(|_| strict.clone()));
    count_red(&runner, &jobs, "repeats", &repeats, 0)?;
    let seeds = (args.first_seed..).take(args.seeds.try_into()?);
    let seeds = Vec::from_iter(seeds.map(|seed| words(&["--seed", &seed.to_string()])));
    count_red(&runner, &jobs, "fresh seeds", &seeds, MOST_RED_PERCENT)
}

pub fn jobs_of<'a>(adapter: &'a Adapter) -> Vec<Job<'a>> {
    let job = |profile: Option<&'a str>| {
        let baseline = format!("workbench/adapters/baselines/{}.json", adapter.name);
        let mut flags = [adapter.selector(), words(&["--baseline", &baseline])].concat();
        if adapter.command.is_none() {
            flags.extend(words(&["--op", "sign", "--op", "verify"]));
        }
        flags.extend(profile.iter().flat_map(|profile| words(&["--profile", profile])));
        let suffix = profile.filter(|_| adapter.profiles.len() > 1).map(|it| format!(".{it}"));
        Job { adapter, profile, name: adapter.name.clone() + &suffix.unwrap_or_default(), flags }
    };
    match &adapter.profiles[..] {
        [] => vec![job(None)],
        profiles => profiles.iter().map(|profile| job(Some(profile))).collect(),
    }
}

/// Runs each job once more with each of `variations`, and prints the reports of the red runs.
fn count_red(
    runner: &Runner,
    jobs: &[Job<'_>],
    what: &str,
    variations: &[Vec<String>],
    most_percent: usize,
) -> Result<()> {
    if variations.is_empty() {
        return Ok(());
    }
    let mut all_red = 0;
    for Job { name, flags, .. } in jobs {
        let mut red = 0;
        for more in variations {
            let run = runner.run("diff", "again", &[&flags[..], more].concat())?;
            if !run.passed {
                red += 1;
                println!("{name} with {}:\n{}{}", more.join(" "), run.report, run.log);
            }
        }
        println!("{name:37} {red} of {} {what} are red", variations.len());
        all_red += red;
    }
    let runs = jobs.len() * variations.len();
    println!("In all, {all_red} of {runs} {what} are red.");
    ensure!(all_red * 100 <= runs * most_percent, "that is more than {most_percent}%");
    Ok(())
}

fn interop(runner: &Runner, adapters: &[Adapter], profile: &str) -> Result<Value> {
    let name = format!("interop-{profile}");
    let page = runner.folder.join(format!("{name}.html"));
    let mut flags =
        words(&["--profile", profile, "--cases", "200", "--html", &page.to_string_lossy()]);
    let takes_part =
        |it: &&Adapter| it.profiles.iter().chain(&it.also_meets).any(|own| own == profile);
    flags.extend(adapters.iter().filter(takes_part).flat_map(Adapter::selector));
    runner.run("interop", &name, &flags)?.usable()
}

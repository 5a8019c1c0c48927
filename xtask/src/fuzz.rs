//! `cargo xtask fuzz`

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::fuzzer::{self, Build, Fuzzer, finish};
use crate::repo;

#[derive(clap::Args)]
pub struct Args {
    /// The targets to run [default: all]
    targets: Vec<String>,
    /// How long to run each target
    #[arg(long, value_name = "SECONDS")]
    time: NonZero<u32>,
    /// Processes for each target
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZero<u16>,
    /// The scratch folder, which gets `corpus/` and `failures/` [default: target/fuzz]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// More corpora to start from, with a folder for each target. Repeats
    #[arg(long, value_name = "DIR")]
    seeds: Vec<PathBuf>,
    /// libFuzzer's seed, for a run that should be much the same every time [default: random]
    #[arg(long, value_name = "N", conflicts_with = "jobs")]
    seed: Option<NonZero<u32>>,
    /// Do without AddressSanitizer, which takes a second build
    #[arg(long)]
    no_sanitizer: bool,
    /// Build in a fraction of the time, and fuzz slowly: enough to see that each target runs
    #[arg(long)]
    unoptimized: bool,
}

#[derive(Default)]
struct TargetRun {
    executions: u64,
    /// Spent fuzzing, without minimizing.
    time: Duration,
    coverage: u64,
    new_inputs: usize,
    /// The smallest input for each finding.
    failures: BTreeMap<String, PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let scratch =
        std::path::absolute(args.out.clone().unwrap_or_else(|| repo::target().join("fuzz")))?;
    let mut table =
        repo::table(&["Target", "Executions a second", "Edges covered", "New inputs", "Failures"]);
    let mut failures = 0;
    let build = match (args.unoptimized, args.no_sanitizer) {
        (true, _) => Build::Unoptimized,
        (false, true) => Build::Optimized,
        (false, false) => Build::Sanitized,
    };
    for fuzzer in fuzzer::build(&args.targets, build)? {
        eprintln!("Fuzzing {} for {} s", fuzzer.name, args.time);
        let outcome = fuzz(&fuzzer, args, &scratch)?;
        for (finding, path) in &outcome.failures {
            let path = path.strip_prefix(repo::root()).unwrap_or(path);
            println!(
                "FAIL {}: {finding}\n  cargo run --release -- replay '{}'",
                fuzzer.name,
                path.display().to_string().replace('\'', r"'\''")
            );
        }
        failures += outcome.failures.len();
        let rate = (outcome.executions as f64 / outcome.time.as_secs_f64()) as u64;
        table.add_row([
            fuzzer.name,
            rate.to_string(),
            outcome.coverage.to_string(),
            outcome.new_inputs.to_string(),
            outcome.failures.len().to_string(),
        ]);
    }
    println!("{table}");
    ensure!(failures == 0, "{failures} failures");
    Ok(())
}

/// After a failure the target starts again, until the time is spent or it finds nothing new.
fn fuzz(fuzzer: &Fuzzer, args: &Args, scratch: &Path) -> Result<TargetRun> {
    let [corpus, failures] =
        ["corpus", "failures"].map(|kind| scratch.join(kind).join(&fuzzer.name));
    fs::create_dir_all(&corpus)?;
    fs::create_dir_all(&failures)?;
    let committed = ["corpora", "corpora/regressions"].map(|folder| repo::root().join(folder));
    let seeds: Vec<_> = committed
        .iter()
        .chain(&args.seeds)
        .map(|folder| folder.join(&fuzzer.name))
        .filter(|folder| folder.is_dir())
        .collect();
    let before = repo::files_in(&corpus).len();
    let budget = Duration::from_secs(args.time.get().into());
    let mut outcome = TargetRun::default();
    while outcome.time < budget {
        let artifacts = tempfile::tempdir_in(scratch)?;
        let job = || {
            let mut command = fuzzer.command(artifacts.path());
            command
                .arg("-print_final_stats=1")
                .args(args.seed.map(|seed| format!("-seed={seed}")))
                .arg(format!("-max_len={}", fuzzer.longest_input()))
                .arg(format!("-max_total_time={}", (budget - outcome.time).as_secs().max(1)));
            finish(
                command
                    .args(fuzzer.dictionary().map(|path| format!("-dict={}", path.display())))
                    .arg(&corpus)
                    .args(&seeds),
            )
        };
        let started = Instant::now();
        let logs = std::thread::scope(|scope| {
            let jobs: Vec<_> = (0..args.jobs.get()).map(|_| scope.spawn(job)).collect();
            jobs.into_iter()
                .map(|job| job.join().expect("a job does not panic"))
                .collect::<Result<Vec<_>>>()
        })?;
        outcome.time += started.elapsed();
        for (_, log) in &logs {
            outcome.executions += number_after(log, "stat::number_of_executed_units:");
            outcome.coverage = outcome.coverage.max(number_after(log, " cov:"));
        }

        let known = outcome.failures.len();
        let found = repo::files_in(artifacts.path());
        for artifact in found.iter().filter(|path| !path.to_string_lossy().contains("slow-unit-")) {
            keep_failure(fuzzer, artifact, &failures, &mut outcome.failures)?;
        }
        if let Some((_, log)) =
            logs.iter().find(|(succeeded, _)| !succeeded).filter(|_| outcome.failures.is_empty())
        {
            let path = failures.join("ended-without-an-input.md");
            fs::write(&path, log)?;
            outcome
                .failures
                .insert("the fuzzer ended without an input; this file has its log".into(), path);
        }
        if outcome.failures.len() == known {
            break;
        }
    }
    outcome.new_inputs = repo::files_in(&corpus).len().saturating_sub(before);
    Ok(outcome)
}

/// Minimizes a failing input, and keeps it unless its finding already has one.
fn keep_failure(
    fuzzer: &Fuzzer,
    artifact: &Path,
    folder: &Path,
    failures: &mut BTreeMap<String, PathBuf>,
) -> Result<()> {
    let work = tempfile::tempdir_in(folder)?;
    let minimized = work.path().join("minimized");
    let exact_path = format!("-exact_artifact_path={}", minimized.display());
    finish(
        fuzzer
            .command(work.path())
            .args(["-minimize_crash=1", "-max_total_time=3", &exact_path])
            .arg(artifact),
    )?;
    let smallest = if minimized.exists() { &minimized } else { artifact };

    let (_, log) = finish(fuzzer.command(work.path()).arg(smallest))?;
    let line = |prefix| log.lines().find_map(|line| line.strip_prefix(prefix));
    // libFuzzer names an artifact `crash-…`, `timeout-…` or `oom-…`.
    let name = artifact.file_name().unwrap_or_default().to_string_lossy();
    let finding = line("finding: ").or(name.split('-').next()).unwrap_or_default();
    if !failures.contains_key(finding) {
        let mut path = folder.join(
            finding
                .chars()
                .take(120)
                .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
                .collect::<String>(),
        );
        match line("case: ").filter(|_| !fuzzer.is_literal()) {
            Some(case) => {
                path.set_extension("json");
                fs::write(&path, format!("{{\"sigdiff\":1,\"cases\":[\n{case}\n]}}\n"))?;
            }
            None => _ = fs::copy(smallest, &path)?,
        }
        failures.insert(finding.into(), path);
    }
    Ok(())
}

/// The number after the last `label` in libFuzzer's log.
fn number_after(log: &str, label: &str) -> u64 {
    log.rsplit_once(label)
        .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok())
        .unwrap_or(0)
}

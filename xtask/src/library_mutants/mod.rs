//! `cargo xtask library-mutants`: does the gate turn red when a published library is mutated?

mod library;
mod sites;
pub mod survivor;
mod table;
pub mod tee;
mod trial;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use self::library::Library;
use self::table::{Label, Measured, Row};
use self::trial::Bench;
use crate::runner::{Binary, Runner};
use crate::{adapters, repo};

pub use trial::remembered;

const SAMPLE: usize = 20;
const LIBRARIES: &str = "workbench/adapters/mutants/libraries.json";
const LABELS: &str = "workbench/adapters/mutants/labels.json";

#[derive(clap::Args)]
pub struct Args {
    /// Rewrite the manual's table
    #[arg(long, conflicts_with_all = ["sample", "seed", "only"])]
    accept: bool,
    /// Mutants of each library
    #[arg(long, value_name = "N", default_value_t = SAMPLE)]
    sample: usize,
    /// Draw another sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Mutate only the library of this adapter. Repeats
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    binary: Binary,
}

#[derive(Deserialize)]
struct Manifest {
    libraries: Vec<Library>,
}

#[derive(Deserialize)]
struct Labels {
    /// By the mutant's id, with the reason.
    labels: BTreeMap<String, (Label, String)>,
}

pub fn run(args: &Args) -> Result<()> {
    let runner = Runner::new(&args.binary, Some("--mutants"), "library-mutants")?;
    let Manifest { mut libraries } = repo::json(LIBRARIES)?;
    let Labels { labels } = repo::json(LABELS)?;
    adapters::keep_named(&mut libraries, &args.only, |library| &library.adapter)?;
    let rows = libraries.iter().map(|library| measure(args, &runner, library, &labels));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let table = table::write(&rows)?;
    print!("{table}");

    let all = || rows.iter().flat_map(|row| &row.mutants);
    let missed = all().filter(|it| it.trial.changed_an_answer && !it.trial.red_on_change).count();
    ensure!(missed == 0, "{missed} changed an answer and are green with --fail-on change");
    if args.sample != SAMPLE || args.seed != 0 || !args.only.is_empty() {
        return Ok(());
    }
    let unlabelled = all().filter(|it| !it.trial.red_by_default && it.label.is_none()).count();
    ensure!(unlabelled == 0, "{unlabelled} green mutants need a label in {LABELS}");
    repo::sync_section("docs/detection.md", "library-mutants", &table, args.accept)
}

fn measure(
    args: &Args,
    runner: &Runner,
    library: &Library,
    labels: &BTreeMap<String, (Label, String)>,
) -> Result<Row> {
    let adapter = adapters::all()?.into_iter().find(|it| it.name == library.adapter);
    let adapter = adapter.with_context(|| format!("no adapter is named {}", library.adapter))?;
    let command = adapter.command.as_deref().context("a built-in peer cannot be mutated")?;
    let bench = Bench::new(runner, library, command)?;
    let all = library.mutants(args.seed)?;
    let mut mutants = Vec::new();
    for mutant in &all {
        if mutants.len() == args.sample {
            break;
        }
        let Some(trial) = bench.try_gate(mutant)? else {
            println!("{:28} {}", "does not load", mutant.id);
            continue;
        };
        let label = labels.get(&mutant.id).filter(|_| !trial.red_by_default).map(|it| it.0);
        ensure!(
            !trial.changed_an_answer
                || !matches!(label, Some(Label::Equivalent | Label::Unreachable)),
            "{} changed an answer, so its label is wrong",
            mutant.id
        );
        let colour = match (trial.red_by_default, trial.red_on_change) {
            (true, _) => "red",
            (false, true) => "red on change",
            (false, false) => "green",
        };
        let change = if trial.changed_an_answer { "changed" } else { "same" };
        println!("{:28} {}", format!("{change}, {colour}"), mutant.id);
        if label.is_none() && !(trial.red_by_default && trial.changed_an_answer) {
            println!("{}", library.show(mutant)?);
        }
        mutants.push(Measured {
            trial,
            fails_own_tests: bench.fails_own_tests(Some(mutant))?,
            label,
        });
    }
    let (registry, package) = adapter.registry_and_package();
    Ok(Row { package: format!("`{package}` ({registry})"), sites: all.len(), mutants })
}

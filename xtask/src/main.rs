//! Chores for this repository: `cargo xtask --help`.

mod adapters;
mod bench;
mod corpus;
mod coverage;
mod dist;
mod explore;
mod findings;
mod fuzz;
mod fuzzer;
mod history;
mod hops;
mod library_mutants;
mod mutants;
mod pace;
mod repo;
mod results;
mod runner;
mod sdks;
mod services;

use std::process::ExitCode;

use clap::Parser;
use xshell::cmd;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Chore {
    /// Time the core beside its peers, or guard its instruction counts
    Bench(bench::Args),
    /// Run fuzz targets, and minimize what they find
    Fuzz(fuzz::Args),
    /// Run `sigdiff fuzz` on real libraries
    #[command(subcommand)]
    Explore(explore::Command),
    /// Look after the corpora
    #[command(subcommand)]
    Corpus(corpus::Command),
    /// Measure the core's line coverage from the corpora alone
    Coverage(coverage::Args),
    /// Compare the real SDKs with their baselines, and with each other
    Sdks(sdks::Args),
    /// Time runs on the real SDKs beside what each SDK needs alone
    Pace(pace::Args),
    /// Build a wheel and npm tarballs for this machine, into target/dist
    Dist(dist::Args),
    /// Count the bugs of earlier releases of those that are found, and seen gone in later ones
    History(history::Args),
    /// Mutate published libraries, and count the mutants that turn the gate red
    LibraryMutants(library_mutants::Args),
    /// The peer that `library-mutants` starts
    #[command(hide = true)]
    Tee(library_mutants::tee::Args),
    /// Test real proxies and frameworks on loopback, as usually set up and set up safely
    Hops(hops::Args),
    /// Test two real services on loopback, healthy and with planted faults
    Services(services::Args),
    /// Run cargo-mutants on the core, with these arguments, and hold it to a floor
    Mutants {
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Measure how many known faults a campaign finds
    #[command(disable_help_flag = true)]
    Power {
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
}

fn main() -> ExitCode {
    let Err(error) = run(Chore::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(chore: Chore) -> anyhow::Result<()> {
    match chore {
        Chore::Bench(args) => bench::run(args),
        Chore::Fuzz(args) => fuzz::run(&args),
        Chore::Explore(command) => explore::run(&command),
        Chore::Corpus(command) => corpus::run(command),
        Chore::Coverage(args) => coverage::run(&args),
        Chore::Sdks(args) => sdks::run(&args),
        Chore::Pace(args) => pace::run(&args),
        Chore::Dist(args) => dist::run(&args),
        Chore::History(args) => history::run(&args),
        Chore::LibraryMutants(args) => library_mutants::run(&args),
        Chore::Tee(args) => library_mutants::tee::run(&args),
        Chore::Hops(args) => hops::run(&args),
        Chore::Services(args) => services::run(&args),
        Chore::Mutants { args } => mutants::run(&args),
        Chore::Power { args } => {
            let shell = xshell::Shell::new()?;
            Ok(cmd!(shell, "cargo run --quiet --release --package sigdiff-power -- {args...}")
                .quiet()
                .run()?)
        }
    }
}

//! Chores for this repository: `cargo xtask --help`.

mod bench;
mod repo;

use clap::Parser;

#[derive(Parser)]
enum Chore {
    /// Time the core beside its peers, or guard its instruction counts
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Bench(args) => bench::run(args),
    }
}

//! `cargo xtask explore planted`

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::results::{list, text};
use crate::runner::{Binary, Runner, words};

const PEER: &str = "env PYTHONPATH=workbench/adapters/python .sdks/python/bin/python \
    workbench/adapters/planted/three_bugs.py";

/// Each bug, with the key and some words of the answer that shows it.
const BUGS: [(&str, &str, &str); 3] = [
    ("a negative `created`", "crash", "OverflowError"),
    ("a malformed token", "crash", "base64"),
    ("a run of semicolons", "timeout", "`;` ×"),
];

#[derive(clap::Args)]
pub struct Args {
    /// The inputs of each run
    #[arg(long, value_name = "N", default_value_t = 30_000)]
    requests: u64,
    /// How many seeds are tried
    #[arg(long, value_name = "N", default_value_t = 1)]
    seeds: u64,
    /// How long the peer may take for one answer
    #[arg(long, value_name = "SECONDS", default_value = "10")]
    timeout: String,
    #[command(flatten)]
    binary: Binary,
}

pub fn run(args: &Args) -> Result<()> {
    let runner = Runner::new(&args.binary, None, "explore")?;
    let mut missed = Vec::new();
    for seed in 1..=args.seeds {
        let (requests, seed, started) =
            (args.requests.to_string(), seed.to_string(), Instant::now());
        let fixed = words(&["--peer-cmd", PEER, "--ordinary-only", "--timeout", &args.timeout]);
        let flags = [fixed, words(&["--requests", &requests, "--seed", &seed])].concat();
        let results = runner.run("fuzz", "planted", &flags)?.usable()?;
        let answers = || list(&results["findings"]).map(|finding| &finding["actual"]);
        let is_missed = |(_, key, words): &&(_, &str, &str)| {
            !answers().any(|it| text(&it[key]).contains(words))
        };
        let own = Vec::from_iter(BUGS.iter().filter(is_missed).map(|bug| bug.0));
        println!("Seed {seed}: {} of 3 bugs in {:.0?}", BUGS.len() - own.len(), started.elapsed());
        missed.extend(own);
    }
    ensure!(missed.is_empty(), "not found: {}", missed.join(", "));
    Ok(())
}

//! `cargo xtask sdks`

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use xshell::cmd;

use crate::{findings, repo};

#[derive(clap::Args)]
pub struct Args {
    /// Rewrite the baselines and the manual's tables. Read the diff before you commit it
    #[arg(long)]
    accept: bool,
    /// The command to compare with [default: a release build of this tree]
    #[arg(long, value_name = "FILE")]
    sigdiff: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Manifest {
    peers: Vec<Adapter>,
}

#[derive(Deserialize)]
struct Adapter {
    name: String,
    command: String,
}

pub fn run(args: &Args) -> Result<()> {
    let shell = repo::shell()?;
    cmd!(shell, "sh workbench/adapters/install.sh").run()?;
    let sigdiff = match &args.sigdiff {
        Some(file) => path::absolute(file)?,
        None => {
            cmd!(shell, "cargo build --quiet --release --package sigdiff").run()?;
            repo::target().join("release/sigdiff")
        }
    };
    let folder = shell.create_dir(repo::target().join("sdks"))?;
    let manifest: Manifest =
        serde_json::from_str(&shell.read_file("workbench/adapters/peers.json")?)?;

    let with_baseline = |Adapter { name, command }| {
        let baseline = format!("workbench/adapters/baselines/{name}.json");
        let flags = ["--peer-cmd", &command, "--baseline", &baseline]
            .into_iter()
            .chain(args.accept.then_some("--accept"))
            .map(String::from)
            .collect();
        (name, flags)
    };
    let runs =
        manifest.peers.into_iter().map(with_baseline).chain([("built-in".to_owned(), Vec::new())]);
    let mut all_results = Vec::new();
    let mut failed = Vec::new();
    for (name, flags) in runs {
        let json = folder.join(format!("{name}.json"));
        shell.remove_path(&json)?;
        let output =
            cmd!(shell, "{sigdiff} diff {flags...} --json {json}").ignore_status().output()?;
        let (report, log) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let results: Value =
            serde_json::from_str(&shell.read_file(&json).unwrap_or_default()).unwrap_or_default();
        let is_stale = !args.accept && results["fixed"].get(0).is_some();
        if output.status.success() && !is_stale {
            println!("{name:27} {} {}", report.lines().last().unwrap_or_default(), log.trim());
        } else {
            println!("{name}:\n{report}{log}");
            failed.push(name);
        }
        all_results.push(results);
    }
    ensure!(
        failed.is_empty(),
        "a new finding, a stale baseline or an unusable peer in: {}",
        failed.join(", ")
    );
    findings::sync(&all_results, args.accept)
}

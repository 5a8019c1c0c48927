//! `cargo xtask pace`: how much longer a run takes than its peer needs for the same requests.

use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::adapters::{self, Adapter};
use crate::repo;
use crate::runner::{Binary, Runner, words};

#[derive(clap::Args)]
pub struct Args {
    /// Time only the library of this adapter. Repeats
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    binary: Binary,
}

/// In seconds.
struct Times {
    run: f64,
    peer_alone: f64,
}

pub fn run(args: &Args) -> Result<()> {
    let runner = Runner::new(&args.binary, Some("--survey"), "pace")?;
    let mut adapters = adapters::all()?;
    adapters::keep_named(&mut adapters, &args.only, |it| &it.name)?;
    adapters.retain(|it| it.package.is_some() && it.command.is_some());
    println!("| Library | First run, s | sigdiff's share | Green run, s | Times the peer alone |");
    println!("|---|--:|--:|--:|--:|");
    let (mut shares, mut ratios) = (Vec::new(), Vec::new());
    for adapter in &adapters {
        let baseline = format!("workbench/adapters/baselines/{}.json", adapter.name);
        let first = time(&runner, adapter, &[])?;
        let green = time(&runner, adapter, &["--baseline", &baseline])?;
        let (share, ratio) =
            (100.0 * (1.0 - first.peer_alone / first.run), green.run / green.peer_alone);
        println!(
            "| {} | {:.1} | {share:.0}% | {:.1} | {ratio:.2} |",
            adapter.name, first.run, green.run
        );
        shares.push(share);
        ratios.push(ratio);
    }
    println!("| Median | | {:.0}% | | {:.2} |", median(shares), median(ratios));
    Ok(())
}

/// `tee` keeps the run's requests, and the peer then reads them from that file.
fn time(runner: &Runner, adapter: &Adapter, more: &[&str]) -> Result<Times> {
    let (shell, command) = (repo::shell()?, adapter.command.as_deref().unwrap_or_default());
    let requests = runner.folder.join("requests.jsonl");
    shell.remove_path(&requests)?;
    let mut flags = words(more);
    flags.extend(words(&["--peer-cmd", &format!("tee -a '{}' | {command}", requests.display())]));
    flags.extend(adapter.profiles.iter().take(1).flat_map(|it| words(&["--profile", it])));

    let started = Instant::now();
    let run = runner.run("diff", &adapter.name, &flags)?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(run.passed || (more.is_empty() && run.status == Some(1)), "{}{}", run.report, run.log);

    let alone = format!("{command} <'{}' >/dev/null", requests.display());
    let started = Instant::now();
    cmd!(shell, "sh -c {alone}").quiet().ignore_stderr().run()?;
    Ok(Times { run: seconds, peer_alone: started.elapsed().as_secs_f64() })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

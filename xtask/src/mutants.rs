//! `cargo xtask mutants`. `cargo mutants` alone fails on any survivor, and some are equivalent.

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::repo;

const FLOOR_PERCENT: f64 = 95.0;

pub fn run(args: &[String]) -> Result<()> {
    let shell = repo::shell()?;
    shell.remove_path("mutants.out")?;
    cmd!(shell, "cargo mutants {args...}").ignore_status().run()?;
    let count = |outcome: &str| {
        let list = shell.read_file(format!("mutants.out/{outcome}.txt"));
        list.map(|list| list.lines().count())
            .context("it left no results; is it installed? `cargo install --locked cargo-mutants`")
    };
    let (failed, hung, survived) = (count("caught")?, count("timeout")?, count("missed")?);
    let percent = 100.0 * (failed + hung) as f64 / (failed + hung + survived) as f64;
    println!(
        "{failed} mutants fail a test, {hung} hang one and {survived} survive: {percent:.1}% caught"
    );
    ensure!(percent >= FLOOR_PERCENT, "that is below {FLOOR_PERCENT}%");
    Ok(())
}

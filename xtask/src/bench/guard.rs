//! Judges instruction counts, because wall time is too noisy to gate on.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use super::callgrind::{self, Counts};
use crate::repo;

const COUNTS: &str = "benches/counts.json";
/// A workload's count over its reference.
const MAX_SLOWDOWN: f64 = 1.05;
/// A worst case's count at ten times the size over that at one.
const MAX_GROWTH: f64 = 12.0;

#[derive(Serialize, Deserialize)]
struct Committed {
    #[serde(flatten)]
    toolchain: Toolchain,
    instructions: Counts,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Toolchain {
    compiler: String,
    host: String,
}

pub fn run(accept: bool, base: Option<String>) -> Result<()> {
    let shell = repo::shell()?;
    let toolchain = Toolchain {
        compiler: cmd!(shell, "rustc --version").read()?,
        host: cmd!(shell, "rustc --print host-tuple").read()?,
    };
    let now = callgrind::measure_tree()?;
    let header = ["Worst case", "Instructions", "At ten times the size", "Growth"];
    let steep = compare(header, &now.small, &now.large, MAX_GROWTH);
    ensure!(steep.is_empty(), "grows more than {MAX_GROWTH}-fold: {}", steep.join(", "));
    if accept {
        let committed = Committed { toolchain, instructions: now.workloads };
        shell.write_file(COUNTS, serde_json::to_string_pretty(&committed)? + "\n")?;
        println!("Wrote {COUNTS}.");
        return Ok(());
    }
    let reference = reference(&shell, &toolchain, base)?;
    let header = ["Workload", "Reference", "Instructions an item", "Ratio"];
    let slower = compare(header, &reference, &now.workloads, MAX_SLOWDOWN);
    ensure!(
        slower.is_empty(),
        "over {MAX_SLOWDOWN} times the reference, or counted on one side only: {}\n\
         If that is intended, run `cargo xtask bench --guard --accept` and commit {COUNTS}.",
        slower.join(", ")
    );
    Ok(())
}

fn reference(shell: &Shell, toolchain: &Toolchain, base: Option<String>) -> Result<Counts> {
    let base = match base {
        Some(base) => base,
        None => {
            let committed: Committed = serde_json::from_str(&shell.read_file(COUNTS)?)
                .with_context(|| format!("{COUNTS} is malformed"))?;
            if committed.toolchain == *toolchain {
                return Ok(committed.instructions);
            }
            let Toolchain { compiler, host } = committed.toolchain;
            println!("The committed counts belong to {compiler} on {host}.");
            commit_of_counts(shell)?
        }
    };
    println!("Comparing with a build of {base}.");
    Ok(callgrind::measure_commit(&base)
        .with_context(|| format!("cannot measure {base}"))?
        .workloads)
}

fn commit_of_counts(shell: &Shell) -> Result<String> {
    // The oldest commit of a shallow clone seems to add every file, so HEAD could be its own base.
    let shallow = cmd!(shell, "git rev-parse --is-shallow-repository").read()?;
    ensure!(
        shallow == "false",
        "a shallow clone hides the base: fetch the history, or pass --base"
    );
    let commit = cmd!(shell, "git log -1 --format=%H -- {COUNTS}").read()?;
    ensure!(!commit.is_empty(), "{COUNTS} was never committed: pass --base");
    Ok(commit)
}

/// Prints the two sets side by side, and returns what fails: a ratio above `limit`, a name that
/// only one of them has, or having nothing to compare.
fn compare(header: [&str; 4], before: &Counts, after: &Counts, limit: f64) -> Vec<String> {
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    if names.is_empty() {
        return vec!["nothing was counted".into()];
    }
    let (mut table, mut failed) = (repo::table(&header), Vec::new());
    for name in names {
        let (before, after) = (before.get(name), after.get(name));
        let ratio = before.zip(after).map(|(before, after)| after / before);
        let count = |count: Option<&f64>| count.map(f64::to_string).unwrap_or_default();
        let shown = ratio.map(|ratio| format!("{ratio:.3}")).unwrap_or_default();
        table.add_row([name.clone(), count(before), count(after), shown]);
        if !ratio.is_some_and(|ratio| ratio <= limit) {
            failed.push(name.clone());
        }
    }
    println!("{table}\n");
    failed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &[(&str, f64)], after: &[(&str, f64)], failed: &[&str]) {
        let counts =
            |pairs: &[(&str, f64)]| pairs.iter().map(|&(name, n)| (name.into(), n)).collect();
        assert_eq!(compare([""; 4], &counts(before), &counts(after), MAX_SLOWDOWN), failed);
    }

    #[test]
    fn five_percent_is_the_limit() {
        let before = [("a", 100.0), ("b", 100.0), ("c", 100.0)];
        check(&before, &[("a", 105.0), ("b", 105.1), ("c", 50.0)], &["b"]);
    }

    #[test]
    fn nothing_passes_without_a_comparison() {
        check(&[("a", 1.0)], &[("b", 1.0)], &["a", "b"]);
        check(&[("a", 0.0)], &[("a", 0.0)], &["a"]);
        check(&[], &[], &["nothing was counted"]);
    }
}

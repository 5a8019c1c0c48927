//! `cargo xtask history`: does sigdiff show the bugs that real libraries later fixed?

use std::collections::BTreeMap;
use std::fmt::Write as _;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::repo;
use crate::results::{cell, list, text};
use crate::runner::{Binary, Runner, words};

#[derive(clap::Args)]
pub struct Args {
    /// Rewrite the manual's table
    #[arg(long)]
    accept: bool,
    #[command(flatten)]
    binary: Binary,
}

#[derive(Deserialize)]
struct History {
    libraries: Vec<Library>,
}

#[derive(Deserialize)]
struct Library {
    package: String,
    profile: String,
    /// With `{version}` in it.
    command: String,
    bugs: Vec<Bug>,
}

#[derive(Deserialize)]
struct Bug {
    old: String,
    new: String,
    bug: String,
    /// Readings, and traits of a cause. A finding that has any of them is this bug.
    shows_as: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let runner = Runner::new(&args.binary, Some("--history"), "history")?;
    let mut table = String::from(
        "\n| Package | Releases | Bug | Found in the old | Gone in the new |\n|---|---|---|---|---|\n",
    );
    let (mut total, mut found, mut gone) = (0, 0, 0);
    for Library { package, profile, command, bugs } in
        repo::json::<History>("workbench/adapters/history.json")?.libraries
    {
        let name = package.split_once(':').map_or(&*package, |(_, name)| name);
        let mut results = BTreeMap::new();
        for version in bugs.iter().flat_map(|bug| [&bug.old, &bug.new]) {
            if !results.contains_key(version) {
                let command = command.replace("{version}", version);
                let flags = words(&["--profile", &profile, "--peer-cmd", &command]);
                results.insert(
                    version,
                    runner.run("diff", &format!("{name}-{version}"), &flags)?.usable()?,
                );
            }
        }
        for bug in &bugs {
            let [before, after] = [&bug.old, &bug.new].map(|version| bug.is_in(&results[version]));
            let (was_found, is_gone) = match (before, after) {
                (false, _) => ("**No**", ""),
                (true, true) => ("Yes", "**No**"),
                (true, false) => ("Yes", "Yes"),
            };
            let Bug { old, new, bug, .. } = bug;
            writeln!(
                table,
                "| `{name}` | {old}, {new} | {} | {was_found} | {is_gone} |",
                cell(bug)
            )?;
            (total, found, gone) =
                (total + 1, found + usize::from(before), gone + usize::from(before && !after));
        }
    }
    writeln!(
        table,
        "\nOf {total} bugs, {found} are found in the old release, and {gone} of those are seen gone in the new."
    )?;
    print!("{table}");
    repo::sync_section("docs/detection.md", "history", &table, args.accept)
}

impl Bug {
    fn is_in(&self, results: &Value) -> bool {
        let readings = list(&results["behaviours"]).flat_map(|it| list(&it["readings"])).map(text);
        let traits = list(&results["findings"]).flat_map(|it| text(&it["cause"]).split('+'));
        readings.chain(traits).any(|name| self.shows_as.iter().any(|wanted| wanted == name))
    }
}

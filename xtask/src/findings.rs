//! The tables in `docs/findings.md`, made from runs' results.

use std::fmt::Write as _;

use anyhow::Result;
use serde_json::Value;

use crate::adapters::Adapter;
use crate::repo;
use crate::results::{cell, list, text};

/// How many behaviours of an implementation the page names.
const LEADING: usize = 3;

/// One library's run under one profile.
pub struct Surveyed<'a> {
    pub adapter: &'a Adapter,
    pub profile: Option<&'a str>,
    pub results: Value,
}

/// Rewrites the tables, or fails if one is stale.
pub fn sync(interop: &[Value], surveyed: &[Surveyed<'_>], rewrite: bool) -> Result<()> {
    let interop = interop.iter().map(|results| interop_table(results, surveyed));
    let sections = [
        ("sdks: checks", checks(surveyed)?),
        ("sdks: interop", interop.collect::<Result<String>>()?),
        ("sdks: behaviours", behaviours(surveyed)?),
    ];
    let sync = |(name, content): &(&str, String)| {
        repo::sync_section("docs/findings.md", name, content, rewrite)
    };
    sections.iter().try_for_each(sync)
}

fn checks(surveyed: &[Surveyed<'_>]) -> Result<String> {
    let checked = Vec::from_iter(surveyed.iter().filter(|it| it.results["checks"][0].is_object()));
    let mut ids = Vec::new();
    let mut legend = String::from("\n| | Verifier | Profile | Fails |\n|--:|---|---|---|\n");
    for (number, Surveyed { adapter, profile, results }) in (1..).zip(&checked) {
        let mut failed = Vec::new();
        for check in list(&results["checks"]) {
            let id = text(&check["id"]);
            if !ids.contains(&id) {
                ids.push(id);
            }
            if check["result"] == "failed" {
                let remark = if check["standing"] == "open" { " (open)" } else { "" };
                failed.push(format!("`{id}`{remark}"));
            }
        }
        let profile = profile.unwrap_or_default();
        writeln!(legend, "| {number} | {} | `{profile}` | {} |", adapter.name, failed.join(", "))?;
    }
    let numbers = Vec::from_iter((1..=checked.len()).map(|number| number.to_string()));
    let mut table = format!("{legend}\n| Check | {} |\n", numbers.join(" | "));
    writeln!(table, "|---|{}", ":-:|".repeat(checked.len()))?;
    for id in ids {
        let marks = checked.iter().map(|it| {
            let check = list(&it.results["checks"]).find(|check| check["id"] == id);
            match check.map(|check| text(&check["result"])) {
                Some("passed") => "✓",
                Some("failed") => "**✗**",
                Some("allowed") => "○",
                _ => "-",
            }
        });
        writeln!(table, "| `{id}` | {} |", Vec::from_iter(marks).join(" | "))?;
    }
    Ok(table)
}

fn interop_table(results: &Value, surveyed: &[Surveyed<'_>]) -> Result<String> {
    let share = |cell: &Value| {
        let is_in = |name: &String| cell["signer"] == *name || cell["verifier"] == *name;
        let by_luck = surveyed.iter().any(|it| it.adapter.by_luck && is_in(&it.adapter.name));
        percent(&cell["passed"], &cell["of"], by_luck)
    };
    let cells = Vec::from_iter(list(&results["interop"]));
    let rows = Vec::from_iter(cells.chunk_by(|one, next| one["signer"] == next["signer"]));
    let profile = cells.iter().find_map(|cell| cell["profile"].as_str()).unwrap_or_default();
    let number = |name: &Value| rows.iter().position(|row| row[0]["signer"] == *name);
    let heads = rows.first().into_iter().copied().flatten().map(|cell| {
        number(&cell["verifier"]).map_or(text(&cell["verifier"]).into(), |at| (at + 1).to_string())
    });
    let heads = Vec::from_iter(heads);
    let mut table = format!("\n| Signer, under `{profile}` | {} |\n", heads.join(" | "));
    writeln!(table, "|---|{}", "--:|".repeat(heads.len()))?;
    for (number, row) in (1..).zip(rows) {
        let shares = Vec::from_iter(row.iter().map(|cell| share(cell)));
        writeln!(table, "| {number}. {} | {} |", text(&row[0]["signer"]), shares.join(" | "))?;
    }
    Ok(table)
}

fn behaviours(surveyed: &[Surveyed<'_>]) -> Result<String> {
    let mut table = String::from(
        "\n| Peer | Package and version | Behaviours | The leading ones |\n|---|---|--:|---|\n",
    );
    let mut counts = Vec::new();
    for Surveyed { adapter, profile, results } in surveyed {
        let all = Vec::from_iter(list(&results["behaviours"]));
        let matters = |it: &&&Value| it["harmful"] == true || it["ordinary"]["failed"] != 0;
        let leading = Vec::from_iter(
            all.iter().filter(matters).take(LEADING).map(|it| summary(it, adapter.by_luck)),
        );
        let profile = profile.filter(|profile| *profile != "rfc9421");
        let (registry, package) = adapter.registry_and_package();
        writeln!(
            table,
            "| {}{} | `{package}` {} ({registry}) | {} | {} |",
            adapter.name,
            profile.map(|profile| format!(", `{profile}`")).unwrap_or_default(),
            text(&results["peers"][0]["version"]),
            all.len(),
            if leading.is_empty() {
                "None on ordinary requests".into()
            } else {
                leading.join("<br>")
            }
        )?;
        counts.push(all.len());
    }
    counts.sort();
    writeln!(
        table,
        "\nThe median row has {} behaviours.",
        counts.get(counts.len() / 2).unwrap_or(&0)
    )?;
    Ok(table)
}

fn summary(behaviour: &Value, by_luck: bool) -> String {
    let Value::Object(ordinary) = &behaviour["ordinary"] else { return String::new() };
    let share = percent(&ordinary["failed"], &ordinary["of"], false) + "%";
    let remarks = [
        (behaviour["harmful"] == true, "harmful"),
        (ordinary["failed"] != 0 && !by_luck, &share),
        (behaviour["standing"] == "open", "open"),
    ];
    let remarks = Vec::from_iter(remarks.iter().filter(|(holds, _)| *holds).map(|(_, word)| *word));
    let title = cell(text(&behaviour["title"]));
    if remarks.is_empty() { title } else { format!("{title} ({})", remarks.join(", ")) }
}

/// Rounded so that only all is 100, and only none is 0.
fn percent(part: &Value, whole: &Value, by_luck: bool) -> String {
    let [part, whole] = [part, whole].map(|count| count.as_u64().unwrap_or_default());
    if by_luck && (1..whole).contains(&part) {
        return "some".into();
    }
    (part * 100).checked_div(whole).map_or("-".into(), |it| it.max(part.min(1)).to_string())
}

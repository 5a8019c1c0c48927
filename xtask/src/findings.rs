//! The tables in `docs/findings.md`, made from runs' results.

use std::fmt::Write as _;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::repo;

const MARKER: &str = "<!-- The rest is written by `cargo xtask sdks --accept`. -->\n";

/// Rewrites the tables, or fails if they are stale.
pub fn sync(all_results: &[Value], rewrite: bool) -> Result<()> {
    let path = repo::root().join("docs/findings.md");
    let page = std::fs::read_to_string(&path)?;
    let (prose, _) = page.split_once(MARKER).context("docs/findings.md has lost its marker")?;
    let current = format!("{prose}{MARKER}{}", tables(all_results)?);
    if rewrite {
        return Ok(std::fs::write(path, current)?);
    }
    ensure!(current == page, "docs/findings.md is stale; run `cargo xtask sdks --accept`");
    Ok(())
}

fn tables(all_results: &[Value]) -> Result<String> {
    let mut implementations = String::new();
    let mut others = String::from(
        "\n## Building blocks and recipes\n\n| Peer | Version | Causes | Collisions among inputs that the rules accept |\n|---|---|---|---|\n",
    );
    for (results, peer) in all_results
        .iter()
        .flat_map(|results| list(&results["peers"]).map(move |peer| (results, peer)))
    {
        let findings: Vec<_> =
            list(&results["findings"]).filter(|finding| finding["peer"] == peer["name"]).collect();
        let (name, version) = (text(&peer["name"]), text(&peer["version"]));
        if peer["kind"] == "implementation" {
            writeln!(
                implementations,
                "\n## {name} {version}\n\n{} cases compared, {} skipped.\n",
                peer["compared"], peer["skipped"]
            )?;
            writeln!(
                implementations,
                "| Cause | Kind | Rule | Minimal input | The rules | {name} |\n|---|---|---|---|---|---|"
            )?;
            findings
                .iter()
                .try_for_each(|finding| writeln!(implementations, "{}", row(finding)))?;
        } else {
            let collides = |finding: &&&Value| {
                finding["kind"] == "collision" && finding["expected"].get("ok").is_some()
            };
            let collisions: Vec<_> = findings
                .iter()
                .filter(collides)
                .map(|finding| code(&input(&finding["case"])))
                .collect();
            // A language's own parsers follow its runtime, whose patch level is not pinned.
            let version: Vec<_> =
                version.split('.').take(if name.starts_with("node-") { 1 } else { 2 }).collect();
            writeln!(
                others,
                "| {name} | {} | {} | {} |",
                version.join("."),
                findings.len(),
                collisions.join(" ")
            )?;
        }
    }
    Ok(implementations + &others)
}

fn row(finding: &Value) -> String {
    let (expected, actual) = (&finding["expected"], &finding["actual"]);
    let cause = finding["cause"].as_str().unwrap_or("(no trait)").replace('+', " + ");
    let (kind, rule, standing) =
        (text(&finding["kind"]), text(&finding["rule"]), text(&finding["standing"]));
    format!(
        "| {cause} | {kind} | {rule}, {standing} | {} | {} | {} |",
        code(&input(&finding["case"])),
        answer(expected, actual),
        answer(actual, expected)
    )
}

fn input(case: &Value) -> String {
    let message = &case["message"];
    let Some(headers) = message["headers"].as_array() else {
        return [&case["url"], &case["token"]].map(text).concat();
    };
    let start = message.get("status").map_or_else(
        || format!("{} {}", text(&message["method"]), text(&message["url"])),
        Value::to_string,
    );
    let lines = headers.iter().map(|line| format!("{}: {}", text(&line[0]), text(&line[1])));
    let start = Some(start).filter(|start| start != "GET https://a.example/");
    start
        .into_iter()
        .chain(lines)
        .chain(case["signature_params"].as_str().map(String::from))
        .collect::<Vec<_>>()
        .join(" ¦ ")
}

/// Of a result, the first line that the other lacks.
fn answer(answer: &Value, other: &Value) -> String {
    let lines = |answer: &Value| -> Vec<String> {
        answer["ok"]
            .as_object()
            .into_iter()
            .flatten()
            .flat_map(|(_, value)| text(value).split('\n'))
            .map(String::from)
            .collect()
    };
    let theirs = lines(other);
    match lines(answer).into_iter().find(|line| !theirs.contains(line)) {
        Some(line) if !theirs.is_empty() || answer["ok"].get("base").is_none() => code(&line),
        _ if answer.get("ok").is_some() => "accepts".into(),
        _ if answer.get("reject").is_some() => "rejects".into(),
        _ => "fails".into(),
    }
}

/// A code span that is safe in a table cell.
fn code(text: &str) -> String {
    let show = |c: char| match c {
        '|' => "\\|".into(),
        ' '..='~' | '¦' | 'à'..='ÿ' | 'ß' if c != '`' => c.to_string(),
        _ => format!("⟨U+{:04X}⟩", u32::from(c)),
    };
    let shown: String = text.chars().take(90).map(show).collect();
    let rest = text
        .chars()
        .count()
        .checked_sub(90)
        .filter(|&rest| rest > 0)
        .map(|rest| format!(" and {rest} more"))
        .unwrap_or_default();
    if shown.is_empty() { "(empty)".into() } else { format!("`{shown}`{rest}") }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

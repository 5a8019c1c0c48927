//! Every entry of a report shows what its title says. `SIGDIFF_RESULTS` names a folder of further
//! results to hold to that, such as the one that `cargo xtask sdks` leaves.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use sigdiff::internal::reading_explains;
use sigdiff::{Answer, Case};

use crate::{Scratch, in_repository};

#[test]
fn every_entry_has_its_reading_in_its_examples_and_a_command_that_shows_it() {
    let scratch = Scratch::new();
    scratch.results(0, "diff", &[]);
    let more = std::env::var_os("SIGDIFF_RESULTS").map(|folder| std::fs::read_dir(folder).unwrap());
    let more = more.into_iter().flatten().map(|entry| entry.unwrap().path());
    let more = more.filter(|path| path.extension().is_some_and(|it| it == "json"));
    let files: Vec<PathBuf> = more.chain([scratch.path("results.json")]).collect();
    let wrong = Vec::from_iter(files.iter().flat_map(|file| wrong_entries(&scratch, file)));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn wrong_entries(scratch: &Scratch, file: &Path) -> Vec<String> {
    let results: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    // A table's peers have runs of their own.
    if results.get("interop").is_some() {
        return Vec::new();
    }
    let mut wrong = Vec::new();
    for behaviour in results["behaviours"].as_array().unwrap() {
        let finding = &results["findings"][behaviour["findings"][0].as_u64().unwrap() as usize];
        let mut note = |what: String| {
            wrong.push(format!("{}: {}: {what}", behaviour["peer"], behaviour["title"]));
        };
        let id = behaviour["id"].as_str().unwrap();
        let is_reading = behaviour["readings"].as_array().unwrap().iter().any(|it| it == id);
        for shown in [finding, &behaviour["example"]].into_iter().filter(|it| it.is_object()) {
            let case: Case = serde_json::from_value(shown["case"].clone()).unwrap();
            let actual: Answer = serde_json::from_value(shown["actual"].clone()).unwrap();
            let is_check = shown["case"].get("change").is_some();
            if is_reading && !is_check && !reading_explains(id, &case, &actual) {
                note(format!("its reading does nothing to {case}"));
            }
        }
        let said = run_command(scratch, &results, behaviour, finding);
        if !said.contains("differs from the core") && !said.contains("also: ") {
            note(format!("its command prints\n{said}"));
        }
    }
    wrong
}

/// Runs the command that a report of this one behaviour prints.
fn run_command(scratch: &Scratch, results: &Value, behaviour: &Value, finding: &Value) -> String {
    let mut behaviour = behaviour.clone();
    behaviour["findings"] = [0].into();
    // JUnit gives the details only of a test that fails.
    let mut finding = finding.clone();
    finding["new"] = true.into();
    let alone = serde_json::json!({"sigdiff": 1, "seed": 0, "peers": results["peers"],
        "behaviours": [behaviour], "findings": [finding]});
    scratch.write("alone.json", alone.to_string()).run("report alone.json --junit alone.xml", &[]);
    let junit = scratch.read("alone.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let mut lines = junit.descendants().filter_map(|node| node.text()).flat_map(str::lines);
    let words = lines.find_map(|line| line.trim_start().strip_prefix("$ sigdiff ")).unwrap();
    let output = Command::new("sh")
        .args(["-c", &format!("\"$0\" {words}"), env!("CARGO_BIN_EXE_sigdiff")])
        .current_dir(in_repository(""))
        .output()
        .unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

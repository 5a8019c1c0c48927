//! What results hold for the page's "Compare with".

use serde_json::{Value, json};

use crate::{Scratch, before_core, findings, in_repository, without_bare_query};

const PARSERS: &str = "diff --op url --cases 600 --peer url --peer ada-url --peer fluent-uri";

fn comparisons(results: &Value) -> &[Value] {
    results["comparisons"].as_array().unwrap()
}

#[test]
fn two_peers_differ_on_as_many_cases_as_between_finds() {
    let scratch = Scratch::new();
    let decoders = "diff --op token --cases 600 --peer sfv --peer recipe-discard";
    for words in [PARSERS, decoders] {
        let afresh = scratch.results(0, &format!("{words} --accept --baseline new.json"), &[]);
        let green = scratch.results(0, &format!("{words} --baseline new.json"), &[]);
        std::fs::remove_file(scratch.path("new.json")).unwrap();
        for (recorded, explained) in comparisons(&green).iter().zip(comparisons(&afresh)) {
            let [first, second] = [0, 1].map(|at| recorded["peers"][at].as_str().unwrap());
            let between = &scratch.results(1, words, &["--between", first, second])["gate"]["new"];
            assert_eq!(
                [&recorded["differing"], &explained["differing"]],
                [between; 2],
                "{first}, {second}"
            );
            assert!(recorded["by"][0].is_object() && explained["by"][0].is_object());
        }
    }
}

#[test]
fn the_users_own_inputs_are_compared_too() {
    let scratch = Scratch::new();
    scratch.write("urls", "https://b.example/?\nhttps://b.example/a\nhttps://b.example/?a");
    let named = without_bare_query() + r#" | sed -u '1s/"name":"[^"]*"/"name":"sloppy"/'"#;
    let results = scratch.results(
        1,
        "diff --op url --input urls",
        &["--peer-cmd", &named, "--peer-cmd", &before_core("")],
    );
    let [comparison] = comparisons(&results) else { panic!("{results}") };
    assert_eq!([&comparison["shared"], &comparison["differing"]], [3, 1]);
    let id = &results["behaviours"][0]["id"];
    assert_eq!(comparison["by"], json!([{"peer": "sloppy", "behaviour": id, "count": 1}]));
}

#[test]
fn shards_add_up_to_the_whole() {
    let scratch = Scratch::new();
    for shard in 1..=2 {
        scratch.run(&format!("{PARSERS} --shard {shard}/2 --json {shard}.json"), &[]).exits(0);
    }
    let merged = scratch.results(0, "report 1.json 2.json", &[]);
    let counts = |results: &Value| {
        Vec::from_iter(
            comparisons(results)
                .iter()
                .map(|it| json!([it["peers"], it["shared"], it["differing"]])),
        )
    };
    assert_eq!(counts(&merged), counts(&scratch.results(0, PARSERS, &[])));
}

#[test]
fn results_of_an_earlier_release_are_compared_by_the_answers_that_they_hold() {
    let scratch = Scratch::new();
    let stored = std::fs::read(in_repository("workbench/tests/formats/2/results.json")).unwrap();
    let mut results: Value = serde_json::from_slice(&stored).unwrap();
    let other = json!({"name": "other", "version": "", "compared": 1, "skipped": 0});
    results["peers"].as_array_mut().unwrap().push(other);
    // It shares the second of `url`'s two behaviours.
    let answers = findings(&results).iter().enumerate().map(|(position, finding)| {
        let is_shared = results["behaviours"][1]["findings"].as_array().unwrap().contains(&json!(position));
        json!({"case": finding["case"], "by_peer": {"other": finding[if is_shared { "actual" } else { "expected" }]}})
    });
    results["answers"] = answers.collect();
    scratch.write("old.json", results.to_string());
    scratch.run("report old.json --html r.html --json again.json", &[]);
    assert!(scratch.read("r.html").contains(r#"id="pair-0-1" value="b-url-whatwg-url:0""#));
    assert_eq!(scratch.json("again.json")["answers"], results["answers"]);
}

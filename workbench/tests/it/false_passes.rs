//! A run is not green for what it did not compare, and it ends whatever the peer does.

use serde_json::json;

use crate::{Scratch, after_core, before_core, finding, findings, without_bare_query};

const KNOWN: &str = "diff --op url --cases 300 --baseline known.json --peer-cmd";
const ACCEPT: &str = "diff --op url --cases 300 --baseline known.json --accept --peer-cmd";
const SKIP: &str = r#"l="$id,\"skip\":\"not now\"}""#;

/// The core, with the keys of its results renamed.
fn renaming(keys: &[(&str, &str)]) -> String {
    let rename = |(key, to): &(&str, &str)| {
        format!(
            r#"case $l in *'"{key}":'*) l=${{l%%'"{key}":'*}}'"{to}":'${{l#*'"{key}":'}};; esac"#
        )
    };
    after_core(&format!("*) {};;", Vec::from_iter(keys.iter().map(rename)).join("; ")))
}

#[test]
fn a_skip_is_no_fix() {
    let scratch = Scratch::new();
    scratch.run(ACCEPT, &[&without_bare_query()]).exits(0);
    let noted = scratch.read("known.json").replace(r#""note": """#, r#""note": "on purpose""#);
    scratch.write("known.json", &noted);

    let skipping = after_core(&format!(r#"*'/?","authority'*) {SKIP};;"#));
    let results = scratch.results(1, KNOWN, &[&skipping]);
    assert_eq!(finding(&results, "sigdiff-core", "empty-query")["skipped"], true);
    assert_eq!((&results["fixed"], results.get("gone")), (&json!([]), None));
    scratch.run(KNOWN, &[&skipping, "--fail-on", "required"]).exits(1).says("nobody knows");

    scratch.run(ACCEPT, &[&skipping]).exits(0);
    let entry = &scratch.json("known.json")["entries"][0];
    assert_eq!([&entry["skipped"], &entry["note"]], [&json!(true), &json!("on purpose")]);
    scratch.run(KNOWN, &[&skipping]).exits(0);

    scratch.run(KNOWN, &[&without_bare_query()]).exits(1).says("from a skip to a refusal");
    scratch.run(ACCEPT, &[&without_bare_query()]).exits(0);
    let noted: serde_json::Value = serde_json::from_str(&noted).unwrap();
    assert_eq!(scratch.json("known.json")["entries"], noted["entries"]);
}

#[test]
fn results_with_only_unknown_keys_are_exit_3() {
    // Its refusals and its tokens can still be compared.
    let peer = renaming(&[("target_uri", "targetUri"), ("authority", "host")]);
    for ops in ["--op url", "--op url --op token"] {
        let run = Scratch::new().run(&format!("diff {ops} --cases 100 --peer-cmd"), &[&peer]);
        run.exits(3).says("no result of `url`").says("targetUri").says("target_uri");
    }
}

#[test]
fn a_key_that_never_came_is_warned_of() {
    let peer = renaming(&[("target_uri", "targetUri")]);
    let run = Scratch::new().run("diff --op url --cases 100 --peer-cmd", &[&peer]);
    run.exits(0).says("no result of `url` had `target_uri`");
}

#[test]
fn an_operation_that_is_all_skipped_is_exit_3_if_it_was_named_and_else_a_warning() {
    let skips_tokens = before_core(r#"*'"op":"token"'*) l="${l%%,*},\"op\":\"later\"}";;"#);
    for (ops, status) in [("--op url --op token", 3), ("", 0)] {
        let run =
            Scratch::new().run(&format!("diff {ops} --cases 60 --peer-cmd"), &[&skips_tokens]);
        run.exits(status).says("it skipped all 60 cases of `token`");
    }
}

#[test]
fn a_known_death_is_listed() {
    let (scratch, dying) = (Scratch::new(), before_core("*'/?\"'*) exit 1;;"));
    scratch.run(ACCEPT, &[&dying]).exits(0);
    scratch.write("urls", "https://a.example/?\nhttps://a.example/\n");
    scratch.write("harmless", "https://a.example/\n");
    for cases in ["--cases 300", "--input urls", "--input harmless"] {
        let flags = format!("diff --op url {cases} --baseline known.json --junit r.xml --peer-cmd");
        let results = scratch.results(0, &flags, &[&dying]);
        let known = finding(&results, "sigdiff-core", "empty-query");
        assert_eq!([&known["kind"], &known["new"]], [&json!("crash"), &json!(false)], "{cases}");
        assert!(scratch.read("r.xml").contains("<testcase name=\"empty-query crash\""));
    }
}

/// Runs a peer that does `action` on any `%`, and says how often it did. It gives that up after
/// `most` times, so that a run which would never end fails its test.
fn losses(flags: &str, action: &str, kind: &str, most: usize) -> usize {
    let scratch = Scratch::new();
    let peer =
        before_core(&format!("*%*) echo >> lost; [ $(wc -l < lost) -gt {most} ] || {action};;"));
    let results = scratch.results(1, &format!("diff --op url {flags} --peer-cmd"), &[&peer]);
    assert!(findings(&results).iter().any(|found| found["kind"] == kind), "{results}");
    scratch.read("lost").len()
}

#[test]
fn a_peer_that_hangs_on_a_common_character_is_left_at_the_deadline() {
    // Each hang takes a second of the three, or of the two timeouts after them.
    assert!(losses("--time 3 --timeout 1", "sleep 600", "timeout", 8) <= 5);
}

#[test]
fn the_deaths_spent_on_one_cause_are_capped() {
    assert!(losses("--cases 3000", "exit 1", "crash", 400) < 400);
}

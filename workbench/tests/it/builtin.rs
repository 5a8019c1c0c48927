//! The built-in peers and their committed baseline.

use serde_json::{Value, json};

use crate::{Scratch, finding, findings, in_repository, new_causes};

#[test]
fn the_baseline_has_no_new_and_no_stale_entry() {
    for profile in ["adcp-3.0", "adcp-3.2", "rfc9421"] {
        let results = Scratch::new().results(0, "diff --profile", &[profile]);
        assert_eq!((new_causes(&results), &results["fixed"]), (vec![], &json!([])), "{profile}");
        assert!(results["peers"].as_array().unwrap().len() >= 13);
    }
}

#[test]
fn every_behaviour_of_the_baseline_has_a_note() {
    let baseline: Value = serde_json::from_str(
        &std::fs::read_to_string(in_repository("workbench/baseline.json")).unwrap(),
    )
    .unwrap();
    let behaviours = |has_note: bool| {
        let entries = baseline["entries"].as_array().unwrap().iter();
        let picked = entries.filter(move |entry| (entry["note"] != "") == has_note);
        picked.map(|entry| (&entry["peer"], &entry["behaviour"]))
    };
    let bare =
        Vec::from_iter(behaviours(false).filter(|&one| behaviours(true).all(|it| it != one)));
    assert!(bare.is_empty(), "{bare:?}");
}

#[test]
fn causes_are_found_without_a_baseline() {
    let scratch = Scratch::new();
    scratch.write("none.json", r#"{"sigdiff":1,"entries":[]}"#);
    let results = scratch.results(
        1,
        "diff --peer url --peer httpsig-hyper --cases 4000 --baseline none.json",
        &[],
    );
    let backslash = finding(&results, "url", "backslash-in-path");
    assert_eq!(
        [&backslash["kind"], &backslash["rule"], &backslash["standing"]],
        ["collision", "url-characters", "open"]
    );
    assert_eq!(
        [&backslash["case"]["url"], &backslash["partner"]["url"]],
        [r"https://a.example/\", "https://a.example//"]
    );

    let base =
        |cause| finding(&results, "httpsig-hyper", cause)["actual"]["ok"]["base"].as_str().unwrap();
    let reordered = base("parameters-reordered+verifier-role");
    assert!(reordered.ends_with(r#"("@authority");expires=2;alg="ed25519""#), "{reordered}");
    assert!(base("default-port").contains("a.example:443"));
    assert!(base("missing-field").starts_with("\"x-absent\": \n"));
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let [one, three] = ["1", "3"].map(|threads| {
        let scratch = Scratch::new();
        scratch.write("none.json", r#"{"sigdiff":1,"entries":[]}"#);
        scratch.results(
            1,
            "diff --peer http --peer sfv --cases 3000 --seed 7 --baseline none.json --threads",
            &[threads],
        )
    });
    assert_eq!(one, three);
}

#[test]
fn shards_share_the_cases_and_merge_into_the_whole() {
    let scratch = Scratch::new();
    let whole = scratch.results(0, "diff --peer url --cases 3001", &[]);
    for shard in ["1", "2", "3"] {
        scratch
            .run(
                &format!("diff --peer url --cases 3001 --shard {shard}/3 --json {shard}.json"),
                &[],
            )
            .exits(0);
    }
    let merged = scratch.results(0, "report 1.json 2.json 3.json", &[]);
    assert_eq!((&merged["peers"], &merged["findings"]), (&whole["peers"], &whole["findings"]));
    scratch.run("diff --shard 0/3", &[]).exits(2);
}

#[test]
fn two_peers_are_compared_with_each_other() {
    let results = Scratch::new().results(1, "diff --between url fluent-uri --cases 2000", &[]);
    let side = |cause| &finding(&results, "url vs fluent-uri", cause)["between"]["rules_side_with"];
    assert_eq!(
        [side("apostrophe-in-query"), side("unicode-host"), side("unsafe-character-in-path")],
        [&json!("fluent-uri"), &json!("url"), &Value::Null]
    );
    // Both compress an IPv6 address against the rules, and so agree.
    assert!(findings(&results).iter().all(|finding| finding["case"]["url"] != "https://[0::]/"));
}

#[test]
fn an_example_between_two_peers_has_each_answer_under_its_name() {
    let run = Scratch::new().run("diff --between url fluent-uri --op url --cases 200", &[]);
    run.exits(1).says("url and fluent-uri differ in");
    let mut example = run.stdout.lines().skip_while(|line| !line.contains("?q=women's+shoes"));
    let [second, first] = [example.nth(1), example.next()].map(|it| it.unwrap().trim());
    assert!(second.starts_with("fluent-uri ") && second.ends_with("women's+shoes"), "{second}");
    assert!(first.starts_with("url ") && first.ends_with("women%27s+shoes"), "{first}");
}

#[test]
fn the_report_fits_two_screens_and_survives_a_closed_pipe() {
    let scratch = Scratch::new();
    let run = scratch.run("diff --cases 3000", &[]);
    run.exits(0)
        .says("never claimed to follow AdCP")
        .says("$ sigdiff explain --peer")
        .says("--all");
    assert!(run.stdout.lines().count() <= 100 && !run.stdout.contains('\x1b'));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        scratch
            .command("diff --peer sfv --cases 100", &[])
            .stdout(writer)
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_wrong_call_is_exit_2_and_an_idle_peer_exit_3() {
    let scratch = Scratch::new();
    scratch.run("diff --peer nobody", &[]).exits(2).says("fluent-uri");
    scratch.run("diff --accept", &[]).exits(2);
    scratch.run("diff --peer url --op token", &[]).exits(3).says("compared on nothing");
    scratch.run("peers", &[]).exits(0).says("httpsig-hyper     0.0.");
}

#[test]
fn the_manual_has_the_current_rules() {
    let manual = std::fs::read_to_string(in_repository("docs/rules.md")).unwrap();
    let table = sigdiff::internal::rules_table();
    assert!(manual.contains(&table), "docs/rules.md needs this table:\n{table}");
}

//! The checks that a profile yields, and the faults of signers under one.

mod verifier;

use serde_json::{Value, json};
use sigdiff::{Campaign, CheckStatus, Results, Standing};
use verifier::{PROFILE, Shop};

use crate::{Scratch, findings};

const CHECKS: [&str; 18] = [
    "unsigned",
    "bad-signature",
    "wrong-algorithm",
    "changed-component",
    "changed-parameter",
    "changed-body",
    "covers-nothing",
    "too-little-covered",
    "wrong-parameters",
    "expired",
    "too-old",
    "future",
    "too-long",
    "replayed",
    "several-signatures",
    "malformed",
    "accepts-minimal",
    "accepts-more",
];

fn run(lack: &'static str) -> Results {
    let scratch = Scratch::new();
    let profile = scratch.write("shop.toml", PROFILE).path("shop.toml");
    let campaign = Campaign::new().peer(Box::new(Shop::lacking(lack))).cases(1);
    campaign.named_profile(profile.to_str().unwrap()).unwrap().run().unwrap()
}

fn having(results: &Results, status: CheckStatus) -> Vec<&str> {
    results.checks.iter().filter(|it| it.result == status).map(|it| &*it.id).collect()
}

fn titles(results: &Results) -> Vec<&str> {
    results.behaviours.iter().map(|behaviour| &*behaviour.title).collect()
}

/// `serve` under one profile, with its answers edited by `sed`.
fn serving(op: &str, profile: &str, on_requests: &str, on_answers: &str) -> String {
    let hello = json!({"sigdiff": 1, "name": "mock", "ops": [op], "profiles": [profile]});
    format!(
        r#"sed -uE '{on_requests}' | "$SIGDIFF" serve | sed -uE '1s/.*/{hello}/; {on_answers}'"#
    )
}

fn result_of<'a>(results: &'a Value, id: &str) -> &'a Value {
    results["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap()
}

#[test]
fn a_right_verifier_passes_every_check() {
    let results = run("");
    assert_eq!(having(&results, CheckStatus::Passed), CHECKS, "{:#?}", results.checks);
    assert!(results.findings.is_empty(), "{:?}", titles(&results));
}

#[test]
fn a_verifier_that_lacks_just_one_check_fails_just_that() {
    for id in CHECKS {
        let results = run(id);
        assert_eq!(having(&results, CheckStatus::Failed), [id], "{:?}", titles(&results));
        let standing = results.checks.iter().find(|check| check.id == id).unwrap().standing;
        assert_eq!(standing == Standing::Open, id.starts_with("accepts-"), "{id}");
        assert!(!results.behaviours.is_empty(), "{id}");
    }
}

#[test]
fn a_refused_component_is_a_finding_and_a_crash_on_a_missing_parameter_too() {
    assert_eq!(titles(&run("refuses-query")), ["Refuses every signature that covers @query"]);
    let crash = "Throws on a signature with no keyid, where it should refuse";
    assert_eq!(titles(&run("keyid-assumed")), [crash]);
}

#[test]
fn a_verifier_that_takes_one_list_only_gets_every_check() {
    let results = run("one-list");
    assert_eq!(having(&results, CheckStatus::Failed), ["accepts-more"], "{:?}", titles(&results));
    assert_eq!(having(&results, CheckStatus::Passed).len(), CHECKS.len() - 1);
}

#[test]
fn the_core_fails_no_check_and_has_no_fault_under_any_profile() {
    let names = Scratch::new().run("profiles", &[]).stdout;
    let names = Vec::from_iter(names.lines().filter_map(|line| line.split_whitespace().next()));
    let names = Vec::from_iter(names.into_iter().filter(|it| it.starts_with(char::is_lowercase)));
    assert!(names.len() >= 9, "{names:?}");
    for name in names {
        let words = format!("diff --profile {name} --op sign --op verify --cases 60 --peer-cmd");
        let results = Scratch::new().results(0, &words, &[r#""$SIGDIFF" serve"#]);
        assert!(findings(&results).is_empty(), "{name}: {results}");
        assert_eq!(result_of(&results, "changed-body")["result"], "passed", "{name}");
    }
}

#[test]
fn what_the_profile_does_not_forbid_is_allowed_and_what_cannot_be_put_says_why() {
    let (scratch, skips) =
        (Scratch::new(), r#"s/,"reject":"[^"]*[dD]igest.*/,"skip":"no bodies"}/"#);
    let peer = serving("verify", "rfc9421", "", skips);
    let results = scratch.results(0, "diff --cases 1 --html page.html --peer-cmd", &[&peer]);
    assert_eq!(result_of(&results, "covers-nothing")["result"], "allowed");
    let minimal = result_of(&results, "accepts-minimal");
    assert_eq!(
        (&minimal["result"], &minimal["why"]),
        (&json!("not-run"), &json!("its profile demands no component"))
    );
    for shard in 1..=2 {
        let words = format!("diff --cases 2 --shard {shard}/2 --json {shard}.json --peer-cmd");
        scratch.run(&words, &[&peer]).exits(0);
    }
    let report = scratch.run("report 1.json 2.json", &[]);
    assert!(report.stdout.starts_with("Checks of mock"), "{}", report.stdout);
    assert_eq!(report.says("changed-body: no bodies").stdout.matches("changed-body").count(), 1);
    assert!(scratch.read("page.html").contains("no bodies"));
}

#[test]
fn a_peer_is_asked_under_a_profile_that_extends_its_own_and_by_the_name_that_it_offered() {
    let scratch = Scratch::new();
    scratch.write("shop.toml", PROFILE);
    let peer = serving("verify", "rfc9421", "w requests", "");
    let results = scratch.results(1, "diff --cases 1 --profile shop.toml --peer-cmd", &[&peer]);
    assert_eq!(result_of(&results, "too-little-covered")["result"], "failed");
    assert!(scratch.read("requests").lines().all(|line| line.contains(r#""profile":"rfc9421""#)));
    // The replay of a signature that the profile forbids to repeat comes before a share of requests.
    assert_eq!(results["behaviours"][0]["harmful"], true);

    let own =
        serving("verify", "shop", "w requests", "").replace(" serve", " serve --profile shop.toml");
    scratch.run("diff --cases 1 --peer-cmd", &[&own]).exits(3).says("give its file to --profile");
    scratch.run("diff --cases 1 --profile shop.toml --peer-cmd", &[&own]).exits(0);
    assert!(scratch.read("requests").lines().all(|line| line.contains(r#""profile":"shop""#)));
}

#[test]
fn a_signer_is_judged_by_its_profile() {
    let faults = |profile, on_requests, on_answers| {
        let peer = serving("sign", profile, on_requests, on_answers);
        let results = Scratch::new().results(1, "diff --cases 1 --peer-cmd", &[&peer]);
        let cause = |it: &Value| {
            format!("{} {}", it["cause"].as_str().unwrap(), it["standing"].as_str().unwrap())
        };
        Vec::from_iter(findings(&results).iter().map(cause))
    };
    let no_digest = r#"s/,\{"name":"content-digest"\}//"#;
    assert_eq!(faults("open-payments", no_digest, ""), ["signer:cover-content-digest required"]);
    let other_tag = r#"s/"tag":"web-bot-auth"/"tag":"bot"/"#;
    assert_eq!(faults("web-bot-auth", other_tag, ""), ["signer:params-tag required"]);
    let forwarded = r#"/X-Forwarded-Host/s/a\.example/forwarded.example/"#;
    assert_eq!(faults("rfc9421", forwarded, ""), ["signer:forwarded-host-signed required"]);
    let other_body = r#"/content-digest/s/"ok":\{/&"body":"{}",/"#;
    assert_eq!(faults("rfc9421", "", other_body), ["signer:wrong-digest required"]);
}

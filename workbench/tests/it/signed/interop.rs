//! `sigdiff interop`.

use serde_json::{Value, json};

use super::{behaviours, mock, right, without_query};
use crate::Scratch;

#[track_caller]
fn cell<'a>(results: &'a Value, signer: &str, verifier: &str) -> &'a Value {
    let mut cells = results["interop"].as_array().unwrap().iter();
    cells.find(|cell| cell["signer"] == signer && cell["verifier"] == verifier).unwrap()
}

/// It signs with this tag whatever it is asked, and refuses any other.
fn tagged(tag: &str) -> String {
    let name = format!(r#""name":"{tag}""#);
    let on_requests =
        format!(r#"s/"tag":"[^"]*"/"tag":"{tag}"/; /tag=..{tag}/!s/("signature-input",")/\1!/I"#);
    mock(tag, &on_requests, "")
        .replace(&name, &format!(r#"{name},"requires":{{"params":{{"tag":"{tag}"}}}}"#))
}

#[test]
fn each_failing_cell_is_traced_to_a_behaviour_of_the_peer_at_fault() {
    let scratch = Scratch::new();
    let peers = ["--peer-cmd", &right(), "--peer-cmd", &without_query()];
    let results = scratch.results(1, "interop --cases 60 --html page.html", &peers);
    let cells = results["interop"].as_array().unwrap();
    assert_eq!(cells.len(), 4);
    for cell in cells {
        let failures = cell["failures"].as_array().unwrap();
        if cell["signer"] == cell["verifier"] {
            assert_eq!((&cell["passed"], &cell["of"]), (&json!(60), &json!(60)), "{cell}");
            continue;
        }
        let [failure] = &failures[..] else { panic!("{cell}") };
        let side = if cell["signer"] == "no-query" { "signer" } else { "verifier" };
        assert_eq!((&failure["peer"], &failure["side"]), (&json!("no-query"), &json!(side)));
        assert_eq!(failure["behaviour"], behaviours(&results)[0]["id"]);
        assert_eq!(cell["passed"].as_u64().unwrap() + failure["count"].as_u64().unwrap(), 60);
    }
    assert!(scratch.read("page.html").contains("Who can talk to whom"));
    scratch.run("report results.json", &[]).says("no-query as verifier");
}

#[test]
fn a_demand_that_the_verifier_does_not_hold_to_fails_nothing() {
    let name = r#""name":"lenient""#;
    let lenient =
        mock("lenient", "", "").replace(name, &format!(r#"{name},"requires":{{"label":"own"}}"#));
    let unlabelled = mock("unlabelled", r#"s/,"label":"own"//"#, "");
    let peers = ["--peer-cmd", &unlabelled, "--peer-cmd", &lenient];
    let results = Scratch::new().results(0, "interop --cases 20", &peers);
    for cell in results["interop"].as_array().unwrap() {
        assert_eq!((&cell["passed"], &cell["of"]), (&json!(20), &json!(20)), "{cell}");
    }
}

#[test]
fn a_pair_that_can_never_pass_has_its_reason_and_nobody_at_fault() {
    let other_key =
        mock("p256", "", "").replace(r#""ed25519","hmac-sha256""#, r#""ecdsa-p256-sha256""#);
    let peers = [tagged("red"), tagged("blue"), right(), other_key];
    let flags = Vec::from_iter(peers.iter().flat_map(|peer| ["--peer-cmd", peer]));
    let scratch = Scratch::new();
    scratch.run("interop --cases 10 --json r.json", &flags).says("Nobody at fault");
    let results = scratch.json("r.json");
    for (signer, verifier) in [("red", "red"), ("right", "red"), ("red", "right"), ("p256", "p256")]
    {
        assert_eq!(cell(&results, signer, verifier)["passed"], 10, "{signer} to {verifier}");
    }
    for (verifier, reason) in [
        ("blue", r#"The verifier needs tag="blue", which the signer does not give"#),
        ("p256", "They share no algorithm"),
    ] {
        let cell = cell(&results, "red", verifier);
        let failure = &cell["failures"][0];
        assert_eq!([&cell["passed"], &cell["of"], &failure["count"]], [0, 10, 10]);
        assert_eq!((&failure["title"], &failure["peer"]), (&json!(reason), &Value::Null));
    }
}

#[test]
fn an_unusable_peer_is_left_out_and_the_table_is_still_made() {
    let scratch = Scratch::new();
    for (unusable, cause) in [
        ("exit 7".into(), "peer `exit 7` cannot be used"),
        (mock("idle", r#"s/"op":"[a-z]*"/"op":"none"/"#, ""), "peer `idle` cannot be used"),
        (mock("garbled", "", "20,$s/.*/nonsense/"), "peer `garbled` cannot be used"),
    ] {
        let words = "interop --cases 10 --json r.json --junit r.xml --accept --baseline b.json";
        scratch.run(words, &["--peer-cmd", &unusable, "--peer-cmd", &right()]).exits(3).says(cause);
        let results = scratch.json("r.json");
        assert_eq!(results["interop"].as_array().unwrap().len(), 1);
        assert_eq!(cell(&results, "right", "right")["passed"], 10);
        assert!(scratch.read("r.xml").contains("<failure") && !scratch.path("b.json").exists());
        scratch.run("report r.json", &[]).exits(2).says(cause);
        scratch.run("interop --cases 10 --peer-cmd", &[&unusable]).exits(3).says(cause);
    }
}

#[test]
fn a_signer_that_refuses_a_request_is_asked_in_another_way() {
    let on_requests = r#"/"op":"sign".*(women'\''s|filter\[)/s/"op":"sign"/"op":"none"/; /"url":"[^"?]*".*"@query"/s/"op":"sign"/"op":"none"/"#;
    let scratch = Scratch::new();
    let peer = mock("picky", on_requests, "");
    scratch.run("interop --shard 1/99 --json r.json --peer-cmd", &[&peer]);
    assert_eq!(cell(&scratch.json("r.json"), "picky", "picky")["passed"], 200);
}

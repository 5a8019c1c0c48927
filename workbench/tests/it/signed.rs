//! `sign` and `verify`, and `interop`. A mock is `sigdiff serve` whose requests or answers `sed` edits.

mod interop;

use serde_json::{Value, json};

use crate::{Scratch, findings};

const RUN: &str = "diff --profile rfc9421 --op sign --op verify --cases 150 --peer-cmd";

/// The core with two algorithms, under this name.
fn mock(name: &str, on_requests: &str, on_answers: &str) -> String {
    let hello = json!({
        "sigdiff": 1, "name": name, "ops": ["sign", "verify"], "profiles": ["rfc9421"],
        "algorithms": ["ed25519", "hmac-sha256"],
    });
    format!(
        r#"sed -uE '{on_requests}' | "$SIGDIFF" serve | sed -uE '1s/.*/{hello}/; {on_answers}'"#
    )
}

fn right() -> String {
    mock("right", "", "")
}

fn without_query() -> String {
    mock("no-query", r#"s/("url":"[^"?]*)\?[^"\\]*"/\1"/"#, "")
}

fn credulous() -> String {
    mock("credulous", "", r#"s/,"reject":"[^"]*Content-Digest.*/,"ok":{"verified":true}}/"#)
}

fn behaviours(results: &Value) -> &[Value] {
    results["behaviours"].as_array().unwrap()
}

#[test]
fn the_core_signs_and_verifies_rightly_with_every_algorithm_and_profile() {
    for profile in ["rfc9421", "adcp-3.0", "adcp-3.2"] {
        let words =
            format!("diff --profile {profile} --op sign --op verify --cases 400 --peer-cmd");
        let results = Scratch::new().results(0, &words, &[r#""$SIGDIFF" serve"#]);
        assert!(findings(&results).is_empty() && results.get("warnings").is_none(), "{results}");
        assert!(results["peers"][0]["compared"].as_u64().unwrap() > 300, "{results}");
    }
}

#[test]
fn a_changed_query_that_verifies_is_a_harmful_collision_and_comes_first() {
    let results = Scratch::new().results(1, RUN, &[&without_query()]);
    let first = &behaviours(&results)[0];
    assert_eq!((&first["harmful"], &first["readings"]), (&json!(true), &json!(["query-dropped"])));
    let proof =
        findings(&results).iter().find(|it| it["case"]["change"] == "query-changed-in-query");
    let proof = proof.expect("the changed query is accepted");
    assert_eq!((&proof["op"], &proof["kind"]), (&json!("verify"), &json!("collision")));
}

#[test]
fn an_unchecked_body_is_open_under_rfc_9421() {
    let results = Scratch::new().results(1, RUN, &[&credulous()]);
    let [only] = behaviours(&results) else { panic!("{results}") };
    assert_eq!((&only["standing"], &only["harmful"]), (&json!("open"), &json!(true)));
    assert!(findings(&results).iter().all(|finding| finding["kind"] == "accepts"));
}

#[test]
fn a_stored_finding_has_no_key_time_or_nonce_and_replays() {
    let scratch = Scratch::new();
    let peer = mock("mock", r#"s/("url":"[^"?]*)\?[^"\\]*"/\1"/"#, "");
    let gate = format!("{} --baseline b.json --peer-cmd", RUN.trim_end_matches("--peer-cmd"));
    scratch.run(&gate, &[&peer, "--accept"]).exits(0);
    let stored = scratch.read("b.json");
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    for secret in ["jwk", "BEGIN", &(now / 1000).to_string()] {
        assert!(!stored.contains(secret), "{secret}");
    }

    let results = scratch.results(0, &gate, &[&peer]);
    assert_eq!(results["fixed"], json!([]));
    scratch.run(&gate, &[&peer, "--accept"]).exits(0);
    assert_eq!(scratch.read("b.json"), stored);

    let forged = findings(&results).iter().find(|it| it["case"]["change"].is_string()).unwrap();
    let case = forged["case"].to_string();
    scratch.run("explain --case", &[&case, "--peer-cmd", &peer]).exits(0).says("Accepts");
    let refused = crate::finding(&results, "mock", "refuses:@query-param")["case"].to_string();
    scratch.run("explain --case", &[&refused, "--peer-cmd", &peer]).says("also: Refuses");

    // It now takes `@query-param`, which it refused under every reading, and may have lost a check.
    let mended = scratch.results(1, &gate, &[&mock("mock", "", "")]);
    let new = behaviours(&mended).iter().filter(|it| it["new"] == true).map(|it| &it["title"]);
    assert_eq!(Vec::from_iter(new), ["Accepts requests that it used to refuse"]);
    assert_eq!(mended["fixed"].as_array().unwrap().len(), findings(&results).len());
}

#[test]
fn tries_that_rule_out_luck_have_signatures_of_their_own_even_without_a_nonce() {
    let scratch = Scratch::new();
    let words = "diff --profile rfc9421 --op verify --cases 1 --peer-cmd";
    scratch.run(words, &[&format!("tee -a asked.jsonl | {}", right())]).exits(0);
    let asked = scratch.read("asked.jsonl");
    let tokens = asked.lines().filter_map(|line| line.split("sig1=:").nth(1)?.split(':').next());
    let first_tries = std::collections::HashSet::<_>::from_iter(tokens.take(6));
    // A tick of the clock may make two of them alike.
    assert!(first_tries.len() > 3, "{first_tries:?}");
}

#[test]
fn what_a_peer_skips_is_listed_once_and_is_no_finding() {
    let peer = mock("narrow", r#"/@scheme/s/"op":"[a-z]*"/"op":"none"/"#, "");
    Scratch::new().run(RUN, &[&peer]).exits(0).says("skips, and was not compared on: @scheme.");
}

#[test]
fn a_case_that_lacks_a_field_which_sending_adds_is_not_compared() {
    let headers = [
        ["signature-input", r#"sig1=("host" "x-absent");created=1"#],
        ["signature", "sig1=:QUJD:"],
    ];
    let message = json!({"method": "GET", "url": "https://a.example/", "headers": headers});
    let case = json!({"op": "verify", "profile": "rfc9421", "message": message, "label": "sig1"});
    Scratch::new()
        .run("explain --case", &[&case.to_string(), "--peer-cmd", &right()])
        .says("not compared");
}

fn explain_signing(peer: &str, url: &str, field: [&str; 2], components: &[&str]) -> crate::Run {
    let components = Vec::from_iter(components.iter().map(|name| json!({"name": name})));
    let case = json!({"op": "sign", "profile": "rfc9421", "components": components, "params": {},
        "message": {"method": "GET", "url": url, "headers": [field]}});
    Scratch::new().run("explain --case", &[&case.to_string(), "--peer-cmd", peer])
}

#[test]
fn a_signer_that_mends_a_name_is_not_blamed_for_it_beside_another_fault() {
    let peer = mock("mender", r#"s/"name":"X-Text"/"name":"x-text"/; s/=\.example/a.example/"#, "");
    let explain =
        |name| explain_signing(&peer, "https://=.example/", ["x-text", "a"], &["@query", name]);
    explain("X-Text").says("not compared");
    explain("x-text").says("differs from the core");
}

#[test]
fn a_signer_that_drops_a_senseless_name_is_not_blamed_for_it_beside_an_absent_field() {
    let peer = mock("dropper", r#"s/\{"name":"(x-absent|a=b)"\},//g"#, "");
    let is_blamed = |names: &[&str]| {
        let run = explain_signing(&peer, "https://a.example/", ["x", "a"], names);
        run.stdout.contains("Silently leaves out")
    };
    assert!(is_blamed(&["x-absent", "@method"]) && !is_blamed(&["x-absent", "a=b", "@method"]));
}

#[test]
fn a_signer_that_adds_a_field_is_not_blamed_for_its_lack_beside_another_fault() {
    let on_answers = r#"s/"reject":".*lacks this field.*/"ok":{"headers":[["date","a"],["Signature-Input","s=("],["Signature","s=::"]]}}/"#;
    let explain = |name| {
        explain_signing(&mock("adder", "", on_answers), "https://a.example/", ["x", "a"], &[name])
    };
    explain("date").says("not compared");
    explain("etag").says("differs from the core");
}

#[test]
fn a_signer_may_refuse_an_odd_field_only_if_it_would_cover_it() {
    let on_requests =
        r#"/\["date",/s/"components":\[/&{"name":"date"},/; /\["x-other","é/s/"GET"/"G T"/"#;
    let peer = mock("dater", on_requests, "");
    let explain = |name| explain_signing(&peer, "https://a.example/", [name, "é"], &["@method"]);
    explain("date").says("it covers a field unasked");
    explain("x-other").says("differs from the core");
}

#[test]
fn a_field_that_a_verifier_requires_is_sent_as_it_was_given() {
    let requires = r#"1s/}$/,"requires":{"headers":[["x-key","k"]]}}/"#;
    let peer = mock("keyed", r#"/\["x-key","a"/s/"GET"/"G T"/"#, requires);
    let list = ["signature-input", r#"sig1=("@method");created=1"#];
    let headers = [list, ["signature", "sig1=:QUJD:"], ["x-key", "a"], ["x-key", "k"]];
    let message = json!({"method": "GET", "url": "https://a.example/", "headers": headers});
    let case = json!({"op": "verify", "profile": "rfc9421", "message": message, "label": "sig1"});
    Scratch::new()
        .run("explain --case", &[&case.to_string(), "--peer-cmd", &peer])
        .says("same as the core");
}

#[test]
fn a_case_whose_digest_is_malformed_only_once_it_is_real_is_not_compared() {
    let list = r#"sig1=("content-digest";key="a");created=1"#;
    let headers = [
        ["signature-input", list],
        ["signature", "sig1=:QUJD:"],
        ["content-digest", "sha-256=:QUJD:"],
    ];
    let message = json!({"method": "GET", "url": "https://a.example/", "headers": headers});
    let case = json!({"op": "verify", "profile": "adcp-3.0", "message": message, "label": "sig1"});
    Scratch::new()
        .run("explain --case", &[&case.to_string(), "--peer-cmd", r#""$SIGDIFF" serve"#])
        .says("it means something else once it can be sent");
}

#[test]
fn a_refusal_is_not_shrunk_into_a_probe_that_fails_for_another_reason() {
    let peer = r#"sed -uE '/"content-digest","sha-256/I!s/"(GET|POST)"/"G T"/' | "$SIGDIFF" serve"#;
    let list = r#"sig1=("@method" "@target-uri" "@authority" "content-digest");created=1;expires=2;nonce="n";alg="ed25519";keyid="k";tag="t""#;
    let headers = [
        ["signature-input", list],
        ["signature", "sig1=:QUJD:"],
        ["content-digest", "sha-512=:QUJD:"],
    ];
    let message = json!({"method": "GET", "url": "https://a.example/", "headers": headers});
    let case = json!({"op": "verify", "profile": "adcp-3.2", "alg": "ed25519", "label": "sig1", "message": message});
    let scratch = Scratch::new();
    scratch.write("in.json", json!({"sigdiff": 1, "cases": [case]}).to_string());
    scratch
        .run("diff --op verify --profile adcp-3.2 --input in.json --peer-cmd", &[peer])
        .says("Refuses a Content-Digest");
}

#[test]
fn a_run_that_overlaps_its_work_finds_and_records_what_one_in_order_does() {
    let run = |more: &str| {
        let words = format!(
            "diff --profile rfc9421 --op sign --op verify --cases 1100 --baseline b.json --accept {more} --peer-cmd"
        );
        let scratch = Scratch::new();
        let results = scratch.results(0, &words, &[&without_query()]);
        let record = scratch.json("b.json")["records"].clone();
        assert!(record.is_array() && !findings(&results).is_empty(), "{results}");
        (["findings", "behaviours", "cases"].map(|part| results[part].clone()), record)
    };
    // A run with `--time` has no lead, and this one never reaches that time.
    assert_eq!(run(""), run("--time 3000 --threads 1"));
}

#[test]
fn a_signer_that_dies_costs_the_verifier_beside_it_no_answer() {
    let peer = mock("mortal", r#"/"op":"sign".*"url":"[^"]*%/Q"#, "");
    let (both, alone) = (RUN, RUN.replace("--op sign ", ""));
    let [both, alone] = [(1, both), (0, &alone)]
        .map(|(status, words)| Scratch::new().results(status, words, &[&peer]));
    assert!(findings(&both).iter().all(|it| it["op"] == "sign" && it["kind"] == "crash"), "{both}");
    assert_eq!(both["cases"][1], alone["cases"][0]);
}

#[test]
fn init_prints_an_adapter_that_offers_sign_and_verify() {
    for language in ["node", "python", "go"] {
        let run = Scratch::new().run("init --op sign", &[language]);
        run.exits(0).says("CALL YOUR SIGNER HERE").says("CALL YOUR VERIFIER HERE");
    }
}

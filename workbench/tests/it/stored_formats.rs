//! Files as each format version wrote them. They must open in every later release, so they are
//! never regenerated: a new version adds a folder.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use crate::{Scratch, finding, in_repository, without_bare_query};

fn version_1(name: &str) -> String {
    in_repository(&format!("workbench/tests/formats/1/{name}"))
}

fn version_2(name: &str) -> String {
    in_repository(&format!("workbench/tests/formats/2/{name}"))
}

/// One item of `pinned`, read as the manual describes it.
fn pins_of(item: Value) -> Vec<Value> {
    let Some(lines) = item["deflated"].as_array() else { return vec![item] };
    let packed =
        lines.iter().flat_map(|line| BASE64_STANDARD.decode(line.as_str().unwrap()).unwrap());
    let packed = Vec::from_iter(packed);
    match serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec(&packed).unwrap())
        .unwrap()
    {
        Value::Array(pins) => pins,
        pin => vec![pin],
    }
}

#[test]
fn a_version_1_baseline_is_read_whole() {
    let scratch = Scratch::new();
    let text = std::fs::read_to_string(version_1("baseline.json")).unwrap();
    scratch.write("known.json", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let results = scratch.results(
        0,
        "diff --op url --cases 700 --baseline known.json --accept --peer-cmd",
        &[&without_bare_query()],
    );
    let known = finding(&results, "sigdiff-core", "empty-query");
    assert_eq!((&known["new"], &known["note"]), (&false.into(), &"kept for years".into()));
    let [before, after] = [serde_json::from_str(&text).unwrap(), scratch.json("known.json")];
    assert_eq!(after["sigdiff"], 3);
    for key in ["peer", "note", "witness"] {
        assert_eq!(after["entries"][0][key], before["entries"][0][key], "{key}");
    }
}

#[test]
fn a_version_2_baseline_opens_whole() {
    for name in ["url.json", "signed.json"] {
        let old: Value =
            serde_json::from_str(&std::fs::read_to_string(version_2(name)).unwrap()).unwrap();
        let text = sigdiff::Baseline::load(version_2(name)).unwrap().to_string();
        let new: Value = serde_json::from_str(&text).unwrap();
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let pinned = list(&new["records"]).into_iter().flat_map(|it| list(&it["pinned"]));
        let pins = Vec::from_iter(pinned.flat_map(pins_of));
        for row in list(&old["entries"]) {
            let is_its_entry = |it: &Value| it["behaviour"] == row["behaviour"];
            let entry = list(&new["entries"]).into_iter().find(is_its_entry).unwrap();
            assert!(entry["note"].as_str().unwrap().contains(row["note"].as_str().unwrap()));
            let pin_of = |probe: &Value| {
                let pin = pins.iter().find(|pin| pin["case"] == probe["case"]);
                pin.filter(|pin| pin["was"] == probe["answer"]).cloned()
            };
            assert!(list(&row["probes"]).iter().all(|probe| pin_of(probe).is_some()), "{row}");
            let is_it =
                |it: &Value| ["cause", "reading", "kind"].iter().all(|key| it[key] == row[key]);
            assert!(list(&pin_of(&row["witness"]).unwrap()["shows"]).iter().any(is_it), "{row}");
        }
    }
}

#[test]
fn an_unchanged_peer_is_green_on_version_2_and_one_accept_keeps_every_note() {
    let (scratch, diff) = (Scratch::new(), "diff --peer url --cases 300 --baseline known.json");
    let text = std::fs::read_to_string(version_2("url.json")).unwrap();
    scratch.write("known.json", &text).run(diff, &[]).exits(0).says("run once with --accept");
    scratch.run(diff, &["--accept"]).exits(0);
    let upgraded = scratch.read("known.json");
    let notes =
        text.lines().filter_map(|line| line.split_once("\"note\": \"")?.1.strip_suffix("\","));
    assert!(notes.clone().count() > 30);
    assert_eq!(Vec::from_iter(notes.filter(|note| !upgraded.contains(note))), [""; 0]);
    let results = scratch.results(0, diff, &[]);
    assert_eq!((&results["gate"]["unrecorded"], results.get("warnings")), (&0.into(), None));
}

#[test]
fn a_signer_and_verifier_have_nothing_new_on_version_2_but_in_their_checks() {
    let diff =
        "diff --peer httpsig-hyper --op sign --op verify --cases 60 --json r.json --baseline";
    let scratch = Scratch::new();
    scratch.run(diff, &[&version_2("signed.json")]).says("run once with --accept");
    let results = scratch.json("r.json");
    let new = crate::findings(&results).iter().filter(|finding| finding["new"] == true);
    let of_no_check = Vec::from_iter(
        new.filter(|it| !it["cause"].as_str().is_some_and(|cause| cause.contains(':'))),
    );
    assert!(of_no_check.is_empty(), "{of_no_check:?}");
}

#[test]
fn results_and_vectors_of_the_second_release_are_read_whole() {
    let text = std::fs::read_to_string(version_2("results.json")).unwrap();
    let stored: Value = serde_json::from_str(&text).unwrap();
    let rewritten = Scratch::new().results(1, "report", &[&version_2("results.json")]);
    assert_eq!(
        [&rewritten["findings"], &rewritten["peers"]],
        [&stored["findings"], &stored["peers"]]
    );
    Scratch::new()
        .run("check", &[&version_2("vectors.json")])
        .exits(0)
        .says(" 0 failed, 0 skipped");
}

#[test]
fn version_1_results_are_read_whole() {
    let stored: Value =
        serde_json::from_str(&std::fs::read_to_string(version_1("results.json")).unwrap()).unwrap();
    let mut rewritten = Scratch::new().results(1, "report", &[&version_1("results.json")]);
    rewritten.as_object_mut().unwrap().shift_remove("behaviours");
    assert_eq!(rewritten, stored);
}

#[test]
fn version_1_vectors_are_read_whole() {
    Scratch::new()
        .run("check", &[&version_1("vectors.json")])
        .exits(0)
        .says("3 passed, 0 failed, 0 skipped");
}

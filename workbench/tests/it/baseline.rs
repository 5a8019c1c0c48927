//! `--baseline`, `--accept` and `--fail-on`.

use crate::{REJECT, Scratch, after_core, finding, new_causes, without_bare_query};

const DIFF: &str = "diff --op url --cases 700 --baseline known.json";

fn accepted(peer: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(DIFF, &["--peer-cmd", peer]).exits(2).says("add --accept");
    scratch.run(DIFF, &["--accept", "--peer-cmd", peer]).exits(0);
    scratch
}

#[test]
fn only_something_new_fails() {
    let scratch = accepted(&without_bare_query());
    let renamed = after_core(&format!(
        r#"*'/?","authority'*) {REJECT};; *'"version":'*) l="${{l%%version*}}version\":\"9${{l#*version\":\"}}";;"#
    ));
    assert!(
        scratch.results(0, DIFF, &["--seed", "5", "--peer-cmd", &renamed])["peers"][0]["version"]
            .as_str()
            .unwrap()
            .starts_with('9')
    );

    let worse = after_core(&format!(r#"*'/?","authority'* | *'"authority":"[::'*) {REJECT};;"#));
    assert_eq!(new_causes(&scratch.results(1, DIFF, &["--peer-cmd", &worse])), ["ipv6 rejects"]);
}

#[test]
fn accepting_is_one_pass_and_writes_nothing_of_a_peer_that_cannot_be_used() {
    let scratch = accepted(&format!("echo >> starts; {}", without_bare_query()));
    assert_eq!(scratch.read("starts"), "\n");
    let stored = scratch.read("known.json");
    let broken = after_core(r#"*'"authority":"[::'*) l=nonsense;;"#);
    scratch.run(DIFF, &["--accept", "--peer-cmd", &broken]).exits(3);
    assert_eq!(scratch.read("known.json"), stored);
}

#[test]
fn a_fix_is_green_unless_any_change_is_to_fail() {
    let (scratch, mended) = (accepted(&without_bare_query()), "\"$SIGDIFF\" serve");
    let gate = &scratch.results(0, DIFF, &["--peer-cmd", mended])["gate"];
    let count = |key: &str| gate[key].as_u64().unwrap();
    assert_eq!(count("recorded"), count("unchanged") + count("mended"));
    assert!(count("mended") > 0 && count("changed") + count("unrecorded") == 0, "{gate}");
    scratch.run(DIFF, &["--fail-on", "change", "--peer-cmd", mended]).exits(1).says("--accept");
    scratch.run(DIFF, &["--accept", "--peer-cmd", mended]).exits(0);
    scratch.run(DIFF, &["--fail-on", "change", "--peer-cmd", mended]).exits(0);
    scratch
        .run(DIFF, &["--peer-cmd", &without_bare_query()])
        .exits(1)
        .says("from the right bytes to a refusal, on ");
}

#[test]
fn a_narrow_run_says_how_much_it_leaves_out_and_shards_add_up_to_one_record() {
    let (peer, scratch) = (without_bare_query(), Scratch::new());
    let of = |flags: &str| format!("diff --op url --baseline known.json {flags} --peer-cmd");
    for shard in ["1/2", "2/2"] {
        scratch.run(&of(&format!("--cases 200 --accept --shard {shard}")), &[&peer]).exits(0);
    }
    let gate = |flags| scratch.results(0, &of(flags), &[&peer])["gate"].clone();
    let (whole, narrow) = (gate("--cases 200"), gate("--cases 100"));
    assert_eq!((&whole["unrecorded"], whole.get("unasked")), (&0.into(), None));
    assert_eq!((&narrow["unrecorded"], &narrow["unasked"]), (&0.into(), &200.into()));
    scratch.run(&of("--cases 100"), &[&peer]).says("this run leaves out 200 more");
}

#[test]
fn the_recorded_profile_is_asked_and_one_that_is_withdrawn_is_red() {
    let (scratch, diff) = (Scratch::new(), "diff --op url --cases 100 --baseline known.json");
    let core = "\"$SIGDIFF\" serve";
    scratch.run(diff, &["--profile", "rfc9421", "--accept", "--peer-cmd", core]).exits(0);
    let gate = &scratch.results(0, diff, &["--peer-cmd", core])["gate"];
    assert_eq!([&gate["recorded"], &gate["unrecorded"]], [200, 0]);
    let narrower = format!("{core} | sed -u '1s/\"rfc9421\"/\"adcp-3.0\"/'");
    scratch
        .run(diff, &["--peer-cmd", &narrower])
        .exits(1)
        .says("No longer offers `url` under rfc9421");
    scratch.run(diff, &["--accept", "--peer-cmd", &narrower]).exits(0);
    scratch.run(diff, &["--peer-cmd", &narrower]).exits(0);
}

#[test]
fn another_answer_on_a_known_trait_is_new() {
    let scratch = accepted(&after_core(&format!("*'\"ok\"'*'/'*'^'*) {REJECT};;")));
    let wider = after_core(&format!("*'\"ok\"'*'/'*'^'* | *'\"ok\"'*'e/a<b'*) {REJECT};;"));
    let results = scratch.results(1, DIFF, &["--peer-cmd", &wider]);
    assert_eq!(
        finding(&results, "sigdiff-core", "unsafe-character-in-path")["was"]["ok"]["target_uri"],
        "https://a.example/a<b"
    );
    scratch.run(DIFF, &["--accept", "--peer-cmd", &wider]).exits(0);
    scratch.run(DIFF, &["--peer-cmd", &wider]).exits(0);
}

#[test]
fn accepting_keeps_notes_and_other_entries_and_drops_what_is_fixed() {
    let scratch = accepted(&without_bare_query());
    scratch.write(
        "known.json",
        scratch.read("known.json").replace(r#""note": """#, r#""note": "ticket 12""#),
    );
    let noted = scratch.read("known.json");
    for part in ["--op url", "--op url --shard 2/9", "--op url --profile adcp-3.0 --seed 3"] {
        scratch
            .run(
                &format!("diff --cases 90 --baseline known.json --accept {part} --peer-cmd"),
                &[&without_bare_query()],
            )
            .exits(0);
        assert_eq!(scratch.read("known.json"), noted, "{part}");
    }
    scratch.run("diff --peer sfv --cases 200 --baseline known.json --accept", &[]).exits(0);
    let tokens = "diff --op token --cases 90 --baseline known.json --accept --peer-cmd";
    scratch.run(tokens, &[&without_bare_query()]).exits(0);
    assert!(scratch.read("known.json").contains("ticket 12"));

    scratch
        .run(DIFF, &["--peer-cmd", "\"$SIGDIFF\" serve"])
        .exits(0)
        .says("fixed sigdiff-core: empty-query");
    scratch.run(DIFF, &["--accept", "--peer-cmd", "\"$SIGDIFF\" serve"]).exits(0);
    assert!(
        !scratch.read("known.json").contains("empty-query")
            && scratch.read("known.json").contains("sfv")
    );
}

#[test]
fn a_damaged_or_later_file_is_refused_and_left_alone() {
    let damaged = [
        ("{\n\"sigdiff\":1,\n<<<<<<<", "known.json:3"),
        (r#"{"entries":7,"sigdiff":4}"#, "version 4"),
        ("", "known.json:1"),
        (r#"{"sigdiff":1,"entries":[],"x":1}"#, "`x`"),
    ];
    for (text, expected) in damaged {
        let scratch = Scratch::new();
        scratch.write("known.json", text).run(DIFF, &["--accept"]).exits(2).says(expected);
        assert_eq!(scratch.read("known.json"), text);
    }
}

#[test]
fn an_open_finding_can_be_let_through() {
    let scratch = Scratch::new();
    let open = after_core(&format!(r#"*'"authority":"'*_*'"}}}}') {REJECT};;"#));
    scratch.run("diff --op url --cases 700 --peer-cmd", &[&open]).exits(1);
    scratch.run("diff --op url --cases 700 --fail-on required --peer-cmd", &[&open]).exits(0);
    scratch
        .run("diff --op url --cases 700 --fail-on required --peer-cmd", &[&without_bare_query()])
        .exits(1);
}

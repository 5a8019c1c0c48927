//! `sigdiff fuzz`: what it finds, and the corpus that it keeps.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::{Scratch, after_core, before_core, findings, new_causes};

const URLS: &str = "fuzz --op url --seed 1 --corpus corpus";
const CORE: &str = "\"$SIGDIFF\" serve";

/// No table of the suite has this word.
fn crashing_on_a_word() -> String {
    after_core(r#"*__proto__*) l="$id,\"crash\":\"TypeError\"}";;"#)
}

/// Each file's text, by its path.
fn corpus(scratch: &Scratch) -> BTreeMap<String, String> {
    let files = walkdir::WalkDir::new(scratch.path("corpus")).into_iter().flatten();
    let names = files
        .filter(|it| it.file_type().is_file())
        .map(|it| it.path().strip_prefix(scratch.path("")).unwrap().to_str().unwrap().to_owned());
    names.map(|name| (name.clone(), scratch.read(&name))).collect()
}

#[test]
fn the_core_has_no_finding_in_any_operation() {
    let results = Scratch::new().results(
        0,
        "fuzz --seed 1 --profile rfc9421 --requests 1000 --peer-cmd",
        &[CORE],
    );
    assert!(findings(&results).is_empty(), "{:?}", new_causes(&results));
    let cases = results["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 5);
    assert!(results["peers"][0]["compared"].as_u64() > Some(2000));
}

#[test]
fn a_crash_is_shrunk_kept_for_diff_and_pinned() {
    let (scratch, peer) = (Scratch::new(), crashing_on_a_word());
    let fuzz = format!("{URLS} --requests 3000 --baseline known.json --accept --peer-cmd");
    let results = scratch.results(0, &fuzz, &[&peer]);
    let url = findings(&results)[0]["case"]["url"].as_str().unwrap();
    assert!(url.contains("__proto__") && url.len() < 32, "{url}");

    let replayed = scratch.results(1, "diff --op url --input corpus --peer-cmd", &[&peer]);
    assert_eq!(findings(&replayed)[0]["kind"], "crash");
    let gate = "diff --op url --cases 300 --baseline known.json --fail-on change --peer-cmd";
    scratch.run(gate, &[&peer]).exits(0);
    scratch.run(gate, &[CORE]).exits(1).says("out of date");
}

#[test]
fn a_seed_repeats_a_run_and_merged_corpora_are_minimized() {
    let fuzz = |scratch: &Scratch, flags: &str| {
        scratch.run(&format!("fuzz --op url --corpus corpus {flags} --peer-cmd"), &[CORE]).exits(0);
        corpus(scratch)
    };
    let (scratch, flags) = (Scratch::new(), "--seed 1 --requests 800");
    let first = fuzz(&scratch, flags);
    assert_eq!(first, fuzz(&Scratch::new(), flags));
    assert_eq!(first, fuzz(&scratch, &format!("--seed 2 --requests {}", first.len())));

    let other = fuzz(&Scratch::new(), "--seed 3 --requests 800");
    other.iter().for_each(|(name, text)| _ = scratch.write(name, text));
    let copied = corpus(&scratch);
    let merged = fuzz(&scratch, &format!("--seed 4 --requests {}", copied.len()));
    assert!(merged.keys().all(|name| copied.contains_key(name)));
    assert!((first.len().max(other.len())..copied.len()).contains(&merged.len()));
}

#[test]
fn a_seed_file_stays_and_its_secret_is_not_copied() {
    let scratch = Scratch::new();
    scratch.write("corpus/mine.urls", "https://ann:hunter2@a.example/__proto__\n");
    let fuzz = format!("{URLS} --requests 1 --peer-cmd");
    scratch.run(&fuzz, &[&crashing_on_a_word()]).exits(1);
    let mut files = corpus(&scratch);
    assert!(files.remove("corpus/mine.urls").is_some());
    let kept = Vec::from_iter(files.into_values()).concat();
    assert!(kept.contains("__proto__") && !kept.contains("hunter2"), "{kept}");
}

#[test]
fn diff_sends_a_kept_case_as_it_is() {
    let (scratch, url) = (Scratch::new(), "https://u:p4ss@a.example/");
    let case = serde_json::json!({"sigdiff": 1, "cases": [{"op": "url", "url": url}]});
    scratch.write("corpus/a.fuzz.json", case.to_string());
    scratch
        .run("diff --op url --input corpus --peer-cmd", &[&before_core("*u:p4ss*) : > seen;;")])
        .exits(0);
    assert!(scratch.path("seen").exists());
}

#[test]
fn coverage_keeps_inputs_that_answers_do_not() {
    let peer = after_core(r#"*'"ok"'*) l="${l%?},\"coverage\":[$((${#l} - ${#id}))]}";;"#);
    let size = |peer: &str, warns: bool| {
        let scratch = Scratch::new();
        let run = scratch.run(&format!("{URLS} --requests 400 --cover a --peer-cmd"), &[peer]);
        assert_eq!(run.exits(0).stdout.contains("No peer sent coverage"), warns);
        corpus(&scratch).len()
    };
    assert!(size(&peer, false) > size(CORE, true) + 30);
}

#[test]
fn a_hang_that_does_not_grow_is_reported_as_any_other() {
    let scratch = Scratch::new();
    scratch.write("corpus/mine.urls", "https://a.example/__proto__\n");
    let fuzz = format!("{URLS} --requests 1 --timeout 0.5 --peer-cmd");
    let results = scratch.results(1, &fuzz, &[&before_core("*/__proto__*) sleep 60;;")]);
    assert_eq!(findings(&results)[0]["actual"]["timeout"], "no answer within 500ms");
}

#[test]
fn ctrl_c_leaves_a_report_and_the_corpus() {
    let (scratch, peer) = (Scratch::new(), after_core(r#"'{"id":1500,'*) : > busy;;"#));
    let mut fuzz = scratch.command(&format!("{URLS} --json results.json --peer-cmd"), &[&peer]);
    let mut running = fuzz.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path("busy").exists() && running.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", running.id())]).status().unwrap();
    assert_eq!(running.wait().unwrap().code(), Some(130));
    assert_eq!(scratch.json("results.json")["interrupted"], true);
    assert!(corpus(&scratch).len() > 10);
    scratch.run("diff --op url --input corpus --peer-cmd", &[CORE]).exits(0);
}

#[test]
fn a_wrong_call_is_refused_before_the_run() {
    let scratch = Scratch::new();
    scratch.write("file", "").write("later/a.fuzz.json", "{\"sigdiff\":2,\"cases\":[]}");
    for (flags, words) in [
        ("--corpus file", "file: cannot be made a folder"),
        ("--corpus later", "a.fuzz.json:1: format version 2"),
        ("--baseline known.json --accept", "--accept needs --time or --requests"),
    ] {
        scratch.run(&format!("fuzz --peer url {flags}"), &[]).exits(2).says(words);
    }
}

//! Peers in other processes, well and badly behaved.

use std::io::Write as _;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::{
    REJECT, Scratch, after_core, before_core, finding, findings, new_causes, without_bare_query,
};

const HELLO: &str =
    r#"echo '{"sigdiff":1,"name":"mock","version":"1","ops":["url"],"profiles":["adcp-3.0"]}'"#;
const URLS: &str = "diff --op url --cases 600 --timeout 2 --peer-cmd";

#[test]
fn the_core_as_a_child_agrees_with_itself() {
    let results =
        Scratch::new().results(0, "diff --cases 3000 --peer-cmd", &["\"$SIGDIFF\" serve"]);
    assert!(findings(&results).is_empty() && results["peers"][0]["compared"].as_u64() > Some(8900));
}

#[test]
fn serve_answers_every_line() {
    let mut child = Scratch::new()
        .command("serve", &[])
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let requests = "{\"id\":1,\"op\":\"token\",\"profile\":\"adcp-3.0\",\"token\":\"-_8\",\"x\":0}\r\n\nnonsense\n{\"id\":2,\"op\":\"later\"}";
    child.stdin.take().unwrap().write_all(requests.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let lines: Vec<_> = str::from_utf8(&output.stdout)
        .unwrap()
        .lines()
        .skip(1)
        .map(|line| &line[..line.len().min(28)])
        .collect();
    assert_eq!(
        lines,
        [
            r#"{"id":1,"ok":{"hex":"fbff"}}"#,
            r#"{"id":null,"skip":"line 3 is"#,
            r#"{"id":2,"skip":"unknown op \"#
        ]
    );
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_fault_is_shrunk_through_the_child() {
    let results = Scratch::new().results(1, URLS, &[&without_bare_query()]);
    assert_eq!(new_causes(&results), ["empty-query rejects"]);
    assert_eq!(findings(&results)[0]["case"]["url"], "https://a.example/?");
}

#[test]
fn a_fault_without_a_trait_is_keyed_by_its_part() {
    let scratch = Scratch::new();
    scratch
        .write("urls", "https://www.example.com:8443/a/quiz.html?b=c#d\nhttps://b.example/lazy\n");
    let results = scratch.results(
        1,
        "diff --input urls --peer-cmd",
        &[&after_core(&format!("*example*z*) {REJECT};;"))],
    );
    assert_eq!(new_causes(&results), ["- rejects"]);
    assert_eq!(
        [&findings(&results)[0]["part"], &findings(&results)[0]["case"]["url"]],
        ["path", "https://a.example/z"]
    );
}

#[test]
fn a_fault_in_every_answer_hides_no_other() {
    let adds_a_line_feed =
        format!(r#"*'"base":'*'@path'*) {REJECT};; *'"base":'*) l=${{l%???}}'\n"}}}}';;"#);
    let results = Scratch::new().results(
        1,
        "diff --op base --cases 1400 --peer-cmd",
        &[&after_core(&adds_a_line_feed)],
    );
    let causes = new_causes(&results);
    assert!(
        causes.contains(&"- differs".into())
            && causes.contains(&"covers-path rejects".into())
            && causes.len() <= 3,
        "{causes:?}"
    );
}

#[test]
fn one_wrong_code_is_one_behaviour() {
    let wrong_code = after_core(r#"*'"code"'*) l="$id,\"reject\":\"\",\"code\":\"other\"}";;"#);
    let results = Scratch::new().results(1, URLS, &[&wrong_code]);
    // AdCP has two codes for a Unicode host, so there the finding is open.
    let kinds = findings(&results).iter().map(|it| format!("{} {}", it["kind"], it["standing"]));
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort();
    assert_eq!(kinds, [r#""wrong-code" "open""#, r#""wrong-code" "required""#]);
    assert_eq!(results["behaviours"].as_array().unwrap().len(), 1);
}

#[test]
fn an_input_that_kills_or_hangs_the_peer_is_found_and_the_run_goes_on() {
    for (action, kind) in [("exit 1", "crash"), ("sleep 600", "timeout")] {
        let results = Scratch::new().results(
            1,
            "diff --op url --cases 600 --timeout 0.7 --peer-cmd",
            &[&before_core(&format!("*'/?\"'*) {action};;"))],
        );
        let found = finding(&results, "sigdiff-core", "empty-query");
        assert_eq!([&found["kind"], &found["case"]["url"]], [kind, "https://a.example/?"]);
        assert!(
            findings(&results).len() == 1 && results["peers"][0]["compared"].as_u64() > Some(590)
        );
    }
}

#[test]
fn a_death_that_no_input_repeats_blames_none() {
    let dies_once = before_core("*'/?\"'*) [ -e died ] || { : > died; exit 1; };;");
    Scratch::new().run(URLS, &[&dies_once]).exits(0).says("died or hung 1 time");
}

#[test]
fn an_unusable_peer_is_exit_3_with_its_standard_error() {
    let each_request = |action: &str| format!("{HELLO}; while read -r l; do {action}; done");
    let unusable = [
        ("no-such-command-here".to_owned(), "expected a hello"),
        ("sleep 600".into(), "none came within"),
        ("echo starting; sleep 600".into(), "it sent `starting`"),
        (HELLO.replace(":1,", ":2,"), "protocol version"),
        ("yes | tr -d '\\n'".into(), "longer than"),
        (each_request("echo garbage"), "it sent `garbage`"),
        (each_request(r#"echo '{"id":0,"skip":""}'"#), "its request's id"),
        (each_request("exit 9"), "plainest input"),
        (each_request(":"), "plainest input"),
        (each_request(r#"echo "${l%%,*},\"crash\":\"oops\"}""#), "oops"),
        (each_request(r#"echo "${l%%,*},\"skip\":\"\"}""#), "compared on nothing"),
        (each_request(r#"echo "${l%%,*},\"ok\":{}}""#), "has none of the keys"),
    ];
    for (command, expected) in unusable {
        let command = format!("printf 'last \\033words\\n' >&2; {command}");
        let run = Scratch::new().run(
            "diff --cases 20 --timeout 1 --start-timeout 1.5 --max-line 9999 --peer-cmd",
            &[&command],
        );
        run.exits(3).says(expected).says("| last ⟨U+001B⟩words");
    }
}

#[test]
fn an_interrupted_run_reports_and_leaves_no_child() {
    let scratch = Scratch::new();
    let peer = format!(
        "sleep 600 & echo $! > pid; {}",
        after_core(&format!(r#"*'/?","authority'*) {REJECT};; '{{"id":3000,'*) : > busy;;"#))
    );
    let running = scratch
        .command("diff --op url --time 600 --json results.json --peer-cmd", &[&peer])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !scratch.path("busy").exists() {
        std::thread::sleep(Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", running.id())]).status().unwrap();
    assert_eq!(running.wait_with_output().unwrap().status.code(), Some(130));
    let results = scratch.json("results.json");
    assert_eq!(
        (new_causes(&results), &results["interrupted"]),
        (vec!["empty-query rejects".to_owned()], &true.into())
    );
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", scratch.read("pid").trim()])
        .output()
        .unwrap()
        .stdout;
    assert!(matches!(state.trim_ascii(), [] | [b'Z', ..]));
}

#[test]
fn a_crash_shows_its_trace_once() {
    let crashing = r#""$SIGDIFF" serve | sed -uE 's/,"reject":.*/,"crash":"Oops","trace":"Oops\\n  at peer.js:7"}/'"#;
    let run = Scratch::new().run("diff --op token --cases 100 --peer-cmd", &[crashing]);
    assert_eq!(run.exits(1).stderr.matches("at peer.js:7").count(), 1, "{}", run.stderr);
}

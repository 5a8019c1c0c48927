//! `diff --input`

mod secrets;

use std::fs::File;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::{Scratch, finding, findings, in_repository};

#[test]
fn a_list_reports_causes_and_not_lines() {
    let lines: String =
        (0..1200).map(|number| format!("https://a.example/{number}\\b\r\n")).collect();
    let scratch = Scratch::new();
    scratch.write("urls.txt", format!("\u{feff}# title\r\n\r\nno URL\r\n{lines}"));
    let results = scratch.results(0, "diff --peer url --input urls.txt", &[]);
    assert_eq!((&results["peers"][0]["compared"], findings(&results).len()), (&1201.into(), 1));
    assert_eq!(finding(&results, "url", "backslash-in-path")["count"], 1200);
    assert_eq!(
        scratch.results(0, "diff --peer url --input urls.txt --cases 9", &[])["peers"][0]["compared"],
        1210
    );
}

#[test]
fn a_message_is_compared_as_a_base() {
    let scratch = Scratch::new();
    scratch.write("request.txt", "GET /p HTTP/2\nHost: a.example:443\n");
    let results = scratch.results(0, "diff --input request.txt --params", &["(\"@authority\")"]);
    assert_eq!(finding(&results, "httpsig-hyper", "default-port")["count"], 1);
}

#[test]
fn a_peer_that_offers_only_base_gets_each_url_as_a_request() {
    let scratch = Scratch::new();
    scratch.write("urls", "https://a.example/a?b\nhttps://a.example:443/\nhttps://b.example/\n");
    let results = scratch.results(0, "diff --peer httpsig-hyper --peer url --input urls", &[]);
    let compared = results["peers"].as_array().unwrap().iter().map(|peer| &peer["compared"]);
    assert_eq!(Vec::from_iter(compared), [3, 3]);
    let found = finding(&results, "httpsig-hyper", "default-port");
    assert_eq!((&found["op"], &found["count"]), (&"base".into(), &1.into()));
}

#[test]
fn unreadable_input_is_exit_2() {
    let scratch = Scratch::new();
    scratch
        .write("latin1.txt", b"https://a.example/\nhttps://\xfc.example/\n")
        .write("empty.txt", "# nothing\n")
        .write("bad.http", "GET / HTTP/1.1\nHost a\n");
    for (file, expected) in [
        ("latin1.txt", "latin1.txt:2"),
        ("empty.txt", "no input"),
        ("bad.http", "bad.http:2"),
        ("absent", "absent"),
    ] {
        scratch.run("diff --input", &[file]).exits(2).says(expected);
    }
}

/// What the `url` peer makes of a list: how much it was compared on, and each cause with its count.
fn outcome(results: &Value) -> (Value, Vec<[Value; 2]>) {
    let causes =
        findings(results).iter().map(|found| ["cause", "count"].map(|key| found[key].clone()));
    (results["peers"][0]["compared"].clone(), causes.collect())
}

fn sample(name: &str) -> String {
    in_repository(&format!("workbench/tests/forms/lists/{name}"))
}

#[test]
fn tables_and_paths_give_the_findings_of_the_plain_list() {
    let scratch = Scratch::new();
    let read = |name, flags| {
        outcome(&scratch.results(0, &format!("diff --peer url {flags} --input"), &[&sample(name)]))
    };
    let plain = read("plain.txt", "");
    assert_eq!((&plain.0, plain.1.len()), (&3.into(), 2));
    for name in ["header.csv", "quoted.csv", "second.csv", "tab.tsv"] {
        assert_eq!(read(name, ""), plain, "{name}");
    }
    let table = format!("\u{feff}{}", std::fs::read_to_string(sample("tab.tsv")).unwrap());
    scratch.write("utf16.txt", Vec::from_iter(table.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(outcome(&scratch.results(0, "diff --peer url --input utf16.txt", &[])), plain);
    assert_eq!(read("paths.txt", "--public-url https://seller.example/"), plain);
}

#[test]
fn an_access_log_gives_the_findings_of_its_paths() {
    let (scratch, log) = (Scratch::new(), sample("access.log"));
    let url = |line: &str| format!("https://seller.example{}\n", line.split(' ').nth(6).unwrap());
    scratch
        .write("urls", std::fs::read_to_string(&log).unwrap().lines().map(url).collect::<String>());
    let flags = "diff --peer url --public-url https://seller.example --input";
    let logged = outcome(&scratch.results(0, flags, &[&log]));
    assert_eq!(logged, outcome(&scratch.results(0, flags, &["urls"])));
    assert!(!logged.1.is_empty());
}

#[test]
fn a_list_that_is_not_of_urls_is_exit_2_with_the_mend() {
    for (name, mend) in [
        ("paths.txt", "--public-url"),
        ("access.log", "--public-url"),
        ("noscheme.txt", "no scheme"),
        ("methodurl.txt", "awk"),
        ("log.jsonl", "jq -r"),
        ("indented.txt", "jq -r"),
        ("sitemap.xml", "XML"),
    ] {
        let run = Scratch::new().run("diff --peer url --input", &[&sample(name)]);
        run.exits(2).says(&format!("{name}:1: ")).says(mend);
    }
    Scratch::new().run("diff --public-url seller.example", &[]).exits(2).says("such as https://");
}

#[test]
fn urls_that_are_bad_on_purpose_stay_a_list() {
    let scratch = Scratch::new();
    scratch
        .write("bad.txt", "https://\n/p\na.example\nhttps://a,b;c/\n\"\nhttp:/a\nhttps://a\tb\n");
    scratch.write("paths.urls", "/a\n/b\n");
    for (name, count) in [("bad.txt", 7), ("paths.urls", 2)] {
        let results = scratch.results(0, "diff --peer url --input", &[name]);
        assert_eq!(results["peers"][0]["compared"], count);
    }
}

#[test]
fn standard_input_and_linked_folders_are_read() {
    let scratch = Scratch::new();
    let mut piped = scratch.command("diff --peer url --input - --json piped.json", &[]);
    let status = piped.stdin(File::open(sample("header.csv")).unwrap()).output().unwrap().status;
    assert!(status.success());

    scratch.write("kept/urls.txt", std::fs::read(sample("plain.txt")).unwrap());
    scratch.write("inputs/README.md", "");
    for (target, link) in [("../kept", "linked"), (".", "itself"), ("nowhere", ".#lock")] {
        symlink(target, scratch.path("inputs").join(link)).unwrap();
    }
    let linked = outcome(&scratch.results(0, "diff --peer url --input inputs", &[]));
    assert_eq!((&linked.0, &linked), (&3.into(), &outcome(&scratch.json("piped.json"))));
}

#[test]
fn a_file_too_large_to_hold_is_refused_with_the_limit() {
    let scratch = Scratch::new();
    scratch.write("cases.json", format!("{{\"sigdiff\":1,\"cases\":[{}]}}", " ".repeat(32 << 20)));
    scratch.write("export.har", format!("{{\"log\":[{}]}}", " ".repeat(32 << 20)));
    scratch.write("head.http", format!("GET / HTTP/1.1\nHost: a\n{}", "a:b\n".repeat(600_000)));
    scratch.write("response.http", "HTTP/1.1 200 OK\n");
    for (command, limit) in [
        ("check cases.json", "32 MiB"),
        ("diff --input cases.json", "32 MiB"),
        ("verify export.har", "32 MiB"),
        ("diff --baseline /dev/zero", "64 MiB"),
        ("report /dev/zero", "64 MiB"),
        ("diff --input head.http", "2 MiB"),
        ("diff --input response.http --request head.http", "2 MiB"),
    ] {
        scratch.run(command, &[]).exits(2).says(&format!("the limit of {limit}"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_case_file_past_the_limit_is_refused_before_it_is_parsed() {
    let scratch = Scratch::new();
    scratch
        .write("cases.json", format!("{{\"sigdiff\":1,\"cases\":[{}0]}}", "0,".repeat(17 << 20)));
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "ulimit -v 1000000; exec \"$0\" check cases.json", crate::BINARY]);
    assert_eq!(capped.current_dir(scratch.path("")).output().unwrap().status.code(), Some(2));
}

#[test]
fn a_misspelled_key_fails_the_check_with_its_line() {
    let cases = |case: &str| {
        format!(
            "{{\"sigdiff\":1,\"cases\":[\n{{\"op\":\"url\",\"url\":\"https://a.example/\",{case}}}]}}"
        )
    };
    let vector =
        r#"{"name":"n","input_url":"https://a/","expected_authority":"a","expectedTargetUri":""}"#;
    for (file, key) in [
        (cases(r#""expected":{"reject":""}"#), "expected"),
        (cases(r#""answer":{"reject":""}"#), "answer"),
        (cases(r#""expect":{"ok":{"authority":"a.example","targetUri":""}}"#), "targetUri"),
        (cases(r#""Profile":"rfc9421","expect":{"ok":{"authority":"a.example"}}"#), "Profile"),
        (format!("{{\"version\":\"3.0\",\"cases\":[\n{vector}]}}"), "expectedTargetUri"),
    ] {
        let run = Scratch::new().write("v.json", file).run("check v.json", &[]);
        run.exits(2).says(&format!("v.json:2: nothing reads the key `{key}`"));
    }
    let remarked = cases(r#""ticket":7,"expect":{"ok":{"authority":"a.example"}}"#);
    Scratch::new().write("v.json", remarked).run("check v.json", &[]).exits(0).says("1 passed");
}

//! `--html`, `--junit` and `--vectors`. The page is also opened in a browser, by `.ci/run`.

use crate::{Scratch, findings, in_repository};

#[test]
fn hostile_text_stays_text() {
    let scratch = Scratch::new();
    let peer = format!("sh '{}'", in_repository("workbench/tests/hostile-peer.sh"));
    let run = scratch.run(
        "diff --cases 300 --all --html r.html --junit r.xml --json r.json --peer-cmd",
        &[&peer],
    );
    run.exits(1);
    let (html, xml) = (scratch.read("r.html"), scratch.read("r.xml"));
    for report in [&run.stdout, &html, &xml] {
        assert!(!report.contains(['\x1b', '\u{202e}', '\0']) && report.contains("⟨U+202E⟩"));
    }
    assert!(!html.contains("<img") && html.matches("<script").count() == 1);

    let document = roxmltree::Document::parse(&xml).unwrap();
    let count = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).count();
    let found = findings(&scratch.json("r.json")).len();
    assert_eq!((count("testcase"), count("failure")), (found, found));
    assert!(
        document
            .descendants()
            .any(|node| node.attribute("name").is_some_and(|name| name.contains("]]><img")))
    );
}

#[test]
fn the_page_says_which_recorded_answers_changed() {
    let scratch = Scratch::new();
    let words = "diff --op url --cases 300 --baseline b.json --html r.html";
    scratch.run(words, &["--accept", "--peer-cmd", &crate::before_core("")]).exits(0);
    let run = scratch.run(words, &["--peer-cmd", &crate::without_bare_query()]);
    let gate = run.exits(1).stdout.lines().find(|line| line.starts_with("Recorded answers"));
    let page = scratch.read("r.html");
    assert!(page.contains(gate.unwrap()));
    assert!(page.contains("<b>Changed</b> from the right bytes to a refusal, on "));
}

#[test]
fn a_known_finding_is_a_passing_test() {
    let scratch = Scratch::new();
    scratch.run("diff --peer sfv --cases 300 --junit r.xml", &[]).exits(0);
    assert!(
        scratch.read("r.xml").contains("<testcase name=\"base64url-symbol\"")
            && !scratch.read("r.xml").contains("<failure")
    );
}

#[test]
fn every_printed_command_reproduces_its_finding() {
    let scratch = Scratch::new();
    let run = scratch
        .run("diff --peer url --peer recipe-discard --peer httpsig-hyper --cases 900 --all", &[]);
    let commands: Vec<_> =
        run.stdout.lines().filter_map(|line| line.strip_prefix("  $ sigdiff")).collect();
    assert!(commands.len() > 50);
    for command in commands.into_iter().step_by(3) {
        let output = std::process::Command::new("sh")
            .args(["-c", &format!("\"$0\"{command}"), crate::BINARY])
            .output()
            .unwrap();
        assert!(
            String::from_utf8(output.stdout).unwrap().contains("differs from the core"),
            "{command}"
        );
    }
}

#[test]
fn exported_vectors_pass_on_the_core_and_fail_on_their_peer() {
    let scratch = Scratch::new();
    for peer in ["url", "sfv", "httpsig-hyper"] {
        scratch
            .run(&format!("diff --peer {peer} --cases 1500 --vectors {peer}.json"), &[])
            .exits(0);
        scratch
            .run(&format!("check {peer}.json"), &[])
            .exits(0)
            .says(" passed, 0 failed, 0 skipped");
        scratch.run(&format!("check {peer}.json --peer {peer}"), &[]).exits(1).says("\n0 passed, ");
    }
    let urls = scratch.json("url.json");
    let has = |list: &str, name: &str| {
        urls[list]
            .as_array()
            .unwrap()
            .iter()
            .any(|case| case["name"] == name && case["input_url"].is_string())
    };
    assert!(
        has("cases", "apostrophe-in-query")
            && has("open_cases", "backslash-in-path")
            && !has("cases", "backslash-in-path")
    );

    scratch.run("diff --peer url --peer sfv --cases 1500 --vectors both.json", &[]).exits(0);
    scratch.run("check both.json --peer sfv", &[]).exits(1);
}

#[test]
fn an_unwritable_path_fails_before_the_run() {
    let scratch = Scratch::new();
    scratch.write("urls", "https://a.example/");
    for flags in [
        "--html absent/r.html",
        "--junit .",
        "--json urls --input urls",
        "--json r --vectors r",
        "--accept --baseline absent/b.json",
    ] {
        scratch.run(&format!("diff {flags} --peer-cmd"), &[": > started"]).exits(2);
        assert!(!scratch.path("started").exists(), "{flags}");
    }
}

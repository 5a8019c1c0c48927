//! `diff --input`

use crate::{Scratch, finding, findings};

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

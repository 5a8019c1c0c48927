use serde_json::json;

use super::*;
use crate::http::{Body, field};

const WIRE: &str =
    "PUT /p?q=1 HTTP/1.1\nHost: a.example\nSignature: s=:AA==:\nContent-Length: 7\n\n{\n\"a\"\n}";
const BODY: &str = "{\n\"a\"\n}";

fn signed(text: &str) -> Vec<Saved> {
    let all = read(text.as_bytes(), "https").unwrap_or_else(|fault| panic!("{fault:?} in {text}"));
    all.into_iter().filter(Saved::is_signed).collect()
}

#[test]
fn each_form_gives_the_same_request() {
    let each_line = |prefix: &str| {
        WIRE.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned() + "\n").collect()
    };
    let headers = json!({"Signature": ["s=:AA==:"], "content-length": 7});
    let forms: Vec<String> = vec![
        format!("\u{feff}My request\r\n\r\n{}\r\n", WIRE.replace('\n', "\r\n")),
        format!("It fails:\n```json\n{{\"error\": 1}}\n```\n  ```http\n{}  ```\nWhy?", each_line("  ")),
        format!("It answers {{\"error\": 1}} to:\n{WIRE}"),
        each_line("> "),
        each_line("app-1  | "),
        each_line("2026-01-01T00:00:01Z ").replacen("01Z Sig", "02Z Sig", 1),
        format!("DEBUG sent: {WIRE}\nDEBUG done\n"),
        format!("GET / HTTP/1.1\nHost: b\n\n{WIRE}HTTP/1.1 401 Unauthorized\n\nno"),
        "### Buy\nPUT https://a.example/p?q=1\nSignature: s=:AA==:\n\n{\n\"a\"\n}\n\n###\nGET /\nHost: b\n".into(),
        "PUT /p?q=1 HTTP/1.1\nHost: a.example\nSignature: s=:AA==:\nTransfer-Encoding: chunked\n\n2\n{\n\n5\n\"a\"\n}\n0\n\n".into(),
        "$ curl -sSXPUT -o out 'https://a.example/p?q=1' \\\r\n -H 'Signature: s=:AA==:' --data-raw $'{\\n\"a\"\\n}' | jq".into(),
        "curl --request PUT --url https://10.0.0.1/p?q=1 -H Host:a.example -H \"Signature: s=:AA==:\" -d '{\n\"a\"\n}'\nok".into(),
        format!(":authority\na.example\n:method\nPUT\n:path\n/p?q=1\nsignature\ns=:AA==:\n\n{BODY}"),
        format!("Request URL: https://a.example/p?q=1\nRequest Method: PUT\n\nRequest Headers\nSignature: s=:AA==:\n\n{BODY}"),
        format!("up\n1 INFO {}\n", json!({"request": {"method": "PUT", "host": "a.example", "uri": "/p?q=1", "headers": headers, "body": BODY}})),
        format!("{:#}", json!([{"method": "PUT", "url": "https://a.example/p?q=1", "headers": [["signature", "s=:AA==:"]], "postData": {"mimeType": "", "text": BODY}}])),
    ];
    for form in forms {
        let [Saved { message, body: Body::Whole(spellings), .. }] = &signed(&form)[..] else {
            panic!("{form}")
        };
        assert_eq!(
            json!([message.method, message.url, message.target, field(message, "signature")]),
            json!(["PUT", "https://a.example/p?q=1", null, "s=:AA==:"]),
            "{form}"
        );
        assert_eq!(spellings[0], BODY.as_bytes(), "{form}");
    }
}

#[test]
fn a_body_that_is_not_all_there_is_not_guessed() {
    let head = WIRE.strip_suffix(BODY).unwrap();
    for (text, body) in [
        (head.into(), Body::Missing),
        (format!("{head}HTTP/1.1 200 OK\n"), Body::Missing),
        (format!("{head}{{\n"), Body::CutShort),
        (format!("{}{{\"a...\n", head.replace("Content-Length: 7\n", "")), Body::CutShort),
        (head.replace(": 7", ": 0"), Body::exact("")),
        ("curl https://a.example -H 'Signature: s' -d @body.json".into(), Body::Missing),
        (
            json!({"status": 200, "headers": {"signature": "s"}, "body": {"a": 1}}).to_string(),
            Body::Missing,
        ),
    ] {
        assert_eq!(signed(&text)[0].body, body, "{text}");
    }
}

#[test]
fn a_fault_names_its_line_in_the_file() {
    let huge = format!("GET / HTTP/1.1\nHost: a\nA: {}", "a".repeat(2 << 20));
    for (text, line, cause) in [
        ("title\n```\nGET / HTTP/1.1\nHost: a\nwhat\n```", 5, "expected a field line"),
        ("* Trying\n> GET / HTTP/1.1\n* note\n> what\n", 4, "expected a field line"),
        ("\ncurl 'https://a.example", 2, "never closed"),
        ("curl ^\"https://a.example^\" ^\n", 1, "Windows"),
        ("{\"a\":\n1,", 2, "malformed or cut short"),
        ("{\"a\":1}", 1, "no object"),
        (":method: GET\n", 1, "lacks `:method` or `:path`"),
        ("hello", 1, "expected a request line"),
        (&huge, 3, "2 MiB"),
    ] {
        let fault = read(text.as_bytes(), "https").unwrap_err();
        assert!(fault.0 == line && fault.1.contains(cause), "{fault:?} for {line}: {cause}");
    }
}

#[test]
fn each_message_knows_its_line() {
    let text =
        format!("# two\n```\n{WIRE}\n\n{WIRE}\n```\n```\ncurl a.example -H Signature:s\n```");
    assert_eq!(Vec::from_iter(signed(&text).iter().map(|saved| saved.line)), [3, 12, 22]);
}

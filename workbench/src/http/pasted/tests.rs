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
        format!("DEBUG sent: {WIRE}\n"),
        format!("GET / HTTP/1.1\nHost: b\n\n{WIRE}HTTP/1.1 401 Unauthorized\n\nno"),
        "### Buy\nPUT https://a.example/p?q=1\nSignature: s=:AA==:\n\n{\n\"a\"\n}\n\n###\nGET /\nHost: b\n".into(),
        "PUT /p?q=1 HTTP/1.1\nHost: a.example\nSignature: s=:AA==:\nTransfer-Encoding: chunked\n\n2\n{\n\n5\n\"a\"\n}\n0\n\n".into(),
        "$ curl -sSXPUT -o out 'https://a.example/p?q=1' \\\r\n -H 'Signature: s=:AA==:' --data-raw $'{\\n\"a\"\\n}' | jq".into(),
        "curl --request PUT --url https://10.0.0.1/p?q=1 -H Host:a.example -H \"Signature: s=:AA==:\" -d '{\n\"a\"\n}'\nok".into(),
        "C:\\shop>curl ^\"https://a.example/p?q=1^\" -X PUT ^\r\n -H ^\"Signature: s=:AA==:^\" -d ^\"^{^\r\n\r\n^\\^\"a^\\^\"^\r\n\r\n^}^\"".into(),
        "root@box:~# curl -X PUT https://a.example/x/../p --url-query q=1 -H 'Signature: s=:AA==:' --json '{\r\n\"a\"\r\n}' 2>&1".into(),
        WIRE.replace("s=:AA", "s=:\\\n  AA"),
        format!("NOTE: '\\\\' line wrapping per RFC 8792\n\n{}", WIRE.replace("\"a", "\"\\\n  \\a")),
        json!({"httpMethod": "PUT", "path": "/", "requestContext": {"path": "/p"}, "queryStringParameters": {"q": "1"}, "multiValueHeaders": null, "headers": {"Host": "a.example", "Signature": "s=:AA==:"}, "body": BODY}).to_string(),
        json!({"rawPath": "/p", "rawQueryString": "q=1", "requestContext": {"domainName": "a.example", "http": {"method": "PUT"}}, "headers": headers, "body": "ewoiYSIKfQ==", "isBase64Encoded": true}).to_string(),
        json!({"Records": [{"cf": {"request": {"method": "PUT", "uri": "/p", "querystring": "q=1", "headers": {"host": [{"key": "Host", "value": "a.example"}], "signature": [{"value": "s=:AA==:"}]}, "body": {"inputTruncated": false, "encoding": "text", "data": BODY}}}}]}).to_string(),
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
        (
            "# title\nInvoke-WebRequest -Uri https://a.example `\n-Headers @{\n\"a\"=\"b\"}",
            2,
            "PowerShell",
        ),
        ("PS C:\\> curl.exe -H 'a: b' https://a.example", 1, "PowerShell"),
        (
            "await fetch(\"https://a.example\", {\n\"headers\": {\n\"signature\": \"s\"}})",
            1,
            "`fetch()`",
        ),
        (
            "Sent:\nHost: a\nSignature-Input: s=(\"@path\")\nSignature: s=:AA==:",
            2,
            "covers `@path`",
        ),
        ("Signature: keyId=\"k\",headers=\"(request-target) date\"", 1, "no start line"),
        ("curl --digest -u a:b a.example", 1, "`--digest` changes"),
        ("curl --frobnicate a.example", 1, "`--frobnicate`"),
        ("curl a.example -H", 1, "lacks its value"),
        ("curl a.example -H @fields.txt", 1, "from a file"),
        ("curl a.example b.example", 1, "several words"),
        ("curl 'a.example/[1-3]'", 1, "--globoff"),
        ("curl a.example -H 'Signature-Input: s=(\"user-agent\")'", 1, "covers `User-Agent`"),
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

#[test]
fn utf16_is_read_as_its_text() {
    let bytes = Vec::from_iter(format!("\u{feff}{WIRE}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read(&bytes, "https"), Ok(signed(WIRE)));
}

#[test]
fn a_query_that_is_an_object_is_rebuilt_and_marked() {
    let event = |mut more: serde_json::Value| {
        more["method"] = "GET".into();
        more["headers"] = json!({"host": "h", "signature": "s"});
        let saved = signed(&more.to_string()).remove(0);
        (saved.message.url.unwrap(), saved.capture.is_query_rebuilt)
    };
    for (json, url, is_rebuilt) in [
        (
            json!({"path": "/p", "query": {"a": ["1", 2], "b c": "d@e", "f": {"g": true}}}),
            "/p?a=1&a=2&b%20c=d%40e&f%5Bg%5D=true",
            true,
        ),
        (
            json!({"path": "/p", "queryStringParameters": {"a": "2"}, "multiValueQueryStringParameters": {"a": ["1", "2"]}}),
            "/p?a=1&a=2",
            true,
        ),
        (
            json!({"path": "/p", "queryStringParameters": {"a": "%2f"}, "requestContext": {"elb": {}}}),
            "/p?a=%2f",
            true,
        ),
        (json!({"url": "/p?a=%31", "query": {"a": "1"}}), "/p?a=%31", false),
        (json!({"path": "/p", "query": {}}), "/p", false),
    ] {
        assert_eq!(event(json), (format!("https://h{url}"), is_rebuilt));
    }
}

#[test]
fn split_cookies_are_joined_and_the_scheme_is_the_captures() {
    let pairs = [
        (":scheme", "http"),
        (":authority", "h"),
        ("cookie", "a=1"),
        ("signature", "s"),
        ("cookie", "b=2"),
    ];
    let listed: String = pairs.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    for text in [
        json!({"method": "GET", "url": "/", "headers": pairs}).to_string(),
        json!({"method": "GET", "rawPath": "/", "cookies": ["a=1", "b=2"], "headers": [pairs[0], pairs[1], pairs[3]]}).to_string(),
        format!(":method: GET\n:path: /\n{listed}"),
        format!("GET / HTTP/2\n{}", listed.replace("cookie: a=1\n", "").replace("b=2", "a=1; b=2")),
    ] {
        let message = signed(&text).remove(0).message;
        assert_eq!(json!([message.url, field(&message, "cookie")]), json!(["http://h/", "a=1; b=2"]), "{text}");
    }
}

#[test]
fn fields_alone_are_read_if_they_hold_all_that_is_covered() {
    for host in ["Host: h\n  ", ""] {
        let text = format!("Headers:\n  {host}Signature-Input: s=(\"a\")\n  A: b\n\n  {{\"c\":1}}");
        let saved = signed(&text).remove(0);
        assert_eq!((field(&saved.message, "a").as_deref(), saved.line), (Some("b"), 2));
        assert_eq!(field(&saved.message, "host").is_some(), !host.is_empty());
        assert_eq!(saved.body.bytes(), Some(&b"{\"c\":1}"[..]));
    }
}

#[test]
fn a_capture_has_its_own_time_and_never_the_senders() {
    let (iso, date) = ("2026-09-21T14:13:20Z", "Date: Mon, 21 Sep 2026 14:13:20 GMT");
    let request = json!({"method": "GET", "url": "https://h/", "headers": {"signature": "s"}});
    let mut event = request.clone();
    event["requestContext"] = json!({"timeEpoch": 1_790_000_000_123_u64});
    for text in [
        json!({"log": {"entries": [{"startedDateTime": iso, "time": 41.5, "request": request}]}})
            .to_string(),
        json!({"ts": 1_790_000_000.5, "request": request}).to_string(),
        event.to_string(),
        format!("{iso} INFO {request}"),
        format!("{iso} DEBUG sent: {WIRE}"),
        format!("{WIRE}\nHTTP/1.1 401 No\n{date}\n"),
    ] {
        assert_eq!(signed(&text)[0].capture.time, Some(1_790_000_000), "{text}");
    }
    for text in [
        WIRE.replace("Host", &format!("{date}\nHost")),
        format!("{WIRE}\nHTTP/1.1 200 OK\nAge: 9\n{date}\n"),
    ] {
        assert_eq!(signed(&text)[0].capture.time, None, "{text}");
    }
}

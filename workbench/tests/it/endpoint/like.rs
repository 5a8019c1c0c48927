//! `--like` and `--signing-key`. Real services are tested with them by `cargo xtask services`.

use std::sync::Arc;

use sigdiff::internal::{Algorithm, TestKey};

use super::*;
use crate::findings;

const BODY: &str = r#"{"seat":"hunter2"}"#;
const ORDER: &str = r#"POST /api/orders?session=hunter3 HTTP/1.1
Host: shop.example
Authorization: Bearer hunter4
Content-Type: application/json
Content-Digest: sha-512=:AAAA:
Idempotency-Key: 0b6f3a52-7c1e-4d0a-9a41-5e2d8c7b1f93
Signature-Input: own=("@method" "@target-uri" "authorization" "content-digest" "idempotency-key");created=1700000000;expires=1700000060;nonce="1234567890123456";keyid="hunter5";app="hunter6"
Signature: own=:AAAA:

{"seat":"hunter2"}"#;
const USER: &str = r#"curl https://shop.example/api/users/ann -H 'Signature: own=:AAAA:' \
  -H 'Signature-Input: own=("@method" "@authority" "@path" "@query");created=1700000000;keyid="hunter5"'"#;

/// A folder with both requests and a key, and a shop that trusts only that key.
fn shop(change: fn(&mut Message)) -> (Scratch, Mock) {
    // Neither of the test keys: the checks sign with the second as a stranger.
    let key = std::fs::read_to_string(crate::in_repository("workbench/tests/tls/client-key.pem"));
    let scratch = Scratch::new();
    scratch.write("order", ORDER).write("user", USER).write("key", key.unwrap());
    let handler = move |mut request: Message, behind: &mut Behind| {
        let route = format!("{} {}", request.start[0], request.target().split('?').next().unwrap());
        let user = route.strip_prefix("GET /api/users/").filter(|name| !name.contains('/'));
        change(&mut request);
        Reply::Status(match (user, behind.status(&request)) {
            (None, _) if route != "POST /api/orders" => 404,
            (None, 200) if request.body != BODY.as_bytes() => 422,
            (Some(name), 200) if name != "ann" => 404,
            (_, status) => status,
        })
    };
    let mock =
        Mock::with(None, &format!("--key {}", scratch.path("key").display()), Arc::new(handler));
    (scratch, mock)
}

fn words(mock: &Mock, flags: &str) -> String {
    format!("diff --signing-key key --endpoint {} {flags}", mock.url)
}

#[test]
fn cases_keep_the_saved_request_and_no_output_holds_its_values() {
    let (scratch, mock) = shop(|request| request.set("Host", "127.0.0.1"));
    let flags = "--like order --cases 200 --json json --html html --baseline known --accept";
    let run = scratch.run(&words(&mock, flags), &[]);
    run.exits(0).says("Drops the port");
    for text in ["json", "html", "known"]
        .map(|it| scratch.read(it))
        .iter()
        .chain([&run.stdout, &run.stderr])
    {
        assert!(!text.contains("hunter") && !text.contains("PRIVATE"), "{text}");
    }
    assert_eq!(sent(&mock, |it| it.start[0].clone()), ["GET", "POST"]);
    let (seen, key) = (
        mock.seen.lock().unwrap(),
        regex::Regex::new(
            r#"^own=\("@method" "@target-uri" "authorization" "content-digest" "idempotency-key"\);created=(\d+);expires=(\d+);nonce="\d{16}";keyid="hunter5";app="hunter6"$"#,
        ),
    );
    let times =
        key.unwrap().captures(seen[0].field("signature-input").unwrap()).unwrap().extract().1;
    let [created, expires] = times.map(|time| time.parse::<u64>().unwrap());
    assert!(created > 1_700_000_060 && expires == created + 60);
    let is_kept = |it: &&Message| {
        it.target().starts_with("/api/orders?session=hunter3")
            && it.field("authorization") == Some("Bearer hunter4")
            && it.body == BODY.as_bytes()
    };
    assert!(seen.iter().filter(is_kept).count() * 10 > seen.len() * 8);
    let keys = std::collections::HashSet::<_>::from_iter(
        seen.iter().map(|it| it.field("idempotency-key")),
    );
    assert!(
        keys.len() * 10 > seen.len() * 8 && keys.iter().flatten().all(|key| !ORDER.contains(key))
    );
}

#[test]
fn the_checks_of_a_route_fit_in_150_requests() {
    let (scratch, mock) = shop(|_| {});
    let results = scratch.results(0, &words(&mock, "--like order --max-requests 150"), &[]);
    let unbounded = scratch.results(0, &words(&mock, "--like order --cases 10"), &[]);
    assert_eq!(checks(&results, "passed"), checks(&unbounded, "passed"));
    assert!(checks(&results, "passed").len() >= 10 && findings(&results).is_empty(), "{results}");
}

#[test]
fn the_last_segment_of_a_get_is_varied() {
    let flags = "--like user --like order --cases 300";
    let (scratch, healthy) = shop(|_| {});
    assert!(findings(&scratch.results(0, &words(&healthy, flags), &[])).is_empty());
    let (_, decoding) = shop(|request| request.start[1] = request.target().replace("%40", "@"));
    let results = scratch.results(1, &words(&decoding, flags), &[]);
    let is_named = |finding: &Value| finding["case"].to_string().contains("/api/users/%40");
    assert!(findings(&results).iter().any(is_named), "{results}");
    assert_eq!(checks(&results, "failed"), ["accepts-more"]);
}

#[test]
fn a_saved_get_is_sent_no_field_of_a_body_and_no_type_that_it_cannot_know() {
    let (scratch, mock) = shop(|_| {});
    scratch.results(0, &words(&mock, "--like user --cases 100"), &[]);
    for request in mock.seen.lock().unwrap().iter() {
        let inputs = request.field("signature-input").unwrap_or_default();
        assert!(
            request.field("content-digest").is_none() && !inputs.contains("\"x-dict\";sf"),
            "{request:?}"
        );
    }
}

#[test]
fn the_profile_that_a_saved_request_shows_is_the_runs() {
    let (scratch, _) = shop(|_| {});
    scratch.write(
        "bot",
        USER.replace(
            "created=1700000000",
            r#"created=1700000000;expires=1700000060;tag="web-bot-auth""#,
        ),
    );
    let mock = Mock::start(|_, _| Reply::Status(200));
    scratch.run(&words(&mock, "--like bot --max-requests 20"), &[]);
    assert_eq!(sent(&mock, |it| it.field("sigdiff-profile").unwrap().into()), ["web-bot-auth"]);
}

#[test]
fn another_saved_request_is_red_until_it_is_accepted() {
    let (scratch, mock) = shop(|_| {});
    let words = words(&mock, "--like order --cases 20 --baseline known");
    scratch.run(&words, &["--accept"]).exits(0);
    scratch.write("order", ORDER.replace("hunter4", "hunter7").replace("17000", "17001"));
    scratch.run(&words, &[]).exits(0);
    scratch.write("order", ORDER.replace(" \"authorization\"", ""));
    scratch.run(&words, &[]).exits(1).says("--accept");
}

#[test]
fn a_refusal_is_quoted_without_the_saved_values() {
    let (scratch, _) = shop(|_| {});
    let mock = Mock::start(|request, _| {
        let echo = [request.target(), request.field("authorization").unwrap_or_default(), BODY];
        Reply::Whole(Message::response(
            401,
            "A: b",
            &format!("unknown key hunter5 {}", echo.join(" ").replace("Bearer", "")),
        ))
    });
    let run = scratch.run(&format!("diff --like order --endpoint {}", mock.url), &[]);
    run.exits(3).says("POST /api/orders gets 401 `unknown key").says("Give --signing-key");
    assert!(!run.stderr.contains("hunter"), "{}", run.stderr);
}

#[test]
fn a_file_that_cannot_be_followed_sends_nothing() {
    let (scratch, mock) = shop(|_| {});
    scratch.write("public", TestKey::of(Algorithm::Ed25519).public_pem().unwrap());
    scratch.write("cut", ORDER.replace(BODY, ""));
    scratch.write("lacking", ORDER.replace("Authorization:", "X:"));
    scratch.write("stranger", USER.replace("hunter5", "other"));
    for (flags, said) in [
        ("--like cut", "cut:1: its body is missing"),
        ("--like lacking", "covers \"authorization\", which it lacks"),
        ("--like order --like stranger", "stranger:1: its keyid"),
        ("--like order --method GET", "no request of a method"),
        ("--like order --signing-key public", "public: there is no key to sign with"),
        ("--signing-key key --alg ed25519", "does not sign with ed25519"),
    ] {
        let run = scratch.run(&format!("diff {flags} --endpoint {}", mock.url), &[]);
        assert!(!run.exits(2).says(said).stderr.contains("hunter"));
    }
    assert!(mock.seen.lock().unwrap().is_empty());
}

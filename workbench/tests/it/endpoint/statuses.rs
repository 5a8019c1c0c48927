//! What a status means is learned from controls.

use super::*;
use crate::findings;

fn path(request: &Message) -> &str {
    request.target().split('?').next().unwrap()
}

#[test]
fn a_status_counts_only_where_a_broken_signature_gets_another() {
    let run = |is_routed_first: bool| {
        let mock = Mock::start(move |request, behind| {
            Reply::Status(match behind.status(&request) {
                status if path(&request) == "/" || (status != 200 && !is_routed_first) => status,
                _ => 404,
            })
        });
        diff(0, &mock.url, "")
    };
    let (routed_first, checked_first) = (run(true), run(false));
    assert!(compared(&routed_first) + 20 < compared(&checked_first));
    let skips = &routed_first["peers"][0]["skips"];
    assert!(skips["it gets 404 with a broken signature too"].as_u64() > Some(20), "{skips}");
}

#[test]
fn any_status_may_be_the_refusal_and_any_other_the_applications() {
    for (valid, broken) in [(400, 401), (422, 400), (200, 404), (204, 302), (404, 403)] {
        let mock = Mock::start(move |request, behind| {
            Reply::Status(if behind.status(&request) == 200 { valid } else { broken })
        });
        let results = diff(0, &mock.url, "--cases 100");
        assert!(findings(&results).is_empty(), "{valid} {broken}: {results}");
        assert!(checks(&results, "passed").contains(&"bad-signature"), "{valid} {broken}");
    }
}

#[test]
fn the_applications_403_is_told_from_the_checks_by_its_words() {
    let mock = Mock::start(|request, behind| {
        let refusal = |words| Reply::Whole(Message::response(403, "A: b", words));
        match behind.status(&request) {
            200 if request.target().contains('%') => refusal("not yours"),
            200 => Reply::Status(200),
            _ => refusal("bad signature"),
        }
    });
    // An answer to HEAD has no words.
    assert!(findings(&diff(0, &mock.url, "--cases 100 --method GET --method POST")).is_empty());
}

#[test]
fn a_400_for_a_digest_or_a_time_is_a_refusal() {
    let mock = Mock::start(|request, behind| {
        let answer = behind.answer(&request);
        let is_after = String::from_utf8_lossy(&answer.body).contains(r#""signed_base":""#);
        Reply::Status(match answer.start[1].parse().unwrap() {
            401 if is_after => 400,
            status => status,
        })
    });
    let results = diff(0, &mock.url, "--cases 100");
    let passed = checks(&results, "passed");
    assert!(passed.contains(&"changed-body") && passed.contains(&"expired"), "{passed:?}");
}

#[test]
fn a_route_or_method_without_a_check_fails_bad_signature_and_is_named() {
    type IsOpen = fn(&Message) -> bool;
    let servers: [(IsOpen, _, _); 3] = [
        (|it| it.start[0] == "DELETE", "--method GET --method DELETE", "DELETE /"),
        (|it| path(it) != "/", "", "GET /sigdiff/below"),
        (|it| path(it).starts_with("//"), "--cases 1000", "GET //"),
    ];
    for (is_open, flags, name) in servers {
        let mock = Mock::start(move |request, behind| match is_open(&request) {
            true => Reply::Status(200),
            false => faithful(request, behind),
        });
        let results = diff(1, &mock.url, flags);
        assert!(checks(&results, "failed").contains(&"bad-signature"), "{name}");
        assert!(results.to_string().contains(name), "{name}: {}", results["checks"]);
    }
}

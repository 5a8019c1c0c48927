//! Nothing passes unless the server was alive from the first request to the last.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::findings;

/// From request `from` on, it answers `status`.
fn failing(from: usize, status: u16) -> Mock {
    let count = AtomicUsize::new(1);
    Mock::start(move |request, behind| match count.fetch_add(1, Ordering::Relaxed) < from {
        true => faithful(request, behind),
        false => Reply::Status(status),
    })
}

#[test]
fn a_control_that_stops_passing_is_exit_3_and_writes_nothing() {
    let words = "diff --cases 100 --baseline known --accept --endpoint";
    let healthy = Mock::start(faithful);
    Scratch::new().run(words, &[&healthy.url]).exits(0);
    let last = healthy.seen.lock().unwrap().len();
    for (from, status) in [(61, 502), (61, 401), (61, 404), (last, 401)] {
        let (mock, scratch) = (failing(from, status), Scratch::new());
        scratch.run(words, &[&mock.url]).exits(3).says(&format!("gets {status}"));
        assert!(!scratch.path("known").exists());
    }
}

#[test]
fn a_server_that_fails_on_every_valid_request_is_exit_3() {
    let mock = Mock::start(|request, behind| {
        Reply::Status(if behind.status(&request) == 200 { 500 } else { 401 })
    });
    Scratch::new().run("diff --endpoint", &[&mock.url]).exits(3).says("gets 500").says("its log");
}

#[test]
fn a_500_while_the_control_passes_is_a_crash() {
    let mock = Mock::start(|request, behind| match request.target().contains("%2F") {
        true => Reply::Status(500),
        false => faithful(request, behind),
    });
    let results = diff(1, &mock.url, "--cases 1000");
    assert!(findings(&results).iter().all(|finding| finding["kind"] == "crash"), "{results}");
}

#[test]
fn a_rate_limit_behind_the_nonce_cache_changes_no_answer() {
    let count = AtomicUsize::new(1);
    let limited = Mock::start(move |request, behind| match behind.status(&request) {
        200 if count.fetch_add(1, Ordering::Relaxed).is_multiple_of(13) => Reply::Status(429),
        status => Reply::Status(status),
    });
    let (free, scratch) = (Mock::start(faithful), Scratch::new());
    let words = "diff --cases 100 --profile adcp-3.2 --baseline known --fail-on change --endpoint";
    scratch.run(words, &[&free.url, "--accept"]).exits(0);
    let results = scratch.results(0, words, &[&limited.url]);
    assert_eq!(results["gate"]["changed"], 0, "{}", results["gate"]);
}

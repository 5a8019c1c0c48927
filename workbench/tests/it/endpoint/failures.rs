//! Servers that refuse all, are busy, or give no answer.

use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::findings;

#[track_caller]
fn is_unusable(url: &str, flags: &str, words: &str) {
    Scratch::new().run(&format!("diff --endpoint {url} {flags}"), &[]).exits(3).says(words);
}

#[test]
fn a_server_that_refuses_all_is_quoted_with_the_likeliest_flag() {
    for (status, said, advice) in [
        (403, "no such\u{1b} key", "sigdiff keys --pem ed25519"),
        (401, "the tag must be shop", "Give --like one that it takes"),
        (400, "name is required", "Give --like one that it takes"),
        (401, "no bearer", "Give --header"),
        (401, "request_signature_tag_invalid", "--profile adcp-3.0"),
        (400, "No required SSL certificate was sent", "--cert-key"),
        (404, "Cannot GET", "--method"),
        (502, "Bad Gateway", "the service behind it does not"),
    ] {
        let mock = Mock::start(move |_, _| Reply::Whole(Message::response(status, "A: b", said)));
        let run = Scratch::new().run("diff --endpoint", &[&mock.url]);
        run.exits(3).says(&format!("GET / gets {status} `{}", &said[..7])).says(advice);
        assert!(!run.stderr.contains('\u{1b}'));
    }
    let elsewhere = Mock::start(|mut request, behind| {
        request.set("Host", "tickets.example");
        faithful(request, behind)
    });
    is_unusable(&elsewhere.url, "", "--public-url");
}

#[test]
fn a_server_that_is_down_is_exit_3() {
    // The test holds this port, and nothing listens on it.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    is_unusable(&format!("http://{}", held.local_addr().unwrap()), "", "cannot connect");
}

#[test]
fn a_server_that_gives_no_whole_answer_is_exit_3() {
    let replies: [(fn() -> Reply, _, _); 6] = [
        (|| Reply::Silence, "0.3", "in time"),
        (|| Reply::Raw(""), "60", "closed before"),
        (|| Reply::Raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n1"), "60", "in the middle"),
        (|| Reply::Raw("hello\r\n\r\n"), "60", "not HTTP/1.1"),
        (|| Reply::Endless("HTTP/1.1 200 OK\r\n\r\n", "more"), "60", "past the limit"),
        (|| Reply::Endless("", "HTTP/1.1 100 Continue\r\n\r\n"), "0.3", "in time"),
    ];
    for (reply, timeout, words) in replies {
        let mock = Mock::start(move |_, _| reply());
        is_unusable(&mock.url, &format!("--timeout {timeout}"), words);
    }
}

#[test]
fn a_server_that_stops_answering_is_exit_3() {
    let count = AtomicUsize::new(0);
    let mock = Mock::start(move |request, behind| match count.fetch_add(1, Ordering::Relaxed) {
        ..200 => faithful(request, behind),
        _ => Reply::Raw(""),
    });
    is_unusable(&mock.url, "", "stopped answering");
}

#[test]
fn a_request_that_ends_the_connection_is_a_finding() {
    let mock = Mock::start(|request, behind| match request.target().starts_with("//") {
        true => Reply::Raw(""),
        false => faithful(request, behind),
    });
    let results = diff(1, &mock.url, "--cases 1000");
    assert!(findings(&results).iter().all(|finding| finding["kind"] == "crash"), "{results}");
}

#[test]
fn a_busy_server_is_waited_for_but_not_for_ever() {
    let count = AtomicUsize::new(0);
    let mock =
        Mock::start(move |request, behind| match count.fetch_add(1, Ordering::Relaxed) % 400 {
            0 | 1 => Reply::Status(503),
            90 => Reply::Whole(Message::response(429, "Retry-After: 0", "")),
            _ => faithful(request, behind),
        });
    assert!(findings(&diff(0, &mock.url, "")).is_empty());
    let closed = Mock::start(|_, _| Reply::Whole(Message::response(429, "Retry-After: 9999", "")));
    is_unusable(&closed.url, "", "lower --rate");
    assert_eq!(closed.seen.lock().unwrap().len(), 1);
}

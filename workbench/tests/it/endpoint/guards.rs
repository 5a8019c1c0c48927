//! Where requests go, and where secrets do not. A unit test has the refusal of a remote address.

use std::net::TcpListener;

use super::*;

#[test]
fn requests_go_only_to_the_endpoint_and_below_its_path() {
    let bystander = TcpListener::bind("127.0.0.1:0").unwrap();
    let elsewhere = format!("http://{}", bystander.local_addr().unwrap());
    let location = format!("Location: {elsewhere}/");
    let mock = Mock::start(move |request, behind| match behind.status(&request) {
        200 => Reply::Whole(Message::response(307, &location, "")),
        status => Reply::Status(status),
    });
    let scratch = Scratch::new();
    scratch.write("urls", format!("{elsewhere}/given\n{elsewhere}/../up\n{elsewhere}/%2e%2e/up\n"));
    let words = format!("diff --cases 1500 --input urls --endpoint {}/api", mock.url);
    let variables = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, &elsewhere));
    let output = scratch.command(&words, &[]).envs(variables).output().unwrap();
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    bystander.set_nonblocking(true).unwrap();
    assert!(bystander.accept().is_err());

    let seen = mock.seen.lock().unwrap();
    assert!(seen.iter().any(|request| request.target() == "/api/given"));
    assert!(seen.iter().any(|request| request.target().contains("/../")));
    for request in seen.iter() {
        let resolved = url::Url::parse(&format!("{}{}", mock.url, request.target())).unwrap();
        assert_eq!(resolved.path_segments().unwrap().next(), Some("api"), "{request:?}");
        assert_eq!(request.field("host"), mock.url.strip_prefix("http://"));
        assert_eq!(request.field("sigdiff-search"), Some("off"));
        assert_eq!(request.field("transfer-encoding"), None);
    }
}

#[test]
fn a_fixed_field_is_always_sent_and_never_shown() {
    let (scratch, header) = (Scratch::new(), ["--header", "Authorization: Bearer hunter2"]);
    let mock = Mock::start(|mut request, behind| {
        request.set("Host", "127.0.0.1");
        let respelled = request.field("authorization").unwrap().replace("Bearer", "bearer");
        request.set("Authorization", &respelled);
        Reply::Whole(behind.answer(&request))
    });
    let outputs = "--json json --html html --junit junit --baseline known --accept";
    let run = scratch.run(&format!("diff --cases 300 {outputs} --endpoint {}", mock.url), &header);
    run.exits(0).says("Drops the port");
    let seen = mock.seen.lock().unwrap();
    assert!(seen.iter().all(|request| request.field("authorization") == Some("Bearer hunter2")));

    let echo = |request, _: &mut Behind| {
        Reply::Whole(Message::response(401, "A: b", &format!("{request:?}")))
    };
    let refusing = Mock::start(echo);
    let refused = scratch.run(&format!("diff --endpoint {}", refusing.url), &header);
    refused.exits(3);
    let files = ["json", "html", "junit", "known"].map(|name| scratch.read(name));
    for text in files.iter().chain([&run.stdout, &run.stderr, &refused.stderr]) {
        assert!(!text.contains("hunter2"), "{text}");
    }
}

#[test]
fn a_wrong_flag_sends_nothing_and_repeats_no_secret() {
    let mock = Mock::start(faithful);
    let with_user = mock.url.replace("//", "//ann:hunter2@");
    for (url, flags, words) in [
        (&*with_user, &[][..], "user name"),
        (&format!("{}/?key=hunter2", mock.url), &[], "query"),
        (&mock.url.replace("http://", ""), &[], "expected a URL"),
        (&mock.url, &["--header", "hunter2"], "NAME: VALUE"),
        (&mock.url, &["--header", "A: hunter2\r\nB: c"], "control character"),
        (&mock.url, &["--header", "Transfer-Encoding: chunked"], "connection"),
        (&mock.url, &["--header", "Content-Length: 5"], "itself"),
        (&mock.url, &["--rate", "0"], "0.1 or more"),
    ] {
        let run = Scratch::new().run(&format!("diff --endpoint {url}"), flags);
        assert!(!run.exits(2).says(words).stderr.contains("hunter2"));
    }
    assert!(mock.seen.lock().unwrap().is_empty());
}

#[test]
fn the_rate_is_an_upper_bound() {
    let mock = Mock::start(|_, _| Reply::Status(404));
    let started = std::time::Instant::now();
    Scratch::new().run("diff --rate 40 --endpoint", &[&mock.url]).exits(3);
    let gaps = mock.seen.lock().unwrap().len() - 1;
    assert!(gaps >= 9 && started.elapsed().as_secs_f64() >= gaps as f64 / 40.0, "{gaps}");
}

#[test]
fn only_harmless_methods_are_sent_unless_others_are_named() {
    for (flags, expected) in [("", "GET HEAD POST"), ("--method DELETE --method GET", "DELETE GET")]
    {
        let mock = Mock::start(faithful);
        let run = Scratch::new().run(&format!("diff --cases 300 {flags} --endpoint"), &[&mock.url]);
        assert_eq!(sent(&mock, |it| it.start[0].clone()).join(" "), expected);
        let plan = run.stderr.lines().next().unwrap();
        assert!(plan.contains(&mock.url) && plan.contains(&expected.replace(' ', ", ")), "{plan}");
    }
}

#[test]
fn a_dry_run_sends_and_writes_nothing() {
    let (mock, scratch) = (Mock::start(faithful), Scratch::new());
    let words = format!("diff --dry-run --baseline known --accept --endpoint {}/api", mock.url);
    scratch.run(&words, &[]).exits(0).says("POST /api").says(" requests");
    assert!(mock.seen.lock().unwrap().is_empty() && !scratch.path("known").exists());
}

#[test]
fn max_requests_bounds_all_that_is_sent() {
    for (most, status) in [(1, 3), (15, 3), (150, 0), (333, 0)] {
        let mock = Mock::start(|request, behind| match request.target().len() % 7 {
            0 => Reply::Status(400),
            _ => faithful(request, behind),
        });
        let words = format!("diff --max-requests {most} --endpoint {}", mock.url);
        Scratch::new().run(&words, &[]).exits(status).says("--max-requests");
        let count = mock.seen.lock().unwrap().len();
        assert!(count <= most && count + 10 > most, "{count} of {most}");
    }
}

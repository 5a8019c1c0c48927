//! What a run says of a server that answers.

use super::*;
use crate::findings;
use crate::listen::Listener;

fn drop_port(request: &mut Message) {
    request.set("Host", "127.0.0.1");
}

fn merge_slashes(request: &mut Message) {
    let (path, query) =
        request.target().split_at(request.target().find('?').unwrap_or(request.target().len()));
    let mut path = path.to_owned();
    while path.contains("//") {
        path = path.replace("//", "/");
    }
    request.start[1] = path + query;
}

/// The first collision of the first behaviour, which is harmful.
fn collision(results: &Value) -> [&Value; 2] {
    let behaviour = &behaviours(results)[0];
    assert_eq!(behaviour["harmful"], true, "{behaviour}");
    let positions = behaviour["findings"].as_array().unwrap().iter();
    let mut own = positions.map(|at| &findings(results)[at.as_u64().unwrap() as usize]);
    let finding = own.find(|finding| finding["kind"] == "collision").unwrap();
    [&finding["case"]["message"], &finding["partner"]["message"]]
}

#[test]
fn listen_has_no_finding() {
    let listener = Listener::start(&Scratch::new(), "");
    for rest in ["", "/api --profile adcp-3.0", "/api/ --profile adcp-3.2", " --alg hmac-sha256"] {
        let results = diff(0, &format!("http://{}{rest}", listener.address), "");
        assert!(findings(&results).is_empty() && compared(&results) > 200, "{results}");
    }
}

#[test]
fn listen_limits_the_age_under_a_profile_that_does_not() {
    let listener = Listener::start(&Scratch::new(), "");
    for profile in ["ebay", "ucp", "web-bot-auth"] {
        let results = diff(0, &format!("http://{} --profile {profile}", listener.address), "");
        let checks = results["checks"].as_array().unwrap();
        let too_old = checks.iter().find(|check| check["id"] == "too-old").unwrap();
        assert_eq!(too_old["result"], "passed", "{profile}");
    }
}

#[test]
fn each_change_of_a_proxy_is_one_behaviour_with_or_without_an_echo() {
    for echoes in [true, false] {
        let mock = Mock::start(move |mut request, behind| {
            drop_port(&mut request);
            merge_slashes(&mut request);
            request.lines.retain(|line| !line.split(':').next().unwrap().contains('_'));
            if echoes { Reply::Whole(behind.answer(&request)) } else { faithful(request, behind) }
        });
        let results = diff(1, &mock.url, "--cases 1000");
        let expected = ["hop-drops-port", "hop-drops-underscore-fields", "hop-merges-slashes"];
        assert_eq!(readings(&results), expected);
        assert!(findings(&results).iter().all(|it| it["rule"] != "url-shape"), "{results}");
    }
}

#[test]
fn an_echo_shows_a_change_that_no_reading_knows() {
    let mock = Mock::start(|mut request, behind| {
        request.start[1] = request.target().replace("%2F", "-slash-");
        Reply::Whole(behind.answer(&request))
    });
    let results = diff(1, &mock.url, "");
    let base = findings(&results)[0]["actual"]["ok"]["base"].as_str().unwrap();
    assert!(base.contains("-slash-") && !base.contains("127.0.0.1"), "{base}");
}

#[test]
fn a_stripped_prefix_is_found_and_its_baseline_outlasts_the_port() {
    let strip = |mut request: Message, behind: &mut Behind| {
        let rest = &request.target()["/api".len()..];
        request.start[1] = if rest.starts_with('/') { rest.into() } else { format!("/{rest}") };
        faithful(request, behind)
    };
    let (scratch, [one, other]) = (Scratch::new(), [Mock::start(strip), Mock::start(strip)]);
    let words =
        |mock: &Mock| format!("diff --cases 300 --baseline known --endpoint {}/api", mock.url);
    let results = scratch.results(0, &words(&one), &["--accept"]);
    assert_eq!(readings(&results), ["hop-strips-prefix"]);
    scratch.run(&words(&other), &[]).exits(0);
    let case = findings(&results)[0]["case"].to_string();
    let words = format!("explain --endpoint {}/api --case", other.url);
    scratch.run(&words, &[&case]).exits(0).says("endpoint: differs from the core");
}

#[test]
fn an_ignored_query_is_shown_with_two_requests() {
    let mock = Mock::start(|mut request, behind| {
        request.start[1] = request.target().split('?').next().unwrap().into();
        // It has one route, and looks that up first.
        if request.target() == "/hook" { faithful(request, behind) } else { Reply::Status(404) }
    });
    let results = diff(1, &format!("{}/hook", mock.url), "");
    let [one, other] = collision(&results).map(|message| message["url"].as_str().unwrap());
    assert_ne!(one, other);
    assert_eq!(one.split('?').next(), other.split('?').next());
}

#[test]
fn an_unchecked_digest_fails_changed_body_and_is_harmful() {
    let first_body = std::sync::OnceLock::new();
    let mock = Mock::start(move |mut request, behind| {
        if request.field("content-digest").is_some() && request.start[0] == "POST" {
            request.body = first_body.get_or_init(|| request.body.clone()).clone();
        }
        faithful(request, behind)
    });
    let results = diff(1, &mock.url, "--cases 10");
    assert_eq!(checks(&results, "failed"), ["changed-body"]);
    assert_eq!(behaviours(&results)[0]["harmful"], true);
}

#[test]
fn a_server_that_checks_nothing_has_a_required_finding() {
    let mock = Mock::start(|_, _| Reply::Status(200));
    let results = diff(1, &mock.url, "--cases 10");
    assert_eq!(behaviours(&results)[0]["standing"], "required");
    let failed = checks(&results, "failed");
    assert!(failed.contains(&"unsigned") && failed.contains(&"bad-signature"), "{failed:?}");
}

#[test]
fn the_public_url_gives_the_signed_scheme_and_authority() {
    let listener = Listener::start(&Scratch::new(), "--scheme https");
    let url = format!("http://{}", listener.address);
    assert_eq!(readings(&diff(1, &url, "")), ["hop-changes-scheme"]);
    diff(0, &url, "--public-url https://tickets.example");
}

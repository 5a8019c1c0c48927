//! The files of `tests/failing` and `tests/forms`, each with the result that its README states.

use serde_json::{Value, json};

use super::checks;
use crate::{Scratch, in_repository};

/// The names and paths in a folder of `tests`, less its README and key.
fn samples(folder: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(sample(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = names.filter(|name| !["README.md", "key.jwk"].contains(&name.as_str()));
    let all = Vec::from_iter(names.map(|name| (name.clone(), sample(&format!("{folder}/{name}")))));
    assert!(all.len() > 5, "{folder}");
    all
}

fn sample(path: &str) -> String {
    in_repository(&format!("workbench/tests/{path}"))
}

#[test]
fn each_failing_request_gets_its_check_and_its_signed_base() {
    for (name, folder) in samples("failing") {
        let [expected, request, key] =
            ["expected.json", "request.http", "key.jwk"].map(|file| format!("{folder}/{file}"));
        let expected: Value = serde_json::from_slice(&std::fs::read(expected).unwrap()).unwrap();
        let flags = expected["flags"].as_array().unwrap().iter().filter_map(Value::as_str);
        let words = Vec::from_iter([&*request, "--key", &key].into_iter().chain(flags));
        let check = expected["check"].as_str();
        let answer = Scratch::new().results(check.is_some().into(), "verify", &words);
        assert_eq!(answer["signed_base"], expected["signed_base"], "{name}");
        assert!(check.is_none_or(|check| checks(&answer).contains(&check)), "{name}: {answer}");
    }
}

#[test]
fn each_message_is_valid_but_for_a_body_that_its_form_lacks() {
    let (scratch, key) = (Scratch::new(), sample("forms/key.jwk"));
    for (name, file) in samples("forms/messages") {
        let (words, more) = ("verify --now 1798266202", [&*file, "--key", &key]);
        match &*name {
            "two-requests.http" => _ = scratch.run(words, &more).exits(2).says("--index"),
            "curl-v.txt" | "devtools.txt" | "export.har" | "log.json" | "rest-client.http" => {
                assert_eq!(scratch.results(3, words, &more)["unchecked"], json!(["body"]));
            }
            _ => assert_eq!(scratch.results(0, words, &more)["valid"], true),
        }
    }
}

#[test]
fn each_base_is_that_of_the_message() {
    let message = sample("forms/messages/raw.http");
    for (_, file) in samples("forms/bases") {
        let run =
            Scratch::new().run("explain --peer url --message", &[&message, "--their-base", &file]);
        run.exits(0).says("The two bases are identical");
    }
}

#[test]
fn each_curl_command_is_valid() {
    let key = sample("forms/curl/key.jwk");
    for (_, file) in samples("forms/curl") {
        assert_eq!(Scratch::new().results(0, "verify", &[&file, "--key", &key])["valid"], true);
    }
}

#[test]
fn each_capture_is_valid_under_each_key() {
    for (_, file) in samples("forms/captures") {
        for (_, key) in samples("forms/keys") {
            let answer =
                Scratch::new().results(0, "verify --now 1790000000", &[&file, "--key", &key]);
            assert_eq!(answer["valid"], true);
        }
    }
}

//! `sigdiff check`

use serde_json::json;

use crate::{Scratch, in_repository};

#[test]
fn the_core_passes_the_example_cases() {
    Scratch::new()
        .run("check", &[&in_repository("workbench/tests/cases")])
        .exits(0)
        .says("118 passed, 0 failed, 0 skipped\n");
}

#[test]
fn an_open_case_fails_the_core_but_no_peer() {
    let case = |standing| json!({"op": "url", "url": "https://a.example/", "standing": standing, "expect": {"reject": ""}});
    let scratch = Scratch::new();
    scratch.write("open.json", json!({"sigdiff": 1, "cases": [case("open")]}).to_string());
    scratch.write("required.json", json!({"sigdiff": 1, "cases": [case("required")]}).to_string());
    scratch.run("check open.json", &[]).exits(1).says("0 passed, 1 failed, 0 skipped");
    scratch.run("check open.json --peer url", &[]).exits(0).says("open open.json: case 1");
    scratch.run("check required.json --peer url", &[]).exits(1);
    scratch.run("check required.json --peer sfv", &[]).exits(3);
}

#[test]
fn vectors_in_the_public_formats_can_pass_fail_and_be_skipped() {
    let request = |outcome| json!({"name": "n", "request": {"method": "GET", "url": "https://a.example/", "headers": {"Signature": "sig1=::"}}, "expected_outcome": outcome});
    let files = [
        (
            json!({"version": "3.2", "cases": [{"name": "n", "input_url": "https://a.example./", "expected_authority": "a.example"}]}),
            "1 passed",
        ),
        (
            json!({"version": "3.0", "cases": [{"name": "n", "input_url": "https://a.example./", "expected_authority": "a.example"}]}),
            "1 failed",
        ),
        (request(json!({"error_code": "webhook_signature_header_malformed"})), "1 passed"),
        (request(json!({"error_code": "request_target_uri_malformed"})), "1 failed"),
        (request(json!({"error_code": "request_signature_replayed"})), "1 skipped"),
        (
            json!({"cases": [{"name": "n", "message": "HTTP/1.1 200 OK", "scheme": "https", "signature_params": "()", "expected_base": "\"@signature-params\": ()"}]}),
            "1 passed",
        ),
        (
            json!([{"name": "n", "raw": ["1.50"], "header_type": "item", "canonical": ["1.5"]}]),
            "1 passed",
        ),
        (
            json!([{"name": "n", "raw": ["1"], "header_type": "item", "must_fail": true}]),
            "1 failed",
        ),
    ];
    for (file, expected) in files {
        Scratch::new().write("v.json", file.to_string()).run("check v.json", &[]).says(expected);
    }
}

#[test]
fn a_bad_file_is_exit_2_with_its_line() {
    let files = [
        ("{\"sigdiff\":1,\"cases\":[\n{\"op\":\"url\"}\n]}", "needs `url`"),
        ("{\"sigdiff\":1,\"cases\":[\n{\"op\":\"url\",}]}", "v.json:2"),
        (r#"{"sigdiff":1,"cases":[{"op":"url","url":"","expect":{"ok":{}}}]}"#, "could not fail"),
        (r#"{"sigdiff":9,"cases":[]}"#, "version 9"),
        (r#"{"sigdiff":1,"cases":[]}"#, "no case"),
        ("{}", "no vector file"),
    ];
    for (text, expected) in files {
        Scratch::new().write("v.json", text).run("check v.json", &[]).exits(2).says(expected);
    }
    Scratch::new().run("check absent.json", &[]).exits(2).says("absent.json");
}

fn adcp_vector(host: &str, code: &str) -> serde_json::Value {
    let headers = json!({"Signature-Input": r#"sig1=("@authority")"#, "Signature": "sig1=::"});
    let request = json!({"method": "GET", "url": format!("https://{host}/"), "headers": headers});
    json!({"name": "n", "request": request, "expected_outcome": {"error_code": code}})
}

#[test]
fn the_older_code_for_a_unicode_host_is_superseded_and_accuses_nobody() {
    let [older, newer] = ["request_signature_header_malformed", "request_target_uri_malformed"];
    let scratch = Scratch::new();
    scratch.write("older.json", adcp_vector("ü.example", older).to_string());
    scratch.write("newer.json", adcp_vector("ü.example", newer).to_string());
    scratch
        .run("check older.json newer.json", &[])
        .exits(0)
        .says("older.json: n: superseded")
        .says("2 passed");
    let right = crate::after_core("");
    scratch.run("check older.json --peer-cmd", &[&right]).exits(0).says("1 passed");
    let dated =
        crate::after_core(&format!(r#"*{newer}*) l="${{l%%{newer}*}}{older}${{l#*{newer}}}";;"#));
    scratch.run("check older.json --peer-cmd", &[&dated]).exits(0).says("open older.json");
}

#[test]
fn what_needs_a_servers_policy_is_skipped_in_adcps_folder() {
    let mut a2a = adcp_vector("a.example", "request_body_malformed");
    a2a["tier"] = "hardening".into();
    let scratch = Scratch::new();
    scratch
        .write("v/a2a/negative/1.json", a2a.to_string())
        .write("v/negative/1.json", adcp_vector(":", "request_target_uri_malformed").to_string())
        .write("v/negative/2.json", adcp_vector("a.example", "request_body_malformed").to_string())
        .write("v/policy.json", r#"{"profile_version":"3.2","spec_reference":"","cases":[{}]}"#)
        .write("v/keys.json", scratch.run("keys", &[]).stdout);
    scratch
        .run("check v", &[])
        .exits(0)
        .says("policy.json: passed over")
        .says("1 passed, 0 failed, 2 skipped");
    scratch.run("check v/a2a --key v/keys.json", &[]).exits(0).says("0 failed, 1 skipped");
    scratch.write("v/typo.json", r#"{"cases":[]}"#).run("check v", &[]).exits(2).says("typo.json");
}

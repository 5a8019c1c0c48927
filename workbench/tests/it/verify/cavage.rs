//! Signatures of the Cavage draft, over signing strings that are written out here.

use base64::prelude::{BASE64_STANDARD as STANDARD, Engine as _};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use sigdiff::internal::Algorithm::{self, *};

use super::{Request, checks, verify};

const DATE: &str = "Tue, 14 Nov 2023 22:13:20 GMT";
const USUAL: &str = r#"algorithm="hs2019",headers="(request-target) host date digest""#;

fn digest() -> String {
    format!("SHA-256={}", STANDARD.encode(Sha256::digest(Request::new(Ed25519).body)))
}

fn usual_string() -> String {
    let target = "put /v2/bookings/81?notify=sms&lang=de";
    format!("(request-target): {target}\nhost: tickets.example\ndate: {DATE}\ndigest: {}", digest())
}

fn signed(algorithm: Algorithm, params: &str, string: &str) -> Request {
    let mut request = Request::new(algorithm);
    request.remove("content-digest");
    request.set("Date", DATE);
    request.set("Digest", &digest());
    let (id, token) =
        (format!("sigdiff-{algorithm}"), STANDARD.encode(request.signature_over(string)));
    request.set("Signature", &format!(r#"keyId="{id}",{params},signature="{token}""#));
    request
}

fn answer(request: &Request, flags: &str) -> Value {
    verify(request, &request.wire(), flags).1
}

#[test]
fn each_algorithm_verifies_by_its_name_and_as_hs2019() {
    for (algorithm, name) in [
        (RsaV15Sha256, "rsa-sha256"),
        (RsaPssSha512, "hs2019"),
        (HmacSha256, "hmac-sha256"),
        (EcdsaP256Sha256, "ecdsa-sha256"),
        (Ed25519, "ed25519"),
    ] {
        for params in [USUAL.replace("hs2019", name), USUAL.into()] {
            let answer = answer(&signed(algorithm, &params, &usual_string()), "");
            let found = json!([answer["valid"], answer["profile"], answer["signed_base"]]);
            assert_eq!(found, json!([true, "cavage", usual_string()]), "{answer}");
        }
    }
}

#[test]
fn it_may_stand_in_authorization_and_cover_its_times() {
    let params =
        r#"created=1700000000, expires=1700000060.5, headers="(created) (expires) X-Tenant""#;
    let mut request =
        signed(Ed25519, params, "(created): 1700000000\n(expires): 1700000060.5\nx-tenant: north");
    let value = format!("Signature {}", request.field("signature"));
    request.remove("signature");
    request.set("Authorization", &value);
    assert_eq!(answer(&request, "--now 1700000060")["valid"], true);
    assert_eq!(checks(&answer(&request, "--now 1700000099")), ["time"]);
    assert_eq!(checks(&answer(&request, "--profile rfc9421")), ["syntax"]);
    let older = signed(HmacSha256, r#"algorithm="hmac-sha256""#, &format!("date: {DATE}"));
    verify(&older, &older.wire(), "--now 1700009000").0.exits(0).says("150 minutes before");
}

#[test]
fn the_same_search_finds_what_was_signed() {
    for (ours, theirs, reading) in [
        ("?notify=sms&lang=de", "", "query-dropped"),
        ("put ", "PUT ", "request-target-with-method"),
        ("/v2", "/api/v2", "prefix-stripped"),
        ("tickets.example", "tickets.example:8443", "port-lost"),
        (": ", ":", "no-space"),
        ("\n", "\r\n", "crlf"),
        (&digest(), &(digest() + "\n"), "trailing-line-feed"),
    ] {
        let string = usual_string().replace(ours, theirs);
        let answer = answer(&signed(HmacSha256, USUAL, &string), "");
        let found = json!([checks(&answer), answer["readings"], answer["signed_base"]]);
        assert_eq!(found, json!([["base"], [reading], string]));
    }
}

#[test]
fn each_fault_has_its_check() {
    let with = |params: &str| signed(Ed25519, params, &usual_string());
    let changed = |change: fn(&mut Request)| {
        let mut request = with(USUAL);
        change(&mut request);
        request
    };
    let hex = format!("SHA-256={}", hex::encode(Sha256::digest(Request::new(Ed25519).body)));
    let mut in_hex = signed(Ed25519, USUAL, &usual_string().replace(&digest(), &hex));
    in_hex.set("Digest", &hex);
    for (request, check) in [
        (in_hex, "digest"),
        (changed(|it| it.body = it.body.replace('4', "5")), "digest"),
        (changed(|it| it.remove("date")), "component"),
        (with(&USUAL.replace("hs2019", "rsa-sha256")), "algorithm"),
        (with(&USUAL.replace("hs2019", "none")), "algorithm"),
        (with(&format!(r#"{USUAL},headers="date""#)), "syntax"),
        (with(r#"headers="""#), "syntax"),
        (with(r#"headers="(created)""#), "syntax"),
        (with(r#"headers="(path)""#), "component"),
    ] {
        assert_eq!(checks(&answer(&request, "")), [check], "{}", request.wire());
    }
}

//! What is wrong beside the base: encodings, algorithms, keys, digests, times and policy.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use sigdiff::internal::Algorithm::{self, *};
use sigdiff::internal::TestKey;

use super::request::CREATED;
use super::{Request, checks, verify};
use crate::Scratch;

/// Expects just these checks to fail, and the key to prove `base` or nothing.
#[track_caller]
fn fails(request: &Request, wanted: &[&str], base: Option<&str>, words: &str) {
    let (run, answer) = verify(request, &request.wire(), &format!("--now {CREATED}"));
    run.exits(1).says(words);
    let found = json!([answer["valid"], checks(&answer), answer["signed_base"]]);
    assert_eq!(found, json!([false, wanted, base]), "{}", run.stdout);
    assert!(run.stdout.starts_with("Not valid"));
    assert_eq!(run.stdout.contains("proved by the key"), base.is_some(), "{}", run.stdout);
}

/// `change` comes before signing.
fn signed_with(change: impl FnOnce(&mut Request)) -> (Request, String) {
    let mut request = Request::new(Ed25519);
    change(&mut request);
    (request.clone().signed(), request.base())
}

#[test]
fn each_algorithm_verifies_under_its_own_key_only() {
    for &algorithm in Algorithm::ALL {
        let request = Request::new(algorithm);
        let (run, answer) = verify(&request, &request.clone().signed().wire(), "");
        assert!(run.exits(0).stdout.starts_with("Valid under rfc9421"));
        assert_eq!(json!([answer["valid"], answer["signed_base"]]), json!([true, request.base()]));
        let forged = STANDARD.encode(TestKey::other(algorithm).sign(request.base().as_bytes()));
        fails(&request.with_token(&forged), &["key"], None, "the key");
    }
}

#[test]
fn a_signature_that_is_written_wrongly_still_proves_its_base() {
    type Write = fn(&[u8]) -> String;
    let slips: [(Algorithm, Write, &str); 7] = [
        (Ed25519, |bytes| hex::encode(bytes), "in hex"),
        (HmacSha256, |bytes| STANDARD.encode(hex::encode(bytes)), "of its hex"),
        (RsaV15Sha256, |bytes| STANDARD.encode(STANDARD.encode(bytes)), "twice"),
        (RsaPssSha512, |bytes| URL_SAFE_NO_PAD.encode(bytes), "standard base64"),
        (Ed25519, |bytes| format!("b'{}'", STANDARD.encode(bytes)), "Python"),
        (
            EcdsaP256Sha256,
            |bytes| STANDARD.encode(p256::ecdsa::Signature::from_slice(bytes).unwrap().to_der()),
            "DER",
        ),
        (
            EcdsaP384Sha384,
            |bytes| STANDARD.encode(p384::ecdsa::Signature::from_slice(bytes).unwrap().to_der()),
            "DER",
        ),
    ];
    for (algorithm, write, words) in slips {
        let (request, base) = (Request::new(algorithm), Request::new(algorithm).base());
        let token = write(&request.signature_over(&base));
        fails(&request.clone().with_token(&token), &["encoding"], Some(&base), words);
        let base = base + "\n";
        let token = write(&request.signature_over(&base));
        let (_, answer) = verify(&request, &request.clone().with_token(&token).wire(), "");
        assert_eq!(
            (checks(&answer), &answer["signed_base"]),
            (vec!["encoding", "base"], &json!(base))
        );
    }
}

#[test]
fn a_signature_that_is_not_all_there_is_said_to_be_so() {
    let request = Request::new(Ed25519);
    fails(&request.clone().with_token("[REDACTED]"), &["encoding"], None, "redacted");
    fails(&request.with_token(&STANDARD.encode([200; 30])), &["encoding"], None, "30 bytes");
}

#[test]
fn another_way_to_sign_is_named() {
    let (request, base) =
        signed_with(|it| it.params = it.params.replace("alg=\"ed25519", "alg=\"EdDSA"));
    fails(&request, &["algorithm"], Some(&base), "alg=\"ed25519\"");
    for &algorithm in Algorithm::ALL {
        let request = Request::new(algorithm);
        let token = STANDARD.encode(TestKey::of(algorithm).sign(&Sha256::digest(request.base())));
        let base = request.base();
        fails(&request.with_token(&token), &["algorithm"], Some(&base), "SHA-256 of the base");
    }
}

#[test]
fn another_key_of_the_set_is_found() {
    let (request, scratch) = (Request::new(Ed25519), Scratch::new());
    let mut old = TestKey::other(Ed25519).public_jwk();
    old["kid"] = "last-year".into();
    let token = STANDARD.encode(TestKey::other(Ed25519).sign(request.base().as_bytes()));
    scratch.write("keys", json!({"keys": [TestKey::of(Ed25519).public_jwk(), old]}).to_string());
    scratch.write("message", request.with_token(&token).wire());
    scratch.run("verify message --key keys", &[]).exits(1).says("The key `last-year` made the");
}

#[test]
fn the_digest_is_checked_against_the_body() {
    let (mut request, base) = signed_with(|_| {});
    let whole = request.wire();
    for (text, why) in
        [(&whole[..whole.len() - 3], "cut short"), (whole.split('{').next().unwrap(), "missing")]
    {
        verify(&request, text, "").0.exits(3).says(&format!("unchecked: the body is {why}"));
    }
    request.body = request.body.replace(':', ": ").replace(',', ", ");
    fails(&request, &["digest"], Some(&base), "without spaces");
    request.body = "{}".into();
    fails(&request, &["digest"], Some(&base), "The body changed");
    let (request, base) = signed_with(|it| {
        it.set(
            "Content-Digest",
            &format!("sha-256=:b'{}':", STANDARD.encode(Sha256::digest(&it.body))),
        );
    });
    fails(&request, &["digest"], Some(&base), "printed Python bytes");
}

#[test]
fn times_are_judged_only_at_a_given_time() {
    let (request, base) = signed_with(|it| it.params = it.params.replace(";keyid", "000;keyid"));
    fails(&request, &["time"], Some(&base), "milliseconds");
    let (request, _) = signed_with(|it| it.params += &format!(";expires={}", CREATED + 5));
    verify(&request, &request.wire(), "").0.exits(0).says("--now");
    for (now, status) in [(CREATED + 5, 0), (CREATED + 6, 1), (CREATED - 61, 1)] {
        verify(&request, &request.wire(), &format!("--now {now}")).0.exits(status);
    }
}

#[test]
fn a_missing_field_is_named() {
    let (mut request, _) = signed_with(|_| {});
    request.remove("x-tenant");
    fails(&request, &["component"], None, "x-tenant");
}

#[test]
fn adcp_gets_every_problem_in_the_order_of_its_checklist() {
    let mut request = Request::new(Ed25519).for_adcp();
    verify(&request, &request.clone().signed().wire(), "").0.exits(0).says("under adcp-3.0");
    request.covered.retain(|name| *name != "@method");
    request.params = request.params.replace("signing/v1", "signing/v9");
    let mut request = request.signed();
    request.body = r#"{"a":1,"a":2}"#.into();
    let (_, answer) = verify(&request, &request.wire(), &format!("--now {}", CREATED + 900));
    let codes = answer["problems"].as_array().unwrap().iter().map(|problem| &problem["code"]);
    let expected = ["tag_invalid", "window_invalid", "components_incomplete", "digest_mismatch"]
        .map(|code| format!("request_signature_{code}"));
    assert_eq!(
        json!(Vec::from_iter(codes)),
        json!([&expected[..], &["request_body_malformed".into()]].concat())
    );
}

#[test]
fn without_a_key_nothing_is_called_valid() {
    let scratch = Scratch::new();
    scratch.write("message", Request::new(Ed25519).signed().wire());
    scratch.run("verify message --json out.json", &[]).exits(0).says("Unchecked");
    assert_eq!(scratch.json("out.json")["valid"], Value::Null);
}

#[test]
fn a_bad_key_is_refused_and_no_secret_is_printed() {
    let scratch = Scratch::new();
    scratch.write("message", Request::new(EcdsaP256Sha256).signed().wire());
    let mut jwk = TestKey::of(EcdsaP256Sha256).private_jwk();
    let secret = jwk["d"].as_str().unwrap().to_owned();
    let whole = jwk.to_string();
    jwk["x"] = "AAAA".into();
    for (key, status) in
        [(&*whole, 0), (&whole[..whole.len() - 2], 2), (&jwk.to_string(), 2), (&secret, 2)]
    {
        let run = scratch.write("key", key).run("verify message --key key", &[]);
        assert!(!format!("{}{}", run.exits(status).stdout, run.stderr).contains(&secret[..12]));
    }
}

//! What was not checked is not called valid, and the first line says what a pass is worth.

use base64::prelude::{BASE64_STANDARD as STANDARD, Engine as _};
use hmac::{Hmac, KeyInit as _, Mac as _};
use rsa::pkcs8::DecodePrivateKey as _;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256, Sha384, Sha512};
use sigdiff::internal::Algorithm::*;
use sigdiff::internal::TestKey;

use super::request::CREATED;
use super::{Request, checks, verify};
use crate::Scratch;

/// A request whose body is covered by `component` alone. `{}` in `value` is the body's SHA-256.
fn covering(component: &'static str, field: &'static str, value: &str) -> Request {
    let mut request = Request::new(Ed25519);
    request.remove("content-digest");
    request.set(field, &value.replace("{}", &STANDARD.encode(Sha256::digest(&request.body))));
    request.covered = vec!["@method", component];
    request.signed()
}

#[test]
fn a_changed_body_fails_under_each_digest_field() {
    for (component, field, value) in [
        ("repr-digest", "Repr-Digest", "sha-256=:{}:"),
        ("digest", "Digest", "SHA-256={}"),
        ("digest", "Digest", "MD5=AAAA,sha-256={}"),
    ] {
        let request = covering(component, field, value);
        verify(&request, &request.wire(), "").0.exits(0).says("the method, body and 1 field");
        let (_, answer) = verify(&request, &request.wire().replace(":4,", ":9,"), "");
        assert_eq!(json!([answer["valid"], checks(&answer)]), json!([false, ["digest"]]));
    }
}

#[test]
fn a_digest_that_is_not_signed_vouches_for_nothing() {
    let mut keyed = covering("content-digest", "Content-Digest", "md5=:AAAA:, sha-256=:{}:");
    let list = r#"("content-digest";key="md5");created=1"#;
    let base = format!("\"content-digest\";key=\"md5\": :AAAA:\n\"@signature-params\": {list}");
    keyed = keyed.signed_over(&base);
    keyed.set("Signature-Input", &format!("sig1={list}"));
    let weak = covering("content-digest", "Content-Digest", "md5=:AAAA:");
    let mut part = covering("repr-digest", "Repr-Digest", "sha-256=:{}:");
    part.set("Content-Range", "bytes 0-20/99");
    for request in [keyed, weak, part, covering("content-md5", "Content-MD5", "AAAA")] {
        let (run, answer) = verify(&request, &request.wire(), "");
        assert!(run.exits(3).stdout.starts_with("Partly checked"), "{}", run.stdout);
        assert_eq!(json!([answer["valid"], answer["unchecked"]]), json!([null, ["body"]]));
    }
}

#[test]
fn a_body_that_is_not_all_there_or_goes_on_is_not_valid() {
    let request = Request::new(Ed25519).signed();
    let wire = request.wire();
    let head = wire.strip_suffix(&request.body).unwrap();
    let unframed = wire.replace("Content-Length: 21\r\n", "");
    let chunked = head.replace("Content-Length: 21", "Transfer-Encoding: chunked");
    let chunked = format!("{chunked}15\r\n{}\r\n0\r\n\r\n", request.body);
    for (text, status) in [
        (head.to_owned(), 3),
        (format!("{head}{{}}"), 3),
        (format!("{unframed}..."), 3),
        (format!("{wire}&admin=1"), 3),
        (format!("{wire}\r\n\r\nmore"), 3),
        (format!("{wire}\n### Next\nmore"), 3),
        (format!("{unframed}\nGET /no-host HTTP/1.1\n"), 3),
        (format!("{chunked}more"), 3),
        (format!("{unframed}\n\nmore"), 1),
        (wire.replace("Length: 21", "Length: 20"), 1),
        (format!("{wire}\n\n###\n"), 0),
        (chunked, 0),
    ] {
        assert_eq!(verify(&request, &text, "").0.status, Some(status), "{text}");
    }
    let (run, answer) = verify(&request, head, "--headers-only");
    assert!(run.exits(0).stdout.lines().next().unwrap().ends_with("The body is unchecked."));
    assert_eq!(answer["valid"], true);
}

#[test]
fn a_get_has_the_digest_of_no_body() {
    let mut request = Request { method: "GET", body: String::new(), ..Request::new(Ed25519) };
    request.set("Content-Digest", &format!("sha-256=:{}:", STANDARD.encode(Sha256::digest(""))));
    let request = request.signed();
    verify(&request, &request.wire().replace("Content-Length: 0\r\n", ""), "").0.exits(0);
    verify(&request, &(request.wire() + "more"), "").0.exits(3);
}

#[test]
fn a_second_host_is_refused() {
    let mut request = Request::new(Ed25519).signed();
    request.fields.push(("Host", "other.example".into()));
    assert_eq!(checks(&verify(&request, &request.wire(), "").1), ["syntax"]);
}

fn under_jwk(request: &Request, member: &str, value: Value) -> Value {
    let (mut jwk, scratch) = (TestKey::of(request.algorithm).public_jwk(), Scratch::new());
    jwk[member] = value;
    scratch.write("key", jwk.to_string()).write("message", request.wire());
    scratch.run("verify message --key key --json out", &[]);
    scratch.json("out")["valid"].clone()
}

fn without_alg(algorithm: sigdiff::internal::Algorithm) -> Request {
    Request { params: format!(";created={CREATED}"), ..Request::new(algorithm) }
}

#[test]
fn a_key_verifies_only_what_its_jwk_allows() {
    let request = without_alg(RsaV15Sha256).signed();
    for (member, value, is_valid) in [
        ("use", json!("sig"), true),
        ("use", json!("enc"), false),
        ("key_ops", json!(["verify"]), true),
        ("key_ops", json!(["encrypt"]), false),
        ("key_ops", json!([]), false),
        ("alg", json!("RS256"), true),
        ("alg", json!("RSA-OAEP"), false),
        ("alg", json!("PS256"), false),
        ("alg", json!("RS512"), false),
        ("alg", json!("none"), false),
    ] {
        assert_eq!(under_jwk(&request, member, value.clone()), is_valid, "{member}: {value}");
    }
    assert_eq!(under_jwk(&Request::new(RsaV15Sha256).signed(), "alg", "PS256".into()), false);
}

#[test]
fn the_jws_algorithm_that_a_key_names_is_right() {
    let request = without_alg(RsaV15Sha256);
    let pem = TestKey::of(RsaV15Sha256).private_pem().unwrap();
    let key = rsa::PrivateKey::from_pkcs8_pem(&pem).unwrap();
    let signature = key.pkcs1v15_sign::<Sha384>(request.base().as_bytes()).unwrap();
    let request = request.with_token(&STANDARD.encode(signature));
    assert_eq!(under_jwk(&request, "alg", "RS384".into()), true);
    assert_eq!(under_jwk(&request, "alg", "RS256".into()), false);

    let request = without_alg(HmacSha256);
    let secret = TestKey::of(HmacSha256).private_jwk()["k"].as_str().unwrap().to_owned();
    let secret = base64::prelude::BASE64_URL_SAFE_NO_PAD.decode(secret).unwrap();
    let mac = Hmac::<Sha512>::new_from_slice(&secret).unwrap().chain_update(request.base());
    let request = request.with_token(&STANDARD.encode(mac.finalize().into_bytes()));
    assert_eq!(under_jwk(&request, "alg", "HS512".into()), true);
}

#[test]
fn a_second_signature_must_verify_if_its_key_was_given() {
    let first = Request::new(Ed25519).signed();
    let beside = |second: Request| {
        let mut both = first.clone();
        for name in ["Signature-Input", "Signature"] {
            both.fields.push((name, second.field(name).replacen("sig1", "two", 1)));
        }
        both.wire()
    };
    let second = Request { covered: vec!["@method"], ..Request::new(Ed25519) };
    verify(&first, &beside(second.clone().signed()), "").0.exits(0).says("`two` is valid too");
    let broken = beside(second.signed_over("another text"));
    verify(&first, &broken, "").0.exits(1).says("The other signature `two`");
    verify(&first, &broken, "--label sig1").0.exits(0);
    let strangers = beside(Request::new(EcdsaP256Sha256).signed());
    verify(&first, &strangers, "").0.exits(0).says("was not checked: `two`");
}

#[test]
fn the_first_line_says_what_is_protected_and_when() {
    let first_line = |change: fn(&mut Request), flags: &str| {
        let mut request = Request::new(Ed25519);
        change(&mut request);
        let (run, _) = verify(&request, &request.clone().signed().wire(), flags);
        run.exits(0).stdout.lines().next().unwrap().to_owned()
    };
    assert_eq!(
        first_line(|_| {}, ""),
        "Valid under rfc9421. The signature protects the method, URL, body and 3 fields, \
         judged at 2023-11-14 22:13:20 UTC (its own `created`)."
    );
    assert!(first_line(|_| {}, "--now 1700000060").ends_with("22:14:20 UTC (the time given)."));
    assert!(first_line(|it| it.params += ";expires=1700000005", "").ends_with("expired since."));
    let empty = first_line(|it| it.covered.clear(), "");
    assert!(!empty.starts_with("Valid") && empty.contains("protects nothing"), "{empty}");
}

#[test]
fn a_secret_is_read_as_people_hold_it() {
    let scratch = Scratch::new();
    let sign_with = |secret: &[u8]| {
        let request = Request::new(HmacSha256);
        let mac = Hmac::<Sha256>::new_from_slice(secret).unwrap().chain_update(request.base());
        let request = request.with_token(&STANDARD.encode(mac.finalize().into_bytes()));
        scratch.write("message", request.wire());
    };
    let secret = "correct horse, battery";
    sign_with(secret.as_bytes());
    for (saved, how) in [
        (format!("\u{feff}{secret}\r\n"), "text"),
        (STANDARD.encode(secret) + "\n", "base64"),
        (hex::encode(secret), "hex"),
        (format!(" \n{secret} \n \n"), "text, less the spaces around it"),
    ] {
        let answer =
            scratch.write("secret", &saved).results(0, "verify message --secret secret", &[]);
        assert_eq!(answer["secret"], how);
        assert!(!answer.to_string().contains(saved.trim()));
    }
    let utf16 = format!("\u{feff}{secret}\r\n");
    scratch.write("secret", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    scratch.run("verify message --secret secret", &[]).exits(0);
    scratch.write("secret", secret).run("verify message --key secret", &[]).exits(2);
    sign_with(format!("{secret}\n").as_bytes());
    let answer = scratch.results(1, "verify message --secret secret", &[]);
    assert_eq!(answer["mistakes"], json!(["secret-line-feed"]));
    scratch.write("secret", "\n").run("verify message --secret secret", &[]).exits(2).says("empty");
    scratch.write("secret", TestKey::of(Ed25519).public_pem().unwrap());
    scratch.run("verify message --secret secret", &[]).exits(2).says("--key");
}

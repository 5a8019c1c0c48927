use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::json;

use super::*;
use crate::signing::{Algorithm, TestKey};

/// The ids of the file's keys, each of which must verify a signature by `key`.
#[track_caller]
fn ids(key: &TestKey, algorithm: Algorithm, file: impl AsRef<[u8]>) -> Vec<Option<String>> {
    let shown = file.as_ref().escape_ascii();
    let keys =
        read_keys(Path::new("f"), file.as_ref()).unwrap_or_else(|error| panic!("{error}: {shown}"));
    assert!(
        keys.iter().all(|found| found.verifies(algorithm, b"base", &key.sign(b"base"))),
        "{shown}"
    );
    keys.into_iter().map(|key| key.id).collect()
}

/// RFC 4251 5: each string after its length.
fn ssh(name: &str, rest: &[&[u8]]) -> String {
    let strings = [name.as_bytes()].into_iter().chain(rest.iter().copied());
    let blob = strings.flat_map(|string| [&(string.len() as u32).to_be_bytes(), string].concat());
    format!("{name} {} ann@laptop", STANDARD.encode(Vec::from_iter(blob)))
}

#[test]
fn each_spelling_gives_the_same_key() {
    use Algorithm::{EcdsaP256Sha256, EcdsaP384Sha384, Ed25519, RsaV15Sha256};
    for algorithm in [Ed25519, EcdsaP256Sha256, EcdsaP384Sha384, RsaV15Sha256] {
        let key = TestKey::of(algorithm);
        let (jwk, text) = (key.public_jwk(), key.public_pem().unwrap());
        let part = |name: &str| any_base64(jwk[name].as_str().unwrap_or_default()).unwrap();
        let der = pem::blocks(&text).next().unwrap().der().unwrap();
        let point = [vec![4], part("x"), part("y")].concat();
        let compressed = [vec![2 + part("y").last().unwrap_or(&0) % 2], part("x")].concat();
        let (raw, multikey, openssh) = match algorithm {
            Ed25519 => (part("x"), [vec![0xed, 1], part("x")], ssh("ssh-ed25519", &[&part("x")])),
            EcdsaP256Sha256 => (
                point.clone(),
                [vec![0x80, 0x24], compressed],
                ssh("ecdsa-sha2-nistp256", &[b"nistp256", &point]),
            ),
            EcdsaP384Sha384 => (
                point[1..].into(),
                [vec![0x81, 0x24], compressed],
                ssh("ecdsa-sha2-nistp384", &[b"nistp384", &point]),
            ),
            // PKCS #1 follows the 24 bytes that SPKI puts before a key of 2,048 bits.
            _ => (
                der.clone(),
                [vec![0x85, 0x24], der[24..].into()],
                ssh("ssh-rsa", &[&part("e"), &[vec![0], part("n")].concat()]),
            ),
        };
        let multibase = format!("z{}", bs58::encode(multikey.concat()).into_string());
        let unarmored =
            Vec::from_iter(text.lines().filter(|line| !line.starts_with("--"))).join("\r\n");
        for file in [
            STANDARD.encode(&raw),
            format!("Our key\n\n```\n{}\n```\n", URL_SAFE_NO_PAD.encode(&raw)),
            format!("# partner\nPUBLIC_KEY={}\n", STANDARD.encode(&raw)),
            format!("\u{feff}\"0x{}\"\r\n", hex::encode_upper(&raw)),
            format!("did:key:{multibase}#{multibase}"),
            multibase,
            format!("no-pty {openssh}\n"),
            unarmored,
        ] {
            assert_eq!(ids(key, algorithm, file), [None]);
        }
        assert_eq!(ids(key, algorithm, &der), [None]);
        assert_eq!(ids(key, algorithm, format!("{openssh}\n{openssh}")).len(), 2);
        let utf16 =
            Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(ids(key, algorithm, utf16), [None]);
    }
}

#[test]
fn a_document_gives_its_own_keys_with_their_ids() {
    let (key, other) = (TestKey::of(Algorithm::Ed25519), TestKey::other(Algorithm::Ed25519));
    let (mut jwk, pem) = (key.public_jwk(), key.public_pem());
    jwk["kid"] = "a#k".into();
    let raw = any_base64(jwk["x"].as_str().unwrap()).unwrap();
    let multibase = format!("z{}", bs58::encode([&[0xed, 1], &raw[..]].concat()).into_string());
    for file in [
        json!({"id": "a", "publicKey": {"id": "a#k", "publicKeyPem": pem}, "attachment": [other.public_jwk()]}).to_string(),
        json!({"id": "a#k", "owner": "a", "publicKeyPem": pem}).to_string(),
        json!({"id": "a", "assertionMethod": ["a#j", {"id": "#k", "publicKeyMultibase": multibase}]}).to_string(),
        json!({"id": "a", "verificationMethod": [{"id": "#k", "publicKeyJwk": key.public_jwk()}]}).to_string(),
        json!({"ucp": {"version": "2026-01-23"}, "signing_keys": [jwk]}).to_string(),
        format!("HTTP/2 200\r\ncontent-type: application/json\r\n\r\n{:#}\n", json!({"keys": [jwk]})),
        format!("Their key:\n```json\n{jwk}\n```"),
    ] {
        assert_eq!(ids(key, Algorithm::Ed25519, file), [Some("a#k".into())]);
    }
}

#[test]
fn what_is_no_public_key_is_refused_and_never_quoted() {
    for (file, cause) in [
        ("hunter2", "f: there is no key in it"),
        (&format!("# secret\n{}", "hunter2".repeat(8)), "f:2: this is not the public half"),
        ("HTTP/1.1 200 OK\n\n{\"keys\":\n[hunter2", "f:4: the JSON is malformed"),
        ("{\"publicKeyPem\": \"hunter2\"}", "f: the document's key is not"),
        ("{\"error\": \"hunter2\"}", "f: this is no JWK"),
    ] {
        let error = read_keys(Path::new("f"), file.as_bytes()).err().unwrap().to_string();
        assert!(error.starts_with(cause) && !error.contains("hunter2"), "{error}");
    }
}

//! Key files: a JWK, a JWKS or PEM, told by their content. No message quotes a key's value.

use std::path::Path;
use std::sync::LazyLock;

use base64::Engine as _;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use p256::pkcs8::{DecodePrivateKey as _, DecodePublicKey as _, PrivateKeyInfoRef};
use regex::Regex;
use rsa::BoxedUint;
use rsa::pkcs1::{DecodeRsaPrivateKey as _, DecodeRsaPublicKey as _};
use serde_json::Value;
use x509_cert::der::{Decode as _, Encode as _};
use x509_cert::spki::SubjectPublicKeyInfoRef;

use super::{Key, Material, Purpose};
use crate::support::error::Error;
use crate::support::text::{NOT_UTF8, without_bom};

const KNOWN: &str = "an Ed25519, P-256, P-384 or RSA key (1,024 to 8,192 bits)";

/// The keys in a file. Of a private key, only the public half is kept.
pub fn read_keys(path: &Path, bytes: &[u8]) -> Result<Vec<Key>, Error> {
    let text = str::from_utf8(without_bom(bytes))
        .map_err(|_| Error::file(path, format!("{NOT_UTF8}, or convert a DER key to PEM")))?;
    let keys = if text.trim_start().starts_with(['{', '[']) {
        jwks(path, text)?
    } else {
        pem(path, text)?
    };
    let is_worth_keeping = |key: &Key| {
        // AdCP has a code for a JWK that contradicts itself, so the verifier must see it.
        key.material.is_ok()
            || key.purpose.as_ref().is_some_and(|purpose| purpose.contradicts_itself)
    };
    match keys.first().map(|key| &key.material) {
        None => Err(Error::file(
            path,
            "there is no key in it; expected a JWK, a JWKS, or PEM from `-----BEGIN` to the end of `-----END`",
        )),
        Some(Err(why)) if !keys.iter().any(is_worth_keeping) => Err(Error::file(path, why)),
        _ => Ok(keys),
    }
}

impl Key {
    pub(crate) fn from_jwk(jwk: &Value) -> Self {
        let text = |name: &str| jwk[name].as_str().map(String::from);
        let has_op =
            |op: &str| jwk["key_ops"].as_array().is_some_and(|ops| ops.contains(&op.into()));
        let type_of_alg = match jwk["alg"].as_str().unwrap_or_default() {
            "EdDSA" | "Ed25519" => Some(("OKP", None)),
            "ES256" => Some(("EC", Some("P-256"))),
            "ES384" => Some(("EC", Some("P-384"))),
            "PS512" | "RS256" => Some(("RSA", None)),
            "HS256" => Some(("oct", None)),
            _ => None,
        };
        let purpose = Purpose {
            usage: text("use"),
            has_operations: jwk.get("key_ops").is_some(),
            // The public half of a key that may sign may verify.
            may_verify: has_op("verify") || (has_op("sign") && jwk.get("d").is_some()),
            adcp_use: text("adcp_use"),
            alg: text("alg"),
            contradicts_itself: type_of_alg.is_some_and(|(kty, crv)| {
                jwk["kty"] != kty || crv.is_some_and(|crv| jwk["crv"] != crv)
            }),
        };
        Self { id: text("kid"), material: jwk_material(jwk), purpose: Some(purpose) }
    }
}

fn jwks(path: &Path, text: &str) -> Result<Vec<Key>, Error> {
    let json: Value =
        serde_json::from_str(text).map_err(|error| Error::at_line(path, error.line(), error))?;
    let set = json.get("keys").unwrap_or(&json);
    Ok(set
        .as_array()
        .map_or(std::slice::from_ref(set), Vec::as_slice)
        .iter()
        .map(Key::from_jwk)
        .collect())
}

fn jwk_material(jwk: &Value) -> Result<Material, String> {
    let bytes = |name: &str| {
        let text = jwk[name].as_str().ok_or(format!("the JWK lacks `{name}`"))?;
        any_base64(text)
            .filter(|bytes| !bytes.is_empty())
            .ok_or(format!("the JWK's `{name}` is not base64url"))
    };
    let point = || Ok::<_, String>([vec![4], bytes("x")?, bytes("y")?].concat());
    let number =
        |name| bytes(name).map(|bytes| BoxedUint::from_be_slice_vartime(without_zeros(&bytes)));
    let material = match (jwk["kty"].as_str(), jwk["crv"].as_str()) {
        (Some("OKP"), Some("Ed25519")) => {
            ed25519_dalek::VerifyingKey::try_from(&bytes("x")?[..]).ok().and_then(ed25519)
        }
        (Some("EC"), Some("P-256")) => {
            p256::ecdsa::VerifyingKey::from_sec1_bytes(&point()?).ok().map(Material::P256)
        }
        (Some("EC"), Some("P-384")) => {
            p384::ecdsa::VerifyingKey::from_sec1_bytes(&point()?).ok().map(Material::P384)
        }
        (Some("RSA"), _) => rsa::PublicKey::new(number("n")?, number("e")?).ok().map(Material::Rsa),
        (Some("oct"), _) => Some(Material::Secret(bytes("k")?)),
        (None, _) => return Err("this is no JWK: it lacks `kty`".into()),
        _ => {
            return Err(format!(
                "by its `kty` and `crv`, the JWK is neither a shared secret nor {KNOWN}"
            ));
        }
    };
    material.ok_or(format!("the JWK's numbers are not those of {KNOWN}; was it cut short?"))
}

/// Blocks are found wherever they stand, indented or with `\n` for their line ends.
fn pem(path: &Path, text: &str) -> Result<Vec<Key>, Error> {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END").expect("a valid pattern")
    });
    let blocks = BLOCK.captures_iter(text).filter(|block| &block[1] != "EC PARAMETERS");
    let read = |block: regex::Captures<'_>| {
        let fault = |cause: String| {
            Error::at_line(path, 1 + text[..block.get_match().start()].matches('\n').count(), cause)
        };
        let (label, content) = (&block[1], block[2].replace("\\n", "").replace("\\r", ""));
        if label.contains("ENCRYPTED") || content.contains("Proc-Type:") {
            return Err(fault(
                "the key is encrypted; give its public half, from `openssl pkey -pubout`".into(),
            ));
        }
        let material = any_base64(&content).and_then(|der| from_der(label, &der)).ok_or_else(|| {
            fault(format!("the {label} block is not {KNOWN} as SPKI, PKCS #1, PKCS #8, SEC 1 or a certificate"))
        })?;
        Ok(Key { id: None, material: Ok(material), purpose: None })
    };
    blocks.map(read).collect()
}

fn from_der(label: &str, der: &[u8]) -> Option<Material> {
    let p256 = |key: p256::SecretKey| Material::P256(key.public_key().into());
    let p384 = |key: p384::SecretKey| Material::P384(key.public_key().into());
    match label {
        "CERTIFICATE" => {
            let certificate = x509_cert::Certificate::from_der(der).ok()?;
            from_der(
                "PUBLIC KEY",
                &certificate.tbs_certificate().subject_public_key_info().to_der().ok()?,
            )
        }
        // An RSA key is taken out of its wrapper here, since `rsa` refuses one that is marked for PSS.
        "PUBLIC KEY" => (ed25519_dalek::VerifyingKey::from_public_key_der(der)
            .ok()
            .and_then(ed25519))
        .or_else(|| p256::ecdsa::VerifyingKey::from_public_key_der(der).ok().map(Material::P256))
        .or_else(|| p384::ecdsa::VerifyingKey::from_public_key_der(der).ok().map(Material::P384))
        .or_else(|| {
            from_der(
                "RSA PUBLIC KEY",
                SubjectPublicKeyInfoRef::from_der(der).ok()?.subject_public_key.raw_bytes(),
            )
        }),
        "PRIVATE KEY" => (ed25519_dalek::SigningKey::from_pkcs8_der(der).ok())
            .and_then(|key| ed25519(key.verifying_key()))
            .or_else(|| p256::SecretKey::from_pkcs8_der(der).ok().map(p256))
            .or_else(|| p384::SecretKey::from_pkcs8_der(der).ok().map(p384))
            .or_else(|| {
                from_der(
                    "RSA PRIVATE KEY",
                    PrivateKeyInfoRef::from_der(der).ok()?.private_key.as_bytes(),
                )
            }),
        "EC PRIVATE KEY" => (p256::SecretKey::from_sec1_der(der).ok().map(p256))
            .or_else(|| p384::SecretKey::from_sec1_der(der).ok().map(p384)),
        "RSA PUBLIC KEY" => rsa::PublicKey::from_pkcs1_der(der).ok().map(Material::Rsa),
        "RSA PRIVATE KEY" => {
            rsa::PrivateKey::from_pkcs1_der(der).ok().map(|key| Material::Rsa(key.into()))
        }
        _ => None,
    }
}

/// A key of low order would "verify" signatures that nobody made.
fn ed25519(key: ed25519_dalek::VerifyingKey) -> Option<Material> {
    (!key.is_weak()).then_some(Material::Ed25519(key))
}

/// Decodes either alphabet, with any padding and whitespace.
pub(crate) fn any_base64(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let symbols: String = text.split_ascii_whitespace().collect();
    LENIENT.decode(symbols.trim_end_matches('=').replace('-', "+").replace('_', "/")).ok()
}

/// A big-endian number, less its leading zeros but the last.
pub(super) fn without_zeros(number: &[u8]) -> &[u8] {
    &number[number.iter().position(|&byte| byte != 0).unwrap_or(number.len().saturating_sub(1))..]
}

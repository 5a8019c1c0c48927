//! From a key's bytes to a key that verifies.

use p256::pkcs8::{DecodePrivateKey as _, DecodePublicKey as _, PrivateKeyInfoRef};
use rsa::BoxedUint;
use rsa::pkcs1::{DecodeRsaPrivateKey as _, DecodeRsaPublicKey as _};
use x509_cert::der::{Decode as _, Encode as _};
use x509_cert::spki::SubjectPublicKeyInfoRef;

use crate::signing::{Key, Material};

pub(super) const KNOWN: &str = "an Ed25519, P-256, P-384 or RSA key (1,024 to 8,192 bits)";

impl Key {
    /// A key that says nothing of its name or purpose.
    pub(super) fn of(material: Result<Material, String>) -> Self {
        Self { id: None, material, purpose: None }
    }
}

/// DER that has no label to say what it is.
pub(super) fn from_any_der(der: &[u8]) -> Option<Material> {
    [
        "PUBLIC KEY",
        "CERTIFICATE",
        "PRIVATE KEY",
        "EC PRIVATE KEY",
        "RSA PUBLIC KEY",
        "RSA PRIVATE KEY",
    ]
    .iter()
    .find_map(|label| from_der(label, der))
}

pub(super) fn from_der(label: &str, der: &[u8]) -> Option<Material> {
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
pub(super) fn ed25519(key: ed25519_dalek::VerifyingKey) -> Option<Material> {
    (!key.is_weak()).then_some(Material::Ed25519(key))
}

pub(super) fn rsa_key(modulus: &[u8], exponent: &[u8]) -> Option<Material> {
    let number = |bytes| BoxedUint::from_be_slice_vartime(without_zeros(bytes));
    rsa::PublicKey::new(number(modulus), number(exponent)).ok().map(Material::Rsa)
}

/// A big-endian number, less its leading zeros but the last.
pub(in crate::signing) fn without_zeros(number: &[u8]) -> &[u8] {
    &number[number.iter().position(|&byte| byte != 0).unwrap_or(number.len().saturating_sub(1))..]
}

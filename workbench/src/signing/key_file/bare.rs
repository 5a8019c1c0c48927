//! A public key as one word: base64, hex, multibase, `did:key` or OpenSSH's.

use ssh_key::public::KeyData;

use super::der::{ed25519, from_any_der, rsa_key};
use crate::signing::{Material, any_base64};

/// An Ed25519 key in base64 has 43 characters, and an RSA key of 8,192 bits in hex a little over 2,048.
/// The upper bound also keeps base58, which takes quadratic time, quick.
const LENGTHS: std::ops::RangeInclusive<usize> = 43..=16_384;

/// Whether a word is long enough for a key, and in a key's alphabet.
pub(super) fn may_be_key(word: &str) -> bool {
    let is_symbol = |c: char| c.is_ascii_alphanumeric() || "+/-_=:#".contains(c);
    word.len() >= *LENGTHS.start() && word.chars().all(is_symbol) && !word.contains("://")
}

pub(super) fn material(word: &str) -> Option<Material> {
    let word = Some(word).filter(|word| LENGTHS.contains(&word.len()))?;
    if let Some(identifier) = word.strip_prefix("did:key:") {
        return multibase(identifier.split('#').next()?);
    }
    (hex::decode(word.replace(':', "")).ok().and_then(|bytes| from_bytes(&bytes)))
        .or_else(|| multibase(word))
        .or_else(|| from_bytes(&any_base64(word)?))
}

pub(super) fn base58(word: &str) -> Option<Material> {
    from_bytes(&base58_bytes(word)?)
}

pub(super) fn from_ssh(key: &KeyData) -> Option<Material> {
    match key {
        KeyData::Ed25519(key) => point(key.as_ref()),
        KeyData::Ecdsa(key) => point(key.as_sec1_bytes()),
        KeyData::Rsa(key) => rsa_key(key.n().as_bytes(), key.e().as_bytes()),
        _ => None,
    }
}

/// A Multikey (W3C Controlled Identifiers 1.0, 2.2.2): a letter for the base, then the key's type
/// as a multicodec, then the key.
fn multibase(word: &str) -> Option<Material> {
    let bytes = match word.split_at_checked(1)? {
        ("z", digits) => base58_bytes(digits)?,
        ("u", digits) => any_base64(digits)?,
        _ => return None,
    };
    match &bytes[..] {
        [0xed, 0x01, key @ ..] | [0x80 | 0x81, 0x24, key @ ..] => point(key),
        [0x85, 0x24, key @ ..] => from_any_der(key),
        _ => None,
    }
}

fn base58_bytes(digits: &str) -> Option<Vec<u8>> {
    bs58::decode(Some(digits).filter(|digits| digits.len() <= *LENGTHS.end())?).into_vec().ok()
}

fn from_bytes(bytes: &[u8]) -> Option<Material> {
    // libsodium and Go keep an Ed25519 private key as its seed, then its public key.
    let pair = || ed25519_dalek::SigningKey::from_keypair_bytes(bytes.try_into().ok()?).ok();
    (pair().and_then(|pair| ed25519(pair.verifying_key())))
        .or_else(|| point(bytes))
        .or_else(|| from_any_der(bytes))
        .or_else(|| from_ssh(ssh_key::PublicKey::from_bytes(bytes).ok()?.key_data()))
}

/// The length tells the curve.
fn point(bytes: &[u8]) -> Option<Material> {
    match bytes.len() {
        // Every real key lies in the prime-order group. 15 of 16 secrets or seeds of this length do not.
        32 => (ed25519_dalek::VerifyingKey::try_from(bytes).ok())
            .filter(|key| key.to_edwards().is_torsion_free())
            .and_then(ed25519),
        33 | 65 => p256::ecdsa::VerifyingKey::from_sec1_bytes(bytes).ok().map(Material::P256),
        49 | 97 => p384::ecdsa::VerifyingKey::from_sec1_bytes(bytes).ok().map(Material::P384),
        64 | 96 => point(&[&[4], bytes].concat()),
        _ => None,
    }
}

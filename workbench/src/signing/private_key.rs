//! A user's own key, to sign with. No message quotes its value.

use std::path::Path;

use p256::pkcs8::{DecodePrivateKey as _, PrivateKeyInfoRef};
use rsa::BoxedUint;
use rsa::pkcs1::DecodeRsaPrivateKey as _;
use rsa::traits::PublicKeyParts as _;
use serde_json::Value;

use super::key_file::{documents, pem};
use super::test_keys::Private;
use super::{Algorithm, Key, TestKey, any_base64};
use crate::support::encoding::text_in;
use crate::support::error::Error;

const KNOWN: &str = "a private Ed25519, P-256, P-384 or RSA key, as a JWK or PEM (PKCS #8, PKCS #1 or SEC 1), or a shared secret as a JWK";
/// PSS with SHA-512 does not fit into 1,024 bits.
const LEAST_RSA_BYTES: usize = 256;

pub(crate) struct PrivateKey {
    /// Its `kid`.
    pub id: Option<String>,
    /// Those of its type, or the one that its JWK names.
    pub algorithms: &'static [Algorithm],
    private: Private,
}

impl PrivateKey {
    /// The private keys of a file. There is at least one.
    pub fn read(path: &Path, bytes: &[u8]) -> Result<Vec<Self>, Error> {
        let text = text_in(path, bytes)?;
        let (documents, mut keys) = (documents(path, &text)?, Vec::new());
        for document in &documents {
            let set = document.get("keys").unwrap_or(document);
            let jwks = set.as_array().map_or(std::slice::from_ref(set), Vec::as_slice);
            keys.extend(jwks.iter().filter_map(from_jwk));
        }
        for block in pem::blocks(&text).filter(|_| documents.is_empty()) {
            if block.is_encrypted() {
                return Err(Error::file(path, "the key is encrypted; `openssl pkey` decrypts it"));
            }
            keys.extend(block.der().and_then(|der| from_der(&der)).map(Self::of));
        }
        let is_short =
            |key: &Self| matches!(&key.private, Private::Rsa(it) if it.size() < LEAST_RSA_BYTES);
        if keys.is_empty() {
            Err(Error::file(path, format!("there is no key to sign with; expected {KNOWN}")))
        } else if keys.iter().any(is_short) {
            Err(Error::file(path, "an RSA key needs 2,048 bits or more"))
        } else {
            Ok(keys)
        }
    }

    /// `algorithm` is one of its own.
    pub fn for_algorithm(&self, algorithm: Algorithm) -> TestKey {
        TestKey { algorithm, private: self.private.clone() }
    }

    fn of(private: Private) -> Self {
        let algorithms: &[_] = match private {
            Private::Ed25519(_) => &[Algorithm::Ed25519],
            Private::P256(_) => &[Algorithm::EcdsaP256Sha256],
            Private::P384(_) => &[Algorithm::EcdsaP384Sha384],
            Private::Rsa(_) => &[Algorithm::RsaPssSha512, Algorithm::RsaV15Sha256],
            Private::Secret(_) => &[Algorithm::HmacSha256],
        };
        Self { id: None, algorithms, private }
    }
}

fn from_jwk(jwk: &Value) -> Option<PrivateKey> {
    let bytes = |name: &str| any_base64(jwk[name].as_str()?).filter(|bytes| !bytes.is_empty());
    let number = |name| Some(BoxedUint::from_be_slice_vartime(&bytes(name)?));
    let private = match (jwk["kty"].as_str()?, jwk["crv"].as_str()) {
        ("OKP", Some("Ed25519")) => Private::Ed25519(bytes("d")?[..].try_into().ok()?),
        ("EC", Some("P-256")) => {
            Private::P256(p256::ecdsa::SigningKey::from_slice(&bytes("d")?).ok()?)
        }
        ("EC", Some("P-384")) => {
            Private::P384(p384::ecdsa::SigningKey::from_slice(&bytes("d")?).ok()?)
        }
        ("RSA", _) => Private::Rsa(
            rsa::PrivateKey::from_primes(vec![number("p")?, number("q")?], number("e")?).ok()?,
        ),
        ("oct", _) => Private::Secret(bytes("k")?),
        _ => return None,
    };
    let (public, key) = (Key::from_jwk(jwk), PrivateKey::of(private));
    let algorithms =
        Some(public.algorithms()).filter(|it| !it.is_empty()).unwrap_or(key.algorithms);
    Some(PrivateKey { id: jwk["kid"].as_str().map(String::from), algorithms, ..key })
}

fn from_der(der: &[u8]) -> Option<Private> {
    let p256 = || p256::SecretKey::from_der(der).ok().map(|key| Private::P256(key.into()));
    let p384 = || p384::SecretKey::from_der(der).ok().map(|key| Private::P384(key.into()));
    // It is taken out of its wrapper here, since `rsa` refuses a key that is marked for PSS.
    let rsa = || {
        let inner = PrivateKeyInfoRef::try_from(der).map_or(der, |it| it.private_key.as_bytes());
        rsa::PrivateKey::from_pkcs1_der(inner).ok().map(Private::Rsa)
    };
    let ed25519 = ed25519_dalek::SigningKey::from_pkcs8_der(der).ok().map(Private::Ed25519);
    ed25519.or_else(p256).or_else(p384).or_else(rsa)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_key_signs_in_each_form_and_a_public_one_is_refused() {
        let read = |text: &str| PrivateKey::read("key".as_ref(), text.as_bytes());
        for &algorithm in Algorithm::ALL {
            let key = TestKey::other(algorithm);
            for text in [Some(key.private_jwk().to_string()), key.private_pem()].iter().flatten() {
                let own =
                    read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap().remove(0);
                assert!(own.algorithms.contains(&algorithm));
                let signature = own.for_algorithm(algorithm).sign(b"base");
                assert!(key.verifying_key().verifies(algorithm, b"base", &signature), "{text}");
            }
            if let Some(pem) = key.public_pem() {
                assert!(read(&pem).is_err() && read(&key.public_jwk().to_string()).is_err());
            }
        }
    }
}

//! The test keys. Their private halves are public, so a signature by one proves nothing to anyone.
//! They never change: users install them on their servers.

use std::convert::Infallible;
use std::sync::OnceLock;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::Signer as _;
use p256::pkcs8::{EncodePrivateKey as _, EncodePublicKey as _, LineEnding};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore as _, SeedableRng as _};
use rsa::BoxedUint;
use rsa::rand_core::{TryCryptoRng, TryRng};
use rsa::traits::{PrivateKeyParts as _, PublicKeyParts as _};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256, Sha512};

use super::{Algorithm, Hash, Key};

/// Each line is a name and a prime in hex. The other keys are hashes of their names.
const RSA_PRIMES: &str = include_str!("rsa-primes.txt");

/// A key that signs with one algorithm.
pub struct TestKey {
    pub(super) algorithm: Algorithm,
    pub(super) private: Private,
}

#[derive(Clone)]
pub(super) enum Private {
    Ed25519(ed25519_dalek::SigningKey),
    P256(p256::ecdsa::SigningKey),
    P384(p384::ecdsa::SigningKey),
    Rsa(rsa::PrivateKey),
    Secret(Vec<u8>),
}

impl TestKey {
    /// The key that `sigdiff keys` prints.
    pub fn of(algorithm: Algorithm) -> &'static Self {
        static KEYS: [OnceLock<TestKey>; 6] = [const { OnceLock::new() }; 6];
        KEYS[algorithm as usize].get_or_init(|| Self::named(algorithm, algorithm.name()))
    }

    /// A key of the same type and `kid` that no verifier is given.
    pub fn other(algorithm: Algorithm) -> &'static Self {
        static KEYS: [OnceLock<TestKey>; 6] = [const { OnceLock::new() }; 6];
        KEYS[algorithm as usize].get_or_init(|| Self::named(algorithm, "other"))
    }

    /// `sigdiff-ALG`
    pub fn id(&self) -> String {
        format!("sigdiff-{}", self.algorithm)
    }

    /// The signature as RFC 9421 3.3 has it. The same base always gets the same one.
    pub fn sign(&self, base: &[u8]) -> Vec<u8> {
        match &self.private {
            Private::Ed25519(key) => key.sign(base).to_vec(),
            Private::P256(key) => p256::ecdsa::Signature::to_vec(&key.sign(base)),
            Private::P384(key) => p384::ecdsa::Signature::to_vec(&key.sign(base)),
            Private::Rsa(key) => {
                let mut random = Repeatable(ChaCha20Rng::from_seed(Sha256::digest(base).into()));
                let signature = match self.algorithm {
                    Algorithm::RsaPssSha512 => {
                        key.pss_sign_with_rng::<Sha512, _>(&mut random, base)
                    }
                    _ => key.pkcs1v15_sign_with_rng::<Sha256, _>(&mut random, base),
                };
                signature.expect("2,048 bits hold either padding")
            }
            Private::Secret(secret) => Hash::Sha256.hmac(secret, base),
        }
    }

    /// The half that verifies.
    pub fn verifying_key(&self) -> Key {
        Key::from_jwk(&self.public_jwk())
    }

    /// What a verifier needs. For HMAC that is the secret.
    pub fn public_jwk(&self) -> Value {
        let point = |curve: &str, point: &[u8]| {
            let (x, y) = point[1..].split_at(point.len() / 2);
            json!({"kty": "EC", "crv": curve, "x": encoded(x), "y": encoded(y)})
        };
        let mut jwk = match &self.private {
            Private::Ed25519(key) => {
                json!({"kty": "OKP", "crv": "Ed25519", "x": encoded(key.verifying_key())})
            }
            Private::P256(key) => {
                point("P-256", key.verifying_key().to_sec1_point(false).as_bytes())
            }
            Private::P384(key) => {
                point("P-384", key.verifying_key().to_sec1_point(false).as_bytes())
            }
            Private::Rsa(key) => {
                json!({"kty": "RSA", "n": encoded(key.n_bytes()), "e": encoded(key.e_bytes())})
            }
            Private::Secret(secret) => json!({"kty": "oct", "k": encoded(secret)}),
        };
        jwk["kid"] = self.id().into();
        jwk["alg"] = self.algorithm.jose_name().into();
        jwk["use"] = "sig".into();
        jwk["key_ops"] = json!(["verify"]);
        jwk["adcp_use"] = "request-signing".into();
        jwk
    }

    /// What a signer needs.
    pub fn private_jwk(&self) -> Value {
        let mut jwk = self.public_jwk();
        jwk["key_ops"] = json!(["sign", "verify"]);
        match &self.private {
            Private::Ed25519(key) => jwk["d"] = encoded(key.to_bytes()).into(),
            Private::P256(key) => jwk["d"] = encoded(key.to_bytes()).into(),
            Private::P384(key) => jwk["d"] = encoded(key.to_bytes()).into(),
            Private::Rsa(key) => {
                let (primes, qi) = (key.primes(), key.crt_coefficient());
                let numbers = [
                    Some(key.d()),
                    Some(&*primes[0]),
                    Some(&*primes[1]),
                    key.dp(),
                    key.dq(),
                    qi.as_ref(),
                ];
                for (name, number) in ["d", "p", "q", "dp", "dq", "qi"].into_iter().zip(numbers) {
                    jwk[name] =
                        encoded(number.expect("precomputed").to_be_bytes_trimmed_vartime()).into();
                }
            }
            Private::Secret(_) => {}
        }
        jwk
    }

    /// SPKI. An HMAC key has no PEM form.
    pub fn public_pem(&self) -> Option<String> {
        match &self.private {
            Private::Ed25519(key) => key.verifying_key().to_public_key_pem(LineEnding::LF).ok(),
            Private::P256(key) => key.verifying_key().to_public_key_pem(LineEnding::LF).ok(),
            Private::P384(key) => key.verifying_key().to_public_key_pem(LineEnding::LF).ok(),
            Private::Rsa(key) => key.as_public_key().to_public_key_pem(LineEnding::LF).ok(),
            Private::Secret(_) => None,
        }
    }

    /// PKCS #8.
    pub fn private_pem(&self) -> Option<String> {
        let pem = match &self.private {
            // Version 1, without the public key: OpenSSL 3.0 reads no other.
            Private::Ed25519(key) => {
                ed25519_dalek::pkcs8::KeypairBytes { secret_key: key.to_bytes(), public_key: None }
                    .to_pkcs8_pem(LineEnding::LF)
            }
            Private::P256(key) => key.to_pkcs8_pem(LineEnding::LF),
            Private::P384(key) => key.to_pkcs8_pem(LineEnding::LF),
            Private::Rsa(key) => key.to_pkcs8_pem(LineEnding::LF),
            Private::Secret(_) => return None,
        };
        pem.ok().map(|pem| pem.to_string())
    }

    fn named(algorithm: Algorithm, name: &str) -> Self {
        let seed = Sha512::digest(format!("sigdiff test key {algorithm} {name}"));
        let private = match algorithm {
            Algorithm::Ed25519 => seed[..32].try_into().ok().map(Private::Ed25519),
            Algorithm::EcdsaP256Sha256 => {
                p256::ecdsa::SigningKey::from_slice(&seed[..32]).ok().map(Private::P256)
            }
            Algorithm::EcdsaP384Sha384 => {
                p384::ecdsa::SigningKey::from_slice(&seed[..48]).ok().map(Private::P384)
            }
            Algorithm::HmacSha256 => Some(Private::Secret(seed.to_vec())),
            Algorithm::RsaPssSha512 | Algorithm::RsaV15Sha256 => {
                let primes = RSA_PRIMES
                    .lines()
                    .filter_map(|line| hex::decode(line.strip_prefix(name)?.trim()).ok());
                let primes = primes.map(|prime| BoxedUint::from_be_slice_vartime(&prime)).collect();
                rsa::PrivateKey::from_primes(primes, 65537_u32.into()).ok().map(Private::Rsa)
            }
        };
        Self { algorithm, private: private.expect("a test has made every key") }
    }
}

fn encoded(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

/// The source of PSS's salt, behind the newer trait that `rsa` asks for.
struct Repeatable(ChaCha20Rng);

impl TryRng for Repeatable {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0.next_u32())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.next_u64())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.fill_bytes(bytes);
        Ok(())
    }
}

impl TryCryptoRng for Repeatable {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::signing::read_keys;

    #[test]
    fn every_form_of_a_key_verifies_its_signatures_and_no_others() {
        for &algorithm in Algorithm::ALL {
            let key = TestKey::of(algorithm);
            let signature = key.sign(b"base");
            assert_eq!(signature, key.sign(b"base"));
            let jwks = [key.public_jwk(), key.private_jwk()].map(|jwk| Some(jwk.to_string()));
            for file in jwks.into_iter().chain([key.public_pem(), key.private_pem()]).flatten() {
                let read = read_keys("key".as_ref(), file.as_bytes()).unwrap().remove(0);
                assert!(read.verifies(algorithm, b"base", &signature), "{file}");
                assert!(!read.verifies(algorithm, b"bass", &signature), "{file}");
                assert!(!read.verifies(
                    algorithm,
                    b"base",
                    &TestKey::other(algorithm).sign(b"base")
                ));
            }
        }
    }

    #[test]
    fn the_keys_never_change() {
        let all: String =
            Algorithm::ALL.iter().map(|&each| TestKey::of(each).public_jwk().to_string()).collect();
        assert_eq!(hex::encode(&Sha256::digest(all)[..8]), "235c428fe0f36a7c");
    }
}

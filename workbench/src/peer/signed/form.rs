//! Making and writing a signature so that a verifier can read it, be its format a wrong one.

use sigdiff_core::Profile;

use super::live::{LiveRequest, encoded};
use super::quirks::{Mistake, Quirks};
use crate::signing::{Algorithm, Hash, TestKey};

const RAW_BYTES: &str = "Decode the base64 between the colons, once.";
/// The wrong forms of a signature that a verifier may expect: name, form and mend.
const FORMS: [(&str, &str, &str); 5] = [
    (
        "der",
        "is in DER, where RFC 9421 has r and s side by side",
        "Convert it first. Node: `dsaEncoding: 'ieee-p1363'`; Python: `encode_dss_signature`.",
    ),
    ("other-alphabet", "is in the other base64 alphabet", "Read the alphabet of the profile."),
    ("hex", "is written in hex, not base64", RAW_BYTES),
    ("base64-of-hex", "is base64 of its hex text", RAW_BYTES),
    (
        "hashed-first",
        "is made over the SHA-256 of the base",
        "Hand the base's own bytes to the algorithm, which does its own hashing.",
    ),
];

pub(super) fn wrong_forms() -> impl Iterator<Item = Mistake> {
    FORMS.into_iter().map(|(name, what, mend)| Mistake {
        name: name.into(),
        what: what.into(),
        mend: mend.into(),
    })
}

/// How to make and write a signature so that the peer can read it.
pub(super) struct Form<'a> {
    mistake: &'a str,
    algorithm: Algorithm,
    profile: Profile,
}

impl<'a> Form<'a> {
    pub fn of(live: &LiveRequest, quirks: &'a Quirks) -> Self {
        let mistake = quirks.mistakes.get(&live.algorithm);
        let mistake = mistake.map_or("", |mistake| &mistake.name);
        Self { mistake, algorithm: live.algorithm, profile: live.sketch.profile }
    }

    pub fn sign(&self, key: &TestKey, base: &str) -> Vec<u8> {
        let signature = match self.mistake {
            "hashed-first" => key.sign(&Hash::Sha256.of(base.as_bytes())),
            _ => key.sign(base.as_bytes()),
        };
        let der = match (self.mistake, self.algorithm) {
            ("der", Algorithm::EcdsaP256Sha256) => p256::ecdsa::Signature::from_slice(&signature)
                .map(|signature| signature.to_der().as_bytes().to_vec()),
            ("der", Algorithm::EcdsaP384Sha384) => p384::ecdsa::Signature::from_slice(&signature)
                .map(|signature| signature.to_der().as_bytes().to_vec()),
            _ => return signature,
        };
        der.expect("the key wrote r and s side by side")
    }

    pub fn write(&self, signature: &[u8]) -> String {
        match (self.mistake, self.profile) {
            ("hex", _) => hex::encode(signature),
            ("base64-of-hex", profile) => encoded(hex::encode(signature).as_bytes(), profile),
            ("other-alphabet", Profile::Adcp30) => encoded(signature, Profile::Rfc9421),
            ("other-alphabet", _) => encoded(signature, Profile::Adcp30),
            (_, profile) => encoded(signature, profile),
        }
    }
}

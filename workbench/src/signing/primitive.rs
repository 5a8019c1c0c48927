//! Ways to sign beyond RFC 9421's six: those that a JWK (RFC 9421 3.3.7) or the Cavage draft names.

use std::fmt;

use super::algorithm::{Algorithm, Hash};

/// A scheme and its hash. The curve of ECDSA is the key's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Ed25519,
    Ecdsa(Hash),
    Pkcs1(Hash),
    /// The salt is as long as the hash, which MGF1 uses too.
    Pss(Hash),
    PssWithAnySalt(Hash),
    Hmac(Hash),
}

impl Primitive {
    /// What a JWK's `alg` means: a signing algorithm of RFC 7518 3.1, or a name of RFC 9421.
    pub fn of_jwk(alg: &str) -> Option<Self> {
        if let Some(algorithm) = Algorithm::meant_by(alg) {
            return Some(algorithm.into());
        }
        let (family, bits) = alg.split_at_checked(2)?;
        let hash =
            Hash::ALL.into_iter().find(|hash| hash.name().strip_prefix("sha-") == Some(bits));
        let hash = hash.filter(|&hash| hash != Hash::Sha1)?;
        match family {
            "RS" => Some(Self::Pkcs1(hash)),
            "PS" => Some(Self::Pss(hash)),
            "HS" => Some(Self::Hmac(hash)),
            _ => None,
        }
    }

    pub fn hash(self) -> Hash {
        match self {
            Self::Ed25519 => Hash::Sha512,
            Self::Ecdsa(hash)
            | Self::Pkcs1(hash)
            | Self::Pss(hash)
            | Self::PssWithAnySalt(hash)
            | Self::Hmac(hash) => hash,
        }
    }
}

impl From<Algorithm> for Primitive {
    fn from(algorithm: Algorithm) -> Self {
        let hash = algorithm.hash();
        match algorithm {
            Algorithm::Ed25519 => Self::Ed25519,
            Algorithm::EcdsaP256Sha256 | Algorithm::EcdsaP384Sha384 => Self::Ecdsa(hash),
            Algorithm::RsaPssSha512 => Self::Pss(hash),
            Algorithm::RsaV15Sha256 => Self::Pkcs1(hash),
            Algorithm::HmacSha256 => Self::Hmac(hash),
        }
    }
}

impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ed25519 => write!(f, "Ed25519"),
            Self::Ecdsa(hash) => write!(f, "ECDSA and {hash}"),
            Self::Pkcs1(hash) => write!(f, "PKCS #1 v1.5 padding and {hash}"),
            Self::Pss(hash) => write!(
                f,
                "PSS padding, {hash} for both hashes, and a salt of {} bytes",
                hash.length()
            ),
            Self::PssWithAnySalt(hash) => write!(f, "PSS padding and {hash}"),
            Self::Hmac(hash) => write!(f, "HMAC and {hash}"),
        }
    }
}

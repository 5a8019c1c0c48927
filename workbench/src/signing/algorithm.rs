//! The six algorithms of RFC 9421 3.3, and the hashes that they and their mistaken forms use.

use std::fmt;

use hmac::{Hmac, KeyInit as _, Mac as _};
use sha2::Digest as _;

use crate::support::named::Named;

/// A registered signature algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is named as RFC 9421 names it")]
pub enum Algorithm {
    Ed25519,
    EcdsaP256Sha256,
    EcdsaP384Sha384,
    RsaPssSha512,
    RsaV15Sha256,
    HmacSha256,
}

impl Algorithm {
    /// Every algorithm, the default first.
    pub const ALL: &[Self] = &[
        Self::Ed25519,
        Self::EcdsaP256Sha256,
        Self::EcdsaP384Sha384,
        Self::RsaPssSha512,
        Self::RsaV15Sha256,
        Self::HmacSha256,
    ];

    /// The value of `alg`.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// Its name in a JWK.
    pub(crate) const fn jose_name(self) -> &'static str {
        self.row().1
    }

    pub(crate) const fn hash(self) -> Hash {
        self.row().2
    }

    /// For RSA, those of the usual key sizes.
    pub(crate) const fn signature_lengths(self) -> &'static [usize] {
        match self {
            Self::Ed25519 | Self::EcdsaP256Sha256 => &[64],
            Self::EcdsaP384Sha384 => &[96],
            Self::RsaPssSha512 | Self::RsaV15Sha256 => &[128, 256, 384, 512, 768, 1024],
            Self::HmacSha256 => &[32],
        }
    }

    /// What a name means, be it the registered one in any case, or JOSE's.
    pub(crate) fn meant_by(name: &str) -> Option<Self> {
        let is_meant = |algorithm: &Self| {
            [algorithm.name(), algorithm.jose_name()]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        };
        Self::ALL.iter().copied().find(is_meant)
    }

    const fn row(self) -> (&'static str, &'static str, Hash) {
        match self {
            Self::Ed25519 => ("ed25519", "EdDSA", Hash::Sha512),
            Self::EcdsaP256Sha256 => ("ecdsa-p256-sha256", "ES256", Hash::Sha256),
            Self::EcdsaP384Sha384 => ("ecdsa-p384-sha384", "ES384", Hash::Sha384),
            Self::RsaPssSha512 => ("rsa-pss-sha512", "PS512", Hash::Sha512),
            Self::RsaV15Sha256 => ("rsa-v1_5-sha256", "RS256", Hash::Sha256),
            Self::HmacSha256 => ("hmac-sha256", "HS256", Hash::Sha256),
        }
    }
}

impl Named for Algorithm {
    const WHAT: &'static str = "algorithm";
    const ALL: &'static [Self] = Self::ALL;

    fn name(self) -> &'static str {
        self.name()
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hash {
    Sha256,
    Sha512,
    Sha384,
    Sha1,
}

/// Evaluates `$work` with `$D` as the type of the hash.
macro_rules! with_type {
    ($hash:expr, $D:ident => $work:expr) => {
        with_type!($hash, $D, $work; Sha256 sha2, Sha512 sha2, Sha384 sha2, Sha1 sha1)
    };
    ($hash:expr, $D:ident, $work:expr; $($name:ident $source:ident),*) => {
        match $hash {
            $(Hash::$name => {
                type $D = $source::$name;
                $work
            })*
        }
    };
}
pub(super) use with_type;

impl Hash {
    pub const ALL: [Self; 4] = [Self::Sha256, Self::Sha512, Self::Sha384, Self::Sha1];

    /// As `Content-Digest` spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sha256 => "sha-256",
            Self::Sha512 => "sha-512",
            Self::Sha384 => "sha-384",
            Self::Sha1 => "sha-1",
        }
    }

    pub fn length(self) -> usize {
        with_type!(self, D => D::output_size())
    }

    pub fn of(self, bytes: &[u8]) -> Vec<u8> {
        with_type!(self, D => D::digest(bytes).to_vec())
    }

    pub fn hmac(self, secret: &[u8], bytes: &[u8]) -> Vec<u8> {
        with_type!(self, D => {
            let mac = Hmac::<D>::new_from_slice(secret).expect("HMAC takes a key of any length");
            mac.chain_update(bytes).finalize().into_bytes().to_vec()
        })
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name().to_ascii_uppercase())
    }
}

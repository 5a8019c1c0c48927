//! A key that verifies.

use ed25519_dalek::Verifier as _;
use hmac::{Hmac, KeyInit as _, Mac as _};
use p256::ecdsa::signature::hazmat::PrehashVerifier as _;
use rsa::traits::PublicKeyParts as _;

use super::algorithm::{Algorithm, Hash, with_type};
use super::padding::Padding;
use super::primitive::Primitive;

/// A public key or a shared secret. It has no `Debug`, so that a secret cannot be printed.
#[derive(Clone)]
pub struct Key {
    /// A key without one matches any `keyid`.
    pub(crate) id: Option<String>,
    /// Why not, for a JWK that cannot be used. That matters only if a signature names it.
    pub(crate) material: Result<Material, String>,
    /// Only a JWK has one.
    pub(crate) purpose: Option<Purpose>,
}

#[derive(Clone)]
pub(crate) enum Material {
    Ed25519(ed25519_dalek::VerifyingKey),
    P256(p256::ecdsa::VerifyingKey),
    P384(p384::ecdsa::VerifyingKey),
    Rsa(rsa::PublicKey),
    Secret(Vec<u8>),
}

/// What a JWK says that it is for.
#[derive(Clone, Default)]
pub(crate) struct Purpose {
    pub usage: Option<String>,
    /// Whether it has `key_ops`.
    pub has_operations: bool,
    pub may_verify: bool,
    pub adcp_use: Option<String>,
    pub alg: Option<String>,
    /// Whether `alg` belongs to another type of key.
    pub contradicts_itself: bool,
}

impl Key {
    /// Whether `keyid` is its `kid` or its thumbprint.
    pub(crate) fn answers_to(&self, keyid: Option<&str>) -> bool {
        let is_thumbprint = |keyid| self.thumbprint().as_deref() == Some(keyid);
        self.id.as_deref().zip(keyid).is_none_or(|(id, keyid)| id == keyid || is_thumbprint(keyid))
    }

    /// Those of its type, or the one among them that its JWK names.
    pub(crate) fn algorithms(&self) -> &'static [Algorithm] {
        let all = self.material.as_ref().map_or(&[][..], Material::algorithms);
        let stated =
            self.purpose.as_ref().and_then(|purpose| Algorithm::meant_by(purpose.alg.as_ref()?));
        all.iter().find(|&&known| Some(known) == stated).map_or(all, std::slice::from_ref)
    }

    /// The one way to sign that its JWK names, if such a key has that way.
    pub(crate) fn primitive(&self) -> Option<Primitive> {
        let named = Primitive::of_jwk(self.purpose.as_ref()?.alg.as_ref()?)?;
        self.material.as_ref().ok()?.has(named).then_some(named)
    }

    /// Those of `wanted` that its type and its JWK allow.
    pub(crate) fn primitives_among(&self, wanted: &[Primitive]) -> Vec<Primitive> {
        let includes = |one: Primitive, own| {
            one == own
                || (one == Primitive::PssWithAnySalt(one.hash())
                    && own == Primitive::Pss(one.hash()))
        };
        let has = |&one: &Primitive| self.material.as_ref().is_ok_and(|material| material.has(one));
        match self.primitive() {
            Some(own) => {
                Vec::from_iter(wanted.iter().any(|&one| includes(one, own)).then_some(own))
            }
            None => wanted.iter().copied().filter(has).collect(),
        }
    }

    /// Whether `signature` is this key's over `base`, exactly as RFC 9421 3.3 has it.
    pub fn verifies(&self, algorithm: Algorithm, base: &[u8], signature: &[u8]) -> bool {
        self.material.as_ref().is_ok_and(|material| material.verifies(algorithm, base, signature))
    }
}

impl Material {
    pub fn verifies(&self, algorithm: Algorithm, base: &[u8], signature: &[u8]) -> bool {
        self.algorithms().contains(&algorithm)
            && self.verifies_as(algorithm.into(), base, signature)
    }

    pub fn verifies_as(&self, primitive: Primitive, base: &[u8], signature: &[u8]) -> bool {
        match (self, primitive) {
            (Self::Ed25519(key), Primitive::Ed25519) => {
                ed25519_dalek::Signature::from_slice(signature)
                    .is_ok_and(|signature| key.verify(base, &signature).is_ok())
            }
            (Self::P256(key), Primitive::Ecdsa(hash)) => {
                p256::ecdsa::Signature::from_slice(signature)
                    .is_ok_and(|signature| key.verify_prehash(&hash.of(base), &signature).is_ok())
            }
            (Self::P384(key), Primitive::Ecdsa(hash)) => {
                p384::ecdsa::Signature::from_slice(signature)
                    .is_ok_and(|signature| key.verify_prehash(&hash.of(base), &signature).is_ok())
            }
            (Self::Rsa(key), _) if signature.len() != key.size() => false,
            (Self::Rsa(key), Primitive::Pss(hash)) => {
                with_type!(hash, D => key.pss_verify::<D>(base, signature).is_ok())
            }
            (Self::Rsa(key), Primitive::Pkcs1(hash)) => {
                with_type!(hash, D => key.pkcs1v15_verify::<D>(base, signature).is_ok())
            }
            (Self::Rsa(key), Primitive::PssWithAnySalt(_)) => Padding::all(key, signature)
                .iter()
                .any(|padding| padding.is_of(primitive) && padding.holds(base)),
            (Self::Secret(secret), Primitive::Hmac(hash)) => with_type!(hash, D => {
                Hmac::<D>::new_from_slice(secret)
                    .is_ok_and(|mac| mac.chain_update(base).verify_slice(signature).is_ok())
            }),
            _ => false,
        }
    }

    /// Whether a key of this type can sign so.
    pub fn has(&self, primitive: Primitive) -> bool {
        use Primitive::*;
        matches!(
            (self, primitive),
            (Self::Ed25519(_), Ed25519)
                | (Self::P256(_) | Self::P384(_), Ecdsa(_))
                | (Self::Rsa(_), Pkcs1(_) | Pss(_) | PssWithAnySalt(_))
                | (Self::Secret(_), Hmac(_))
        )
    }

    /// Those that a key of this type signs with.
    pub fn algorithms(&self) -> &'static [Algorithm] {
        match self {
            Self::Ed25519(_) => &[Algorithm::Ed25519],
            Self::P256(_) => &[Algorithm::EcdsaP256Sha256],
            Self::P384(_) => &[Algorithm::EcdsaP384Sha384],
            Self::Rsa(_) => &[Algorithm::RsaPssSha512, Algorithm::RsaV15Sha256],
            Self::Secret(_) => &[Algorithm::HmacSha256],
        }
    }

    /// Whether a signature by this key can have this length, be it made wrongly.
    pub fn may_give(&self, length: usize) -> bool {
        match self {
            Self::Secret(_) => Hash::ALL.iter().any(|hash| hash.length() == length),
            _ => length == self.signature_length(),
        }
    }

    pub fn signature_length(&self) -> usize {
        match self {
            Self::Ed25519(_) | Self::P256(_) => 64,
            Self::P384(_) => 96,
            Self::Rsa(key) => key.size(),
            Self::Secret(_) => 32,
        }
    }
}

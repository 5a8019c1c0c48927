//! A key's JWK thumbprint (RFC 7638, and RFC 8037 2 for Ed25519).

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rsa::traits::PublicKeyParts as _;

use super::algorithm::Hash;
use super::key::{Key, Material};

impl Key {
    /// In base64url. A shared secret gets none, as a hash of it would let others test guesses.
    pub(crate) fn thumbprint(&self) -> Option<String> {
        let text = |bytes: &[u8]| URL_SAFE_NO_PAD.encode(bytes);
        let point = |curve: &str, point: &[u8]| {
            let (x, y) = point[1..].split_at(point.len() / 2);
            format!(r#"{{"crv":"{curve}","kty":"EC","x":"{}","y":"{}"}}"#, text(x), text(y))
        };
        let members = match self.material.as_ref().ok()? {
            Material::Ed25519(key) => {
                format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, text(key.as_bytes()))
            }
            Material::P256(key) => point("P-256", key.to_sec1_point(false).as_bytes()),
            Material::P384(key) => point("P-384", key.to_sec1_point(false).as_bytes()),
            Material::Rsa(key) => {
                let (e, n) = (text(&key.e_bytes()), text(&key.n_bytes()));
                format!(r#"{{"e":"{e}","kty":"RSA","n":"{n}"}}"#)
            }
            Material::Secret(_) => return None,
        };
        Some(text(&Hash::Sha256.of(members.as_bytes())))
    }
}

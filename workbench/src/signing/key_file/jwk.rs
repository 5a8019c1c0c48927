//! One JWK (RFC 7517).

use serde_json::Value;

use super::der::{KNOWN, ed25519, rsa_key};
use crate::signing::{Key, Material, Purpose, any_base64};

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
            // The public half of a key that may sign may verify.
            may_verify: has_op("verify") || (has_op("sign") && jwk.get("d").is_some()),
            has_operations: jwk.get("key_ops").is_some(),
            adcp_use: text("adcp_use"),
            alg: text("alg"),
            contradicts_itself: type_of_alg.is_some_and(|(kty, crv)| {
                jwk["kty"] != kty || crv.is_some_and(|crv| jwk["crv"] != crv)
            }),
        };
        Self { id: text("kid"), material: jwk_material(jwk), purpose: Some(purpose) }
    }
}

fn jwk_material(jwk: &Value) -> Result<Material, String> {
    let bytes = |name: &str| {
        let text = jwk[name].as_str().ok_or(format!("the JWK lacks `{name}`"))?;
        any_base64(text)
            .filter(|bytes| !bytes.is_empty())
            .ok_or(format!("the JWK's `{name}` is not base64url"))
    };
    let point = || Ok::<_, String>([vec![4], bytes("x")?, bytes("y")?].concat());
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
        (Some("RSA"), _) => rsa_key(&bytes("n")?, &bytes("e")?),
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

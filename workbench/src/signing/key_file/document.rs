//! The keys in a JSON document: a JWK or JWKS, a UCP profile, an ActivityPub actor or key, or a DID document.

use serde_json::Value;

use super::der::KNOWN;
use super::{bare, pem};
use crate::signing::{Key, Material};

/// Members whose keys are the document's own. Others may hold another party's, or keys for encryption.
#[rustfmt::skip]
const HOLDERS: [&str; 10] = [
    "keys", "signing_keys", "jwks", "jwk", "key", "publicKey", "public_key", "publicKeyJwk",
    "verificationMethod", "assertionMethod",
];

/// At least one key, unless a list is empty. What is no key is given as a JWK that says why.
pub(super) fn keys(document: &Value) -> Vec<Key> {
    let found = within(document, None, document["id"].as_str());
    if !found.is_empty() {
        return found;
    }
    let set = document.get("keys").unwrap_or(document);
    set.as_array()
        .map_or(std::slice::from_ref(set), Vec::as_slice)
        .iter()
        .map(Key::from_jwk)
        .collect()
}

/// `outer_id` is that of the object around `json`. A DID document's `root` completes ids such as `#key-1`.
fn within(json: &Value, outer_id: Option<&str>, root: Option<&str>) -> Vec<Key> {
    if let Value::Array(items) = json {
        return items.iter().flat_map(|item| within(item, None, root)).collect();
    }
    if json.get("kty").or(json.get("kid")).is_some()
        && HOLDERS.iter().all(|name| json.get(name).is_none())
    {
        let key = Key::from_jwk(json);
        return vec![Key { id: outer_id.map(String::from).or(key.id.clone()), ..key }];
    }
    let id = json["id"].as_str().or(json["kid"].as_str()).map(|id| match root {
        Some(root) if id.starts_with('#') => format!("{root}{id}"),
        _ => id.into(),
    });
    let written = written_key(json).map(|material| {
        let material = material.ok_or(format!("the document's key is not {KNOWN}"));
        Key { id: id.clone(), ..Key::of(material) }
    });
    let held = HOLDERS.iter().filter_map(|&name| {
        let outer_id = id.as_deref().filter(|_| name == "publicKeyJwk");
        Some(within(json.get(name)?, outer_id, root))
    });
    written.into_iter().chain(held.flatten()).collect()
}

/// The key that an object holds as a string, if it has such a member.
fn written_key(json: &Value) -> Option<Option<Material>> {
    let names = ["publicKeyPem", "publicKeyMultibase", "publicKeyHex", "publicKey", "public_key"];
    match names.iter().find_map(|name| json[name].as_str()) {
        Some(text) => Some(match pem::blocks(text).next() {
            Some(block) => block.material().ok(),
            None => bare::material(text.trim()),
        }),
        None => json["publicKeyBase58"].as_str().map(bare::base58),
    }
}

//! A request to sign or to verify. Its JSON form is a protocol request without the `id`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sigdiff_core::Profile;

use super::sketch::{Component, List};
use super::{FieldType, Message, Op};
use crate::support::named;

/// What [`Peer::sign`](crate::Peer::sign) and [`Peer::verify`](crate::Peer::verify) are given. Its
/// times are the real clock's, and its nonce is fresh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exchange {
    #[serde(with = "named")]
    pub(crate) op: Op,
    /// The rules.
    #[serde(default, with = "named")]
    pub profile: Profile,
    /// The message to sign, or the signed one.
    pub message: Message,
    /// The request that a response answers, for `;req`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Message>,
    /// The structured types of fields, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub field_types: BTreeMap<String, FieldType>,
    /// The signature to verify, or the label that a signer is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// What a signer is asked for.
    #[serde(flatten)]
    pub wishes: Option<Wishes>,
    /// Private for a signer, public for a verifier.
    pub key: ExchangeKey,
    #[serde(skip)]
    pub(crate) offered: String,
}

/// What a signer is asked to cover. Its order, times, nonce and further components are its choice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wishes {
    /// The components, in order.
    pub components: Vec<WishedComponent>,
    /// The signature parameters, in order. A value is a string, an integer or `true`.
    #[serde(default)]
    pub params: Map<String, Value>,
}

/// One component to cover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WishedComponent {
    /// Without quotes, such as `@method`.
    pub name: String,
    /// Such as `sf` or `name`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub params: Map<String, Value>,
}

/// One of the test keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExchangeKey {
    /// Its `keyid`.
    pub id: String,
    /// The algorithm, as RFC 9421 names it.
    pub alg: String,
    /// The key as a JWK.
    pub jwk: Value,
    /// PKCS #8 for a signer, SPKI for a verifier. An HMAC key has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pem: Option<String>,
}

impl Exchange {
    /// The profile by the name that the peer offered, such as `web-bot-auth`.
    pub fn profile_name(&self) -> &str {
        if self.offered.is_empty() { self.profile.name() } else { &self.offered }
    }
}

impl Wishes {
    /// None if the list has anything that a wish cannot say, such as a repeated parameter.
    pub(crate) fn of(list: &List) -> Option<Self> {
        let component = |component: &Component| {
            let name = value_of(&component.item)?.as_str()?.into();
            Some(WishedComponent { name, params: params_of(&component.params)? })
        };
        let components = list.components.iter().map(component).collect::<Option<_>>()?;
        list.broken.is_none().then_some(Self { components, params: params_of(&list.params)? })
    }

    /// As `Signature-Input` writes them, without a label.
    pub fn signature_params(&self) -> String {
        let identifiers = Vec::from_iter(self.components.iter().map(WishedComponent::identifier));
        format!("({}){}", identifiers.join(" "), written(&self.params))
    }
}

impl WishedComponent {
    /// As a signature base writes it, such as `"@query-param";name="a"`.
    pub fn identifier(&self) -> String {
        format!("{}{}", Value::from(&*self.name), written(&self.params))
    }
}

/// JSON writes an integer and a string of visible ASCII as RFC 8941 does.
pub(crate) fn param_text(key: &str, value: &Value) -> String {
    if *value == true { key.into() } else { format!("{key}={value}") }
}

fn written(params: &Map<String, Value>) -> String {
    params.iter().flat_map(|(key, value)| [";".into(), param_text(key, value)]).collect()
}

fn params_of(params: &[String]) -> Option<Map<String, Value>> {
    let mut map = Map::new();
    for param in params.iter().filter(|param| !param.is_empty()) {
        let (key, value) = param.trim_start().split_once('=').unwrap_or((param.trim_start(), "?1"));
        if map.insert(key.into(), value_of(value)?).is_some() {
            return None;
        }
    }
    Some(map)
}

fn value_of(text: &str) -> Option<Value> {
    let item = sfv::Parser::new(text).parse::<sfv::Item>().ok()?.bare_item;
    let string = item.as_string().map(|string| string.as_str().into());
    let integer = item.as_integer().map(|integer| i64::from(integer).into());
    string.or(integer).or(item.as_boolean().filter(|&is_true| is_true).map(Value::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wishes_say_a_list_or_nothing() {
        let again = |text| Wishes::of(&List::of(text)).map(|wishes| wishes.signature_params());
        let plain = r#"("@query-param";name="a" "x";sf);created=1;tag="a\"b";y"#;
        assert_eq!(again(plain).as_deref(), Some(plain));
        assert_eq!(again(r#"( "x"; sf=?1 );a=01"#).as_deref(), Some(r#"("x";sf);a=1"#));
        for text in ["(x)", "();a=1;a=2", "();a=1.5", "();a=?0", "();a=b", "("] {
            assert_eq!(again(text), None, "{text}");
        }
    }
}

//! A message's fields and query, as JSON has them.

use percent_encoding::utf8_percent_encode;
use serde_json::Value;

use crate::case::{value_bytes, value_text};
use crate::http::quoted::RESERVED;

/// An object by name, or a list: of pairs, of `name` and `value` objects, or of names and values in turn.
pub(super) fn fields(json: &Value) -> Vec<(String, String)> {
    let pairs: Vec<(Option<&str>, &Value)> = match json {
        Value::Object(members) => {
            members.iter().map(|(name, value)| (Some(&**name), value)).collect()
        }
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.as_chunks().0.iter().map(|[name, value]| (name.as_str(), value)).collect()
        }
        Value::Array(items) => (items.iter())
            .map(|item| {
                (
                    item.get(0).unwrap_or(&item["name"]).as_str(),
                    item.get(1).unwrap_or(&item["value"]),
                )
            })
            .collect(),
        _ => Vec::new(),
    };
    let mut fields = Vec::new();
    for (name, value) in pairs {
        for line in values(value) {
            fields.extend(name.map(|name| (name.into(), value_text(&value_bytes(&line)))));
        }
    }
    fields
}

/// The likeliest query behind an object of names and values. Most loggers have decoded those.
pub(super) fn query(json: &Value, is_decoded: bool) -> String {
    fn add(name: &str, value: &Value, pairs: &mut Vec<(String, String)>) {
        match (value, values(value)) {
            // As `qs`, PHP and Rails read `filter[size]=2`.
            (Value::Object(members), plain) if plain.is_empty() => {
                members
                    .iter()
                    .for_each(|(key, inner)| add(&format!("{name}[{key}]"), inner, pairs));
            }
            (_, plain) => pairs.extend(plain.into_iter().map(|value| (name.into(), value))),
        }
    }
    let mut pairs = Vec::new();
    json.as_object().into_iter().flatten().for_each(|(name, value)| add(name, value, &mut pairs));
    let spelled = |text: &str| match is_decoded {
        true => utf8_percent_encode(text, RESERVED).to_string(),
        false => text.into(),
    };
    Vec::from_iter(
        pairs.iter().map(|(name, value)| format!("{}={}", spelled(name), spelled(value))),
    )
    .join("&")
}

/// One value or a list of them. CloudFront wraps each in an object.
fn values(json: &Value) -> Vec<String> {
    let json = json.get("multiValue").unwrap_or(json);
    let text = |item: &Value| match item.get("value").unwrap_or(item) {
        Value::String(text) => Some(text.clone()),
        plain @ (Value::Number(_) | Value::Bool(_)) => Some(plain.to_string()),
        _ => None,
    };
    json.as_array()
        .map_or(std::slice::from_ref(json), Vec::as_slice)
        .iter()
        .filter_map(text)
        .collect()
}

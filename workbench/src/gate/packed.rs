//! A value that is compressed where it would make a long line. Such a witness is about its size,
//! and repeats itself.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use crate::support::text::visible_json;

/// With its indent and key, a line stays under 2,000 characters.
pub(super) const LONGEST_VALUE: usize = 1900;
/// More than any case within the core's limits takes.
const LARGEST_UNPACKED: usize = 32 << 20;
const BEST_COMPRESSION: u8 = 9;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Packed<T>(pub T);

impl<T: Serialize> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = visible_json(&self.0);
        if text.len() <= LONGEST_VALUE {
            return self.0.serialize(serializer);
        }
        json!({"deflated": deflated(&text)}).serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let read = match value.get("deflated") {
            Some(lines) => serde_json::from_slice(
                &inflated(lines).ok_or_else(|| D::Error::custom("`deflated` is damaged"))?,
            ),
            None => serde_json::from_value(value),
        };
        read.map(Self).map_err(D::Error::custom)
    }
}

/// As lines of base64.
pub(super) fn deflated(text: &str) -> Vec<String> {
    let packed = miniz_oxide::deflate::compress_to_vec(text.as_bytes(), BEST_COMPRESSION);
    packed.chunks(LONGEST_VALUE / 4 * 3).map(|line| STANDARD.encode(line)).collect()
}

fn inflated(lines: &Value) -> Option<Vec<u8>> {
    let lines = lines.as_array()?.iter().map(|line| STANDARD.decode(line.as_str()?).ok());
    let packed = lines.collect::<Option<Vec<_>>>()?.concat();
    miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, LARGEST_UNPACKED).ok()
}

//! The pinned cases as the file has them. A behaviour may have fifty witnesses that are much alike.
//! The first few stand as text, and the rest are compressed into one item.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};
use serde_json::{Value, json};

use super::packed::{Packed, deflated};
use super::record::Pin;
use crate::support::text::visible_json;

const AS_TEXT: usize = 3;
/// Fewer gain nothing by it.
const FEWEST_COMPRESSED: usize = 3;

pub(super) fn serialize<S: Serializer>(
    pins: &[Packed<Pin>],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let behaviour = |pin: &Packed<Pin>| pin.0.shows.first().map(|witness| witness.of.clone());
    let mut items = Vec::new();
    for alike in pins.chunk_by(|one, next| behaviour(one) == behaviour(next)) {
        let id = behaviour(&alike[0]).filter(|_| alike.len() >= AS_TEXT + FEWEST_COMPRESSED);
        let (first, rest) = alike.split_at(if id.is_some() { AS_TEXT } else { alike.len() });
        items.extend(first.iter().map(|pin| json!(pin)));
        items.extend(id.map(|id| {
            let text = visible_json(&Vec::from_iter(rest.iter().map(|pin| &pin.0)));
            json!({"of": id, "more": rest.len(), "deflated": deflated(&text)})
        }));
    }
    serializer.collect_seq(items)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Packed<Pin>>, D::Error> {
    let items = Vec::<Item>::deserialize(deserializer)?;
    Ok(items.into_iter().flat_map(|item| item.0).map(Packed).collect())
}

struct Item(Vec<Pin>);

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let pins = match value.get("more") {
            Some(_) => Packed::deserialize(value).map(|pins| pins.0),
            None => Packed::deserialize(value).map(|pin| vec![pin.0]),
        };
        pins.map(Self).map_err(D::Error::custom)
    }
}

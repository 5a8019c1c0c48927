//! Messages within JSON: a HAR file, a gateway's event, or the lines of a log. A message is any object with headers and a
//! method or status, however deep it lies.

mod fields;
mod message;

use serde_json::Value;

use super::Saved;
use super::capture::{time_among, unix_time};
use super::raw::Fault;
use crate::support::text::without_lone_surrogates;

/// Where HAR, AWS and loggers keep the time. The first that is one counts.
#[rustfmt::skip]
const TIME: [&str; 8] = [
    "/startedDateTime", "/requestContext/timeEpoch", "/requestContext/requestTimeEpoch", "/time",
    "/timestamp", "/@timestamp", "/ts", "/time_iso8601",
];

/// Parsed, JSON takes many times its size in memory.
const LARGEST: usize = 32 << 20;

/// The JSON begins at `start`, on the first line.
pub(super) fn read(text: &[u8], start: usize, scheme: &str) -> Result<Vec<Saved>, Fault> {
    if text.len() > LARGEST {
        return Err(Fault(
            1,
            "this JSON is past the limit of 32 MiB; keep only the signed messages",
        ));
    }
    // It keeps the length.
    let text = &*without_lone_surrogates(text);
    let mut found = Vec::new();
    let whole = serde_json::Deserializer::from_slice(&text[start..])
        .into_iter()
        .collect::<Result<Vec<Value>, _>>();
    match &whole {
        Ok(values) => values
            .iter()
            .for_each(|value| collect(value, scheme, time_among(&text[..start]), &mut found)),
        // A log may have other lines between, and a time before each.
        Err(_) => {
            for line in text.split(|&byte| byte == b'\n') {
                let start = line.iter().position(|&byte| byte == b'{').unwrap_or(0);
                serde_json::from_slice(&line[start..]).iter().for_each(|value| {
                    collect(value, scheme, time_among(&line[..start]), &mut found)
                });
            }
        }
    }
    match (found.into_iter().collect::<Result<Vec<_>, _>>(), whole) {
        (Err(cause), _) => Err(Fault(1, cause)),
        (Ok(found), _) if !found.is_empty() => Ok(found),
        (_, Err(error)) => Err(Fault(error.line(), "the JSON is malformed or cut short here")),
        _ => Err(Fault(
            1,
            "no object in this JSON has `headers`, with `method` and `url` or with `status`",
        )),
    }
}

/// `time` is that of the nearest object around `json` that has one.
fn collect(
    json: &Value,
    scheme: &str,
    time: Option<i64>,
    found: &mut Vec<Result<Saved, &'static str>>,
) {
    let time_at = |pointer: &&str| match json.pointer(pointer)? {
        Value::String(text) => unix_time(text),
        Value::Number(number) => unix_time(&number.to_string()),
        _ => None,
    };
    let time = json.as_object().and_then(|_| TIME.iter().find_map(time_at)).or(time);
    match json {
        Value::Array(items) => items.iter().for_each(|item| collect(item, scheme, time, found)),
        Value::Object(members) => match message::of(json, scheme) {
            Some(saved) => found.push(saved.map(|saved| saved.seen_at(time))),
            None => members.values().for_each(|member| collect(member, scheme, time, found)),
        },
        _ => {}
    }
}

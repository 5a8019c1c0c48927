//! Finding a repeated key in JSON.
//!
//! A parser gives up at `1e999`, `NaN` or deep nesting, where the receiver's parser may go on. So
//! this reads only strings and brackets, and a fault elsewhere hides no repeated key.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserializer as _, Visitor};

use crate::support::text::without_bom;

/// The first key that an object repeats. What does not start as an object or a list has none.
pub(crate) fn repeated_key(json: &[u8]) -> Option<String> {
    let json = without_bom(json).trim_ascii_start();
    json.first().filter(|first| b"{[".contains(first))?;
    // Each open bracket is known by its offset.
    let (mut open, mut seen) = (Vec::new(), HashSet::new());
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'{' | b'[' => open.push(start),
            b'}' | b']' => _ = open.pop(),
            b'"' => {
                at += length_to_closing_quote(&json[at..])?;
                let is_key = json[at..].trim_ascii_start().starts_with(b":");
                if let Some(&object) = open.last().filter(|&&it| is_key && json[it] == b'{')
                    && let Some((_, key)) = seen.replace((object, unescaped(&json[start..at])))
                {
                    return Some(String::from_utf8_lossy(&key).into());
                }
            }
            _ => {}
        }
    }
    None
}

fn length_to_closing_quote(rest: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && byte == b'\\';
        !was_escaped && byte == b'"'
    };
    Some(rest.iter().position(closes)? + 1)
}

/// As bytes, since `"\ud800"` and `"\ud801"` are two keys that no Rust string can tell apart.
fn unescaped(string: &[u8]) -> Vec<u8> {
    struct Bytes;

    impl Visitor<'_> for Bytes {
        type Value = Vec<u8>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(bytes.into())
        }
    }

    let bytes = serde_json::Deserializer::from_slice(string).deserialize_bytes(Bytes);
    bytes.unwrap_or_else(|_| string.into())
}

//! Stored values, written as the JSON that users have.

mod results;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// `usual`, with the keys of `changes` in place of its own.
fn changed(mut usual: Value, changes: &Value) -> Value {
    usual.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    usual
}

#[track_caller]
fn read<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn case() -> Value {
    json!({"op": "url", "profile": "adcp-3.0", "role": "signer", "url": "https://a/?"})
}

fn finding(changes: &Value) -> Value {
    let usual = json!({"peer": "p", "op": "url", "profile": "adcp-3.0", "cause": "a",
        "rule": "query", "standing": "open", "kind": "rejects", "new": true, "count": 1,
        "case": case(), "expected": {"ok": {"authority": "a"}}, "actual": {"reject": "why"}});
    changed(usual, changes)
}

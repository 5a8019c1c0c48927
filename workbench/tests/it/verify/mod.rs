//! `sigdiff verify`, on requests whose bases are written out here, without the core.

mod cavage;
mod command;
mod false_passes;
mod forms;
mod kinds;
mod problems;
mod profiles;
pub(crate) mod request;
mod samples;

use request::Request;
use serde_json::Value;
use sigdiff::internal::TestKey;

use crate::{Run, Scratch};

/// Verifies `message` under the key that `request` is signed with.
fn verify(request: &Request, message: &str, flags: &str) -> (Run, Value) {
    let scratch = Scratch::new();
    scratch.write("key.jwk", TestKey::of(request.algorithm).public_jwk().to_string());
    let words = format!("verify message --key key.jwk --json answer.json {flags}");
    let run = scratch.write("message", message).run(&words, &[]);
    let answer = if run.status == Some(2) { Value::Null } else { scratch.json("answer.json") };
    (run, answer)
}

fn checks(answer: &Value) -> Vec<&str> {
    let problems = answer["problems"].as_array().unwrap();
    problems.iter().map(|problem| problem["check"].as_str().unwrap()).collect()
}

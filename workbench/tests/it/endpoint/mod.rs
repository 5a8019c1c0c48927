//! `sigdiff diff --endpoint`, against servers that each test starts on loopback.

mod failures;
mod findings;
mod guards;
mod like;
mod liveness;
mod mock;
mod standing;
mod statuses;
mod tls;

use mock::{Behind, Message, Mock, Reply};
use serde_json::Value;

use crate::Scratch;

fn diff(status: i32, url: &str, flags: &str) -> Value {
    let cases = if flags.contains("--cases") { "" } else { "--cases 300" };
    Scratch::new().results(status, &format!("diff {cases} --endpoint {url} {flags}"), &[])
}

fn faithful(request: Message, behind: &mut Behind) -> Reply {
    Reply::Status(behind.status(&request))
}

fn behaviours(results: &Value) -> &[Value] {
    results["behaviours"].as_array().unwrap()
}

/// The readings of each behaviour, in the order of their names.
fn readings(results: &Value) -> Vec<String> {
    let names = |behaviour: &Value| {
        let names = behaviour["readings"].as_array().unwrap().iter();
        Vec::from_iter(names.filter_map(Value::as_str)).join("+")
    };
    let mut all = Vec::from_iter(behaviours(results).iter().map(names));
    all.sort();
    all
}

/// The ids of the checks with this result.
fn checks<'a>(results: &'a Value, result: &str) -> Vec<&'a str> {
    let all = results["checks"].as_array().unwrap().iter();
    all.filter(|check| check["result"] == result).filter_map(|check| check["id"].as_str()).collect()
}

/// What the mock was sent, without repeats: `part` of each request.
fn sent(mock: &Mock, part: impl Fn(&Message) -> String) -> Vec<String> {
    let all = mock.seen.lock().unwrap().iter().map(part).collect::<std::collections::BTreeSet<_>>();
    all.into_iter().collect()
}

fn compared(results: &Value) -> u64 {
    results["peers"][0]["compared"].as_u64().unwrap()
}

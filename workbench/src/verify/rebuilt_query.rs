//! A capture that has the query only as names and values cannot show how it was spelled.

use super::derive::Received;
use crate::readings::{Applied, fewest};

/// Takes out of `readings` those that only respell or reorder the query, and says if there were any.
pub(super) fn set_aside(readings: &mut Vec<Applied>, received: &Received) -> bool {
    let meaning = |readings: &[Applied]| {
        let base = received.derivation.under(received.known.iter().chain(readings))?.base?;
        Some(Vec::from_iter(base.split('\n').map(decoded)))
    };
    let (before, signed) = (readings.len(), meaning(readings));
    *readings = fewest(readings.clone(), |others| meaning(others) == signed);
    readings.len() < before
}

/// A line up to its query, and the query's names and values in sorted order.
fn decoded(line: &str) -> (String, Vec<(String, String)>) {
    let shows_url = line.starts_with("\"@") || line.starts_with("(request-target)");
    let (start, query) = line.split_once('?').filter(|_| shows_url).unwrap_or((line, ""));
    let mut pairs = Vec::from_iter(url::form_urlencoded::parse(query.as_bytes()).into_owned());
    pairs.sort();
    (start.into(), pairs)
}

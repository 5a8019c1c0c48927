//! The standing of what only `sign` and `verify` can show.

use super::ruling::Ruling;
use super::validity::{is_deliverable, is_valid};
use crate::case::sketch::{Part, Sketch};
use crate::case::{Answer, Case};

/// Whether a change leaves a signature that does not verify, which RFC 9421 3.2 has every verifier
/// refuse. What else must be refused is for a profile to say, and a case does not name one.
fn is_forgery(change: &str) -> bool {
    let starts = ["unsigned", "signature-", "alg-none", "alg-hmac-", "alg-swapped"];
    let ends = ["-changed", "-removed", "-added"];
    let is_after_signing = change.contains("-in-") || ends.iter().any(|end| change.ends_with(end));
    starts.iter().any(|start| change.starts_with(start))
        || (is_after_signing && !change.starts_with("body-"))
}

/// None where the answer is a base like any other.
pub(super) fn of(case: &Case, answer: &Answer) -> Option<Ruling> {
    let output = answer.output().filter(|_| case.signed.is_some())?;
    if let Some(change) = case.change() {
        return Some(Ruling::new(None, is_forgery(change)));
    }
    // Nobody knows which line differs, so any part of the URL that the specs leave open may be it.
    output.is_described().then(|| {
        let is_settled = Sketch::of(case).url.is_none_or(|url| {
            Part::URL.into_iter().all(|part| is_valid(&url, part))
                && url[Part::Userinfo].is_empty()
                && url[Part::Fragment].is_empty()
        });
        Ruling::new(None, is_settled && is_deliverable(case))
    })
}

//! The rule: a run is red if a recorded answer has changed to anything but the right one.

use super::mark::{Mark, MarkKind};
use crate::case::Op;
use crate::judge::Asked;

/// What became of a recorded answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Unchanged,
    /// It has become the right one.
    Mended,
    /// The run is red.
    Changed,
}

/// `recorded` has several answers where the peer was unsteady, and is never empty.
pub(crate) fn verdict(asked: &Asked, recorded: &[Mark], now: &Mark) -> Verdict {
    if recorded.iter().any(|then| is_same(asked, then, now)) {
        Verdict::Unchanged
    } else if now.is_right && recorded.iter().all(|then| !loses_something(asked, then, now)) {
        Verdict::Mended
    } else {
        Verdict::Changed
    }
}

fn is_same(asked: &Asked, then: &Mark, now: &Mark) -> bool {
    let has_same_bytes = match then.hash {
        Some(hash) => now.hash == Some(hash),
        None => !then.is_cores_result() || now.is_right,
    };
    (then.kind, &then.under, &then.detail) == (now.kind, &now.under, &now.detail)
        && has_same_bytes
        && (then.code == now.code || !has_fixed_code(asked))
}

fn has_fixed_code(asked: &Asked) -> bool {
    asked.case.change().is_some() || (asked.core.code().is_some() && asked.has_one_right_code())
}

/// Whether an answer that is right as far as the core can tell is still no mend of the recorded one.
fn loses_something(asked: &Asked, then: &Mark, now: &Mark) -> bool {
    use MarkKind::{Refusal, Result};
    match (asked.case.op(), then.kind, now.kind) {
        // It may have lost a check of its own.
        (Op::Verify, Refusal, Result) => true,
        // It covers something else than it did.
        (Op::Sign, Result, Result) => then.is_right,
        // It leaves out a key of the result.
        (_, Result, Result) => !now.detail.is_empty() && now.detail != then.detail,
        (_, Refusal, Refusal) => then.code.is_some() && now.code.is_none(),
        _ => false,
    }
}

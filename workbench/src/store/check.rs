//! How a peer did in one check, as results hold it.

use serde::{Deserialize, Serialize};
use sigdiff_core::Standing;

use crate::support::named;

/// One row of a peer's checklist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// The peer's name.
    pub peer: String,
    /// Such as `replayed`.
    pub id: String,
    /// What a right verifier does.
    pub title: String,
    /// Whether to fail it breaks a MUST.
    #[serde(with = "named")]
    pub standing: Standing,
    /// How the peer did.
    pub result: CheckStatus,
    /// Why it was not run, or what was accepted or left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// How a peer did in a check, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CheckStatus {
    /// It gave a wrong answer, which is also a finding.
    Failed,
    /// It accepts what its profile does not forbid.
    Allowed,
    /// It gave the right answer to every request that could be put.
    Passed,
    /// No request of the check could be put.
    NotRun,
}

//! Who can talk to whom: each signer's ordinary requests, put to each verifier.

use serde::{Deserialize, Serialize};
use sigdiff_core::{Profile, Role};

use crate::case::Case;
use crate::support::named;

/// One signer and one verifier.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pairing {
    pub signer: String,
    pub verifier: String,
    #[serde(default, with = "named::optional")]
    pub profile: Option<Profile>,
    pub alg: Option<String>,
    pub passed: u64,
    pub of: u64,
    /// Only from earlier releases, where `of` is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untried: Option<String>,
    /// The commonest first. Their counts add up to the requests that did not pass.
    #[serde(default)]
    pub failures: Vec<Failure>,
}

/// Requests that failed for one reason.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// The peer at fault. None where the two do not fit, and neither is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer: Option<String>,
    #[serde(default, with = "named::optional", skip_serializing_if = "Option::is_none")]
    pub side: Option<Role>,
    pub title: String,
    /// The `id` of that peer's behaviour, where the run found it too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behaviour: Option<String>,
    pub count: u64,
    /// The first such request.
    pub case: Case,
}

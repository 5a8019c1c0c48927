//! Where two peers of one run answer differently from each other.

use serde::{Deserialize, Serialize};

/// Two peers, on the cases that both answered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Comparison {
    /// In alphabetical order.
    pub peers: [String; 2],
    pub shared: u64,
    pub differing: u64,
    /// One case may count for a behaviour of each peer.
    #[serde(default)]
    pub by: Vec<Difference>,
}

/// A behaviour that sets its peer apart from the other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Difference {
    pub peer: String,
    /// Its `id`.
    pub behaviour: String,
    /// 0 where only a check shows it.
    pub count: u64,
}

//! What a run is to do, and how far it is.

use std::time::{Duration, Instant};

use sigdiff_core::Profile;

use crate::case::Op;
use crate::suite::{Budget, Shard};

#[derive(Clone, Default)]
pub(crate) struct Plan {
    /// Empty for all.
    pub ops: Vec<Op>,
    pub profile: Option<Profile>,
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub seed: u64,
    pub shard: Option<Shard>,
    /// Whether every signer is also put to every verifier.
    pub interop: bool,
    /// The names of readings that must not be used.
    pub switched_off: Vec<String>,
    /// Terms are learned anew, and a failed signature is asked twice before it is recorded.
    pub is_for_accept: bool,
    /// Nothing is asked that only a baseline would need.
    pub is_never_accepted: bool,
    pub skips_checks: bool,
    /// The run has inputs of the user's own.
    pub has_own_traffic: bool,
}

/// What a run shows while it works.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub cases: u64,
    pub planned: Option<u64>,
    pub causes: usize,
    /// Questions to peers, those of attribution and shrinking included.
    pub requests: u64,
    /// The inputs that fuzzing keeps.
    pub corpus: usize,
    /// Those in the peers' code that it has reached.
    pub places: usize,
    /// When it last got a new answer.
    pub last_new: Option<Instant>,
}

impl Progress {
    /// With that of the run's other half. Each already sees the requests of both.
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            cases: self.cases + other.cases,
            planned: self.planned.map(|own| own.saturating_add(other.planned.unwrap_or(0))),
            causes: self.causes + other.causes,
            ..self
        }
    }
}

impl Plan {
    pub(super) fn wants(&self, op: Op) -> bool {
        self.ops.is_empty() || self.ops.contains(&op)
    }

    pub fn budget(&self) -> Budget {
        Budget {
            cases: self.cases,
            is_endless: self.cases.is_none() && self.time.is_some(),
            seed: self.seed,
            shard: self.shard,
            has_own_traffic: self.has_own_traffic,
        }
    }
}

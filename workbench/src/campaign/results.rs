//! What a run found. Every report is rendered from this one value, and `--json` stores it.

use serde::{Deserialize, Serialize};

use crate::case::Op;
use crate::gate::Update;
use crate::selfcheck::laws::Violation;
use crate::store::behaviour::{Answers, Gone};
use crate::store::comparison::Comparison;
use crate::store::file::Version;
use crate::store::interop::Pairing;
use crate::store::{Behaviour, CheckResult, Finding, Fixed, PeerReport};
use crate::support::named;

/// The outcome of a [`Campaign`](crate::Campaign).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    pub(crate) sigdiff: Version,
    /// The seed of the random cases. Merged results keep the first.
    pub seed: u64,
    /// One for each run that these results hold.
    #[serde(default)]
    pub(crate) runs: Vec<Run>,
    /// How many cases there were of each operation.
    #[serde(default)]
    pub(crate) cases: Vec<Tally>,
    /// How much each peer was compared on.
    pub peers: Vec<PeerReport>,
    /// Each cause of each peer, once.
    pub findings: Vec<Finding>,
    /// What the peers do differently, the most important first. Each finding belongs to one.
    #[serde(default)]
    pub behaviours: Vec<Behaviour>,
    /// Behaviours of the baseline that the peers no longer have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) gone: Vec<Gone>,
    /// What went uncompared, and the like: whole sentences, which may quote a peer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) warnings: Vec<String>,
    /// One for each two peers of a run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) comparisons: Vec<Comparison>,
    /// Only from earlier releases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) answers: Vec<Answers>,
    /// Only from `sigdiff interop`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) interop: Vec<Pairing>,
    /// For each peer that `sigdiff interop` went on without, why it cannot be used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) left_out: Vec<String>,
    /// Baseline entries that no longer reproduce.
    #[serde(default)]
    pub fixed: Vec<Fixed>,
    /// Bugs in sigdiff's own core, the first of each law.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub violations: Vec<Violation>,
    /// Whether the run was stopped before its budget was spent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// What became of the recorded answers. Results of earlier releases have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<GateCounts>,
    /// How each verifier did in each check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<CheckResult>,
    /// What a baseline takes from this run, and how many findings were new in it.
    #[serde(skip)]
    pub(crate) updates: Option<(Vec<Update>, usize)>,
}

impl Results {
    /// The findings that the baseline lacks.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.new)
    }

    pub(crate) fn tally(&mut self, op: Op, count: u64, accepted: u64) {
        match self.cases.iter_mut().find(|tally| tally.op == op) {
            Some(tally) => {
                *tally = Tally {
                    op,
                    count: tally.count.saturating_add(count),
                    accepted: tally.accepted.saturating_add(accepted),
                }
            }
            None => self.cases.push(Tally { op, count, accepted }),
        }
    }
}

/// What became of the recorded answers, and how many cases had no record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GateCounts {
    /// The recorded cases that were asked: the sum of the next three.
    pub recorded: u64,
    /// Those with the recorded answer.
    pub unchanged: u64,
    /// Those whose answer has become the right one.
    pub mended: u64,
    /// Those with any other answer. Each makes a finding new.
    pub changed: u64,
    /// The cases that were asked, and have no record.
    pub unrecorded: u64,
    /// Of the unrecorded: those with a wrong answer that an accepted behaviour accounts for.
    #[serde(skip_serializing_if = "is_zero")]
    pub known: u64,
    /// Of the unrecorded: those with a wrong answer that none does.
    #[serde(skip_serializing_if = "is_zero")]
    pub new: u64,
    /// Of the unchanged: those that gave another answer first, and the recorded one when asked again.
    #[serde(skip_serializing_if = "is_zero")]
    pub unsteady: u64,
    /// The recorded cases that the run left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub unasked: u64,
}

impl GateCounts {
    pub(crate) fn plus(self, other: Self) -> Self {
        let sum = |count: fn(Self) -> u64| count(self).saturating_add(count(other));
        Self {
            recorded: sum(|it| it.recorded),
            unchanged: sum(|it| it.unchanged),
            mended: sum(|it| it.mended),
            changed: sum(|it| it.changed),
            unrecorded: sum(|it| it.unrecorded),
            known: sum(|it| it.known),
            new: sum(|it| it.new),
            unsteady: sum(|it| it.unsteady),
            unasked: sum(|it| it.unasked),
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    /// The release of sigdiff.
    pub version: String,
    pub seed: u64,
    /// As `I/N`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    #[serde(with = "named")]
    pub op: Op,
    pub count: u64,
    /// How many of them the core accepts.
    pub accepted: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_add_up_by_operation() {
        let mut results = Results::default();
        for (op, count, accepted) in [(Op::Url, 5, 3), (Op::Token, 7, 1), (Op::Url, 4, 2)] {
            results.tally(op, count, accepted);
        }
        let tallies = results.cases.iter().map(|tally| (tally.op, tally.count, tally.accepted));
        assert_eq!(Vec::from_iter(tallies), [(Op::Url, 9, 5), (Op::Token, 7, 1)]);
    }
}

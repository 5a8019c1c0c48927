//! What a peer does differently, as its maintainer would count it: about one change to its code.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sigdiff_core::Standing;

use crate::case::{Answer, Case, Origin};
use crate::support::named;

/// One thing that a peer does differently, with the findings that it accounts for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Behaviour {
    /// The peer's name.
    pub peer: String,
    /// What the peer does, in a line. It may quote the peer, so it is hostile text.
    pub title: String,
    /// The names of the readings that reproduce it. Empty where none does.
    pub readings: Vec<String>,
    /// Required if any of its findings is.
    #[serde(with = "named")]
    pub standing: Standing,
    /// Whether any of its findings is new.
    pub new: bool,
    /// How many ordinary requests it breaks.
    pub ordinary: Ordinary,
    /// Positions in [`Results::findings`](crate::Results::findings), the most telling first.
    /// There is at least one, and it is the minimal example.
    pub findings: Vec<usize>,
    /// The same for one behaviour in every run, unlike the title.
    #[serde(default)]
    pub(crate) id: String,
    /// The usual mend, where a reading gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) mend: Option<String>,
    /// One signature covers two deliverable requests that differ in meaning.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) harmful: bool,
    /// One of its findings is a crash or a hang.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) crashes: bool,
    /// It is new only in that a behaviour which is now gone used to hide it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) uncovered: bool,
    /// An ordinary request that it breaks, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) example: Option<Example>,
    /// The recorded answers that have changed by it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) changes: Vec<ChangedAnswers>,
    /// The notes on its baseline entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
}

/// A share of the ordinary requests: our fixed set, or the user's own inputs. Shards split them
/// like any other cases, so merged counts add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ordinary {
    /// Those that the behaviour breaks.
    pub failed: u64,
    /// Those on which the peer was judged.
    pub of: u64,
}

/// A realistic input, and the core's and the peer's answers to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Example {
    pub case: Case,
    pub expected: Answer,
    pub actual: Answer,
    /// A request that means something else, and gets the same answer from the peer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partner: Option<Case>,
    /// Where the input is the user's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

/// Recorded cases that went from one answer to one other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ChangedAnswers {
    pub from: String,
    pub to: String,
    pub count: u64,
    /// The smallest.
    pub case: Case,
    /// Those of them that are checks or other named cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

impl ChangedAnswers {
    /// Several causes, or several shards, may tell of the same change.
    pub fn summed<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut sums = Vec::<Self>::new();
        for change in all {
            let is_alike = |it: &&mut Self| {
                (&it.from, &it.to, &it.names) == (&change.from, &change.to, &change.names)
            };
            match sums.iter_mut().find(is_alike) {
                Some(sum) => sum.count = sum.count.saturating_add(change.count),
                None => sums.push(change.clone()),
            }
        }
        sums
    }
}

/// A behaviour of the baseline that the peer no longer has. Its entries are among `fixed`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gone {
    pub peer: String,
    pub title: String,
}

/// Every peer's answer to the case of a finding, which earlier releases stored. A peer that skips
/// the case, or was not asked under that profile, is left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Answers {
    pub case: Case,
    pub by_peer: BTreeMap<String, Answer>,
}

/// How much a behaviour matters, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    HarmfulCollision,
    BreaksOrdinaryRequests,
    Crash,
    BreaksRequiredRule,
    Rest,
}

impl Behaviour {
    /// What makes two behaviours the same one.
    pub(crate) fn key(&self) -> (&str, &str) {
        (&self.peer, &self.id)
    }

    pub(crate) fn tier(&self) -> Tier {
        match self {
            Self { harmful: true, .. } => Tier::HarmfulCollision,
            Self { ordinary: Ordinary { failed: 1.., .. }, .. } => Tier::BreaksOrdinaryRequests,
            Self { crashes: true, .. } => Tier::Crash,
            Self { standing: Standing::Required, .. } => Tier::BreaksRequiredRule,
            _ => Tier::Rest,
        }
    }

    /// Puts the most important first.
    pub(crate) fn sort(behaviours: &mut [Self]) {
        behaviours.sort_by_cached_key(|behaviour| {
            let Ordinary { failed, of } = behaviour.ordinary;
            let share = (u128::from(failed) << 32) / u128::from(of.max(1));
            let weight = std::cmp::Reverse((share, behaviour.findings.len()));
            let Self { standing, peer, id, .. } = behaviour;
            (behaviour.tier(), weight, *standing, peer.clone(), id.clone())
        });
    }
}

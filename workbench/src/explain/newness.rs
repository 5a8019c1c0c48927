//! Whether a cause that only cases without a record have shown is new. This is the one place where
//! a run's verdict is a judgement.

use std::collections::BTreeSet;

use super::cause::Cause;
use super::deviation::{Deviation, Evidence};
use crate::case::{Answer, Op};
use crate::readings::Applied;
use crate::store::Finding;
use crate::store::results::Key;
use crate::traits::{self, TraitSet};

/// Who has shown a cause in this run.
#[derive(Clone, Copy, Default)]
pub(super) struct ShownBy {
    /// A case whose answer is the accepted one.
    pub accepted_answer: bool,
    /// A case without a record that is the same in every run, or the user's own.
    pub fixed_case: bool,
}

/// What the baseline accepts of a peer under one profile.
#[derive(Clone, Default)]
pub(super) struct Accepted {
    pub readings: Vec<Applied>,
    /// The names of its findings that no reading predicts.
    pub unpredicted: BTreeSet<Key>,
    /// The groups of the causes that accepted answers show, in today's wording, and of the readings
    /// that are accepted under other profiles.
    pub groups: BTreeSet<String>,
    /// The traits of those causes, where they have any.
    pub oddities: BTreeSet<(Op, TraitSet)>,
}

impl Accepted {
    /// Whether the baseline has this very cause, or a reading that predicts it.
    pub fn has(&self, cause: &Cause, shown_by: ShownBy) -> bool {
        shown_by.accepted_answer
            || match cause.deviation().reading() {
                Some(reading) => reading.beyond(&self.readings).is_none(),
                None => self.unpredicted.contains(&cause.finding.key()),
            }
    }

    /// Whether an accepted behaviour accounts for the cause. One that no reading predicts also
    /// shows on inputs that only some seeds meet, and beside other oddities. But where one oddity
    /// alone brings it about in a fixed case, it has spread, and that is new.
    pub fn accounts_for(&self, cause: &Cause, shown_by: ShownBy) -> bool {
        let has_spread = shown_by.fixed_case && cause.pattern.traits.len() <= 1;
        self.has(cause, shown_by)
            || (self.groups.contains(&cause.deviation().group()) && !has_spread)
            || (!shown_by.fixed_case && self.was_broken_anyway(cause))
    }

    /// The bytes that a signer or verifier means are searched for. That they were not found says
    /// nothing new of an input that an accepted mistake already breaks.
    fn was_broken_anyway(&self, cause: &Cause) -> bool {
        let Finding { op, case, actual, .. } = &cause.finding;
        let is_unfound = match cause.deviation() {
            Deviation::Predicted(_) => false,
            Deviation::Unpredicted(Evidence::Refusal(_)) => *op == Op::Verify,
            Deviation::Unpredicted(_) => *actual == Answer::described(Answer::UNKNOWN_BYTES),
        };
        let is_in_it =
            |(own, oddity): &(Op, TraitSet)| own == op && oddity.is_subset(&traits::detect(case));
        is_unfound && self.oddities.iter().any(is_in_it)
    }
}

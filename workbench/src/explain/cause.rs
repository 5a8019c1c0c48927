//! A cause while a run works on it, and once it is done.

use sigdiff_core::{Profile, Standing};

use super::account::Account;
use super::deviation::{Deviation, Evidence};
use crate::case::Op;
use crate::case::sketch::Part;
use crate::judge::{Asked, Observation};
use crate::readings::Applied;
use crate::store::behaviour::{ChangedAnswers, Example};
use crate::store::results::Key;
use crate::store::{Finding, Ordinary};
use crate::traits::TraitSet;

/// A cause's attributor, and its position there.
pub(super) type CauseId = (Profile, Op, usize);

pub(super) struct Cause {
    pub pattern: Pattern,
    pub finding: Finding,
    /// The witnesses of its other deviations.
    pub more: Vec<Observation>,
    /// How many readings were held when one was last sought for it.
    pub searched_with: usize,
}

/// What attribution needs to know of a cause.
#[derive(Clone)]
pub(super) struct Pattern {
    pub id: CauseId,
    pub traits: TraitSet,
    /// For a cause without traits: the part that is not plain.
    pub part: Option<Part>,
    /// At most one reading, and any number of unpredicted ones. The first names the cause.
    pub deviations: Vec<Deviation>,
    pub standing: Standing,
    /// Each hit costs a restart, so inputs are made plain before they are sent.
    pub is_fatal: bool,
}

/// A finding, with all that tells which behaviour it belongs to and how much that matters.
pub(crate) struct Attributed {
    pub finding: Finding,
    pub deviation: Deviation,

    /// Whether this run's own inputs showed it, or there is another reason to list it.
    pub is_listed: bool,
    /// The ordinary requests that it breaks.
    pub broken: Broken,
    /// In place of that, where it was counted on ordinary requests of its own.
    pub own_share: Ordinary,
    /// Two requests that differ in meaning and share a result.
    pub harm: Option<Example>,
    /// The recorded answers that have changed by it.
    pub changes: Vec<ChangedAnswers>,
    /// It is new only in that something which is now gone kept it from showing.
    pub is_uncovered: bool,
    /// False where it stands only for a change, and so ends with the next `--accept`.
    pub lasts: bool,
    /// An answer that the baseline accepts shows it.
    pub is_accepted: bool,
    /// The named cases that show it.
    pub names: Vec<String>,
}

/// The ordinary requests that a cause breaks.
#[derive(Clone, Default)]
pub(crate) struct Broken {
    pub numbers: Vec<u64>,
    /// The first with the fewest causes, and how many that has.
    pub example: Option<(usize, Example)>,
}

impl Pattern {
    /// Whether an input with these traits that shows `deviation` needs no cause of its own.
    pub fn covers(&self, deviation: &Deviation, traits: &TraitSet) -> bool {
        match deviation {
            // One wrong code for many kinds of bad input is one mistake.
            Deviation::Unpredicted(Evidence::Code(..)) => self.deviations.contains(deviation),
            _ if self.traits.is_empty() => self.deviations.contains(deviation),
            _ => {
                self.deviations.iter().any(|own| own.is_like(deviation))
                    && self.traits.is_subset(traits)
            }
        }
    }
}

impl Cause {
    pub fn deviation(&self) -> &Deviation {
        &self.pattern.deviations[0]
    }

    /// One input may show two readings, so a finding's key alone does not tell causes apart.
    pub fn identity(&self) -> (Key, Option<Applied>) {
        (self.finding.key(), self.deviation().reading().cloned())
    }

    pub fn witness(&self) -> Observation {
        witness_of(&self.finding)
    }

    /// Takes in another witness of the same cause. The firmest one is shown.
    pub fn absorb(&mut self, mut other: Self) {
        if other.finding.standing < self.finding.standing {
            std::mem::swap(&mut self.finding, &mut other.finding);
            std::mem::swap(&mut self.pattern.deviations, &mut other.pattern.deviations);
        }
        let Self { pattern, finding, more, .. } = other;
        let mut unknown = pattern.deviations;
        unknown.retain(|deviation| !self.pattern.deviations.contains(deviation));
        if !unknown.is_empty() {
            self.more.push(witness_of(&finding));
        }
        self.pattern.deviations.extend(unknown);
        self.pattern.standing = self.pattern.standing.min(pattern.standing);
        self.pattern.is_fatal |= pattern.is_fatal;
        self.finding.count += finding.count;
        self.more.extend(more);
    }
}

impl Attributed {
    pub fn reading(&self) -> Option<&Applied> {
        self.deviation.reading()
    }

    /// A finding alone, as a file of results has it.
    pub fn of_stored(finding: &Finding) -> Self {
        let Observation { mut asked, reply } = witness_of(finding);
        // The core of that day is the one that the peer was held against.
        asked.core = finding.expected.clone();
        let account = Account::of(&[], &asked, &reply);
        let deviation = account
            .deviations
            .first()
            .cloned()
            .unwrap_or(Deviation::Unpredicted(Evidence::Acceptance(None)));
        Self::new(finding.clone(), deviation)
    }

    pub fn new(finding: Finding, deviation: Deviation) -> Self {
        Self {
            finding,
            deviation,

            is_listed: true,
            broken: Broken::default(),
            own_share: Ordinary::default(),
            harm: None,
            changes: Vec::new(),
            is_uncovered: false,
            lasts: true,
            is_accepted: false,
            names: Vec::new(),
        }
    }
}

fn witness_of(finding: &Finding) -> Observation {
    Observation { asked: Asked::new(finding.case.clone()), reply: finding.reply() }
}

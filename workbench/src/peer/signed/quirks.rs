//! What a peer is known to do, and the bases that are worth a try in that light.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::live::base_under;
use crate::readings::{Applied, Derivation, Round, candidates, search};
use crate::signing::Algorithm;

const MOST_QUIRKS: usize = 64;
const MOST_QUIRKS_AT_ONCE: usize = 4;
const MOST_SETS_OF_KNOWN: usize = 24;
/// For one round of a search.
const DERIVATIONS: usize = 4000;

#[derive(Clone)]
pub(super) struct Quirks {
    /// For a case that names none.
    pub algorithm: Algorithm,
    /// How it departs from RFC 9421 3.3 with each algorithm.
    pub mistakes: BTreeMap<Algorithm, Mistake>,
    /// Those that some signature needed so far.
    pub readings: Vec<Applied>,
    /// How many of `readings` the opening found.
    pub known_at_opening: usize,
    /// Those that attribution holds. They fit together, as those of single signatures may not.
    pub examined: Vec<Applied>,
    /// Those that the plainest request rules out.
    pub refuted: Arc<HashSet<Applied>>,
    /// A verifier's words for a wrong signature, if it has fixed ones. Other words mean that the
    /// base was not the matter.
    pub mismatch: Option<String>,
    /// The transport's own suspects.
    pub on_the_way: Vec<Applied>,
}

/// A wrong way to make or to write a signature.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Mistake {
    pub name: String,
    /// It follows "a signature that".
    pub what: String,
    pub mend: String,
}

/// How far to search for the bytes that a peer signs or expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    /// The readings that it is known to follow.
    Known,
    /// Those, and one more.
    Quick,
    /// Any two readings as well.
    Thorough,
}

impl Quirks {
    pub fn new(algorithm: Algorithm, on_the_way: Vec<Applied>) -> Self {
        Self {
            algorithm,
            mistakes: BTreeMap::new(),
            readings: Vec::new(),
            known_at_opening: 0,
            examined: Vec::new(),
            refuted: Arc::default(),
            mismatch: None,
            on_the_way,
        }
    }

    /// With this algorithm as the usual one, in the RFC's format or with this mistake.
    pub fn with(&self, algorithm: Algorithm, mistake: Option<Mistake>) -> Self {
        let mut mistakes = self.mistakes.clone();
        mistakes.remove(&algorithm);
        mistakes.extend(mistake.map(|mistake| (algorithm, mistake)));
        Self { algorithm, mistakes, ..self.clone() }
    }

    /// As the opening left them, if anything has been learned since. A search by these gives the
    /// same in every run.
    pub fn at_opening(&self) -> Option<Self> {
        (self.readings.len() > self.known_at_opening || !self.examined.is_empty()).then(|| {
            let readings = self.readings[..self.known_at_opening].into();
            Self { readings, examined: Vec::new(), ..self.clone() }
        })
    }

    pub fn would_learn(&self, readings: &[Applied]) -> bool {
        self.readings.len() < MOST_QUIRKS && readings.iter().any(|it| !self.readings.contains(it))
    }

    pub fn learn(&mut self, readings: &[Applied]) {
        for reading in readings {
            if !self.readings.contains(reading) && self.readings.len() < MOST_QUIRKS {
                self.readings.push(reading.clone());
            }
        }
    }

    /// Rules out the readings that would have changed a base which held without them.
    pub fn refute_by(&mut self, plain: &Derivation, held_under: &[Applied]) {
        let base = base_under(plain, held_under);
        let changes_it = |candidate: &Applied| {
            base_under(plain, &[held_under, std::slice::from_ref(candidate)].concat()) != base
        };
        self.refuted = Arc::new(candidates(plain, &[]).into_iter().filter(changes_it).collect());
    }

    /// Distinct bases other than the core's, the likeliest first, each with its readings.
    pub fn bases<'a>(
        &'a self,
        derivation: &'a Derivation,
        suspects: Vec<Vec<Applied>>,
        effort: Effort,
    ) -> impl Iterator<Item = (Vec<Applied>, String)> + 'a {
        let others = move || {
            let mut others = candidates(derivation, &[]);
            others
                .retain(|other| other.reading().can_change_base() && !self.refuted.contains(other));
            [&self.on_the_way[..], &others].concat()
        };
        let round = |given: &[Applied], candidates, most| Round {
            given: given.into(),
            candidates,
            most,
            budget: DERIVATIONS,
            ..Round::default()
        };
        let among_known = round(&[], self.readings.clone(), MOST_QUIRKS_AT_ONCE);
        let beyond_known =
            (0..2).filter(move |_| effort > Effort::Known).filter_map(move |stage| match stage {
                0 => (!self.readings.is_empty()).then(|| round(&self.readings, others(), 1)),
                _ => Some(round(&[], others(), if effort == Effort::Thorough { 2 } else { 1 })),
            });
        let searched = search(derivation, &[], [among_known])
            .take(MOST_SETS_OF_KNOWN)
            .chain(search(derivation, &[], beyond_known));
        let known = [self.examined.clone(), self.readings.clone()].into_iter();
        let sets = known.chain(searched.map(|attempt| attempt.readings));
        let mut seen = HashSet::from([base_under(derivation, &[])]);
        suspects.into_iter().chain(sets).filter_map(move |readings| {
            let base = base_under(derivation, &readings);
            seen.insert(base.clone()).then_some(())?;
            Some((readings, base?))
        })
    }
}

/// Those of `readings` that `base` depends on.
pub(super) fn needed(
    derivation: &Derivation,
    mut readings: Vec<Applied>,
    base: &str,
) -> Vec<Applied> {
    for position in (0..readings.len()).rev() {
        let others = [&readings[..position], &readings[position + 1..]].concat();
        if base_under(derivation, &others).as_deref() == Some(base) {
            readings = others;
        }
    }
    readings
}

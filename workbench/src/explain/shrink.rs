//! Shrinking a diverging case to a witness with as few traits as will do.

use std::collections::HashSet;

use sigdiff_core::Standing;

use super::cause::Pattern;
use super::causes::Knowledge;
use super::deviation::{Deviation, Evidence};
use super::moves;
use crate::case::Case;
use crate::case::sketch::Sketch;
use crate::judge::Observation;
use crate::support::error::Error;
use crate::support::interrupt::or_if_stopped;
use crate::traits::{self, LocatedTraits, TraitId, TraitSet};

/// Counted, not timed, so that a witness is the same on every machine.
const MOST_CANDIDATES: usize = 3000;
/// While a case is large, fewer candidates are tried, down to a floor.
const MOST_TEXT: usize = 20 << 20;
const FEWEST_CANDIDATES: usize = 100;
/// Each step of a fatal cause costs a restart, and that of a hang a whole timeout.
const MOST_DEATHS: usize = 24;
const MOST_HANGS: usize = 4;

struct Shrinker<'a> {
    known: Knowledge<'a>,
    deviation: &'a Deviation,
    /// A required finding is never shrunk into an open one.
    is_required: bool,
    /// Whether `best` has another fault beside that of the deviation.
    is_mixed: bool,
    best: Observation,
    /// The traits of `best`, less those that do not count.
    traits: TraitSet,
    size: moves::Size,
    tried: HashSet<Case>,
    steps: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Removes or dulls something.
    Cut,
    /// Replaces a trait, which may uncover another.
    StandIn,
}

/// The witness, and the traits that name its cause. A run that must stop gets the best so far.
pub(super) fn shrink(
    known: Knowledge<'_>,
    seen: Observation,
    deviation: &Deviation,
) -> Result<(Observation, TraitSet), Error> {
    let (traits, size) = (counted(known, &traits::detect(seen.case())), moves::size(seen.case()));
    let account = known.account(&seen);
    let mut shrinker = Shrinker {
        known,
        deviation,
        is_required: account.is_required(deviation, &seen),
        is_mixed: account.has_several_faults(&seen.asked),
        best: seen,
        traits,
        size,
        tried: HashSet::new(),
        steps: 0,
    };
    while or_if_stopped(shrinker.step(), false)? {}

    let Shrinker { best, mut traits, .. } = shrinker;
    let missing = TraitSet::from([TraitId::parameter_missing()]);
    let located = LocatedTraits::of(best.case());
    if missing.is_subset(located.traits()) {
        let complete = known.questioner.ask_if_safe(located.made_plain(&missing))?;
        if complete.is_some_and(|seen| known.account(&seen).find(deviation).is_none()) {
            traits.extend(missing);
        }
    }
    Ok((best, traits::most_specific(&traits)))
}

fn counted(known: Knowledge<'_>, traits: &TraitSet) -> TraitSet {
    traits
        .iter()
        .copied()
        .filter(|id| !known.questioner.ambient.contains(id) && *id != TraitId::parameter_missing())
        .collect()
}

impl Shrinker<'_> {
    /// Takes the first move that keeps the divergence: whole components, fields and parameters go
    /// before traits, and traits before characters.
    fn step(&mut self) -> Result<bool, Error> {
        let most_steps = match self.deviation {
            _ if self.known.questioner.grown.as_ref() == Some(self.best.case()) => 0,
            Deviation::Unpredicted(Evidence::Hang) if self.known.questioner.losses.are_heavy() => 0,
            Deviation::Unpredicted(Evidence::Hang) => MOST_HANGS,
            _ => MOST_DEATHS,
        };
        if self.best.reply.is_fatal() && self.steps >= most_steps {
            return Ok(false);
        }
        let case = self.best.case().clone();
        let sketch = Sketch::of(&case);
        let each_trait = self.traits.clone().into_iter().rev().map(|id| TraitSet::from([id]));
        let stand_ins = std::iter::once(self.traits.clone()).chain(each_trait).map(|unwanted| {
            // One round may leave an occurrence that another was hiding.
            (0..3).fold(case.clone(), |case, _| LocatedTraits::of(&case).made_plain(&unwanted))
        });
        let cut = |sketch: Sketch| (sketch.to_case(), Step::Cut);
        let candidates = std::iter::once(self.known.questioner.plain.clone())
            .chain(moves::on_structure(&sketch))
            .map(cut)
            .chain(stand_ins.map(|case| (case, Step::StandIn)))
            .chain(moves::on_text(&sketch).map(cut));
        for (candidate, step) in candidates {
            if self.tried.len()
                >= (MOST_TEXT / self.size.text.max(1)).clamp(FEWEST_CANDIDATES, MOST_CANDIDATES)
            {
                break;
            }
            if self.tried.insert(candidate.clone()) && self.take(candidate, step)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn take(&mut self, candidate: Case, step: Step) -> Result<bool, Error> {
        // Most cuts take out something that a signer or verifier needs.
        if candidate.signed.is_some()
            && self.known.questioner.tested.fitted(candidate.clone()) != candidate
        {
            return Ok(false);
        }
        let all_traits = traits::detect(&candidate);
        let (traits, size) = (counted(self.known, &all_traits), moves::size(&candidate));
        // Trading one trait for another would drift to another cause.
        let has_same_traits = traits == self.traits;
        let has_fewer_traits = traits.len() < self.traits.len()
            && (step == Step::StandIn || traits.is_subset(&self.traits));
        let is_smaller = has_fewer_traits || (has_same_traits && size < self.size);
        let may_be_purer = self.is_mixed && size < self.size;
        if !(is_smaller || may_be_purer) || !self.known.questioner.is_safe(&candidate, &all_traits)
        {
            return Ok(false);
        }
        let seen = self.known.questioner.tested.observe(candidate)?;
        self.known.questioner.losses.note(&seen.reply);
        let refusal =
            |seen: &Observation| seen.asked.refusal.as_ref().map(sigdiff_core::Error::kind);
        let account = self.known.account(&seen);
        let is_mixed = account.has_several_faults(&seen.asked);
        let drifts = !is_smaller || (has_same_traits && refusal(&seen) != refusal(&self.best));
        if (drifts && (is_mixed || !may_be_purer)) || account.find(self.deviation).is_none() {
            return Ok(false);
        }
        let is_required = account.is_required(self.deviation, &seen);
        let stands_for_it = |pattern: &Pattern| {
            pattern.covers(self.deviation, &all_traits)
                && (pattern.standing == Standing::Required || !is_required)
        };
        if (self.is_required && !is_required) || self.known.causes.patterns().any(stands_for_it) {
            return Ok(false);
        }
        (self.best, self.traits, self.size, self.is_required) = (seen, traits, size, is_required);
        self.is_mixed = is_mixed;
        self.steps += 1;
        Ok(true)
    }
}

//! The one search: the fewest readings under which a predicate holds.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::applied::{Applied, check_left_out};
use super::catalogue;
use super::derivation::{Changed, Derivation};
use super::reading::{Effect, Reading};
use super::view::Views;
use crate::case::Output;

/// One part of a search.
#[derive(Default)]
pub(crate) struct Round {
    /// They are tried by themselves first, and then in every set.
    pub given: Vec<Applied>,
    /// The likeliest first. One that acts on the URL is also tried in each covered component alone.
    pub candidates: Vec<Applied>,
    /// Too many, and too seldom right, for a place in every set. Each is tried alone, and beside
    /// one candidate.
    pub guesses: Vec<Applied>,
    /// How many of the candidates and guesses a set may have.
    pub most: usize,
    /// The round ends after this many derivations, whatever the case holds.
    pub budget: usize,
}

/// The sets of readings of each round in turn, the smaller first, in which each changes something.
/// `known` holds in all of them, and is listed in none. A round costs nothing until it is reached.
pub(crate) fn search<'a>(
    derivation: &'a Derivation,
    known: &'a [Applied],
    rounds: impl IntoIterator<Item = Round> + 'a,
) -> impl Iterator<Item = Attempt> + 'a {
    rounds.into_iter().flat_map(move |Round { given, candidates, guesses, most, budget }| {
        let assumed = [known, &given].concat();
        let alone = (!given.is_empty())
            .then(|| Attempt { readings: Vec::new(), output: derivation.under(&assumed) });
        let sets =
            Search::new(derivation, &assumed, candidates, most, budget).with_guesses(guesses);
        alone.into_iter().chain(sets).map(move |mut attempt| {
            attempt.readings.splice(..0, given.iter().cloned());
            attempt
        })
    })
}

/// As [`search`], with each base once.
pub(crate) fn search_bases<'a>(
    derivation: &'a Derivation,
    known: &'a [Applied],
    rounds: impl IntoIterator<Item = Round> + 'a,
) -> impl Iterator<Item = (Vec<Applied>, String)> + 'a {
    let mut seen = HashSet::new();
    search(derivation, known, rounds)
        .filter_map(|attempt| Some((attempt.readings, attempt.output?.base?)))
        .filter(move |(_, base)| seen.insert(base.clone()))
}

/// Every reading of the catalogue, with each value that is worth a try. `theirs` holds any results
/// that the other side is known to have.
pub(crate) fn candidates(derivation: &Derivation, theirs: &[&str]) -> Vec<Applied> {
    let with_values = |(position, reading): (usize, &Reading)| {
        let values = (reading.values)(&derivation.sketch, theirs);
        values.into_iter().map(move |value| Applied { position, value, views: Views::ALL })
    };
    let left_out = derivation.core.as_ref().err().map(|error| check_left_out(error.kind()));
    left_out.into_iter().chain(catalogue::ALL.iter().enumerate().flat_map(with_values)).collect()
}

/// Some readings, and the result under them. None is a refusal.
pub(crate) struct Attempt {
    pub readings: Vec<Applied>,
    pub output: Option<Output>,
}

/// The sets of one round.
struct Search<'a> {
    derivation: &'a Derivation,
    /// Readings that are known to hold, and are in no attempt.
    known: Vec<Applied>,
    /// Those that change something by themselves come first, in the order given.
    candidates: Vec<Applied>,
    active: usize,
    /// Those from `active` up to here are tried alone and beside one active candidate.
    guessed: usize,
    most: usize,
    budget: usize,
    /// Sets still to be extended, as positions in `candidates`, with their results.
    queue: VecDeque<(Vec<usize>, Option<Output>)>,
    /// The candidate that is next added to the first set of the queue.
    next: usize,
    /// The case after some candidates that change the request, which many sets share.
    changed: HashMap<Vec<usize>, Arc<Changed>>,
}

impl<'a> Search<'a> {
    pub fn new(
        derivation: &'a Derivation,
        known: &[Applied],
        candidates: Vec<Applied>,
        most: usize,
        budget: usize,
    ) -> Self {
        let start = derivation.under(known);
        let covered = Views::from_iter(derivation.views().into_iter().flatten());
        let (mut active, mut narrowed, mut idle) = (Vec::new(), Vec::new(), Vec::new());
        for candidate in candidates {
            let output = derivation.under(known.iter().chain([&candidate]));
            if output == start {
                idle.push(candidate);
                continue;
            }
            if candidate.reading().has_views() && candidate.views == Views::ALL {
                let narrow =
                    covered.iter().map(|view| candidate.in_views(Views::from_iter([view])));
                narrowed.extend(narrow.filter(|narrow| {
                    let other = derivation.under(known.iter().chain([narrow]));
                    other != output && other != start
                }));
            }
            active.push(candidate);
        }
        active.append(&mut narrowed);
        Self {
            derivation,
            known: known.into(),
            active: active.len(),
            guessed: active.len(),
            candidates: [active, idle].concat(),
            most,
            budget,
            queue: VecDeque::from([(Vec::new(), start)]),
            next: 0,
            changed: HashMap::new(),
        }
    }

    /// A candidate that alone gives the same base as an earlier one joins the guesses, unless it
    /// edits lines: two such may part beside a third.
    fn with_guesses(mut self, guesses: Vec<Applied>) -> Self {
        if guesses.is_empty() {
            return self;
        }
        let base = |more: Option<&Applied>| {
            self.derivation.under(self.known.iter().chain(more)).and_then(|output| output.base)
        };
        let mut seen = HashSet::from([base(None)]);
        let idle = self.candidates.split_off(self.active);
        let (active, mut rest): (Vec<_>, Vec<_>) =
            self.candidates.into_iter().partition(|candidate| {
                seen.insert(base(Some(candidate)))
                    || matches!(candidate.reading().effect, Effect::Line(_))
            });
        rest.extend(guesses.into_iter().filter(|guess| seen.insert(base(Some(guess)))));
        let (active, guessed, candidates) =
            (active.len(), active.len() + rest.len(), [active, rest, idle].concat());
        Self { active, guessed, candidates, ..self }
    }

    fn output(&mut self, set: &[usize]) -> Option<Output> {
        let Self { derivation, known, candidates, changed, .. } = self;
        let readings = |set: &[usize]| Vec::from_iter(set.iter().map(|&at| &candidates[at]));
        let effect = |applied: &Applied| applied.reading().effect;
        let (first, rest): (Vec<_>, Vec<_>) =
            set.iter().partition(|&&at| matches!(effect(&candidates[at]), Effect::Request(_)));
        let later = known.iter().chain(readings(&rest));
        let needs_the_original =
            |applied| matches!(effect(applied), Effect::Request(_) | Effect::Refuses(_));
        if first.is_empty() || rest.is_empty() || later.clone().any(needs_the_original) {
            return derivation.under(later.chain(readings(&first)));
        }
        let changed =
            changed.entry(first).or_insert_with_key(|first| derivation.after(readings(first)));
        changed.derivation.as_ref().unwrap_or(derivation).under(later)
    }
}

impl Iterator for Search<'_> {
    type Item = Attempt;

    fn next(&mut self) -> Option<Attempt> {
        while self.budget > 0 {
            let (set, _) = self.queue.front()?;
            // A reading that is idle alone may act beside one other.
            let end = match set[..] {
                [] => self.guessed,
                [only] if only < self.active => self.candidates.len(),
                _ => self.active,
            };
            let position = self.next;
            self.next += 1;
            if position >= end {
                self.queue.pop_front();
                self.next = self.queue.front()?.0.last().map_or(0, |last| last + 1);
                continue;
            }
            let candidate = &self.candidates[position];
            if set.iter().any(|&other| self.candidates[other].position == candidate.position) {
                continue;
            }
            self.budget -= 1;
            let set = [set, &[position][..]].concat();
            let output = self.output(&set);
            if output != self.queue[0].1 {
                let readings = set.iter().map(|&position| self.candidates[position].clone());
                let attempt = Attempt { readings: readings.collect(), output };
                if set.len() < self.most {
                    self.queue.push_back((set, attempt.output.clone()));
                }
                return Some(attempt);
            }
        }
        None
    }
}

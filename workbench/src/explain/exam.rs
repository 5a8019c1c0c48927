//! A reading is named only if it holds on the inputs where the peer agrees with the core, too.

use std::collections::BTreeMap;

use super::account::{derivation, fits};
use super::places::Place;
use super::questioner::Questioner;
use crate::case::{Answer, Output};
use crate::generate::simple_cases;
use crate::judge::Asked;
use crate::readings::learned::Edit;
use crate::readings::{Applied, Derivation, View, Views};
use crate::support::error::Error;
use crate::support::parallel::map_in_parallel;

/// Of the inputs on which a reading has an effect, the peer is asked at most this many.
const MOST_QUESTIONS: usize = 96;
/// Long inputs cost much, and say no more.
const LONGEST_ANSWER: usize = 1000;
const MOST_IDLE_BATCHES: usize = 16;
/// A reading may fail once for this many times that it holds.
const SUPPORTS_PER_CONTRADICTION: usize = 8;
/// An edit that was learned from one answer must show in others.
const FEWEST_SUPPORTS_OF_EDIT: usize = 4;

/// The inputs that readings are examined on. The peer is asked each at most once.
#[derive(Default)]
pub(super) struct Pool {
    questions: Vec<Question>,
    /// The readings that each question's `predicted` stands for.
    held: Vec<Applied>,
    idle_batches: usize,
}

impl Pool {
    /// Exams come early in a run, and every peer has a pool. One that lies idle is given up.
    pub fn end_batch(&mut self) {
        self.idle_batches += 1;
        if self.idle_batches > MOST_IDLE_BATCHES {
            *self = Self::default();
        }
    }
}

struct Question {
    asked: Asked,
    derivation: Derivation,
    predicted: Option<Output>,
    answer: Option<Answer>,
}

/// A question's prediction without a reading, and with it.
struct Effect {
    question: usize,
    before: Option<Output>,
    after: Option<Output>,
}

/// None stands for the answer as a whole.
type Tallies = BTreeMap<Option<View>, Tally>;

/// What the peer did in the places where a reading has an effect.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    /// As the reading says.
    supports: usize,
    /// As if there were no such reading.
    contradictions: usize,
    /// Something else, which may be another fault.
    neither: usize,
}

/// Readings that hold, each for the components where it does.
pub(super) struct Pass {
    pub readings: Vec<Applied>,
    /// How much they explain.
    pub score: isize,
}

/// The pool, with the peer that is asked and the readings that it is known to follow.
pub(super) struct Exam<'a> {
    pub pool: &'a mut Pool,
    pub questioner: &'a Questioner,
    pub held: &'a [Applied],
}

impl Exam<'_> {
    /// Examines readings that together give a witness's answer.
    pub(super) fn examine(
        &mut self,
        readings: &[Applied],
        witness: &Asked,
    ) -> Result<Option<Pass>, Error> {
        self.prepare_pool();
        let mut pass = Pass { readings: Vec::new(), score: 0 };
        for reading in readings {
            let others: Vec<_> =
                readings.iter().filter(|other| *other != reading).cloned().collect();
            // Two readings that undo each other would each seem to hold beside the other.
            if !others.is_empty()
                && self.holding(reading, &[])?.is_err_and(|total| total.is_contradicted(reading))
            {
                return Ok(None);
            }
            let Ok((reading, score)) = self.holding(reading, &others)? else { return Ok(None) };
            if witness.refusal.is_some() && is_of_valid_urls(&reading) && score <= 0 {
                return Ok(None);
            }
            pass.readings.push(reading);
            pass.score += score;
        }
        Ok(Some(pass))
    }

    /// The reading for the components where it holds, with its score; or the tally that it fails by.
    fn holding(
        &mut self,
        reading: &Applied,
        others: &[Applied],
    ) -> Result<Result<(Applied, isize), Tally>, Error> {
        let sum = |tallies: &Tallies| {
            tallies.values().fold(Tally::default(), |sum, tally| sum.plus(*tally))
        };
        let (mut effects, mut reading) = (self.effects(reading, others), reading.clone());
        if reading.reading().has_views() {
            // A refusal says nothing of one component.
            let has_results = |effect: &&Effect| effect.before.is_some() && effect.after.is_some();
            let (tallies, _) =
                self.tallies(&reading, effects.iter().filter(has_results).collect())?;
            if tallies.values().any(|tally| tally.is_contradicted(&reading)) {
                let holds = |tally: &Tally| tally.supports > 0 && tally.passes(&reading);
                let views =
                    tallies.iter().filter(|(_, tally)| holds(tally)).filter_map(|(view, _)| *view);
                reading = reading.in_views(views.collect());
                if reading.views == Views::default() {
                    return Ok(Err(sum(&tallies)));
                }
                effects = self.effects(&reading, others);
            }
        }
        let (tallies, weight) = self.tallies(&reading, effects.iter().collect())?;
        let total = sum(&tallies);
        let score = total.score() * weight.cast_signed();
        Ok(if total.passes(&reading) { Ok((reading, score)) } else { Err(total) })
    }

    fn prepare_pool(&mut self) {
        self.pool.idle_batches = 0;
        if self.pool.questions.is_empty() {
            let question = |case: &crate::case::Case| {
                let asked = Asked::new(self.questioner.tested.fitted(case.clone()));
                let (derivation, predicted) = (derivation(&asked), asked.core.output().cloned());
                let mut texts =
                    predicted.iter().flat_map(Output::values).filter_map(|(_, text)| text);
                let is_useful = self.questioner.tested.info.offers(case)
                    && !asked.is_past_limit()
                    && texts.all(|text| text.len() <= LONGEST_ANSWER);
                drop(texts);
                is_useful.then_some(Question { asked, derivation, predicted, answer: None })
            };
            let questions = map_in_parallel(
                &simple_cases(&self.questioner.plain, self.questioner.op),
                question,
            );
            self.pool.questions = questions.into_iter().flatten().collect();
        }
        if self.pool.held != self.held {
            let predict = |question: &Question| question.derivation.under(self.held);
            let predictions = map_in_parallel(&self.pool.questions, predict);
            for (question, predicted) in self.pool.questions.iter_mut().zip(predictions) {
                question.predicted = predicted;
            }
            self.pool.held = self.held.into();
        }
    }

    /// The questions whose prediction the reading changes.
    fn effects(&self, reading: &Applied, others: &[Applied]) -> Vec<Effect> {
        let known = || self.held.iter().chain(others);
        let effect = |question: &Question| {
            if question.asked.refusal.is_some() && is_of_valid_urls(reading) {
                return None;
            }
            let after = question.derivation.under(known().chain([reading]));
            let before = match others {
                [] if after == question.predicted => return None,
                [] => question.predicted.clone(),
                _ => question.derivation.under(known()),
            };
            // Any code without checks does what a parser does with most bad URLs.
            let is_telling =
                !reading.reading().is_parser() || after != question.derivation.leniently(known());
            (before != after && is_telling).then_some((before, after))
        };
        let effects = map_in_parallel(&self.pool.questions, effect).into_iter().enumerate();
        let effect = |(question, effect): (usize, Option<_>)| {
            effect.map(|(before, after)| Effect { question, before, after })
        };
        effects.filter_map(effect).collect()
    }

    /// By component, with the number of effects that each one that was asked stands for.
    fn tallies(
        &mut self,
        reading: &Applied,
        effects: Vec<&Effect>,
    ) -> Result<(Tallies, usize), Error> {
        let step = effects.len().div_ceil(MOST_QUESTIONS).max(1);
        let sample = Vec::from_iter(effects.into_iter().step_by(step));
        let is_unasked = |at: &usize| self.pool.questions[*at].answer.is_none();
        let unasked =
            Vec::from_iter(sample.iter().map(|effect| effect.question).filter(is_unasked));
        let cases = unasked.iter().map(|&at| self.pool.questions[at].asked.case.clone());
        for (at, seen) in unasked.iter().zip(self.questioner.ask_safely(cases.collect())?) {
            self.pool.questions[*at].answer = seen.map(|reply| reply.actual);
        }
        let mut tallies = Tallies::new();
        for Effect { question, before, after } in sample {
            let Some(answer) = &self.pool.questions[*question].answer else { continue };
            for (view, tally) in outcomes(reading, before.as_ref(), after.as_ref(), answer) {
                let sum = tallies.entry(view).or_default();
                *sum = sum.plus(tally);
            }
        }
        Ok((tallies, step))
    }
}

/// Whether it is a step that only a URL which the core takes can bear witness to.
fn is_of_valid_urls(reading: &Applied) -> bool {
    reading.reading().has_views() && !reading.reading().is_parser()
}

/// What one answer says of a reading, given the predictions without and with it.
fn outcomes(
    reading: &Applied,
    before: Option<&Output>,
    after: Option<&Output>,
    answer: &Answer,
) -> Vec<(Option<View>, Tally)> {
    let outcome = |holds: bool, is_contradicted: bool| Tally {
        supports: holds.into(),
        contradictions: is_contradicted.into(),
        neither: (!holds && !is_contradicted).into(),
    };
    match (before, after, answer) {
        (Some(before), Some(after), Answer::Ok(theirs)) => {
            let [before, after, theirs] = [before, after, theirs].map(Place::all);
            let changed = after.iter().filter(|place| !before.contains(place));
            let judged = changed.filter_map(|place| {
                let actual = place.within(&theirs)?;
                Some((place.view(), outcome(actual == place, before.contains(actual))))
            });
            judged.collect()
        }
        (Some(_), Some(_), _) => Vec::new(),
        // A parser may have checks of the peer's own beside it, and a lax check only one.
        (None, _, Answer::Reject { .. }) => {
            vec![(None, outcome(false, reading.reading().is_check_left_out()))]
        }
        (_, _, Answer::Ok(_) | Answer::Reject { .. }) => {
            let holds = fits(after, answer);
            vec![(None, outcome(holds, !holds && after.is_none()))]
        }
        _ => Vec::new(),
    }
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self {
            supports: self.supports + other.supports,
            contradictions: self.contradictions + other.contradictions,
            neither: self.neither + other.neither,
        }
    }

    fn is_contradicted(&self, reading: &Applied) -> bool {
        match Edit::of(reading) {
            Some(_) => self.contradictions > 0,
            None => self.contradictions * SUPPORTS_PER_CONTRADICTION > self.supports,
        }
    }

    /// The witness is one more support.
    fn passes(&self, reading: &Applied) -> bool {
        let is_supported = match Edit::of(reading) {
            Some(_) => self.supports >= FEWEST_SUPPORTS_OF_EDIT.max(4 * self.neither),
            None if reading.reading().is_parser() => self.supports > self.neither.max(1),
            None => self.supports + 1 >= self.neither,
        };
        is_supported && !self.is_contradicted(reading)
    }

    fn score(&self) -> isize {
        let against = SUPPORTS_PER_CONTRADICTION * self.contradictions + self.neither;
        2 * self.supports.cast_signed() - against.cast_signed()
    }
}

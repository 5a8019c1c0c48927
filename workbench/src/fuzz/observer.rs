//! Asking one peer one input at a time, for its answer, its coverage and its time.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::growth::{Growth, Limits};
use super::repetition::{self, Repetition};
use super::size_of;
use crate::case::sketch::Sketch;
use crate::case::{Answer, Case};
use crate::explain::simpler_cases;
use crate::peer::tracer::{Trace, Watch};
use crate::peer::{Told, UnderTest};
use crate::support::error::Error;
use crate::support::text::visible;
use crate::traits::{self, LocatedTraits};

/// An answer is suspect if it takes this many times as long, for each byte, as the recent ones.
const SUSPECT: u32 = 10;
const RECENT: usize = 64;
/// A hang is reported at a size that would take this many timeouts, so that it is one on any machine.
const MARGIN: u32 = 100;
/// Of the repeated text. Few servers take a longer head.
const LONGEST_REPETITION: usize = 64 << 10;
/// The least of this many times counts, since a busy machine only ever adds.
const TIMINGS: usize = 3;
const MOST_SIMPLER_CASES: usize = 300;
const MOST_PIECES: usize = 1000;

pub(crate) struct Observer {
    tested: Arc<UnderTest>,
    timeout: Duration,
    /// The time for each byte of the last inputs.
    paces: VecDeque<Duration>,
    /// The pieces whose growth has been measured.
    measured: HashSet<String>,
    /// Repetitions that are known to be slow.
    slow_texts: Vec<String>,
}

pub(crate) struct Observed {
    pub told: Told,
    pub rival: Option<Answer>,
    pub places: Vec<u64>,
    pub slow: Option<Slow>,
}

/// An input whose time grows faster than its size.
pub(crate) struct Slow {
    repetition: Repetition,
    growth: Growth,
}

impl Observer {
    pub fn new(tested: Arc<UnderTest>, timeout: Duration) -> Self {
        let (paces, measured) = (VecDeque::new(), HashSet::new());
        Self { tested, timeout, paces, measured, slow_texts: Vec::new() }
    }

    pub fn is_known_to_be_slow(&self, case: &Case) -> bool {
        self.slow_texts.iter().any(|text| repetition::contains(case, text))
    }

    /// A runtime may count what it ran for other questions. This makes it tell that, and forget it.
    pub fn clear_coverage(&self, plain: &Case) -> Result<(), Error> {
        self.tell(plain, Watch { has_places: true, patience: None }).map(drop)
    }

    pub fn observe(&mut self, case: &Case) -> Result<Observed, Error> {
        let (mut observed, waited) = self.tell(case, self.hurried(true))?;
        let was_cut_short = matches!(observed.told.answer, Answer::Timeout(_));
        let is_suspect = self.is_suspect(case, waited);
        if was_cut_short || is_suspect {
            observed.slow = self.find_growth(case, was_cut_short)?;
        }
        if was_cut_short && observed.slow.is_none() {
            return Ok(self.tell(case, Watch { has_places: true, patience: None })?.0);
        }
        if was_cut_short {
            observed.told = Answer::Skip("it is slow, and was not waited for".into()).into();
        }
        Ok(observed)
    }

    /// The input at a size that hangs, unless that is too large to arrive.
    pub fn hanging_case(&self, slow: &Slow) -> Option<Case> {
        let count = slow.growth.count_for(self.timeout * MARGIN);
        let can_arrive = count <= self.limits(&slow.repetition).most_count;
        can_arrive.then(|| self.tested.fitted(slow.repetition.with_count(count)))
    }

    fn is_suspect(&mut self, case: &Case, waited: Duration) -> bool {
        if waited.is_zero() {
            return false;
        }
        let pace = waited / u32::try_from(size_of(case)).unwrap_or(u32::MAX);
        self.paces.truncate(RECENT - 1);
        self.paces.push_front(pace);
        let far_quicker = self.paces.iter().filter(|&&other| other * SUSPECT < pace);
        waited >= self.noticeable() && far_quicker.count() * 2 >= self.paces.len()
    }

    fn find_growth(&mut self, case: &Case, was_cut_short: bool) -> Result<Option<Slow>, Error> {
        let Some(repetition) = Repetition::longest_in(case) else { return Ok(None) };
        if !was_cut_short {
            let is_done =
                self.measured.len() >= MOST_PIECES || self.measured.contains(&repetition.piece);
            if is_done || self.time_of(case, self.noticeable())? < self.noticeable() {
                return Ok(None);
            }
            self.measured.insert(repetition.piece.clone());
        }
        let Some(first) = self.grow(repetition)? else { return Ok(None) };
        let (count, time) = first.growth.first_with(self.noticeable());
        self.slow_texts.push(first.repetition.piece.repeat(count));
        let simplest = self.simplify(first.repetition.with_count(count), time / 2)?;
        let again = Repetition::longest_in(&simplest).map(|it| self.grow(it)).transpose()?;
        Ok(again.flatten().or(Some(first)))
    }

    fn grow(&self, repetition: Repetition) -> Result<Option<Slow>, Error> {
        let time_of = |count| self.time_of(&repetition.with_count(count), self.noticeable() / 4);
        let growth = Growth::measure(self.limits(&repetition), time_of)?;
        Ok(growth.map(|growth| Slow { repetition, growth }))
    }

    /// Shrinks a case while it is only slow. Once it hangs, each step would cost a timeout.
    fn simplify(&self, mut case: Case, least: Duration) -> Result<Case, Error> {
        let count_in = |case: &Case| Repetition::longest_in(case).map(|it| it.count);
        let (count, mut tried) = (count_in(&case), HashSet::new());
        'shrink: loop {
            let (sketch, oddness, before) = (Sketch::of(&case), oddness_of(&case), case.clone());
            let without = |one| LocatedTraits::of(&before).made_plain(&[one].into());
            let plainer = traits::detect(&case).into_iter().map(without);
            for simpler in plainer.chain(simpler_cases(&sketch)).map(|it| self.tested.fitted(it)) {
                if tried.len() >= MOST_SIMPLER_CASES {
                    break;
                }
                let is_candidate = count_in(&simpler) >= count && oddness_of(&simpler) < oddness;
                if is_candidate
                    && tried.insert(simpler.clone())
                    && self.time_of(&simpler, least)? >= least
                {
                    case = simpler;
                    continue 'shrink;
                }
            }
            return Ok(case);
        }
    }

    /// A time below `quick` is taken at once.
    fn time_of(&self, case: &Case, quick: Duration) -> Result<Duration, Error> {
        let (case, mut least) = (self.tested.fitted(case.clone()), Duration::MAX);
        for _ in 0..TIMINGS {
            if least >= quick {
                least = least.min(self.tell(&case, self.hurried(false))?.1);
            }
        }
        Ok(least)
    }

    /// With the time that the answer took, which is zero for a peer in this process.
    fn tell(&self, case: &Case, watch: Watch) -> Result<(Observed, Duration), Error> {
        let tell = || self.tested.tell(&[(case, None)]);
        let (told, Trace { places, longest_wait }) = match self.tested.peer.tracer() {
            Some(tracer) => tracer.trace(watch, tell),
            None => (tell(), Trace::default()),
        };
        let (told, rival) = told?.pop().ok_or(Error::Interrupted)?;
        Ok((Observed { told, rival, places, slow: None }, longest_wait))
    }

    fn hurried(&self, has_places: bool) -> Watch {
        Watch { has_places, patience: Some(self.timeout / 5) }
    }

    fn noticeable(&self) -> Duration {
        self.timeout / 500
    }

    fn limits(&self, repetition: &Repetition) -> Limits {
        let most_count = LONGEST_REPETITION / repetition.piece.len();
        Limits { noticeable: self.noticeable(), enough: self.timeout / 20, most_count }
    }
}

/// Traits come first, since those that are left name the cause.
fn oddness_of(case: &Case) -> (usize, usize) {
    (traits::detect(case).len(), size_of(case))
}

impl Observed {
    pub fn is_fatal(&self) -> bool {
        self.told.answer.is_fatal() || self.rival.as_ref().is_some_and(Answer::is_fatal)
    }
}

impl Slow {
    pub fn piece(&self) -> &str {
        &self.repetition.piece
    }

    /// The input with its piece only three times, short enough to quote.
    pub fn example(&self) -> Case {
        self.repetition.with_count(3)
    }

    pub fn description(&self) -> String {
        format!("`{}` {}", visible(self.piece()), self.growth)
    }
}

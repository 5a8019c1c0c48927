//! A run's cases in batches: first the given inputs, streamed, then the generated ones.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::roster::{Group, Roster};
use crate::case::Case;

use crate::input::Given;
use crate::judge::Asked;
use crate::selfcheck::laws::{self, Violation};
use crate::suite::{Draw, Number, Posed, Shard, Source, Suite};
use crate::support::error::Error;
use crate::support::parallel::map_in_parallel;

/// Fixed, because attribution sees what earlier batches taught it.
const BATCH: usize = 500;

pub(crate) type GivenInputs = Box<dyn Iterator<Item = Result<Given, Error>> + Send>;

pub(super) struct Batch {
    pub group: Group,
    /// The positions of the peers that get it.
    pub audience: Vec<usize>,
    pub cases: Vec<Arc<Posed>>,
    /// How many of them count towards the run's cases, and how many of those the core accepts.
    pub tally: (u64, u64),
    pub violations: Vec<Violation>,
}

/// The generated cases of one group.
pub(super) struct Stream {
    pub group: Group,
    pub audience: Vec<usize>,
    pub suite: Arc<Suite>,
    pub draws: Box<dyn Iterator<Item = Draw> + Send>,
    /// The cases that an earlier stream has had for some of the peers.
    pub counted: BTreeSet<Number>,
    /// The laws held when these cases were recorded, and the tests check the suite again.
    pub is_recorded: bool,
}

pub(super) struct Feed<'a> {
    roster: &'a Roster,
    given: Option<GivenInputs>,
    shard: Option<Shard>,
    given_so_far: u64,
    queue: VecDeque<Batch>,
    streams: VecDeque<Stream>,
    time_per_stream: Option<Duration>,
    /// When the first stream gave its first batch.
    since: Option<Instant>,
}

impl<'a> Feed<'a> {
    /// The streams share `time` equally.
    pub fn new(roster: &'a Roster, streams: Vec<Stream>, time: Option<Duration>) -> Self {
        Self {
            roster,
            given: None,
            shard: None,
            given_so_far: 0,
            queue: VecDeque::new(),
            time_per_stream: time.map(|time| time.div_f64(streams.len().max(1) as f64)),
            streams: streams.into(),
            since: None,
        }
    }

    pub fn after_given(self, given: Option<GivenInputs>, shard: Option<Shard>) -> Self {
        Self { given, shard, ..self }
    }

    pub fn next_batch(&mut self) -> Result<Option<Batch>, Error> {
        while self.queue.is_empty() && self.given.is_some() {
            self.read_given()?;
        }
        Ok(self.queue.pop_front().or_else(|| self.generate()))
    }

    fn read_given(&mut self) -> Result<(), Error> {
        let chunk = self.given.iter_mut().flatten().take(BATCH).collect::<Result<Vec<_>, _>>()?;
        if chunk.len() < BATCH {
            self.given = None;
        }
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for given in chunk {
            if self.shard.is_none_or(|shard| shard.has(self.given_so_far)) {
                by_kind
                    .entry((given.case.op(), given.is_exact.then_some(given.case.profile)))
                    .or_default()
                    .push((self.given_so_far, given));
            }
            self.given_so_far += 1;
        }
        for ((op, exact), cases) in by_kind {
            for (group, audience) in self.roster.takers(op, exact) {
                let posed = map_in_parallel(&cases, |(position, given)| {
                    let asked = checked(self.roster.fitted_given(&group, &given.case))?;
                    let (position, origin) = (*position, given.origin.clone());
                    Ok(Posed { position, origin, ..Posed::new(asked, Source::Given) })
                });
                self.queue.push_back(Batch::of(group, audience, posed, &BTreeSet::new()));
            }
        }
        Ok(())
    }

    fn generate(&mut self) -> Option<Batch> {
        loop {
            let Stream { group, audience, suite, draws, counted, is_recorded } =
                self.streams.front_mut()?;
            let is_late =
                self.since.zip(self.time_per_stream).is_some_and(|(it, time)| it.elapsed() >= time);
            self.since.get_or_insert_with(Instant::now);
            let draws = Vec::from_iter(draws.take(if is_late { 0 } else { BATCH }));
            if draws.is_empty() {
                self.streams.pop_front();
                self.since = None;
                continue;
            }
            let posed = map_in_parallel(&draws, |&draw| {
                let case = match draw.source {
                    Source::Ordinary => self.roster.fitted_ordinary(group, suite.case(draw)),
                    _ => self.roster.fitted(group, suite.case(draw)),
                };
                let asked = if *is_recorded { Asked::new(case) } else { checked(case)? };
                let (position, number) = (draw.position, suite.number(draw));
                Ok(Posed { position, number, ..Posed::new(asked, draw.source) })
            });
            return Some(Batch::of(group.clone(), audience.clone(), posed, counted));
        }
    }
}

impl Batch {
    pub fn empty(group: Group, audience: Vec<usize>) -> Self {
        Self { group, audience, cases: Vec::new(), tally: (0, 0), violations: Vec::new() }
    }

    fn of(
        group: Group,
        audience: Vec<usize>,
        all: Vec<Result<Posed, Violation>>,
        counted: &BTreeSet<Number>,
    ) -> Self {
        let mut batch = Self::empty(group, audience);
        for posed in all {
            match posed {
                Ok(posed) => batch.cases.push(posed.into()),
                Err(violation) => batch.violations.push(violation),
            }
        }
        // Ordinary requests come on top of the budget.
        let own = batch.cases.iter().filter(|posed| posed.source != Source::Ordinary);
        for posed in own.filter(|posed| posed.number.is_none_or(|it| !counted.contains(&it))) {
            batch.tally =
                (batch.tally.0 + 1, batch.tally.1 + u64::from(posed.asked.refusal.is_none()));
        }
        batch
    }
}

/// A case that the core gets wrong is a bug of ours, and no peer is judged on it.
pub(super) fn checked(case: Case) -> Result<Asked, Violation> {
    let evaluation = laws::checked(&case)?;
    Ok(Asked::evaluated(case, evaluation))
}

//! The order of a run: the named and pinned cases, the recorded ones, and then all the others.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::feed::{Batch, Feed, GivenInputs, Stream};
use super::peer_run::PeerRun;
use super::roster::{Group, Roster};
use super::scout::{Scout, Scouted};
use super::{Plan, Progress, Results};
use crate::case::{Answer, Op};
use crate::peer::Told;
use crate::selfcheck::laws::Violation;
use crate::suite::{Draw, Number, Source, Suite};
use crate::support::error::Error;
use crate::support::named::Named;

pub(super) struct Driver<'a> {
    pub runs: &'a mut [PeerRun],
    pub results: &'a mut Results,
    pub progress: Progress,
    pub watch: &'a mut dyn FnMut(Progress),
}

/// The suite's cases that one group of peers is to be asked.
struct Lot {
    group: Group,
    audience: Vec<usize>,
    suite: Arc<Suite>,
    draws: Vec<Draw>,
    /// The cases that any of them has a record of.
    recorded: BTreeSet<Number>,
}

impl<'a> Driver<'a> {
    pub fn new(
        runs: &'a mut [PeerRun],
        results: &'a mut Results,
        watch: &'a mut dyn FnMut(Progress),
    ) -> Self {
        Self { runs, results, progress: Progress::default(), watch }
    }

    pub fn run_in_order(&mut self, plan: &Plan, given: Option<GivenInputs>) -> Result<(), Error> {
        let (roster, started) = (Roster::new(plan, self.runs), Instant::now());
        let generates = given.is_none() || plan.cases.is_some() || plan.time.is_some();
        // The checks are put whatever the inputs are.
        let ops = <Op as Named>::ALL.iter().filter(|op| generates || op.signed_role().is_some());
        let groups = Vec::from_iter(ops.flat_map(|&op| roster.groups(op, None)));
        let opened = self.runs.par_iter_mut().enumerate().try_for_each(|(position, run)| {
            let mut own = groups.iter().filter(|(_, audience)| audience.contains(&position));
            own.try_for_each(|(group, _)| run.attempt(|run| run.open(group.place())))
        });
        let lots = groups.into_iter().filter(|_| generates);
        let lots = Vec::from_iter(lots.map(|(group, audience)| self.lot(plan, group, audience)));
        if given.is_none() && plan.time.is_none() {
            self.progress.planned =
                Some(lots.iter().map(|lot| lot.size(plan)).fold(0, u64::saturating_add));
        }

        let recorded = Feed::new(&roster, lots.iter().map(Lot::recorded).collect(), None);
        let asked = opened.and_then(|()| self.ask_recorded(recorded));
        self.runs.iter_mut().flat_map(|run| run.lanes.values_mut()).for_each(|lane| lane.settle());
        asked?;

        let streams = lots.into_iter().map(|lot| lot.others(plan, self.runs)).collect();
        let time = plan.time.map(|time| time.saturating_sub(started.elapsed()));
        let feed = Feed::new(&roster, streams, time).after_given(given, plan.shard);
        Scout::new(self.runs, time.is_some()).lead(feed, |feed| self.judge(feed))
    }

    fn lot(&self, plan: &Plan, group: Group, audience: Vec<usize>) -> Lot {
        let suite = Arc::new(Suite::new(group.op, group.profile, &group.roles));
        let lanes = audience.iter().filter_map(|&peer| self.runs[peer].lanes.get(&group.place()));
        let recorded = BTreeSet::from_iter(lanes.flat_map(|lane| lane.table.numbers()));
        Lot { draws: suite.within(plan.budget(), &recorded), group, audience, suite, recorded }
    }

    /// One batch is prepared while the one before it is asked.
    fn ask_recorded(&mut self, mut feed: Feed<'_>) -> Result<(), Error> {
        let mut prepared = feed.next_batch()?;
        while let Some(mut batch) = prepared {
            let ask = || {
                let runs = self.runs.par_iter_mut().enumerate();
                runs.filter(|(position, _)| batch.audience.contains(position)).try_for_each(
                    |(_, run)| {
                        run.attempt(|run| run.ask_recorded(batch.group.place(), &batch.cases))
                    },
                )
            };
            let (asked, next) = rayon::join(ask, || feed.next_batch());
            asked?;
            self.count(&mut batch);
            prepared = next?;
        }
        Ok(())
    }

    /// Three stages overlap, so that a peer in another process is kept busy: one batch is prepared
    /// while the one before it is asked and the one before that is attributed. Each stage sees a
    /// state that depends only on the batch's number.
    fn judge(&mut self, mut feed: Scouted<'_>) -> Result<(), Error> {
        type Ahead = Vec<(Told, Option<Answer>)>;
        let mut prepared = feed.next_batch()?;
        let mut answered: Option<(Batch, Vec<Ahead>)> = None;
        while prepared.is_some() || answered.is_some() {
            let ready = |(position, run): (usize, &PeerRun)| {
                let batch = prepared.as_ref().filter(|batch| {
                    batch.audience.contains(&position) && run.can_ask_ahead(batch.group.place())
                })?;
                let cases = run.unasked(batch.group.place(), &batch.cases).into_iter();
                Some((
                    Arc::clone(&run.tested),
                    Vec::from_iter(cases.map(|it| (&it.asked.case, None))),
                ))
            };
            let questions: Vec<_> = self.runs.iter().enumerate().map(ready).collect();
            let ask = || {
                let questions = questions.into_par_iter();
                let told =
                    questions.map(|it| it.map_or(Ok(Vec::new()), |(peer, it)| peer.tell(&it)));
                told.collect::<Result<Vec<_>, _>>()
            };
            let attribute = || {
                let Some((batch, ahead)) = answered.take() else { return Ok(()) };
                let (place, runs) = (batch.group.place(), self.runs.par_iter_mut().zip(ahead));
                runs.enumerate()
                    .filter(|(position, _)| batch.audience.contains(position))
                    .try_for_each(|(_, (run, ahead))| {
                        run.attempt(|run| {
                            run.judge(place, &run.unasked(place, &batch.cases), ahead)
                        })
                    })
            };
            // Attribution comes last, because it waits for a busy peer and holds its thread meanwhile.
            let (ahead, (next, attributed)) =
                rayon::join(ask, || rayon::join(|| feed.next_batch(), attribute));
            attributed?;
            if let Some(mut batch) = std::mem::replace(&mut prepared, next?) {
                self.count(&mut batch);
                answered = Some((batch, ahead?));
            }
        }
        self.show_progress();
        Ok(())
    }

    pub fn count(&mut self, batch: &mut Batch) {
        let (count, accepted) = batch.tally;
        self.results.tally(batch.group.op, count, accepted);
        self.note_violations(std::mem::take(&mut batch.violations));
        self.progress.cases += count;
        self.show_progress();
    }

    /// Keeps the first of each law.
    pub fn note_violations(&mut self, violations: Vec<Violation>) {
        for violation in violations {
            if !self.results.violations.iter().any(|known| known.law == violation.law) {
                self.results.violations.push(violation);
            }
        }
    }

    pub fn show_progress(&mut self) {
        self.progress.causes = self.runs.iter().map(|run| run.explainer.count_of_causes()).sum();
        self.progress.requests = self.runs.iter().map(|run| run.tested.requests()).sum();
        (self.watch)(self.progress);
    }
}

impl Lot {
    /// About how many cases it has, with those beyond the suite.
    fn size(&self, plan: &Plan) -> u64 {
        let own = self.draws.iter().filter(|draw| draw.source != Source::Ordinary).count() as u64;
        own.saturating_add(self.suite.count_beyond(plan.budget()))
    }

    fn recorded(&self) -> Stream {
        let mut draws = self.draws.clone();
        draws.retain(|&draw| self.suite.number(draw).is_some_and(|it| self.recorded.contains(&it)));
        Stream {
            group: self.group.clone(),
            audience: self.audience.clone(),
            suite: Arc::clone(&self.suite),
            draws: Box::new(draws.into_iter()),
            counted: BTreeSet::new(),
            is_recorded: true,
        }
    }

    /// The cases that any of its peers has not answered yet, and those beyond the suite.
    fn others(self, plan: &Plan, runs: &[PeerRun]) -> Stream {
        let Self { group, audience, suite, mut draws, recorded } = self;
        let lanes = Vec::from_iter(
            audience.iter().filter_map(|&peer| runs[peer].lanes.get(&group.place())),
        );
        let is_done = |number| lanes.iter().all(|lane| lane.asked.contains(&number));
        draws.retain(|&draw| !suite.number(draw).is_some_and(is_done));
        let draws = Box::new(draws.into_iter().chain(suite.beyond(plan.budget())));
        Stream { group, audience, suite, draws, counted: recorded, is_recorded: false }
    }
}

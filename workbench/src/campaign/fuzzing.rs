//! The guided part of a run: each group of peers gets rounds of inputs, until the budget is spent.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::Plan;
use super::drive::Driver;
use super::feed::{self, Batch};
use super::roster::{Group, Roster};
use crate::case::{Answer, Case, Op};
use crate::fuzz::{Breeder, Folder, Observed, Observer, Population, Settings, Slow, Stored};
use crate::judge::Asked;
use crate::peer::Told;
use crate::suite::{Posed, Source};
use crate::support::error::Error;
use crate::support::named::Named;
use crate::support::text::brief;

/// Rounds start short, so that a short run gets to every operation.
const ROUNDS: [u64; 4] = [50, 100, 200, 500];
/// Of a case that a warning quotes.
const LONGEST_CASE: usize = 600;

pub(crate) struct Fuzzing {
    pub settings: Settings,
    pub stored: Vec<Stored>,
}

/// One group of peers, and all that fuzzing keeps for it.
struct Target {
    group: Group,
    audience: Vec<usize>,
    /// One for each of the audience.
    observers: Vec<Observer>,
    breeder: Breeder,
    population: Population,
    folder: Option<Folder>,
    unreplayed: VecDeque<(Case, PathBuf)>,
    /// The peers that have a warning of a slow input.
    warned: Vec<usize>,
}

/// The inputs of one round, and each peer's answers to them.
struct Round {
    batch: Batch,
    answers: Vec<Vec<(Told, Option<Answer>)>>,
}

struct Fuzzer<'a, 'b> {
    driver: &'a mut Driver<'b>,
    roster: Roster,
    deadline: Option<Instant>,
    inputs_left: u64,
}

impl Driver<'_> {
    /// Call it after `run`, which opens the operations and asks the checks.
    pub fn fuzz(
        &mut self,
        plan: &Plan,
        Fuzzing { settings, stored }: Fuzzing,
        deadline: Option<Instant>,
    ) -> Result<(), Error> {
        let (roster, inputs_left) = (Roster::new(plan, self.runs), settings.requests);
        let inputs_left = inputs_left.unwrap_or(u64::MAX);
        let mut fuzzer = Fuzzer { driver: self, roster, deadline, inputs_left };
        let mut targets = fuzzer.targets(plan, &settings, stored);
        let progress = fuzzer.give_rounds(&mut targets);

        let unreplayed: usize = targets.iter().map(|it| it.unreplayed.len()).sum();
        let warnings = &mut self.results.warnings;
        if unreplayed > 0 {
            warnings.push(format!(
                "The run ended before {unreplayed} inputs of the corpus were replayed."
            ));
        }
        if !settings.cover.is_empty() && self.progress.corpus > 0 && self.progress.places == 0 {
            warnings.push("No peer sent coverage, so only answers guided the run. --cover takes a name that the peer imports, or a path.".into());
        }
        progress
    }
}

impl Fuzzer<'_, '_> {
    fn targets(&self, plan: &Plan, settings: &Settings, stored: Vec<Stored>) -> Vec<Target> {
        let groups = <Op as Named>::ALL.iter().flat_map(|&op| self.roster.groups(op, None));
        let target = |(group, audience): (Group, Vec<usize>)| {
            let Group { op, profile, roles, .. } = &group;
            let peers = || audience.iter().map(|&peer| &self.driver.runs[peer].tested);
            let names = peers().map(|it| (&it.info.name, it.setup(*op, *profile).name));
            let (title, subject) =
                (format!("{op}-{}", profile.name()), (Vec::from_iter(names), &settings.cover));
            Target {
                observers: peers()
                    .map(|it| Observer::new(Arc::clone(it), settings.timeout))
                    .collect(),
                breeder: Breeder::new(*op, *profile, roles, plan.seed, settings.is_ordinary_only),
                population: Population::new(settings.guide),
                folder: settings.corpus.as_ref().map(|it| Folder::new(it, &title, &subject)),
                unreplayed: VecDeque::new(),
                warned: Vec::new(),
                group,
                audience,
            }
        };
        let mut targets = Vec::from_iter(groups.map(target));
        for Stored { path, given } in stored {
            let exact = given.is_exact.then_some(given.case.profile);
            let takers = self.roster.takers(given.case.op(), exact);
            for target in targets.iter_mut().filter(|it| takers.contains_key(&it.group)) {
                let case = self.roster.fitted_given(&target.group, &given.case);
                target.unreplayed.push_back((case, path.clone()));
            }
        }
        targets
    }

    fn give_rounds(&mut self, targets: &mut [Target]) -> Result<(), Error> {
        for turn in 0.. {
            if targets.is_empty() || self.is_over() {
                break;
            }
            let size = ROUNDS[(turn / targets.len()).min(ROUNDS.len() - 1)];
            let progress = self.give_round(&mut targets[turn % targets.len()], size);
            let populations = || targets.iter().map(|target| &target.population);
            self.driver.progress.corpus = populations().map(|it| it.cases().len()).sum();
            self.driver.progress.places = populations().map(Population::places).sum();
            self.driver.show_progress();
            progress?;
        }
        Ok(())
    }

    /// A run that must stop still saves and judges what it has seen.
    fn give_round(&mut self, target: &mut Target, size: u64) -> Result<(), Error> {
        let mut round = target.empty_round();
        let asked = self.ask_round(target, size, &mut round);
        target.folder.iter_mut().try_for_each(|folder| folder.save(&target.population))?;
        if matches!(asked, Ok(_) | Err(Error::Interrupted)) {
            self.judge(round)?;
        }
        asked?.iter().try_for_each(|(observer, slow)| self.report_slow(target, *observer, slow))
    }

    /// It ends early on an answer that the next inputs must avoid. Returns the slow ones, each with
    /// the position of its observer.
    fn ask_round(
        &mut self,
        target: &mut Target,
        size: u64,
        round: &mut Round,
    ) -> Result<Vec<(usize, Slow)>, Error> {
        let place = target.group.place();
        for (&peer, observer) in target.audience.iter().zip(&target.observers) {
            self.driver.runs[peer].explain_recorded(place)?;
            observer.clear_coverage(self.driver.runs[peer].lanes[&place].plain.case())?;
        }
        for _ in 0..size {
            if self.is_over() {
                break;
            }
            self.inputs_left -= 1;
            let (case, file) = match target.unreplayed.pop_front() {
                Some((case, file)) => (case, Some(file)),
                None => {
                    let fit = |case| self.roster.fitted(&target.group, case);
                    (target.breeder.next(&target.population, fit), None)
                }
            };
            let all = self.ask(target, case, round)?;
            target.folder.iter_mut().zip(&file).for_each(|(folder, it)| folder.note_replayed(it));

            let is_fatal = all.iter().any(Observed::is_fatal);
            let mut slow_ones = Vec::new();
            for (at, Observed { told, rival, slow, .. }) in all.into_iter().enumerate() {
                round.answers[at].push((told, rival));
                slow_ones.extend(slow.map(|slow| (at, slow)));
            }
            if is_fatal || !slow_ones.is_empty() {
                return Ok(slow_ones);
            }
        }
        Ok(Vec::new())
    }

    /// Each peer's answer, or none if the case is not sent.
    fn ask(
        &mut self,
        target: &mut Target,
        case: Case,
        round: &mut Round,
    ) -> Result<Vec<Observed>, Error> {
        let asked = feed::checked(case).map_err(|it| round.batch.violations.push(it)).ok();
        let Some(asked) = asked.and_then(|it| self.made_safe(target, it)) else {
            target.breeder.note_outcome(false);
            return Ok(Vec::new());
        };
        let all = target.observers.par_iter_mut().map(|observer| observer.observe(&asked.case));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        let is_new = target.population.offer(&asked, &all);
        target.breeder.note_outcome(is_new);
        if is_new {
            self.driver.progress.last_new = Some(Instant::now());
        }
        round.add(asked);
        self.driver.show_progress();
        Ok(all)
    }

    /// None if no variant of it is safe for all of the peers.
    fn made_safe(&mut self, target: &Target, mut asked: Asked) -> Option<Asked> {
        for (&peer, observer) in target.audience.iter().zip(&target.observers) {
            let run = &mut self.driver.runs[peer];
            match run.explainer.made_safe(&asked).asked {
                Some(safe) if !observer.is_known_to_be_slow(&safe.case) => {
                    if let Cow::Owned(safe) = safe {
                        asked = safe;
                    }
                }
                _ => {
                    run.compared.entry(target.group.op).or_default().hold_back();
                    return None;
                }
            }
        }
        Some(asked)
    }

    fn judge(&mut self, Round { mut batch, answers }: Round) -> Result<(), Error> {
        self.driver.count(&mut batch);
        let (place, cases) = (batch.group.place(), Vec::from_iter(&batch.cases));
        let runs = self.driver.runs.iter_mut().enumerate();
        let runs = runs.filter(|(peer, _)| batch.audience.contains(peer)).map(|(_, run)| run);
        let judged = Vec::from_iter(runs.zip(answers)).into_par_iter();
        judged.try_for_each(|(run, answers)| run.judge(place, &cases, answers))
    }

    /// As a hang if there is a size at which it surely is one, and otherwise as a warning.
    fn report_slow(&mut self, target: &mut Target, at: usize, slow: &Slow) -> Result<(), Error> {
        let peer = target.audience[at];
        let run = &mut self.driver.runs[peer];
        if let Some(asked) = target.observers[at].hanging_case(slow).map(Asked::new) {
            // A known hang accounts for it.
            if !matches!(run.explainer.made_safe(&asked).asked, Some(Cow::Borrowed(_))) {
                return Ok(());
            }
            let mut answers = run.tested.tell(&[(&asked.case, None)])?;
            if let [(Told { answer: Answer::Timeout(words), .. }, _)] = &mut answers[..] {
                *words += &format!("; {}", slow.description());
                run.explainer.leave_unshrunk(&asked.case);
                let posed = Arc::new(Posed::new(asked, Source::Random));
                return run.judge(target.group.place(), &[&posed], answers);
            }
        }
        if !target.warned.contains(&peer) {
            target.warned.push(peer);
            self.driver.results.warnings.push(format!(
                "{}: `{}` is slow on long input, though not enough to hang on every machine: it answers {}. With ×3, the input is {}",
                run.tested.info.name,
                target.group.op,
                slow.description(),
                brief(&slow.example().to_string(), LONGEST_CASE),
            ));
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.inputs_left == 0 || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Target {
    fn empty_round(&self) -> Round {
        let batch = Batch::empty(self.group.clone(), self.audience.clone());
        Round { batch, answers: vec![Vec::new(); self.audience.len()] }
    }
}

impl Round {
    fn add(&mut self, asked: Asked) {
        let Batch { tally, cases, .. } = &mut self.batch;
        *tally = (tally.0 + 1, tally.1 + u64::from(asked.refusal.is_none()));
        cases.push(Posed::new(asked, Source::Random).into());
    }
}

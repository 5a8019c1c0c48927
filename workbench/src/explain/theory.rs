//! Finding the fewest readings that give a witness's answer, and that hold elsewhere too.

use std::collections::HashSet;

use super::account::{Account, changes, derivation, fits};
use super::deviation::{Deviation, Evidence};
use super::exam::{Exam, Pass, Pool};
use super::moves;
use super::neighbours::taken_neighbours;
use super::places::lines;
use super::questioner::Questioner;
use crate::case::Output;
use crate::judge::Observation;
use crate::readings::learned::{Change, FIELD, WHOLE_BASE};
use crate::readings::{Applied, Derivation, Round, candidates, search};
use crate::support::error::Error;

/// Derivations for one witness. The plainest input shows all that a peer always does, and gets more.
const BUDGET: usize = 700;
const BUDGET_OF_PLAIN_CASE: usize = 6000;
/// Sets of one size that are examined for one witness.
const MOST_EXAMS: usize = 10;
/// A witness that could not be shrunk below this is about its size.
const LARGEST_WITNESS: usize = 3000;

/// The readings that a peer is known to follow, and what the search for more has learned.
#[derive(Default)]
pub(super) struct Theory {
    pub held: Vec<Applied>,
    /// Those of the baseline, whether they still hold or not. A search tries them first.
    pub accepted: Vec<Applied>,
    /// The names of readings that must not be used.
    pub switched_off: Vec<String>,
    /// Sets that failed their exam.
    pub failed: HashSet<Vec<Applied>>,
    pub pool: Pool,
}

impl Theory {
    pub fn account(&self, seen: &Observation) -> Account {
        Account::of(&self.held, &seen.asked, &seen.reply)
    }

    /// Adopts readings for all that they can explain of an answer.
    pub fn explain_all(
        &mut self,
        questioner: &Questioner,
        seen: &Observation,
    ) -> Result<(), Error> {
        for deviation in Vec::from_iter(self.account(seen).unpredicted().cloned()) {
            self.explain(questioner, seen, &deviation)?;
        }
        Ok(())
    }

    /// Adopts readings that predict `deviation` in the witness, if there are any.
    pub fn explain(
        &mut self,
        questioner: &Questioner,
        witness: &Observation,
        deviation: &Deviation,
    ) -> Result<bool, Error> {
        use Evidence::{Acceptance, Edit, Refusal};
        let account = self.account(witness);
        if !matches!(
            account.find(deviation),
            Some(Deviation::Unpredicted(Acceptance(_) | Edit(..) | Refusal(_)))
        ) || witness.reply.rival.is_some()
            || moves::size(witness.case()).text > LARGEST_WITNESS
        {
            return Ok(false);
        }
        let derivation = derivation(&witness.asked);
        let actual = &witness.reply.actual;
        let theirs =
            actual.output().into_iter().flat_map(Output::values).filter_map(|(_, text)| text);
        let mut listed = [questioner.tested.peer.suspects(), self.accepted.clone()].concat();
        listed.extend(candidates(&derivation, &Vec::from_iter(theirs)));
        listed.retain(|one| actual.output().is_some() || one.reading().can_refuse());
        let (most, budget) = match actual.output() {
            None => (1, BUDGET),
            Some(_) if *witness.case() == questioner.plain.to_case() => (3, BUDGET_OF_PLAIN_CASE),
            Some(_) => (2, BUDGET),
        };
        let explains = |output: &Option<Output>| match (
            output,
            witness.asked.core.output(),
            actual.output(),
        ) {
            (Some(ours), Some(core), Some(theirs)) => {
                let mut left = changes(ours, &[], theirs).into_iter();
                let is_another = |change: &Change| {
                    Deviation::Unpredicted(Evidence::of(change)) != *deviation
                        && account.changes.contains(change)
                };
                ours != core && left.all(|change| is_another(&change))
            }
            _ => fits(output.as_ref(), actual),
        };
        let predicted = derivation.under(&self.held);
        let learned = edits(&account, deviation, predicted.as_ref().zip(actual.output()));
        let held = self.held.clone();
        let taken = if actual.output().is_none() {
            taken_neighbours(questioner, witness)?
        } else {
            Vec::new()
        };
        // The exam may miss that a reading refuses these, if the peer refuses its questions anyway.
        let taken =
            Vec::from_iter(taken.iter().map(|near| super::account::derivation(&near.asked)));
        let refuses_too_much = |set: &[Applied]| {
            let is_refused = |near: &Derivation| {
                near.under(&held).is_some() && near.under(held.iter().chain(set)).is_none()
            };
            taken.iter().any(is_refused)
        };
        for (offered, most) in [(listed, most), (learned, 1)] {
            let round =
                Round { candidates: self.untried(offered), most, budget, ..Round::default() };
            let mut search = search(&derivation, &held, [round]).peekable();
            for size in 1..=most {
                let of_size =
                    std::iter::from_fn(|| search.next_if(|one| one.readings.len() == size));
                let sets = of_size.filter(|one| explains(&one.output)).map(|one| one.readings);
                let sets = sets.filter(|set| !refuses_too_much(set));
                if self.adopt_best(questioner, sets.collect(), witness, deviation)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Each once, and none that is held already or switched off.
    fn untried(&self, offered: Vec<Applied>) -> Vec<Applied> {
        let mut seen = HashSet::new();
        let allowed =
            offered.iter().filter(|one| !self.switched_off.iter().any(|name| name == one.name()));
        allowed
            .filter_map(|one| one.beyond(&self.held))
            .filter(|one| seen.insert(one.clone()))
            .collect()
    }

    fn adopt_best(
        &mut self,
        questioner: &Questioner,
        mut sets: Vec<Vec<Applied>>,
        witness: &Observation,
        deviation: &Deviation,
    ) -> Result<bool, Error> {
        // The exam finds a reading's components, so a wide one stands for its narrow forms.
        let wide = sets.clone();
        let is_wider = |one: &[Applied], other: &[Applied]| {
            one != other && one.iter().zip(other).all(|(one, other)| one.includes(other))
        };
        sets.retain(|set| !wide.iter().any(|other| is_wider(other, set)));
        sets.retain(|set| !self.failed.contains(set));
        let mut best: Option<Pass> = None;
        for set in sets.into_iter().take(MOST_EXAMS) {
            let widened =
                |one: &Applied| one.in_views(crate::readings::Views::ALL).beyond(&self.held);
            let examined: Vec<_> = set.iter().filter_map(widened).collect();
            let mut exam = Exam { pool: &mut self.pool, questioner, held: &self.held };
            let Some(pass) = exam.examine(&examined, &witness.asked)? else {
                self.failed.insert(set);
                continue;
            };
            let held = [&self.held[..], &pass.readings].concat();
            let is_explained =
                Account::of(&held, &witness.asked, &witness.reply).find(deviation).is_none();
            if is_explained && best.as_ref().is_none_or(|best| pass.score > best.score) {
                best = Some(pass);
            }
        }
        let Some(Pass { readings, .. }) = best else { return Ok(false) };
        readings.iter().for_each(|reading| self.hold(questioner, reading));
        Ok(true)
    }

    pub fn hold(&mut self, questioner: &Questioner, reading: &Applied) {
        if let Some(more) = reading.beyond(&self.held) {
            self.held.push(more);
            questioner.tell_readings(&self.held);
            // What it did may have hidden another reading.
            self.failed.clear();
        }
    }
}

/// The constant edits that would make the deviation's changes: to a part, its line, or the whole base.
fn edits(
    account: &Account,
    deviation: &Deviation,
    outputs: Option<(&Output, &Output)>,
) -> Vec<Applied> {
    let mut changes: Vec<_> = account.changes_of(deviation).cloned().collect();
    if let Some((ours, theirs)) = outputs.filter(|(ours, _)| ours.base.is_some()) {
        let change = |site: &str, ours: &str, theirs: &str| Change {
            site: site.into(),
            ours: ours.into(),
            theirs: theirs.into(),
        };
        changes
            .extend(ours.shared(theirs).map(|(_, ours, theirs)| change(WHOLE_BASE, ours, theirs)));
        for (our, their) in lines(ours).into_iter().zip(lines(theirs)) {
            let site = if our.name().starts_with('@') { our.name() } else { FIELD };
            if our.identifier == their.identifier && our.value != their.value {
                changes.push(change(site, our.value, their.value));
            }
        }
    }
    changes.iter().flat_map(Change::edits).collect()
}

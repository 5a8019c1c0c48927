//! Attribution for one peer, operation and profile: each cause once.
//!
//! A wrong answer is held against the core under the readings that are known to hold. Each of its
//! deviations then needs a cause: the traits left in a shrunk input that has that deviation. Only a
//! deviation without one is shrunk, and if nothing predicts it, a reading is sought.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::cause::{Cause, CauseId};
use super::causes::{Causes, Knowledge};
use super::classify::classify;
use super::deviation::Deviation;
use super::neighbours::{is_code_of_another_refusal, predicted_nearby};
use super::questioner::Questioner;
use super::shrink::shrink;
use super::theory::Theory;
use crate::case::Case;
use crate::gate::Witness;
use crate::judge::{Asked, Observation, Reply};
use crate::peer::UnderTest;
use crate::readings::Applied;
use crate::support::error::Error;
use crate::support::parallel::map_in_parallel;
use crate::traits::{self, TraitId, TraitSet};

/// The most deviations that are followed up in one case.
const ROUNDS: usize = 12;

pub(super) struct Attributor {
    pub questioner: Questioner,
    pub theory: Theory,
    pub causes: Causes,
}

impl Attributor {
    pub fn new(
        tested: Arc<UnderTest>,
        plain: &Case,
        accepted: Vec<Applied>,
        switched_off: Vec<String>,
    ) -> Self {
        let questioner = Questioner::new(tested, plain);
        questioner.tell_readings(&accepted);
        let theory = Theory { accepted, switched_off, ..Theory::default() };
        Self { questioner, theory, causes: Causes::new(plain.profile, plain.op()) }
    }

    pub fn known(&self) -> Knowledge<'_> {
        Knowledge { questioner: &self.questioner, held: &self.theory.held, causes: &self.causes }
    }

    /// Takes over what is known of the peer's URLs or tokens.
    pub fn inherit(&mut self, others: &[&Self]) {
        let patterns = others.iter().flat_map(|other| other.causes.patterns());
        self.causes.inherited = patterns.cloned().collect();
        for Self { theory, .. } in others {
            theory.held.iter().for_each(|reading| self.theory.hold(&self.questioner, reading));
            let accepted = theory.accepted.iter().filter(|it| !self.theory.accepted.contains(it));
            self.theory.accepted.extend(Vec::from_iter(accepted.cloned()));
        }
        self.note_fatal_causes();
    }

    /// Takes a witness of the baseline for a cause, under its stored name and without shrinking it
    /// again. None if its answer no longer shows one.
    pub fn adopt(
        &mut self,
        seen: &Observation,
        stored: &Witness,
    ) -> Result<Option<CauseId>, Error> {
        let (account, traits) = (self.theory.account(seen), self.traits_of(stored, seen.case()));
        let with_reading = |is_it: &dyn Fn(&Applied) -> bool| {
            account.deviations.iter().find(|it| it.reading().is_some_and(is_it))
        };
        let deviation = match &stored.reading {
            Some(reading) => with_reading(&|it| it == reading)
                .or_else(|| with_reading(&|it| it.is_like(reading))),
            None => None,
        };
        let unpredicted =
            account.unpredicted().find(|it| !self.causes.has_plainer_cause(it, &traits));
        let deviation = deviation.or(unpredicted).or(self.causes.owner(&account, &traits));
        let Some(deviation) = deviation else { return Ok(None) };
        let mut cause = classify(self.known(), seen, traits, deviation)?;
        if stored.reading.is_some() {
            cause.pattern.deviations.splice(..0, predicted_nearby(self.known(), seen, deviation)?);
        }
        // The name stays, even if a later table of traits would see the witness differently.
        (cause.finding.cause, cause.finding.part) = (stored.cause.clone(), stored.part.clone());
        if stored.cause.is_none() {
            cause.finding.kind = stored.kind;
        }
        Ok(Some(self.add(cause)))
    }

    pub fn traits_of(&self, stored: &Witness, case: &Case) -> TraitSet {
        let Some(name) = &stored.cause else { return TraitSet::new() };
        let by_name: Option<TraitSet> = name.split('+').map(TraitId::named).collect();
        let detected =
            || traits::most_specific(&(&traits::detect(case) - &self.questioner.ambient));
        by_name.unwrap_or_else(detected)
    }

    /// Adds the causes of each reply to `hits`, in order. A run that must stop has fewer hits.
    pub fn attribute(
        &mut self,
        replies: &[(&Asked, &Reply)],
        hits: &mut Vec<BTreeSet<CauseId>>,
        mut is_counted: impl FnMut(usize) -> bool,
    ) -> Result<(), Error> {
        let (causes, held) = (&self.causes, &self.theory.held);
        let reviews =
            map_in_parallel(replies, |(asked, reply)| causes.review(held, asked, reply, &[]));
        for (&(asked, reply), mut review) in replies.iter().zip(reviews) {
            self.questioner.losses.note(reply);
            let mut progress = Ok(());
            if review.open.is_some() {
                let seen = Observation { asked: asked.clone(), reply: reply.clone() };
                progress = self.investigate(&seen, &mut review.hits);
            }
            if is_counted(hits.len()) {
                self.count(&review.hits);
            }
            hits.push(review.hits);
            progress?;
        }
        self.theory.pool.end_batch();
        Ok(())
    }

    /// Counts one case for each of its causes.
    pub fn count(&mut self, hits: &BTreeSet<CauseId>) {
        for &(.., position) in hits.iter().filter(|(_, op, _)| *op == self.questioner.op) {
            self.causes.own[position].finding.count += 1;
        }
    }

    /// Gives the causes that nothing predicted to the readings that were found after them.
    pub fn revise(&mut self) -> Result<(), Error> {
        for position in 0..self.causes.own.len() {
            let cause = &self.causes.own[position];
            if cause.deviation().reading().is_some()
                || cause.searched_with >= self.theory.held.len()
            {
                continue;
            }
            let (witness, deviation) = (cause.witness(), cause.deviation().clone());
            self.theory.explain(&self.questioner, &witness, &deviation)?;
            let account = self.theory.account(&witness);
            let is_predicted = |seen| self.theory.account(seen).unpredicted().next().is_none();
            let is_explained =
                account.find(&deviation).is_none() && cause.more.iter().all(is_predicted);
            let owner = self.causes.owner(&account, &cause.pattern.traits).cloned();
            let cause = &mut self.causes.own[position];
            cause.searched_with = self.theory.held.len();
            if is_explained {
                cause.pattern.deviations = vec![owner.unwrap_or(deviation)];
                cause.more.clear();
            }
        }
        Ok(())
    }

    /// Gives each deviation of one answer a cause.
    fn investigate(
        &mut self,
        seen: &Observation,
        hits: &mut BTreeSet<CauseId>,
    ) -> Result<(), Error> {
        let (mut done, mut learned) = (Vec::<Deviation>::new(), Vec::new());
        for _ in 0..ROUNDS {
            let review = self.causes.review(&self.theory.held, &seen.asked, &seen.reply, &done);
            *hits = review.hits.into_iter().chain(learned.iter().copied()).collect();
            let Some(deviation) = review.open else { break };
            let (witness, traits) = shrink(self.known(), seen.clone(), &deviation)?;
            if is_code_of_another_refusal(&self.questioner, &witness, &deviation)? {
                done.push(deviation);
                continue;
            }
            // A run that must stop still reports what it has seen.
            let explained = self.theory.explain(&self.questioner, &witness, &deviation);
            if !matches!(explained, Ok(true)) {
                let mut cause = classify(self.known(), &witness, traits, &deviation)?;
                let nearby = predicted_nearby(self.known(), &witness, &deviation)?;
                cause.pattern.deviations.splice(..0, nearby);
                let id = self.add(cause);
                learned.push(id);
                hits.insert(id);
                done.push(deviation);
            }
            explained?;
        }
        Ok(())
    }

    fn add(&mut self, cause: Cause) -> CauseId {
        let id = self.causes.add(cause);
        self.note_fatal_causes();
        id
    }

    fn note_fatal_causes(&mut self) {
        let own = self.causes.iter().map(|cause| (&cause.pattern, Some(&cause.finding.case)));
        let inherited = self.causes.inherited.iter().map(|pattern| (pattern, None));
        let fatal = own.chain(inherited).filter(|(pattern, _)| pattern.is_fatal);
        self.questioner.fatal = fatal.map(|(it, witness)| (it.clone(), witness.cloned())).collect();
    }
}

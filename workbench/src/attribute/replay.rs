//! Asking a baseline's inputs again. An entry that still shows becomes a known cause.

use std::collections::BTreeSet;

use super::account::Account;
use super::attributor::Attributor;
use super::cause::Cause;
use super::lead::{Lead, Sign};
use super::newness::Source;
use crate::case::{Answer, core_answer};
use crate::judge::{Asked, Observation};
use crate::readings::Applied;
use crate::store::Kind;
use crate::store::baseline::{Entry, Probe};
use crate::support::error::Error;
use crate::traits::{self, TraitId, TraitSet};

/// An entry, with today's answers to its inputs.
struct Replay {
    entry: Entry,
    traits: TraitSet,
    /// The witness comes first.
    answers: Vec<Reanswer>,
}

struct Reanswer {
    stored: Probe,
    seen: Observation,
}

impl Reanswer {
    fn is_unchanged(&self) -> bool {
        // Whether the search finds the bytes that were signed for a bad input says nothing new.
        let outputs = self.stored.answer.output().zip(self.seen.reply.actual.output());
        let is_undecided = self.seen.asked.refusal.is_some()
            && outputs.is_some_and(|(then, now)| then.is_described() || now.is_described());
        is_undecided || self.stored.reply() == self.seen.reply.without_wording()
    }

    /// Whether the peer no longer says what it was asked: it skips, or leaves out a key.
    fn is_withheld(&self) -> bool {
        let Observation { asked, reply } = &self.seen;
        let keys = |answer: &Answer| {
            answer.output().map(|output| output.values().map(|(_, value)| value.is_some()))
        };
        let lost_a_key = keys(&self.stored.answer)
            .zip(keys(&reply.actual))
            .is_some_and(|(then, now)| then.into_iter().zip(now).any(|(then, now)| then && !now));
        let is_skipped = !reply.is_compared(asked) && !asked.is_past_limit();
        !self.is_unchanged() && (is_skipped || (lost_a_key && self.seen.symptom().is_none()))
    }
}

impl Attributor {
    /// Takes in the baseline, and what the peer does with the plainest input.
    pub(super) fn replay_baseline(&mut self, plain: &Observation) -> Result<(), Error> {
        self.tested.peer.follows(self.op, self.profile(), &self.accepted);
        let entries = self.baseline.clone().into_iter();
        let mut replays =
            entries.map(|entry| self.ask_again(entry)).collect::<Result<Vec<_>, _>>()?;
        // A plainer cause accounts for its share of the others' answers.
        replays.sort_by_key(|replay| replay.traits.len());
        for Replay { entry, traits, answers } in &replays {
            self.add_excuses(entry, traits, plain);
            entry
                .reading
                .iter()
                .filter(|_| answers[0].is_unchanged())
                .for_each(|one| self.hold(one));
        }
        let differs_on_plain = plain.reply.actual.output().is_some() && plain.symptom().is_some();
        if differs_on_plain {
            self.explain_all(plain)?;
        }
        for Replay { entry, answers, .. } in &replays {
            let is_open = |(position, one): &(usize, &Reanswer)| {
                !one.is_unchanged() || (*position == 0 && entry.is_legacy())
            };
            for (_, one) in answers.iter().enumerate().filter(is_open) {
                self.explain_all(&one.seen)?;
            }
        }
        let (general, specific) =
            replays.split_at(replays.partition_point(|one| one.traits.is_empty()));
        general.iter().try_for_each(|replay| self.replay_witness(replay))?;
        if differs_on_plain {
            self.investigate(plain, Source::Systematic, &mut BTreeSet::new())?;
        }
        specific.iter().try_for_each(|replay| self.replay_witness(replay))?;
        replays.iter().try_for_each(|replay| self.replay_probes(replay))?;
        self.is_replayed = true;
        Ok(())
    }

    fn ask_again(&self, entry: Entry) -> Result<Replay, Error> {
        let cases = Vec::from_iter(entry.witness_and_probes().map(|probe| &probe.case));
        let replies = self.tested.ask_all(&cases)?;
        let answers = entry.witness_and_probes().zip(replies).map(|(probe, reply)| Reanswer {
            stored: probe.clone(),
            seen: Observation { asked: Asked::new(probe.case.clone()), reply },
        });
        Ok(Replay { answers: answers.collect(), traits: self.traits_of(&entry), entry })
    }

    pub(super) fn traits_of(&self, entry: &Entry) -> TraitSet {
        let Some(name) = &entry.cause else { return TraitSet::new() };
        let by_name: Option<TraitSet> = name.split('+').map(TraitId::named).collect();
        by_name.unwrap_or_else(|| {
            traits::most_specific(&(&traits::detect(&entry.witness.case) - &self.ambient))
        })
    }

    fn replay_witness(&mut self, replay: &Replay) -> Result<(), Error> {
        let (entry, witness) = (&replay.entry, &replay.answers[0]);
        if witness.is_withheld() {
            return self.keep_as_skipped(replay, witness);
        }
        let account = self.account(&witness.seen);
        let lead = match &entry.reading {
            Some(stored) => {
                let used = || account.leads.iter().filter_map(|lead| Some((lead, lead.reading()?)));
                let same = used().find(|(_, reading)| *reading == stored);
                same.or(used().find(|(_, reading)| reading.is_like(stored))).map(|(lead, _)| lead)
            }
            None => account
                .unpredicted()
                .find(|lead| !self.has_plainer_cause(lead, &replay.traits))
                .or(self.owner(&account, &replay.traits).filter(|_| witness.is_unchanged())),
        };
        match lead {
            Some(lead) => self.keep(replay, witness, lead),
            None => Ok(()),
        }
    }

    /// Looks for an answer that got worse, or for all that is left of a cause.
    fn replay_probes(&mut self, replay: &Replay) -> Result<(), Error> {
        let entry = &replay.entry;
        for (position, one) in replay.answers.iter().enumerate() {
            let account = self.account(&one.seen);
            let is_worse = self.is_worse(entry, one);
            let is_own = entry.reading.is_none() && position > 0;
            let own_traits = traits::detect(one.seen.case());
            let is_unheard_of =
                |lead: &&Lead| !self.shapes().any(|shape| shape.covers(lead, &own_traits));
            let lead = match is_worse {
                true => {
                    account.unpredicted().find(|lead| !self.has_plainer_cause(lead, &replay.traits))
                }
                false => account.unpredicted().find(is_unheard_of),
            };
            if let Some(lead) = lead.filter(|_| is_own) {
                self.keep(replay, one, lead)?;
            }
            let mut used = account.leads.iter().filter_map(Lead::reading);
            if !one.is_unchanged() && (is_worse || used.any(|one| !self.is_accepted(one))) {
                self.investigate(&one.seen, Source::Systematic, &mut BTreeSet::new())?;
            }
        }
        let is_met = self.causes.iter().any(|cause| cause.replaces.contains(&entry.identity()));
        let showed = |one: &&Reanswer| one.stored.reply().symptom(&one.seen.asked).is_some();
        match replay.answers.iter().filter(showed).find(|one| one.is_withheld()) {
            Some(withheld) if !is_met => self.keep_as_skipped(replay, withheld),
            _ => Ok(()),
        }
    }

    /// Whether an answer has changed in a way that no reading, and no other mend, accounts for.
    fn is_worse(&self, entry: &Entry, one: &Reanswer) -> bool {
        if one.is_unchanged() {
            return false;
        }
        let Observation { asked, reply } = &one.seen;
        let then = Account::of(&self.accepted, asked, &one.stored.reply());
        let now = Account::of(&self.held, asked, &reply.without_wording());
        let is_reported = |lead: &Lead| {
            let mut general = self.causes.iter().filter(|cause| cause.shape.traits.is_empty());
            entry.cause.is_some()
                && general.any(|cause| cause.finding.new && cause.shape.leads.contains(lead))
        };
        let is_as_then = |lead: &Lead| {
            let mut changes = now.changes_of(lead);
            then.leads.contains(lead)
                && changes
                    .all(|now| then.changes_of(lead).any(|then| then.middle() == now.middle()))
        };
        now.unpredicted()
            .any(|lead| (!is_as_then(lead) || self.decodes_anew(one)) && !is_reported(lead))
    }

    /// Whether a bad token that was taken now gives other bytes. Where good tokens were misread too,
    /// that may be their mend.
    fn decodes_anew(&self, one: &Reanswer) -> bool {
        let is_misread = |entry: &Entry| {
            let Probe { case, answer, .. } = &entry.witness;
            answer.output().is_some() && core_answer(case).output().is_some()
        };
        let outputs = one.stored.answer.output().zip(one.seen.reply.actual.output());
        outputs.is_some_and(|(then, now)| then.hex != now.hex)
            && !self.baseline.iter().any(is_misread)
    }

    fn keep(&mut self, replay: &Replay, shown: &Reanswer, lead: &Lead) -> Result<(), Error> {
        let entry = &replay.entry;
        let mut cause = self.cause_of(replay, &shown.seen, lead)?;
        let is_witness = shown.stored == entry.witness;
        let turned_into_collision = is_witness
            && shown.is_unchanged()
            && cause.finding.kind == Kind::Collision
            && entry.kind > Kind::Collision;
        let is_worse = lead.reading().is_none() && self.is_worse(entry, shown);
        cause.finding.new = is_worse || turned_into_collision;
        cause.finding.was = is_worse.then(|| shown.stored.answer.clone());
        if !cause.finding.new {
            // Without a cause, the kind is part of the name.
            cause.finding.kind =
                if entry.cause.is_none() { entry.kind } else { cause.finding.kind };
            self.accepted_groups.insert(lead.group());
        }
        if !entry.is_legacy() && replay.answers.iter().all(Reanswer::is_unchanged) {
            cause.probes = Some(entry.probes.clone());
        }
        self.add(cause);
        Ok(())
    }

    /// A skip fixes nothing, so the entry stays, and is new until it is accepted as skipped.
    fn keep_as_skipped(&mut self, replay: &Replay, withheld: &Reanswer) -> Result<(), Error> {
        let entry = &replay.entry;
        let asked = withheld.seen.asked.clone();
        let then = Observation { asked, reply: withheld.stored.reply() };
        let account = Account::of(&[], &then.asked, &then.reply);
        let lead = entry.reading.clone().map(Lead::Uses).or(account.leads.first().cloned());
        let mut cause =
            self.cause_of(replay, &then, &lead.unwrap_or(Lead::Shows(Sign::Acceptance(None))))?;
        // Then it is our own adapter that has changed since, and no code of the user's.
        let is_our_doing = entry.is_legacy() && self.tested.is_builtin();
        let finding = &mut cause.finding;
        (finding.kind, finding.skipped) = (entry.kind, true);
        finding.new = !entry.skipped && !is_our_doing;
        (finding.partner, finding.partner_expected, finding.partner_actual) = (None, None, None);
        finding.was = Some(then.reply.actual);
        finding.actual = match &withheld.seen.reply.actual {
            skip @ Answer::Skip(_) => skip.clone(),
            _ => Answer::Skip("its result no longer has the key that differed".into()),
        };
        cause.shape.is_fatal = false;
        self.add(cause);
        Ok(())
    }

    fn cause_of(&self, replay: &Replay, seen: &Observation, lead: &Lead) -> Result<Cause, Error> {
        let entry = &replay.entry;
        let mut cause = self.classify(seen, replay.traits.clone(), lead)?;
        // The entry's name stays, even if a later table would see the witness differently.
        (cause.finding.cause, cause.finding.part) = (entry.cause.clone(), entry.part.clone());
        cause.finding.note = Some(entry.note.clone()).filter(|note| !note.is_empty());
        cause.replaces = vec![entry.identity()];
        Ok(cause)
    }

    pub(super) fn is_accepted(&self, reading: &Applied) -> bool {
        reading.beyond(&self.accepted).is_none()
    }

    /// The entries that this run asked again, and did not meet.
    pub(super) fn fixed_entries(&self) -> impl Iterator<Item = &Entry> {
        let is_met = |entry: &Entry| {
            let identity = entry.identity();
            self.causes
                .iter()
                .any(|cause| cause.replaces.contains(&identity) || cause.identity() == identity)
        };
        self.baseline.iter().filter(move |entry| self.is_replayed && !is_met(entry))
    }
}

//! Everything that a run keeps for one peer, or for one pair of peers.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sigdiff_core::Profile;

use super::attributor::Attributor;
use super::coverage::Coverage;
use super::fatal::Safe;
use super::lead::Lead;
use super::newness::Source;
use super::traffic::Traffic;
use crate::case::{Answer, Case, Op, Origin};
use crate::judge::{Asked, Reply};
use crate::peer::UnderTest;
use crate::store::baseline::Entry;
use crate::store::behaviour::Example;
use crate::store::{Baseline, Finding};
use crate::support::error::Error;

pub(crate) struct PeerRun {
    pub tested: Arc<UnderTest>,
    pub(super) baseline: Vec<Entry>,
    /// The names of readings that must not be used.
    switched_off: Vec<String>,
    pub(super) attributors: BTreeMap<(Profile, Op), Attributor>,
    pub(super) coverage: BTreeMap<Op, Coverage>,
    pub(super) traffic: Traffic,
    pub(super) harms: Vec<(Lead, Example)>,
}

/// A case, with where it comes from.
pub(crate) struct Posed {
    pub asked: Asked,
    pub source: Source,
    /// Its place among the cases of its source.
    pub number: u64,
    pub origin: Option<Origin>,
}

impl PeerRun {
    pub fn new(tested: UnderTest, baseline: &Baseline, switched_off: &[String]) -> Self {
        Self {
            baseline: baseline.entries_of(&tested.info.name).cloned().collect(),
            tested: Arc::new(tested),
            switched_off: switched_off.into(),
            attributors: BTreeMap::new(),
            coverage: BTreeMap::new(),
            traffic: Traffic::default(),
            harms: Vec::new(),
        }
    }

    /// Whether cases can be sent before the earlier ones are attributed.
    pub fn can_ask_ahead(&self, op: Op, profile: Profile) -> bool {
        // What a signer or verifier is searched for depends on its earlier answers.
        op.signed_role().is_none()
            && self
                .attributors
                .get(&(profile, op))
                .is_some_and(|attributor| !attributor.has_fatal_cause())
    }

    /// Judges cases of one operation and profile. `replies` are those to the first of them, if
    /// they were asked ahead.
    pub fn judge(&mut self, cases: &[Posed], mut replies: Vec<Reply>) -> Result<(), Error> {
        let Some(first) = cases.first().map(|posed| &posed.asked.case) else { return Ok(()) };
        let (op, profile, info) = (first.op(), first.profile, &self.tested.info);
        if !info.ops.contains(&op)
            || !info.profiles.contains(&profile)
            || info.roles_for(op).is_empty()
        {
            self.coverage.entry(op).or_default().skipped += cases.len() as u64;
            return Ok(());
        }
        self.prepare(op, profile)?;
        let mut rest = cases;
        while !rest.is_empty() {
            let attributor = &self.attributors[&(profile, op)];
            let safe: Vec<_> = match replies.len() {
                0 => rest.iter().map(|posed| attributor.made_safe(&posed.asked)).collect(),
                ahead => rest[..ahead].iter().map(|posed| Safe::unchanged(&posed.asked)).collect(),
            };
            let sent =
                Vec::from_iter(safe.iter().filter_map(|safe| Some(&safe.asked.as_ref()?.case)));
            if replies.is_empty() && !sent.is_empty() {
                replies = self.tested.ask(&sent)?;
            }
            let done =
                self.take_in(op, profile, rest.iter().zip(&safe), std::mem::take(&mut replies))?;
            rest = &rest[done..];
        }
        Ok(())
    }

    /// Attributes and counts cases for as long as there are replies, and says how many.
    fn take_in<'a>(
        &mut self,
        op: Op,
        profile: Profile,
        cases: impl Iterator<Item = (&'a Posed, &'a Safe<'a>)>,
        replies: Vec<Reply>,
    ) -> Result<usize, Error> {
        let (mut replies, mut answered) = (replies.into_iter(), Vec::new());
        let done: Vec<_> = cases
            .map_while(|(posed, safe)| {
                if let Some(asked) = &safe.asked {
                    answered.push((&**asked, replies.next()?, posed.source));
                }
                Some((posed, safe))
            })
            .collect();
        let mut hits = Vec::with_capacity(answered.len());
        let attributor = self.attributors.get_mut(&(profile, op)).expect("it was prepared");
        let outcome = attributor.attribute(&answered, &mut hits);

        let coverage = self.coverage.entry(op).or_default();
        let mut attributed = answered.iter().zip(hits);
        for (posed, safe) in &done {
            attributor.count(&safe.avoided, posed.source);
            let Some(sent) = &safe.asked else {
                coverage.skipped += 1;
                coverage.held_back += 1;
                continue;
            };
            let Some(((asked, reply, _), mut hits)) = attributed.next() else { break };
            if posed.source != Source::Ordinary {
                coverage.note(asked, reply);
            }
            if matches!(posed.source, Source::Ordinary | Source::Given) && reply.is_compared(asked)
            {
                hits.extend(&safe.avoided);
                self.traffic.note(posed.number, &hits, || {
                    matches!(sent, Cow::Borrowed(_)).then(|| Example {
                        case: asked.case.clone(),
                        expected: reply.standard(asked).clone(),
                        actual: reply.actual.clone(),
                        partner: None,
                        origin: posed.origin.clone(),
                    })
                });
            }
        }
        outcome.map(|()| done.len())
    }

    /// Opens the operation's attributor if need be. One of messages learns what those of URLs and
    /// tokens know.
    fn prepare(&mut self, op: Op, profile: Profile) -> Result<(), Error> {
        let entries = |op| {
            let is_own =
                |entry: &&Entry| (entry.op, entry.profile) == (op, profile) && is_attributed(entry);
            Vec::from_iter(self.baseline.iter().filter(is_own).cloned())
        };
        let parts = if op.unsigned() == Op::Base { &[Op::Url, Op::Token][..] } else { &[] };
        let is_unopened = |op| !self.attributors.contains_key(&(profile, op));
        let known = parts.iter().filter(|&&part| {
            is_unopened(part) && self.tested.info.ops.contains(&part) && !entries(part).is_empty()
        });
        let (known, own) = (Vec::from_iter(known), is_unopened(op).then(|| entries(op)));
        known.into_iter().try_for_each(|&part| self.prepare(part, profile))?;

        let (mut attributor, plain) = match own {
            None => (self.attributors.remove(&(profile, op)).expect("it is open"), None),
            Some(entries) => {
                let plain = self.tested.observe_plain(op, profile)?;
                let tested = Arc::clone(&self.tested);
                (Attributor::new(tested, &plain, entries, self.switched_off.clone()), Some(plain))
            }
        };
        attributor.inherit(&Vec::from_iter(
            parts.iter().filter_map(|&part| self.attributors.get(&(profile, part))),
        ));
        let outcome = plain.map_or(Ok(()), |plain| attributor.replay_baseline(&plain));
        self.attributors.insert((profile, op), attributor);
        outcome
    }

    /// Every cause so far, also those that only the baseline's witnesses showed.
    pub fn causes(&self) -> impl Iterator<Item = &Finding> {
        self.attributors
            .values()
            .flat_map(|attributor| &attributor.causes)
            .map(|cause| &cause.finding)
    }

    /// Asks the questions that end a run.
    pub fn conclude(&mut self) -> Result<(), Error> {
        for attributor in self.attributors.values_mut() {
            attributor.revise()?;
            self.harms.extend(attributor.harms()?);
            attributor.probe()?;
        }
        Ok(())
    }

    /// Its answers to those of the cases that it has had the like of, and does not skip.
    pub fn answers<'a>(&self, cases: &[&'a Case]) -> Result<Vec<(&'a Case, Answer)>, Error> {
        let mut answers = Vec::new();
        for (&place, attributor) in &self.attributors {
            let own = Vec::from_iter(
                cases.iter().copied().filter(|case| (case.profile, case.op()) == place),
            );
            let replies = attributor.ask_safely(own.iter().copied().cloned().collect())?;
            let answered = own
                .into_iter()
                .zip(replies)
                .filter_map(|(case, reply)| Some((case, reply?.actual)));
            answers.extend(answered.filter(|(_, answer)| !matches!(answer, Answer::Skip(_))));
        }
        Ok(answers)
    }

    pub(super) fn ops(&self) -> BTreeSet<Op> {
        self.attributors.keys().map(|(_, op)| *op).collect()
    }
}

/// Whether an entry is attribution's. Those of forgeries and the like are examined apart.
pub(crate) fn is_attributed(entry: &Entry) -> bool {
    #[cfg(feature = "signing")]
    if entry.cause.as_deref().is_some_and(crate::peer::signed::Failure::has_cause) {
        return entry.op.signed_role().is_none();
    }
    Op::ALL.contains(&entry.op) || cfg!(feature = "signing")
}

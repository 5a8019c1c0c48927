//! One operation of a peer under one profile: its record, and today's answers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;
use sigdiff_core::{Profile, Role};

use super::answered::{self, Answered, Recorded};
use super::{GateCounts, Plan};
use crate::case::{Case, Op};
use crate::explain::Changed;
use crate::gate::{Baseline, Filed, Hash, Mark, MarkKind, Pin, Record, Table, Verdict};
use crate::judge::{Asked, Observation};
use crate::peer::{Setup, UnderTest};
use crate::suite::{Number, Posed, Source};
use crate::support::error::Error;

pub(super) struct Lane {
    pub setup: Setup,
    pub terms: Option<Value>,
    /// Without its answers, if they were given to other questions than today's.
    pub record: Record,
    /// How many answers that was, if it is because the setup has changed.
    pub lost_to_setup: Option<usize>,
    pub table: Table,
    pub plain: Observation,
    pub named: Vec<(String, Answered)>,
    pub pins: Vec<(Pin, Answered)>,
    /// The recorded cases of the suite that were asked.
    pub asked: BTreeSet<Number>,
    /// Those of them that an explanation would need.
    pub backlog: Vec<Answered>,
    /// What `--accept` writes of the suite.
    pub news: BTreeMap<Number, Option<Filed>>,
    pub hashes: BTreeMap<Number, Hash>,
    pub counts: GateCounts,
    /// A case whose answer flipped.
    pub unsteady: Option<Case>,
    /// The peer has started to die or hang. Its other recorded cases wait until the cause is known.
    has_new_fatal: bool,
}

/// The digest also covers the roles, since they decide which case a number stands for.
pub(super) fn setup_of(tested: &UnderTest, op: Op, profile: Profile) -> Setup {
    let mut setup = tested.setup(op, profile);
    if let (Op::Url | Op::Base, [only]) = (op, &tested.info.roles_for(op)[..]) {
        setup.digest += Role::name(*only);
    }
    setup
}

impl Lane {
    /// Asks only the plainest input, and what the peer's terms take if they were not restored.
    pub fn open(
        tested: &UnderTest,
        baseline: &Baseline,
        op: Op,
        profile: Profile,
    ) -> Result<Self, Error> {
        let (peer, setup) = (&tested.info.name, setup_of(tested, op, profile));
        let stored = baseline.record(peer, &setup.name, op).cloned();
        let mut record = stored.unwrap_or_else(|| Record::new(peer, &setup.name, op));
        let terms = tested.terms(op, profile)?;
        let lost_to_setup =
            (!record.is_empty() && record.setup != setup.digest).then(|| record.len());
        if lost_to_setup.is_some() || record.terms != terms {
            record.forget_answers();
        }
        Ok(Self {
            plain: tested.observe_plain(op, profile)?,
            table: record.table(),
            setup,
            terms,
            record,
            lost_to_setup,
            named: Vec::new(),
            pins: Vec::new(),
            asked: BTreeSet::new(),
            backlog: Vec::new(),
            news: BTreeMap::new(),
            hashes: BTreeMap::new(),
            counts: GateCounts::default(),
            unsteady: None,
            has_new_fatal: false,
        })
    }

    /// Asks the checks and the other named cases.
    pub fn ask_named(&mut self, tested: &UnderTest, plan: &Plan) -> Result<(), Error> {
        let (plain, mut stored) = (self.plain.case(), self.record.named());
        let (names, cases): (Vec<_>, Vec<_>) =
            tested.named_cases(plain.op(), plain.profile)?.into_iter().unzip();
        let recorded = |(name, case)| pinned(case, stored.remove(name).unwrap_or_default());
        let cases = Vec::from_iter(names.iter().zip(cases).map(recorded));
        while self.named.len() < cases.len() {
            let done = self.named.len();
            let ask = if plan.is_for_accept { answered::ask_afresh } else { answered::ask };
            let answers = ask(tested, &cases[done..])?;
            self.named.extend(names[done..].iter().cloned().zip(answers));
        }
        Ok(())
    }

    pub fn ask_pins(&mut self, tested: &UnderTest) -> Result<(), Error> {
        let pins = Vec::from_iter(self.record.pins().filter(|pin| is_asked(pin)).cloned());
        let recorded = |pin: &Pin| match pin.answer[..] {
            // It may come from other terms than today's.
            [] => pinned(tested.fitted(pin.case.clone()), Vec::new()),
            _ => pinned(pin.case.clone(), pin.answer.clone()),
        };
        let cases = Vec::from_iter(pins.iter().map(recorded));
        while self.pins.len() < cases.len() {
            let done = self.pins.len();
            let answers = answered::ask(tested, &cases[done..])?;
            self.pins.extend(pins[done..].iter().cloned().zip(answers));
        }
        Ok(())
    }

    /// Asks those of `cases` that have a record, and shows each answer to `watch`.
    pub fn ask_recorded(
        &mut self,
        tested: &UnderTest,
        cases: &[Arc<Posed>],
        mut watch: impl FnMut(&Answered),
    ) -> Result<(), Error> {
        let recorded = |posed: &Arc<Posed>| {
            Some((Arc::clone(posed), Arc::clone(&self.table.get(posed.number?)?.marks)))
        };
        let cases = Vec::from_iter(cases.iter().filter_map(recorded));
        let mut done = 0;
        while done < cases.len() && !self.has_new_fatal {
            for answered in answered::ask(tested, &cases[done..])? {
                done += 1;
                watch(&answered);
                self.asked.extend(answered.posed.number);
                self.note_hash(&answered);
                self.has_new_fatal |=
                    answered.is_fatal() && answered.verdict == Some(Verdict::Changed);
                let is_dull = answered.mark.is_right || answered.mark.kind == MarkKind::Skip;
                if is_dull && answered.is_as_recorded() && answered.posed.source != Source::Ordinary
                {
                    count(&mut self.counts, &answered);
                } else {
                    self.backlog.push(answered);
                }
            }
        }
        Ok(())
    }

    /// Ends the recorded cases. Only now can a correction in the core be told from a change.
    pub fn settle(&mut self) {
        for answered in self.backlog.iter_mut() {
            let Some(number) = answered.posed.number else { continue };
            let has_same_keys = answered.recorded[0].detail == answered.mark.detail;
            if has_same_keys && self.table.has_same_bytes(number, &self.hashes) {
                answered.verdict = Some(Verdict::Unchanged);
            }
            if !answered.is_as_recorded() {
                self.news.insert(
                    number,
                    Some(Filed { marks: answered.marks().into(), behaviour: None }),
                );
            }
        }
        let (named, pins) = (self.named.iter().map(|it| &it.1), self.pins.iter().map(|it| &it.1));
        for answered in named.chain(pins).chain(&self.backlog) {
            count(&mut self.counts, answered);
            if answered.flipped.is_some() {
                self.unsteady.get_or_insert_with(|| answered.posed.asked.case.clone());
            }
        }
    }

    /// Takes an answer without a record. `behaviour` is one that it shows.
    pub fn note_unrecorded(&mut self, answered: &Answered, behaviour: Option<String>) {
        count(&mut self.counts, answered);
        self.note_hash(answered);
        let filed =
            || Filed { marks: answered.marks().into(), behaviour: behaviour.map(Arc::from) };
        if let Some(number) = answered.posed.number {
            self.news.insert(number, Some(filed()));
        }
    }

    /// Whether `--accept` has nothing to write of the suite, the named cases and the pinned ones.
    pub fn is_as_recorded(&self) -> bool {
        let (named, pins) = (self.named.iter().map(|it| &it.1), self.pins.iter().map(|it| &it.1));
        self.lost_to_setup.is_none()
            && self
                .news
                .iter()
                .all(|(&number, filed)| filed.is_none() && self.table.get(number).is_none())
            && named.chain(pins).all(Answered::is_as_recorded)
    }

    /// The recorded answers to the suite and the named cases that were asked again.
    pub fn asked_again(&self) -> usize {
        self.asked.len() + self.named.iter().filter(|(_, it)| it.verdict.is_some()).count()
    }

    pub fn changed_named(&self) -> Vec<Changed> {
        let changed = |(name, answered): &(String, Answered)| {
            Some(Changed { name: Some(name.clone()), ..answered.changed()? })
        };
        self.named.iter().filter_map(changed).collect()
    }

    /// A signer's or verifier's bytes are derived by us, so they need no digest.
    fn note_hash(&mut self, answered: &Answered) {
        let number = answered.posed.number.filter(|_| answered.posed.asked.case.signed.is_none());
        self.hashes.extend(number.zip(answered.mark.hash));
    }
}

/// The witness of a check is asked under the check's name, and not a second time.
fn is_asked(pin: &Pin) -> bool {
    let is_named = !pin.shows.is_empty() && pin.shows.iter().all(|it| it.is_of_named_question());
    pin.case.change().is_none() && !(is_named && pin.answer.is_empty())
}

pub(super) fn pinned(case: Case, answer: Vec<Mark>) -> Recorded {
    (Arc::new(Posed::new(Asked::new(case), Source::Pinned)), answer.into())
}

fn count(counts: &mut GateCounts, answered: &Answered) {
    *match answered.verdict {
        None => &mut counts.unrecorded,
        Some(Verdict::Unchanged) => &mut counts.unchanged,
        Some(Verdict::Mended) => &mut counts.mended,
        Some(Verdict::Changed) => &mut counts.changed,
    } += 1;
    counts.recorded += u64::from(answered.verdict.is_some());
    let is_unsteady = answered.verdict == Some(Verdict::Unchanged) && answered.flipped.is_some();
    counts.unsteady += u64::from(is_unsteady);
}

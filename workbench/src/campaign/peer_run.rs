//! Everything that a run keeps for one peer, or for one pair of peers.
//!
//! The recorded cases are asked first. Explaining starts only when there is something that the
//! baseline does not tell already.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use sigdiff_core::Profile;

use super::Plan;
use super::answered::{self, Answered};
use super::compared::Compared;
use super::lane::{Lane, setup_of};
use crate::case::{Answer, Op};
use crate::explain::{Changed, Explainer, History, Safe, Sighting};
use crate::gate::{Baseline, Pin, Verdict};
use crate::judge::Reply;
use crate::peer::{Told, UnderTest};
use crate::suite::{Posed, Source};
use crate::support::error::Error;

/// An operation under a profile.
pub(super) type Place = (Profile, Op);

pub(super) struct PeerRun {
    pub tested: Arc<UnderTest>,
    /// Only this peer's part.
    pub baseline: Baseline,
    pub plan: Plan,
    pub lanes: BTreeMap<Place, Lane>,
    pub compared: BTreeMap<Op, Compared>,
    pub explainer: Explainer,
    /// Only in a run of several peers.
    pub digests: Option<super::comparison::Digests>,
    /// Why the run goes on without it. Empty while it takes part.
    pub left_out: Vec<Error>,
    #[cfg(feature = "signing")]
    pub examinations: BTreeMap<Place, crate::peer::signed::Examination>,
}

impl PeerRun {
    pub fn new(tested: Arc<UnderTest>, baseline: &Baseline, plan: &Plan) -> Self {
        Self {
            baseline: baseline.of_peers(|peer| peer == tested.info.name),
            explainer: Explainer::new(Arc::clone(&tested), plan.switched_off.clone()),
            tested,
            plan: plan.clone(),
            lanes: BTreeMap::new(),
            compared: BTreeMap::new(),
            digests: None,
            left_out: Vec::new(),
            #[cfg(feature = "signing")]
            examinations: BTreeMap::new(),
        }
    }

    /// Gives a signer or verifier its stored terms, so that it gets the recorded questions.
    /// `--accept` learns them anew.
    pub fn restore_terms(&self) -> Result<(), Error> {
        for record in self.baseline.records_of(&self.tested.info.name) {
            let (op, terms) = (record.op, record.terms.as_ref());
            if let Some((profile, terms)) = self.profile_named(op, &record.profile).zip(terms)
                && record.setup == setup_of(&self.tested, op, profile).digest
                && !self.plan.is_for_accept
            {
                self.tested.restore_terms(op, profile, terms)?;
            }
        }
        Ok(())
    }

    /// The offered profile that a record's name stands for in this run.
    pub fn profile_named(&self, op: Op, name: &str) -> Option<Profile> {
        let info = &self.tested.info;
        let mut offered = info.profiles.iter().copied().filter(|_| info.ops.contains(&op));
        offered.find(|&profile| self.tested.setup(op, profile).name == name)
    }

    /// The one that the run names; else those that the baseline records; else the default.
    pub fn profiles(&self) -> Vec<Profile> {
        let records = self.baseline.records_of(&self.tested.info.name).filter(|it| !it.is_empty());
        let mut profiles =
            Vec::from_iter(records.filter_map(|it| self.profile_named(it.op, &it.profile)));
        profiles.dedup();
        if profiles.is_empty() || self.plan.profile.is_some() || self.baseline.is_builtin {
            return Vec::from_iter(self.tested.info.profile_for(self.plan.profile));
        }
        profiles
    }

    /// Asks the named and the pinned cases, unless that is done. What is known of a peer's URLs and
    /// tokens would show again in its messages, so their pinned cases come first.
    pub fn open(&mut self, place @ (profile, op): Place) -> Result<(), Error> {
        if self.lanes.contains_key(&place) {
            return Ok(());
        }
        let tested = Arc::clone(&self.tested);
        for &part in op.parts().iter().filter(|part| tested.info.ops.contains(part)) {
            let record =
                self.baseline.record(&tested.info.name, &tested.setup(part, profile).name, part);
            if record.is_some_and(|record| record.witnesses().next().is_some()) {
                self.open((profile, part))?;
            }
        }
        let lane = Lane::open(&tested, &self.baseline, op, profile)?;
        let lane = self.lanes.entry(place).or_insert(lane);
        if !self.plan.skips_checks {
            let progress = lane.ask_named(&tested, &self.plan);
            let answered =
                lane.named.iter().filter(|(_, it)| !matches!(it.told.answer, Answer::Skip(_)));
            self.compared.entry(op).or_default().compared += answered.count() as u64;
            progress?;
        }
        lane.ask_pins(&tested)
    }

    /// Asks those of `cases` that have a record. They are of one operation and profile.
    pub fn ask_recorded(&mut self, place: Place, cases: &[Arc<Posed>]) -> Result<(), Error> {
        let (lane, compared) =
            (self.lanes.get_mut(&place), self.compared.entry(place.1).or_default());
        let watch = |answered: &Answered| {
            compared.note(&answered.posed, &answered.reply());
            self.digests.iter_mut().for_each(|it| it.note(place, answered, None));
        };
        lane.map_or(Ok(()), |lane| lane.ask_recorded(&self.tested, cases, watch))
    }

    /// Those of `cases` that were not asked for their record.
    pub fn unasked<'a>(&self, place: Place, cases: &'a [Arc<Posed>]) -> Vec<&'a Arc<Posed>> {
        let asked = self.lanes.get(&place).map(|lane| &lane.asked);
        let is_asked =
            |posed: &Posed| posed.number.zip(asked).is_some_and(|(it, all)| all.contains(&it));
        cases.iter().filter(|posed| !is_asked(posed)).collect()
    }

    /// Whether cases can be sent before the earlier ones are attributed.
    pub fn can_ask_ahead(&self, (profile, op): Place) -> bool {
        // What a signer or verifier is searched for depends on its earlier answers.
        op.signed_role().is_none()
            && self.explainer.has_begun(profile, op)
            && !self.explainer.has_fatal_cause(profile, op)
    }

    /// Asks and explains cases without a record. `ahead` answers the first of them.
    pub fn judge(
        &mut self,
        place: Place,
        mut cases: &[&Arc<Posed>],
        mut ahead: Vec<(Told, Option<Answer>)>,
    ) -> Result<(), Error> {
        if !cases.is_empty() && !self.lanes.contains_key(&place) {
            let before = Vec::from_iter(self.lanes.keys().copied());
            let progress = self.open(place);
            let opened = self.lanes.iter_mut().filter(|(place, _)| !before.contains(place));
            opened.for_each(|(_, lane)| lane.settle());
            progress?;
        }
        while !cases.is_empty() {
            self.explain_recorded(place)?;
            let safe = Vec::from_iter(match ahead.len() {
                0 => cases.iter().map(|posed| self.explainer.made_safe(&posed.asked)).collect(),
                count => Vec::from_iter(cases[..count].iter().map(|it| Safe::unchanged(&it.asked))),
            });
            let sent = safe.iter().filter_map(|safe| Some((&safe.asked.as_ref()?.case, None)));
            let questions = Vec::from_iter(sent);
            if ahead.is_empty() && !questions.is_empty() {
                ahead = self.tested.tell(&questions)?;
            }
            let done = self.take_in(place, cases, safe, std::mem::take(&mut ahead))?;
            cases = &cases[done..];
        }
        Ok(())
    }

    /// Explains what the recorded cases of an operation showed, unless that is done.
    pub fn explain_recorded(&mut self, place @ (profile, op): Place) -> Result<(), Error> {
        if self.explainer.has_begun(profile, op) || !self.lanes.contains_key(&place) {
            return Ok(());
        }
        let mut progress =
            op.parts().iter().try_for_each(|&part| self.explain_recorded((profile, part)));
        let lane = self.lanes.get_mut(&place).expect("it is open");
        for other in self.baseline.records_of(&self.tested.info.name) {
            if other.op == op && other.profile != lane.record.profile {
                self.explainer.accept_from(profile, other);
            }
        }
        let accepted = lane.pins.iter().filter(|(pin, answered)| is_accepted(pin, answered));
        let witnesses = accepted.flat_map(|(pin, answered)| {
            let attributed = pin.shows.iter().filter(|it| !it.is_of_named_question());
            attributed.map(|witness| (answered.observation(), witness))
        });
        progress = progress.and(self.explainer.begin(
            &lane.plain,
            &lane.record,
            &Vec::from_iter(witnesses),
        ));

        // The accepted answers come first, so that a change is laid to what is new in it.
        let backlog = std::mem::take(&mut lane.backlog);
        let pins =
            lane.pins.iter().map(|(pin, answered)| (answered, history_of_pin(pin, answered)));
        let mut all = Vec::from_iter(pins.chain(backlog.iter().map(|it| (it, history_of(it)))));
        all.sort_by_key(|(_, history)| !matches!(history, History::Accepted));
        let replies = Vec::from_iter(all.iter().map(|(answered, _)| answered.reply()));
        let numbers = Vec::from_iter(all.iter().map(|(answered, _)| answered.posed.number));
        let sightings =
            all.into_iter().zip(&replies).map(|((answered, history), reply)| Sighting {
                posed: &answered.posed,
                sent: Safe::unchanged(&answered.posed.asked),
                reply: Some(reply),
                history,
            });
        let mut filed = Vec::new();
        progress = progress.and(self.explainer.take_in(sightings.collect(), &mut filed));
        for (number, behaviour) in numbers.into_iter().zip(filed) {
            let news = number.and_then(|number| lane.news.get_mut(&number)?.as_mut());
            news.into_iter().for_each(|news| news.behaviour = behaviour.as_deref().map(Arc::from));
        }
        progress.and(self.explain_plain(place)).and(self.examine_verifier(place))
    }

    /// What a peer does with every input is a cause, whichever inputs the run has.
    fn explain_plain(&mut self, place: Place) -> Result<(), Error> {
        let plain = &self.lanes[&place].plain;
        let posed = Posed::new(plain.asked.clone(), Source::Pinned);
        let (sent, history) = (Safe::unchanged(&posed.asked), History::Unrecorded);
        let sighting = Sighting { posed: &posed, sent, reply: Some(&plain.reply), history };
        let sightings = plain.reply.actual.output().map(|_| sighting);
        self.explainer.take_in(Vec::from_iter(sightings), &mut Vec::new())
    }

    /// A verifier's checks are judged before its other cases can use up the run's time.
    fn examine_verifier(&mut self, place: Place) -> Result<(), Error> {
        if place.1 == Op::Verify { self.examine(place) } else { Ok(()) }
    }

    /// Judges the answers to the named cases. Faults in other cases count too.
    #[cfg_attr(not(feature = "signing"), expect(unused_variables))]
    pub fn examine(&mut self, place: Place) -> Result<(), Error> {
        #[cfg(feature = "signing")]
        if let Some((link, answers)) = self.named_answers(place) {
            let examination =
                link.examine(place.1, place.0, &answers, self.examinations.get(&place))?;
            self.examinations.insert(place, examination);
        }
        Ok(())
    }

    /// The operations whose named cases have been judged.
    pub fn examined(&self) -> Vec<Place> {
        #[cfg(feature = "signing")]
        return self.examinations.keys().copied().collect();
        #[cfg(not(feature = "signing"))]
        Vec::new()
    }

    /// None unless the peer signs or verifies, and is held against the rules.
    #[cfg(feature = "signing")]
    pub fn named_answers(
        &self,
        place: Place,
    ) -> Option<(&crate::peer::signed::SignedLink, Vec<crate::peer::signed::NamedAnswer>)> {
        let is_examined = place.1.signed_role().is_some() && !self.plan.skips_checks;
        let link =
            self.tested.peer.signed().filter(|_| is_examined && self.tested.rival.is_none())?;
        let named = self.lanes.get(&place)?.named.iter();
        let answers =
            named.map(|(name, it)| (name.clone(), it.posed.asked.case.clone(), it.told.clone()));
        Some((link, answers.collect()))
    }

    /// Attributes and counts cases for as long as there are answers, and says how many.
    fn take_in(
        &mut self,
        place: Place,
        cases: &[&Arc<Posed>],
        mut safe: Vec<Safe<'_>>,
        told: Vec<(Told, Option<Answer>)>,
    ) -> Result<usize, Error> {
        let (mut told, mut answers) = (told.into_iter(), Vec::new());
        let done = cases.iter().zip(&safe).map_while(|(&posed, safe)| {
            let sent = match &safe.asked {
                None => return Some(()),
                Some(Cow::Borrowed(_)) => Arc::clone(posed),
                // A variant that is safe to send is not the suite's case.
                Some(Cow::Owned(asked)) => {
                    Arc::new(Posed { asked: asked.clone(), number: None, ..Posed::clone(posed) })
                }
            };
            answers.push(Answered::new((sent, [].into()), told.next()?));
            Some(())
        });
        let done = done.count();
        safe.truncate(done);
        if self.plan.is_for_accept {
            answered::confirm(&self.tested, &mut answers)?;
        }
        let replies: Vec<Reply> = answers.iter().map(Answered::reply).collect();
        let was_sent = Vec::from_iter(safe.iter().map(|safe| safe.asked.is_some()));
        let mut next_reply = replies.iter();
        let sightings = cases.iter().zip(safe).map(|(posed, sent)| {
            let reply = sent.asked.as_ref().and_then(|_| next_reply.next());
            Sighting { posed, sent, reply, history: History::Unrecorded }
        });
        let mut filed = Vec::new();
        let progress = self.explainer.take_in(sightings.collect(), &mut filed);

        let lane = self.lanes.get_mut(&place).expect("it is open");
        let (compared, mut answers) =
            (self.compared.entry(place.1).or_default(), answers.iter().zip(&replies));
        for ((posed, was_sent), behaviour) in cases.iter().zip(was_sent).zip(filed) {
            lane.news.extend(posed.number.map(|number| (number, None)));
            match was_sent.then(|| answers.next()).flatten() {
                Some((answered, reply)) => {
                    compared.note(&answered.posed, reply);
                    self.digests
                        .iter_mut()
                        .for_each(|it| it.note(place, answered, behaviour.as_deref()));
                    lane.note_unrecorded(answered, behaviour);
                }
                None => compared.hold_back(),
            }
        }
        progress.map(|()| done)
    }
}

/// A pinned case without a record is held against what the file says that it showed.
fn is_accepted(pin: &Pin, answered: &Answered) -> bool {
    let shows_the_same = || match &pin.was {
        Some(was) if pin.case == answered.posed.asked.case => {
            *was == answered.told.answer.without_wording()
        }
        _ => {
            let symptom = answered.observation().symptom();
            symptom.is_some_and(|symptom| pin.shows.iter().any(|it| it.kind.fits(symptom)))
        }
    };
    answered.verdict.map_or_else(shows_the_same, |verdict| verdict == Verdict::Unchanged)
}

fn history_of(answered: &Answered) -> History {
    answered.changed().map_or(History::Accepted, |changed| History::Changed(changed.into()))
}

fn history_of_pin(pin: &Pin, answered: &Answered) -> History {
    match answered.changed() {
        Some(changed) => {
            let (was, witness) = (pin.was.clone(), pin.shows.first().cloned());
            History::Changed(Changed { was, witness, ..changed }.into())
        }
        None if is_accepted(pin, answered) => History::Accepted,
        None => History::Unrecorded,
    }
}

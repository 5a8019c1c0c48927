//! The causes of one peer, over all its operations and profiles.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sigdiff_core::Profile;

use super::attributor::Attributor;
use super::cause::{Attributed, Cause, CauseId};
use super::changed::{self, Changed};
use super::deviation::Deviation;
use super::harm::harms;
use super::newness::{Accepted, ShownBy};
use super::questioner::Safe;
use super::traffic::Traffic;
use crate::case::Op;
use crate::gate::{Record, Witness};
use crate::judge::{Asked, Observation, Reply};
use crate::peer::UnderTest;
use crate::store::Finding;
use crate::store::behaviour::Example;
use crate::suite::{Posed, Source};
use crate::support::error::Error;

pub(crate) struct Explainer {
    tested: Arc<UnderTest>,
    /// The names of readings that must not be used.
    switched_off: Vec<String>,
    attributors: BTreeMap<(Profile, Op), Attributor>,
    stored: BTreeMap<Profile, Accepted>,
    shown_by: BTreeMap<CauseId, ShownBy>,
    /// How many cases without a record have had each set of causes.
    unrecorded: BTreeMap<BTreeSet<CauseId>, u64>,
    changed: Vec<(Changed, BTreeSet<CauseId>)>,
    traffic: Traffic,
    harms: Vec<(Deviation, Example)>,
}

/// One case, and what came of it.
pub(crate) struct Sighting<'a> {
    pub posed: &'a Posed,
    pub sent: Safe<'a>,
    /// None if nothing was sent.
    pub reply: Option<&'a Reply>,
    pub history: History,
}

/// What the record says of an answer.
pub(crate) enum History {
    Accepted,
    Changed(Box<Changed>),
    Unrecorded,
}

impl Explainer {
    pub fn new(tested: Arc<UnderTest>, switched_off: Vec<String>) -> Self {
        Self {
            tested,
            switched_off,
            attributors: BTreeMap::new(),
            stored: BTreeMap::new(),
            shown_by: BTreeMap::new(),
            unrecorded: BTreeMap::new(),
            changed: Vec::new(),
            traffic: Traffic::default(),
            harms: Vec::new(),
        }
    }

    /// Takes over all that another has learned of the same peer's other operations.
    pub fn absorb(&mut self, other: Self) {
        let Self {
            tested: _,
            switched_off: _,
            attributors,
            stored,
            shown_by,
            unrecorded,
            changed,
            traffic,
            harms,
        } = other;
        self.attributors.extend(attributors);
        for (profile, accepted) in stored {
            self.stored.entry(profile).or_default().absorb(accepted);
        }
        self.shown_by.extend(shown_by);
        self.unrecorded.extend(unrecorded);
        self.changed.extend(changed);
        // In the order of a run that had both.
        self.changed.sort_by_key(|(changed, _)| changed.seen.case().op());
        self.traffic.absorb(traffic);
        self.harms.extend(harms);
    }

    pub fn has_begun(&self, profile: Profile, op: Op) -> bool {
        self.attributors.contains_key(&(profile, op))
    }

    /// Starts on an operation, from the answer to its plainest input and from the `witnesses` of
    /// its record whose answers are the accepted ones.
    pub fn begin(
        &mut self,
        plain: &Observation,
        record: &Record,
        witnesses: &[(Observation, &Witness)],
    ) -> Result<(), Error> {
        let place = (plain.case().profile, plain.case().op());
        let stored = self.stored.entry(place.0).or_default();
        let unpredicted = record.witnesses().filter(|(_, witness)| witness.reading.is_none());
        stored.unpredicted.extend(unpredicted.map(|(pin, it)| it.key(&record.peer, &pin.case)));
        let mut accepted =
            Vec::from_iter(record.witnesses().filter_map(|(_, it)| it.reading.clone()));
        accepted.dedup();
        stored.readings.extend(accepted.iter().cloned());

        let (tested, switched_off) = (Arc::clone(&self.tested), self.switched_off.clone());
        self.attributors
            .insert(place, Attributor::new(tested, plain.case(), accepted, switched_off));
        self.inherit(place);
        let attributor = self.attributors.get_mut(&place).expect("it was just added");
        let Attributor { questioner, theory, .. } = &mut *attributor;
        for reading in witnesses.iter().filter_map(|(_, witness)| witness.reading.as_ref()) {
            theory.hold(questioner, reading);
        }
        if plain.reply.actual.output().is_some() && plain.symptom().is_some() {
            theory.explain_all(questioner, plain)?;
        }
        // An older file may come from a release that knew fewer readings, or none.
        for (seen, _) in witnesses.iter().filter(|_| record.is_empty()) {
            theory.explain_all(questioner, seen)?;
        }
        // A plainer cause accounts for its share of the others' answers.
        let mut witnesses = Vec::from_iter(witnesses);
        witnesses.sort_by_cached_key(|(seen, it)| attributor.traits_of(it, seen.case()).len());
        for (seen, witness) in witnesses {
            if let Some(id) = attributor.adopt(seen, witness)? {
                self.shown_by.entry(id).or_default().accepted_answer = true;
            }
        }
        Ok(())
    }

    /// Takes the readings that the peer's record of another profile accepts. Where they agree with
    /// the core under `profile`, they still show on some inputs that the core refuses.
    pub fn accept_from(&mut self, profile: Profile, other: &Record) {
        let readings = other.witnesses().filter_map(|(_, it)| it.reading.clone());
        let groups = &mut self.stored.entry(profile).or_default().groups;
        groups.extend(readings.map(|it| Deviation::Predicted(it).group()));
    }

    /// Whether an input of this operation may kill the peer or make it hang.
    pub fn has_fatal_cause(&self, profile: Profile, op: Op) -> bool {
        self.attributors.get(&(profile, op)).is_some_and(|it| it.questioner.has_fatal_cause())
    }

    /// Makes a case its own witness. Shrunk further, it would hang only a slow machine.
    #[cfg(feature = "cli")]
    pub fn leave_unshrunk(&mut self, case: &crate::case::Case) {
        if let Some(attributor) = self.attributors.get_mut(&(case.profile, case.op())) {
            attributor.questioner.grown = Some(case.clone());
        }
    }

    /// `asked`, or a variant of it that no known fatal cause will hit.
    pub fn made_safe<'a>(&self, asked: &'a Asked) -> Safe<'a> {
        match self.attributors.get(&(asked.case.profile, asked.case.op())) {
            Some(attributor) => attributor.questioner.made_safe(asked),
            None => Safe::unchanged(asked),
        }
    }

    /// Attributes cases of one operation that has begun. For each that it gets to, `filed` is given
    /// the name of a behaviour that the answer shows.
    pub fn take_in(
        &mut self,
        sightings: Vec<Sighting<'_>>,
        filed: &mut Vec<Option<String>>,
    ) -> Result<(), Error> {
        let Some(first) = sightings.first().map(|it| &it.posed.asked.case) else { return Ok(()) };
        let place = (first.profile, first.op());
        self.inherit(place);
        let answered = sightings.iter().filter_map(|it| {
            Some(((it.sent.asked.as_deref()?, it.reply?), it.posed.source != Source::Pinned))
        });
        let (replies, is_counted): (Vec<_>, Vec<_>) = answered.unzip();
        let mut hits = Vec::with_capacity(replies.len());
        let attributor = self.attributors.get_mut(&place).expect("it has begun");
        let progress = attributor.attribute(&replies, &mut hits, |at| is_counted[at]);
        sightings.iter().for_each(|it| attributor.count(&it.sent.avoided));

        let mut hits = hits.into_iter();
        for sighting in sightings {
            match sighting.reply.map_or(Some(BTreeSet::new()), |_| hits.next()) {
                Some(hits) => {
                    filed.push(self.most_specific(&hits).map(|it| it.deviation().group()));
                    self.note(sighting, hits);
                }
                // A run that must stop still reports every change.
                None if let History::Changed(changed) = sighting.history => {
                    self.add_change(*changed)
                }
                None => {}
            }
        }
        progress
    }

    /// A changed answer that is not attributed, or has nothing wrong with it but the change.
    pub fn add_change(&mut self, changed: Changed) {
        self.changed.push((changed, BTreeSet::new()));
    }

    /// Gives causes the readings that were found after them.
    pub fn revise(&mut self) -> Result<(), Error> {
        self.attributors.values_mut().try_for_each(Attributor::revise)
    }

    /// Asks the questions that end a run.
    pub fn conclude(&mut self) -> Result<(), Error> {
        self.revise()?;
        for attributor in self.attributors.values() {
            self.harms.extend(harms(attributor.known())?);
        }
        Ok(())
    }

    pub fn has_causes(&self) -> bool {
        self.causes().next().is_some()
    }

    pub fn count_of_causes(&self) -> usize {
        self.causes().filter(|cause| cause.finding.count > 0).count()
    }

    /// The ordinary requests on which the peer was judged.
    pub fn ordinary(&self) -> u64 {
        self.traffic.judged()
    }

    /// Of the cases without a record that have a wrong answer: how many are known, and how many new.
    pub fn judged(&self) -> (u64, u64) {
        let new = self.new_causes(&self.accepted());
        self.unrecorded.iter().fold((0, 0), |(known, others), (hits, count)| {
            if hits.is_disjoint(&new) { (known + count, others) } else { (known, others + count) }
        })
    }

    /// The new findings of the cases without a record that were taken in since the last call.
    pub fn drain_new_findings(&mut self) -> Result<Vec<Finding>, Error> {
        let hits = BTreeSet::from_iter(std::mem::take(&mut self.unrecorded).into_keys().flatten());
        if hits.iter().all(|&id| self.shown_by(id).accepted_answer) {
            return Ok(Vec::new());
        }
        self.revise()?;
        let new = self.new_causes(&self.accepted());
        Ok(hits.intersection(&new).map(|&id| self.cause(id).finding.clone()).collect())
    }

    /// Every cause, and one more for each change that none of those stands for.
    pub fn attributed(&self) -> Vec<Attributed> {
        let accepted = self.accepted();
        let new = self.new_causes(&accepted);
        let attributed = |cause: &Cause| (cause.pattern.id, self.describe(cause, &new));
        let mut all = BTreeMap::from_iter(self.causes().map(attributed));
        let (mut by_cause, mut unexplained) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (changed, hits) in &self.changed {
            let is_unheard_of =
                |id: &CauseId| !accepted[&id.0].has(self.cause(*id), self.shown_by(*id));
            let unheard_of = BTreeSet::from_iter(hits.iter().copied().filter(is_unheard_of));
            for id in &unheard_of {
                all.entry(*id)
                    .and_modify(|cause| (cause.finding.new, cause.is_listed) = (true, true));
            }
            match self.most_specific(&unheard_of).or(self.most_specific(hits)) {
                Some(cause) => by_cause.entry(cause.pattern.id).or_default().push(changed),
                None => unexplained.push(changed),
            }
        }
        let mut more = changed::without_a_cause(&self.tested, &unexplained);
        for (id, changes) in by_cause {
            let (known, cause) = (self.attributors[&(id.0, id.1)].known(), all.get_mut(&id));
            more.extend(cause.and_then(|cause| changed::blame(known, cause, &changes)));
        }
        all.into_values().chain(more).collect()
    }

    fn note(&mut self, sighting: Sighting<'_>, mut hits: BTreeSet<CauseId>) {
        let Sighting { posed, sent, reply, history } = sighting;
        let (Some(asked), Some(reply)) = (&sent.asked, reply) else { return };
        let is_fixed = matches!(posed.source, Source::Systematic | Source::Given);
        for &id in &hits {
            let shown_by = self.shown_by.entry(id).or_default();
            shown_by.accepted_answer |= matches!(history, History::Accepted);
            shown_by.fixed_case |= is_fixed;
        }
        match history {
            History::Changed(changed) => self.changed.push((*changed, hits.clone())),
            History::Unrecorded if !hits.is_empty() && posed.source != Source::Pinned => {
                *self.unrecorded.entry(hits.clone()).or_default() += 1;
            }
            _ => {}
        }
        if matches!(posed.source, Source::Ordinary | Source::Given) && reply.is_compared(asked) {
            hits.extend(&sent.avoided);
            self.traffic.note(posed.position, &hits, || {
                matches!(asked, Cow::Borrowed(_)).then(|| Example {
                    case: asked.case.clone(),
                    expected: reply.standard(asked).clone(),
                    actual: reply.actual.clone(),
                    partner: None,
                    origin: posed.origin.clone(),
                })
            });
        }
    }

    /// An attributor of messages learns what those of URLs and tokens know.
    fn inherit(&mut self, place @ (profile, op): (Profile, Op)) {
        let Some(mut attributor) = self.attributors.remove(&place) else { return };
        let parts = op.parts().iter().filter_map(|&part| self.attributors.get(&(profile, part)));
        attributor.inherit(&Vec::from_iter(parts));
        self.attributors.insert(place, attributor);
    }

    fn causes(&self) -> impl Iterator<Item = &Cause> {
        self.attributors.values().flat_map(|attributor| attributor.causes.iter())
    }

    fn cause(&self, (profile, op, position): CauseId) -> &Cause {
        &self.attributors[&(profile, op)].causes.own[position]
    }

    fn shown_by(&self, id: CauseId) -> ShownBy {
        self.shown_by.get(&id).copied().unwrap_or_default()
    }

    /// The cause that says most about an answer: not one that every input has.
    fn most_specific(&self, hits: &BTreeSet<CauseId>) -> Option<&Cause> {
        let causes = hits.iter().map(|&id| self.cause(id));
        causes.max_by_key(|it| (it.deviation().reading().is_none(), it.pattern.traits.len()))
    }

    /// What the baseline stores, with what its answers turned out to show.
    fn accepted(&self) -> BTreeMap<Profile, Accepted> {
        let mut all = self.stored.clone();
        for cause in self.causes().filter(|it| self.shown_by(it.pattern.id).accepted_answer) {
            let accepted = all.entry(cause.finding.profile).or_default();
            accepted.readings.extend(cause.deviation().reading().cloned());
            accepted.groups.extend(cause.pattern.deviations.iter().map(Deviation::group));
            let oddity = Some(&cause.pattern.traits).filter(|traits| !traits.is_empty());
            accepted.oddities.extend(oddity.map(|traits| (cause.finding.op, traits.clone())));
        }
        all
    }

    fn new_causes(&self, accepted: &BTreeMap<Profile, Accepted>) -> BTreeSet<CauseId> {
        let is_new =
            |id: &CauseId| !accepted[&id.0].accounts_for(self.cause(*id), self.shown_by(*id));
        self.causes().map(|cause| cause.pattern.id).filter(is_new).collect()
    }

    fn describe(&self, cause: &Cause, new: &BTreeSet<CauseId>) -> Attributed {
        let id = cause.pattern.id;
        let (mut finding, deviation) = (cause.finding.clone(), cause.deviation());
        finding.new = new.contains(&id);

        let harm =
            self.harms.iter().find(|(culprit, _)| cause.pattern.deviations.contains(culprit));
        Attributed {
            is_listed: finding.count > 0 || finding.new || finding.kind.is_failure(),
            is_accepted: self.shown_by(id).accepted_answer,
            broken: self.traffic.broken_by(id),
            harm: harm.map(|(_, example)| example.clone()),
            ..Attributed::new(finding, deviation.clone())
        }
    }
}

//! Everything that a run keeps for one peer, or for one pair of peers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::compare::{Asked, Reply};
use super::lane::Lane;
use super::sides::Sides;
use crate::baseline::Entry;
use crate::results::{Fixed, PeerReport};
use crate::{Baseline, Error, Finding, Op, Profile};

pub(crate) struct Duel {
    pub sides: Arc<Sides>,
    baseline: Vec<Entry>,
    lanes: BTreeMap<(Profile, Op), Lane>,
    compared: u64,
    skipped: u64,
}

impl Duel {
    pub fn new(sides: Sides, baseline: &Baseline) -> Self {
        let baseline = baseline.entries_of(&sides.info.name).cloned().collect();
        Self { sides: Arc::new(sides), baseline, lanes: BTreeMap::new(), compared: 0, skipped: 0 }
    }

    /// Whether cases can be sent before the earlier ones are attributed.
    pub fn can_ask_ahead(&self, op: Op, profile: Profile) -> bool {
        self.lanes.get(&(profile, op)).is_some_and(|lane| !lane.has_fatal_cause())
    }

    /// Judges cases of one operation and profile. `replies` are those to the first of them, if
    /// they were asked ahead.
    pub fn judge(&mut self, cases: &[Asked], mut replies: Vec<Reply>) -> Result<(), Error> {
        let Some(first) = cases.first() else { return Ok(()) };
        let (op, profile) = (first.case.op(), first.case.profile);
        let info = &self.sides.info;
        if !info.ops.contains(&op)
            || !info.profiles.contains(&profile)
            || info.roles_for(op).is_empty()
        {
            self.skipped += cases.len() as u64;
            return Ok(());
        }
        let mut inherited = Vec::new();
        for other in [Op::Url, Op::Token].into_iter().filter(|_| op == Op::Base) {
            let has_entries =
                self.baseline.iter().any(|entry| (entry.op, entry.profile) == (other, profile));
            if self.lanes.contains_key(&(profile, other))
                || (has_entries && self.sides.info.ops.contains(&other))
            {
                inherited.extend(
                    self.lane(other, profile)?.causes.iter().map(|cause| cause.shape.clone()),
                );
            }
        }
        self.lane(op, profile)?.inherited = inherited;

        let mut rest = cases;
        while !rest.is_empty() {
            let lane = self.lane(op, profile)?;
            let sent: Vec<_> = match replies.len() {
                0 => rest.iter().map(|asked| lane.made_safe(asked)).collect(),
                ahead => rest[..ahead].iter().map(std::borrow::Cow::Borrowed).collect(),
            };
            if replies.is_empty() {
                replies =
                    lane.sides.ask(&sent.iter().map(|asked| &asked.case).collect::<Vec<_>>())?;
            }
            let answered: Vec<_> =
                sent.iter().map(|asked| &**asked).zip(replies.drain(..)).collect();
            let outcome = lane.attribute(&answered);
            let compared =
                answered.iter().filter(|(asked, reply)| reply.is_compared(asked)).count();
            self.compared += compared as u64;
            self.skipped += (answered.len() - compared) as u64;
            rest = &rest[answered.len()..];
            outcome?;
        }
        Ok(())
    }

    fn lane(&mut self, op: Op, profile: Profile) -> Result<&mut Lane, Error> {
        Ok(match self.lanes.entry((profile, op)) {
            std::collections::btree_map::Entry::Occupied(lane) => lane.into_mut(),
            std::collections::btree_map::Entry::Vacant(place) => {
                let entries =
                    self.baseline.iter().filter(|entry| (entry.op, entry.profile) == (op, profile));
                place.insert(Lane::open(
                    Arc::clone(&self.sides),
                    op,
                    profile,
                    entries.cloned().collect(),
                )?)
            }
        })
    }

    /// Every cause so far, also those that only the baseline's witnesses showed.
    pub fn causes(&self) -> impl Iterator<Item = &Finding> {
        self.lanes.values().flat_map(|lane| &lane.causes).map(|cause| &cause.finding)
    }

    /// Asks for what a baseline keeps beside each witness.
    pub fn probe(&mut self) -> Result<(), Error> {
        for lane in self.lanes.values_mut() {
            for position in 0..lane.causes.len() {
                lane.causes[position].finding.probes = lane.probes(&lane.causes[position])?;
            }
        }
        Ok(())
    }

    pub fn fixed(&self) -> impl Iterator<Item = Fixed> {
        self.lanes.values().flat_map(Lane::fixed_entries).map(Fixed::of)
    }

    pub fn report(&self) -> PeerReport {
        let Sides { peer, rival, info, .. } = &*self.sides;
        let links = || std::iter::once(peer).chain(rival);
        let select = |link: &Arc<dyn crate::peer::Link>| match link.command() {
            Some(command) => ["--peer-cmd".into(), command.into()],
            None => ["--peer".into(), link.info().name.clone()],
        };
        PeerReport {
            name: info.name.clone(),
            version: info.version.clone(),
            compared: self.compared,
            skipped: self.skipped,
            kind: info.kind,
            unconfirmed: links().map(|link| link.unconfirmed_failures() as u64).sum(),
            arguments: links().flat_map(select).collect(),
        }
    }
}

//! How much of its baseline a run asked, and what it could not ask.

use super::GateCounts;
use super::lane::Lane;
use super::peer_run::PeerRun;
use crate::gate::Record;
use crate::peer::bytes_of;
use crate::support::error::Error;

impl PeerRun {
    /// A baseline of which nothing can be asked would let the run pass on nothing.
    pub fn check_baseline_applies(&self) -> Result<(), Error> {
        let can_be_asked = |it: &Record| self.profile_named(it.op, &it.profile).is_some();
        let is_lost = self.plan.profile.is_none()
            && !self.plan.is_for_accept
            && self.withdrawn().is_empty()
            && !self.records().any(can_be_asked);
        match self.records().next().filter(|_| is_lost) {
            Some(Record { peer, profile, .. }) => Err(Error::Usage(format!(
                "the baseline records `{peer}` under the profile `{profile}`; give that with --profile"
            ))),
            None => Ok(()),
        }
    }

    /// The records that the run would ask, but that the peer no longer offers.
    pub fn withdrawn(&self) -> Vec<&Record> {
        let info = &self.tested.info;
        let is_withdrawn = |record: &&Record| {
            let profile = bytes_of(&record.profile);
            let is_wanted = self.plan.wants(record.op)
                && self.plan.profile.is_none_or(|wanted| profile.is_none_or(|it| it == wanted));
            let is_offered = info.ops.contains(&record.op)
                && info.offers_profile(&record.profile) != Some(false);
            is_wanted && !is_offered
        };
        self.records().filter(is_withdrawn).collect()
    }

    pub fn profile_names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.lanes.values().map(|lane| lane.setup.name.clone()));
        names.sort();
        names.dedup();
        names
    }

    /// Whether the run asked all that is recorded under its profiles, and our ordinary requests.
    pub fn is_whole(&self) -> bool {
        let names = self.profile_names();
        let mut own = self.records().filter(|record| names.contains(&record.profile));
        self.plan.shard.is_none()
            && !self.plan.has_own_traffic
            && own.all(|it| self.unasked_of(it) == 0)
    }

    pub fn gate_counts(&self) -> GateCounts {
        let (names, (known, new)) = (self.profile_names(), self.explainer.judged());
        let is_meant = |it: &&Record| !self.baseline.is_builtin || names.contains(&it.profile);
        let unasked: usize = self.records().filter(is_meant).map(|it| self.unasked_of(it)).sum();
        // Questions that can no longer be put have all lost their answers.
        let lost = self.lanes.values().filter_map(|lane| lane.lost_to_setup);
        let lost = lost.chain(self.withdrawn().into_iter().map(Record::len)).sum::<usize>() as u64;
        let own = GateCounts {
            recorded: lost,
            changed: lost,
            known,
            new,
            unasked: unasked as u64,
            ..GateCounts::default()
        };
        self.lanes.values().fold(own, |sum, lane| sum.plus(lane.counts))
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        self.baseline.records_of(&self.tested.info.name).filter(|record| !record.is_empty())
    }

    pub fn lane_of(&self, record: &Record) -> Option<&Lane> {
        let mut lanes = self.lanes.values();
        lanes.find(|lane| (lane.record.op, &lane.setup.name) == (record.op, &record.profile))
    }

    fn unasked_of(&self, record: &Record) -> usize {
        match self.lane_of(record) {
            Some(lane) => lane.record.len().saturating_sub(lane.asked_again()),
            None if self.withdrawn().contains(&record) => 0,
            None => record.len(),
        }
    }
}

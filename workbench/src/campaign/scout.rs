//! A thread that goes ahead of a run, and has signers and verifiers start on its next batches.
//! Explaining is mostly our work and comes early, so without a long lead the peer would idle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use super::feed::{Batch, Feed};
use super::peer_run::{PeerRun, Place};
use crate::peer::UnderTest;
use crate::suite::{Number, Posed};
use crate::support::error::Error;

/// In batches.
const LEAD: usize = 16;

/// Some peers, each with the cases that it is to start on.
type Errand = Vec<(Arc<UnderTest>, Vec<Arc<Posed>>)>;

/// The cases that a peer has answered for their record.
type Asked = BTreeMap<Place, BTreeSet<Number>>;

/// A feed whose batches the scout has been through.
pub(super) struct Scouted<'a> {
    feed: Feed<'a>,
    scout: Scout,
    waiting: VecDeque<Batch>,
    errands: Sender<Errand>,
    done: Receiver<()>,
}

pub(super) struct Scout {
    peers: Vec<(Arc<UnderTest>, Asked)>,
    lead: usize,
}

impl Scout {
    /// A run that shares out its time has no lead, since it is timed as its batches are made.
    pub fn new(runs: &[PeerRun], is_timed: bool) -> Self {
        let peer = |run: &PeerRun| {
            let asked = run.lanes.iter().map(|(&place, lane)| (place, lane.asked.clone()));
            (Arc::clone(&run.tested), asked.collect())
        };
        let has_taker = runs.iter().any(|run| run.tested.peer.can_be_shared());
        let lead = if has_taker && !is_timed { LEAD } else { 0 };
        Self { peers: runs.iter().map(peer).collect(), lead }
    }

    /// The scout uses no thread of rayon's, since `follow` may wait for it on the last of them.
    pub fn lead<T>(self, feed: Feed<'_>, follow: impl FnOnce(Scouted<'_>) -> T) -> T {
        let ((errands, to_do), (report, done)) = (channel::<Errand>(), channel());
        let is_over = &AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(move || {
                for errand in to_do {
                    for (tested, cases) in errand {
                        let cases = cases.iter().map(|it| &it.asked.case);
                        let wanted = || !is_over.load(Ordering::Relaxed);
                        tested.peer.ask_early(&Vec::from_iter(cases), &wanted);
                    }
                    _ = report.send(());
                }
            });
            let waiting = VecDeque::new();
            let outcome = follow(Scouted { feed, scout: self, waiting, errands, done });
            is_over.store(true, Ordering::Relaxed);
            outcome
        })
    }
}

impl Scouted<'_> {
    pub fn next_batch(&mut self) -> Result<Option<Batch>, Error> {
        while self.waiting.len() <= self.scout.lead
            && let Some(batch) = self.feed.next_batch()?
        {
            _ = self.errands.send(self.errand(&batch));
            self.waiting.push_back(batch);
        }
        Ok(self.waiting.pop_front().inspect(|_| _ = self.done.recv()))
    }

    fn errand(&self, batch: &Batch) -> Errand {
        let own = |&peer: &usize| {
            let (tested, asked) = &self.scout.peers[peer];
            let asked = asked.get(&batch.group.place());
            let is_asked = |number| asked.is_some_and(|all| all.contains(&number));
            let cases = batch.cases.iter().filter(|it| !it.number.is_some_and(is_asked));
            (Arc::clone(tested), cases.cloned().collect())
        };
        batch.audience.iter().filter(|_| batch.group.op.signed_role().is_some()).map(own).collect()
    }
}

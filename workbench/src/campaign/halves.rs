//! A run in two halves, side by side: `sign`, and all else. A signer and a verifier teach each
//! other nothing, and while one half works out its next question, the other has the peer.

use std::sync::Mutex;
use std::thread;

use rayon::ThreadPoolBuilder;

use super::drive::Driver;
use super::peer_run::PeerRun;
use super::{Plan, Progress, Results};
use crate::case::Op;
use crate::support::error::Error;
use crate::support::named::Named;
use crate::support::parallel::{has_threads, joined, locked};

impl Driver<'_> {
    /// What a peer does to URLs and tokens would be learned in one half, and needed in both.
    pub fn can_halve(&self, plan: &Plan) -> bool {
        let suits = |run: &PeerRun| {
            let has = |op: &Op| run.tested.info.ops.contains(op);
            run.left_out.is_empty()
                && run.tested.peer.can_be_shared()
                && !Op::Sign.parts().iter().any(has)
        };
        let is_wanted = plan.wants(Op::Sign) && plan.wants(Op::Verify);
        is_wanted && has_threads() && plan.time.is_none() && self.runs.iter().all(suits)
    }

    pub fn run_in_halves(&mut self, plan: &Plan) -> Result<(), Error> {
        let wanted = <Op as Named>::ALL.iter().copied().filter(|&op| plan.wants(op));
        let (signing, others) = wanted.partition(|&op| op == Op::Sign);
        let [signing, others] = [signing, others].map(|ops| Plan { ops, ..plan.clone() });
        // A thread that waits for the peer is lost to its pool, so each half has its own.
        let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let pool = pool.map_err(|error| Error::Usage(error.to_string()))?;

        let mut runs = Vec::from_iter(self.runs.iter().map(PeerRun::other_half));
        let (mut results, progress) = (Results::default(), Mutex::new(Progress::default()));
        let latest = || locked(&progress);
        let sign = || {
            let watch = &mut |progress| *latest() = progress;
            Driver::new(&mut runs, &mut results, watch).run_in_order(&signing, None)
        };
        let watch = &mut |own: Progress| (self.watch)(own.plus(*latest()));
        let mut rest = Driver::new(self.runs, self.results, watch);
        let outcomes = thread::scope(|scope| {
            let signed = scope.spawn(|| pool.install(sign));
            let others = rest.run_in_order(&others, None);
            [joined(signed), others]
        });

        self.progress = rest.progress.plus(*latest());
        self.runs.iter_mut().zip(runs).for_each(|(run, half)| run.absorb(half));
        results.cases.iter().for_each(|it| self.results.tally(it.op, it.count, it.accepted));
        self.note_violations(results.violations);
        // A peer that cannot be used is that, even if the other half was interrupted.
        let errors = outcomes.into_iter().filter_map(Result::err);
        errors.min_by_key(|error| matches!(error, Error::Interrupted)).map_or(Ok(()), Err)
    }
}

impl PeerRun {
    fn other_half(&self) -> Self {
        let mut half = Self::new(self.tested.clone(), &self.baseline, &self.plan);
        half.digests = self.digests.as_ref().map(|_| Default::default());
        half
    }

    fn absorb(&mut self, half: Self) {
        self.lanes.extend(half.lanes);
        self.compared.extend(half.compared);
        self.explainer.absorb(half.explainer);
        self.digests.iter_mut().zip(half.digests).for_each(|(own, other)| own.absorb(other));
        if self.left_out.is_empty() {
            self.left_out = half.left_out;
        }
        #[cfg(feature = "signing")]
        self.examinations.extend(half.examinations);
    }
}

use std::sync::Arc;

use super::Plan;
use super::peer_run::PeerRun;
use crate::case::Case;
use crate::case::sketch::in_offered_role;
use crate::gate::Baseline;
use crate::judge::Asked;
use crate::peer::{self, Peer, UnderTest};
use crate::store::Finding;
use crate::suite::{Posed, Source};
use crate::support::error::Error;

/// Judges one case at a time, for a fuzz target or a property test.
pub struct Checker {
    runs: Vec<PeerRun>,
}

impl Checker {
    /// A checker for `peers`, which knows the findings in `baseline`.
    pub fn new(peers: Vec<Box<dyn Peer>>, baseline: &Baseline) -> Self {
        let plan = Plan { skips_checks: true, ..Plan::default() };
        let run = |peer| {
            PeerRun::new(UnderTest::new(peer::in_process(peer), None).into(), baseline, &plan)
        };
        Self { runs: peers.into_iter().map(run).collect() }
    }

    /// The findings that `case` shows and the baseline lacks, each with a shrunk input. A peer that
    /// does not offer the case's profile or role gets it in one that it does.
    pub fn check(&mut self, case: &Case) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for run in self.runs.iter_mut().filter(|run| run.tested.info.ops.contains(&case.op())) {
            let info = &run.tested.info;
            let profile = info
                .profile_for(Some(case.profile))
                .or(info.profile_for(None))
                .unwrap_or(case.profile);
            let roles = info.roles_for(case.op());
            if roles.is_empty() || !info.profiles.contains(&profile) {
                continue;
            }
            if run.lanes.is_empty() {
                run.restore_terms()?;
            }
            let asked = Asked::new(in_offered_role(case.with_profile(profile), &roles));
            let posed = Arc::new(Posed::new(asked, Source::Random));
            run.judge((profile, case.op()), &[&posed], Vec::new())?;
            findings.extend(run.explainer.drain_new_findings()?);
        }
        Ok(findings)
    }
}

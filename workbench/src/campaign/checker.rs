use super::feed::in_offered_role;
use crate::pipeline::{Asked, Duel, Sides};
use crate::{Baseline, Case, Error, Finding, Peer, peer};

/// Judges one case at a time, for a fuzz target or a property test.
pub struct Checker {
    duels: Vec<Duel>,
}

impl Checker {
    /// A checker for `peers`, which knows the findings in `baseline`.
    pub fn new(peers: Vec<Box<dyn Peer>>, baseline: &Baseline) -> Self {
        Self {
            duels: peers
                .into_iter()
                .map(|peer| Duel::new(Sides::new(peer::in_process(peer), None), baseline))
                .collect(),
        }
    }

    /// The findings that `case` shows and the baseline lacks, each with a shrunk input. A peer that
    /// does not offer the case's profile or role gets it in one that it does.
    pub fn check(&mut self, case: &Case) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        for duel in self.duels.iter_mut().filter(|duel| duel.sides.info.ops.contains(&case.op())) {
            let info = &duel.sides.info;
            let profile = info
                .profile_for(Some(case.profile))
                .or(info.profile_for(None))
                .unwrap_or(case.profile);
            let asked =
                Asked::new(in_offered_role(case.with_profile(profile), &info.roles_for(case.op())));
            let before: Vec<_> = duel
                .causes()
                .filter(|finding| finding.new)
                .map(|finding| (finding.key(), finding.count))
                .collect();
            duel.judge(&[asked], Vec::new())?;
            let is_shown = |finding: &&Finding| {
                finding.new && !before.contains(&(finding.key(), finding.count))
            };
            findings.extend(duel.causes().filter(is_shown).cloned());
        }
        Ok(findings)
    }
}

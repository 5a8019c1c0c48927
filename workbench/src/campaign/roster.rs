//! Which peers get which cases.

use std::collections::BTreeMap;
use std::sync::Arc;

use sigdiff_core::{Profile, Role};

use super::Plan;
use super::peer_run::{PeerRun, Place};
use crate::case::sketch::{as_case_of, in_offered_role};
use crate::case::{Case, Op};
use crate::peer::UnderTest;

/// What peers have in common that get the same cases.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Group {
    pub op: Op,
    pub profile: Profile,
    pub roles: Vec<Role>,
    /// Cases of `sign` and `verify` are fitted to one peer.
    fitted_to: Option<usize>,
}

/// Each group, with the positions of its peers.
pub(super) type Groups = BTreeMap<Group, Vec<usize>>;

pub(super) struct Roster {
    plan: Plan,
    /// Each with the profiles that it is asked under.
    peers: Vec<(Arc<UnderTest>, Vec<Profile>)>,
}

impl Group {
    pub fn place(&self) -> Place {
        (self.profile, self.op)
    }
}

impl Roster {
    pub fn new(plan: &Plan, runs: &[PeerRun]) -> Self {
        let peers = runs.iter().map(|run| (Arc::clone(&run.tested), run.profiles()));
        Self { plan: plan.clone(), peers: peers.collect() }
    }

    /// The peers that can be given `op`. `exact` is a profile that an input names.
    pub fn groups(&self, op: Op, exact: Option<Profile>) -> Groups {
        let mut groups = Groups::new();
        for (position, (tested, profiles)) in self.peers.iter().enumerate() {
            let (peer, roles) = (&tested.info, tested.info.roles_for(op));
            if !self.plan.wants(op) || !peer.ops.contains(&op) || roles.is_empty() {
                continue;
            }
            let own = exact.filter(|it| self.plan.profile.is_none() && peer.profiles.contains(it));
            for profile in own.map_or_else(|| profiles.clone(), |own| vec![own]) {
                let fitted_to = op.signed_role().map(|_| position);
                let group = Group { op, profile, roles: roles.clone(), fitted_to };
                groups.entry(group).or_default().push(position);
            }
        }
        groups
    }

    /// As `groups`. A peer that is not given a URL as it is gets it as a request, and one that is
    /// not asked for a request's base gets it to sign and verify.
    pub fn takers(&self, op: Op, exact: Option<Profile>) -> Groups {
        let choices: &[&[Op]] = match op {
            Op::Url => &[&[Op::Url], &[Op::Base], &[Op::Sign, Op::Verify]],
            Op::Base => &[&[Op::Base], &[Op::Sign, Op::Verify]],
            _ => &[&[op]],
        };
        let mut groups = Groups::new();
        for ops in choices {
            let served = Vec::from_iter(groups.values().flatten().copied());
            for (group, mut audience) in ops.iter().flat_map(|&op| self.groups(op, exact)) {
                audience.retain(|peer| !served.contains(peer));
                groups.extend((!audience.is_empty()).then_some((group, audience)));
            }
        }
        groups
    }

    /// The nearest case that the group's peers can be asked.
    pub fn fitted_ordinary(&self, group: &Group, case: Case) -> Case {
        group.fitted_to.iter().fold(case, |case, &peer| self.peers[peer].0.fitted_ordinary(case))
    }

    /// An input from a file, which may be of another operation, profile or role.
    pub fn fitted_given(&self, group: &Group, case: &Case) -> Case {
        let case = as_case_of(group.op, case.with_profile(group.profile));
        self.fitted(group, in_offered_role(case, &group.roles))
    }

    pub fn fitted(&self, group: &Group, case: Case) -> Case {
        group.fitted_to.iter().fold(case, |case, &peer| self.peers[peer].0.fitted(case))
    }
}

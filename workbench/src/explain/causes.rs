//! The causes that are known of one operation and profile, and which of them stand for an answer.

use std::collections::BTreeSet;

use sigdiff_core::{Profile, Standing};

use super::account::Account;
use super::cause::{Cause, CauseId, Pattern};
use super::deviation::{Deviation, Evidence};
use super::questioner::Questioner;
use crate::case::Op;
use crate::judge::{Asked, Observation, Reply};
use crate::readings::Applied;
use crate::traits::TraitSet;

/// Of the inputs that an open, predicted cause covers, this many are judged for a firmer standing.
const MOST_REJUDGED: u64 = 150;

pub(super) struct Causes {
    profile: Profile,
    op: Op,
    pub own: Vec<Cause>,
    /// The peer's URL and token causes, which would show again in every message.
    pub inherited: Vec<Pattern>,
}

/// All that a stage may know of the peer.
#[derive(Clone, Copy)]
pub(super) struct Knowledge<'a> {
    pub questioner: &'a Questioner,
    /// The readings that it is known to follow.
    pub held: &'a [Applied],
    pub causes: &'a Causes,
}

/// The causes of a reply, and its first deviation that has none.
#[derive(Default)]
pub(super) struct Review {
    pub hits: BTreeSet<CauseId>,
    pub open: Option<Deviation>,
}

impl Knowledge<'_> {
    pub fn account(self, seen: &Observation) -> Account {
        Account::of(self.held, &seen.asked, &seen.reply)
    }
}

impl Causes {
    pub fn new(profile: Profile, op: Op) -> Self {
        Self { profile, op, own: Vec::new(), inherited: Vec::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Cause> {
        self.own.iter()
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.iter().map(|cause| &cause.pattern).chain(&self.inherited)
    }

    pub fn next_id(&self) -> CauseId {
        (self.profile, self.op, self.own.len())
    }

    /// Adds a cause, or another witness to the one that has its name.
    pub fn add(&mut self, cause: Cause) -> CauseId {
        match self.own.iter_mut().find(|known| known.identity() == cause.identity()) {
            Some(known) => {
                known.absorb(cause);
                known.pattern.id
            }
            None => {
                self.own.push(cause);
                self.own[self.own.len() - 1].pattern.id
            }
        }
    }

    pub fn review(
        &self,
        held: &[Applied],
        asked: &Asked,
        reply: &Reply,
        done: &[Deviation],
    ) -> Review {
        let account = Account::of(held, asked, reply);
        let mut review = Review::default();
        if account.deviations.is_empty() {
            return review;
        }
        let traits = asked.traits();
        // A check that is left out and a known change to the result are two causes, and no third.
        let is_covered = |deviation: &Deviation| {
            self.patterns().any(|pattern| pattern.covers(deviation, traits))
        };
        let is_unheard_of = account.unpredicted().any(|deviation| !is_covered(deviation));
        let past_refusal =
            is_unheard_of.then(|| Account::past_refusal(held, asked, reply)).flatten();
        let account =
            past_refusal.filter(|other| other.deviations.iter().all(is_covered)).unwrap_or(account);
        for deviation in account.deviations.iter().filter(|deviation| !done.contains(deviation)) {
            let covering = self.covering(deviation, &account, asked);
            // An open cause must not stand for an answer that breaks a required rule.
            let may_be_firmer = |pattern: &&Pattern| {
                let (_, op, position) = pattern.id;
                pattern.standing == Standing::Open
                    && op == self.op
                    && (deviation.reading().is_none()
                        || self.own[position].finding.count < MOST_REJUDGED)
            };
            let is_firmer = || {
                account.is_required(
                    deviation,
                    &Observation { asked: asked.clone(), reply: reply.clone() },
                )
            };
            if covering.is_empty() || (covering.iter().all(may_be_firmer) && is_firmer()) {
                review.open = review.open.or(Some(deviation.clone()));
            } else {
                review.hits.extend(covering.iter().map(|pattern| pattern.id));
            }
        }
        review
    }

    /// The causes that stand for one deviation of an answer.
    fn covering(&self, deviation: &Deviation, account: &Account, asked: &Asked) -> Vec<&Pattern> {
        let traits = asked.traits();
        let own =
            Vec::from_iter(self.patterns().filter(|pattern| pattern.covers(deviation, traits)));
        if !own.is_empty() {
            return own;
        }
        // Some traits show only as the core's first refusal, so another fault hides them. And a
        // reading may show only beside another, whose work it undoes.
        let is_mixed = account.has_several_faults(asked)
            || (deviation.reading().is_some() && account.deviations.len() > 1);
        if let Some(namesake) =
            self.patterns().find(|pattern| is_mixed && pattern.deviations.contains(deviation))
        {
            return vec![namesake];
        }
        // What a peer makes of an invalid input with two of its known oddities is no third cause.
        let is_in_it = |pattern: &&Pattern| {
            !pattern.traits.is_empty() && !pattern.is_fatal && pattern.traits.is_subset(traits)
        };
        let known = Vec::from_iter(self.patterns().filter(is_in_it));
        let lets_it_in =
            |pattern: &&&Pattern| pattern.deviations.iter().any(Deviation::can_accept_more);
        let is_apart = |one: &Pattern| known.iter().any(|it| it.traits.is_disjoint(&one.traits));
        match deviation {
            Deviation::Unpredicted(Evidence::Acceptance(Some(_))) => {
                Vec::from_iter(known.iter().filter(lets_it_in).find(|one| is_apart(one)).copied())
            }
            _ => Vec::new(),
        }
    }

    /// The deviation of a witness that its traits are there for: not one that every input has.
    pub fn owner<'a>(&self, account: &'a Account, traits: &TraitSet) -> Option<&'a Deviation> {
        let own =
            account.deviations.iter().find(|deviation| !self.has_plainer_cause(deviation, traits));
        own.or(account.deviations.first())
    }

    pub fn has_plainer_cause(&self, deviation: &Deviation, traits: &TraitSet) -> bool {
        self.patterns()
            .any(|pattern| pattern.traits != *traits && pattern.covers(deviation, traits))
    }
}

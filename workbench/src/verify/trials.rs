//! Trying bases against one signature in every way to sign, within a fixed amount of work.

use std::sync::OnceLock;

use crate::signing::{Departure, Key, Material, Primitive, Spelling, Way};

const MOST_KEYS: usize = 8;
/// The shares of the work for a trial with no departure, with one, and with more.
const SHARES: [usize; 3] = [192, 16, 1];
/// How many bases go to another thread at once.
const BATCH: usize = 32;

/// A key, and bytes that are of the right length to be its signature.
pub(super) struct Claim<'a> {
    pub key: &'a Key,
    pub material: &'a Material,
    pub right: Vec<Primitive>,
    pub spelling: Spelling,
    pub is_named: bool,
}

struct Trial<'a, 'b> {
    claim: &'b Claim<'a>,
    way: Way,
    /// The work that it may do, in the unit of [`Way::cost`].
    allowance: usize,
}

pub(super) struct Trials<'a, 'b> {
    all: Vec<Trial<'a, 'b>>,
    /// The work of the bases so far.
    spent: Spent,
}

#[derive(Clone, Copy, Default)]
struct Spent {
    bases: usize,
    /// What their lengths add to the cost of a try.
    hashing: usize,
}

impl Claim<'_> {
    pub fn verifies(&self, base: &str) -> bool {
        let verifies = |&primitive| {
            self.material.verifies_as(primitive, base.as_bytes(), &self.spelling.bytes)
        };
        self.right.iter().any(verifies)
    }
}

impl Trial<'_, '_> {
    fn holds(&self, base: &str, before: Spent) -> bool {
        before.bases * self.way.cost + before.hashing < self.allowance
            && self.way.made(base.as_bytes())
            && (!self.way.departures.is_empty() || self.claim.verifies(base))
    }
}

impl<'a, 'b> Trials<'a, 'b> {
    /// Every way of the first claims, with a fixed amount of work shared out among them. The search
    /// offers the fewest readings first, so an unlikely trial gets the likeliest bases.
    pub fn of(claims: &'b [Claim<'a>]) -> Self {
        let ways = claims
            .iter()
            .map(|claim| (claim, Way::all(claim.material, &claim.right, &claim.spelling.bytes)));
        let ways = ways.filter(|(_, ways)| !ways.is_empty()).take(MOST_KEYS);
        let mut trials: Vec<_> = ways
            .flat_map(|(claim, ways)| {
                ways.into_iter().map(move |way| {
                    let departures = way.departures.len() + usize::from(!claim.is_named);
                    // P-384 is too slow for every base, so the right way takes from the unlikely ones.
                    let is_favoured =
                        departures == 0 && matches!(claim.material, Material::P384(_));
                    let allowance = SHARES[departures.min(2)] * if is_favoured { 4 } else { 1 };
                    Trial { claim, way, allowance }
                })
            })
            .collect();
        // One reading of a secret may be another's with a departure. The one without is named.
        trials.sort_by_key(|trial| std::cmp::Reverse(trial.allowance));
        let is_ecdsa = |trial: &Trial<'_, '_>| {
            matches!(trial.claim.material, Material::P256(_) | Material::P384(_))
        };
        let work = if trials.first().is_some_and(is_ecdsa) { 1_600_000 } else { 450_000 };
        let shares: usize = trials.iter().map(|trial| trial.allowance).sum();
        trials.iter_mut().for_each(|trial| trial.allowance = 1 + work * trial.allowance / shares);
        Self { all: trials, spent: Spent::default() }
    }

    pub fn ways(&self) -> usize {
        self.all.len()
    }

    pub fn bases(&self) -> usize {
        self.spent.bases
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim<'a>> {
        self.all.iter().map(|trial| trial.claim)
    }

    /// The base that was signed, and how, if `offer_all` offers it. The cryptography runs on other
    /// threads, so an offer tells it to stop some time after the right base.
    pub fn find_signed(
        &mut self,
        offer_all: impl FnOnce(&mut dyn FnMut(&str) -> bool),
    ) -> Option<(String, &'b Claim<'a>, Vec<Departure>)> {
        let Self { all, spent } = self;
        if all.is_empty() {
            return None;
        }
        let found = OnceLock::new();
        let try_batch = |batch: Vec<(String, Spent)>| {
            for (base, before) in batch.into_iter().take_while(|_| found.get().is_none()) {
                if let Some(trial) = all.iter().find(|trial| trial.holds(&base, before)) {
                    _ = found.set((base, trial.claim, trial.way.departures.clone()));
                }
            }
        };
        rayon::in_place_scope(|scope| {
            let mut batch = Vec::new();
            offer_all(&mut |base| {
                batch.push((base.to_owned(), *spent));
                spent.bases += 1;
                spent.hashing += base.len() / 256;
                // The first are the likeliest, and may save the search from starting.
                if spent.bases <= BATCH {
                    try_batch(std::mem::take(&mut batch));
                } else if batch.len() == BATCH {
                    let batch = std::mem::take(&mut batch);
                    scope.spawn(|_| try_batch(batch));
                }
                found.get().is_some()
            });
            try_batch(batch);
        });
        found.into_inner()
    }
}

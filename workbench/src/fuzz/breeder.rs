//! The next input to try: a case of the suite, or a mutant of one or of a kept input.

use std::collections::HashSet;

use arbitrary::Unstructured;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use sigdiff_core::{Profile, Role};

use super::features::hash;
use super::schedule::{Origin, Schedule};
use super::{LARGEST_CASE, Population, bytes, size_of, structure};
use crate::case::{Case, Op, evaluate};
use crate::generate::{Generator, ORDINARY_REQUESTS, below, ordinary_case, pick};
use crate::judge::is_fair_to_send;

/// More than one mutant uses.
const ENTROPY_BYTES: usize = 256;
/// Past this, the inputs that were tried are forgotten.
const MOST_REMEMBERED: usize = 100_000;

pub(crate) struct Breeder {
    op: Op,
    profile: Profile,
    roles: Vec<Role>,
    /// None where only ordinary requests are seeds.
    generator: Option<Generator>,
    rng: ChaCha8Rng,
    tried: HashSet<u64>,
    schedule: Schedule,
    /// Of the input that was given last, until its outcome is known.
    pending: Option<Origin>,
}

impl Breeder {
    pub fn new(op: Op, profile: Profile, roles: &[Role], seed: u64, ordinary_only: bool) -> Self {
        let generator = (!ordinary_only).then(|| Generator::new(op, profile, roles));
        let rng = ChaCha8Rng::seed_from_u64(seed);
        let (tried, schedule) = (HashSet::new(), Schedule::default());
        Self { op, profile, roles: roles.into(), generator, rng, tried, schedule, pending: None }
    }

    /// An input that has not been tried. `fit` gives the nearest case that the peers can be asked.
    pub fn next(&mut self, population: &Population, fit: impl Fn(Case) -> Case) -> Case {
        if self.tried.len() > MOST_REMEMBERED {
            self.tried.clear();
        }
        loop {
            let mut entropy = [0; ENTROPY_BYTES];
            self.rng.fill_bytes(&mut entropy);
            let u = &mut Unstructured::new(&entropy);
            let origin = match population.has_parents() {
                true => self.schedule.pick(u),
                false if below(u, 8) == 0 => Origin::Suite,
                false => Origin::MutantOfSuite,
            };
            let case = fit(self.breed(u, origin, population, &fit));
            let is_sent = self.op.signed_role().is_none() || is_fair_to_send(&case);
            if is_sent && size_of(&case) <= LARGEST_CASE && self.tried.insert(hash(&case)) {
                self.pending = Some(origin);
                return case;
            }
        }
    }

    /// Takes whether the last input that it gave got a new answer.
    pub fn note_outcome(&mut self, is_new: bool) {
        self.pending.take().into_iter().for_each(|origin| self.schedule.note(origin, is_new));
    }

    fn breed(
        &self,
        u: &mut Unstructured<'_>,
        origin: Origin,
        population: &Population,
        fit: impl Fn(Case) -> Case,
    ) -> Case {
        if origin == Origin::Suite {
            return self.seed(u);
        }
        // Blind changes pile up to inputs that every parser refuses at once.
        let stays_valid = below(u, 2) == 0;
        let is_allowed = |case: &Case| !stays_valid || evaluate(case).is_ok();
        let parent = |u: &mut Unstructured<'_>, is_kept: bool| {
            let positions = [(); 3].map(|()| below(u, 1 << 16));
            let kept = is_kept.then(|| population.parent(&positions, stays_valid)).flatten();
            kept.cloned().unwrap_or_else(|| fit(self.seed(u)))
        };
        let mut case = parent(u, origin == Origin::MutantOfKept);
        for _ in 0..pick(u, &[1, 1, 1, 2, 2, 3, 4]) {
            let mutant = match below(u, 10) {
                0..=2 => structure::mutated(u, &case, &self.roles),
                3 => {
                    let is_kept = below(u, 2) == 0;
                    let other = parent(u, is_kept);
                    structure::crossed(u, &case, &other)
                }
                _ => bytes::mutated(u, &case),
            };
            if is_allowed(&mutant) {
                case = mutant;
            }
        }
        case
    }

    fn seed(&self, u: &mut Unstructured<'_>) -> Case {
        let number = u.arbitrary::<u32>().unwrap_or_default().into();
        match (&self.generator, below(u, 4)) {
            (Some(generator), 0 | 1) => generator.systematic(number % generator.systematic_count()),
            (Some(generator), 2) => generator.random(0, number),
            _ => ordinary_case(number % ORDINARY_REQUESTS, self.op, self.profile, &self.roles),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Guide;
    use crate::judge::is_deliverable;
    use crate::support::named::Named;

    fn inputs(op: Op, seed: u64, count: usize) -> Vec<Case> {
        let roles = op.signed_role().map_or(Role::ALL.into(), |role| vec![role]);
        let mut breeder = Breeder::new(op, Profile::Rfc9421, &roles, seed, true);
        let population = Population::new(Guide::All);
        (0..count).map(|_| breeder.next(&population, |case| case)).collect()
    }

    #[test]
    fn a_mutant_is_of_its_operation_and_reads_back_as_it_was_written() {
        for &op in <Op as Named>::ALL {
            for case in inputs(op, 1, 1500) {
                assert_eq!(case.op(), op);
                assert_eq!(serde_json::from_str::<Case>(&case.to_string()).unwrap(), case);
                assert!(op != Op::Verify || is_deliverable(&case), "{case}");
            }
        }
    }

    #[test]
    fn the_seed_decides_the_inputs() {
        assert_eq!(inputs(Op::Base, 1, 50), inputs(Op::Base, 1, 50));
        assert_ne!(inputs(Op::Base, 1, 50), inputs(Op::Base, 2, 50));
    }
}

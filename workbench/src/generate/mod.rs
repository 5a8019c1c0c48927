//! Generated cases: the systematic ones first, then random ones. A case depends only on its
//! number, so threads and shards need no coordination.

mod ordinary;
mod pairs;
mod random;
mod respell;
mod systematic;
mod vocabulary;

use arbitrary::Unstructured;
pub(crate) use ordinary::{ORDINARY_REQUESTS, ordinary_case};
pub(crate) use pairs::meaningful_pairs;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
pub use random::arbitrary_case;
pub(crate) use random::{add_oddity, below, pick};
pub use respell::arbitrary_spelling;
use sigdiff_core::{Profile, Role};

use crate::case::sketch::{Edit, Part, Sketch, Spot};
use crate::case::{Case, Op};
use crate::support::parallel::map_in_parallel;

/// More than a random case uses.
const ENTROPY_BYTES: usize = 256;

pub(crate) struct Generator {
    plain: Sketch,
    op: Op,
    roles: Vec<Role>,
    recipes: Vec<&'static [Edit<'static>]>,
}

impl Generator {
    /// `roles` must not be empty.
    pub fn new(op: Op, profile: Profile, roles: &[Role]) -> Self {
        let (plain, op) = (Sketch::plain(op, profile, roles[0]), op.unsigned());
        let allowed = |edits: &&[Edit<'_>]| {
            roles.contains(&Role::Verifier) || !edits.iter().any(|edit| needs_verifier(edit, op))
        };
        let recipes = systematic::recipes(op).iter().map(Vec::as_slice).filter(allowed).collect();
        Self { plain, op, roles: roles.into(), recipes }
    }

    pub fn systematic_count(&self) -> u64 {
        self.recipes.len() as u64
    }

    /// `number` must be below [`Self::systematic_count`].
    pub fn systematic(&self, number: u64) -> Case {
        self.plain.edited(self.recipes[number as usize])
    }

    pub fn random(&self, seed: u64, number: u64) -> Case {
        let mut entropy = [0; ENTROPY_BYTES];
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(number);
        rng.fill_bytes(&mut entropy);
        arbitrary_case(&mut Unstructured::new(&entropy), self.op, self.plain.profile, &self.roles)
            .with_signed(self.plain.signed.as_deref().cloned())
    }

    /// The systematic cases that `budget` has room for, and then random ones.
    fn cases(self, seed: u64, budget: u64) -> impl Iterator<Item = Case> {
        let systematic = self.systematic_count().min(systematic_share(budget));
        (0..budget).map(move |number| match number < systematic {
            true => self.systematic(number),
            false => self.random(seed, number),
        })
    }
}

/// At least a quarter of a budget is left to random cases.
pub(crate) fn systematic_share(budget: u64) -> u64 {
    budget - budget.div_ceil(4)
}

/// The systematic and random cases of this seed and budget, for a peer with both roles.
pub fn generated_cases(
    op: Op,
    profile: Profile,
    seed: u64,
    budget: u64,
) -> impl Iterator<Item = Case> {
    Generator::new(op, profile, Role::ALL).cases(seed, budget)
}

/// Inputs that each have one oddity, or one part as traffic has it. A reading is examined on them.
pub(crate) fn simple_cases(plain: &Sketch, op: Op) -> Vec<Case> {
    map_in_parallel(&systematic::simple(op.unsigned()), |edits| plain.edited(edits))
}

fn needs_verifier(edit: &Edit<'_>, op: Op) -> bool {
    match edit {
        Edit::Verifier | Edit::Envelope(..) => true,
        Edit::Put(Part::Token, ..) | Edit::Set(Part::Token, _) => op == Op::Base,
        _ => false,
    }
}

/// The same oddity, added to what a part already holds where `edit` would replace it.
fn stacked(edit: Edit<'_>) -> Edit<'_> {
    match edit {
        Edit::Set(Part::Host, host) if let Some(labels) = host.strip_suffix(".example") => {
            Edit::Put(Part::Host, labels, Spot::Piece)
        }
        Edit::Set(Part::Host, "a.example.") => Edit::Put(Part::Host, ".", Spot::End),
        Edit::Set(Part::Query, query) if query.len() > 1 => {
            Edit::Put(Part::Query, &query[1..], Spot::Piece)
        }
        Edit::Set(part @ (Part::Path | Part::Token | Part::Value), text) if !text.is_empty() => {
            Edit::Put(part, text, Spot::End)
        }
        _ => edit,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::core_answer;
    use crate::traits::{TraitId, detect};

    #[test]
    fn the_core_accepts_between_two_and_four_fifths() {
        for &op in Op::ALL {
            let generator = Generator::new(op, Profile::Adcp30, Role::ALL);
            let random = (20_000..40_000).step_by(7).map(|number| generator.random(0, number));
            let suite = generated_cases(op, Profile::Adcp30, 0, 20_000).step_by(7);
            for cases in [Vec::from_iter(suite), random.collect()] {
                let sample = Vec::from_iter(cases.iter().map(core_answer));
                let percent = 100
                    * sample.iter().filter(|answer| answer.output().is_some()).count()
                    / sample.len();
                assert!((40..=80).contains(&percent), "{op}: {percent}%");
            }
        }
    }

    #[test]
    fn a_small_budget_meets_every_trait() {
        for &op in Op::ALL {
            let met: Vec<_> = generated_cases(op, Profile::Adcp30, 0, 400)
                .flat_map(|case| detect(&case))
                .collect();
            for id in TraitId::all().filter(|id| id.subject().occurs_in(op)) {
                assert!(met.contains(&id), "{op}: {}", id.name());
            }
        }
    }

    #[test]
    fn an_odd_url_is_tried_under_each_component_alone() {
        let cases: Vec<_> = generated_cases(Op::Base, Profile::Rfc9421, 0, 20_000)
            .take(15_000)
            .map(|case| case.to_string())
            .collect();
        for name in ["@method", "@target-uri", "@query"] {
            let alone = format!(r#"(\"{name}\")"#);
            assert!(
                cases.iter().any(|case| case.contains("?a=b'c") && case.contains(&alone)),
                "{name}"
            );
        }
    }

    #[test]
    fn a_quarter_of_any_budget_depends_on_the_seed() {
        let [one, other] = [1, 2].map(|seed| generated_cases(Op::Base, Profile::Adcp30, seed, 400));
        let differing = one.zip(other).filter(|(one, other)| one != other).count();
        assert!((98..=100).contains(&differing), "{differing}");
    }

    #[test]
    fn only_offered_roles_are_generated() {
        for (&op, &role) in
            [Op::Url, Op::Base].iter().flat_map(|op| Role::ALL.iter().map(move |role| (op, role)))
        {
            let cases = Generator::new(op, Profile::Adcp30, &[role]).cases(0, 20_000);
            assert!(cases.step_by(5).all(|case| case.role == role));
        }
    }
}

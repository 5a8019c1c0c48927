//! Where the next input comes from. The suite's tables pay best at first and run dry, and kept
//! inputs pay later, so each source gets a share by how often it has lately brought a new answer.

use arbitrary::Unstructured;

use crate::generate::below;

/// The weight of an earlier try falls to about a third over this many later ones of its source.
const MEMORY: f64 = 300.0;
/// Of 64 inputs, each source gets this many whatever it brings, so that it can recover.
const FLOOR: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Suite,
    MutantOfSuite,
    MutantOfKept,
}

const ORIGINS: [Origin; 3] = [Origin::Suite, Origin::MutantOfSuite, Origin::MutantOfKept];

/// For each origin, its recent tries and how many of them brought something new.
#[derive(Default)]
pub(super) struct Schedule([(f64, f64); 3]);

impl Schedule {
    pub fn pick(&self, u: &mut Unstructured<'_>) -> Origin {
        if let Some(&origin) = ORIGINS.get(below(u, 64) / FLOOR) {
            return origin;
        }
        let weights = self.0.map(|(tries, new)| ((new + 1.0) / (tries + 2.0)).powi(2));
        let mut left = weights.iter().sum::<f64>() * below(u, 1 << 16) as f64 / f64::from(1 << 16);
        let is_hit = |&origin: &Origin| {
            left -= weights[origin as usize];
            left < 0.0
        };
        ORIGINS.into_iter().find(is_hit).unwrap_or(Origin::MutantOfKept)
    }

    pub fn note(&mut self, origin: Origin, is_new: bool) {
        let ((tries, new), kept) = (&mut self.0[origin as usize], 1.0 - MEMORY.recip());
        (*tries, *new) = (*tries * kept + 1.0, *new * kept + f64::from(is_new));
    }
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{RngCore, SeedableRng};

    use super::*;

    #[test]
    fn the_source_that_pays_gets_most_and_another_can_take_over() {
        let (mut schedule, mut rng) = (Schedule::default(), ChaCha8Rng::seed_from_u64(1));
        for paying in ORIGINS {
            let mut picks = Vec::new();
            for _ in 0..10_000 {
                let origin = schedule.pick(&mut Unstructured::new(&rng.next_u64().to_le_bytes()));
                schedule.note(origin, origin == paying && rng.next_u32() % 10 == 0);
                picks.push(origin);
            }
            let share = picks[9000..].iter().filter(|&&it| it == paying).count();
            assert!((800..920).contains(&share), "{paying:?}: {share}");
        }
    }
}

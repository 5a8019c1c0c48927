//! Which ordinary requests each cause breaks.

use std::collections::{BTreeMap, BTreeSet};

use super::cause::{Broken, CauseId};
use crate::store::behaviour::Example;

/// A request has one number in every operation, so it counts once however it is asked.
#[derive(Default)]
pub(super) struct Traffic {
    judged: BTreeSet<u64>,
    broken: BTreeMap<CauseId, Broken>,
}

impl Traffic {
    pub fn note(
        &mut self,
        number: u64,
        hits: &BTreeSet<CauseId>,
        example: impl Fn() -> Option<Example>,
    ) {
        self.judged.insert(number);
        for &id in hits {
            let broken = self.broken.entry(id).or_default();
            broken.numbers.push(number);
            if broken.example.as_ref().is_none_or(|(causes, _)| hits.len() < *causes) {
                broken.example =
                    example().map(|example| (hits.len(), example)).or(broken.example.take());
            }
        }
    }

    /// `other` is of other operations.
    pub fn absorb(&mut self, other: Self) {
        self.judged.extend(other.judged);
        self.broken.extend(other.broken);
    }

    pub fn judged(&self) -> u64 {
        self.judged.len() as u64
    }

    pub fn broken_by(&self, id: CauseId) -> Broken {
        self.broken.get(&id).cloned().unwrap_or_default()
    }
}

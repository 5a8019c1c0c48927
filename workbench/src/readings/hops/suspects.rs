//! The candidates that evidence has yielded.

use crate::readings::applied::Applied;

const LONGEST_VALUE: usize = 2048;

#[derive(Default)]
pub(crate) struct Suspects {
    pub likely: Vec<Applied>,
    /// Likely too, but they join a field's lines, which hides those from other readings.
    pub joining: Vec<Applied>,
    /// Too many, and too seldom right, to be tried in threes.
    pub guesses: Vec<Applied>,
    /// Those of `likely` that stand for several changes, with those changes.
    pub(super) wholes: Vec<(Applied, Vec<Applied>)>,
}

impl Suspects {
    pub fn all(&self) -> impl Iterator<Item = &Applied> {
        self.likely.iter().chain(&self.joining).chain(&self.guesses)
    }

    /// `readings`, with the separate changes in place of one that stands for several.
    pub fn taken_apart(&self, readings: Vec<Applied>) -> Vec<Applied> {
        let parts = |applied: Applied| {
            let found = self.wholes.iter().find(|(whole, _)| *whole == applied);
            found.map_or(vec![applied], |(_, parts)| parts.clone())
        };
        readings.into_iter().flat_map(parts).collect()
    }

    /// Adds a reading with each of `values`. The first `likely` are likely, and the rest guesses.
    pub(super) fn add(
        &mut self,
        row: impl Into<&'static str>,
        values: impl IntoIterator<Item = impl AsRef<str>>,
        likely: usize,
    ) {
        let name = row.into();
        for (position, value) in values.into_iter().enumerate() {
            let applied = Applied::of(name, value.as_ref());
            if applied.value.len() <= LONGEST_VALUE && self.all().all(|known| *known != applied) {
                if position < likely { &mut self.likely } else { &mut self.guesses }.push(applied);
            }
        }
    }
}

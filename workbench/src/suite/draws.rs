//! Which numbered cases a run asks, and in which order.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use sigdiff_core::{Profile, Role};

use crate::case::{Case, Op};
use crate::generate::{Generator, ORDINARY_REQUESTS, ordinary_case, systematic_share};

const CASES: u64 = 20_000;
/// For `sign` and `verify`, where each case costs signatures.
const SIGNED_CASES: u64 = 3000;
/// A small budget has as few ordinary requests, down to this.
const FEWEST_ORDINARY: u64 = 100;
/// Causes are best learned from the simplest cases, so this many come before the ordinary requests.
const SIMPLEST: u64 = 500;

/// The place of a case in the suite. Baselines hold these, so a number keeps its case in every
/// later release: the suite only grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Number(pub u32);

/// Where a case comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// Every run tries it, whatever its seed.
    Systematic,
    Random,
    /// One of our fixed set of ordinary requests.
    Ordinary,
    /// The user's own.
    Given,
    /// The baseline's own.
    Pinned,
}

/// A generated case, before it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Draw {
    pub source: Source,
    /// Its place among the cases of its source.
    pub position: u64,
    seed: u64,
}

/// How much a run asks of each operation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    /// None for the whole suite.
    pub cases: Option<u64>,
    /// Whether random cases go on after those, without end.
    pub is_endless: bool,
    pub seed: u64,
    pub shard: Option<Shard>,
    /// The user's own inputs take the place of our ordinary requests.
    pub has_own_traffic: bool,
}

/// One of several machines' share of the cases, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    index: u64,
    count: u64,
}

/// The numbered cases of one operation, profile and set of roles.
pub(crate) struct Suite {
    generator: Generator,
    op: Op,
    profile: Profile,
    roles: Vec<Role>,
}

impl Number {
    /// Shards take whole blocks, since the record has a digest for each.
    const BLOCK: u32 = 20;
    /// Systematic cases start at 0.
    const FIRST_RANDOM: u32 = 100_000;
    const FIRST_ORDINARY: u32 = 200_000;
    pub const END: u32 = 300_000;

    pub fn block(self) -> u32 {
        self.0 / Self::BLOCK
    }

    pub fn of_block(block: u32) -> Range<Self> {
        Self(block * Self::BLOCK)..Self((block + 1) * Self::BLOCK)
    }

    fn draw(self) -> Draw {
        let (source, first) = match self.0 {
            Self::FIRST_ORDINARY.. => (Source::Ordinary, Self::FIRST_ORDINARY),
            Self::FIRST_RANDOM.. => (Source::Random, Self::FIRST_RANDOM),
            _ => (Source::Systematic, 0),
        };
        Draw { source, position: (self.0 - first).into(), seed: 0 }
    }
}

impl Suite {
    /// `roles` must not be empty.
    pub fn new(op: Op, profile: Profile, roles: &[Role]) -> Self {
        Self { generator: Generator::new(op, profile, roles), op, profile, roles: roles.into() }
    }

    pub fn case(&self, draw: Draw) -> Case {
        match draw.source {
            Source::Systematic => self.generator.systematic(draw.position),
            Source::Random => self.generator.random(draw.seed, draw.position),
            _ => ordinary_case(draw.position, self.op, self.profile, &self.roles),
        }
    }

    /// None for a case beyond the suite, or of another seed.
    pub fn number(&self, draw: Draw) -> Option<Number> {
        let (first, count) = match draw.source {
            Source::Systematic => (0, self.systematic_within(self.size())),
            Source::Random => (Number::FIRST_RANDOM, self.size()),
            _ => (Number::FIRST_ORDINARY, ORDINARY_REQUESTS),
        };
        (draw.seed == 0 && draw.position < count).then(|| Number(first + draw.position as u32))
    }

    /// The suite's cases that a run asks. A small budget prefers the `recorded` ones.
    pub fn within(&self, budget: Budget, recorded: &BTreeSet<Number>) -> Vec<Draw> {
        let cases = budget.cases.map_or(self.size(), |cases| cases.min(self.size()));
        let systematic = self.systematic_within(cases);
        let recorded = recorded.iter().map(|number| number.draw());
        let recorded = recorded.filter(|draw| draw.source == Source::Random);
        let mut random = BTreeSet::from_iter(recorded.map(|draw| draw.position));
        if cases < self.size() {
            let wanted = (cases - systematic) as usize;
            let unrecorded = Vec::from_iter((systematic..cases).filter(|it| !random.contains(it)));
            random = random.into_iter().chain(unrecorded).take(wanted).collect();
        } else {
            random.extend(systematic..cases);
        }
        let ordinary = cases.clamp(FEWEST_ORDINARY, ORDINARY_REQUESTS);
        let ordinary = if budget.has_own_traffic { 0 } else { ordinary };
        let all = draws(Source::Systematic, 0, 0..systematic.min(SIMPLEST))
            .chain(draws(Source::Ordinary, 0, 0..ordinary))
            .chain(draws(Source::Systematic, 0, SIMPLEST..systematic))
            .chain(draws(Source::Random, 0, random));
        all.filter(|&draw| budget.takes(draw)).collect()
    }

    /// What another seed, a larger budget or `--time` adds to the suite's cases.
    pub fn beyond(&self, budget: Budget) -> impl Iterator<Item = Draw> + use<> {
        let [systematic, random] = self.positions_beyond(budget);
        draws(Source::Systematic, 0, systematic)
            .chain(draws(Source::Random, budget.seed, random))
            .filter(move |&draw| budget.takes(draw))
    }

    /// About how many those are.
    pub fn count_beyond(&self, budget: Budget) -> u64 {
        let counts = self.positions_beyond(budget).map(|it| it.end.saturating_sub(it.start));
        counts[0].saturating_add(counts[1]) / budget.shard.map_or(1, |shard| shard.count)
    }

    /// Of the systematic cases, and of the random ones.
    fn positions_beyond(&self, budget: Budget) -> [Range<u64>; 2] {
        let (size, cases) = (self.size(), budget.cases.unwrap_or(self.size()));
        let systematic = self.systematic_within(if budget.is_endless { u64::MAX } else { cases });
        let first = self.systematic_within(cases);
        let first = if budget.seed == 0 { first.max(size) } else { first };
        let last = if budget.is_endless { u64::MAX } else { cases };
        [self.systematic_within(size)..systematic, first..last]
    }

    fn size(&self) -> u64 {
        if self.op.signed_role().is_some() { SIGNED_CASES } else { CASES }
    }

    fn systematic_within(&self, cases: u64) -> u64 {
        self.generator.systematic_count().min(systematic_share(cases))
    }
}

fn draws(
    source: Source,
    seed: u64,
    positions: impl IntoIterator<Item = u64>,
) -> impl Iterator<Item = Draw> {
    positions.into_iter().map(move |position| Draw { source, position, seed })
}

impl Budget {
    fn takes(self, draw: Draw) -> bool {
        self.shard.is_none_or(|shard| {
            // With only a few blocks, some shards would get none.
            let blocks = self.cases.unwrap_or(SIGNED_CASES) / u64::from(Number::BLOCK);
            let unit = if blocks / 2 >= shard.count { Number::BLOCK.into() } else { 1 };
            shard.has(draw.position / unit)
        })
    }
}

impl Shard {
    pub fn has(self, position: u64) -> bool {
        position % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::parallel::map_in_parallel;

    /// Users' baselines hold answers by number. If this fails, a number has got another case: keep the
    /// old cases as they were, and give the new ones numbers of their own.
    #[test]
    fn a_number_keeps_its_case_in_every_release() {
        let digest = |op, profile, roles: &[Role], step| {
            let suite = Suite::new(op, profile, roles);
            let draws = suite.within(Budget::default(), &BTreeSet::new());
            let draws = Vec::from_iter(draws.into_iter().step_by(step));
            let texts = map_in_parallel(&draws, |&it| {
                format!("{:?} {}", suite.number(it).map(|it| it.0), suite.case(it))
            });
            texts.iter().fold(0, |seed, text| xxhash_rust::xxh32::xxh32(text.as_bytes(), seed))
        };
        let all = [
            digest(Op::Url, Profile::Adcp30, Role::ALL, 1),
            digest(Op::Url, Profile::Rfc9421, &[Role::Verifier], 7),
            digest(Op::Token, Profile::Adcp32, &[Role::Signer], 1),
            digest(Op::Base, Profile::Rfc9421, Role::ALL, 1),
            digest(Op::Base, Profile::Adcp32, &[Role::Signer], 7),
            digest(Op::Sign, Profile::Rfc9421, &[Role::Signer], 1),
            digest(Op::Verify, Profile::Adcp30, &[Role::Verifier], 1),
        ];
        assert_eq!(
            all,
            [3798886034, 630087482, 1256296215, 2418388560, 2217070348, 1061366066, 1001475875]
        );
    }
}

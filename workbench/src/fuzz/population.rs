//! The kept inputs of one operation: for each feature, the smallest that has it.

use std::collections::{BTreeMap, HashMap};

use super::corpus::name_of;
use super::features::{Feature, Features};
use super::{Guide, LARGEST_CASE, Observed, size_of};
use crate::case::{Case, evaluate};
use crate::judge::Asked;

const MOST_CASES: usize = 2000;
const MOST_FEATURES: usize = 200_000;

/// A case's size and name. Runs that share a corpus prefer the same of two cases, so they never
/// remove both.
type Rank = (usize, String);

pub(crate) struct Population {
    guide: Guide,
    features: Features,
    seen: HashMap<Feature, Seen>,
    members: BTreeMap<Rank, Member>,
    /// Those of `members` that may be mutated: the ones that the core refuses, and the others.
    parents: [Vec<Rank>; 2],
}

struct Seen {
    /// The smallest case that had it, which the bound may have cost its place.
    smallest: Rank,
    count: u64,
}

struct Member {
    case: Case,
    /// Those that no smaller case has.
    features: Vec<Feature>,
}

impl Population {
    pub fn new(guide: Guide) -> Self {
        let (seen, members) = (HashMap::new(), BTreeMap::new());
        Self { guide, features: Features::default(), seen, members, parents: Default::default() }
    }

    /// Keeps the case if it is the smallest with some feature. Says whether one that guides was new.
    pub fn offer(&mut self, asked: &Asked, all: &[Observed]) -> bool {
        let features = self.features.of(asked, all);
        // Most mutants of such a case would cost a restart too, or much time.
        let is_costly = all.iter().any(|it| it.is_fatal() || it.slow.is_some());
        self.take_in(&asked.case, features, is_costly)
    }

    /// Each kept case, with its name.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = (&str, &Case)> {
        self.members.iter().map(|((_, name), member)| (&**name, &member.case))
    }

    /// How many places in the peers' code have been reached.
    pub fn places(&self) -> usize {
        self.seen.keys().filter(|feature| matches!(feature, Feature::Place(..))).count()
    }

    pub(super) fn has_parents(&self) -> bool {
        self.parents.iter().any(|all| !all.is_empty())
    }

    /// Of the parents at these positions, counted round, the one with the rarest feature. Its
    /// mutants make that feature commoner, so every parent gets its turn (as in AFLFast).
    pub(super) fn parent(&self, positions: &[usize], must_be_valid: bool) -> Option<&Case> {
        let [refused, valid] = &self.parents;
        let count = valid.len() + if must_be_valid { 0 } else { refused.len() };
        let parent = |at: &usize| valid.iter().chain(refused).nth(at.checked_rem(count)?);
        let rarity = |member: &&Member| {
            let guiding = member.features.iter().filter(|&&it| self.is_guided_by(it));
            guiding.map(|feature| self.seen[feature].count).min().unwrap_or(u64::MAX)
        };
        let members = positions.iter().filter_map(parent).map(|rank| &self.members[rank]);
        members.min_by_key(rarity).map(|member| &member.case)
    }

    fn take_in(&mut self, case: &Case, features: Vec<Feature>, is_costly: bool) -> bool {
        let rank = (size_of(case), name_of(case));
        if rank.0 > LARGEST_CASE {
            return false;
        }
        let (mut is_new, mut own) = (false, Vec::new());
        for feature in features {
            if let Some(seen) = self.seen.get_mut(&feature) {
                seen.count += 1;
                if rank < seen.smallest {
                    let larger = std::mem::replace(&mut seen.smallest, rank.clone());
                    self.take_from(&larger, feature);
                    own.push(feature);
                }
            } else if self.seen.len() < MOST_FEATURES {
                self.seen.insert(feature, Seen { smallest: rank.clone(), count: 1 });
                is_new |= self.is_guided_by(feature);
                own.push(feature);
            }
        }
        if !own.is_empty() {
            let guides = own.iter().any(|&feature| self.is_guided_by(feature));
            let parents = &mut self.parents[usize::from(evaluate(case).is_ok())];
            if guides && !is_costly && !parents.contains(&rank) {
                parents.push(rank.clone());
            }
            let first = || Member { case: case.clone(), features: Vec::new() };
            self.members.entry(rank).or_insert_with(first).features.extend(own);
        }
        if let Some(largest) =
            self.members.keys().next_back().filter(|_| self.members.len() > MOST_CASES)
        {
            self.remove(&largest.clone());
        }
        is_new
    }

    fn take_from(&mut self, rank: &Rank, feature: Feature) {
        let Some(member) = self.members.get_mut(rank) else { return };
        member.features.retain(|own| *own != feature);
        if member.features.is_empty() {
            self.remove(rank);
        }
    }

    fn remove(&mut self, rank: &Rank) {
        self.members.remove(rank);
        self.parents.iter_mut().for_each(|all| all.retain(|parent| parent != rank));
    }

    fn is_guided_by(&self, feature: Feature) -> bool {
        match self.guide {
            Guide::Nothing => false,
            Guide::Answers => matches!(feature, Feature::Answer(_)),
            Guide::All => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use sigdiff_core::{Profile, Role};

    use super::*;
    use crate::case::Input;

    fn token(text: &str) -> Case {
        Case::new(Profile::Rfc9421, Role::Signer, Input::Token(text.into()))
    }

    fn offer(population: &mut Population, text: &str, features: &[u64]) -> bool {
        let features = features.iter().copied().map(Feature::Answer).collect();
        population.take_in(&token(text), features, false)
    }

    fn kept(population: &Population) -> Vec<Case> {
        population.cases().map(|(_, case)| case.clone()).collect()
    }

    #[test]
    fn each_feature_keeps_its_smallest_case() {
        let population = &mut Population::new(Guide::All);
        assert!(offer(population, "aaa", &[1, 2]));
        assert!(!offer(population, "aaaa", &[1, 2]));
        assert!(!offer(population, "aa", &[1]));
        assert_eq!(kept(population), ["aa", "aaa"].map(token));
        assert!(!offer(population, "a", &[2]));
        assert_eq!(kept(population), ["a", "aa"].map(token));
        assert_eq!(population.parent(&[0, 1], false), Some(&token("aa")));
        offer(population, "aaaa", &[1]);
        offer(population, "aaaa", &[1]);
        assert_eq!(population.parent(&[0, 1], false), Some(&token("a")));
    }

    #[test]
    fn answers_that_are_always_new_stay_within_the_bounds() {
        let population = &mut Population::new(Guide::All);
        assert!(!offer(population, &"a".repeat(LARGEST_CASE), &[0]));
        for number in 0..2 * MOST_CASES as u64 {
            let features = Vec::from_iter(number * 60..(number + 1) * 60);
            offer(population, &number.to_string(), &features);
        }
        assert_eq!(
            (population.cases().len(), population.parents.concat().len()),
            (MOST_CASES, MOST_CASES)
        );
        assert_eq!(population.seen.len(), MOST_FEATURES);
    }

    #[test]
    fn without_guidance_a_case_is_kept_and_never_mutated() {
        let population = &mut Population::new(Guide::Nothing);
        offer(population, "a", &[1]);
        assert_eq!((kept(population), population.parent(&[0], false)), (vec![token("a")], None));
    }
}

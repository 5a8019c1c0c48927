//! The nonces of the latest valid requests.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher as _, Hash, RandomState};

const MOST_NONCES: usize = 100_000;

/// It holds keyed hashes, so a long nonce takes no more room than a short one.
#[derive(Default)]
pub(crate) struct Nonces {
    hasher: RandomState,
    seen: HashSet<u64>,
    oldest_first: VecDeque<u64>,
}

impl Nonces {
    /// Remembers it, and says whether it is new.
    pub fn admit(&mut self, nonce: impl Hash) -> bool {
        let hash = self.hasher.hash_one(nonce);
        if !self.seen.insert(hash) {
            return false;
        }
        self.oldest_first.push_back(hash);
        if self.oldest_first.len() > MOST_NONCES {
            self.oldest_first.pop_front().map(|oldest| self.seen.remove(&oldest));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_is_forgotten() {
        let mut nonces = Nonces::default();
        assert!((0..=MOST_NONCES).all(|nonce| nonces.admit(nonce)));
        assert_eq!(nonces.seen.len(), MOST_NONCES);
        assert!(!nonces.admit(1_usize) && !nonces.admit(MOST_NONCES));
        assert!(nonces.admit(0_usize));
    }
}

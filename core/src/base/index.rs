//! One hash table for the look-ups of a call. It keeps the time linear in the message, and its
//! memory is reused.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Up to this many keys are faster to compare one by one than to hash.
pub(super) const FEW: usize = 20;

/// The namespace of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scope(u32);

impl Scope {
    pub const COMPONENTS: Self = Self(0);
    pub const QUERY: Self = Self(1);
    /// Headers and trailers, of the message and of its request.
    const FIELDS: [[Self; 2]; 2] = [[Self(2), Self(3)], [Self(4), Self(5)]];
    const LAST_FIXED: u32 = 5;

    pub fn fields(of_request: bool, trailers: bool) -> Self {
        Self::FIELDS[usize::from(of_request)][usize::from(trailers)]
    }
}

#[derive(Debug, Default)]
pub(super) struct Index {
    table: HashTable<Slot>,
    /// Those of the table's slots.
    hashes: Vec<u64>,
    keys: Vec<u8>,
    hasher: DefaultHashBuilder,
    scopes: u32,
}

#[derive(Debug)]
struct Slot {
    hash: u64,
    scope: Scope,
    key: Range<usize>,
    value: usize,
}

impl Index {
    pub fn clear(&mut self) {
        // Wiping takes time in the table's capacity, which one huge message leaves large for good.
        if self.hashes.len() < self.table.capacity() / 256 {
            for &hash in &self.hashes {
                _ = self.table.find_entry(hash, |slot| slot.hash == hash).map(|slot| slot.remove());
            }
        }
        // This returns at once if the table is empty.
        self.table.clear();
        self.hashes.clear();
        self.keys.clear();
        self.scopes = Scope::LAST_FIXED;
    }

    /// A namespace that no key has yet, for one dictionary or parameter list.
    pub fn new_scope(&mut self) -> Scope {
        self.scopes += 1;
        Scope(self.scopes)
    }

    #[inline]
    pub fn get(&self, scope: Scope, key: &str) -> Option<usize> {
        let key = key.as_bytes();
        let hash = self.hasher.hash_one((scope, key));
        self.table.find(hash, |slot| slot.is(scope, key, &self.keys)).map(|slot| slot.value)
    }

    /// Stores `value` under the key that `write_key` appends, unless that key already has a
    /// value, which is then returned.
    #[inline]
    pub fn insert(
        &mut self,
        scope: Scope,
        write_key: impl FnOnce(&mut Vec<u8>),
        value: usize,
    ) -> Option<usize> {
        let start = self.keys.len();
        write_key(&mut self.keys);
        let key = &self.keys[start..];
        let hash = self.hasher.hash_one((scope, key));
        match self.table.entry(hash, |slot| slot.is(scope, key, &self.keys), |slot| slot.hash) {
            Entry::Occupied(earlier) => Some(earlier.get().value),
            Entry::Vacant(vacant) => {
                vacant.insert(Slot { hash, scope, key: start..self.keys.len(), value });
                self.hashes.push(hash);
                None
            }
        }
    }
}

impl Slot {
    #[inline]
    fn is(&self, scope: Scope, key: &[u8], keys: &[u8]) -> bool {
        (self.scope, &keys[self.key.clone()]) == (scope, key)
    }
}

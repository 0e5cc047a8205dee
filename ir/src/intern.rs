//! Process-wide interning, shared by all threads.
//!
//! An interned value compares by address but hashes by content, so neither a hash nor an order can depend on which
//! thread interned it first.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 64;

struct Entry<T> {
    hash: u64,
    value: T,
}

pub(crate) struct Interned<T: 'static>(&'static Entry<T>);

pub(crate) struct Interner<T: 'static> {
    shards: [Mutex<HashTable<Interned<T>>>; SHARDS],
}

impl<T> Interner<T> {
    pub const fn new() -> Self {
        Self { shards: [const { Mutex::new(HashTable::new()) }; SHARDS] }
    }

    /// Finds the value equal to `key`, or stores the one that `make` builds from it.
    pub fn intern<Q, K>(&self, key: K, make: impl FnOnce(K) -> T) -> Interned<T>
    where
        Q: Hash + Eq + ?Sized,
        K: Borrow<Q>,
        T: Borrow<Q>,
    {
        let hash = FxBuildHasher.hash_one(key.borrow());
        // The table uses the lowest and the highest bits, so the shard comes from the middle.
        let shard = &self.shards[(hash >> 32) as usize % SHARDS];
        let mut table = shard.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = table.find(hash, |entry| entry.get().borrow() == key.borrow()) {
            return *found;
        }
        let interned = Interned(Box::leak(Box::new(Entry { hash, value: make(key) })));
        table.insert_unique(hash, interned, |entry| entry.0.hash);
        interned
    }
}

impl<T> Interned<T> {
    pub fn get(self) -> &'static T {
        &self.0.value
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T> PartialEq for Interned<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Interned<T> {}

impl<T> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

//! The entries that a process remembers, as bytes.

use std::sync::{Arc, OnceLock};

use lru::LruCache;
use rustc_hash::FxHashMap;

use super::Key;

/// An encoded entry.
pub(crate) type Bytes = Arc<[u8]>;

/// An entry that one thread is making, while others wait. It ends empty if the result is not to be kept.
pub(super) type Flight = Arc<OnceLock<Option<Bytes>>>;

/// About what an entry's key, links and table slot take.
const ENTRY_OVERHEAD: usize = 128;

pub(super) enum Lookup {
    Found(Bytes),
    Missing(Flight),
}

pub(super) struct Memory {
    entries: LruCache<Key, Bytes>,
    flights: FxHashMap<Key, Flight>,
    bytes: usize,
    limit: usize,
}

impl Memory {
    pub fn new(limit: usize) -> Self {
        Self { entries: LruCache::unbounded(), flights: FxHashMap::default(), bytes: 0, limit }
    }

    pub fn get(&mut self, key: Key) -> Option<Bytes> {
        self.entries.get(&key).cloned()
    }

    pub fn get_or_join(&mut self, key: Key) -> Lookup {
        match self.get(key) {
            Some(bytes) => Lookup::Found(bytes),
            None => Lookup::Missing(self.flights.entry(key).or_default().clone()),
        }
    }

    /// Ends the key's flight.
    pub fn land(&mut self, key: Key, bytes: Option<Bytes>) {
        self.flights.remove(&key);
        if let Some(bytes) = bytes {
            self.insert(key, bytes);
        }
    }

    pub fn insert(&mut self, key: Key, bytes: Bytes) {
        let cost = |bytes: &Bytes| bytes.len() + ENTRY_OVERHEAD;
        self.bytes -= self.entries.pop(&key).as_ref().map_or(0, cost);
        if cost(&bytes) > self.limit {
            return;
        }
        self.bytes += cost(&bytes);
        self.entries.put(key, bytes);
        while self.bytes > self.limit
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= cost(&oldest);
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.bytes = 0;
    }
}

//! The shaders or programs that callers still hold.

use std::num::NonZeroUsize;
use std::sync::{Arc, Weak};

use lru::LruCache;
use parking_lot::Mutex;

use crate::store::Key;

/// Asking for one of them again shares its front-end work.
pub(super) struct InUse<T>(Mutex<LruCache<Key, Weak<T>>>);

impl<T> InUse<T> {
    /// Several times the shaders of a large pack.
    const CAPACITY: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

    pub fn new() -> Self {
        Self(Mutex::new(LruCache::sparse(Self::CAPACITY)))
    }

    /// The object in use under this key, or else `fresh`.
    pub fn share(&self, key: Key, fresh: Arc<T>) -> Arc<T> {
        let mut objects = self.0.lock();
        objects.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            objects.put(key, Arc::downgrade(&fresh));
            fresh
        })
    }
}

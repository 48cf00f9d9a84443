//! The objects that contexts share. Each kind has its own lock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use parking_lot::Mutex;

use super::buffer::Buffer;
use super::names::Names;
use super::owned::{Graveyard, Owned};
use super::texture::{SamplerObject, Texture};
use crate::backend::{FenceId, Resource};

#[derive(Default)]
pub struct Shared {
    pub buffers: Mutex<Names<Buffer>>,
    pub textures: Mutex<Names<Arc<Texture>>>,
    pub renderbuffers: Mutex<Names<Arc<Texture>>>,
    pub samplers: Mutex<Names<Arc<SamplerObject>>>,
    /// A `GLsync` is one of these names.
    pub syncs: Mutex<Names<Arc<SyncObject>>>,
    pub graveyard: Arc<Graveyard>,
    /// The buffers that are mapped, and not persistently. While there are none, a draw need not look for one.
    pub mapped_buffers: AtomicU32,
    has_several_contexts: AtomicBool,
    generation: AtomicU32,
}

pub struct SyncObject {
    pub fence: Owned<FenceId>,
    pub is_signalled: AtomicBool,
}

impl Shared {
    pub fn own<Id: Copy + Into<Resource>>(&self, id: Id) -> Owned<Id> {
        Owned::new(id, &self.graveyard)
    }

    /// Whether it has ever had a second context.
    #[inline]
    pub fn has_several_contexts(&self) -> bool {
        self.has_several_contexts.load(Ordering::Relaxed)
    }

    pub fn note_another_context(&self) {
        self.has_several_contexts.store(true, Ordering::Relaxed);
    }

    /// What a context has worked out from shared objects holds while this stays the same.
    #[inline]
    pub fn generation(&self) -> u32 {
        self.generation.load(Ordering::Relaxed)
    }

    /// Follows a change to where a texture's images are, or to their formats.
    pub fn note_definition(&self) {
        self.generation.fetch_add(1, Ordering::Relaxed);
    }

    /// Lets the other contexts see this one's changes, as GL asks once those are flushed.
    pub fn publish(&self) {
        if self.has_several_contexts() {
            self.note_definition();
        }
    }
}

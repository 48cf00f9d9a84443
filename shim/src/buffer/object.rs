//! The buffer object, and the handle by which bindings and containers keep it alive.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};

use crate::gl::types::*;
use crate::host::gles;
use crate::names::{Graveyard, HostObject};

/// A counted reference to a buffer. `glDeleteBuffers` frees the application's name at once, but the host's buffer and
/// its name last until the last reference goes, so a holder can always bind it again or read it.
#[derive(Clone)]
pub struct Buffer(Arc<Object>);

struct Object {
    name: GLuint,
    host: HostObject,
    deleted: AtomicBool,
    /// Whether it has ever been where the GPU could write to it.
    exposed: AtomicBool,
    flags: Mutex<Flags>,
}

/// The flags that the application gave, where the host was given more.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub storage: Option<GLbitfield>,
    pub access: GLbitfield,
    pub persistent_map: Option<Map>,
}

/// A mapped range that we may read.
#[derive(Clone, Copy)]
pub(super) struct Map {
    pub offset: usize,
    pub length: usize,
    pub address: usize,
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Buffer {
    pub(super) fn new(name: GLuint, graveyard: &Arc<Graveyard>) -> Self {
        let host = HostObject::new(gles::GenBuffers, gles::DeleteBuffers, graveyard);
        Self(Arc::new(Object { name, host, deleted: false.into(), exposed: false.into(), flags: Mutex::default() }))
    }

    /// What queries report. Once the buffer is deleted, another may have this name too.
    pub fn name(&self) -> GLuint {
        self.0.name
    }

    pub fn host_name(&self) -> GLuint {
        self.0.host.name()
    }

    /// Whether the application would reach this buffer by `name` now.
    pub(super) fn answers_to(&self, name: GLuint) -> bool {
        self.0.name == name && !self.0.deleted.load(Ordering::Relaxed)
    }

    pub(super) fn mark_deleted(&self) {
        self.0.deleted.store(true, Ordering::Relaxed);
    }

    /// Notes that the GPU may write to it from now on.
    pub fn expose(&self) {
        self.0.exposed.store(true, Ordering::Relaxed);
    }

    /// Reads a range without waiting for the GPU, if it is mapped and only the application has ever written to it.
    pub fn copy_from_map(&self, offset: usize, length: usize, bytes: &mut Vec<u8>) -> bool {
        let flags = self.flags();
        let covers = |map: &Map| map.offset <= offset && (offset - map.offset).saturating_add(length) <= map.length;
        let Some(map) = flags.persistent_map.filter(covers).filter(|_| !self.0.exposed.load(Ordering::Relaxed)) else {
            return false;
        };
        bytes.clear();
        // SAFETY: the range is within a map that can be read, and the lock keeps that from being unmapped.
        bytes
            .extend_from_slice(unsafe { std::slice::from_raw_parts((map.address + offset - map.offset) as _, length) });
        true
    }

    pub(super) fn has_other_holders(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub(super) fn flags(&self) -> MutexGuard<'_, Flags> {
        self.0.flags.lock()
    }
}

/// A place that holds a buffer, or none, whose names are both zero.
#[derive(Clone, Default, PartialEq)]
pub struct BufferBinding(Option<Buffer>);

impl From<Buffer> for BufferBinding {
    fn from(buffer: Buffer) -> Self {
        Self(Some(buffer))
    }
}

impl BufferBinding {
    pub const NONE: Self = Self(None);

    pub fn get(&self) -> Option<&Buffer> {
        self.0.as_ref()
    }

    pub(super) fn exposed(self) -> Self {
        self.get().inspect(|buffer| buffer.expose());
        self
    }

    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    pub fn holds(&self, buffer: &Buffer) -> bool {
        self.get() == Some(buffer)
    }

    pub fn name(&self) -> GLuint {
        self.get().map_or(0, Buffer::name)
    }

    pub fn host_name(&self) -> GLuint {
        self.get().map_or(0, Buffer::host_name)
    }

    /// Whether binding `name` here would change nothing.
    pub(super) fn answers_to(&self, name: GLuint) -> bool {
        self.get().map_or(name == 0, |buffer| buffer.answers_to(name))
    }
}

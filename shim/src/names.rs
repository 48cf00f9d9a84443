//! The application's names for objects, and the lifetime of the host's objects behind them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::client;
use crate::error::Result;
use crate::gl::types::*;
use crate::host::gles;

/// One name space. A name that `glGen*` returned has no object until it is first bound.
pub struct Names<T> {
    objects: FxHashMap<GLuint, Option<T>>,
    last: GLuint,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { objects: FxHashMap::default(), last: 0 }
    }
}

impl<T> Names<T> {
    /// `glGen*`, or `glCreate*` if `make` gives objects.
    ///
    /// # Safety
    /// There is room for `count` names.
    pub unsafe fn generate(
        &mut self,
        count: GLsizei,
        names: *mut GLuint,
        mut make: impl FnMut(GLuint) -> Option<T>,
    ) -> Result {
        // SAFETY: the caller's promise.
        for name in unsafe { client::output(names, count)? } {
            loop {
                self.last = self.last.wrapping_add(1);
                if self.last != 0 && !self.is_taken(self.last) {
                    break;
                }
            }
            *name = self.last;
            self.objects.insert(*name, make(*name));
        }
        Ok(())
    }

    pub fn is_taken(&self, name: GLuint) -> bool {
        self.objects.contains_key(&name)
    }

    pub fn get(&self, name: GLuint) -> Option<&T> {
        self.objects.get(&name)?.as_ref()
    }

    pub fn get_mut(&mut self, name: GLuint) -> Option<&mut T> {
        self.objects.get_mut(&name)?.as_mut()
    }

    /// The object to bind, made now if need be. Only the compatibility profile takes a name it did not generate.
    pub fn for_binding(&mut self, name: GLuint, any_name: bool, make: impl FnOnce() -> T) -> Option<&mut T> {
        let slot = if any_name { self.objects.entry(name).or_default() } else { self.objects.get_mut(&name)? };
        Some(slot.get_or_insert_with(make))
    }

    pub fn remove(&mut self, name: GLuint) -> Option<T> {
        self.objects.remove(&name)?
    }
}

type Generate = unsafe fn(GLsizei, *mut GLuint);
type Delete = unsafe fn(GLsizei, *const GLuint);

/// Shared host objects that nothing uses any more. The last user may go when no context is current.
#[derive(Default)]
pub struct Graveyard(Mutex<Vec<(Delete, GLuint)>>);

impl Graveyard {
    pub fn collect(&self) {
        for (delete, name) in self.0.lock().drain(..) {
            gles::delete(delete, name);
        }
    }
}

/// A shared host object. It keeps its name until its last binding or attachment goes, so it can be bound again.
pub struct HostObject {
    name: AtomicU32,
    delete: Delete,
    graveyard: Arc<Graveyard>,
}

impl HostObject {
    pub fn new(generate: Generate, delete: Delete, graveyard: &Arc<Graveyard>) -> Self {
        Self::adopt(gles::generate(generate), delete, graveyard)
    }

    pub fn adopt(name: GLuint, delete: Delete, graveyard: &Arc<Graveyard>) -> Self {
        Self { name: name.into(), delete, graveyard: graveyard.clone() }
    }

    pub fn name(&self) -> GLuint {
        self.name.load(Ordering::Relaxed)
    }

    pub fn swap(&self, other: &mut Self) {
        *other.name.get_mut() = self.name.swap(other.name(), Ordering::Relaxed);
    }
}

impl Drop for HostObject {
    fn drop(&mut self) {
        self.graveyard.0.lock().push((self.delete, self.name()));
    }
}

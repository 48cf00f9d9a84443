//! Buffer objects and their binding points. A buffer has the same name on the host.

mod data;
mod indexed;
mod map;

pub use indexed::BufferRange;
use indexed::IndexedBindings;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::state::Value;

/// Each target but the element array, the state that tells its binding, and what the host needs to have it.
const TARGETS: [(GLenum, GLenum, Features); 12] = [
    (gl::ARRAY_BUFFER, gl::ARRAY_BUFFER_BINDING, Features::empty()),
    (gl::COPY_READ_BUFFER, gl::COPY_READ_BUFFER_BINDING, Features::empty()),
    (gl::COPY_WRITE_BUFFER, gl::COPY_WRITE_BUFFER_BINDING, Features::empty()),
    (gl::UNIFORM_BUFFER, gl::UNIFORM_BUFFER_BINDING, Features::empty()),
    (gl::PIXEL_PACK_BUFFER, gl::PIXEL_PACK_BUFFER_BINDING, Features::empty()),
    (gl::PIXEL_UNPACK_BUFFER, gl::PIXEL_UNPACK_BUFFER_BINDING, Features::empty()),
    (gl::TRANSFORM_FEEDBACK_BUFFER, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING, Features::empty()),
    (gl::TEXTURE_BUFFER, gl::TEXTURE_BUFFER_BINDING, Features::empty()),
    (gl::DRAW_INDIRECT_BUFFER, gl::DRAW_INDIRECT_BUFFER_BINDING, Features::ES_3_1),
    (gl::DISPATCH_INDIRECT_BUFFER, gl::DISPATCH_INDIRECT_BUFFER_BINDING, Features::ES_3_1),
    (gl::SHADER_STORAGE_BUFFER, gl::SHADER_STORAGE_BUFFER_BINDING, Features::ES_3_1),
    (gl::ATOMIC_COUNTER_BUFFER, gl::ATOMIC_COUNTER_BUFFER_BINDING, Features::ES_3_1),
];

fn slot(target: GLenum) -> Result<usize> {
    let offered = |&(candidate, _, needs): &_| candidate == target && host::get().has(needs);
    TARGETS.iter().position(offered).ok_or(Error::InvalidEnum)
}

fn host_has(target: GLenum) -> bool {
    target != gl::TEXTURE_BUFFER || host::get().has(Features::TEXTURE_BUFFER)
}

pub struct State {
    /// By place in [`TARGETS`].
    bound: [GLuint; TARGETS.len()],
    indexed: IndexedBindings,
}

impl State {
    pub fn new() -> Self {
        Self { bound: [0; TARGETS.len()], indexed: IndexedBindings::new() }
    }
}

/// Every buffer name in use.
#[derive(Default)]
pub struct Shared(Mutex<FxHashMap<GLuint, Buffer>>);

/// The flags that the application gave, where the host was given more.
#[derive(Clone, Copy, Default)]
struct Buffer {
    storage_flags: Option<GLbitfield>,
    access_flags: GLbitfield,
}

/// How a command names its buffer.
#[derive(Clone, Copy)]
enum Which {
    Bound(GLenum),
    Named(GLuint),
}

impl Context {
    pub unsafe fn glGenBuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        let names = unsafe { client::output(names, count)? };
        // SAFETY: the count is the slice's.
        unsafe { gles::GenBuffers(count, names.as_mut_ptr()) };
        self.shared.buffers.0.lock().extend(names.iter().map(|&name| (name, Buffer::default())));
        Ok(())
    }

    pub unsafe fn glCreateBuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        let names = unsafe { self.glGenBuffers(count, names).and_then(|()| client::input(names, count))? };
        names.iter().for_each(|&name| self.with_host_buffer(gl::COPY_WRITE_BUFFER, name, |_| ()));
        Ok(())
    }

    pub unsafe fn glDeleteBuffers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            // A name that is not the application's may be one of ours.
            if self.shared.buffers.0.lock().remove(&name).is_some() {
                self.buffers.bound.iter_mut().filter(|bound| **bound == name).for_each(|bound| *bound = 0);
                self.buffers.indexed.forget(name);
                self.forget_buffer(name);
                self.finish_buffer_copies(name);
                gles::delete(gles::DeleteBuffers, name);
            }
        }
        Ok(())
    }

    pub fn glBindBuffer(&mut self, target: GLenum, buffer: GLuint) -> Result {
        if target == gl::ELEMENT_ARRAY_BUFFER {
            self.check_buffer_name(buffer)?;
            return self.bind_element_buffer(buffer);
        }
        let slot = slot(target)?;
        self.check_buffer_name(buffer)?;
        self.buffers.bound[slot] = buffer;
        if host_has(target) {
            gles::BindBuffer(target, buffer);
        } else {
            // The first binding makes the object.
            self.with_host_buffer(gl::COPY_WRITE_BUFFER, buffer, |_| ());
        }
        Ok(())
    }

    /// The application's buffer at a target. Whoever binds another on the host puts this one back.
    pub fn bound_buffer(&self, target: GLenum) -> GLuint {
        self.buffer_at(target).unwrap_or(0)
    }

    fn buffer_at(&self, target: GLenum) -> Result<GLuint> {
        Ok(if target == gl::ELEMENT_ARRAY_BUFFER { self.element_buffer() } else { self.buffers.bound[slot(target)?] })
    }

    /// Checks a name that the application wants to attach to something: zero, or one that it has generated.
    pub fn check_buffer_name(&mut self, buffer: GLuint) -> Result {
        if buffer == 0 {
            return Ok(());
        }
        let mut buffers = self.shared.buffers.0.lock();
        ensure(!self.is_core() || buffers.contains_key(&buffer), Error::InvalidOperation)?;
        buffers.entry(buffer).or_default();
        Ok(())
    }

    /// Whether a name has a buffer, as the commands that take one without binding it require.
    pub fn is_buffer(&self, buffer: GLuint) -> bool {
        gles::IsBuffer(buffer) != 0
    }

    fn resolve_buffer(&self, which: Which) -> Result<GLuint> {
        let buffer = match which {
            Which::Bound(target) => Some(self.buffer_at(target)?).filter(|&buffer| buffer != 0),
            Which::Named(buffer) => Some(buffer).filter(|&buffer| self.is_buffer(buffer)),
        };
        buffer.ok_or(Error::InvalidOperation)
    }

    /// Runs host calls with a buffer bound, and gives them the target.
    fn with_buffer<T>(&self, which: Which, calls: impl FnOnce(GLenum) -> T) -> Result<T> {
        let buffer = self.resolve_buffer(which)?;
        Ok(match which {
            Which::Bound(target @ (gl::ARRAY_BUFFER | gl::UNIFORM_BUFFER)) => calls(target),
            // Drivers place and synchronise a buffer by the target that it was filled through.
            Which::Bound(target) if target != gl::ELEMENT_ARRAY_BUFFER && host_has(target) => {
                self.with_host_buffer(target, buffer, calls)
            }
            // The element binding is the vertex array's, and the host's need not be the application's.
            _ => self.with_host_buffer(gl::COPY_WRITE_BUFFER, buffer, calls),
        })
    }

    /// Runs host calls with any host buffer at `target`.
    pub fn with_host_buffer<T>(&self, target: GLenum, buffer: GLuint, calls: impl FnOnce(GLenum) -> T) -> T {
        gles::BindBuffer(target, buffer);
        let value = calls(target);
        gles::BindBuffer(target, self.bound_buffer(target));
        value
    }

    pub fn buffer_state(&self, pname: GLenum) -> Option<Value> {
        if pname == gl::ELEMENT_ARRAY_BUFFER_BINDING {
            return Some(self.element_buffer().into());
        }
        let slot = TARGETS.iter().position(|&(_, binding, _)| binding == pname)?;
        Some(self.buffers.bound[slot].into())
    }
}

//! Buffer objects and their binding points. A buffer has another name on the host: see [`Buffer`].
//!
//! Outside the commands, a buffer that is given as a bare number is the host's, and may be one of our own.

mod data;
mod indexed;
mod map;
mod object;

use std::borrow::Cow;

pub use indexed::BufferRange;
use indexed::IndexedBindings;
pub use object::{Buffer, BufferBinding};
use parking_lot::Mutex;

use crate::client;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::names::Names;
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

fn bind_on_host(target: GLenum, binding: &BufferBinding) {
    if host_has(target) {
        gles::BindBuffer(target, binding.host_name());
    }
}

pub struct State {
    /// By place in [`TARGETS`].
    bound: [BufferBinding; TARGETS.len()],
    indexed: IndexedBindings,
}

impl State {
    pub fn new() -> Self {
        Self { bound: Default::default(), indexed: IndexedBindings::new() }
    }

    pub fn array_buffer(&self) -> &BufferBinding {
        const { assert!(TARGETS[0].0 == gl::ARRAY_BUFFER) };
        &self.bound[0]
    }
}

/// Every buffer name in use.
#[derive(Default)]
pub struct Shared(Mutex<Names<Buffer>>);

/// How a command names its buffer.
#[derive(Clone, Copy)]
enum Which {
    Bound(GLenum),
    Named(GLuint),
}

impl Context {
    pub unsafe fn glGenBuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { self.shared.buffers.0.lock().generate(count, names, |_| None) }
    }

    pub unsafe fn glCreateBuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { self.shared.buffers.0.lock().generate(count, names, |name| Some(self.make_buffer(name))) }
    }

    pub unsafe fn glDeleteBuffers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let Some(buffer) = self.shared.buffers.0.lock().remove(name) else { continue };
            buffer.mark_deleted();
            buffer.flags().persistent_map = None;
            self.unbind_buffer(&buffer);
            // Deleting a buffer unmaps it, and the host will not hear of this deletion yet.
            if buffer.has_other_holders() && self.host_buffer_parameter(buffer.host_name(), gl::BUFFER_MAPPED) != 0 {
                self.with_host_buffer(gl::COPY_WRITE_BUFFER, buffer.host_name(), gles::UnmapBuffer);
            }
        }
        self.shared.graveyard.collect();
        Ok(())
    }

    /// Takes a buffer from this context's binding points, and from the containers that are bound.
    fn unbind_buffer(&mut self, buffer: &Buffer) {
        for (bound, (target, ..)) in self.buffers.bound.iter_mut().zip(TARGETS) {
            if bound.holds(buffer) {
                *bound = BufferBinding::NONE;
                bind_on_host(target, bound);
            }
        }
        self.unbind_indexed(buffer);
        self.forget_buffer(buffer);
    }

    pub fn glIsBuffer(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.find_buffer(name).is_some().into())
    }

    pub fn glBindBuffer(&mut self, target: GLenum, name: GLuint) -> Result {
        if target == gl::ELEMENT_ARRAY_BUFFER {
            if !self.element_binding().answers_to(name) {
                self.hold_element_buffer(self.buffer_to_bind(name)?);
            }
            bind_on_host(target, self.element_binding());
            return Ok(());
        }
        let slot = slot(target)?;
        if !self.buffers.bound[slot].answers_to(name) {
            let is_written = target == gl::PIXEL_PACK_BUFFER;
            self.buffers.bound[slot] = if is_written { self.buffer_to_bind(name) } else { self.buffer_to_read(name) }?;
        }
        // Binding the same buffer again is how a context comes to see what another has written.
        bind_on_host(target, &self.buffers.bound[slot]);
        Ok(())
    }

    /// The host's name for the application's buffer at a target. Whoever binds another on the host puts this one back.
    pub fn bound_buffer(&self, target: GLenum) -> GLuint {
        self.buffer_at(target).map_or(0, BufferBinding::host_name)
    }

    pub fn buffer_at(&self, target: GLenum) -> Result<&BufferBinding> {
        Ok(if target == gl::ELEMENT_ARRAY_BUFFER { self.element_binding() } else { &self.buffers.bound[slot(target)?] })
    }

    /// What a binding command means by a name. The first binding makes the object.
    pub fn buffer_to_bind(&self, name: GLuint) -> Result<BufferBinding> {
        Ok(self.buffer_to_read(name)?.exposed())
    }

    /// The same, for a binding through which the GPU never writes.
    fn buffer_to_read(&self, name: GLuint) -> Result<BufferBinding> {
        if name == 0 {
            return Ok(BufferBinding::NONE);
        }
        let mut buffers = self.shared.buffers.0.lock();
        let buffer = buffers.for_binding(name, !self.is_core(), || self.make_buffer(name));
        buffer.map(|buffer| buffer.clone().into()).ok_or(Error::InvalidOperation)
    }

    /// What a name means to the commands that take zero or a buffer that exists.
    pub fn buffer_to_attach(&self, name: GLuint) -> Result<BufferBinding> {
        match name {
            0 => Ok(BufferBinding::NONE),
            _ => self
                .find_buffer(name)
                .map(|buffer| BufferBinding::from(buffer).exposed())
                .ok_or(Error::InvalidOperation),
        }
    }

    pub fn find_buffer(&self, name: GLuint) -> Option<Buffer> {
        self.shared.buffers.0.lock().get(name).cloned()
    }

    fn make_buffer(&self, name: GLuint) -> Buffer {
        // An application that replaces the buffers of its vertex arrays may never delete anything after them.
        self.shared.graveyard.collect();
        let buffer = Buffer::new(name, &self.shared.graveyard);
        // The host's object, too, exists only once it has been bound.
        self.with_host_buffer(gl::COPY_WRITE_BUFFER, buffer.host_name(), |_| ());
        buffer
    }

    fn resolve_buffer(&self, which: Which) -> Result<Cow<'_, Buffer>> {
        let buffer = match which {
            Which::Bound(target) => self.buffer_at(target)?.get().map(Cow::Borrowed),
            Which::Named(name) => self.find_buffer(name).map(Cow::Owned),
        };
        buffer.ok_or(Error::InvalidOperation)
    }

    fn host_buffer(&self, which: Which) -> Result<GLuint> {
        Ok(self.resolve_buffer(which)?.host_name())
    }

    /// The host's name for a buffer that a command writes to.
    fn written_buffer(&self, which: Which) -> Result<GLuint> {
        let buffer = self.resolve_buffer(which)?;
        buffer.expose();
        Ok(buffer.host_name())
    }

    /// Runs host calls with a buffer bound, and gives them the target.
    fn with_buffer<T>(&self, which: Which, calls: impl FnOnce(GLenum) -> T) -> Result<T> {
        Ok(self.with_found_buffer(which, self.host_buffer(which)?, calls))
    }

    /// The same, given the host's name for that buffer.
    fn with_found_buffer<T>(&self, which: Which, buffer: GLuint, calls: impl FnOnce(GLenum) -> T) -> T {
        match which {
            Which::Bound(target @ (gl::ARRAY_BUFFER | gl::UNIFORM_BUFFER | gl::COPY_WRITE_BUFFER)) => calls(target),
            // Drivers place and synchronise a buffer by the target that it was filled through.
            Which::Bound(target) if target != gl::ELEMENT_ARRAY_BUFFER && host_has(target) => {
                self.with_host_buffer(target, buffer, calls)
            }
            // The element binding is the vertex array's, and the host's need not be the application's.
            _ => self.with_host_buffer(gl::COPY_WRITE_BUFFER, buffer, calls),
        }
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
            return Some(self.element_binding().name().into());
        }
        let slot = TARGETS.iter().position(|&(_, binding, _)| binding == pname)?;
        Some(self.buffers.bound[slot].name().into())
    }
}

//! The indexed binding points: uniform, storage, atomic counter and transform feedback buffers.

use super::{Buffer, BufferBinding, slot};
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::state::Value;

/// What an indexed binding point holds.
#[derive(Clone, Default, PartialEq)]
pub struct BufferRange {
    pub buffer: BufferBinding,
    pub offset: GLintptr,
    /// None for the whole buffer, however it grows.
    pub size: Option<GLsizeiptr>,
}

impl BufferRange {
    pub fn whole(buffer: BufferBinding) -> Self {
        Self { buffer, offset: 0, size: None }
    }

    pub fn part(buffer: BufferBinding, offset: GLintptr, size: GLsizeiptr) -> Result<Self> {
        if buffer.is_none() {
            return Ok(Self::default());
        }
        ensure(offset >= 0 && size > 0, Error::InvalidValue)?;
        Ok(Self { buffer, offset, size: Some(size) })
    }

    pub fn bind_on_host(&self, target: GLenum, index: GLuint) {
        match self.size {
            Some(size) => gles::BindBufferRange(target, index, self.buffer.host_name(), self.offset, size),
            None => gles::BindBufferBase(target, index, self.buffer.host_name()),
        }
    }
}

/// The points of one target.
struct Points {
    target: GLenum,
    /// The state that gives a point's buffer, start and size.
    queries: [GLenum; 3],
    alignment: GLintptr,
    ranges: Vec<BufferRange>,
    /// For storage buffers, which a draw may put at other points. The host has the others as `ranges` says.
    on_host: Vec<BufferRange>,
}

impl Points {
    fn new(target: GLenum, queries: [GLenum; 3], count: u32, alignment: impl FnOnce() -> GLint) -> Self {
        let ranges = vec![BufferRange::default(); count as usize];
        let alignment = if count == 0 { 1 } else { alignment().max(1) as GLintptr };
        let on_host = if target == gl::SHADER_STORAGE_BUFFER { ranges.clone() } else { Vec::new() };
        Self { target, queries, alignment, ranges, on_host }
    }
}

pub struct IndexedBindings([Points; 3]);

impl IndexedBindings {
    pub fn new() -> Self {
        use gl::*;
        let limits = &host::get().limits;
        let uniform = [UNIFORM_BUFFER_BINDING, UNIFORM_BUFFER_START, UNIFORM_BUFFER_SIZE];
        let storage = [SHADER_STORAGE_BUFFER_BINDING, SHADER_STORAGE_BUFFER_START, SHADER_STORAGE_BUFFER_SIZE];
        let counter = [ATOMIC_COUNTER_BUFFER_BINDING, ATOMIC_COUNTER_BUFFER_START, ATOMIC_COUNTER_BUFFER_SIZE];
        let alignment = |pname| move || gles::integer(pname);
        Self([
            Points::new(UNIFORM_BUFFER, uniform, limits.uniform_buffers, alignment(UNIFORM_BUFFER_OFFSET_ALIGNMENT)),
            Points::new(
                SHADER_STORAGE_BUFFER,
                storage,
                limits.storage_buffers,
                alignment(SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
            ),
            Points::new(ATOMIC_COUNTER_BUFFER, counter, limits.counter_buffers, || 4),
        ])
    }

    fn points(&mut self, target: GLenum) -> Result<&mut Points> {
        self.0.iter_mut().find(|points| points.target == target).ok_or(Error::InvalidEnum)
    }
}

fn put_storage(on_host: &mut [BufferRange], range: &BufferRange, host_index: u32) {
    if let Some(on_host) = on_host.get_mut(host_index as usize).filter(|on_host| *on_host != range) {
        on_host.clone_from(range);
        range.bind_on_host(gl::SHADER_STORAGE_BUFFER, host_index);
    }
}

impl Context {
    pub fn glBindBufferBase(&mut self, target: GLenum, index: GLuint, buffer: GLuint) -> Result {
        self.bind_indexed_and_general(target, index, BufferRange::whole(self.buffer_to_bind(buffer)?))
    }

    pub fn glBindBufferRange(
        &mut self,
        target: GLenum,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        self.bind_indexed_and_general(target, index, BufferRange::part(self.buffer_to_bind(buffer)?, offset, size)?)
    }

    pub unsafe fn glBindBuffersBase(
        &mut self,
        target: GLenum,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
    ) -> Result {
        // SAFETY: the application gives that many names, or none.
        unsafe { self.bind_several_buffers(target, first, count, buffers, |_, buffer| Ok(BufferRange::whole(buffer))) }
    }

    pub unsafe fn glBindBuffersRange(
        &mut self,
        target: GLenum,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        offsets: *const GLintptr,
        sizes: *const GLsizeiptr,
    ) -> Result {
        // SAFETY: the application gives that many of each, or no names.
        unsafe {
            self.bind_several_buffers(target, first, count, buffers, |index, buffer| {
                BufferRange::part(buffer, client::input(offsets, count)?[index], client::input(sizes, count)?[index])
            })
        }
    }

    unsafe fn bind_several_buffers(
        &mut self,
        target: GLenum,
        first: GLuint,
        count: GLsizei,
        buffers: *const GLuint,
        range: impl Fn(usize, BufferBinding) -> Result<BufferRange>,
    ) -> Result {
        let limit = match target {
            gl::TRANSFORM_FEEDBACK_BUFFER => gles::integer(gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS) as u32,
            _ => self.buffers.indexed.points(target)?.ranges.len() as u32,
        };
        // SAFETY: the caller's promise.
        let outcome = unsafe {
            client::bind_each(first, count, limit, buffers, |index, buffer| {
                if buffer == 0 {
                    return self.bind_indexed(target, index, BufferRange::default());
                }
                let buffer = self.buffer_to_attach(buffer)?;
                self.bind_indexed(target, index, range((index - first) as usize, buffer)?)
            })
        };
        gles::BindBuffer(target, self.bound_buffer(target));
        outcome
    }

    fn bind_indexed_and_general(&mut self, target: GLenum, index: GLuint, range: BufferRange) -> Result {
        let slot = slot(target)?;
        let general = range.buffer.clone();
        self.bind_indexed(target, index, range)?;
        self.buffers.bound[slot] = general;
        Ok(())
    }

    fn bind_indexed(&mut self, target: GLenum, index: GLuint, range: BufferRange) -> Result {
        if target == gl::TRANSFORM_FEEDBACK_BUFFER {
            return self.bind_feedback_buffer(index, range);
        }
        let points = self.buffers.indexed.points(target)?;
        ensure((index as usize) < points.ranges.len() && range.offset % points.alignment == 0, Error::InvalidValue)?;
        range.bind_on_host(target, index);
        if let Some(on_host) = points.on_host.get_mut(index as usize) {
            on_host.clone_from(&range);
        }
        points.ranges[index as usize] = range;
        Ok(())
    }

    /// Empties the points that hold a buffer.
    pub(super) fn unbind_indexed(&mut self, buffer: &Buffer) {
        for points in &mut self.buffers.indexed.0 {
            let mut changed_host = false;
            let on_host = if points.on_host.is_empty() { &points.ranges } else { &points.on_host };
            for (index, _) in (0..).zip(on_host).filter(|(_, range)| range.buffer.holds(buffer)) {
                gles::BindBufferBase(points.target, index, 0);
                changed_host = true;
            }
            for range in points.ranges.iter_mut().chain(&mut points.on_host) {
                if range.buffer.holds(buffer) {
                    *range = BufferRange::default();
                }
            }
            // An indexed binding changes the general one too.
            if changed_host && let Ok(slot) = slot(points.target) {
                gles::BindBuffer(points.target, self.buffers.bound[slot].host_name());
            }
        }
    }

    /// Puts the application's storage buffer `index` at the host's `host_index`.
    pub fn prepare_storage_buffer(&mut self, index: u32, host_index: u32) {
        let [_, points, _] = &mut self.buffers.indexed.0;
        let unbound = BufferRange::default();
        put_storage(&mut points.on_host, points.ranges.get(index as usize).unwrap_or(&unbound), host_index);
    }

    pub fn put_storage_on_host(&mut self, range: &BufferRange, host_index: u32) {
        let [_, points, _] = &mut self.buffers.indexed.0;
        put_storage(&mut points.on_host, range, host_index);
    }

    /// Runs `action` with a buffer of ours at one of the host's storage bindings.
    pub fn with_storage_buffer<T>(&mut self, index: u32, buffer: GLuint, action: impl FnOnce(&mut Self) -> T) -> T {
        gles::BindBufferBase(gl::SHADER_STORAGE_BUFFER, index, buffer);
        let value = action(self);
        let [_, points, _] = &self.buffers.indexed.0;
        if let Some(usual) = points.on_host.get(index as usize) {
            usual.bind_on_host(gl::SHADER_STORAGE_BUFFER, index);
        }
        value
    }

    pub fn buffer_indexed_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        let points = self.buffers.indexed.0.iter().find(|points| points.queries.contains(&pname))?;
        let range = points.ranges.get(index as usize).ok_or(Error::InvalidValue);
        Some(range.map(|range| match points.queries {
            [binding, ..] if pname == binding => range.buffer.name().into(),
            [_, start, _] if pname == start => (range.offset as i64).into(),
            _ => (range.size.unwrap_or(0) as i64).into(),
        }))
    }
}

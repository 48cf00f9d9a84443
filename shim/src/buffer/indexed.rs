//! The indexed binding points: uniform, storage, atomic counter and transform feedback buffers.

use super::slot;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::state::Value;

/// What an indexed binding point holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BufferRange {
    pub buffer: GLuint,
    pub offset: GLintptr,
    /// None for the whole buffer, however it grows.
    pub size: Option<GLsizeiptr>,
}

impl BufferRange {
    pub fn whole(buffer: GLuint) -> Self {
        Self { buffer, offset: 0, size: None }
    }

    pub fn part(buffer: GLuint, offset: GLintptr, size: GLsizeiptr) -> Result<Self> {
        if buffer == 0 {
            return Ok(Self::default());
        }
        ensure(offset >= 0 && size > 0, Error::InvalidValue)?;
        Ok(Self { buffer, offset, size: Some(size) })
    }

    pub fn bind_on_host(self, target: GLenum, index: GLuint) {
        match self.size {
            Some(size) => gles::BindBufferRange(target, index, self.buffer, self.offset, size),
            None => gles::BindBufferBase(target, index, self.buffer),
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
    on_host: Vec<BufferRange>,
}

impl Points {
    fn new(target: GLenum, queries: [GLenum; 3], count: u32, alignment: impl FnOnce() -> GLint) -> Self {
        let ranges = vec![BufferRange::default(); count as usize];
        let alignment = if count == 0 { 1 } else { alignment().max(1) as GLintptr };
        Self { target, queries, alignment, on_host: ranges.clone(), ranges }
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

    pub fn forget(&mut self, buffer: GLuint) {
        let ranges = self.0.iter_mut().flat_map(|points| points.ranges.iter_mut().chain(&mut points.on_host));
        ranges.filter(|range| range.buffer == buffer).for_each(|range| *range = BufferRange::default());
    }
}

impl Context {
    pub fn glBindBufferBase(&mut self, target: GLenum, index: GLuint, buffer: GLuint) -> Result {
        self.bind_indexed_and_general(target, index, BufferRange::whole(buffer))
    }

    pub fn glBindBufferRange(
        &mut self,
        target: GLenum,
        index: GLuint,
        buffer: GLuint,
        offset: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        self.bind_indexed_and_general(target, index, BufferRange::part(buffer, offset, size)?)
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
        range: impl Fn(usize, GLuint) -> Result<BufferRange>,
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
                ensure(self.is_buffer(buffer), Error::InvalidOperation)?;
                self.bind_indexed(target, index, range((index - first) as usize, buffer)?)
            })
        };
        gles::BindBuffer(target, self.bound_buffer(target));
        outcome
    }

    fn bind_indexed_and_general(&mut self, target: GLenum, index: GLuint, range: BufferRange) -> Result {
        let slot = slot(target)?;
        self.check_buffer_name(range.buffer)?;
        self.bind_indexed(target, index, range)?;
        self.buffers.bound[slot] = range.buffer;
        Ok(())
    }

    fn bind_indexed(&mut self, target: GLenum, index: GLuint, range: BufferRange) -> Result {
        if target == gl::TRANSFORM_FEEDBACK_BUFFER {
            return self.bind_feedback_buffer(index, range);
        }
        let points = self.buffers.indexed.points(target)?;
        ensure((index as usize) < points.ranges.len() && range.offset % points.alignment == 0, Error::InvalidValue)?;
        points.ranges[index as usize] = range;
        points.on_host[index as usize] = range;
        range.bind_on_host(target, index);
        Ok(())
    }

    /// Puts the application's storage buffer `index` at the host's `host_index`.
    pub fn prepare_storage_buffer(&mut self, index: u32, host_index: u32) {
        let [_, points, _] = &mut self.buffers.indexed.0;
        let range = points.ranges.get(index as usize).copied().unwrap_or_default();
        if let Some(on_host) = points.on_host.get_mut(host_index as usize).filter(|on_host| **on_host != range) {
            *on_host = range;
            range.bind_on_host(gl::SHADER_STORAGE_BUFFER, host_index);
        }
    }

    /// Runs host calls with a buffer of ours at the host's storage binding 0.
    pub fn with_storage_buffer(&self, buffer: GLuint, calls: impl FnOnce()) -> Result {
        let [_, points, _] = &self.buffers.indexed.0;
        error::checked(|| {
            gles::BindBufferBase(gl::SHADER_STORAGE_BUFFER, 0, buffer);
            calls();
            points.on_host[0].bind_on_host(gl::SHADER_STORAGE_BUFFER, 0);
        })
    }

    pub fn buffer_indexed_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        let points = self.buffers.indexed.0.iter().find(|points| points.queries.contains(&pname))?;
        let range = points.ranges.get(index as usize).ok_or(Error::InvalidValue);
        Some(range.map(|range| match points.queries {
            [binding, ..] if pname == binding => range.buffer.into(),
            [_, start, _] if pname == start => (range.offset as i64).into(),
            _ => (range.size.unwrap_or(0) as i64).into(),
        }))
    }
}

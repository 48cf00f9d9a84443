//! Filling, copying, clearing and reading buffers.

use super::Which;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::Format;
use crate::forms::both_forms;
use crate::gl::{self, types::*};
use crate::host::{Temporary, gles};
use crate::pixels::{Layout, Pixels, allocate};

/// The most that a clear uploads; it copies that as often as needed.
const CLEAR_PATTERN_BYTES: usize = 1 << 20;

both_forms! {
    fn glBufferData, fn glNamedBufferData(size: GLsizeiptr, data: *const c_void, usage: GLenum)
        = |context, which| context.with_buffer(which, |target| gles::BufferData(target, size, data, usage));
    fn glBufferSubData, fn glNamedBufferSubData(offset: GLintptr, size: GLsizeiptr, data: *const c_void)
        = |context, which| {
            let write = |target| gles::BufferSubData(target, offset, size, data);
            context.with_found_buffer(which, context.written_buffer(which)?, write);
            Ok(())
        };
    fn glGetBufferSubData, fn glGetNamedBufferSubData(offset: GLintptr, size: GLsizeiptr, data: *mut c_void)
        = |context, which| {
            let buffer = context.host_buffer(which)?;
            context.read_buffer(buffer, client::size(offset)?, client::output(data.cast(), size)?)
        };
    fn glClearBufferData, fn glClearNamedBufferData(internal: GLenum, format: GLenum, ty: GLenum, data: *const c_void)
        = |context, which| {
            let buffer = context.buffer_to_clear(which)?;
            let texel = context.clear_texel(internal, format, ty, data)?;
            context.fill_buffer(buffer, 0, context.buffer_size(buffer)?, &texel)
        };
    fn glClearBufferSubData, fn glClearNamedBufferSubData(
        internal: GLenum, offset: GLintptr, size: GLsizeiptr, format: GLenum, ty: GLenum, data: *const c_void,
    ) = |context, which| {
        let buffer = context.buffer_to_clear(which)?;
        let texel = context.clear_texel(internal, format, ty, data)?;
        context.fill_buffer(buffer, client::size(offset)?, client::size(size)?, &texel)
    };
}

impl Context {
    pub fn glCopyBufferSubData(
        &mut self,
        read: GLenum,
        write: GLenum,
        from: GLintptr,
        to: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        let (read, write) = (self.host_buffer(Which::Bound(read))?, self.written_buffer(Which::Bound(write))?);
        self.copy_buffer(read, write, from, to, size);
        Ok(())
    }

    pub fn glCopyNamedBufferSubData(
        &mut self,
        read: GLuint,
        write: GLuint,
        from: GLintptr,
        to: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        let (read, write) = (self.host_buffer(Which::Named(read))?, self.written_buffer(Which::Named(write))?);
        self.copy_buffer(read, write, from, to, size);
        Ok(())
    }

    /// Invalidation is a hint, which ES cannot be given.
    pub fn glInvalidateBufferSubData(&mut self, buffer: GLuint, offset: GLintptr, length: GLsizeiptr) -> Result {
        let buffer = self.find_buffer(buffer).ok_or(Error::InvalidValue)?.host_name();
        self.check_buffer_range(buffer, client::size(offset)?, client::size(length)?)
    }

    pub fn glInvalidateBufferData(&mut self, buffer: GLuint) -> Result {
        let buffer = self.find_buffer(buffer).ok_or(Error::InvalidValue)?.host_name();
        self.check_buffer_range(buffer, 0, self.buffer_size(buffer)?)
    }

    pub fn buffer_size(&self, buffer: GLuint) -> Result<usize> {
        ensure(buffer != 0, Error::InvalidOperation)?;
        Ok(self.host_buffer_parameter(buffer, gl::BUFFER_SIZE) as usize)
    }

    /// Reads part of a buffer, whatever its storage flags. This waits for the GPU.
    pub fn read_buffer(&mut self, buffer: GLuint, offset: usize, bytes: &mut [u8]) -> Result {
        self.check_buffer_range(buffer, offset, bytes.len())?;
        if bytes.is_empty() {
            return Ok(());
        }
        tracing::debug!("reading {} bytes of a buffer back, which waits for the GPU", bytes.len());
        // The application's buffer may be mapped, or not mappable.
        let size = bytes.len() as GLsizeiptr;
        let staging = self.staging_buffer(std::ptr::null(), bytes.len(), gl::STREAM_READ)?;
        error::checked(|| self.copy_buffer(buffer, staging.name, offset as GLintptr, 0, size))?;
        self.with_host_buffer(gl::COPY_READ_BUFFER, staging.name, |target| {
            let map = gles::MapBufferRange(target, 0, size, gl::MAP_READ_BIT);
            // SAFETY: the map is null or as long as we asked.
            bytes.copy_from_slice(unsafe { client::input(map.cast(), size) }.map_err(|_| Error::OutOfMemory)?);
            gles::UnmapBuffer(target);
            Ok(())
        })
    }

    /// Writes part of a buffer, whatever its storage flags.
    pub fn write_buffer(&mut self, buffer: GLuint, offset: usize, bytes: &[u8]) -> Result {
        let staging = self.staging_buffer(bytes.as_ptr(), bytes.len(), gl::STREAM_COPY)?;
        error::checked(|| self.copy_buffer(staging.name, buffer, 0, offset as GLintptr, bytes.len() as GLsizeiptr))
    }

    /// A buffer of ours with room for `size` bytes.
    pub fn scratch_buffer(&self, size: usize) -> Result<Temporary> {
        self.staging_buffer(std::ptr::null(), size, gl::STREAM_COPY)
    }

    fn staging_buffer(&self, data: *const u8, size: usize, usage: GLenum) -> Result<Temporary> {
        let staging = Temporary::buffer();
        self.with_host_buffer(gl::COPY_READ_BUFFER, staging.name, |target| {
            // SAFETY: the callers in this file pass null, or a slice and its length.
            error::checked(|| unsafe { gles::BufferData(target, size as GLsizeiptr, data.cast(), usage) })
        })?;
        Ok(staging)
    }

    pub fn copy_buffer(&self, read: GLuint, write: GLuint, from: GLintptr, to: GLintptr, size: GLsizeiptr) {
        self.with_host_buffer(gl::COPY_READ_BUFFER, read, |read| {
            self.with_host_buffer(gl::COPY_WRITE_BUFFER, write, |write| {
                gles::CopyBufferSubData(read, write, from, to, size)
            });
        });
    }

    /// Checks that a range is inside a buffer, and that no part of it is mapped unless persistently.
    fn check_buffer_range(&self, buffer: GLuint, offset: usize, size: usize) -> Result {
        let end = offset.saturating_add(size);
        ensure(end <= self.buffer_size(buffer)?, Error::InvalidValue)?;
        let parameter = |pname| self.host_buffer_parameter(buffer, pname) as usize;
        if parameter(gl::BUFFER_MAPPED) == 0 || parameter(gl::BUFFER_ACCESS_FLAGS) as u32 & gl::MAP_PERSISTENT_BIT != 0
        {
            return Ok(());
        }
        let map_start = parameter(gl::BUFFER_MAP_OFFSET);
        ensure(end <= map_start || map_start + parameter(gl::BUFFER_MAP_LENGTH) <= offset, Error::InvalidOperation)
    }

    fn buffer_to_clear(&self, which: Which) -> Result<GLuint> {
        if let Which::Bound(target) = which {
            ensure(!self.buffer_at(target)?.is_none(), Error::InvalidValue)?;
        }
        self.written_buffer(which)
    }

    /// One texel of a clear, in the buffer's format.
    unsafe fn clear_texel(&self, internal: GLenum, format: GLenum, ty: GLenum, data: *const c_void) -> Result<Vec<u8>> {
        let target = self.buffer_texture_format(internal)?;
        let layout = Layout::new(format, ty).map_err(|_| Error::InvalidValue)?;
        ensure(layout.class.is_color(), Error::InvalidValue)?;
        ensure(layout.class == target.class(), Error::InvalidOperation)?;
        if data.is_null() {
            return allocate(target.natural.bytes());
        }
        // SAFETY: the application gives one pixel.
        let pixel = unsafe { client::input(data.cast::<u8>(), layout.bytes())? };
        Pixels::new(layout, pixel.to_vec()).convert(target.natural)
    }

    /// A format that the texels of a buffer may have.
    pub fn buffer_texture_format(&self, internal: GLenum) -> Result<Format> {
        let allowed = |format: &Format| format.fits_buffers() && !(self.is_core() && format.base.is_legacy());
        Format::of(internal).filter(allowed).ok_or(Error::InvalidEnum)
    }

    fn fill_buffer(&mut self, buffer: GLuint, offset: usize, size: usize, texel: &[u8]) -> Result {
        ensure(offset.is_multiple_of(texel.len()) && size.is_multiple_of(texel.len()), Error::InvalidValue)?;
        self.check_buffer_range(buffer, offset, size)?;
        if size == 0 {
            return Ok(());
        }
        let pattern = texel.repeat(size.min(CLEAR_PATTERN_BYTES) / texel.len());
        let staging = self.staging_buffer(pattern.as_ptr(), pattern.len(), gl::STREAM_COPY)?;
        let pieces = (offset..offset + size).step_by(pattern.len());
        let mut pieces =
            pieces.map(|start| (start as GLintptr, pattern.len().min(offset + size - start) as GLsizeiptr));
        pieces.try_for_each(|(start, length)| {
            // SAFETY: the piece is no longer than the pattern.
            let write = |target| unsafe { gles::BufferSubData(target, start, length, pattern.as_ptr().cast()) };
            // ES copies to no mapped buffer, but writes to the parts of one that are not mapped.
            error::attempt(|| self.copy_buffer(staging.name, buffer, 0, start, length))
                .or_else(|_| error::checked(|| self.with_host_buffer(gl::COPY_WRITE_BUFFER, buffer, write)))
        })
    }
}

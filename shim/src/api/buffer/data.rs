//! Writing, copying, clearing and reading buffers.

use std::ops::Range;

use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::Access;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;
use crate::pixels::{Layout, Pixels, allocate};
use crate::state::buffer::{Buffer, Map};
use crate::state::format::Format;

both_forms! {
    fn glBufferSubData, fn glNamedBufferSubData(offset: GLintptr, size: GLsizeiptr, data: *const c_void)
    = |context, which| {
        let buffer = context.select_buffer(which)?;
        let range = unmapped_range(&buffer, offset, size)?;
        ensure(buffer.store().fixed.is_none_or(|flags| flags.contains(Access::DYNAMIC_STORAGE)), Error::InvalidOperation)?;
        if !range.is_empty() && !data.is_null() {
            buffer.expose();
            context.renderer.backend.write_buffer(buffer.id(), range.start, client::input(data.cast(), size)?);
        }
        Ok(())
    };

    fn glGetBufferSubData, fn glGetNamedBufferSubData(offset: GLintptr, size: GLsizeiptr, data: *mut c_void)
    = |context, which| {
        let buffer = context.select_buffer(which)?;
        let range = unmapped_range(&buffer, offset, size)?;
        buffer.check_unmapped()?;
        if !range.is_empty() {
            context.renderer.backend.read_buffer(buffer.id(), range.start, client::output(data.cast(), size)?)?;
        }
        Ok(())
    };

    fn glClearBufferData, fn glClearNamedBufferData(internal: GLenum, format: GLenum, ty: GLenum, data: *const c_void)
    = |context, which| {
        let buffer = context.buffer_to_clear(which)?;
        let texel = context.clear_texel(internal, format, ty, data)?;
        context.fill_buffer(&buffer, 0, buffer.size() as GLsizeiptr, &texel)
    };

    fn glClearBufferSubData, fn glClearNamedBufferSubData(
        internal: GLenum, offset: GLintptr, size: GLsizeiptr, format: GLenum, ty: GLenum, data: *const c_void,
    ) = |context, which| {
        let buffer = context.buffer_to_clear(which)?;
        let texel = context.clear_texel(internal, format, ty, data)?;
        context.fill_buffer(&buffer, offset, size, &texel)
    };
}

/// A range that is inside a buffer, and of which no part is mapped unless persistently.
fn unmapped_range(buffer: &Buffer, offset: GLintptr, size: GLsizeiptr) -> Result<Range<usize>> {
    let (offset, size) = (client::size(offset)?, client::size(size)?);
    ensure(buffer.contains(offset, size), Error::InvalidValue)?;
    let is_apart = |map: Map| offset + size <= map.offset || map.offset + map.length <= offset;
    ensure(buffer.store().exclusive_map().is_none_or(is_apart), Error::InvalidOperation)?;
    Ok(offset..offset + size)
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
        self.copy_buffer((Which::Bound(read), from), (Which::Bound(write), to), size)
    }

    pub fn glCopyNamedBufferSubData(
        &mut self,
        read: GLuint,
        write: GLuint,
        from: GLintptr,
        to: GLintptr,
        size: GLsizeiptr,
    ) -> Result {
        self.copy_buffer((Which::Named(read), from), (Which::Named(write), to), size)
    }

    fn copy_buffer(
        &mut self,
        (read, from): (Which, GLintptr),
        (write, to): (Which, GLintptr),
        size: GLsizeiptr,
    ) -> Result {
        let (read, write) = (self.select_buffer(read)?, self.select_buffer(write)?);
        read.check_unmapped().and(write.check_unmapped())?;
        let (from, to) = (unmapped_range(&read, from, size)?, unmapped_range(&write, to, size)?);
        ensure(read != write || from.end <= to.start || to.end <= from.start, Error::InvalidValue)?;
        if !from.is_empty() {
            write.expose();
            self.renderer.backend.copy_buffer((read.id(), from.start), (write.id(), to.start), from.len());
        }
        Ok(())
    }

    /// Invalidation is a hint, which is not passed on.
    pub fn glInvalidateBufferSubData(&mut self, buffer: GLuint, offset: GLintptr, length: GLsizeiptr) -> Result {
        unmapped_range(&self.find_buffer(buffer).ok_or(Error::InvalidValue)?, offset, length).map(drop)
    }

    pub fn glInvalidateBufferData(&mut self, buffer: GLuint) -> Result {
        self.find_buffer(buffer).ok_or(Error::InvalidValue)?.check_unmapped()
    }

    fn buffer_to_clear(&self, which: Which) -> Result<Buffer> {
        self.select_buffer(which).map_err(|error| match (which, error) {
            (Which::Bound(_), Error::InvalidOperation) => Error::InvalidValue,
            _ => error,
        })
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
    pub(in crate::api) fn buffer_texture_format(&self, internal: GLenum) -> Result<Format> {
        let allowed = |format: &Format| format.fits_buffers() && !(self.is_core() && format.base.is_legacy());
        Format::of(internal).filter(allowed).ok_or(Error::InvalidEnum)
    }

    fn fill_buffer(&mut self, buffer: &Buffer, offset: GLintptr, size: GLsizeiptr, texel: &[u8]) -> Result {
        let range = unmapped_range(buffer, offset, size)?;
        ensure(
            range.start.is_multiple_of(texel.len()) && range.len().is_multiple_of(texel.len()),
            Error::InvalidValue,
        )?;
        if range.is_empty() {
            return Ok(());
        }
        buffer.expose();
        self.renderer.fill_buffer(buffer, range.start, range.len(), texel)
    }
}

//! Mapping buffers.

use std::sync::atomic::Ordering;

use super::storage::REPLACEABLE_ACCESS;
use crate::api::Context;
use crate::api::forms::both_forms;
use crate::backend::{Access, ImageUse};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::buffer::{Buffer, Map};

both_forms! {
    fn glMapBuffer, fn glMapNamedBuffer(access: GLenum) -> *mut c_void = |context, which| {
        let access = match ImageUse::from_gl(access)? {
            ImageUse::Read => Access::READ,
            ImageUse::Write => Access::WRITE,
            ImageUse::ReadAndWrite => Access::READ | Access::WRITE,
        };
        let buffer = context.select_buffer(which)?;
        context.map(&buffer, 0, buffer.size(), access)
    };

    fn glMapBufferRange, fn glMapNamedBufferRange(offset: GLintptr, length: GLsizeiptr, bits: GLbitfield) -> *mut c_void
    = |context, which| {
        let buffer = context.select_buffer(which)?;
        context.map(&buffer, client::size(offset)?, client::size(length)?, map_access(bits)?)
    };

    fn glFlushMappedBufferRange, fn glFlushMappedNamedBufferRange(offset: GLintptr, length: GLsizeiptr)
    = |context, which| context.flush_map(&context.select_buffer(which)?, client::size(offset)?, client::size(length)?);

    fn glUnmapBuffer, fn glUnmapNamedBuffer() -> GLboolean
    = |context, which| context.unmap(&context.select_buffer(which)?).map(GLboolean::from).ok_or(Error::InvalidOperation);

    fn glGetBufferPointerv, fn glGetNamedBufferPointerv(pname: GLenum, pointer: *mut *mut c_void) = |context, which| {
        ensure(pname == gl::BUFFER_MAP_POINTER, Error::InvalidEnum)?;
        let address = context.select_buffer(which)?.store().map.map_or(0, |map| map.address);
        client::store(pointer, address as *mut c_void);
        Ok(())
    };
}

fn map_access(bits: GLbitfield) -> Result<Access> {
    let is_for_maps = |access: &Access| !access.intersects(Access::DYNAMIC_STORAGE | Access::CLIENT_STORAGE);
    let access = Access::from_bits(bits).filter(is_for_maps).ok_or(Error::InvalidValue)?;
    let makes_sense = match (access.contains(Access::READ), access.contains(Access::WRITE)) {
        (false, writes) => writes,
        (true, true) => !access.intersects(Access::ONLY_FOR_WRITING),
        (true, false) => !access.intersects(Access::ONLY_FOR_WRITING | Access::FLUSH_EXPLICIT),
    };
    ensure(makes_sense, Error::InvalidOperation).map(|()| access)
}

impl Context {
    fn map(&mut self, buffer: &Buffer, offset: usize, length: usize, access: Access) -> Result<*mut c_void> {
        let mut store = buffer.store();
        let needed = access & (Access::READ | Access::WRITE | Access::PERSISTENT | Access::COHERENT);
        ensure(length > 0 && store.fixed.unwrap_or(REPLACEABLE_ACCESS).contains(needed), Error::InvalidOperation)?;
        ensure(buffer.contains(offset, length), Error::InvalidValue)?;
        ensure(store.map.is_none(), Error::InvalidOperation)?;
        let address = self.renderer.backend.map_buffer(buffer.id(), offset..offset + length, access)?.as_ptr();
        store.map = Some(Map { offset, length, address: address as usize, access });
        if store.exclusive_map().is_some() {
            self.state.shared.mapped_buffers.fetch_add(1, Ordering::Relaxed);
        }
        Ok(address.cast())
    }

    fn flush_map(&mut self, buffer: &Buffer, offset: usize, length: usize) -> Result {
        let map = buffer
            .store()
            .map
            .filter(|map| map.access.contains(Access::FLUSH_EXPLICIT))
            .ok_or(Error::InvalidOperation)?;
        ensure(offset.saturating_add(length) <= map.length, Error::InvalidValue)?;
        self.renderer.backend.flush_map(buffer.id(), offset..offset + length);
        Ok(())
    }

    /// Whether the contents survived, if it was mapped.
    pub(super) fn unmap(&mut self, buffer: &Buffer) -> Option<bool> {
        let mut store = buffer.store();
        if store.exclusive_map().is_some() {
            self.state.shared.mapped_buffers.fetch_sub(1, Ordering::Relaxed);
        }
        store.map.take().map(|_| self.renderer.backend.unmap_buffer(buffer.id()))
    }
}

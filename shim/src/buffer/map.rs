//! Buffer storage, mapping and parameters.
//!
//! Persistent maps are always coherent on the host, because some games never flush theirs. They can always be
//! read too, which spares indirect draws from waiting for the GPU.

use super::Which;
use super::object::Map;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::forms::both_forms;
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::state::Value;

both_forms! {
    fn glBufferStorage, fn glNamedBufferStorage(size: GLsizeiptr, data: *const c_void, flags: GLbitfield)
        = |context, which| {
            let allocate = |target| error::checked(|| gles::BufferStorage(target, size, data, for_host(flags)));
            context.with_buffer(which, allocate)??;
            context.resolve_buffer(which)?.flags().storage = Some(flags);
            Ok(())
        };
    fn glMapBuffer, fn glMapNamedBuffer(access: GLenum) -> *mut c_void
        = |context, which| context.map_whole_buffer(which, access);
    fn glMapBufferRange, fn glMapNamedBufferRange(offset: GLintptr, length: GLsizeiptr, access: GLbitfield) -> *mut c_void
        = |context, which| context.map_buffer(which, offset, length, access);
    fn glFlushMappedBufferRange, fn glFlushMappedNamedBufferRange(offset: GLintptr, length: GLsizeiptr)
        = |context, which| context.with_buffer(which, |target| gles::FlushMappedBufferRange(target, offset, length));
    fn glUnmapBuffer, fn glUnmapNamedBuffer() -> GLboolean
        = |context, which| {
            context.resolve_buffer(which)?.flags().persistent_map = None;
            context.with_buffer(which, gles::UnmapBuffer)
        };
    fn glGetBufferPointerv, fn glGetNamedBufferPointerv(pname: GLenum, pointer: *mut *mut c_void)
        = |context, which| context.with_buffer(which, |target| gles::GetBufferPointerv(target, pname, pointer));
    fn glGetBufferParameteriv, fn glGetNamedBufferParameteriv(pname: GLenum, data: *mut GLint)
        = |context, which| context.buffer_parameter(which, pname).map(|value| value.store(data));
    fn glGetBufferParameteri64v, fn glGetNamedBufferParameteri64v(pname: GLenum, data: *mut GLint64)
        = |context, which| context.buffer_parameter(which, pname).map(|value| value.store(data));
}

/// The flags of storage, or the access of a map.
fn for_host(flags: GLbitfield) -> GLbitfield {
    const ONLY_FOR_WRITING: GLbitfield =
        gl::MAP_INVALIDATE_RANGE_BIT | gl::MAP_INVALIDATE_BUFFER_BIT | gl::MAP_UNSYNCHRONIZED_BIT;
    match flags & (gl::MAP_PERSISTENT_BIT | gl::MAP_READ_BIT | gl::MAP_WRITE_BIT) {
        kind if kind == gl::MAP_PERSISTENT_BIT | gl::MAP_WRITE_BIT => {
            flags & !ONLY_FOR_WRITING | gl::MAP_READ_BIT | gl::MAP_COHERENT_BIT
        }
        kind if kind & gl::MAP_PERSISTENT_BIT != 0 => flags | gl::MAP_COHERENT_BIT,
        _ => flags,
    }
}

impl Context {
    fn map_whole_buffer(&self, which: Which, access: GLenum) -> Result<*mut c_void> {
        let flags = match access {
            gl::READ_ONLY => gl::MAP_READ_BIT,
            gl::WRITE_ONLY => gl::MAP_WRITE_BIT,
            gl::READ_WRITE => gl::MAP_READ_BIT | gl::MAP_WRITE_BIT,
            _ => return Err(Error::InvalidEnum),
        };
        self.map_buffer(which, 0, self.buffer_size(self.host_buffer(which)?)? as GLsizeiptr, flags)
    }

    fn map_buffer(
        &self,
        which: Which,
        offset: GLintptr,
        length: GLsizeiptr,
        access: GLbitfield,
    ) -> Result<*mut c_void> {
        let buffer = self.resolve_buffer(which)?;
        let is_readable = buffer.flags().storage.is_none_or(|flags| flags & gl::MAP_READ_BIT != 0);
        ensure(is_readable || access & gl::MAP_READ_BIT == 0, Error::InvalidOperation)?;
        let map = self.with_buffer(which, |target| gles::MapBufferRange(target, offset, length, for_host(access)))?;
        if !map.is_null() {
            let range = Map { offset: offset as usize, length: length as usize, address: map as usize };
            let mut flags = buffer.flags();
            (flags.access, flags.persistent_map) = (access, (access & gl::MAP_PERSISTENT_BIT != 0).then_some(range));
        }
        Ok(map)
    }

    fn buffer_parameter(&self, which: Which, pname: GLenum) -> Result<Value> {
        let buffer = self.resolve_buffer(which)?;
        let (name, flags) = (buffer.host_name(), *buffer.flags());
        let access = if self.host_buffer_parameter(name, gl::BUFFER_MAPPED) != 0 { flags.access } else { 0 };
        let mutable_flags = gl::MAP_READ_BIT | gl::MAP_WRITE_BIT | gl::DYNAMIC_STORAGE_BIT;
        Ok(match pname {
            gl::BUFFER_ACCESS_FLAGS => access.into(),
            gl::BUFFER_ACCESS => match access & (gl::MAP_READ_BIT | gl::MAP_WRITE_BIT) {
                gl::MAP_READ_BIT => gl::READ_ONLY.into(),
                gl::MAP_WRITE_BIT => gl::WRITE_ONLY.into(),
                _ => gl::READ_WRITE.into(),
            },
            gl::BUFFER_IMMUTABLE_STORAGE => flags.storage.is_some().into(),
            gl::BUFFER_STORAGE_FLAGS => flags.storage.unwrap_or(mutable_flags).into(),
            _ => error::checked(|| self.host_buffer_parameter(name, pname))?.into(),
        })
    }

    pub(super) fn host_buffer_parameter(&self, buffer: GLuint, pname: GLenum) -> GLint64 {
        let mut value = 0;
        // SAFETY: every buffer parameter is one value.
        self.with_host_buffer(gl::COPY_READ_BUFFER, buffer, |target| unsafe {
            gles::GetBufferParameteri64v(target, pname, &mut value)
        });
        value
    }
}

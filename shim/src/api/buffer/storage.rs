//! Giving a buffer storage, and asking about it.

use crate::api::forms::{Which, both_forms};
use crate::api::{Context, require};
use crate::backend::{Abilities, Access, Allocation, Lifetime, Role, Usage};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::buffer::{Buffer, Store};

/// What `glBufferData` allows.
pub const REPLACEABLE_ACCESS: Access = Access::READ.union(Access::WRITE).union(Access::DYNAMIC_STORAGE);

both_forms! {
    fn glBufferData, fn glNamedBufferData(size: GLsizeiptr, data: *const c_void, usage: GLenum) = |context, which| {
        let (buffer, size) = (context.select_buffer(which)?, client::size(size)?);
        context.allocate(which, &buffer, Lifetime::Replaceable(Usage::from_gl(usage)?), size, data)
    };

    fn glBufferStorage, fn glNamedBufferStorage(size: GLsizeiptr, data: *const c_void, flags: GLbitfield)
    = |context, which| {
        let buffer = context.select_buffer(which)?;
        ensure(size > 0, Error::InvalidValue)?;
        context.allocate(which, &buffer, Lifetime::Final(storage_flags(flags)?), size as usize, data)
    };

    fn glGetBufferParameteriv, fn glGetNamedBufferParameteriv(pname: GLenum, data: *mut GLint)
    = |context, which| parameter(&context.select_buffer(which)?, pname).map(|value| value.store(data));

    fn glGetBufferParameteri64v, fn glGetNamedBufferParameteri64v(pname: GLenum, data: *mut GLint64)
    = |context, which| parameter(&context.select_buffer(which)?, pname).map(|value| value.store(data));
}

fn storage_flags(bits: GLbitfield) -> Result<Access> {
    require(Abilities::BUFFER_STORAGE, "immutable buffer storage")?;
    let flags = Access::from_bits_retain(bits);
    let is_known =
        (REPLACEABLE_ACCESS | Access::PERSISTENT | Access::COHERENT | Access::CLIENT_STORAGE).contains(flags);
    let is_mapped = flags.intersects(Access::READ | Access::WRITE) || !flags.contains(Access::PERSISTENT);
    let is_persistent = flags.contains(Access::PERSISTENT) || !flags.contains(Access::COHERENT);
    ensure(is_known && is_mapped && is_persistent, Error::InvalidValue).map(|()| flags)
}

fn role(which: Which) -> Role {
    match which {
        Which::Bound(gl::ARRAY_BUFFER) => Role::Vertices,
        Which::Bound(gl::UNIFORM_BUFFER) => Role::Uniforms,
        Which::Bound(gl::SHADER_STORAGE_BUFFER | gl::ATOMIC_COUNTER_BUFFER) => Role::Storage,
        Which::Bound(gl::TEXTURE_BUFFER) => Role::Texels,
        Which::Bound(gl::PIXEL_UNPACK_BUFFER) => Role::Upload,
        Which::Bound(gl::PIXEL_PACK_BUFFER) => Role::Download,
        _ => Role::Other,
    }
}

fn parameter(buffer: &Buffer, pname: GLenum) -> Result<Value> {
    let Store { usage, fixed, map } = *buffer.store();
    let access = map.map_or(Access::empty(), |map| map.access);
    Ok(match pname {
        gl::BUFFER_SIZE => (buffer.size() as i64).into(),
        gl::BUFFER_USAGE => usage.gl().into(),
        gl::BUFFER_IMMUTABLE_STORAGE => fixed.is_some().into(),
        gl::BUFFER_STORAGE_FLAGS => fixed.unwrap_or(REPLACEABLE_ACCESS).bits().into(),
        gl::BUFFER_MAPPED => map.is_some().into(),
        gl::BUFFER_MAP_OFFSET => map.map_or(0, |map| map.offset as i64).into(),
        gl::BUFFER_MAP_LENGTH => map.map_or(0, |map| map.length as i64).into(),
        gl::BUFFER_ACCESS_FLAGS => access.bits().into(),
        gl::BUFFER_ACCESS => match access & (Access::READ | Access::WRITE) {
            Access::READ => gl::READ_ONLY.into(),
            Access::WRITE => gl::WRITE_ONLY.into(),
            _ => gl::READ_WRITE.into(),
        },
        _ => return Err(Error::InvalidEnum),
    })
}

impl Context {
    /// # Safety
    /// `data` is null or has that size.
    unsafe fn allocate(
        &mut self,
        which: Which,
        buffer: &Buffer,
        lifetime: Lifetime,
        size: usize,
        data: *const c_void,
    ) -> Result {
        ensure(buffer.store().fixed.is_none(), Error::InvalidOperation)?;
        self.unmap(buffer);
        // SAFETY: the caller's promise.
        let contents = (!data.is_null()).then(|| unsafe { client::input(data.cast(), size) }).transpose()?;
        let outcome = self.renderer.backend.allocate_buffer(
            buffer.id(),
            Allocation { size, lifetime, role: role(which) },
            contents,
        );
        buffer.set_size(outcome.map_or(0, |()| size));
        outcome?;
        *buffer.store() = match lifetime {
            Lifetime::Replaceable(usage) => Store { usage, fixed: None, map: None },
            Lifetime::Final(flags) => Store { usage: Usage::DynamicDraw, fixed: Some(flags), map: None },
        };
        Ok(())
    }
}

//! Buffers. Each operation binds its own, which is also how a context comes to see what another has written.

use std::ops::Range;
use std::ptr::{NonNull, null};

use super::check::attempt;
use super::features::{Features, has};
use super::names::{HostName, handle};
use super::{Gles, host};
use crate::backend::{Access, Allocation, BufferId, Buffers, Fault, Lifetime, Outcome, Role, Usage};
use crate::gl::{self, types::*};

/// Asking whether an allocation succeeded stalls a threaded driver, and games make small ones for every draw.
const LEAST_DOUBTFUL_BYTES: usize = 16 << 20;

const EDITED: GLenum = gl::COPY_WRITE_BUFFER;

/// The flags of storage, or the access of a map.
fn widened(access: Access) -> Access {
    match access.contains(Access::PERSISTENT) {
        true => access.difference(Access::ONLY_FOR_WRITING) | Access::READ | Access::COHERENT,
        false => access,
    }
}

fn bind(buffer: BufferId) {
    host::BindBuffer(EDITED, buffer.name());
}

impl Buffers for Gles {
    fn create_buffer(&mut self) -> BufferId {
        let buffer = BufferId(handle(host::generate(host::GenBuffers), 0));
        // The host's object exists only once it has been bound.
        bind(buffer);
        buffer
    }

    fn allocate_buffer(&mut self, buffer: BufferId, allocation: Allocation, contents: Option<&[u8]>) -> Outcome {
        let Allocation { size, lifetime, role } = allocation;
        assert!(contents.is_none_or(|bytes| bytes.len() == size));
        // Mesa's llvmpipe waits for the shaders that use a buffer only if this target said that they might.
        let target = match role {
            Role::Vertices => gl::ARRAY_BUFFER,
            Role::Uniforms => gl::UNIFORM_BUFFER,
            Role::Storage => gl::SHADER_STORAGE_BUFFER,
            Role::Texels if has(Features::TEXTURE_BUFFER) => gl::TEXTURE_BUFFER,
            Role::Upload => gl::PIXEL_UNPACK_BUFFER,
            Role::Download => gl::PIXEL_PACK_BUFFER,
            Role::Texels | Role::Other => EDITED,
        };
        let (length, data) = (size as GLsizeiptr, contents.map_or(null(), |bytes| bytes.as_ptr().cast()));
        // SAFETY: the data is null, or has that length.
        let allocate = || unsafe {
            match lifetime {
                Lifetime::Replaceable(usage) => host::BufferData(target, length, data, usage.gl()),
                Lifetime::Final(access) => {
                    host::BufferStorage(target, length, data, (widened(access) | Access::DYNAMIC_STORAGE).bits());
                }
            }
        };
        host::BindBuffer(target, buffer.name());
        let outcome = if size < LEAST_DOUBTFUL_BYTES {
            allocate();
            Ok(())
        } else {
            attempt(allocate).map_err(|_| Fault::OutOfMemory)
        };
        if matches!(role, Role::Upload | Role::Download) {
            host::BindBuffer(target, 0);
        }
        outcome
    }

    fn write_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]) {
        bind(buffer);
        // SAFETY: the length is the slice's.
        unsafe { host::BufferSubData(EDITED, offset as GLintptr, bytes.len() as GLsizeiptr, bytes.as_ptr().cast()) };
    }

    /// The buffer may be mapped, or not mappable, so a copy is read.
    fn read_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &mut [u8]) -> Outcome {
        tracing::debug!("reading {} bytes of a buffer back, which waits for the GPU", bytes.len());
        let (copy, size) = (self.create_buffer(), bytes.len());
        let allocation = Allocation { size, lifetime: Lifetime::Replaceable(Usage::StreamRead), role: Role::Other };
        let outcome = self.allocate_buffer(copy, allocation, None).and_then(|()| {
            self.copy_buffer((buffer, offset), (copy, 0), size);
            let map = self.map_buffer(copy, 0..size, Access::READ)?;
            // SAFETY: the map has that many bytes.
            bytes.copy_from_slice(unsafe { std::slice::from_raw_parts(map.as_ptr(), size) });
            self.unmap_buffer(copy);
            Ok(())
        });
        host::delete(host::DeleteBuffers, copy.name());
        outcome
    }

    fn copy_buffer(&mut self, from: (BufferId, usize), to: (BufferId, usize), size: usize) {
        host::BindBuffer(gl::COPY_READ_BUFFER, from.0.name());
        bind(to.0);
        host::CopyBufferSubData(gl::COPY_READ_BUFFER, EDITED, from.1 as GLintptr, to.1 as GLintptr, size as GLsizeiptr);
    }

    fn map_buffer(&mut self, buffer: BufferId, range: Range<usize>, access: Access) -> Outcome<NonNull<u8>> {
        bind(buffer);
        let map =
            host::MapBufferRange(EDITED, range.start as GLintptr, range.len() as GLsizeiptr, widened(access).bits());
        NonNull::new(map.cast()).ok_or(Fault::OutOfMemory)
    }

    fn flush_map(&mut self, buffer: BufferId, range: Range<usize>) {
        bind(buffer);
        host::FlushMappedBufferRange(EDITED, range.start as GLintptr, range.len() as GLsizeiptr);
    }

    fn unmap_buffer(&mut self, buffer: BufferId) -> bool {
        bind(buffer);
        host::UnmapBuffer(EDITED) != gl::FALSE
    }
}

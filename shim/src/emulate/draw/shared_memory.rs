//! Dispatches a program whose shared variables lie in a buffer.
//!
//! The shader plays all of the application's groups with as many of the device's as the buffer has slices. So a dispatch
//! of any size takes the same memory, and an indirect one never has to be read.

use glslate::emulation::SHARED_HEADER_BYTES;

use crate::backend::{Barriers, BufferId, BufferSlice, Groups, Usage};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::state::Owned;

/// Enough groups to keep any phone's GPU busy.
const MOST_SLICES: u32 = 256;

#[derive(Default)]
pub struct SharedMemory {
    buffer: Option<Owned<BufferId>>,
    size: usize,
}

impl Renderer {
    /// Binds the buffer, with the application's counts at its start. Gives the groups to dispatch in their place.
    pub(super) fn bind_shared_memory(&mut self, slice_bytes: u32, groups: Groups) -> Result<Groups> {
        let slices = match groups {
            Groups::Direct(counts) => counts.into_iter().fold(1, u32::saturating_mul).min(MOST_SLICES),
            Groups::Indirect(..) => MOST_SLICES,
        };
        let buffer = self.shared_memory_of((SHARED_HEADER_BYTES + MOST_SLICES * slice_bytes) as usize)?;
        // The last such dispatch may still be using it.
        self.backend.barrier(Barriers::STORAGE | Barriers::BUFFER_COPIES, false);
        let counts = match groups {
            Groups::Indirect(commands, offset) => (commands, offset),
            Groups::Direct(counts) => {
                // A copy waits its turn on the GPU, where a write might wait for the GPU.
                let staging = self.streams.staging(&mut *self.backend, &self.shared);
                self.reallocate(staging, size_of_val(&counts), Usage::StreamCopy, Some(bytemuck::bytes_of(&counts)))?;
                (staging, 0)
            }
        };
        self.backend.copy_buffer(counts, (buffer, 0), size_of::<[u32; 3]>());

        let (bound, own) = (&mut self.plan.bindings.storage_buffers, self.plan.own_storage);
        bound.resize(bound.len().max(own + 1), None);
        bound[own] = Some(BufferSlice::whole(buffer));
        Ok(Groups::Direct([slices, 1, 1]))
    }

    fn shared_memory_of(&mut self, bytes: usize) -> Result<BufferId> {
        let SharedMemory { buffer, size } = std::mem::take(&mut self.shared_memory);
        let buffer = buffer.unwrap_or_else(|| self.new_buffer());
        let id = buffer.id();
        if size < bytes {
            self.reallocate(id, bytes, Usage::DynamicCopy, None)?;
        }
        self.shared_memory = SharedMemory { buffer: Some(buffer), size: size.max(bytes) };
        Ok(id)
    }
}

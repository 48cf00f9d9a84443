//! Buffers of our own, and clears of the application's.

use super::Renderer;
use crate::backend::{Allocation, BufferId, Lifetime, Role, Usage};
use crate::error::Result;
use crate::pixels::allocate;
use crate::state::Owned;
use crate::state::buffer::Buffer;

/// The most that a clear uploads; it copies that as often as needed.
const CLEAR_PATTERN_BYTES: usize = 1 << 20;

impl Renderer {
    pub(super) fn new_buffer(&mut self) -> Owned<BufferId> {
        self.shared.own(self.backend.create_buffer())
    }

    /// Gives a buffer of ours new storage. The GPU keeps the old while it reads that.
    pub(super) fn reallocate(
        &mut self,
        buffer: BufferId,
        size: usize,
        usage: Usage,
        contents: Option<&[u8]>,
    ) -> Result {
        let allocation = Allocation { size, lifetime: Lifetime::Replaceable(usage), role: Role::Other };
        Ok(self.backend.allocate_buffer(buffer, allocation, contents)?)
    }

    /// As much of a range as the buffer has. This waits for the GPU.
    pub(super) fn read_back(&mut self, buffer: &Buffer, offset: usize, length: usize) -> Result<Vec<u8>> {
        let mut bytes = allocate(length.min(buffer.size().saturating_sub(offset)))?;
        if !bytes.is_empty() {
            self.backend.read_buffer(buffer.id(), offset, &mut bytes)?;
        }
        Ok(bytes)
    }

    /// Fills a range that is not empty with copies of a texel.
    pub fn fill_buffer(&mut self, buffer: &Buffer, offset: usize, size: usize, texel: &[u8]) -> Result {
        let pattern = texel.repeat(size.min(CLEAR_PATTERN_BYTES) / texel.len());
        let pieces = (offset..offset + size).step_by(pattern.len());
        let pieces = pieces.map(|start| (start, pattern.len().min(offset + size - start)));
        if buffer.store().exclusive_map().is_some() {
            // Nothing can be copied to a mapped buffer, but its other parts can be written.
            pieces.for_each(|(start, length)| self.backend.write_buffer(buffer.id(), start, &pattern[..length]));
            return Ok(());
        }
        // A copy waits its turn on the GPU, where a write might wait for the GPU.
        let staging = self.streams.staging(&mut *self.backend, &self.shared);
        self.reallocate(staging, pattern.len(), Usage::StreamCopy, Some(&pattern))?;
        pieces.for_each(|(start, length)| self.backend.copy_buffer((staging, 0), (buffer.id(), start), length));
        Ok(())
    }
}

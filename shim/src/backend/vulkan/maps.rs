//! Maps of buffers. One that would have to wait for the GPU's reads is of a copy instead.

use std::ops::Range;
use std::ptr::NonNull;

use super::Gpu;
use super::blocks::{Block, Heap};
use super::objects::Memory;
use crate::backend::{Access, BufferId, Fault, Outcome};

pub enum Map {
    Direct,
    /// Its bytes go to the buffer when they are flushed, or else at its end.
    Shadow {
        block: Box<Block>,
        range: Range<usize>,
        is_flushed: bool,
    },
}

impl Map {
    pub fn into_block(self) -> Option<Block> {
        match self {
            Self::Direct => None,
            Self::Shadow { block, .. } => Some(*block),
        }
    }
}

/// Where a map starts in its shadow, so that it is aligned as it would be in the buffer.
fn lead(range: &Range<usize>) -> usize {
    range.start % Memory::MAP_ALIGNMENT
}

impl Gpu {
    pub(super) fn map_buffer(&mut self, id: BufferId, range: Range<usize>, access: Access) -> Outcome<NonNull<u8>> {
        let buffer = &self.buffers[id];
        let tracker = &buffer.block.as_ref().ok_or(Fault::OutOfMemory)?.tracker;
        let (used, written) = (tracker.used, tracker.written);
        let covers_all = range.start <= buffer.valid.start && buffer.valid.end <= range.end;
        let drops_all =
            access.contains(Access::INVALIDATE_BUFFER) || covers_all && access.contains(Access::INVALIDATE_RANGE);

        if drops_all && !self.stream.has_passed(used) {
            self.rename(id, 0..usize::MAX)?;
            self.buffers[id].valid = 0..0;
        } else if !access.contains(Access::WRITE) {
            self.wait_for(written);
        } else if !access.contains(Access::UNSYNCHRONIZED) && !self.is_free_to_write(id, &range) {
            if !access.contains(Access::PERSISTENT) {
                return self.map_shadow(id, range, access);
            }
            self.wait_for(written);
            self.rename(id, 0..0)?;
        }
        let buffer = &mut self.buffers[id];
        if access.contains(Access::WRITE) {
            buffer.note_write(range.clone());
        }
        buffer.map = Some(Map::Direct);
        Ok(buffer.block.as_ref().ok_or(Fault::OutOfMemory)?.address(range.start))
    }

    fn map_shadow(&mut self, id: BufferId, range: Range<usize>, access: Access) -> Outcome<NonNull<u8>> {
        let mut block = self.blocks.take(lead(&range) + range.len(), Heap::Download, &mut self.stream)?;
        if !access.contains(Access::INVALIDATE_RANGE) {
            block.write(lead(&range), self.read_buffer(id, range.clone()));
        }
        let (address, is_flushed) = (block.address(lead(&range)), access.contains(Access::FLUSH_EXPLICIT));
        self.buffers[id].map = Some(Map::Shadow { block: Box::new(block), range, is_flushed });
        Ok(address)
    }

    /// The part counts from the start of the map.
    pub(super) fn flush_map(&mut self, id: BufferId, part: Range<usize>) -> Outcome {
        let map = self.buffers[id].map.take();
        let outcome = match &map {
            Some(Map::Shadow { block, range, .. }) => {
                let bytes = block.bytes(lead(range) + part.start..lead(range) + part.end);
                self.write_buffer(id, range.start + part.start, bytes)
            }
            _ => Ok(()),
        };
        self.buffers[id].map = map;
        outcome
    }

    pub(super) fn unmap_buffer(&mut self, id: BufferId) -> Outcome {
        let outcome = match &self.buffers[id].map {
            Some(Map::Shadow { range, is_flushed: false, .. }) => self.flush_map(id, 0..range.len()),
            _ => Ok(()),
        };
        if let Some(shadow) = self.buffers[id].map.take().and_then(Map::into_block) {
            self.blocks.give_back(shadow, &mut self.stream);
        }
        outcome
    }
}

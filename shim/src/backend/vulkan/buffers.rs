//! Buffers. A write never waits: a busy buffer gets another block, or else the GPU copies the bytes in its turn.

use std::ops::Range;
use std::ptr::NonNull;

use ash::vk;

use super::barriers::{Place, Scope};
use super::blocks::{Block, Heap};
use super::maps::Map;
use super::rotation::Rotation;
use super::table::Owner;
use super::{Gpu, Vulkan};
use crate::backend::{Access, Allocation, BufferId, BufferSlice, Buffers, Dirty, Lifetime, Outcome, Role, Usage};

/// The most that is carried over to another block, only to keep a pass open.
const MOST_CARRIED_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Buffer {
    /// None while it has no bytes.
    pub block: Option<Block>,
    pub size: usize,
    heap: Heap,
    /// What lies outside has never been written, so no command can be relying on it.
    pub valid: Range<usize>,
    pub map: Option<Map>,
    /// What has to be bound again when the block changes.
    bound_as: Dirty,
    /// Counts the changes to its contents.
    pub version: u64,
    pub rotations: Vec<Rotation>,
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Buffer {
    pub fn note_write(&mut self, range: Range<usize>) {
        self.version += 1;
        self.valid = match self.valid.is_empty() {
            true => range,
            false => self.valid.start.min(range.start)..self.valid.end.max(range.end),
        };
    }

    /// Whether the application has the address of its block.
    pub fn is_pinned(&self) -> bool {
        matches!(self.map, Some(Map::Direct))
    }

    /// As much of a slice as it has.
    pub fn range_of(&self, slice: BufferSlice) -> Range<usize> {
        let start = slice.offset.min(self.size);
        start..slice.size.map_or(self.size, |size| start.saturating_add(size).min(self.size))
    }
}

fn heap_for(allocation: Allocation) -> Heap {
    let is_read = match allocation.lifetime {
        Lifetime::Replaceable(usage) => matches!(usage, Usage::StreamRead | Usage::StaticRead | Usage::DynamicRead),
        Lifetime::Final(access) => access.contains(Access::READ),
    };
    if is_read || matches!(allocation.role, Role::Download) { Heap::Download } else { Heap::Upload }
}

impl Gpu {
    pub(super) fn own_buffer(&mut self, size: usize, heap: Heap) -> Outcome<BufferId> {
        let id = self.buffers.add(Owner::BACK_END, Buffer::default());
        self.allocate_buffer(id, size, heap).inspect_err(|_| self.destroy_buffer(id))?;
        Ok(id)
    }

    pub(super) fn destroy_buffer(&mut self, id: BufferId) {
        let Some(buffer) = self.buffers.remove(id) else { return };
        let shadow = buffer.map.and_then(Map::into_block);
        buffer.block.into_iter().chain(shadow).for_each(|block| self.blocks.give_back(block, &mut self.stream));
        buffer.rotations.into_iter().for_each(|rotation| self.destroy_buffer(rotation.copy));
    }

    pub(super) fn allocate_buffer(&mut self, id: BufferId, size: usize, heap: Heap) -> Outcome {
        let block = (size > 0).then(|| self.blocks.take(size, heap, &mut self.stream)).transpose()?;
        self.replace_block(id, block);
        let buffer = &mut self.buffers[id];
        (buffer.size, buffer.heap, buffer.valid, buffer.version) = (size, heap, 0..0, buffer.version + 1);
        Ok(())
    }

    fn replace_block(&mut self, id: BufferId, block: Option<Block>) {
        let buffer = &mut self.buffers[id];
        self.stale.0 |= buffer.bound_as;
        if let Some(old) = std::mem::replace(&mut buffer.block, block) {
            self.blocks.give_back(old, &mut self.stream);
        }
    }

    /// Gives a buffer an idle block, with all its contents but a range. The GPU has no writes to those left to do.
    pub(super) fn rename(&mut self, id: BufferId, left_out: Range<usize>) -> Outcome {
        let buffer = &self.buffers[id];
        let (Some(old), valid) = (&buffer.block, buffer.valid.clone()) else { return Ok(()) };
        let mut new = self.blocks.take(buffer.size, buffer.heap, &mut self.stream)?;
        for kept in [valid.start..left_out.start.min(valid.end), left_out.end.max(valid.start)..valid.end] {
            if !kept.is_empty() {
                new.write(kept.start, old.bytes(kept));
            }
        }
        self.replace_block(id, Some(new));
        Ok(())
    }

    /// Whether the host may write to a range now.
    pub(super) fn is_free_to_write(&mut self, id: BufferId, range: &Range<usize>) -> bool {
        let buffer = &self.buffers[id];
        !overlap(range, &buffer.valid)
            || buffer.block.as_ref().is_none_or(|own| self.stream.has_passed(own.tracker.used))
    }

    fn is_worth_renaming(&mut self, id: BufferId, range: &Range<usize>) -> bool {
        let buffer = &self.buffers[id];
        let Some(block) = buffer.block.as_ref().filter(|_| !buffer.is_pinned()) else { return false };
        let valid = &buffer.valid;
        let carried = valid.len() - (range.end.min(valid.end) - range.start.max(valid.start));
        let saves_pass = self.pass.as_ref().is_some_and(|pass| pass.batch == block.tracker.pass);
        let is_cheap = carried <= range.len() || saves_pass && carried <= MOST_CARRIED_BYTES;
        carried == 0 || is_cheap && self.stream.has_passed(block.tracker.written)
    }

    pub(super) fn write_buffer(&mut self, id: BufferId, offset: usize, bytes: &[u8]) -> Outcome {
        let range = offset..offset + bytes.len();
        if range.is_empty() {
            return Ok(());
        }
        if !self.is_free_to_write(id, &range) {
            if !self.is_worth_renaming(id, &range) {
                let (staged, from) = self.stage(bytes, 4)?;
                return self.copy_into_buffer((staged, from), id, range);
            }
            self.rename(id, range.clone())?;
        }
        let buffer = &mut self.buffers[id];
        buffer.block.iter_mut().for_each(|block| block.write(offset, bytes));
        buffer.note_write(range);
        Ok(())
    }

    /// The source's access has been noted, if it needs that.
    fn copy_into_buffer(&mut self, (from, offset): (vk::Buffer, usize), id: BufferId, range: Range<usize>) -> Outcome {
        let Some(to) = self.use_buffer(id, range.clone(), Scope::COPY_TARGET, Place::Outside) else { return Ok(()) };
        let copy =
            vk::BufferCopy { src_offset: offset as u64, dst_offset: range.start as u64, size: range.len() as u64 };
        self.stream.outside().copy_buffer(from, to, &[copy]);
        Ok(())
    }

    pub(super) fn copy_buffer(&mut self, from: (BufferId, usize), to: (BufferId, usize), size: usize) -> Outcome {
        if size == 0 {
            return Ok(());
        }
        self.stream.begin()?;
        match self.use_buffer(from.0, from.1..from.1 + size, Scope::COPY_SOURCE, Place::Outside) {
            Some(source) => self.copy_into_buffer((source, from.1), to.0, to.1..to.1 + size),
            None => Ok(()),
        }
    }

    /// As much of a range as the buffer has, once the GPU has written it.
    pub(super) fn read_buffer(&mut self, id: BufferId, range: Range<usize>) -> &[u8] {
        if let Some(written) = self.buffers[id].block.as_ref().map(|block| block.tracker.written)
            && !self.stream.has_passed(written)
        {
            tracing::debug!("reading {} bytes of a buffer back, which waits for the GPU", range.len());
            self.wait_for(written);
        }
        let buffer = &self.buffers[id];
        let range = range.start.min(buffer.size)..range.end.min(buffer.size);
        buffer.block.as_ref().map_or(&[], |block| block.bytes(range))
    }

    /// Notes an access by the next command. Recording has begun, and the range matters only to a write.
    #[inline]
    pub(super) fn use_buffer(
        &mut self,
        id: BufferId,
        range: Range<usize>,
        scope: Scope,
        place: Place,
    ) -> Option<vk::Buffer> {
        if place == Place::Outside
            && let Some(pass) = &self.pass
            && self.buffers.get(id)?.block.as_ref()?.tracker.must_follow(pass.batch, scope.writes())
        {
            self.close_pass();
        }
        let moment = self.moment(place);
        let buffer = self.buffers.get_mut(id)?;
        let block = buffer.block.as_mut()?;
        block.tracker.access(scope, moment, &mut self.stream.barriers);
        let raw = *block.raw;
        if scope.writes() {
            buffer.note_write(range);
            self.stream.buffer_writes = self.stream.buffer_writes.and(scope);
        }
        Some(raw)
    }

    /// Has a part of the state bound again if the buffer gets another block.
    #[inline]
    pub(super) fn note_binding(&mut self, id: BufferId, part: Dirty) {
        if let Some(buffer) = self.buffers.get_mut(id) {
            buffer.bound_as |= part;
        }
    }
}

impl Buffers for Vulkan {
    fn create_buffer(&mut self) -> BufferId {
        self.with(|gpu| gpu.buffers.add(gpu.context.group, Buffer::default()))
    }

    fn allocate_buffer(&mut self, buffer: BufferId, allocation: Allocation, contents: Option<&[u8]>) -> Outcome {
        self.with(|gpu| {
            gpu.allocate_buffer(buffer, allocation.size, heap_for(allocation))?;
            gpu.write_buffer(buffer, 0, contents.unwrap_or_default())
        })
    }

    fn write_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]) {
        self.attempt(|gpu| gpu.write_buffer(buffer, offset, bytes));
    }

    fn read_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &mut [u8]) -> Outcome {
        self.with(|gpu| {
            let read = gpu.read_buffer(buffer, offset..offset + bytes.len());
            bytes[..read.len()].copy_from_slice(read);
        });
        Ok(())
    }

    fn copy_buffer(&mut self, from: (BufferId, usize), to: (BufferId, usize), size: usize) {
        self.attempt(|gpu| gpu.copy_buffer(from, to, size));
    }

    fn map_buffer(&mut self, buffer: BufferId, range: Range<usize>, access: Access) -> Outcome<NonNull<u8>> {
        self.with(|gpu| gpu.map_buffer(buffer, range, access))
    }

    fn flush_map(&mut self, buffer: BufferId, range: Range<usize>) {
        self.attempt(|gpu| gpu.flush_map(buffer, range));
    }

    fn unmap_buffer(&mut self, buffer: BufferId) -> bool {
        self.with(|gpu| gpu.unmap_buffer(buffer)).is_ok()
    }
}

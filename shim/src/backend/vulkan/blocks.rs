//! The storage behind buffers. Blocks are kept by size and used again, so that a steady frame allocates none.

use std::collections::VecDeque;
use std::ops::Range;
use std::ptr::NonNull;

use ash::vk;
use gpu_allocator::MemoryLocation;
use rustc_hash::FxHashMap;

use super::Gpu;
use super::barriers::{Serial, Tracker};
use super::device::{device, has};
use super::faults::out_of_memory;
use super::features::Features;
use super::objects::{Memory, Object, create_buffer, create_buffer_view};
use super::stream::Stream;
use crate::backend::Outcome;

const LEAST_BYTES: usize = 256;
/// Larger blocks are not kept.
const MOST_KEPT_BYTES: usize = 16 << 20;
/// Idle blocks go once they are so many submissions old, or sooner if they hold this much.
const MOST_IDLE_SUBMISSIONS: u64 = 240;
const MOST_IDLE_BYTES: usize = 64 << 20;
const RING_BYTES: usize = 1 << 20;
/// A game may move a buffer texture through a buffer without end.
const MOST_VIEWS: usize = 256;

/// Both are mapped. On a phone, only the second may be cached.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Heap {
    #[default]
    Upload,
    Download,
}

pub struct Block {
    /// By format, offset and size.
    views: FxHashMap<(vk::Format, usize, usize), Object<vk::BufferView>>,
    pub raw: Object<vk::Buffer>,
    /// The same memory, for views in a format that shaders can only read.
    read_only: Option<Object<vk::Buffer>>,
    memory: Memory,
    pub capacity: usize,
    heap: Heap,
    pub tracker: Tracker,
}

/// Four sizes for each power of two, so that a fifth is wasted at most.
fn capacity_for(size: usize) -> usize {
    let size = size.max(LEAST_BYTES);
    size.next_multiple_of(if size > MOST_KEPT_BYTES { LEAST_BYTES } else { 1 << (size.ilog2() - 2) })
}

impl Block {
    fn new(capacity: usize, heap: Heap) -> Outcome<Self> {
        use vk::BufferUsageFlags as Usage;
        let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        usage |= Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
        usage |= Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        if has(Features::CAPTURE) {
            usage |= Usage::TRANSFORM_FEEDBACK_BUFFER_EXT | Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT;
        }
        let raw = create_buffer(&vk::BufferCreateInfo::default().size(capacity as u64).usage(usage))?;
        let location = if heap == Heap::Upload { MemoryLocation::CpuToGpu } else { MemoryLocation::GpuToCpu };
        let memory = Memory::for_buffer(*raw, location)?;
        Ok(Self {
            views: FxHashMap::default(),
            raw,
            read_only: None,
            memory,
            capacity,
            heap,
            tracker: Tracker::default(),
        })
    }

    pub fn address(&self, offset: usize) -> NonNull<u8> {
        assert!(offset <= self.capacity);
        // SAFETY: the offset is within the mapped memory.
        unsafe { self.memory.address().add(offset) }
    }

    /// The GPU is not writing there.
    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        assert!(range.start <= range.end && range.end <= self.capacity);
        // SAFETY: the range is mapped for as long as the block lives.
        unsafe { std::slice::from_raw_parts(self.address(range.start).as_ptr(), range.len()) }
    }

    /// The GPU is not using what is there.
    pub fn bytes_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        assert!(range.start <= range.end && range.end <= self.capacity);
        // SAFETY: the range is mapped for as long as the block lives.
        unsafe { std::slice::from_raw_parts_mut(self.address(range.start).as_ptr(), range.len()) }
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.capacity);
        // SAFETY: the range is mapped. The source may be an application's map of this very block.
        unsafe { std::ptr::copy(bytes.as_ptr(), self.address(offset).as_ptr(), bytes.len()) }
    }

    fn read_only(&mut self) -> Outcome<vk::Buffer> {
        if let Some(known) = &self.read_only {
            return Ok(**known);
        }
        let usage = vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER;
        let buffer = create_buffer(&vk::BufferCreateInfo::default().size(self.capacity as u64).usage(usage))?;
        self.memory.bind(*buffer)?;
        Ok(**self.read_only.insert(buffer))
    }

    pub fn view(&mut self, format: vk::Format, range: Range<usize>, stream: &mut Stream) -> Outcome<vk::BufferView> {
        let key = (format, range.start, range.len());
        if let Some(view) = self.views.get(&key) {
            return Ok(**view);
        }
        if self.views.len() == MOST_VIEWS {
            stream.retire(std::mem::take(&mut self.views));
        }
        let is_storable = device().formats.of_buffers(format).contains(vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER);
        let buffer = if is_storable { *self.raw } else { self.read_only()? };
        let info = vk::BufferViewCreateInfo::default().buffer(buffer).format(format);
        let view = create_buffer_view(&info.offset(range.start as u64).range(range.len() as u64))?;
        Ok(**self.views.entry(key).or_insert(view))
    }
}

#[derive(Default)]
pub struct Pool {
    /// Each with the last submission that may use it, oldest first.
    kept: FxHashMap<(Heap, usize), VecDeque<(Serial, Block)>>,
    kept_bytes: usize,
    /// The block that small pieces of data are appended to, and how much of it they fill.
    ring: Option<(Block, usize)>,
}

/// Bytes that the GPU can read until the end of the submission.
pub struct Staged<'a> {
    pub buffer: vk::Buffer,
    pub offset: usize,
    pub bytes: &'a mut [u8],
}

impl Pool {
    pub fn take(&mut self, size: usize, heap: Heap, stream: &mut Stream) -> Outcome<Block> {
        if size as u64 > device().largest_allocation {
            return Err(out_of_memory("allocating a buffer"));
        }
        let capacity = capacity_for(size);
        if let Some(kept) = self.kept.get_mut(&(heap, capacity))
            && let Some((_, mut block)) = kept.pop_front_if(|(serial, _)| stream.has_passed(*serial))
        {
            (self.kept_bytes, block.tracker) = (self.kept_bytes - capacity, Tracker::default());
            return Ok(block);
        }
        Block::new(capacity, heap)
    }

    pub fn give_back(&mut self, block: Block, stream: &mut Stream) {
        if block.tracker.used == stream.serial() {
            stream.held_bytes += block.capacity;
        }
        if block.capacity > MOST_KEPT_BYTES {
            stream.retire(block);
            return stream.poll();
        }
        self.kept_bytes += block.capacity;
        self.kept.entry((block.heap, block.capacity)).or_default().push_back((stream.newest(), block));
    }

    pub fn trim(&mut self, stream: &mut Stream) {
        let completed = stream.completed().0;
        for kept in self.kept.values_mut() {
            loop {
                let age = if self.kept_bytes > MOST_IDLE_BYTES { 2 } else { MOST_IDLE_SUBMISSIONS };
                let Some((_, block)) = kept.pop_front_if(|(serial, _)| serial.0 + age <= completed) else { break };
                self.kept_bytes -= block.capacity;
                stream.retire(block);
            }
        }
    }

    /// `alignment` need not be a power of two.
    pub fn stage(&mut self, size: usize, alignment: usize, stream: &mut Stream) -> Outcome<Staged<'_>> {
        stream.begin()?;
        let fits = |(block, used): &(Block, usize)| used.next_multiple_of(alignment) + size <= block.capacity;
        // A block that one large upload needed is not kept for small ones.
        if !self.ring.as_ref().is_some_and(|ring| fits(ring) && ring.0.capacity == RING_BYTES) {
            let fresh = self.take(size.max(RING_BYTES), Heap::Upload, stream)?;
            if let Some((full, _)) = self.ring.replace((fresh, 0)) {
                self.give_back(full, stream);
            }
        }
        let (block, used) = self.ring.as_mut().expect("there is a ring now");
        let offset = used.next_multiple_of(alignment);
        (*used, block.tracker.used) = (offset + size, stream.serial());
        Ok(Staged { buffer: *block.raw, offset, bytes: block.bytes_mut(offset..offset + size) })
    }
}

impl Gpu {
    /// Gives a copy's buffer and offset.
    pub(super) fn stage(&mut self, bytes: &[u8], alignment: usize) -> Outcome<(vk::Buffer, usize)> {
        let staged = self.blocks.stage(bytes.len(), alignment, &mut self.stream)?;
        staged.bytes.copy_from_slice(bytes);
        Ok((staged.buffer, staged.offset))
    }
}

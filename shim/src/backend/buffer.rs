//! Buffers.

use std::ops::Range;
use std::ptr::NonNull;

use super::{BufferId, Outcome};
use crate::gl::{self, gl_enums};

pub trait Buffers {
    /// A buffer of no bytes.
    fn create_buffer(&mut self) -> BufferId;

    /// Gives a buffer that is not mapped new storage. Work that is under way keeps the old.
    fn allocate_buffer(&mut self, buffer: BufferId, allocation: Allocation, contents: Option<&[u8]>) -> Outcome;

    /// The range is not mapped, unless persistently.
    fn write_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &[u8]);

    /// Waits for the GPU. The buffer is not mapped, unless persistently.
    fn read_buffer(&mut self, buffer: BufferId, offset: usize, bytes: &mut [u8]) -> Outcome;

    /// The ranges do not overlap, and neither buffer is mapped, unless persistently.
    fn copy_buffer(&mut self, from: (BufferId, usize), to: (BufferId, usize), size: usize);

    /// A persistent map is always coherent, because some games never flush theirs, and can always be read.
    fn map_buffer(&mut self, buffer: BufferId, range: Range<usize>, access: Access) -> Outcome<NonNull<u8>>;

    /// The range counts from the start of the map.
    fn flush_map(&mut self, buffer: BufferId, range: Range<usize>);

    /// False if the contents were lost meanwhile.
    fn unmap_buffer(&mut self, buffer: BufferId) -> bool;
}

#[derive(Clone, Copy)]
pub struct Allocation {
    pub size: usize,
    pub lifetime: Lifetime,
    /// Drivers place a buffer by its first use.
    pub role: Role,
}

#[derive(Clone, Copy)]
pub enum Lifetime {
    /// It may be allocated again, and mapped in any way but persistently.
    Replaceable(Usage),
    /// It is the buffer's last storage, and is mapped only in these ways.
    Final(Access),
}

#[derive(Clone, Copy)]
pub enum Role {
    Vertices,
    Uniforms,
    /// Storage blocks or atomic counters.
    Storage,
    /// A buffer texture.
    Texels,
    Upload,
    Download,
    Other,
}

gl_enums! {
    Usage {
        StreamDraw = STREAM_DRAW,
        StreamRead = STREAM_READ,
        StreamCopy = STREAM_COPY,
        StaticDraw = STATIC_DRAW,
        StaticRead = STATIC_READ,
        StaticCopy = STATIC_COPY,
        DynamicDraw = DYNAMIC_DRAW,
        DynamicRead = DYNAMIC_READ,
        DynamicCopy = DYNAMIC_COPY,
    }
}

bitflags::bitflags! {
    /// The ways in which a buffer is mapped, or may be.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Access: u32 {
        const READ = gl::MAP_READ_BIT;
        const WRITE = gl::MAP_WRITE_BIT;
        const INVALIDATE_RANGE = gl::MAP_INVALIDATE_RANGE_BIT;
        const INVALIDATE_BUFFER = gl::MAP_INVALIDATE_BUFFER_BIT;
        const FLUSH_EXPLICIT = gl::MAP_FLUSH_EXPLICIT_BIT;
        const UNSYNCHRONIZED = gl::MAP_UNSYNCHRONIZED_BIT;
        const PERSISTENT = gl::MAP_PERSISTENT_BIT;
        const COHERENT = gl::MAP_COHERENT_BIT;
        const DYNAMIC_STORAGE = gl::DYNAMIC_STORAGE_BIT;
        const CLIENT_STORAGE = gl::CLIENT_STORAGE_BIT;

        /// What makes no sense for a map that is read.
        const ONLY_FOR_WRITING =
            gl::MAP_INVALIDATE_RANGE_BIT | gl::MAP_INVALIDATE_BUFFER_BIT | gl::MAP_UNSYNCHRONIZED_BIT;
    }
}

/// Part of a buffer. It may pass the buffer's end, where shaders then find nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferSlice {
    pub buffer: BufferId,
    pub offset: usize,
    /// None for all of the buffer, however it grows.
    pub size: Option<usize>,
}

impl BufferSlice {
    pub fn whole(buffer: BufferId) -> Self {
        Self { buffer, offset: 0, size: None }
    }
}

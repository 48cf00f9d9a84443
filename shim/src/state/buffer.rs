//! Buffers and their binding points.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::{Mutex, MutexGuard};

use super::{Owned, State, Value};
use crate::backend::{Abilities, Access, BufferId, BufferSlice, Usage, caps};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, gl_enums, types::*};

/// A counted reference to a buffer. `glDeleteBuffers` frees the name at once, but the contents last until the last
/// reference goes.
#[derive(Clone)]
pub struct Buffer(Arc<Object>);

struct Object {
    name: GLuint,
    owned: Owned<BufferId>,
    size: AtomicUsize,
    deleted: AtomicBool,
    /// Whether it has ever been where the GPU could write to it.
    exposed: AtomicBool,
    store: Mutex<Store>,
}

#[derive(Clone, Copy)]
pub struct Store {
    pub usage: Usage,
    /// The flags of `glBufferStorage`.
    pub fixed: Option<Access>,
    pub map: Option<Map>,
}

#[derive(Clone, Copy)]
pub struct Map {
    pub offset: usize,
    pub length: usize,
    pub address: usize,
    pub access: Access,
}

impl Store {
    /// The map, if it keeps commands from using the buffer.
    pub fn exclusive_map(&self) -> Option<Map> {
        self.map.filter(|map| !map.access.contains(Access::PERSISTENT))
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Buffer {
    pub fn new(name: GLuint, owned: Owned<BufferId>) -> Self {
        let store = Mutex::new(Store { usage: Usage::StaticDraw, fixed: None, map: None });
        Self(Arc::new(Object { name, owned, size: 0.into(), deleted: false.into(), exposed: false.into(), store }))
    }

    /// What queries report. Once the buffer is deleted, another may have this name too.
    pub fn name(&self) -> GLuint {
        self.0.name
    }

    #[inline]
    pub fn id(&self) -> BufferId {
        self.0.owned.id()
    }

    pub fn size(&self) -> usize {
        self.0.size.load(Ordering::Relaxed)
    }

    pub fn set_size(&self, size: usize) {
        self.0.size.store(size, Ordering::Relaxed);
    }

    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.0.store.lock()
    }

    pub fn contains(&self, offset: usize, size: usize) -> bool {
        offset.saturating_add(size) <= self.size()
    }

    pub fn check_unmapped(&self) -> Result {
        ensure(self.store().exclusive_map().is_none(), Error::InvalidOperation)
    }

    /// For a command that reads its pixels or its arguments from the buffer, or writes its results there.
    pub fn check_usable(&self, offset: usize, size: usize) -> Result {
        ensure(self.contains(offset, size), Error::InvalidOperation).and(self.check_unmapped())
    }

    /// Whether the application would reach this buffer by `name` now.
    pub fn answers_to(&self, name: GLuint) -> bool {
        self.0.name == name && !self.0.deleted.load(Ordering::Relaxed)
    }

    pub fn mark_deleted(&self) {
        self.0.deleted.store(true, Ordering::Relaxed);
    }

    /// Notes that the GPU may write to it from now on.
    pub fn expose(&self) {
        self.0.exposed.store(true, Ordering::Relaxed);
    }

    /// Reads a range without waiting for the GPU, if it is mapped and only the application has ever written to it.
    pub fn copy_from_map(&self, offset: usize, length: usize, bytes: &mut Vec<u8>) -> bool {
        let store = self.store();
        let covers = |map: &Map| map.offset <= offset && (offset - map.offset).saturating_add(length) <= map.length;
        let Some(map) = store.map.filter(covers).filter(|_| !self.0.exposed.load(Ordering::Relaxed)) else {
            return false;
        };
        bytes.clear();
        // SAFETY: the range is within a map that can be read, and the lock keeps that from being unmapped.
        bytes
            .extend_from_slice(unsafe { std::slice::from_raw_parts((map.address + offset - map.offset) as _, length) });
        true
    }
}

/// A place that holds a buffer, or none.
#[derive(Clone, Default, PartialEq)]
pub struct BufferBinding(Option<Buffer>);

impl From<Buffer> for BufferBinding {
    fn from(buffer: Buffer) -> Self {
        Self(Some(buffer))
    }
}

impl BufferBinding {
    pub const NONE: Self = Self(None);

    pub fn get(&self) -> Option<&Buffer> {
        self.0.as_ref()
    }

    pub fn exposed(self) -> Self {
        self.get().inspect(|buffer| buffer.expose());
        self
    }

    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    pub fn holds(&self, buffer: &Buffer) -> bool {
        self.get() == Some(buffer)
    }

    pub fn name(&self) -> GLuint {
        self.get().map_or(0, Buffer::name)
    }

    /// Whether binding `name` here would change nothing.
    pub fn answers_to(&self, name: GLuint) -> bool {
        self.get().map_or(name == 0, |buffer| buffer.answers_to(name))
    }
}

/// What an indexed binding point, or a buffer texture, holds.
#[derive(Clone, Default, PartialEq)]
pub struct BufferRange {
    pub buffer: BufferBinding,
    pub offset: usize,
    /// None for the rest of the buffer, however it grows.
    pub size: Option<usize>,
}

impl BufferRange {
    pub fn whole(buffer: BufferBinding) -> Self {
        Self { buffer, offset: 0, size: None }
    }

    pub fn part(buffer: BufferBinding, offset: GLintptr, size: GLsizeiptr) -> Result<Self> {
        if buffer.is_none() {
            return Ok(Self::default());
        }
        ensure(offset >= 0 && size > 0, Error::InvalidValue)?;
        Ok(Self { buffer, offset: offset as usize, size: Some(size as usize) })
    }

    #[inline]
    pub fn slice(&self) -> Option<BufferSlice> {
        Some(BufferSlice { buffer: self.buffer.get()?.id(), offset: self.offset, size: self.size })
    }

    /// The bytes of it that its buffer has now.
    pub fn available(&self) -> usize {
        let rest = self.buffer.get().map_or(0, Buffer::size).saturating_sub(self.offset);
        rest.min(self.size.unwrap_or(rest))
    }

    /// Its buffer, start or size, if `pname` is one of these names for them.
    pub fn state(&self, [binding, start, size]: [GLenum; 3], pname: GLenum) -> Option<Value> {
        let values = [(binding, self.buffer.name() as usize), (start, self.offset), (size, self.size.unwrap_or(0))];
        values.into_iter().find(|row| row.0 == pname).map(|(_, value)| (value as i64).into())
    }
}

gl_enums! {
    BufferTarget {
        Array = ARRAY_BUFFER,
        ElementArray = ELEMENT_ARRAY_BUFFER,
        CopyRead = COPY_READ_BUFFER,
        CopyWrite = COPY_WRITE_BUFFER,
        Uniform = UNIFORM_BUFFER,
        PixelPack = PIXEL_PACK_BUFFER,
        PixelUnpack = PIXEL_UNPACK_BUFFER,
        Feedback = TRANSFORM_FEEDBACK_BUFFER,
        Texture = TEXTURE_BUFFER,
        DrawIndirect = DRAW_INDIRECT_BUFFER,
        DispatchIndirect = DISPATCH_INDIRECT_BUFFER,
        Storage = SHADER_STORAGE_BUFFER,
        Counter = ATOMIC_COUNTER_BUFFER,
        Parameter = PARAMETER_BUFFER,
        Query = QUERY_BUFFER,
    }
}

/// Each target, and the state that tells its binding.
pub const TARGETS: [(BufferTarget, GLenum); 15] = [
    (BufferTarget::Array, gl::ARRAY_BUFFER_BINDING),
    (BufferTarget::ElementArray, gl::ELEMENT_ARRAY_BUFFER_BINDING),
    (BufferTarget::CopyRead, gl::COPY_READ_BUFFER_BINDING),
    (BufferTarget::CopyWrite, gl::COPY_WRITE_BUFFER_BINDING),
    (BufferTarget::Uniform, gl::UNIFORM_BUFFER_BINDING),
    (BufferTarget::PixelPack, gl::PIXEL_PACK_BUFFER_BINDING),
    (BufferTarget::PixelUnpack, gl::PIXEL_UNPACK_BUFFER_BINDING),
    (BufferTarget::Feedback, gl::TRANSFORM_FEEDBACK_BUFFER_BINDING),
    (BufferTarget::Texture, gl::TEXTURE_BUFFER_BINDING),
    (BufferTarget::DrawIndirect, gl::DRAW_INDIRECT_BUFFER_BINDING),
    (BufferTarget::DispatchIndirect, gl::DISPATCH_INDIRECT_BUFFER_BINDING),
    (BufferTarget::Storage, gl::SHADER_STORAGE_BUFFER_BINDING),
    (BufferTarget::Counter, gl::ATOMIC_COUNTER_BUFFER_BINDING),
    (BufferTarget::Parameter, gl::PARAMETER_BUFFER_BINDING),
    (BufferTarget::Query, gl::QUERY_BUFFER_BINDING),
];

impl BufferTarget {
    /// One that this device has.
    #[inline]
    pub fn offered(target: GLenum) -> Result<Self> {
        let target = Self::from_gl(target)?;
        let needs = match target {
            Self::DrawIndirect | Self::Parameter => Abilities::INDIRECT,
            Self::DispatchIndirect | Self::Storage | Self::Counter => Abilities::COMPUTE,
            _ => return Ok(target),
        };
        ensure(caps().has(needs), Error::InvalidEnum).map(|()| target)
    }

    #[inline]
    fn index(self) -> usize {
        TARGETS.iter().position(|row| row.0 == self).unwrap_or(0)
    }
}

pub struct Bindings {
    /// By place in [`TARGETS`]. The element array's is the vertex array's instead.
    general: [BufferBinding; TARGETS.len()],
    pub uniform: Vec<BufferRange>,
    pub storage: Vec<BufferRange>,
    pub counter: Vec<BufferRange>,
}

impl Bindings {
    pub fn new() -> Self {
        let limits = &caps().limits;
        let [uniform, storage, counter] = [limits.uniform_buffers, limits.storage_buffers, limits.counter_buffers]
            .map(|count| vec![BufferRange::default(); count as usize]);
        Self { general: Default::default(), uniform, storage, counter }
    }

    #[inline]
    pub fn array_buffer(&self) -> &BufferBinding {
        &self.general[BufferTarget::Array.index()]
    }

    pub fn indexed_state(&self, pname: GLenum, index: usize) -> Option<Result<Value>> {
        use gl::*;
        let kinds = [
            (&self.uniform, [UNIFORM_BUFFER_BINDING, UNIFORM_BUFFER_START, UNIFORM_BUFFER_SIZE]),
            (&self.storage, [SHADER_STORAGE_BUFFER_BINDING, SHADER_STORAGE_BUFFER_START, SHADER_STORAGE_BUFFER_SIZE]),
            (&self.counter, [ATOMIC_COUNTER_BUFFER_BINDING, ATOMIC_COUNTER_BUFFER_START, ATOMIC_COUNTER_BUFFER_SIZE]),
        ];
        let (points, names) = kinds.into_iter().find(|(_, names)| names.contains(&pname))?;
        Some(points.get(index).and_then(|range| range.state(names, pname)).ok_or(Error::InvalidValue))
    }
}

impl State {
    #[inline]
    pub fn buffer_at(&self, target: BufferTarget) -> &BufferBinding {
        match target {
            BufferTarget::ElementArray => &self.arrays.bound().element_buffer,
            _ => &self.buffers.general[target.index()],
        }
    }

    #[inline]
    pub fn buffer_at_mut(&mut self, target: BufferTarget) -> &mut BufferBinding {
        match target {
            BufferTarget::ElementArray => &mut self.arrays.bound_mut().element_buffer,
            _ => &mut self.buffers.general[target.index()],
        }
    }

    /// Takes a deleted buffer from this context's binding points, and from the containers that are bound.
    pub fn unbind_buffer(&mut self, buffer: &Buffer) {
        let Bindings { general, uniform, storage, counter } = &mut self.buffers;
        general.iter_mut().filter(|bound| bound.holds(buffer)).for_each(|bound| *bound = BufferBinding::NONE);
        let ranges = uniform.iter_mut().chain(storage).chain(counter).chain(&mut self.feedbacks.bound_mut().buffers);
        ranges.filter(|range| range.buffer.holds(buffer)).for_each(|range| *range = BufferRange::default());
        self.arrays.bound_mut().forget_buffer(buffer);
        self.dirty |= crate::backend::Dirty::BUFFERS | crate::backend::Dirty::VERTICES;
    }
}

//! Carrying out draws. Most go to the host as they are; the others have their indices rewritten here.

use super::assembly::RESTART;
use super::batch::Batch;
use super::fetch::Extent;
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum IndexType {
    Byte = gl::UNSIGNED_BYTE,
    Short = gl::UNSIGNED_SHORT,
    Int = gl::UNSIGNED_INT,
}

impl IndexType {
    pub fn new(ty: GLenum) -> Result<Self> {
        [Self::Byte, Self::Short, Self::Int].into_iter().find(|&known| known as GLenum == ty).ok_or(Error::InvalidEnum)
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short => 2,
            Self::Int => 4,
        }
    }

    fn greatest(self) -> u32 {
        u32::MAX >> (32 - 8 * self.bytes())
    }

    fn decode(self, bytes: &[u8]) -> Vec<u32> {
        match self {
            Self::Byte => bytes.iter().map(|&index| index.into()).collect(),
            Self::Short => bytes.as_chunks().0.iter().map(|&index| u16::from_ne_bytes(index).into()).collect(),
            Self::Int => bytes.as_chunks().0.iter().map(|&index| u32::from_ne_bytes(index)).collect(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Vertices {
    From(u32),
    /// `at` is an offset in the element buffer or, with none, an address.
    Indexed {
        ty: IndexType,
        at: usize,
        base_vertex: GLint,
    },
}

impl Vertices {
    pub(super) fn index_type(self) -> Option<IndexType> {
        if let Self::Indexed { ty, .. } = self { Some(ty) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct Draw {
    pub vertices: Vertices,
    pub count: u32,
    pub instances: u32,
    pub base_instance: u32,
}

/// The host's locations of the uniforms behind `gl_BaseVertex` and its kin, where the shader reads them.
#[derive(Clone, Copy)]
pub struct ParameterLocations {
    pub base_vertex: Option<GLint>,
    pub base_instance: Option<GLint>,
    pub draw_id: Option<GLint>,
}

impl ParameterLocations {
    pub(super) fn reads_any(self) -> bool {
        self.reads_bases() || self.draw_id.is_some()
    }

    pub fn reads_bases(self) -> bool {
        self.base_vertex.is_some() || self.base_instance.is_some()
    }
}

pub fn set_parameter(location: Option<GLint>, value: GLint) {
    if let Some(location) = location {
        gles::Uniform1i(location, value);
    }
}

#[derive(Default)]
pub struct Restart {
    /// `GL_PRIMITIVE_RESTART`
    pub at_index: bool,
    /// `GL_PRIMITIVE_RESTART_FIXED_INDEX`, the only kind that ES has.
    pub at_greatest: bool,
    pub index: u32,
    on_host: bool,
}

impl Restart {
    fn index_for(&self, ty: IndexType) -> Option<u32> {
        let own = (self.at_index && self.index <= ty.greatest()).then_some(self.index);
        self.at_greatest.then_some(ty.greatest()).or(own)
    }

    /// Sets the host's switch, and says whether that is enough.
    #[inline]
    pub fn leave_to_host(&mut self, ty: IndexType) -> bool {
        let index = self.index_for(ty);
        self.set_on_host(index.is_some());
        index.is_none_or(|index| index == ty.greatest())
    }

    fn set_on_host(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.on_host, enabled) != enabled {
            gles::set_enabled(gl::PRIMITIVE_RESTART_FIXED_INDEX, enabled);
        }
    }
}

impl Context {
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    pub(super) unsafe fn draw_each(&mut self, batch: &Batch, draws: &[Draw]) -> Result {
        // SAFETY: the caller's promise.
        draws.iter().zip(0..).try_for_each(|(draw, id)| unsafe { self.draw_one(batch, *draw, id) })
    }

    /// # Safety
    /// Whatever the draw reads of the application's memory is there.
    pub(super) unsafe fn draw_one(&mut self, batch: &Batch, mut draw: Draw, id: GLint) -> Result {
        if draw.count == 0 || draw.instances == 0 {
            return Ok(());
        }
        let (base_vertex, host_takes_indices) = match draw.vertices {
            Vertices::From(_) => (0, true),
            Vertices::Indexed { ty, base_vertex, .. } => {
                let host_adds_base = base_vertex == 0 || host::get().has(Features::BASE_VERTEX);
                let host_has_vertices = self.draw.per_draw.iter().all(|(_, source)| source.host_can_read());
                let host_has_data = host_has_vertices && self.element_buffer() != 0;
                (base_vertex, host_has_data && host_adds_base && self.draw.restart.leave_to_host(ty))
            }
        };
        set_parameter(batch.parameters.base_vertex, base_vertex);
        set_parameter(batch.parameters.base_instance, draw.base_instance.cast_signed());
        set_parameter(batch.parameters.draw_id, id);

        let first = if let Vertices::From(first) = draw.vertices { first as usize } else { 0 };
        let mut extent = Extent {
            vertices: first..=first + draw.count as usize - 1,
            instances: draw.instances as usize,
            base_instance: draw.base_instance as usize,
            host_adds_base: host::get().has(Features::BASE_INSTANCE),
        };
        if !extent.host_adds_base {
            draw.base_instance = 0;
        }
        if host_takes_indices && batch.assembly.is_none() {
            // SAFETY: the caller's promise.
            unsafe { self.point_host_at(&extent)? };
            batch.stack.run(|| draw_on_host(batch.mode, draw));
            return Ok(());
        }

        // SAFETY: the caller's promise.
        let indices = unsafe { self.read_indices(draw)? };
        let indices = batch.assembly.map(|assembly| assembly.assemble(&indices)).unwrap_or(indices);
        let used = || indices.iter().filter(|&&index| index != RESTART).map(|&index| index as usize);
        let (Some(least), Some(greatest)) = (used().min(), used().max()) else { return Ok(()) };
        extent.vertices = least..=greatest;
        // SAFETY: the caller's promise.
        unsafe { self.point_host_at(&extent)? };

        self.draw.restart.set_on_host(indices.contains(&RESTART));
        self.bind_scratch_indices(&indices);
        let vertices = Vertices::Indexed { ty: IndexType::Int, at: 0, base_vertex: 0 };
        batch.stack.run(|| draw_on_host(batch.mode, Draw { vertices, count: indices.len() as u32, ..draw }));
        gles::BindBuffer(gl::ELEMENT_ARRAY_BUFFER, self.element_buffer());
        Ok(())
    }

    /// A draw's vertices, with the base vertex added and [`RESTART`] between strips.
    ///
    /// # Safety
    /// If the indices are in the application's memory, they are there.
    unsafe fn read_indices(&mut self, draw: Draw) -> Result<Vec<u32>> {
        let (ty, at, base_vertex) = match draw.vertices {
            Vertices::From(first) => return Ok((first..first.saturating_add(draw.count)).collect()),
            Vertices::Indexed { ty, at, base_vertex } => (ty, at, base_vertex),
        };
        let length = draw.count as usize * ty.bytes();
        let mut indices = match self.element_buffer() {
            // SAFETY: the caller's promise.
            0 => ty.decode(unsafe { client::input(at as *const u8, length) }.map_err(|_| Error::InvalidOperation)?),
            buffer => {
                let mut bytes = vec![0; length.min(self.buffer_size(buffer)?.saturating_sub(at))];
                if !bytes.is_empty() {
                    self.read_buffer(buffer, at, &mut bytes)?;
                }
                ty.decode(&bytes)
            }
        };
        let restart = self.draw.restart.index_for(ty);
        for index in &mut indices {
            *index = if Some(*index) == restart { RESTART } else { index.wrapping_add_signed(base_vertex) };
        }
        Ok(indices)
    }
}

/// Uses the oldest command that can say it.
#[inline(always)]
pub(super) fn draw_on_host(mode: GLenum, draw: Draw) {
    let (count, instances) = (draw.count as GLsizei, draw.instances as GLsizei);
    // SAFETY: the host's vertex array holds buffers only, and an indexed draw has an element buffer.
    unsafe {
        match (draw.vertices, instances, draw.base_instance) {
            (Vertices::From(first), 1, 0) => gles::DrawArrays(mode, first as GLint, count),
            (Vertices::From(first), _, 0) => gles::DrawArraysInstanced(mode, first as GLint, count, instances),
            (Vertices::From(first), _, base) => {
                gles::DrawArraysInstancedBaseInstance(mode, first as GLint, count, instances, base);
            }
            (Vertices::Indexed { ty, at, base_vertex }, _, base_instance) => {
                let (ty, at) = (ty as GLenum, at as *const c_void);
                match (instances, base_vertex, base_instance) {
                    (1, 0, 0) => gles::DrawElements(mode, count, ty, at),
                    (_, 0, 0) => gles::DrawElementsInstanced(mode, count, ty, at, instances),
                    (1, _, 0) => gles::DrawElementsBaseVertex(mode, count, ty, at, base_vertex),
                    (_, _, 0) => gles::DrawElementsInstancedBaseVertex(mode, count, ty, at, instances, base_vertex),
                    _ => gles::DrawElementsInstancedBaseVertexBaseInstance(
                        mode,
                        count,
                        ty,
                        at,
                        instances,
                        base_vertex,
                        base_instance,
                    ),
                }
            }
        }
    }
}

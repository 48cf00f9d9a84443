//! The draw commands.

use std::sync::atomic::Ordering;

use crate::api::Context;
use crate::backend::{Abilities, Draw, IndexType, Topology, caps};
use crate::client;
use crate::emulate::{Commands, CountAt};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::buffer::{Buffer, BufferTarget};

/// An offset in a buffer, or else an address.
type Pointer = *const c_void;

fn unsigned(value: GLint) -> Result<u32> {
    u32::try_from(value).map_err(|_| Error::InvalidValue)
}

/// A draw, and the type of its indices if it has any.
#[derive(Clone, Copy)]
struct Single(Option<IndexType>, Draw);

fn arrays(first: GLint, count: GLsizei) -> Result<Single> {
    Ok(Single(None, Draw::once(unsigned(first)? as usize, unsigned(count)?)))
}

fn elements(count: GLsizei, ty: GLenum, at: Pointer, base_vertex: GLint) -> Result<Single> {
    Ok(Single(Some(IndexType::from_gl(ty)?), Draw { base_vertex, ..Draw::once(at as usize, unsigned(count)?) }))
}

impl Single {
    fn instanced(self, instances: GLsizei, base_instance: GLuint) -> Result<Self> {
        Ok(Self(self.0, Draw { instances: unsigned(instances)?, base_instance, ..self.1 }))
    }

    /// The range is only a promise, which nothing here needs.
    fn within(self, start: GLuint, end: GLuint) -> Result<Self> {
        ensure(start <= end, Error::InvalidValue).map(|()| self)
    }
}

macro_rules! single_draws {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) = $draw:expr;)*) => {
        $(pub unsafe fn $name(&mut self, mode: GLenum, $($parameter: $ty),*) -> Result {
            let draw = $draw?;
            // SAFETY: the application keeps what it draws from.
            unsafe { self.draw_single(mode, draw) }
        })*
    };
}

fn check_counts(counts: &[GLint]) -> Result {
    ensure(counts.iter().fold(0, |signs, count| signs | count) >= 0, Error::InvalidValue)
}

impl Context {
    #[inline(always)]
    pub(super) fn check_mode(&self, mode: GLenum) -> Result<Topology> {
        let (mode, state) = (Topology::from_gl(mode)?, &self.state);
        let exists = match mode {
            Topology::Quads | Topology::QuadStrip | Topology::Polygon => !state.is_core(),
            Topology::Patches => caps().has(Abilities::TESSELLATION),
            _ => mode.gl() < gl::LINES_ADJACENCY || caps().has(Abilities::GEOMETRY),
        };
        ensure(exists, Error::InvalidEnum).map(|()| mode)
    }

    /// Whether a draw may be one of fixed function's, or have to wait for those.
    #[inline(always)]
    fn may_need_mesh(&self) -> bool {
        self.is_diverted() || self.state.program.executable.is_none()
    }

    /// None if conditional rendering drops the draws.
    #[inline(always)]
    pub(super) fn check_draw(&self, mode: GLenum) -> Result<Option<Topology>> {
        let (mode, state) = (self.check_mode(mode)?, &self.state);
        ensure(state.arrays.bound_name() != 0 || !state.is_core(), Error::InvalidOperation)?;
        if state.shared.mapped_buffers.load(Ordering::Relaxed) != 0 {
            self.check_arrays_unmapped()?;
        }
        Ok(state.queries.condition_holds().then_some(mode))
    }

    #[cold]
    fn check_arrays_unmapped(&self) -> Result {
        let array = self.state.arrays.bound();
        array.enabled_buffers().chain(array.element_buffer.get()).try_for_each(Buffer::check_unmapped)
    }

    /// # Safety
    /// Whatever the draw reads of the application's memory is there.
    #[inline(never)]
    unsafe fn draw_single(&mut self, mode: GLenum, Single(ty, draw): Single) -> Result {
        let Some(mode) = self.check_draw(mode)? else { return Ok(()) };
        // SAFETY: the same contract.
        unsafe {
            if self.may_need_mesh() && self.draw_as_mesh(mode, ty, &[draw])? {
                return Ok(());
            }
            self.renderer.draw(&mut self.state, mode, ty, &[draw])
        }
    }

    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    pub(super) unsafe fn draw_all(
        &mut self,
        mode: GLenum,
        ty: Option<IndexType>,
        draws: impl Iterator<Item = Draw>,
    ) -> Result {
        let Some(mode) = self.check_draw(mode)? else { return Ok(()) };
        if self.may_need_mesh() {
            let draws: Vec<_> = draws.collect();
            // SAFETY: the same contract.
            return unsafe {
                if self.draw_as_mesh(mode, ty, &draws)? {
                    Ok(())
                } else {
                    self.renderer.draw(&mut self.state, mode, ty, &draws)
                }
            };
        }
        // SAFETY: the same contract.
        unsafe { self.renderer.draw_all(&mut self.state, mode, ty, draws) }
    }

    single_draws! {
        fn glDrawArrays(first: GLint, count: GLsizei) = arrays(first, count);
        fn glDrawArraysInstanced(first: GLint, count: GLsizei, instances: GLsizei) =
            arrays(first, count)?.instanced(instances, 0);
        fn glDrawArraysInstancedBaseInstance(first: GLint, count: GLsizei, instances: GLsizei, base: GLuint) =
            arrays(first, count)?.instanced(instances, base);

        fn glDrawElements(count: GLsizei, ty: GLenum, at: Pointer) = elements(count, ty, at, 0);
        fn glDrawElementsBaseVertex(count: GLsizei, ty: GLenum, at: Pointer, base: GLint) =
            elements(count, ty, at, base);
        fn glDrawRangeElements(start: GLuint, end: GLuint, count: GLsizei, ty: GLenum, at: Pointer) =
            elements(count, ty, at, 0)?.within(start, end);
        fn glDrawRangeElementsBaseVertex(
            start: GLuint, end: GLuint, count: GLsizei, ty: GLenum, at: Pointer, base: GLint
        ) = elements(count, ty, at, base)?.within(start, end);

        fn glDrawElementsInstanced(count: GLsizei, ty: GLenum, at: Pointer, instances: GLsizei) =
            elements(count, ty, at, 0)?.instanced(instances, 0);
        fn glDrawElementsInstancedBaseVertex(count: GLsizei, ty: GLenum, at: Pointer, instances: GLsizei, base: GLint) =
            elements(count, ty, at, base)?.instanced(instances, 0);
        fn glDrawElementsInstancedBaseInstance(
            count: GLsizei, ty: GLenum, at: Pointer, instances: GLsizei, base: GLuint
        ) = elements(count, ty, at, 0)?.instanced(instances, base);
        fn glDrawElementsInstancedBaseVertexBaseInstance(
            count: GLsizei, ty: GLenum, at: Pointer, instances: GLsizei, base_vertex: GLint, base_instance: GLuint
        ) = elements(count, ty, at, base_vertex)?.instanced(instances, base_instance);
    }

    pub unsafe fn glMultiDrawArrays(
        &mut self,
        mode: GLenum,
        firsts: *const GLint,
        counts: *const GLsizei,
        draws: GLsizei,
    ) -> Result {
        // SAFETY: each list has a value for each draw, and the application keeps what it draws from.
        unsafe {
            let (firsts, counts) = (client::input(firsts, draws)?, client::input(counts, draws)?);
            check_counts(firsts).and(check_counts(counts))?;
            let draw = |(&first, &count): (&GLint, &GLsizei)| Draw::once(first as usize, count as u32);
            self.draw_all(mode, None, firsts.iter().zip(counts).map(draw))
        }
    }

    pub unsafe fn glMultiDrawElements(
        &mut self,
        mode: GLenum,
        counts: *const GLsizei,
        ty: GLenum,
        indices: *const Pointer,
        draws: GLsizei,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_indexed_ranges(mode, counts, ty, indices, draws, std::iter::repeat(0)) }
    }

    pub unsafe fn glMultiDrawElementsBaseVertex(
        &mut self,
        mode: GLenum,
        counts: *const GLsizei,
        ty: GLenum,
        indices: *const Pointer,
        draws: GLsizei,
        base_vertices: *const GLint,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe {
            let base_vertices = client::input(base_vertices, draws)?.iter().copied();
            self.draw_indexed_ranges(mode, counts, ty, indices, draws, base_vertices)
        }
    }

    /// # Safety
    /// Each list has a value for each draw, and the application keeps what it draws from.
    unsafe fn draw_indexed_ranges(
        &mut self,
        mode: GLenum,
        counts: *const GLsizei,
        ty: GLenum,
        indices: *const Pointer,
        draws: GLsizei,
        base_vertices: impl Iterator<Item = GLint>,
    ) -> Result {
        let ty = IndexType::from_gl(ty)?;
        // SAFETY: the caller's promise.
        let (counts, indices) = unsafe { (client::input(counts, draws)?, client::input(indices, draws)?) };
        check_counts(counts)?;
        let draws = counts.iter().zip(indices).zip(base_vertices);
        let draws =
            draws.map(|((&count, &at), base_vertex)| Draw { base_vertex, ..Draw::once(at as usize, count as u32) });
        // SAFETY: the caller's promise.
        unsafe { self.draw_all(mode, Some(ty), draws) }
    }

    pub unsafe fn glDrawArraysIndirect(&mut self, mode: GLenum, at: *const c_void) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_indirect(mode, None, at as usize, 1, 0) }
    }

    pub unsafe fn glDrawElementsIndirect(&mut self, mode: GLenum, ty: GLenum, at: *const c_void) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_indirect(mode, Some(IndexType::from_gl(ty)?), at as usize, 1, 0) }
    }

    pub unsafe fn glMultiDrawArraysIndirect(
        &mut self,
        mode: GLenum,
        at: *const c_void,
        draws: GLsizei,
        stride: GLsizei,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_indirect(mode, None, at as usize, client::size(draws)?, client::size(stride)?) }
    }

    pub unsafe fn glMultiDrawElementsIndirect(
        &mut self,
        mode: GLenum,
        ty: GLenum,
        at: *const c_void,
        draws: GLsizei,
        stride: GLsizei,
    ) -> Result {
        let indices = Some(IndexType::from_gl(ty)?);
        // SAFETY: the same contract.
        unsafe { self.draw_indirect(mode, indices, at as usize, client::size(draws)?, client::size(stride)?) }
    }

    /// # Safety
    /// With no indirect buffer, `at` is the address of the commands. The application keeps what it draws from.
    unsafe fn draw_indirect(
        &mut self,
        mode: GLenum,
        indices: Option<IndexType>,
        at: usize,
        draws: usize,
        stride: usize,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_commands(mode, Commands::new(at, stride, draws, indices), None) }
    }

    pub unsafe fn glMultiDrawArraysIndirectCount(
        &mut self,
        mode: GLenum,
        at: *const c_void,
        count: GLintptr,
        most: GLsizei,
        stride: GLsizei,
    ) -> Result {
        let commands = Commands::new(at as usize, client::size(stride)?, client::size(most)?, None);
        // SAFETY: the same contract.
        unsafe { self.draw_counted(mode, commands, client::size(count)?) }
    }

    pub unsafe fn glMultiDrawElementsIndirectCount(
        &mut self,
        mode: GLenum,
        ty: GLenum,
        at: *const c_void,
        count: GLintptr,
        most: GLsizei,
        stride: GLsizei,
    ) -> Result {
        let indices = Some(IndexType::from_gl(ty)?);
        let commands = Commands::new(at as usize, client::size(stride)?, client::size(most)?, indices);
        // SAFETY: the same contract.
        unsafe { self.draw_counted(mode, commands, client::size(count)?) }
    }

    /// # Safety
    /// The application keeps what it draws from.
    unsafe fn draw_counted(&mut self, mode: GLenum, commands: Commands, offset: usize) -> Result {
        ensure(offset.is_multiple_of(4), Error::InvalidValue)?;
        let buffer = self.state.buffer_at(BufferTarget::Parameter).get().cloned().ok_or(Error::InvalidOperation)?;
        buffer.check_usable(offset, size_of::<GLsizei>())?;
        // SAFETY: the caller's promise, and with a count the commands are in a buffer.
        unsafe { self.draw_commands(mode, commands, Some(CountAt { buffer: &buffer, offset })) }
    }

    /// # Safety
    /// As for [`Self::draw_indirect`].
    unsafe fn draw_commands(&mut self, mode: GLenum, commands: Commands, count: Option<CountAt>) -> Result {
        let Commands { offset: at, stride, indices, .. } = commands;
        ensure(at.is_multiple_of(4) && stride.is_multiple_of(4), Error::InvalidValue)?;
        let topology = self.check_draw(mode)?;
        ensure(indices.is_none() || !self.state.arrays.bound().element_buffer.is_none(), Error::InvalidOperation)?;
        let Some(buffer) = self.state.buffer_at(BufferTarget::DrawIndirect).get().cloned() else {
            ensure(!self.is_core() && at != 0 && count.is_none(), Error::InvalidOperation)?;
            // SAFETY: the caller's promise.
            return unsafe {
                self.draw_all(mode, indices, commands.decode(client::input(at as *const u8, commands.bytes())?))
            };
        };
        buffer.check_usable(at, commands.bytes())?;
        // SAFETY: the caller's promise.
        topology.map_or(Ok(()), |mode| unsafe {
            self.renderer.draw_indirect(&mut self.state, mode, &buffer, commands, count)
        })
    }
}

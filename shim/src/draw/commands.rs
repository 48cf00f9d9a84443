//! The direct draw commands, as lists of [`Draw`].

use super::execute::{Draw, IndexType, Vertices};
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::types::*;

fn unsigned(value: GLint) -> Result<u32> {
    u32::try_from(value).map_err(|_| Error::InvalidValue)
}

fn arrays(first: GLint, count: GLsizei) -> Result<Draw> {
    Ok(Draw::once(Vertices::From(unsigned(first)?), unsigned(count)?))
}

fn elements(count: GLsizei, ty: GLenum, at: *const c_void, base_vertex: GLint) -> Result<Draw> {
    let vertices = Vertices::Indexed { ty: IndexType::new(ty)?, at: at as usize, base_vertex };
    Ok(Draw::once(vertices, unsigned(count)?))
}

impl Draw {
    fn once(vertices: Vertices, count: u32) -> Self {
        Self { vertices, count, instances: 1, base_instance: 0 }
    }

    fn instanced(self, instances: GLsizei, base_instance: GLuint) -> Result<Self> {
        Ok(Self { instances: unsigned(instances)?, base_instance, ..self })
    }

    /// The range is only a promise, which nothing here needs.
    fn within(self, start: GLuint, end: GLuint) -> Result<Self> {
        ensure(start <= end, Error::InvalidValue).map(|()| self)
    }
}

type Indices = *const c_void;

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
    /// # Safety
    /// Whatever the draw reads of the application's memory is there.
    #[inline(never)]
    unsafe fn draw_single(&mut self, mode: GLenum, draw: Draw) -> Result {
        if self.draw_like_the_last(mode, draw) {
            return Ok(());
        }
        // SAFETY: the same contract.
        unsafe { self.draw_all(mode, std::iter::once(draw)) }
    }

    single_draws! {
        fn glDrawArrays(first: GLint, count: GLsizei) = arrays(first, count);
        fn glDrawArraysInstanced(first: GLint, count: GLsizei, instances: GLsizei) =
            arrays(first, count)?.instanced(instances, 0);
        fn glDrawArraysInstancedBaseInstance(first: GLint, count: GLsizei, instances: GLsizei, base: GLuint) =
            arrays(first, count)?.instanced(instances, base);

        fn glDrawElements(count: GLsizei, ty: GLenum, at: Indices) = elements(count, ty, at, 0);
        fn glDrawElementsBaseVertex(count: GLsizei, ty: GLenum, at: Indices, base: GLint) =
            elements(count, ty, at, base);
        fn glDrawRangeElements(start: GLuint, end: GLuint, count: GLsizei, ty: GLenum, at: Indices) =
            elements(count, ty, at, 0)?.within(start, end);
        fn glDrawRangeElementsBaseVertex(
            start: GLuint, end: GLuint, count: GLsizei, ty: GLenum, at: Indices, base: GLint
        ) = elements(count, ty, at, base)?.within(start, end);

        fn glDrawElementsInstanced(count: GLsizei, ty: GLenum, at: Indices, instances: GLsizei) =
            elements(count, ty, at, 0)?.instanced(instances, 0);
        fn glDrawElementsInstancedBaseVertex(count: GLsizei, ty: GLenum, at: Indices, instances: GLsizei, base: GLint) =
            elements(count, ty, at, base)?.instanced(instances, 0);
        fn glDrawElementsInstancedBaseInstance(
            count: GLsizei, ty: GLenum, at: Indices, instances: GLsizei, base: GLuint
        ) = elements(count, ty, at, 0)?.instanced(instances, base);
        fn glDrawElementsInstancedBaseVertexBaseInstance(
            count: GLsizei, ty: GLenum, at: Indices, instances: GLsizei, base_vertex: GLint, base_instance: GLuint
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
            let draw = |(&first, &count): (&GLint, &GLsizei)| Draw::once(Vertices::From(first as u32), count as u32);
            self.draw_all(mode, firsts.iter().zip(counts).map(draw))
        }
    }

    pub unsafe fn glMultiDrawElements(
        &mut self,
        mode: GLenum,
        counts: *const GLsizei,
        ty: GLenum,
        indices: *const Indices,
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
        indices: *const Indices,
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
        indices: *const Indices,
        draws: GLsizei,
        base_vertices: impl Iterator<Item = GLint> + Clone,
    ) -> Result {
        let ty = IndexType::new(ty)?;
        // SAFETY: the caller's promise.
        let (counts, indices) = unsafe { (client::input(counts, draws)?, client::input(indices, draws)?) };
        check_counts(counts)?;
        let draws = counts.iter().zip(indices).zip(base_vertices).map(|((&count, &at), base_vertex)| {
            Draw::once(Vertices::Indexed { ty, at: at as usize, base_vertex }, count as u32)
        });
        // SAFETY: the caller's promise.
        unsafe { self.draw_all(mode, draws) }
    }
}

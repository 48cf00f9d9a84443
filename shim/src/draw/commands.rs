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
    Ok(Draw { vertices: Vertices::From(unsigned(first)?), count: unsigned(count)?, instances: 1, base_instance: 0 })
}

fn elements(count: GLsizei, ty: GLenum, at: *const c_void, base_vertex: GLint) -> Result<Draw> {
    let vertices = Vertices::Indexed { ty: IndexType::new(ty)?, at: at as usize, base_vertex };
    Ok(Draw { vertices, count: unsigned(count)?, instances: 1, base_instance: 0 })
}

impl Draw {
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
            unsafe { self.draw_all(mode, &[draw]) }
        })*
    };
}

impl Context {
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
            let pairs = client::input(firsts, draws)?.iter().zip(client::input(counts, draws)?);
            self.draw_all(mode, &pairs.map(|(&first, &count)| arrays(first, count)).collect::<Result<Vec<_>>>()?)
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
        let base_vertices = vec![0; client::size(draws)?];
        // SAFETY: the same contract.
        unsafe { self.glMultiDrawElementsBaseVertex(mode, counts, ty, indices, draws, base_vertices.as_ptr()) }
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
        IndexType::new(ty)?;
        // SAFETY: each list has a value for each draw, and the application keeps what it draws from.
        unsafe {
            let ranges = client::input(counts, draws)?.iter().zip(client::input(indices, draws)?);
            let rows = ranges.zip(client::input(base_vertices, draws)?);
            let draws = rows.map(|((&count, &at), &base)| elements(count, ty, at, base)).collect::<Result<Vec<_>>>()?;
            self.draw_all(mode, &draws)
        }
    }
}

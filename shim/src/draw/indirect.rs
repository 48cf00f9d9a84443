//! Indirect draws. The host reads the commands if it can do all that they need; if not, they are read back.

use super::execute::{Draw, Escort, IndexType, Vertices, set_parameter};
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::gles;

fn command_bytes(indices: Option<IndexType>) -> usize {
    if indices.is_some() { 20 } else { 16 }
}

fn decode(command: &[u8], indices: Option<IndexType>) -> Draw {
    let word = |index: usize| u32::from_ne_bytes(command.as_chunks().0[index]);
    let (vertices, base_instance) = match indices {
        None => (Vertices::From(word(2)), word(3)),
        Some(ty) => {
            let (at, base_vertex) = (word(2) as usize * ty.bytes(), word(3).cast_signed());
            (Vertices::Indexed { ty, at, base_vertex }, word(4))
        }
    };
    Draw { vertices, count: word(0), instances: word(1), base_instance }
}

impl Context {
    pub unsafe fn glDrawArraysIndirect(&mut self, mode: GLenum, at: *const c_void) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_indirect(mode, None, at as usize, 1, 0) }
    }

    pub unsafe fn glDrawElementsIndirect(&mut self, mode: GLenum, ty: GLenum, at: *const c_void) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_indirect(mode, Some(IndexType::new(ty)?), at as usize, 1, 0) }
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
        let indices = Some(IndexType::new(ty)?);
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
        ensure(at.is_multiple_of(4) && stride.is_multiple_of(4), Error::InvalidValue)?;
        ensure(indices.is_none() || self.element_buffer() != 0, Error::InvalidOperation)?;
        let stride = if stride == 0 { command_bytes(indices) } else { stride };
        let length = draws.checked_sub(1).map_or(0, |others| others * stride + command_bytes(indices));
        let buffer = self.bound_buffer(gl::DRAW_INDIRECT_BUFFER);
        let is_there = match buffer {
            0 => !self.is_core() && at != 0,
            _ => at.saturating_add(length) <= self.buffer_size(buffer)?,
        };
        ensure(is_there, Error::InvalidOperation)?;
        let Some(batch) = self.begin_draws(mode, true)?.filter(|_| draws > 0) else { return Ok(()) };

        let shader_reads_bases = batch.parameters.base_vertex.or(batch.parameters.base_instance).is_some();
        let host_has_all = buffer != 0 && batch.assembly.is_none() && batch.arrays.is_empty() && !shader_reads_bases;
        if host_has_all
            && matches!(batch.escort, Escort::Nothing)
            && indices.is_none_or(|ty| self.draw.restart.leave_to_host(ty))
        {
            for id in 0..draws {
                set_parameter(batch.parameters.draw_id, id as GLint);
                let command = (at + id * stride) as *const c_void;
                // SAFETY: an indirect buffer is bound, so the pointer is an offset.
                batch.stack.run(|| unsafe {
                    match indices {
                        None => gles::DrawArraysIndirect(mode, command),
                        Some(ty) => gles::DrawElementsIndirect(mode, ty as GLenum, command),
                    }
                });
            }
            return Ok(());
        }

        let mut commands = vec![0; length];
        match buffer {
            // SAFETY: the caller's promise.
            0 => commands.copy_from_slice(unsafe { client::input(at as *const u8, length)? }),
            _ => self.read_buffer(buffer, at, &mut commands)?,
        }
        let draws: Vec<_> = (0..draws).map(|id| decode(&commands[id * stride..], indices)).collect();
        // SAFETY: the caller's promise.
        unsafe { self.issue(mode, &batch, &draws) }
    }
}

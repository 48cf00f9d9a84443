//! Indirect draws. Reading commands back waits for the GPU, so that comes last of these ways:
//!
//! 1. Commands that the application wrote to its own memory or to a persistent map are read there.
//! 2. The host reads them, if it has base instances and the shader reads no base.
//! 3. The host reads them [rewritten](super::rewritten), if no array has to move by the base instance.

use super::batch::Batch;
use super::execute::{Draw, IndexType, Vertices, set_parameter};
use crate::client;
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::program::Route;

/// Commands in one of the host's buffers, or with none at an address.
#[derive(Clone, Copy)]
pub struct Commands {
    pub buffer: GLuint,
    pub at: usize,
    pub stride: usize,
    pub count: usize,
    pub indices: Option<IndexType>,
}

impl Commands {
    pub fn offset(self, index: usize) -> usize {
        self.at + index * self.stride
    }

    fn bytes(self) -> usize {
        self.count.checked_sub(1).map_or(0, |others| others * self.stride + command_bytes(self.indices))
    }

    fn decode(self, bytes: &[u8]) -> impl Iterator<Item = Draw> + Clone {
        (0..self.count).map(move |index| decode(&bytes[index * self.stride..], self.indices))
    }

    /// The host has their buffer bound.
    fn draw_on_host(self, batch: &Batch, mut prepare: impl FnMut(usize)) {
        let draw = |index| {
            prepare(index);
            set_parameter(batch.parameters.draw_id, index as GLint);
            let command = self.offset(index) as *const c_void;
            // SAFETY: an indirect buffer is bound, so the pointer is an offset.
            unsafe {
                match self.indices {
                    None => gles::DrawArraysIndirect(batch.mode, command),
                    Some(ty) => gles::DrawElementsIndirect(batch.mode, ty as GLenum, command),
                }
            }
        };
        batch.stack.run(|| (0..self.count).for_each(draw));
    }
}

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
        let binding = self.buffer_at(gl::DRAW_INDIRECT_BUFFER).ok().and_then(|binding| binding.get().cloned());
        let buffer = binding.as_ref().map_or(0, |buffer| buffer.host_name());
        let commands = Commands { buffer, at, stride, count: draws, indices };
        let Some(binding) = binding else {
            ensure(!self.is_core() && at != 0, Error::InvalidOperation)?;
            // SAFETY: the caller's promise.
            return unsafe { self.draw_all(mode, commands.decode(client::input(at as *const u8, commands.bytes())?)) };
        };
        let mut bytes = std::mem::take(&mut self.draw.command_bytes);
        if !binding.copy_from_map(at, commands.bytes(), &mut bytes) {
            ensure(at.saturating_add(commands.bytes()) <= self.buffer_size(buffer)?, Error::InvalidOperation)?;
            if self.draw_without_reading(mode, commands)? {
                return Ok(());
            }
            bytes.resize(commands.bytes(), 0);
            self.read_buffer(buffer, at, &mut bytes)?;
        }
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.draw_all(mode, commands.decode(&bytes)) };
        self.draw.command_bytes = bytes;
        outcome
    }

    /// False if the commands have to be read back.
    fn draw_without_reading(&mut self, mode: GLenum, commands: Commands) -> Result<bool> {
        let route = Route { mode, bases_location: self.location_for_bases().filter(|_| !self.is_recording()) };
        let Some(batch) = self.begin_draws(route, true)?.filter(|_| commands.count > 0) else { return Ok(true) };
        if batch.parameters.reads_bases() || !self.host_draws_alone(&batch, commands.indices) {
            return Ok(false);
        }
        let has_base_instance = host::get().has(Features::BASE_INSTANCE);
        if has_base_instance && route.bases_location.is_none() {
            commands.draw_on_host(&batch, |_| {});
            return Ok(true);
        }
        if has_base_instance && self.draw.arrays.bound().instanced != 0 {
            return Ok(false);
        }

        let records = self.rewrite_commands(commands)?;
        // The rewriting has displaced the program.
        let Some(batch) = self.begin_draws(route, true)? else { return Ok(true) };
        let array = self.draw.arrays.bound_mut();
        gles::BindBuffer(gl::DRAW_INDIRECT_BUFFER, records.0.buffer);
        records.0.draw_on_host(&batch, |index| {
            route.bases_location.inspect(|&location| array.point_host(location as usize, records.bases(index)));
        });
        gles::BindBuffer(gl::DRAW_INDIRECT_BUFFER, commands.buffer);
        Ok(true)
    }
}

//! Dispatches and memory barriers.

use std::sync::Arc;

use glslate::Stage;

use crate::api::{Context, require};
use crate::backend::{Abilities, Barriers, Groups, caps};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::buffer::BufferTarget;
use crate::state::program::Executable;

/// The routes that `glMemoryBarrierByRegion` takes.
const REGIONAL: Barriers = Barriers::COUNTERS
    .union(Barriers::TARGETS)
    .union(Barriers::IMAGES)
    .union(Barriers::STORAGE)
    .union(Barriers::SAMPLING)
    .union(Barriers::UNIFORMS);

fn routes(bits: GLbitfield, allowed: Barriers) -> Result<Barriers> {
    require(Abilities::COMPUTE, "memory barriers")?;
    let routes = if bits == gl::ALL_BARRIER_BITS { allowed } else { Barriers::from_bits_retain(bits) };
    ensure(allowed.contains(routes), Error::InvalidValue).map(|()| routes)
}

impl Context {
    pub fn glDispatchCompute(&mut self, x: GLuint, y: GLuint, z: GLuint) -> Result {
        let (executable, groups) = (self.compute_program()?, [x, y, z]);
        ensure(groups.iter().zip(&caps().limits.work_groups).all(|(count, most)| count <= most), Error::InvalidValue)?;
        self.dispatch(&executable, Groups::Direct(groups))
    }

    pub fn glDispatchComputeIndirect(&mut self, offset: GLintptr) -> Result {
        ensure(!self.is_compiling(), Error::InvalidOperation)?;
        ensure(offset >= 0 && offset % 4 == 0, Error::InvalidValue)?;
        let executable = self.compute_program()?;
        let buffer = self.state.buffer_at(BufferTarget::DispatchIndirect).get().ok_or(Error::InvalidOperation)?;
        buffer.check_usable(offset as usize, size_of::<[u32; 3]>())?;
        self.dispatch(&executable, Groups::Indirect(buffer.id(), offset as usize))
    }

    fn compute_program(&self) -> Result<Arc<Executable>> {
        self.state.program.at(Stage::Compute).cloned().ok_or(Error::InvalidOperation)
    }

    fn dispatch(&mut self, executable: &Executable, groups: Groups) -> Result {
        if self.state.queries.condition_holds() {
            self.renderer.dispatch(&mut self.state, executable, groups)
        } else {
            Ok(())
        }
    }

    pub fn glMemoryBarrier(&mut self, bits: GLbitfield) -> Result {
        self.renderer.barrier(routes(bits, Barriers::all())?, false);
        Ok(())
    }

    pub fn glTextureBarrier(&mut self) -> Result {
        self.renderer.texture_barrier(&mut self.state);
        Ok(())
    }

    pub fn glMemoryBarrierByRegion(&mut self, bits: GLbitfield) -> Result {
        self.renderer.barrier(routes(bits, REGIONAL)?, true);
        Ok(())
    }
}

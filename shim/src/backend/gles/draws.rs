//! Draws and dispatches.

use super::check::attempt;
use super::features::{Features, has};
use super::names::HostName;
use super::{Gles, host};
use crate::backend::{
    Barriers, Bindings, BufferId, BufferSlice, CAPTURE_BUFFERS, CaptureId, Commands, Dirty, Draw, DrawState, Draws,
    Fault, Groups, Outcome, ProgramId, Side, Topology,
};
use crate::gl::{self, types::*};

/// Uses the oldest command that can say it.
#[inline(always)]
fn draw_arrays(mode: GLenum, draw: &Draw) {
    let (first, count, instances) = (draw.start as GLint, draw.count as GLsizei, draw.instances as GLsizei);
    // SAFETY: the host's vertex array holds buffers only.
    unsafe {
        match (instances, draw.base_instance) {
            (1, 0) => host::DrawArrays(mode, first, count),
            (_, 0) => host::DrawArraysInstanced(mode, first, count, instances),
            (_, base) => host::DrawArraysInstancedBaseInstance(mode, first, count, instances, base),
        }
    }
}

#[inline(always)]
fn draw_elements(mode: GLenum, ty: GLenum, draw: &Draw) {
    let (at, count, instances) =
        (std::ptr::without_provenance(draw.start), draw.count as GLsizei, draw.instances as GLsizei);
    // SAFETY: the host's vertex array holds buffers only, and has one for the indices.
    unsafe {
        match (instances, draw.base_vertex, draw.base_instance) {
            (1, 0, 0) => host::DrawElements(mode, count, ty, at),
            (_, 0, 0) => host::DrawElementsInstanced(mode, count, ty, at, instances),
            (1, base, 0) => host::DrawElementsBaseVertex(mode, count, ty, at, base),
            (_, base, 0) => host::DrawElementsInstancedBaseVertex(mode, count, ty, at, instances, base),
            (_, vertex, instance) => {
                host::DrawElementsInstancedBaseVertexBaseInstance(mode, count, ty, at, instances, vertex, instance);
            }
        }
    }
}

#[inline(always)]
fn issue(state: &DrawState, draws: Draws) {
    let (mode, ty) = (state.topology.gl(), state.indices.map(|indices| indices.ty.gl()));
    match (draws, ty) {
        (Draws::Direct(draws), None) => draws.iter().for_each(|draw| draw_arrays(mode, draw)),
        (Draws::Direct(draws), Some(ty)) => draws.iter().for_each(|draw| draw_elements(mode, ty, draw)),
        (Draws::Indirect(commands), _) => {
            host::BindBuffer(gl::DRAW_INDIRECT_BUFFER, commands.buffer.name());
            for index in 0..commands.count {
                let command = std::ptr::without_provenance(commands.offset + index * commands.stride);
                // SAFETY: an indirect buffer is bound, so the pointer is an offset.
                unsafe {
                    match ty {
                        None => host::DrawArraysIndirect(mode, command),
                        Some(ty) => host::DrawElementsIndirect(mode, ty, command),
                    }
                }
            }
        }
    }
}

impl Gles {
    /// All that has to be looked at, given what the front end has changed.
    fn widened(&mut self, dirty: Dirty) -> Dirty {
        if dirty.contains(Dirty::SHARED) {
            self.bindings.forget();
            self.vertices.forget_buffers();
            self.framebuffers.forget();
            self.disturbed |= Dirty::OWN;
        }
        dirty | self.disturbed
    }

    #[inline(never)]
    fn send(&mut self, state: &DrawState, dirty: Dirty) {
        let dirty = self.widened(dirty);
        if dirty.contains(Dirty::TARGETS) {
            self.bind_targets(Side::Draw, state.targets);
        }
        self.render.send(state.render, dirty);
        if dirty.contains(Dirty::VERTICES) {
            self.vertices.send(state.vertices);
        }
        if dirty.contains(Dirty::CONSTANTS) {
            self.vertices.send_constants(state.constants);
        }
        self.send_program_bindings(state.bindings, dirty);
        self.disturbed = Dirty::empty();
    }

    #[inline]
    fn send_program_bindings(&mut self, bindings: &Bindings, dirty: Dirty) {
        if dirty.intersects(Dirty::TEXTURES | Dirty::IMAGES | Dirty::BUFFERS)
            && let Some(program) = self.program.take()
        {
            self.send_bindings(&program, bindings, dirty);
            self.program = Some(program);
        }
    }
}

impl Commands for Gles {
    fn draw(&mut self, state: &DrawState, dirty: Dirty, draws: Draws) -> Outcome {
        if !self.use_program(state.program) {
            return Ok(());
        }
        if !(dirty | self.disturbed).is_empty() {
            self.send(state, dirty);
        }
        if let Some(indices) = state.indices {
            self.vertices.send_indices(indices);
        }
        self.captures.run(state.capture);
        let Some(program) = &self.program else { return Ok(()) };
        let run = || program.stack.run(|| issue(state, draws));
        if state.capture.is_some() && !has(Features::GEOMETRY) {
            // Such a host captures only plain arrays of whole primitives, and only while its buffers have room.
            return attempt(run);
        }
        run();
        Ok(())
    }

    fn dispatch(&mut self, program: ProgramId, bindings: &Bindings, dirty: Dirty, groups: Groups) {
        if !self.use_program(program) {
            return;
        }
        let dirty = self.widened(dirty);
        self.send_program_bindings(bindings, dirty);
        // The next draw still has to hear of the rest.
        self.disturbed |= dirty.difference(Dirty::SHARED);
        let Some(program) = &self.program else { return };
        program.stack.run(|| match groups {
            Groups::Direct([x, y, z]) => host::DispatchCompute(x, y, z),
            Groups::Indirect(buffer, offset) => {
                host::BindBuffer(gl::DISPATCH_INDIRECT_BUFFER, buffer.name());
                host::DispatchComputeIndirect(offset as GLintptr);
            }
        });
    }

    fn barrier(&mut self, routes: Barriers, by_region: bool) {
        let lacking = if has(Features::BUFFER_STORAGE) { Barriers::empty() } else { Barriers::MAPS };
        let bits = match routes == Barriers::all() {
            true => gl::ALL_BARRIER_BITS,
            false => routes.difference(Barriers::QUERY_BUFFERS | lacking).bits(),
        };
        if by_region { host::MemoryBarrierByRegion(bits) } else { host::MemoryBarrier(bits) }
    }

    fn captured_bytes(&mut self, _: CaptureId) -> Option<(BufferId, u32)> {
        None
    }

    fn begin_capture(
        &mut self,
        program: ProgramId,
        topology: Topology,
        buffers: &[Option<BufferSlice>; CAPTURE_BUFFERS],
    ) -> Outcome<CaptureId> {
        if self.use_program(program) { self.captures.begin(topology, buffers) } else { Err(Fault::Declined) }
    }
}

//! Dispatches and memory barriers, and the interface's commands.

use ash::vk;

use super::barriers::{Place, Scope};
use super::faults::is_lost;
use super::{Gpu, Stale, Vulkan};
use crate::backend::{
    Barriers, Bindings, BufferId, BufferSlice, CAPTURE_BUFFERS, CaptureId, Commands, Dirty, DrawState, Draws, Fault,
    Groups, Outcome, ProgramId, Topology,
};

impl Gpu {
    /// It goes before the open pass, unless it depends on that.
    pub(super) fn dispatch(&mut self, program: ProgramId, bindings: &Bindings, groups: Groups) -> Outcome {
        if is_lost() {
            return Err(Fault::DeviceLost);
        }
        // The record of what is bound serves draws too.
        self.stale = Stale::default();
        self.stream.begin()?;
        let pipeline = self.pipeline(program, None)?;
        self.ready_resources(program, bindings, None)?;
        let changes = self.describe_resources(program, bindings, Place::Outside)?;
        let commands = match groups {
            Groups::Indirect(buffer, _) => self.use_buffer(buffer, 0..0, Scope::COMMANDS, Place::Outside),
            Groups::Direct(_) => None,
        };
        let recorder = self.stream.outside();
        recorder.bind_pipeline(vk::PipelineBindPoint::COMPUTE, pipeline);
        self.bind_resources(program, changes, recorder, vk::PipelineBindPoint::COMPUTE);
        match (groups, commands) {
            (Groups::Direct([x, y, z]), _) => recorder.dispatch(x, y, z),
            (Groups::Indirect(_, offset), Some(buffer)) => recorder.dispatch_indirect(buffer, offset as u64),
            _ => {}
        }
        self.give_back_borrowed()
    }

    /// Trackers order all accesses but those within one pass.
    fn barrier(&mut self) {
        match &mut self.pass {
            Some(pass) if !pass.has_stores => pass.is_fenced = true,
            _ => self.close_pass(),
        }
    }
}

impl Commands for Vulkan {
    fn draw(&mut self, state: &DrawState, dirty: Dirty, draws: Draws) -> Outcome {
        self.with(|gpu| {
            gpu.mark_stale(dirty & Dirty::OWN);
            gpu.draw(state, draws)
        })
    }

    fn dispatch(&mut self, program: ProgramId, bindings: &Bindings, _: Dirty, groups: Groups) {
        self.attempt(|gpu| gpu.dispatch(program, bindings, groups));
    }

    fn barrier(&mut self, _: Barriers, _: bool) {
        self.with(Gpu::barrier);
    }

    fn captured_bytes(&mut self, capture: CaptureId) -> Option<(BufferId, u32)> {
        self.with(|gpu| gpu.captured_bytes(capture))
    }

    fn begin_capture(
        &mut self,
        program: ProgramId,
        _: Topology,
        buffers: &[Option<BufferSlice>; CAPTURE_BUFFERS],
    ) -> Outcome<CaptureId> {
        self.with(|gpu| gpu.begin_capture(program, buffers))
    }
}

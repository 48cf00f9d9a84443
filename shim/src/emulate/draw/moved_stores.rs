//! The stores of a vertex or geometry shader, on a device that allows none there. Compute shaders do them before the
//! draw, from [records](super::records) of its vertices.

use glslate::emulation::{MovedStores, Pass, Primitives};

use super::assembly::RESTART;
use super::execute::read_in_place;
use super::records::{Run, Shape, Sources};
use crate::backend::{
    Abilities, Barriers, BufferSlice, Dirty, Draw, Groups, IndexType, Indices, Topology, Usage, caps,
};
use crate::emulate::Renderer;
use crate::emulate::program::passes;
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::program::{Executable, Key};

/// The routes by which the next pass, or the draw, may read what a pass has stored.
const AFTER_A_PASS: Barriers = Barriers::STORAGE.union(Barriers::IMAGES).union(Barriers::COUNTERS);

/// What all the draws of one command share.
#[derive(Clone, Copy)]
struct Command<'a> {
    state: &'a State,
    executable: &'a Executable,
    moved: MovedStores,
    shape: Shape,
}

fn whole_run(draw: Draw, draw_id: u32) -> Run {
    let Draw { start, count, base_vertex, base_instance, .. } = draw;
    Run {
        draw,
        draw_id,
        start,
        vertices: count,
        added_to_index: base_vertex,
        first_element: base_instance,
        first_primitive: 0,
    }
}

impl Renderer {
    /// The plan is the draws', and has to be made again afterwards.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    #[inline(never)]
    pub(super) unsafe fn run_moved_stores(
        &mut self,
        state: &mut State,
        moved: MovedStores,
        ty: Option<IndexType>,
        draws: &[Draw],
    ) -> Result {
        state.dirty = Dirty::OWN;
        let executable = state.program.executable.as_deref().ok_or(Error::InvalidOperation)?;
        let topology = if moved.has_geometry_pass { self.plan.route.mode } else { Topology::Points };
        let command = Command { state, executable, moved, shape: Shape { topology, record_words: moved.record_words } };
        let mut runs = draws.iter().zip(0..).map(|(&draw, id)| whole_run(draw, id));
        // Where a primitive starts depends on all the restarts before it.
        let is_cut = |indices: &Option<Indices>| moved.has_geometry_pass && indices.is_some_and(|own| own.restarts);
        match read_in_place(state, ty).filter(|indices| !is_cut(indices)) {
            Some(indices) => {
                let array = state.arrays.bound();
                self.run_passes(command, Sources { array, input: &array.fetch.direct, indices }, &Vec::from_iter(runs))
            }
            // SAFETY: the caller's promise.
            None => runs.try_for_each(|run| unsafe { self.run_from_copies(command, ty, run) }),
        }
    }

    /// For a draw whose indices or vertices the device cannot read as they are.
    ///
    /// # Safety
    /// Whatever the draw reads of the application's memory is there.
    unsafe fn run_from_copies(&mut self, command: Command, ty: Option<IndexType>, whole: Run) -> Result {
        if whole.draw.count == 0 || whole.draw.instances == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        let listed = unsafe { self.read_indices(command.state, ty, whole.draw)? };
        let used = || listed.iter().filter(|&&index| index != RESTART).map(|&index| index as usize);
        let (Some(least), Some(greatest)) = (used().min(), used().max()) else { return Ok(()) };
        let array = command.state.arrays.bound();
        // SAFETY: the caller's promise.
        let input = unsafe { self.inputs_for(array, least..=greatest, &whole.draw)? };
        let buffer = self.streams.staging(&mut *self.backend, &self.shared);
        self.reallocate(buffer, size_of_val(&listed[..]), Usage::StreamDraw, Some(bytemuck::cast_slice(&listed)))?;

        let first_element = if caps().has(Abilities::BASE_INSTANCE) { whole.first_element } else { 0 };
        let (mut runs, mut next) = (Vec::new(), Run { start: 0, added_to_index: 0, first_element, ..whole });
        for strip in listed.split(|&index| index == RESTART) {
            next.vertices = strip.len() as u32;
            runs.push(next);
            next.start += (strip.len() + 1) * IndexType::Int.bytes();
            next.first_primitive += command.shape.primitives(next.vertices);
        }
        let indices = Some(Indices { buffer, ty: IndexType::Int, restarts: false });
        self.run_passes(command, Sources { array, input: &input, indices }, &runs)
    }

    fn run_passes(&mut self, command: Command, sources: Sources, runs: &[Run]) -> Result {
        command.shape.for_each_batch(runs, |batch| {
            let records = BufferSlice::whole(self.write_records(command.shape, sources, batch)?);
            passes(command.moved).try_for_each(|pass| self.dispatch_pass(command, pass, records, batch.records))
        })
    }

    fn dispatch_pass(&mut self, command: Command, pass: Pass, records: BufferSlice, count: u32) -> Result {
        let Command { state, executable, shape, .. } = command;
        let (pipeline, live) =
            (executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?, &mut *executable.live.lock());
        let mut key = Key::default();
        key.add_textures(pipeline, self.plan.sampler_needs.iter().copied(), self.plan.image_needs.iter().copied());
        key.state.emulation.early_storage.pass = Some(pass);
        self.plan.variant = self.variant_for(&key, (executable, pipeline), live, state.program.name);
        self.bind_buffers(state, pipeline, live);
        self.plan.bindings.storage_buffers[self.plan.own_storage] = Some(records);
        let variant = live.variants[self.plan.variant].1.as_mut().ok_or(Error::InvalidOperation)?;
        self.upload_values(state, variant, &executable.reflection, &mut live.values);
        self.upload_driver_uniforms(state, variant, Primitives::Points);

        let groups = match executable.reflection.geometry.filter(|_| pass == Pass::Geometry) {
            Some(geometry) => [count.div_ceil(shape.records_in_group()), geometry.invocations, 1],
            None => [count.div_ceil(Pass::GROUP_SIZE), 1, 1],
        };
        let dirty = self.all_dirty();
        self.backend.dispatch(variant.program.id(), &self.plan.bindings, dirty, Groups::Direct(groups));
        self.barrier(AFTER_A_PASS, false);
        Ok(())
    }
}

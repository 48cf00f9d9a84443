//! The stores of the stages before the rasterizer, on a device that allows none there. Compute shaders do them before the
//! draw, from [records](super::records) of its vertices.

use glslate::Stage;
use glslate::emulation::{MovedStores, Pass, Primitives};

use super::Route;
use super::assembly::RESTART;
use super::execute::read_in_place;
use super::records::{Batch, Run, Shape, Sources};
use super::tessellated::Tessellator;
use crate::backend::{
    Abilities, Barriers, BufferId, BufferSlice, Dirty, Draw, Groups, IndexType, Indices, Topology, VertexInput, caps,
};
use crate::emulate::Renderer;
use crate::error::{Error, Result};
use crate::state::State;
use crate::state::program::{Executable, Key, Pipeline};

/// The routes by which the next pass, or the draw, may read what a pass has stored.
const AFTER_A_PASS: Barriers = Barriers::STORAGE.union(Barriers::IMAGES).union(Barriers::COUNTERS);

/// What all the draws of one command share.
#[derive(Clone, Copy)]
struct Command<'a> {
    executable: &'a Executable,
    pipeline: &'a Pipeline,
    route: Route,
    moved: MovedStores,
    shape: Shape,
}

/// The records that a draw takes its outputs from.
#[derive(Clone, Copy)]
pub(super) struct Replayed {
    pub records: BufferId,
    pub words: u32,
}

impl Command<'_> {
    /// Whether the fragment stage and an earlier one use the same image or block. Between two draws, unlike two instances
    /// of one, Vulkan's validation then asks for a barrier.
    fn shares_storage(self) -> bool {
        let reflection = self.pipeline.program.reflection();
        let of_images = self.pipeline.images.iter().map(|image| reflection.uniforms[image.slot.uniform].stages);
        let mut users = reflection.storage_blocks.iter().map(|block| block.stages).chain(of_images);
        users.any(|stages| stages.contains(Stage::Fragment) && stages.iter().count() > 1)
    }

    /// None if no pass follows the tessellator.
    fn tessellator(self) -> Option<Tessellator> {
        let (passes, mut layout) = self.moved.tessellation.zip(self.pipeline.program.reflection().tessellation)?;
        // Without primitives to assemble, each vertex is run once.
        layout.point_mode |= !self.moved.has_geometry_pass;
        Some(Tessellator {
            layout,
            record_words: self.shape.record_words,
            patch_vertices: self.shape.patch_vertices,
            levels_word: passes.levels_word,
            evaluation_words: passes.evaluation_words?,
            is_replayed: passes.replays_evaluation,
        })
    }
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
    /// The plan is the draws', and has to be made again afterwards. Draws that replay are carried out here too.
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
        let executable = state.program.executable.clone().ok_or(Error::InvalidOperation)?;
        let plain = executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?;
        let shaded = self.plan.shaded.clone().filter(|_| plain.depends_on_shading(state));
        let (route, takes_primitives) = (self.plan.route, moved.passes().count() > 1);
        let shape = Shape {
            topology: if takes_primitives { route.mode } else { Topology::Points },
            patch_vertices: state.raster.patch_vertices,
            record_words: moved.record_words,
            replays: moved.replays,
        };
        let command =
            Command { executable: &executable, pipeline: shaded.as_deref().unwrap_or(plain), route, moved, shape };
        let mut runs = draws.iter().zip(0..).map(|(&draw, id)| whole_run(draw, id));
        // Where a primitive starts depends on all the restarts before it.
        let is_cut =
            |indices: &Option<Indices>| (takes_primitives || moved.replays) && indices.is_some_and(|own| own.restarts);
        match read_in_place(state, ty).filter(|indices| !is_cut(indices)) {
            Some(indices) => {
                let input = state.arrays.bound().fetch.direct.clone();
                self.run_passes(state, command, (&input, indices), &Vec::from_iter(runs))
            }
            // SAFETY: the caller's promise.
            None => runs.try_for_each(|run| unsafe { self.run_from_copies(state, command, ty, run) }),
        }
    }

    /// For a draw whose indices or vertices the device cannot read as they are.
    ///
    /// # Safety
    /// Whatever the draw reads of the application's memory is there.
    unsafe fn run_from_copies(
        &mut self,
        state: &mut State,
        command: Command,
        ty: Option<IndexType>,
        whole: Run,
    ) -> Result {
        if whole.draw.count == 0 || whole.draw.instances == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        let listed = unsafe { self.read_indices(state, ty, whole.draw)? };
        let used = || listed.iter().filter(|&&index| index != RESTART).map(|&index| index as usize);
        let (Some(least), Some(greatest)) = (used().min(), used().max()) else { return Ok(()) };
        // SAFETY: the caller's promise.
        let input = unsafe { self.inputs_for(state.arrays.bound(), least..=greatest, &whole.draw)? };
        let indices = self.upload_indices(&listed)?;

        let first_element = if caps().has(Abilities::BASE_INSTANCE) { whole.first_element } else { 0 };
        let (mut runs, mut next) = (Vec::new(), Run { start: 0, added_to_index: 0, first_element, ..whole });
        for strip in listed.split(|&index| index == RESTART) {
            next.vertices = strip.len() as u32;
            runs.push(next);
            next.start += (strip.len() + 1) * IndexType::Int.bytes();
            next.first_primitive += command.shape.primitives(next.vertices);
        }
        self.run_passes(state, command, (&input, Some(indices)), &runs)
    }

    fn run_passes(
        &mut self,
        state: &mut State,
        command: Command,
        (input, indices): (&VertexInput, Option<Indices>),
        runs: &[Run],
    ) -> Result {
        command.shape.for_each_batch(runs, |batch| {
            let sources = Sources { array: state.arrays.bound(), input, indices };
            let records = self.write_records(command.shape, sources, batch)?;
            let words = self.dispatch_passes(state, command, (records, batch.records))?;
            if command.moved.replays { self.replay(state, command, Replayed { records, words }, batch) } else { Ok(()) }
        })
    }

    /// Gives the words that the records then take.
    fn dispatch_passes(&mut self, state: &State, command: Command, records: (BufferId, u32)) -> Result<u32> {
        let tessellator = command.tessellator();
        let follows_tessellator =
            |pass: &Pass| tessellator.is_some() && matches!(pass, Pass::Evaluation | Pass::Geometry);
        let (after, before): (Vec<_>, Vec<_>) = command.moved.passes().partition(follows_tessellator);
        for pass in before {
            self.dispatch_pass(state, command, pass, records, command.shape.corners())?;
        }
        let Some(tessellator) = tessellator else { return Ok(records.1 * command.shape.record_words) };
        self.tessellate(tessellator, records, |renderer, vertices, count| {
            let corners = tessellator.corners();
            after.iter().try_for_each(|&pass| renderer.dispatch_pass(state, command, pass, (vertices, count), corners))
        })
    }

    /// The buffer has so many records, and a primitive or a patch has `corners` of them.
    fn dispatch_pass(
        &mut self,
        state: &State,
        Command { executable, pipeline, .. }: Command,
        pass: Pass,
        (records, count): (BufferId, u32),
        corners: u32,
    ) -> Result {
        let live = &mut *executable.live.lock();
        let mut key = Key { pipeline: pipeline.number, ..Key::default() };
        key.add_textures(pipeline, self.plan.sampler_needs.iter().copied(), self.plan.image_needs.iter().copied());
        key.patch_vertices = pipeline.missing.control.then_some(state.raster.patch_vertices);
        key.state.emulation.early_storage.pass = Some(pass);
        self.plan.variant = self.variant_for(&key, (executable, pipeline), live, state.program.name);
        self.bind_buffers(state, pipeline, live);
        self.plan.bindings.storage_buffers[self.plan.own_storage] = Some(BufferSlice::whole(records));
        let variant = live.variants[self.plan.variant].1.as_mut().ok_or(Error::InvalidOperation)?;
        self.upload_values(state, variant, &executable.reflection, &mut live.values);
        self.upload_driver_uniforms(state, variant, Primitives::Points);

        let rows = count.div_ceil(Pass::GROUP_SIZE * corners);
        let groups = match pass {
            Pass::Vertex | Pass::Evaluation => [count.div_ceil(Pass::GROUP_SIZE), 1, 1],
            Pass::Control => [Pass::GROUP_SIZE, rows, 1],
            Pass::Geometry => [rows, executable.reflection.geometry.map_or(1, |geometry| geometry.invocations), 1],
        };
        let dirty = self.all_dirty();
        self.backend.dispatch(variant.program.id(), &self.plan.bindings, dirty, Groups::Direct(groups));
        self.barrier(AFTER_A_PASS, false);
        Ok(())
    }

    /// Draws a batch from its records, and then plans the application's draw again for the next.
    fn replay(&mut self, state: &mut State, command: Command, replayed: Replayed, batch: &Batch) -> Result {
        (self.plan.replayed, state.dirty) = (Some(replayed), Dirty::OWN);
        let (mode, are_ordered) = (command.shape.replayed_as(command.route.mode), command.shares_storage());
        let outcome = batch.replays.chunks(if are_ordered { 1 } else { usize::MAX }).try_for_each(|draws| {
            // SAFETY: these draws have no attributes and no indices.
            let outcome = unsafe { self.draw(state, mode, None, draws) };
            if are_ordered {
                self.barrier(Barriers::IMAGES | Barriers::STORAGE, false);
            }
            outcome
        });
        (self.plan.replayed, state.dirty) = (None, Dirty::OWN);
        outcome?;
        self.prepare(state, command.route).map(drop)
    }
}

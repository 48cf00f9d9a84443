//! Draws. Each first tells the pass the parts of its state that are stale.

use ash::vk;
use glslate::emulation::OwnUniform;

use super::barriers::{Place, Scope};
use super::descriptors::{BoundSet, RESOURCES};
use super::device::{Vendor, has, is_from, limits};
use super::faults::is_lost;
use super::features::Features;
use super::indices::{List, needs_listing, needs_rotating};
use super::pipeline_key::{Assembly, BlendingKey, DepthStencilKey, PipelineKey, RasterKey};
use super::programs::Facts;
use super::recorder::Recorder;
use super::vertices::VertexLayout;
use super::{Gpu, Stale, dynamic_state};
use crate::backend::{
    Bindings, BufferId, Dirty, Draw, DrawState, Draws, Fault, FenceId, IndexType, IndirectCommands, Outcome, ProgramId,
    Targets, Topology,
};

/// Mali loses the device at 180 MB of varyings in one pass, which is this many vertices of 128 bytes, and some.
const MOST_VERTICES_ON_MALI: u64 = 1_200_000;

/// What is kept from one draw to the next.
#[derive(Default)]
pub struct Bound {
    program: Option<ProgramId>,
    pub key: PipelineKey,
    pub set: BoundSet,
    pub in_pass: InPass,
    /// Of the last swap, kept for the room in its lists.
    pub own_bindings: Bindings,
    pub fences: u64,
    pub last_polled: Option<FenceId>,
}

/// What the open pass has been told.
#[derive(Default)]
pub struct InPass {
    pipeline: vk::Pipeline,
    indices: Option<(vk::Buffer, usize, vk::IndexType)>,
    pub constants: Option<(vk::Buffer, usize)>,
}

#[derive(Clone, Copy)]
pub enum IndexSource {
    None,
    Buffer(BufferId, IndexType),
    /// 32-bit ones, from this offset.
    Staged(vk::Buffer, usize),
}

impl Assembly {
    pub fn of(state: &DrawState) -> Self {
        let (restarts, is_indexed) = (state.indices.is_some_and(|indices| indices.restarts), state.indices.is_some());
        Self { topology: state.topology, restarts, is_indexed, discards: state.render.raster.discards }
    }

    pub fn listed(state: &DrawState, topology: Topology) -> Self {
        Self { topology, restarts: false, ..Self::of(state) }
    }
}

fn update<T: PartialEq>(part: &mut T, new: T) -> bool {
    let is_other = *part != new;
    *part = new;
    is_other
}

impl Gpu {
    #[inline]
    pub(super) fn draw(&mut self, state: &DrawState, draws: Draws) -> Outcome {
        if is_lost() {
            return Err(Fault::DeviceLost);
        }
        if update(&mut self.bound.program, Some(state.program)) {
            self.mark_stale(Dirty::PROGRAM);
        }
        let facts = self.program(state.program).facts;
        let is_watched = state.capture.is_some() || self.context.queries.generated.is_some();
        let is_aligned = match (draws, state.indices) {
            (Draws::Direct(draws), Some(indices)) => {
                draws.iter().fold(0, |bits, draw| bits | draw.start) % indices.ty.bytes() == 0
            }
            _ => true,
        };
        let is_listed = is_watched || !is_aligned || needs_listing(state, &facts);
        let outcome = if is_listed || needs_rotating(state.topology, &facts) {
            self.draw_with_help(state, draws, &facts, is_listed)
        } else {
            let source =
                state.indices.map_or(IndexSource::None, |indices| IndexSource::Buffer(indices.buffer, indices.ty));
            self.issue(state, Assembly::of(state), source, draws)
        };
        if outcome.is_err() {
            self.stale = Stale::default();
        }
        outcome.and(self.give_back_borrowed())
    }

    #[inline(never)]
    fn draw_with_help(&mut self, state: &DrawState, draws: Draws, facts: &Facts, is_listed: bool) -> Outcome {
        let is_rotatable = !is_listed && state.topology == Topology::Triangles;
        let draw_one = |gpu: &mut Self, draw: Draw| match state.indices {
            _ if draw.count == 0 || draw.instances == 0 => Ok(()),
            Some(indices)
                if is_rotatable && gpu.can_rotate(indices) && draw.start.is_multiple_of(indices.ty.bytes()) =>
            {
                let source = IndexSource::Buffer(gpu.rotated(indices, draw.start)?, indices.ty);
                gpu.issue(state, Assembly::of(state), source, Draws::Direct(&[draw]))
            }
            _ => gpu.draw_listed(state, draw, facts),
        };
        match draws {
            Draws::Direct(draws) => draws.iter().try_for_each(|&draw| draw_one(self, draw)),
            Draws::Indirect(commands) => self.each_command(state, commands, |gpu, one| {
                let bytes = gpu.read_buffer(one.buffer, one.offset..one.offset + one.stride.min(20));
                let draw = Draw::from_command(bytes, state.indices.map(|indices| indices.ty));
                draw_one(gpu, draw)
            }),
        }
    }

    /// Takes the commands one by one, with the `gl_DrawID` that each would have had.
    fn each_command(
        &mut self,
        state: &DrawState,
        commands: IndirectCommands,
        mut draw_one: impl FnMut(&mut Self, IndirectCommands) -> Outcome,
    ) -> Outcome {
        let count = commands.counted_by.map_or(commands.count, |(buffer, offset)| {
            let word = self.read_buffer(buffer, offset..offset + 4).first_chunk().copied().unwrap_or_default();
            commands.count.min(u32::from_ne_bytes(word) as usize)
        });
        (0..count).try_for_each(|index| {
            self.program(state.program).uniforms.set(OwnUniform::DrawId, &[index as u32]);
            let offset = commands.offset + index * commands.stride;
            let stride = if state.indices.is_some() { 20 } else { 16 };
            draw_one(self, IndirectCommands { offset, stride, count: 1, counted_by: None, ..commands })
        })
    }

    fn draw_listed(&mut self, state: &DrawState, draw: Draw, facts: &Facts) -> Outcome {
        let mut list = self.list(state, draw, facts);
        let rotates = needs_rotating(list.topology, facts);
        if list.indices.is_empty() || self.watch(state, &list, draw, rotates)? {
            return Ok(());
        }
        if rotates {
            list.rotate();
        }
        let (source, draw) = self.stage_list(&list, draw)?;
        self.issue(state, Assembly::listed(state, list.topology), source, Draws::Direct(&[draw]))
    }

    /// Gives the draw of all the list.
    pub(super) fn stage_list(&mut self, list: &List, draw: Draw) -> Outcome<(IndexSource, Draw)> {
        let (buffer, offset) = self.stage(bytemuck::cast_slice(&list.indices), 4)?;
        Ok((IndexSource::Staged(buffer, offset), Draw { start: 0, count: list.indices.len() as u32, ..draw }))
    }

    #[inline]
    pub(super) fn issue(
        &mut self,
        state: &DrawState,
        assembly: Assembly,
        source: IndexSource,
        draws: Draws,
    ) -> Outcome {
        if let Draws::Indirect(commands) = draws
            && (commands.count > 1 || commands.counted_by.is_some())
        {
            let is_too_tight = commands.stride < if assembly.is_indexed { 20 } else { 16 };
            let most = if has(Features::MULTI_DRAW) { limits().max_draw_indirect_count } else { 1 };
            if is_too_tight || commands.count > most as usize {
                return self.each_command(state, commands, |gpu, one| {
                    gpu.issue(state, assembly, source, Draws::Indirect(one))
                });
            }
        }
        let recorder = self.begin_draw(state, assembly)?;
        self.record(recorder, source, draws);
        Ok(())
    }

    #[inline]
    pub(super) fn record(&mut self, recorder: Recorder, source: IndexSource, draws: Draws) {
        let (indices, index_bytes) = match source {
            IndexSource::None => (None, 0),
            IndexSource::Staged(buffer, offset) => (Some((buffer, offset, vk::IndexType::UINT32)), 4),
            IndexSource::Buffer(id, ty) => {
                let Some(buffer) = self.use_buffer(id, 0..0, Scope::INDICES, Place::Pass) else { return };
                let raw = [vk::IndexType::UINT8_EXT, vk::IndexType::UINT16, vk::IndexType::UINT32][ty.bytes() / 2];
                (Some((buffer, 0, raw)), ty.bytes())
            }
        };
        if let Some((buffer, offset, ty)) = indices
            && update(&mut self.bound.in_pass.indices, indices)
        {
            recorder.bind_indices(buffer, offset as u64, ty);
        }
        let commands = match draws {
            Draws::Indirect(commands) => commands,
            Draws::Direct(draws) => return self.record_direct(recorder, source, index_bytes, draws),
        };
        let Some(buffer) = self.use_buffer(commands.buffer, 0..0, Scope::COMMANDS, Place::Pass) else { return };
        if let Some((counts, offset)) = commands.counted_by {
            let Some(counts) = self.use_buffer(counts, 0..0, Scope::COMMANDS, Place::Pass) else { return };
            let (from, count) = ((buffer, commands.offset as u64), (counts, offset as u64));
            return recorder.draw_counted(
                indices.is_some(),
                from,
                count,
                commands.count as u32,
                commands.stride as u32,
            );
        }
        let record = if indices.is_some() { Recorder::draw_indexed_indirect } else { Recorder::draw_indirect };
        record(recorder, buffer, commands.offset as u64, commands.count as u32, commands.stride as u32);
    }

    #[inline]
    fn record_direct(&mut self, recorder: Recorder, source: IndexSource, index_bytes: usize, draws: &[Draw]) {
        // Vulkan does not forgive indices past the buffer's end.
        let room = match source {
            IndexSource::Buffer(id, _) => self.buffers[id].size,
            _ => usize::MAX,
        };
        let (shift, mut vertices) = (index_bytes / 2, 0);
        for &Draw { start, count, instances, base_vertex, base_instance } in draws {
            let count = count.min((room.saturating_sub(start) >> shift).try_into().unwrap_or(u32::MAX));
            match index_bytes {
                _ if count == 0 || instances == 0 => {}
                0 => recorder.draw(count, instances, start as u32, base_instance),
                _ => recorder.draw_indexed(count, instances, (start >> shift) as u32, base_vertex, base_instance),
            }
            vertices += u64::from(count) * u64::from(instances);
        }
        self.pass.iter_mut().for_each(|pass| pass.vertices = pass.vertices.saturating_add(vertices));
    }

    /// Readies a pass for a draw, and gives its commands.
    #[inline]
    pub(super) fn begin_draw(&mut self, state: &DrawState, mut assembly: Assembly) -> Outcome<Recorder> {
        let program = self.program(state.program);
        assembly.is_indexed &= program.depends_on_draw;
        let (has_stores, has_new_uniforms) = (program.facts.has_stores, program.uniforms.have_changed);
        if let Some(pass) = &self.pass {
            let is_full = pass.vertices > MOST_VERTICES_ON_MALI && is_from(Vendor::Arm);
            if is_full || has_stores && pass.is_fenced {
                self.close_pass();
            } else if self.stale.0.is_empty()
                && !has_new_uniforms
                && assembly == self.bound.key.assembly
                && pass.counting.query() == self.context.queries.occlusion
            {
                return Ok(pass.recorder);
            }
        }
        self.bring_up_to_date(state, assembly)
    }

    #[inline(never)]
    fn bring_up_to_date(&mut self, state: &DrawState, assembly: Assembly) -> Outcome<Recorder> {
        // A pipeline that discards has no stencil state, not even a dynamic one, and may have had no targets.
        if assembly.discards != self.bound.key.assembly.discards {
            self.stale.0 |= Dirty::DEPTH_STENCIL | Dirty::TARGETS;
        }
        let mut planes = match &self.pass {
            Some(pass) if !self.stale.0.intersects(Dirty::TARGETS | Dirty::BLENDING) => pass.planes,
            _ => self.planes_of(state.targets, state.render.blending.encodes_srgb),
        };
        // A tiled GPU would load and store the targets for nothing.
        if assembly.discards && !self.is_open_on(&planes) {
            planes = self.planes_of(&Targets::default(), false);
        }
        if !self.is_open_on(&planes) {
            self.close_pass();
        }
        if self.stale.0.intersects(RESOURCES) {
            self.ready_resources(state.program, state.bindings, Some(&planes))?;
        }
        let recorder = self.open_pass(planes)?;
        if self.stale.0.contains(Dirty::PROGRAM) {
            self.stale.0 |= Dirty::VERTICES;
        }
        let (stale, facts) = (self.stale.0, self.program(state.program).facts);
        if self.update_key(state, assembly, &facts) || stale.contains(Dirty::PROGRAM) {
            let pipeline = self.pipeline(state.program, self.pass.as_ref().map(|pass| pass.raw))?;
            if update(&mut self.bound.in_pass.pipeline, pipeline) {
                recorder.bind_pipeline(vk::PipelineBindPoint::GRAPHICS, pipeline);
            }
        }
        dynamic_state::set(
            recorder,
            state.render,
            &planes,
            if assembly.discards { stale - Dirty::DEPTH_STENCIL } else { stale },
        );
        if stale.intersects(Dirty::VERTICES | Dirty::CONSTANTS) {
            self.bind_vertices(state, recorder)?;
        }
        let changes = self.describe_resources(state.program, state.bindings, Place::Pass)?;
        self.bind_resources(state.program, changes, recorder, vk::PipelineBindPoint::GRAPHICS);
        self.count_samples()?;
        self.pass.iter_mut().for_each(|pass| pass.has_stores |= facts.has_stores);
        self.stale.0 = Dirty::empty();
        Ok(recorder)
    }

    /// True if it has changed.
    fn update_key(&mut self, state: &DrawState, assembly: Assembly, facts: &Facts) -> bool {
        let (key, render) = (&mut self.bound.key, state.render);
        let is_stale = |parts: Dirty| self.stale.0.intersects(parts | Dirty::PROGRAM | Dirty::TARGETS);
        let mut has_changed = update(&mut key.assembly, assembly);
        if let Some(pass) = self.pass.as_ref().filter(|_| is_stale(Dirty::empty())) {
            has_changed |= update(&mut key.shape, pass.planes.shape());
        }
        if is_stale(Dirty::VERTICES) {
            has_changed |= update(&mut key.vertices, VertexLayout::new(state.vertices, facts));
        }
        if is_stale(Dirty::RASTER) {
            has_changed |= update(&mut key.raster, RasterKey::new(&render.raster, &key.shape, facts));
        }
        if is_stale(Dirty::DEPTH_STENCIL) {
            has_changed |=
                update(&mut key.depth_stencil, DepthStencilKey::new(&render.depth_stencil, &key.shape, state.targets));
        }
        if is_stale(Dirty::BLENDING) {
            has_changed |= update(&mut key.blending, BlendingKey::new(&render.blending, &key.shape, facts));
        }
        has_changed
    }
}

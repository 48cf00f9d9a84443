//! Brings the plan up to date for a draw, a dispatch or a capture.

use std::sync::Arc;

use glslate::Stage;
use glslate::emulation::{Counting, Primitives, Shortfall};
use glslate::reflect::{Primitive, Reflection};

use super::recording::{Share, pixels_need_own_draw};
use super::sampled_storage::Points;
use super::{Escort, Route, render_state};
use crate::backend::{Dirty, Groups, PolygonMode, Side, Topology};
use crate::emulate::Renderer;
use crate::emulate::program::{add_fixed_state, rasterized, reshapes_primitives};
use crate::error::{self, Error, Result, ensure};
use crate::state::feedback::Recording;
use crate::state::program::{Executable, Key, Live, Pipeline, Variant};
use crate::state::{State, Switches};

/// What a change of program changes with it.
const WITH_PROGRAM: Dirty =
    Dirty::VARIANT.union(Dirty::IMAGES).union(Dirty::BUFFERS).union(Dirty::VERTICES).union(Dirty::CONSTANTS);

/// What no uniform of the driver's depends on.
const WITHOUT_UNIFORMS: Dirty =
    Dirty::VERTICES.union(Dirty::CONSTANTS).union(Dirty::BUFFERS).union(Dirty::DEPTH_STENCIL);

/// Checks that each stage, and a capture, takes what comes before it.
fn check_topology(state: &State, reflection: &Reflection, mode: Topology) -> Result {
    ensure((mode == Topology::Patches) == reflection.tessellation.is_some(), Error::InvalidOperation)?;
    let before_geometry = match (reflection.tessellation, mode) {
        (Some(tessellation), _) if tessellation.point_mode => Primitive::Points,
        (Some(tessellation), _) if tessellation.primitive == Primitive::Isolines => Primitive::Lines,
        (_, Topology::Points) => Primitive::Points,
        (_, Topology::LinesAdjacency | Topology::LineStripAdjacency) => Primitive::LinesAdjacency,
        (_, Topology::TrianglesAdjacency | Topology::TriangleStripAdjacency) => Primitive::TrianglesAdjacency,
        _ if mode.is_quad_or_polygon() => Primitive::Quads,
        _ if mode.makes_lines() => Primitive::Lines,
        _ => Primitive::Triangles,
    };
    ensure(reflection.geometry.is_none_or(|geometry| geometry.input == before_geometry), Error::InvalidOperation)?;
    let is_recorded_as =
        |recording: &Recording| rasterized(reflection, mode) == rasterized(&Reflection::default(), recording.topology);
    ensure(state.recording().is_none_or(is_recorded_as), Error::InvalidOperation)
}

/// Samplers of different types may not share a unit.
fn check_units(pipeline: &Pipeline, variant: &mut Variant, values: &crate::state::program::Values) -> Result {
    if variant.units_checked != Some(values.units_changed()) {
        ensure(
            pipeline.sampler_conflict(values, variant.live_samplers.iter().copied()).is_none(),
            Error::InvalidOperation,
        )?;
        variant.units_checked = Some(values.units_changed());
    }
    Ok(())
}

impl Renderer {
    /// False if there is no program, which draws nothing.
    #[inline(always)]
    pub(super) fn prepare(&mut self, state: &mut State, route: Route) -> Result<bool> {
        let plan = &self.plan;
        let is_settled =
            state.dirty.is_empty() && plan.lasts && plan.route == route && plan.generation == state.shared.generation();
        if is_settled
            && state.program.executable.as_ref().is_some_and(|own| own.live.lock().values.now() == plan.uploaded)
        {
            return Ok(true);
        }
        self.prepare_again(state, route)
    }

    #[inline(never)]
    fn prepare_again(&mut self, state: &mut State, route: Route) -> Result<bool> {
        // If this fails, the next draw starts from nothing.
        let mut dirty = std::mem::replace(&mut state.dirty, Dirty::OWN);
        let executable = match &state.program.executable {
            Some(executable) if !executable.reflection.stages.contains(Stage::Compute) => executable.clone(),
            _ if state.program.is_refused => return Err(Error::InvalidOperation),
            _ if state.is_core() => return self.resolve_bound(state, Side::Draw)?.check_complete().map(|()| false),
            _ => self.fixed_function(state)?,
        };
        let pipeline = executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?;
        let live = &mut *executable.live.lock();
        if !executable.parts.is_empty() {
            executable.gather(live);
        }
        let shaded;
        let pipeline = if pipeline.depends_on_shading(state) {
            shaded = self.shaded(state, (&executable, pipeline), live, route, &mut dirty)?;
            &*shaded
        } else {
            pipeline
        };
        if std::mem::replace(&mut self.plan.route, route) != route {
            dirty |= Dirty::VARIANT;
        }
        dirty = self.bind_resources(state, pipeline, live, dirty)?;
        let mut next = Dirty::empty();
        if self.plan.loops.are_allowed && self.break_feedback_loops(state, pipeline, &live.values)? {
            // The next draw finds the textures again, and so gets new copies.
            (dirty, next) = (dirty | Dirty::TEXTURES, Dirty::IMAGES);
        }
        if dirty.intersects(Dirty::TARGETS | Dirty::BLENDING) {
            self.plan.framebuffer.check_complete()?;
            dirty |= self.plan_blending(state)?;
        }
        if dirty.contains(Dirty::VARIANT) {
            let had_viewports = self.plan.has_viewports;
            self.settle(state, (&executable, pipeline), live)?;
            dirty.set(Dirty::VIEWPORT, dirty.contains(Dirty::VIEWPORT) || had_viewports || self.plan.has_viewports);
            dirty |= Dirty::RASTER | Dirty::BUFFERS;
        }

        let (key, Some(variant)) = &mut live.variants[self.plan.variant] else { return Err(Error::InvalidOperation) };
        check_units(pipeline, variant, &live.values)?;
        render_state::update(&mut self.plan.render, state, &key.state.emulation, dirty);
        if let Some(viewports) = key.state.emulation.viewports {
            self.plan.render.viewport = render_state::for_all_viewports(state, viewports, self.plan.framebuffer.size());
        }
        if dirty.intersects(Dirty::VERTICES | Dirty::CONSTANTS) {
            let inputs = if self.plan.replayed.is_some() { Default::default() } else { pipeline.inputs };
            dirty |= self.plan_inputs(state, inputs);
        }
        if !variant.sampled_storage.is_empty() {
            let points = Points { state, pipeline, values: &live.values, storage_bindings: &live.storage_bindings };
            self.bind_sampled_storage(points, &variant.sampled_storage, &key.state.emulation.early_storage)?;
        }
        self.upload_values(state, variant, &executable.reflection, &mut live.values);
        // Another context may give the variant its own state's values.
        let is_contested = state.shared.has_several_contexts()
            && !(variant.driver_uniforms.is_empty() && variant.fixed_function.is_empty());
        if !variant.driver_uniforms.is_empty() && (is_contested || !WITHOUT_UNIFORMS.contains(dirty)) {
            self.upload_driver_uniforms(
                state,
                variant,
                rasterized(pipeline.program.reflection(), self.rasterized_mode(state)),
            );
        }
        if dirty.contains(Dirty::BUFFERS) {
            self.bind_buffers(state, pipeline, live);
        }
        let changes_unseen = pipeline.has_buffer_textures || is_contested || !executable.parts.is_empty();
        (self.plan.uploaded, self.plan.lasts) = (live.values.now(), !changes_unseen);
        (state.dirty, self.unsent) = (next, self.unsent | dirty);
        Ok(true)
    }

    /// Finds the framebuffer, the images and the textures. Gives all that is dirty after that.
    #[inline]
    pub(super) fn bind_resources(
        &mut self,
        state: &mut State,
        pipeline: &Pipeline,
        live: &Live,
        mut dirty: Dirty,
    ) -> Result<Dirty> {
        if dirty.contains(Dirty::PROGRAM) {
            dirty |= WITH_PROGRAM;
        }
        let units = live.values.units_changed();
        if std::mem::replace(&mut self.plan.units, units) != units || pipeline.has_buffer_textures {
            dirty |= Dirty::IMAGES | Dirty::BUFFERS;
        }
        // Binding one texture may move another, or an attachment. A second look then finds nothing more to move.
        for look in 0..3 {
            let generation = state.shared.generation();
            if std::mem::replace(&mut self.plan.generation, generation) != generation {
                dirty |= Dirty::TARGETS | Dirty::IMAGES;
                self.unsent.set(Dirty::SHARED, state.shared.has_several_contexts());
            } else if look > 0 {
                break;
            }
            if dirty.contains(Dirty::TARGETS) && !pipeline.has(Stage::Compute) {
                self.plan.framebuffer = self.resolve_bound(state, Side::Draw)?;
                self.plan.targets = self.plan.framebuffer.targets;
                dirty |= Dirty::VARIANT;
            }
            if !dirty.intersects(Dirty::TARGETS | Dirty::TEXTURES | Dirty::IMAGES) {
                break;
            }
            dirty |= self.bind_textures(state, pipeline, &live.values, dirty)?;
        }
        Ok(dirty)
    }

    /// Polygons that are drawn as their corners need a shader for points.
    fn rasterized_mode(&self, state: &State) -> Topology {
        let mode = self.plan.route.mode;
        if mode.makes_polygons() && state.raster.polygon_mode[0] == PolygonMode::Point {
            Topology::Points
        } else {
            mode
        }
    }

    /// Finds the variant that does what the device leaves to the shader.
    pub(super) fn choose_variant(
        &mut self,
        state: &State,
        program: (&Executable, &Pipeline),
        live: &mut Live,
        mode: Topology,
        is_recorded: bool,
    ) -> usize {
        let (pipeline, mut key) = (program.1, self.plan.key.take().unwrap_or_default());
        key.reset();
        key.pipeline = pipeline.number;
        key.add_textures(pipeline, self.plan.sampler_needs.iter().copied(), self.plan.image_needs.iter().copied());
        add_fixed_state(&mut key, state, Some(&self.plan.framebuffer), pipeline, mode);
        if !pipeline.has(Stage::Compute) {
            key.state.emulation.bases_location = self.plan.route.bases_location.map(u32::from);
            let points = Points { state, pipeline, values: &live.values, storage_bindings: &live.storage_bindings };
            key.state.emulation.early_storage.folded_blocks.extend(self.folded_storage(points));
            self.add_target_state(state, &mut key.state.emulation);
            key.stream = self.plan.share.stream();
            key.state.emulation.early_storage.moves_stores = self.plan.share.is_repeat();
            key.state.emulation.first_vertex_convention &= !is_recorded;
        }
        let mut index = self.variant_for(&key, program, live, state.program.name);
        if live.variants[index].1.is_none() && key.state.emulation.counting.take().is_some() {
            error::warn_once("counting the samples of a program that leaves no room for a counter");
            index = self.variant_for(&key, program, live, state.program.name);
        }
        self.plan.key = Some(key);
        index
    }

    /// Chooses a draw's variant, and the help that it needs.
    #[inline(never)]
    fn settle(&mut self, state: &State, program @ (_, pipeline): (&Executable, &Pipeline), live: &mut Live) -> Result {
        let reflection = pipeline.program.reflection();
        check_topology(state, reflection, self.plan.route.mode)?;
        let stream = state.recording().and_then(|recording| recording.stream(self.plan.share.stream()));
        let index = match stream {
            Some(stream) => stream.variant,
            None => self.choose_variant(state, program, live, self.rasterized_mode(state), false),
        };
        let (key, Some(variant)) = &live.variants[index] else { return Err(Error::InvalidOperation) };
        // The passes of the first share have kept only its own outputs.
        if self.plan.share.is_repeat() && variant.moved_stores.is_some_and(|moved| moved.replays) {
            return Err(error::unsupported("repeating a draw, as for another stream, whose outputs depend on atomics"));
        }
        let has_shares = !reflection.other_streams.is_empty() || pixels_need_own_draw(state, pipeline);
        let escort = match self.plan.share {
            Share::Everything if has_shares => Escort::Shares,
            _ => self.escort(key, variant, stream.is_some()),
        };
        let plan = &mut self.plan;
        plan.reshapes_primitives = reshapes_primitives(reflection);
        plan.has_viewports = key.state.emulation.viewports.is_some();
        plan.assembly = match escort {
            Escort::Shares => None,
            _ => super::assembly::needed(state, plan.route.mode, variant.has_flat_varyings, plan.reshapes_primitives)?,
        };
        plan.topology = plan.assembly.map_or(plan.route.mode, |assembly| assembly.output_mode());
        (plan.variant, plan.program, plan.parameters) = (index, Some(variant.program.id()), variant.parameters);
        (plan.escort, plan.capture) = (escort, stream.map(|stream| stream.capture));
        plan.destinations.clone_from(&variant.destinations);
        plan.moved_stores = variant.moved_stores.filter(|_| escort != Escort::Shares && !plan.share.is_repeat());
        plan.may_be_traced = match rasterized(reflection, plan.route.mode) {
            _ if escort == Escort::Shares => false,
            _ if state.legacy.piece.is_some() || state.is_on(Switches::RASTERIZER_DISCARD) => false,
            Primitives::Triangles => state.outlines_polygons(),
            Primitives::Lines => state.stipples_lines(),
            Primitives::Points => false,
        };
        plan.reads_facing = reflection.uses.front_facing || key.state.two_sided_color;
        let is_alone = escort == Escort::Nothing && plan.moved_stores.is_none() && !plan.may_be_traced;
        plan.is_plain = is_alone && plan.assembly.is_none() && !variant.parameters.reads_any();
        Ok(())
    }

    fn escort(&self, key: &Key, variant: &Variant, is_recording: bool) -> Escort {
        // The program cannot change while a capture runs.
        let can_count_first = variant.shortfall == Some(Shortfall::Uncounted) && !is_recording;
        if let Some(shortfall) = variant.shortfall.filter(|_| !can_count_first) {
            error::warn_once(shortfall.description());
        }
        let counting = key.state.emulation.counting;
        match counting.and(self.queries.sample_counter()) {
            Some(counter) if counting == Some(Counting::Tally) => Escort::Tally(counter),
            Some(_) if can_count_first => Escort::CountFirst,
            _ if variant.parameters.planes.is_some() || !variant.destinations.is_empty() => Escort::Rounds,
            _ => Escort::Nothing,
        }
    }

    fn fixed_function(&mut self, state: &State) -> Result<Arc<Executable>> {
        if self.plan.fixed_function.is_none() {
            let linked = self.link_without_shaders(state);
            self.plan.fixed_function =
                linked.inspect_err(|log| tracing::error!("cannot draw without a program: {log}")).ok();
        }
        self.plan.fixed_function.clone().ok_or(Error::InvalidOperation)
    }

    /// The executable is the current one, and has a compute shader.
    pub fn dispatch(&mut self, state: &mut State, executable: &Executable, groups: Groups) -> Result {
        let (pipeline, live) =
            (executable.pipeline.as_ref().ok_or(Error::InvalidOperation)?, &mut *executable.live.lock());
        // The plan's bindings become the dispatch's.
        state.dirty = Dirty::OWN;
        self.bind_resources(state, pipeline, live, Dirty::IMAGES)?;
        self.plan.variant = self.choose_variant(state, (executable, pipeline), live, Topology::Points, false);
        self.bind_buffers(state, pipeline, live);
        let variant = live.variants[self.plan.variant].1.as_mut().ok_or(Error::InvalidOperation)?;
        check_units(pipeline, variant, &live.values)?;
        variant.shortfall.inspect(|shortfall| error::warn_once(shortfall.description()));
        self.upload_values(state, variant, &executable.reflection, &mut live.values);
        self.upload_driver_uniforms(state, variant, Primitives::Points);
        let groups = match variant.shared_slice_bytes {
            0 => groups,
            bytes => self.bind_shared_memory(bytes, groups)?,
        };
        let dirty = self.all_dirty();
        self.backend.dispatch(variant.program.id(), &self.plan.bindings, dirty, groups);
        Ok(())
    }
}

//! Carrying out draws. Most go to the back end as they are; the others have their indices rewritten here.

use glslate::reflect::{DataType, ScalarKind};

use super::assembly::RESTART;
use super::{Escort, Route};
use crate::backend::{
    Abilities, Dirty, Draw, DrawState, Draws, IndexType, Indices, Topology, UniformSlot, Usage, VertexInput, caps,
};
use crate::client;
use crate::emulate::Renderer;
use crate::emulate::queries::Phase;
use crate::error::{Error, Result};
use crate::state::{State, Switches};

fn decode(ty: IndexType, bytes: &[u8]) -> Vec<u32> {
    match ty {
        IndexType::Byte => bytes.iter().map(|&index| index.into()).collect(),
        IndexType::Short => bytes.as_chunks().0.iter().map(|&index| u16::from_ne_bytes(index).into()).collect(),
        IndexType::Int => bytes.as_chunks().0.iter().map(|&index| u32::from_ne_bytes(index)).collect(),
    }
}

#[inline]
fn restart_index(state: &State, ty: IndexType) -> Option<u32> {
    if !state.is_on(Switches::PRIMITIVE_RESTART | Switches::PRIMITIVE_RESTART_FIXED_INDEX) {
        return None;
    }
    let index =
        if state.is_on(Switches::PRIMITIVE_RESTART_FIXED_INDEX) { ty.greatest() } else { state.raster.restart_index };
    (index <= ty.greatest()).then_some(index)
}

/// How the device is to read the vertices and the indices, if it can by itself.
#[inline(always)]
pub(super) fn read_in_place(state: &State, ty: Option<IndexType>) -> Option<Option<Indices>> {
    let array = state.arrays.bound();
    if array.fetch.copied != 0 {
        return None;
    }
    let Some(ty) = ty else { return Some(None) };
    let (buffer, restart) = (array.element_buffer.get()?.id(), restart_index(state, ty));
    restart.is_none_or(|index| index == ty.greatest()).then_some(Some(Indices {
        buffer,
        ty,
        restarts: restart.is_some(),
    }))
}

#[inline(always)]
fn device_adds_bases(draws: &[Draw]) -> bool {
    let caps = caps();
    (caps.has(Abilities::BASE_VERTEX) || draws.iter().all(|draw| draw.base_vertex == 0))
        && (caps.has(Abilities::BASE_INSTANCE) || draws.iter().all(|draw| draw.base_instance == 0))
}

impl Renderer {
    /// Carries out the draws of one command, which all have indices of this type or none.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    #[inline(always)]
    pub unsafe fn draw(&mut self, state: &mut State, mode: Topology, ty: Option<IndexType>, draws: &[Draw]) -> Result {
        if !self.prepare(state, Route::direct(mode))? {
            return Ok(());
        }
        match read_in_place(state, ty).filter(|_| self.plan.is_plain && device_adds_bases(draws)) {
            Some(indices) => self.issue(&state.arrays.bound().fetch.direct, indices, Draws::Direct(draws)),
            // SAFETY: the caller's promise.
            None => unsafe { self.draw_with_help(state, mode, ty, draws) },
        }
    }

    /// The same, for draws that have to be listed first.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    pub unsafe fn draw_all(
        &mut self,
        state: &mut State,
        mode: Topology,
        ty: Option<IndexType>,
        draws: impl Iterator<Item = Draw>,
    ) -> Result {
        let mut listed = std::mem::take(&mut self.streams.listed);
        listed.clear();
        listed.extend(draws);
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.draw(state, mode, ty, &listed) };
        self.streams.listed = listed;
        outcome
    }

    /// The one place where the application's draws reach the back end.
    #[inline(always)]
    pub(super) fn issue(&mut self, vertices: &VertexInput, indices: Option<Indices>, draws: Draws) -> Result {
        let plan = &self.plan;
        let Some(program) = plan.program else { return Ok(()) };
        let state = DrawState {
            program,
            bindings: &plan.bindings,
            targets: &plan.targets,
            render: &plan.render,
            vertices,
            constants: &plan.constants,
            topology: plan.topology,
            indices,
            capture: plan.capture,
        };
        Ok(self.backend.draw(&state, std::mem::replace(&mut self.unsent, Dirty::empty()), draws)?)
    }

    /// The same, with inputs that are not the vertex array's own.
    pub(super) fn issue_from(&mut self, vertices: &VertexInput, indices: Option<Indices>, draws: Draws) -> Result {
        self.unsent |= Dirty::VERTICES;
        let outcome = self.issue(vertices, indices, draws);
        self.unsent |= Dirty::VERTICES;
        outcome
    }

    /// Sets one of the variant's `int` or `ivec4` uniforms, if it has that.
    pub(super) fn set_parameter(&mut self, slot: Option<UniformSlot>, values: &[i32]) {
        if let Some((program, slot)) = self.plan.program.zip(slot) {
            let ty = if values.len() == 1 {
                DataType::Scalar(ScalarKind::Int)
            } else {
                DataType::Vector(ScalarKind::Int, 4)
            };
            self.backend.write_uniform(program, slot, ty, bytemuck::cast_slice(values));
        }
    }

    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    #[inline(never)]
    unsafe fn draw_with_help(
        &mut self,
        state: &mut State,
        mode: Topology,
        ty: Option<IndexType>,
        draws: &[Draw],
    ) -> Result {
        // SAFETY: the caller's promise.
        if self.needs_tracing(state) && unsafe { self.draw_traced(state, ty, draws)? } {
            return Ok(());
        }
        // A draw that counts its samples first comes here again for each phase.
        let is_first_time = matches!(self.queries.phase, Phase::Usual) && self.plan.replayed.is_none();
        if let Some(moved) = self.plan.moved_stores.filter(|_| is_first_time) {
            // SAFETY: the caller's promise.
            let outcome = unsafe { self.run_moved_stores(state, moved, ty, draws) };
            state.dirty = Dirty::OWN;
            if moved.replays || outcome.is_err() {
                return outcome;
            }
            self.prepare(state, Route::direct(mode))?;
        }
        // SAFETY: the caller's promise.
        let draw_one = |renderer: &mut Self, state: &State, draw, id| unsafe { renderer.draw_one(state, ty, draw, id) };
        let draw_each = |renderer: &mut Self, state: &State| {
            draws.iter().zip(0..).try_for_each(|(&draw, id)| draw_one(renderer, state, draw, id))
        };
        match self.plan.escort {
            Escort::Nothing => draw_each(self, state),
            Escort::Rounds => {
                self.draw_in_rounds(state, draws, &|renderer, draw, id| draw_one(renderer, state, draw, id))
            }
            Escort::Tally(counter) => self.tally(state, counter, |renderer| draw_each(renderer, state)),
            Escort::Shares => {
                // SAFETY: the caller's promise.
                self.draw_in_shares(state, &|renderer, state| unsafe { renderer.draw(state, mode, ty, draws) })
            }
            Escort::CountFirst => {
                let mut in_phase = |renderer: &mut Self, phase| {
                    (renderer.queries.phase, state.dirty) = (phase, state.dirty | Dirty::VARIANT);
                    // SAFETY: the caller's promise.
                    let outcome = unsafe { renderer.draw(state, mode, ty, draws) };
                    (renderer.queries.phase, state.dirty) = (Phase::Usual, state.dirty | Dirty::VARIANT);
                    outcome
                };
                self.apart_from_queries(|renderer| in_phase(renderer, Phase::Tallying))?;
                in_phase(self, Phase::Counted)
            }
        }
    }

    /// # Safety
    /// Whatever the draw reads of the application's memory is there.
    unsafe fn draw_one(&mut self, state: &State, ty: Option<IndexType>, draw: Draw, id: i32) -> Result {
        if draw.count == 0 || draw.instances == 0 {
            return Ok(());
        }
        let (parameters, array) = (self.plan.parameters, state.arrays.bound());
        self.set_parameter(parameters.base_vertex, &[draw.base_vertex]);
        self.set_parameter(parameters.base_instance, &[draw.base_instance.cast_signed()]);
        self.set_parameter(parameters.draw_id, &[if self.plan.replayed.is_some() { draw.start as i32 } else { id }]);

        let base_instance = if caps().has(Abilities::BASE_INSTANCE) { draw.base_instance } else { 0 };
        let on_device = Draw { base_instance, ..draw };
        let in_place = if ty.is_none() { Some(None) } else { read_in_place(state, ty) };
        if let Some(indices) = in_place.filter(|_| self.plan.assembly.is_none() && device_adds_bases(&[on_device])) {
            let moves_instances = base_instance != draw.base_instance && array.fetch.instanced != 0;
            if array.fetch.copied == 0 && !moves_instances {
                return self.issue(&array.fetch.direct, indices, Draws::Direct(&[on_device]));
            }
            // SAFETY: the caller's promise.
            let input = unsafe { self.inputs_for(array, draw.start..=draw.start + draw.count as usize - 1, &draw)? };
            return self.issue_from(&input, indices, Draws::Direct(&[on_device]));
        }

        let fills_quads = self.plan.assembly.is_some_and(|assembly| assembly.fills_quads());
        if fills_quads
            && ty.is_none()
            && let Some((indices, indexed)) = self.indexed_quads(on_device)?
        {
            if array.fetch.copied == 0 && base_instance == draw.base_instance {
                return self.issue(&array.fetch.direct, Some(indices), Draws::Direct(&[indexed]));
            }
            // SAFETY: the caller's promise.
            let input = unsafe { self.inputs_for(array, draw.start..=draw.start + draw.count as usize - 1, &draw)? };
            return self.issue_from(&input, Some(indices), Draws::Direct(&[indexed]));
        }

        // SAFETY: the caller's promise.
        let indices = unsafe { self.read_indices(state, ty, draw)? };
        let mut indices = self.plan.assembly.map(|assembly| assembly.assemble(&indices)).unwrap_or(indices);
        let used = || indices.iter().filter(|&&index| index != RESTART).map(|&index| index as usize);
        let (Some(least), Some(greatest)) = (used().min(), used().max()) else { return Ok(()) };
        // SAFETY: the caller's promise.
        let input = unsafe { self.inputs_for(array, least..=greatest, &draw)? };
        // A shader that gets `gl_BaseVertex` from the draw needs it there.
        let base_vertex = if caps().has(Abilities::DRAW_PARAMETERS) { draw.base_vertex } else { 0 };
        for index in indices.iter_mut().filter(|index| base_vertex != 0 && **index != RESTART) {
            *index = index.wrapping_sub_signed(base_vertex);
        }
        let buffer = self.streams.staging(&mut *self.backend, &self.shared);
        self.reallocate(buffer, size_of_val(&indices[..]), Usage::StreamDraw, Some(bytemuck::cast_slice(&indices)))?;
        let rewritten = Draw { start: 0, count: indices.len() as u32, base_vertex, ..on_device };
        let indices = Indices { buffer, ty: IndexType::Int, restarts: indices.contains(&RESTART) };
        self.issue_from(&input, Some(indices), Draws::Direct(&[rewritten]))
    }

    /// A draw's vertices, with the base vertex added and [`RESTART`] between strips.
    ///
    /// # Safety
    /// If the indices are in the application's memory, they are there.
    pub(super) unsafe fn read_indices(&mut self, state: &State, ty: Option<IndexType>, draw: Draw) -> Result<Vec<u32>> {
        let Some(ty) = ty else {
            return Ok((draw.start as u32..(draw.start as u32).saturating_add(draw.count)).collect());
        };
        let length = draw.count as usize * ty.bytes();
        let mut indices = match state.arrays.bound().element_buffer.get() {
            Some(buffer) => decode(ty, &self.read_back(buffer, draw.start, length)?),
            None => {
                // SAFETY: the caller's promise.
                let bytes = unsafe { client::input(std::ptr::with_exposed_provenance(draw.start), length) };
                decode(ty, bytes.map_err(|_| Error::InvalidOperation)?)
            }
        };
        let restart = restart_index(state, ty);
        for index in &mut indices {
            *index = if Some(*index) == restart { RESTART } else { index.wrapping_add_signed(draw.base_vertex) };
        }
        Ok(indices)
    }
}

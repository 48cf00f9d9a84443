//! The draws of one command: readying the host for them, and choosing how much help it needs.

use std::sync::Arc;

use super::arrays::Which;
use super::assembly::{self, Assembly};
use super::execute::{Draw, IndexType, ParameterLocations, draw_on_host};
use super::rounds::RoundLocations;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, Stack, gles};
use crate::program::{Prepared, Repeat, Route};

/// What has to happen around the draws of a variant.
#[derive(Clone)]
pub enum Escort {
    Nothing,
    /// It blends with copies of the draw buffers.
    Rounds(Arc<RoundLocations>),
    /// It counts its samples in this buffer.
    Counter {
        binding: u32,
        buffer: GLuint,
    },
    /// It cannot count its samples, so another variant does first.
    CountFirst,
    /// It is that other variant, and its samples go to this buffer.
    Tally(GLuint),
}

/// What the draws of one command share.
pub struct Batch {
    /// The mode that the host draws.
    pub mode: GLenum,
    pub assembly: Option<Assembly>,
    pub parameters: ParameterLocations,
    pub stack: Stack,
    pub reshapes_primitives: bool,
    pub escort: Escort,
}

impl Context {
    /// Makes the host ready. `None` if nothing is to be drawn.
    #[inline]
    pub(super) fn begin_draws(&mut self, route: Route, has_base_instance: bool) -> Result<Option<Batch>> {
        let mode = route.mode;
        ensure(mode <= gl::PATCHES && !(self.is_core() && assembly::is_quad_or_polygon(mode)), Error::InvalidEnum)?;
        self.vertex_array(Which::Bound)?;
        if !self.prepare_for_draw()? {
            return Ok(None);
        }
        let polygon_mode = self.emulated_polygon_mode()?;
        let draws_corners = assembly::makes_polygons(mode) && self.raster.polygon_mode[0] == gl::POINT;
        let Some(program) =
            self.prepare_program(Route { mode: if draws_corners { gl::POINTS } else { mode }, ..route })?
        else {
            return Ok(None);
        };

        let first_vertex_provokes = self.raster.first_vertex_provokes && program.has_flat_varyings;
        let mut assembly = Assembly { mode, first_vertex_provokes, polygon_mode };
        if program.reshapes_primitives {
            ensure(!assembly::is_quad_or_polygon(mode), Error::InvalidOperation)?;
        }
        if (first_vertex_provokes || polygon_mode != gl::FILL) && (program.reshapes_primitives || self.is_recording()) {
            if gles::IsEnabled(gl::RASTERIZER_DISCARD) == gl::FALSE {
                return Err(error::unsupported(
                    "polygon modes and the first-vertex convention with tessellation, geometry or transform feedback",
                ));
            }
            (assembly.first_vertex_provokes, assembly.polygon_mode) = (false, gl::FILL);
        }
        let assembly = Some(assembly).filter(|assembly| assembly.is_needed());

        let rebases_instances = has_base_instance && !host::get().has(Features::BASE_INSTANCE);
        self.prepare_inputs(program.inputs, rebases_instances);
        let mode = assembly.map_or(mode, Assembly::output_mode);
        let Prepared { parameters, stack, reshapes_primitives, escort, inputs, .. } = program;
        if assembly.is_none() && !parameters.reads_any() && route.bases_location.is_none() {
            self.allow_repeating(Repeat { mode, inputs, stack });
        }
        Ok(Some(Batch { mode, assembly, parameters, stack, reshapes_primitives, escort }))
    }

    #[inline]
    fn emulated_polygon_mode(&self) -> Result<GLenum> {
        let [front, back] = self.raster.polygon_mode;
        if front != back {
            return Err(error::unsupported("different polygon modes for front and back faces"));
        }
        if front == gl::FILL || host::get().has(Features::POLYGON_MODE) {
            return Ok(gl::FILL);
        }
        if gles::IsEnabled(gl::CULL_FACE) != gl::FALSE {
            error::warn_once("culling polygons that are drawn as lines or points");
        }
        Ok(front)
    }

    /// Draws at once if nothing but the vertex arrays has changed since the last draw. False if that is not so.
    #[inline(always)]
    pub(super) fn draw_like_the_last(&mut self, mode: GLenum, draw: Draw) -> bool {
        let Some(Repeat { inputs, stack, .. }) = self.repeat_of_last_draw(mode) else { return false };
        let host_has_bases = draw.base_instance == 0 && host::get().has(Features::BASE_VERTEX);
        if !host_has_bases || self.vertex_array(Which::Bound).is_err() {
            return false;
        }
        self.prepare_inputs(inputs, false);
        let is_ready = self.host_reads_arrays(draw.vertices.index_type());
        if is_ready {
            stack.run(|| draw_on_host(mode, draw));
        }
        is_ready
    }

    /// Carries out the draws of one command, which all have indices of one type or none.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    #[inline]
    pub(super) unsafe fn draw_all(&mut self, mode: GLenum, draws: impl Iterator<Item = Draw> + Clone) -> Result {
        let has_base_instance = draws.clone().any(|draw| draw.base_instance != 0);
        let Some(batch) = self.begin_draws(Route::direct(mode), has_base_instance)? else { return Ok(()) };
        let Some(first) = draws.clone().next() else { return Ok(()) };
        let host_has_bases = host::get().has(Features::BASE_VERTEX) && !has_base_instance;
        if host_has_bases && !batch.parameters.reads_any() && self.host_draws_alone(&batch, first.vertices.index_type())
        {
            batch.stack.run(|| draws.for_each(|draw| draw_on_host(mode, draw)));
            return Ok(());
        }
        let mut listed = std::mem::take(&mut self.draw.listed);
        listed.clear();
        listed.extend(draws);
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.issue(mode, &batch, &listed) };
        self.draw.listed = listed;
        outcome
    }

    /// Whether the host needs no help with the batch's vertices and indices.
    #[inline]
    pub(super) fn host_draws_alone(&mut self, batch: &Batch, indices: Option<IndexType>) -> bool {
        batch.assembly.is_none() && matches!(batch.escort, Escort::Nothing) && self.host_reads_arrays(indices)
    }

    #[inline(always)]
    fn host_reads_arrays(&mut self, indices: Option<IndexType>) -> bool {
        self.draw.per_draw.is_empty()
            && indices.is_none_or(|ty| !self.element_binding().is_none() && self.draw.restart.leave_to_host(ty))
    }

    /// Draws, with whatever the shader needs around that.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    #[inline(never)]
    unsafe fn issue(&mut self, mode: GLenum, batch: &Batch, draws: &[Draw]) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            match &batch.escort {
                Escort::Nothing => self.draw_each(batch, draws),
                Escort::Rounds(locations) => self.draw_in_rounds(batch, locations, draws),
                &Escort::Counter { binding, buffer } => {
                    self.with_storage_buffer(binding, buffer, |context| context.draw_each(batch, draws))
                }
                &Escort::Tally(counter) => self.tally(counter, |context| context.draw_each(batch, draws)),
                Escort::CountFirst => {
                    self.while_tallying(|context| context.draw_all(mode, draws.iter().copied()))?;
                    self.after_counting(|context| context.draw_all(mode, draws.iter().copied()))
                }
            }
        }
    }
}

//! Arrays that are read on the CPU: for a batch, a display list, `glArrayElement`, flat outlines, selection and feedback.

use super::compiling::Step;
use super::diversion::Diversions;
use crate::api::Context;
use crate::backend::{Draw, IndexType, Topology};
use crate::emulate::{Fields, Mesh};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Switches;
use crate::state::vertex_array::{SLOTS, Slot};

/// A format of `glInterleavedArrays`: its texture coordinates, colours, whether it has a normal, and its coordinates.
type Interleaved = (GLenum, GLint, Option<(GLint, GLenum)>, bool, GLint);

const INTERLEAVED: [Interleaved; 14] = {
    use gl::*;
    let (bytes, three, four) = (Some((4, UNSIGNED_BYTE)), Some((3, FLOAT)), Some((4, FLOAT)));
    [
        (V2F, 0, None, false, 2),
        (V3F, 0, None, false, 3),
        (C4UB_V2F, 0, bytes, false, 2),
        (C4UB_V3F, 0, bytes, false, 3),
        (C3F_V3F, 0, three, false, 3),
        (N3F_V3F, 0, None, true, 3),
        (C4F_N3F_V3F, 0, four, true, 3),
        (T2F_V3F, 2, None, false, 3),
        (T4F_V4F, 4, None, false, 4),
        (T2F_C4UB_V3F, 2, bytes, false, 3),
        (T2F_C3F_V3F, 2, three, false, 3),
        (T2F_N3F_V3F, 2, None, true, 3),
        (T2F_C4F_N3F_V3F, 2, four, true, 3),
        (T4F_C4F_N3F_V4F, 4, four, true, 4),
    ]
};

impl Context {
    /// Carries out draws that need their vertices on the CPU. False for any others, which may then go ahead.
    ///
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    #[inline(never)]
    pub(in crate::api) unsafe fn draw_as_mesh(
        &mut self,
        mode: Topology,
        ty: Option<IndexType>,
        draws: &[Draw],
    ) -> Result<bool> {
        if self.is_core() {
            return Ok(false);
        }
        let (array, has_program) = (self.state.arrays.bound(), self.state.program.executable.is_some());
        let is_single = draws.iter().all(|draw| draw.instances == 1 && draw.base_instance == 0);
        if self.is_compiling() {
            ensure(is_single, Error::InvalidOperation)?;
            let mut mesh = Mesh::with_fields(Fields::of_arrays(array));
            // SAFETY: the caller's promise.
            unsafe { self.renderer.gather_draws(&self.state, mode, ty, draws, &mut mesh)? };
            return self.record(Step::Mesh(Box::new((mesh, None)))).map(|()| true);
        }
        ensure(!self.is_in_primitive(), Error::InvalidOperation)?;
        let is_on_host = self.commands.diversions.contains(Diversions::DOES_NOT_RENDER)
            || !has_program && ty.is_none() && array.enabled_buffers().next().is_none()
            || !has_program && self.state.legacy.flat_color && self.state.outlines_polygons();
        let has_position = array.has_position();
        if !has_position || !is_single || !is_on_host {
            self.draw_batch();
            // Fixed function has no vertices without their positions.
            return Ok(!has_program && !has_position);
        }
        let fields = Fields::of_arrays(array);
        if !self.commands.batch.is_from_arrays || self.commands.batch.mesh.fields != fields {
            self.draw_batch();
        }
        self.open_batch()?;
        let batch = &mut self.commands.batch;
        (batch.mesh.fields, batch.is_from_arrays) = (fields, true);
        // SAFETY: the caller's promise.
        unsafe { self.renderer.gather_draws(&self.state, mode, ty, draws, &mut batch.mesh)? };
        let end = batch.mesh.vertices();
        self.end_batched(mode, end).map(|()| true)
    }

    pub unsafe fn glArrayElement(&mut self, index: GLint) -> Result {
        self.require_compatibility()?;
        if self.state.is_on(Switches::PRIMITIVE_RESTART) && index.cast_unsigned() == self.state.raster.restart_index {
            return match self.is_compiling() {
                true => self.record_command("glArrayElement", false, Box::new(Self::glPrimitiveRestartNV)),
                false => self.glPrimitiveRestartNV(),
            };
        }
        let mut mesh = Mesh::with_fields(Fields::of_arrays(self.state.arrays.bound()));
        // SAFETY: the application's arrays have the element.
        unsafe {
            self.renderer.gather_elements(
                &self.state,
                &[index.try_into().map_err(|_| Error::InvalidValue)?],
                &mut mesh,
            )?
        };
        let mut values = self.state.legacy.current;
        mesh.read_vertex(0, &mut values);
        // The position comes last, and generic attribute 0 takes its place.
        let position = [Slot::at(0), Slot::VERTEX].into_iter().find(|&slot| mesh.fields.has(slot));
        let others = (0..SLOTS).map(Slot::at).filter(|&slot| mesh.fields.has(slot) && !slot.is_position());
        others.chain(position).try_for_each(|slot| self.set_current_attribute(slot, values[slot.index()]))
    }

    pub unsafe fn glInterleavedArrays(&mut self, format: GLenum, stride: GLsizei, start: *const c_void) -> Result {
        ensure(stride >= 0, Error::InvalidValue)?;
        let (_, coords, color, has_normal, position) =
            INTERLEAVED.into_iter().find(|row| row.0 == format).ok_or(Error::InvalidEnum)?;
        let at_color = 4 * coords;
        let at_normal = at_color + color.map_or(0, |(size, ty)| if ty == gl::FLOAT { 4 * size } else { size });
        let at_position = at_normal + if has_normal { 12 } else { 0 };
        let (stride, at) = (if stride == 0 { at_position + 4 * position } else { stride }, |offset: GLint| {
            start.wrapping_byte_add(offset as usize)
        });
        let present = [
            (gl::TEXTURE_COORD_ARRAY, coords > 0),
            (gl::COLOR_ARRAY, color.is_some()),
            (gl::NORMAL_ARRAY, has_normal),
            (gl::VERTEX_ARRAY, true),
        ];
        let absent = [gl::EDGE_FLAG_ARRAY, gl::INDEX_ARRAY, gl::SECONDARY_COLOR_ARRAY, gl::FOG_COORD_ARRAY]
            .map(|array| (array, false));
        for (array, is_enabled) in present.into_iter().chain(absent) {
            if is_enabled { self.glEnableClientState(array)? } else { self.glDisableClientState(array)? }
        }
        // SAFETY: these only keep the pointers.
        unsafe {
            (coords > 0).then(|| self.glTexCoordPointer(coords, gl::FLOAT, stride, start)).transpose()?;
            color.map(|(size, ty)| self.glColorPointer(size, ty, stride, at(at_color))).transpose()?;
            has_normal.then(|| self.glNormalPointer(gl::FLOAT, stride, at(at_normal))).transpose()?;
            self.glVertexPointer(position, gl::FLOAT, stride, at(at_position))
        }
    }
}

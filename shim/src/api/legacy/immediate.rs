//! `glBegin` and `glEnd`. With no program, primitives wait in a batch until a command comes that is not about vertices.

use super::compiling::Step;
use super::diversion::Diversions;
use super::materials::PastMaterials;
use crate::api::Context;
use crate::backend::{Dirty, Side, Topology, Usage, Vector};
use crate::client;
use crate::emulate::{Mesh, Stored};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::vertex_array::Slot;

/// A batch this large is drawn, so that the GPU is not left waiting.
const MOST_BATCH_BYTES: usize = 256 << 10;

/// A strip or a fan this short, such as a letter of some text, is cheaper as triangles than as a draw of its own.
const MOST_SEPARATED_VERTICES: u32 = 16;

#[derive(Default)]
pub struct Batch {
    pub mesh: Mesh,
    /// Whether its vertices have come from arrays, and so in their formats.
    pub is_from_arrays: bool,
    /// The primitive that has begun, and its first vertex.
    open: Option<(Topology, u32)>,
    pub materials: PastMaterials,
    stored: Option<Stored>,
}

impl Batch {
    pub fn open_mode(&self) -> Option<Topology> {
        self.open.map(|(mode, _)| mode)
    }
}

macro_rules! rectangles {
    ($(fn $scalar:ident, fn $vector:ident: $ty:ty;)*) => {
        $(
            pub fn $scalar(&mut self, left: $ty, bottom: $ty, right: $ty, top: $ty) -> Result {
                self.glBegin(gl::QUADS)?;
                for corner in [[left, bottom], [right, bottom], [right, top], [left, top]] {
                    self.set_current_attribute(Slot::VERTEX, Vector::float(&corner))?;
                }
                self.glEnd()
            }

            pub unsafe fn $vector(&mut self, from: *const $ty, to: *const $ty) -> Result {
                // SAFETY: the application gives two corners.
                let (from, to) = unsafe { (client::input(from, 2)?, client::input(to, 2)?) };
                self.$scalar(from[0], from[1], to[0], to[1])
            }
        )*
    };
}

impl Context {
    rectangles! {
        fn glRects, fn glRectsv: GLshort;
        fn glRecti, fn glRectiv: GLint;
        fn glRectf, fn glRectfv: GLfloat;
        fn glRectd, fn glRectdv: GLdouble;
    }

    pub fn glBegin(&mut self, mode: GLenum) -> Result {
        self.require_compatibility()?;
        if self.is_compiling() {
            return self.record(Step::Begin(mode));
        }
        ensure(!self.is_in_primitive(), Error::InvalidOperation)?;
        let mode = self.check_mode(mode)?;
        if self.commands.batch.is_from_arrays {
            self.draw_batch();
        }
        self.open_batch()?;
        let batch = &mut self.commands.batch;
        if !batch.mesh.fields.has(Slot::VERTEX) {
            batch.mesh.add_field(Slot::VERTEX, Vector::Float([0.0; 4]));
        }
        batch.open = Some((mode, batch.mesh.vertices()));
        self.commands.diversions |= Diversions::IN_PRIMITIVE;
        Ok(())
    }

    pub fn glEnd(&mut self) -> Result {
        if self.is_compiling() {
            return self.record(Step::End);
        }
        let (mode, first) = self.commands.batch.open.take().ok_or(Error::InvalidOperation)?;
        self.commands.diversions -= Diversions::IN_PRIMITIVE;
        let (batch, state) = (&mut self.commands.batch, &self.state);
        let is_short_strip = matches!(mode, Topology::TriangleStrip | Topology::TriangleFan)
            && batch.mesh.vertices() - first <= MOST_SEPARATED_VERTICES;
        let looks_the_same = state.program.executable.is_none()
            && !state.outlines_polygons()
            && !state.raster.first_vertex_provokes
            && batch.materials.is_empty();
        if is_short_strip && looks_the_same {
            batch.mesh.separate(mode, first);
            return self.end_batched(Topology::Triangles, first);
        }
        self.end_batched(mode, first)
    }

    /// Raises now the error that the batch's draw would.
    pub(super) fn open_batch(&mut self) -> Result {
        if !self.commands.diversions.contains(Diversions::HAS_BATCH) {
            self.renderer.resolve_bound(&mut self.state, Side::Draw)?.check_complete()?;
            self.commands.diversions |= Diversions::HAS_BATCH;
        }
        Ok(())
    }

    /// A program can tell one draw from several, by `gl_PrimitiveID`.
    pub(super) fn end_batched(&mut self, mode: Topology, first: u32) -> Result {
        let mesh = &mut self.commands.batch.mesh;
        mesh.end_part(mode, first);
        if mesh.size() > MOST_BATCH_BYTES || self.state.program.executable.is_some() {
            self.try_batch()
        } else {
            Ok(())
        }
    }

    /// Draws the vertices that are waiting.
    pub fn draw_batch(&mut self) {
        if self.commands.diversions.contains(Diversions::HAS_BATCH)
            && !self.is_in_primitive()
            && let Err(error) = self.try_batch()
        {
            self.raise("glEnd", error);
        }
    }

    fn try_batch(&mut self) -> Result {
        self.commands.diversions -= Diversions::HAS_BATCH;
        let mut mesh = std::mem::take(&mut self.commands.batch.mesh);
        let past = std::mem::take(&mut self.commands.batch.materials);
        let outcome =
            if past.is_empty() { self.draw_mesh(&mesh, None) } else { self.draw_with_materials(&mesh, &past) };
        mesh.clear();
        (self.commands.batch.mesh, self.commands.batch.is_from_arrays) = (mesh, false);
        outcome
    }

    /// A mesh that is not stored goes through the batch's buffer.
    pub(super) fn draw_mesh(&mut self, mesh: &Mesh, stored: Option<&mut Stored>) -> Result {
        if mesh.parts.is_empty() || !self.state.queries.condition_holds() {
            return Ok(());
        }
        if self.commands.diversions.contains(Diversions::DOES_NOT_RENDER) {
            let mesh = self.renderer.with_vertices(mesh, stored.as_deref())?;
            return self.report_mesh(&mesh);
        }
        let stored = match stored {
            Some(stored) => stored,
            None => {
                let own = &mut self.commands.batch.stored;
                let new = self.renderer.store_mesh(mesh, own.take(), Usage::StreamDraw)?;
                own.insert(new)
            }
        };
        self.renderer.draw_mesh(&mut self.state, mesh, stored)
    }

    /// Sets a current value in a context that is diverted.
    #[inline(never)]
    pub(in crate::api) fn divert_attribute(&mut self, slot: Slot, value: Vector) -> Result {
        if self.is_compiling() {
            return self.record(Step::Attribute(slot, value));
        }
        let (batch, current) = (&mut self.commands.batch, &mut self.state.legacy.current);
        if batch.open.is_some() && slot.is_position() {
            current[Slot::VERTEX.index()] = value;
            batch.mesh.add_vertex(current);
            return Ok(());
        }
        // The vertices that wait have been counting on the old value.
        let old = current[slot.index()];
        if self.commands.diversions.contains(Diversions::HAS_BATCH)
            && old != value
            && !slot.is_position()
            && !batch.mesh.fields.has(slot)
        {
            if batch.is_from_arrays { self.draw_batch() } else { batch.mesh.add_field(slot, old) }
        }
        self.store_attribute(slot, value);
        Ok(())
    }

    #[inline]
    pub(in crate::api) fn store_attribute(&mut self, slot: Slot, value: Vector) {
        self.state.set(Dirty::CONSTANTS, |state| &mut state.legacy.current[slot.index()], value);
        if slot == Slot::COLOR {
            self.state.track_color();
        }
    }
}

//! Materials that change between the vertices of a primitive. The CPU then lights those vertices.

use crate::api::Context;
use crate::backend::Vector;
use crate::emulate::Mesh;
use crate::error::Result;
use crate::state::legacy::lighting::Material;
use crate::state::legacy::shading::{LIT_COLORS, Lit};

/// The materials that a batch's vertices had, each with the first vertex that no longer has it.
pub type PastMaterials = Vec<([Material; 2], u32)>;

impl Context {
    /// Comes before a material changes.
    pub(super) fn before_material(&mut self) -> Result {
        if !self.is_in_primitive() {
            return self.interrupt();
        }
        let (batch, has_shader) = (&mut self.commands.batch, self.state.has_shader(glslate::Stage::Vertex));
        let (given, last_change) = (batch.mesh.vertices(), batch.materials.last().map(|past| past.1));
        if last_change != Some(given) && (given > 0 || has_shader) {
            batch.materials.push((self.state.legacy.lighting.materials, given));
        }
        Ok(())
    }

    pub(super) fn draw_with_materials(&mut self, mesh: &Mesh, past: &PastMaterials) -> Result {
        if self.state.has_shader(glslate::Stage::Vertex) {
            // A shader reads the materials as uniforms, which hold from `glBegin` on.
            let present = std::mem::replace(&mut self.state.change_legacy().lighting.materials, past[0].0);
            let outcome = self.draw_mesh(mesh, None);
            self.state.change_legacy().lighting.materials = present;
            return outcome;
        }
        let Some(lit) = self.state.lit() else { return self.draw_mesh(mesh, None) };
        let mesh = self.lit_mesh(mesh, &lit, past);
        self.change_shading()?.is_lit_on_host = true;
        let outcome = self.draw_mesh(&mesh, None);
        self.change_shading()?.is_lit_on_host = false;
        outcome
    }

    fn lit_mesh(&self, mesh: &Mesh, lit: &Lit, past: &PastMaterials) -> Mesh {
        let mut out = Mesh::with_fields(mesh.fields.clone());
        out.parts.clone_from(&mesh.parts);
        for &slot in LIT_COLORS.as_flattened().iter().filter(|&&slot| !mesh.fields.has(slot)) {
            out.add_field(slot, Vector::Float([0.0; 4]));
        }
        for vertex in 0..mesh.vertices() {
            let own = past.get(past.partition_point(|&(_, end)| end <= vertex));
            let materials = own.map_or(&self.state.legacy.lighting.materials, |own| &own.0);
            let mut values = mesh.values_of(vertex, &self.state);
            let colors = [0, 1].map(|face| self.state.light(lit, (face, &materials[face]), &values));
            for (slot, color) in LIT_COLORS.as_flattened().iter().zip(colors.as_flattened()) {
                values[slot.index()] = Vector::Float(color.to_array());
            }
            out.add_vertex(&values);
        }
        out
    }
}

//! Clip distances on a device without them: they are a varying, and the fragment shader discards where one is negative.

use naga::{BinaryOperator, Statement};
use spirv::{BuiltIn, StorageClass};

use super::Lowerer;
use super::builder::Leaf;
use crate::device::EsExtensions;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::Storage;
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;

impl Lowerer<'_> {
    pub(super) fn emulates_clip_distances(&self) -> bool {
        self.is_essl() && !self.device.has(EsExtensions::CLIP_DISTANCE)
    }

    /// How many distances the stage before the rasterizer writes.
    pub(super) fn clip_distance_count(&self) -> Option<u32> {
        let last = self.program.stages.iter().find(|stage| stage.feeds_rasterizer)?;
        match last.builtin(BuiltinVariable::System(BuiltIn::ClipDistance), Storage::Out) {
            Some(own) => last.types.part_count(last.variables[own].ty),
            None => last.clipped_vertex().and(self.state.clip_planes.checked_ilog2()).map(|highest| highest + 1),
        }
    }

    pub(super) fn discard_clipped(&mut self) {
        let Some(count) = self.clip_distance_count().filter(|_| self.emulates_clip_distances()) else { return };
        let distance = self.naga_type(Type::FLOAT);
        let ty = self.nested_arrays(distance, &[count]);
        let variable = self.system_variable(BuiltIn::ClipDistance, StorageClass::Input, ty, Qualifiers::empty());
        self.resources.system_inputs.insert(BuiltIn::ClipDistance, variable);
        let disabled = self.state.disabled_clip_distances;
        for index in (0..count).filter(|index| disabled >> index & 1 == 0) {
            let (distances, zero) = (self.leaf(Leaf::Global(variable)), self.float(0.0));
            let distance = self.part(distances, index);
            let distance = self.load_pointer(distance);
            let is_outside = self.naga_binary(BinaryOperator::Less, distance, zero);
            self.branch(is_outside, |lowerer| lowerer.push(Statement::Kill), |_| {});
        }
    }
}

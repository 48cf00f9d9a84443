//! Emulated distances on their way into a Vulkan fragment shader.
//!
//! ESSL passes them as arrays, which the driver packs. On Vulkan each element would take a location, so the arrays
//! are private there, and the elements that are needed travel in vectors.

use spirv::{BuiltIn, StorageClass};

use crate::Stage;
use crate::essl_templates::clipper::Distance;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::Storage;
use crate::glsl::types::Type;
use crate::lower::Lowerer;
use crate::lower::emulate::plan::Cut;
use crate::lower::emulate::varyings::Added;
use crate::lower::formula::*;
use crate::lower::resources::Variable;

/// One of the arrays of [`Distances`](super::Distances).
#[derive(Clone, Copy, PartialEq, Eq)]
enum Array {
    Clip,
    Cull,
    Kept,
}

/// The components of each vector that carries distances.
const LANES: usize = 4;

impl Lowerer<'_> {
    pub(super) fn packs_distances(&self) -> bool {
        !self.target.conventions.varyings_match_by_name
    }

    /// The elements that travel in vectors: those that cut a primitive, and those that the fragment shader reads.
    fn carried_distances(&self) -> Vec<(Array, u32)> {
        let Some(fragment) = self.program.stages.iter().find(|stage| stage.module.stage == Stage::Fragment) else {
            return Vec::new();
        };
        let is_read = |kind| fragment.builtin(BuiltinVariable::System(kind), Storage::In).is_some();
        let (clips, culls) = (self.distances_of(BuiltIn::ClipDistance), self.distances_of(BuiltIn::CullDistance));
        let needs_clip = |&index: &u32| self.state.is_clip_distance_enabled(index) || is_read(BuiltIn::ClipDistance);
        let mut carried: Vec<_> = (0..clips).filter(needs_clip).map(|index| (Array::Clip, index)).collect();
        if is_read(BuiltIn::CullDistance) || self.plan.has_clipper() {
            carried.extend((0..culls).map(|index| (Array::Cull, index)));
        }
        if self.plan.clipping == Cut::InFragments {
            carried.extend((0..culls).map(|index| (Array::Kept, index)));
        }
        carried
    }

    pub(super) fn declare_packed_distances(&mut self, class: StorageClass) {
        if self.module.stage == Stage::Fragment || self.stage.feeds_rasterizer {
            let vectors = 0..self.carried_distances().len().div_ceil(LANES) as u32;
            let declare = |vector| self.added_varying(class, Added::Distances(vector), Type::VEC4);
            self.distances.packed = vectors.map(declare).collect();
        }
    }

    fn distance_array(&self, array: Array) -> Variable {
        let variable = match array {
            Array::Clip => self.distances.clip,
            Array::Cull => self.distances.cull,
            Array::Kept => self.distances.kept,
        };
        variable.expect("an array with elements has been declared")
    }

    /// Follows [`Lowerer::publish_distances`].
    pub(in crate::lower) fn pack_distances(&mut self) {
        if self.module.stage == Stage::Fragment || self.distances.packed.is_empty() {
            return;
        }
        for (output, elements) in self.distances.packed.clone().into_iter().zip(self.carried_distances().chunks(LANES))
        {
            let mut lanes = [0.0; LANES].map(Formula::from);
            for (lane, &(array, index)) in lanes.iter_mut().zip(elements) {
                *lane = self.distance(self.distance_array(array), index).into();
            }
            self.store_global(output, join(lanes));
        }
    }

    pub(in crate::lower) fn unpack_distances(&mut self) {
        if self.module.stage != Stage::Fragment || self.distances.packed.is_empty() {
            return;
        }
        for (input, elements) in self.distances.packed.clone().into_iter().zip(self.carried_distances().chunks(LANES)) {
            let vector = self.load_global(input, Type::VEC4);
            for (&(array, index), lane) in elements.iter().zip(0..) {
                let distance = self.term(vector.lane(lane));
                self.store_output(self.distance_array(array), Some(index), distance.0);
            }
        }
    }

    pub(super) fn distances_for_clipper(&self) -> Vec<Distance> {
        let clips = (0..self.distances_of(BuiltIn::ClipDistance)).map(|index| (Array::Clip, index));
        let culls = (0..self.distances_of(BuiltIn::CullDistance)).map(|index| (Array::Cull, index));
        let carried = self.carried_distances();
        let find = |element| match carried.iter().position(|&other| other == element) {
            _ if !self.packs_distances() => Distance::Separate,
            Some(at) => Distance::Packed { varying: Added::Distances((at / LANES) as u32).name(), lane: at % LANES },
            None => Distance::Unused,
        };
        clips.chain(culls).map(find).collect()
    }
}

//! Clip and cull distances on a device without them. They are varyings, and the fragment shader discards where a clip
//! distance is negative, or where no vertex kept the primitive. [`Plan`](super::emulate::plan::Plan) may choose to cut
//! before the fragment shader instead.

mod packed;

use spirv::{BuiltIn, StorageClass};

use super::Lowerer;
use super::builder::Leaf;
use super::emulate::plan::{Cut, distance_count};
use super::formula::*;
use super::patch::Decorations;
use super::resources::Variable;
use crate::Stage;
use crate::emulation::Primitives;
use crate::essl_templates::clipper::{self, Clipper};
use crate::glsl::types::Type;
use crate::names;
use crate::reflect::ScalarKind;

/// A stage's emulated distances, on their way to the rasterizer or from it.
#[derive(Clone, Default)]
pub(super) struct Distances {
    clip: Option<Variable>,
    cull: Option<Variable>,
    /// For each cull distance, 1 at a vertex where it is not negative.
    kept: Option<Variable>,
    /// For a clipper, which can take no arrays: an output for each clip distance, then each cull distance.
    separate: Vec<Variable>,
    /// On Vulkan, the vectors that carry the elements of those arrays.
    packed: Vec<Variable>,
}

impl Lowerer<'_> {
    pub(super) fn emulates_clip_distances(&self) -> bool {
        !self.target.features.clip_distances
    }

    fn distances_of(&self, kind: BuiltIn) -> u32 {
        distance_count(self.program, self.state, kind).filter(|_| self.emulates_clip_distances()).unwrap_or(0)
    }

    fn enabled_clip_distances(&self) -> Vec<u32> {
        let is_enabled = |&index: &u32| self.state.is_clip_distance_enabled(index);
        (0..self.distances_of(BuiltIn::ClipDistance)).filter(is_enabled).collect()
    }

    /// Stands in for `gl_ClipDistance` or `gl_CullDistance`.
    pub(super) fn distance_variable(
        &mut self,
        kind: BuiltIn,
        class: StorageClass,
        ty: naga::Handle<naga::Type>,
    ) -> Variable {
        let is_varying =
            self.module.stage == Stage::Fragment || self.stage.feeds_rasterizer && !self.plan.has_clipper();
        let class = if is_varying && !self.packs_distances() { class } else { StorageClass::Private };
        let name = if kind == BuiltIn::ClipDistance { clipper::CLIP_DISTANCES } else { clipper::CULL_DISTANCES };
        let variable = self.add_global(ty, class, Some(name.to_owned()), Decorations::new());
        *(if kind == BuiltIn::ClipDistance { &mut self.distances.clip } else { &mut self.distances.cull }) =
            Some(variable);
        variable
    }

    fn float_array(&mut self, len: u32) -> naga::Handle<naga::Type> {
        let element = self.naga_type(Type::FLOAT);
        self.nested_arrays(element, &[len])
    }

    fn distance(&mut self, variable: Variable, index: u32) -> Term {
        let distances = self.leaf(Leaf::Global(variable));
        let pointer = self.part(distances, index);
        self.loaded(pointer, Type::FLOAT)
    }

    /// Follows the declarations of the stage's own outputs.
    pub(super) fn declare_distances(&mut self) {
        let is_fragment = self.module.stage == Stage::Fragment;
        let class = if is_fragment { StorageClass::Input } else { StorageClass::Output };
        let counts = [BuiltIn::ClipDistance, BuiltIn::CullDistance].map(|kind| (kind, self.distances_of(kind)));
        let [(_, clips), (_, culls)] = counts;
        if (is_fragment || self.stage.feeds_rasterizer) && culls > 0 && self.plan.clipping == Cut::InFragments {
            let (ty, name) = (self.float_array(culls), format!("{}Kept", names::PREFIX));
            let class = if self.packs_distances() { StorageClass::Private } else { class };
            self.distances.kept = Some(self.add_global(ty, class, Some(name), Decorations::new()));
        }
        for (kind, count) in counts.into_iter().filter(|&(_, count)| is_fragment && count > 0) {
            let ty = self.float_array(count);
            let variable = self.distance_variable(kind, class, ty);
            self.resources.system_inputs.insert(kind, variable);
        }
        if self.packs_distances() {
            self.declare_packed_distances(class);
        } else if self.stage.feeds_rasterizer && self.plan.has_clipper() {
            let ty = self.naga_type(Type::FLOAT);
            let output = |index| self.add_global(ty, class, Some(clipper::distance_name(index)), Decorations::new());
            self.distances.separate = (0..clips + culls).map(output).collect();
        }
    }

    pub(super) fn discard_clipped(&mut self) {
        if self.module.stage != Stage::Fragment || self.plan.clipping != Cut::InFragments {
            return;
        }
        for index in self.enabled_clip_distances() {
            let distance = self.distance(self.distances.clip.expect("they have been declared"), index);
            self.discard_if(less(distance, 0.0));
        }
        for index in 0..self.distances_of(BuiltIn::CullDistance) {
            let kept = self.distance(self.distances.kept.expect("they have been declared"), index);
            self.discard_if(at_most(kept, 0.0));
        }
    }

    /// Each clip distance, and then each cull distance.
    fn all_distances(&mut self) -> Vec<Term> {
        let arrays = [(self.distances.clip, BuiltIn::ClipDistance), (self.distances.cull, BuiltIn::CullDistance)];
        let mut all = Vec::new();
        for (variable, kind) in arrays.into_iter().filter_map(|(variable, kind)| Some((variable?, kind))) {
            all.extend((0..self.distances_of(kind)).map(|index| self.distance(variable, index)));
        }
        all
    }

    /// Follows the publication of the distances themselves, and of the position.
    pub(super) fn publish_distances(&mut self, position: Option<Variable>) {
        let Distances { kept, separate, .. } = self.distances.clone();
        let culls_points = self.plan.clipping == Cut::AtVertices;
        if !self.stage.feeds_rasterizer || kept.is_none() && separate.is_empty() && !culls_points {
            return;
        }
        let all = self.all_distances();
        let (clips, culls) = all.split_at(self.distances_of(BuiltIn::ClipDistance) as usize);
        for (output, distance) in separate.into_iter().zip(&all) {
            self.store_output(output, None, distance.0);
        }
        for (output, (index, &distance)) in kept.into_iter().cycle().zip((0..).zip(culls)) {
            let is_kept = self.term(at_most(0.0, distance).to(ScalarKind::Float));
            self.store_output(output, Some(index), is_kept.0);
        }
        if let Some(position) = position.filter(|_| culls_points) {
            let enabled = self.enabled_clip_distances().into_iter().map(|index| &clips[index as usize]);
            let least = enabled.chain(culls).fold(Formula::from(0.0), |least, &distance| min(least, distance));
            let (pointer, behind_the_eye) = (self.leaf(Leaf::Global(position)), [0.0, 0.0, 0.0, -1.0]);
            let own = self.loaded(pointer, Type::VEC4);
            let position = self.term(choose(less(least, 0.0), behind_the_eye, own));
            self.store_pointer(pointer, position.0);
        }
    }

    /// The geometry stage that has to follow this one, if any.
    pub(super) fn finish_clipper(&mut self) -> Option<Clipper> {
        let primitives = if self.plan.widens_lines { Primitives::Lines } else { self.state.emulation.primitives? };
        (self.stage.feeds_rasterizer && self.plan.has_clipper()).then(|| Clipper {
            primitives,
            varyings: std::mem::take(&mut self.unclipped),
            clip_distances: self.distances_of(BuiltIn::ClipDistance),
            enabled: self.enabled_clip_distances(),
            cull_distances: self.distances_of(BuiltIn::CullDistance),
            distances: self.distances_for_clipper(),
            widens_lines: self.plan.widens_lines,
            clamps_depth: self.plan.depth_clamp == Cut::InClipper,
        })
    }
}

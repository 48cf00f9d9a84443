//! The variables that inputs and outputs are declared as.

use naga::Handle;
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::Lowerer;
use super::patch::{Decorations, MemberPatch};
use crate::Stage;
use crate::arena::Id;
use crate::essl_templates::clipper::{self, Varying};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::Type;
use crate::glsl::words::Qualifiers;
use crate::link::{EsslForm, Slot};
use crate::names;

type Variable = Handle<naga::GlobalVariable>;

impl<'a> Lowerer<'a> {
    /// Where an input or output lies, unless it is a system value in this target, or the stage runs as a compute shader.
    pub(super) fn slot(&self, id: Id<Global>) -> Option<&'a Slot> {
        let is_system = matches!(self.module.globals[id].builtin, Some(BuiltinVariable::System(_)));
        self.stage.variables[id]
            .slot
            .as_ref()
            .filter(|_| (self.target.conventions.distances_pass_as_varyings || !is_system) && !self.is_pass())
    }

    pub(super) fn system_variable(
        &mut self,
        builtin: BuiltIn,
        class: StorageClass,
        ty: Handle<naga::Type>,
        mut qualifiers: Qualifiers,
    ) -> Variable {
        let stage = self.module.stage;
        if matches!(builtin, BuiltIn::ClipDistance | BuiltIn::CullDistance) && self.emulates_clip_distances() {
            return self.distance_variable(builtin, class, ty);
        }
        if builtin == BuiltIn::ViewportIndex && (!self.target.features.viewport_index || stage == Stage::Vertex) {
            self.refuse("`gl_ViewportIndex` needs the emulation of viewports here");
        }
        let capability = match builtin {
            BuiltIn::ClipDistance => Capability::ClipDistance,
            BuiltIn::CullDistance => Capability::CullDistance,
            BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex => Capability::DrawParameters,
            BuiltIn::SampleId | BuiltIn::SamplePosition => Capability::SampleRateShading,
            BuiltIn::ViewportIndex => Capability::MultiViewport,
            BuiltIn::PrimitiveId | BuiltIn::Layer if stage == Stage::Fragment => Capability::Geometry,
            BuiltIn::PointSize if stage == Stage::Geometry => Capability::GeometryPointSize,
            BuiltIn::PointSize if stage != Stage::Vertex => Capability::TessellationPointSize,
            _ => Capability::Shader,
        };
        self.patch.require(capability);
        self.facts.reads_base_vertex |= builtin == BuiltIn::BaseVertex;
        qualifiers.set(Qualifiers::PATCH, matches!(builtin, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
        let mut decorations = self.qualifier_decorations(qualifiers, class);
        decorations.push((Decoration::BuiltIn, Some(builtin as u32)));
        self.add_global(ty, class, None, decorations)
    }

    fn qualifier_decorations(&mut self, mut qualifiers: Qualifiers, class: StorageClass) -> Decorations {
        let is_sampled = class != StorageClass::Output && self.module.stage == Stage::Fragment;
        if !is_sampled && !self.target.conventions.sampling_qualifiers_at_both_ends {
            qualifiers -= Qualifiers::CENTROID | Qualifiers::SAMPLE;
        }
        if self.emulates_noperspective(qualifiers) {
            qualifiers -= Qualifiers::NOPERSPECTIVE;
        }
        if qualifiers.contains(Qualifiers::SAMPLE) {
            self.patch.require(Capability::SampleRateShading);
        }
        let all = [
            (Qualifiers::FLAT, Decoration::Flat),
            (Qualifiers::NOPERSPECTIVE, Decoration::NoPerspective),
            (Qualifiers::CENTROID, Decoration::Centroid),
            (Qualifiers::SAMPLE, Decoration::Sample),
            (Qualifiers::PATCH, Decoration::Patch),
            (Qualifiers::INVARIANT, Decoration::Invariant),
        ];
        all.into_iter().filter(|row| qualifiers.contains(row.0)).map(|row| (row.1, None)).collect()
    }

    pub(super) fn slot_decorations(&mut self, slot: &Slot, class: StorageClass) -> Decorations {
        let mut decorations = self.qualifier_decorations(slot.qualifiers, class);
        if slot.is_public || !self.target.conventions.varyings_match_by_name {
            let optional = [(Decoration::Component, slot.component), (Decoration::Index, slot.index)];
            decorations.push((Decoration::Location, Some(slot.location)));
            decorations.extend(optional.into_iter().filter(|row| row.1 != 0).map(|row| (row.0, Some(row.1))));
        }
        decorations
    }

    pub(super) fn located_variable(&mut self, class: StorageClass, slot: &Slot, ty: Type) -> Variable {
        let mut name = slot.name.clone();
        self.facts.has_second_source |= slot.index != 0;
        if class == StorageClass::Output && self.stage.feeds_rasterizer && self.plan.has_clipper() {
            let mut qualifiers = slot.qualifiers;
            if self.emulates_noperspective(qualifiers) {
                qualifiers -= Qualifiers::NOPERSPECTIVE;
            }
            let ty = ty.data_type().expect("what a clipper takes has been split");
            let place = (!self.target.conventions.varyings_match_by_name).then_some((slot.location, slot.component));
            // Where names do not matter, this keeps the application's apart from those in the clipper's code.
            let is_renamed = place.is_some() && !slot.name.starts_with(names::PREFIX);
            let own_name = if is_renamed { names::derived("clipped", &slot.name) } else { slot.name.clone() };
            self.unclipped.push(Varying { name: own_name, ty, qualifiers, place });
            name = clipper::unclipped_name(&name);
        }
        let (ty, decorations) = (self.naga_type(ty), self.slot_decorations(slot, class));
        self.add_global(ty, class, Some(name), decorations)
    }

    /// For the shader's own variables only: the provoking vertex has no bearing on those that emulation adds.
    pub(super) fn note_own_varying(&mut self, class: StorageClass, qualifiers: Qualifiers) {
        let is_fragment_input = self.module.stage == Stage::Fragment && class == StorageClass::Input;
        self.facts.has_flat_varyings |= is_fragment_input && qualifiers.contains(Qualifiers::FLAT);
    }

    /// Declares one of the shader's own inputs or outputs, which may be a block.
    pub(super) fn interface_variable(&mut self, id: Id<Global>, slot: &Slot) -> Variable {
        let (global, ty, types) = (&self.module.globals[id], self.stage.variables[id].ty, self.types);
        let class = if global.storage == Storage::In { StorageClass::Input } else { StorageClass::Output };
        let is_wrapped = self.form(id, slot) == EsslForm::Wrapped;
        if self.module.block_name(global).is_none() && !is_wrapped {
            let is_flattened = self.state.flat_color
                && self.is_rasterized_color(id)
                && !slot.qualifiers.intersects(Qualifiers::INTERPOLATION);
            let qualifiers = if is_flattened { slot.qualifiers | Qualifiers::FLAT } else { slot.qualifiers };
            self.note_own_varying(class, qualifiers);
            return self.located_variable(class, &Slot { qualifiers, ..slot.clone() }, ty);
        }
        let mut members = Vec::new();
        let mut dimensions: Vec<u32> = types.dimensions(ty).collect();
        if is_wrapped {
            self.note_own_varying(class, slot.qualifiers);
            let decorations = self.qualifier_decorations(slot.qualifiers - Qualifiers::PATCH, class);
            let member = MemberPatch { name: Some("value".to_owned()), decorations };
            members.push((self.naga_type(self.stage.vertex_type(id)), member));
            dimensions.truncate(global.per_vertex.into());
        }
        if dimensions.len() > 1 && !self.target.features.nested_arrays_of_varying_blocks {
            self.refuse(format_args!("`{}` is an array of arrays of blocks, which ESSL lacks", self.stage.name(id)));
        }
        for ((member, &qualifiers), position) in
            types.members(types.innermost(ty)).iter().zip(&slot.member_qualifiers).zip(0..)
        {
            self.note_own_varying(class, qualifiers);
            let mut patch = self.member_patch(member);
            patch.decorations = self.qualifier_decorations(qualifiers - Qualifiers::PATCH, class);
            patch.decorations.extend(
                self.capture_in_place(id, &[position]).map(|capture| (Decoration::Offset, Some(capture.offset))),
            );
            members.push((self.naga_type(member.ty), patch));
        }
        let block = self.struct_type(Some(slot.name.clone()), true, members);
        let ty = self.nested_arrays(block, &dimensions);
        let decorations =
            self.slot_decorations(&Slot { qualifiers: slot.qualifiers & Qualifiers::PATCH, ..slot.clone() }, class);
        let instance = names::derived(if class == StorageClass::Input { "in" } else { "out" }, &slot.name);
        self.add_global(ty, class, Some(instance), decorations)
    }

    /// Whether a variable is on its way into or out of the rasterizer.
    pub(super) fn is_rasterized(&self, id: Id<Global>) -> bool {
        match self.module.globals[id].storage {
            Storage::Out => self.stage.feeds_rasterizer,
            _ => self.module.stage == Stage::Fragment,
        }
    }

    /// Whether it is also a fixed-function colour.
    pub(super) fn is_rasterized_color(&self, id: Id<Global>) -> bool {
        let builtin = self.module.globals[id].builtin;
        self.is_rasterized(id) && matches!(builtin, Some(BuiltinVariable::Varying(varying)) if varying.is_color())
    }
}

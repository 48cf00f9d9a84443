//! Inputs, and the variables that inputs and outputs are declared as.

use naga::{BinaryOperator, Handle};
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::builder::Leaf;
use super::patch::{Decorations, MemberPatch};
use super::place::{Base, Place};
use super::resources::DriverUniform;
use super::{Lowerer, Value};
use crate::Stage;
use crate::arena::Id;
use crate::essl::names;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::link::{EsslForm, Slot, location_count};

type Variable = Handle<naga::GlobalVariable>;

impl<'a> Lowerer<'a> {
    pub(super) fn input_place(&mut self, id: Id<Global>) -> Place {
        let variable = &self.stage.variables[id];
        let value = match (self.module.globals[id].builtin, self.slot(id)) {
            (Some(BuiltinVariable::System(builtin)), None) => return self.system_input(builtin, variable.ty),
            (_, Some(slot)) if self.form(slot) == EsslForm::Split => {
                self.join_split_input(slot, variable.ty, &mut 0, &|lowerer, pointer, _| lowerer.load_pointer(pointer))
            }
            _ => {
                let front = self.variable_place(id, Self::input_variable);
                let Some(slot) = variable.back_slot.as_ref().filter(|_| self.state.two_sided_color) else {
                    return front;
                };
                let (front, back) = (self.load(&front), self.extra_input(slot, variable.ty, Some(id)));
                let back = self.load_pointer(back);
                let facing = self.load_system(BuiltIn::FrontFacing, Type::BOOL);
                self.select(facing, front, back)
            }
        };
        Place::new(Base::Value(value), variable.ty)
    }

    /// An input that the stage before does not write reads zero.
    fn input_variable(&mut self, id: Id<Global>) -> Variable {
        match self.slot(id) {
            Some(slot) => self.interface_variable(id, slot),
            None => self.private_variable(id),
        }
    }

    /// Points to an input that is not one of the shader's own variables.
    fn extra_input(&mut self, slot: &Slot, ty: Type, declared_as: Option<Id<Global>>) -> Value {
        let variable = self.resources.extra_inputs.get(&slot.name).copied().unwrap_or_else(|| match declared_as {
            Some(id) => self.interface_variable(id, slot),
            None => self.located_variable(StorageClass::Input, slot, ty),
        });
        self.resources.extra_inputs.insert(slot.name.clone(), variable);
        self.leaf(Leaf::Global(variable))
    }

    /// Where an input or output lies, unless it is a system value in this target.
    pub(super) fn slot(&self, id: Id<Global>) -> Option<&'a Slot> {
        let is_system = matches!(self.module.globals[id].builtin, Some(BuiltinVariable::System(_)));
        self.stage.variables[id].slot.as_ref().filter(|_| self.is_essl() || !is_system)
    }

    pub(super) fn form(&self, slot: &Slot) -> EsslForm {
        if self.is_essl() { slot.essl_form } else { EsslForm::Whole }
    }

    /// The slot of a split variable's next part, which starts `offset` locations into it.
    pub(super) fn part_slot(&self, whole: &Slot, ty: Type, offset: &mut u32) -> Slot {
        let first = std::mem::replace(offset, *offset + location_count(self.types, ty));
        Slot { name: whole.part_name(first), location: whole.location + first, ..whole.clone() }
    }

    /// `read` takes each part from its pointer.
    pub(super) fn join_split_input(
        &mut self,
        slot: &Slot,
        ty: Type,
        offset: &mut u32,
        read: &dyn Fn(&mut Self, Value, Type) -> Value,
    ) -> Value {
        if ty.kind().is_some() {
            let pointer = self.extra_input(&self.part_slot(slot, ty, offset), ty, None);
            return read(self, pointer, ty);
        }
        let parts =
            self.whole_parts(ty).map(|index| self.join_split_input(slot, self.types.part(ty, index), offset, read));
        let parts = parts.collect();
        self.compose(ty, parts)
    }

    fn system_input(&mut self, builtin: BuiltIn, ty: Type) -> Place {
        let layout = self.module.layout.frag_coord.unwrap_or_default();
        let from_driver = |lowerer: &mut Self, uniform| {
            let pointer = lowerer.driver_uniform(uniform);
            lowerer.load_pointer(pointer)
        };
        let value = match builtin {
            BuiltIn::BaseVertex if self.is_essl() => from_driver(self, DriverUniform::BaseVertex),
            BuiltIn::BaseInstance if self.is_essl() => from_driver(self, DriverUniform::BaseInstance),
            BuiltIn::DrawIndex if self.is_essl() => from_driver(self, DriverUniform::DrawID),
            BuiltIn::InstanceIndex if !self.is_essl() => {
                let (instance, base) = (self.load_system(builtin, ty), self.load_system(BuiltIn::BaseInstance, ty));
                self.naga_binary(BinaryOperator::Subtract, instance, base)
            }
            // Rows are not flipped for Vulkan, so its origin for points is the lower left, where GL's is the upper.
            BuiltIn::PointCoord if self.is_essl() == self.state.point_origin_lower_left => {
                let (coordinate, one) = (self.load_system(builtin, ty), self.float(1.0));
                self.with_component(coordinate, ty, 1, |lowerer, t| {
                    lowerer.naga_binary(BinaryOperator::Subtract, one, t)
                })
            }
            BuiltIn::FragCoord if layout.origin_upper_left || layout.pixel_center_integer => {
                self.converted_frag_coord()
            }
            _ => return Place::new(Base::Pointer(self.system_pointer(builtin, StorageClass::Input, ty)), ty),
        };
        Place::new(Base::Value(value), ty)
    }

    fn converted_frag_coord(&mut self) -> Value {
        let mut position = self.load_system(BuiltIn::FragCoord, Type::VEC4);
        if let Some(height) = self.module.framebuffer_height {
            let height = self.global_place(height);
            let height = self.load(&height);
            position = self.with_component(position, Type::VEC4, 1, |lowerer, y| {
                lowerer.naga_binary(BinaryOperator::Subtract, height, y)
            });
        }
        if self.module.layout.frag_coord.is_some_and(|layout| layout.pixel_center_integer) {
            let half = self.constant(Type::VEC4, &[0.5f32, 0.5, 0.0, 0.0].map(f32::to_bits));
            position = self.naga_binary(BinaryOperator::Subtract, position, half);
        }
        position
    }

    /// A vector with one component changed.
    pub(super) fn with_component(
        &mut self,
        vector: Value,
        ty: Type,
        lane: usize,
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let mut components: Vec<Value> = (0..ty.rows().into()).map(|index| self.part(vector, index)).collect();
        components[lane] = change(self, components[lane]);
        self.compose(ty, components)
    }

    fn load_system(&mut self, builtin: BuiltIn, ty: Type) -> Value {
        let pointer = self.system_pointer(builtin, StorageClass::Input, ty);
        self.load_pointer(pointer)
    }

    fn system_pointer(&mut self, builtin: BuiltIn, class: StorageClass, ty: Type) -> Value {
        let variable = self.resources.system_inputs.get(&builtin).copied().unwrap_or_else(|| {
            let is_discrete = self.module.stage == Stage::Fragment && self.types.has(ty, Contents::INTEGER);
            let naga_type = self.naga_type(ty);
            self.system_variable(
                builtin,
                class,
                naga_type,
                if is_discrete { Qualifiers::FLAT } else { Qualifiers::empty() },
            )
        });
        self.resources.system_inputs.insert(builtin, variable);
        self.leaf(Leaf::Global(variable))
    }

    pub(super) fn system_variable(
        &mut self,
        builtin: BuiltIn,
        class: StorageClass,
        ty: Handle<naga::Type>,
        mut qualifiers: Qualifiers,
    ) -> Variable {
        let stage = self.module.stage;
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
        // Only a fragment shader's inputs are sampled anywhere, but GLES wants both ends to say so.
        if !self.is_essl() && (class == StorageClass::Output || self.module.stage != Stage::Fragment) {
            qualifiers -= Qualifiers::CENTROID | Qualifiers::SAMPLE;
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

    fn slot_decorations(&mut self, slot: &Slot, class: StorageClass) -> Decorations {
        let mut decorations = self.qualifier_decorations(slot.qualifiers, class);
        if slot.is_public || !self.is_essl() {
            let optional = [(Decoration::Component, slot.component), (Decoration::Index, slot.index)];
            decorations.push((Decoration::Location, Some(slot.location)));
            decorations.extend(optional.into_iter().filter(|row| row.1 != 0).map(|row| (row.0, Some(row.1))));
        }
        decorations
    }

    pub(super) fn located_variable(&mut self, class: StorageClass, slot: &Slot, ty: Type) -> Variable {
        let (ty, decorations) = (self.naga_type(ty), self.slot_decorations(slot, class));
        self.add_global(ty, class, Some(slot.name.clone()), decorations)
    }

    /// Declares one of the shader's own inputs or outputs, which may be a block.
    pub(super) fn interface_variable(&mut self, id: Id<Global>, slot: &Slot) -> Variable {
        let (global, ty, types) = (&self.module.globals[id], self.stage.variables[id].ty, self.types);
        let class = if global.storage == Storage::In { StorageClass::Input } else { StorageClass::Output };
        let is_wrapped = self.form(slot) == EsslForm::Wrapped;
        if self.module.block_name(global).is_none() && !is_wrapped {
            let is_flattened = self.state.flat_color
                && self.is_rasterized_color(id)
                && !slot.qualifiers.intersects(Qualifiers::INTERPOLATION);
            let qualifiers = if is_flattened { slot.qualifiers | Qualifiers::FLAT } else { slot.qualifiers };
            return self.located_variable(class, &Slot { qualifiers, ..slot.clone() }, ty);
        }
        let mut members = Vec::new();
        let mut dimensions: Vec<u32> = types.dimensions(ty).collect();
        if is_wrapped {
            let decorations = self.qualifier_decorations(slot.qualifiers - Qualifiers::PATCH, class);
            let member = MemberPatch { name: Some("value".to_owned()), decorations };
            members.push((self.naga_type(self.stage.vertex_type(id)), member));
            dimensions.truncate(global.per_vertex.into());
        }
        for ((member, &qualifiers), position) in
            types.members(types.innermost(ty)).iter().zip(&slot.member_qualifiers).zip(0..)
        {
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
        self.add_global(
            ty,
            class,
            Some(names::derived(if class == StorageClass::Input { "in" } else { "out" }, &slot.name)),
            decorations,
        )
    }

    /// Whether a variable is a fixed-function colour on its way into or out of the rasterizer.
    pub(super) fn is_rasterized_color(&self, id: Id<Global>) -> bool {
        let global = &self.module.globals[id];
        let is_rasterized = if global.storage == Storage::Out {
            self.stage.feeds_rasterizer
        } else {
            self.module.stage == Stage::Fragment
        };
        is_rasterized && matches!(global.builtin, Some(BuiltinVariable::Varying(varying)) if varying.is_color())
    }
}

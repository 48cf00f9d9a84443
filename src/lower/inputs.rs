//! Inputs: the shader's own, and the system values with GL's meaning.

use naga::{BinaryOperator, Handle};
use spirv::{BuiltIn, StorageClass};

use super::builder::Leaf;
use super::driver_uniform::DriverUniform;
use super::emulate::plan::Cut;
use super::place::{Base, Place};
use super::{Lowerer, Value};
use crate::Stage;
use crate::arena::Id;
use crate::device::Limit;
use crate::emulation::Viewports;
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::builtins::variables::FixedVarying;
use crate::glsl::tree::{Global, Storage};
use crate::glsl::types::{Contents, Type};
use crate::glsl::words::Qualifiers;
use crate::link::{EsslForm, Slot};

type Variable = Handle<naga::GlobalVariable>;

impl Lowerer<'_> {
    pub(super) fn input_place(&mut self, id: Id<Global>) -> Place {
        if self.is_pass() {
            return self.variable_place(id, Self::private_variable);
        }
        let id = self.stage.variables[id].alias_of.unwrap_or(id);
        let variable = &self.stage.variables[id];
        let front = match (self.module.globals[id].builtin, self.slot(id)) {
            (Some(BuiltinVariable::System(builtin)), None) if self.lacks_distances(builtin) => {
                return self.variable_place(id, Self::private_variable);
            }
            (Some(BuiltinVariable::System(builtin)), None) => return self.system_input(builtin, variable.ty),
            // An attribute that has been converted has a variable of its own.
            (_, Some(slot)) if self.form(id, slot) == EsslForm::Split && self.variables[id].is_none() => {
                Place::new(Base::Value(self.load_split_input(id, slot)), variable.ty)
            }
            _ => self.variable_place(id, Self::input_variable),
        };
        if self.module.globals[id].builtin == Some(BuiltinVariable::Varying(FixedVarying::TexCoord)) {
            return self.with_sprite_coords(front);
        }
        let Some(slot) = variable.back_slot.as_ref().filter(|_| self.state.two_sided_color) else { return front };
        let back = if self.form(id, slot) == EsslForm::Split {
            self.load_split_input(id, slot)
        } else {
            let pointer = self.extra_input(id, slot, None);
            self.load_pointer(pointer)
        };
        if self.state.emulation.faces_back {
            return Place::new(Base::Value(back), variable.ty);
        }
        let (front, facing) = (self.load(&front), self.load_system(BuiltIn::FrontFacing, Type::BOOL));
        Place::new(Base::Value(self.select(facing, front, back)), variable.ty)
    }

    /// Whether these are clip or cull distances, as a varying that the stage before does not write.
    fn lacks_distances(&self, builtin: BuiltIn) -> bool {
        matches!(builtin, BuiltIn::ClipDistance | BuiltIn::CullDistance)
            && self.emulates_clip_distances()
            && !self.resources.system_inputs.contains_key(&builtin)
    }

    /// An input that the stage before does not write reads zero.
    fn input_variable(&mut self, id: Id<Global>) -> Variable {
        let Some(slot) = self.slot(id) else { return self.private_variable(id) };
        // A patch's inputs have room of their own.
        if !slot.qualifiers.contains(Qualifiers::PATCH) {
            self.spend(Limit::InputComponents, self.types.components(self.stage.vertex_type(id)) as u32, id);
        }
        self.interface_variable(id, slot)
    }

    /// Points to an input that stands beside a global: its back colour, or a part of the given type.
    pub(super) fn extra_input(&mut self, id: Id<Global>, slot: &Slot, part: Option<Type>) -> Value {
        let variable = self.resources.extra_inputs.get(&slot.name).copied().unwrap_or_else(|| {
            self.spend(Limit::InputComponents, self.types.components(part.unwrap_or(Type::VEC4)) as u32, id);
            match part {
                Some(ty) => {
                    self.note_own_varying(StorageClass::Input, slot.qualifiers);
                    self.located_variable(StorageClass::Input, slot, ty)
                }
                None => self.interface_variable(id, slot),
            }
        });
        self.resources.extra_inputs.insert(slot.name.clone(), variable);
        self.leaf(Leaf::Global(variable))
    }

    pub(super) fn system_input(&mut self, builtin: BuiltIn, ty: Type) -> Place {
        if let Some(played) = self.played_input(builtin) {
            return Place::new(Base::Value(played.0), ty);
        }
        let layout = self.module.layout.frag_coord.unwrap_or_default();
        if let Some(emulated) = self.subgroup_input(builtin) {
            return Place::new(Base::Value(emulated.0), ty);
        }
        if let Some(index) = (builtin == BuiltIn::ViewportIndex).then(|| self.emulated_viewport_index()).flatten() {
            return Place::new(Base::Value(index.0), ty);
        }
        let has_own_depth =
            self.plan.depth_clamp == Cut::InFragments || self.plan.viewports == Some(Viewports::OwnDepthRanges);
        let from_driver = |lowerer: &mut Self, uniform| {
            let pointer = lowerer.driver_uniform(uniform);
            lowerer.load_pointer(pointer)
        };
        let value = match builtin {
            BuiltIn::BaseVertex | BuiltIn::BaseInstance
                if !self.target.features.draw_parameters && self.state.emulation.bases_location.is_some() =>
            {
                self.base_from_attribute(builtin)
            }
            BuiltIn::BaseVertex if !self.target.features.draw_parameters => {
                from_driver(self, DriverUniform::BaseVertex)
            }
            BuiltIn::BaseInstance if !self.target.features.draw_parameters => {
                from_driver(self, DriverUniform::BaseInstance)
            }
            BuiltIn::DrawIndex if !self.target.features.draw_parameters => from_driver(self, DriverUniform::DrawID),
            BuiltIn::DrawIndex if self.state.emulation.offsets_draw_id => {
                let (own, offset) = (self.load_system(builtin, ty), from_driver(self, DriverUniform::DrawID));
                self.naga_binary(BinaryOperator::Add, own, offset)
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if self.is_left_unwritten(builtin) => self.term(0).0,
            BuiltIn::InstanceIndex if self.target.conventions.instance_includes_base => self.instance_id(),
            BuiltIn::FrontFacing if self.state.emulation.faces_back => self.constant(ty, &[0]),
            BuiltIn::PointCoord
                if self.target.conventions.point_origin_lower_left != self.state.point_origin_lower_left =>
            {
                let (coordinate, one) = (self.load_system(builtin, ty), self.float(1.0));
                self.with_component(coordinate, ty, 1, |lowerer, t| {
                    lowerer.naga_binary(BinaryOperator::Subtract, one, t)
                })
            }
            BuiltIn::FragCoord if layout.origin_upper_left || layout.pixel_center_integer || has_own_depth => {
                self.converted_frag_coord()
            }
            _ => return Place::new(Base::Pointer(self.system_pointer(builtin, StorageClass::Input, ty)), ty),
        };
        Place::new(Base::Value(value), ty)
    }

    /// Whether the program has a stage before the rasterizer, and that does not write this.
    fn is_left_unwritten(&self, builtin: BuiltIn) -> bool {
        let last = self.program.stages.iter().find(|stage| stage.feeds_rasterizer);
        last.is_some_and(|stage| stage.builtin(BuiltinVariable::System(builtin), Storage::Out).is_none())
    }

    /// `gl_InstanceID`, which counts from 0.
    pub(super) fn instance_id(&mut self) -> Value {
        let instance = self.load_system(BuiltIn::InstanceIndex, Type::INT);
        if !self.target.conventions.instance_includes_base {
            return instance;
        }
        let base = self.load_system(BuiltIn::BaseInstance, Type::INT);
        self.naga_binary(BinaryOperator::Subtract, instance, base)
    }

    fn converted_frag_coord(&mut self) -> Value {
        let mut position = self.load_system(BuiltIn::FragCoord, Type::VEC4);
        if let Some(depth) = self.emulated_window_depth() {
            position = self.with_component(position, Type::VEC4, 2, |_, _| depth.0);
        }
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

    pub(super) fn load_system(&mut self, builtin: BuiltIn, ty: Type) -> Value {
        let pointer = self.system_pointer(builtin, StorageClass::Input, ty);
        self.load_pointer(pointer)
    }

    fn system_pointer(&mut self, builtin: BuiltIn, class: StorageClass, ty: Type) -> Value {
        let variable = self.resources.system_inputs.get(&builtin).copied().unwrap_or_else(|| {
            let is_discrete = self.module.stage == Stage::Fragment && self.types.has(ty, Contents::INTEGER);
            let naga_type = self.naga_type(ty);
            let qualifiers = if is_discrete { Qualifiers::FLAT } else { Qualifiers::empty() };
            self.system_variable(builtin, class, naga_type, qualifiers)
        });
        self.resources.system_inputs.insert(builtin, variable);
        self.leaf(Leaf::Global(variable))
    }
}

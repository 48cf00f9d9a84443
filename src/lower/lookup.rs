//! Finds the texture of a call, and evaluates its arguments.
//!
//! An array whose elements are emulated differently is declared element by element, since they may differ in type.
//! A run-time index into such an array becomes a `switch`.

use naga::{Statement, SwitchCase, SwitchValue};
use smallvec::SmallVec;

use super::builder::Leaf;
use super::opaque::{Access, Texture};
use super::place::{Index, Resource};
use super::stub::Typed;
use super::{Lowerer, Value};
use crate::emulation::SamplerEmulation;
use crate::glsl::builtins::TextureCall;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::types::{Contents, Type};
use crate::reflect::{Dimension, ScalarKind, TextureShape};

type Operand = (Value, Type);
type Arguments = SmallVec<[(Role, Operand); 6]>;

/// A call's texture and arguments, which are rewritten until SPIR-V can take them.
#[derive(Clone)]
pub(super) struct Lookup {
    pub resource: Box<Resource>,
    /// The slot of the variable's first element.
    pub slot: u32,
    pub texture: Texture,
    pub shape: TextureShape,
    pub sampling: SamplerEmulation,
    pub is_image: bool,
    /// A 1D texture that is a 2D one in this target.
    pub is_widened: bool,
    pub has_constant_offset: bool,
    arguments: Arguments,
}

impl Lookup {
    pub fn get(&self, role: Role) -> Option<Operand> {
        self.arguments.iter().find(|argument| argument.0 == role).map(|argument| argument.1)
    }

    pub fn coordinate(&self) -> Operand {
        self.get(Role::Coordinate).expect("every lookup has a coordinate")
    }

    pub fn take(&mut self, role: Role) -> Option<Operand> {
        let position = self.arguments.iter().position(|argument| argument.0 == role)?;
        Some(self.arguments.swap_remove(position).1)
    }

    pub fn set(&mut self, role: Role, operand: Operand) {
        self.take(role);
        self.arguments.push((role, operand));
    }

    pub fn without_arguments(&self) -> Self {
        Self { arguments: Arguments::new(), has_constant_offset: false, ..self.clone() }
    }
}

impl Lowerer<'_> {
    pub(super) fn texture(&mut self, call: &TextureCall, result: Type) -> Option<Value> {
        let place = self.place(call.texture);
        let resource = place.resource.expect("an opaque place has a resource");
        self.spend_on_offset(call, resource.global);
        let Some(len) = self.split_length(&resource) else {
            let mut lookup = self.lookup(call, resource, place.ty, None);
            self.evaluate_arguments(call, &mut lookup);
            return self.perform(call, lookup, result);
        };

        let index = self.flat_index(&resource, 0);
        let element = |lowerer: &mut Self, element: u32| {
            let resource = Box::new(Resource { indices: SmallVec::new(), ..*resource });
            lowerer.lookup(call, resource, place.ty, Some(element))
        };
        let mut first = element(self, if let Index::Constant(known) = index { known } else { 0 });
        self.evaluate_arguments(call, &mut first);
        let Index::Computed(selector, _) = index else { return self.perform(call, first, result) };

        let variable = (result != Type::Void).then(|| self.new_variable(result));
        let case = |number: u32| {
            let Lookup { ref arguments, has_constant_offset, .. } = first;
            let lookup = Lookup { arguments: arguments.clone(), has_constant_offset, ..element(self, number) };
            let body = self.block(|lowerer| {
                if let Some((value, variable)) = lowerer.perform(call, lookup, result).zip(variable) {
                    lowerer.store_pointer(variable, value);
                }
            });
            let value = if number + 1 == len { SwitchValue::Default } else { SwitchValue::I32(number as i32) };
            SwitchCase { value, body, fall_through: false }
        };
        let cases = (0..len).map(case).collect();
        self.facts.branches += len;
        self.push(Statement::Switch { selector, cases });
        variable.map(|variable| self.load_pointer(variable))
    }

    /// The number of elements, if the resource is in an array that is declared element by element.
    fn split_length(&self, resource: &Resource) -> Option<u32> {
        let (emulation, variable) = (&self.state.emulation, &self.stage.variables[resource.global]);
        let is_plain =
            emulation.samplers.is_empty() && emulation.images.is_empty() && emulation.buffer_images.is_empty();
        let is_sampled_image = self.samples_storage() && self.types.has(variable.ty, Contents::IMAGE);
        if resource.indices.is_empty() || is_plain && !is_sampled_image {
            return None;
        }
        let len: u32 = self.types.leaf_dimensions(variable.ty, resource.leaf).iter().product();
        let first = variable.bindings[resource.leaf];
        let is_alike = match self.target.conventions.loose_uniforms_in_block {
            true => emulation.treats_alike_on_vulkan(first..first + len),
            false => emulation.treats_alike(first..first + len),
        };
        (!is_alike || is_sampled_image).then_some(len)
    }

    fn lookup(&mut self, call: &TextureCall, resource: Box<Resource>, ty: Type, element: Option<u32>) -> Lookup {
        let (Type::Sampler(shape) | Type::Image(shape)) = ty else { unreachable!("the checker chose the overload") };
        let ty =
            if shape.multisampled && !self.target.features.multisampled_images { Type::Sampler(shape) } else { ty };
        let access = match call.operation {
            TextureOperation::Load => Access::Read,
            TextureOperation::Store => Access::Write,
            _ => Access::Either,
        };
        let slot = self.stage.variables[resource.global].bindings[resource.leaf] + element.unwrap_or(0);
        Lookup {
            texture: self.texture_variable(&resource, ty, access, element),
            resource,
            slot,
            shape,
            sampling: self.sampling(slot, shape),
            is_image: matches!(ty, Type::Image(_)),
            is_widened: shape.dimension == Dimension::D1 && !self.target.features.one_dimensional_textures,
            has_constant_offset: false,
            arguments: Arguments::new(),
        }
    }

    fn evaluate_arguments(&mut self, call: &TextureCall, lookup: &mut Lookup) {
        for &(role, argument) in &call.arguments {
            let constant = self.module.scalar(argument).filter(|_| role == Role::Offset);
            lookup.has_constant_offset |= constant.is_some();
            let pair = Type::Vector(ScalarKind::Int, 2);
            let operand = match constant {
                Some(offset) if lookup.is_widened => (self.constant(pair, &[offset, 0]), pair),
                _ => self.operand(argument),
            };
            lookup.arguments.push((role, operand));
        }
    }

    /// Loads the sampler or image. A stub that wants its pointer must be called next.
    pub(super) fn load_texture(&mut self, lookup: &Lookup) -> Typed {
        let variable = self.leaf(Leaf::Global(lookup.texture.variable));
        let pointer = lookup.resource.indices.iter().fold(variable, |array, &index| self.access(array, index));
        (self.load_pointer(pointer), lookup.texture.placeholder)
    }
}

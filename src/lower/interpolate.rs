//! `interpolateAtCentroid`, `interpolateAtSample` and `interpolateAtOffset`.

use spirv::{Capability, GlslStd450Op};

use super::place::{Base, Place};
use super::stub::{FirstOperand, Stub};
use super::{Lowerer, Value};
use crate::arena::Id;
use crate::glsl::builtins::BuiltinFunction as F;
use crate::glsl::tree::{Expression, ExpressionKind, Module};
use crate::glsl::types::Type;
use crate::link::EsslForm;
use crate::reflect::ScalarKind;

/// Where in the pixel an input is read.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    instruction: GlslStd450Op,
    /// The sample or the offset.
    position: Option<(Value, Type)>,
}

/// The first argument of each call.
pub(super) fn interpolants(module: &Module) -> impl Iterator<Item = Id<Expression>> {
    module.expressions.iter().filter_map(|(_, expression)| match expression.kind {
        ExpressionKind::Builtin(F::InterpolateAtCentroid | F::InterpolateAtSample | F::InterpolateAtOffset, list) => {
            Some(module.arguments[list][0])
        }
        _ => None,
    })
}

pub(super) fn interpolates_block(module: &Module) -> bool {
    interpolants(module).any(|input| match module.expressions[module.root(input)].kind {
        ExpressionKind::Global(id) => module.block_name(&module.globals[id]).is_some(),
        _ => false,
    })
}

impl Lowerer<'_> {
    pub(super) fn interpolate(&mut self, instruction: GlslStd450Op, arguments: &[Id<Expression>]) -> Value {
        let position = arguments.get(1).map(|&argument| self.operand(argument));
        self.interpolate_part(arguments[0], Spot { instruction, position })
    }

    /// ESSL interpolates only whole vectors, and a split input has no pointer. Their parts are taken from the result.
    fn interpolate_part(&mut self, part: Id<Expression>, spot: Spot) -> Value {
        let expressions = &self.module.expressions;
        let global = match expressions[self.module.root(part)].kind {
            ExpressionKind::Global(id) => Some(id),
            _ => None,
        };
        let slot = global.and_then(|id| Some((id, self.slot(id)?)));
        let packed = global.filter(|id| self.stage.packed_inputs.globals.contains(id));
        let split = slot.filter(|&(id, slot)| self.form(id, slot) == EsslForm::Split);
        match (expressions[part].kind, split) {
            (
                ExpressionKind::Swizzle(base, _) | ExpressionKind::Index(base, _) | ExpressionKind::Member(base, _),
                _,
            ) if split.is_some()
                || packed.is_some()
                || expressions[base].ty.kind().is_some() && !expressions[base].ty.is_matrix() =>
            {
                let whole = Place::new(Base::Value(self.interpolate_part(base, spot)), expressions[base].ty);
                let part = self.step_into(whole, part);
                self.load(&part)
            }
            (_, Some((id, slot))) => self.join_split_input(id, slot, Some(spot)),
            _ => {
                if let Some(id) = packed {
                    return self.packed_input_at(id, spot);
                }
                let place = self.place(part);
                match place.base {
                    Base::Pointer(pointer) if slot.is_some() => self.read_at(pointer, place.ty, spot),
                    _ => self.load(&place),
                }
            }
        }
    }

    pub(super) fn read_at(&mut self, pointer: Value, ty: Type, spot: Spot) -> Value {
        if ty.kind() != Some(ScalarKind::Float) {
            return self.load_pointer(pointer);
        }
        if ty.is_matrix() {
            let column = |index| {
                let column = self.part(pointer, index);
                self.read_at(column, self.types.part(ty, index), spot)
            };
            let columns = (0..ty.columns().into()).map(column).collect();
            return self.compose(ty, columns);
        }
        self.patch.require(Capability::InterpolationFunction);
        let operands: Vec<_> = [(self.load_pointer(pointer), ty)].into_iter().chain(spot.position).collect();
        self.instruction(Stub::extended(spot.instruction).taking(FirstOperand::Pointer), ty, &operands)
    }
}

//! Doubles and 64-bit integers, from 32-bit words.
//!
//! As a value, such a number is a `uvec2` with the low word first, a vector is an array of those, and a matrix is an
//! array of its columns. Arithmetic is a call of one of the [routines](crate::glsl::routines) for each component.

mod convert;
mod matrix;
mod narrowed;
mod subgroup;

use naga::Expression as Naga;
use smallvec::SmallVec;

pub(super) use self::narrowed::Narrowed;

use super::{Lowerer, Value};
use crate::glsl::builtins::BuiltinFunction as F;
use crate::glsl::operator::{BinaryOperator as B, UnaryOperator};
use crate::glsl::routines::Routine;
use crate::glsl::types::Type;
use crate::reflect::ScalarKind::{Bool, Double, Int, Int64, Uint, Uint64};

type Operand = (Value, Type);

/// A 64-bit scalar as its words.
fn words((value, _): Operand) -> Operand {
    (value, Type::WORD_PAIR)
}

impl Lowerer<'_> {
    /// None if there is no such overload.
    fn try_routine(&mut self, routine: Routine, operands: &[Operand]) -> Option<Value> {
        let types: SmallVec<[Type; 3]> = operands.iter().map(|operand| operand.1).collect();
        let unsigned = |&ty: &Type| if ty == Type::Scalar(Int64) { Type::Scalar(Uint64) } else { ty };
        let for_unsigned =
            || self.module.routine(routine, &SmallVec::<[Type; 3]>::from_iter(types.iter().map(unsigned)));
        let function = self.module.routine(routine, &types).or_else(for_unsigned)?;
        self.plain_call(function, operands.iter().map(|operand| operand.0).collect())
    }

    fn routine(&mut self, routine: Routine, operands: &[Operand]) -> Value {
        self.try_routine(routine, operands).expect("each operation that the checker allows has a routine")
    }

    /// A column or a component, without making a whole that is only taken apart.
    pub(super) fn wide_part(&mut self, (whole, ty): Operand, index: u32) -> Operand {
        let value = match &self.builder.function.expressions[whole] {
            Naga::Compose { components, .. } if ty.is_wide() => components[index as usize],
            _ => self.part(whole, index),
        };
        (value, self.types.part(ty, index))
    }

    /// Applies an operation on scalars to each component of its operands. A scalar pairs with all.
    fn map_components(
        &mut self,
        result: Type,
        operands: &[Operand],
        operation: &impl Fn(&mut Self, &[Operand]) -> Value,
    ) -> Value {
        if result.is_scalar() {
            return operation(self, operands);
        }
        let mut parts = Vec::new();
        for index in 0..self.types.part_count(result).unwrap_or(0) {
            let part = |&whole: &Operand| if whole.1.is_scalar() { whole } else { self.wide_part(whole, index) };
            let operands: SmallVec<[Operand; 3]> = operands.iter().map(part).collect();
            parts.push(self.map_components(self.types.part(result, index), &operands, operation));
        }
        self.compose(result, parts)
    }

    fn map_routine(&mut self, routine: Routine, result: Type, operands: &[Operand]) -> Value {
        self.map_components(result, operands, &|lowerer, scalars| lowerer.routine(routine, scalars))
    }

    pub(super) fn wide_unary(&mut self, operator: UnaryOperator, operand: Operand) -> Value {
        self.map_components(operand.1, &[operand], &|lowerer, scalars| match operator {
            UnaryOperator::Negate => lowerer.routine(Routine::Named("negate"), scalars),
            _ => lowerer.unary(operator, scalars[0].0, Type::WORD_PAIR),
        })
    }

    pub(super) fn wide_by_component(&mut self, operator: B, left: Operand, mut right: Operand) -> Value {
        if left.1.is_matrix() || right.1.is_matrix() {
            return self.wide_by_column(operator, left, right);
        }
        if matches!(operator, B::ShiftLeft | B::ShiftRight) {
            right = (self.convert(right.0, right.1, Uint), right.1.with_kind(Uint));
            if !left.1.is_wide() {
                return self.by_component(operator, left, right);
            }
        }
        let compares =
            matches!(operator, B::Less | B::LessEqual | B::Greater | B::GreaterEqual | B::Equal | B::NotEqual);
        let shape = if left.1.is_scalar() { right.1 } else { left.1 };
        let result = if compares { shape.with_kind(Bool) } else { shape };
        self.map_components(result, &[left, right], &|lowerer, pair| lowerer.wide_binary(operator, pair[0], pair[1]))
    }

    /// On two scalars.
    fn wide_binary(&mut self, operator: B, left: Operand, right: Operand) -> Value {
        let name = match operator {
            B::Add => "add",
            B::Subtract => "subtract",
            B::Multiply => "multiply",
            B::Divide => "divide",
            B::Remainder => "remainder",
            B::ShiftLeft => "shiftLeft",
            B::ShiftRight => "shiftRight",
            B::Less => "less",
            B::LessEqual => "atMost",
            B::Greater => return self.wide_binary(B::Less, right, left),
            B::GreaterEqual => return self.wide_binary(B::LessEqual, right, left),
            B::Equal if left.1.kind() == Some(Double) => "equals",
            B::NotEqual if left.1.kind() == Some(Double) => {
                let are_equal = self.wide_binary(B::Equal, left, right);
                return self.not(are_equal);
            }
            _ => return self.binary(operator, words(left), words(right)),
        };
        self.routine(Routine::Named(name), &[left, right])
    }

    pub(super) fn wide_builtin(&mut self, function: F, result: Type, operands: &[Operand]) -> Value {
        match (function, operands) {
            (F::Bitcast, &[operand]) => self.wide_bitcast(operand, result),
            (F::Compare(operator), &[left, right]) => self.wide_by_component(operator, left, right),
            (F::MatrixCompMult, &[left, right]) => self.wide_by_column(B::Multiply, left, right),
            (F::OuterProduct, &[column, row]) => self.wide_outer_product(column, row, result),
            (F::Transpose, &[matrix]) => self.wide_transpose(matrix, result),
            (F::Select, _) => self.map_components(result, operands, &|lowerer, scalars| {
                lowerer.select(scalars[2].0, scalars[1].0, scalars[0].0)
            }),
            _ => {
                let whole = self.try_routine(Routine::For(function), operands);
                whole.unwrap_or_else(|| self.map_routine(Routine::For(function), result, operands))
            }
        }
    }

    /// `modf` or `frexp`: the result, and what goes to the second argument.
    pub(super) fn wide_split(&mut self, function: F, operand: Operand) -> [Value; 2] {
        let ty = operand.1;
        let parts = match function {
            F::Modf => [(Routine::Named("modfFraction"), ty), (Routine::For(F::Trunc), ty)],
            _ => [(Routine::Named("frexpFraction"), ty), (Routine::Named("frexpExponent"), ty.with_kind(Int))],
        };
        parts.map(|(routine, result)| self.map_routine(routine, result, &[operand]))
    }

    /// The low and the high word of `umulExtended`, without that function. None in a module without the routines.
    pub(super) fn product_of_halves(&mut self, left: Operand, right: Operand) -> Option<Value> {
        self.try_routine(Routine::Named("productOfHalves"), &[left, right])
    }
}

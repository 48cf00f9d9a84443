//! Conversions from, to and between 64-bit numbers.

use super::{Operand, words};
use crate::glsl::operator::BinaryOperator;
use crate::glsl::routines::Routine;
use crate::glsl::types::Type;
use crate::lower::formula::{Operations, Term, join};
use crate::lower::{Lowerer, Value};
use crate::reflect::ScalarKind::{self, Bool, Double, Float, Int, Int64, Uint, Uint64};

impl Lowerer<'_> {
    /// Converts each component of a scalar, a vector or a matrix.
    pub(in crate::lower) fn wide_conversion(&mut self, operand: Operand, to: ScalarKind) -> Value {
        if operand.1.kind() == Some(to) {
            return operand.0;
        }
        let convert = |lowerer: &mut Self, scalars: &[Operand]| lowerer.converted_scalar(scalars[0], to);
        self.map_components(operand.1.with_kind(to), &[operand], &convert)
    }

    fn converted_scalar(&mut self, operand: Operand, to: ScalarKind) -> Value {
        let scalar = Term::from(operand);
        match (scalar.kind(), to) {
            (_, Bool) => {
                let zero = (self.zero(operand.1), operand.1);
                self.wide_binary(BinaryOperator::NotEqual, operand, zero)
            }
            (Bool, _) => {
                let [zero, one] = [0, 1].map(|value| self.small(Type::Scalar(to), value));
                self.select(operand.0, one, zero)
            }
            (Int, Int64 | Uint64) => self.term(join([scalar.into(), scalar >> 31]).to(Uint)).0,
            (Uint, Int64 | Uint64) => self.term(join([scalar.into(), 0u32.into()])).0,

            (_, Double) => self.routine(Routine::Named("toDouble"), &[operand]),
            (_, Float) => self.routine(Routine::Named("toFloat"), &[operand]),
            (Float | Double, _) => {
                let integer = (self.routine(Routine::Named("toInteger"), &[operand]), Type::Scalar(Uint64));
                self.converted_scalar(integer, to)
            }
            (_, Int | Uint) => self.term(Term::from(words(operand)).lane(0).to(to)).0,
            _ => operand.0,
        }
    }

    /// The same bits as another type. Only an `ivec2` differs from a 64-bit scalar.
    pub(super) fn wide_bitcast(&mut self, (value, ty): Operand, result: Type) -> Value {
        match (ty.kind(), result.kind()) {
            (Some(Int), _) => self.convert(value, ty, Uint),
            (_, Some(Int)) => self.convert(value, Type::WORD_PAIR, Int),
            _ => value,
        }
    }
}

//! Unary and binary operators.

use naga::{BinaryOperator as Naga, Expression, MathFunction, RelationalFunction};
use spirv::Op;

use super::stub::Stub;
use super::{Lowerer, Value};
use crate::glsl::fold;
use crate::glsl::operator::{BinaryOperator, UnaryOperator};
use crate::glsl::types::Type;
use crate::reflect::ScalarKind;

type Operand = (Value, Type);

impl Lowerer<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, expr: Value, ty: Type) -> Value {
        let op = match operator {
            UnaryOperator::Plus => return expr,
            _ if ty.is_wide() => return self.wide_unary(operator, (expr, ty)),
            UnaryOperator::Negate if ty.is_matrix() => {
                let minus_one = self.float(-1.0);
                return self.naga_binary(Naga::Multiply, expr, minus_one);
            }
            UnaryOperator::Negate if ty.kind() == Some(ScalarKind::Uint) => {
                let zero = self.zero(ty);
                return self.naga_binary(Naga::Subtract, zero, expr);
            }
            UnaryOperator::Negate => naga::UnaryOperator::Negate,
            UnaryOperator::Not => naga::UnaryOperator::LogicalNot,
            UnaryOperator::Complement => naga::UnaryOperator::BitwiseNot,
        };
        self.add(Expression::Unary { op, expr })
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, left: Operand, right: Operand) -> Value {
        let is_float = left.1.kind() == Some(ScalarKind::Float);
        match operator {
            BinaryOperator::Equal | BinaryOperator::NotEqual => {
                self.whole_comparison(operator, left.0, right.0, left.1)
            }
            BinaryOperator::Multiply if left.1.is_wide() && fold::is_linear_product(left.1, right.1) => {
                self.wide_product(left, right)
            }
            BinaryOperator::Multiply if fold::is_linear_product(left.1, right.1) || is_float && left.1 != right.1 => {
                self.linear_product(left, right)
            }
            _ => self.by_component(operator, left, right),
        }
    }

    fn linear_product(&mut self, mut left: Operand, right: Operand) -> Value {
        let is_transpose = |(value, _): Operand| {
            matches!(self.builder.function.expressions[value], Expression::Math { fun: MathFunction::Transpose, .. })
        };
        if self.target.workarounds.transposed_factor_through_variable
            && left.1 != right.1
            && is_transpose(left)
            && is_transpose(right)
        {
            left.0 = self.through_variable(left);
        }
        self.naga_binary(Naga::Multiply, left.0, right.0)
    }

    /// Applies an operator to each pair of components. A scalar pairs with all.
    pub(super) fn by_component(&mut self, operator: BinaryOperator, left: Operand, right: Operand) -> Value {
        use BinaryOperator as B;
        if left.1.is_wide() || right.1.is_wide() {
            return self.wide_by_component(operator, left, right);
        }
        if left.1.is_matrix() || right.1.is_matrix() {
            return self.by_column(operator, left, right);
        }
        let size = left.1.rows().max(right.1.rows());
        let (left, right) = (self.widened(left, size), self.widened(right, size));
        let kind = left.1.kind().expect("only numbers have components");
        let mut exactly = |op, result| self.instruction(Stub::new(op), result, &[left, right]);
        // naga's own forms of these are guarded, refuse some constants, or mean something else.
        let op = match (operator, kind) {
            (B::ShiftLeft, _) => return exactly(Op::ShiftLeftLogical, left.1),
            (B::ShiftRight, ScalarKind::Int) => return exactly(Op::ShiftRightArithmetic, left.1),
            (B::ShiftRight, _) => return exactly(Op::ShiftRightLogical, left.1),
            (B::Remainder, ScalarKind::Int) => return exactly(Op::SRem, left.1),
            (B::Remainder, _) => return exactly(Op::UMod, left.1),
            (B::Divide, ScalarKind::Int) => return exactly(Op::SDiv, left.1),
            (B::Divide, ScalarKind::Uint) => return exactly(Op::UDiv, left.1),
            (B::NotEqual, ScalarKind::Float) => {
                return exactly(Op::FUnordNotEqual, left.1.with_kind(ScalarKind::Bool));
            }
            (B::Add, _) => Naga::Add,
            (B::Subtract, _) => Naga::Subtract,
            (B::Multiply, _) => Naga::Multiply,
            (B::Divide, _) => Naga::Divide,
            (B::BitAnd, _) => Naga::And,
            (B::BitOr, _) => Naga::InclusiveOr,
            (B::BitXor, _) => Naga::ExclusiveOr,
            (B::Less, _) => Naga::Less,
            (B::LessEqual, _) => Naga::LessEqual,
            (B::Greater, _) => Naga::Greater,
            (B::GreaterEqual, _) => Naga::GreaterEqual,
            (B::Equal, _) => Naga::Equal,
            (B::NotEqual | B::Xor, _) => Naga::NotEqual,
            (B::And, _) => Naga::LogicalAnd,
            (B::Or, _) => Naga::LogicalOr,
        };
        self.naga_binary(op, left.0, right.0)
    }

    fn by_column(&mut self, operator: BinaryOperator, left: Operand, right: Operand) -> Value {
        let ty = if left.1.is_matrix() { left.1 } else { right.1 };
        let column = |index: u32| {
            let [left, right] = [left, right].map(|(value, ty)| match self.types.element(ty) {
                Some(column) => (self.part(value, index), column),
                None => (value, ty),
            });
            self.by_component(operator, left, right)
        };
        let columns = (0..ty.columns().into()).map(column).collect();
        self.compose(ty, columns)
    }

    /// `==` or `!=`, which give one `bool` for any type.
    fn whole_comparison(&mut self, operator: BinaryOperator, left: Value, right: Value, ty: Type) -> Value {
        let (every, joining) = match operator {
            BinaryOperator::Equal => (RelationalFunction::All, Naga::LogicalAnd),
            _ => (RelationalFunction::Any, Naga::LogicalOr),
        };
        if matches!(ty, Type::Scalar(_) | Type::Vector(..)) {
            let argument = self.by_component(operator, (left, ty), (right, ty));
            return if ty.is_scalar() { argument } else { self.add(Expression::Relational { fun: every, argument }) };
        }
        if self.is_long_array(ty) {
            return self.compare_long_arrays(operator, [left, right], ty);
        }
        let mut so_far = None;
        for index in self.whole_parts(ty) {
            let (left, right) = (self.part(left, index), self.part(right, index));
            let part = self.whole_comparison(operator, left, right, self.types.part(ty, index));
            so_far = Some(so_far.map_or(part, |so_far| self.naga_binary(joining, so_far, part)));
        }
        so_far.expect("no type is empty")
    }
}

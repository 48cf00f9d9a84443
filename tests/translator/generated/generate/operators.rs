//! Operators and built-in functions, on operands for which their results are defined.

use super::Generator;
use crate::tree::{Binary, Builtin, Expression, Operation};
use crate::types::{BOOL, FLOAT, INT, Scalar, Type};

fn float(value: f32) -> Expression {
    Expression::literal(&FLOAT, value.to_bits())
}

fn integer(scalar: Scalar, value: i32) -> Expression {
    Expression::literal(&Type::Vector(scalar, 1), value.cast_unsigned())
}

impl Generator {
    pub(super) fn arithmetic(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let (scalar, is_builtin) = (ty.scalar()?, self.one_in(3));
        Some(match *ty {
            Type::Vector(Scalar::Bool, 1) => self.logic(depth),
            Type::Vector(Scalar::Bool, size) => self.bool_vector(size, depth),
            Type::Vector(Scalar::Float, size) if is_builtin => self.float_builtin(size, depth),
            Type::Vector(_, size) if is_builtin => self.integer_builtin(scalar, size, depth),
            Type::Matrix { columns, rows } if is_builtin => self.matrix_builtin(columns, rows, depth),
            _ => self.operator(ty, scalar, depth),
        })
    }

    fn builtin(&mut self, ty: &Type, function: Builtin, parameters: &[&Type], depth: u32) -> Expression {
        let arguments: Vec<_> = parameters.iter().map(|parameter| self.expression(parameter, depth)).collect();
        Expression::new(ty, Operation::Builtin(function), arguments)
    }

    fn binary(&mut self, ty: &Type, operator: Binary, [left, right]: [&Type; 2], depth: u32) -> Expression {
        let left = self.expression(left, depth);
        let right = self.right_of(&left, |this| this.expression(right, depth));
        Expression::new(ty, Operation::Binary(operator), [left, right])
    }

    fn operator(&mut self, ty: &Type, scalar: Scalar, depth: u32) -> Expression {
        let inner = self.random.usize(2..=3);
        let inner_vector = Type::Vector(Scalar::Float, inner);
        match (self.random.u32(..12), ty) {
            (0, _) => self.expression(ty, depth).inside(Operation::Negate),
            (1, _) if scalar != Scalar::Float => self.expression(ty, depth).inside(Operation::Invert),
            (2, _) => {
                let operator = self.pick(&[Binary::Subtract, Binary::Multiply]);
                self.binary(ty, operator, [&Type::Vector(scalar, 1), ty], depth)
            }
            (3, _) if scalar != Scalar::Float => {
                let left = self.expression(ty, depth).with(Binary::And, integer(scalar, i32::MAX));
                let right = self.right_of(&left, |this| this.divisor(ty, scalar, depth));
                left.with(Binary::Remainder, right)
            }
            (3 | 4, &Type::Vector(Scalar::Float, rows @ 2..)) => {
                self.binary(ty, Binary::Multiply, [&Type::Matrix { columns: inner, rows }, &inner_vector], depth)
            }
            (5, &Type::Vector(Scalar::Float, columns @ 2..)) => {
                self.binary(ty, Binary::Multiply, [&inner_vector, &Type::Matrix { columns, rows: inner }], depth)
            }
            (3 | 4, &Type::Matrix { columns, rows }) => {
                let sides = [&Type::Matrix { columns: inner, rows }, &Type::Matrix { columns, rows: inner }];
                self.binary(ty, Binary::Multiply, sides, depth)
            }
            _ => {
                let left = self.expression(ty, depth);
                let (operator, right) = self.right_of(&left, |this| this.operator_and_right_side(ty, depth));
                left.with(operator, right)
            }
        }
    }

    fn divisor(&mut self, ty: &Type, scalar: Scalar, depth: u32) -> Expression {
        self.expression(ty, depth).with(Binary::And, integer(scalar, 15)).with(Binary::Add, integer(scalar, 2))
    }

    /// What can follow any `ty`, in a binary expression or a compound assignment, and give a `ty`.
    pub(super) fn operator_and_right_side(&mut self, ty: &Type, depth: u32) -> (Binary, Expression) {
        use Binary::{Add, And, Divide, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor};
        let scalar = ty.scalar().expect("a number");
        let right = if self.one_in(4) { Type::Vector(scalar, 1) } else { ty.clone() };
        let operator = match scalar {
            Scalar::Float => self.pick(&[Add, Add, Add, Subtract, Subtract, Multiply, Multiply, Divide]),
            _ => {
                self.pick(&[Add, Add, Subtract, Multiply, Xor, Xor, And, Or, Divide, Remainder, ShiftLeft, ShiftRight])
            }
        };
        match (operator, scalar, &right) {
            (Divide, Scalar::Float, _) => (Divide, float(self.pick(&[2.0, -2.0, 0.5]))),
            (Divide | Remainder, Scalar::Uint, _) | (Divide, ..) => (operator, self.divisor(&right, scalar, depth)),
            (Remainder, ..) => (Divide, self.divisor(&right, scalar, depth).inside(Operation::Negate)),
            (ShiftLeft | ShiftRight, ..) => {
                let (scalar, mask) = (self.pick(&[Scalar::Int, Scalar::Uint]), self.pick(&[3, 7, 31]));
                let count = self.expression(&Type::Vector(scalar, right.words()), depth);
                (operator, count.with(And, integer(scalar, mask)))
            }
            (Multiply, _, &Type::Matrix { columns, .. }) => {
                (Multiply, self.expression(&Type::Matrix { columns, rows: columns }, depth))
            }
            (Multiply, Scalar::Float, &Type::Vector(_, rows @ 2..)) if self.one_in(3) => {
                (Multiply, self.expression(&Type::Matrix { columns: rows, rows }, depth))
            }
            _ => (operator, self.converted(&right, depth)),
        }
    }

    fn number_scalar(&mut self) -> Scalar {
        self.pick(&[Scalar::Int, Scalar::Uint, Scalar::Float])
    }

    pub(super) fn comparison(&mut self, depth: u32) -> Expression {
        let ty = Type::Vector(self.number_scalar(), 1);
        let operator = self.pick(&[Binary::Less, Binary::LessEqual, Binary::Greater, Binary::GreaterEqual]);
        self.binary(&BOOL, operator, [&ty, &ty], depth)
    }

    fn logic(&mut self, depth: u32) -> Expression {
        match self.random.u32(..12) {
            0..3 => self.comparison(depth),
            3..5 => {
                let (ty, operator) = (self.any_part(), self.pick(&[Binary::Equal, Binary::NotEqual]));
                self.binary(&BOOL, operator, [&ty, &ty], depth)
            }
            5 => self.expression(&BOOL, depth).inside(Operation::Invert),
            6 => self.binary(&BOOL, Binary::LogicalXor, [&BOOL, &BOOL], depth),
            7 => {
                let (function, size) = (self.pick(&[Builtin::Any, Builtin::All]), self.random.usize(2..=4));
                self.builtin(&BOOL, function, &[&Type::Vector(Scalar::Bool, size)], depth)
            }
            _ => {
                let operation = self.pick(&[Operation::LogicalAnd, Operation::LogicalOr]);
                let left = self.expression(&BOOL, depth);
                let right = if self.is_constant || self.random.bool() {
                    self.expression(&BOOL, depth)
                } else {
                    self.sequence(&BOOL, depth)
                };
                Expression::new(&BOOL, operation, [left, right])
            }
        }
    }

    fn bool_vector(&mut self, size: usize, depth: u32) -> Expression {
        use Builtin::{Equal, GreaterThanEqual, LessThan, Mix, Not, NotEqual};
        let (ty, numbers) = (&Type::Vector(Scalar::Bool, size), &Type::Vector(self.number_scalar(), size));
        match self.pick(&[Equal, GreaterThanEqual, LessThan, Mix, Not, NotEqual]) {
            Mix => self.builtin(ty, Mix, &[ty, ty, ty], depth),
            Not => self.builtin(ty, Not, &[ty], depth),
            NotEqual => self.builtin(ty, NotEqual, &[ty, ty], depth),
            relation => self.builtin(ty, relation, &[numbers, numbers], depth),
        }
    }

    /// The functions that integers and floats both have.
    fn common_builtin(&mut self, scalar: Scalar, size: usize, depth: u32) -> Expression {
        let ty = &Type::Vector(scalar, size);
        match self.pick(&[Builtin::Min, Builtin::Max, Builtin::Clamp, Builtin::Mix, Builtin::Abs, Builtin::Sign]) {
            Builtin::Clamp => {
                let [low, high] = match scalar {
                    Scalar::Float => [float(-3.0), float(4.0)],
                    Scalar::Int => [integer(scalar, -7), integer(scalar, 1000)],
                    _ => [integer(scalar, 2), integer(scalar, -1000)],
                };
                Expression::new(ty, Operation::Builtin(Builtin::Clamp), [self.expression(ty, depth), low, high])
            }
            function @ (Builtin::Abs | Builtin::Sign) if scalar != Scalar::Uint => {
                self.builtin(ty, function, &[ty], depth)
            }
            function @ (Builtin::Min | Builtin::Max) => {
                let second = Type::Vector(scalar, self.pick(&[1, size]));
                self.builtin(ty, function, &[ty, &second], depth)
            }
            _ => self.builtin(ty, Builtin::Mix, &[ty, ty, &Type::Vector(Scalar::Bool, size)], depth),
        }
    }

    fn integer_builtin(&mut self, scalar: Scalar, size: usize, depth: u32) -> Expression {
        let ty = &Type::Vector(scalar, size);
        match self.random.u32(..8) {
            0 => self.builtin(ty, Builtin::BitfieldReverse, &[ty], depth),
            1 => {
                let (function, values) = self.pick(&[(Builtin::BitfieldExtract, 1), (Builtin::BitfieldInsert, 2)]);
                let mut arguments: Vec<_> = (0..values).map(|_| self.expression(ty, depth)).collect();
                arguments.extend(
                    [15, 17].map(|mask| self.expression(&INT, depth).with(Binary::And, integer(Scalar::Int, mask))),
                );
                Expression::new(ty, Operation::Builtin(function), arguments)
            }
            2 | 3 if scalar == Scalar::Int => {
                let function = self.pick(&[Builtin::BitCount, Builtin::FindLSB, Builtin::FindMSB]);
                let operand = Type::Vector(self.pick(&[Scalar::Int, Scalar::Uint]), size);
                self.builtin(ty, function, &[&operand], depth)
            }
            _ => self.common_builtin(scalar, size, depth),
        }
    }

    fn float_builtin(&mut self, size: usize, depth: u32) -> Expression {
        use Builtin::{Ceil, Cross, Dot, Floor, Fma, Fract, Mix, Mod, RoundEven, Step, Trunc};
        let ty = &Type::Vector(Scalar::Float, size);
        let other = &Type::Vector(Scalar::Float, self.random.usize(1..=4));
        match self.random.u32(..12) {
            0 | 1 => {
                let function = self.pick(&[Ceil, Floor, Fract, RoundEven, Trunc]);
                self.expression(ty, depth).with(Binary::Multiply, float(0.5)).inside(Operation::Builtin(function))
            }
            2 => Expression::new(ty, Operation::Builtin(Mod), [self.expression(ty, depth), float(4.0)]),
            3 => self.builtin(ty, Fma, &[ty, ty, ty], depth),
            4 => self.builtin(ty, Step, &[if other.words() == 1 { other } else { ty }, ty], depth),
            5 => {
                let arguments = vec![self.expression(ty, depth), self.expression(ty, depth), float(0.25)];
                Expression::new(ty, Operation::Builtin(Mix), arguments)
            }
            6 | 7 if size == 1 => self.builtin(ty, Dot, &[other, other], depth),
            6 | 7 if size == 3 => self.builtin(ty, Cross, &[ty, ty], depth),
            _ => self.common_builtin(Scalar::Float, size, depth),
        }
    }

    fn matrix_builtin(&mut self, columns: usize, rows: usize, depth: u32) -> Expression {
        let ty = &Type::Matrix { columns, rows };
        let [column, row] = &[rows, columns].map(|size| Type::Vector(Scalar::Float, size));
        match self.random.u32(..3) {
            0 => self.builtin(ty, Builtin::Transpose, &[&Type::Matrix { columns: rows, rows: columns }], depth),
            1 => self.builtin(ty, Builtin::OuterProduct, &[column, row], depth),
            _ => self.builtin(ty, Builtin::MatrixCompMult, &[ty, ty], depth),
        }
    }
}

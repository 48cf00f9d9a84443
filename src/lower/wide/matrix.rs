//! Arithmetic on matrices of doubles. It runs in loops, since a driver inlines a routine wherever it is called.

use super::Operand;
use crate::glsl::builtins::BuiltinFunction;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::routines::Routine;
use crate::glsl::types::Type;
use crate::lower::formula::Term;
use crate::lower::place::Index;
use crate::lower::{Lowerer, Value};
use crate::reflect::ScalarKind::Double;

/// An operand whose columns or components a loop can pick. A scalar stands for each of them.
#[derive(Clone, Copy)]
enum Indexable {
    Scalar(Operand),
    Variable(Value, Type),
}

impl Lowerer<'_> {
    fn indexable(&mut self, operand: Operand) -> Indexable {
        if operand.1.is_scalar() {
            Indexable::Scalar(operand)
        } else {
            Indexable::Variable(self.variable_with(operand), operand.1)
        }
    }

    fn pick(&mut self, from: Indexable, index: Index) -> Operand {
        match from {
            Indexable::Scalar(scalar) => scalar,
            Indexable::Variable(variable, ty) => {
                let pointer = self.access(variable, index);
                (self.load_pointer(pointer), self.types.part(ty, 0))
            }
        }
    }

    /// Mesa unrolls any loop whose bare counter indexes a whole array, so the counter is masked.
    fn for_each_rolled(&mut self, ty: Type, visit: impl FnOnce(&mut Self, Index)) {
        self.count_to(self.types.part_count(ty).unwrap_or(0), |lowerer, counter| {
            let index = lowerer.term(Term(counter, Type::INT) & 3);
            visit(lowerer, Index::Computed(index.0, Type::INT));
        });
    }

    /// A matrix or a vector from its part at each index.
    fn tabulate(&mut self, ty: Type, part: impl FnOnce(&mut Self, Index) -> Value) -> Value {
        let result = self.new_variable(ty);
        self.for_each_rolled(ty, |lowerer, index| {
            let (value, pointer) = (part(lowerer, index), lowerer.access(result, index));
            lowerer.store_pointer(pointer, value);
        });
        self.load_pointer(result)
    }

    pub(super) fn wide_by_column(&mut self, operator: BinaryOperator, left: Operand, right: Operand) -> Value {
        let ty = if left.1.is_matrix() { left.1 } else { right.1 };
        let operands = [left, right].map(|operand| self.indexable(operand));
        self.tabulate(ty, |lowerer, index| {
            let [left, right] = operands.map(|operand| lowerer.pick(operand, index));
            lowerer.wide_by_component(operator, left, right)
        })
    }

    /// The product of linear algebra.
    pub(in crate::lower) fn wide_product(&mut self, left: Operand, right: Operand) -> Value {
        let (rows, columns) = (left.1.rows(), right.1.columns());
        if !left.1.is_matrix() {
            let matrix = self.indexable(right);
            return self.tabulate(Type::Vector(Double, columns), |lowerer, index| {
                let column = lowerer.pick(matrix, index);
                lowerer.routine(Routine::For(BuiltinFunction::Dot), &[left, column])
            });
        }
        let matrix = self.indexable(left);
        if !right.1.is_matrix() {
            return self.weighted_columns(matrix, rows, right);
        }
        let weights = self.indexable(right);
        self.tabulate(Type::Matrix { scalar: Double, columns, rows }, |lowerer, index| {
            let column = lowerer.pick(weights, index);
            lowerer.weighted_columns(matrix, rows, column)
        })
    }

    /// A matrix times a vector.
    fn weighted_columns(&mut self, matrix: Indexable, rows: u8, vector: Operand) -> Value {
        let (ty, weights) = (Type::Vector(Double, rows), self.indexable(vector));
        // Adding to a negative zero changes nothing, not even another.
        let nothing = self.filled(ty, (-0f64).to_bits());
        let sum = self.variable_with((nothing, ty));
        self.for_each_rolled(vector.1, |lowerer, index| {
            let [column, weight] = [matrix, weights].map(|operand| lowerer.pick(operand, index));
            let weighted = lowerer.wide_by_component(BinaryOperator::Multiply, column, weight);
            let so_far = lowerer.load_pointer(sum);
            let next = lowerer.wide_by_component(BinaryOperator::Add, (so_far, ty), (weighted, ty));
            lowerer.store_pointer(sum, next);
        });
        self.load_pointer(sum)
    }

    pub(super) fn wide_outer_product(&mut self, column: Operand, row: Operand, result: Type) -> Value {
        let row = self.indexable(row);
        self.tabulate(result, |lowerer, index| {
            let weight = lowerer.pick(row, index);
            lowerer.wide_by_component(BinaryOperator::Multiply, column, weight)
        })
    }

    pub(super) fn wide_transpose(&mut self, matrix: Operand, result: Type) -> Value {
        let columns: Vec<Operand> = (0..matrix.1.columns().into()).map(|index| self.wide_part(matrix, index)).collect();
        let row = |index| {
            let entries = columns.iter().map(|&column| self.wide_part(column, index).0).collect();
            self.compose(self.types.part(result, 0), entries)
        };
        let rows = (0..matrix.1.rows().into()).map(row).collect();
        self.compose(result, rows)
    }
}

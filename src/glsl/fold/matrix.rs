//! Linear algebra on constants.

use super::real::Real;
use super::{Operand, Scalars, scalars_of};
use crate::reflect::ScalarKind;

struct Matrix<R> {
    columns: usize,
    rows: usize,
    entries: [[R; 4]; 4],
}

impl<R: Real> Matrix<R> {
    fn from_fn(columns: usize, rows: usize, entry: impl Fn(usize, usize) -> R) -> Self {
        let mut entries = [[R::from(0.0); 4]; 4];
        for index in 0..columns * rows {
            entries[index / rows][index % rows] = entry(index / rows, index % rows);
        }
        Self { columns, rows, entries }
    }

    /// A vector is one column.
    fn of(operand: Operand<'_>) -> Self {
        let rows = usize::from(operand.ty.rows());
        Self::from_fn(operand.ty.columns().into(), rows, |column, row| operand.real(column * rows + row))
    }

    fn transposed(&self) -> Self {
        Self::from_fn(self.rows, self.columns, |column, row| self.entries[row][column])
    }

    fn times(&self, other: &Self) -> Self {
        let entry = |column: usize, row: usize| {
            (0..self.columns).map(|k| self.entries[k][row] * other.entries[column][k]).sum()
        };
        Self::from_fn(other.columns, self.rows, entry)
    }

    fn cofactor(&self, column: usize, row: usize) -> R {
        let skipping = |index: usize, skipped: usize| index + usize::from(index >= skipped);
        let minor =
            Self::from_fn(self.columns - 1, self.rows - 1, |c, r| self.entries[skipping(c, column)][skipping(r, row)]);
        if (column + row).is_multiple_of(2) { minor.determinant() } else { -minor.determinant() }
    }

    fn determinant(&self) -> R {
        match self.rows {
            1 => self.entries[0][0],
            rows => (0..rows).map(|row| self.entries[0][row] * self.cofactor(0, row)).sum(),
        }
    }

    fn scalars(&self, kind: ScalarKind) -> Scalars {
        let entries = self.entries[..self.columns].iter().flat_map(|column| &column[..self.rows]);
        scalars_of(kind, entries.map(|entry| entry.bits()))
    }
}

pub(super) fn product<R: Real>(left: Operand<'_>, right: Operand<'_>) -> Scalars {
    let matrix = Matrix::<R>::of(left);
    let left = if left.ty.is_matrix() { matrix } else { matrix.transposed() };
    left.times(&Matrix::<R>::of(right)).scalars(right.kind())
}

pub(super) fn outer_product<R: Real>(column: Operand<'_>, row: Operand<'_>) -> Scalars {
    Matrix::<R>::of(column).times(&Matrix::<R>::of(row).transposed()).scalars(row.kind())
}

pub(super) fn transpose<R: Real>(matrix: Operand<'_>) -> Scalars {
    Matrix::<R>::of(matrix).transposed().scalars(matrix.kind())
}

pub(super) fn determinant<R: Real>(matrix: Operand<'_>) -> Scalars {
    scalars_of(matrix.kind(), [Matrix::<R>::of(matrix).determinant().bits()])
}

pub(super) fn inverse<R: Real>(matrix: Operand<'_>) -> Scalars {
    let (kind, matrix) = (matrix.kind(), Matrix::<R>::of(matrix));
    let determinant = matrix.determinant();
    Matrix::from_fn(matrix.columns, matrix.rows, |column, row| matrix.cofactor(row, column) / determinant).scalars(kind)
}

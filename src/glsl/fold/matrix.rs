//! Linear algebra on constants.

use super::{Operand, Scalars};

struct Matrix {
    columns: usize,
    rows: usize,
    entries: [[f32; 4]; 4],
}

impl Matrix {
    fn from_fn(columns: usize, rows: usize, entry: impl Fn(usize, usize) -> f32) -> Self {
        let mut entries = [[0.0; 4]; 4];
        for index in 0..columns * rows {
            entries[index / rows][index % rows] = entry(index / rows, index % rows);
        }
        Self { columns, rows, entries }
    }

    /// A vector is one column.
    fn of(operand: Operand<'_>) -> Self {
        let rows = usize::from(operand.ty.rows());
        Self::from_fn(operand.ty.columns().into(), rows, |column, row| operand.float(column * rows + row))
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

    fn cofactor(&self, column: usize, row: usize) -> f32 {
        let skipping = |index: usize, skipped: usize| index + usize::from(index >= skipped);
        let minor =
            Self::from_fn(self.columns - 1, self.rows - 1, |c, r| self.entries[skipping(c, column)][skipping(r, row)]);
        if (column + row).is_multiple_of(2) { minor.determinant() } else { -minor.determinant() }
    }

    fn determinant(&self) -> f32 {
        match self.rows {
            1 => self.entries[0][0],
            rows => (0..rows).map(|row| self.entries[0][row] * self.cofactor(0, row)).sum(),
        }
    }

    fn scalars(&self) -> Scalars {
        self.entries[..self.columns]
            .iter()
            .flat_map(|column| &column[..self.rows])
            .map(|entry| entry.to_bits())
            .collect()
    }
}

pub(super) fn product(left: Operand<'_>, right: Operand<'_>) -> Scalars {
    let matrix = Matrix::of(left);
    let left = if left.ty.is_matrix() { matrix } else { matrix.transposed() };
    left.times(&Matrix::of(right)).scalars()
}

pub(super) fn outer_product(column: Operand<'_>, row: Operand<'_>) -> Scalars {
    Matrix::of(column).times(&Matrix::of(row).transposed()).scalars()
}

pub(super) fn transpose(matrix: Operand<'_>) -> Scalars {
    Matrix::of(matrix).transposed().scalars()
}

pub(super) fn determinant(matrix: Operand<'_>) -> f32 {
    Matrix::of(matrix).determinant()
}

pub(super) fn inverse(matrix: Operand<'_>) -> Scalars {
    let matrix = Matrix::of(matrix);
    let determinant = matrix.determinant();
    Matrix::from_fn(matrix.columns, matrix.rows, |column, row| matrix.cofactor(row, column) / determinant).scalars()
}

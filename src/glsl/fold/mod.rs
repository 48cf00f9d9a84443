//! Constant folding: operators and constructors here, built-in functions beside.

mod functions;
mod matrix;
mod wide;

use smallvec::SmallVec;

pub(crate) use functions::builtin;

use super::operator::{BinaryOperator, UnaryOperator};
use super::types::{Type, Types};
use crate::reflect::ScalarKind;

pub(crate) type Scalars = SmallVec<[u32; 16]>;

#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub ty: Type,
    pub bits: &'a [u32],
}

impl Operand<'_> {
    fn kind(self) -> ScalarKind {
        self.ty.kind().expect("only numbers have operators")
    }

    /// A scalar stands for as many copies as the other operands need.
    fn lane(self, index: usize) -> u32 {
        self.bits[index.min(self.bits.len() - 1)]
    }

    fn float(self, index: usize) -> f32 {
        f32::from_bits(self.lane(index))
    }
}

pub(crate) fn convert(bits: u32, from: ScalarKind, to: ScalarKind) -> u32 {
    use ScalarKind::{Bool, Int, Uint};
    let float = f32::from_bits(bits);
    match (from, to) {
        (Bool | Int | Uint, Int | Uint) => bits,
        (Bool | Int | Uint, Bool) => u32::from(bits != 0),
        (Int, _) => (bits as i32 as f32).to_bits(),
        (Bool | Uint, _) => (bits as f32).to_bits(),
        (_, Bool) => u32::from(float != 0.0),
        (_, Int) => float as i32 as u32,
        // Undefined for a negative float; drivers wrap.
        (_, Uint) => float as i64 as u32,
        _ => bits,
    }
}

/// A scalar's, vector's or matrix's constructor.
pub(crate) fn construct(ty: Type, arguments: &[Operand<'_>]) -> Scalars {
    let kind = ty.kind().expect("arrays and structs are joined, not converted");
    let (columns, rows) = (usize::from(ty.columns()), usize::from(ty.rows()));
    let first = arguments[0];
    if ty.is_matrix() && (first.ty.is_matrix() || first.ty.is_scalar()) && arguments.len() == 1 {
        let (given_columns, given_rows) = (usize::from(first.ty.columns()), usize::from(first.ty.rows()));
        let diagonal = if first.ty.is_scalar() { convert(first.bits[0], first.kind(), kind) } else { 1f32.to_bits() };
        let entry = |index: usize| match (index / rows, index % rows) {
            (column, row) if first.ty.is_matrix() && column < given_columns && row < given_rows => {
                first.bits[column * given_rows + row]
            }
            (column, row) if column == row => diagonal,
            _ => 0,
        };
        return (0..columns * rows).map(entry).collect();
    }
    let mut scalars = Scalars::new();
    for argument in arguments {
        scalars.extend(argument.bits.iter().map(|&bits| convert(bits, argument.kind(), kind)));
    }
    scalars.resize(columns * rows, scalars[0]);
    scalars
}

pub(crate) fn unary(operator: UnaryOperator, operand: Operand<'_>) -> Scalars {
    let apply = |&bits: &u32| match operator {
        UnaryOperator::Plus => bits,
        UnaryOperator::Negate if operand.kind().is_real() => (-f32::from_bits(bits)).to_bits(),
        UnaryOperator::Negate => bits.wrapping_neg(),
        UnaryOperator::Not => bits ^ 1,
        UnaryOperator::Complement => !bits,
    };
    operand.bits.iter().map(apply).collect()
}

pub(crate) fn binary(types: &Types, operator: BinaryOperator, left: Operand<'_>, right: Operand<'_>) -> Scalars {
    match operator {
        BinaryOperator::Equal | BinaryOperator::NotEqual => {
            let same = equal(types, left.ty, left.bits, right.bits);
            Scalars::from_slice(&[u32::from(same == (operator == BinaryOperator::Equal))])
        }
        BinaryOperator::Multiply if is_linear_product(left.ty, right.ty) => matrix::product(left, right),
        _ => by_component(operator, left, right),
    }
}

/// Whether `*` on these is the product of linear algebra.
pub(crate) fn is_linear_product(left: Type, right: Type) -> bool {
    (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar()
}

fn by_component(operator: BinaryOperator, left: Operand<'_>, right: Operand<'_>) -> Scalars {
    let kind = left.kind();
    (0..left.bits.len().max(right.bits.len()))
        .map(|lane| scalar(operator, kind, left.lane(lane), right.lane(lane)))
        .collect()
}

fn equal(types: &Types, ty: Type, left: &[u32], right: &[u32]) -> bool {
    if let Some(kind) = types.innermost(ty).kind() {
        return left.iter().zip(right).all(|(&a, &b)| scalar(BinaryOperator::Equal, kind, a, b) == 1);
    }
    (0..types.part_count(ty).unwrap_or(0)).all(|index| {
        let (part, start) = (types.part(ty, index), types.part_offset(ty, index));
        let range = start..start + types.components(part) as usize;
        equal(types, part, &left[range.clone()], &right[range])
    })
}

fn scalar(operator: BinaryOperator, kind: ScalarKind, a: u32, b: u32) -> u32 {
    use BinaryOperator as B;
    let (x, y) = (f32::from_bits(a), f32::from_bits(b));
    let signed = kind == ScalarKind::Int;
    let order = || match kind {
        ScalarKind::Int => Some((a as i32).cmp(&(b as i32))),
        ScalarKind::Uint | ScalarKind::Bool => Some(a.cmp(&b)),
        _ => x.partial_cmp(&y),
    };
    match operator {
        B::Less => order().is_some_and(|order| order.is_lt()).into(),
        B::LessEqual => order().is_some_and(|order| order.is_le()).into(),
        B::Greater => order().is_some_and(|order| order.is_gt()).into(),
        B::GreaterEqual => order().is_some_and(|order| order.is_ge()).into(),
        B::Equal => order().is_some_and(|order| order.is_eq()).into(),
        B::NotEqual => order().is_none_or(|order| order.is_ne()).into(),
        B::Add if kind.is_real() => (x + y).to_bits(),
        B::Subtract if kind.is_real() => (x - y).to_bits(),
        B::Multiply if kind.is_real() => (x * y).to_bits(),
        B::Divide if kind.is_real() => (x / y).to_bits(),
        B::Add => a.wrapping_add(b),
        B::Subtract => a.wrapping_sub(b),
        B::Multiply => a.wrapping_mul(b),
        // Undefined, but no error.
        B::Divide | B::Remainder if b == 0 => 0,
        B::Divide if signed => (a as i32).wrapping_div(b as i32) as u32,
        B::Divide => a / b,
        B::Remainder if signed => (a as i32).wrapping_rem(b as i32) as u32,
        B::Remainder => a % b,
        B::ShiftLeft => a.wrapping_shl(b),
        B::ShiftRight if signed => (a as i32).wrapping_shr(b) as u32,
        B::ShiftRight => a.wrapping_shr(b),
        B::BitAnd | B::And => a & b,
        B::BitOr | B::Or => a | b,
        B::BitXor | B::Xor => a ^ b,
    }
}

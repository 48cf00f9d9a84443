//! Constant folding: operators and constructors here, built-in functions beside.

mod functions;
mod matrix;
mod real;

use smallvec::SmallVec;

pub(crate) use functions::builtin;

use self::real::{Real, for_kind};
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

    fn len(self) -> usize {
        self.bits.len() / self.kind().words() as usize
    }

    /// One component's bits. A scalar stands for as many copies as the other operands need.
    fn lane(self, index: usize) -> u64 {
        let index = index.min(self.len() - 1);
        if self.ty.is_wide() {
            u64::from(self.bits[2 * index + 1]) << 32 | u64::from(self.bits[2 * index])
        } else {
            self.bits[index].into()
        }
    }

    fn lanes(self) -> impl Iterator<Item = u64> + Clone {
        (0..self.len()).map(move |index| self.lane(index))
    }

    fn real<R: Real>(self, index: usize) -> R {
        R::of_bits(self.lane(index))
    }
}

/// The words of components of one kind. A 32-bit one drops the bits above those.
pub(crate) fn scalars_of(kind: ScalarKind, lanes: impl IntoIterator<Item = u64>) -> Scalars {
    let mut scalars = Scalars::new();
    for bits in lanes {
        scalars.push(bits as u32);
        if kind.is_wide() {
            scalars.push((bits >> 32) as u32);
        }
    }
    scalars
}

/// The value of an integer or a `bool`.
fn integer(bits: u64, kind: ScalarKind) -> i128 {
    match kind {
        ScalarKind::Int => (bits as i32).into(),
        ScalarKind::Int64 => bits.cast_signed().into(),
        _ => bits.into(),
    }
}

/// The value of a float or a double.
fn real(bits: u64, kind: ScalarKind) -> f64 {
    if kind == ScalarKind::Double { f64::of_bits(bits) } else { f32::of_bits(bits).into() }
}

/// The result is for [`scalars_of`].
pub(crate) fn convert(bits: u64, from: ScalarKind, to: ScalarKind) -> u64 {
    use ScalarKind::{Bool, Double, Float, Int, Int64, Uint};
    match (from.is_real(), to) {
        _ if from == to => bits,
        (false, Bool) => (bits != 0).into(),
        (false, Float) => (integer(bits, from) as f32).bits(),
        (false, Double) => (integer(bits, from) as f64).bits(),
        (false, _) => integer(bits, from) as u64,
        (true, Bool) => (real(bits, from) != 0.0).into(),
        (true, Float) => (real(bits, from) as f32).bits(),
        (true, Double) => real(bits, from).bits(),
        (true, Int) => real(bits, from) as i32 as u64,
        // Undefined for a negative number and an unsigned type; drivers wrap.
        (true, Uint | Int64) => real(bits, from) as i64 as u64,
        (true, _) => real(bits, from) as i128 as u64,
    }
}

pub(crate) fn swizzle(vector: Operand<'_>, lanes: &[u8]) -> Scalars {
    scalars_of(vector.kind(), lanes.iter().map(|&lane| vector.lane(lane.into())))
}

/// A scalar's, vector's or matrix's constructor.
pub(crate) fn construct(ty: Type, arguments: &[Operand<'_>]) -> Scalars {
    let kind = ty.kind().expect("arrays and structs are joined, not converted");
    let (columns, rows) = (usize::from(ty.columns()), usize::from(ty.rows()));
    let first = arguments[0];
    if ty.is_matrix() && (first.ty.is_matrix() || first.ty.is_scalar()) && arguments.len() == 1 {
        let (given_columns, given_rows) = (usize::from(first.ty.columns()), usize::from(first.ty.rows()));
        let given = |index| convert(first.lane(index), first.kind(), kind);
        let diagonal = if first.ty.is_scalar() { given(0) } else { convert(1, ScalarKind::Uint, kind) };
        let entry = |index: usize| match (index / rows, index % rows) {
            (column, row) if first.ty.is_matrix() && column < given_columns && row < given_rows => {
                given(column * given_rows + row)
            }
            (column, row) if column == row => diagonal,
            _ => 0,
        };
        return scalars_of(kind, (0..columns * rows).map(entry));
    }
    let given =
        arguments.iter().flat_map(|&argument| argument.lanes().map(move |bits| convert(bits, argument.kind(), kind)));
    scalars_of(kind, given.cycle().take(columns * rows))
}

pub(crate) fn unary(operator: UnaryOperator, operand: Operand<'_>) -> Scalars {
    let kind = operand.kind();
    let apply = |bits: u64| match operator {
        UnaryOperator::Plus => bits,
        UnaryOperator::Negate if kind.is_real() => bits ^ 1 << (32 * kind.words() - 1),
        UnaryOperator::Negate => bits.wrapping_neg(),
        UnaryOperator::Not => bits ^ 1,
        UnaryOperator::Complement => !bits,
    };
    scalars_of(kind, operand.lanes().map(apply))
}

pub(crate) fn binary(types: &Types, operator: BinaryOperator, left: Operand<'_>, right: Operand<'_>) -> Scalars {
    match operator {
        BinaryOperator::Equal | BinaryOperator::NotEqual => {
            let same = equal(types, left.ty, left.bits, right.bits);
            Scalars::from_slice(&[u32::from(same == (operator == BinaryOperator::Equal))])
        }
        BinaryOperator::Multiply if is_linear_product(left.ty, right.ty) => {
            for_kind!(left.kind(), matrix::product(left, right))
        }
        _ => by_component(operator, left, right),
    }
}

/// Whether `*` on these is the product of linear algebra.
pub(crate) fn is_linear_product(left: Type, right: Type) -> bool {
    (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar()
}

fn by_component(operator: BinaryOperator, left: Operand<'_>, right: Operand<'_>) -> Scalars {
    use BinaryOperator as B;
    let compares = matches!(operator, B::Less | B::LessEqual | B::Greater | B::GreaterEqual | B::Equal | B::NotEqual);
    let lanes =
        (0..left.len().max(right.len())).map(|lane| scalar(operator, left.kind(), left.lane(lane), right.lane(lane)));
    scalars_of(if compares { ScalarKind::Bool } else { left.kind() }, lanes)
}

fn equal(types: &Types, ty: Type, left: &[u32], right: &[u32]) -> bool {
    if let Some(kind) = types.innermost(ty).kind() {
        let [left, right] = [left, right].map(|bits| Operand { ty: Type::Scalar(kind), bits });
        return left.lanes().zip(right.lanes()).all(|(a, b)| scalar(BinaryOperator::Equal, kind, a, b) == 1);
    }
    (0..types.part_count(ty).unwrap_or(0)).all(|index| {
        let (part, start) = (types.part(ty, index), types.part_offset(ty, index));
        let range = start..start + types.components(part) as usize;
        equal(types, part, &left[range.clone()], &right[range])
    })
}

fn arithmetic<R: Real>(operator: BinaryOperator, a: u64, b: u64) -> u64 {
    let (x, y) = (R::of_bits(a), R::of_bits(b));
    match operator {
        BinaryOperator::Add => (x + y).bits(),
        BinaryOperator::Subtract => (x - y).bits(),
        BinaryOperator::Multiply => (x * y).bits(),
        _ => (x / y).bits(),
    }
}

fn scalar(operator: BinaryOperator, kind: ScalarKind, a: u64, b: u64) -> u64 {
    use BinaryOperator as B;
    let (x, y, count) = (integer(a, kind), integer(b, kind), b as u32 % (32 * kind.words()));
    let order = || if kind.is_real() { real(a, kind).partial_cmp(&real(b, kind)) } else { Some(x.cmp(&y)) };
    match operator {
        B::Less => order().is_some_and(|order| order.is_lt()).into(),
        B::LessEqual => order().is_some_and(|order| order.is_le()).into(),
        B::Greater => order().is_some_and(|order| order.is_gt()).into(),
        B::GreaterEqual => order().is_some_and(|order| order.is_ge()).into(),
        B::Equal => order().is_some_and(|order| order.is_eq()).into(),
        B::NotEqual => order().is_none_or(|order| order.is_ne()).into(),
        _ if kind.is_real() => for_kind!(kind, arithmetic(operator, a, b)),
        B::Add => a.wrapping_add(b),
        B::Subtract => a.wrapping_sub(b),
        B::Multiply => a.wrapping_mul(b),
        // Undefined, but no error.
        B::Divide | B::Remainder if b == 0 => 0,
        B::Divide => (x / y) as u64,
        B::Remainder => (x % y) as u64,
        B::ShiftLeft => a << count,
        B::ShiftRight => (x >> count) as u64,
        B::BitAnd | B::And => a & b,
        B::BitOr | B::Or => a | b,
        B::BitXor | B::Xor => a ^ b,
    }
}

//! GLSL's operators, constructors and built-in functions on the CPU.

use std::cmp::Ordering;

use crate::tree::{Atomic, Binary, Builtin, FLOAT_STEPS};
use crate::types::{Scalar, Type};

/// GLSL does not fix the result, or a float might be rounded.
#[derive(Debug)]
pub struct Undefined;

pub type Result<T> = std::result::Result<T, Undefined>;

/// With [`FLOAT_STEPS`], this leaves room for a driver to fuse and regroup operations without rounding.
const LARGEST_FLOAT: f32 = 1024.0;

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub words: Vec<u32>,
}

impl Value {
    fn scalar(&self) -> Scalar {
        self.ty.scalar().expect("a vector or a matrix")
    }

    /// A scalar stands for each component.
    fn word(&self, index: usize) -> u32 {
        self.words[index % self.words.len()]
    }

    fn float(&self, index: usize) -> f32 {
        f32::from_bits(self.word(index))
    }
}

pub fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(Undefined) }
}

/// Zero comes out positive, so equal values have equal words.
fn exact(value: f32) -> Result<u32> {
    require(value.abs() <= LARGEST_FLOAT && (value * FLOAT_STEPS).fract() == 0.0)?;
    Ok((value + 0.0).to_bits())
}

fn sum_of_products(pairs: impl IntoIterator<Item = (f32, f32)>) -> Result<u32> {
    let products = pairs.into_iter().map(|(left, right)| exact(left * right).map(f32::from_bits));
    exact(products.sum::<Result<f32>>()?)
}

fn order(scalar: Scalar, left: u32, right: u32) -> Ordering {
    match scalar {
        Scalar::Bool | Scalar::Uint => left.cmp(&right),
        Scalar::Int => left.cast_signed().cmp(&right.cast_signed()),
        Scalar::Float => f32::from_bits(left).total_cmp(&f32::from_bits(right)),
    }
}

pub fn convert(from: Scalar, to: Scalar, word: u32) -> Result<u32> {
    let float = f32::from_bits(word);
    match (from, to) {
        (_, Scalar::Bool) => Ok(u32::from(word != 0)),
        (Scalar::Float, Scalar::Int) => Ok((float as i32).cast_unsigned()),
        (Scalar::Float, Scalar::Uint) => require(float >= 0.0).map(|()| float as u32),
        (Scalar::Int, Scalar::Float) => exact(word.cast_signed() as f32),
        (Scalar::Bool | Scalar::Uint, Scalar::Float) => exact(word as f32),
        _ => Ok(word),
    }
}

pub fn construct(ty: &Type, arguments: &[Value]) -> Result<Vec<u32>> {
    let Some(scalar) = ty.scalar() else {
        return Ok(arguments.iter().flat_map(|argument| argument.words.clone()).collect());
    };
    let words = arguments.iter().flat_map(|from| from.words.iter().map(|&word| convert(from.scalar(), scalar, word)));
    let words = words.collect::<Result<Vec<_>>>()?;
    let word_at = |index: usize| {
        let Type::Matrix { rows, .. } = ty else { return words[index % words.len()] };
        let (column, row) = (index / rows, index % rows);
        let diagonal = |word| if column == row { word } else { 0 };
        match arguments[0].ty {
            Type::Matrix { columns, rows } if column < columns && row < rows => words[column * rows + row],
            Type::Matrix { .. } => diagonal(1.0_f32.to_bits()),
            _ if words.len() == 1 => diagonal(words[0]),
            _ => words[index],
        }
    };
    Ok((0..ty.words()).map(word_at).collect())
}

pub fn binary(operator: Binary, ty: &Type, left: &Value, right: &Value) -> Result<Vec<u32>> {
    let is_matrix = |value: &Value| matches!(value.ty, Type::Matrix { .. });
    let is_linear = (is_matrix(left) || is_matrix(right)) && left.words.len() > 1 && right.words.len() > 1;
    match operator {
        Binary::Equal => Ok(vec![u32::from(left.words == right.words)]),
        Binary::NotEqual => Ok(vec![u32::from(left.words != right.words)]),
        Binary::Multiply if is_linear => {
            let inner = left.ty.parts().len();
            let rows = left.words.len() / inner;
            let pair = |index, k| (left.float(k * rows + index % rows), right.float(index / rows * inner + k));
            (0..ty.words()).map(|index| sum_of_products((0..inner).map(|k| pair(index, k)))).collect()
        }
        _ => {
            (0..ty.words()).map(|index| scalars(operator, left.scalar(), left.word(index), right.word(index))).collect()
        }
    }
}

pub fn scalars(operator: Binary, scalar: Scalar, left: u32, right: u32) -> Result<u32> {
    let [x, y] = [left, right].map(f32::from_bits);
    let [i, j] = [left, right].map(u32::cast_signed);
    let word = match (operator, scalar) {
        (Binary::Add, Scalar::Float) => exact(x + y).ok(),
        (Binary::Subtract, Scalar::Float) => exact(x - y).ok(),
        (Binary::Multiply, Scalar::Float) => exact(x * y).ok(),
        // Only a power of two has an exact reciprocal.
        (Binary::Divide, Scalar::Float) => exact(x / y).ok().filter(|_| right << 9 == 0),
        (Binary::Add, _) => Some(left.wrapping_add(right)),
        (Binary::Subtract, _) => Some(left.wrapping_sub(right)),
        (Binary::Multiply, _) => Some(left.wrapping_mul(right)),
        (Binary::Divide, Scalar::Int) => i.checked_div(j).map(i32::cast_unsigned),
        (Binary::Divide, _) => left.checked_div(right),
        (Binary::Remainder, Scalar::Int) if i < 0 || j < 0 => None,
        (Binary::Remainder, _) => left.checked_rem(right),
        (Binary::And, _) => Some(left & right),
        (Binary::Or, _) => Some(left | right),
        (Binary::Xor | Binary::LogicalXor, _) => Some(left ^ right),
        (Binary::ShiftLeft, _) => left.checked_shl(right),
        (Binary::ShiftRight, Scalar::Int) => i.checked_shr(right).map(i32::cast_unsigned),
        (Binary::ShiftRight, _) => left.checked_shr(right),
        (Binary::Less, _) => Some(order(scalar, left, right).is_lt().into()),
        (Binary::LessEqual, _) => Some(order(scalar, left, right).is_le().into()),
        (Binary::Greater, _) => Some(order(scalar, left, right).is_gt().into()),
        (Binary::GreaterEqual, _) => Some(order(scalar, left, right).is_ge().into()),
        (Binary::Equal, _) => Some((left == right).into()),
        (Binary::NotEqual, _) => Some((left != right).into()),
    };
    word.ok_or(Undefined)
}

/// What an atomic leaves in memory.
pub fn atomic(function: Atomic, old: u32, inputs: &[Value]) -> u32 {
    let input = inputs[0].word(0);
    let by_value = |left: &u32, right: &u32| order(inputs[0].scalar(), *left, *right);
    match function {
        Atomic::Add => old.wrapping_add(input),
        Atomic::And => old & input,
        Atomic::CompSwap if old == input => inputs[1].word(0),
        Atomic::CompSwap => old,
        Atomic::Exchange => input,
        Atomic::Max => std::cmp::max_by(old, input, by_value),
        Atomic::Min => std::cmp::min_by(old, input, by_value),
        Atomic::Or => old | input,
        Atomic::Xor => old ^ input,
    }
}

pub fn builtin(function: Builtin, ty: &Type, arguments: &[Value]) -> Result<Vec<u32>> {
    (0..ty.words()).map(|index| component(function, arguments, index)).collect()
}

fn component(function: Builtin, arguments: &[Value], index: usize) -> Result<u32> {
    let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
    let scalar = first.scalar();
    let word = |argument: usize| arguments[argument].word(index);
    let float = |argument: usize| arguments[argument].float(index);
    let by_value = |left: &u32, right: &u32| order(scalar, *left, *right);
    let is_negative = by_value(&word(0), &0).is_lt();
    match function {
        Builtin::Abs if is_negative => {
            require(word(0).cast_signed() != i32::MIN)?;
            scalars(Binary::Subtract, scalar, 0, word(0))
        }
        Builtin::Abs => Ok(word(0)),
        Builtin::All => Ok(first.words.iter().all(|&word| word != 0).into()),
        Builtin::Any => Ok(first.words.iter().any(|&word| word != 0).into()),
        Builtin::BitCount => Ok(word(0).count_ones()),
        Builtin::BitfieldExtract => {
            let (offset, bits) = (word(1), word(2));
            require(offset.saturating_add(bits) <= 32)?;
            if bits == 0 {
                Ok(0)
            } else {
                scalars(Binary::ShiftRight, scalar, word(0) << (32 - offset - bits), 32 - bits)
            }
        }
        Builtin::BitfieldInsert => {
            let (offset, bits) = (word(2), word(3));
            require(offset.saturating_add(bits) <= 32)?;
            let mask = (((1_u64 << bits) - 1) << offset) as u32;
            Ok(word(0) & !mask | word(1).wrapping_shl(offset) & mask)
        }
        Builtin::BitfieldReverse => Ok(word(0).reverse_bits()),
        Builtin::Ceil => exact(float(0).ceil()),
        Builtin::Clamp => {
            require(by_value(&word(1), &word(2)).is_le())?;
            Ok(std::cmp::min_by(std::cmp::max_by(word(0), word(1), by_value), word(2), by_value))
        }
        Builtin::Cross => {
            let (next, other) = (index + 1, index + 2);
            sum_of_products([(first.float(next), last.float(other)), (-first.float(other), last.float(next))])
        }
        Builtin::Dot => sum_of_products((0..first.words.len()).map(|k| (first.float(k), last.float(k)))),
        Builtin::Equal => scalars(Binary::Equal, scalar, word(0), word(1)),
        Builtin::FindLSB => Ok(if word(0) == 0 { u32::MAX } else { word(0).trailing_zeros() }),
        Builtin::FindMSB => Ok(if is_negative { !word(0) } else { word(0) }.checked_ilog2().unwrap_or(u32::MAX)),
        Builtin::Floor => exact(float(0).floor()),
        Builtin::Fma => sum_of_products([(float(0), float(1)), (float(2), 1.0)]),
        Builtin::Fract => exact(float(0) - float(0).floor()),
        Builtin::GreaterThanEqual => scalars(Binary::GreaterEqual, scalar, word(0), word(1)),
        Builtin::LessThan => scalars(Binary::Less, scalar, word(0), word(1)),
        Builtin::MatrixCompMult => exact(float(0) * float(1)),
        Builtin::Max => Ok(std::cmp::max_by(word(0), word(1), by_value)),
        Builtin::Min => Ok(std::cmp::min_by(word(0), word(1), by_value)),
        Builtin::Mix if last.scalar() == Scalar::Bool => Ok(word(word(2) as usize)),
        Builtin::Mix => sum_of_products([(float(0), 1.0 - float(2)), (float(1), float(2))]),
        Builtin::Mod => {
            require(float(1) > 0.0 && word(1) << 9 == 0)?;
            exact(float(0).rem_euclid(float(1)))
        }
        Builtin::Not => Ok(word(0) ^ 1),
        Builtin::NotEqual => scalars(Binary::NotEqual, scalar, word(0), word(1)),
        Builtin::OuterProduct => exact(float(0) * last.float(index / first.words.len())),
        Builtin::RoundEven => exact(float(0).round_ties_even()),
        Builtin::Sign => convert(Scalar::Int, scalar, (by_value(&word(0), &0) as i32).cast_unsigned()),
        Builtin::Step => exact(f32::from(float(1) >= float(0))),
        Builtin::Transpose => {
            let columns = first.ty.parts().len();
            Ok(first.word(index % columns * (first.words.len() / columns) + index / columns))
        }
        Builtin::Trunc => exact(float(0).trunc()),
    }
}

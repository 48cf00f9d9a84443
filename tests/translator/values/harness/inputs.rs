//! Values made from names, so that both drivers get the same and no test has to spell them out.
//!
//! Numbers are never zero, and floats are multiples of 1/8, so that sums and products are exact in any order.
//! A name's start narrows its values:
//!
//! | Start | Floats | Integers |
//! |---|---|---|
//! | `p_` | 1 to 4 | 1 to 31 |
//! | `t_` | between 0 and 1 | 0 to 3 |
//! | `w_` | -4 to 4 | all 32 bits |
//! | other | -4 to 4 | up to 100 either way |
//!
//! `zero`, `one`, `two` and `three` hold those numbers, and `yes` and `no` those truths.

use std::hash::{DefaultHasher, Hash, Hasher};

use glslate::reflect::{DataType, ScalarKind};

pub const SIZES: [u8; 4] = [1, 2, 3, 4];
pub const MATRICES: [&str; 9] = ["mat2", "mat2x3", "mat2x4", "mat3x2", "mat3", "mat3x4", "mat4x2", "mat4x3", "mat4"];

/// The name of the type with `size` components of `scalar`.
pub fn vector(scalar: &str, size: u8) -> String {
    match (scalar, size) {
        (_, 1) => scalar.to_owned(),
        ("float", _) => format!("vec{size}"),
        _ => format!("{}vec{size}", &scalar[..1]),
    }
}

pub fn type_named(name: &str) -> Option<DataType> {
    use ScalarKind::{Bool, Float, Int, Uint};
    let vectors = [Bool, Int, Uint, Float].into_iter().flat_map(|kind| {
        SIZES.map(|size| if size == 1 { DataType::Scalar(kind) } else { DataType::Vector(kind, size) })
    });
    let matrices =
        (2..=4).flat_map(|columns| (2..=4).map(move |rows| DataType::Matrix { scalar: Float, columns, rows }));
    vectors.chain(matrices).find(|ty| ty.to_string() == name)
}

pub fn scalar_of(ty: DataType) -> ScalarKind {
    match ty {
        DataType::Scalar(scalar) | DataType::Vector(scalar, _) | DataType::Matrix { scalar, .. } => scalar,
        _ => unreachable!("{ty} has no components"),
    }
}

/// The bits of `count` components.
pub fn components(name: &str, kind: ScalarKind, count: u32) -> Vec<u32> {
    (0..count).map(|index| component(name, kind, index)).collect()
}

fn component(name: &str, kind: ScalarKind, index: u32) -> u32 {
    let mut hasher = DefaultHasher::new();
    (name, index).hash(&mut hasher);
    let hash = hasher.finish();
    let (random, sign) = (hash as u32, if hash >> 63 == 0 { 1 } else { -1 });
    let named = ["zero", "one", "two", "three"].iter().position(|&number| number == name);
    let named = named.or(["no", "yes"].iter().position(|&truth| truth == name));
    let eighths = |count: i32| (count as f32 / 8.0).to_bits();
    match (kind, named, name.get(..2)) {
        (ScalarKind::Float | ScalarKind::Double, Some(number), _) => (number as f32).to_bits(),
        (_, Some(number), _) => number as u32,
        (ScalarKind::Float | ScalarKind::Double, _, Some("p_")) => eighths((8 + random % 25) as i32),
        (ScalarKind::Float | ScalarKind::Double, _, Some("t_")) => eighths((1 + random % 7) as i32),
        (ScalarKind::Float | ScalarKind::Double, ..) => eighths(sign * (1 + random % 32) as i32),
        (ScalarKind::Bool, ..) => random % 2,
        (_, _, Some("p_")) => 1 + random % 31,
        (_, _, Some("t_")) => random % 4,
        (_, _, Some("w_")) => random,
        (ScalarKind::Int, ..) => (sign * (1 + random % 100) as i32) as u32,
        _ => 1 + random % 100,
    }
}

/// The constant that equals the uniform of this name and type.
pub fn constant(name: &str, ty: DataType) -> String {
    let kind = scalar_of(ty);
    let literal = |bits: u32| match kind {
        ScalarKind::Bool => (bits != 0).to_string(),
        ScalarKind::Int => (bits as i32).to_string(),
        ScalarKind::Uint => format!("{bits}u"),
        _ => format!("{:?}", f32::from_bits(bits)),
    };
    let literals: Vec<_> = components(name, kind, ty.columns() * ty.rows()).into_iter().map(literal).collect();
    format!("{ty}({})", literals.join(", "))
}

/// A buffer's contents: each word tells its offset, but for some zeros that make `bool` members differ.
pub fn block_words(block: usize) -> Vec<u32> {
    let word = |index: usize| if index % 7 == 3 { 0 } else { ((block * 1000 + index + 1) as f32 / 4.0).to_bits() };
    (0..1024).map(word).collect()
}

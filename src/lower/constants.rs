//! Constants.

use naga::{Expression, Handle, Span};
use rustc_hash::FxHashMap;

use super::builder::Leaf;
use super::patch::FLOAT_STAND_IN;
use super::types::naga_kind;
use super::{Lowerer, Value};
use crate::glsl::fold::{self, Scalars};
use crate::glsl::types::Type;
use crate::limits;
use crate::reflect::ScalarKind;

/// Every infinity and NaN, and every float in their stand-ins' range, has room in it.
const STAND_INS: u32 = 1 << 24;

#[derive(Default)]
pub(super) struct Constants {
    composites: FxHashMap<(Type, Scalars), Handle<naga::Constant>>,
    stand_ins: FxHashMap<u32, u32>,
}

impl Lowerer<'_> {
    pub(super) fn literal(&mut self, kind: naga::ScalarKind, mut bits: u32) -> naga::Literal {
        match kind {
            naga::ScalarKind::Bool => naga::Literal::Bool(bits != 0),
            naga::ScalarKind::Sint => naga::Literal::I32(bits as i32),
            naga::ScalarKind::Uint => naga::Literal::U32(bits),
            _ => {
                if !f32::from_bits(bits).is_finite() || bits.wrapping_sub(FLOAT_STAND_IN) < STAND_INS {
                    bits = *self.constants.stand_ins.entry(bits).or_insert_with(|| {
                        self.patch.floats.push(bits);
                        FLOAT_STAND_IN + self.patch.floats.len() as u32 - 1
                    });
                }
                naga::Literal::F32(f32::from_bits(bits))
            }
        }
    }

    pub(super) fn constant(&mut self, ty: Type, scalars: &[u32]) -> Value {
        if let Type::Scalar(kind) = ty
            && !kind.is_wide()
        {
            return self.leaf(Leaf::Literal(naga_kind(kind), scalars[0]));
        }
        // Finding a large constant again is quick, but not free.
        self.size += scalars.len() / 256;
        if self.is_abandoned() {
            return self.float(0.0);
        }
        let key = (ty, Scalars::from_slice(scalars));
        let constant = self.constants.composites.get(&key).copied().unwrap_or_else(|| {
            let constant =
                naga::Constant { name: None, ty: self.naga_type(ty), init: self.global_constant(ty, scalars) };
            let constant = self.ir.constants.append(constant, Span::UNDEFINED);
            self.constants.composites.insert(key, constant);
            constant
        });
        self.leaf(Leaf::Constant(constant))
    }

    /// A constant outside every function.
    pub(super) fn global_constant(&mut self, ty: Type, mut scalars: &[u32]) -> Handle<Expression> {
        self.size += 1;
        let expression = match ty {
            Type::Scalar(kind) if kind.is_wide() => return self.global_constant(Type::WORD_PAIR, scalars),
            Type::Scalar(kind) => Expression::Literal(self.literal(naga_kind(kind), scalars[0])),
            _ => {
                let parts = self.whole_parts(ty);
                let part = |index| {
                    let part = self.types.part(ty, index);
                    let own = scalars
                        .split_off(..self.types.components(part) as usize)
                        .expect("a constant has all its scalars");
                    self.global_constant(part, own)
                };
                let components = parts.map(part).collect();
                Expression::Compose { ty: self.naga_type(ty), components }
            }
        };
        self.ir.global_expressions.append(expression, Span::UNDEFINED)
    }

    /// A scalar or vector whose components all equal a small integer.
    pub(super) fn small(&mut self, ty: Type, value: u32) -> Value {
        self.filled(ty, fold::convert(value.into(), ScalarKind::Uint, ty.kind().expect("only numbers are small")))
    }

    /// A scalar or vector whose components all have these bits.
    pub(super) fn filled(&mut self, ty: Type, bits: u64) -> Value {
        let kind = ty.kind().expect("only numbers have bits");
        self.constant(ty, &fold::scalars_of(kind, std::iter::repeat_n(bits, ty.rows().into())))
    }

    pub(super) fn float(&mut self, value: f32) -> Value {
        self.constant(Type::FLOAT, &[value.to_bits()])
    }

    pub(super) fn is_constant(&self, value: Value) -> bool {
        let expression = &self.builder.function.expressions[value];
        matches!(expression, Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_))
    }

    /// How many parts a whole value has, if one instruction can hold them.
    pub(super) fn whole_parts(&mut self, ty: Type) -> std::ops::Range<u32> {
        let count = self.types.part_count(ty).unwrap_or(0);
        if count as usize > limits::COMPOSITE_PARTS {
            self.refuse(format_args!("an array of more than {} elements is used as a whole", limits::COMPOSITE_PARTS));
        }
        if self.is_abandoned() { 0..count.min(1) } else { 0..count }
    }
}

//! `textureGather` on a device that lacks it, or lacks its run-time or fourfold offsets: four lookups at texel centres.
//! A border that the shader supplies needs them too.

use naga::MathFunction;

use super::lookup::Lookup;
use super::{Lowerer, Value};
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;
use crate::reflect::{Dimension, ScalarKind};

const VEC2: Type = Type::Vector(ScalarKind::Float, 2);
const IVEC2: Type = Type::Vector(ScalarKind::Int, 2);

/// The centres of the four texels, in the result's order, from the lower left one's corner.
const CENTRES: [[f32; 2]; 4] = [[0.5, 1.5], [1.5, 1.5], [1.5, 0.5], [0.5, 0.5]];

impl Lowerer<'_> {
    pub(super) fn emulates_gather(&self, lookup: &Lookup) -> bool {
        let has_free_offsets = lookup.get(Role::FourOffsets).is_some()
            || lookup.get(Role::Offset).is_some() && !lookup.has_constant_offset;
        let features = &self.target.features;
        let has_own = if has_free_offsets { features.gather_with_free_offsets } else { features.gather };
        (!has_own || lookup.sampling.has_border()) && lookup.shape.dimension != Dimension::Cube
    }

    pub(super) fn emulated_gather(&mut self, lookup: &mut Lookup, result: Type) -> Value {
        let (component, offset, offsets) =
            (lookup.take(Role::Component), lookup.take(Role::Offset), lookup.take(Role::FourOffsets));
        let (coordinate, size, half) = (lookup.coordinate(), self.real_size(lookup), (self.float(0.5), Type::FLOAT));
        let position = self.slice(coordinate, 0, 2);
        let texels = (self.binary(BinaryOperator::Multiply, position, size), VEC2);
        let shifted = self.binary(BinaryOperator::Subtract, texels, half);
        let corner = (self.math(MathFunction::Floor, &[shifted]), VEC2);
        // No gradient means the first level, for shadow arrays too.
        for role in [Role::GradientX, Role::GradientY] {
            lookup.set(role, (self.zero(VEC2), VEC2));
        }
        let texel = |index: u32| {
            let centre = CENTRES[if offsets.is_some() { 3 } else { index as usize }].map(f32::to_bits);
            let centre = (self.constant(VEC2, &centre), VEC2);
            let mut at = (self.binary(BinaryOperator::Add, corner, centre), VEC2);
            if let Some(offset) = offsets.map(|all| self.part(all.0, index)).or(offset.map(|one| one.0)) {
                let offset = (self.convert(offset, IVEC2, ScalarKind::Float), VEC2);
                at.0 = self.binary(BinaryOperator::Add, at, offset);
            }
            let layer = lookup.shape.arrayed.then(|| self.slice(coordinate, 2, 1));
            let position = (self.binary(BinaryOperator::Divide, at, size), VEC2);
            let parts: Vec<_> = [position].into_iter().chain(layer).collect();
            lookup.set(Role::Coordinate, (self.join(coordinate.1, &parts), coordinate.1));
            let ty = if lookup.shape.shadow { Type::FLOAT } else { result };
            let texel = (self.sample(lookup, TextureOperation::Sample, ty), ty);
            let base = self.bordered(lookup, position.into(), texel.into()).0;
            if lookup.shape.shadow {
                return base;
            }
            match component {
                Some((index, _)) => self.add(naga::Expression::Access { base, index }),
                None => self.part(base, 0),
            }
        };
        let texels = (0..4).map(texel).collect();
        self.compose(result, texels)
    }
}

//! Queries of a texture's size, levels, samples and level of detail.

use naga::{DerivativeAxis, DerivativeControl, Expression, MathFunction};
use spirv::{Capability, Op};

use super::resources::DriverUniform;
use super::stub::{FirstOperand, Stub, Typed};
use super::texture::Lookup;
use super::{Lowerer, Value};
use crate::device::EsExtensions;
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;
use crate::reflect::{Dimension, ScalarKind};

type Operand = (Value, Type);

impl Lowerer<'_> {
    fn query(&mut self, op: Op, result: Type, lookup: &Lookup, argument: Option<Operand>) -> Value {
        let takes_image = !lookup.is_image && op != Op::ImageQueryLod;
        let first =
            if takes_image { FirstOperand::Image(lookup.texture.placeholder_index) } else { FirstOperand::Value };
        let argument = argument.map(|(value, ty)| self.typed(value, ty));
        let operands: Vec<Typed> = [self.load_texture(lookup)].into_iter().chain(argument).collect();
        self.patch.require(Capability::ImageQuery);
        self.stub_value(Stub::new(op).taking(first), result, &operands)
    }

    pub(super) fn texture_size(&mut self, lookup: &Lookup, level: Option<Operand>) -> Value {
        let shape = lookup.shape;
        if self.is_folded_buffer(shape) {
            return self.per_texture_uniform(DriverUniform::TextureLevels, lookup);
        }
        let ty = Type::sized(ScalarKind::Int, shape.size_len() + u8::from(lookup.is_widened));
        let size = if lookup.is_image || shape.multisampled || shape.dimension == Dimension::Buffer {
            self.query(Op::ImageQuerySize, ty, lookup, None)
        } else {
            let level = level.filter(|_| shape.has_levels()).unwrap_or_else(|| (self.zero(Type::INT), Type::INT));
            self.query(Op::ImageQuerySizeLod, ty, lookup, Some(level))
        };
        if lookup.is_widened { self.swizzle(size, ty, &[0, 2][..shape.size_len().into()]) } else { size }
    }

    /// The size of one layer's first level, as floats.
    pub(super) fn real_size(&mut self, lookup: &Lookup) -> Operand {
        let size = (self.texture_size(lookup, None), Type::sized(ScalarKind::Int, lookup.shape.size_len()));
        let (size, ty) = self.slice(size, 0, lookup.shape.size_len() - u8::from(lookup.shape.arrayed));
        (self.convert(size, ty, ScalarKind::Float), ty.with_kind(ScalarKind::Float))
    }

    /// This texture's element of a uniform array that has one for every descriptor.
    pub(super) fn per_texture_uniform(&mut self, uniform: DriverUniform, lookup: &Lookup) -> Value {
        let binding = self.stage.variables[lookup.resource.global].bindings[lookup.resource.leaf];
        let (array, index) = (self.driver_uniform(uniform), self.flat_index(&lookup.resource, binding));
        let element = self.access(array, index);
        self.load_pointer(element)
    }

    pub(super) fn texture_levels(&mut self, lookup: &Lookup) -> Value {
        if self.is_essl() {
            return self.per_texture_uniform(DriverUniform::TextureLevels, lookup);
        }
        self.query(Op::ImageQueryLevels, Type::INT, lookup, None)
    }

    pub(super) fn texture_samples(&mut self, lookup: &Lookup) -> Value {
        if self.is_essl() {
            self.refuse("ESSL cannot ask how many samples a texture has");
        }
        self.query(Op::ImageQuerySamples, Type::INT, lookup, None)
    }

    /// Where ESSL lacks the query the level comes from derivatives, and the sampler's filter and clamps are ignored.
    pub(super) fn texture_lod(&mut self, lookup: &Lookup) -> Value {
        let result = Type::Vector(ScalarKind::Float, 2);
        if !self.is_essl() {
            return self.query(Op::ImageQueryLod, result, lookup, Some(lookup.coordinate()));
        }
        let is_biased_cube = self.state.lod_bias && lookup.shape.dimension == Dimension::Cube;
        if self.device.has(EsExtensions::QUERY_LOD) && !is_biased_cube {
            let mut coordinate = lookup.coordinate();
            if self.state.lod_bias {
                // Only the derivatives count, and each doubling of them adds a level.
                let bias = self.per_texture_uniform(DriverUniform::LodBias, lookup);
                let stretch = self.math(MathFunction::Exp2, &[bias]);
                coordinate.0 = self.binary(BinaryOperator::Multiply, coordinate, (stretch, Type::FLOAT));
            }
            return self.query(Op::ImageQueryLod, result, lookup, Some(coordinate));
        }
        let (coordinate, mut scale) = (lookup.coordinate(), self.real_size(lookup));
        if lookup.shape.dimension == Dimension::Cube {
            scale = self.cube_scale(coordinate, scale);
        }
        let expr = self.binary(BinaryOperator::Multiply, coordinate, scale);
        let footprints = [DerivativeAxis::X, DerivativeAxis::Y].map(|axis| {
            let gradient = self.add(Expression::Derivative { axis, ctrl: DerivativeControl::None, expr });
            self.math(MathFunction::Length, &[gradient])
        });
        let widest = self.math(MathFunction::Max, &footprints);
        let mut computed = self.math(MathFunction::Log2, &[widest]);
        if self.state.lod_bias {
            let bias = self.per_texture_uniform(DriverUniform::LodBias, lookup);
            computed = self.naga_binary(naga::BinaryOperator::Add, computed, bias);
        }
        let (levels, one, zero) = (self.texture_levels(lookup), self.float(1.0), self.float(0.0));
        let levels = self.convert(levels, Type::INT, ScalarKind::Float);
        let last = self.naga_binary(naga::BinaryOperator::Subtract, levels, one);
        let below_last = self.math(MathFunction::Min, &[computed, last]);
        let accessed = self.math(MathFunction::Max, &[below_last, zero]);
        self.compose(result, vec![accessed, computed])
    }

    /// What takes a direction to texels on the face that it points at.
    fn cube_scale(&mut self, direction: Operand, face_size: Operand) -> Operand {
        let magnitudes = self.math(MathFunction::Abs, &[direction.0]);
        let [x, y, z] = [0, 1, 2].map(|lane| self.part(magnitudes, lane));
        let major = self.math(MathFunction::Max, &[x, y]);
        let major = self.math(MathFunction::Max, &[major, z]);
        let (side, span) = (self.part(face_size.0, 0), self.naga_binary(naga::BinaryOperator::Add, major, major));
        (self.naga_binary(naga::BinaryOperator::Divide, side, span), Type::FLOAT)
    }
}

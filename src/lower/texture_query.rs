//! Queries of a texture's size, levels, samples and level of detail.

use spirv::{Capability, Op};

use super::driver_uniform::DriverUniform;
use super::formula::*;
use super::lookup::Lookup;
use super::stub::{FirstOperand, Stub, Typed};
use super::{Lowerer, Value};
use crate::emulation::Filter;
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
        if self.is_folded_buffer(lookup.slot, shape) {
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
        if self.target.conventions.loose_uniforms_in_block {
            // An array that has such uniforms is split, unless it has just one element.
            let pointer = self.own_uniform(uniform.in_block(lookup.slot));
            return self.load_pointer(pointer);
        }
        let (array, index) = (self.driver_uniform(uniform), self.flat_index(&lookup.resource, lookup.slot));
        let element = self.access(array, index);
        self.load_pointer(element)
    }

    pub(super) fn texture_levels(&mut self, lookup: &Lookup) -> Value {
        if !self.target.features.level_count_query {
            return self.per_texture_uniform(DriverUniform::TextureLevels, lookup);
        }
        self.query(Op::ImageQueryLevels, Type::INT, lookup, None)
    }

    pub(super) fn texture_samples(&mut self, lookup: &Lookup) -> Value {
        if !self.target.features.sample_count_query {
            // A multisampled texture has no levels to count, so their uniform is free.
            return self.per_texture_uniform(DriverUniform::TextureLevels, lookup);
        }
        self.query(Op::ImageQuerySamples, Type::INT, lookup, None)
    }

    /// The level that would be read, and the level of detail.
    pub(super) fn texture_lod(&mut self, lookup: &Lookup) -> Value {
        let is_biased = self.state.lod_bias && !self.target.features.sampler_lod_bias;
        if self.target.features.lod_query && !is_biased && lookup.sampling.filters.is_none() {
            let mut fitted = lookup.clone();
            self.fit_to_target(&mut fitted);
            return self.query(
                Op::ImageQueryLod,
                Type::Vector(ScalarKind::Float, 2),
                lookup,
                Some(fitted.coordinate()),
            );
        }
        let (range, unbiased) = (self.level_range(lookup), self.level_of_detail(lookup));
        let computed = self.term(unbiased + range.lane(3));
        let limited = min(max(computed, range.lane(0)), range.lane(1));
        let accessed = self.term(min(max(limited, 0.0), range.lane(2)));
        let nearest = ceil(accessed + 0.5) - 1.0;
        let accessed = match lookup.sampling.filters {
            Some(filters) if filters.mipmap == Some(Filter::Nearest) => nearest,
            Some(_) => accessed.into(),
            None => {
                let takes_nearest = Term(self.per_texture_uniform(DriverUniform::NearestLevel, lookup), Type::INT);
                choose(differs(takes_nearest, 0), nearest, accessed)
            }
        };
        self.term(join([accessed, computed.into()])).0
    }
}

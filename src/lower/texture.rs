//! Texture lookups and image accesses.
//!
//! Neither target has rectangle textures, and ESSL has no 1D ones: both become 2D, with their coordinates adjusted.

use naga::MathFunction;
use smallvec::SmallVec;
use spirv::{Capability, ImageOperands, Op};

use super::builtin::atomic_op;
use super::driver_uniform::DriverUniform;
use super::formula::*;
use super::lookup::Lookup;
use super::stub::{FirstOperand, Literal, Stub, Typed};
use super::{Lowerer, Value};
use crate::DepthMode;
use crate::Stage;
use crate::emulation::Shortfall;
use crate::glsl::builtins::textures::{Role, TextureOperation};
use crate::glsl::builtins::{AtomicOperation, TextureCall};
use crate::glsl::operator::BinaryOperator;
use crate::glsl::types::Type;
use crate::reflect::{Dimension, ScalarKind, TextureShape};

type Operand = (Value, Type);

/// Where there are no buffer textures, one is folded into a 2D texture 2,048 texels wide.
pub(super) const FOLDED_WIDTH_BITS: u32 = 11;

impl Lowerer<'_> {
    pub(super) fn perform(&mut self, call: &TextureCall, mut lookup: Lookup, result: Type) -> Option<Value> {
        if let Some(format) = lookup.texture.in_storage {
            return self.access_buffer_image(&lookup, format, call.operation, result);
        }
        if lookup.is_image && self.samples_storage() && call.operation != TextureOperation::Samples {
            return Some(self.access_sampled_image(lookup, call.operation, result));
        }
        match call.operation {
            TextureOperation::Load if !lookup.is_image => Some(self.load_sample(&mut lookup, result)),
            TextureOperation::Store | TextureOperation::Atomic(_) if !lookup.is_image => {
                // It is what GL asks for where an image has more samples than the driver reports.
                self.facts.shortfall.get_or_insert(Shortfall::UnwrittenSamples);
                (result != Type::Void).then(|| self.zero(result))
            }
            TextureOperation::Size => Some(self.texture_size(&lookup, lookup.get(Role::Level))),
            TextureOperation::Levels => Some(self.texture_levels(&lookup)),
            TextureOperation::Samples => Some(self.texture_samples(&lookup)),
            TextureOperation::Lod => Some(self.texture_lod(&lookup)),
            TextureOperation::Sample => {
                let value = self.sampled(&mut lookup, call);
                Some(if lookup.shape.shadow && result != Type::FLOAT { self.as_color(&lookup, value) } else { value })
            }
            TextureOperation::Gather => {
                self.normalize_coordinate(&mut lookup, call);
                if self.emulates_gather(&lookup) {
                    return Some(self.emulated_gather(&mut lookup, result));
                }
                Some(self.sample(&mut lookup, call.operation, result))
            }
            TextureOperation::Fetch
            | TextureOperation::Load
            | TextureOperation::Store
            | TextureOperation::Atomic(_) => self.access_texel(&mut lookup, call.operation, result),
        }
    }

    /// One float for a shadow sampler, and otherwise four components.
    fn sampled(&mut self, lookup: &mut Lookup, call: &TextureCall) -> Value {
        self.normalize_coordinate(lookup, call);
        if let Some(filters) = lookup.sampling.filters {
            return self.filtered(lookup, filters);
        }
        self.choose_level(lookup);
        let shape = lookup.shape;
        if let Some(bias) = lookup.get(Role::Bias).filter(|_| self.takes_no_level(shape)) {
            lookup.take(Role::Bias);
            return self.biased_by_neighbours(lookup, bias.into());
        }
        self.fit_to_target(lookup);
        let result = if shape.shadow { Type::FLOAT } else { Type::Vector(shape.texel, 4) };
        self.sample(lookup, TextureOperation::Sample, result)
    }

    pub(super) fn access_texel(
        &mut self,
        lookup: &mut Lookup,
        operation: TextureOperation,
        result: Type,
    ) -> Option<Value> {
        self.prepare_texel(lookup);
        match (operation, lookup.texture.conversion) {
            (TextureOperation::Load, Some(conversion)) => Some(self.converted_load(lookup, conversion).0),
            (TextureOperation::Store, Some(conversion)) => {
                self.converted_store(lookup, conversion);
                None
            }
            (TextureOperation::Atomic(_), Some(conversion)) if conversion.holds_float_as_word() => {
                Some(self.exchange_bits(lookup))
            }
            (TextureOperation::Atomic(_), Some(conversion)) if conversion.reinterprets() => {
                self.refuse("an atomic function needs a texture that is held in 32 bits");
                Some(self.zero(result))
            }
            (TextureOperation::Fetch, _) => {
                let held = result.with_kind(lookup.texture.held_kind);
                let value = self.texel(lookup, operation, held)?;
                Some(self.delivered(lookup, operation, Term(value, held)).0)
            }
            _ => self.texel(lookup, operation, result),
        }
    }

    /// A 1D coordinate, with `y` after its first component.
    fn with_row(&mut self, coordinate: Operand, y: Value) -> Operand {
        let (kind, size) = (coordinate.1.kind().expect("coordinates are numbers"), coordinate.1.rows());
        let mut parts: SmallVec<[Operand; 3]> = (0..size).map(|lane| self.slice(coordinate, lane, 1)).collect();
        parts.insert(1, (y, Type::Scalar(kind)));
        let ty = Type::Vector(kind, size + 1);
        (self.join(ty, &parts), ty)
    }

    fn divided(&mut self, dividend: Operand, divisor: Operand) -> Operand {
        (self.by_component(BinaryOperator::Divide, dividend, divisor), dividend.1)
    }

    /// Leaves a normalised coordinate with its layer, and any reference beside it.
    fn normalize_coordinate(&mut self, lookup: &mut Lookup, call: &TextureCall) {
        let (shape, given) = (lookup.shape, lookup.coordinate());
        let mut coordinate = self.slice(given, 0, shape.axes() + u8::from(shape.arrayed));
        if shape.shadow && lookup.get(Role::Reference).is_none() {
            let reference = self.slice(given, coordinate.1.rows().max(2), 1);
            lookup.set(Role::Reference, reference);
        }
        if call.projective {
            let q = self.slice(given, given.1.rows() - 1, 1);
            coordinate = self.divided(coordinate, q);
            if let Some(reference) = lookup.get(Role::Reference) {
                lookup.set(Role::Reference, self.divided(reference, q));
            }
        }
        if shape.dimension == Dimension::Rect {
            let size = self.real_size(lookup);
            coordinate = self.divided(coordinate, size);
            for role in [Role::GradientX, Role::GradientY] {
                lookup.get(role).into_iter().for_each(|gradient| lookup.set(role, self.divided(gradient, size)));
            }
        }
        // Only a gather takes an offset that is not constant; the lenient dialect moves the coordinate.
        if call.operation == TextureOperation::Sample
            && !lookup.has_constant_offset
            && let Some((offset, ty)) = lookup.take(Role::Offset)
        {
            let (texels, size) = (
                (self.convert(offset, ty, ScalarKind::Float), ty.with_kind(ScalarKind::Float)),
                self.real_size(lookup),
            );
            let shift = self.divided(texels, size);
            coordinate = self.shifted(coordinate, shift);
        }
        lookup.set(Role::Coordinate, coordinate);
        if let Some(reference) = lookup.get(Role::Reference).filter(|_| lookup.sampling.clamps_reference) {
            lookup.set(Role::Reference, self.term(clamp(Term::from(reference), 0.0, 1.0)).operand());
        }
        if lookup.sampling.clamped_axes.contains(&true) {
            self.clamp_coordinate(lookup, call.operation);
        }
    }

    /// `GL_CLAMP`, given a sampler that clamps to the border.
    fn clamp_coordinate(&mut self, lookup: &mut Lookup, operation: TextureOperation) {
        // The level follows the coordinate as it was.
        let is_implicit = lookup.get(Role::Level).is_none() && self.module.stage == Stage::Fragment;
        if operation == TextureOperation::Sample && is_implicit {
            self.level_as_gradients(lookup);
        }
        let (coordinate, axes) = (Term::from(lookup.coordinate()), lookup.shape.axes());
        let lane = |lane: u8| match lane < axes && lookup.sampling.clamped_axes[usize::from(lane)] {
            true => clamp(coordinate.lane(lane), 0.0, 1.0),
            false => coordinate.lane(lane),
        };
        let clamped = self.term(join((0..coordinate.1.rows()).map(lane)));
        lookup.set(Role::Coordinate, clamped.operand());
    }

    /// Rewrites what the target has no lookup for.
    pub(super) fn fit_to_target(&mut self, lookup: &mut Lookup) {
        let shape = lookup.shape;
        // In ESSL, shadow arrays take a level, a bias or an offset only by way of gradients, and shadow cubes a level.
        let needs_gradients: &[Role] = match shape.dimension {
            _ if !shape.shadow || self.target.features.levels_in_all_shadow_lookups || self.takes_no_level(shape) => {
                &[]
            }
            Dimension::Cube => &[Role::Level],
            _ if shape.arrayed => &[Role::Level, Role::Bias, Role::Offset],
            _ => &[],
        };
        if needs_gradients.iter().any(|&role| lookup.get(role).is_some()) {
            self.level_as_gradients(lookup);
        }
        if lookup.is_widened {
            let (middle, zero) = (self.float(0.5), self.float(0.0));
            for (role, row) in [(Role::Coordinate, middle), (Role::GradientX, zero), (Role::GradientY, zero)] {
                lookup.get(role).into_iter().for_each(|operand| lookup.set(role, self.with_row(operand, row)));
            }
        }
    }

    /// ESSL gives no level, bias or gradient to a cube map array with a comparison.
    pub(super) fn takes_no_level(&self, shape: TextureShape) -> bool {
        !self.target.features.levels_in_all_shadow_lookups
            && shape.shadow
            && shape.arrayed
            && shape.dimension == Dimension::Cube
    }

    /// Adds to a coordinate's position, but not to its layer.
    fn shifted(&mut self, coordinate: Operand, shift: Operand) -> Operand {
        let unit = Type::Scalar(shift.1.kind().expect("coordinates are numbers"));
        let layer = (shift.1 != coordinate.1).then(|| (self.zero(unit), unit));
        let parts: SmallVec<[Operand; 2]> = [shift].into_iter().chain(layer).collect();
        let shift = (self.join(coordinate.1, &parts), coordinate.1);
        (self.by_component(BinaryOperator::Add, coordinate, shift), coordinate.1)
    }

    fn choose_level(&mut self, lookup: &mut Lookup) {
        let shape = lookup.shape;
        let is_explicit = lookup.get(Role::Level).or(lookup.get(Role::GradientX)).is_some();
        let takes_level = !self.takes_no_level(shape) || self.module.stage == Stage::Fragment;
        let adds_bias =
            self.state.lod_bias && !self.target.features.sampler_lod_bias && shape.has_levels() && takes_level;
        let needs_level = !self.target.features.implicit_level_in_every_stage || adds_bias;
        if !is_explicit && self.module.stage != Stage::Fragment && needs_level {
            lookup.set(Role::Level, (self.float(0.0), Type::FLOAT));
        }
        if !adds_bias {
            return;
        }
        let bias = (self.per_texture_uniform(DriverUniform::LodBias, lookup), Type::FLOAT);
        if lookup.get(Role::GradientX).is_some() {
            let scale = (self.math(MathFunction::Exp2, &[bias.0]), Type::FLOAT);
            for role in [Role::GradientX, Role::GradientY] {
                let gradient = lookup.get(role).expect("gradients come in pairs");
                lookup.set(role, (self.binary(BinaryOperator::Multiply, gradient, scale), gradient.1));
            }
            return;
        }
        let role = if lookup.get(Role::Level).is_some() { Role::Level } else { Role::Bias };
        let sum = lookup.get(role).map_or(bias.0, |own| self.binary(BinaryOperator::Add, own, bias));
        lookup.set(role, (sum, Type::FLOAT));
    }

    fn prepare_texel(&mut self, lookup: &mut Lookup) {
        let (mut coordinate, zero) = (lookup.coordinate(), self.zero(Type::INT));
        if !lookup.has_constant_offset
            && let Some(offset) = lookup.take(Role::Offset)
        {
            coordinate = self.shifted(coordinate, offset);
        }
        if lookup.is_widened {
            coordinate = self.with_row(coordinate, zero);
        }
        let is_folded = self.is_folded_buffer(lookup.slot, lookup.shape);
        if is_folded {
            let [mask, shift] = [(1 << FOLDED_WIDTH_BITS) - 1, FOLDED_WIDTH_BITS]
                .map(|value| (self.small(Type::INT, value), Type::INT));
            let row = self.binary(BinaryOperator::ShiftRight, coordinate, shift);
            let column = self.binary(BinaryOperator::BitAnd, coordinate, mask);
            coordinate = self.with_row((column, Type::INT), row);
        }
        lookup.set(Role::Coordinate, coordinate);
        if (is_folded || lookup.shape.dimension == Dimension::Rect) && !lookup.is_image {
            lookup.set(Role::Level, (zero, Type::INT));
        }
    }

    /// Calls `op` with the texture, the arguments in the roles `fixed`, and the rest as image operands.
    fn image_instruction(
        &mut self,
        op: Op,
        first: FirstOperand,
        result: Type,
        lookup: &Lookup,
        fixed: &[Role],
    ) -> Option<Value> {
        let offset = if lookup.has_constant_offset { ImageOperands::CONST_OFFSET } else { ImageOperands::OFFSET };
        let optional = [
            (Role::Bias, ImageOperands::BIAS),
            (Role::Level, ImageOperands::LOD),
            (Role::GradientX, ImageOperands::GRAD),
            (Role::GradientY, ImageOperands::GRAD),
            (Role::Offset, offset),
            (Role::FourOffsets, ImageOperands::CONST_OFFSETS),
            (Role::Sample, ImageOperands::SAMPLE),
        ];
        let mut operands = SmallVec::<[Typed; 6]>::from_slice(&[self.load_texture(lookup)]);
        for (value, ty) in fixed.iter().filter_map(|&role| lookup.get(role)) {
            operands.push(self.typed(value, ty));
        }
        let (mut mask, required) = (ImageOperands::empty(), operands.len());
        for ((value, ty), bit) in optional.into_iter().filter_map(|(role, bit)| Some((lookup.get(role)?, bit))) {
            operands.push(self.typed(value, ty));
            mask |= bit;
        }
        if mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS) {
            self.patch.require(Capability::ImageGatherExtended);
        }
        let literal =
            (!mask.is_empty()).then(|| Literal { word: mask.bits(), arguments_after: operands.len() - required });
        let result = (result != Type::Void).then(|| self.naga_type(result));
        self.call_stub(Stub { literal, ..Stub::new(op).taking(first) }, result, &operands)
    }

    pub(super) fn sample(&mut self, lookup: &mut Lookup, operation: TextureOperation, result: Type) -> Value {
        let is_explicit = lookup.get(Role::Level).or(lookup.get(Role::GradientX)).is_some();
        let op = match (operation, lookup.shape.shadow, is_explicit) {
            (TextureOperation::Gather, true, _) => Op::ImageDrefGather,
            (TextureOperation::Gather, false, _) => Op::ImageGather,
            (_, true, true) => Op::ImageSampleDrefExplicitLod,
            (_, true, false) => Op::ImageSampleDrefImplicitLod,
            (_, false, true) => Op::ImageSampleExplicitLod,
            (_, false, false) => Op::ImageSampleImplicitLod,
        };
        if op == Op::ImageGather && lookup.get(Role::Component).is_none() {
            lookup.set(Role::Component, (self.zero(Type::INT), Type::INT));
        }
        let (fixed, ty) =
            ([Role::Coordinate, Role::Reference, Role::Component], result.with_kind(lookup.texture.held_kind));
        let value = self.image_instruction(op, FirstOperand::Value, ty, lookup, &fixed).expect("a lookup has a result");
        self.delivered(lookup, operation, Term(value, ty)).0
    }

    /// `shadow2D` gives the comparison as a colour.
    fn as_color(&mut self, lookup: &Lookup, value: Value) -> Value {
        let binding = self.stage.variables[lookup.resource.global].bindings[lookup.resource.leaf];
        let mode = self.state.depth_modes.iter().find(|row| row.0 == binding).map(|row| row.1);
        let (zero, one) = (self.float(0.0), self.float(1.0));
        let channels = match mode.unwrap_or_default() {
            DepthMode::Luminance => [value, value, value, one],
            DepthMode::Intensity => [value; 4],
            DepthMode::Alpha => [zero, zero, zero, value],
            DepthMode::Red => [value, zero, zero, one],
        };
        self.compose(Type::VEC4, channels.to_vec())
    }

    pub(super) fn texel(&mut self, lookup: &Lookup, operation: TextureOperation, result: Type) -> Option<Value> {
        let (op, first, without_format) = match operation {
            TextureOperation::Atomic(operation) => return Some(self.image_atomic(lookup, operation, result)),
            TextureOperation::Load if lookup.is_image => {
                (Op::ImageRead, FirstOperand::Value, Capability::StorageImageReadWithoutFormat)
            }
            TextureOperation::Store => {
                (Op::ImageWrite, FirstOperand::Value, Capability::StorageImageWriteWithoutFormat)
            }
            _ => (Op::ImageFetch, FirstOperand::Image(lookup.texture.placeholder_index), Capability::Shader),
        };
        if !lookup.texture.has_format {
            self.patch.require(without_format);
        }
        let value = self.image_instruction(op, first, result, lookup, &[Role::Coordinate, Role::Data])?;
        if operation != TextureOperation::Load || !self.target.workarounds.image_loads_through_variable {
            return Some(value);
        }
        let variable = self.variable_with((value, result));
        Some(self.load_pointer(variable))
    }

    fn image_atomic(&mut self, lookup: &Lookup, operation: AtomicOperation, result: Type) -> Value {
        if !self.target.features.float_image_exchange && result == Type::FLOAT {
            self.refuse("`imageAtomicExchange` on a float image needs its texture bound as `r32ui`");
        } else if !lookup.texture.is_atomic {
            self.refuse("an atomic function needs an image in the format `r32i`, `r32ui` or `r32f`");
        }
        let data: SmallVec<[Operand; 2]> =
            [Role::Expected, Role::Data].into_iter().filter_map(|role| lookup.get(role)).collect();
        let mut operands = self.atomic_operands(&data);
        let sample = lookup.get(Role::Sample).map_or_else(|| self.zero(Type::INT), |sample| sample.0);
        let (coordinate, ty) = lookup.coordinate();
        let address = [self.typed(coordinate, ty), self.typed(sample, Type::INT)];
        operands.insert_from_slice(0, &address);
        operands.insert(0, self.load_texture(lookup));
        self.stub_value(
            Stub::new(atomic_op(operation, result == Type::INT)).taking(FirstOperand::Texel),
            result,
            &operands,
        )
    }
}

//! The texture and image functions. Their hundreds of overloads follow from the name and the sampler's type, so
//! they are worked out and not listed.

use smallvec::{SmallVec, smallvec};

use super::AtomicOperation;
use crate::Stage;
use crate::arena::Id;
use crate::glsl::extension::Extension::*;
use crate::glsl::language::{Availability, NEVER, feature, since};
use crate::glsl::tree::Expression;
use crate::glsl::types::{Type, Types};
use crate::glsl::words;
use crate::reflect::{Dimension, ScalarKind, TextureShape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextureOperation {
    Sample,
    Fetch,
    Gather,
    Size,
    Levels,
    Samples,
    Lod,
    Load,
    Store,
    Atomic(AtomicOperation),
}

/// What an argument after the texture is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Coordinate,
    /// A depth to compare with, where the coordinate does not hold it.
    Reference,
    Bias,
    Level,
    GradientX,
    GradientY,
    Offset,
    FourOffsets,
    Component,
    Sample,
    /// What an atomic compare-and-swap expects.
    Expected,
    Data,
}

/// A call in the typed tree.
pub(crate) struct TextureCall {
    pub operation: TextureOperation,
    pub projective: bool,
    pub texture: Id<Expression>,
    pub arguments: SmallVec<[(Role, Id<Expression>); 4]>,
}

/// What a function's name says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureFunction {
    pub operation: TextureOperation,
    pub projective: bool,
    takes_image: bool,
    level: Option<Role>,
    offset: Option<Role>,
    /// The `2D` of `texture2D`, which takes no other sampler.
    named_shape: Option<TextureShape>,
    pub needs: Availability,
}

pub(crate) struct TextureSignature {
    pub result: Type,
    pub parameters: SmallVec<[(Role, Type); 6]>,
    pub needs: Availability,
}

const GPU_SHADER4: Availability = since(NEVER, NEVER, &[ExtGpuShader4]);
const GATHER_EXTRAS: Availability = since(400, 310, &[ArbGpuShader5]);

impl TextureShape {
    /// The components of a position in one layer, or of a cube map's direction.
    pub(crate) fn axes(self) -> u8 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rect => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The components of `textureSize`.
    pub(crate) fn size_len(self) -> u8 {
        self.axes() - u8::from(self.dimension == Dimension::Cube) + u8::from(self.arrayed)
    }

    pub(crate) fn has_levels(self) -> bool {
        !self.multisampled && !matches!(self.dimension, Dimension::Rect | Dimension::Buffer)
    }
}

impl TextureFunction {
    const fn new(operation: TextureOperation, needs: Availability) -> Self {
        Self { operation, projective: false, takes_image: false, level: None, offset: None, named_shape: None, needs }
    }

    pub fn named(name: &str, stage: Stage) -> Option<Self> {
        use TextureOperation as O;
        if let Some(rest) = name.strip_prefix("image") {
            return Self::image_function(rest);
        }
        let with_offset = |role, function: Self| Self { offset: Some(role), ..function };
        let gather = since(400, 310, &[ArbTextureGather, ArbGpuShader5]);
        Some(match name {
            "textureGather" => Self::new(O::Gather, gather),
            "textureGatherOffset" => with_offset(Role::Offset, Self::new(O::Gather, gather)),
            "textureGatherOffsets" => with_offset(Role::FourOffsets, Self::new(O::Gather, feature::GPU_SHADER5)),
            "textureQueryLevels" => Self::new(O::Levels, since(430, NEVER, &[ArbTextureQueryLevels])),
            "textureSamples" => Self::new(O::Samples, since(450, NEVER, &[ArbShaderTextureImageSamples])),
            "textureQueryLod" if stage == Stage::Fragment => Self::new(O::Lod, since(400, NEVER, &[])),
            "textureQueryLOD" if stage == Stage::Fragment => {
                Self::new(O::Lod, since(NEVER, NEVER, &[ArbTextureQueryLod]))
            }
            _ => return Self::lookup_function(name, stage),
        })
    }

    fn image_function(name: &str) -> Option<Self> {
        use {AtomicOperation as A, TextureOperation as O};
        let atomics = since(420, 320, &[ArbShaderImageLoadStore, OesShaderImageAtomic]);
        let (operation, needs) = match name {
            "Load" => (O::Load, feature::IMAGES),
            "Store" => (O::Store, feature::IMAGES),
            "Size" => (O::Size, since(430, 310, &[ArbShaderImageSize])),
            "Samples" => (O::Samples, since(450, NEVER, &[ArbShaderTextureImageSamples])),
            "AtomicAdd" => (O::Atomic(A::Add), atomics),
            "AtomicMin" => (O::Atomic(A::Min), atomics),
            "AtomicMax" => (O::Atomic(A::Max), atomics),
            "AtomicAnd" => (O::Atomic(A::And), atomics),
            "AtomicOr" => (O::Atomic(A::Or), atomics),
            "AtomicXor" => (O::Atomic(A::Xor), atomics),
            "AtomicExchange" => (O::Atomic(A::Exchange), atomics),
            "AtomicCompSwap" => (O::Atomic(A::CompareSwap), atomics),
            _ => return None,
        };
        Some(Self { takes_image: true, ..Self::new(operation, needs) })
    }

    /// Reads a name such as `textureProjLodOffset` or `shadow2DGradARB`, from its end.
    fn lookup_function(name: &str, stage: Stage) -> Option<Self> {
        use TextureOperation as O;
        let families =
            [("textureSize", O::Size), ("texelFetch", O::Fetch), ("texture", O::Sample), ("shadow", O::Sample)];
        let (mut rest, operation) =
            families.iter().find_map(|&(prefix, family)| Some((name.strip_prefix(prefix)?, family)))?;
        let mut take = |suffix: &str| rest.strip_suffix(suffix).map(|shorter| rest = shorter).is_some();
        let (arb, ext) = (take("ARB"), take("EXT"));
        let offset = (operation != O::Size && take("Offset")).then_some(Role::Offset);
        let samples = operation == O::Sample;
        let level = [("Lod", Role::Level), ("Grad", Role::GradientX)].into_iter().find(|row| samples && take(row.0));
        let (level, projective) = (level.map(|row| row.1), samples && take("Proj"));
        let function = Self { projective, level, offset, ..Self::new(operation, feature::GLSL_130) };
        let shadow = name.starts_with("shadow");
        if rest.is_empty() {
            return (!shadow && !arb && !ext).then_some(function);
        }
        let shape =
            TextureShape { shadow, ..words::texture_shape(ScalarKind::Float, rest).filter(|shape| !shape.shadow)? };
        let needs = match level {
            _ if shape.multisampled || shape.arrayed && shape.dimension == Dimension::Cube => return None,
            Some(Role::GradientX) if arb => since(NEVER, NEVER, &[ArbShaderTextureLod]),
            _ if arb => return None,
            _ if ext => since(NEVER, NEVER, &[ExtShaderTextureLod, ExtShadowSamplers]),
            _ if !samples || offset.is_some() || shadow && shape.dimension == Dimension::Cube => GPU_SHADER4,
            Some(Role::GradientX) => GPU_SHADER4,
            _ if shape.arrayed => since(NEVER, NEVER, &[ExtTextureArray, ExtGpuShader4]),
            Some(_) if stage != Stage::Vertex => since(130, NEVER, &[ArbShaderTextureLod, ExtGpuShader4]).until(420),
            _ => feature::ALWAYS.until(420),
        };
        Some(Self { named_shape: Some(shape), needs, ..function })
    }

    /// The overload for these arguments, of which the first is the texture.
    pub fn signature(&self, arguments: &[Type], types: &mut Types) -> Option<TextureSignature> {
        let shape = match *arguments.first()? {
            Type::Sampler(shape) if !self.takes_image => shape,
            Type::Image(shape) if self.takes_image => shape,
            _ => return None,
        };
        if self.named_shape.is_some_and(|named| TextureShape { texel: shape.texel, ..named } != shape) {
            return None;
        }
        let texel = Type::Vector(shape.texel, 4);
        let mut signature = TextureSignature { result: texel, parameters: smallvec![], needs: self.needs };
        let floats = |size| Type::sized(ScalarKind::Float, size);
        match self.operation {
            TextureOperation::Sample => self.sample_parameters(shape, arguments, &mut signature)?,
            TextureOperation::Gather => self.gather_parameters(shape, arguments, types, &mut signature)?,
            TextureOperation::Size => {
                signature.result = Type::sized(ScalarKind::Int, shape.size_len());
                let named_rectangle = self.named_shape.is_some() && arguments.len() == 2;
                if shape.has_levels() && !self.takes_image || named_rectangle {
                    signature.parameters.push((Role::Level, Type::INT));
                }
            }
            TextureOperation::Levels if shape.has_levels() => signature.result = Type::INT,
            TextureOperation::Samples if shape.multisampled => signature.result = Type::INT,
            TextureOperation::Lod if shape.has_levels() => {
                signature.result = floats(2);
                signature.parameters.push((Role::Coordinate, floats(shape.axes())));
            }
            TextureOperation::Levels | TextureOperation::Samples | TextureOperation::Lod => return None,
            _ => self.texel_parameters(shape, &mut signature)?,
        }
        (signature.parameters.len() + 1 == arguments.len()).then_some(signature)
    }

    fn sample_parameters(
        &self,
        shape: TextureShape,
        arguments: &[Type],
        signature: &mut TextureSignature,
    ) -> Option<()> {
        let is_cube = shape.dimension == Dimension::Cube;
        let position = shape.axes() + u8::from(shape.arrayed);
        let crowded = shape.shadow && position >= 3;
        let exists = !shape.multisampled
            && shape.dimension != Dimension::Buffer
            && !(self.projective && (is_cube || shape.arrayed))
            && !(self.offset.is_some() && is_cube)
            && !(self.level == Some(Role::Level) && (crowded || !shape.has_levels()))
            && !(self.level.is_some() && shape.shadow && position == 4);
        if !exists {
            return None;
        }
        let size = match (self.projective, shape.shadow) {
            (true, _) if shape.shadow || arguments.get(1)?.rows() == 4 => 4,
            (true, _) => position + 1,
            (false, true) => (position + 1).clamp(3, 4),
            (false, false) => position,
        };
        let parameters = &mut signature.parameters;
        parameters.push((Role::Coordinate, Type::sized(ScalarKind::Float, size)));
        if shape.shadow && position == 4 {
            parameters.push((Role::Reference, Type::FLOAT));
        }
        let gradient = Type::sized(ScalarKind::Float, shape.axes());
        match self.level {
            Some(Role::Level) => parameters.push((Role::Level, Type::FLOAT)),
            Some(_) => parameters.extend([(Role::GradientX, gradient), (Role::GradientY, gradient)]),
            None => {}
        }
        parameters.extend(self.offset.map(|role| (role, Type::sized(ScalarKind::Int, shape.axes()))));
        let takes_bias = self.level.is_none() && shape.has_levels() && !(crowded && shape.arrayed);
        if takes_bias && arguments.len() == parameters.len() + 2 {
            parameters.push((Role::Bias, Type::FLOAT));
        }
        // `shadow2D` gives a `vec4`, but ESSL's `shadow2DEXT` a `float`.
        let is_essl_shadow = self.needs == since(NEVER, NEVER, &[ExtShaderTextureLod, ExtShadowSamplers]);
        if shape.shadow && (self.named_shape.is_none() || is_essl_shadow) {
            signature.result = Type::FLOAT;
        }
        if self.named_shape.is_some() && shape.texel != ScalarKind::Float {
            signature.needs = GPU_SHADER4;
        }
        Some(())
    }

    fn gather_parameters(
        &self,
        shape: TextureShape,
        arguments: &[Type],
        types: &mut Types,
        signature: &mut TextureSignature,
    ) -> Option<()> {
        let is_flat = matches!(shape.dimension, Dimension::D2 | Dimension::Rect) && !shape.multisampled;
        if !is_flat && (shape.dimension != Dimension::Cube || self.offset.is_some()) {
            return None;
        }
        let parameters = &mut signature.parameters;
        parameters.push((Role::Coordinate, Type::sized(ScalarKind::Float, shape.axes() + u8::from(shape.arrayed))));
        if shape.shadow {
            parameters.push((Role::Reference, Type::FLOAT));
        }
        let offset = Type::Vector(ScalarKind::Int, 2);
        parameters.extend(self.offset.map(|role| match role {
            Role::FourOffsets => (role, types.array(offset, Some(4))),
            _ => (role, offset),
        }));
        let picks_component = !shape.shadow && arguments.len() == parameters.len() + 2;
        if picks_component {
            parameters.push((Role::Component, Type::INT));
        }
        if (picks_component || shape.shadow || shape.dimension == Dimension::Rect)
            && self.offset != Some(Role::FourOffsets)
        {
            signature.needs = GATHER_EXTRAS;
        }
        Some(())
    }

    /// For the functions that address a texel by integers.
    fn texel_parameters(&self, shape: TextureShape, signature: &mut TextureSignature) -> Option<()> {
        let is_cube = shape.dimension == Dimension::Cube;
        let no_offset = shape.multisampled || shape.dimension == Dimension::Buffer;
        if !self.takes_image && (is_cube || shape.shadow || no_offset && self.offset.is_some()) {
            return None;
        }
        let size = if is_cube { 3 } else { shape.size_len() };
        let parameters = &mut signature.parameters;
        parameters.push((Role::Coordinate, Type::sized(ScalarKind::Int, size)));
        if shape.multisampled {
            parameters.push((Role::Sample, Type::INT));
        } else if shape.has_levels() && !self.takes_image {
            parameters.push((Role::Level, Type::INT));
        }
        parameters.extend(self.offset.map(|role| (role, Type::sized(ScalarKind::Int, shape.axes()))));
        match self.operation {
            TextureOperation::Store => {
                parameters.push((Role::Data, std::mem::replace(&mut signature.result, Type::Void)))
            }
            TextureOperation::Atomic(operation) => {
                if shape.texel == ScalarKind::Float && operation != AtomicOperation::Exchange {
                    return None;
                }
                signature.result = Type::Scalar(shape.texel);
                if operation == AtomicOperation::CompareSwap {
                    parameters.push((Role::Expected, signature.result));
                }
                parameters.push((Role::Data, signature.result));
            }
            _ => {}
        }
        Some(())
    }
}

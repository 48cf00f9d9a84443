//! How a shader reads textures and images.

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::emulation::{Filter, Filters};
use glslate::reflect::ImageFormat;

use super::{Compare, Target, TextureId};
use crate::gl::{self, GLenum, gl_enums};
use crate::pixels::Swizzle;

gl_enums! {
    Wrap {
        Repeat = REPEAT,
        MirroredRepeat = MIRRORED_REPEAT,
        ClampToEdge = CLAMP_TO_EDGE,
        ClampToBorder = CLAMP_TO_BORDER,
        MirrorClampToEdge = MIRROR_CLAMP_TO_EDGE,
    }

    ImageUse {
        Read = READ_ONLY,
        Write = WRITE_ONLY,
        ReadAndWrite = READ_WRITE,
    }
}

/// GL's name for a filter.
pub fn filter_enum(filter: Filter, mipmap: Option<Filter>) -> GLenum {
    match (filter, mipmap) {
        (Filter::Nearest, None) => gl::NEAREST,
        (Filter::Linear, None) => gl::LINEAR,
        (Filter::Nearest, Some(Filter::Nearest)) => gl::NEAREST_MIPMAP_NEAREST,
        (Filter::Nearest, Some(Filter::Linear)) => gl::NEAREST_MIPMAP_LINEAR,
        (Filter::Linear, Some(Filter::Nearest)) => gl::LINEAR_MIPMAP_NEAREST,
        (Filter::Linear, Some(Filter::Linear)) => gl::LINEAR_MIPMAP_LINEAR,
    }
}

/// A float that compares and hashes by its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct FloatBits(u32);

impl FloatBits {
    pub const fn new(value: f32) -> Self {
        Self(value.to_bits())
    }

    pub fn get(self) -> f32 {
        f32::from_bits(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Border {
    Floats([FloatBits; 4]),
    Integers([i32; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub filters: Filters,
    pub wraps: [Wrap; 3],
    pub compare: Option<Compare>,
    pub decodes_srgb: bool,
    pub lod_limits: [FloatBits; 2],
    /// It needs `SAMPLER_BIAS`.
    pub lod_bias: FloatBits,
    pub anisotropy: FloatBits,
    pub border: Border,
}

impl Sampler {
    /// GL's first state.
    pub const INITIAL: Self = Self {
        filters: Filters { magnify: Filter::Linear, minify: Filter::Nearest, mipmap: Some(Filter::Linear) },
        wraps: [Wrap::Repeat; 3],
        compare: None,
        decodes_srgb: true,
        lod_limits: [FloatBits::new(-1000.0), FloatBits::new(1000.0)],
        lod_bias: FloatBits::new(0.0),
        anisotropy: FloatBits::new(1.0),
        border: Border::Floats([FloatBits::new(0.0); 4]),
    };

    /// One that every format allows.
    pub const NEAREST: Self =
        Self { filters: Filters { magnify: Filter::Nearest, minify: Filter::Nearest, mipmap: None }, ..Self::INITIAL };
}

/// What a shader sees of a texture. Within one draw, a texture is seen in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exposure {
    /// The first level and the last.
    pub levels: [u32; 2],
    pub swizzle: Swizzle,
    /// Of a depth and stencil texture. It needs `STENCIL_SAMPLING`.
    pub shows_stencil: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampledTexture {
    /// None reads as opaque black.
    pub texture: Option<TextureId>,
    pub target: Target,
    pub seen: Exposure,
    pub sampler: Sampler,
}

impl SampledTexture {
    pub fn absent(target: Target) -> Self {
        let seen = Exposure { levels: [0; 2], swizzle: Swizzle::IDENTITY, shows_stencil: false };
        Self { texture: None, target, seen, sampler: Sampler::NEAREST }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoundImage {
    pub texture: TextureId,
    pub level: u32,
    /// None for all.
    pub layer: Option<u32>,
    pub usage: ImageUse,
    /// Its texels have the size of the texture's.
    pub format: ImageFormat,
}

//! What a lookup does for its sampler.

use borsh::{BorshDeserialize, BorshSerialize};

use super::TexelFormat;

/// How texels, or levels, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Filter {
    /// The nearest one is taken.
    Nearest,
    /// The neighbours are mixed.
    Linear,
}

/// A sampler's filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Filters {
    /// `GL_TEXTURE_MAG_FILTER`
    pub magnify: Filter,
    /// The first half of `GL_TEXTURE_MIN_FILTER`.
    pub minify: Filter,
    /// Its second half, if it has one.
    pub mipmap: Option<Filter>,
}

impl Filters {
    pub(crate) fn without_mixing(self) -> Self {
        Self { magnify: Filter::Nearest, minify: Filter::Nearest, mipmap: self.mipmap.and(Some(Filter::Nearest)) }
    }
}

/// The part of sampling that the shader does. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[non_exhaustive]
pub struct SamplerEmulation {
    /// The driver gives integers that stand for this normalised format. Its channels are those after the texture's
    /// swizzle, and one that the swizzle fills with a constant has no bits.
    pub integers: Option<TexelFormat>,
    /// The shader filters. The driver's sampler still wraps, but takes the nearest texel of the nearest level, with
    /// no bias and no limits to the level.
    pub filters: Option<Filters>,
    /// With `filters`, a cube map has seams: the filter stops at each face's edge.
    pub has_seams: bool,
    /// The axes that wrap by `GL_CLAMP`. The driver's sampler clamps them to the border.
    pub clamped_axes: [bool; 3],
    /// With `filters`, in SPIR-V, the axes that wrap to a border whose colour is
    /// [`OwnUniform::BorderColor`](super::OwnUniform::BorderColor). The driver's sampler clamps them to the edge.
    pub border_axes: [bool; 3],
    /// The depth to compare with is clamped, as for a fixed-point texture.
    pub clamps_reference: bool,
    /// A buffer texture is folded into a 2D texture 2,048 texels wide.
    pub is_folded: bool,
}

impl SamplerEmulation {
    pub(crate) fn has_border(self) -> bool {
        self.filters.is_some() && self.border_axes.contains(&true)
    }
}

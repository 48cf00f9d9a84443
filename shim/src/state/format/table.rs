//! Desktop GL's internal formats.

use super::{Base, can};
use crate::backend::FormatUses;
use crate::gl::{self, types::*};
use crate::pixels::own_layout;

/// The sized format that stands for an unsized, generic, odd-sized or legacy one. Alpha stays in the alpha channel,
/// so that rendering, blending and blits need no help.
pub fn alias(internal: GLenum) -> Option<(Base, GLenum)> {
    use Base::*;
    Some(match internal {
        gl::RED | gl::COMPRESSED_RED => (Red, gl::R8),
        gl::RG | gl::COMPRESSED_RG => (Rg, gl::RG8),
        3 | gl::RGB | gl::COMPRESSED_RGB | gl::R3_G3_B2 | gl::RGB4 | gl::RGB5 => (Rgb, gl::RGB8),
        4 | gl::RGBA | gl::COMPRESSED_RGBA => (Rgba, gl::RGBA8),
        gl::RGB10 => (Rgb, gl::RGB10_A2),
        gl::RGB12 => (Rgb, gl::RGB16),
        gl::RGBA2 => (Rgba, gl::RGBA4),
        gl::RGBA12 => (Rgba, gl::RGBA16),
        gl::RED_SNORM => (Red, gl::R8_SNORM),
        gl::RG_SNORM => (Rg, gl::RG8_SNORM),
        gl::RGB_SNORM => (Rgb, gl::RGB8_SNORM),
        gl::RGBA_SNORM => (Rgba, gl::RGBA8_SNORM),
        gl::SRGB | gl::COMPRESSED_SRGB => (Rgb, gl::SRGB8),
        gl::SRGB_ALPHA | gl::COMPRESSED_SRGB_ALPHA => (Rgba, gl::SRGB8_ALPHA8),
        gl::DEPTH_COMPONENT => (Depth, gl::DEPTH_COMPONENT24),
        gl::DEPTH_COMPONENT32 => (Depth, gl::DEPTH_COMPONENT32F),
        gl::DEPTH_STENCIL => (DepthStencil, gl::DEPTH24_STENCIL8),
        gl::STENCIL_INDEX | gl::STENCIL_INDEX1 | gl::STENCIL_INDEX4 | gl::STENCIL_INDEX16 => {
            (Stencil, gl::STENCIL_INDEX8)
        }
        gl::SLUMINANCE | gl::SLUMINANCE8 | gl::COMPRESSED_SLUMINANCE => (Luminance, gl::SRGB8_ALPHA8),
        gl::SLUMINANCE_ALPHA | gl::SLUMINANCE8_ALPHA8 | gl::COMPRESSED_SLUMINANCE_ALPHA => {
            (LuminanceAlpha, gl::SRGB8_ALPHA8)
        }
        2
        | gl::LUMINANCE_ALPHA
        | gl::COMPRESSED_LUMINANCE_ALPHA
        | gl::LUMINANCE4_ALPHA4
        | gl::LUMINANCE6_ALPHA2
        | gl::LUMINANCE8_ALPHA8 => (LuminanceAlpha, gl::RGBA8),
        gl::LUMINANCE12_ALPHA4 | gl::LUMINANCE12_ALPHA12 | gl::LUMINANCE16_ALPHA16 => (LuminanceAlpha, gl::RGBA16),
        gl::LUMINANCE_ALPHA_SNORM | gl::LUMINANCE8_ALPHA8_SNORM => (LuminanceAlpha, gl::RGBA8_SNORM),
        gl::LUMINANCE16_ALPHA16_SNORM => (LuminanceAlpha, gl::RGBA16_SNORM),
        gl::ALPHA | gl::COMPRESSED_ALPHA | gl::ALPHA4 | gl::ALPHA8 => (Alpha, gl::RGBA8),
        gl::ALPHA12 | gl::ALPHA16 => (Alpha, gl::RGBA16),
        gl::ALPHA_SNORM | gl::ALPHA8_SNORM => (Alpha, gl::RGBA8_SNORM),
        gl::ALPHA16_SNORM => (Alpha, gl::RGBA16_SNORM),
        1 | gl::LUMINANCE | gl::COMPRESSED_LUMINANCE | gl::LUMINANCE4 | gl::LUMINANCE8 => (Luminance, gl::R8),
        gl::LUMINANCE12 | gl::LUMINANCE16 => (Luminance, gl::R16),
        gl::LUMINANCE_SNORM | gl::LUMINANCE8_SNORM => (Luminance, gl::R8_SNORM),
        gl::LUMINANCE16_SNORM => (Luminance, gl::R16_SNORM),
        gl::INTENSITY | gl::COMPRESSED_INTENSITY | gl::INTENSITY4 | gl::INTENSITY8 => (Intensity, gl::R8),
        gl::INTENSITY12 | gl::INTENSITY16 => (Intensity, gl::R16),
        gl::INTENSITY_SNORM | gl::INTENSITY8_SNORM => (Intensity, gl::R8_SNORM),
        gl::INTENSITY16_SNORM => (Intensity, gl::R16_SNORM),
        _ => return legacy_float_or_integer(internal),
    })
}

/// `GL_ARB_texture_float` and `GL_EXT_texture_integer` number their formats in runs of six for each type: RGBA, RGB,
/// and then the four legacy ones.
fn legacy_float_or_integer(internal: GLenum) -> Option<(Base, GLenum)> {
    const RUNS: [(GLenum, GLenum); 8] = [
        (gl::RGBA32F, gl::R32F),
        (gl::RGBA16F, gl::R16F),
        (gl::RGBA32UI, gl::R32UI),
        (gl::RGBA16UI, gl::R16UI),
        (gl::RGBA8UI, gl::R8UI),
        (gl::RGBA32I, gl::R32I),
        (gl::RGBA16I, gl::R16I),
        (gl::RGBA8I, gl::R8I),
    ];
    RUNS.into_iter().find_map(|(rgba, red)| match internal.checked_sub(rgba)? {
        2 => Some((Base::Alpha, rgba)),
        3 => Some((Base::Intensity, red)),
        4 => Some((Base::Luminance, red)),
        5 => Some((Base::LuminanceAlpha, rgba)),
        _ => None,
    })
}

/// The four-channel format for a three-channel one that the device cannot render to.
pub fn padded(sized: GLenum) -> GLenum {
    match sized {
        gl::RGB8 if !can(sized, FormatUses::RENDER) => gl::RGBA8,
        gl::SRGB8 => gl::SRGB8_ALPHA8,
        gl::RGB8_SNORM => gl::RGBA8_SNORM,
        gl::RGB16 => gl::RGBA16,
        gl::RGB16_SNORM => gl::RGBA16_SNORM,
        gl::RGB16F => gl::RGBA16F,
        gl::RGB32F => gl::RGBA32F,
        gl::RGB8UI => gl::RGBA8UI,
        gl::RGB8I => gl::RGBA8I,
        gl::RGB16UI => gl::RGBA16UI,
        gl::RGB16I => gl::RGBA16I,
        gl::RGB32UI => gl::RGBA32UI,
        gl::RGB32I => gl::RGBA32I,
        _ => sized,
    }
}

/// The format with the first one or two channels of a legacy format's sized one.
pub fn with_channels(sized: GLenum, channels: usize) -> GLenum {
    let format = match (own_layout(sized), channels) {
        (Some((gl::RGBA, ty)), 1) => (gl::RED, ty),
        (Some((gl::RGBA, ty)), _) => (gl::RG, ty),
        (Some((gl::RGBA_INTEGER, ty)), 1) => (gl::RED_INTEGER, ty),
        (Some((gl::RGBA_INTEGER, ty)), _) => (gl::RG_INTEGER, ty),
        _ => return sized,
    };
    // GL numbers all the formats of one and two channels in a row.
    (gl::R8..=gl::RG32UI).find(|&candidate| own_layout(candidate) == Some(format)).unwrap_or(sized)
}

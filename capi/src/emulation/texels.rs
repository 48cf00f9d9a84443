//! Samplers, images and draw buffers whose format, filter or blending the driver lacks.

use std::mem::MaybeUninit;

use glslate::emulation::{self, BlendEquation, BlendFactor, Combination, LogicOp};

use crate::arguments::{choice, chosen, gl_enum, invalid};
use crate::gl_state::image_format;
use crate::status::Result;

/// What a channel's bits mean.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Number {
    Unorm,
    Snorm,
    Float,
    Int,
    Uint,
}
choice!(Number as emulation::Number: Unorm, Snorm, Float, Int, Uint);

/// A colour format, as the application sees it.
#[repr(C)]
pub struct TexelFormat {
    number: MaybeUninit<Number>,
    /// Of red, green, blue and alpha; 0 for a channel that it lacks.
    bits: [u8; 4],
}

impl TexelFormat {
    unsafe fn read(&self) -> Result<emulation::TexelFormat> {
        if let Some(bits) = self.bits.iter().find(|&&bits| bits > 32) {
            return Err(invalid(format_args!("a channel cannot have {bits} bits")));
        }
        // SAFETY: C has initialized the field.
        Ok(emulation::TexelFormat { number: unsafe { chosen(self.number) }?, bits: self.bits })
    }

    unsafe fn read_held_as_integers(&self) -> Result<emulation::TexelFormat> {
        // SAFETY: the caller vouches for the format.
        let format = unsafe { self.read() }?;
        match format.number {
            emulation::Number::Unorm | emulation::Number::Snorm => Ok(format),
            _ => Err(invalid("integers can stand only for a normalized format")),
        }
    }
}

/// The part of sampling that the shader does.
#[repr(C)]
pub struct SamplerEmulation {
    slot: u32,
    /// The driver gives integers that stand for this normalized format. NULL if it does not.
    integers: *const TexelFormat,
    /// GL_TEXTURE_MIN_FILTER if the shader filters, and otherwise 0.
    min_filter: u32,
    /// GL_TEXTURE_MAG_FILTER, likewise.
    mag_filter: u32,
    /// The shader's filter stops at the edge of each face of a cube map.
    has_seams: bool,
    /// The axes that wrap by GL_CLAMP.
    clamped_axes: [bool; 3],
    /// In SPIR-V, the axes on which the shader's filter supplies the border colour.
    border_axes: [bool; 3],
    /// The depth to compare with is clamped, as for a fixed-point texture.
    clamps_reference: bool,
    /// A buffer texture is folded into a 2D texture 2,048 texels wide.
    is_folded: bool,
}

/// The filter within a level, and that between levels.
fn filter_of(value: u32) -> Option<(emulation::Filter, Option<emulation::Filter>)> {
    use emulation::Filter::{Linear, Nearest};

    const GL_NEAREST: u32 = 0x2600;
    const GL_LINEAR: u32 = 0x2601;
    const GL_NEAREST_MIPMAP_NEAREST: u32 = 0x2700;
    const GL_LINEAR_MIPMAP_NEAREST: u32 = 0x2701;
    const GL_NEAREST_MIPMAP_LINEAR: u32 = 0x2702;
    const GL_LINEAR_MIPMAP_LINEAR: u32 = 0x2703;
    Some(match value {
        GL_NEAREST => (Nearest, None),
        GL_LINEAR => (Linear, None),
        GL_NEAREST_MIPMAP_NEAREST => (Nearest, Some(Nearest)),
        GL_LINEAR_MIPMAP_NEAREST => (Linear, Some(Nearest)),
        GL_NEAREST_MIPMAP_LINEAR => (Nearest, Some(Linear)),
        GL_LINEAR_MIPMAP_LINEAR => (Linear, Some(Linear)),
        _ => return None,
    })
}

impl SamplerEmulation {
    fn filters(&self) -> Result<Option<emulation::Filters>> {
        if (self.min_filter, self.mag_filter) == (0, 0) {
            return Ok(None);
        }
        let (minify, mipmap) = gl_enum(self.min_filter, "minifying filter", filter_of)?;
        let without_levels = |value| filter_of(value).filter(|(_, mipmap)| mipmap.is_none());
        let (magnify, _) = gl_enum(self.mag_filter, "magnifying filter", without_levels)?;
        Ok(Some(emulation::Filters { magnify, minify, mipmap }))
    }

    pub unsafe fn read(&self) -> Result<(u32, emulation::SamplerEmulation)> {
        let mut own = emulation::SamplerEmulation::default();
        // SAFETY: the caller vouches for the format.
        own.integers = unsafe { self.integers.as_ref().map(|format| format.read_held_as_integers()) }.transpose()?;
        own.filters = self.filters()?;
        own.has_seams = self.has_seams;
        own.clamped_axes = self.clamped_axes;
        own.border_axes = self.border_axes;
        own.clamps_reference = self.clamps_reference;
        own.is_folded = self.is_folded;
        Ok((self.slot, own))
    }
}

/// An image whose texture the driver holds in another format than that of its unit.
#[repr(C)]
pub struct ImageEmulation {
    slot: u32,
    /// The texture's own format, such as GL_RG16F.
    texture: u32,
    /// The format that the code declares.
    held_as: u32,
}

impl ImageEmulation {
    pub fn read(&self) -> Result<(u32, emulation::ImageEmulation)> {
        let (texture, held_as) = (image_format(self.texture)?, image_format(self.held_as)?);
        Ok((self.slot, emulation::ImageEmulation { texture, held_as }))
    }
}

/// What the driver keeps a draw buffer's texels in.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Holder {
    /// A format with the same range and precision.
    Own,
    /// One with more of either. The shader clamps and rounds.
    Wider,
    /// Integers, which stand for a normalized format's fractions.
    Integers,
}
choice!(Holder as emulation::Holder: Own, Wider, Integers);

/// The arguments of glBlendFuncSeparate and glBlendEquationSeparate. Each pair is for the colour, and then for alpha.
#[repr(C)]
pub struct Blend {
    source: [u32; 2],
    destination: [u32; 2],
    equations: [u32; 2],
}

fn pair<T>([color, alpha]: [u32; 2], name: &str, from_gl_enum: fn(u32) -> Option<T>) -> Result<[T; 2]> {
    Ok([gl_enum(color, name, from_gl_enum)?, gl_enum(alpha, name, from_gl_enum)?])
}

impl Blend {
    fn read(&self) -> Result<emulation::Blend> {
        Ok(emulation::Blend {
            source: pair(self.source, "blend factor", BlendFactor::from_gl_enum)?,
            destination: pair(self.destination, "blend factor", BlendFactor::from_gl_enum)?,
            equations: pair(self.equations, "blend equation", BlendEquation::from_gl_enum)?,
        })
    }
}

/// A draw buffer that the shader converts, blends or combines for. The driver's own blending is off for it.
#[repr(C)]
pub struct ColorEmulation {
    draw_buffer: u32,
    format: TexelFormat,
    holder: MaybeUninit<Holder>,
    /// NULL if blending is off.
    blend: *const Blend,
    /// The argument of glLogicOp, or 0 if that is off. As in GL, it takes the place of blending.
    logic_op: u32,
}

impl ColorEmulation {
    pub unsafe fn read(&self) -> Result<(u32, emulation::ColorEmulation)> {
        // SAFETY: the caller vouches for every field.
        let (format, holder, blend) = unsafe {
            let holder = chosen(self.holder)?;
            let is_integers = holder == emulation::Holder::Integers;
            let format = if is_integers { self.format.read_held_as_integers() } else { self.format.read() };
            (format?, holder, self.blend.as_ref())
        };
        let combination = match (self.logic_op, blend) {
            (0, None) => Combination::Replace,
            (0, Some(blend)) => Combination::Blend(blend.read()?),
            (operation, _) => Combination::Logic(gl_enum(operation, "logic operation", LogicOp::from_gl_enum)?),
        };
        Ok((self.draw_buffer, emulation::ColorEmulation { texels: emulation::Texels { format, holder }, combination }))
    }
}

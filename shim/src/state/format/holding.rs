//! The device format that holds each internal format, and how texels get into it and out of it.
//!
//! A normalised format that the device lacks is held as integers of the same size. That keeps every bit and costs no more
//! bandwidth; shaders convert, filter and blend.

use glslate::emulation::{Holder, Number, TexelFormat, Texels};
use glslate::reflect::ImageFormat;

use super::{Base, Channel, Format, can, layout_of, table};
use crate::backend::{FormatUses, Target};
use crate::error::{self, Result};
use crate::gl::{self, types::*};
use crate::pixels::{Class, Layout, Pixels, Swizzle};

/// Each normalised format that a device may lack, and its integer twin.
const TWINS: [(GLenum, GLenum); 9] = [
    (gl::R16, gl::R16UI),
    (gl::RG16, gl::RG16UI),
    (gl::RGBA16, gl::RGBA16UI),
    (gl::R8_SNORM, gl::R8I),
    (gl::RG8_SNORM, gl::RG8I),
    (gl::RGBA8_SNORM, gl::RGBA8I),
    (gl::R16_SNORM, gl::R16I),
    (gl::RG16_SNORM, gl::RG16I),
    (gl::RGBA16_SNORM, gl::RGBA16I),
];

fn twin_of(format: GLenum) -> Option<GLenum> {
    TWINS.iter().find(|row| row.0 == format).map(|row| row.1)
}

/// A format that the device can sample. A texture stays in it, and is filtered by the device, until it is drawn to.
pub(super) fn sampled_format(sized: GLenum) -> GLenum {
    let padded = table::padded(sized);
    match padded {
        _ if can(padded, FormatUses::SAMPLE) => padded,
        gl::RGB565 | gl::RGBA4 | gl::RGB5_A1 => gl::RGBA8,
        _ => twin_of(padded).unwrap_or(padded),
    }
}

/// Whether the device's image units have a format.
pub fn is_storable(format: ImageFormat) -> bool {
    can(format.gl_enum(), FormatUses::STORE)
}

/// The image format, of the few that every device has, that holds a format exactly in the least room.
pub fn image_holder(format: ImageFormat) -> ImageFormat {
    use ImageFormat::*;
    match format {
        _ if is_storable(format) => format,
        R8 => Rgba8,
        R16 => R32ui,
        R16Snorm => R32i,
        Rg16 | Rgba16 | Rgb10A2 => Rgba16ui,
        Rg16Snorm | Rgba16Snorm => Rgba16i,
        R8Snorm | Rg8Snorm => Rgba8i,
        other => other.for_essl(),
    }
}

impl Format {
    fn held_in(self, held_as: GLenum) -> Self {
        Self { held_as, layout: layout_of(held_as), ..self }
    }

    /// The device's format as a format of its own, for what must not convert.
    pub fn held(self) -> Self {
        Self::known(self.held_as).held_in(self.held_as)
    }

    /// Whether the device can attach it as it is held.
    pub fn is_renderable(self) -> bool {
        can(self.held_as, FormatUses::RENDER)
    }

    /// Whether the device can only sample it, though GL lets the application draw to it.
    pub fn must_move_to_be_drawn_to(self) -> bool {
        !self.is_renderable() && self.compression.is_none() && self.sized != gl::RGB9_E5
    }

    /// The same texels in a device format that can be attached.
    pub fn renderable(self) -> Self {
        let sampled = self.held_in(if self.sized == gl::RGB9_E5 { gl::RGBA16F } else { sampled_format(self.sized) });
        twin_of(sampled.held_as).filter(|_| !sampled.is_renderable()).map_or(sampled, |twin| self.held_in(twin))
    }

    /// The same texels with several samples. Phones have none for integers, so floats hold what integers would.
    pub fn multisampled(self, target: Target) -> Self {
        let renderable = self.renderable();
        if !renderable.is_held_as_integers() {
            return renderable;
        }
        let [exact, half] = match renderable.layout.channels.len() {
            1 => [gl::R32F, gl::R16F],
            2 => [gl::RG32F, gl::RG16F],
            _ => [gl::RGBA32F, gl::RGBA16F],
        }
        .map(|held_as| self.held_in(held_as));
        if !exact.sample_counts(target).is_empty() {
            return exact;
        }
        error::warn_once("multisampling 16-bit and signed normalised formats with all their bits");
        half
    }

    /// The same texels in a format that an image unit can have.
    pub fn for_images(self) -> Self {
        self.image_format().map_or(self, |format| self.held_in(image_holder(format).gl_enum()))
    }

    /// The device format that reads a buffer's bytes as these texels. A legacy format's channels come first in it.
    pub fn for_buffers(self) -> Self {
        let held_as = match self.natural.channels.len() {
            channels if self.base.is_legacy() => table::with_channels(self.sized, channels),
            _ => self.sized,
        };
        self.held_in(twin_of(held_as).unwrap_or(held_as))
    }

    pub fn image_format(self) -> Option<ImageFormat> {
        ImageFormat::from_gl_enum(self.sized).filter(|_| self.compression.is_none())
    }

    /// The device's format, if an image unit can have that.
    pub fn device_image_format(self) -> Option<ImageFormat> {
        ImageFormat::from_gl_enum(self.held_as).filter(|&format| is_storable(format))
    }

    pub fn is_held_as_integers(self) -> bool {
        self.class() == Class::Color && self.layout.class == Class::Integer
    }

    /// A colour format's channels, in the device's order.
    fn texel_format(self) -> TexelFormat {
        let own = Self { base: Base::of(layout_of(self.sized)), natural: layout_of(self.sized), ..self };
        let mut bits = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha].map(|part| own.bits(part) as u8);
        if self.hides_alpha() {
            bits[3] = 0;
        }
        let number = match self.component_type() {
            gl::UNSIGNED_NORMALIZED => Number::Unorm,
            gl::SIGNED_NORMALIZED => Number::Snorm,
            gl::INT => Number::Int,
            gl::UNSIGNED_INT => Number::Uint,
            _ => Number::Float,
        };
        TexelFormat { number, bits }
    }

    /// How a colour format is held.
    pub fn texels(self) -> Texels {
        match self.sized {
            gl::RGB9_E5 => Texels { format: self.held().texel_format(), holder: Holder::Own },
            _ if self.held_as == self.sized => Texels { format: self.texel_format(), holder: Holder::Own },
            _ => Texels::held_in(self.texel_format(), self.held().texel_format()),
        }
    }

    /// Whether a draw, a clear or a blit has to clamp, round or convert what it writes.
    pub fn needs_converting(self) -> bool {
        self.held_as != self.sized && self.class().is_color() && self.texels().holder != Holder::Own
    }

    /// What a shader is to make of the integers that it samples through a swizzle, if it gets integers.
    pub fn sampled_integers(self, swizzle: Swizzle) -> Option<TexelFormat> {
        let format = self.is_held_as_integers().then(|| self.texel_format())?;
        Some(TexelFormat {
            bits: swizzle.channels().map(|channel| channel.map_or(0, |channel| format.bits[channel])),
            ..format
        })
    }

    /// Whether the device's texels are more than padded, so that their bits cannot be reinterpreted.
    pub fn loses_bits(self) -> bool {
        let padded = table::padded(self.sized);
        let keeps_bits = self.held_as == padded || twin_of(padded) == Some(self.held_as);
        self.device_compression().is_none() && (self.compression.is_some() || !keeps_bits)
    }

    /// The layout of pixels whose bytes are the device's texels as they stand.
    pub fn plain_layout(self) -> Option<Layout> {
        let is_plain = !self.loses_bits() && self.internal != gl::DEPTH_COMPONENT32;
        is_plain.then(|| layout_of(table::padded(self.sized)))
    }

    /// Pixels in the device's layout, with the range and precision that the format should have.
    pub fn encode(self, pixels: Pixels) -> Result<Vec<u8>> {
        if self.internal == gl::DEPTH_COMPONENT32 {
            return pixels.convert_with(self.layout, |texel| texel.map(|depth| depth.clamp(0.0, 1.0)));
        }
        if let Some(plain) = self.plain_layout() {
            return pixels.convert(plain);
        }
        let rounded = Pixels::new(self.natural, pixels.convert(self.natural)?);
        if !self.is_held_as_integers() {
            return rounded.convert(self.layout);
        }
        let greatest = self.texel_format().greatest();
        rounded.convert_with(self.layout, |texel| std::array::from_fn(|i| (texel[i] * f64::from(greatest[i])).round()))
    }

    /// The values of texels as the device gave them.
    pub fn decode(self, held: Pixels) -> Result<Pixels> {
        let values = match self.plain_layout() {
            _ if !self.is_held_as_integers() => held,
            Some(plain) => Pixels::new(plain, held.convert(self.layout)?),
            None => {
                let (greatest, own) = (self.texel_format().greatest().map(f64::from), layout_of(self.sized));
                Pixels::new(own, held.convert_with(own, |texel| std::array::from_fn(|i| texel[i] / greatest[i]))?)
            }
        };
        Ok(values.swizzled(self.base.read_back()))
    }

    /// Whether the device has colour channels that the application must not see.
    pub fn hides_channels(self) -> bool {
        self.hides_alpha() || self.base == Base::Red && self.layout.channels.len() > 1
    }

    /// Whether the device may be unable to filter it, where desktop GL would.
    pub fn may_be_unfilterable(self) -> bool {
        matches!(self.class(), Class::Color | Class::Depth | Class::DepthStencil)
            && !can(self.held_as, FormatUses::FILTER)
    }

    /// Whether the device's own blending gives GL's result.
    pub fn blends_on_device(self) -> bool {
        !self.needs_converting() && can(self.held_as, FormatUses::BLEND)
    }

    /// Whether the device's texels in one format are the other's bit for bit, and mean the same.
    pub fn is_held_like(self, other: Self) -> bool {
        self.sized == other.sized && (self.held_as == other.held_as || !self.loses_bits() && !other.loses_bits())
    }
}

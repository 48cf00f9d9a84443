//! Internal formats, and the device's format that holds each.

mod compressed;
mod holding;
mod table;

pub use compressed::{BLOCK_SIDE, Compression};

pub use holding::{image_holder, is_storable};

use crate::backend::{Abilities, FormatCaps, FormatUses, SizedFormat, Target, caps};
use crate::gl::{self, types::*};
use crate::pixels::{Class, Encoding, Layout, Pick, Scalar, Swizzle, own_layout};

/// The channels that the application sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Red,
    Rg,
    Rgb,
    Rgba,
    Alpha,
    Luminance,
    LuminanceAlpha,
    Intensity,
    Depth,
    Stencil,
    DepthStencil,
}

impl Base {
    fn of(layout: Layout) -> Self {
        match layout.class {
            Class::Depth => Self::Depth,
            Class::Stencil => Self::Stencil,
            Class::DepthStencil => Self::DepthStencil,
            Class::Color | Class::Integer => [Self::Red, Self::Rg, Self::Rgb, Self::Rgba][layout.channels.len() - 1],
        }
    }

    /// Whether the core profile lacks it.
    pub fn is_legacy(self) -> bool {
        use Base::*;
        matches!(self, Alpha | Luminance | LuminanceAlpha | Intensity)
    }

    /// From the device's channels to what a shader reads.
    pub fn sampled(self) -> Swizzle {
        use Pick::{Alpha, Blue, Green, One, Red, Zero};
        match self {
            Self::Red => Swizzle([Red, Zero, Zero, One]),
            Self::Rg => Swizzle([Red, Green, Zero, One]),
            Self::Rgb => Swizzle([Red, Green, Blue, One]),
            Self::Alpha => Swizzle([Zero, Zero, Zero, Alpha]),
            Self::Luminance => Swizzle([Red, Red, Red, One]),
            Self::LuminanceAlpha => Swizzle([Red, Red, Red, Alpha]),
            Self::Intensity => Swizzle([Red; 4]),
            _ => Swizzle::IDENTITY,
        }
    }

    /// From the device's channels to what `glGetTexImage` and `glReadPixels` start from.
    pub fn read_back(self) -> Swizzle {
        use Pick::{Alpha, One, Red, Zero};
        match self {
            Self::Intensity => Swizzle([Red, Zero, Zero, One]),
            _ if self.is_legacy() => self.sampled().then(Swizzle([Red, Zero, Zero, Alpha])),
            _ => self.sampled(),
        }
    }
}

/// A channel whose size and type can be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
    Intensity,
    Depth,
    Stencil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// As the application named it.
    pub internal: GLenum,
    pub base: Base,
    /// How a desktop driver would hold a texel, which is what reinterpreting it sees.
    pub natural: Layout,
    /// The device's internal format.
    pub held_as: GLenum,
    /// The layout that the device takes; for a compressed format, that of its decoded texels.
    pub layout: Layout,
    pub compression: Option<Compression>,
    sized: GLenum,
}

impl Format {
    pub fn of(internal: GLenum) -> Option<Self> {
        let compressed = compressed::describe(internal);
        let (base, sized) = match own_layout(internal) {
            Some((format, ty)) => (Base::of(Layout::known(format, ty)), internal),
            None => compressed.map(|(_, base, sized)| (base, sized)).or_else(|| table::alias(internal))?,
        };
        let compression = compressed.map(|(compression, ..)| compression);
        let held_as = holding::sampled_format(sized);
        let (natural, layout) = (natural_layout(base, sized), layout_of(held_as));
        let mut format = Self { internal, base, natural, held_as, layout, compression, sized };
        if compression.is_some() && can(internal, FormatUses::SAMPLE) {
            format.held_as = internal;
        }
        Some(format)
    }

    /// For a format that this library wrote down itself.
    pub fn known(internal: GLenum) -> Self {
        Self::of(internal).expect("a valid internal format")
    }

    pub fn class(self) -> Class {
        self.natural.class
    }

    /// Whether the application may mix the two in one mipmap, however each is held.
    pub fn is_like(self, other: Self) -> bool {
        (self.sized, self.base, self.compression) == (other.sized, other.base, other.compression)
    }

    /// Whether a view or a copy may take the texels of one for those of the other.
    pub fn can_reinterpret(self, other: Self) -> bool {
        match (self.compression, other.compression) {
            _ if self.internal == other.internal => true,
            (None, None) => {
                self.has_view_class() && other.has_view_class() && self.natural.bytes() == other.natural.bytes()
            }
            (Some(own), Some(others)) => {
                let is_alike = std::mem::discriminant(&own) == std::mem::discriminant(&others);
                is_alike && self.base == other.base && own.block_bytes() == others.block_bytes()
            }
            _ => false,
        }
    }

    /// Whether it belongs to a class of uncompressed formats whose texels have one size.
    pub fn has_view_class(self) -> bool {
        let is_packed_in_short = matches!(self.sized, gl::RGB565 | gl::RGBA4 | gl::RGB5_A1);
        self.compression.is_none() && self.class().is_color() && !self.base.is_legacy() && !is_packed_in_short
    }

    pub fn is_srgb(self) -> bool {
        matches!(self.sized, gl::SRGB8 | gl::SRGB8_ALPHA8)
    }

    /// Whether the device's clears and blits convert its texels to and from sRGB, and cannot be told not to.
    pub fn always_converts(self) -> bool {
        self.is_srgb() && !caps().has(Abilities::SRGB_WRITE_CONTROL)
    }

    /// Whether `glTexStorage*` takes it.
    pub fn is_sized(self) -> bool {
        use gl::*;
        let colors =
            matches!(self.internal, 1..=4 | RED | RG | ALPHA..=LUMINANCE_ALPHA | INTENSITY | SRGB | SRGB_ALPHA);
        !(self.is_generic_compressed()
            || colors
            || matches!(self.internal, DEPTH_COMPONENT | DEPTH_STENCIL | STENCIL_INDEX))
    }

    /// Whether a buffer texture may have it.
    pub fn fits_buffers(self) -> bool {
        let Encoding::Array(scalar) = self.natural.encoding else { return false };
        let named_exactly = self.internal == self.sized || self.base.is_legacy() && self.is_sized();
        let channels_fit = self.class().is_color() && (self.base != Base::Rgb || scalar.bytes() == 4);
        named_exactly && channels_fit && !self.is_srgb() && self.component_type() != gl::SIGNED_NORMALIZED
    }

    /// The scheme, if the device holds the blocks themselves.
    pub fn device_compression(self) -> Option<Compression> {
        self.compression.filter(|_| self.held_as == self.internal)
    }

    /// Whether the device holds other bits than a desktop driver would.
    pub fn is_substituted(self) -> bool {
        self.device_compression().is_none() && (self.layout != self.natural || self.compression.is_some())
    }

    /// Whether the device has an alpha channel that the application must not see.
    pub fn hides_alpha(self) -> bool {
        matches!(self.base, Base::Red | Base::Rg | Base::Rgb | Base::Luminance) && self.layout.channels.len() == 4
    }

    /// The size of a texel, or of a compressed block.
    pub fn unit_bytes(self) -> usize {
        self.compression.map_or(self.natural.bytes(), Compression::block_bytes)
    }

    pub fn suits_renderbuffers(self) -> bool {
        self.sized != gl::RGB9_E5 && self.compression.is_none() && !self.is_generic_compressed() && self.internal > 4
    }

    pub fn on_device(self) -> SizedFormat {
        SizedFormat(self.held_as)
    }

    pub fn caps(self) -> &'static FormatCaps {
        caps().format(self.on_device())
    }

    /// The same texels, held one by one.
    pub fn decompressed(self) -> Self {
        if self.compression.is_some() { self.renderable() } else { self }
    }

    pub fn fits_image_units(self) -> bool {
        let odd = matches!(self.internal, gl::RGB10_A2 | gl::RGB10_A2UI | gl::R11F_G11F_B10F);
        let is_array = matches!(self.natural.encoding, Encoding::Array(_)) && self.internal == self.sized;
        odd || is_array && matches!(self.base, Base::Red | Base::Rg | Base::Rgba) && !self.is_srgb()
    }

    /// The sized format that was chosen for it.
    pub fn sized(self) -> GLenum {
        self.sized
    }

    /// `GL_TEXTURE_INTERNAL_FORMAT`: a generic compressed format gives way to the one that was chosen.
    pub fn reported(self) -> GLenum {
        match self.base {
            _ if !self.is_generic_compressed() => self.internal,
            Base::Luminance if self.is_srgb() => gl::SLUMINANCE,
            Base::LuminanceAlpha if self.is_srgb() => gl::SLUMINANCE_ALPHA,
            Base::Luminance => gl::LUMINANCE,
            Base::Intensity => gl::INTENSITY,
            Base::Alpha | Base::LuminanceAlpha => self.natural.format,
            _ => self.sized,
        }
    }

    fn is_generic_compressed(self) -> bool {
        use gl::*;
        matches!(
            self.internal,
            COMPRESSED_RED | COMPRESSED_RG | COMPRESSED_ALPHA..=COMPRESSED_RGBA | COMPRESSED_SRGB..=COMPRESSED_SLUMINANCE_ALPHA
        )
    }

    /// The sample counts that the device has for it at a multisample or renderbuffer target, greatest first.
    pub fn sample_counts(self, target: Target) -> &'static [u32] {
        if target == Target::Renderbuffer { &self.caps().renderbuffer_samples } else { &self.caps().texture_samples }
    }

    /// `GL_FLOAT`, `GL_INT`, `GL_UNSIGNED_NORMALIZED` and so on.
    pub fn component_type(self) -> GLenum {
        let signed = matches!(self.natural.encoding, Encoding::Array(Scalar::I8 | Scalar::I16 | Scalar::I32));
        match self.class() {
            Class::Integer if signed => gl::INT,
            Class::Integer | Class::Stencil => gl::UNSIGNED_INT,
            _ if is_float(self.natural) && self.internal != gl::DEPTH_COMPONENT32 => gl::FLOAT,
            _ if signed => gl::SIGNED_NORMALIZED,
            _ => gl::UNSIGNED_NORMALIZED,
        }
    }

    pub fn bits(self, channel: Channel) -> u32 {
        use Base::*;
        let component = match (channel, self.base) {
            (Channel::Stencil, Stencil | DepthStencil) => return 8,
            (Channel::Red, Red | Rg | Rgb | Rgba) | (Channel::Depth, Depth | DepthStencil) => 0,
            (Channel::Luminance, Luminance | LuminanceAlpha) => 0,
            (Channel::Intensity, Intensity) | (Channel::Alpha, Alpha | LuminanceAlpha) => 0,
            (Channel::Green, Rg | Rgb | Rgba) => 1,
            (Channel::Blue, Rgb | Rgba) => 2,
            (Channel::Alpha, Rgba) => 3,
            _ => return 0,
        };
        match self.natural.encoding {
            _ if matches!(self.sized, gl::DEPTH_COMPONENT24 | gl::DEPTH24_STENCIL8) => 24,
            Encoding::Array(scalar) => 8 * scalar.bytes() as u32,
            Encoding::Packed { bits, .. } => bits[component],
            Encoding::R11G11B10Float => [11, 11, 10][component],
            Encoding::SharedExponent => 9,
            Encoding::Depth24Stencil8 | Encoding::Depth32FloatStencil8 => 32,
        }
    }
}

fn can(format: GLenum, uses: FormatUses) -> bool {
    caps().format(SizedFormat(format)).uses.contains(uses)
}

fn layout_of(sized: GLenum) -> Layout {
    let (format, ty) = own_layout(sized).expect("a sized format");
    Layout::known(format, ty)
}

fn natural_layout(base: Base, sized: GLenum) -> Layout {
    let layout = layout_of(sized);
    let format = match (base, layout.class) {
        (Base::Alpha, Class::Color) => gl::ALPHA,
        (Base::Alpha, _) => gl::ALPHA_INTEGER,
        (Base::LuminanceAlpha, Class::Color) => gl::LUMINANCE_ALPHA,
        (Base::LuminanceAlpha, _) => gl::LUMINANCE_ALPHA_INTEGER_EXT,
        _ => return layout,
    };
    Layout::known(format, layout.ty)
}

fn is_float(layout: Layout) -> bool {
    use Encoding::*;
    matches!(layout.encoding, Array(Scalar::F16 | Scalar::F32) | R11G11B10Float | SharedExponent | Depth32FloatStencil8)
}

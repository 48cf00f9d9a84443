//! How a pixel lies in memory: a `format` and `type` pair.

use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

/// What pixels hold. Data converts only within a class, and between the three that hold depth or stencil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Color,
    Integer,
    Depth,
    Stencil,
    DepthStencil,
}

impl Class {
    pub fn has_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthStencil)
    }

    pub fn has_stencil(self) -> bool {
        matches!(self, Self::Stencil | Self::DepthStencil)
    }

    pub fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Integer)
    }

    /// Whether an image of this class has all that pixels of class `wanted` hold.
    pub fn covers(self, wanted: Self) -> bool {
        self == wanted || self == Self::DepthStencil && !wanted.is_color()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// One scalar for each component.
    Array(Scalar),
    /// Unsigned fields of one word, in the order of the components, starting from the top bit unless `reversed`.
    Packed {
        bits: &'static [u32],
        reversed: bool,
    },
    R11G11B10Float,
    SharedExponent,
    Depth24Stencil8,
    Depth32FloatStencil8,
}

impl Encoding {
    fn of(ty: GLenum) -> Option<Self> {
        let packed = |bits, reversed| Self::Packed { bits, reversed };
        Some(match ty {
            gl::UNSIGNED_BYTE => Self::Array(Scalar::U8),
            gl::BYTE => Self::Array(Scalar::I8),
            gl::UNSIGNED_SHORT => Self::Array(Scalar::U16),
            gl::SHORT => Self::Array(Scalar::I16),
            gl::UNSIGNED_INT => Self::Array(Scalar::U32),
            gl::INT => Self::Array(Scalar::I32),
            gl::HALF_FLOAT => Self::Array(Scalar::F16),
            gl::FLOAT => Self::Array(Scalar::F32),
            gl::UNSIGNED_BYTE_3_3_2 => packed(&[3, 3, 2], false),
            gl::UNSIGNED_BYTE_2_3_3_REV => packed(&[3, 3, 2], true),
            gl::UNSIGNED_SHORT_5_6_5 => packed(&[5, 6, 5], false),
            gl::UNSIGNED_SHORT_5_6_5_REV => packed(&[5, 6, 5], true),
            gl::UNSIGNED_SHORT_4_4_4_4 => packed(&[4, 4, 4, 4], false),
            gl::UNSIGNED_SHORT_4_4_4_4_REV => packed(&[4, 4, 4, 4], true),
            gl::UNSIGNED_SHORT_5_5_5_1 => packed(&[5, 5, 5, 1], false),
            gl::UNSIGNED_SHORT_1_5_5_5_REV => packed(&[5, 5, 5, 1], true),
            gl::UNSIGNED_INT_8_8_8_8 => packed(&[8, 8, 8, 8], false),
            gl::UNSIGNED_INT_8_8_8_8_REV => packed(&[8, 8, 8, 8], true),
            gl::UNSIGNED_INT_10_10_10_2 => packed(&[10, 10, 10, 2], false),
            gl::UNSIGNED_INT_2_10_10_10_REV => packed(&[10, 10, 10, 2], true),
            gl::UNSIGNED_INT_10F_11F_11F_REV => Self::R11G11B10Float,
            gl::UNSIGNED_INT_5_9_9_9_REV => Self::SharedExponent,
            gl::UNSIGNED_INT_24_8 => Self::Depth24Stencil8,
            gl::FLOAT_32_UNSIGNED_INT_24_8_REV => Self::Depth32FloatStencil8,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub format: GLenum,
    pub ty: GLenum,
    pub class: Class,
    pub encoding: Encoding,
    /// For each component, its place in a texel: red, green, blue, alpha; or depth, stencil.
    pub channels: &'static [usize],
}

impl Layout {
    pub fn new(format: GLenum, ty: GLenum) -> Result<Self> {
        let (class, channels) = components(format).ok_or(Error::InvalidEnum)?;
        let encoding = Encoding::of(ty).ok_or(Error::InvalidEnum)?;
        let pairs_depth_and_stencil = matches!(encoding, Encoding::Depth24Stencil8 | Encoding::Depth32FloatStencil8);
        ensure(class != Class::DepthStencil || pairs_depth_and_stencil, Error::InvalidEnum)?;
        let is_float = matches!(encoding, Encoding::Array(Scalar::F16 | Scalar::F32));
        ensure(class != Class::Integer || !is_float, Error::InvalidEnum)?;
        let fits = match encoding {
            Encoding::Array(_) => true,
            Encoding::Packed { bits, .. } => bits.len() == channels.len() && channels != [2, 1, 0],
            Encoding::R11G11B10Float | Encoding::SharedExponent => format == gl::RGB,
            Encoding::Depth24Stencil8 | Encoding::Depth32FloatStencil8 => class == Class::DepthStencil,
        };
        ensure(fits, Error::InvalidOperation)?;
        Ok(Self { format, ty, class, encoding, channels })
    }

    /// For a pair that this library wrote down itself.
    pub fn known(format: GLenum, ty: GLenum) -> Self {
        Self::new(format, ty).expect("a valid format and type")
    }

    /// The same bytes under the name that ES has for them.
    pub fn simplified(self) -> Self {
        let is_bytes = cfg!(target_endian = "little") && self.ty == gl::UNSIGNED_INT_8_8_8_8_REV;
        if is_bytes { Self::known(self.format, gl::UNSIGNED_BYTE) } else { self }
    }

    /// The size of one pixel.
    pub fn bytes(self) -> usize {
        match self.encoding {
            Encoding::Array(scalar) => scalar.bytes() * self.channels.len(),
            Encoding::Depth32FloatStencil8 => 8,
            _ => self.word_bytes(),
        }
    }

    /// The size of the unit that `GL_UNPACK_SWAP_BYTES` reverses.
    pub fn word_bytes(self) -> usize {
        match self.encoding {
            Encoding::Array(scalar) => scalar.bytes(),
            Encoding::Packed { bits, .. } => bits.iter().sum::<u32>() as usize / 8,
            _ => 4,
        }
    }

    pub fn is_luminance(self) -> bool {
        matches!(
            self.format,
            gl::LUMINANCE | gl::LUMINANCE_ALPHA | gl::LUMINANCE_INTEGER_EXT | gl::LUMINANCE_ALPHA_INTEGER_EXT
        )
    }
}

fn components(format: GLenum) -> Option<(Class, &'static [usize])> {
    use Class::{Color, Integer};
    Some(match format {
        gl::RED | gl::LUMINANCE => (Color, &[0]),
        gl::GREEN => (Color, &[1]),
        gl::BLUE => (Color, &[2]),
        gl::ALPHA => (Color, &[3]),
        gl::RG => (Color, &[0, 1]),
        gl::LUMINANCE_ALPHA => (Color, &[0, 3]),
        gl::RGB => (Color, &[0, 1, 2]),
        gl::BGR => (Color, &[2, 1, 0]),
        gl::RGBA => (Color, &[0, 1, 2, 3]),
        gl::BGRA => (Color, &[2, 1, 0, 3]),
        gl::ABGR_EXT => (Color, &[3, 2, 1, 0]),
        gl::RED_INTEGER | gl::LUMINANCE_INTEGER_EXT => (Integer, &[0]),
        gl::GREEN_INTEGER => (Integer, &[1]),
        gl::BLUE_INTEGER => (Integer, &[2]),
        gl::ALPHA_INTEGER => (Integer, &[3]),
        gl::RG_INTEGER => (Integer, &[0, 1]),
        gl::LUMINANCE_ALPHA_INTEGER_EXT => (Integer, &[0, 3]),
        gl::RGB_INTEGER => (Integer, &[0, 1, 2]),
        gl::BGR_INTEGER => (Integer, &[2, 1, 0]),
        gl::RGBA_INTEGER => (Integer, &[0, 1, 2, 3]),
        gl::BGRA_INTEGER => (Integer, &[2, 1, 0, 3]),
        gl::DEPTH_COMPONENT => (Class::Depth, &[0]),
        gl::STENCIL_INDEX => (Class::Stencil, &[1]),
        gl::DEPTH_STENCIL => (Class::DepthStencil, &[0, 1]),
        _ => return None,
    })
}

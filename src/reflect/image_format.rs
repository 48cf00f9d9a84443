//! The formats of `layout(rgba8) uniform image2D`.

use borsh::{BorshDeserialize, BorshSerialize};

use super::ScalarKind;
use super::texel_format::{Number, TexelFormat};

macro_rules! image_formats {
    ($($variant:ident = $name:literal, $number:ident, $bits:expr, $gl:literal;)*) => {
        /// The format that an image is declared with.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        pub enum ImageFormat {
            $(#[doc = concat!("`", $name, "`")] #[cfg_attr(feature = "serde", serde(rename = $name))] $variant,)*
        }

        impl ImageFormat {
            /// The matching GL internal format, such as `GL_RGBA8`.
            pub fn gl_enum(self) -> u32 {
                match self { $(Self::$variant => $gl,)* }
            }

            /// The format of a GL internal format, if images can have it.
            pub fn from_gl_enum(internal_format: u32) -> Option<Self> {
                match internal_format { $($gl => Some(Self::$variant),)* _ => None }
            }

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            /// The layout qualifier for a format of SPIR-V's.
            pub(crate) fn qualifier_of(format: spirv::ImageFormat) -> Option<&'static str> {
                match format { $(spirv::ImageFormat::$variant => Some($name),)* _ => None }
            }

            /// Its channels.
            pub fn texels(self) -> TexelFormat {
                match self { $(Self::$variant => TexelFormat { number: Number::$number, bits: $bits },)* }
            }

            pub(crate) fn texel(self) -> ScalarKind {
                self.texels().number.scalar()
            }

            pub(crate) fn spirv(self) -> spirv::ImageFormat {
                match self { $(Self::$variant => spirv::ImageFormat::$variant,)* }
            }
        }
    };
}

image_formats! {
    Rgba32f = "rgba32f", Float, [32, 32, 32, 32], 0x8814;
    Rgba16f = "rgba16f", Float, [16, 16, 16, 16], 0x881A;
    Rg32f = "rg32f", Float, [32, 32, 0, 0], 0x8230;
    Rg16f = "rg16f", Float, [16, 16, 0, 0], 0x822F;
    R11fG11fB10f = "r11f_g11f_b10f", Float, [11, 11, 10, 0], 0x8C3A;
    R32f = "r32f", Float, [32, 0, 0, 0], 0x822E;
    R16f = "r16f", Float, [16, 0, 0, 0], 0x822D;
    Rgba16 = "rgba16", Unorm, [16, 16, 16, 16], 0x805B;
    Rgb10A2 = "rgb10_a2", Unorm, [10, 10, 10, 2], 0x8059;
    Rgba8 = "rgba8", Unorm, [8, 8, 8, 8], 0x8058;
    Rg16 = "rg16", Unorm, [16, 16, 0, 0], 0x822C;
    Rg8 = "rg8", Unorm, [8, 8, 0, 0], 0x822B;
    R16 = "r16", Unorm, [16, 0, 0, 0], 0x822A;
    R8 = "r8", Unorm, [8, 0, 0, 0], 0x8229;
    Rgba16Snorm = "rgba16_snorm", Snorm, [16, 16, 16, 16], 0x8F9B;
    Rgba8Snorm = "rgba8_snorm", Snorm, [8, 8, 8, 8], 0x8F97;
    Rg16Snorm = "rg16_snorm", Snorm, [16, 16, 0, 0], 0x8F99;
    Rg8Snorm = "rg8_snorm", Snorm, [8, 8, 0, 0], 0x8F95;
    R16Snorm = "r16_snorm", Snorm, [16, 0, 0, 0], 0x8F98;
    R8Snorm = "r8_snorm", Snorm, [8, 0, 0, 0], 0x8F94;
    Rgba32i = "rgba32i", Int, [32, 32, 32, 32], 0x8D82;
    Rgba16i = "rgba16i", Int, [16, 16, 16, 16], 0x8D88;
    Rgba8i = "rgba8i", Int, [8, 8, 8, 8], 0x8D8E;
    Rg32i = "rg32i", Int, [32, 32, 0, 0], 0x823B;
    Rg16i = "rg16i", Int, [16, 16, 0, 0], 0x8239;
    Rg8i = "rg8i", Int, [8, 8, 0, 0], 0x8237;
    R32i = "r32i", Int, [32, 0, 0, 0], 0x8235;
    R16i = "r16i", Int, [16, 0, 0, 0], 0x8233;
    R8i = "r8i", Int, [8, 0, 0, 0], 0x8231;
    Rgba32ui = "rgba32ui", Uint, [32, 32, 32, 32], 0x8D70;
    Rgba16ui = "rgba16ui", Uint, [16, 16, 16, 16], 0x8D76;
    Rgb10a2ui = "rgb10_a2ui", Uint, [10, 10, 10, 2], 0x906F;
    Rgba8ui = "rgba8ui", Uint, [8, 8, 8, 8], 0x8D7C;
    Rg32ui = "rg32ui", Uint, [32, 32, 0, 0], 0x823C;
    Rg16ui = "rg16ui", Uint, [16, 16, 0, 0], 0x823A;
    Rg8ui = "rg8ui", Uint, [8, 8, 0, 0], 0x8238;
    R32ui = "r32ui", Uint, [32, 0, 0, 0], 0x8236;
    R16ui = "r16ui", Uint, [16, 0, 0, 0], 0x8234;
    R8ui = "r8ui", Uint, [8, 0, 0, 0], 0x8232;
}

impl ImageFormat {
    /// The format that ESSL declares in its place: itself, or the nearest wider one that OpenGL ES has. The texture
    /// must be stored in that format, unless an [`ImageEmulation`](crate::emulation::ImageEmulation) names another.
    pub fn for_essl(self) -> Self {
        use ImageFormat::*;
        match self {
            R16f | R16 | R8 | R16Snorm | R8Snorm => R32f,
            Rg8 => Rgba8,
            Rg8Snorm => Rgba8Snorm,
            Rg16f | R11fG11fB10f | Rgb10A2 => Rgba16f,
            Rg32f | Rgba16 | Rg16 | Rgba16Snorm | Rg16Snorm => Rgba32f,
            R16i | R8i => R32i,
            Rg8i => Rgba8i,
            Rg16i => Rgba16i,
            Rg32i => Rgba32i,
            R16ui | R8ui => R32ui,
            Rg8ui => Rgba8ui,
            Rg16ui | Rgb10a2ui => Rgba16ui,
            Rg32ui => Rgba32ui,
            _ => self,
        }
    }
}

//! Vulkan's format for each of GL's, and what the device can do with it.

use ash::vk::{self, Format as F, FormatFeatureFlags as Can};
use glslate::reflect::ScalarKind;
use rustc_hash::FxHashMap;

use super::candidate::Physical;
use super::device::device;
use super::features::Features;
use crate::backend::SizedFormat;
use crate::gl::{self, GLenum};
use crate::pixels::{Class, Encoding, Layout, Scalar, own_layout};
use crate::settings;

/// Each has the bits of GL's own layout.
#[rustfmt::skip]
const COLORS: &[(GLenum, F)] = &[
    (gl::R8, F::R8_UNORM), (gl::R8_SNORM, F::R8_SNORM), (gl::R8UI, F::R8_UINT), (gl::R8I, F::R8_SINT),
    (gl::RG8, F::R8G8_UNORM), (gl::RG8_SNORM, F::R8G8_SNORM), (gl::RG8UI, F::R8G8_UINT), (gl::RG8I, F::R8G8_SINT),
    (gl::RGBA8, F::R8G8B8A8_UNORM), (gl::RGBA8_SNORM, F::R8G8B8A8_SNORM), (gl::SRGB8_ALPHA8, F::R8G8B8A8_SRGB),
    (gl::RGBA8UI, F::R8G8B8A8_UINT), (gl::RGBA8I, F::R8G8B8A8_SINT),
    (gl::R16, F::R16_UNORM), (gl::R16_SNORM, F::R16_SNORM), (gl::R16F, F::R16_SFLOAT),
    (gl::R16UI, F::R16_UINT), (gl::R16I, F::R16_SINT),
    (gl::RG16, F::R16G16_UNORM), (gl::RG16_SNORM, F::R16G16_SNORM), (gl::RG16F, F::R16G16_SFLOAT),
    (gl::RG16UI, F::R16G16_UINT), (gl::RG16I, F::R16G16_SINT),
    (gl::RGBA16, F::R16G16B16A16_UNORM), (gl::RGBA16_SNORM, F::R16G16B16A16_SNORM),
    (gl::RGBA16F, F::R16G16B16A16_SFLOAT), (gl::RGBA16UI, F::R16G16B16A16_UINT), (gl::RGBA16I, F::R16G16B16A16_SINT),
    (gl::R32F, F::R32_SFLOAT), (gl::R32UI, F::R32_UINT), (gl::R32I, F::R32_SINT),
    (gl::RG32F, F::R32G32_SFLOAT), (gl::RG32UI, F::R32G32_UINT), (gl::RG32I, F::R32G32_SINT),
    (gl::RGB32F, F::R32G32B32_SFLOAT), (gl::RGB32UI, F::R32G32B32_UINT), (gl::RGB32I, F::R32G32B32_SINT),
    (gl::RGBA32F, F::R32G32B32A32_SFLOAT), (gl::RGBA32UI, F::R32G32B32A32_UINT), (gl::RGBA32I, F::R32G32B32A32_SINT),
    (gl::RGB565, F::R5G6B5_UNORM_PACK16), (gl::RGBA4, F::R4G4B4A4_UNORM_PACK16), (gl::RGB5_A1, F::R5G5B5A1_UNORM_PACK16),
    (gl::RGB10_A2, F::A2B10G10R10_UNORM_PACK32), (gl::RGB10_A2UI, F::A2B10G10R10_UINT_PACK32),
    (gl::R11F_G11F_B10F, F::B10G11R11_UFLOAT_PACK32), (gl::RGB9_E5, F::E5B9G9R9_UFLOAT_PACK32),
];

/// The first that the device can attach is taken.
const DEPTHS: &[(GLenum, &[F])] = &[
    (gl::DEPTH_COMPONENT16, &[F::D16_UNORM]),
    (gl::DEPTH_COMPONENT24, &[F::X8_D24_UNORM_PACK32, F::D32_SFLOAT]),
    (gl::DEPTH_COMPONENT32F, &[F::D32_SFLOAT, F::X8_D24_UNORM_PACK32]),
    (gl::DEPTH24_STENCIL8, &[F::D24_UNORM_S8_UINT, F::D32_SFLOAT_S8_UINT]),
    (gl::DEPTH32F_STENCIL8, &[F::D32_SFLOAT_S8_UINT, F::D24_UNORM_S8_UINT]),
    (gl::STENCIL_INDEX8, &[F::S8_UINT, F::D24_UNORM_S8_UINT, F::D32_SFLOAT_S8_UINT]),
];

/// With the bytes of a block.
const COMPRESSED: &[(GLenum, F, usize)] = &[
    (gl::COMPRESSED_RGB_S3TC_DXT1_EXT, F::BC1_RGB_UNORM_BLOCK, 8),
    (gl::COMPRESSED_SRGB_S3TC_DXT1_EXT, F::BC1_RGB_SRGB_BLOCK, 8),
    (gl::COMPRESSED_RGBA_S3TC_DXT1_EXT, F::BC1_RGBA_UNORM_BLOCK, 8),
    (gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, F::BC1_RGBA_SRGB_BLOCK, 8),
    (gl::COMPRESSED_RGBA_S3TC_DXT3_EXT, F::BC2_UNORM_BLOCK, 16),
    (gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, F::BC2_SRGB_BLOCK, 16),
    (gl::COMPRESSED_RGBA_S3TC_DXT5_EXT, F::BC3_UNORM_BLOCK, 16),
    (gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, F::BC3_SRGB_BLOCK, 16),
    (gl::COMPRESSED_RED_RGTC1, F::BC4_UNORM_BLOCK, 8),
    (gl::COMPRESSED_SIGNED_RED_RGTC1, F::BC4_SNORM_BLOCK, 8),
    (gl::COMPRESSED_RG_RGTC2, F::BC5_UNORM_BLOCK, 16),
    (gl::COMPRESSED_SIGNED_RG_RGTC2, F::BC5_SNORM_BLOCK, 16),
    (gl::COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, F::BC6H_UFLOAT_BLOCK, 16),
    (gl::COMPRESSED_RGB_BPTC_SIGNED_FLOAT, F::BC6H_SFLOAT_BLOCK, 16),
    (gl::COMPRESSED_RGBA_BPTC_UNORM, F::BC7_UNORM_BLOCK, 16),
    (gl::COMPRESSED_SRGB_ALPHA_BPTC_UNORM, F::BC7_SRGB_BLOCK, 16),
];

/// Each sRGB format, and the one that takes its bits as they are.
const SRGB: &[(F, F)] = &[
    (F::R8G8B8A8_SRGB, F::R8G8B8A8_UNORM),
    (F::BC1_RGB_SRGB_BLOCK, F::BC1_RGB_UNORM_BLOCK),
    (F::BC1_RGBA_SRGB_BLOCK, F::BC1_RGBA_UNORM_BLOCK),
    (F::BC2_SRGB_BLOCK, F::BC2_UNORM_BLOCK),
    (F::BC3_SRGB_BLOCK, F::BC3_UNORM_BLOCK),
    (F::BC7_SRGB_BLOCK, F::BC7_UNORM_BLOCK),
];

#[derive(Clone, Copy)]
pub struct Format {
    pub raw: F,
    /// The same, unless it is an sRGB format.
    pub unconverted: F,
    /// What GL sees in it.
    pub class: Class,
    /// What a shader reads of its colours or its depth.
    pub kind: ScalarKind,
    pub aspects: vk::ImageAspectFlags,
    /// Of a texel, or of a block.
    pub bytes: usize,
    pub is_compressed: bool,
    /// What an image of it can do.
    pub can: Can,
}

impl Format {
    pub fn is_srgb(&self) -> bool {
        self.raw != self.unconverted
    }

    /// The format of a view that converts to and from sRGB, or does not.
    pub fn converting(&self, converts: bool) -> F {
        if converts { self.raw } else { self.unconverted }
    }

    /// The integer format of the other sign, if this is one and the device samples that.
    pub fn with_other_sign(&self) -> Option<F> {
        // Vulkan lists each signed format right after its unsigned one.
        let step = if self.kind == ScalarKind::Uint { 1 } else { -1 };
        let other = F::from_raw(self.raw.as_raw() + step);
        (self.class == Class::Integer && device().formats.of_images(other).contains(Can::SAMPLED_IMAGE))
            .then_some(other)
    }

    pub fn can_be_attached(&self) -> bool {
        self.can.intersects(Can::COLOR_ATTACHMENT | Can::DEPTH_STENCIL_ATTACHMENT)
    }
}

pub fn aspects_of(class: Class) -> vk::ImageAspectFlags {
    match class {
        Class::Color | Class::Integer => vk::ImageAspectFlags::COLOR,
        Class::Depth => vk::ImageAspectFlags::DEPTH,
        Class::Stencil => vk::ImageAspectFlags::STENCIL,
        Class::DepthStencil => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
    }
}

pub struct Formats {
    /// By Vulkan's number, up to the last BC format.
    properties: Vec<vk::FormatProperties>,
    pub by_gl: FxHashMap<SizedFormat, Format>,
}

pub fn layout_of(format: GLenum) -> Option<Layout> {
    own_layout(format).map(|(format, ty)| Layout::known(format, ty))
}

impl Formats {
    pub fn read(instance: &ash::Instance, physical: &Physical) -> Self {
        let read = |format: F| {
            // SAFETY: the device is the instance's, and Vulkan 1.0 has the format.
            let mut properties = unsafe { instance.get_physical_device_format_properties(physical.raw, format) };
            settings::get().vulkan_profile.iter().for_each(|profile| profile.narrow_format(format, &mut properties));
            properties
        };
        let properties = (0..=F::BC7_SRGB_BLOCK.as_raw()).map(F::from_raw).map(read).collect();
        let mut formats = Self { properties, by_gl: FxHashMap::default() };

        let can_attach = |format: &&F| formats.of_images(**format).contains(Can::DEPTH_STENCIL_ATTACHMENT);
        let depths = DEPTHS.iter().filter_map(|&(gl, choices)| Some((gl, *choices.iter().find(can_attach)?)));
        let plain = COLORS.iter().copied().chain(depths);
        let plain = plain.filter_map(|(gl, raw)| Some((SizedFormat(gl), formats.describe(raw, layout_of(gl)?))));
        let compressed = COMPRESSED.iter().filter(|_| physical.features.contains(Features::BLOCK_COMPRESSION));
        let compressed = compressed.map(|&(gl, raw, bytes)| {
            (SizedFormat(gl), Format { bytes, is_compressed: true, ..formats.like_rgba8(raw) })
        });
        formats.by_gl = plain.chain(compressed).collect();
        formats
    }

    /// For a format whose texels GL never sees.
    pub fn like_rgba8(&self, raw: F) -> Format {
        self.describe(raw, Layout::known(gl::RGBA, gl::UNSIGNED_BYTE))
    }

    fn describe(&self, raw: F, layout: Layout) -> Format {
        let kind = match (layout.class, layout.encoding) {
            (Class::Integer, Encoding::Array(Scalar::I8 | Scalar::I16 | Scalar::I32)) => ScalarKind::Int,
            (Class::Integer | Class::Stencil, _) => ScalarKind::Uint,
            _ => ScalarKind::Float,
        };
        let has_both = matches!(raw, F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT);
        Format {
            raw,
            unconverted: SRGB.iter().find(|row| row.0 == raw).map_or(raw, |row| row.1),
            class: layout.class,
            kind,
            aspects: aspects_of(if has_both { Class::DepthStencil } else { layout.class }),
            bytes: layout.bytes(),
            is_compressed: false,
            can: self.of_images(raw),
        }
    }

    pub fn of_images(&self, format: F) -> Can {
        self.properties.get(format.as_raw() as usize).map_or(Can::empty(), |own| own.optimal_tiling_features)
    }

    #[inline]
    pub fn of_buffers(&self, format: F) -> Can {
        self.properties.get(format.as_raw() as usize).map_or(Can::empty(), |own| own.buffer_features)
    }
}

/// What a shader writes to an attachment that is seen in this format.
pub fn kind_of(raw: F) -> ScalarKind {
    device().formats.by_gl.values().find(|known| known.raw == raw).map_or(ScalarKind::Float, |known| known.kind)
}

/// The front end names only formats that are in the caps.
pub fn format(format: SizedFormat) -> Format {
    device().formats.by_gl[&format]
}

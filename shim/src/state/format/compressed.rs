//! Block-compressed formats, and their decoding for devices that lack them.

mod encode;
mod etc2;

use self::etc2::Etc2;
use super::Base;
use crate::error::Result;
use crate::gl::{self, types::*};
use crate::pixels::{Layout, Pixels, allocate};

/// Every format here has blocks of this many texels each way.
pub const BLOCK_SIDE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Bc1,
    Bc2,
    Bc3,
    Bc4 { signed: bool },
    Bc5 { signed: bool },
    Bc6 { signed: bool },
    Bc7,
    Etc(Etc2),
}

/// A compressed format's scheme and channels, and the sized format that holds its texels decoded.
pub fn describe(internal: GLenum) -> Option<(Compression, Base, GLenum)> {
    use Compression::*;
    Some(match internal {
        gl::COMPRESSED_RGB_S3TC_DXT1_EXT => (Bc1, Base::Rgb, gl::RGBA8),
        gl::COMPRESSED_RGBA_S3TC_DXT1_EXT => (Bc1, Base::Rgba, gl::RGBA8),
        gl::COMPRESSED_RGBA_S3TC_DXT3_EXT => (Bc2, Base::Rgba, gl::RGBA8),
        gl::COMPRESSED_RGBA_S3TC_DXT5_EXT => (Bc3, Base::Rgba, gl::RGBA8),
        gl::COMPRESSED_SRGB_S3TC_DXT1_EXT => (Bc1, Base::Rgb, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT => (Bc1, Base::Rgba, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT => (Bc2, Base::Rgba, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT => (Bc3, Base::Rgba, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_RED_RGTC1 => (Bc4 { signed: false }, Base::Red, gl::R8),
        gl::COMPRESSED_SIGNED_RED_RGTC1 => (Bc4 { signed: true }, Base::Red, gl::R8_SNORM),
        gl::COMPRESSED_RG_RGTC2 => (Bc5 { signed: false }, Base::Rg, gl::RG8),
        gl::COMPRESSED_SIGNED_RG_RGTC2 => (Bc5 { signed: true }, Base::Rg, gl::RG8_SNORM),
        gl::COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT => (Bc6 { signed: false }, Base::Rgb, gl::RGB32F),
        gl::COMPRESSED_RGB_BPTC_SIGNED_FLOAT => (Bc6 { signed: true }, Base::Rgb, gl::RGB32F),
        gl::COMPRESSED_RGBA_BPTC_UNORM => (Bc7, Base::Rgba, gl::RGBA8),
        gl::COMPRESSED_SRGB_ALPHA_BPTC_UNORM => (Bc7, Base::Rgba, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_RGB8_ETC2 => (Etc(Etc2::Rgb), Base::Rgb, gl::RGBA8),
        gl::COMPRESSED_SRGB8_ETC2 => (Etc(Etc2::Rgb), Base::Rgb, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2 => (Etc(Etc2::PunchThrough), Base::Rgba, gl::RGBA8),
        gl::COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2 => (Etc(Etc2::PunchThrough), Base::Rgba, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_RGBA8_ETC2_EAC => (Etc(Etc2::Rgba), Base::Rgba, gl::RGBA8),
        gl::COMPRESSED_SRGB8_ALPHA8_ETC2_EAC => (Etc(Etc2::Rgba), Base::Rgba, gl::SRGB8_ALPHA8),
        gl::COMPRESSED_R11_EAC => (Etc(Etc2::Red { signed: false }), Base::Red, gl::R16),
        gl::COMPRESSED_SIGNED_R11_EAC => (Etc(Etc2::Red { signed: true }), Base::Red, gl::R16_SNORM),
        gl::COMPRESSED_RG11_EAC => (Etc(Etc2::RedAndGreen { signed: false }), Base::Rg, gl::RG16),
        gl::COMPRESSED_SIGNED_RG11_EAC => (Etc(Etc2::RedAndGreen { signed: true }), Base::Rg, gl::RG16_SNORM),
        _ => return None,
    })
}

impl Compression {
    pub fn block_bytes(self) -> usize {
        match self {
            Self::Bc1 | Self::Bc4 { .. } => 8,
            Self::Etc(scheme) => scheme.block_bytes(),
            _ => 16,
        }
    }

    /// Whether a texture in it may be given plain texels. GL need not compress ETC2, and here it does not.
    pub fn takes_texels(self) -> bool {
        !matches!(self, Self::Etc(_))
    }

    pub fn image_bytes(self, [width, height, depth]: [u32; 3]) -> usize {
        let blocks = [width.div_ceil(BLOCK_SIDE), height.div_ceil(BLOCK_SIDE), depth];
        blocks.into_iter().fold(self.block_bytes(), |bytes, count| bytes.saturating_mul(count as usize))
    }

    /// Decodes an image of `size` texels into `layout`, which is that of the format from [`describe`].
    pub fn decode(self, blocks: &[u8], size: [u32; 3], layout: Layout) -> Result<Pixels> {
        const SIDE: usize = BLOCK_SIDE as usize;
        let [width, height, depth] = size.map(|extent| extent as usize);
        let (pixel, across, down) = (layout.bytes(), width.div_ceil(SIDE), height.div_ceil(SIDE));
        let mut bytes = allocate(width * height * depth * pixel)?;
        let mut decoded = [0.0; SIDE * SIDE * 3];
        for (index, block) in blocks.chunks_exact(self.block_bytes()).enumerate() {
            self.decode_block(block, &mut decoded);
            let (x, y, z) = (index % across * SIDE, index / across % down * SIDE, index / (across * down));
            let rows = bytemuck::cast_slice::<f32, u8>(&decoded).chunks_exact(SIDE * pixel);
            let row_bytes = SIDE.min(width - x) * pixel;
            for (row, y) in rows.zip(y..height.min(y + SIDE)) {
                bytes[((z * height + y) * width + x) * pixel..][..row_bytes].copy_from_slice(&row[..row_bytes]);
            }
        }
        Ok(Pixels::new(layout, bytes))
    }

    fn decode_block(self, block: &[u8], decoded: &mut [f32]) {
        let bytes = bytemuck::cast_slice_mut(decoded);
        match self {
            Self::Bc1 => bcdec_rs::bc1(block, bytes, 16),
            Self::Bc2 => bcdec_rs::bc2(block, bytes, 16),
            Self::Bc3 => bcdec_rs::bc3(block, bytes, 16),
            Self::Bc4 { signed } => bcdec_rs::bc4(block, bytes, 4, signed),
            Self::Bc5 { signed } => bcdec_rs::bc5(block, bytes, 8, signed),
            Self::Bc6 { signed } => bcdec_rs::bc6h_float(block, decoded, 12, signed),
            Self::Bc7 => bcdec_rs::bc7(block, bytes, 16),
            Self::Etc(scheme) => scheme.decode(block, bytes),
        }
    }
}

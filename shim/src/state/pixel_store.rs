//! `glPixelStore`'s state.

use crate::gl::{self, types::*};

#[derive(Clone, Copy)]
pub struct PixelStore {
    pub alignment: u32,
    pub row_length: u32,
    pub image_height: u32,
    pub skip: [u32; 3],
    pub swap_bytes: u32,
    pub lsb_first: u32,
    /// Of a compressed format, in texels and in bytes. Zero until they are given.
    pub block_size: [u32; 3],
    pub block_bytes: u32,
}

impl Default for PixelStore {
    fn default() -> Self {
        Self {
            alignment: 4,
            row_length: 0,
            image_height: 0,
            skip: [0; 3],
            swap_bytes: 0,
            lsb_first: 0,
            block_size: [0; 3],
            block_bytes: 0,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct PixelStores {
    pub pack: PixelStore,
    pub unpack: PixelStore,
}

impl PixelStores {
    pub fn field(&mut self, pname: GLenum) -> Option<&mut u32> {
        let Self { pack, unpack } = self;
        Some(match pname {
            gl::PACK_ALIGNMENT => &mut pack.alignment,
            gl::PACK_ROW_LENGTH => &mut pack.row_length,
            gl::PACK_IMAGE_HEIGHT => &mut pack.image_height,
            gl::PACK_SKIP_PIXELS => &mut pack.skip[0],
            gl::PACK_SKIP_ROWS => &mut pack.skip[1],
            gl::PACK_SKIP_IMAGES => &mut pack.skip[2],
            gl::PACK_SWAP_BYTES => &mut pack.swap_bytes,
            gl::PACK_LSB_FIRST => &mut pack.lsb_first,
            gl::UNPACK_ALIGNMENT => &mut unpack.alignment,
            gl::UNPACK_ROW_LENGTH => &mut unpack.row_length,
            gl::UNPACK_IMAGE_HEIGHT => &mut unpack.image_height,
            gl::UNPACK_SKIP_PIXELS => &mut unpack.skip[0],
            gl::UNPACK_SKIP_ROWS => &mut unpack.skip[1],
            gl::UNPACK_SKIP_IMAGES => &mut unpack.skip[2],
            gl::UNPACK_SWAP_BYTES => &mut unpack.swap_bytes,
            gl::UNPACK_LSB_FIRST => &mut unpack.lsb_first,
            gl::PACK_COMPRESSED_BLOCK_WIDTH => &mut pack.block_size[0],
            gl::PACK_COMPRESSED_BLOCK_HEIGHT => &mut pack.block_size[1],
            gl::PACK_COMPRESSED_BLOCK_DEPTH => &mut pack.block_size[2],
            gl::PACK_COMPRESSED_BLOCK_SIZE => &mut pack.block_bytes,
            gl::UNPACK_COMPRESSED_BLOCK_WIDTH => &mut unpack.block_size[0],
            gl::UNPACK_COMPRESSED_BLOCK_HEIGHT => &mut unpack.block_size[1],
            gl::UNPACK_COMPRESSED_BLOCK_DEPTH => &mut unpack.block_size[2],
            gl::UNPACK_COMPRESSED_BLOCK_SIZE => &mut unpack.block_bytes,
            _ => return None,
        })
    }
}

//! Reading the blocks of compressed textures. `hosts.rs` runs these again on a host that holds them decoded.

use glow as gl;

use crate::harness::*;

/// Each format, with the bytes of a block and the channels that it has.
const FORMATS: [(u32, usize, usize); 12] = [
    (gl::COMPRESSED_RGB_S3TC_DXT1_EXT, 8, 3),
    (gl::COMPRESSED_RGBA_S3TC_DXT1_EXT, 8, 4),
    (gl::COMPRESSED_RGBA_S3TC_DXT3_EXT, 16, 4),
    (gl::COMPRESSED_RGBA_S3TC_DXT5_EXT, 16, 4),
    (gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, 16, 4),
    (gl::COMPRESSED_RED_RGTC1, 8, 1),
    (gl::COMPRESSED_SIGNED_RED_RGTC1, 8, 1),
    (gl::COMPRESSED_RG_RGTC2, 16, 2),
    (gl::COMPRESSED_SIGNED_RG_RGTC2, 16, 2),
    (gl::COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, 16, 3),
    (gl::COMPRESSED_RGB_BPTC_SIGNED_FLOAT, 16, 3),
    (gl::COMPRESSED_RGBA_BPTC_UNORM, 16, 4),
];

fn noise(length: usize, seed: u32) -> Vec<u8> {
    let states = std::iter::successors(Some(seed), |state| Some(state.wrapping_mul(1_664_525).wrapping_add(12_345)));
    states.skip(3).take(length).map(|state| (state >> 24) as u8).collect()
}

fn define(format: u32, [width, height]: [i32; 2], blocks: &[u8]) {
    call!(glBindTexture(gl::TEXTURE_2D, generate!(glGenTextures)));
    call!(glCompressedTexImage2D(gl::TEXTURE_2D, 0, format, width, height, 0, blocks.len() as i32, blocks.as_ptr()));
}

fn blocks(level: i32, length: usize) -> Vec<u8> {
    let mut blocks = vec![0xAA; length];
    call!(glGetCompressedTexImage(gl::TEXTURE_2D, level, blocks.as_mut_ptr()));
    blocks
}

#[test]
fn the_blocks_that_were_given_come_back() {
    with_context(|| {
        for (format, block, _) in FORMATS {
            let mut wanted = noise(6 * block, 1);
            define(format, [10, 7], &wanted);
            let patch = noise(block, 2);
            call!(glCompressedTexSubImage2D(gl::TEXTURE_2D, 0, 4, 4, 4, 3, format, block as i32, patch.as_ptr()));
            wanted[4 * block..5 * block].copy_from_slice(&patch);
            assert_eq!(blocks(0, wanted.len()), wanted, "{format:#x}");

            let (name, mut part) = (integer(gl::TEXTURE_BINDING_2D), vec![0u8; block]);
            call!(glGetCompressedTextureSubImage(name, 0, 4, 4, 0, 4, 3, 1, block as i32, part.as_mut_ptr()));
            assert_eq!(part, patch, "{format:#x}");
        }
    });
}

#[test]
fn a_copy_carries_the_blocks_along() {
    with_context(|| {
        for (format, block, _) in FORMATS {
            let given = noise(2 * block, 4);
            define(format, [8, 4], &given);
            call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MAX_LEVEL, 0));
            let (name, flat) = (integer(gl::TEXTURE_BINDING_2D), gl::TEXTURE_2D);
            call!(glCopyImageSubData(name, flat, 0, 0, 0, 0, name, flat, 0, 4, 0, 0, 4, 4, 1));
            assert_eq!(blocks(0, given.len()), given[..block].repeat(2), "{format:#x}");
        }
    });
}

#[test]
fn plain_texels_and_their_mipmaps_are_encoded() {
    const COLOR: [f32; 4] = [0.75, 0.5, 0.25, 1.0];
    with_context(|| {
        for (format, block, channels) in FORMATS {
            texture(format, [4, 4], RGBA_FLOATS, &[COLOR; 16]);
            call!(glGenerateMipmap(gl::TEXTURE_2D));
            for encoded in [blocks(0, block), blocks(1, block)] {
                define(format, [1, 1], &encoded);
                let found: [f32; 4] = texels(0, RGBA_FLOATS);
                let is_near = found.iter().zip(COLOR).take(channels).all(|(a, b)| (a - b).abs() < 0.03);
                assert!(is_near, "{format:#x}: {found:?}");
            }
        }
    });
}

#[test]
fn plain_texels_replace_only_their_own_blocks() {
    with_context(|| {
        let (format, given) = (gl::COMPRESSED_RED_RGTC1, noise(16, 3));
        define(format, [8, 4], &given);
        let before: [u8; 32] = texels(0, (gl::RED, gl::UNSIGNED_BYTE));
        call!(glTexSubImage2D(gl::TEXTURE_2D, 0, 4, 0, 4, 4, gl::RED, gl::UNSIGNED_BYTE, [77u8; 16].as_ptr()));
        define(format, [8, 4], &blocks(0, 16));
        let after: [u8; 32] = texels(0, (gl::RED, gl::UNSIGNED_BYTE));
        for (place, (before, after)) in before.into_iter().zip(after).enumerate() {
            assert_eq!(after, if place % 8 < 4 { before } else { 77 });
        }
    });
}

//! Texels into blocks, for an application that reads back a compressed texture which it gave plain texels.
//!
//! `block_compression` does most of it. It lacks BC1's transparency and the signed schemes, and misses the line through
//! colours of equal brightness.

use block_compression::encode::{compress_rgba8, compress_rgba16};
use block_compression::{BC6HSettings, BC7Settings, CompressionVariant};
use half::f16;

use super::{BLOCK_SIDE, Compression};

const SIDE: usize = BLOCK_SIDE as usize;
const TEXELS: usize = SIDE * SIDE;

type Rgba = [u8; 4];
type Rgb = [f32; 3];

impl Compression {
    /// Makes `blocks`, which decode to `decoded`, stand for `texels`. Only those whose texels differ are encoded.
    ///
    /// Both images have `size`, and the layout that [`Compression::decode`] gives.
    pub fn update_blocks(self, blocks: &mut [u8], decoded: &[u8], texels: &[u8], size: [u32; 3]) {
        let [width, height, depth] = size.map(|extent| extent as usize);
        let texel_bytes = texels.len() / (width * height * depth);
        let (across, down) = (width.div_ceil(SIDE), height.div_ceil(SIDE));
        for (index, block) in blocks.chunks_exact_mut(self.block_bytes()).enumerate() {
            let (left, top, layer) = (index % across * SIDE, index / across % down * SIDE, index / (across * down));
            // A block that hangs over an edge repeats the last texels.
            let places: [_; TEXELS] = std::array::from_fn(|texel| {
                let (x, y) = ((left + texel % SIDE).min(width - 1), (top + texel / SIDE).min(height - 1));
                let start = ((layer * height + y) * width + x) * texel_bytes;
                start..start + texel_bytes
            });
            if places.iter().any(|place| decoded[place.clone()] != texels[place.clone()]) {
                self.encode_block(places.map(|place| &texels[place]), block);
            }
        }
    }

    fn encode_block(self, texels: [&[u8]; TEXELS], block: &mut [u8]) {
        let bytes = || texels.map(|texel| std::array::from_fn(|channel| texel.get(channel).copied().unwrap_or(0)));
        let floats = || texels.map(bytemuck::pod_read_unaligned::<Rgb>);
        match self {
            Self::Bc1 => encode_colors(bytes(), block),
            Self::Bc2 => encode_alpha_and_colors(CompressionVariant::BC2, bytes(), block),
            Self::Bc3 => encode_alpha_and_colors(CompressionVariant::BC3, bytes(), block),
            Self::Bc4 { signed: false } => encode_bytes(CompressionVariant::BC4, bytes(), block),
            Self::Bc5 { signed: false } => encode_bytes(CompressionVariant::BC5, bytes(), block),
            Self::Bc4 { signed: true } => encode_signed_bytes(CompressionVariant::BC4, bytes(), block),
            Self::Bc5 { signed: true } => encode_signed_bytes(CompressionVariant::BC5, bytes(), block),
            Self::Bc6 { signed: false } => encode_bc6(floats(), block),
            Self::Bc6 { signed: true } => encode_signed_bc6(floats(), block),
            Self::Bc7 => encode_bytes(CompressionVariant::BC7(BC7Settings::alpha_fast()), bytes(), block),
            // Its texels only ever come from blocks.
            Self::Etc(_) => {}
        }
    }
}

fn encode_bytes(variant: CompressionVariant, texels: [Rgba; TEXELS], block: &mut [u8]) {
    compress_rgba8(variant, texels.as_flattened(), block, BLOCK_SIDE, BLOCK_SIDE, 4 * BLOCK_SIDE);
}

/// BC2 and BC3 end in a BC1 block that is opaque.
fn encode_alpha_and_colors(variant: CompressionVariant, texels: [Rgba; TEXELS], block: &mut [u8]) {
    encode_bytes(variant, texels, block);
    encode_colors(texels.map(|[red, green, blue, _]| [red, green, blue, u8::MAX]), &mut block[8..]);
}

fn is_opaque(texel: &Rgba) -> bool {
    texel[3] >= 128
}

fn rgb([red, green, blue, _]: Rgba) -> [i32; 3] {
    [red, green, blue].map(i32::from)
}

/// A BC1 block, with the crate's endpoints or the two colours that are farthest apart, whichever are better.
fn encode_colors(texels: [Rgba; TEXELS], block: &mut [u8]) {
    let filler = texels.into_iter().find(is_opaque).unwrap_or_default();
    let visible = texels.map(|texel| if is_opaque(&texel) { texel } else { filler });
    encode_bytes(CompressionVariant::BC1, visible, block);
    let fitted = [0, 2].map(|at| u16::from_le_bytes([block[at], block[at + 1]]));
    let to_565 = |[red, green, blue]: [i32; 3]| ((red >> 3) << 11 | (green >> 2) << 5 | blue >> 3) as u16;
    let farthest = farthest_pair(&visible.map(rgb)).map(to_565);

    let [(fitted, fitted_error), (farthest, farthest_error)] = [fitted, farthest].map(|ends| pack_bc1(ends, texels));
    block.copy_from_slice(if fitted_error <= farthest_error { &fitted } else { &farthest });
}

/// The block with these endpoints, and its squared error.
fn pack_bc1(mut endpoints: [u16; 2], texels: [Rgba; TEXELS]) -> ([u8; 8], i64) {
    const TRANSPARENT: u32 = 3;
    const EACH_INDEX: u32 = 0b11_10_01_00;
    // If the first endpoint is the greater, there is a fourth colour in place of transparency.
    endpoints.sort_unstable();
    if texels.iter().all(is_opaque) {
        endpoints.reverse();
    }
    let [first, second] = endpoints.map(u64::from);
    let pack = |indices: u32| (first | second << 16 | u64::from(indices) << 32).to_le_bytes();
    let mut shown = [Rgba::default(); TEXELS];
    bcdec_rs::bc1(&pack(EACH_INDEX), shown.as_flattened_mut(), 4 * SIDE);
    let palette = &shown.map(rgb)[..if first > second { 4 } else { 3 }];

    let (mut indices, mut error) = (0, 0);
    for (place, texel) in texels.into_iter().enumerate() {
        let index = if is_opaque(&texel) { nearest(palette, rgb(texel)) } else { TRANSPARENT };
        indices |= index << (2 * place);
        error += palette.get(index as usize).map_or(0, |&color| distance(color, rgb(texel)));
    }
    (pack(indices), error)
}

/// Each channel is two endpoints and steps between them, so it can be moved to the unsigned range and back.
fn encode_signed_bytes(variant: CompressionVariant, texels: [Rgba; TEXELS], block: &mut [u8]) {
    const BIAS: u8 = 127;
    const CHANNEL_BYTES: usize = 8;
    // -128 and -127 both mean -1.
    let unsigned = |value: u8| BIAS.saturating_add_signed(value.cast_signed());
    encode_bytes(variant, texels.map(|texel| texel.map(unsigned)), block);
    for endpoint in block.chunks_exact_mut(CHANNEL_BYTES).flat_map(|channel| &mut channel[..2]) {
        *endpoint = endpoint.wrapping_sub(BIAS);
    }
}

/// BC6 holds neither infinity nor NaN.
fn finite_half(value: f32) -> f16 {
    if value.is_nan() { f16::ZERO } else { f16::from_f32(value).clamp(f16::MIN, f16::MAX) }
}

fn encode_bc6(texels: [Rgb; TEXELS], block: &mut [u8]) {
    let unsigned = |value: f32| if value > 0.0 { finite_half(value) } else { f16::ZERO };
    let halves = texels.map(|[red, green, blue]| [red, green, blue, 1.0].map(unsigned));
    let variant = CompressionVariant::BC6H(BC6HSettings::fast());
    compress_rgba16(variant, halves.as_flattened(), block, BLOCK_SIDE, BLOCK_SIDE, 4 * BLOCK_SIDE);
}

/// BC6 interpolates the bits of half floats as integers.
fn bc6_integer(value: f32) -> i32 {
    let half = finite_half(value);
    let magnitude = i32::from(half.to_bits() & 0x7FFF);
    if half.is_sign_negative() { -magnitude } else { magnitude }
}

/// Uses the simplest mode, with the two texels that are farthest apart as its endpoints.
fn encode_signed_bc6(texels: [Rgb; TEXELS], block: &mut [u8]) {
    let texels = texels.map(|texel| texel.map(bc6_integer));
    let mut endpoints = farthest_pair(&texels);
    // The first texel's index lacks its top bit, so it must lie in the first half.
    endpoints.sort_by_key(|&endpoint| distance(endpoint, texels[0]));

    let each_index = std::array::from_fn(|index| index as u32);
    let mut shown = [Rgb::default(); TEXELS];
    bcdec_rs::bc6h_float(&pack_signed_bc6(endpoints, each_index), shown.as_flattened_mut(), 3 * SIDE, true);
    let palette = shown.map(|color| color.map(bc6_integer));
    let mut indices = texels.map(|texel| nearest(&palette, texel));
    indices[0] = nearest(&palette[..TEXELS / 2], texels[0]);
    block.copy_from_slice(&pack_signed_bc6(endpoints, indices));
}

/// A block of one region, with endpoints of 10 bits and indices of 4.
fn pack_signed_bc6(endpoints: [[i32; 3]; 2], indices: [u32; TEXELS]) -> [u8; 16] {
    const MODE: u32 = 0b00011;
    /// An endpoint of `n` decodes to the middle of the `n`th step of this size.
    const ENDPOINT_STEP: i32 = 62;
    let (mut bits, mut used) = (0_u128, 0);
    let mut push = |value: u32, width: u32| {
        bits |= u128::from(value & ((1 << width) - 1)) << used;
        used += width;
    };
    push(MODE, 5);
    for value in endpoints.as_flattened() {
        push((value / ENDPOINT_STEP).cast_unsigned(), 10);
    }
    for (place, index) in indices.into_iter().enumerate() {
        push(index, if place == 0 { 3 } else { 4 });
    }
    bits.to_le_bytes()
}

fn distance(first: [i32; 3], second: [i32; 3]) -> i64 {
    first.into_iter().zip(second).map(|(first, second)| i64::from(first - second).pow(2)).sum()
}

fn farthest_pair(colors: &[[i32; 3]]) -> [[i32; 3]; 2] {
    let pairs = colors.iter().flat_map(|&first| colors.iter().map(move |&second| [first, second]));
    pairs.max_by_key(|&[first, second]| distance(first, second)).unwrap_or_default()
}

fn nearest(palette: &[[i32; 3]], wanted: [i32; 3]) -> u32 {
    (0..).zip(palette).min_by_key(|&(_, &color)| distance(color, wanted)).map_or(0, |(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gl;
    use crate::pixels::Layout;

    /// Neither side is whole blocks.
    const SIZE: [u32; 3] = [6, 5, 2];

    fn image<T>(texel: impl Fn(u8, u8) -> Vec<T>) -> Vec<T> {
        let places = (0..2).flat_map(|layer| (0..5).flat_map(move |y| (0..6).map(move |x| (x + y, layer))));
        places.flat_map(|(step, layer)| texel(step, layer)).collect()
    }

    fn round_trip(compression: Compression, layout: Layout, texels: &[u8]) -> Vec<u8> {
        let mut blocks = vec![0; compression.image_bytes(SIZE)];
        let decode = |blocks: &[u8]| compression.decode(blocks, SIZE, layout).unwrap().bytes;
        let decoded = decode(&blocks);
        compression.update_blocks(&mut blocks, &decoded, texels, SIZE);
        decode(&blocks)
    }

    #[test]
    fn colours_come_back_near_and_solid_ones_stay_opaque() {
        let texels = image(|step, layer| vec![200 - 4 * step * layer, 100, 30 + 3 * step * layer, 255]);
        for compression in [Compression::Bc1, Compression::Bc2, Compression::Bc3, Compression::Bc7] {
            let found = round_trip(compression, Layout::known(gl::RGBA, gl::UNSIGNED_BYTE), &texels);
            assert!(found.iter().zip(&texels).all(|(a, b)| a.abs_diff(*b) <= 8), "{compression:?}: {found:?}");
        }
    }

    #[test]
    fn colours_of_equal_brightness_stay_apart() {
        let texels = image(|step, _| if step % 2 == 0 { vec![255, 0, 0, 255] } else { vec![0, 0, 255, 255] });
        for compression in [Compression::Bc1, Compression::Bc2, Compression::Bc3, Compression::Bc7] {
            let found = round_trip(compression, Layout::known(gl::RGBA, gl::UNSIGNED_BYTE), &texels);
            assert!(found.iter().zip(&texels).all(|(a, b)| a.abs_diff(*b) <= 8), "{compression:?}: {found:?}");
        }
    }

    #[test]
    fn bc1_keeps_transparency() {
        let colors = [[255, 0, 0, 255], [0, 0, 0, 0], [0, 0, 255, 255]];
        let texels = image(|step, _| colors[usize::from(step % 3)].to_vec());
        assert_eq!(round_trip(Compression::Bc1, Layout::known(gl::RGBA, gl::UNSIGNED_BYTE), &texels), texels);
    }

    #[test]
    fn signed_channels_keep_their_signs_and_ends() {
        let channels = |step: u8, layer| vec![4 * step.cast_signed() - 12, if layer == 0 { -127 } else { 127 }];
        let texels: Vec<i8> = image(channels);
        let layout = Layout::known(gl::RG, gl::BYTE);
        let found = round_trip(Compression::Bc5 { signed: true }, layout, bytemuck::cast_slice(&texels));
        assert!(found.iter().zip(&texels).all(|(a, b)| a.cast_signed().abs_diff(*b) <= 3), "{found:?}");
    }

    #[test]
    fn floats_come_back_within_a_few_percent() {
        for (signed, sign) in [(false, 1.0), (true, -1.0)] {
            let texels: Vec<f32> = image(|step, layer| vec![sign * (8.0 + f32::from(step)), layer.into(), 1000.0]);
            let layout = Layout::known(gl::RGB, gl::FLOAT);
            let found = round_trip(Compression::Bc6 { signed }, layout, bytemuck::cast_slice(&texels));
            for (found, wanted) in found.as_chunks().0.iter().map(|bytes| f32::from_ne_bytes(*bytes)).zip(texels) {
                assert!((found - wanted).abs() <= 0.05 * wanted.abs() + 0.001, "{found} is not {wanted}");
            }
        }
    }
}

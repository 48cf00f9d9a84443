//! ETC2 and EAC. `texture2ddecoder` gives the colours, but only eight of EAC's eleven bits.

use texture2ddecoder::{decode_etc2_rgb_block, decode_etc2_rgba1_block, decode_etc2_rgba8_block};

const TEXELS: usize = 16;

/// The first half of each row of EAC's modifiers, from the Khronos Data Format Specification. The second half is each of
/// these, negated, less one.
#[rustfmt::skip]
const MODIFIERS: [[i32; 4]; 16] = [
    [-3, -6, -9, -15], [-3, -7, -10, -13], [-2, -5, -8, -13], [-2, -4, -6, -13],
    [-3, -6, -8, -12], [-3, -7, -9, -11], [-4, -7, -8, -11], [-3, -5, -8, -11],
    [-2, -6, -8, -10], [-2, -5, -8, -10], [-2, -4, -8, -10], [-2, -5, -7, -10],
    [-3, -4, -7, -10], [-1, -2, -3, -10], [-4, -6, -8, -9], [-3, -5, -7, -9],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Etc2 {
    Rgb,
    PunchThrough,
    Rgba,
    Red { signed: bool },
    RedAndGreen { signed: bool },
}

impl Etc2 {
    pub fn block_bytes(self) -> usize {
        if matches!(self, Self::Rgba | Self::RedAndGreen { .. }) { 16 } else { 8 }
    }

    /// Gives four bytes for each texel of a colour, and 16 bits for each channel of the others.
    pub fn decode(self, block: &[u8], decoded: &mut [u8]) {
        let decode_colors = match self {
            Self::Rgb => decode_etc2_rgb_block,
            Self::PunchThrough => decode_etc2_rgba1_block,
            Self::Rgba => decode_etc2_rgba8_block,
            Self::Red { signed } | Self::RedAndGreen { signed } => {
                return decode_channels(block.as_chunks().0, signed, decoded.as_chunks_mut().0);
            }
        };
        let mut colors = [0; TEXELS];
        decode_colors(block, &mut colors);
        for (texel, color) in decoded.as_chunks_mut().0.iter_mut().zip(colors) {
            let [blue, green, red, alpha] = color.to_le_bytes();
            let is_clear = self == Self::PunchThrough && alpha == 0;
            *texel = if is_clear { [0; 4] } else { [red, green, blue, alpha] };
        }
    }
}

fn decode_channels(blocks: &[[u8; 8]], signed: bool, decoded: &mut [[u8; 2]]) {
    for (channel, &block) in blocks.iter().enumerate() {
        let (bits, multiplier) = (u64::from_be_bytes(block), i32::from(block[1] >> 4));
        let base = if signed { 8 * i32::from(block[0].cast_signed().max(-127)) } else { 8 * i32::from(block[0]) + 4 };
        // The texels come column by column.
        for position in 0..TEXELS {
            let index = (bits >> (45 - 3 * position)) as usize & 7;
            let negative = MODIFIERS[usize::from(block[1] & 15)][index & 3];
            let value = base + (8 * multiplier).max(1) * if index < 4 { negative } else { -negative - 1 };
            let widened = match (signed, value.abs().min(1023), value.clamp(0, 2047)) {
                (true, size, _) => value.signum() * (size << 5 | size >> 5),
                (false, _, size) => size << 5 | size >> 6,
            };
            decoded[(position % 4 * 4 + position / 4) * blocks.len() + channel] = (widened as u16).to_ne_bytes();
        }
    }
}

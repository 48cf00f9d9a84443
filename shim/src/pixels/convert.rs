//! Pixels from one layout to another.

use smallvec::SmallVec;

use super::codec::{self, Texel};
use super::layout::{Class, Encoding, Layout, Scalar};
use crate::error::{Error, Result};
use crate::gl::gl_enums;

gl_enums! {
    /// Where a channel comes from.
    Pick {
        Red = RED,
        Green = GREEN,
        Blue = BLUE,
        Alpha = ALPHA,
        Zero = ZERO,
        One = ONE,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub [Pick; 4]);

impl Swizzle {
    pub const IDENTITY: Self = Self([Pick::Red, Pick::Green, Pick::Blue, Pick::Alpha]);

    fn index(source: Pick) -> Option<usize> {
        Self::IDENTITY.0.iter().position(|&channel| channel == source)
    }

    /// The channel that each one comes from, unless it is a constant.
    pub fn channels(self) -> [Option<usize>; 4] {
        self.0.map(Self::index)
    }

    /// This, and then `next` on its result.
    pub fn then(self, next: Self) -> Self {
        Self(next.0.map(|source| Self::index(source).map_or(source, |index| self.0[index])))
    }

    fn apply(self, texel: Texel) -> Texel {
        self.0.map(|source| Self::index(source).map_or(f64::from(source == Pick::One), |index| texel[index]))
    }
}

/// Pixels with no gaps, and how to make red, green, blue and alpha of them.
pub struct Pixels {
    pub layout: Layout,
    pub swizzle: Swizzle,
    pub bytes: Vec<u8>,
}

/// Zeroed memory whose size the application chose.
pub fn allocate(bytes: usize) -> Result<Vec<u8>> {
    let mut memory = Vec::new();
    memory.try_reserve_exact(bytes).map_err(|_| Error::OutOfMemory)?;
    memory.resize(bytes, 0);
    Ok(memory)
}

impl Pixels {
    pub fn new(layout: Layout, bytes: Vec<u8>) -> Self {
        Self { layout, swizzle: Swizzle::IDENTITY, bytes }
    }

    pub fn swizzled(self, swizzle: Swizzle) -> Self {
        Self { swizzle: self.swizzle.then(swizzle), ..self }
    }

    /// The box of `size` pixels at `offset`, of an image that is `whole`.
    pub fn cropped(self, whole: [u32; 3], offset: [u32; 3], size: [u32; 3]) -> Self {
        let ([width, height, _], [x, y, z], [across, down, deep]) =
            [whole, offset, size].map(|all| all.map(|one| one as usize)).into();
        let pixel = self.layout.bytes();
        let rows = (z..z + deep).flat_map(|layer| (y..y + down).map(move |row| (layer * height + row) * width + x));
        let bytes = rows.flat_map(|start| &self.bytes[start * pixel..][..across * pixel]).copied().collect();
        Self { bytes, ..self }
    }

    pub fn texels(&self) -> impl Iterator<Item = Texel> {
        self.bytes.chunks_exact(self.layout.bytes()).map(|pixel| self.swizzle.apply(codec::decode(self.layout, pixel)))
    }

    pub fn convert(self, to: Layout) -> Result<Vec<u8>> {
        let (from, to) = (self.layout.simplified(), to.simplified());
        let unmoved = to.channels.iter().all(|&channel| self.swizzle.0[channel] == Swizzle::IDENTITY.0[channel]);
        if from == to && unmoved {
            return Ok(self.bytes);
        }
        match to.encoding {
            Encoding::Array(scalar) if from.encoding == to.encoding => self.shuffle(from, to, scalar),
            _ => self.convert_with(to, |texel| texel),
        }
    }

    /// Converts, with a change to each texel on the way.
    pub fn convert_with(self, to: Layout, change: impl Fn(Texel) -> Texel) -> Result<Vec<u8>> {
        let mut converted = self.room_for(to)?;
        for (texel, pixel) in self.texels().zip(converted.chunks_exact_mut(to.bytes())) {
            codec::encode(to, change(texel), pixel);
        }
        Ok(converted)
    }

    fn room_for(&self, to: Layout) -> Result<Vec<u8>> {
        allocate(self.bytes.len() / self.layout.bytes() * to.bytes())
    }

    /// Between layouts of one scalar type, such as BGRA and RGBA bytes, every byte is a copy or a constant.
    fn shuffle(self, from: Layout, to: Layout, scalar: Scalar) -> Result<Vec<u8>> {
        let width = scalar.bytes();
        let mut constants = vec![0; to.bytes()];
        let mut copies = SmallVec::<[(usize, usize); 16]>::new();
        for (component, &channel) in to.channels.iter().enumerate() {
            let source = self.swizzle.0[channel];
            let wanted = Swizzle::index(source).map(|index| if from.is_luminance() && index < 3 { 0 } else { index });
            match from.channels.iter().position(|&held| Some(held) == wanted) {
                Some(found) => copies.extend((0..width).map(|byte| (component * width + byte, found * width + byte))),
                None if matches!(source, Pick::One | Pick::Alpha) => {
                    let one = &mut constants[component * width..][..width];
                    codec::encode_scalar(scalar, to.class == Class::Color, 1.0, one);
                }
                None => {}
            }
        }
        let mut converted = self.room_for(to)?;
        for (pixel, result) in self.bytes.chunks_exact(from.bytes()).zip(converted.chunks_exact_mut(to.bytes())) {
            if copies.len() < constants.len() {
                result.copy_from_slice(&constants);
            }
            for &(to_byte, from_byte) in &copies {
                result[to_byte] = pixel[from_byte];
            }
        }
        Ok(converted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gl::{self, GLenum};

    fn convert(from: (GLenum, GLenum), bytes: &[u8], to: (GLenum, GLenum)) -> Vec<u8> {
        Pixels::new(Layout::known(from.0, from.1), bytes.to_vec()).convert(Layout::known(to.0, to.1)).unwrap()
    }

    const RGBA8: (GLenum, GLenum) = (gl::RGBA, gl::UNSIGNED_BYTE);
    const RGB_FLOAT: (GLenum, GLenum) = (gl::RGB, gl::FLOAT);

    #[test]
    fn packed_words_keep_their_component_order() {
        let word = 0x1122_3344_u32.to_ne_bytes();
        assert_eq!(convert((gl::BGRA, gl::UNSIGNED_INT_8_8_8_8_REV), &word, RGBA8), [0x22, 0x33, 0x44, 0x11]);
        assert_eq!(convert((gl::BGRA, gl::UNSIGNED_INT_8_8_8_8), &word, RGBA8), [0x33, 0x22, 0x11, 0x44]);
        let word = 0x801F_u16.to_ne_bytes();
        assert_eq!(convert((gl::BGRA, gl::UNSIGNED_SHORT_1_5_5_5_REV), &word, RGBA8), [0, 0, 255, 255]);
    }

    #[test]
    fn missing_channels_are_filled() {
        assert_eq!(convert((gl::GREEN, gl::UNSIGNED_BYTE), &[7], RGBA8), [0, 7, 0, 255]);
        assert_eq!(convert((gl::LUMINANCE_ALPHA, gl::UNSIGNED_BYTE), &[7, 9], RGBA8), [7, 7, 7, 9]);
        assert_eq!(convert((gl::RED_INTEGER, gl::BYTE), &[7], (gl::RGBA_INTEGER, gl::BYTE)), [7, 0, 0, 1]);
    }

    #[test]
    fn values_out_of_range_are_clamped() {
        assert_eq!(convert(RGB_FLOAT, bytemuck::bytes_of(&[-1.0f32, 0.5, 9.0]), RGBA8), [0, 128, 255, 255]);
        let integers = bytemuck::bytes_of(&[-300i32, 300]).to_vec();
        assert_eq!(convert((gl::RG_INTEGER, gl::INT), &integers, (gl::RG_INTEGER, gl::BYTE)), [0x80, 0x7F]);
    }

    #[test]
    fn packed_floats_have_the_specified_bits() {
        let color = bytemuck::bytes_of(&[1.0f32, 0.5, 2.0]).to_vec();
        let cases = [
            (gl::UNSIGNED_INT_10F_11F_11F_REV, 15 << 6 | 14 << 17 | 16 << 27),
            (gl::UNSIGNED_INT_5_9_9_9_REV, 128 | 64 << 9 | 256 << 18 | 17 << 27),
        ];
        for (ty, word) in cases {
            assert_eq!(convert(RGB_FLOAT, &color, (gl::RGB, ty)), u32::to_ne_bytes(word));
            assert_eq!(convert((gl::RGB, ty), &u32::to_ne_bytes(word), RGB_FLOAT), color);
        }
    }
}

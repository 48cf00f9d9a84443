//! `glPixelTransfer`, `glPixelMap` and `glPixelZoom`.

use std::sync::Arc;

use crate::error::Result;
use crate::gl::{self, types::*};
use crate::pixels::{Class, Layout, Pixels, Texel};
use crate::state::Value;

/// `GL_MAX_PIXEL_MAP_TABLE`
pub const MOST_ENTRIES: usize = 256;
pub const MAPS: usize = 10;
const STENCIL_MAP: usize = (gl::PIXEL_MAP_S_TO_S - gl::PIXEL_MAP_I_TO_I) as usize;
const INDEX_TO_RED_MAP: usize = (gl::PIXEL_MAP_I_TO_R - gl::PIXEL_MAP_I_TO_I) as usize;
const RED_MAP: usize = (gl::PIXEL_MAP_R_TO_R - gl::PIXEL_MAP_I_TO_I) as usize;

/// Each with its initial value. The scales come first, then the biases: red, green, blue, alpha and depth.
const NUMBERS: [(GLenum, f32); 14] = [
    (gl::RED_SCALE, 1.0),
    (gl::GREEN_SCALE, 1.0),
    (gl::BLUE_SCALE, 1.0),
    (gl::ALPHA_SCALE, 1.0),
    (gl::DEPTH_SCALE, 1.0),
    (gl::RED_BIAS, 0.0),
    (gl::GREEN_BIAS, 0.0),
    (gl::BLUE_BIAS, 0.0),
    (gl::ALPHA_BIAS, 0.0),
    (gl::DEPTH_BIAS, 0.0),
    (gl::INDEX_SHIFT, 0.0),
    (gl::INDEX_OFFSET, 0.0),
    (gl::MAP_COLOR, 0.0),
    (gl::MAP_STENCIL, 0.0),
];

#[derive(Clone)]
pub struct PixelTransfer {
    /// The values of [`NUMBERS`].
    pub numbers: [f32; NUMBERS.len()],
    pub maps: [Arc<[f32]>; MAPS],
    pub zoom: [f32; 2],
}

impl Default for PixelTransfer {
    fn default() -> Self {
        Self { numbers: NUMBERS.map(|row| row.1), maps: std::array::from_fn(|_| [0.0].into()), zoom: [1.0; 2] }
    }
}

impl PixelTransfer {
    pub fn place_of(pname: GLenum) -> Option<usize> {
        NUMBERS.iter().position(|row| row.0 == pname)
    }

    pub fn state(&self, pname: GLenum) -> Option<Value> {
        Some(match pname {
            gl::ZOOM_X => self.zoom[0].into(),
            gl::ZOOM_Y => self.zoom[1].into(),
            gl::MAX_PIXEL_MAP_TABLE => (MOST_ENTRIES as u32).into(),
            gl::PIXEL_MAP_I_TO_I_SIZE..=gl::PIXEL_MAP_A_TO_A_SIZE => {
                (self.maps[(pname - gl::PIXEL_MAP_I_TO_I_SIZE) as usize].len() as u32).into()
            }
            _ => self.numbers[Self::place_of(pname)?].into(),
        })
    }

    /// Whether pixels of this class come through otherwise than they were.
    pub fn changes(&self, class: Class) -> bool {
        let differs = |places: &[usize]| places.iter().any(|&place| self.numbers[place] != NUMBERS[place].1);
        class == Class::Color && differs(&[0, 1, 2, 3, 5, 6, 7, 8, 12])
            || class.has_depth() && differs(&[4, 9])
            || class.has_stencil() && differs(&[10, 11, 13])
    }

    /// Pixels of this class after the scales and maps.
    pub fn changed(&self, class: Class, pixels: Pixels) -> Result<Pixels> {
        let wide = match class {
            Class::Color => Layout::known(gl::RGBA, gl::FLOAT),
            _ => Layout::known(gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV),
        };
        Ok(Pixels::new(wide, pixels.convert_with(wide, |texel| self.apply(class, texel))?))
    }

    fn shifted(&self, index: f64) -> i64 {
        let [.., shift, offset, _, _] = self.numbers.map(f64::from);
        (index * shift.exp2() + offset).floor() as i64
    }

    /// The colour that an index stands for. No scale or other map applies to it.
    pub fn color_of(&self, index: f64) -> Texel {
        std::array::from_fn(|channel| {
            let map = &self.maps[INDEX_TO_RED_MAP + channel];
            map[self.shifted(index) as usize % map.len()].into()
        })
    }

    /// A depth comes first in its texel, and a stencil index second.
    pub fn apply(&self, class: Class, texel: Texel) -> Texel {
        let [scales @ .., _, _, maps_color, maps_stencil] = self.numbers.map(f64::from);
        let scaled = |value: f64, place: usize| value * scales[place] + scales[place + 5];
        if class == Class::Color {
            return std::array::from_fn(|channel| {
                let (value, map) = (scaled(texel[channel], channel), &self.maps[RED_MAP + channel]);
                if maps_color == 0.0 {
                    value
                } else {
                    map[(value.clamp(0.0, 1.0) * (map.len() - 1) as f64).round() as usize].into()
                }
            });
        }
        let (index, map) = (self.shifted(texel[1]), &self.maps[STENCIL_MAP]);
        let index = if maps_stencil == 0.0 { index } else { map[index as usize % map.len()] as i64 };
        [scaled(texel[0], 4).clamp(0.0, 1.0), (index & 0xFF) as f64, 0.0, 1.0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_is_shifted_offset_and_wrapped_before_its_maps() {
        let mut transfer = PixelTransfer::default();
        transfer.maps[INDEX_TO_RED_MAP] = [0.0, 0.25, 0.5, 0.75].into();
        for (pname, value) in [(gl::INDEX_SHIFT, 1.0), (gl::INDEX_OFFSET, -1.0), (gl::RED_SCALE, 0.0)] {
            transfer.numbers[PixelTransfer::place_of(pname).unwrap()] = value;
        }
        assert_eq!([0.0, 1.0, 3.0].map(|index| transfer.color_of(index)[0]), [0.75, 0.25, 0.25]);
    }
}

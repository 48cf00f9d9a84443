//! The format of a vertex attribute, and the conversion of those that ES lacks.

use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

/// How stored components become a shader's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Float,
    Normalized,
    Integer,
}

impl Reading {
    pub fn normalized_if(normalized: GLboolean) -> Self {
        if normalized == gl::FALSE { Self::Float } else { Self::Normalized }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub components: u8,
    pub bgra: bool,
    pub ty: GLenum,
    pub reading: Reading,
}

impl Default for Format {
    fn default() -> Self {
        Self { components: 4, bgra: false, ty: gl::FLOAT, reading: Reading::Float }
    }
}

impl Format {
    pub fn new(size: GLint, ty: GLenum, reading: Reading) -> Result<Self> {
        let is_integer = (gl::BYTE..=gl::UNSIGNED_INT).contains(&ty);
        let is_real = matches!(ty, gl::HALF_FLOAT | gl::FLOAT | gl::DOUBLE | gl::FIXED) || Self::is_packed(ty);
        ensure(is_integer || (is_real && reading != Reading::Integer), Error::InvalidEnum)?;

        let bgra = size == gl::BGRA as GLint && reading != Reading::Integer;
        if bgra {
            let has_order = ty == gl::UNSIGNED_BYTE || Self::is_packed(ty);
            ensure(has_order && reading == Reading::Normalized, Error::InvalidOperation)?;
        } else {
            ensure((1..=4).contains(&size), Error::InvalidValue)?;
            ensure(size == 4 || !Self::is_packed(ty), Error::InvalidOperation)?;
        }
        Ok(Self { components: if bgra { 4 } else { size as u8 }, bgra, ty, reading })
    }

    pub fn is_packed(ty: GLenum) -> bool {
        matches!(ty, gl::INT_2_10_10_10_REV | gl::UNSIGNED_INT_2_10_10_10_REV)
    }

    /// The size as the application gave it.
    pub fn size(self) -> GLint {
        if self.bgra { gl::BGRA as GLint } else { self.components.into() }
    }

    pub fn bytes(self) -> usize {
        let component = match self.ty {
            gl::SHORT | gl::UNSIGNED_SHORT | gl::HALF_FLOAT => 2,
            gl::INT | gl::UNSIGNED_INT | gl::FLOAT | gl::FIXED => 4,
            gl::DOUBLE => 8,
            _ => 1,
        };
        component * usize::from(self.components)
    }

    pub fn host_can_read(self) -> bool {
        !self.bgra && self.ty != gl::DOUBLE
    }

    /// What [`Self::convert`] makes.
    pub fn for_host(self) -> Self {
        Self { bgra: false, ty: if self.ty == gl::DOUBLE { gl::FLOAT } else { self.ty }, ..self }
    }

    /// Appends one element in the host's format.
    pub fn convert(self, element: &[u8], out: &mut Vec<u8>) {
        match (self.ty, element) {
            (gl::DOUBLE, _) => {
                let doubles = element.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
                out.extend(doubles.flat_map(|double| (double as f32).to_ne_bytes()));
            }
            (gl::UNSIGNED_BYTE, &[blue, green, red, alpha]) if self.bgra => out.extend([red, green, blue, alpha]),
            (_, &[a, b, c, d]) if self.bgra => {
                const FIELD: u32 = 0x3FF;
                let word = u32::from_ne_bytes([a, b, c, d]);
                let kept = word & !(FIELD | FIELD << 20);
                out.extend((kept | (word & FIELD) << 20 | (word >> 20) & FIELD).to_ne_bytes());
            }
            _ => out.extend_from_slice(element),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(size: GLint, ty: GLenum, element: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        Format::new(size, ty, Reading::Normalized).unwrap().convert(element, &mut out);
        out
    }

    #[test]
    fn blue_and_red_change_places() {
        let bgra = gl::BGRA as GLint;
        assert_eq!(converted(bgra, gl::UNSIGNED_BYTE, &[1, 2, 3, 4]), [3, 2, 1, 4]);
        let pack = |[x, y, z, w]: [u32; 4]| (x | y << 10 | z << 20 | w << 30).to_ne_bytes();
        assert_eq!(converted(bgra, gl::INT_2_10_10_10_REV, &pack([1000, 2, 3, 2])), pack([3, 2, 1000, 2]));
    }

    #[test]
    fn doubles_become_floats() {
        let floats = converted(2, gl::DOUBLE, bytemuck::cast_slice(&[0.5f64, -3.0]));
        assert_eq!(floats, bytemuck::cast_slice::<f32, u8>(&[0.5, -3.0]));
    }
}

//! Current attribute values, which a shader reads where no array is enabled.

use crate::api::Context;
use crate::backend::Vector;
use crate::client;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::state::vertex_array::Slot;

/// The components given, then those of (0, 0, 0, 1).
fn padded<T: From<u8>>(given: impl IntoIterator<Item = T>) -> [T; 4] {
    let mut all = [0, 0, 0, 1].map(T::from);
    all.iter_mut().zip(given).for_each(|(component, value)| *component = value);
    all
}

impl Vector {
    pub fn float<T: Copy + Into<f64>>(given: &[T]) -> Self {
        Self::Float(padded(given.iter().map(|&value| value.into() as f32)))
    }

    pub fn normalized<T: Normalize>(given: &[T]) -> Self {
        Self::Float(padded(given.iter().map(|value| value.normalize())))
    }

    fn int<T: Copy + Into<i32>>(given: &[T]) -> Self {
        Self::Int(padded(given.iter().map(|&value| value.into())))
    }

    fn uint<T: Copy + Into<u32>>(given: &[T]) -> Self {
        Self::Uint(padded(given.iter().map(|&value| value.into())))
    }
}

/// A component of a colour or a normal: an integer's whole range stands for 0 to 1, or -1 to 1.
pub trait Normalize: Copy {
    fn normalize(self) -> f32;
}

macro_rules! normalize {
    ($($ty:ty: $one:expr, $least:expr;)*) => {
        $(impl Normalize for $ty {
            fn normalize(self) -> f32 {
                (f64::from(self) / f64::from($one)).max($least) as f32
            }
        })*
    };
}

normalize! {
    i8: i8::MAX, -1.0;
    i16: i16::MAX, -1.0;
    i32: i32::MAX, -1.0;
    u8: u8::MAX, 0.0;
    u16: u16::MAX, 0.0;
    u32: u32::MAX, 0.0;
    f32: 1, f64::NEG_INFINITY;
    f64: 1, f64::NEG_INFINITY;
}

/// The first components of a 2-10-10-10 word.
pub fn packed_attribute(ty: GLenum, normalized: bool, components: usize, word: u32) -> Result<Vector> {
    let signed = match ty {
        gl::INT_2_10_10_10_REV => true,
        gl::UNSIGNED_INT_2_10_10_10_REV => false,
        gl::UNSIGNED_INT_10F_11F_11F_REV if components == 3 => {
            return Ok(Vector::float(&crate::pixels::unpack_floats(word)));
        }
        _ => return Err(Error::InvalidEnum),
    };
    let fields = [(0, 10), (10, 10), (20, 10), (30, 2)].map(|(start, bits): (u32, u32)| {
        let top = word << (32 - start - bits);
        let value = if signed { (top.cast_signed() >> (32 - bits)) as f32 } else { (top >> (32 - bits)) as f32 };
        let greatest = ((1 << (bits - u32::from(signed))) - 1) as f32;
        if normalized { (value / greatest).max(-1.0) } else { value }
    });
    Ok(Vector::float(&fields[..components]))
}

macro_rules! scalar_commands {
    ($(fn $name:ident: $make:ident, $ty:ty, [$($component:ident),+];)*) => {
        $(pub fn $name(&mut self, index: GLuint, $($component: $ty),+) -> Result {
            self.set_current_attribute(Slot::generic(index)?, Vector::$make(&[$($component),+]))
        })*
    };
}

macro_rules! vector_commands {
    ($(fn $name:ident: $make:ident, $ty:ty, $count:literal;)*) => {
        $(pub unsafe fn $name(&mut self, index: GLuint, values: *const $ty) -> Result {
            // SAFETY: the application gives that many components.
            self.set_current_attribute(Slot::generic(index)?, Vector::$make(unsafe { client::input(values, $count)? }))
        })*
    };
}

macro_rules! packed_commands {
    ($(fn $scalar:ident, fn $vector:ident: $count:literal;)*) => {
        $(
            pub fn $scalar(&mut self, index: GLuint, ty: GLenum, normalized: GLboolean, word: GLuint) -> Result {
                let value = packed_attribute(ty, normalized != gl::FALSE, $count, word)?;
                self.set_current_attribute(Slot::generic(index)?, value)
            }

            pub unsafe fn $vector(&mut self, index: GLuint, ty: GLenum, norm: GLboolean, at: *const GLuint) -> Result {
                // SAFETY: the application gives one word.
                self.$scalar(index, ty, norm, unsafe { client::input(at, 1)? }[0])
            }
        )*
    };
}

impl Context {
    pub(in crate::api) fn set_current_attribute(&mut self, slot: Slot, value: Vector) -> Result {
        if self.is_diverted() {
            return self.divert_attribute(slot, value);
        }
        self.store_attribute(slot, value);
        Ok(())
    }

    scalar_commands! {
        fn glVertexAttrib1s: float, GLshort, [x];
        fn glVertexAttrib1f: float, GLfloat, [x];
        fn glVertexAttrib1d: float, GLdouble, [x];
        fn glVertexAttrib2s: float, GLshort, [x, y];
        fn glVertexAttrib2f: float, GLfloat, [x, y];
        fn glVertexAttrib2d: float, GLdouble, [x, y];
        fn glVertexAttrib3s: float, GLshort, [x, y, z];
        fn glVertexAttrib3f: float, GLfloat, [x, y, z];
        fn glVertexAttrib3d: float, GLdouble, [x, y, z];
        fn glVertexAttrib4s: float, GLshort, [x, y, z, w];
        fn glVertexAttrib4f: float, GLfloat, [x, y, z, w];
        fn glVertexAttrib4d: float, GLdouble, [x, y, z, w];
        fn glVertexAttribI1i: int, GLint, [x];
        fn glVertexAttribI1ui: uint, GLuint, [x];
        fn glVertexAttribI2i: int, GLint, [x, y];
        fn glVertexAttribI2ui: uint, GLuint, [x, y];
        fn glVertexAttribI3i: int, GLint, [x, y, z];
        fn glVertexAttribI3ui: uint, GLuint, [x, y, z];
        fn glVertexAttribI4i: int, GLint, [x, y, z, w];
        fn glVertexAttribI4ui: uint, GLuint, [x, y, z, w];
        fn glVertexAttrib4Nub: normalized, GLubyte, [x, y, z, w];
    }

    vector_commands! {
        fn glVertexAttrib1sv: float, GLshort, 1;
        fn glVertexAttrib1fv: float, GLfloat, 1;
        fn glVertexAttrib1dv: float, GLdouble, 1;
        fn glVertexAttrib2sv: float, GLshort, 2;
        fn glVertexAttrib2fv: float, GLfloat, 2;
        fn glVertexAttrib2dv: float, GLdouble, 2;
        fn glVertexAttrib3sv: float, GLshort, 3;
        fn glVertexAttrib3fv: float, GLfloat, 3;
        fn glVertexAttrib3dv: float, GLdouble, 3;
        fn glVertexAttrib4sv: float, GLshort, 4;
        fn glVertexAttrib4fv: float, GLfloat, 4;
        fn glVertexAttrib4dv: float, GLdouble, 4;
        fn glVertexAttribI1iv: int, GLint, 1;
        fn glVertexAttribI1uiv: uint, GLuint, 1;
        fn glVertexAttribI2iv: int, GLint, 2;
        fn glVertexAttribI2uiv: uint, GLuint, 2;
        fn glVertexAttribI3iv: int, GLint, 3;
        fn glVertexAttribI3uiv: uint, GLuint, 3;
        fn glVertexAttribI4iv: int, GLint, 4;
        fn glVertexAttribI4uiv: uint, GLuint, 4;
        fn glVertexAttrib4Nubv: normalized, GLubyte, 4;
        fn glVertexAttrib4bv: float, GLbyte, 4;
        fn glVertexAttrib4iv: float, GLint, 4;
        fn glVertexAttrib4ubv: float, GLubyte, 4;
        fn glVertexAttrib4usv: float, GLushort, 4;
        fn glVertexAttrib4uiv: float, GLuint, 4;
        fn glVertexAttrib4Nbv: normalized, GLbyte, 4;
        fn glVertexAttrib4Nsv: normalized, GLshort, 4;
        fn glVertexAttrib4Niv: normalized, GLint, 4;
        fn glVertexAttrib4Nusv: normalized, GLushort, 4;
        fn glVertexAttrib4Nuiv: normalized, GLuint, 4;
        fn glVertexAttribI4bv: int, GLbyte, 4;
        fn glVertexAttribI4sv: int, GLshort, 4;
        fn glVertexAttribI4ubv: uint, GLubyte, 4;
        fn glVertexAttribI4usv: uint, GLushort, 4;
    }

    packed_commands! {
        fn glVertexAttribP1ui, fn glVertexAttribP1uiv: 1;
        fn glVertexAttribP2ui, fn glVertexAttribP2uiv: 2;
        fn glVertexAttribP3ui, fn glVertexAttribP3uiv: 3;
        fn glVertexAttribP4ui, fn glVertexAttribP4uiv: 4;
    }
}

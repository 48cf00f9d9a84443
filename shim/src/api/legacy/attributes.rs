//! The arrays and current values of `gl_Vertex`, `gl_Color` and their kin.

use crate::api::Context;
use crate::api::vertex::{is_packed, packed_attribute, vertex_format};
use crate::backend::{Reading, Vector, VertexFormat};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::legacy::{TEXTURE_COORDS, ordinal};
use crate::state::vertex_array::Slot;

fn texture_unit(unit: GLenum) -> Result<usize> {
    ordinal(unit, gl::TEXTURE0, TEXTURE_COORDS).ok_or(Error::InvalidEnum)
}

/// Positions and texture coordinates are signed, and wider than a byte.
fn coordinate_format(size: GLint, ty: GLenum) -> Result<VertexFormat> {
    ensure(!matches!(ty, gl::BYTE | gl::UNSIGNED_BYTE | gl::UNSIGNED_SHORT | gl::UNSIGNED_INT), Error::InvalidEnum)?;
    ensure(size <= 4, Error::InvalidValue)?;
    vertex_format(size, ty, Reading::Float)
}

/// Each row is a command, its vector form, and how to find the slot and make the value.
macro_rules! current_commands {
    ($(
        fn $scalar:ident, fn $vector:ident $(($unit:ident))?: $slot:expr, $make:ident, $ty:ty, [$($part:ident),+];
    )*) => {
        $(
            pub fn $scalar(&mut self, $($unit: GLenum,)? $($part: $ty),+) -> Result {
                self.set_fixed_attribute($slot, Vector::$make(&[$($part),+]))
            }

            pub unsafe fn $vector(&mut self, $($unit: GLenum,)? values: *const $ty) -> Result {
                // SAFETY: the application gives as many components as the scalar form takes.
                let values = unsafe { client::input(values, [$(stringify!($part)),+].len())? };
                self.set_fixed_attribute($slot, Vector::$make(values))
            }
        )*
    };
}

macro_rules! packed_commands {
    ($(fn $scalar:ident, fn $vector:ident $(($unit:ident))?: $slot:expr, $normalized:literal, $count:literal;)*) => {
        $(
            pub fn $scalar(&mut self, $($unit: GLenum,)? ty: GLenum, word: GLuint) -> Result {
                self.set_fixed_attribute($slot, packed_attribute(ty, $normalized, $count, word)?)
            }

            pub unsafe fn $vector(&mut self, $($unit: GLenum,)? ty: GLenum, word: *const GLuint) -> Result {
                // SAFETY: the application gives one word.
                self.$scalar($($unit,)? ty, unsafe { client::input(word, 1)? }[0])
            }
        )*
    };
}

const FIRST_COORDS: Slot = Slot::texture_coord(0);

fn coords(unit: GLenum) -> Result<Slot> {
    texture_unit(unit).map(Slot::texture_coord)
}

impl Context {
    pub fn glEnableClientState(&mut self, array: GLenum) -> Result {
        self.set_client_state(array, true)
    }

    pub fn glDisableClientState(&mut self, array: GLenum) -> Result {
        self.set_client_state(array, false)
    }

    fn set_client_state(&mut self, array: GLenum, is_enabled: bool) -> Result {
        self.require_compatibility()?;
        match self.state.client_array(array) {
            Some(slot) => self.set_attribute_enabled(None, slot, is_enabled),
            None if array == gl::PRIMITIVE_RESTART_NV => self.state.set_enabled(gl::PRIMITIVE_RESTART, is_enabled),
            None => Err(Error::InvalidEnum),
        }
    }

    pub fn glClientActiveTexture(&mut self, unit: GLenum) -> Result {
        self.require_compatibility()?;
        self.state.legacy.client_active_texture = texture_unit(unit)?;
        Ok(())
    }

    fn set_fixed_pointer(&mut self, slot: Slot, format: VertexFormat, stride: GLsizei, at: *const c_void) -> Result {
        self.require_compatibility()?;
        ensure(!matches!(format.ty.gl(), gl::FIXED | gl::UNSIGNED_INT_10F_11F_11F_REV), Error::InvalidEnum)?;
        self.set_attribute_pointer(slot, format, stride, at)
    }

    pub unsafe fn glVertexPointer(&mut self, size: GLint, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(size >= 2, Error::InvalidValue)?;
        self.set_fixed_pointer(Slot::VERTEX, coordinate_format(size, ty)?, stride, at)
    }

    pub unsafe fn glTexCoordPointer(&mut self, size: GLint, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        let slot = Slot::texture_coord(self.state.legacy.client_active_texture);
        self.set_fixed_pointer(slot, coordinate_format(size, ty)?, stride, at)
    }

    pub unsafe fn glNormalPointer(&mut self, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(!matches!(ty, gl::UNSIGNED_BYTE | gl::UNSIGNED_SHORT | gl::UNSIGNED_INT), Error::InvalidEnum)?;
        let size = if is_packed(ty) { 4 } else { 3 };
        self.set_fixed_pointer(Slot::NORMAL, vertex_format(size, ty, Reading::Normalized)?, stride, at)
    }

    pub unsafe fn glColorPointer(&mut self, size: GLint, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(size >= 3, Error::InvalidValue)?;
        self.set_fixed_pointer(Slot::COLOR, vertex_format(size, ty, Reading::Normalized)?, stride, at)
    }

    pub unsafe fn glSecondaryColorPointer(
        &mut self,
        size: GLint,
        ty: GLenum,
        stride: GLsizei,
        at: *const c_void,
    ) -> Result {
        ensure(size >= 3, Error::InvalidValue)?;
        self.set_fixed_pointer(Slot::SECONDARY_COLOR, vertex_format(size, ty, Reading::Normalized)?, stride, at)
    }

    pub unsafe fn glFogCoordPointer(&mut self, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(matches!(ty, gl::HALF_FLOAT | gl::FLOAT | gl::DOUBLE), Error::InvalidEnum)?;
        self.set_fixed_pointer(Slot::FOG_COORD, vertex_format(1, ty, Reading::Float)?, stride, at)
    }

    fn set_fixed_attribute(&mut self, slot: Slot, value: Vector) -> Result {
        self.require_compatibility()?;
        self.set_current_attribute(slot, value)
    }

    pub unsafe fn glEdgeFlagPointer(&mut self, stride: GLsizei, at: *const c_void) -> Result {
        self.set_fixed_pointer(Slot::EDGE_FLAG, vertex_format(1, gl::UNSIGNED_BYTE, Reading::Float)?, stride, at)
    }

    pub unsafe fn glIndexPointer(&mut self, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        self.set_fixed_pointer(Slot::INDEX, vertex_format(1, ty, Reading::Float)?, stride, at)
    }

    current_commands! {
        fn glVertex2s, fn glVertex2sv: Slot::VERTEX, float, GLshort, [x, y];
        fn glVertex2i, fn glVertex2iv: Slot::VERTEX, float, GLint, [x, y];
        fn glVertex2f, fn glVertex2fv: Slot::VERTEX, float, GLfloat, [x, y];
        fn glVertex2d, fn glVertex2dv: Slot::VERTEX, float, GLdouble, [x, y];
        fn glVertex3s, fn glVertex3sv: Slot::VERTEX, float, GLshort, [x, y, z];
        fn glVertex3i, fn glVertex3iv: Slot::VERTEX, float, GLint, [x, y, z];
        fn glVertex3f, fn glVertex3fv: Slot::VERTEX, float, GLfloat, [x, y, z];
        fn glVertex3d, fn glVertex3dv: Slot::VERTEX, float, GLdouble, [x, y, z];
        fn glVertex4s, fn glVertex4sv: Slot::VERTEX, float, GLshort, [x, y, z, w];
        fn glVertex4i, fn glVertex4iv: Slot::VERTEX, float, GLint, [x, y, z, w];
        fn glVertex4f, fn glVertex4fv: Slot::VERTEX, float, GLfloat, [x, y, z, w];
        fn glVertex4d, fn glVertex4dv: Slot::VERTEX, float, GLdouble, [x, y, z, w];
        fn glIndexub, fn glIndexubv: Slot::INDEX, float, GLubyte, [index];
        fn glIndexs, fn glIndexsv: Slot::INDEX, float, GLshort, [index];
        fn glIndexi, fn glIndexiv: Slot::INDEX, float, GLint, [index];
        fn glIndexf, fn glIndexfv: Slot::INDEX, float, GLfloat, [index];
        fn glIndexd, fn glIndexdv: Slot::INDEX, float, GLdouble, [index];
        fn glEdgeFlag, fn glEdgeFlagv: Slot::EDGE_FLAG, float, GLboolean, [flag];
        fn glColor3b, fn glColor3bv: Slot::COLOR, normalized, GLbyte, [r, g, b];
        fn glColor3s, fn glColor3sv: Slot::COLOR, normalized, GLshort, [r, g, b];
        fn glColor3i, fn glColor3iv: Slot::COLOR, normalized, GLint, [r, g, b];
        fn glColor3f, fn glColor3fv: Slot::COLOR, normalized, GLfloat, [r, g, b];
        fn glColor3d, fn glColor3dv: Slot::COLOR, normalized, GLdouble, [r, g, b];
        fn glColor3ub, fn glColor3ubv: Slot::COLOR, normalized, GLubyte, [r, g, b];
        fn glColor3us, fn glColor3usv: Slot::COLOR, normalized, GLushort, [r, g, b];
        fn glColor3ui, fn glColor3uiv: Slot::COLOR, normalized, GLuint, [r, g, b];
        fn glColor4b, fn glColor4bv: Slot::COLOR, normalized, GLbyte, [r, g, b, a];
        fn glColor4s, fn glColor4sv: Slot::COLOR, normalized, GLshort, [r, g, b, a];
        fn glColor4i, fn glColor4iv: Slot::COLOR, normalized, GLint, [r, g, b, a];
        fn glColor4f, fn glColor4fv: Slot::COLOR, normalized, GLfloat, [r, g, b, a];
        fn glColor4d, fn glColor4dv: Slot::COLOR, normalized, GLdouble, [r, g, b, a];
        fn glColor4ub, fn glColor4ubv: Slot::COLOR, normalized, GLubyte, [r, g, b, a];
        fn glColor4us, fn glColor4usv: Slot::COLOR, normalized, GLushort, [r, g, b, a];
        fn glColor4ui, fn glColor4uiv: Slot::COLOR, normalized, GLuint, [r, g, b, a];
        fn glSecondaryColor3b, fn glSecondaryColor3bv: Slot::SECONDARY_COLOR, normalized, GLbyte, [r, g, b];
        fn glSecondaryColor3s, fn glSecondaryColor3sv: Slot::SECONDARY_COLOR, normalized, GLshort, [r, g, b];
        fn glSecondaryColor3i, fn glSecondaryColor3iv: Slot::SECONDARY_COLOR, normalized, GLint, [r, g, b];
        fn glSecondaryColor3f, fn glSecondaryColor3fv: Slot::SECONDARY_COLOR, normalized, GLfloat, [r, g, b];
        fn glSecondaryColor3d, fn glSecondaryColor3dv: Slot::SECONDARY_COLOR, normalized, GLdouble, [r, g, b];
        fn glSecondaryColor3ub, fn glSecondaryColor3ubv: Slot::SECONDARY_COLOR, normalized, GLubyte, [r, g, b];
        fn glSecondaryColor3us, fn glSecondaryColor3usv: Slot::SECONDARY_COLOR, normalized, GLushort, [r, g, b];
        fn glSecondaryColor3ui, fn glSecondaryColor3uiv: Slot::SECONDARY_COLOR, normalized, GLuint, [r, g, b];
        fn glNormal3b, fn glNormal3bv: Slot::NORMAL, normalized, GLbyte, [x, y, z];
        fn glNormal3s, fn glNormal3sv: Slot::NORMAL, normalized, GLshort, [x, y, z];
        fn glNormal3i, fn glNormal3iv: Slot::NORMAL, normalized, GLint, [x, y, z];
        fn glNormal3f, fn glNormal3fv: Slot::NORMAL, normalized, GLfloat, [x, y, z];
        fn glNormal3d, fn glNormal3dv: Slot::NORMAL, normalized, GLdouble, [x, y, z];
        fn glTexCoord1s, fn glTexCoord1sv: FIRST_COORDS, float, GLshort, [s];
        fn glTexCoord1i, fn glTexCoord1iv: FIRST_COORDS, float, GLint, [s];
        fn glTexCoord1f, fn glTexCoord1fv: FIRST_COORDS, float, GLfloat, [s];
        fn glTexCoord1d, fn glTexCoord1dv: FIRST_COORDS, float, GLdouble, [s];
        fn glTexCoord2s, fn glTexCoord2sv: FIRST_COORDS, float, GLshort, [s, t];
        fn glTexCoord2i, fn glTexCoord2iv: FIRST_COORDS, float, GLint, [s, t];
        fn glTexCoord2f, fn glTexCoord2fv: FIRST_COORDS, float, GLfloat, [s, t];
        fn glTexCoord2d, fn glTexCoord2dv: FIRST_COORDS, float, GLdouble, [s, t];
        fn glTexCoord3s, fn glTexCoord3sv: FIRST_COORDS, float, GLshort, [s, t, r];
        fn glTexCoord3i, fn glTexCoord3iv: FIRST_COORDS, float, GLint, [s, t, r];
        fn glTexCoord3f, fn glTexCoord3fv: FIRST_COORDS, float, GLfloat, [s, t, r];
        fn glTexCoord3d, fn glTexCoord3dv: FIRST_COORDS, float, GLdouble, [s, t, r];
        fn glTexCoord4s, fn glTexCoord4sv: FIRST_COORDS, float, GLshort, [s, t, r, q];
        fn glTexCoord4i, fn glTexCoord4iv: FIRST_COORDS, float, GLint, [s, t, r, q];
        fn glTexCoord4f, fn glTexCoord4fv: FIRST_COORDS, float, GLfloat, [s, t, r, q];
        fn glTexCoord4d, fn glTexCoord4dv: FIRST_COORDS, float, GLdouble, [s, t, r, q];
        fn glMultiTexCoord1s, fn glMultiTexCoord1sv(unit): coords(unit)?, float, GLshort, [s];
        fn glMultiTexCoord1i, fn glMultiTexCoord1iv(unit): coords(unit)?, float, GLint, [s];
        fn glMultiTexCoord1f, fn glMultiTexCoord1fv(unit): coords(unit)?, float, GLfloat, [s];
        fn glMultiTexCoord1d, fn glMultiTexCoord1dv(unit): coords(unit)?, float, GLdouble, [s];
        fn glMultiTexCoord2s, fn glMultiTexCoord2sv(unit): coords(unit)?, float, GLshort, [s, t];
        fn glMultiTexCoord2i, fn glMultiTexCoord2iv(unit): coords(unit)?, float, GLint, [s, t];
        fn glMultiTexCoord2f, fn glMultiTexCoord2fv(unit): coords(unit)?, float, GLfloat, [s, t];
        fn glMultiTexCoord2d, fn glMultiTexCoord2dv(unit): coords(unit)?, float, GLdouble, [s, t];
        fn glMultiTexCoord3s, fn glMultiTexCoord3sv(unit): coords(unit)?, float, GLshort, [s, t, r];
        fn glMultiTexCoord3i, fn glMultiTexCoord3iv(unit): coords(unit)?, float, GLint, [s, t, r];
        fn glMultiTexCoord3f, fn glMultiTexCoord3fv(unit): coords(unit)?, float, GLfloat, [s, t, r];
        fn glMultiTexCoord3d, fn glMultiTexCoord3dv(unit): coords(unit)?, float, GLdouble, [s, t, r];
        fn glMultiTexCoord4s, fn glMultiTexCoord4sv(unit): coords(unit)?, float, GLshort, [s, t, r, q];
        fn glMultiTexCoord4i, fn glMultiTexCoord4iv(unit): coords(unit)?, float, GLint, [s, t, r, q];
        fn glMultiTexCoord4f, fn glMultiTexCoord4fv(unit): coords(unit)?, float, GLfloat, [s, t, r, q];
        fn glMultiTexCoord4d, fn glMultiTexCoord4dv(unit): coords(unit)?, float, GLdouble, [s, t, r, q];
        fn glFogCoordf, fn glFogCoordfv: Slot::FOG_COORD, float, GLfloat, [depth];
        fn glFogCoordd, fn glFogCoorddv: Slot::FOG_COORD, float, GLdouble, [depth];
    }

    packed_commands! {
        fn glVertexP2ui, fn glVertexP2uiv: Slot::VERTEX, false, 2;
        fn glVertexP3ui, fn glVertexP3uiv: Slot::VERTEX, false, 3;
        fn glVertexP4ui, fn glVertexP4uiv: Slot::VERTEX, false, 4;
        fn glColorP3ui, fn glColorP3uiv: Slot::COLOR, true, 3;
        fn glColorP4ui, fn glColorP4uiv: Slot::COLOR, true, 4;
        fn glSecondaryColorP3ui, fn glSecondaryColorP3uiv: Slot::SECONDARY_COLOR, true, 3;
        fn glNormalP3ui, fn glNormalP3uiv: Slot::NORMAL, true, 3;
        fn glTexCoordP1ui, fn glTexCoordP1uiv: FIRST_COORDS, false, 1;
        fn glTexCoordP2ui, fn glTexCoordP2uiv: FIRST_COORDS, false, 2;
        fn glTexCoordP3ui, fn glTexCoordP3uiv: FIRST_COORDS, false, 3;
        fn glTexCoordP4ui, fn glTexCoordP4uiv: FIRST_COORDS, false, 4;
        fn glMultiTexCoordP1ui, fn glMultiTexCoordP1uiv(unit): coords(unit)?, false, 1;
        fn glMultiTexCoordP2ui, fn glMultiTexCoordP2uiv(unit): coords(unit)?, false, 2;
        fn glMultiTexCoordP3ui, fn glMultiTexCoordP3uiv(unit): coords(unit)?, false, 3;
        fn glMultiTexCoordP4ui, fn glMultiTexCoordP4uiv(unit): coords(unit)?, false, 4;
    }
}

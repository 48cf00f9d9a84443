//! The arrays and current values of `gl_Vertex`, `gl_Color` and their kin.

use super::{TEXTURE_COORDS, ordinal};
use crate::client;
use crate::context::Context;
use crate::draw::{Current, Format, Reading, Slot, packed_attribute};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::state::Value;

/// What the columns of [`ARRAYS`] are called for a generic attribute.
const COLUMNS: [GLenum; 5] = [
    gl::VERTEX_ATTRIB_ARRAY_SIZE,
    gl::VERTEX_ATTRIB_ARRAY_TYPE,
    gl::VERTEX_ATTRIB_ARRAY_STRIDE,
    gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING,
    gl::VERTEX_ATTRIB_ARRAY_POINTER,
];

/// Each array, and the names of its state.
#[rustfmt::skip]
const ARRAYS: [(GLenum, [GLenum; 5]); 6] = [
    (gl::VERTEX_ARRAY, [gl::VERTEX_ARRAY_SIZE, gl::VERTEX_ARRAY_TYPE, gl::VERTEX_ARRAY_STRIDE,
        gl::VERTEX_ARRAY_BUFFER_BINDING, gl::VERTEX_ARRAY_POINTER]),
    (gl::NORMAL_ARRAY, [gl::NONE, gl::NORMAL_ARRAY_TYPE, gl::NORMAL_ARRAY_STRIDE,
        gl::NORMAL_ARRAY_BUFFER_BINDING, gl::NORMAL_ARRAY_POINTER]),
    (gl::COLOR_ARRAY, [gl::COLOR_ARRAY_SIZE, gl::COLOR_ARRAY_TYPE, gl::COLOR_ARRAY_STRIDE,
        gl::COLOR_ARRAY_BUFFER_BINDING, gl::COLOR_ARRAY_POINTER]),
    (gl::SECONDARY_COLOR_ARRAY, [gl::SECONDARY_COLOR_ARRAY_SIZE, gl::SECONDARY_COLOR_ARRAY_TYPE,
        gl::SECONDARY_COLOR_ARRAY_STRIDE, gl::SECONDARY_COLOR_ARRAY_BUFFER_BINDING, gl::SECONDARY_COLOR_ARRAY_POINTER]),
    (gl::FOG_COORD_ARRAY, [gl::NONE, gl::FOG_COORD_ARRAY_TYPE, gl::FOG_COORD_ARRAY_STRIDE,
        gl::FOG_COORD_ARRAY_BUFFER_BINDING, gl::FOG_COORD_ARRAY_POINTER]),
    (gl::TEXTURE_COORD_ARRAY, [gl::TEXTURE_COORD_ARRAY_SIZE, gl::TEXTURE_COORD_ARRAY_TYPE,
        gl::TEXTURE_COORD_ARRAY_STRIDE, gl::TEXTURE_COORD_ARRAY_BUFFER_BINDING, gl::TEXTURE_COORD_ARRAY_POINTER]),
];

fn texture_unit(unit: GLenum) -> Result<usize> {
    ordinal(unit, gl::TEXTURE0, TEXTURE_COORDS).ok_or(Error::InvalidEnum)
}

/// Positions and texture coordinates are signed, and wider than a byte.
fn coordinate_format(size: GLint, ty: GLenum) -> Result<Format> {
    ensure(!matches!(ty, gl::BYTE | gl::UNSIGNED_BYTE | gl::UNSIGNED_SHORT | gl::UNSIGNED_INT), Error::InvalidEnum)?;
    ensure(size <= 4, Error::InvalidValue)?;
    Format::new(size, ty, Reading::Float)
}

/// Each row is a command, its vector form, and how to find the slot and make the value.
macro_rules! current_commands {
    ($(
        fn $scalar:ident, fn $vector:ident $(($unit:ident))?: $slot:expr, $make:ident, $ty:ty, [$($part:ident),+];
    )*) => {
        $(
            pub fn $scalar(&mut self, $($unit: GLenum,)? $($part: $ty),+) -> Result {
                self.set_fixed_attribute($slot, Current::$make(&[$($part),+]))
            }

            pub unsafe fn $vector(&mut self, $($unit: GLenum,)? values: *const $ty) -> Result {
                // SAFETY: the application gives as many components as the scalar form takes.
                let values = unsafe { client::input(values, [$(stringify!($part)),+].len())? };
                self.set_fixed_attribute($slot, Current::$make(values))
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
    pub(super) fn client_array(&self, array: GLenum) -> Option<Slot> {
        Some(match array {
            gl::VERTEX_ARRAY => Slot::VERTEX,
            gl::NORMAL_ARRAY => Slot::NORMAL,
            gl::COLOR_ARRAY => Slot::COLOR,
            gl::SECONDARY_COLOR_ARRAY => Slot::SECONDARY_COLOR,
            gl::FOG_COORD_ARRAY => Slot::FOG_COORD,
            gl::TEXTURE_COORD_ARRAY => Slot::texture_coord(self.compat.client_active_texture),
            _ => return None,
        })
    }

    /// The array that some state belongs to, and that state's generic name.
    fn array_state(&self, pname: GLenum) -> Option<(Slot, GLenum)> {
        ARRAYS.iter().find_map(|(array, names)| {
            let column = names.iter().position(|&name| name == pname && name != gl::NONE)?;
            Some((self.client_array(*array)?, COLUMNS[column]))
        })
    }

    pub(super) fn fixed_attribute_state(&self, pname: GLenum) -> Option<Value> {
        let current = |slot| self.current_attribute(slot).floats();
        Some(match pname {
            gl::CLIENT_ACTIVE_TEXTURE => (gl::TEXTURE0 + self.compat.client_active_texture as GLenum).into(),
            gl::CURRENT_COLOR => Value::normalized(current(Slot::COLOR)),
            gl::CURRENT_SECONDARY_COLOR => Value::normalized(current(Slot::SECONDARY_COLOR)),
            gl::CURRENT_NORMAL => Value::normalized(current(Slot::NORMAL).into_iter().take(3)),
            gl::CURRENT_FOG_COORD => current(Slot::FOG_COORD)[0].into(),
            gl::CURRENT_TEXTURE_COORDS => {
                Value::floats(current(coords(gl::TEXTURE0 + self.active_texture_unit()).ok()?))
            }
            _ => self.array_state(pname).and_then(|(slot, pname)| self.attribute_state(slot, pname).ok())?,
        })
    }

    pub unsafe fn glGetPointerv(&mut self, pname: GLenum, out: *mut *mut c_void) -> Result {
        // SAFETY: the application has room for one pointer.
        unsafe {
            match self.array_state(pname).filter(|_| !self.is_core()) {
                Some((slot, gl::VERTEX_ATTRIB_ARRAY_POINTER)) => client::store(out, self.attribute_pointer(slot)),
                _ => gles::GetPointerv(pname, out),
            }
        }
        Ok(())
    }

    pub fn glEnableClientState(&mut self, array: GLenum) -> Result {
        self.require_compatibility()?;
        self.set_attribute_enabled(self.client_array(array).ok_or(Error::InvalidEnum)?, true)
    }

    pub fn glDisableClientState(&mut self, array: GLenum) -> Result {
        self.require_compatibility()?;
        // These feed only what is not here, so they are always off.
        if matches!(array, gl::INDEX_ARRAY | gl::EDGE_FLAG_ARRAY) {
            return Ok(());
        }
        self.set_attribute_enabled(self.client_array(array).ok_or(Error::InvalidEnum)?, false)
    }

    pub fn glClientActiveTexture(&mut self, unit: GLenum) -> Result {
        self.require_compatibility()?;
        self.compat.client_active_texture = texture_unit(unit)?;
        Ok(())
    }

    fn set_fixed_pointer(&mut self, slot: Slot, format: Format, stride: GLsizei, at: *const c_void) -> Result {
        self.require_compatibility()?;
        self.set_attribute_pointer(slot, format, stride, at)
    }

    pub unsafe fn glVertexPointer(&mut self, size: GLint, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(size >= 2, Error::InvalidValue)?;
        self.set_fixed_pointer(Slot::VERTEX, coordinate_format(size, ty)?, stride, at)
    }

    pub unsafe fn glTexCoordPointer(&mut self, size: GLint, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        let slot = Slot::texture_coord(self.compat.client_active_texture);
        self.set_fixed_pointer(slot, coordinate_format(size, ty)?, stride, at)
    }

    pub unsafe fn glNormalPointer(&mut self, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(!matches!(ty, gl::UNSIGNED_BYTE | gl::UNSIGNED_SHORT | gl::UNSIGNED_INT), Error::InvalidEnum)?;
        let size = if Format::is_packed(ty) { 4 } else { 3 };
        self.set_fixed_pointer(Slot::NORMAL, Format::new(size, ty, Reading::Normalized)?, stride, at)
    }

    pub unsafe fn glColorPointer(&mut self, size: GLint, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(size >= 3, Error::InvalidValue)?;
        self.set_fixed_pointer(Slot::COLOR, Format::new(size, ty, Reading::Normalized)?, stride, at)
    }

    pub unsafe fn glSecondaryColorPointer(
        &mut self,
        size: GLint,
        ty: GLenum,
        stride: GLsizei,
        at: *const c_void,
    ) -> Result {
        ensure(size >= 3, Error::InvalidValue)?;
        self.set_fixed_pointer(Slot::SECONDARY_COLOR, Format::new(size, ty, Reading::Normalized)?, stride, at)
    }

    pub unsafe fn glFogCoordPointer(&mut self, ty: GLenum, stride: GLsizei, at: *const c_void) -> Result {
        ensure(matches!(ty, gl::HALF_FLOAT | gl::FLOAT | gl::DOUBLE), Error::InvalidEnum)?;
        self.set_fixed_pointer(Slot::FOG_COORD, Format::new(1, ty, Reading::Float)?, stride, at)
    }

    fn set_fixed_attribute(&mut self, slot: Slot, value: Current) -> Result {
        self.require_compatibility()?;
        self.set_current_attribute(slot, value)?;
        if slot == Slot::COLOR { self.track_color() } else { Ok(()) }
    }

    current_commands! {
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

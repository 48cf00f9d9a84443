//! Commands of old extensions that no version of GL has: `EXT_vertex_array`, `EXT_compiled_vertex_array` and
//! `NV_primitive_restart`.

use crate::api::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

/// Each row is a command of `EXT_vertex_array`, GL's own form of it, and its array.
macro_rules! counted_pointers {
    ($(fn $counted:ident, fn $plain:ident($($parameter:ident: $ty:ty),*), $element:ty: $array:ident;)*) => {
        $(pub unsafe fn $counted(&mut self, $($parameter: $ty,)* count: GLsizei, at: *const $element) -> Result {
            ensure(count >= 0, Error::InvalidValue)?;
            // SAFETY: the two have one contract.
            unsafe { self.$plain($($parameter,)* at.cast())? };
            let slot = self.state.client_array(gl::$array).ok_or(Error::InvalidOperation)?;
            self.state.arrays.bound_mut().attribute_mut(slot).stated_count = count;
            Ok(())
        })*
    };
}

impl Context {
    counted_pointers! {
        fn glVertexPointerEXT, fn glVertexPointer(size: GLint, ty: GLenum, stride: GLsizei), c_void: VERTEX_ARRAY;
        fn glColorPointerEXT, fn glColorPointer(size: GLint, ty: GLenum, stride: GLsizei), c_void: COLOR_ARRAY;
        fn glTexCoordPointerEXT, fn glTexCoordPointer(size: GLint, ty: GLenum, stride: GLsizei), c_void: TEXTURE_COORD_ARRAY;
        fn glNormalPointerEXT, fn glNormalPointer(ty: GLenum, stride: GLsizei), c_void: NORMAL_ARRAY;
        fn glIndexPointerEXT, fn glIndexPointer(ty: GLenum, stride: GLsizei), c_void: INDEX_ARRAY;
        fn glEdgeFlagPointerEXT, fn glEdgeFlagPointer(stride: GLsizei), GLboolean: EDGE_FLAG_ARRAY;
    }

    /// A lock only promises that the arrays stay as they are, which no draw here counts on.
    pub fn glLockArraysEXT(&mut self, first: GLint, count: GLsizei) -> Result {
        ensure(first >= 0 && count > 0, Error::InvalidValue)?;
        ensure(!self.is_core() && self.state.legacy.locked_elements.is_none(), Error::InvalidOperation)?;
        self.state.legacy.locked_elements = Some([first, count]);
        Ok(())
    }

    pub fn glUnlockArraysEXT(&mut self) -> Result {
        self.state.legacy.locked_elements.take().map(drop).ok_or(Error::InvalidOperation)
    }

    pub fn glPrimitiveRestartNV(&mut self) -> Result {
        let mode = self.commands.batch.open_mode().ok_or(Error::InvalidOperation)?;
        self.glEnd().and_then(|()| self.glBegin(mode.gl()))
    }
}

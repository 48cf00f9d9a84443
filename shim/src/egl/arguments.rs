//! Reads and writes through the application's pointers.

use crate::backend::egl_types::{EGLAttrib, EGLint};
use crate::backend::window_system::{Attribute, Error, Result};
use crate::egl_enums as egl;

/// What a list is made of: `EGLAttrib` for the functions of EGL 1.5, and `EGLint` for older ones.
pub trait ListItem: Copy {
    fn widened(self) -> EGLAttrib;
}

impl ListItem for EGLint {
    fn widened(self) -> EGLAttrib {
        self as EGLAttrib
    }
}

impl ListItem for EGLAttrib {
    fn widened(self) -> EGLAttrib {
        self
    }
}

/// # Safety
/// `list` is null, or pairs followed by `EGL_NONE`.
pub unsafe fn read_list<T: ListItem>(mut list: *const T) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    // SAFETY: the caller's promise.
    unsafe {
        while !list.is_null() && list.read().widened() != egl::NONE.widened() {
            attributes.push(Attribute { name: list.read().widened() as EGLint, value: list.add(1).read().widened() });
            list = list.add(2);
        }
    }
    attributes
}

/// Writes a result that the application must give room for.
///
/// # Safety
/// `place` is null, or may be written.
pub unsafe fn write<T>(place: *mut T, value: T) -> Result {
    if place.is_null() {
        return Err(Error::BAD_PARAMETER);
    }
    // SAFETY: the caller's promise.
    unsafe { place.write(value) };
    Ok(())
}

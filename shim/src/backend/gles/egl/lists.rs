//! Attribute lists in the two forms that the host takes.

use crate::backend::egl_types::{EGLAttrib, EGLint};
use crate::backend::window_system::Attribute;
use crate::egl_enums as egl;

/// For the functions of EGL 1.5.
pub fn wide(attributes: &[Attribute]) -> Vec<EGLAttrib> {
    let pairs = attributes.iter().flat_map(|attribute| [attribute.name as EGLAttrib, attribute.value]);
    pairs.chain([egl::NONE as EGLAttrib]).collect()
}

/// For older functions, with more pairs after the attributes.
pub fn narrow(attributes: &[Attribute], more: &[[EGLint; 2]]) -> Vec<EGLint> {
    let pairs = attributes.iter().map(|attribute| [attribute.name, attribute.value as EGLint]);
    pairs.chain(more.iter().copied()).flatten().chain([egl::NONE]).collect()
}

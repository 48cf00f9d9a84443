//! Where a vertex shader's inputs come from.

mod arrays;
mod current;
mod doubles;
mod queries;

use crate::api::Context;
use crate::backend::{Dirty, Reading, VertexFormat};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::vertex_array::VertexArray;

pub use current::{Normalize, packed_attribute};

pub fn is_packed(ty: GLenum) -> bool {
    matches!(ty, gl::INT_2_10_10_10_REV | gl::UNSIGNED_INT_2_10_10_10_REV)
}

#[inline(always)]
pub fn vertex_format(size: GLint, ty: GLenum, reading: Reading) -> Result<VertexFormat> {
    let component = crate::backend::Component::from_gl(ty)?;
    ensure(reading != Reading::Integer || (gl::BYTE..=gl::UNSIGNED_INT).contains(&ty), Error::InvalidEnum)?;
    ensure(reading != Reading::Long || ty == gl::DOUBLE, Error::InvalidEnum)?;
    let bgra = size == gl::BGRA as GLint && matches!(reading, Reading::Float | Reading::Normalized);
    if bgra {
        let has_order = ty == gl::UNSIGNED_BYTE || is_packed(ty);
        ensure(has_order && reading == Reading::Normalized, Error::InvalidOperation)?;
    } else {
        ensure((1..=4).contains(&size), Error::InvalidValue)?;
        ensure(size == 4 || !is_packed(ty), Error::InvalidOperation)?;
        ensure(size == 3 || ty != gl::UNSIGNED_INT_10F_11F_11F_REV, Error::InvalidOperation)?;
    }
    Ok(VertexFormat { components: if bgra { 4 } else { size as u8 }, bgra, ty: component, reading })
}

fn normalized_if(normalized: GLboolean) -> Reading {
    if normalized == gl::FALSE { Reading::Float } else { Reading::Normalized }
}

impl Context {
    /// The array of this name, or with `None` the bound one. The core profile has no default array.
    #[inline]
    fn vertex_array(&mut self, name: Option<GLuint>) -> Result<&mut VertexArray> {
        let (name, is_core) = (name.unwrap_or(self.state.arrays.bound_name()), self.is_core());
        self.state.arrays.get_mut(name).filter(|_| name != 0 || !is_core).ok_or(Error::InvalidOperation)
    }

    /// The same, to be changed.
    #[inline]
    fn edit_vertex_array(&mut self, name: Option<GLuint>) -> Result<&mut VertexArray> {
        self.state.dirty |= Dirty::VERTICES;
        self.vertex_array(name)
    }
}

//! The fixed-function state that shaders read, and the current values of attributes.

mod fog;
pub mod lighting;
mod matrices;
mod uniforms;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec4;

use self::fog::Fog;
use self::lighting::Lighting;
pub use self::matrices::{Matrices, STACK_DEPTH, Stack};
pub use self::uniforms::StateUniform;
use super::vertex_array::{SLOTS, Slot};
use super::{State, Switches, Value};
use crate::backend::{Compare, Dirty, Vector};
use crate::gl::{self, types::*};

/// `GL_MAX_TEXTURE_COORDS`
pub const TEXTURE_COORDS: usize = 8;
pub const CLIP_PLANES: usize = 8;

/// Names the state of the uniforms. No two states of any contexts have the same, but for the initial one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(u64);

pub struct Legacy {
    pub matrices: Matrices,
    pub lighting: Lighting,
    fog: Fog,
    /// In eye space. As on Mesa, a shader that writes no `gl_ClipVertex` has them applied to `gl_Position`.
    pub clip_planes: [Vec4; CLIP_PLANES],
    pub flat_color: bool,
    /// For vertices, fragments and reads: `GL_TRUE`, `GL_FALSE` or `GL_FIXED_ONLY`.
    pub color_clamps: [GLenum; 3],
    pub alpha_test: (Compare, f32),
    pub client_active_texture: usize,
    /// By slot. The core profile has the generic ones.
    pub current: [Vector; SLOTS],
    pub stamp: Stamp,
}

impl Default for Legacy {
    fn default() -> Self {
        let mut current = [Vector::Float([0.0, 0.0, 0.0, 1.0]); SLOTS];
        current[Slot::COLOR.index()] = Vector::Float([1.0; 4]);
        current[Slot::NORMAL.index()] = Vector::Float([0.0, 0.0, 1.0, 1.0]);
        Self {
            matrices: Matrices::default(),
            lighting: Lighting::default(),
            fog: Fog::default(),
            clip_planes: [Vec4::ZERO; CLIP_PLANES],
            flat_color: false,
            color_clamps: [gl::TRUE.into(), gl::FIXED_ONLY, gl::FIXED_ONLY],
            alpha_test: (Compare::Always, 0.0),
            client_active_texture: 0,
            current,
            stamp: Stamp::default(),
        }
    }
}

impl Legacy {
    /// A fixed-point buffer clamps by itself, so `GL_FIXED_ONLY` needs nothing.
    pub fn clamps_fragment_color(&self) -> bool {
        self.color_clamps[1] == GLenum::from(gl::TRUE)
    }
}

impl Vector {
    pub fn floats(self) -> [f32; 4] {
        match self {
            Self::Float(values) => values,
            Self::Int(values) => values.map(|value| value as f32),
            Self::Uint(values) => values.map(|value| value as f32),
        }
    }

    pub fn value(self) -> Value {
        match self {
            Self::Float(values) => Value::floats(values),
            Self::Int(values) => Value::integers(values),
            Self::Uint(values) => Value::integers(values),
        }
    }
}

/// Which of `count` consecutive enums this is.
pub fn ordinal(value: GLenum, first: GLenum, count: usize) -> Option<usize> {
    value.checked_sub(first).map(|index| index as usize).filter(|&index| index < count)
}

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

impl State {
    /// The state, for a command that may change a uniform.
    pub fn change_legacy(&mut self) -> &mut Legacy {
        static CHANGES: AtomicU64 = AtomicU64::new(1);
        self.legacy.stamp = Stamp(CHANGES.fetch_add(1, Ordering::Relaxed));
        self.dirty |= Dirty::UNIFORMS;
        &mut self.legacy
    }

    /// Under `GL_COLOR_MATERIAL`, copies the current colour to the material.
    #[inline]
    pub fn track_color(&mut self) {
        if self.is_on(Switches::COLOR_MATERIAL) {
            let ((face, pname), color) =
                (self.legacy.lighting.tracked, self.legacy.current[Slot::COLOR.index()].floats());
            // `glColorMaterial` has checked both names.
            let _ = self.change_legacy().set_material(face, pname, color.into());
        }
    }

    pub fn client_array(&self, array: GLenum) -> Option<Slot> {
        Some(match array {
            _ if self.is_core() => return None,
            gl::VERTEX_ARRAY => Slot::VERTEX,
            gl::NORMAL_ARRAY => Slot::NORMAL,
            gl::COLOR_ARRAY => Slot::COLOR,
            gl::SECONDARY_COLOR_ARRAY => Slot::SECONDARY_COLOR,
            gl::FOG_COORD_ARRAY => Slot::FOG_COORD,
            gl::TEXTURE_COORD_ARRAY => Slot::texture_coord(self.legacy.client_active_texture),
            _ => return None,
        })
    }

    /// The array that some state belongs to, and that state's generic name.
    pub fn array_state(&self, pname: GLenum) -> Option<(Slot, GLenum)> {
        ARRAYS.iter().find_map(|(array, names)| {
            let column = names.iter().position(|&name| name == pname && name != gl::NONE)?;
            Some((self.client_array(*array)?, COLUMNS[column]))
        })
    }

    pub(super) fn legacy_state(&self, pname: GLenum) -> Option<Value> {
        let legacy = &self.legacy;
        let current = |slot: Slot| legacy.current[slot.index()].floats();
        Some(match pname {
            gl::CLAMP_READ_COLOR => legacy.color_clamps[2].into(),
            _ if self.is_core() => return None,
            gl::CLAMP_VERTEX_COLOR => legacy.color_clamps[0].into(),
            gl::CLAMP_FRAGMENT_COLOR => legacy.color_clamps[1].into(),
            gl::MAX_TEXTURE_COORDS | gl::MAX_TEXTURE_UNITS => (TEXTURE_COORDS as u32).into(),
            gl::SHADE_MODEL if legacy.flat_color => gl::FLAT.into(),
            gl::SHADE_MODEL => gl::SMOOTH.into(),
            gl::ALPHA_TEST_FUNC => legacy.alpha_test.0.gl().into(),
            gl::ALPHA_TEST_REF => Value::normalized([legacy.alpha_test.1]),
            gl::POINT_SIZE_MIN => self.raster.points.least_size.into(),
            gl::POINT_SIZE_MAX => self.raster.points.greatest_size.into(),
            gl::POINT_DISTANCE_ATTENUATION => Value::floats(self.raster.points.attenuation),
            gl::CLIENT_ACTIVE_TEXTURE => (gl::TEXTURE0 + legacy.client_active_texture as GLenum).into(),
            gl::CURRENT_COLOR => Value::normalized(current(Slot::COLOR)),
            gl::CURRENT_SECONDARY_COLOR => Value::normalized(current(Slot::SECONDARY_COLOR)),
            gl::CURRENT_NORMAL => Value::normalized(current(Slot::NORMAL).into_iter().take(3)),
            gl::CURRENT_FOG_COORD => current(Slot::FOG_COORD)[0].into(),
            gl::CURRENT_TEXTURE_COORDS if self.textures.active < TEXTURE_COORDS => {
                Value::floats(current(Slot::texture_coord(self.textures.active)))
            }
            _ => self
                .array_state(pname)
                .and_then(|(slot, pname)| self.arrays.bound().attribute_state(slot, pname).ok())
                .or_else(|| legacy.matrices.state(pname, self.textures.active))
                .or_else(|| legacy.lighting.state(pname))
                .or_else(|| legacy.fog.state(pname))?,
        })
    }
}

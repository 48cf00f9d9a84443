//! The state of fixed function, and the current values of attributes.

pub mod evaluators;
mod fog;
pub mod lighting;
mod matrices;
pub mod outlines;
pub mod pixel_transfer;
pub mod shading;
pub mod texturing;
mod uniforms;
pub mod vertex;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec4;

use self::fog::Fog;
use self::lighting::Lighting;
pub use self::matrices::{Matrices, STACK_DEPTH, Stack};
pub use self::uniforms::{Floats, StateUniform};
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

#[derive(Clone)]
pub struct Legacy {
    pub matrices: Matrices,
    pub lighting: Lighting,
    pub fog: Fog,
    /// These two are by texture unit.
    pub environments: [texturing::Environment; TEXTURE_COORDS],
    pub generators: [[texturing::Generator; 4]; TEXTURE_COORDS],
    pub evaluators: evaluators::Evaluators,
    pub raster_position: vertex::RasterPosition,
    pub pixel_transfer: pixel_transfer::PixelTransfer,
    /// While a pixel rectangle is drawn, what its texels are; and the bit that a mask is tested for.
    pub image: Option<shading::ImageUse>,
    pub image_bit: u8,
    /// These three are otherwise than their defaults only within a command, for draws of ours.
    pub stages: shading::Stages,
    pub piece: Option<outlines::Piece>,
    pub is_lit_on_host: bool,
    /// By row, with the leftmost pixel in the lowest bit.
    pub polygon_stipple: [u32; 32],
    /// The repeats, and the pattern.
    pub line_stipple: (GLint, GLushort),
    pub list_base: GLuint,
    pub accumulation_clear: [f32; 4],
    pub index_clear: f32,
    pub index_mask: GLuint,
    /// In eye space. As on Mesa, a shader that writes no `gl_ClipVertex` has them applied to `gl_Position`.
    pub clip_planes: [Vec4; CLIP_PLANES],
    pub flat_color: bool,
    /// For vertices, fragments and reads: `GL_TRUE`, `GL_FALSE` or `GL_FIXED_ONLY`.
    pub color_clamps: [GLenum; 3],
    pub alpha_test: (Compare, f32),
    pub client_active_texture: usize,
    /// The first and the count of `glLockArraysEXT`.
    pub locked_elements: Option<[GLint; 2]>,
    /// By slot. The core profile has the generic ones.
    pub current: [Vector; SLOTS],
    pub stamp: Stamp,
}

impl Default for Legacy {
    fn default() -> Self {
        let mut current = [Vector::Float([0.0, 0.0, 0.0, 1.0]); SLOTS];
        for slot in [Slot::COLOR, Slot::INDEX, Slot::EDGE_FLAG] {
            current[slot.index()] = Vector::Float([1.0; 4]);
        }
        current[Slot::NORMAL.index()] = Vector::Float([0.0, 0.0, 1.0, 1.0]);
        Self {
            matrices: Matrices::default(),
            lighting: Lighting::default(),
            fog: Fog::default(),
            environments: Default::default(),
            generators: [texturing::Generator::initial(); _],
            evaluators: Default::default(),
            raster_position: Default::default(),
            pixel_transfer: Default::default(),
            image: None,
            image_bit: 0,
            stages: Default::default(),
            piece: None,
            is_lit_on_host: false,
            polygon_stipple: [!0; _],
            line_stipple: (1, !0),
            list_base: 0,
            accumulation_clear: [0.0; 4],
            index_clear: 0.0,
            index_mask: !0,
            clip_planes: [Vec4::ZERO; CLIP_PLANES],
            flat_color: false,
            color_clamps: [gl::TRUE.into(), gl::FIXED_ONLY, gl::FIXED_ONLY],
            alpha_test: (Compare::Always, 0.0),
            client_active_texture: 0,
            locked_elements: None,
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
const ARRAYS: [(GLenum, [GLenum; 5]); 8] = [
    (gl::EDGE_FLAG_ARRAY, [gl::NONE, gl::NONE, gl::EDGE_FLAG_ARRAY_STRIDE,
        gl::EDGE_FLAG_ARRAY_BUFFER_BINDING, gl::EDGE_FLAG_ARRAY_POINTER]),
    (gl::INDEX_ARRAY, [gl::NONE, gl::INDEX_ARRAY_TYPE, gl::INDEX_ARRAY_STRIDE,
        gl::INDEX_ARRAY_BUFFER_BINDING, gl::INDEX_ARRAY_POINTER]),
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

/// The names that `EXT_vertex_array` has for the arrays' lengths.
const COUNTS: [(GLenum, GLenum); 6] = [
    (gl::VERTEX_ARRAY_COUNT_EXT, gl::VERTEX_ARRAY),
    (gl::NORMAL_ARRAY_COUNT_EXT, gl::NORMAL_ARRAY),
    (gl::COLOR_ARRAY_COUNT_EXT, gl::COLOR_ARRAY),
    (gl::INDEX_ARRAY_COUNT_EXT, gl::INDEX_ARRAY),
    (gl::TEXTURE_COORD_ARRAY_COUNT_EXT, gl::TEXTURE_COORD_ARRAY),
    (gl::EDGE_FLAG_ARRAY_COUNT_EXT, gl::EDGE_FLAG_ARRAY),
];

impl State {
    /// Whether the application's program has this stage.
    pub fn has_shader(&self, stage: glslate::Stage) -> bool {
        self.program.executable.as_ref().is_some_and(|own| own.reflection.stages.contains(stage))
    }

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

    /// The switches of evaluators and of generated coordinates.
    pub(super) fn legacy_switch(&mut self, capability: GLenum) -> Option<&mut bool> {
        match (evaluators::map_named(capability), ordinal(capability, gl::TEXTURE_GEN_S, 4)) {
            _ if self.is_core() => None,
            (Some((dimension, kind)), _) => Some(&mut self.legacy.evaluators.enabled[dimension][kind]),
            (_, axis) => Some(&mut self.legacy.generators.get_mut(self.textures.active)?[axis?].is_enabled),
        }
    }

    pub(super) fn is_legacy_switch_on(&self, capability: GLenum) -> Option<bool> {
        match (evaluators::map_named(capability), ordinal(capability, gl::TEXTURE_GEN_S, 4)) {
            _ if self.is_core() => None,
            _ if capability == gl::PRIMITIVE_RESTART_NV => Some(self.is_on(Switches::PRIMITIVE_RESTART)),
            (Some((dimension, kind)), _) => Some(self.legacy.evaluators.enabled[dimension][kind]),
            (_, axis) => Some(self.legacy.generators.get(self.textures.active)?[axis?].is_enabled),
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
            gl::EDGE_FLAG_ARRAY => Slot::EDGE_FLAG,
            gl::INDEX_ARRAY => Slot::INDEX,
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

    fn array_count(&self, pname: GLenum) -> Option<Value> {
        let &(_, array) = COUNTS.iter().find(|row| row.0 == pname)?;
        Some(self.arrays.bound().attribute(self.client_array(array)?).stated_count.into())
    }

    pub(super) fn legacy_state(&self, pname: GLenum) -> Option<Value> {
        let (legacy, raster) = (&self.legacy, &self.legacy.raster_position);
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
            gl::CURRENT_INDEX => current(Slot::INDEX)[0].into(),
            gl::EDGE_FLAG => (current(Slot::EDGE_FLAG)[0] != 0.0).into(),
            gl::CURRENT_RASTER_POSITION => Value::floats(raster.place.to_array()),
            gl::CURRENT_RASTER_POSITION_VALID => raster.is_valid.into(),
            gl::CURRENT_RASTER_COLOR => Value::normalized(raster.colors[0].to_array()),
            gl::CURRENT_RASTER_SECONDARY_COLOR => Value::normalized(raster.colors[1].to_array()),
            gl::CURRENT_RASTER_TEXTURE_COORDS => Value::floats(raster.coords.get(self.textures.active)?.to_array()),
            gl::CURRENT_RASTER_DISTANCE => raster.fog_distance.into(),
            gl::LINE_STIPPLE_REPEAT => legacy.line_stipple.0.into(),
            gl::LINE_STIPPLE_PATTERN => u32::from(legacy.line_stipple.1).into(),
            gl::ACCUM_CLEAR_VALUE => Value::normalized(legacy.accumulation_clear),
            gl::INDEX_CLEAR_VALUE => legacy.index_clear.into(),
            gl::INDEX_WRITEMASK => legacy.index_mask.into(),
            gl::INDEX_BITS | gl::INDEX_MODE => 0.into(),
            gl::PRIMITIVE_RESTART_INDEX_NV => self.raster.restart_index.into(),
            gl::ARRAY_ELEMENT_LOCK_FIRST_EXT => legacy.locked_elements.unwrap_or_default()[0].into(),
            gl::ARRAY_ELEMENT_LOCK_COUNT_EXT => legacy.locked_elements.unwrap_or_default()[1].into(),
            gl::RGBA_MODE | gl::CURRENT_RASTER_INDEX => 1.into(),
            gl::CURRENT_FOG_COORD => current(Slot::FOG_COORD)[0].into(),
            gl::CURRENT_TEXTURE_COORDS if self.textures.active < TEXTURE_COORDS => {
                Value::floats(current(Slot::texture_coord(self.textures.active)))
            }
            _ => self
                .array_state(pname)
                .and_then(|(slot, pname)| self.arrays.bound().attribute_state(slot, pname).ok())
                .or_else(|| self.array_count(pname))
                .or_else(|| legacy.matrices.state(pname, self.textures.active))
                .or_else(|| legacy.lighting.state(pname))
                .or_else(|| legacy.evaluators.state(pname))
                .or_else(|| legacy.pixel_transfer.state(pname))
                .or_else(|| legacy.fog.state(pname))?,
        })
    }
}

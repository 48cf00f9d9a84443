//! Rasterisation state that desktop GL has and ES lacks. Draws apply the public fields.

use super::Value;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

pub struct Raster {
    /// `glPointSize`, which holds unless [`Self::program_point_size`].
    pub point_size: f32,
    pub program_point_size: bool,
    /// `GL_POINT_SPRITE_COORD_ORIGIN` is `GL_LOWER_LEFT`; in ES it is always the upper left.
    pub point_origin_lower_left: bool,
    /// `GL_FIRST_VERTEX_CONVENTION`; ES always takes the last.
    pub first_vertex_provokes: bool,
    /// For front and back faces: `GL_FILL`, `GL_LINE` or `GL_POINT`. A host with [`Features::POLYGON_MODE`] has it too.
    pub polygon_mode: [GLenum; 2],
    point_fade_threshold: f32,
    /// A host with no control over it always encodes.
    srgb_writes: bool,
    /// The values of [`REMEMBERED`].
    remembered: [bool; REMEMBERED.len()],
    /// The values of [`HINTS`].
    hints: [GLenum; HINTS.len()],
}

/// Switches that ES lacks and that change nothing here. Smoothing and dithering are the implementation's choice, and
/// ES always multisamples, makes sprites and filters across the faces of a cube.
const REMEMBERED: [GLenum; 9] = [
    gl::MULTISAMPLE,
    gl::LINE_SMOOTH,
    gl::POLYGON_SMOOTH,
    gl::POINT_SMOOTH,
    gl::POINT_SPRITE,
    gl::POLYGON_OFFSET_LINE,
    gl::POLYGON_OFFSET_POINT,
    gl::SAMPLE_ALPHA_TO_ONE,
    gl::TEXTURE_CUBE_MAP_SEAMLESS,
];

/// Hints that ES lacks.
const HINTS: [GLenum; 6] = [
    gl::LINE_SMOOTH_HINT,
    gl::POLYGON_SMOOTH_HINT,
    gl::POINT_SMOOTH_HINT,
    gl::TEXTURE_COMPRESSION_HINT,
    gl::PERSPECTIVE_CORRECTION_HINT,
    gl::FOG_HINT,
];

fn position(list: &[GLenum], wanted: GLenum) -> Option<usize> {
    list.iter().position(|&item| item == wanted)
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            point_size: 1.0,
            program_point_size: false,
            point_origin_lower_left: false,
            first_vertex_provokes: false,
            polygon_mode: [gl::FILL; 2],
            point_fade_threshold: 1.0,
            srgb_writes: false,
            remembered: REMEMBERED.map(|capability| capability == gl::MULTISAMPLE),
            hints: [gl::DONT_CARE; HINTS.len()],
        }
    }
}

impl Context {
    pub fn glPointSize(&mut self, size: GLfloat) -> Result {
        ensure(size > 0.0, Error::InvalidValue)?;
        self.raster.point_size = size;
        Ok(())
    }

    pub fn glPointParameterf(&mut self, pname: GLenum, value: GLfloat) -> Result {
        match pname {
            gl::POINT_FADE_THRESHOLD_SIZE => {
                ensure(value >= 0.0, Error::InvalidValue)?;
                self.raster.point_fade_threshold = value;
            }
            gl::POINT_SPRITE_COORD_ORIGIN => {
                ensure(matches!(value as GLenum, gl::LOWER_LEFT | gl::UPPER_LEFT), Error::InvalidValue)?;
                self.raster.point_origin_lower_left = value as GLenum == gl::LOWER_LEFT;
            }
            gl::POINT_SIZE_MIN | gl::POINT_SIZE_MAX | gl::POINT_DISTANCE_ATTENUATION if !self.is_core() => {
                return Err(error::unsupported("point size attenuation"));
            }
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    }

    pub fn glPointParameteri(&mut self, pname: GLenum, value: GLint) -> Result {
        self.glPointParameterf(pname, value as GLfloat)
    }

    pub unsafe fn glPointParameterfv(&mut self, pname: GLenum, values: *const GLfloat) -> Result {
        // SAFETY: every parameter has a first value.
        self.glPointParameterf(pname, unsafe { client::input(values, 1)? }[0])
    }

    pub unsafe fn glPointParameteriv(&mut self, pname: GLenum, values: *const GLint) -> Result {
        // SAFETY: every parameter has a first value.
        self.glPointParameteri(pname, unsafe { client::input(values, 1)? }[0])
    }

    pub fn glProvokingVertex(&mut self, mode: GLenum) -> Result {
        ensure(matches!(mode, gl::FIRST_VERTEX_CONVENTION | gl::LAST_VERTEX_CONVENTION), Error::InvalidEnum)?;
        self.raster.first_vertex_provokes = mode == gl::FIRST_VERTEX_CONVENTION;
        Ok(())
    }

    pub fn glPolygonMode(&mut self, face: GLenum, mode: GLenum) -> Result {
        ensure(matches!(mode, gl::FILL | gl::LINE | gl::POINT), Error::InvalidEnum)?;
        match face {
            gl::FRONT_AND_BACK => self.raster.polygon_mode = [mode; 2],
            gl::FRONT if !self.is_core() => self.raster.polygon_mode[0] = mode,
            gl::BACK if !self.is_core() => self.raster.polygon_mode[1] = mode,
            _ => return Err(Error::InvalidEnum),
        }
        if host::get().has(Features::POLYGON_MODE) {
            gles::PolygonMode(gl::FRONT_AND_BACK, self.raster.polygon_mode[0]);
        }
        Ok(())
    }

    pub fn glHint(&mut self, target: GLenum, mode: GLenum) -> Result {
        ensure(matches!(mode, gl::FASTEST | gl::NICEST | gl::DONT_CARE), Error::InvalidEnum)?;
        match position(&HINTS, target) {
            Some(index) => self.raster.hints[index] = mode,
            None => gles::Hint(target, mode),
        }
        Ok(())
    }

    pub fn glDepthRange(&mut self, near: GLdouble, far: GLdouble) -> Result {
        gles::DepthRangef(near as f32, far as f32);
        Ok(())
    }

    pub fn glClearDepth(&mut self, depth: GLdouble) -> Result {
        gles::ClearDepthf(depth as f32);
        Ok(())
    }

    pub(super) fn raster_state(&self, pname: GLenum) -> Option<Value> {
        let raster = &self.raster;
        Some(match pname {
            gl::POINT_SIZE => raster.point_size.into(),
            gl::POINT_FADE_THRESHOLD_SIZE => raster.point_fade_threshold.into(),
            gl::POINT_SPRITE_COORD_ORIGIN if raster.point_origin_lower_left => gl::LOWER_LEFT.into(),
            gl::POINT_SPRITE_COORD_ORIGIN => gl::UPPER_LEFT.into(),
            gl::PROVOKING_VERTEX if raster.first_vertex_provokes => gl::FIRST_VERTEX_CONVENTION.into(),
            gl::PROVOKING_VERTEX => gl::LAST_VERTEX_CONVENTION.into(),
            gl::POLYGON_MODE => Value::integers(raster.polygon_mode),
            _ => raster.hints[position(&HINTS, pname)?].into(),
        })
    }

    pub(super) fn raster_capability(&self, capability: GLenum) -> Option<bool> {
        match capability {
            gl::PROGRAM_POINT_SIZE => Some(self.raster.program_point_size),
            gl::DEPTH_CLAMP => Some(host::get().has(Features::DEPTH_CLAMP) && gles::IsEnabled(capability) != 0),
            gl::FRAMEBUFFER_SRGB => Some(self.raster.srgb_writes),
            _ => Some(self.raster.remembered[position(&REMEMBERED, capability)?]),
        }
    }

    pub(super) fn set_raster_capability(&mut self, capability: GLenum, enabled: bool) -> Option<Result> {
        match capability {
            gl::PROGRAM_POINT_SIZE => self.raster.program_point_size = enabled,
            gl::DEPTH_CLAMP if host::get().has(Features::DEPTH_CLAMP) => gles::set_enabled(capability, enabled),
            gl::DEPTH_CLAMP if enabled => return Some(Err(error::unsupported("depth clamping"))),
            gl::DEPTH_CLAMP => {}
            gl::FRAMEBUFFER_SRGB => {
                self.raster.srgb_writes = enabled;
                if host::get().has(Features::SRGB_WRITE_CONTROL) {
                    gles::set_enabled(capability, enabled);
                }
            }
            _ => self.raster.remembered[position(&REMEMBERED, capability)?] = enabled,
        }
        Some(Ok(()))
    }
}

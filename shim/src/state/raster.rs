//! Rasterisation state that desktop GL has and ES lacks. Draws apply the public fields.

use glslate::emulation::{Primitives, Smoothing};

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
    pub point_fade_threshold: f32,
    /// `GL_POINT_SIZE_MIN` and, once it is set, `GL_POINT_SIZE_MAX`.
    pub least_point_size: f32,
    greatest_point_size: Option<f32>,
    /// `GL_POINT_DISTANCE_ATTENUATION`
    pub point_attenuation: [f32; 3],
    /// A host with no control over it always encodes.
    pub srgb_writes: bool,
    pub line_width: f32,
    line_width_on_host: f32,
    smooth_lines: bool,
    smooth_points: bool,
    point_sprites: bool,
    pub depth_clamp: bool,
    pub seamless_cube_maps: bool,
    pub alpha_to_one: bool,
    pub alpha_to_coverage: bool,
    pub(super) alpha_to_coverage_on_host: bool,
    /// The values of [`REMEMBERED`].
    remembered: [bool; REMEMBERED.len()],
    /// The values of [`HINTS`].
    hints: [GLenum; HINTS.len()],
}

/// Switches that ES lacks and that change nothing here, each with what is then not done when it leaves its default.
const REMEMBERED: [(GLenum, &str); 4] = [
    (gl::MULTISAMPLE, "turning multisampling off"),
    (gl::POLYGON_SMOOTH, "smoothing polygons"),
    (gl::POLYGON_OFFSET_LINE, "offsetting polygons that are drawn as lines"),
    (gl::POLYGON_OFFSET_POINT, "offsetting polygons that are drawn as points"),
];

fn remembered(capability: GLenum) -> Option<usize> {
    REMEMBERED.iter().position(|row| row.0 == capability)
}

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
            least_point_size: 0.0,
            greatest_point_size: None,
            point_attenuation: [1.0, 0.0, 0.0],
            srgb_writes: false,
            line_width: 1.0,
            line_width_on_host: 1.0,
            smooth_lines: false,
            smooth_points: false,
            point_sprites: false,
            depth_clamp: false,
            seamless_cube_maps: false,
            alpha_to_one: false,
            alpha_to_coverage: false,
            alpha_to_coverage_on_host: false,
            remembered: REMEMBERED.map(|(capability, _)| capability == gl::MULTISAMPLE),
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
            gl::POINT_SIZE_MIN | gl::POINT_SIZE_MAX if !self.is_core() => {
                ensure(value >= 0.0, Error::InvalidValue)?;
                match pname {
                    gl::POINT_SIZE_MIN => self.raster.least_point_size = value,
                    _ => self.raster.greatest_point_size = Some(value),
                }
            }
            _ => return Err(Error::InvalidEnum),
        }
        Ok(())
    }

    pub fn glPointParameteri(&mut self, pname: GLenum, value: GLint) -> Result {
        self.glPointParameterf(pname, value as GLfloat)
    }

    pub unsafe fn glPointParameterfv(&mut self, pname: GLenum, values: *const GLfloat) -> Result {
        // SAFETY: the application gives all of the parameter.
        unsafe { self.set_point_parameter(pname, values) }
    }

    pub unsafe fn glPointParameteriv(&mut self, pname: GLenum, values: *const GLint) -> Result {
        // SAFETY: the application gives all of the parameter.
        unsafe { self.set_point_parameter(pname, values) }
    }

    /// # Safety
    /// There are as many values as the parameter has.
    unsafe fn set_point_parameter<T: Copy + Into<f64>>(&mut self, pname: GLenum, values: *const T) -> Result {
        let is_attenuation = pname == gl::POINT_DISTANCE_ATTENUATION && !self.is_core();
        // SAFETY: the caller's promise.
        let values = unsafe { client::input(values, if is_attenuation { 3 } else { 1 })? };
        if !is_attenuation {
            return self.glPointParameterf(pname, values[0].into() as f32);
        }
        self.raster.point_attenuation = std::array::from_fn(|index| values[index].into() as f32);
        Ok(())
    }

    /// `GL_POINT_SIZE_MAX`
    pub fn greatest_point_size(&self) -> f32 {
        self.raster.greatest_point_size.unwrap_or_else(|| gles::floats::<2>(gl::ALIASED_POINT_SIZE_RANGE)[1])
    }

    /// `glPointSize`, within the limits that the application has set.
    pub fn point_size(&self) -> f32 {
        let raster = &self.raster;
        raster.point_size.max(raster.least_point_size).min(raster.greatest_point_size.unwrap_or(f32::INFINITY))
    }

    pub fn glLineWidth(&mut self, width: GLfloat) -> Result {
        ensure(width > 0.0, Error::InvalidValue)?;
        self.raster.line_width = width;
        Ok(())
    }

    /// Multisampling antialiases by itself.
    pub fn smoothing(&self, primitives: Primitives) -> Option<Smoothing> {
        let smoothing = match primitives {
            Primitives::Lines if self.raster.smooth_lines => Smoothing::Lines,
            Primitives::Points if self.raster.smooth_points && !self.raster.point_sprites => Smoothing::Points,
            _ => return None,
        };
        (gles::integer(gl::SAMPLES) == 0).then_some(smoothing)
    }

    pub fn send_line_width(&mut self, is_smooth: bool) {
        let width = self.raster.line_width;
        // The host measures a width along an axis, and a smooth line fades out over half a pixel on each side.
        let width = if is_smooth { ((width + 1.0) * std::f32::consts::SQRT_2).ceil() } else { width };
        if std::mem::replace(&mut self.raster.line_width_on_host, width) != width {
            gles::LineWidth(width);
        }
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
            gl::LINE_WIDTH => raster.line_width.into(),
            gl::POINT_SIZE => raster.point_size.into(),
            gl::POINT_FADE_THRESHOLD_SIZE => raster.point_fade_threshold.into(),
            gl::POINT_SIZE_MIN if !self.is_core() => raster.least_point_size.into(),
            gl::POINT_SIZE_MAX if !self.is_core() => self.greatest_point_size().into(),
            gl::POINT_DISTANCE_ATTENUATION if !self.is_core() => Value::floats(raster.point_attenuation),
            gl::POINT_SPRITE_COORD_ORIGIN if raster.point_origin_lower_left => gl::LOWER_LEFT.into(),
            gl::POINT_SPRITE_COORD_ORIGIN => gl::UPPER_LEFT.into(),
            gl::PROVOKING_VERTEX if raster.first_vertex_provokes => gl::FIRST_VERTEX_CONVENTION.into(),
            gl::PROVOKING_VERTEX => gl::LAST_VERTEX_CONVENTION.into(),
            gl::POLYGON_MODE => Value::integers(raster.polygon_mode),
            _ => raster.hints[position(&HINTS, pname)?].into(),
        })
    }

    pub(super) fn raster_capability(&self, capability: GLenum) -> Option<bool> {
        let raster = &self.raster;
        Some(match capability {
            gl::PROGRAM_POINT_SIZE => raster.program_point_size,
            gl::DEPTH_CLAMP => raster.depth_clamp,
            gl::FRAMEBUFFER_SRGB => raster.srgb_writes,
            gl::TEXTURE_CUBE_MAP_SEAMLESS => raster.seamless_cube_maps,
            gl::SAMPLE_ALPHA_TO_ONE => raster.alpha_to_one,
            gl::LINE_SMOOTH => raster.smooth_lines,
            gl::POINT_SMOOTH => raster.smooth_points,
            gl::POINT_SPRITE => raster.point_sprites,
            gl::SAMPLE_ALPHA_TO_COVERAGE => raster.alpha_to_coverage,
            _ => raster.remembered[remembered(capability)?],
        })
    }

    pub(super) fn set_raster_capability(&mut self, capability: GLenum, enabled: bool) -> Option<Result> {
        let raster = &mut self.raster;
        let (switch, host_needs) = match capability {
            gl::PROGRAM_POINT_SIZE => (&mut raster.program_point_size, None),
            gl::DEPTH_CLAMP => (&mut raster.depth_clamp, Some(Features::DEPTH_CLAMP)),
            gl::FRAMEBUFFER_SRGB => {
                self.blending.plan_again();
                (&mut raster.srgb_writes, Some(Features::SRGB_WRITE_CONTROL))
            }
            gl::TEXTURE_CUBE_MAP_SEAMLESS => (&mut raster.seamless_cube_maps, None),
            gl::SAMPLE_ALPHA_TO_ONE => (&mut raster.alpha_to_one, None),
            gl::LINE_SMOOTH => (&mut raster.smooth_lines, None),
            gl::POINT_SMOOTH => (&mut raster.smooth_points, None),
            gl::POINT_SPRITE => (&mut raster.point_sprites, None),
            gl::SAMPLE_ALPHA_TO_COVERAGE => (&mut raster.alpha_to_coverage, None),
            _ => {
                let index = remembered(capability)?;
                if enabled != (capability == gl::MULTISAMPLE) {
                    error::warn_once(REMEMBERED[index].1);
                }
                (&mut raster.remembered[index], None)
            }
        };
        *switch = enabled;
        if host_needs.is_some_and(|needs| host::get().has(needs)) {
            gles::set_enabled(capability, enabled);
        }
        Some(Ok(()))
    }
}

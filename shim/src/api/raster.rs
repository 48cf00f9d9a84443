//! From the vertices to the samples that they cover.

use crate::api::{Context, require};
use crate::backend::{Abilities, ClipControl, Coverage, Dirty, Faces, PolygonMode, PolygonOffset, caps};
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

/// Whether an enum is the second of the two that are allowed.
fn is_second(value: GLenum, [first, second]: [GLenum; 2]) -> Result<bool> {
    ensure(value == first || value == second, Error::InvalidEnum).map(|()| value == second)
}

impl Context {
    pub fn glClipControl(&mut self, origin: GLenum, depth: GLenum) -> Result {
        let control = ClipControl {
            upper_left_origin: is_second(origin, [gl::LOWER_LEFT, gl::UPPER_LEFT])?,
            depth_zero_to_one: is_second(depth, [gl::NEGATIVE_ONE_TO_ONE, gl::ZERO_TO_ONE])?,
        };
        self.state.set(Dirty::VARIANT, |state| &mut state.raster.clip_control, control);
        Ok(())
    }

    pub fn glPrimitiveRestartIndex(&mut self, index: GLuint) -> Result {
        self.state.raster.restart_index = index;
        Ok(())
    }

    pub fn glProvokingVertex(&mut self, mode: GLenum) -> Result {
        let is_first = is_second(mode, [gl::LAST_VERTEX_CONVENTION, gl::FIRST_VERTEX_CONVENTION])?;
        self.state.set(Dirty::VARIANT, |state| &mut state.raster.first_vertex_provokes, is_first);
        Ok(())
    }

    pub fn glPatchParameteri(&mut self, pname: GLenum, value: GLint) -> Result {
        ensure(pname == gl::PATCH_VERTICES, Error::InvalidEnum)?;
        let vertices = value.cast_unsigned();
        ensure((1..=caps().limits.patch_vertices).contains(&vertices), Error::InvalidValue)?;
        self.state.set(Dirty::VARIANT, |state| &mut state.raster.patch_vertices, vertices);
        Ok(())
    }

    pub unsafe fn glPatchParameterfv(&mut self, pname: GLenum, values: *const GLfloat) -> Result {
        let levels: &mut [f32] = match pname {
            gl::PATCH_DEFAULT_OUTER_LEVEL => &mut self.state.raster.outer_levels,
            gl::PATCH_DEFAULT_INNER_LEVEL => &mut self.state.raster.inner_levels,
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application gives all the levels that it names.
        levels.copy_from_slice(unsafe { client::input(values, levels.len())? });
        self.state.dirty |= Dirty::UNIFORMS;
        Ok(())
    }

    pub fn glFrontFace(&mut self, mode: GLenum) -> Result {
        self.state.set(
            Dirty::RASTER,
            |state| &mut state.raster.front_is_clockwise,
            is_second(mode, [gl::CCW, gl::CW])?,
        );
        Ok(())
    }

    pub fn glCullFace(&mut self, faces: GLenum) -> Result {
        self.state.set(Dirty::RASTER, |state| &mut state.raster.culled, Faces::from_gl(faces)?);
        Ok(())
    }

    pub fn glPolygonMode(&mut self, faces: GLenum, mode: GLenum) -> Result {
        let (faces, mut modes) = (Faces::from_gl(faces)?, self.state.raster.polygon_mode);
        ensure(faces == Faces::Both || !self.is_core(), Error::InvalidEnum)?;
        modes[faces.indices()].fill(PolygonMode::from_gl(mode)?);
        self.state.set(Dirty::VARIANT, |state| &mut state.raster.polygon_mode, modes);
        Ok(())
    }

    pub fn glPolygonOffset(&mut self, factor: GLfloat, units: GLfloat) -> Result {
        self.glPolygonOffsetClamp(factor, units, 0.0)
    }

    pub fn glPolygonOffsetClamp(&mut self, factor: GLfloat, units: GLfloat, clamp: GLfloat) -> Result {
        if clamp != 0.0 {
            require(Abilities::POLYGON_OFFSET_CLAMP, "clamping a polygon offset")?;
        }
        self.state.set(Dirty::RASTER, |state| &mut state.raster.polygon_offset, PolygonOffset { factor, units, clamp });
        Ok(())
    }

    pub fn glLineWidth(&mut self, width: GLfloat) -> Result {
        ensure(width > 0.0, Error::InvalidValue)?;
        let may_need_variant = caps().limits.line_width < width.max(self.state.raster.line_width);
        let dirty = if may_need_variant { Dirty::RASTER | Dirty::VARIANT } else { Dirty::RASTER };
        self.state.set(dirty, |state| &mut state.raster.line_width, width);
        Ok(())
    }

    pub fn glSampleCoverage(&mut self, share: GLfloat, invert: GLboolean) -> Result {
        let coverage = Coverage { share: share.clamp(0.0, 1.0), is_inverted: invert != gl::FALSE };
        self.state.set(Dirty::RASTER, |state| &mut state.raster.coverage, coverage);
        Ok(())
    }

    pub fn glSampleMaski(&mut self, word: GLuint, mask: GLbitfield) -> Result {
        require(Abilities::MULTISAMPLE_TEXTURE, "sample masks")?;
        ensure(word == 0, Error::InvalidValue)?;
        self.state.set(Dirty::RASTER, |state| &mut state.raster.sample_mask, mask);
        Ok(())
    }

    pub fn glMinSampleShading(&mut self, share: GLfloat) -> Result {
        require(Abilities::SAMPLE_SHADING, "sample shading")?;
        self.state.set(Dirty::RASTER, |state| &mut state.raster.sample_shading, share.clamp(0.0, 1.0));
        Ok(())
    }
}

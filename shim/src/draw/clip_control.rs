//! `glClipControl`, by the host if it can and else in the shaders.

use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::state::Value;

#[derive(Default)]
pub struct ClipControl {
    upper_left_origin: bool,
    depth_zero_to_one: bool,
    front_is_clockwise: bool,
}

impl ClipControl {
    /// Whether shaders must move the origin, and whether they must change the depth range.
    pub fn left_to_shaders(&self) -> (bool, bool) {
        let emulated = !host::get().has(Features::CLIP_CONTROL);
        (emulated && self.upper_left_origin, emulated && self.depth_zero_to_one)
    }

    /// The near plane in the host's clip space.
    pub fn host_near_plane(&self) -> f32 {
        if self.depth_zero_to_one && host::get().has(Features::CLIP_CONTROL) { 0.0 } else { -1.0 }
    }

    pub(super) fn state(&self, pname: GLenum) -> Option<Value> {
        let value = match pname {
            gl::CLIP_ORIGIN if self.upper_left_origin => gl::UPPER_LEFT,
            gl::CLIP_ORIGIN => gl::LOWER_LEFT,
            gl::CLIP_DEPTH_MODE if self.depth_zero_to_one => gl::ZERO_TO_ONE,
            gl::CLIP_DEPTH_MODE => gl::NEGATIVE_ONE_TO_ONE,
            gl::FRONT_FACE => winding(self.front_is_clockwise),
            _ => return None,
        };
        Some(value.into())
    }

    /// A shader that negates y also reverses the winding, which GL's origin does not.
    fn set_host_front_face(&self) {
        gles::FrontFace(winding(self.front_is_clockwise != self.left_to_shaders().0));
    }
}

fn winding(clockwise: bool) -> GLenum {
    if clockwise { gl::CW } else { gl::CCW }
}

impl Context {
    pub fn glClipControl(&mut self, origin: GLenum, depth: GLenum) -> Result {
        ensure(matches!(origin, gl::LOWER_LEFT | gl::UPPER_LEFT), Error::InvalidEnum)?;
        ensure(matches!(depth, gl::NEGATIVE_ONE_TO_ONE | gl::ZERO_TO_ONE), Error::InvalidEnum)?;
        let control = &mut self.draw.clip_control;
        (control.upper_left_origin, control.depth_zero_to_one) = (origin == gl::UPPER_LEFT, depth == gl::ZERO_TO_ONE);
        if host::get().has(Features::CLIP_CONTROL) {
            gles::ClipControl(origin, depth);
        }
        control.set_host_front_face();
        Ok(())
    }

    pub fn glFrontFace(&mut self, mode: GLenum) -> Result {
        ensure(matches!(mode, gl::CW | gl::CCW), Error::InvalidEnum)?;
        self.draw.clip_control.front_is_clockwise = mode == gl::CW;
        self.draw.clip_control.set_host_front_face();
        Ok(())
    }
}

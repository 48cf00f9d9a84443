//! The depth and stencil tests.

use crate::api::Context;
use crate::backend::{Compare, Dirty, Faces, Stencil, StencilOp};
use crate::error::Result;
use crate::gl::{self, types::*};

impl Context {
    pub fn glDepthFunc(&mut self, function: GLenum) -> Result {
        self.state.set(Dirty::DEPTH_STENCIL, |state| &mut state.fragments.depth_compare, Compare::from_gl(function)?);
        Ok(())
    }

    pub fn glDepthMask(&mut self, writes: GLboolean) -> Result {
        self.state.set(Dirty::DEPTH_STENCIL, |state| &mut state.fragments.writes_depth, writes != gl::FALSE);
        Ok(())
    }

    pub fn glStencilFunc(&mut self, function: GLenum, reference: GLint, mask: GLuint) -> Result {
        self.glStencilFuncSeparate(gl::FRONT_AND_BACK, function, reference, mask)
    }

    pub fn glStencilFuncSeparate(&mut self, faces: GLenum, function: GLenum, reference: GLint, mask: GLuint) -> Result {
        let compare = Compare::from_gl(function)?;
        self.change_stencil(faces, |face| Stencil { compare, reference, compare_mask: mask, ..face })
    }

    pub fn glStencilMask(&mut self, mask: GLuint) -> Result {
        self.glStencilMaskSeparate(gl::FRONT_AND_BACK, mask)
    }

    pub fn glStencilMaskSeparate(&mut self, faces: GLenum, write_mask: GLuint) -> Result {
        self.change_stencil(faces, |face| Stencil { write_mask, ..face })
    }

    pub fn glStencilOp(&mut self, fails: GLenum, depth_fails: GLenum, passes: GLenum) -> Result {
        self.glStencilOpSeparate(gl::FRONT_AND_BACK, fails, depth_fails, passes)
    }

    pub fn glStencilOpSeparate(&mut self, faces: GLenum, fails: GLenum, depth_fails: GLenum, passes: GLenum) -> Result {
        let operations = [StencilOp::from_gl(fails)?, StencilOp::from_gl(depth_fails)?, StencilOp::from_gl(passes)?];
        self.change_stencil(faces, |face| Stencil { operations, ..face })
    }

    fn change_stencil(&mut self, faces: GLenum, change: impl Fn(Stencil) -> Stencil) -> Result {
        for face in Faces::from_gl(faces)?.indices() {
            let changed = change(self.state.fragments.stencil[face]);
            self.state.set(Dirty::DEPTH_STENCIL, |state| &mut state.fragments.stencil[face], changed);
        }
        Ok(())
    }
}

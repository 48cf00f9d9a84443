//! Blending, logic operations and colour masks.

use std::ops::Range;

use glslate::emulation::{Blend, BlendEquation, BlendFactor, LogicOp};

use crate::api::{Context, require};
use crate::backend::{Abilities, ColorMask, Dirty, MAX_COLORS, caps};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::viewports::viewport_index;

fn check_buffer(index: GLuint) -> Result<usize> {
    ensure(index < caps().limits.draw_buffers, Error::InvalidValue).map(|()| index as usize)
}

/// The draw buffers that a command is for: one, or all.
fn draw_buffers(index: Option<GLuint>) -> Result<Range<usize>> {
    let Some(index) = index else { return Ok(0..MAX_COLORS) };
    require(Abilities::DRAW_BUFFERS_INDEXED, "blending and masks that differ between draw buffers")?;
    check_buffer(index).map(|index| index..index + 1)
}

impl Context {
    pub fn glBlendFunc(&mut self, source: GLenum, destination: GLenum) -> Result {
        self.set_factors(None, [source, destination, source, destination])
    }

    pub fn glBlendFunci(&mut self, index: GLuint, source: GLenum, destination: GLenum) -> Result {
        self.set_factors(Some(index), [source, destination, source, destination])
    }

    pub fn glBlendFuncSeparate(
        &mut self,
        source: GLenum,
        destination: GLenum,
        source_alpha: GLenum,
        destination_alpha: GLenum,
    ) -> Result {
        self.set_factors(None, [source, destination, source_alpha, destination_alpha])
    }

    pub fn glBlendFuncSeparatei(
        &mut self,
        index: GLuint,
        source: GLenum,
        destination: GLenum,
        source_alpha: GLenum,
        destination_alpha: GLenum,
    ) -> Result {
        self.set_factors(Some(index), [source, destination, source_alpha, destination_alpha])
    }

    pub fn glBlendEquation(&mut self, equation: GLenum) -> Result {
        self.set_equations(None, [equation; 2])
    }

    pub fn glBlendEquationi(&mut self, index: GLuint, equation: GLenum) -> Result {
        self.set_equations(Some(index), [equation; 2])
    }

    pub fn glBlendEquationSeparate(&mut self, color: GLenum, alpha: GLenum) -> Result {
        self.set_equations(None, [color, alpha])
    }

    pub fn glBlendEquationSeparatei(&mut self, index: GLuint, color: GLenum, alpha: GLenum) -> Result {
        self.set_equations(Some(index), [color, alpha])
    }

    pub fn glEnablei(&mut self, capability: GLenum, index: GLuint) -> Result {
        self.set_indexed_switch(capability, index, true)
    }

    pub fn glDisablei(&mut self, capability: GLenum, index: GLuint) -> Result {
        self.set_indexed_switch(capability, index, false)
    }

    pub fn glIsEnabledi(&mut self, capability: GLenum, index: GLuint) -> Result<GLboolean> {
        if capability == gl::SCISSOR_TEST {
            return Ok(self.state.tests_scissor(viewport_index(index)?).into());
        }
        ensure(capability == gl::BLEND, Error::InvalidEnum)?;
        Ok(self.state.fragments.blends[check_buffer(index)?].into())
    }

    pub fn glBlendColor(&mut self, red: GLfloat, green: GLfloat, blue: GLfloat, alpha: GLfloat) -> Result {
        self.state.set(Dirty::BLENDING, |state| &mut state.fragments.blend_color, [red, green, blue, alpha]);
        Ok(())
    }

    pub fn glLogicOp(&mut self, operation: GLenum) -> Result {
        let operation = LogicOp::from_gl_enum(operation).ok_or(Error::InvalidEnum)?;
        self.state.set(Dirty::BLENDING, |state| &mut state.fragments.logic_op, operation);
        Ok(())
    }

    pub fn glColorMask(&mut self, red: GLboolean, green: GLboolean, blue: GLboolean, alpha: GLboolean) -> Result {
        self.set_color_mask(None, [red, green, blue, alpha])
    }

    pub fn glColorMaski(
        &mut self,
        index: GLuint,
        red: GLboolean,
        green: GLboolean,
        blue: GLboolean,
        alpha: GLboolean,
    ) -> Result {
        self.set_color_mask(Some(index), [red, green, blue, alpha])
    }

    fn set_color_mask(&mut self, index: Option<GLuint>, channels: [GLboolean; 4]) -> Result {
        let mut masks = self.state.fragments.masks;
        masks[draw_buffers(index)?].fill(ColorMask(channels.map(|writes| writes != gl::FALSE)));
        self.state.set(Dirty::BLENDING, |state| &mut state.fragments.masks, masks);
        Ok(())
    }

    fn set_indexed_switch(&mut self, capability: GLenum, index: GLuint, enabled: bool) -> Result {
        if capability == gl::SCISSOR_TEST {
            return self.set_scissor_test(index, enabled);
        }
        ensure(capability == gl::BLEND, Error::InvalidEnum)?;
        let index = draw_buffers(Some(index))?.start;
        self.state.set(Dirty::BLENDING, |state| &mut state.fragments.blends[index], enabled);
        Ok(())
    }

    fn set_factors(&mut self, index: Option<GLuint>, factors: [GLenum; 4]) -> Result {
        let [source, destination, source_alpha, destination_alpha] =
            factors.map(|factor| BlendFactor::from_gl_enum(factor).ok_or(Error::InvalidEnum));
        let (source, destination) = ([source?, source_alpha?], [destination?, destination_alpha?]);
        self.change_blend(index, |blend| Blend { source, destination, ..blend })
    }

    fn set_equations(&mut self, index: Option<GLuint>, equations: [GLenum; 2]) -> Result {
        let [color, alpha] = equations.map(|equation| BlendEquation::from_gl_enum(equation).ok_or(Error::InvalidEnum));
        let equations = [color?, alpha?];
        self.change_blend(index, |blend| Blend { equations, ..blend })
    }

    fn change_blend(&mut self, index: Option<GLuint>, change: impl Fn(Blend) -> Blend) -> Result {
        for index in draw_buffers(index)? {
            let changed = change(self.state.fragments.blending[index]);
            self.state.set(Dirty::BLENDING, |state| &mut state.fragments.blending[index], changed);
        }
        Ok(())
    }
}

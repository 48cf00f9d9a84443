//! Blending and logic operations. The host is told at the next draw, because what it needs depends on the target.

use super::Value;
use super::targets::ShaderTargets;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::framebuffer::MAX_COLORS;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

/// One draw buffer's blending.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Blend {
    pub enabled: bool,
    /// For the source's colour, the destination's, the source's alpha and the destination's.
    pub factors: [GLenum; 4],
    /// For colour and alpha.
    pub equations: [GLenum; 2],
}

pub(super) const INITIAL: Blend =
    Blend { enabled: false, factors: [gl::ONE, gl::ZERO, gl::ONE, gl::ZERO], equations: [gl::FUNC_ADD; 2] };

pub struct Blending {
    buffers: [Blend; MAX_COLORS],
    on_host: [Blend; MAX_COLORS],
    logic_op: GLenum,
    logic_op_enabled: bool,
    /// Whether the next draw has to look at this.
    needs_sending: bool,
    /// The share group's count of definitions at the last draw. An attached image may since have another format.
    seen_definitions: u32,
    color: [GLfloat; 4],
    pub targets: ShaderTargets,
}

impl Default for Blending {
    fn default() -> Self {
        let buffers = [INITIAL; MAX_COLORS];
        Self {
            buffers,
            on_host: buffers,
            logic_op: gl::COPY,
            logic_op_enabled: false,
            needs_sending: false,
            seen_definitions: 0,
            color: [0.0; 4],
            targets: ShaderTargets::default(),
        }
    }
}

impl Blending {
    /// Follows a change to what the next draw goes to.
    pub fn plan_again(&mut self) {
        self.needs_sending = true;
    }

    pub fn color(&self) -> [GLfloat; 4] {
        self.color
    }

    pub(super) fn buffers(&self) -> [Blend; MAX_COLORS] {
        self.buffers
    }

    pub(super) fn logic_op(&self) -> Option<GLenum> {
        self.logic_op_enabled.then_some(self.logic_op)
    }

    fn send(&mut self, wanted: [Blend; MAX_COLORS]) {
        let old = std::mem::replace(&mut self.on_host, wanted);
        if wanted == old {
            return;
        }
        if wanted == [wanted[0]; MAX_COLORS] || !host::get().has(Features::DRAW_BUFFERS_INDEXED) {
            return wanted[0].send(None);
        }
        let buffers = (0..host::get().limits.draw_buffers).zip(wanted.into_iter().zip(old));
        buffers.filter(|(_, (blend, old))| blend != old).for_each(|(index, (blend, _))| blend.send(Some(index)));
    }
}

impl Blend {
    fn send(self, index: Option<GLuint>) {
        let ([source, destination, source_alpha, destination_alpha], [color, alpha]) = (self.factors, self.equations);
        match index {
            None if self.enabled => {
                gles::Enable(gl::BLEND);
                gles::BlendFuncSeparate(source, destination, source_alpha, destination_alpha);
                gles::BlendEquationSeparate(color, alpha);
            }
            Some(index) if self.enabled => {
                gles::Enablei(gl::BLEND, index);
                gles::BlendFuncSeparatei(index, source, destination, source_alpha, destination_alpha);
                gles::BlendEquationSeparatei(index, color, alpha);
            }
            None => gles::Disable(gl::BLEND),
            Some(index) => gles::Disablei(gl::BLEND, index),
        }
    }

    fn state(self, pname: GLenum) -> Option<Value> {
        Some(match pname {
            gl::BLEND => self.enabled.into(),
            gl::BLEND_SRC_RGB | gl::BLEND_SRC => self.factors[0].into(),
            gl::BLEND_DST_RGB | gl::BLEND_DST => self.factors[1].into(),
            gl::BLEND_SRC_ALPHA => self.factors[2].into(),
            gl::BLEND_DST_ALPHA => self.factors[3].into(),
            gl::BLEND_EQUATION_RGB => self.equations[0].into(),
            gl::BLEND_EQUATION_ALPHA => self.equations[1].into(),
            _ => return None,
        })
    }
}

fn check_factor(factor: GLenum) -> Result {
    ensure(glslate::emulation::BlendFactor::from_gl_enum(factor).is_some(), Error::InvalidEnum)
}

fn check_buffer(index: GLuint) -> Result<usize> {
    ensure(index < host::get().limits.draw_buffers, Error::InvalidValue).map(|()| index as usize)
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
        ensure(capability == gl::BLEND, Error::InvalidEnum)?;
        self.change_blend(Some(index), |blend| blend.enabled = true)
    }

    pub fn glDisablei(&mut self, capability: GLenum, index: GLuint) -> Result {
        ensure(capability == gl::BLEND, Error::InvalidEnum)?;
        self.change_blend(Some(index), |blend| blend.enabled = false)
    }

    pub fn glIsEnabledi(&mut self, capability: GLenum, index: GLuint) -> Result<GLboolean> {
        ensure(capability == gl::BLEND, Error::InvalidEnum)?;
        Ok(self.blending.buffers[check_buffer(index)?].enabled.into())
    }

    pub fn glLogicOp(&mut self, operation: GLenum) -> Result {
        ensure((gl::CLEAR..=gl::SET).contains(&operation), Error::InvalidEnum)?;
        self.blending.logic_op = operation;
        self.blending.needs_sending = true;
        Ok(())
    }

    fn set_factors(&mut self, index: Option<GLuint>, factors: [GLenum; 4]) -> Result {
        factors.into_iter().try_for_each(check_factor)?;
        self.change_blend(index, |blend| blend.factors = factors)
    }

    fn set_equations(&mut self, index: Option<GLuint>, equations: [GLenum; 2]) -> Result {
        let valid = |equation| {
            matches!(equation, gl::FUNC_ADD | gl::FUNC_SUBTRACT | gl::FUNC_REVERSE_SUBTRACT | gl::MIN | gl::MAX)
        };
        ensure(equations.into_iter().all(valid), Error::InvalidEnum)?;
        self.change_blend(index, |blend| blend.equations = equations)
    }

    fn change_blend(&mut self, index: Option<GLuint>, change: impl Fn(&mut Blend)) -> Result {
        match index {
            None => self.blending.buffers.iter_mut().for_each(change),
            Some(_) if !host::get().has(Features::DRAW_BUFFERS_INDEXED) => {
                return Err(error::unsupported("blending that differs between draw buffers"));
            }
            Some(index) => change(&mut self.blending.buffers[check_buffer(index)?]),
        }
        self.blending.needs_sending = true;
        Ok(())
    }

    pub fn glBlendColor(&mut self, red: GLfloat, green: GLfloat, blue: GLfloat, alpha: GLfloat) -> Result {
        self.blending.color = [red, green, blue, alpha];
        gles::BlendColor(red, green, blue, alpha);
        Ok(())
    }

    #[inline]
    pub fn send_blending(&mut self) {
        let definitions = self.shared.textures.definitions();
        let is_stale = std::mem::replace(&mut self.blending.seen_definitions, definitions) != definitions;
        if std::mem::take(&mut self.blending.needs_sending) || is_stale {
            let wanted = self.plan_targets();
            self.blending.send(wanted);
        }
    }

    /// For a draw of ours. The application's next one starts it again.
    pub fn stop_blending(&mut self) {
        self.blending.send([INITIAL; MAX_COLORS]);
        self.blending.needs_sending = true;
    }

    /// Likewise.
    pub fn blend_by_adding(&mut self) {
        self.blending.send([Blend { enabled: true, factors: [gl::ONE; 4], ..INITIAL }; MAX_COLORS]);
        self.blending.needs_sending = true;
    }

    pub(super) fn blend_state(&self, pname: GLenum) -> Option<Value> {
        if pname == gl::LOGIC_OP_MODE {
            Some(self.blending.logic_op.into())
        } else {
            self.blending.buffers[0].state(pname)
        }
    }

    pub(super) fn blend_indexed_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        INITIAL.state(pname)?;
        check_buffer(index).map(|index| self.blending.buffers[index].state(pname)).transpose()
    }

    pub(super) fn blend_capability(&self, capability: GLenum) -> Option<bool> {
        match capability {
            gl::BLEND => Some(self.blending.buffers[0].enabled),
            gl::COLOR_LOGIC_OP => Some(self.blending.logic_op_enabled),
            _ => None,
        }
    }

    pub(super) fn set_blend_capability(&mut self, capability: GLenum, enabled: bool) -> Option<Result> {
        match capability {
            gl::BLEND => return Some(self.change_blend(None, |blend| blend.enabled = enabled)),
            gl::COLOR_LOGIC_OP => self.blending.logic_op_enabled = enabled,
            _ => return None,
        }
        self.blending.needs_sending = true;
        Some(Ok(()))
    }
}

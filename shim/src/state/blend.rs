//! Blending and logic operations. The host is told at the next draw, because what it needs depends on the target.

use super::Value;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::framebuffer::MAX_COLORS;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

/// One draw buffer's blending.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Blend {
    enabled: bool,
    /// For the source's colour, the destination's, the source's alpha and the destination's.
    factors: [GLenum; 4],
    /// For colour and alpha.
    equations: [GLenum; 2],
}

const INITIAL: Blend =
    Blend { enabled: false, factors: [gl::ONE, gl::ZERO, gl::ONE, gl::ZERO], equations: [gl::FUNC_ADD; 2] };

pub struct Blending {
    buffers: [Blend; MAX_COLORS],
    on_host: [Blend; MAX_COLORS],
    logic_op: GLenum,
    logic_op_enabled: bool,
    /// Whether the next draw has to look at this.
    needs_sending: bool,
}

impl Default for Blending {
    fn default() -> Self {
        let buffers = [INITIAL; MAX_COLORS];
        Self { buffers, on_host: buffers, logic_op: gl::COPY, logic_op_enabled: false, needs_sending: false }
    }
}

impl Blend {
    /// The same result on a buffer whose alpha must read as one, whatever the host holds there.
    fn with_opaque_destination(self) -> Self {
        let mut factors = self.factors.map(|factor| match factor {
            gl::DST_ALPHA => gl::ONE,
            gl::ONE_MINUS_DST_ALPHA | gl::SRC_ALPHA_SATURATE => gl::ZERO,
            other => other,
        });
        factors[2..].copy_from_slice(&self.factors[2..]);
        Self { factors, ..self }
    }

    /// The blend nearest to a logic operation, and whether it is exact.
    fn for_logic_op(operation: GLenum) -> (Self, bool) {
        let (source, destination) = match operation {
            gl::CLEAR => (gl::ZERO, gl::ZERO),
            gl::NOOP => (gl::ZERO, gl::ONE),
            gl::AND => (gl::ZERO, gl::SRC_COLOR),
            gl::AND_REVERSE | gl::INVERT => (gl::ONE_MINUS_DST_COLOR, gl::ZERO),
            gl::AND_INVERTED => (gl::ZERO, gl::ONE_MINUS_SRC_COLOR),
            gl::OR => (gl::ONE, gl::ONE_MINUS_SRC_COLOR),
            gl::XOR | gl::OR_REVERSE => (gl::ONE_MINUS_DST_COLOR, gl::ONE_MINUS_SRC_COLOR),
            _ => return (INITIAL, operation == gl::COPY),
        };
        let alpha = if operation == gl::OR_REVERSE { [gl::ONE, gl::ZERO] } else { [source, destination] };
        let blend = Self { enabled: true, factors: [source, destination, alpha[0], alpha[1]], ..INITIAL };
        (blend, matches!(operation, gl::CLEAR | gl::NOOP))
    }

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
    match factor {
        gl::ZERO
        | gl::ONE
        | gl::SRC_COLOR..=gl::SRC_ALPHA_SATURATE
        | gl::CONSTANT_COLOR..=gl::ONE_MINUS_CONSTANT_ALPHA => Ok(()),
        gl::SRC1_COLOR | gl::SRC1_ALPHA | gl::ONE_MINUS_SRC1_COLOR | gl::ONE_MINUS_SRC1_ALPHA => {
            if host::get().has(Features::DUAL_SOURCE_BLEND) {
                Ok(())
            } else {
                Err(error::unsupported("dual-source blending"))
            }
        }
        _ => Err(Error::InvalidEnum),
    }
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

    pub fn send_blending(&mut self) {
        if !std::mem::take(&mut self.blending.needs_sending) {
            return;
        }
        let mut wanted = self.blending.buffers.map(|blend| if blend.enabled { blend } else { INITIAL });
        if self.blending.logic_op_enabled {
            let (blend, exact) = Blend::for_logic_op(self.blending.logic_op);
            if !exact {
                // The draw goes ahead: a game's text selection is better a little off than missing.
                error::raise(error::unsupported("logic operations; the nearest blend is used"));
            }
            wanted.fill(blend);
        }
        for (index, blend) in wanted.iter_mut().enumerate() {
            if *blend != blend.with_opaque_destination() {
                self.blending.needs_sending = true;
                if self.draw_buffer_image(index).is_some_and(|image| image.format.hides_alpha()) {
                    *blend = blend.with_opaque_destination();
                }
            }
        }

        let old = std::mem::replace(&mut self.blending.on_host, wanted);
        if wanted == old {
            return;
        }
        if wanted == [wanted[0]; MAX_COLORS] || !host::get().has(Features::DRAW_BUFFERS_INDEXED) {
            return wanted[0].send(None);
        }
        let buffers = (0..host::get().limits.draw_buffers).zip(wanted.into_iter().zip(old));
        buffers.filter(|(_, (blend, old))| blend != old).for_each(|(index, (blend, _))| blend.send(Some(index)));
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

//! Framebuffers and renderbuffers.

mod attach;
mod blit;
mod buffers;
mod clear;
mod query;
mod read;
mod renderbuffer;

use std::sync::Arc;

use crate::api::Context;
use crate::api::forms::{Which, generate};
use crate::backend::{Dirty, Side, Writes};
use crate::client;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::state::Switches;
use crate::state::framebuffer::{Framebuffer, Resolved};

fn sides(target: GLenum) -> Result<&'static [Side]> {
    match target {
        gl::FRAMEBUFFER => Ok(&[Side::Draw, Side::Read]),
        gl::DRAW_FRAMEBUFFER => Ok(&[Side::Draw]),
        gl::READ_FRAMEBUFFER => Ok(&[Side::Read]),
        _ => Err(Error::InvalidEnum),
    }
}

fn new_object() -> Framebuffer {
    Framebuffer::new(gl::COLOR_ATTACHMENT0)
}

impl Context {
    pub unsafe fn glGenFramebuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.framebuffers.objects.add(|_| None)) }
    }

    pub unsafe fn glCreateFramebuffers(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.framebuffers.objects.add(|_| Some(new_object()))) }
    }

    pub unsafe fn glDeleteFramebuffers(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            self.state.framebuffers.objects.remove(name);
            self.state.framebuffers.bound.iter_mut().filter(|bound| **bound == name).for_each(|bound| *bound = 0);
        }
        self.state.dirty |= Dirty::TARGETS;
        self.collect_garbage();
        Ok(())
    }

    pub fn glIsFramebuffer(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok(self.state.framebuffers.objects.get(name).is_some().into())
    }

    pub fn glBindFramebuffer(&mut self, target: GLenum, name: GLuint) -> Result {
        let (sides, any_name) = (sides(target)?, !self.is_core());
        if name != 0 {
            self.state.framebuffers.objects.for_binding(name, any_name, new_object).ok_or(Error::InvalidOperation)?;
        }
        for &side in sides {
            let dirty = if side == Side::Draw { Dirty::TARGETS } else { Dirty::empty() };
            self.state.set(dirty, |state| &mut state.framebuffers.bound[side as usize], name);
        }
        Ok(())
    }

    pub(super) fn bound_framebuffer(&self, side: Side) -> GLuint {
        self.state.framebuffers.bound[side as usize]
    }

    /// The name of the framebuffer that a command means. Zero is the window's.
    fn select_framebuffer(&self, which: Which) -> Result<GLuint> {
        match which {
            Which::Bound(target) => Ok(self.state.framebuffers.bound[sides(target)?[0] as usize]),
            Which::Named(name) if name == 0 || self.state.framebuffers.objects.get(name).is_some() => Ok(name),
            Which::Named(_) => Err(Error::InvalidOperation),
        }
    }

    /// A framebuffer as commands use it, which has to be complete.
    pub(super) fn complete_framebuffer(&mut self, name: GLuint, side: Side) -> Result<Arc<Resolved>> {
        self.select_framebuffer(Which::Named(name))?;
        let resolved = self.renderer.resolve(&mut self.state, name, side)?;
        resolved.check_complete().map(|()| resolved)
    }

    /// The framebuffer of a name that has been checked, to be changed.
    pub(super) fn edit_framebuffer(&mut self, name: GLuint) -> &mut Framebuffer {
        if name == self.bound_framebuffer(Side::Draw) {
            self.state.dirty |= Dirty::TARGETS;
        }
        let framebuffer = self.state.framebuffers.get_mut(name);
        framebuffer.resolved = Default::default();
        framebuffer
    }

    /// What governs the application's clears and blits.
    fn writes(&self) -> Writes {
        let scissor = self.state.is_on(Switches::SCISSOR_TEST).then_some(self.state.fragments.scissor);
        Writes { scissor, converts_srgb: self.state.is_on(Switches::FRAMEBUFFER_SRGB) }
    }
}

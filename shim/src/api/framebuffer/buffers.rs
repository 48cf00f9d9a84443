//! Choosing the draw and read buffers, and invalidating attachments.

use crate::api::Context;
use crate::api::forms::{Which, both_forms};
use crate::backend::{MAX_COLORS, Rectangle, Side, TargetSet};
use crate::client;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::framebuffer::{DEPTH, STENCIL, color_count, color_index, points};

both_forms! {
    fn glInvalidateFramebuffer, fn glInvalidateNamedFramebufferData(count: GLsizei, attachments: *const GLenum)
        = |context, which| context.invalidate(which, client::input(attachments, count)?, None);
    fn glInvalidateSubFramebuffer, fn glInvalidateNamedFramebufferSubData(
        count: GLsizei, attachments: *const GLenum, x: GLint, y: GLint, width: GLsizei, height: GLsizei,
    ) = |context, which| context.invalidate(which, client::input(attachments, count)?, Some([x, y, width, height]));
}

/// Checks that a framebuffer can have this colour buffer.
fn check_buffer(is_window: bool, buffer: GLenum) -> Result {
    let exists = match buffer {
        gl::NONE => true,
        gl::FRONT_LEFT | gl::BACK_LEFT | gl::FRONT | gl::BACK | gl::LEFT | gl::FRONT_AND_BACK => is_window,
        gl::FRONT_RIGHT | gl::BACK_RIGHT | gl::RIGHT | gl::AUX0..=gl::AUX3 => false,
        _ => color_index(buffer).ok_or(Error::InvalidEnum)? < color_count() && !is_window,
    };
    ensure(exists, Error::InvalidOperation)?;
    if matches!(buffer, gl::FRONT | gl::FRONT_LEFT) {
        error::warn_once("the front buffer; the back buffer is used");
    }
    Ok(())
}

impl Context {
    pub fn glDrawBuffer(&mut self, buffer: GLenum) -> Result {
        self.glNamedFramebufferDrawBuffer(self.bound_framebuffer(Side::Draw), buffer)
    }

    pub unsafe fn glDrawBuffers(&mut self, count: GLsizei, buffers: *const GLenum) -> Result {
        // SAFETY: the two have one contract.
        unsafe { self.glNamedFramebufferDrawBuffers(self.bound_framebuffer(Side::Draw), count, buffers) }
    }

    pub fn glReadBuffer(&mut self, buffer: GLenum) -> Result {
        self.glNamedFramebufferReadBuffer(self.bound_framebuffer(Side::Read), buffer)
    }

    pub fn glNamedFramebufferDrawBuffer(&mut self, name: GLuint, buffer: GLenum) -> Result {
        self.set_draw_buffers(name, &[buffer])
    }

    pub unsafe fn glNamedFramebufferDrawBuffers(
        &mut self,
        name: GLuint,
        count: GLsizei,
        buffers: *const GLenum,
    ) -> Result {
        self.select_framebuffer(Which::Named(name))?;
        ensure(client::size(count)? <= color_count(), Error::InvalidValue)?;
        // SAFETY: the application gives that many buffers.
        let buffers = unsafe { client::input(buffers, count)? };
        let names_several = |buffer| matches!(buffer, gl::FRONT | gl::LEFT | gl::RIGHT | gl::FRONT_AND_BACK);
        ensure(!buffers.iter().copied().any(names_several), Error::InvalidEnum)?;
        ensure(buffers.len() == 1 || !buffers.contains(&gl::BACK), Error::InvalidOperation)?;
        self.set_draw_buffers(name, buffers)
    }

    pub fn glNamedFramebufferReadBuffer(&mut self, name: GLuint, buffer: GLenum) -> Result {
        check_buffer(self.select_framebuffer(Which::Named(name))? == 0, buffer)?;
        if self.state.framebuffers.get(name).read_buffer != buffer {
            self.edit_framebuffer(name).read_buffer = buffer;
        }
        Ok(())
    }

    fn set_draw_buffers(&mut self, name: GLuint, buffers: &[GLenum]) -> Result {
        let is_window = self.select_framebuffer(Which::Named(name))? == 0;
        let mut all = [gl::NONE; MAX_COLORS];
        for (index, &buffer) in buffers.iter().enumerate() {
            check_buffer(is_window, buffer)?;
            ensure(buffer == gl::NONE || !all.contains(&buffer), Error::InvalidOperation)?;
            if is_window && index > 0 && buffer != gl::NONE {
                return Err(error::unsupported("drawing to the window through any draw buffer but the first"));
            }
            all[index] = buffer;
        }
        if self.state.framebuffers.get(name).draw_buffers != all {
            self.edit_framebuffer(name).draw_buffers = all;
        }
        Ok(())
    }

    /// Only whole images that draws go to are worth telling the device of.
    fn invalidate(&mut self, which: Which, attachments: &[GLenum], area: Option<Rectangle>) -> Result {
        let name = self.select_framebuffer(which)?;
        ensure(area.is_none_or(|[.., width, height]| width >= 0 && height >= 0), Error::InvalidValue)?;
        let (draw_buffers, mut doomed) = (self.state.framebuffers.get(name).draw_buffers, TargetSet::default());
        for &attachment in attachments {
            let points = match attachment {
                _ if name != 0 => points(attachment)?,
                gl::COLOR | gl::BACK_LEFT => 0..=0,
                gl::DEPTH => DEPTH..=DEPTH,
                gl::STENCIL => STENCIL..=STENCIL,
                gl::FRONT_LEFT | gl::FRONT_RIGHT | gl::BACK_RIGHT => continue,
                gl::ACCUM | gl::AUX0..=gl::AUX3 if !self.is_core() => continue,
                _ => return Err(Error::InvalidEnum),
            };
            doomed.depth |= points.contains(&DEPTH);
            doomed.stencil |= points.contains(&STENCIL);
            for (is_doomed, buffer) in doomed.colors.iter_mut().zip(draw_buffers) {
                *is_doomed |= buffer != gl::NONE && points.contains(&color_index(buffer).unwrap_or(0));
            }
        }
        let Ok(resolved) = self.complete_framebuffer(name, Side::Draw) else { return Ok(()) };
        let [width, height] = resolved.size();
        let covers = |[x, y, across, up]: Rectangle| x <= 0 && y <= 0 && x + across >= width && y + up >= height;
        if area.is_none_or(covers) {
            self.renderer.backend.invalidate(&resolved.targets, doomed);
        }
        Ok(())
    }
}

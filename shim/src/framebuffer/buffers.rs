//! Choosing the draw and read buffers, and invalidating attachments.

use smallvec::SmallVec;

use super::{MAX_COLORS, Side, Which, color_count, color_index, point_enum, points};
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::forms::both_forms;
use crate::gl::{self, types::*};
use crate::host::gles;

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
        self.glNamedFramebufferDrawBuffer(self.framebuffers.bound[Side::Draw as usize], buffer)
    }

    pub unsafe fn glDrawBuffers(&mut self, count: GLsizei, buffers: *const GLenum) -> Result {
        // SAFETY: the two have one contract.
        unsafe { self.glNamedFramebufferDrawBuffers(self.framebuffers.bound[Side::Draw as usize], count, buffers) }
    }

    pub fn glReadBuffer(&mut self, buffer: GLenum) -> Result {
        self.glNamedFramebufferReadBuffer(self.framebuffers.bound[Side::Read as usize], buffer)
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
        self.resolve_framebuffer(Which::Named(name))?;
        ensure(client::size(count)? <= color_count(), Error::InvalidValue)?;
        // SAFETY: the application gives that many buffers.
        let buffers = unsafe { client::input(buffers, count)? };
        let names_several = |buffer| match buffer {
            gl::BACK => buffers.len() > 1,
            _ => matches!(buffer, gl::FRONT | gl::LEFT | gl::RIGHT | gl::FRONT_AND_BACK),
        };
        ensure(!buffers.iter().copied().any(names_several), Error::InvalidEnum)?;
        self.set_draw_buffers(name, buffers)
    }

    pub fn glNamedFramebufferReadBuffer(&mut self, name: GLuint, buffer: GLenum) -> Result {
        check_buffer(self.resolve_framebuffer(Which::Named(name))? == 0, buffer)?;
        self.framebuffers.get_mut(name).read_buffer = buffer;
        self.sync_framebuffer(name);
        Ok(())
    }

    fn set_draw_buffers(&mut self, name: GLuint, buffers: &[GLenum]) -> Result {
        let is_window = self.resolve_framebuffer(Which::Named(name))? == 0;
        let mut all = [gl::NONE; MAX_COLORS];
        for (index, &buffer) in buffers.iter().enumerate() {
            check_buffer(is_window, buffer)?;
            ensure(buffer == gl::NONE || !all.contains(&buffer), Error::InvalidOperation)?;
            if is_window && index > 0 && buffer != gl::NONE {
                return Err(error::unsupported("drawing to the window through any draw buffer but the first"));
            }
            all[index] = buffer;
        }
        self.framebuffers.get_mut(name).draw_buffers = all;
        self.sync_framebuffer(name);
        Ok(())
    }

    fn invalidate(&mut self, which: Which, attachments: &[GLenum], area: Option<[GLint; 4]>) -> Result {
        let name = self.resolve_framebuffer(which)?;
        let framebuffer = self.framebuffers.get(name);
        let host_points = framebuffer.host_points();
        // Mesa crashes on an attachment with no storage.
        let has_storage = |&point: &usize| framebuffer.image(point).is_some_and(|image| !image.size.contains(&0));
        let mut on_host = SmallVec::<[GLenum; 12]>::new();
        for &attachment in attachments {
            match attachment {
                _ if name != 0 => {
                    on_host.extend(points(attachment)?.filter(has_storage).map(|point| point_enum(host_points[point])))
                }
                gl::BACK_LEFT => on_host.push(gl::COLOR),
                gl::FRONT_LEFT | gl::FRONT_RIGHT | gl::BACK_RIGHT => {}
                _ => on_host.push(attachment),
            }
        }
        let (target, count, list) = (Side::Draw.target(), on_host.len() as GLsizei, on_host.as_ptr());
        // SAFETY: the count is the list's.
        self.with_framebuffer(Side::Draw, name, |_| unsafe {
            match area {
                Some([x, y, width, height]) => gles::InvalidateSubFramebuffer(target, count, list, x, y, width, height),
                None => gles::InvalidateFramebuffer(target, count, list),
            }
        });
        Ok(())
    }
}

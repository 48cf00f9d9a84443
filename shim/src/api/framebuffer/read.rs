//! `glReadPixels`.

use crate::api::Context;
use crate::backend::Side;
use crate::client;
use crate::emulate::{Direction, Transfer};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::pixels::{Class, Layout};
use crate::state::framebuffer::Plane;

impl Context {
    pub unsafe fn glReadPixels(
        &mut self,
        x: GLint,
        y: GLint,
        width: GLsizei,
        height: GLsizei,
        format: GLenum,
        ty: GLenum,
        pixels: *mut c_void,
    ) -> Result {
        // SAFETY: the application has room for the pixels.
        unsafe { self.glReadnPixels(x, y, width, height, format, ty, GLsizei::MAX, pixels) }
    }

    pub unsafe fn glReadnPixels(
        &mut self,
        x: GLint,
        y: GLint,
        width: GLsizei,
        height: GLsizei,
        format: GLenum,
        ty: GLenum,
        capacity: GLsizei,
        pixels: *mut c_void,
    ) -> Result {
        let size = [client::size(width)? as u32, client::size(height)? as u32, 1];
        let layout = Layout::new(format, ty)?;
        let (source, _) = self.check_read_source(layout.class)?;
        // SAFETY: the transfer is used only if the application's capacity holds it.
        let transfer = unsafe { Transfer::new(&self.state, Direction::Pack, layout, (2, size), pixels)? };
        transfer.check_capacity(capacity)?;
        if size.contains(&0) || transfer.span.is_null() {
            return Ok(());
        }
        // `GL_FIXED_ONLY` needs nothing, since a fixed-point buffer holds clamped values.
        let clamps = self.state.legacy.color_clamps[2] == GLenum::from(gl::TRUE);
        let outcome = self.renderer.read_pixels(source, [x, y, width, height], transfer, clamps);
        self.collect_garbage();
        outcome
    }

    /// The buffer that pixels of this class are read from, and its size.
    pub(in crate::api) fn check_read_source(&mut self, class: Class) -> Result<(Plane, [i32; 2])> {
        let name = self.bound_framebuffer(Side::Read);
        let resolved = self.complete_framebuffer(name, Side::Read)?;
        // A window resolves its samples by itself.
        ensure(resolved.samples == 0 || name == 0, Error::InvalidOperation)?;
        let source = resolved.source(class).filter(|plane| plane.format.class().covers(class));
        Ok((source.ok_or(Error::InvalidOperation)?.first_layer(), resolved.size()))
    }
}

//! Clears.

use super::{Side, Which};
use crate::context::Context;
use crate::error::Result;
use crate::gl::{self, types::*};
use crate::host::gles;

macro_rules! clear_buffer {
    ($(fn $bound:ident, fn $named:ident($($parameter:ident: $ty:ty),*) = $host:path;)*) => {
        $(
            pub unsafe fn $bound(&mut self, buffer: GLenum, index: GLint, $($parameter: $ty),*) -> Result {
                // SAFETY: the two have one contract.
                unsafe { self.$named(self.framebuffers.bound[Side::Draw as usize], buffer, index, $($parameter),*) }
            }

            #[allow(unused_unsafe, reason = "one of them takes no pointer")]
            pub unsafe fn $named(&mut self, name: GLuint, buffer: GLenum, index: GLint, $($parameter: $ty),*) -> Result {
                // SAFETY: the application gives as many values as the buffer has channels.
                self.clear_with(name, || unsafe { $host(buffer, index, $($parameter),*) })
            }
        )*
    };
}

impl Context {
    clear_buffer! {
        fn glClearBufferfv, fn glClearNamedFramebufferfv(value: *const GLfloat) = gles::ClearBufferfv;
        fn glClearBufferiv, fn glClearNamedFramebufferiv(value: *const GLint) = gles::ClearBufferiv;
        fn glClearBufferuiv, fn glClearNamedFramebufferuiv(value: *const GLuint) = gles::ClearBufferuiv;
        fn glClearBufferfi, fn glClearNamedFramebufferfi(depth: GLfloat, stencil: GLint) = gles::ClearBufferfi;
    }

    pub fn glClear(&mut self, mask: GLbitfield) -> Result {
        // No framebuffer here has an accumulation buffer, and clearing one that is absent does nothing.
        let mask = if self.is_core() { mask } else { mask & !gl::ACCUM_BUFFER_BIT };
        let name = self.framebuffers.bound[Side::Draw as usize];
        self.clear_with(name, || gles::Clear(mask))?;
        let Some(color) = self.framebuffers.integer_clear_color.filter(|_| mask & gl::COLOR_BUFFER_BIT != 0) else {
            return Ok(());
        };
        for index in 0..self.draw_buffer_count() {
            // SAFETY: the colour has four values.
            unsafe {
                match self.draw_buffer_image(index as usize).map(|image| image.format.component_type()) {
                    Some(gl::INT) => self.glClearBufferiv(gl::COLOR, index as GLint, color.as_ptr().cast())?,
                    Some(gl::UNSIGNED_INT) => self.glClearBufferuiv(gl::COLOR, index as GLint, color.as_ptr())?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub fn glClearColorIuiEXT(&mut self, red: GLuint, green: GLuint, blue: GLuint, alpha: GLuint) -> Result {
        self.framebuffers.integer_clear_color = Some([red, green, blue, alpha]);
        Ok(())
    }

    pub fn glClearColorIiEXT(&mut self, red: GLint, green: GLint, blue: GLint, alpha: GLint) -> Result {
        self.framebuffers.integer_clear_color = Some([red, green, blue, alpha].map(GLint::cast_unsigned));
        Ok(())
    }

    fn clear_with(&mut self, name: GLuint, clear: impl FnOnce()) -> Result {
        self.resolve_framebuffer(Which::Named(name))?;
        if self.condition_holds() {
            self.with_framebuffer(Side::Draw, name, |_| clear());
        }
        Ok(())
    }
}

//! Clears. A colour for a format that the host holds in another is converted here.

use super::internal::clear_color_buffer;
use super::{DEPTH, Side, Which, color_index};
use crate::client;
use crate::context::Context;
use crate::error::Result;
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::pixels::{Class, Layout, Pixels};

macro_rules! clear_buffer {
    ($(fn $bound:ident, fn $named:ident: $ty:ty, $format:ident, $gl_type:ident = $host:path;)*) => {
        $(
            pub unsafe fn $bound(&mut self, buffer: GLenum, index: GLint, value: *const $ty) -> Result {
                // SAFETY: the two have one contract.
                unsafe { self.$named(self.draw_framebuffer_name(), buffer, index, value) }
            }

            pub unsafe fn $named(&mut self, name: GLuint, buffer: GLenum, index: GLint, value: *const $ty) -> Result {
                let layout = Layout::known(gl::$format, gl::$gl_type);
                let converted = |format: &Format| buffer == gl::COLOR && format.class() == layout.class;
                // SAFETY: the application gives as many values as the buffer has channels.
                unsafe {
                    if buffer == gl::DEPTH && layout.class == Class::Color {
                        let depth = [self.depth_to_clear(name, client::input(value.cast(), 1)?[0])];
                        return self.clear_with(name, || gles::ClearBufferfv(buffer, index, depth.as_ptr()));
                    }
                    let Some(format) = self.converted_draw_buffer(name, index).filter(converted) else {
                        return self.clear_with(name, || $host(buffer, index, value));
                    };
                    let texel = held_texel(format, layout, bytemuck::cast_slice(client::input(value, 4)?))?;
                    self.clear_with(name, || clear_color_buffer(index, format, texel))
                }
            }
        )*
    };
}

/// What the host holds for a colour.
fn held_texel(format: Format, layout: Layout, color: &[u8]) -> Result<[f64; 4]> {
    let bytes = format.encode(Pixels::new(layout, color.to_vec()))?;
    Ok(Pixels::new(format.layout, bytes).texels().next().unwrap_or_default())
}

impl Context {
    clear_buffer! {
        fn glClearBufferfv, fn glClearNamedFramebufferfv: GLfloat, RGBA, FLOAT = gles::ClearBufferfv;
        fn glClearBufferiv, fn glClearNamedFramebufferiv: GLint, RGBA_INTEGER, INT = gles::ClearBufferiv;
        fn glClearBufferuiv, fn glClearNamedFramebufferuiv: GLuint, RGBA_INTEGER, UNSIGNED_INT = gles::ClearBufferuiv;
    }

    pub fn glClearBufferfi(&mut self, buffer: GLenum, index: GLint, depth: GLfloat, stencil: GLint) -> Result {
        self.glClearNamedFramebufferfi(self.draw_framebuffer_name(), buffer, index, depth, stencil)
    }

    pub fn glClearNamedFramebufferfi(
        &mut self,
        name: GLuint,
        buffer: GLenum,
        index: GLint,
        depth: GLfloat,
        stencil: GLint,
    ) -> Result {
        let depth = self.depth_to_clear(name, depth);
        self.clear_with(name, || gles::ClearBufferfi(buffer, index, depth, stencil))
    }

    pub fn glClear(&mut self, mask: GLbitfield) -> Result {
        // No framebuffer here has an accumulation buffer, and clearing one that is absent does nothing.
        let mask = if self.is_core() { mask } else { mask & !gl::ACCUM_BUFFER_BIT };
        let (name, count) = (self.draw_framebuffer_name(), self.draw_buffer_count() as GLint);
        let is_known = mask & !(gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT) == 0;
        let is_converted = |index| self.converted_draw_buffer(name, index).is_some();
        let one_by_one = self.framebuffers.integer_clear_color.is_some() || (0..count).any(is_converted);
        if mask & gl::COLOR_BUFFER_BIT == 0 || !one_by_one || !is_known {
            return self.clear_with(name, || gles::Clear(mask));
        }
        self.clear_with(name, || gles::Clear(mask & !gl::COLOR_BUFFER_BIT))?;
        (0..count).try_for_each(|index| self.clear_to_clear_color(index))
    }

    fn clear_to_clear_color(&mut self, index: GLint) -> Result {
        let (color, integers) = (self.framebuffers.clear_color, self.framebuffers.integer_clear_color);
        let format = self.draw_buffer_image(index as usize).map(|image| image.format);
        let is_signed = format.is_some_and(|format| format.component_type() == gl::INT);
        // Core GL leaves this clear of an integer buffer undefined, and games expect at least that zero works.
        let integers = integers.unwrap_or(color.map(|part| (part as GLint).cast_unsigned()));
        // SAFETY: each colour has four values.
        unsafe {
            match format.map(Format::class) {
                Some(Class::Integer) if is_signed => self.glClearBufferiv(gl::COLOR, index, integers.as_ptr().cast()),
                Some(Class::Integer) => self.glClearBufferuiv(gl::COLOR, index, integers.as_ptr()),
                _ => self.glClearBufferfv(gl::COLOR, index, color.as_ptr()),
            }
        }
    }

    pub fn glClearColor(&mut self, red: GLfloat, green: GLfloat, blue: GLfloat, alpha: GLfloat) -> Result {
        self.framebuffers.clear_color = [red, green, blue, alpha];
        gles::ClearColor(red, green, blue, alpha);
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

    /// The host would not clamp for a fixed-point format that it holds as floats.
    fn depth_to_clear(&self, name: GLuint, depth: GLfloat) -> GLfloat {
        let image =
            self.resolve_framebuffer(Which::Named(name)).ok().and_then(|name| self.framebuffers.get(name).image(DEPTH));
        let is_float = image.is_some_and(|image| image.format.component_type() == gl::FLOAT);
        if is_float { depth } else { depth.clamp(0.0, 1.0) }
    }

    /// A draw buffer's format, if the host's own clear would not give it the right value.
    fn converted_draw_buffer(&self, name: GLuint, index: GLint) -> Option<Format> {
        let framebuffer = self.framebuffers.get(name);
        let point = color_index(*framebuffer.draw_buffers.get(usize::try_from(index).ok()?)?)?;
        Some(framebuffer.image(point)?.format).filter(|format| format.needs_converting())
    }

    fn clear_with(&mut self, name: GLuint, clear: impl FnOnce()) -> Result {
        self.resolve_framebuffer(Which::Named(name))?;
        if self.condition_holds() {
            self.with_framebuffer(Side::Draw, name, |_| clear());
        }
        Ok(())
    }
}

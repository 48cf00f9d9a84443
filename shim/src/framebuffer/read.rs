//! `glReadPixels`. ES reads each format in one layout only, and no depth or stencil.

use super::internal::Rectangle;
use super::{DEPTH, STENCIL, Side, color_index};
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::{Class, Direction, Layout, Pixels, allocate};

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
        let source = self.check_read_source(layout.class)?;
        let transfer = self.transfer(Direction::Pack, layout, 2, size, pixels)?;
        transfer.check_capacity(capacity)?;
        if size.contains(&0) || transfer.is_null() {
            return Ok(());
        }

        let is_fixed = source.component_type() == gl::UNSIGNED_NORMALIZED;
        let clamps = layout.class == Class::Color && !is_fixed && self.clamps_read_color();
        let is_as_held = !source.hides_alpha() && !source.base.is_legacy() && !source.is_held_as_integers();
        let unchanged = layout.class.is_color() && !clamps && is_as_held && !is_signed_on_host(source);
        if let Some(native) = unchanged.then(|| source.read_layout()).filter(|&native| transfer.is_plain(native)) {
            self.set_host_spacing(Direction::Pack, transfer.spacing);
            // SAFETY: the transfer is within the application's capacity, and the host has its spacing.
            unsafe { gles::ReadPixels(x, y, width, height, native.format, native.ty, transfer.start.cast()) };
            return Ok(());
        }
        let read = self.read_host_pixels(source, layout.class, [x, y, width, height])?;
        let finish = |[red, green, blue, alpha]: [f64; 4]| {
            let color = [if layout.is_luminance() { red + green + blue } else { red }, green, blue, alpha];
            if clamps || is_fixed { color.map(|part| part.clamp(0.0, 1.0)) } else { color }
        };
        let bytes =
            if clamps || layout.is_luminance() { read.convert_with(layout, finish)? } else { read.convert(layout)? };
        // SAFETY: the transfer is within the application's capacity.
        unsafe { self.pack(&transfer, bytes) }
    }

    /// The format of the buffer that pixels of this class are read from.
    pub fn check_read_source(&mut self, class: Class) -> Result<Format> {
        self.follow_replacements();
        let complete = gles::CheckFramebufferStatus(gl::READ_FRAMEBUFFER) == gl::FRAMEBUFFER_COMPLETE;
        ensure(complete, Error::InvalidFramebufferOperation)?;
        let framebuffer = self.framebuffers.current(Side::Read);
        let multisampled =
            framebuffer.attachments.iter().flatten().filter_map(|own| own.image()).any(|image| image.samples > 0);
        ensure(!multisampled, Error::InvalidOperation)?;
        let format = self.buffer_format(Side::Read, self.framebuffers.bound[Side::Read as usize], class);
        format.filter(|format| format.class().covers(class)).ok_or(Error::InvalidOperation)
    }

    /// The format of a framebuffer's read, depth or stencil buffer. The host has it bound to `side`.
    pub(super) fn buffer_format(&self, side: Side, name: GLuint, class: Class) -> Option<Format> {
        let framebuffer = self.framebuffers.get(name);
        if framebuffer.is_window() {
            return (!class.is_color() || framebuffer.read_buffer != gl::NONE).then(|| window_format(side, class))?;
        }
        let point = match class {
            Class::Color | Class::Integer => color_index(framebuffer.read_buffer)?,
            Class::Depth => DEPTH,
            Class::Stencil => STENCIL,
            Class::DepthStencil => framebuffer.image(STENCIL).map(|_| DEPTH)?,
        };
        Some(framebuffer.image(point)?.format)
    }

    /// Reads the host's read framebuffer, whose buffer of this class has this format.
    pub fn read_host_pixels(&mut self, format: Format, class: Class, area: Rectangle) -> Result<Pixels> {
        if is_signed_on_host(format) {
            return format.decode(self.read_as_floats(format, area)?);
        }
        if class.is_color() {
            return format.decode(self.read_as(format.read_layout(), area)?);
        }
        // A host that can read a buffer at all reads it in its own layout, and more exactly than by sampling.
        let direct = host::get().has(Features::READ_DEPTH_STENCIL).then(|| self.read_as(format.layout, area));
        direct.and_then(Result::ok).map_or_else(|| self.read_depth_and_stencil(format, class, area), Ok)
    }

    fn read_as_floats(&mut self, format: Format, area: Rectangle) -> Result<Pixels> {
        let (floats, whole) = (Format::known(gl::RGBA32F), [0, 0, area[2], area[3]]);
        let (_texture, copy) = self.temporary_image(floats, [area[2], area[3]])?;
        self.convert_to_image((format, area), (floats, copy, whole))?;
        self.read_image(floats, copy, whole)
    }

    fn read_as(&mut self, layout: Layout, [x, y, width, height]: Rectangle) -> Result<Pixels> {
        let mut bytes = allocate((width as usize * height as usize).saturating_mul(layout.bytes()))?;
        // SAFETY: there is room for the pixels, tightly packed.
        let read =
            || unsafe { gles::ReadPixels(x, y, width, height, layout.format, layout.ty, bytes.as_mut_ptr().cast()) };
        self.with_own_pixels(Direction::Pack, |_| error::attempt(read))?;
        Ok(Pixels::new(layout, bytes))
    }
}

/// A host may read the negative values of such a buffer as zero.
fn is_signed_on_host(format: Format) -> bool {
    format.class().is_color() && format.held().component_type() == gl::SIGNED_NORMALIZED
}

pub(super) fn window_format(side: Side, class: Class) -> Option<Format> {
    let parameter = |buffer, pname| super::query::host_attachment_parameter(side, buffer, pname).unwrap_or(0) as GLenum;
    if !class.is_color() {
        let depth = parameter(gl::DEPTH, gl::FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
        return Format::of(match (depth, parameter(gl::STENCIL, gl::FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE)) {
            (0, 0) => return None,
            (0, _) => gl::STENCIL_INDEX8,
            (16, 0) => gl::DEPTH_COMPONENT16,
            (24, 0) => gl::DEPTH_COMPONENT24,
            (24, _) => gl::DEPTH24_STENCIL8,
            (_, 0) => gl::DEPTH_COMPONENT32F,
            (_, _) => gl::DEPTH32F_STENCIL8,
        })
        .filter(|format| format.class().covers(class));
    }
    let color = |pname| parameter(gl::BACK, pname);
    Format::of(match (color(gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE), color(gl::FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE)) {
        (0, _) => return None,
        (4, _) => gl::RGBA4,
        (5, 0) => gl::RGB565,
        (5, _) => gl::RGB5_A1,
        (10, _) => gl::RGB10_A2,
        (16, _) => gl::RGBA16F,
        _ if color(gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == gl::SRGB => gl::SRGB8_ALPHA8,
        (_, 0) => gl::RGB8,
        (_, _) => gl::RGBA8,
    })
}

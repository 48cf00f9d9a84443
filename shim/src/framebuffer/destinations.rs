//! Copies of draw buffers, which a shader blends with on a host that cannot fetch from the framebuffer.

use super::internal::Rectangle;
use super::scratch::{Purpose, Readable};
use super::{Attachment, Side, color_index};
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::Class;

fn overlap(a: Rectangle, b: Rectangle) -> Rectangle {
    let [a, b] = [a, b].map(super::internal::corners);
    let [left, bottom, right, top] = [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])];
    [left, bottom, right.saturating_sub(left).max(0), top.saturating_sub(bottom).max(0)]
}

impl Context {
    /// The pixels that a draw can reach. Wide points and lines may pass the viewport's edge.
    pub fn drawn_area(&self, is_within_viewport: bool) -> Rectangle {
        let [width, height] = self.framebuffer_size(self.framebuffers.bound[Side::Draw as usize]);
        let is_scissored = gles::IsEnabled(gl::SCISSOR_TEST) != gl::FALSE;
        let limits = [(is_within_viewport, gl::VIEWPORT), (is_scissored, gl::SCISSOR_BOX)];
        limits.into_iter().filter(|row| row.0).map(|row| gles::integers(row.1)).fold([0, 0, width, height], overlap)
    }

    /// The texture that [`Self::copy_destination`] fills for a draw buffer.
    pub fn destination_copy(&mut self, draw_buffer: u32, area: Rectangle) -> Result<Option<Readable>> {
        let (format, samples) = match self.draw_buffer_image(draw_buffer as usize) {
            Some(image) => (image.format.held(), image.samples),
            None => match super::read::window_format(Side::Draw, Class::Color) {
                Some(format) if self.framebuffers.current(Side::Draw).is_window() => (format, 0),
                _ => return Ok(None),
            },
        };
        // With sRGB conversion off, blending sees the bytes as they are.
        let is_raw = format.is_srgb() && !self.raster.srgb_writes && host::get().has(Features::COPY_IMAGE);
        let format = if is_raw && !self.framebuffers.current(Side::Draw).is_window() {
            Format::known(gl::RGBA8)
        } else {
            format
        };
        self.scratch_texture(Purpose::Destination(draw_buffer), format, samples, area).map(Some)
    }

    pub fn copy_destination(&mut self, draw_buffer: u32, copy: Readable, area: Rectangle) -> Result {
        let framebuffer = self.framebuffers.current(Side::Draw);
        let point = color_index(framebuffer.draw_buffers[draw_buffer as usize]);
        let Some(attachment) = point.and_then(|point| framebuffer.attachments[point].clone()) else {
            return self.copy_window(copy, area);
        };
        let Some(format) = attachment.image().map(|image| image.format.held()) else { return Ok(()) };
        let image = match &attachment {
            Attachment::Texture { texture, level, layer: None } => {
                error::warn_once("blending into a layered attachment in this format; each layer blends with the first");
                texture.host_image(*level, Some(0))
            }
            _ => attachment.host_image(),
        };
        match &attachment {
            _ if copy.samples == 0 && !format.is_srgb() => {
                self.blit_images(format, (image, area), (copy.image(), area))
            }
            Attachment::Texture { texture, level, .. } => {
                self.with_only_level(texture, *level, |context| context.copy_exactly(image, copy.image(), area))
            }
            Attachment::Renderbuffer(_) => self.copy_exactly(image, copy.image(), area),
        }
    }

    fn copy_window(&mut self, copy: Readable, area: Rectangle) -> Result {
        let read_buffer = self.framebuffers.window.on_host.read_buffer;
        self.with_host_framebuffer(Side::Read, 0, |context| {
            gles::ReadBuffer(gl::BACK);
            let outcome = context.blit_to_image(copy.format, area, (copy.image(), area));
            gles::ReadBuffer(read_buffer);
            outcome
        })
    }

    /// Runs `action` while a framebuffer, which the host has bound for drawing, takes no colours.
    pub fn without_draw_buffers<T>(&mut self, name: GLuint, action: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.framebuffers.get_mut(name).draw_buffers, [gl::NONE; _]);
        self.sync_framebuffer(name);
        let value = action(self);
        self.framebuffers.get_mut(name).draw_buffers = usual;
        self.sync_framebuffer(name);
        value
    }
}

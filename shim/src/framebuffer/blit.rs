//! `glBlitFramebuffer`. What ES refuses and desktop GL allows goes through a texture of ours.

use super::internal::{HostImage, corners};
use super::{Side, Which, color_index};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::{Channel, Format};
use crate::gl::{self, types::*};
use crate::host::{Temporary, gles};
use crate::pixels::{Class, Direction};
use crate::texture::Target;

/// Two opposite corners: x0, y0, x1, y1.
type Corners = [GLint; 4];

const BUFFERS: [(GLbitfield, Class); 3] = [
    (gl::COLOR_BUFFER_BIT, Class::Color),
    (gl::DEPTH_BUFFER_BIT, Class::Depth),
    (gl::STENCIL_BUFFER_BIT, Class::Stencil),
];

pub(super) fn host_blit(from: Corners, to: Corners, mask: GLbitfield, filter: GLenum) -> Result {
    error::attempt(|| {
        gles::BlitFramebuffer(from[0], from[1], from[2], from[3], to[0], to[1], to[2], to[3], mask, filter)
    })
}

fn extent([x0, y0, x1, y1]: Corners) -> [GLsizei; 2] {
    [x0.abs_diff(x1), y0.abs_diff(y1)].map(|length| length.try_into().unwrap_or(GLsizei::MAX))
}

impl Context {
    pub fn glBlitFramebuffer(
        &mut self,
        from_x0: GLint,
        from_y0: GLint,
        from_x1: GLint,
        from_y1: GLint,
        to_x0: GLint,
        to_y0: GLint,
        to_x1: GLint,
        to_y1: GLint,
        mask: GLbitfield,
        filter: GLenum,
    ) -> Result {
        let [draw, read] = self.framebuffers.bound;
        self.glBlitNamedFramebuffer(
            read, draw, from_x0, from_y0, from_x1, from_y1, to_x0, to_y0, to_x1, to_y1, mask, filter,
        )
    }

    pub fn glBlitNamedFramebuffer(
        &mut self,
        read: GLuint,
        draw: GLuint,
        from_x0: GLint,
        from_y0: GLint,
        from_x1: GLint,
        from_y1: GLint,
        to_x0: GLint,
        to_y0: GLint,
        to_x1: GLint,
        to_y1: GLint,
        mask: GLbitfield,
        filter: GLenum,
    ) -> Result {
        self.resolve_framebuffer(Which::Named(read)).and(self.resolve_framebuffer(Which::Named(draw)))?;
        if !self.condition_holds() {
            return Ok(());
        }
        let (from, to) = ([from_x0, from_y0, from_x1, from_y1], [to_x0, to_y0, to_x1, to_y1]);
        if mask & gl::COLOR_BUFFER_BIT != 0 {
            self.make_source_opaque(read, draw)?;
        }
        let blit = |context: &mut Self| match host_blit(from, to, mask, filter) {
            Err(Error::InvalidOperation) => context.blit_in_steps([draw, read], from, to, mask, filter),
            outcome => outcome,
        };
        self.with_framebuffer(Side::Read, read, |context| context.with_framebuffer(Side::Draw, draw, blit))
    }

    /// A blit copies the alpha that the host keeps behind an RGB format, so that is set to one if it would show.
    fn make_source_opaque(&mut self, read: GLuint, draw: GLuint) -> Result {
        let (read, draw) = (self.framebuffers.get(read), self.framebuffers.get(draw));
        let source = color_index(read.read_buffer).and_then(|point| read.attachments[point].as_ref());
        let Some((source, image)) = source.and_then(|source| Some((source.host_image(), source.image()?))) else {
            return Ok(());
        };
        let mut targets = draw.draw_buffers.into_iter().filter_map(|buffer| draw.image(color_index(buffer)?));
        if image.format.hides_alpha()
            && (draw.is_window() || targets.any(|target| target.format.bits(Channel::Alpha) > 0))
        {
            let area = [0, 0, image.size[0] as GLsizei, image.size[1] as GLsizei];
            self.clear_images(image.format, [source].into_iter(), area, [None, None, None, Some(1.0)])?;
        }
        Ok(())
    }

    /// For a resolve that moves or converts, a blit within one image, and unlike depth formats.
    fn blit_in_steps(
        &mut self,
        [draw, read]: [GLuint; 2],
        from: Corners,
        to: Corners,
        mask: GLbitfield,
        filter: GLenum,
    ) -> Result {
        ensure(filter == gl::NEAREST || mask == gl::COLOR_BUFFER_BIT, Error::InvalidOperation)?;
        ensure(self.host_samples(Side::Read) == 0 || extent(from) == extent(to), Error::InvalidOperation)?;
        if self.host_samples(Side::Draw) > 0 {
            return Err(error::unsupported("a blit to a multisampled framebuffer"));
        }
        if extent(from).contains(&0) {
            return Ok(());
        }
        for (bit, class) in BUFFERS.into_iter().filter(|(bit, _)| mask & bit != 0) {
            let Some(source) = self.buffer_format(Side::Read, read, class) else { continue };
            let destination =
                if class == Class::Color { Some(source) } else { self.buffer_format(Side::Draw, draw, class) };
            let Some(destination) = destination else { continue };
            let channel = if class == Class::Depth { Channel::Depth } else { Channel::Stencil };
            ensure(source.bits(channel) == destination.bits(channel), Error::InvalidOperation)?;

            // The copy keeps the source's coordinates, because an ES resolve cannot move.
            let whole = [0, 0, from[0].max(from[2]).max(1), from[1].max(from[3]).max(1)];
            let (_texture, copy) = match source.host == destination.host {
                true => self.copy_of_read_buffer(source, whole)?,
                false => self.converted_read_buffer(source, destination, class, whole)?,
            };
            self.with_image(Side::Read, destination, copy, |_| host_blit(from, to, bit, filter))?;
        }
        Ok(())
    }

    /// The sample count of what the host has bound to one side.
    pub(super) fn host_samples(&mut self, side: Side) -> GLint {
        self.with_host_framebuffer(Side::Draw, self.framebuffers.on_host[side as usize], |_| gles::integer(gl::SAMPLES))
    }

    /// A texture with the pixels of the host's read framebuffer, from the origin of both.
    pub(super) fn copy_of_read_buffer(&mut self, format: Format, area: [GLint; 4]) -> Result<(Temporary, HostImage)> {
        let [.., width, height] = corners(area);
        let (texture, image) = self.temporary_image(format, [width, height])?;
        self.blit_to_image(format, area, (image, area))?;
        Ok((texture, image))
    }

    fn converted_read_buffer(
        &mut self,
        from: Format,
        to: Format,
        class: Class,
        area: [GLint; 4],
    ) -> Result<(Temporary, HostImage)> {
        let [.., width, height] = area;
        let bytes = self.read_host_pixels(from, class, area)?.convert(to.layout)?;
        let (texture, image) = self.temporary_image(to, [width, height])?;
        // SAFETY: the bytes are the whole image, tightly packed.
        let upload = |target| unsafe {
            gles::TexSubImage2D(target, 0, 0, 0, width, height, to.layout.format, to.layout.ty, bytes.as_ptr().cast())
        };
        self.with_own_pixels(Direction::Unpack, |context| context.with_host_texture(Target::D2, texture.name, upload));
        Ok((texture, image))
    }
}

//! `glBlitFramebuffer`. What ES refuses and desktop GL allows goes through a texture of ours.

use super::drawn_blit::Blit;
use super::internal::{HostImage, corners};
use super::pass::Corners;
use super::{Side, Which, color_index};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::format::{Channel, Format};
use crate::gl::{self, types::*};
use crate::host::{Temporary, gles};
use crate::pixels::Class;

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

/// The checks of the host's blit that do not depend on formats.
fn check_blit(mask: GLbitfield, filter: GLenum) -> Result {
    ensure(matches!(filter, gl::NEAREST | gl::LINEAR), Error::InvalidEnum)?;
    ensure(BUFFERS.iter().fold(mask, |rest, (bit, _)| rest & !bit) == 0, Error::InvalidValue)?;
    ensure(filter == gl::NEAREST || mask == gl::COLOR_BUFFER_BIT, Error::InvalidOperation)?;
    let is_complete = |side: Side| gles::CheckFramebufferStatus(side.target()) == gl::FRAMEBUFFER_COMPLETE;
    ensure(is_complete(Side::Draw) && is_complete(Side::Read), Error::InvalidFramebufferOperation)
}

pub(super) fn extent([x0, y0, x1, y1]: Corners) -> [GLsizei; 2] {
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
            self.reset_hidden_channels(read, draw)?;
        }
        let blit = |context: &mut Self| context.blit(Blit { draw, read, from, to, filter }, mask);
        self.with_framebuffer(Side::Read, read, |context| context.with_framebuffer(Side::Draw, draw, blit))
    }

    fn blit(&mut self, blit: Blit, mut mask: GLbitfield) -> Result {
        let Blit { draw, read, from, to, filter } = blit;
        if mask & gl::COLOR_BUFFER_BIT != 0 && self.colors_need_pass(blit) {
            check_blit(mask, filter)?;
            self.blit_by_drawing(blit, gl::COLOR_BUFFER_BIT)?;
            mask &= !gl::COLOR_BUFFER_BIT;
        }
        match host_blit(from, to, mask, filter) {
            Err(Error::InvalidOperation) if self.host_samples(Side::Draw) > 0 => self.blit_by_drawing(blit, mask),
            Err(Error::InvalidOperation) => self.blit_in_steps([draw, read], from, to, mask, filter),
            outcome => outcome,
        }
    }

    /// A blit copies the channels that only the host has, so they get their constants if they would show.
    fn reset_hidden_channels(&mut self, read: GLuint, draw: GLuint) -> Result {
        let (read, draw) = (self.framebuffers.get(read), self.framebuffers.get(draw));
        let source = color_index(read.read_buffer).and_then(|point| read.attachments[point].as_ref());
        let Some((source, image)) = source.and_then(|source| Some((source.host_image(), source.image()?))) else {
            return Ok(());
        };
        let format = image.format;
        let targets = || draw.draw_buffers.into_iter().filter_map(|buffer| draw.image(color_index(buffer)?));
        let shows = |channel| draw.is_window() || targets().any(|target| target.format.bits(channel) > 0);
        let constants = [(Channel::Red, 0.0), (Channel::Green, 0.0), (Channel::Blue, 0.0), (Channel::Alpha, 1.0)];
        let is_hidden = |channel| channel == Channel::Alpha || !format.base.is_legacy() && format.bits(channel) == 0;
        let value = constants.map(|(channel, constant)| (is_hidden(channel) && shows(channel)).then_some(constant));
        if format.hides_channels() && !format.is_held_as_integers() && value != [None; 4] {
            let area = [0, 0, image.size[0] as GLsizei, image.size[1] as GLsizei];
            self.clear_images(format, [source].into_iter(), area, value)?;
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
        self.temporary_image_of(to, [width, height], &bytes)
    }
}

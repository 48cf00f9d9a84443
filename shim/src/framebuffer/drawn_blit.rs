//! The blits that a [pass](super::pass) has to do.

use super::blit::extent;
use super::internal::{HostImage, Rectangle, corners};
use super::pass::{Aspect, Corners, PassSource, PassTarget, Reading};
use super::scratch::{Purpose, Readable};
use super::{DEPTH, STENCIL, Side, color_index};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::format::{Channel, Format};
use crate::gl::{self, types::*};
use crate::host::{self, RawWrites};
use crate::pixels::Class;

/// The arguments of `glBlitFramebuffer`. The host has both framebuffers bound.
#[derive(Clone, Copy)]
pub(super) struct Blit {
    pub draw: GLuint,
    pub read: GLuint,
    pub from: Corners,
    pub to: Corners,
    pub filter: GLenum,
}

/// Whether the host's blit would write other values than GL's.
pub fn needs_pass(from: Format, to: Format, filters: bool) -> bool {
    let is_plain_copy = from.host == to.host && from.sized() == to.sized();
    let converts = from.is_held_as_integers() || to.needs_converting();
    from.class().is_color() && (converts && !is_plain_copy || filters && (converts || from.may_be_unfilterable()))
}

/// The texels within an image of this size that a filter may reach from a rectangle.
fn reach([x0, y0, x1, y1]: Corners, [width, height]: [GLint; 2]) -> Rectangle {
    let span = |a: GLint, b: GLint, size| {
        [a.min(b).saturating_sub(1), a.max(b).saturating_add(1)].map(|edge| edge.clamp(0, size))
    };
    let ([left, right], [bottom, top]) = (span(x0, x1, width), span(y0, y1, height));
    [left, bottom, right - left, top - bottom]
}

impl Blit {
    fn filters(self) -> bool {
        self.filter == gl::LINEAR && extent(self.from) != extent(self.to)
    }
}

impl Context {
    /// Each draw buffer's format, and its image unless it is the window's.
    fn color_targets(&self, name: GLuint) -> Vec<(Format, Option<HostImage>)> {
        let framebuffer = self.framebuffers.get(name);
        if framebuffer.is_window() {
            let format = super::read::window_format(Side::Draw, Class::Color);
            return format
                .filter(|_| framebuffer.draw_buffers[0] != gl::NONE)
                .map(|format| (format, None))
                .into_iter()
                .collect();
        }
        let attachments = framebuffer.draw_buffers.into_iter().filter_map(color_index);
        let attachments = attachments.filter_map(|point| framebuffer.attachments[point].as_ref());
        attachments.filter_map(|attachment| Some((attachment.image()?.format, Some(attachment.host_image())))).collect()
    }

    /// Whether the colours of a blit need a pass for their formats.
    pub(super) fn colors_need_pass(&self, blit: Blit) -> bool {
        let [draw, read] = [blit.draw, blit.read].map(|name| self.framebuffers.get(name));
        let images =
            || draw.attachments.iter().chain(&read.attachments).flatten().filter_map(|attached| attached.image());
        let is_doubtful =
            |format: Format| format.class().is_color() && (format.needs_converting() || format.may_be_unfilterable());
        if !images().any(|image| is_doubtful(image.format)) {
            return false;
        }
        let Some(source) = self.buffer_format(Side::Read, blit.read, Class::Color) else { return false };
        self.color_targets(blit.draw).into_iter().any(|(target, _)| needs_pass(source, target, blit.filters()))
    }

    /// Copies the buffers of `mask` by passes.
    pub(super) fn blit_by_drawing(&mut self, blit: Blit, mask: GLbitfield) -> Result {
        let [draw_samples, read_samples] = [Side::Draw, Side::Read].map(|side| self.host_samples(side) as u32);
        ensure(read_samples == 0 || extent(blit.from) == extent(blit.to), Error::InvalidOperation)?;
        ensure(read_samples == 0 || draw_samples == 0 || read_samples == draw_samples, Error::InvalidOperation)?;
        let samples = if draw_samples > 0 { read_samples } else { 0 };
        let buffers = [
            (gl::COLOR_BUFFER_BIT, Class::Color, Aspect::Color),
            (gl::DEPTH_BUFFER_BIT, Class::Depth, Aspect::Depth),
            (gl::STENCIL_BUFFER_BIT, Class::Stencil, Aspect::Stencil),
        ];
        let mut steps = Vec::new();
        for (_, class, aspect) in buffers.into_iter().filter(|&(bit, ..)| mask & bit != 0) {
            let Some(source) = self.buffer_format(Side::Read, blit.read, class) else { continue };
            let targets = match aspect {
                Aspect::Color => self.color_targets(blit.draw),
                _ => Vec::from_iter(self.buffer_format(Side::Draw, blit.draw, class).map(|format| (format, None))),
            };
            ensure(
                targets.iter().all(|&(target, _)| can_blit(source, target, aspect, blit.filter)),
                Error::InvalidOperation,
            )?;
            steps.push((source, aspect, targets));
        }
        for (format, aspect, targets) in steps {
            let Some(source) = self.staged_source(blit, format, aspect, samples)? else { continue };
            for (format, image) in targets {
                let target = PassTarget { format, aspect, to: blit.to };
                match image {
                    Some(image) => {
                        self.with_image(Side::Draw, format, image, |context| context.run_pass(source, target))?
                    }
                    None => self.run_pass_on_bound(blit.draw, source, target)?,
                }
            }
        }
        Ok(())
    }

    /// A pass that writes no colour must not reach the draw buffers.
    fn run_pass_on_bound(&mut self, name: GLuint, source: PassSource, target: PassTarget) -> Result {
        match target.aspect {
            Aspect::Color => self.run_pass(source, target),
            _ => self.without_draw_buffers(name, |context| context.run_pass(source, target)),
        }
    }

    fn staged_source(
        &mut self,
        blit: Blit,
        format: Format,
        aspect: Aspect,
        samples: u32,
    ) -> Result<Option<PassSource>> {
        let framebuffer = self.framebuffers.get(blit.read);
        let point = match aspect {
            Aspect::Color => color_index(framebuffer.read_buffer),
            Aspect::Depth => Some(DEPTH),
            Aspect::Stencil => Some(STENCIL),
        };
        let image = point.and_then(|point| Some(framebuffer.attachments[point].as_ref()?.host_image()));
        let size = self.framebuffer_size(blit.read);
        let bounds = reach(blit.from, size);
        if bounds[2] == 0 || bounds[3] == 0 || extent(blit.from).contains(&0) {
            return Ok(None);
        }
        let (texture, reading) = match image.filter(|_| samples > 0) {
            Some(image) => {
                let copy = self.scratch_texture(Purpose::PassSource, format, samples, bounds)?;
                self.copy_exactly(image, copy.image(), bounds)?;
                (copy, Reading::EachSample)
            }
            None => (
                self.stage_read_buffer(format, bounds)?,
                if blit.filters() { Reading::Linear } else { Reading::Nearest },
            ),
        };
        self.prepare_pass_source(texture, aspect, self.raster.srgb_writes);
        Ok(Some(PassSource { texture, bounds, from: blit.from, reading }))
    }

    /// A copy of part of the host's read buffer, at the same place.
    fn stage_read_buffer(&mut self, format: Format, area: Rectangle) -> Result<Readable> {
        let copy = self.scratch_texture(Purpose::PassSource, format, 0, area)?;
        self.blit_to_image(format, area, (copy.image(), area))?;
        Ok(copy)
    }

    /// Converts a rectangle of the host's read buffer into an image, with no scissor test or sRGB conversion.
    pub fn convert_to_image(
        &mut self,
        (from_format, from): (Format, Rectangle),
        to: (Format, HostImage, Rectangle),
    ) -> Result {
        let (format, image, area) = to;
        let bounds = reach(corners(from), [host::get().limits.texture_size as GLint; 2]);
        let texture = self.stage_read_buffer(from_format, bounds)?;
        self.prepare_pass_source(texture, Aspect::Color, false);
        let source = PassSource { texture, bounds, from: corners(from), reading: Reading::Nearest };
        self.run_raw_pass(source, image, PassTarget { format, aspect: Aspect::Color, to: corners(area) })
    }

    /// Runs a pass on one image, with no scissor test.
    pub fn run_raw_pass(&mut self, source: PassSource, image: HostImage, target: PassTarget) -> Result {
        let _raw = RawWrites::begin();
        self.with_image(Side::Draw, target.format, image, |context| context.run_pass(source, target))
    }
}

fn can_blit(source: Format, target: Format, aspect: Aspect, filter: GLenum) -> bool {
    match aspect {
        Aspect::Color if source.class() == Class::Integer => {
            filter == gl::NEAREST && source.component_type() == target.component_type()
        }
        Aspect::Color => target.class() == Class::Color,
        Aspect::Depth => filter == gl::NEAREST && source.bits(Channel::Depth) == target.bits(Channel::Depth),
        Aspect::Stencil => filter == gl::NEAREST,
    }
}

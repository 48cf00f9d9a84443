//! Blits. What a back end's own does not cover goes through a texture of ours, or a [pass](super::pass).

use super::{PassSource, Purpose, Readable, Reading, corners};
use crate::backend::{Attachment, Blit, Clear, ColorMask, Corners, Fault, Rectangle, Writes};
use crate::emulate::Renderer;
use crate::error::Result;
use crate::pixels::Class;
use crate::state::format::{Channel, Format};
use crate::state::framebuffer::Plane;

#[derive(Clone, Copy)]
pub struct BlitRequest {
    pub from: (Plane, Corners),
    pub to: (Plane, Corners),
    /// The size of the source.
    pub extent: [i32; 2],
    /// What is copied, of all that the images hold.
    pub class: Class,
    pub is_linear: bool,
    pub writes: Writes,
}

pub fn extent([x0, y0, x1, y1]: Corners) -> [i32; 2] {
    [x0.abs_diff(x1), y0.abs_diff(y1)].map(|length| length.try_into().unwrap_or(i32::MAX))
}

/// Whether the device's blit would write other values than GL's.
pub fn needs_pass(from: Format, to: Format, filters: bool) -> bool {
    let is_plain_copy = from.held_as == to.held_as && from.sized() == to.sized();
    let converts = from.is_held_as_integers() || to.needs_converting();
    from.class().is_color() && (converts && !is_plain_copy || filters && (converts || from.may_be_unfilterable()))
}

/// The texels within an image of this size that a filter may reach from a rectangle.
fn reach([x0, y0, x1, y1]: Corners, [width, height]: [i32; 2]) -> Rectangle {
    let span =
        |a: i32, b: i32, size| [a.min(b).saturating_sub(1), a.max(b).saturating_add(1)].map(|edge| edge.clamp(0, size));
    let ([left, right], [bottom, top]) = (span(x0, x1, width), span(y0, y1, height));
    [left, bottom, right - left, top - bottom]
}

impl BlitRequest {
    /// All that a rectangle holds, to one of its size, with no scissor test and no sRGB conversion.
    pub fn raw((source, from): (Plane, Rectangle), (destination, to): (Plane, Rectangle)) -> Self {
        let [.., right, top] = corners(from);
        let class =
            if source.format.class().covers(destination.format.class()) { destination } else { source }.format.class();
        let (from, to) = ((source, corners(from)), (destination, corners(to)));
        Self { from, to, extent: [right.max(0), top.max(0)], class, is_linear: false, writes: Writes::default() }
    }

    fn filters(&self) -> bool {
        self.is_linear && extent(self.from.1) != extent(self.to.1)
    }

    fn reading(&self) -> Reading {
        if self.filters() { Reading::Linear } else { Reading::Nearest }
    }
}

impl Renderer {
    pub fn blit(&mut self, request: BlitRequest) -> Result {
        let BlitRequest { from: (source, from), to: (destination, to), class, .. } = request;
        let bounds = reach(from, request.extent);
        if bounds[2..].contains(&0) || extent(from).contains(&0) || extent(to).contains(&0) {
            return Ok(());
        }
        let is_alike = source.format.held_as == destination.format.held_as;
        if destination.samples > 0
            || needs_pass(source.format, destination.format, request.filters())
            || !class.is_color() && !is_alike
        {
            return self.blit_by_drawing(request, bounds);
        }
        let resolves_in_place = is_alike && from == to && extent(from) == [from[2] - from[0], from[3] - from[1]];
        let is_within_one_image = source.attachment == destination.attachment;
        if !is_within_one_image && (source.samples == 0 || resolves_in_place) {
            match self.blit_on_device(request) {
                // A window's format may differ from ours in the order of its channels.
                Err(Fault::Declined) => {}
                outcome => return Ok(outcome?),
            }
        }
        let copy = self.staged(source, bounds)?;
        match self.blit_on_device(BlitRequest { from: (copy.plane(), from), ..request }) {
            Err(Fault::Declined) => self.draw_from(copy, request.reading(), request, bounds),
            outcome => Ok(outcome?),
        }
    }

    fn blit_on_device(
        &mut self,
        BlitRequest { from, to, class, is_linear, writes, .. }: BlitRequest,
    ) -> std::result::Result<(), Fault> {
        self.backend.blit(&Blit {
            from: (from.0.aspect(), from.1),
            to: (to.0.aspect(), to.1),
            class,
            is_linear,
            writes,
        })
    }

    /// A copy of part of an image, with one sample. It keeps its place, because a resolve cannot move.
    pub(super) fn staged(&mut self, source: Plane, area: Rectangle) -> Result<Readable> {
        let copy = self.scratch_texture(Purpose::PassSource, source.format, 0, area)?;
        let request = BlitRequest::raw((source, area), (copy.plane(), area));
        match self.blit_on_device(request) {
            Err(Fault::Declined) if source.samples > 0 => {
                let samples = self.copy_of_samples(source, area)?;
                self.draw_from(samples, Reading::FirstSample, request, area)?;
            }
            outcome => outcome?,
        }
        Ok(copy)
    }

    fn copy_of_samples(&mut self, source: Plane, area: Rectangle) -> Result<Readable> {
        let copy = self.scratch_texture(Purpose::PassSource, source.format, source.samples, area)?;
        self.copy_exactly(source, copy, area)?;
        Ok(copy)
    }

    fn blit_by_drawing(&mut self, request: BlitRequest, bounds: Rectangle) -> Result {
        let (source, _) = request.from;
        let (texture, reading) =
            if source.samples > 0 && request.to.0.samples > 0 && source.attachment != Attachment::Window {
                (self.copy_of_samples(source, bounds)?, Reading::EachSample)
            } else {
                (self.staged(source, bounds)?, request.reading())
            };
        self.draw_from(texture, reading, request, bounds)
    }

    /// Carries out a blit from a copy of its source.
    fn draw_from(&mut self, texture: Readable, reading: Reading, request: BlitRequest, bounds: Rectangle) -> Result {
        let classes: &[Class] =
            if request.class == Class::DepthStencil { &[Class::Depth, Class::Stencil] } else { &[request.class] };
        let source = PassSource { texture, bounds, from: request.from.1, reading };
        classes.iter().try_for_each(|&class| self.run_pass(source, request.to, class, request.writes))
    }

    /// A blit copies the channels that only the device has, so they get their constants if a destination would show them.
    pub fn reset_hidden_channels(&mut self, source: Plane, destination: Format) {
        let format = source.format;
        if !format.hides_channels() || format.is_held_as_integers() {
            return;
        }
        let is_hidden = |channel| channel == Channel::Alpha || !format.base.is_legacy() && format.bits(channel) == 0;
        let mask = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha]
            .map(|channel| is_hidden(channel) && destination.bits(channel) > 0);
        if mask.contains(&true) {
            let mut clear = Clear::default();
            clear.colors[0] = Some((super::clear::vector(format, [0.0, 0.0, 0.0, 1.0]), ColorMask(mask)));
            self.backend.clear(&source.aspect().into(), &clear);
        }
    }
}

//! Draws whose shader blends with a copy of the draw buffers, on a device that cannot fetch from the framebuffer.
//!
//! Primitives that overlap must each see the one before. So the draws are repeated, with fresh copies, and each round
//! lets one primitive through at each pixel. The shader keeps the turns in a buffer of ours:
//!
//! | Words | Hold |
//! |---|---|
//! | the first | whether any fragment still waits |
//! | two planes | for each pixel, whose turn it is in this round, and in the next |
//! | a third plane | all ones, to reset the others from |

use smallvec::SmallVec;

use crate::backend::{
    Abilities, Attachment, Barriers, BufferId, BufferSlice, Dirty, Draw, QueryKind, Rectangle, SampledTexture, Target,
    Topology, Usage, caps,
};
use crate::emulate::image::{Purpose, Readable, corners};
use crate::emulate::{BlitRequest, Renderer};
use crate::error::{self, Result};
use crate::gl;
use crate::pixels::Class;
use crate::state::format::Format;
use crate::state::framebuffer::Plane;
use crate::state::{Owned, State, Switches};

const WORD_BYTES: usize = 4;
/// Up to this many primitives get a round each, which spares waiting to learn how many are needed.
const MOST_UNASKED_ROUNDS: u64 = 2;

/// The buffer of turns, and the pixels that each of its planes has room for.
#[derive(Default)]
pub struct Turns(Option<(Owned<BufferId>, usize)>);

/// Carries out one draw of a command, given its index.
type DrawOne<'a> = &'a dyn Fn(&mut Renderer, Draw, i32) -> Result;

#[derive(Clone, Copy)]
struct Planes {
    buffer: BufferId,
    pixels: usize,
    room: usize,
}

impl Planes {
    /// In words. Word 1 is always zero.
    fn start(self, plane: usize) -> usize {
        2 + plane * self.room
    }
}

fn overlap(a: Rectangle, b: Rectangle) -> Rectangle {
    let [a, b] = [a, b].map(corners);
    let [left, bottom, right, top] = [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])];
    [left, bottom, right.saturating_sub(left).max(0), top.saturating_sub(bottom).max(0)]
}

impl Renderer {
    /// The pixels that a draw can reach. Wide points and lines may pass the viewport's edge.
    pub(super) fn drawn_area(&self, is_within_viewport: bool) -> Rectangle {
        let ([width, height], viewport) = (self.plan.framebuffer.size(), self.plan.render.viewport);
        let limits = [is_within_viewport.then_some(viewport.area), viewport.scissor];
        limits.into_iter().flatten().fold([0, 0, width, height], overlap)
    }

    /// No fewer than a draw's instance has. A quad's edges are as many as its vertices.
    fn most_primitives(&self, draw: &Draw) -> u32 {
        match self.plan.topology {
            _ if self.plan.assembly.is_some() => draw.count.saturating_mul(3),
            Topology::Triangles => draw.count / 3,
            Topology::TriangleStrip | Topology::TriangleFan => draw.count.saturating_sub(2),
            _ => draw.count,
        }
    }

    pub(super) fn draw_in_rounds(&mut self, state: &State, draws: &[Draw], draw_one: DrawOne) -> Result {
        let area = self.drawn_area(self.plan.topology.makes_polygons() && !self.plan.reshapes_primitives);
        self.plan.bindings.textures.truncate(self.plan.sampler_needs.len());
        let mut copies = SmallVec::<[_; 2]>::new();
        for index in 0..self.plan.destinations.len() {
            let copy = self.destination_copy(state, self.plan.destinations[index], area)?;
            let texture = copy.map_or(SampledTexture::absent(Target::D2), |(_, copy)| copy.sampled(Class::Color));
            self.plan.bindings.textures.push(texture);
            copies.extend(copy);
        }
        self.unsent |= Dirty::TEXTURES;
        if self.plan.parameters.planes.is_some() {
            return self.take_turns(draws, draw_one, &copies, area);
        }
        error::warn_once("blending overlapping primitives in this format, on a device with no storage buffers");
        self.copy_destinations(&copies, area)?;
        draws.iter().zip(0..).try_for_each(|(&draw, id)| draw_one(self, draw, id))
    }

    /// A draw buffer as the device holds it, and the texture for its copy.
    fn destination_copy(
        &mut self,
        state: &State,
        draw_buffer: u32,
        area: Rectangle,
    ) -> Result<Option<(Plane, Readable)>> {
        let Some(plane) = self.plan.framebuffer.colors[draw_buffer as usize] else { return Ok(None) };
        if plane.first_layer() != plane {
            error::warn_once("blending into a layered attachment in this format; each layer blends with the first");
        }
        let plane = Plane { format: plane.format.held(), ..plane.first_layer() };
        let is_window = plane.attachment == Attachment::Window;
        // With sRGB conversion off, blending sees the bytes as they are.
        let is_raw =
            plane.format.is_srgb() && !state.is_on(Switches::FRAMEBUFFER_SRGB) && caps().has(Abilities::COPY_IMAGE);
        let format = if is_raw && !is_window { Format::known(gl::RGBA8) } else { plane.format };
        let samples = if is_window { 0 } else { plane.samples };
        Ok(Some((plane, self.scratch_texture(Purpose::Destination(draw_buffer), format, samples, area)?)))
    }

    fn copy_destinations(&mut self, copies: &[(Plane, Readable)], area: Rectangle) -> Result {
        for &(plane, copy) in copies.iter().filter(|_| !area[2..].contains(&0)) {
            match copy.samples == 0 && copy.format == plane.format {
                true => self.blit(BlitRequest::raw((plane, area), (copy.plane(), area)))?,
                false => self.copy_exactly(plane, copy, area)?,
            }
        }
        Ok(())
    }

    fn take_turns(
        &mut self,
        draws: &[Draw],
        draw_one: DrawOne,
        copies: &[(Plane, Readable)],
        area: Rectangle,
    ) -> Result {
        let [left, bottom, width, height] = area;
        let planes = self.turn_planes(width as usize * height as usize)?;
        self.plan.bindings.storage_buffers[self.plan.own_storage] = Some(BufferSlice::whole(planes.buffer));
        self.unsent |= Dirty::BUFFERS;
        let primitives: u64 =
            draws.iter().map(|draw| u64::from(self.most_primitives(draw)) * u64::from(draw.instances)).sum();
        let known_rounds =
            (primitives <= MOST_UNASKED_ROUNDS && !self.plan.reshapes_primitives).then_some(primitives as usize);
        let round = |renderer: &mut Self, number: usize| {
            let (current, next) = (number % 2, (number + 1) % 2);
            renderer.copy_words(planes, planes.start(2), planes.start(next), planes.pixels);
            renderer.copy_words(planes, 1, 0, 1);
            // The last component is zero in the first round, when it is nobody's turn.
            let [current, next] = [current, next].map(|plane| planes.start(plane) as i32 - bottom * width - left);
            renderer.set_parameter(renderer.plan.parameters.planes, &[current, next, width, (number > 0).into()]);
            let outcome = renderer.draw_numbered(draws, draw_one);
            renderer.backend.barrier(Barriers::STORAGE | Barriers::BUFFER_COPIES, false);
            outcome
        };
        round(self, 0)?;
        // Vertices are recorded, and primitives counted, in the first round alone.
        let capture = self.plan.capture.take();
        let outcome = self.unseen_by(QueryKind::Generated, |renderer| {
            for number in 1.. {
                if !known_rounds.map_or_else(|| renderer.is_any_waiting(planes), |last| Ok(number <= last))? {
                    break;
                }
                renderer.copy_destinations(copies, area)?;
                round(renderer, number)?;
            }
            Ok(())
        });
        self.plan.capture = capture;
        outcome
    }

    fn draw_numbered(&mut self, draws: &[Draw], draw_one: DrawOne) -> Result {
        let mut first = 0u32;
        for (&draw, id) in draws.iter().zip(0..) {
            let each = self.most_primitives(&draw);
            self.set_parameter(self.plan.parameters.numbering, &[first.cast_signed(), each.cast_signed(), 0, 0]);
            first = first.wrapping_add(each.wrapping_mul(draw.instances));
            draw_one(self, draw, id)?;
        }
        Ok(())
    }

    fn is_any_waiting(&mut self, planes: Planes) -> Result<bool> {
        let mut word = [0; WORD_BYTES];
        self.backend.read_buffer(planes.buffer, 0, &mut word)?;
        Ok(word != [0; WORD_BYTES])
    }

    fn copy_words(&mut self, planes: Planes, from: usize, to: usize, count: usize) {
        self.backend.copy_buffer(
            (planes.buffer, from * WORD_BYTES),
            (planes.buffer, to * WORD_BYTES),
            count * WORD_BYTES,
        );
    }

    fn turn_planes(&mut self, pixels: usize) -> Result<Planes> {
        if let Some((buffer, room)) = self.streams.turns.0.as_ref().filter(|(_, room)| pixels <= *room) {
            return Ok(Planes { buffer: buffer.id(), pixels, room: *room });
        }
        let buffer = self.new_buffer();
        let planes = Planes { buffer: buffer.id(), pixels, room: pixels };
        let mut bytes = crate::pixels::allocate(planes.start(3) * WORD_BYTES)?;
        bytes[planes.start(2) * WORD_BYTES..].fill(u8::MAX);
        self.reallocate(planes.buffer, bytes.len(), Usage::DynamicCopy, Some(&bytes))?;
        self.streams.turns.0 = Some((buffer, pixels));
        Ok(planes)
    }
}

//! Draws whose shader blends with a copy of the draw buffers, on a host that cannot fetch from the framebuffer.
//!
//! Primitives that overlap must each see the one before. So the draws are repeated, with fresh copies, and each round
//! lets one primitive through at each pixel. The shader keeps the turns in a buffer of ours:
//!
//! | Words | Hold |
//! |---|---|
//! | the first | whether any fragment still waits |
//! | two planes | for each pixel, whose turn it is in this round, and in the next |
//! | a third plane | all ones, to reset the others from |

use super::batch::Batch;
use super::execute::{Draw, set_parameter};
use crate::context::Context;
use crate::error::{self, Error, Result};
use crate::framebuffer::{Readable, Rectangle};
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::names::HostObject;

const WORD_BYTES: usize = 4;
/// Up to this many primitives get a round each, which spares waiting to learn how many are needed.
const MOST_UNASKED_ROUNDS: u64 = 2;

/// Where a variant takes what the rounds have to tell it.
#[derive(Clone, Copy, Default)]
pub struct RoundLocations {
    pub numbering: Option<GLint>,
    pub planes: Option<GLint>,
    pub storage_binding: u32,
    /// By draw buffer.
    pub destinations: [Option<GLint>; crate::framebuffer::MAX_COLORS],
}

/// The buffer of turns, and the pixels that each of its planes has room for.
#[derive(Default)]
pub struct Turns(Option<(HostObject, usize)>);

/// A draw buffer's copy, on the unit that the shader reads it from.
struct Destination {
    draw_buffer: u32,
    copy: Readable,
    unit: u32,
}

#[derive(Clone, Copy)]
struct Planes {
    buffer: GLuint,
    pixels: usize,
    room: usize,
}

impl Planes {
    /// In words. Word 1 is always zero.
    fn start(self, plane: usize) -> usize {
        2 + plane * self.room
    }
}

/// No fewer than a draw's instance has. A quad's edges are as many as its vertices.
fn most_primitives(mode: GLenum, count: u32) -> u32 {
    match mode {
        gl::TRIANGLES => count / 3,
        gl::TRIANGLE_STRIP | gl::TRIANGLE_FAN => count.saturating_sub(2),
        _ => count,
    }
}

impl Batch {
    fn most_primitives(&self, draw: &Draw) -> u32 {
        if self.assembly.is_some() { draw.count.saturating_mul(3) } else { most_primitives(self.mode, draw.count) }
    }
}

impl Context {
    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    pub(super) unsafe fn draw_in_rounds(
        &mut self,
        batch: &Batch,
        locations: &RoundLocations,
        draws: &[Draw],
    ) -> Result {
        let area = self.drawn_area(super::assembly::makes_polygons(batch.mode) && !batch.reshapes_primitives);
        let destinations = self.lend_destinations(locations, area)?;
        let outcome = match locations.planes {
            // SAFETY: the caller's promise.
            Some(_) => unsafe { self.take_turns(batch, locations, draws, &destinations, area) },
            None => {
                error::warn_once("blending overlapping primitives in this format, on a host with no storage buffers");
                // SAFETY: the caller's promise.
                self.copy_destinations(&destinations, area).and_then(|()| unsafe { self.draw_each(batch, draws) })
            }
        };
        destinations.iter().for_each(|destination| self.reclaim_unit(destination.unit, destination.copy.target()));
        outcome
    }

    fn lend_destinations(&mut self, locations: &RoundLocations, area: Rectangle) -> Result<Vec<Destination>> {
        let mut free_units = self.free_texture_units();
        let mut destinations = Vec::new();
        for (draw_buffer, location) in (0..).zip(locations.destinations).filter(|(_, location)| location.is_some()) {
            let Some(copy) = self.destination_copy(draw_buffer, area)? else { continue };
            let unit = free_units.pop().ok_or(Error::InvalidOperation)?;
            set_parameter(location, unit as GLint);
            destinations.push(Destination { draw_buffer, copy, unit });
        }
        destinations.iter().for_each(|&Destination { copy, unit, .. }| self.lend_unit(unit, copy.target(), copy.name));
        Ok(destinations)
    }

    fn copy_destinations(&mut self, destinations: &[Destination], area: Rectangle) -> Result {
        if area[2] == 0 || area[3] == 0 {
            return Ok(());
        }
        destinations.iter().try_for_each(|one| self.copy_destination(one.draw_buffer, one.copy, area))
    }

    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    unsafe fn take_turns(
        &mut self,
        batch: &Batch,
        locations: &RoundLocations,
        draws: &[Draw],
        destinations: &[Destination],
        area: Rectangle,
    ) -> Result {
        let [left, bottom, width, height] = area;
        let planes = self.turn_planes(width as usize * height as usize)?;
        let primitives: u64 =
            draws.iter().map(|draw| u64::from(batch.most_primitives(draw)) * u64::from(draw.instances)).sum();
        let known_rounds =
            (primitives <= MOST_UNASKED_ROUNDS && !batch.reshapes_primitives).then_some(primitives as usize);
        let round = |context: &mut Self, number: usize| {
            let (current, next) = (number % 2, (number + 1) % 2);
            context.copy_words(planes, planes.start(2), planes.start(next), planes.pixels);
            context.copy_words(planes, 1, 0, 1);
            // The last component is zero in the first round, when it is nobody's turn.
            let [current, next] = [current, next].map(|plane| planes.start(plane) as GLint - bottom * width - left);
            gles::Uniform4i(locations.planes.unwrap_or(-1), current, next, width, (number > 0).into());
            // SAFETY: the caller's promise.
            let outcome = context.with_storage_buffer(locations.storage_binding, planes.buffer, |context| unsafe {
                context.draw_numbered(batch, locations, draws)
            });
            gles::MemoryBarrier(gl::SHADER_STORAGE_BARRIER_BIT | gl::BUFFER_UPDATE_BARRIER_BIT);
            outcome
        };
        round(self, 0)?;
        // Vertices are recorded, and primitives counted, in the first round alone.
        self.apart_from_vertex_results(|context| {
            for number in 1.. {
                if !known_rounds.map_or_else(|| context.is_any_waiting(planes), |last| Ok(number <= last))? {
                    break;
                }
                context.copy_destinations(destinations, area)?;
                round(context, number)?;
            }
            Ok(())
        })
    }

    /// # Safety
    /// Whatever the draws read of the application's memory is there.
    unsafe fn draw_numbered(&mut self, batch: &Batch, locations: &RoundLocations, draws: &[Draw]) -> Result {
        let mut first = 0u32;
        for (&draw, id) in draws.iter().zip(0..) {
            let each = batch.most_primitives(&draw);
            gles::Uniform4i(locations.numbering.unwrap_or(-1), first.cast_signed(), each.cast_signed(), 0, 0);
            first = first.wrapping_add(each.wrapping_mul(draw.instances));
            // SAFETY: the caller's promise.
            unsafe { self.draw_one(batch, draw, id)? };
        }
        Ok(())
    }

    fn is_any_waiting(&mut self, planes: Planes) -> Result<bool> {
        let mut word = [0; WORD_BYTES];
        self.read_buffer(planes.buffer, 0, &mut word)?;
        Ok(word != [0; WORD_BYTES])
    }

    fn copy_words(&self, planes: Planes, from: usize, to: usize, count: usize) {
        let [from, to, size] = [from, to, count].map(|words| (words * WORD_BYTES) as GLintptr);
        self.copy_buffer(planes.buffer, planes.buffer, from, to, size);
    }

    fn turn_planes(&mut self, pixels: usize) -> Result<Planes> {
        if let Some((buffer, room)) = self.draw.turns.0.as_ref().filter(|(_, room)| pixels <= *room) {
            return Ok(Planes { buffer: buffer.name(), pixels, room: *room });
        }
        let buffer = HostObject::new(gles::GenBuffers, gles::DeleteBuffers, &self.shared.graveyard);
        let planes = Planes { buffer: buffer.name(), pixels, room: pixels };
        let mut bytes = crate::pixels::allocate(planes.start(3) * WORD_BYTES)?;
        bytes[planes.start(2) * WORD_BYTES..].fill(u8::MAX);
        self.with_host_buffer(gl::COPY_WRITE_BUFFER, planes.buffer, |target| {
            // SAFETY: the size is the vector's.
            error::checked(|| unsafe {
                gles::BufferData(target, bytes.len() as GLsizeiptr, bytes.as_ptr().cast(), gl::DYNAMIC_COPY)
            })
        })?;
        self.draw.turns.0 = Some((buffer, pixels));
        self.shared.graveyard.collect();
        Ok(planes)
    }
}

//! The accumulation buffer. Each surface gets one on the CPU when it is first used.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::diversion::Diversions;
use crate::api::Context;
use crate::backend::window_system::{DisplayHandle, SurfaceHandle};
use crate::backend::{Rectangle, Side};
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::pixels::allocate;
use crate::state::Switches;

const ONE: f32 = i16::MAX as f32;

static BUFFERS: Mutex<BTreeMap<(DisplayHandle, SurfaceHandle), Accumulation>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Accumulation {
    size: [i32; 2],
    /// Four for each pixel, from -1 to 1.
    channels: Vec<i16>,
}

impl Accumulation {
    /// As with a window's other buffers, the contents do not outlast a change of size.
    fn resize(&mut self, size: [i32; 2]) -> Result {
        if self.size != size {
            let (mut channels, length) = (Vec::new(), 4 * size[0] as usize * size[1] as usize);
            channels.try_reserve_exact(length).map_err(|_| Error::OutOfMemory)?;
            channels.resize(length, 0);
            *self = Self { size, channels };
        }
        Ok(())
    }

    /// Replaces each channel of an area, in the order of an image's bytes.
    fn change(&mut self, area: Rectangle, mut change: impl FnMut(usize, f32) -> f32) {
        let [x, y, width, height] = area.map(|part| part as usize);
        let rows = self.channels.chunks_exact_mut(4 * self.size[0] as usize).skip(y).take(height);
        for (index, channel) in rows.flat_map(|row| &mut row[4 * x..][..4 * width]).enumerate() {
            *channel = (change(index, f32::from(*channel) / ONE) * ONE).round() as i16;
        }
    }
}

/// Follows the end of a surface.
pub fn forget_accumulation(display: DisplayHandle, surface: SurfaceHandle) {
    BUFFERS.lock().remove(&(display, surface));
}

impl Context {
    /// The draw surface, unless a framebuffer object is bound. Those have no accumulation buffer.
    pub(super) fn accumulating_surface(&self) -> Option<(DisplayHandle, SurfaceHandle)> {
        let drawables = self.state.framebuffers.drawables.filter(|_| self.bound_framebuffer(Side::Draw) == 0)?;
        Some((drawables.display, drawables.draw?))
    }

    /// The window's size, and what the scissor leaves of it. None if nothing is to be done.
    fn accumulated_area(&mut self) -> Result<Option<([i32; 2], Rectangle)>> {
        let (size, state) = (self.complete_framebuffer(0, Side::Draw)?.size(), &self.state);
        let scissor =
            if state.is_on(Switches::SCISSOR_TEST) { state.fragments.scissor } else { [0, 0, size[0], size[1]] };
        let [x, y] = [0, 1].map(|axis| scissor[axis].clamp(0, size[axis]));
        let [right, top] = [0, 1].map(|axis| scissor[axis].saturating_add(scissor[axis + 2]).clamp(0, size[axis]));
        let is_dropped = state.is_on(Switches::RASTERIZER_DISCARD)
            || !state.queries.condition_holds()
            || self.commands.diversions.contains(Diversions::DOES_NOT_RENDER);
        Ok((right > x && top > y && !is_dropped).then_some((size, [x, y, right - x, top - y])))
    }

    fn change_accumulation(
        &self,
        (size, area): ([i32; 2], Rectangle),
        change: impl FnMut(usize, f32) -> f32,
    ) -> Result {
        let Some(surface) = self.accumulating_surface() else { return Ok(()) };
        let mut buffers = BUFFERS.lock();
        let buffer = buffers.entry(surface).or_default();
        buffer.resize(size).map(|()| buffer.change(area, change))
    }

    pub fn glClearAccum(&mut self, red: GLfloat, green: GLfloat, blue: GLfloat, alpha: GLfloat) -> Result {
        let color = [red, green, blue, alpha].map(|part| part.clamp(-1.0, 1.0));
        self.require_compatibility().map(|()| self.state.legacy.accumulation_clear = color)
    }

    pub(in crate::api) fn clear_accumulation(&mut self) -> Result {
        let color = self.state.legacy.accumulation_clear;
        let Some(_) = self.accumulating_surface() else { return Ok(()) };
        self.accumulated_area()?.map_or(Ok(()), |place| self.change_accumulation(place, |index, _| color[index % 4]))
    }

    pub fn glAccum(&mut self, operation: GLenum, value: GLfloat) -> Result {
        self.require_compatibility()?;
        ensure((gl::ACCUM..=gl::ADD).contains(&operation), Error::InvalidEnum)?;
        let reads_what_it_draws = self.bound_framebuffer(Side::Read) == 0
            && self.state.framebuffers.drawables.is_some_and(|own| own.draw == own.read);
        ensure(self.accumulating_surface().is_some() && reads_what_it_draws, Error::InvalidOperation)?;
        let Some(place @ (_, area @ [.., width, height])) = self.accumulated_area()? else { return Ok(()) };
        match operation {
            gl::ADD => self.change_accumulation(place, |_, held| held + value),
            gl::MULT => self.change_accumulation(place, |_, held| held * value),
            gl::RETURN => {
                let mut bytes = allocate(4 * width as usize * height as usize)?;
                self.change_accumulation(place, |index, held| {
                    bytes[index] = (held * value * f32::from(u8::MAX)).round() as u8;
                    held
                })?;
                self.put_colors(area, &bytes)
            }
            _ => {
                let bytes = self.read_unchanged(area, gl::RGBA, gl::UNSIGNED_BYTE)?;
                let (kept, scale) = (if operation == gl::LOAD { 0.0 } else { 1.0 }, value / f32::from(u8::MAX));
                self.change_accumulation(place, |index, held| held * kept + f32::from(bytes[index]) * scale)
            }
        }
    }
}

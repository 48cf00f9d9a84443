//! A recording's life: a capture for each vertex stream, the count of what it writes, and a draw of that.

use super::Renderer;
use super::draw::Commands;
use super::program::Own;
use crate::backend::{Barriers, Draw, QueryKind, Topology, Usage};
use crate::error::Result;
use crate::state::State;
use crate::state::buffer::Buffer;
use crate::state::feedback::{Recorded, RecordedStream, Recording};
use crate::state::query::Measurement;

const COMMAND_BYTES: usize = 16;

const COMMAND_SHADER: &str = "#version 430
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer Count { uint bytes; };
layout(std430, binding = 1) writeonly buffer Command { uvec4 command; };
uniform uint stride, instances;
void main() { command = uvec4(bytes / stride, instances, 0u, 0u); }";

fn counts(streams: &mut [RecordedStream]) -> impl Iterator<Item = (u32, &mut Measurement)> {
    streams.iter_mut().map(|stream| (stream.number, &mut stream.written))
}

impl Renderer {
    pub fn resume_recording(&mut self, recording: &mut Recording) -> Result {
        recording.is_paused = false;
        self.resume_counts(counts(&mut recording.streams));
        recording.streams.iter().flat_map(|stream| &stream.packed).try_for_each(|packed| self.pack_values(packed))
    }

    pub fn pause_recording(&mut self, recording: &mut Recording) -> Result {
        recording.is_paused = true;
        self.pause_counts(counts(&mut recording.streams));
        recording.streams.iter().flat_map(|stream| &stream.packed).try_for_each(|packed| self.unpack_values(packed))
    }

    /// It has been paused.
    pub fn end_recording(&mut self, recording: Recording) -> Vec<(u32, Recorded)> {
        let corners = match recording.topology {
            Topology::Points => 1,
            Topology::Lines => 2,
            _ => 3,
        };
        let end = |RecordedStream { number, capture, mut written, .. }| {
            let bytes = self.backend.captured_bytes(capture);
            self.backend.destroy(capture.into());
            let Some((buffer, stride)) = bytes else { return (number, Recorded::Primitives(written, corners)) };
            self.forget_segments(&mut written);
            (number, Recorded::Bytes(self.shared.own(buffer), stride))
        };
        recording.streams.into_iter().map(end).collect()
    }

    pub fn forget_recorded(&mut self, recorded: Option<Vec<(u32, Recorded)>>) {
        for (_, count) in recorded.into_iter().flatten() {
            if let Recorded::Primitives(mut measurement, _) = count {
                self.forget_segments(&mut measurement);
            }
        }
        self.collect_garbage();
    }

    /// What draws all that a stream has recorded.
    pub fn draw_of(&mut self, recorded: &Recorded, instances: u32) -> Result<RecordedDraw> {
        let (bytes, stride) = match recorded {
            Recorded::Bytes(bytes, stride) => (bytes.id(), *stride),
            Recorded::Primitives(measurement, corners) => {
                let primitives = self.total(measurement, QueryKind::Written, true).unwrap_or(0) as u32;
                return Ok(RecordedDraw::Known(Draw { instances, ..Draw::once(0, primitives * corners) }));
            }
        };
        let (program, command) = (self.own_program(Own::Compute(COMMAND_SHADER))?, Buffer::new(0, self.new_buffer()));
        self.reallocate(command.id(), COMMAND_BYTES, Usage::StreamCopy, None)?;
        command.set_size(COMMAND_BYTES);
        program.set(&mut *self.backend, "stride", &[stride]);
        program.set(&mut *self.backend, "instances", &[instances]);
        self.dispatch_own(&program, None, &[bytes, command.id()], [1; 3]);
        self.barrier(Barriers::COMMANDS, false);
        Ok(RecordedDraw::Indirect(command))
    }

    /// # Safety
    /// The application keeps what it draws from.
    pub unsafe fn draw_command(&mut self, state: &mut State, mode: Topology, command: &Buffer) -> Result {
        // SAFETY: the same contract.
        unsafe { self.draw_indirect(state, mode, command, Commands::new(0, 0, 1, None), None) }
    }
}

pub enum RecordedDraw {
    Known(Draw),
    /// Only the GPU knows it, and has written it here.
    Indirect(Buffer),
}

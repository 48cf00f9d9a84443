//! Indirect draws whose number is in a buffer, on a device that cannot read it there.
//!
//! A compute shader copies the commands, and gives those past the count no instances.

use super::indirect::CountAt;
use crate::backend::{Abilities, Barriers, IndirectCommands, caps};
use crate::emulate::Renderer;
use crate::emulate::program::Own;
use crate::error::Result;

const WORD_BYTES: usize = 4;
const COPY_BYTES: usize = 20;
const GROUP_SIZE: usize = 64;

/// Where each command takes a call of its own, more empty ones than this cost more than waiting for the count.
const MOST_EMPTY_CALLS: usize = 16_384;

const SHADER: &str = "#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Commands { uint commands[]; };
layout(std430, binding = 1) readonly buffer Counts { uint counts[]; };
layout(std430, binding = 2) writeonly buffer Copies { uint copies[]; };
uniform uvec4 source;  // first word, words apart, most commands, words of each
uniform uvec2 places;  // the count's word, and the first to write
void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= source.z) return;
    for (uint word = 0u; word < source.w; word++) {
        uint given = commands[source.x + index * source.y + word];
        copies[places.y + index * 5u + word] = index < counts[places.x] ? given : 0u;
    }
}";

pub fn is_cheaper_to_wait(commands: usize) -> bool {
    commands > if caps().has(Abilities::MULTI_DRAW) { GROUP_SIZE * usize::from(u16::MAX) } else { MOST_EMPTY_CALLS }
}

impl Renderer {
    pub(super) fn empty_past_count(
        &mut self,
        commands: IndirectCommands,
        count: CountAt,
        is_indexed: bool,
    ) -> Result<IndirectCommands> {
        let program = self.own_program(Own::Compute(SHADER))?;
        let (buffer, offset) = self.room_in(|streams| &mut streams.counted, commands.count * COPY_BYTES)?;
        let [first, apart, count_word, first_copy] =
            [commands.offset, commands.stride, count.offset, offset].map(|bytes| (bytes / WORD_BYTES) as u32);
        program.set(&mut *self.backend, "source", &[first, apart, commands.count as u32, 4 + u32::from(is_indexed)]);
        program.set(&mut *self.backend, "places", &[count_word, first_copy]);
        let groups = [commands.count.div_ceil(GROUP_SIZE) as u32, 1, 1];
        self.dispatch_own(&program, None, &[commands.buffer, count.buffer.id(), buffer], groups);
        self.barrier(Barriers::COMMANDS, false);
        Ok(IndirectCommands { buffer, offset, stride: COPY_BYTES, ..commands })
    }
}

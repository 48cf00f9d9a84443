//! Indirect commands that only the GPU can read, rewritten by a compute shader for the device.
//!
//! A device may want a command's base instance to be zero, and have no `gl_BaseVertex` or `gl_BaseInstance`. So each
//! command is copied to a record, with its bases moved to where the vertex shader reads them as an attribute.

use super::Streams;
use crate::backend::{
    Barriers, BufferId, Component, IndirectCommands, Reading, Usage, VertexBuffer, VertexFormat, VertexInput,
};
use crate::emulate::Renderer;
use crate::emulate::program::Own;
use crate::error::Result;
use crate::state::Owned;

const WORD_BYTES: usize = 4;
const RECORD_BYTES: usize = 32;
/// Where a record has its base vertex and base instance.
const BASES_OFFSET: usize = 24;
const LEAST_BUFFER_BYTES: usize = 1 << 20;
const GROUP_SIZE: usize = 64;

const SHADER: &str = "#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Commands { uint commands[]; };
layout(std430, binding = 1) writeonly buffer Records { uvec4 records[]; };
uniform uvec4 source;  // first word, words apart, count, whether indexed
uniform uint firstRecord;
void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= source.z) return;
    uint from = source.x + index * source.y, to = 2u * (firstRecord + index);
    uint baseVertex = source.w * commands[from + 3u];
    records[to] = uvec4(commands[from], commands[from + 1u], commands[from + 2u], baseVertex);
    records[to + 1u] = uvec4(0u, 0u, baseVertex, commands[from + 3u + source.w]);
}";

/// Records are appended, so that none is written while an earlier draw may read it.
#[derive(Default)]
pub struct Records {
    buffer: Option<Owned<BufferId>>,
    used: usize,
    size: usize,
}

/// Adds the attribute that gives every vertex the bases of one record.
pub fn add_bases(input: &mut VertexInput, location: usize, record: IndirectCommands) {
    let format = VertexFormat { components: 2, bgra: false, ty: Component::Int, reading: Reading::Integer };
    input.add(
        location,
        format,
        VertexBuffer { buffer: record.buffer, offset: record.offset + BASES_OFFSET, stride: 0, divisor: 0 },
        0,
    );
}

impl Renderer {
    pub(super) fn rewrite_commands(
        &mut self,
        commands: IndirectCommands,
        is_indexed: bool,
    ) -> Result<IndirectCommands> {
        let program = self.own_program(Own::Compute(SHADER))?;
        let (buffer, offset) = self.room_in(|streams| &mut streams.records, commands.count * RECORD_BYTES)?;
        let [first, apart] = [commands.offset, commands.stride].map(|bytes| (bytes / WORD_BYTES) as u32);
        program.set(&mut *self.backend, "source", &[first, apart, commands.count as u32, is_indexed.into()]);
        program.set(&mut *self.backend, "firstRecord", &[(offset / RECORD_BYTES) as u32]);
        self.dispatch_own(
            &program,
            None,
            &[commands.buffer, buffer],
            [commands.count.div_ceil(GROUP_SIZE) as u32, 1, 1],
        );
        self.backend.barrier(Barriers::COMMANDS | Barriers::VERTICES, false);
        Ok(IndirectCommands { buffer, offset, stride: RECORD_BYTES, ..commands })
    }

    /// A buffer, and an offset in it. A full buffer gets new storage.
    pub(super) fn room_in(
        &mut self,
        records: fn(&mut Streams) -> &mut Records,
        bytes: usize,
    ) -> Result<(BufferId, usize)> {
        let Records { buffer, mut used, mut size } = std::mem::take(records(&mut self.streams));
        let buffer = buffer.unwrap_or_else(|| self.new_buffer());
        if used + bytes > size {
            (used, size) = (0, size.max(LEAST_BUFFER_BYTES).max(bytes));
            self.reallocate(buffer.id(), size, Usage::StreamCopy, None)?;
        }
        let place = (buffer.id(), used);
        *records(&mut self.streams) = Records { buffer: Some(buffer), used: used + bytes, size };
        Ok(place)
    }
}

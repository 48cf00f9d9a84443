//! Transform feedback with gaps, or with several values in each of several buffers, on a device that has neither.
//!
//! It records to one buffer of ours. That starts as a copy of what the application's hold, and all of it is copied back,
//! so nothing has to know how much was written.

use glslate::reflect::Reflection;

use super::Renderer;
use super::program::Own;
use crate::backend::{Barriers, BufferSlice, CAPTURE_BUFFERS, Usage};
use crate::error::Result;
use crate::state::feedback::{Packed, PackedValue};

const WORD_BYTES: u32 = 4;
const GROUP_SIZE: u32 = 64;
const MOST_GROUPS: u32 = 1024;

const SHADER: &str = "#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer From { uint source[]; };
layout(std430, binding = 1) writeonly buffer To { uint target[]; };
uniform uvec2 from, to;  // the first word, and the words apart
uniform uvec2 size;      // vertices, and the words of each
void main() {
    for (uint vertex = gl_GlobalInvocationID.x; vertex < size.x; vertex += 64u * gl_NumWorkGroups.x)
        for (uint word = 0u; word < size.y; word++)
            target[to.x + vertex * to.y + word] = source[from.x + vertex * from.y + word];
}";

impl Renderer {
    /// Gives the slice to record to as well. The application's slices have their sizes.
    pub(super) fn packed_buffer(
        &mut self,
        reflection: &Reflection,
        slices: &[Option<BufferSlice>; CAPTURE_BUFFERS],
    ) -> Result<(Packed, BufferSlice)> {
        let (mut values, mut stride, mut vertices) = (Vec::new(), 0, u32::MAX);
        for capture in reflection.captures.iter().filter(|capture| capture.ty.is_some()) {
            let Some(slice) = slices[capture.buffer as usize] else { continue };
            let own_stride = reflection.capture_strides[capture.buffer as usize];
            vertices = vertices.min((slice.size.unwrap_or(0) / own_stride as usize) as u32);
            let length = capture.bytes() / WORD_BYTES;
            values.push(PackedValue {
                buffer: slice.buffer,
                first: ((slice.offset + capture.offset as usize) / WORD_BYTES as usize) as u32,
                stride: own_stride / WORD_BYTES,
                packed_offset: stride,
                length,
            });
            stride += length;
        }
        // A device takes no empty range. One word is too little for a vertex with two, and is never copied back.
        let (buffer, bytes) = (self.new_buffer(), (vertices as usize * stride as usize).max(1) * WORD_BYTES as usize);
        self.reallocate(buffer.id(), bytes, Usage::DynamicCopy, None)?;
        let slice = BufferSlice { size: Some(bytes), ..BufferSlice::whole(buffer.id()) };
        Ok((Packed { buffer, vertices, stride, values }, slice))
    }

    pub(super) fn pack_values(&mut self, packed: &Packed) -> Result {
        self.copy_values(packed, [0, 1])
    }

    pub(super) fn unpack_values(&mut self, packed: &Packed) -> Result {
        self.copy_values(packed, [1, 0])
    }

    /// The ends are the source and the target: 0 for the application's buffers, and 1 for ours.
    fn copy_values(&mut self, packed: &Packed, ends: [usize; 2]) -> Result {
        let program = self.own_program(Own::Compute(SHADER))?;
        let groups = packed.vertices.div_ceil(GROUP_SIZE).clamp(1, MOST_GROUPS);
        for value in &packed.values {
            let places = [[value.first, value.stride], [value.packed_offset, packed.stride]];
            program.set(&mut *self.backend, "from", &places[ends[0]]);
            program.set(&mut *self.backend, "to", &places[ends[1]]);
            program.set(&mut *self.backend, "size", &[packed.vertices, value.length]);
            self.dispatch_own(&program, None, &ends.map(|end| [value.buffer, packed.buffer.id()][end]), [groups, 1, 1]);
        }
        self.backend.barrier(Barriers::all(), false);
        Ok(())
    }
}

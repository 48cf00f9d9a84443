//! Index buffers with each triangle's last vertex first, for a device that takes flat varyings from the first.
//!
//! Games draw terrain from a few large buffers. So the GPU turns all of one into a copy, which lasts until it changes.

use super::Gpu;
use super::blocks::Heap;
use super::own_programs::Own;
use crate::backend::{Bindings, BufferId, BufferSlice, Groups, IndexType, Indices, Outcome};

pub const SHADER: &str = "#version 430
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Source { uint source[]; };
layout(std430, binding = 1) writeonly buffer Copy { uint copy[]; };
uniform uvec3 shape;  // words, indices in a word, how far the first triangle is from a multiple of three
uint turned(uint index) {
    uint from = (index + 3u - shape.z) % 3u == 0u ? index + 2u : max(index, 1u) - 1u;
    uint word = source[min(from / shape.y, shape.x - 1u)];
    return shape.y == 1u ? word : bitfieldExtract(word, 16 * int(from & 1u), 16);
}
void main() {
    for (uint word = gl_GlobalInvocationID.x; word < shape.x; word += 64u * gl_NumWorkGroups.x) {
        copy[word] = shape.y == 1u ? turned(word) : turned(2u * word) | turned(2u * word + 1u) << 16;
    }
}";

const GROUP_SIZE: usize = 64;
const MOST_GROUPS: usize = 4096;

pub struct Rotation {
    ty: IndexType,
    /// Where its triangles start, modulo three indices.
    phase: usize,
    /// Of the buffer, when it was copied.
    version: u64,
    pub copy: BufferId,
}

impl Gpu {
    /// Whether [`Self::rotated`] can serve a list of triangles.
    pub(super) fn can_rotate(&self, indices: Indices) -> bool {
        // The application writes to a mapped buffer unseen, and a shader sees only whole words.
        let buffer = &self.buffers[indices.buffer];
        let fits = (1..=super::device::limits().max_storage_buffer_range as usize).contains(&buffer.size);
        indices.ty != IndexType::Byte && !buffer.is_pinned() && fits && buffer.size.is_multiple_of(4)
    }

    /// The copy for a draw that starts at this byte.
    pub(super) fn rotated(&mut self, Indices { buffer: id, ty, .. }: Indices, start: usize) -> Outcome<BufferId> {
        let (buffer, phase) = (&self.buffers[id], start / ty.bytes() % 3);
        let (version, size, words) = (buffer.version, buffer.size, buffer.valid.end.div_ceil(4));
        let index = match buffer.rotations.iter().position(|known| (known.ty, known.phase) == (ty, phase)) {
            Some(index) if buffer.rotations[index].version == version => return Ok(buffer.rotations[index].copy),
            Some(index) => index,
            None => {
                let (copy, rotations) = (self.own_buffer(0, Heap::Upload)?, &mut self.buffers[id].rotations);
                rotations.push(Rotation { ty, phase, version: u64::MAX, copy });
                rotations.len() - 1
            }
        };
        // With a new block, the copy need not follow the open pass.
        let copy = self.buffers[id].rotations[index].copy;
        self.allocate_buffer(copy, size, Heap::Upload)?;
        let program = self.own_program(Own::Rotation)?;
        self.set_own_uniform(program, "shape", &[words as u32, (4 / ty.bytes()) as u32, phase as u32]);
        let storage_buffers = [id, copy].map(|buffer| Some(BufferSlice::whole(buffer))).into();
        let groups = [words.div_ceil(GROUP_SIZE).min(MOST_GROUPS) as u32, 1, 1];
        self.dispatch(program, &Bindings { storage_buffers, ..Bindings::default() }, Groups::Direct(groups))?;
        self.buffers[id].rotations[index].version = version;
        Ok(copy)
    }
}

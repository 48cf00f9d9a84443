//! Indirect commands that only the GPU can read, rewritten by a compute shader for the host.
//!
//! ES wants a command's base instance to be zero, and has no `gl_BaseVertex` or `gl_BaseInstance`. So each command is
//! copied to a record, with its bases moved to where the vertex shader reads them as an attribute.

use glslate::{GlState, Stage};

use super::arrays::{Binding, Source, Storage};
use super::format::{Format, Reading};
use super::indirect::Commands;
use crate::context::Context;
use crate::error::{self, Result};
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::names::HostObject;
use crate::program::{OwnProgram, uniform_location};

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

#[derive(Default)]
pub struct Rewriter {
    /// With the locations of its uniforms.
    program: Option<(OwnProgram, [GLint; 2])>,
    buffer: Option<HostObject>,
    /// Records are appended, so that none is written while an earlier draw may read it.
    used: usize,
    size: usize,
}

/// Records in a buffer of ours, as commands.
#[derive(Clone, Copy)]
pub struct Records(pub Commands);

impl Records {
    /// The attribute that gives every vertex the bases of one command.
    pub fn bases(self, index: usize) -> Source {
        let format = Format { components: 2, bgra: false, ty: gl::INT, reading: Reading::Integer };
        let offset = self.0.offset(index) + BASES_OFFSET;
        Source { format, binding: Binding { storage: Storage::Buffer(self.0.buffer), offset, stride: 0, divisor: 0 } }
    }
}

impl Context {
    pub(super) fn rewrite_commands(&mut self, commands: Commands) -> Result<Records> {
        let (program, [source, first_record]) = self.rewriting_program()?;
        let (buffer, at) = self.room_for_records(commands.count * RECORD_BYTES)?;
        let dispatch = || {
            let [first, apart] = [commands.at, commands.stride].map(|bytes| (bytes / WORD_BYTES) as GLuint);
            gles::Uniform4ui(source, first, apart, commands.count as GLuint, commands.indices.is_some().into());
            gles::Uniform1ui(first_record, (at / RECORD_BYTES) as GLuint);
            gles::DispatchCompute(commands.count.div_ceil(GROUP_SIZE) as GLuint, 1, 1);
        };
        self.with_storage_buffer(0, commands.buffer, |context| {
            context.with_storage_buffer(1, buffer, |context| context.with_own_program(program, dispatch));
        });
        gles::MemoryBarrier(gl::COMMAND_BARRIER_BIT | gl::VERTEX_ATTRIB_ARRAY_BARRIER_BIT);
        Ok(Records(Commands { buffer, at, stride: RECORD_BYTES, ..commands }))
    }

    fn rewriting_program(&mut self) -> Result<(GLuint, [GLint; 2])> {
        if let Some((program, locations)) = &self.draw.rewriter.program {
            return Ok((program.name(), *locations));
        }
        let program = self.link_own_program(&[(Stage::Compute, SHADER)], GlState::default())?;
        let name = program.name();
        let locations = ["source", "firstRecord"].map(|uniform| uniform_location(name, uniform).unwrap_or(-1));
        self.draw.rewriter.program = Some((program, locations));
        Ok((name, locations))
    }

    /// A buffer, and an offset in it. A full buffer gets new storage, and the driver keeps the old while draws read it.
    fn room_for_records(&mut self, bytes: usize) -> Result<(GLuint, usize)> {
        let new = || HostObject::new(gles::GenBuffers, gles::DeleteBuffers, &self.shared.graveyard);
        let buffer = self.draw.rewriter.buffer.get_or_insert_with(new).name();
        let Rewriter { mut used, mut size, .. } = self.draw.rewriter;
        if used + bytes > size {
            (used, size) = (0, size.max(LEAST_BUFFER_BYTES).max(bytes));
            // SAFETY: there is no data.
            let allocate = |target| unsafe { gles::BufferData(target, size as _, std::ptr::null(), gl::STREAM_COPY) };
            error::checked(|| self.with_host_buffer(gl::COPY_WRITE_BUFFER, buffer, allocate))?;
        }
        (self.draw.rewriter.used, self.draw.rewriter.size) = (used + bytes, size);
        Ok((buffer, used))
    }
}

//! The answers to GL's program queries.

mod resources;
mod stages;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use glslate::reflect;

use self::resources::{
    Block, BufferVariable, Capture, CounterBuffer, Subroutine, SubroutineUniform, Uniform, Variable,
};
use self::stages::{Geometry, Tessellation, Uses};
use crate::arguments::{chosen, text};
use crate::handles::Handle;
use crate::lent::{Lent, Memory, or_minus_one};
use crate::program::Program;
use crate::shader::{Stage, StageMask, stage_mask};
use crate::status::{Status, answer};

/// The locations from `start` up to, and without, `end`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LocationRange {
    start: u32,
    end: u32,
}

/// An attribute with three or four 64-bit components has its first 16 bytes at `location`, and the rest at `second`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SecondLocation {
    location: u32,
    second: u32,
}

/// The interface of a program, in the application's names. Each list is in GL's index order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Reflection {
    stages: StageMask,
    /// The active inputs of the first stage.
    inputs: *const Variable,
    input_count: usize,
    second_locations: *const SecondLocation,
    second_location_count: usize,
    /// The active outputs of the last stage.
    outputs: *const Variable,
    output_count: usize,
    /// With block members and fixed-function state.
    uniforms: *const Uniform,
    uniform_count: usize,
    /// The locations that inactive uniforms declare. glUniform ignores them without an error.
    inactive_locations: *const LocationRange,
    inactive_location_count: usize,
    /// What the application's loose uniforms take of their Vulkan block.
    loose_uniform_bytes: u32,
    uniform_blocks: *const Block,
    uniform_block_count: usize,
    storage_blocks: *const Block,
    storage_block_count: usize,
    buffer_variables: *const BufferVariable,
    buffer_variable_count: usize,
    counter_buffers: *const CounterBuffer,
    counter_buffer_count: usize,
    subroutines: *const Subroutine,
    subroutine_count: usize,
    subroutine_uniforms: *const SubroutineUniform,
    subroutine_uniform_count: usize,
    /// What transform feedback records.
    captures: *const Capture,
    capture_count: usize,
    /// Bytes from one vertex to the next, for each transform feedback buffer.
    capture_strides: *const u32,
    capture_stride_count: usize,
    /// The vertex streams beside 0. If there are any, draw each stream with a program from glslate_link_stream.
    other_streams: *const u32,
    other_stream_count: usize,
    /// The tessellation control stage's `vertices`, or 0.
    patch_vertices: u32,
    /// NULL without a tessellation evaluation stage.
    tessellation: *const Tessellation,
    /// NULL without a geometry stage.
    geometry: *const Geometry,
    /// Zeros without a compute stage.
    local_size: [u32; 3],
    uses: Uses,
    /// Its shaders came from SPIR-V. All names here are then made up, and GL reports none of them.
    is_from_spirv: bool,
}

impl Reflection {
    fn new(own: &reflect::Reflection, memory: &mut Memory) -> Self {
        let seconds = own.second_locations();
        let inactive = own.inactive_locations.iter().map(|range| LocationRange { start: range.start, end: range.end });
        Self {
            stages: stage_mask(own.stages),
            inputs: memory.each(&own.inputs, Variable::new),
            input_count: own.inputs.len(),
            second_locations: memory.each(&seconds, |&(location, second), _| SecondLocation { location, second }),
            second_location_count: seconds.len(),
            outputs: memory.each(&own.outputs, Variable::new),
            output_count: own.outputs.len(),
            uniforms: memory.each(&own.uniforms, Uniform::new),
            uniform_count: own.uniforms.len(),
            inactive_locations: memory.list(inactive),
            inactive_location_count: own.inactive_locations.len(),
            loose_uniform_bytes: own.loose_uniform_bytes,
            uniform_blocks: memory.each(&own.uniform_blocks, Block::new),
            uniform_block_count: own.uniform_blocks.len(),
            storage_blocks: memory.each(&own.storage_blocks, Block::new),
            storage_block_count: own.storage_blocks.len(),
            buffer_variables: memory.each(&own.buffer_variables, BufferVariable::new),
            buffer_variable_count: own.buffer_variables.len(),
            counter_buffers: memory.each(&own.counter_buffers, CounterBuffer::new),
            counter_buffer_count: own.counter_buffers.len(),
            subroutines: memory.each(&own.subroutines, Subroutine::new),
            subroutine_count: own.subroutines.len(),
            subroutine_uniforms: memory.each(&own.subroutine_uniforms, SubroutineUniform::new),
            subroutine_uniform_count: own.subroutine_uniforms.len(),
            captures: memory.each(&own.captures, Capture::new),
            capture_count: own.captures.len(),
            capture_strides: memory.list(own.capture_strides.clone()),
            capture_stride_count: own.capture_strides.len(),
            other_streams: memory.list(own.other_streams.clone()),
            other_stream_count: own.other_streams.len(),
            patch_vertices: own.patch_vertices.unwrap_or(0),
            tessellation: memory.list(own.tessellation.map(Tessellation::new)),
            geometry: memory.list(own.geometry.map(Geometry::new)),
            local_size: own.local_size.unwrap_or_default(),
            uses: Uses::new(own.uses),
            is_from_spirv: own.is_from_spirv,
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_program_reflection(program: Program, out: Option<&mut MaybeUninit<Reflection>>) -> Status {
    answer(out, || {
        let linked = program.object()?;
        let describe = || Lent::new(|memory| Reflection::new(linked.program.reflection(), memory));
        Ok(linked.reflection.get_or_init(describe).view())
    })
}

unsafe fn locate(
    program: Program,
    name: *const c_char,
    out: Option<&mut MaybeUninit<i32>>,
    find: impl FnOnce(&reflect::Reflection, &str) -> Option<u32>,
) -> Status {
    // SAFETY: the caller vouches for the string.
    answer(out, || Ok(or_minus_one(find(program.object()?.program.reflection(), unsafe { text(name, "name") }?))))
}

/// glGetUniformLocation: -1 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_program_uniform_location(
    program: Program,
    name: *const c_char,
    out: Option<&mut MaybeUninit<i32>>,
) -> Status {
    // SAFETY: the caller vouches for the string.
    unsafe { locate(program, name, out, reflect::Reflection::uniform_location) }
}

/// glGetAttribLocation
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_program_input_location(
    program: Program,
    name: *const c_char,
    out: Option<&mut MaybeUninit<i32>>,
) -> Status {
    // SAFETY: the caller vouches for the string.
    unsafe { locate(program, name, out, reflect::Reflection::input_location) }
}

/// glGetFragDataLocation
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_program_output_location(
    program: Program,
    name: *const c_char,
    out: Option<&mut MaybeUninit<i32>>,
) -> Status {
    // SAFETY: the caller vouches for the string.
    unsafe { locate(program, name, out, reflect::Reflection::output_location) }
}

/// glGetSubroutineUniformLocation
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_program_subroutine_uniform_location(
    program: Program,
    stage: MaybeUninit<Stage>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<i32>>,
) -> Status {
    answer(out, || {
        // SAFETY: the caller vouches for both arguments.
        let (stage, name) = unsafe { (chosen(stage)?, text(name, "name")?) };
        Ok(or_minus_one(program.object()?.program.reflection().subroutine_uniform_location(stage, name)))
    })
}

//! The elements of a reflection's lists.

use std::ffi::c_char;
use std::ptr;

use glslate::reflect::{self, UniformStorage};

use crate::arguments::Choice;
use crate::lent::{Memory, or_minus_one};
use crate::shader::{Stage, StageMask, stage_mask};

/// The type of a variable.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Type {
    /// Of one element, such as GL_FLOAT_VEC4.
    gl_type: u32,
    /// A matrix's columns, and otherwise 1.
    columns: u32,
    /// The components of a vector or of a column, and otherwise 1.
    rows: u32,
    /// GL_ARRAY_SIZE: 1 if it is no array, and 0 if a buffer's size decides.
    array_size: u32,
    /// The name of an array ends in `[0]`, as in GL.
    is_array: bool,
}

impl Type {
    fn new(element: reflect::DataType, array_len: Option<u32>) -> Self {
        Self {
            gl_type: element.gl_enum(),
            columns: element.columns(),
            rows: element.rows(),
            array_size: array_len.unwrap_or(1),
            is_array: array_len.is_some(),
        }
    }
}

/// An input or an output of a program.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Variable {
    name: *const c_char,
    r#type: Type,
    /// The same in ESSL and SPIR-V. -1 for gl_VertexID and its kin.
    location: i32,
    component: u32,
    /// For dual-source blending.
    index: u32,
    per_patch: bool,
    /// Whether the array's elements are the vertices of a primitive or a patch.
    per_vertex: bool,
    /// Whether GL tells the application the location: that of an attribute or a colour, or one that is declared.
    has_public_location: bool,
}

impl Variable {
    pub fn new(own: &reflect::Variable, memory: &mut Memory) -> Self {
        Self {
            name: memory.text(&own.name),
            r#type: Type::new(own.ty, own.array_len),
            location: or_minus_one(own.location),
            component: own.component,
            index: own.index,
            per_patch: own.per_patch,
            per_vertex: own.per_vertex,
            has_public_location: own.has_public_location,
        }
    }
}

/// A value's place in a buffer, in bytes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MemoryLayout {
    offset: u32,
    array_stride: u32,
    matrix_stride: u32,
    row_major: bool,
}

impl From<reflect::MemoryLayout> for MemoryLayout {
    fn from(own: reflect::MemoryLayout) -> Self {
        let reflect::MemoryLayout { offset, array_stride, matrix_stride, row_major, .. } = own;
        Self { offset, array_stride, matrix_stride, row_major }
    }
}

/// A descriptor in Vulkan's set 0. Its slot, by which GL state names it for either target, is `binding + element`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    binding: u32,
    element: u32,
}

impl From<reflect::Descriptor> for Descriptor {
    fn from(own: reflect::Descriptor) -> Self {
        Self { binding: own.binding, element: own.element }
    }
}

/// Where a uniform's value lives.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum UniformKind {
    /// glUniform sets it. It is a plain uniform in ESSL, and part of one block in SPIR-V.
    Loose,
    BlockMember,
    /// A sampler or an image.
    Texture,
    Counter,
}

/// An active uniform. Structs and outer arrays are listed member by member, as in GL.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Uniform {
    name: *const c_char,
    /// What to ask the GLES driver for.
    essl_name: *const c_char,
    r#type: Type,
    /// -1 for block members, counters and fixed-function state.
    location: i32,
    stages: StageMask,
    kind: UniformKind,
    /// Its place in its block or its counter buffer. For a loose uniform, that is the block in SPIR-V.
    layout: MemoryLayout,
    /// A loose uniform's initializer, column by column with no padding, or NULL. Upload it after each link.
    initial_words: *const u32,
    initial_word_count: usize,
    /// An index into `uniform_blocks`, or -1.
    block: i32,
    /// An index into `counter_buffers`, or -1.
    counter_buffer: i32,
    /// A texture's first unit from `layout(binding)`, or -1.
    unit: i32,
    /// An image's declared format, such as GL_RGBA8, or 0.
    image_format: u32,
    /// Of a texture's first element.
    descriptor: Descriptor,
}

impl Uniform {
    pub fn new(own: &reflect::Uniform, memory: &mut Memory) -> Self {
        let name = memory.text(&own.name);
        let common = Self {
            name,
            essl_name: own.essl_name.as_ref().map_or(name, |name| memory.text(name)),
            r#type: Type::new(own.ty, own.array_len),
            location: or_minus_one(own.location),
            stages: stage_mask(own.stages),
            kind: UniformKind::Loose,
            layout: MemoryLayout::default(),
            initial_words: ptr::null(),
            initial_word_count: 0,
            block: -1,
            counter_buffer: -1,
            unit: -1,
            image_format: 0,
            descriptor: Descriptor::default(),
        };
        match own.storage {
            UniformStorage::Loose { layout, ref initial, .. } => {
                let words = initial.clone().unwrap_or_default();
                Self {
                    layout: layout.into(),
                    initial_word_count: words.len(),
                    initial_words: memory.list(words),
                    ..common
                }
            }
            UniformStorage::Block { block, layout, .. } => {
                Self { kind: UniformKind::BlockMember, layout: layout.into(), block: block.cast_signed(), ..common }
            }
            UniformStorage::Texture { unit, format, descriptor, .. } => Self {
                kind: UniformKind::Texture,
                unit: or_minus_one(unit),
                image_format: format.map_or(0, reflect::ImageFormat::gl_enum),
                descriptor: descriptor.into(),
                ..common
            },
            UniformStorage::Counter { buffer, offset, .. } => {
                let layout = MemoryLayout { offset, array_stride: own.array_len.map_or(0, |_| 4), ..common.layout };
                Self { kind: UniformKind::Counter, layout, counter_buffer: buffer.cast_signed(), ..common }
            }
            ref other => unreachable!("the C API lacks {other:?}"),
        }
    }
}

/// A uniform block or a storage block, or one element of an array of them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Block {
    name: *const c_char,
    /// What to ask the GLES driver for.
    essl_name: *const c_char,
    /// The GL binding point that it starts with.
    binding: u32,
    /// The least size of its buffer.
    bytes: u32,
    /// Indices into `uniforms` or `buffer_variables`.
    members: *const u32,
    member_count: usize,
    stages: StageMask,
    descriptor: Descriptor,
}

impl Block {
    pub fn new(own: &reflect::Block, memory: &mut Memory) -> Self {
        let name = memory.text(&own.name);
        Self {
            name,
            essl_name: own.essl_name.as_ref().map_or(name, |name| memory.text(name)),
            binding: own.binding,
            bytes: own.bytes,
            members: memory.list(own.members.clone()),
            member_count: own.members.len(),
            stages: stage_mask(own.stages),
            descriptor: own.descriptor.into(),
        }
    }
}

/// A member of a storage block.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BufferVariable {
    name: *const c_char,
    r#type: Type,
    /// An index into `storage_blocks`.
    block: u32,
    layout: MemoryLayout,
    top_level_array_size: u32,
    top_level_array_stride: u32,
    stages: StageMask,
}

impl BufferVariable {
    pub fn new(own: &reflect::BufferVariable, memory: &mut Memory) -> Self {
        Self {
            name: memory.text(&own.name),
            r#type: Type::new(own.ty, own.array_len),
            block: own.block,
            layout: own.layout.into(),
            top_level_array_size: own.top_level_len,
            top_level_array_stride: own.top_level_stride,
            stages: stage_mask(own.stages),
        }
    }
}

/// A buffer of atomic counters. In SPIR-V it is a storage buffer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CounterBuffer {
    binding: u32,
    /// The least size of the buffer.
    bytes: u32,
    /// Indices into `uniforms`.
    members: *const u32,
    member_count: usize,
    stages: StageMask,
    descriptor: Descriptor,
}

impl CounterBuffer {
    pub fn new(own: &reflect::CounterBuffer, memory: &mut Memory) -> Self {
        Self {
            binding: own.binding,
            bytes: own.bytes,
            members: memory.list(own.members.clone()),
            member_count: own.members.len(),
            stages: stage_mask(own.stages),
            descriptor: own.descriptor.into(),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Subroutine {
    stage: Stage,
    name: *const c_char,
    index: u32,
}

impl Subroutine {
    pub fn new(own: &reflect::Subroutine, memory: &mut Memory) -> Self {
        Self { stage: Stage::of(own.stage), name: memory.text(&own.name), index: own.index }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SubroutineUniform {
    stage: Stage,
    name: *const c_char,
    /// 1 if it is no array.
    array_size: u32,
    location: u32,
    /// The indices of the subroutines that it can choose.
    compatible: *const u32,
    compatible_count: usize,
    /// The loose `uint` to set to the chosen index, as an index into `uniforms`.
    selector: u32,
}

impl SubroutineUniform {
    pub fn new(own: &reflect::SubroutineUniform, memory: &mut Memory) -> Self {
        Self {
            stage: Stage::of(own.stage),
            name: memory.text(&own.name),
            array_size: own.array_len.unwrap_or(1),
            location: own.location,
            compatible: memory.list(own.compatible.clone()),
            compatible_count: own.compatible.len(),
            selector: own.selector,
        }
    }
}

/// One name in the list that transform feedback records.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Capture {
    name: *const c_char,
    /// 0 for gl_NextBuffer and gl_SkipComponentsN.
    gl_type: u32,
    /// The number of elements, or of skipped components.
    size: u32,
    buffer: u32,
    /// Bytes from the start of a vertex.
    offset: u32,
    stream: u32,
}

impl Capture {
    pub fn new(own: &reflect::Capture, memory: &mut Memory) -> Self {
        Self {
            name: memory.text(&own.name),
            gl_type: own.ty.map_or(0, reflect::DataType::gl_enum),
            size: own.len,
            buffer: own.buffer,
            offset: own.offset,
            stream: own.stream,
        }
    }
}

//! What a linked program holds, in the application's own names: the answers to GL's program queries.
//!
//! Lists are in GL's index order, so `uniforms[i]` is active uniform `i`. An array's name ends in `[0]`, as in GL.
//! Each `essl_name` is what to ask the GLES driver for, and each [`Descriptor`] is in Vulkan's descriptor set 0.

mod attributes;
mod image_format;
mod loose;
mod subroutines;
pub(crate) mod texel_format;
mod types;

use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

pub use image_format::ImageFormat;
pub use subroutines::{Subroutine, SubroutineUniform};
pub use types::{DataType, Dimension, ScalarKind, TextureShape};

use crate::Stages;

/// The interface of a linked program.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Reflection {
    /// The stages that the program has.
    pub stages: Stages,
    /// The active inputs of the first stage: vertex attributes, usually.
    pub inputs: Vec<Variable>,
    /// The active outputs of the last stage: fragment colours, usually.
    pub outputs: Vec<Variable>,
    /// The active uniforms, block members and fixed-function state included.
    pub uniforms: Vec<Uniform>,
    /// The locations that inactive uniforms declare. `glUniform*` ignores them without an error.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub inactive_locations: Vec<Range<u32>>,
    /// Bytes that the [`UniformStorage::Loose`] uniforms take in their Vulkan block.
    pub loose_uniform_bytes: u32,
    /// The active uniform blocks, one for each element of an array of blocks.
    pub uniform_blocks: Vec<Block>,
    /// The active shader storage blocks, one for each element of an array of blocks.
    pub storage_blocks: Vec<Block>,
    /// The members of the storage blocks.
    pub buffer_variables: Vec<BufferVariable>,
    /// The buffer binding points that active atomic counters use.
    pub counter_buffers: Vec<CounterBuffer>,
    /// The subroutines of every stage.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub subroutines: Vec<Subroutine>,
    /// The active subroutine uniforms of every stage. Each has one of the last [`uniforms`](Self::uniforms).
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub subroutine_uniforms: Vec<SubroutineUniform>,
    /// Its shaders came from SPIR-V. All names here are then made up, and GL reports none of them.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub is_from_spirv: bool,
    /// What transform feedback records, in order.
    pub captures: Vec<Capture>,
    /// Bytes from one vertex to the next in each transform feedback buffer.
    pub capture_strides: Vec<u32>,
    /// The vertex streams beside 0 that the geometry stage emits to, or that are recorded.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub other_streams: Vec<u32>,
    /// The tessellation control stage's `layout(vertices = N)`.
    pub patch_vertices: Option<u32>,
    /// The tessellation evaluation stage's layout.
    pub tessellation: Option<Tessellation>,
    /// The geometry stage's layout.
    pub geometry: Option<Geometry>,
    /// The compute stage's work group size.
    pub local_size: Option<[u32; 3]>,
    /// The built-ins that make GL state matter to the program.
    pub uses: Uses,
}

/// Which built-ins a program uses, of those that [`GlState`](crate::GlState) or a draw call bears on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Uses {
    /// It writes `gl_FragColor`.
    pub frag_color: bool,
    /// The last stage before rasterization writes `gl_ClipVertex`.
    pub clip_vertex: bool,
    /// That stage writes `gl_ClipDistance`.
    pub clip_distance: bool,
    /// That stage writes `gl_PointSize`.
    pub point_size: bool,
    /// That stage writes `gl_ViewportIndex`.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    pub viewport_index: bool,
    /// It passes `gl_FrontColor` or its kin between stages.
    pub legacy_colors: bool,
    /// It reads `gl_BaseVertex`, `gl_BaseInstance` or `gl_DrawID`.
    pub draw_parameters: bool,
    /// It reads `gl_PointCoord`.
    pub point_coord: bool,
    /// It reads `gl_FrontFacing`.
    pub front_facing: bool,
    /// Its fragment shader asks for `early_fragment_tests`.
    pub early_fragment_tests: bool,
    /// It calls `imageAtomicExchange` on a float image.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub float_image_exchange: bool,
    /// It calls `atomicCounterAdd` or its kin.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub counter_operations: bool,
    /// Between two of its stages before the rasterizer, a shader of GLSL 1.50 or later uses `gl_PerVertex` without
    /// declaring it again, which a separable program may not.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub undeclared_per_vertex: bool,
}

impl Reflection {
    /// `glGetUniformLocation`: takes `a`, `a[0]` and `a[2]` alike.
    pub fn uniform_location(&self, name: &str) -> Option<u32> {
        self.uniforms.iter().find_map(|uniform| {
            let element = element_named(&uniform.name, uniform.array_len, name)?;
            Some(uniform.location? + element)
        })
    }

    /// The uniform at a location, and which of its elements the location is.
    pub fn uniform_at(&self, location: u32) -> Option<(&Uniform, u32)> {
        self.uniforms.iter().find_map(|uniform| {
            let element = location.checked_sub(uniform.location?)?;
            (element < uniform.array_len.unwrap_or(1)).then_some((uniform, element))
        })
    }

    /// `glGetAttribLocation`.
    pub fn input_location(&self, name: &str) -> Option<u32> {
        variable_location(&self.inputs, name)
    }

    /// `glGetFragDataLocation`.
    pub fn output_location(&self, name: &str) -> Option<u32> {
        variable_location(&self.outputs, name)
    }
}

fn variable_location(variables: &[Variable], name: &str) -> Option<u32> {
    variables.iter().filter(|variable| variable.has_public_location).find_map(|variable| {
        let element = element_named(&variable.name, variable.array_len, name)?;
        Some(variable.location? + if variable.per_vertex { 0 } else { element * variable.ty.columns() })
    })
}

/// The element of a reflected resource that an application's `query` names.
fn element_named(resource: &str, array_len: Option<u32>, query: &str) -> Option<u32> {
    let Some(len) = array_len else {
        return (resource == query).then_some(0);
    };
    let subscript = query.strip_prefix(resource.strip_suffix("[0]")?)?;
    if subscript.is_empty() {
        return Some(0);
    }
    let digits = subscript.strip_prefix('[')?.strip_suffix(']')?;
    let element: u32 = digits.parse().ok()?;
    // GL refuses `a[01]` and `a[+1]`.
    (element < len && element.to_string() == digits).then_some(element)
}

/// An input or output of the program.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Variable {
    /// The application's name.
    pub name: String,
    /// The type, or the elements' type.
    pub ty: DataType,
    /// The number of elements, if it is an array.
    pub array_len: Option<u32>,
    /// The first location, the same in ESSL and SPIR-V. `gl_Vertex`, `gl_FragColor` and their kin have one;
    /// `gl_VertexID` and its kin have none.
    pub location: Option<u32>,
    /// The first component within the location.
    pub component: u32,
    /// A fragment output's index for dual-source blending.
    pub index: u32,
    /// Whether it is a tessellation `patch` variable.
    pub per_patch: bool,
    /// Whether the array's elements are the vertices of a primitive or a patch. Of any other per-vertex variable, one
    /// vertex is listed.
    pub per_vertex: bool,
    /// Whether GL tells the application the location: that of an attribute or a colour, or one that is declared.
    pub has_public_location: bool,
}

/// An active uniform. Structs and outer arrays are listed member by member, as in GL.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Uniform {
    /// The application's name. Fixed-function state starts with `gl_`. The driver also sets
    /// `gl_FramebufferHeight`, a `float`, for a shader that asks for `origin_upper_left`.
    pub name: String,
    /// The name in ESSL, where that differs.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub essl_name: Option<String>,
    /// The type, or the elements' type.
    pub ty: DataType,
    /// The number of elements, if it is an array.
    pub array_len: Option<u32>,
    /// The location of the first element; the others follow. Block members, counters and `gl_` state have none.
    pub location: Option<u32>,
    /// The stages that use it. One that has an initializer stays active with none, and is then in no translation.
    pub stages: Stages,
    /// Where its value lives.
    pub storage: UniformStorage,
}

/// Where a uniform's value lives.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(tag = "kind", rename_all = "snake_case"))]
#[non_exhaustive]
pub enum UniformStorage {
    /// Set by `glUniform*`: a plain uniform in ESSL, and part of one block in SPIR-V.
    #[non_exhaustive]
    Loose {
        /// Its place in the SPIR-V block, where a `bool` is a 32-bit 0 or 1. A uniform of 64-bit numbers is
        /// [vectors of words](DataType::in_words) in both targets, and here those lie 16 bytes apart.
        layout: MemoryLayout,
        /// The initializer's 32-bit words, column by column with no padding. The translated code does not
        /// hold it: upload it after each link.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        initial: Option<Vec<u32>>,
    },
    /// A member of a uniform block.
    #[non_exhaustive]
    Block {
        /// An index into [`Reflection::uniform_blocks`].
        block: u32,
        /// Its place in the block.
        layout: MemoryLayout,
    },
    /// A sampler or an image.
    #[non_exhaustive]
    Texture {
        /// The first element's unit from `layout(binding = N)`; the others follow. With none, all start at unit 0.
        unit: Option<u32>,
        /// An image's declared format.
        format: Option<ImageFormat>,
        /// The first element's descriptor.
        descriptor: Descriptor,
    },
    /// An atomic counter. Elements are four bytes apart.
    #[non_exhaustive]
    Counter {
        /// An index into [`Reflection::counter_buffers`].
        buffer: u32,
        /// Bytes from the start of the buffer.
        offset: u32,
    },
}

/// A value's place in a buffer, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MemoryLayout {
    /// From the start of the block.
    pub offset: u32,
    /// Between elements; 0 if it is no array.
    pub array_stride: u32,
    /// Between columns, or rows if `row_major`; 0 if it is no matrix.
    pub matrix_stride: u32,
    /// Whether a matrix is stored row by row.
    pub row_major: bool,
}

/// A descriptor in Vulkan's set 0.
///
/// Binding 0 is kept for the loose uniforms. An array of `n` descriptors, however many dimensions it had in GLSL,
/// is one binding, and leaves the next `n - 1` binding numbers unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Descriptor {
    /// The binding number.
    pub binding: u32,
    /// The element within the binding.
    pub element: u32,
}

/// A uniform block or a shader storage block.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Block {
    /// The block's name, with subscripts if it is an element of an array.
    pub name: String,
    /// The name in ESSL, where that differs.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub essl_name: Option<String>,
    /// The GL binding point that it starts with.
    pub binding: u32,
    /// The least size of its buffer, counting one element of an unsized array.
    pub bytes: u32,
    /// Indices into [`Reflection::uniforms`] or [`Reflection::buffer_variables`].
    pub members: Vec<u32>,
    /// The stages that use it.
    pub stages: Stages,
    /// Its descriptor.
    pub descriptor: Descriptor,
}

/// A member of a shader storage block.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct BufferVariable {
    /// The application's name.
    pub name: String,
    /// The type, or the elements' type.
    pub ty: DataType,
    /// The number of elements, if it is an array; 0 if the buffer's size decides.
    pub array_len: Option<u32>,
    /// An index into [`Reflection::storage_blocks`].
    pub block: u32,
    /// Its place in the block.
    pub layout: MemoryLayout,
    /// `GL_TOP_LEVEL_ARRAY_SIZE`
    pub top_level_len: u32,
    /// `GL_TOP_LEVEL_ARRAY_STRIDE`
    pub top_level_stride: u32,
    /// The stages that use its block.
    pub stages: Stages,
}

/// An atomic counter buffer. In SPIR-V it is a storage buffer.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CounterBuffer {
    /// The GL binding point.
    pub binding: u32,
    /// The least size of the buffer.
    pub bytes: u32,
    /// Indices into [`Reflection::uniforms`].
    pub members: Vec<u32>,
    /// The stages that use it.
    pub stages: Stages,
    /// Its descriptor.
    pub descriptor: Descriptor,
}

/// One name in the list that transform feedback records.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Capture {
    /// The name as the application gave it.
    pub name: String,
    /// The type, or the elements' type; none for `gl_NextBuffer` and `gl_SkipComponentsN`.
    pub ty: Option<DataType>,
    /// The number of elements, or of skipped components.
    pub len: u32,
    /// The buffer that receives it.
    pub buffer: u32,
    /// Bytes from the start of a vertex.
    pub offset: u32,
    /// The vertex stream that its buffer records.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "is_default"))]
    pub stream: u32,
}

impl Capture {
    /// What it takes of a vertex.
    pub fn bytes(&self) -> u32 {
        4 * self.len * self.ty.map_or(1, |ty| ty.words())
    }
}

#[cfg(feature = "serde")]
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A kind of primitive that a stage takes or makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are GLSL's layout qualifiers")]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    LineStrip,
    Triangles,
    TrianglesAdjacency,
    TriangleStrip,
    Quads,
    Isolines,
}

/// How the tessellator divides an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are GLSL's layout qualifiers")]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

/// The layout of a tessellation evaluation stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Tessellation {
    /// Triangles, quads or isolines.
    pub primitive: Primitive,
    /// How edges are divided.
    pub spacing: Spacing,
    /// `cw` rather than `ccw`. SPIR-V says the same, so use Vulkan's lower-left domain origin.
    pub clockwise: bool,
    /// `point_mode`
    pub point_mode: bool,
}

/// The layout of a geometry stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Geometry {
    /// The primitive that it takes.
    pub input: Primitive,
    /// The primitive that it makes.
    pub output: Primitive,
    /// The most vertices that one invocation emits.
    pub max_vertices: u32,
    /// Invocations for each primitive.
    pub invocations: u32,
}

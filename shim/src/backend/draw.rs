//! Draws and dispatches.

use super::{
    ATTRIBUTES, BoundImage, BufferId, BufferSlice, CaptureId, IndexType, Outcome, ProgramId, RenderState,
    SampledTexture, Targets, Vector, VertexInput,
};
use crate::gl::{self, gl_enums};

/// The buffers that one capture can fill, the least that any device has.
pub const CAPTURE_BUFFERS: usize = 4;

pub trait Commands {
    /// `dirty` has a bit for each part of the state that may differ from the last draw's or dispatch's.
    fn draw(&mut self, state: &DrawState, dirty: Dirty, draws: Draws) -> Outcome;

    /// It needs `COMPUTE`.
    fn dispatch(&mut self, program: ProgramId, bindings: &Bindings, dirty: Dirty, groups: Groups);

    /// Orders earlier stores of shaders before later uses by these routes; if `by_region`, only at the same pixel.
    fn barrier(&mut self, routes: Barriers, by_region: bool);

    /// Draws that name the capture append to its buffers, until it is destroyed. They all have this program, and give
    /// points, lines or triangles as `topology` says.
    fn begin_capture(
        &mut self,
        program: ProgramId,
        topology: Topology,
        buffers: &[Option<BufferSlice>; CAPTURE_BUFFERS],
    ) -> Outcome<CaptureId>;

    /// A new buffer whose first word is the bytes that a capture has recorded, and the bytes of one vertex. With
    /// `COUNTS_CAPTURES`, there is one whenever a query of the written primitives would have to wait for the GPU.
    fn captured_bytes(&mut self, capture: CaptureId) -> Option<(BufferId, u32)>;
}

gl_enums! {
    /// A back end is given no quads and no polygons.
    Topology {
        Points = POINTS,
        Lines = LINES,
        LineLoop = LINE_LOOP,
        LineStrip = LINE_STRIP,
        Triangles = TRIANGLES,
        TriangleStrip = TRIANGLE_STRIP,
        TriangleFan = TRIANGLE_FAN,
        Quads = QUADS,
        QuadStrip = QUAD_STRIP,
        Polygon = POLYGON,
        LinesAdjacency = LINES_ADJACENCY,
        LineStripAdjacency = LINE_STRIP_ADJACENCY,
        TrianglesAdjacency = TRIANGLES_ADJACENCY,
        TriangleStripAdjacency = TRIANGLE_STRIP_ADJACENCY,
        Patches = PATCHES,
    }
}

impl Topology {
    pub fn makes_lines(self) -> bool {
        matches!(self, Self::Lines | Self::LineLoop | Self::LineStrip)
    }

    pub fn makes_polygons(self) -> bool {
        matches!(self, Self::Triangles | Self::TriangleStrip | Self::TriangleFan) || self.is_quad_or_polygon()
    }

    pub fn is_quad_or_polygon(self) -> bool {
        matches!(self, Self::Quads | Self::QuadStrip | Self::Polygon)
    }
}

bitflags::bitflags! {
    /// The parts of the state that have changed. Commands set these, emulation reads and widens them, and the back
    /// end gets the result.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Dirty: u16 {
        const PROGRAM = 1;
        const TARGETS = 1 << 1;
        const VIEWPORT = 1 << 2;
        const RASTER = 1 << 3;
        const DEPTH_STENCIL = 1 << 4;
        const BLENDING = 1 << 5;
        const VERTICES = 1 << 6;
        const CONSTANTS = 1 << 7;
        const TEXTURES = 1 << 8;
        const IMAGES = 1 << 9;
        const BUFFERS = 1 << 10;
        /// State that only chooses a program's variant. No back end looks at this or the next.
        const VARIANT = 1 << 11;
        /// State that only gives a uniform its value.
        const UNIFORMS = 1 << 12;
        /// Another context may have changed the objects that this one uses.
        const SHARED = 1 << 13;

        /// All of a context's own state.
        const OWN = (1 << 13) - 1;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Barriers: u32 {
        const VERTICES = gl::VERTEX_ATTRIB_ARRAY_BARRIER_BIT;
        const INDICES = gl::ELEMENT_ARRAY_BARRIER_BIT;
        const UNIFORMS = gl::UNIFORM_BARRIER_BIT;
        const SAMPLING = gl::TEXTURE_FETCH_BARRIER_BIT;
        const IMAGES = gl::SHADER_IMAGE_ACCESS_BARRIER_BIT;
        const COMMANDS = gl::COMMAND_BARRIER_BIT;
        const PIXEL_BUFFERS = gl::PIXEL_BUFFER_BARRIER_BIT;
        const TEXTURE_COPIES = gl::TEXTURE_UPDATE_BARRIER_BIT;
        const BUFFER_COPIES = gl::BUFFER_UPDATE_BARRIER_BIT;
        const TARGETS = gl::FRAMEBUFFER_BARRIER_BIT;
        const CAPTURES = gl::TRANSFORM_FEEDBACK_BARRIER_BIT;
        const COUNTERS = gl::ATOMIC_COUNTER_BARRIER_BIT;
        const STORAGE = gl::SHADER_STORAGE_BARRIER_BIT;
        const MAPS = gl::CLIENT_MAPPED_BUFFER_BARRIER_BIT;
        const QUERY_BUFFERS = gl::QUERY_BUFFER_BARRIER_BIT;
    }
}

/// What a program reads and writes, each in the program's own order.
#[derive(Clone, Default)]
pub struct Bindings {
    /// As [`texture_slots`](super::texture_slots) lists the samplers, and then a copy for each of the program's
    /// [`destinations`](super::ProgramInfo::destinations).
    pub textures: Vec<SampledTexture>,
    /// One for each of the program's [`sampled_storage`](super::ProgramInfo::sampled_storage).
    pub storage_textures: Vec<SampledTexture>,
    /// As it lists the images.
    pub images: Vec<Option<BoundImage>>,
    /// As the reflection lists them.
    pub uniform_buffers: Vec<Option<BufferSlice>>,
    /// The [`bound_storage_blocks`](super::bound_storage_blocks), then the block that emulation may add, then the
    /// images that are storage buffers, and last the records that a draw replays, unless it samples them.
    pub storage_buffers: Vec<Option<BufferSlice>>,
    /// By binding point.
    pub counter_buffers: Vec<Option<BufferSlice>>,
}

#[derive(Clone, Copy)]
pub struct DrawState<'a> {
    pub program: ProgramId,
    pub bindings: &'a Bindings,
    pub targets: &'a Targets,
    pub render: &'a RenderState,
    pub vertices: &'a VertexInput,
    /// By location.
    pub constants: &'a [Vector; ATTRIBUTES],
    /// These last three have no dirty bit.
    pub topology: Topology,
    pub indices: Option<Indices>,
    pub capture: Option<CaptureId>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Indices {
    pub buffer: BufferId,
    pub ty: IndexType,
    /// Whether the type's greatest value ends a strip.
    pub restarts: bool,
}

#[derive(Clone, Copy)]
pub enum Draws<'a> {
    Direct(&'a [Draw]),
    /// It needs `INDIRECT`, and `BASE_INSTANCE` unless every command's is zero.
    Indirect(IndirectCommands),
}

#[derive(Clone, Copy)]
pub struct Draw {
    /// The first vertex, or the offset in bytes of the first index.
    pub start: usize,
    pub count: u32,
    pub instances: u32,
    /// Either base needs its ability, unless it is zero.
    pub base_vertex: i32,
    pub base_instance: u32,
}

impl Draw {
    pub fn once(start: usize, count: u32) -> Self {
        Self { start, count, instances: 1, base_vertex: 0, base_instance: 0 }
    }

    /// What an indirect command asks for.
    pub fn from_command(command: &[u8], indices: Option<IndexType>) -> Self {
        let word = |index: usize| u32::from_ne_bytes(command.as_chunks().0[index]);
        let (start, base_vertex, base_instance) = match indices {
            None => (word(2) as usize, 0, word(3)),
            Some(ty) => (word(2) as usize * ty.bytes(), word(3).cast_signed(), word(4)),
        };
        // GL's own arguments are signed, and a driver takes a larger count for a negative one.
        let [count, instances] = [word(0), word(1)].map(|count| if count > i32::MAX as u32 { 0 } else { count });
        Self { start, count, instances, base_vertex, base_instance }
    }
}

#[derive(Clone, Copy)]
pub struct IndirectCommands {
    pub buffer: BufferId,
    pub offset: usize,
    pub stride: usize,
    pub count: usize,
    /// Where a word is that may say that there are fewer. It needs `INDIRECT_COUNT`.
    pub counted_by: Option<(BufferId, usize)>,
}

#[derive(Clone, Copy)]
pub enum Groups {
    Direct([u32; 3]),
    /// Three words at this offset.
    Indirect(BufferId, usize),
}

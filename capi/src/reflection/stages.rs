//! The layouts of a program's stages, and the built-ins that they use.

use glslate::reflect;

use crate::arguments::{Choice, choice};

#[repr(C)]
#[derive(Clone, Copy)]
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
choice!(Primitive as reflect::Primitive: Points, Lines, LinesAdjacency, LineStrip, Triangles, TrianglesAdjacency,
    TriangleStrip, Quads, Isolines);

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}
choice!(Spacing as reflect::Spacing: Equal, FractionalEven, FractionalOdd);

/// The layout of a tessellation evaluation stage.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Tessellation {
    primitive: Primitive,
    spacing: Spacing,
    clockwise: bool,
    point_mode: bool,
}

impl Tessellation {
    pub fn new(own: reflect::Tessellation) -> Self {
        let reflect::Tessellation { primitive, spacing, clockwise, point_mode, .. } = own;
        Self { primitive: Primitive::of(primitive), spacing: Spacing::of(spacing), clockwise, point_mode }
    }
}

/// The layout of a geometry stage.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Geometry {
    input: Primitive,
    output: Primitive,
    max_vertices: u32,
    invocations: u32,
}

impl Geometry {
    pub fn new(own: reflect::Geometry) -> Self {
        let reflect::Geometry { input, output, max_vertices, invocations, .. } = own;
        Self { input: Primitive::of(input), output: Primitive::of(output), max_vertices, invocations }
    }
}

/// Which built-ins a program uses, of those that make GL state matter to it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Uses {
    frag_color: bool,
    /// This and the next three are about what the last stage before the rasterizer writes.
    clip_vertex: bool,
    clip_distance: bool,
    point_size: bool,
    viewport_index: bool,
    /// It passes gl_FrontColor or its kin between stages.
    legacy_colors: bool,
    /// It reads gl_BaseVertex, gl_BaseInstance or gl_DrawID.
    draw_parameters: bool,
    point_coord: bool,
    front_facing: bool,
    early_fragment_tests: bool,
    /// It calls imageAtomicExchange on a float image.
    float_image_exchange: bool,
    /// It calls atomicCounterAdd or its kin.
    counter_operations: bool,
    /// It uses gl_PerVertex between two stages without declaring it again, which a separable program may not.
    undeclared_per_vertex: bool,
}

impl Uses {
    pub fn new(own: reflect::Uses) -> Self {
        Self {
            frag_color: own.frag_color,
            clip_vertex: own.clip_vertex,
            clip_distance: own.clip_distance,
            point_size: own.point_size,
            viewport_index: own.viewport_index,
            legacy_colors: own.legacy_colors,
            draw_parameters: own.draw_parameters,
            point_coord: own.point_coord,
            front_facing: own.front_facing,
            early_fragment_tests: own.early_fragment_tests,
            float_image_exchange: own.float_image_exchange,
            counter_operations: own.counter_operations,
            undeclared_per_vertex: own.undeclared_per_vertex,
        }
    }
}

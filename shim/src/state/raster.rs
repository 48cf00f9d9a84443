//! The state of the fixed stages, beside their switches.

use glslate::emulation::{Blend, BlendEquation, BlendFactor, LogicOp};

use super::viewports::ByViewport;
use crate::backend::{
    ClipControl, ColorMask, Compare, Coverage, Faces, MAX_COLORS, PolygonMode, PolygonOffset, Rectangle, Stencil, caps,
};
use crate::gl::{self, types::*};

/// The targets of `glHint`. None changes anything here.
pub const HINTS: [GLenum; 8] = [
    gl::FRAGMENT_SHADER_DERIVATIVE_HINT,
    gl::GENERATE_MIPMAP_HINT,
    gl::LINE_SMOOTH_HINT,
    gl::POLYGON_SMOOTH_HINT,
    gl::POINT_SMOOTH_HINT,
    gl::TEXTURE_COMPRESSION_HINT,
    gl::PERSPECTIVE_CORRECTION_HINT,
    gl::FOG_HINT,
];

/// From the vertices to the samples that they cover.
#[derive(Clone)]
pub struct Raster {
    pub patch_vertices: u32,
    /// The tessellation levels of a program with no control shader.
    pub outer_levels: [f32; 4],
    pub inner_levels: [f32; 2],
    pub restart_index: u32,
    pub first_vertex_provokes: bool,
    pub clip_control: ClipControl,
    /// Of the first viewport, and then of each.
    pub viewport: Rectangle,
    pub depth_range: [f64; 2],
    pub viewports: ByViewport<[f32; 4]>,
    pub depth_ranges: ByViewport<[f64; 2]>,
    pub culled: Faces,
    pub front_is_clockwise: bool,
    /// For front and back faces.
    pub polygon_mode: [PolygonMode; 2],
    pub polygon_offset: PolygonOffset,
    pub line_width: f32,
    pub points: Points,
    pub coverage: Coverage,
    pub sample_mask: u32,
    pub sample_shading: f32,
    /// The values of [`HINTS`].
    pub hints: [GLenum; HINTS.len()],
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            patch_vertices: 3,
            outer_levels: [1.0; 4],
            inner_levels: [1.0; 2],
            restart_index: 0,
            first_vertex_provokes: false,
            clip_control: ClipControl::default(),
            viewport: [0; 4],
            depth_range: [0.0, 1.0],
            viewports: ByViewport::default(),
            depth_ranges: ByViewport::default(),
            culled: Faces::Back,
            front_is_clockwise: false,
            polygon_mode: [PolygonMode::Fill; 2],
            polygon_offset: PolygonOffset::default(),
            line_width: 1.0,
            points: Points {
                size: 1.0,
                least_size: 0.0,
                greatest_size: caps().limits.point_size,
                fade_threshold: 1.0,
                attenuation: [1.0, 0.0, 0.0],
                origin_is_lower_left: false,
            },
            coverage: Coverage { share: 1.0, is_inverted: false },
            sample_mask: !0,
            sample_shading: 0.0,
            hints: [gl::DONT_CARE; _],
        }
    }
}

#[derive(Clone)]
pub struct Points {
    pub size: f32,
    pub least_size: f32,
    pub greatest_size: f32,
    pub fade_threshold: f32,
    pub attenuation: [f32; 3],
    /// `GL_POINT_SPRITE_COORD_ORIGIN`
    pub origin_is_lower_left: bool,
}

impl Points {
    pub fn clamped_size(&self) -> f32 {
        self.size.max(self.least_size).min(self.greatest_size)
    }
}

/// The blending that leaves a fragment as it is.
pub const REPLACE: Blend =
    Blend { source: [BlendFactor::One; 2], destination: [BlendFactor::Zero; 2], equations: [BlendEquation::Add; 2] };

/// What happens to a fragment after its shader.
#[derive(Clone)]
pub struct Fragments {
    /// Of the first viewport, and then of each.
    pub scissor: Rectangle,
    pub scissors: ByViewport<Rectangle>,
    pub scissor_tests: ByViewport<bool>,
    /// For front and back faces.
    pub stencil: [Stencil; 2],
    pub depth_compare: Compare,
    pub writes_depth: bool,
    /// These three are by draw buffer.
    pub blends: [bool; MAX_COLORS],
    pub blending: [Blend; MAX_COLORS],
    pub masks: [ColorMask; MAX_COLORS],
    pub blend_color: [f32; 4],
    pub logic_op: LogicOp,
}

impl Default for Fragments {
    fn default() -> Self {
        Self {
            scissor: [0; 4],
            scissors: ByViewport::default(),
            scissor_tests: ByViewport::default(),
            stencil: Default::default(),
            depth_compare: Compare::Less,
            writes_depth: true,
            blends: [false; _],
            blending: [REPLACE; _],
            masks: Default::default(),
            blend_color: [0.0; 4],
            logic_op: LogicOp::Copy,
        }
    }
}

/// What `glClear` writes.
#[derive(Clone)]
pub struct Clears {
    pub color: [f32; 4],
    /// For integer buffers, once it is set.
    pub integers: Option<[u32; 4]>,
    pub depth: f64,
    pub stencil: i32,
}

impl Default for Clears {
    fn default() -> Self {
        Self { color: [0.0; 4], integers: None, depth: 1.0, stencil: 0 }
    }
}

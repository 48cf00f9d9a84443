//! The fixed stages of a draw.

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::emulation::{Blend, LogicOp};

use super::{MAX_COLORS, Rectangle};
use crate::gl::gl_enums;

gl_enums! {
    Compare {
        Never = NEVER,
        Less = LESS,
        Equal = EQUAL,
        LessOrEqual = LEQUAL,
        Greater = GREATER,
        NotEqual = NOTEQUAL,
        GreaterOrEqual = GEQUAL,
        Always = ALWAYS,
    }

    StencilOp {
        Keep = KEEP,
        Zero = ZERO,
        Replace = REPLACE,
        Increment = INCR,
        IncrementAndWrap = INCR_WRAP,
        Decrement = DECR,
        DecrementAndWrap = DECR_WRAP,
        Invert = INVERT,
    }

    Faces {
        Front = FRONT,
        Back = BACK,
        Both = FRONT_AND_BACK,
    }

    PolygonMode {
        Fill = FILL,
        Line = LINE,
        Point = POINT,
    }
}

impl Faces {
    /// In a pair of the front's and the back's.
    pub fn indices(self) -> std::ops::Range<usize> {
        match self {
            Self::Front => 0..1,
            Self::Back => 1..2,
            Self::Both => 0..2,
        }
    }
}

/// Each part has a bit in [`Dirty`](super::Dirty). The default lets every fragment through unchanged.
#[derive(Clone, Copy, Default)]
pub struct RenderState {
    pub viewport: Viewport,
    pub raster: Raster,
    pub depth_stencil: DepthStencil,
    pub blending: Blending,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Viewport {
    pub area: Rectangle,
    pub depth_range: [f32; 2],
    pub scissor: Option<Rectangle>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { area: [0; 4], depth_range: [0.0, 1.0], scissor: None }
    }
}

/// What needs an ability stays at its default on a device without it.
#[derive(Clone, Copy, PartialEq)]
pub struct Raster {
    pub patch_vertices: u32,
    pub clip_control: ClipControl,
    /// A bit for each that clips.
    pub clip_distances: u8,
    pub clamps_depth: bool,
    pub discards: bool,
    pub culls: Option<Faces>,
    pub front_is_clockwise: bool,
    pub polygon_mode: PolygonMode,
    pub polygon_offset: Option<PolygonOffset>,
    pub line_width: f32,
    pub alpha_to_coverage: bool,
    pub coverage: Option<Coverage>,
    pub sample_mask: Option<u32>,
    /// The least share of a pixel's samples that are shaded one by one.
    pub sample_shading: Option<f32>,
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            patch_vertices: 3,
            clip_control: ClipControl::default(),
            clip_distances: 0,
            clamps_depth: false,
            discards: false,
            culls: None,
            front_is_clockwise: false,
            polygon_mode: PolygonMode::Fill,
            polygon_offset: None,
            line_width: 1.0,
            alpha_to_coverage: false,
            coverage: None,
            sample_mask: None,
            sample_shading: None,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct ClipControl {
    pub upper_left_origin: bool,
    pub depth_zero_to_one: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct PolygonOffset {
    pub factor: f32,
    pub units: f32,
    pub clamp: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Coverage {
    pub share: f32,
    pub is_inverted: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct DepthStencil {
    pub depth_test: Option<Compare>,
    /// Only under a test.
    pub writes_depth: bool,
    /// For front faces and back faces.
    pub stencil: Option<[Stencil; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Stencil {
    pub compare: Compare,
    pub reference: i32,
    pub compare_mask: u32,
    pub write_mask: u32,
    /// When the stencil test fails, when the depth test does, and when both pass.
    pub operations: [StencilOp; 3],
}

impl Default for Stencil {
    fn default() -> Self {
        Self {
            compare: Compare::Always,
            reference: 0,
            compare_mask: !0,
            write_mask: !0,
            operations: [StencilOp::Keep; 3],
        }
    }
}

/// Which channels are written.
#[derive(Clone, Copy, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct ColorMask(pub [bool; 4]);

impl Default for ColorMask {
    fn default() -> Self {
        Self([true; 4])
    }
}

/// Without `DRAW_BUFFERS_INDEXED`, the first draw buffer's holds for all.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Blending {
    pub buffers: [Option<Blend>; MAX_COLORS],
    pub masks: [ColorMask; MAX_COLORS],
    pub color: [f32; 4],
    /// It takes the place of blending, in all buffers but floats and those being encoded. It needs `LOGIC_OP`.
    pub logic_op: Option<LogicOp>,
    pub dithers: bool,
    pub encodes_srgb: bool,
}

//! All that a pipeline depends on, beside its program. State that has no effect is left at its default, so that it makes
//! no second pipeline.

use borsh::{BorshDeserialize, BorshSerialize};
use glslate::emulation::{Blend, LogicOp};

use super::programs::Facts;
use super::render_passes::{DEPTH_STENCIL, Shape};
use super::vertices::VertexLayout;
use crate::backend::{
    Blending, ColorMask, Compare, DepthStencil, Faces, FloatBits, MAX_COLORS, PolygonMode, Raster, StencilOp, Targets,
    Topology,
};

#[derive(Clone, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct PipelineKey {
    pub shape: Shape,
    pub assembly: Assembly,
    pub vertices: VertexLayout,
    pub raster: RasterKey,
    pub depth_stencil: DepthStencilKey,
    pub blending: BlendingKey,
}

/// How the device makes primitives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Assembly {
    pub topology: Topology,
    pub restarts: bool,
    /// As GL sees the draw, which decides `gl_BaseVertex`.
    pub is_indexed: bool,
    pub discards: bool,
}

impl Default for Assembly {
    fn default() -> Self {
        Self { topology: Topology::Triangles, restarts: false, is_indexed: false, discards: false }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct RasterKey {
    pub patch_vertices: u8,
    pub clamps_depth: bool,
    pub culls: Option<Faces>,
    pub front_is_clockwise: bool,
    /// None fills.
    pub polygon_mode: Option<PolygonMode>,
    pub is_offset: bool,
    pub alpha_to_coverage: bool,
    /// A bit for each sample that is never covered.
    pub lost_samples: u32,
    pub sample_shading: Option<FloatBits>,
}

impl RasterKey {
    pub fn new(raster: &Raster, shape: &Shape, facts: &Facts) -> Self {
        let mut key = Self {
            patch_vertices: if facts.reshapes { raster.patch_vertices as u8 } else { 0 },
            clamps_depth: raster.clamps_depth,
            culls: raster.culls,
            front_is_clockwise: raster.front_is_clockwise,
            polygon_mode: Some(raster.polygon_mode).filter(|&mode| mode != PolygonMode::Fill),
            is_offset: raster.polygon_offset.is_some(),
            ..Self::default()
        };
        if facts.widens_lines {
            key = Self { patch_vertices: key.patch_vertices, clamps_depth: key.clamps_depth, ..Self::default() };
        }
        let samples = shape.samples.as_raw();
        if samples > 1 {
            let covered = raster.coverage.map_or(!0, |coverage| {
                let share = (1u32 << (coverage.share * samples as f32).round() as u32) - 1;
                if coverage.is_inverted { !share } else { share }
            });
            key.lost_samples = !(covered & raster.sample_mask.unwrap_or(!0)) & ((1 << samples) - 1);
            key.alpha_to_coverage = raster.alpha_to_coverage && facts.outputs & 1 != 0;
            key.sample_shading = raster.sample_shading.map(FloatBits::new);
        }
        key
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct DepthStencilKey {
    pub depth_test: Option<Compare>,
    pub writes_depth: bool,
    /// For front faces and back faces.
    pub stencil: Option<[(Compare, [StencilOp; 3]); 2]>,
}

impl DepthStencilKey {
    /// An image may have an aspect that the targets leave out.
    pub fn new(state: &DepthStencil, shape: &Shape, targets: &Targets) -> Self {
        let depth_test = state.depth_test.filter(|_| shape.has(DEPTH_STENCIL) && targets.depth.is_some());
        let stencil = state.stencil.filter(|_| shape.has(DEPTH_STENCIL) && targets.stencil.is_some());
        Self {
            depth_test,
            writes_depth: state.writes_depth && depth_test.is_some(),
            stencil: stencil.map(|faces| faces.map(|face| (face.compare, face.operations))),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct BlendingKey {
    /// None for a draw buffer that is not written.
    pub buffers: [Option<(ColorMask, Option<Blend>)>; MAX_COLORS],
    pub logic_op: Option<LogicOp>,
}

impl BlendingKey {
    /// Vulkan would put undefined values in a buffer that the shader has no output for, where desktop GL leaves it alone.
    pub fn new(blending: &Blending, shape: &Shape, facts: &Facts) -> Self {
        let is_written = |place: usize| shape.has(place) && facts.outputs >> place & 1 != 0;
        let buffers =
            std::array::from_fn(|place| is_written(place).then(|| (blending.masks[place], blending.buffers[place])));
        Self { buffers, logic_op: blending.logic_op }
    }
}

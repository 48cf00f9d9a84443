//! The fixed stages, as the device has to set them.

use glslate::emulation::{Emulation, Smoothing, Viewports};

use crate::backend::{Abilities, ClipControl, DepthStencil, Dirty, PolygonMode, Raster, RenderState, Viewport, caps};
use crate::state::{State, Switches};

/// All but the blending. `emulation` is what the variant does itself.
#[inline]
pub fn update(render: &mut RenderState, state: &State, emulation: &Emulation, dirty: Dirty) {
    let fragments = &state.fragments;
    if dirty.contains(Dirty::VIEWPORT) {
        render.viewport = Viewport {
            area: state.raster.viewport,
            depth_range: state.raster.depth_range.map(|depth| depth as f32),
            scissor: state.is_on(Switches::SCISSOR_TEST).then_some(fragments.scissor),
        };
    }
    if dirty.contains(Dirty::DEPTH_STENCIL) {
        render.depth_stencil = DepthStencil {
            depth_test: state.is_on(Switches::DEPTH_TEST).then_some(fragments.depth_compare),
            writes_depth: fragments.writes_depth,
            stencil: state.is_on(Switches::STENCIL_TEST).then_some(fragments.stencil),
        };
    }
    if dirty.contains(Dirty::RASTER) {
        render.raster = raster(state, emulation);
    }
}

/// For a shader that places each primitive in its own viewport.
pub fn for_all_viewports(state: &State, viewports: Viewports, [width, height]: [i32; 2]) -> Viewport {
    let depth_range = if viewports == Viewports::OwnDepthRanges { [0.0, 1.0] } else { state.viewport(0).depth_range };
    Viewport { area: [0, 0, width, height], depth_range, scissor: None }
}

fn raster(state: &State, emulation: &Emulation) -> Raster {
    let (raster, caps) = (&state.raster, caps());
    let controls_clipping = caps.has(Abilities::CLIP_CONTROL);
    // A shader that negates y also reverses the winding, which GL's origin does not.
    let is_mirrored = raster.clip_control.upper_left_origin && !controls_clipping;
    // A device measures a width along an axis, and a smooth line fades out over half a pixel on each side.
    let smooth_width = || ((raster.line_width + 1.0) * std::f32::consts::SQRT_2).ceil();
    let polygon_mode = if caps.has(Abilities::POLYGON_MODE) { raster.polygon_mode[0] } else { PolygonMode::Fill };
    let is_offset = polygon_mode == PolygonMode::Fill && state.is_on(Switches::POLYGON_OFFSET_FILL);
    Raster {
        patch_vertices: raster.patch_vertices,
        clip_control: if controls_clipping { raster.clip_control } else { ClipControl::default() },
        clip_distances: if caps.has(Abilities::CLIP_DISTANCE) { state.switches.clip_distances() } else { 0 },
        clamps_depth: state.is_on(Switches::DEPTH_CLAMP) && caps.has(Abilities::DEPTH_CLAMP),
        discards: state.is_on(Switches::RASTERIZER_DISCARD),
        culls: state.is_on(Switches::CULL_FACE).then_some(raster.culled),
        front_is_clockwise: raster.front_is_clockwise != is_mirrored,
        polygon_mode,
        polygon_offset: is_offset.then_some(raster.polygon_offset),
        line_width: if emulation.smoothing == Some(Smoothing::Lines) { smooth_width() } else { raster.line_width },
        alpha_to_coverage: state.is_on(Switches::SAMPLE_ALPHA_TO_COVERAGE) && emulation.alpha_to_coverage.is_none(),
        coverage: state.is_on(Switches::SAMPLE_COVERAGE).then_some(raster.coverage),
        sample_mask: state.is_on(Switches::SAMPLE_MASK).then_some(raster.sample_mask),
        sample_shading: state.is_on(Switches::SAMPLE_SHADING).then_some(raster.sample_shading),
    }
}

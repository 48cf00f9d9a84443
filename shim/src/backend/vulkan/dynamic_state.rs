//! The state that is set by commands, and is in no pipeline's key.

use ash::vk;

use super::clears::within;
use super::device::{has, limits};
use super::features::Features;
use super::limits::line_width;
use super::pass::Planes;
use super::recorder::Recorder;
use crate::backend::{Dirty, RenderState, Viewport};

fn set_viewport(recorder: Recorder, viewport: &Viewport, planes: &Planes) {
    let ([least, greatest], [x, y, width, height]) =
        (limits().viewport_bounds_range, viewport.area.map(|part| part as f32));
    // Vulkan has no empty viewport, and none past its bounds, where nothing could be seen anyway.
    let is_seen = |start: f32, length: f32| length > 0.0 && least <= start && start + length <= greatest;
    let [min_depth, max_depth] = viewport.depth_range;
    let (area, scissor) = match is_seen(x, width) && is_seen(y, height) {
        true => (vk::Viewport { x, y, width, height, min_depth, max_depth }, within(planes, viewport.scissor)),
        false => (vk::Viewport::default().width(1.0).height(1.0), vk::Rect2D::default()),
    };
    recorder.set_viewport(0, &[area]);
    recorder.set_scissor(0, &[scissor]);
}

#[inline]
pub fn set(recorder: Recorder, render: &RenderState, planes: &Planes, stale: Dirty) {
    if stale.contains(Dirty::VIEWPORT) {
        set_viewport(recorder, &render.viewport, planes);
    }
    if stale.contains(Dirty::RASTER) {
        let offset = render.raster.polygon_offset.unwrap_or_default();
        let clamp = if has(Features::DEPTH_BIAS_CLAMP) { offset.clamp } else { 0.0 };
        recorder.set_depth_bias(offset.units, clamp, offset.factor);
        recorder.set_line_width(render.raster.line_width.round().clamp(1.0, line_width()));
    }
    if stale.contains(Dirty::BLENDING) {
        recorder.set_blend_color(&render.blending.color);
    }
    if stale.contains(Dirty::DEPTH_STENCIL) {
        let faces = [vk::StencilFaceFlags::FRONT, vk::StencilFaceFlags::BACK];
        for (face, stencil) in faces.into_iter().zip(render.depth_stencil.stencil.unwrap_or_default()) {
            recorder.set_stencil_compare_mask(face, stencil.compare_mask);
            recorder.set_stencil_write_mask(face, stencil.write_mask);
            recorder.set_stencil_reference(face, stencil.reference.clamp(0, u8::MAX.into()) as u32);
        }
    }
}

//! The host's fixed stages.

use glslate::emulation::Blend;

use super::features::{Features, has};
use super::host::{self, set_enabled};
use crate::backend::{
    Blending, ColorMask, DepthStencil, Dirty, MAX_COLORS, Raster, Rectangle, RenderState, Stencil, Viewport, caps,
    locations,
};
use crate::gl::{self, types::*};

/// What the host has been told.
pub struct HostRender {
    state: RenderState,
    /// These hold while their tests are off, and a clear uses the write mask.
    stencil: [Stencil; 2],
    scissor: Option<Rectangle>,
}

/// Stores a value, and says whether that changed anything.
#[inline]
fn differs<T: Copy + PartialEq>(known: &mut T, wanted: T) -> bool {
    std::mem::replace(known, wanted) != wanted
}

/// For state that has a switch, and values while that is on.
#[inline]
fn switch<T: Copy + PartialEq>(capability: GLenum, known: &mut Option<T>, wanted: Option<T>, send: impl FnOnce(T)) {
    let old = std::mem::replace(known, wanted);
    if old.is_some() != wanted.is_some() {
        set_enabled(capability, wanted.is_some());
    }
    wanted.filter(|_| old != wanted).map(send);
}

#[inline]
fn flag(capability: GLenum, known: &mut bool, wanted: bool) {
    if differs(known, wanted) {
        set_enabled(capability, wanted);
    }
}

/// Sends each draw buffer's value, in one call if they are all alike.
fn for_each_buffer<T: Copy + PartialEq>(
    known: &mut [T; MAX_COLORS],
    wanted: &[T; MAX_COLORS],
    send: impl Fn(Option<GLuint>, T),
) {
    if known == wanted {
        return;
    }
    let old = std::mem::replace(known, *wanted);
    if wanted.iter().all(|value| *value == wanted[0]) || !has(Features::DRAW_BUFFERS_INDEXED) {
        return send(None, wanted[0]);
    }
    let changed = (0..caps().limits.draw_buffers as usize).filter(|&index| old[index] != wanted[index]);
    changed.for_each(|index| send(Some(index as GLuint), wanted[index]));
}

fn send_blend(index: Option<GLuint>, blend: Option<Blend>) {
    let Some(Blend { source, destination, equations }) = blend else {
        return index.map_or_else(|| host::Disable(gl::BLEND), |index| host::Disablei(gl::BLEND, index));
    };
    let [source, destination] = [source, destination].map(|pair| pair.map(|factor| factor as GLenum));
    let [color, alpha] = equations.map(|equation| equation as GLenum);
    match index {
        None => {
            host::Enable(gl::BLEND);
            host::BlendFuncSeparate(source[0], destination[0], source[1], destination[1]);
            host::BlendEquationSeparate(color, alpha);
        }
        Some(index) => {
            host::Enablei(gl::BLEND, index);
            host::BlendFuncSeparatei(index, source[0], destination[0], source[1], destination[1]);
            host::BlendEquationSeparatei(index, color, alpha);
        }
    }
}

fn send_mask(index: Option<GLuint>, mask: ColorMask) {
    let [red, green, blue, alpha] = mask.0.map(GLboolean::from);
    match index {
        None => host::ColorMask(red, green, blue, alpha),
        Some(index) => host::ColorMaski(index, red, green, blue, alpha),
    }
}

impl HostRender {
    /// The host's context is current, and new.
    pub fn new() -> Self {
        let mut state = RenderState::default();
        (state.depth_stencil.writes_depth, state.blending.dithers, state.blending.encodes_srgb) = (true, true, true);
        let mut render = Self { state, stencil: Default::default(), scissor: None };
        render.forget_viewport();
        render
    }

    /// EGL sets the viewport and the scissor box when a context first has a surface.
    pub fn forget_viewport(&mut self) {
        (self.state.viewport.area, self.scissor) = ([-1; 4], None);
    }

    #[inline]
    pub fn send(&mut self, wanted: &RenderState, dirty: Dirty) {
        if dirty.contains(Dirty::VIEWPORT) {
            self.send_viewport(&wanted.viewport);
        }
        if dirty.contains(Dirty::RASTER) {
            self.send_raster(&wanted.raster);
        }
        if dirty.contains(Dirty::DEPTH_STENCIL) {
            self.send_depth_stencil(&wanted.depth_stencil);
        }
        if dirty.contains(Dirty::BLENDING) {
            self.send_blending(&wanted.blending);
        }
    }

    fn send_viewport(&mut self, wanted: &Viewport) {
        if differs(&mut self.state.viewport.area, wanted.area) {
            let [x, y, width, height] = wanted.area;
            host::Viewport(x, y, width, height);
        }
        if differs(&mut self.state.viewport.depth_range, wanted.depth_range) {
            host::DepthRangef(wanted.depth_range[0], wanted.depth_range[1]);
        }
        self.send_scissor(wanted.scissor);
    }

    pub fn send_scissor(&mut self, wanted: Option<Rectangle>) {
        switch(gl::SCISSOR_TEST, &mut self.state.viewport.scissor, wanted, |_| {});
        if let Some([x, y, width, height]) = wanted.filter(|_| differs(&mut self.scissor, wanted)) {
            host::Scissor(x, y, width, height);
        }
    }

    pub fn send_discard(&mut self, wanted: bool) {
        flag(gl::RASTERIZER_DISCARD, &mut self.state.raster.discards, wanted);
    }

    fn send_raster(&mut self, wanted: &Raster) {
        self.send_discard(wanted.discards);
        let known = &mut self.state.raster;
        if differs(&mut known.patch_vertices, wanted.patch_vertices) {
            host::PatchParameteri(gl::PATCH_VERTICES, wanted.patch_vertices as GLint);
        }
        if differs(&mut known.clip_control, wanted.clip_control) {
            let origin = if wanted.clip_control.upper_left_origin { gl::UPPER_LEFT } else { gl::LOWER_LEFT };
            let depth = if wanted.clip_control.depth_zero_to_one { gl::ZERO_TO_ONE } else { gl::NEGATIVE_ONE_TO_ONE };
            host::ClipControl(origin, depth);
        }
        let switched = std::mem::replace(&mut known.clip_distances, wanted.clip_distances) ^ wanted.clip_distances;
        for distance in locations(switched.into()) {
            set_enabled(gl::CLIP_DISTANCE0 + distance as GLenum, wanted.clip_distances & 1 << distance != 0);
        }
        flag(gl::DEPTH_CLAMP, &mut known.clamps_depth, wanted.clamps_depth);
        switch(gl::CULL_FACE, &mut known.culls, wanted.culls, |faces| host::CullFace(faces.gl()));
        if differs(&mut known.front_is_clockwise, wanted.front_is_clockwise) {
            host::FrontFace(if wanted.front_is_clockwise { gl::CW } else { gl::CCW });
        }
        if differs(&mut known.polygon_mode, wanted.polygon_mode) {
            host::PolygonMode(gl::FRONT_AND_BACK, wanted.polygon_mode.gl());
        }
        switch(gl::POLYGON_OFFSET_FILL, &mut known.polygon_offset, wanted.polygon_offset, |offset| {
            match offset.clamp == 0.0 {
                true => host::PolygonOffset(offset.factor, offset.units),
                false => host::PolygonOffsetClamp(offset.factor, offset.units, offset.clamp),
            }
        });
        if differs(&mut known.line_width, wanted.line_width) {
            host::LineWidth(wanted.line_width);
        }
        flag(gl::SAMPLE_ALPHA_TO_COVERAGE, &mut known.alpha_to_coverage, wanted.alpha_to_coverage);
        switch(gl::SAMPLE_COVERAGE, &mut known.coverage, wanted.coverage, |coverage| {
            host::SampleCoverage(coverage.share, coverage.is_inverted.into());
        });
        switch(gl::SAMPLE_MASK, &mut known.sample_mask, wanted.sample_mask, |mask| host::SampleMaski(0, mask));
        switch(gl::SAMPLE_SHADING, &mut known.sample_shading, wanted.sample_shading, host::MinSampleShading);
    }

    pub fn send_depth_mask(&mut self, writes: bool) {
        if differs(&mut self.state.depth_stencil.writes_depth, writes) {
            host::DepthMask(writes.into());
        }
    }

    /// For clears, which go by the front faces' mask.
    pub fn send_stencil_mask(&mut self, mask: u32) {
        if differs(&mut self.stencil[0].write_mask, mask) {
            host::StencilMaskSeparate(gl::FRONT, mask);
        }
    }

    fn send_depth_stencil(&mut self, wanted: &DepthStencil) {
        self.send_depth_mask(wanted.writes_depth);
        let known = &mut self.state.depth_stencil;
        switch(gl::DEPTH_TEST, &mut known.depth_test, wanted.depth_test, |compare| host::DepthFunc(compare.gl()));
        switch(gl::STENCIL_TEST, &mut known.stencil, wanted.stencil, |_| {});
        let faces = [gl::FRONT, gl::BACK].into_iter().zip(&mut self.stencil);
        for ((face, known), wanted) in faces.zip(wanted.stencil.into_iter().flatten()) {
            let old = std::mem::replace(known, wanted);
            if (old.compare, old.reference, old.compare_mask) != (wanted.compare, wanted.reference, wanted.compare_mask)
            {
                host::StencilFuncSeparate(face, wanted.compare.gl(), wanted.reference, wanted.compare_mask);
            }
            if old.write_mask != wanted.write_mask {
                host::StencilMaskSeparate(face, wanted.write_mask);
            }
            if old.operations != wanted.operations {
                let [fails, depth_fails, passes] = wanted.operations.map(|operation| operation.gl());
                host::StencilOpSeparate(face, fails, depth_fails, passes);
            }
        }
    }

    /// For the clear of one draw buffer.
    pub fn send_color_mask(&mut self, index: usize, wanted: ColorMask) {
        if self.state.blending.masks[index] != wanted {
            for_each_buffer(&mut self.state.blending.masks, &[wanted; _], send_mask);
        }
    }

    pub fn send_srgb(&mut self, converts: bool) {
        if has(Features::SRGB_WRITE_CONTROL) {
            flag(gl::FRAMEBUFFER_SRGB, &mut self.state.blending.encodes_srgb, converts);
        }
    }

    fn send_blending(&mut self, wanted: &Blending) {
        self.send_srgb(wanted.encodes_srgb);
        let known = &mut self.state.blending;
        for_each_buffer(&mut known.masks, &wanted.masks, send_mask);
        for_each_buffer(&mut known.buffers, &wanted.buffers, send_blend);
        if differs(&mut known.color, wanted.color) {
            let [red, green, blue, alpha] = wanted.color;
            host::BlendColor(red, green, blue, alpha);
        }
        flag(gl::DITHER, &mut known.dithers, wanted.dithers);
    }
}

//! The host's state during a pass.

use smallvec::SmallVec;

use super::Aspect;
use crate::framebuffer::internal::Rectangle;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};

/// What would change or drop a pass's fragments, and what the host needs to have it.
const SWITCHES: [(GLenum, Features); 10] = [
    (gl::CULL_FACE, Features::empty()),
    (gl::DEPTH_TEST, Features::empty()),
    (gl::STENCIL_TEST, Features::empty()),
    (gl::DITHER, Features::empty()),
    (gl::POLYGON_OFFSET_FILL, Features::empty()),
    (gl::RASTERIZER_DISCARD, Features::empty()),
    (gl::SAMPLE_ALPHA_TO_COVERAGE, Features::empty()),
    (gl::SAMPLE_COVERAGE, Features::empty()),
    (gl::SAMPLE_MASK, Features::ES_3_1),
    (gl::DEPTH_CLAMP, Features::DEPTH_CLAMP),
];

/// For each face: its function, reference, value mask, write mask and three operations.
const STENCIL_STATE: [(GLenum, [GLenum; 7]); 2] = {
    use gl::*;
    [
        (
            FRONT,
            [
                STENCIL_FUNC,
                STENCIL_REF,
                STENCIL_VALUE_MASK,
                STENCIL_WRITEMASK,
                STENCIL_FAIL,
                STENCIL_PASS_DEPTH_FAIL,
                STENCIL_PASS_DEPTH_PASS,
            ],
        ),
        (
            BACK,
            [
                STENCIL_BACK_FUNC,
                STENCIL_BACK_REF,
                STENCIL_BACK_VALUE_MASK,
                STENCIL_BACK_WRITEMASK,
                STENCIL_BACK_FAIL,
                STENCIL_BACK_PASS_DEPTH_FAIL,
                STENCIL_BACK_PASS_DEPTH_PASS,
            ],
        ),
    ]
};

/// Lets a covering triangle write one buffer and nothing else, until dropped.
pub(super) struct QuietState {
    enabled: SmallVec<[GLenum; 8]>,
    vertex_array: GLint,
    viewport: Rectangle,
    _color_mask: OpenColorMask,
    polygon_mode: Option<GLint>,
    /// The function and the mask, if the pass writes depth.
    depth: Option<[GLint; 2]>,
    stencil: Option<[[GLint; 7]; 2]>,
}

/// Lets the first draw buffer take every channel, or none, until dropped.
pub struct OpenColorMask([GLint; 4]);

impl OpenColorMask {
    pub fn begin(writes: bool) -> Self {
        let usual = Self(gles::integers(gl::COLOR_WRITEMASK));
        set_color_mask([writes.into(); 4]);
        usual
    }
}

impl Drop for OpenColorMask {
    fn drop(&mut self) {
        set_color_mask(self.0);
    }
}

pub fn set_color_mask(mask: [GLint; 4]) {
    let [red, green, blue, alpha] = mask.map(|channel| channel as GLboolean);
    match host::get().has(Features::DRAW_BUFFERS_INDEXED) {
        true => gles::ColorMaski(0, red, green, blue, alpha),
        false => gles::ColorMask(red, green, blue, alpha),
    }
}

fn set_viewport([x, y, width, height]: Rectangle) {
    gles::Viewport(x, y, width, height);
}

impl QuietState {
    pub fn begin(vertex_array: GLuint, aspect: Aspect, area: Rectangle) -> Self {
        let host = host::get();
        let distances = (gl::CLIP_DISTANCE0..=gl::CLIP_DISTANCE7).map(|distance| (distance, Features::CLIP_DISTANCE));
        let switches = SWITCHES.into_iter().chain(distances).filter(|&(_, needs)| host.has(needs));
        let saved = Self {
            enabled: switches.map(|(switch, _)| switch).filter(|&switch| gles::IsEnabled(switch) != 0).collect(),
            vertex_array: gles::integer(gl::VERTEX_ARRAY_BINDING),
            viewport: gles::integers(gl::VIEWPORT),
            _color_mask: OpenColorMask::begin(aspect == Aspect::Color),
            polygon_mode: host.has(Features::POLYGON_MODE).then(|| gles::integer(gl::POLYGON_MODE)),
            depth: (aspect == Aspect::Depth).then(|| [gl::DEPTH_FUNC, gl::DEPTH_WRITEMASK].map(gles::integer)),
            stencil: (aspect == Aspect::Stencil).then(|| STENCIL_STATE.map(|(_, names)| names.map(gles::integer))),
        };
        saved.enabled.iter().copied().for_each(gles::Disable);
        gles::BindVertexArray(vertex_array);
        set_viewport(area);
        if saved.polygon_mode.is_some() {
            gles::PolygonMode(gl::FRONT_AND_BACK, gl::FILL);
        }
        if saved.depth.is_some() {
            gles::Enable(gl::DEPTH_TEST);
            gles::DepthFunc(gl::ALWAYS);
            gles::DepthMask(gl::TRUE);
        }
        if saved.stencil.is_some() {
            gles::Enable(gl::STENCIL_TEST);
            gles::StencilOp(gl::REPLACE, gl::REPLACE, gl::REPLACE);
        }
        saved
    }
}

impl Drop for QuietState {
    fn drop(&mut self) {
        if let Some([function, mask]) = self.depth {
            gles::Disable(gl::DEPTH_TEST);
            gles::DepthFunc(function as GLenum);
            gles::DepthMask(mask as GLboolean);
        }
        for ((face, _), saved) in STENCIL_STATE.into_iter().zip(self.stencil.into_iter().flatten()) {
            let [function, reference, value_mask, write_mask, fail, depth_fail, pass] = saved.map(GLint::cast_unsigned);
            gles::Disable(gl::STENCIL_TEST);
            gles::StencilFuncSeparate(face, function, reference.cast_signed(), value_mask);
            gles::StencilMaskSeparate(face, write_mask);
            gles::StencilOpSeparate(face, fail, depth_fail, pass);
        }
        if let Some(mode) = self.polygon_mode {
            gles::PolygonMode(gl::FRONT_AND_BACK, mode as GLenum);
        }
        set_viewport(self.viewport);
        gles::BindVertexArray(self.vertex_array as GLuint);
        self.enabled.iter().copied().for_each(gles::Enable);
    }
}

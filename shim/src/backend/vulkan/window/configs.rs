//! The configs. Any of them suits any window, since a window gets only a copy of the frame.

use std::num::NonZeroUsize;

use super::platform::Platform;
use crate::backend::window_system::{Config, ConfigHandle};
use crate::backend::{SizedFormat, WindowBuffers, vulkan::limits};
use crate::egl_enums::{self as egl, EGLint};
use crate::gl::{self, GLenum};

/// Each with its bits of red, green, blue and alpha.
const COLORS: [(GLenum, [EGLint; 4]); 3] = [(gl::RGBA8, [8; 4]), (gl::RGB8, [8, 8, 8, 0]), (gl::RGB565, [5, 6, 5, 0])];
/// Each with its bits of depth and stencil.
const DEPTHS: [(Option<GLenum>, [EGLint; 2]); 4] = [
    (None, [0, 0]),
    (Some(gl::DEPTH_COMPONENT16), [16, 0]),
    (Some(gl::DEPTH_COMPONENT24), [24, 0]),
    (Some(gl::DEPTH24_STENCIL8), [24, 8]),
];
/// Every device has four.
const SAMPLES: [u32; 2] = [0, 4];

pub const GREATEST_SWAP_INTERVAL: EGLint = 1;

/// A row of [`COLORS`], one of [`DEPTHS`], and the samples.
type Choices = ((GLenum, [EGLint; 4]), (Option<GLenum>, [EGLint; 2]), u32);

/// By the config's number, from zero.
fn choices(index: usize) -> Choices {
    (
        COLORS[index / DEPTHS.len() % COLORS.len()],
        DEPTHS[index % DEPTHS.len()],
        SAMPLES[index / DEPTHS.len() / COLORS.len()],
    )
}

pub fn buffers(handle: ConfigHandle) -> WindowBuffers {
    let ((color, _), (depth_stencil, _), samples) = choices(handle.0.get() - 1);
    WindowBuffers { color: Some(SizedFormat(color)), depth_stencil: depth_stencil.map(SizedFormat), samples }
}

pub fn all(platform: Platform) -> Vec<Config> {
    let (visual, side) = (platform.visual(), limits::checked().renderbuffer_size as EGLint);
    let apis = egl::OPENGL_BIT | egl::OPENGL_ES_BIT | egl::OPENGL_ES2_BIT | egl::OPENGL_ES3_BIT;
    let surfaces = egl::PBUFFER_BIT | egl::SWAP_BEHAVIOR_PRESERVED_BIT | visual.map_or(0, |_| egl::WINDOW_BIT);
    let config = |index: usize| {
        let ((_, color @ [red, green, blue, alpha]), (_, [depth, stencil]), samples) = choices(index);
        let attributes = [
            (egl::CONFIG_ID, index as EGLint + 1),
            (egl::RED_SIZE, red),
            (egl::GREEN_SIZE, green),
            (egl::BLUE_SIZE, blue),
            (egl::ALPHA_SIZE, alpha),
            (egl::BUFFER_SIZE, color.iter().sum()),
            (egl::DEPTH_SIZE, depth),
            (egl::STENCIL_SIZE, stencil),
            (egl::SAMPLES, samples as EGLint),
            (egl::SAMPLE_BUFFERS, (samples > 0).into()),
            (egl::COLOR_BUFFER_TYPE, egl::RGB_BUFFER),
            (egl::CONFIG_CAVEAT, egl::NONE),
            (egl::CONFORMANT, apis),
            (egl::RENDERABLE_TYPE, apis),
            (egl::SURFACE_TYPE, surfaces),
            (egl::MAX_PBUFFER_WIDTH, side),
            (egl::MAX_PBUFFER_HEIGHT, side),
            (egl::MAX_PBUFFER_PIXELS, side * side),
            (egl::MAX_SWAP_INTERVAL, GREATEST_SWAP_INTERVAL),
            (egl::NATIVE_VISUAL_ID, visual.map_or(0, |visual| visual.id)),
            (egl::NATIVE_VISUAL_TYPE, visual.map_or(egl::NONE, |visual| visual.ty)),
            (egl::TRANSPARENT_TYPE, egl::NONE),
        ];
        let zeros = [
            egl::ALPHA_MASK_SIZE,
            egl::BIND_TO_TEXTURE_RGB,
            egl::BIND_TO_TEXTURE_RGBA,
            egl::LEVEL,
            egl::LUMINANCE_SIZE,
            egl::MIN_SWAP_INTERVAL,
            egl::NATIVE_RENDERABLE,
            egl::TRANSPARENT_BLUE_VALUE,
            egl::TRANSPARENT_GREEN_VALUE,
            egl::TRANSPARENT_RED_VALUE,
        ];
        let attributes = attributes.into_iter().chain(zeros.map(|name| (name, 0))).collect();
        Config { handle: ConfigHandle(NonZeroUsize::MIN.saturating_add(index)), attributes }
    };
    (0..COLORS.len() * DEPTHS.len() * SAMPLES.len()).map(config).collect()
}

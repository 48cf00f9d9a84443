//! EGL's configs as GLX's, and the choice among them.

use std::cmp::Reverse;
use std::ffi::c_int;
use std::ptr::null_mut;

use x11_dl::glx::*;

use crate::backend::egl_types::{EGLConfig, EGLDisplay, EGLint};
use crate::egl::functions::{eglChooseConfig, eglGetConfigAttrib};
use crate::egl_enums as egl;

/// The attributes of `glXChooseVisual` that take no value.
pub const FLAGS: [c_int; 4] = [GLX_USE_GL, GLX_RGBA, GLX_DOUBLEBUFFER, GLX_STEREO];

const COLORS: [c_int; 4] = [GLX_RED_SIZE, GLX_GREEN_SIZE, GLX_BLUE_SIZE, GLX_ALPHA_SIZE];
const SRGB_CAPABLE: c_int = 0x20B2;

#[derive(Clone, Copy)]
enum Rule {
    AtLeast,
    Exact,
    Mask,
    Ignored,
}

#[derive(Clone, Copy)]
enum Source {
    Egl(EGLint),
    Always(c_int),
}

const ATTRIBUTES: [(c_int, Rule, Source); 39] = {
    use Rule::*;
    use Source::*;
    [
        (GLX_FBCONFIG_ID, Exact, Egl(egl::CONFIG_ID)),
        (GLX_VISUAL_ID, Ignored, Egl(egl::NATIVE_VISUAL_ID)),
        (GLX_BUFFER_SIZE, AtLeast, Egl(egl::BUFFER_SIZE)),
        (GLX_RED_SIZE, AtLeast, Egl(egl::RED_SIZE)),
        (GLX_GREEN_SIZE, AtLeast, Egl(egl::GREEN_SIZE)),
        (GLX_BLUE_SIZE, AtLeast, Egl(egl::BLUE_SIZE)),
        (GLX_ALPHA_SIZE, AtLeast, Egl(egl::ALPHA_SIZE)),
        (GLX_DEPTH_SIZE, AtLeast, Egl(egl::DEPTH_SIZE)),
        (GLX_STENCIL_SIZE, AtLeast, Egl(egl::STENCIL_SIZE)),
        (GLX_SAMPLE_BUFFERS, AtLeast, Egl(egl::SAMPLE_BUFFERS)),
        (GLX_SAMPLES, AtLeast, Egl(egl::SAMPLES)),
        (GLX_MAX_PBUFFER_WIDTH, Ignored, Egl(egl::MAX_PBUFFER_WIDTH)),
        (GLX_MAX_PBUFFER_HEIGHT, Ignored, Egl(egl::MAX_PBUFFER_HEIGHT)),
        (GLX_MAX_PBUFFER_PIXELS, Ignored, Egl(egl::MAX_PBUFFER_PIXELS)),
        (GLX_USE_GL, Ignored, Always(1)),
        (GLX_RGBA, Ignored, Always(1)),
        (GLX_SCREEN, Ignored, Always(0)),
        (GLX_LEVEL, Exact, Always(0)),
        (GLX_DOUBLEBUFFER, Exact, Always(1)),
        (GLX_STEREO, Exact, Always(0)),
        (GLX_AUX_BUFFERS, AtLeast, Always(0)),
        (GLX_ACCUM_RED_SIZE, AtLeast, Always(16)),
        (GLX_ACCUM_GREEN_SIZE, AtLeast, Always(16)),
        (GLX_ACCUM_BLUE_SIZE, AtLeast, Always(16)),
        (GLX_ACCUM_ALPHA_SIZE, AtLeast, Always(16)),
        (GLX_RENDER_TYPE, Mask, Always(GLX_RGBA_BIT)),
        (GLX_DRAWABLE_TYPE, Mask, Always(GLX_WINDOW_BIT | GLX_PBUFFER_BIT)),
        (GLX_X_RENDERABLE, Exact, Always(1)),
        (GLX_X_VISUAL_TYPE, Exact, Always(GLX_TRUE_COLOR)),
        (GLX_CONFIG_CAVEAT, Exact, Always(GLX_NONE)),
        (GLX_TRANSPARENT_TYPE, Exact, Always(GLX_NONE)),
        (GLX_TRANSPARENT_INDEX_VALUE, Ignored, Always(0)),
        (GLX_TRANSPARENT_RED_VALUE, Ignored, Always(0)),
        (GLX_TRANSPARENT_GREEN_VALUE, Ignored, Always(0)),
        (GLX_TRANSPARENT_BLUE_VALUE, Ignored, Always(0)),
        (GLX_TRANSPARENT_ALPHA_VALUE, Ignored, Always(0)),
        (SRGB_CAPABLE, AtLeast, Always(0)),
        (GLX_PRESERVED_CONTENTS, Ignored, Always(1)),
        (GLX_LARGEST_PBUFFER, Ignored, Always(0)),
    ]
};

/// A `GLXFBConfig` points to one of these, which lasts for good.
pub struct Config {
    pub egl: EGLConfig,
    /// By [`ATTRIBUTES`].
    values: [c_int; ATTRIBUTES.len()],
}

impl Config {
    /// Those for windows and pbuffers both.
    pub fn all(display: EGLDisplay) -> Vec<Self> {
        let wanted =
            [egl::SURFACE_TYPE, egl::WINDOW_BIT | egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let (mut count, mut handles) = (0, Vec::new());
        // SAFETY: the list is ended, and the array has the room that is stated.
        unsafe {
            eglChooseConfig(display, wanted.as_ptr(), null_mut(), 0, &mut count);
            handles.resize(count as usize, None);
            eglChooseConfig(display, wanted.as_ptr(), handles.as_mut_ptr(), count, &mut count);
        }
        let value = |handle, source| match source {
            Source::Always(value) => value,
            Source::Egl(name) => {
                let mut value = 0;
                // SAFETY: the place may be written.
                unsafe { eglGetConfigAttrib(display, handle, name, &mut value) };
                value
            }
        };
        handles.into_iter().map(|egl| Self { egl, values: ATTRIBUTES.map(|row| value(egl, row.2)) }).collect()
    }

    pub fn attribute(&self, name: c_int) -> Option<c_int> {
        ATTRIBUTES.iter().position(|row| row.0 == name).map(|index| self.values[index])
    }

    pub fn size(&self, name: c_int) -> c_int {
        self.attribute(name).unwrap_or(0)
    }

    fn meets(&self, &(name, wanted): &(c_int, c_int)) -> bool {
        ATTRIBUTES.iter().zip(self.values).find(|(row, _)| row.0 == name).is_some_and(|(row, value)| match row.1 {
            _ if wanted == GLX_DONT_CARE => true,
            Rule::AtLeast => value >= wanted,
            Rule::Exact => value == wanted,
            Rule::Mask => value & wanted == wanted,
            Rule::Ignored => true,
        })
    }
}

/// In GLX's order, but that eight bits of a colour count as the most: programs that ask for one bit expect that.
pub fn choose<'a>(configs: &'a [Config], wanted: &[(c_int, c_int)]) -> Vec<&'a Config> {
    let is_asked = |name: c_int| wanted.iter().any(|&(own, value)| own == name && value > 0);
    let mut chosen: Vec<_> = configs.iter().filter(|config| wanted.iter().all(|pair| config.meets(pair))).collect();
    chosen.sort_by_key(|config| {
        let colors: c_int =
            COLORS.into_iter().filter(|&name| is_asked(name)).map(|name| config.size(name).min(8)).sum();
        let depth = config.size(GLX_DEPTH_SIZE) * if is_asked(GLX_DEPTH_SIZE) { -1 } else { 1 };
        let [buffer, samples, stencil] = [GLX_BUFFER_SIZE, GLX_SAMPLES, GLX_STENCIL_SIZE].map(|name| config.size(name));
        (Reverse(colors), config.size(GLX_RED_SIZE) != 8, buffer, samples, depth, stencil)
    });
    chosen
}

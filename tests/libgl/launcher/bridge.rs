//! EGL as a launcher calls it: every function comes from `eglGetProcAddress`.

use khronos_egl as egl;
use test_support::driver::Driver;
use test_support::gl::NULL;

use crate::windows::Window;

/// All are looked up before the first is called.
const FUNCTIONS: [&str; 19] = [
    "eglBindAPI",
    "eglChooseConfig",
    "eglCreateContext",
    "eglCreatePbufferSurface",
    "eglCreateWindowSurface",
    "eglDestroyContext",
    "eglDestroySurface",
    "eglGetConfigAttrib",
    "eglGetCurrentContext",
    "eglGetCurrentSurface",
    "eglGetDisplay",
    "eglGetError",
    "eglInitialize",
    "eglMakeCurrent",
    "eglQuerySurface",
    "eglReleaseThread",
    "eglSwapBuffers",
    "eglSwapInterval",
    "eglTerminate",
];

#[derive(Clone, Copy, Debug)]
pub enum Surface {
    Window(Window),
    /// One pixel, for a context with no window.
    Pbuffer,
}

#[derive(Clone, Copy)]
pub struct Bridge {
    pub display: usize,
    pub config: usize,
}

impl Bridge {
    pub fn open() -> Self {
        for name in FUNCTIONS {
            assert!(!Driver::LibGl.address(name).is_null(), "{name}");
        }
        let display = call!(eglGetDisplay(NULL) -> usize);
        assert_eq!(call!(eglInitialize(display, NULL, NULL) -> u32), 1);

        let sizes = [egl::BLUE_SIZE, egl::GREEN_SIZE, egl::RED_SIZE, egl::ALPHA_SIZE].map(|channel| [channel, 8]);
        let surfaces = [egl::SURFACE_TYPE, egl::WINDOW_BIT | egl::PBUFFER_BIT];
        let rest = [[egl::DEPTH_SIZE, 24], surfaces, [egl::RENDERABLE_TYPE, egl::OPENGL_ES2_BIT]];
        let wanted = [sizes.as_flattened(), rest.as_flattened(), &[egl::NONE]].concat();
        let (mut config, mut count, mut visual) = (0usize, 0, 0);
        assert_eq!(call!(eglChooseConfig(display, wanted.as_ptr(), NULL, 0, &raw mut count) -> u32), 1);
        assert!(count > 0);
        assert_eq!(call!(eglChooseConfig(display, wanted.as_ptr(), &raw mut config, 1, &raw mut count) -> u32), 1);
        assert_eq!(call!(eglGetConfigAttrib(display, config, egl::NATIVE_VISUAL_ID, &raw mut visual) -> u32), 1);
        Self { display, config }
    }

    pub fn context(self, share: usize) -> usize {
        assert_eq!(call!(eglBindAPI(egl::OPENGL_ES_API) -> u32), 1);
        let version = [egl::CONTEXT_CLIENT_VERSION, 3, egl::NONE];
        made(call!(eglCreateContext(self.display, self.config, share, version.as_ptr()) -> usize))
    }

    pub fn surface(self, kind: Surface) -> usize {
        let one_pixel = [egl::WIDTH, 1, egl::HEIGHT, 1, egl::NONE];
        made(match kind {
            Surface::Window(window) => call!(eglCreateWindowSurface(self.display, self.config, window, NULL) -> usize),
            Surface::Pbuffer => call!(eglCreatePbufferSurface(self.display, self.config, one_pixel.as_ptr()) -> usize),
        })
    }

    pub fn make_current(self, surface: usize, context: usize) {
        assert_eq!(call!(eglMakeCurrent(self.display, surface, surface, context) -> u32), 1);
    }

    pub fn current_size(self) -> [i32; 2] {
        [egl::WIDTH, egl::HEIGHT].map(|side| {
            let mut length = 0;
            assert_eq!(call!(eglQuerySurface(self.display, current_surface(), side, &raw mut length) -> u32), 1);
            length
        })
    }

    pub fn swap(self) {
        assert_eq!(call!(eglSwapBuffers(self.display, current_surface()) -> u32), 1);
    }

    pub fn close(self, surface: usize, context: usize) {
        self.make_current(0, 0);
        assert_eq!(call!(eglDestroySurface(self.display, surface) -> u32), 1);
        assert_eq!(call!(eglDestroyContext(self.display, context) -> u32), 1);
        assert_eq!(call!(eglTerminate(self.display) -> u32), 1);
        assert_eq!(call!(eglReleaseThread() -> u32), 1);
    }
}

fn current_surface() -> usize {
    call!(eglGetCurrentSurface(egl::DRAW) -> usize)
}

#[track_caller]
fn made(handle: usize) -> usize {
    assert_eq!(call!(eglGetError() -> i32), egl::SUCCESS);
    assert_ne!(handle, 0);
    handle
}

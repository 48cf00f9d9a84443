//! Displays and contexts, on Mesa's platform for machines with no screen.
//!
//! A thread that has used EGL must be joined. `thread::scope` alone does not wait for a thread's destructors, and
//! EGL's crash if they run while the process exits.

use khronos_egl as egl;

use crate::driver::Driver;
use crate::gl::NULL;

const PLATFORM_SURFACELESS: u32 = 0x31DD;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Desktop,
    Gles,
}

#[derive(Clone, Copy, Debug)]
pub enum Profile {
    Core,
    Compatibility,
}

/// What a context is asked to be. A version is its major and minor number.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    Desktop([i32; 2], Profile),
    Gles([i32; 2]),
    /// ES with nothing but a client version, as a launcher asks. The libGL answers with desktop GL.
    Launcher,
    /// EGL's initial API and no attributes.
    Default,
}

impl Request {
    fn api(self) -> Api {
        match self {
            Self::Desktop(..) => Api::Desktop,
            Self::Gles(_) | Self::Launcher | Self::Default => Api::Gles,
        }
    }

    fn attributes(self) -> Vec<i32> {
        let numbers = |[major, minor]: [i32; 2]| [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor];
        match self {
            Self::Desktop(version, profile) => {
                let bit = match profile {
                    Profile::Core => egl::CONTEXT_OPENGL_CORE_PROFILE_BIT,
                    Profile::Compatibility => egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
                };
                [&numbers(version)[..], &[egl::CONTEXT_OPENGL_PROFILE_MASK, bit]].concat()
            }
            Self::Gles(version) => numbers(version).to_vec(),
            Self::Launcher => vec![egl::CONTEXT_CLIENT_VERSION, 3],
            Self::Default => Vec::new(),
        }
    }
}

/// A driver's display and one of its configs. Handles are plain numbers, so that a test can pass wrong ones; 0 is none.
#[derive(Clone, Copy)]
pub struct Screen {
    pub driver: Driver,
    pub display: usize,
    config: usize,
}

impl Screen {
    /// With the config that a game would choose: 8 bits of each colour and 24 of depth.
    pub fn open(driver: Driver, api: Api) -> Self {
        let renderable = match api {
            Api::Desktop => egl::OPENGL_BIT,
            Api::Gles => egl::OPENGL_ES2_BIT,
        };
        let colours = [egl::RED_SIZE, 8, egl::GREEN_SIZE, 8, egl::BLUE_SIZE, 8, egl::ALPHA_SIZE, 8];
        let rest = [egl::DEPTH_SIZE, 24, egl::RENDERABLE_TYPE, renderable];
        Self::with_config(driver, &[&colours[..], &rest].concat())
    }

    /// With the first config for pbuffers that has these attributes.
    pub fn with_config(driver: Driver, attributes: &[i32]) -> Self {
        let display = Self::without_config(driver).display;
        let wanted = [attributes, &[egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::NONE]].concat();
        let (mut config, mut count) = (0usize, 0);
        call!(driver => eglChooseConfig(display, wanted.as_ptr(), &raw mut config, 1, &raw mut count) -> u32);
        assert_eq!(count, 1);
        Self { driver, display, config }
    }

    /// For contexts that have no surface.
    pub fn without_config(driver: Driver) -> Self {
        let display = call!(driver => eglGetPlatformDisplay(PLATFORM_SURFACELESS, NULL, NULL) -> usize);
        assert_eq!(call!(driver => eglInitialize(display, NULL, NULL) -> u32), egl::TRUE);
        Self { driver, display, config: 0 }
    }

    /// A new context, or 0 if EGL refuses.
    pub fn context(self, api: Api, share: usize, attributes: &[i32]) -> usize {
        let api = match api {
            Api::Desktop => egl::OPENGL_API,
            Api::Gles => egl::OPENGL_ES_API,
        };
        assert_eq!(call!(self.driver => eglBindAPI(api) -> u32), egl::TRUE);
        self.context_of_bound_api(share, attributes)
    }

    fn context_of_bound_api(self, share: usize, attributes: &[i32]) -> usize {
        let attributes = [attributes, &[egl::NONE]].concat();
        call!(self.driver => eglCreateContext(self.display, self.config, share, attributes.as_ptr()) -> usize)
    }

    fn requested_context(self, request: Request, share: usize) -> usize {
        match request {
            Request::Default => self.context_of_bound_api(share, &[]),
            _ => self.context(request.api(), share, &request.attributes()),
        }
    }

    pub fn launcher_context(self, share: usize) -> usize {
        self.requested_context(Request::Launcher, share)
    }

    pub fn pbuffer(self, [width, height]: [i32; 2]) -> usize {
        let size = [egl::WIDTH, width, egl::HEIGHT, height, egl::NONE];
        let surface = call!(self.driver => eglCreatePbufferSurface(self.display, self.config, size.as_ptr()) -> usize);
        assert_ne!(surface, 0, "EGL refuses a pbuffer");
        surface
    }

    pub fn make_current(self, surface: usize, context: usize) {
        assert_eq!(call!(self.driver => eglMakeCurrent(self.display, surface, surface, context) -> u32), egl::TRUE);
        self.driver.take_thread();
    }
}

/// A context and its surface, if it has one. Dropping it destroys both, and leaves the thread with no context.
pub struct Context {
    pub screen: Screen,
    /// The API that was bound to make it.
    pub api: Api,
    pub handle: usize,
    surface: usize,
}

impl Context {
    pub fn new(screen: Screen, request: Request) -> Self {
        Self::sharing(screen, request, 0)
    }

    pub fn sharing(screen: Screen, request: Request, share: usize) -> Self {
        let handle = screen.requested_context(request, share);
        assert_ne!(handle, 0, "{:?} refuses a context: {request:?}", screen.driver);
        Self { screen, api: request.api(), handle, surface: 0 }
    }

    pub fn with_pbuffer(mut self, size: [i32; 2]) -> Self {
        self.surface = self.screen.pbuffer(size);
        self
    }

    pub fn make_current(&self) {
        self.screen.make_current(self.surface, self.handle);
    }

    pub fn release(&self) {
        self.screen.make_current(0, 0);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let Screen { driver, display, .. } = self.screen;
        let mut results = vec![call!(driver => eglMakeCurrent(display, NULL, NULL, NULL) -> u32)];
        if self.surface != 0 {
            results.push(call!(driver => eglDestroySurface(display, self.surface) -> u32));
        }
        results.push(call!(driver => eglDestroyContext(display, self.handle) -> u32));
        // A second panic would abort the process, and with it the other tests.
        assert!(std::thread::panicking() || !results.contains(&egl::FALSE), "EGL refuses to clean up: {results:?}");
    }
}

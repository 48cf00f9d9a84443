//! Loads an EGL library, makes contexts on it, and calls GL by name.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::sync::OnceLock;

use libloading::Library;

pub const NULL: *const c_void = std::ptr::null();

/// The side of the pbuffer that is each context's default framebuffer.
pub const PBUFFER_SIDE: i32 = 4;

const EGL_NONE: i32 = 0x3038;

/// Calls an EGL or GL function. The arguments' types are the C signature, so write `1.0f32` and `4isize`.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => { call!($name($($argument),*) -> ()) };
    ($name:ident($($argument:expr),* $(,)?) -> $returns:ty) => {{
        let address = $crate::driver::address(stringify!($name));
        #[allow(clippy::missing_transmute_annotations, reason = "the arguments give the type")]
        // SAFETY: each scenario passes what the function's specification asks for.
        let function: extern "C" fn($(inferred!($argument)),*) -> $returns = unsafe { std::mem::transmute(address) };
        function($($argument),*)
    }};
}

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// One new name from a `glGen*` function.
macro_rules! generate {
    ($function:ident) => {{
        let mut name = 0u32;
        call!($function(1, &raw mut name));
        name
    }};
}

type Lookup = extern "C" fn(*const c_char) -> *const c_void;

/// The library is kept so that its `eglGetProcAddress` stays valid.
static LOADED: OnceLock<(Library, Lookup)> = OnceLock::new();

pub fn address(name: &str) -> *const c_void {
    let (_, lookup) = LOADED.get().expect("an open driver");
    let address = lookup(CString::new(name).unwrap().as_ptr());
    assert!(!address.is_null(), "{name} has no address");
    address
}

#[derive(Clone, Copy)]
pub enum Profile {
    Core = 1,
    Compatibility = 2,
}

/// A display on Mesa's platform for machines with no screen.
pub struct Driver {
    display: usize,
    config: usize,
}

impl Driver {
    /// A process opens one driver.
    pub fn open(path: &Path) -> Self {
        const SURFACELESS: u32 = 0x31DD;
        const OPENGL_API: u32 = 0x30A2;
        // SAFETY: an EGL library's initialisers ask nothing of their caller.
        let library = unsafe { Library::new(path) }.expect("an EGL library; `cargo build --workspace` builds ours");
        // SAFETY: EGL gives the function this signature.
        let lookup = *unsafe { library.get::<Lookup>(b"eglGetProcAddress") }.unwrap();
        assert!(LOADED.set((library, lookup)).is_ok());

        let display = call!(eglGetPlatformDisplay(SURFACELESS, NULL, NULL) -> usize);
        assert_eq!(call!(eglInitialize(display, NULL, NULL) -> u32), 1);
        assert_eq!(call!(eglBindAPI(OPENGL_API) -> u32), 1);
        let [red, green, blue, alpha, depth, surface, api] = [0x3024, 0x3023, 0x3022, 0x3021, 0x3025, 0x3033, 0x3040];
        let wanted = [red, 8, green, 8, blue, 8, alpha, 8, depth, 24, surface, 1, api, 8, EGL_NONE];
        let (mut config, mut count) = (0usize, 0);
        call!(eglChooseConfig(display, wanted.as_ptr(), &raw mut config, 1, &raw mut count) -> u32);
        assert_eq!(count, 1);
        Self { display, config }
    }

    /// Runs `work` in a new GL 3.3 context that has a vertex array bound and packs pixels tightly.
    pub fn with_context<T>(&self, profile: Profile, work: impl FnOnce() -> T) -> T {
        let [major, minor, profile_mask, width, height] = [0x3098, 0x30FB, 0x30FD, 0x3057, 0x3056];
        let version = [major, 3, minor, 3, profile_mask, profile as i32, EGL_NONE];
        let size = [width, PBUFFER_SIDE, height, PBUFFER_SIDE, EGL_NONE];
        let context = call!(eglCreateContext(self.display, self.config, NULL, version.as_ptr()) -> usize);
        let surface = call!(eglCreatePbufferSurface(self.display, self.config, size.as_ptr()) -> usize);
        assert_eq!(call!(eglMakeCurrent(self.display, surface, surface, context) -> u32), 1);
        call!(glBindVertexArray(generate!(glGenVertexArrays)));
        call!(glPixelStorei(glow::PACK_ALIGNMENT, 1));
        call!(glPixelStorei(glow::UNPACK_ALIGNMENT, 1));
        call!(glDisable(glow::DITHER));

        let result = work();

        call!(eglMakeCurrent(self.display, NULL, NULL, NULL) -> u32);
        call!(eglDestroySurface(self.display, surface) -> u32);
        call!(eglDestroyContext(self.display, context) -> u32);
        result
    }
}

pub fn integer(pname: u32) -> i32 {
    let mut value = -1;
    call!(glGetIntegerv(pname, &raw mut value));
    value
}

/// Runs `work` with a capability on.
pub fn enabled<T>(capability: u32, work: impl FnOnce() -> T) -> T {
    call!(glEnable(capability));
    let result = work();
    call!(glDisable(capability));
    result
}

/// What a query of this target gives for `work`.
pub fn counted(target: u32, work: impl FnOnce()) -> f64 {
    let query = generate!(glGenQueries);
    call!(glBeginQuery(target, query));
    work();
    call!(glEndQuery(target));
    let mut count = u32::MAX;
    call!(glGetQueryObjectuiv(query, glow::QUERY_RESULT, &raw mut count));
    count.into()
}

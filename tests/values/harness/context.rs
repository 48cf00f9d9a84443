//! Surfaceless EGL contexts.

use std::ops::Deref;
use std::sync::LazyLock;

use khronos_egl as egl;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

struct Egl {
    api: egl::DynamicInstance<egl::EGL1_5>,
    display: egl::Display,
}

// SAFETY: EGL's functions may be called from any thread, and a display is only a handle.
unsafe impl Send for Egl {}
// SAFETY: as for `Send`.
unsafe impl Sync for Egl {}

static EGL: LazyLock<Egl> = LazyLock::new(|| {
    // SAFETY: the system's libEGL has the functions that its version promises, and this platform takes no display.
    unsafe {
        let api = egl::DynamicInstance::<egl::EGL1_5>::load_required().expect("libEGL, which tests/run installs");
        let display = api.get_platform_display(PLATFORM_SURFACELESS_MESA, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]);
        let display = display.expect("Mesa's surfaceless platform");
        api.initialize(display).unwrap();
        Egl { api, display }
    }
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    /// OpenGL 4.5, compatibility profile.
    Desktop,
    /// OpenGL ES 3.2.
    Gles,
}

/// A new context, current on this thread until it is dropped with everything in it. Keep one at a time.
pub struct Context {
    pub api: Api,
    gl: glow::Context,
    handle: egl::Context,
}

impl Context {
    pub fn new(api: Api) -> Self {
        let (egl_api, major, minor, profile): (_, _, _, &[_]) = match api {
            Api::Desktop => (
                egl::OPENGL_API,
                4,
                5,
                &[egl::CONTEXT_OPENGL_PROFILE_MASK, egl::CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT],
            ),
            Api::Gles => (egl::OPENGL_ES_API, 3, 2, &[]),
        };
        let version = [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor];
        EGL.api.bind_api(egl_api).unwrap();
        // SAFETY: null is `EGL_NO_CONFIG_KHR`.
        let no_config = unsafe { egl::Config::from_ptr(std::ptr::null_mut()) };
        let attributes = [&version, profile, &[egl::NONE]].concat();
        let handle = EGL.api.create_context(EGL.display, no_config, None, &attributes).unwrap();
        EGL.api.make_current(EGL.display, None, None, Some(handle)).unwrap();
        let address = |name: &str| EGL.api.get_proc_address(name).map_or(std::ptr::null(), |function| function as _);
        // SAFETY: a context is current, and the addresses are its own.
        Self { api, gl: unsafe { glow::Context::from_loader_function(address) }, handle }
    }
}

impl Deref for Context {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.gl
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        EGL.api.make_current(EGL.display, None, None, None).unwrap();
        EGL.api.destroy_context(EGL.display, self.handle).unwrap();
    }
}

pub fn address_of(name: &str) -> extern "system" fn() {
    EGL.api.get_proc_address(name).unwrap()
}

/// Calls a GL function that glow lacks. The caller vouches for its argument types.
macro_rules! call {
    ($name:ident($($argument:expr => $type:ty),*)) => {{
        let address = $crate::harness::context::address_of(stringify!($name));
        std::mem::transmute::<extern "system" fn(), unsafe extern "system" fn($($type),*)>(address)($($argument),*)
    }};
}
pub(super) use call;

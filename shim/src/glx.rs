//! `glXGetProcAddress`, which LWJGL resolves commands with. On Linux the rest of GLX links, and fails.

use crate::egl::eglGetProcAddress;
use crate::gl::types::*;

#[unsafe(no_mangle)]
unsafe extern "C" fn glXGetProcAddress(name: *const GLchar) -> *const c_void {
    // SAFETY: the two have one contract.
    unsafe { eglGetProcAddress(name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn glXGetProcAddressARB(name: *const GLchar) -> *const c_void {
    // SAFETY: the two have one contract.
    unsafe { eglGetProcAddress(name) }
}

#[cfg(not(target_os = "android"))]
mod refusals {
    fn refuse() -> usize {
        crate::settings::get();
        crate::error::warn_once("GLX; make the context with EGL");
        0
    }

    include!(concat!(env!("OUT_DIR"), "/glx.rs"));
}

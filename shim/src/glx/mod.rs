//! GLX 1.4, over our own EGL. Android has only `glXGetProcAddress`, which LWJGL resolves commands with.

#[cfg(not(target_os = "android"))]
mod bypass;
#[cfg(not(target_os = "android"))]
mod x11;

use crate::egl::eglGetProcAddress;
use crate::gl::types::*;

#[unsafe(no_mangle)]
unsafe extern "C" fn glXGetProcAddress(name: *const GLchar) -> *const c_void {
    #[cfg(not(target_os = "android"))]
    // SAFETY: the application gives a string.
    if let Some(address) = unsafe { crate::client::string(name) }.ok().and_then(|name| x11::address(&name)) {
        return address;
    }
    // SAFETY: the two have one contract.
    unsafe { eglGetProcAddress(name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn glXGetProcAddressARB(name: *const GLchar) -> *const c_void {
    // SAFETY: the two have one contract.
    unsafe { glXGetProcAddress(name) }
}

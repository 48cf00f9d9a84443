//! The host's EGL functions. A failure comes back as an `Err`, and leaves no error on the host.

use std::ffi::CStr;

pub use generated::*;

use super::library;
use crate::backend::egl_types::*;
use crate::backend::window_system::{Error, Result};
use crate::egl_enums as egl;

#[allow(dead_code, clippy::all, reason = "generated")]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/egl_calls.rs"));
}

/// Before EGL 1.5, core functions can only be found as exports. Those of extensions need not be exported.
pub fn find(name: &CStr) -> Option<*const c_void> {
    if CORE_FUNCTIONS.contains(&name) {
        return library::export(name);
    }
    Some(library::proc_address(name)).filter(|address| !address.is_null())
}

pub fn take_error() -> Option<Error> {
    // SAFETY: it takes nothing.
    let code = unsafe { eglGetError() }.ok()?;
    (code != egl::SUCCESS).then_some(Error::Code(code))
}

/// `eglGetDisplay` fails without an error, and so must ours.
fn last_error() -> Error {
    take_error().unwrap_or(Error::Code(egl::SUCCESS))
}

//! The C boundary of EGL's functions.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use generated::eglGetProcAddress;

use super::{commands, gl_side, thread};
use crate::backend::egl_types::*;
use crate::backend::window_system;
use crate::backend::window_system::{Error, Result};
use crate::egl_enums::TRUE;

#[allow(unused_unsafe, clippy::all, clippy::undocumented_unsafe_blocks, reason = "generated")]
pub mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/egl_entry_points.rs"));
}

pub struct EntryPoint {
    address: *const c_void,
    /// `None` for a core function.
    extension: Option<&'static str>,
}

/// Runs a command, stops a panic, and sets the thread's error. A failure returns zero: false, or no handle.
fn run<T: Default>(command: impl FnOnce() -> Result<T>) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        // An error that an extension's function left is no longer the last call's.
        window_system().take_extension_error();
        command()
    }));
    let outcome = outcome.unwrap_or(Err(Error::BAD_ALLOC));
    thread::set_error(outcome.as_ref().err().copied());
    outcome.unwrap_or_default()
}

/// The address of a function of EGL or a command of GL.
pub fn address(name: &CStr) -> Option<*const c_void> {
    if !name.to_bytes().starts_with(b"egl") {
        return gl_side::command_address(name);
    }
    let Some(EntryPoint { address, extension }) = generated::entry_point(name) else {
        return window_system().extension_function(name);
    };
    // Applications take an address as a promise that the function works.
    let is_offered = |extension| window_system().extension_function(name).is_some() || client_has(extension);
    extension.is_none_or(is_offered).then_some(address)
}

fn client_has(extension: &str) -> bool {
    let extensions = commands::client().extensions.as_deref().unwrap_or_default();
    extensions.to_string_lossy().split_whitespace().any(|name| name == extension)
}

//! The back end's functions on the optional route. One that it lacks fails with [`Error::Unsupported`].

use std::ffi::CStr;

pub use generated::*;

use crate::backend::egl_types::*;
use crate::backend::window_system;
use crate::backend::window_system::{Error, Result};

#[allow(dead_code, clippy::all, reason = "generated")]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/egl_calls.rs"));
}

fn find(name: &CStr) -> Option<*const c_void> {
    window_system().extension_function(name)
}

fn last_error() -> Error {
    window_system().take_extension_error().unwrap_or(Error::Unsupported)
}

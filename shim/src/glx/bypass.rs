//! Tells the user when a program under `glslate run` has got past it to the system's GL, as by opening that by its path.
//!
//! `run` names this library to the system's libglvnd as its first driver. So libglvnd calls one of these functions
//! when it is used. They decline, and it goes on to the real drivers.

use std::ffi::{c_int, c_uint};
use std::sync::Once;

use crate::{error, settings};

fn tell(library: &'static str) {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        error::log_safely(|| {
            settings::get();
            tracing::error!("this program has found the system's {library} by itself, and does not draw with glslate");
        });
    });
}

#[unsafe(no_mangle)]
extern "C" fn __glx_Main() -> c_int {
    tell("libGLX");
    0
}

#[unsafe(no_mangle)]
extern "C" fn __egl_Main() -> c_uint {
    // Otherwise it is a back end of ours that is using the system's EGL.
    if !settings::have_been_read() {
        tell("libEGL");
    }
    0
}

//! EGL, over a back end's [`WindowSystem`](crate::backend::window_system::WindowSystem). Every context is desktop GL,
//! whichever API is bound, unless `GLSLATE_ES_CONTEXTS` is set.
//!
//! | Module | Holds |
//! |---|---|
//! | [`entry`] | the C boundary, generated from Khronos's `egl.xml` |
//! | [`commands`] | one function for each entry point, under its name |
//! | [`objects`] | the tables of displays, configs, surfaces and contexts |
//! | [`thread`], [`binding`] | a thread's error and bound API, and what is current on it |
//! | [`config_choice`], [`context_request`] | what the lists of `eglChooseConfig` and `eglCreateContext` mean |
//! | [`arguments`] | the application's pointers |
//! | [`optional`] | the functions that a back end may lack |
//! | [`gl_side`] | all that EGL asks of GL |

mod arguments;
mod binding;
mod commands;
mod config_choice;
mod context_request;
mod entry;
mod gl_side;
mod objects;
mod optional;
mod thread;

pub use entry::eglGetProcAddress;
#[cfg(not(target_os = "android"))]
pub use entry::generated as functions;

use crate::backend::window_system::{Error, Result};

fn ensure(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

//! `libglslate_gl.so`: desktop OpenGL and its EGL, over a phone's own driver.
//!
//! Each layer uses only those below it, and `docs/architecture.md` follows a shader and a draw through them.
//!
//! | Layer | Job |
//! |---|---|
//! | [`egl`], [`glx`], [`entry`] | the C boundary, and EGL's objects |
//! | [`api`] | GL's commands: they validate, change the state and mark it dirty |
//! | [`emulate`] | carries commands out, and makes up for what a device lacks |
//! | [`state`] | all of GL's state and objects, as plain data |
//! | [`backend`] | the interface to a GPU's API, and the back ends |
//! | the rest | GL's types, errors, pixels, settings and the cache |
//!
//! The build script writes an entry point for every command of GL 4.6, and for its aliases. Each calls the method of
//! [`api::Context`] that has its name. Where there is none, it raises `GL_INVALID_OPERATION` and logs once.

#![allow(non_snake_case, reason = "commands keep GL's names")]

mod api;
mod backend;
mod cache;
mod client;
mod egl;
mod egl_enums;
mod emulate;
mod entry;
mod error;
mod gl;
mod glx;
mod pixels;
mod settings;
mod state;
mod task;

// blake3 defines this for its own NEON code, and rustc would export it.
#[cfg(all(target_arch = "aarch64", any(target_os = "android", target_os = "linux")))]
std::arch::global_asm!(".hidden blake3_compress_in_place_portable");

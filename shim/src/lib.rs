//! `libglslate_gl.so`: desktop OpenGL over the host's EGL and OpenGL ES.
//!
//! # Entry points
//!
//! The build script writes one for every command of GL 4.6. A command that ES has, in core or by an extension, is a
//! plain forward. One that ES lacks raises `GL_INVALID_OPERATION` and logs once. To do anything else, write a method
//! of [`Context`](context::Context) with the command's name and parameters, in any file:
//!
//! ```ignore
//! impl Context {
//!     pub fn glClearDepth(&mut self, depth: GLdouble) -> Result {
//!         gles::ClearDepthf(depth as f32);
//!         Ok(())
//!     }
//! }
//! ```
//!
//! The script finds it by the words `fn glClearDepth`, so a macro that defines commands must be called with those
//! words. Aliases such as `glUniform1fARB` follow by themselves. The method is `unsafe` if it takes a pointer, and its
//! contract is then GL's. An `Err` becomes the GL error, and a panic becomes `GL_OUT_OF_MEMORY`.
//!
//! # Where things are
//!
//! | Module | Holds |
//! |---|---|
//! | [`gl`] | types and enums |
//! | [`host`] | the host's version, extensions, features and limits; its commands, under their core names, in [`host::gles`] |
//! | [`error`] | the error flag; `checked` learns whether a host call failed; `unsupported` logs once |
//! | [`client`] | the application's pointers as slices and strings |
//! | [`context`] | a context, which one thread owns while it is current, and its share group, which has locks |
//! | [`extensions`] | what is advertised, and on which hosts |
//! | [`state`] | `glGet*`, `glEnable`, strings, and the raster state that ES lacks |
//! | [`buffer`], [`texture`], [`framebuffer`] | those objects, which have other names on the host |
//! | [`format`], [`pixels`] | the host format that holds each internal format; pixel store state and conversion |
//! | [`query`] | query objects and conditional rendering |
//! | [`program`], [`draw`], [`compat`] | programs; vertex arrays, draws and transform feedback; fixed-function state |
//!
//! `glGet*` and `glEnable` ask each module in turn through its `*_state` and `*_capability` methods, and then the host.
//!
//! # A draw
//!
//! 1. `Context::prepare_for_draw`, which says whether conditional rendering lets it run.
//!    If nothing has [unsettled](context::Context::unsettle) the last draw's choice, steps 2 and 3 are skipped.
//! 2. For each image, `Context::prepare_image`, and for each sampler, `Context::prepare_sampler`. They put the right
//!    texture on the host's unit, and say what is left to the shader.
//! 3. `Context::send_blending` shares each draw buffer's work between the host and the shader. Fragment output `i` always
//!    goes to the host's draw buffer `i`, because `glDrawBuffers` reorders the host's attachments.
//! 4. What is left to the shader makes the key of a variant, which gets its uniforms and storage buffers.
//! 5. The variant's `Escort` says what happens around the host's draws: rounds of blending, or counting samples.

#![allow(non_snake_case, reason = "commands keep GL's names")]

mod buffer;
mod client;
mod compat;
mod context;
mod draw;
mod egl;
mod entry;
mod error;
mod extensions;
mod format;
mod forms;
mod framebuffer;
mod gl;
mod glx;
mod host;
mod label;
mod names;
mod pixels;
mod program;
mod query;
mod settings;
mod state;
mod texture;

// blake3 defines this for its own NEON code, and rustc would export it.
#[cfg(all(target_arch = "aarch64", any(target_os = "android", target_os = "linux")))]
std::arch::global_asm!(".hidden blake3_compress_in_place_portable");

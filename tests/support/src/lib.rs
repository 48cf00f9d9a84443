//! What glslate's tests and benchmarks share. `docs/testing.md` is the manual.

#[macro_use]
pub mod gl;

pub mod driver;
pub mod egl;
pub mod paths;
pub mod phone;
pub mod piglit;
pub mod process;
pub mod setup;
pub mod spy;
pub mod tools;
pub mod validators;
pub mod vulkan;

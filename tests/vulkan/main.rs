//! Programs that really draw, on lavapipe with the validation layer on: a proof of each pass and of each of GL's
//! conventions, and piglit's `.shader_test` files.

#![expect(unsafe_code, reason = "Vulkan is a C interface")]

mod conventions;
mod emulation;
mod gl;
#[path = "../../examples/render/gpu.rs"]
mod gpu;
mod passes;
mod piglit;
#[path = "../../examples/render/pipeline.rs"]
mod pipeline;
mod pipeline_cache;
#[path = "../piglit/profile.rs"]
mod profile;
mod proof;
mod script;
#[path = "../passes/tools.rs"]
mod tools;
mod uniforms;

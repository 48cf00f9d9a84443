//! Programs that really draw, on lavapipe with the validation layer on: a proof of each pass and of each of GL's
//! conventions.

#![expect(unsafe_code, reason = "Vulkan is a C interface")]

mod conventions;
mod emulation;
mod passes;
mod pipeline_cache;
mod proof;
mod uniforms;

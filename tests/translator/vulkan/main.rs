//! Programs that really draw, on lavapipe with the validation layer on: a proof of each pass and of each of GL's
//! conventions.

#![expect(unsafe_code, reason = "Vulkan is a C interface")]

mod attributes;
mod blending;
mod borders;
mod captures;
mod clipping;
mod conventions;
mod emulation;
mod own_uniforms;
mod passes;
mod pipeline_cache;
mod proof;
mod rig;
mod smoothing;
mod textures;
mod uniforms;

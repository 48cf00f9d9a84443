//! Draws with glslate's SPIR-V on lavapipe, with no libGL in between.

pub mod gl;
pub mod script;

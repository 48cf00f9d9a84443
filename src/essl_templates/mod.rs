//! ESSL that glslate writes itself, from templates, where SPIRV-Cross writes all the rest.
//! The clipper's template serves Vulkan too.

pub(crate) mod clipper;
pub(crate) mod polyfills;

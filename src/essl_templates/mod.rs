//! ESSL that glslate writes itself, from templates, where SPIRV-Cross writes all the rest.

pub(crate) mod clipper;
pub(crate) mod polyfills;

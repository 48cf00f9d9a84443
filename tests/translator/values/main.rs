//! Runs each shader untranslated on Mesa's desktop GL and translated on Mesa's GLES, and compares the values.
//!
//! Every program's SPIR-V also goes through `spirv-val`, and its ESSL through `glslangValidator`.

#[macro_use]
extern crate test_support;

mod harness;

mod aggregates;
mod blocks;
mod builtins;
mod captures;
mod constructors;
mod devices;
mod essl_sources;
mod fixed_function;
mod functions;
mod large;
mod lenient;
mod locations;
mod memory;
mod operators;
mod precision;
mod reshaping;
mod stages;
mod statements;
mod textures;
mod traps;

//! The libGL from outside, loaded as a launcher loads it: contexts, buffers, textures and framebuffers.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "these tests call a driver")]

#[macro_use]
extern crate test_support;

mod blocks;
mod buffers;
mod contexts;
mod debug_output;
mod deleted_buffers;
mod framebuffers;
mod harness;
mod hosts;
mod misuse;
mod processes;
mod run;
mod textures;
mod validation;

//! What is particular to the Vulkan back end: what it records, how it fails, and when it is chosen.
//!
//! Each test runs in a process of its own, under the validation layer and a [spy](test_support::spy).

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "these tests call a driver")]

#[macro_use]
extern crate test_support;

mod choice;
mod counts;
mod failures;
mod harness;
mod memory;
mod phones;
mod relaunches;

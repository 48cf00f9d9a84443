//! The libGL's programs, vertex arrays and draws, and whole games on it.

#![allow(unsafe_code, reason = "the tests call GL")]

#[macro_use]
extern crate test_support;

mod caching;
mod cases;
mod devices;
mod games;
mod harness;
mod indirect;
mod programs;
mod vertices;

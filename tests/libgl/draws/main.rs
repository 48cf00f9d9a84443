//! The libGL's programs, vertex arrays and draws, and whole games on it.

#![allow(unsafe_code, reason = "the tests call GL")]

#[macro_use]
extern crate test_support;

mod atomics;
mod caching;
mod captures;
mod cases;
mod devices;
mod games;
mod harness;
mod indirect;
mod multisampled_images;
mod pipelines;
mod programs;
mod rasterising;
mod spirv;
mod verdicts;
mod vertices;
mod wide_numbers;

use test_support::phone::Phone;
use test_support::process::{rerun, rerun_on_vulkan};
use test_support::setup::Host;

#[test]
fn rerun_gl_4_as_phones() {
    for phone in [Phone::Adreno610, Phone::MaliG52] {
        rerun(Host::ProfileOf(phone), &["captures::", "pipelines::", "rasterising::"]);
    }
}

#[test]
fn rerun_with_vulkan() {
    // The games and the verdicts choose their own back ends. The others need a mock of GLES, or its limits.
    let skipped = [
        "games::",
        "verdicts::",
        "a_binary_that_the_host_refuses",
        "a_binary_with_transform_feedback",
        "a_warm_launch",
        "the_host_gets_one_shader",
        "a_quirk",
        "a_link_is_held",
        "limits_are_no_higher",
        "a_phone_waits",
        "a_limit_of_the_hosts",
        "what_the_host_refuses",
    ];
    rerun_on_vulkan(Host::Whole, &[], &skipped);
}

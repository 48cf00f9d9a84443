//! Random programs of several stages, with stores or with subgroup operations, through the libGL as a Mali-G52. What each must
//! write is worked out on the CPU.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "these tests call a driver")]

#[macro_use]
extern crate test_support;

mod graphics;
mod run;
mod stores;
mod subgroups;
#[expect(dead_code, reason = "the generator of compute shaders uses the rest")]
#[path = "../../translator/generated/types.rs"]
mod types;

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use test_support::phone::Phone;
use test_support::process::in_own_process;
use test_support::setup::{Backend, Host, Setup};

use crate::run::Program;

/// `GENERATED_SEEDS=FIRST..END` chooses others.
fn seeds(count: u64) -> Range<u64> {
    let Ok(seeds) = env::var("GENERATED_SEEDS") else { return 0..count };
    let (first, end) = seeds.split_once("..").expect("GENERATED_SEEDS is FIRST..END");
    first.parse().expect("a seed is a number")..end.parse().expect("a seed is a number")
}

fn as_mali(backend: Backend, child: &mut Command) -> &mut Command {
    // Nearly all the time goes to compiling.
    child.envs([("GLSLATE_CACHE", "off"), ("GALLIVM_PERF", "nopt"), ("MESA_SHADER_CACHE_DISABLE", "true")]);
    child.env("LP_NATIVE_VECTOR_WIDTH", "128");
    Setup { backend, host: Host::Phone(Phone::MaliG52) }.apply(child)
}

fn all_agree(backend: Backend, kind: &str, count: u64, generate: fn(u64) -> Program) {
    let check = || {
        let _context = run::open();
        let mut failures = Vec::new();
        for seed in seeds(count) {
            let program = generate(seed);
            // The sources are left behind if a driver crashes.
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{kind}-{seed}-{}.glsl", backend.name()));
            fs::write(&path, program.stages.iter().map(|stage| stage.1.as_str()).collect::<String>()).unwrap();
            match run::run(&program) {
                Ok(found) if found == program.expected => fs::remove_file(path).unwrap(),
                other => failures.push(format!("{}: {other:x?} is not {:x?}", path.display(), program.expected)),
            }
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    };
    in_own_process(|child| as_mali(backend, child), check);
}

#[test]
fn graphics_programs_agree_on_gles() {
    all_agree(Backend::Gles, "graphics", 150, graphics::generate);
}

#[test]
fn graphics_programs_agree_on_vulkan() {
    all_agree(Backend::Vulkan, "graphics", 150, graphics::generate);
}

#[test]
fn stores_agree_on_gles() {
    all_agree(Backend::Gles, "stores", 60, stores::generate);
}

#[test]
fn stores_agree_on_vulkan() {
    all_agree(Backend::Vulkan, "stores", 60, stores::generate);
}

#[test]
fn subgroups_agree_on_gles() {
    all_agree(Backend::Gles, "subgroups", 50, subgroups::generate);
}

#[test]
fn subgroups_agree_on_vulkan() {
    all_agree(Backend::Vulkan, "subgroups", 50, subgroups::generate);
}

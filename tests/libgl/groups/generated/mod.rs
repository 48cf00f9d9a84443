//! Random programs with barriers in branches, loops, functions and operands. Each is evaluated on the CPU, and must
//! give the same words through the libGL.

mod evaluate;
mod generate;
mod print;
mod tree;

use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use glslate::{CompileOptions, Device, GlState, LinkOptions, Program, Shader, Stage, TranslateOptions};
use test_support::driver::Driver;
use test_support::phone::Phone;
use test_support::process::in_own_process;
use test_support::setup::{Backend, Host, Setup};
use test_support::validators::{check_essl, check_spirv};

use crate::compute::{Compute, prepare};

/// `GENERATED_SEEDS=FIRST..END` chooses others.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(seeds) = env::var("GENERATED_SEEDS") else { return usual };
    let (first, end) = seeds.split_once("..").expect("GENERATED_SEEDS is FIRST..END");
    first.parse().expect("a seed is a number")..end.parse().expect("a seed is a number")
}

fn check(compute: &Compute, program: &tree::Program) -> Result<(), String> {
    let expected = evaluate::evaluate(program);
    compute.link(&program.to_string())?;
    let buffer = compute.buffer_at(glow::SHADER_STORAGE_BUFFER, 0, &vec![0; expected.len()]);
    compute.dispatch(program.groups);
    let found = compute.read(buffer, expected.len());
    let wrong: Vec<_> = (0..expected.len()).filter(|&at| found[at] != expected[at]).collect();
    wrong.first().map_or(Ok(()), |at| Err(format!("{} of {} are wrong, from {at} on", wrong.len(), found.len())))
}

fn agree(setup: Setup, usual: Range<u64>) {
    in_own_process(
        |child| prepare(setup, child),
        || {
            let (compute, mut failures) = (Compute::open(Driver::LibGl), Vec::new());
            for seed in seeds(usual) {
                let program = generate::generate(seed);
                // It is left behind if a driver crashes.
                let name = format!("groups-{seed}-{:?}-{:?}.comp", setup.backend, setup.host);
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
                fs::write(&path, program.to_string()).unwrap();
                match check(&compute, &program) {
                    Ok(()) => fs::remove_file(path).unwrap(),
                    Err(fault) => failures.push(format!("{}: {fault}", path.display())),
                }
            }
            assert!(failures.is_empty(), "{}", failures.join("\n"));
        },
    );
}

#[test]
fn agree_as_mali_g52_on_gles() {
    agree(Setup { backend: Backend::Gles, host: Host::Phone(Phone::MaliG52) }, 0..150);
}

#[test]
fn agree_as_mali_g52_on_vulkan() {
    agree(Setup::vulkan(Host::Phone(Phone::MaliG52)), 50..200);
}

/// This checks the generator and its evaluator.
#[test]
fn agree_where_nothing_is_folded() {
    agree(Setup { backend: Backend::Gles, host: Host::Whole }, 0..20);
}

#[test]
fn the_validators_accept_the_folded_code() {
    let mut state = GlState::default();
    (state.emulation.moves_shared_memory, state.emulation.storage_binding) = (true, 1);
    let options = TranslateOptions::default().device(Device::named("mali-g52").unwrap()).gl_state(state);
    for seed in seeds(0..40) {
        let source = generate::generate(seed).to_string();
        let shader = Shader::compile(Stage::Compute, source.as_str(), &CompileOptions::default()).unwrap();
        let program = Program::link(&[shader], &LinkOptions::default()).unwrap();
        let verdict = check_spirv(&program.to_spirv(&options).unwrap().stages)
            .and_then(|()| check_essl(&program.to_essl(&options).unwrap().stages));
        verdict.unwrap_or_else(|refusal| panic!("seed {seed}: {refusal}"));
    }
}

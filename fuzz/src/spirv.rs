//! The SPIR-V reader, the passes, and modules as a game's shaders.
//!
//! The input is a word that chooses the passes, and then a program's modules.

use std::process::Command;

use fastrand::Rng;
use glslate::passes::{self, Module, Outcome, PassError, Split};
use glslate::{CompileOptions, Dialect, LinkOptions, Program, Shader, Stage, TranslateOptions, spirv_to_glsl};

use crate::{choices, in_crate, translate};

pub(crate) const MAGIC: u32 = 0x0723_0203;

pub(crate) fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

pub(crate) fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn run(input: &[u8]) {
    let Some((choice, modules)) = input.split_at_checked(4) else { return };
    let words = words(modules);
    let modules = words.chunk_by(|_, &next| next != MAGIC);
    let Ok(mut stages) = modules.map(Module::from_words).collect::<Result<Vec<_>, _>>() else { return };

    let mut random = choices(choice);
    as_shaders(&stages, &mut random.fork());
    let write = |stages: &[Module]| stages.iter().map(Module::to_words).collect::<Vec<_>>();
    let mut before = write(&stages);
    for _ in 0..6 {
        let changed = run_a_pass(&mut stages, &mut random) == Ok(Outcome::Changed);
        let after = write(&stages);
        assert!(changed || after == before, "a pass changed a module and did not say so");
        before = after;
    }
}

/// What `glSpecializeShader` and `glLinkProgram` do with them.
fn as_shaders(modules: &[Module], random: &mut Rng) {
    let constants = [(7, random.u32(..8))];
    let mut shaders = Vec::new();
    for (module, &stage) in modules.iter().flat_map(|module| Stage::ALL.iter().map(move |stage| (module, stage))) {
        let source =
            spirv_to_glsl(module, stage, "main", &constants).or_else(|_| spirv_to_glsl(module, stage, "main", &[]));
        shaders.extend(source.ok().and_then(|source| Shader::compile(stage, source, &CompileOptions::default()).ok()));
    }
    if let Ok(program) = Program::link(&shaders, &LinkOptions::default().separable(true)) {
        translate::without_fault(program.to_spirv(&TranslateOptions::default()));
        translate::without_fault(program.to_essl(&TranslateOptions::default()));
    }
}

/// The block names are those of `passes.vert`.
fn run_a_pass(stages: &mut [Module], random: &mut Rng) -> Result<Outcome, PassError> {
    match random.u8(..5) {
        0 => passes::flatten_xfb_blocks(stages, &["B"], &mut ["B.m".to_owned(), "B.s[1].a".to_owned()]),
        1 => passes::zero_base_vertex(stages),
        2 => passes::ubo_to_push_constants(stages, "U", 256),
        3 => passes::legalize_multidim_array(stages),
        _ => passes::split_descriptors(stages, random.choice([Split::Composites, Split::Arrays, Split::All]).unwrap()),
    }
}

fn glslang(shader: &str, flags: &[&str]) -> Vec<u8> {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new("glslangValidator");
    command.arg("-o").arg(output.path()).args(flags).arg(in_crate(shader));
    assert!(command.output().expect("glslangValidator is on PATH").status.success());
    std::fs::read(output).unwrap()
}

/// glslate's SPIR-V for the seeds of the translation, and glslang's for a shader that gives every pass work
/// and for one with much control flow.
pub fn seeds() -> Vec<Vec<u8>> {
    let programs = translate::seeds().into_iter().filter_map(|seed| translate::link(&seed, Dialect::Lenient));
    let ours = programs.filter_map(|program| program.to_spirv(&TranslateOptions::default()).ok());
    let ours = ours.map(|spirv| spirv.stages.iter().flat_map(|(_, words)| bytes(words)).collect());
    let theirs =
        [&["-V"][..], &["-G"], &["-V", "--target-env", "vulkan1.3"]].map(|flags| glslang("passes.vert", flags));
    let for_opengl = [&["-G"][..], &["-G", "-Os"]].map(|flags| glslang("../tests/libgl/draws/spirv.comp", flags));
    let modules = ours.chain(theirs.into_iter().cycle().take(12)).chain(for_opengl.into_iter().cycle().take(12));
    (0u32..).zip(modules).map(|(choice, modules)| [&choice.to_le_bytes()[..], &modules].concat()).collect()
}

//! The whole translation. The input has the form of a `.shader_test`: sections such as `[vertex shader]`.
//!
//! Its first bytes choose the options, and a `[capture]` section names outputs for transform feedback. If
//! `GLSLATE_FUZZ_OUTPUT` names a folder, each stage that is translated goes there, for validators to judge.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use fastrand::Rng;
use glslate::passes::Split;
use glslate::{
    CaptureMode, CompileOptions, DepthMode, Device, Dialect, GlState, LinkOptions, Program, PushConstants, Shader,
    Stage, TranslateError, TranslateOptions, Variant,
};

use crate::{choices, files, in_crate};

static OUTPUT: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::var_os("GLSLATE_FUZZ_OUTPUT").map(PathBuf::from));

pub fn run(input: &[u8]) {
    let mut random = choices(input);
    let (tries_strict, options) = (random.u8(..4) == 0, translate_options(&mut random));
    let program = link(input, Dialect::Lenient);
    let strict = tries_strict.then(|| link(input, Dialect::Strict)).flatten();
    assert!(program.is_some() || strict.is_none(), "only the strict dialect takes it");
    let Some(program) = program else { return };

    let spirv = without_fault(program.to_spirv(&options));
    // The strict dialect also looks at unused uniforms, which can change the order of the others.
    if let Some(strict) = strict.filter(|strict| strict.reflection() == program.reflection()) {
        assert!(without_fault(strict.to_spirv(&options)) == spirv, "the dialects disagree on a valid program");
    }
    for (stage, words) in spirv.iter().flat_map(|spirv| &spirv.stages) {
        keep(input, &format!("{}.spv", stage.extension()), &crate::spirv::bytes(words));
    }
    for (stage, source) in without_fault(program.to_essl(&options)).iter().flat_map(|essl| &essl.stages) {
        keep(input, stage.extension(), source.as_bytes());
    }
}

pub(crate) fn without_fault<T>(outcome: Result<T, TranslateError>) -> Option<T> {
    match outcome {
        Err(fault @ TranslateError::Internal { .. }) => panic!("{fault}"),
        outcome => outcome.ok(),
    }
}

/// Equal outputs share a file, beside which lies an input that gave it.
fn keep(input: &[u8], extension: &str, output: &[u8]) {
    let Some(folder) = &*OUTPUT else { return };
    let stem = folder.join(&blake3::hash(output).to_hex()[..16]);
    if !stem.with_extension(extension).exists() {
        fs::write(stem.with_extension(extension), output).unwrap();
        fs::write(stem.with_extension("input"), input).unwrap();
    }
}

/// Each section's header, without its brackets, and its text.
fn sections(input: &[u8]) -> Vec<(&[u8], Vec<u8>)> {
    let mut sections: Vec<(&[u8], Vec<u8>)> = Vec::new();
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_prefix(b"[").and_then(|rest| rest.strip_suffix(b"]\n")) {
            Some(header) => sections.push((header, Vec::new())),
            None => sections.last_mut().into_iter().for_each(|(_, text)| text.extend(line)),
        }
    }
    sections
}

pub(crate) fn link(input: &[u8], dialect: Dialect) -> Option<Program> {
    let mut random = choices(input).fork();
    let mut options = LinkOptions::default().separable(random.u8(..4) == 0);
    let mut shaders = Vec::new();
    for (header, text) in sections(input) {
        if let Some(&stage) = Stage::ALL.iter().find(|stage| header == format!("{stage} shader").as_bytes()) {
            shaders.push(Shader::compile(stage, text, &CompileOptions::default().dialect(dialect)).ok()?);
        } else if header == b"capture" {
            let mode = if random.bool() { CaptureMode::Interleaved } else { CaptureMode::Separate };
            options = options.capture(String::from_utf8_lossy(&text).split_whitespace(), mode);
        }
    }
    Program::link(&shaders, &options).ok()
}

fn translate_options(random: &mut Rng) -> TranslateOptions {
    let device = Device::named(random.choice(Device::NAMES).unwrap()).unwrap();
    let options = TranslateOptions::default().device(device).flatten_captured_blocks(random.bool());
    let options = if random.bool() { options.gl_state(gl_state(random)) } else { options };
    match random.u8(..8) {
        0 => options.variant(Variant::ZeroBaseVertex),
        1 => options.push_constants(PushConstants::Nothing),
        2 => options.split_descriptors(Split::All),
        _ => options,
    }
}

fn gl_state(random: &mut Rng) -> GlState {
    let mut state = GlState::default();
    state.broadcast_color = random.u32(1..=8);
    state.clamp_vertex_color = random.bool();
    state.clamp_fragment_color = random.bool();
    state.two_sided_color = random.bool();
    state.flat_color = random.bool();
    state.clip_planes = if random.bool() { random.u8(..) } else { 0 };
    state.disabled_clip_distances = random.u8(..);
    state.depth_zero_to_one = random.bool();
    state.upper_left_origin = random.bool();
    state.point_size_uniform = random.bool();
    state.point_origin_lower_left = random.bool();
    state.depth_modes = vec![(random.u32(..3), DepthMode::Alpha)];
    state.lod_bias = random.bool();
    state
}

/// The cases, and the example game's programs.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut programs = BTreeMap::<PathBuf, Vec<u8>>::new();
    for (path, source) in files(&in_crate("../examples/shaders/game")) {
        let stage = Stage::from_extension(path.extension().unwrap().to_str().unwrap()).unwrap();
        let header = format!("\n[{stage} shader]\n");
        programs.entry(path.with_extension("")).or_default().extend([header.as_bytes(), &source].concat());
    }
    let cases = files(&in_crate("../tests/libgl/cases")).into_iter().map(|(_, case)| case);
    let numbered = cases.chain(programs.into_values()).enumerate();
    numbered.map(|(number, program)| [format!("{number:8}\n").into_bytes(), program].concat()).collect()
}

//! Runs each program of a folder that has storage outside the fragment stage on [made-up inputs](crate::inputs), as phones and with no emulation, and
//! compares all that they write.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use glslate::reflect::{DataType, Reflection};
use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage, Stages};
use test_support::driver::Driver;
use test_support::paths::in_checkout;
use test_support::phone::Phone;
use test_support::process::own_tests;
use test_support::setup::{Backend, Host, Setup};

use crate::compute::{Compute, prepare};
use crate::draw::draw;
use crate::inputs::{Inputs, Output};
use crate::values::Variation;

/// These tell a child process which program to run, on which driver, and where to leave what it writes.
const PROGRAM_VARIABLE: &str = "GROUPS_CHILD_PROGRAM";
const RESULTS_VARIABLE: &str = "GROUPS_CHILD_RESULTS";
const SYSTEM_VARIABLE: &str = "GROUPS_CHILD_ON_SYSTEM";

/// The relative error of a half float's last bit. Subgroups of another size add in another order.
const TOLERANCE: f32 = 1.0 / 1024.0;

const STAGES: [(Stage, u32); 6] = [
    (Stage::Vertex, glow::VERTEX_SHADER),
    (Stage::TessControl, glow::TESS_CONTROL_SHADER),
    (Stage::TessEvaluation, glow::TESS_EVALUATION_SHADER),
    (Stage::Geometry, glow::GEOMETRY_SHADER),
    (Stage::Fragment, glow::FRAGMENT_SHADER),
    (Stage::Compute, glow::COMPUTE_SHADER),
];
/// On GLES, a phone may refuse a program for these.
const HARD_LIMITS: [&str; 2] = ["TEXTURE_IMAGE_UNITS", "GL_MAX_DRAW_BUFFERS"];

#[derive(Default, borsh::BorshSerialize, borsh::BorshDeserialize)]
struct Results {
    outputs: Vec<Output>,
    stored_words: usize,
    drawn_words: usize,
}

/// The files that have this path but for their extensions.
fn sources(path: &Path) -> Vec<(Stage, u32, String)> {
    let read = |(stage, kind): (Stage, u32)| {
        let bytes = fs::read(path.with_added_extension(stage.extension())).ok()?;
        Some((stage, kind, String::from_utf8_lossy(&bytes).into_owned()))
    };
    STAGES.into_iter().filter_map(read).collect()
}

fn linked(path: &Path) -> Result<Program, String> {
    let compile = |(stage, _, source)| Shader::compile(stage, String::as_str(&source), &CompileOptions::default());
    let shaders: Result<Vec<_>, _> = sources(path).into_iter().map(compile).collect();
    Program::link(&shaders.map_err(|log| log.to_string())?, &LinkOptions::default()).map_err(|log| log.to_string())
}

/// Whether it is a compute program, or has storage before the rasterizer.
fn may_be_emulated(reflection: &Reflection) -> bool {
    let opaque =
        reflection.uniforms.iter().filter(|own| matches!(own.ty, DataType::Image(_) | DataType::AtomicCounter));
    let users = reflection.storage_blocks.iter().map(|block| block.stages).chain(opaque.map(|own| own.stages));
    users.flat_map(Stages::iter).any(|stage| stage != Stage::Fragment)
}

fn words(outputs: &[Output]) -> impl Iterator<Item = u32> {
    outputs.iter().flat_map(|output| &output.words).copied()
}

fn run_here(path: &Path, driver: Driver) -> Result<Results, String> {
    let (linked, sources, compute) = (linked(path)?, sources(path), Compute::open(driver));
    let stages = Vec::from_iter(sources.iter().map(|(_, kind, source)| (*kind, source.as_str())));
    let (program, reflection, mut results) = (compute.link_stages(&stages)?, linked.reflection(), Results::default());
    for variation in Variation::ALL {
        if variation == Variation::LargeScreen && results.stored_words + results.drawn_words > 0 {
            break;
        }
        let inputs = Inputs::bind(&compute, program, reflection, variation)?;
        let (before, mut drawn) = (inputs.read(), Vec::new());
        match reflection.local_size {
            // Groups that lie along an axis which the shader ignores would race for the same texels.
            Some(size) => compute.dispatch(size.map(|side| side.min(2))),
            None => drawn = draw(&compute, reflection, variation),
        }
        let stored = inputs.read();
        results.stored_words += words(&before).zip(words(&stored)).filter(|(old, new)| old != new).count();
        results.drawn_words += words(&drawn).filter(|&word| word != 0).count();
        let named = |output: Output| Output { name: format!("{}, {variation:?}", output.name), ..output };
        results.outputs.extend(stored.into_iter().chain(drawn).map(named));
    }
    Ok(results)
}

/// In a process of its own, since the drivers read their settings once, and may crash.
fn run(path: &Path, driver: Driver, setup: Setup) -> Result<Results, String> {
    let results = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("groups-{}", std::process::id()));
    let mut child = own_tests(&["folder::programs_write_the_same_when_emulated", "--exact", "--nocapture"]);
    prepare(setup, &mut child).env(PROGRAM_VARIABLE, path).env(RESULTS_VARIABLE, &results);
    child.envs((driver == Driver::System).then_some((SYSTEM_VARIABLE, "1")));
    let output = child.output().map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    let bytes = fs::read(&results).and_then(|bytes| fs::remove_file(results).map(|()| bytes));
    borsh::from_slice::<Result<Results, String>>(&bytes.unwrap()).unwrap()
}

fn are_close(found: f32, expected: f32) -> bool {
    found.is_nan() && expected.is_nan() || (found - expected).abs() <= TOLERANCE * expected.abs()
}

/// Gives how many floats are only close.
fn compare(found: &Results, expected: &Results) -> Result<usize, String> {
    if found.outputs.len() != expected.outputs.len() {
        return Err("only one of the two runs needs a large screen".to_owned());
    }
    let mut inexact = 0;
    for (found, expected) in found.outputs.iter().zip(&expected.outputs) {
        let pairs = found.words.iter().zip(&expected.words).enumerate();
        let (close, wrong): (Vec<_>, Vec<_>) =
            pairs.filter(|(_, (own, other))| own != other).partition(|&(at, (&own, &other))| {
                expected.are_floats[at] && are_close(f32::from_bits(own), f32::from_bits(other))
            });
        if let Some((at, (own, other))) = wrong.first() {
            return Err(format!(
                "{} words of `{}` differ: word {at} is {own:#x}, not {other:#x}",
                wrong.len(),
                found.name
            ));
        }
        inexact += close.len();
    }
    Ok(inexact)
}

/// Each as the path of its files, less their extensions.
fn programs_in(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { programs_in(&path) } else { [path.with_extension("")].into() }).collect()
}

/// `GROUPS_PHONES=adreno-610,mali-g610` chooses others. These have the fewest invocations and the least memory.
fn phones() -> Vec<Phone> {
    let names = env::var("GROUPS_PHONES").unwrap_or_else(|_| "mali-g52,powervr-ge8320".to_owned());
    names.split(',').map(|name| name.parse().unwrap()).collect()
}

fn judge(found: Result<Results, String>, expected: &Results, is_own: bool) -> Result<String, String> {
    let found = match found {
        Err(log) if !is_own && HARD_LIMITS.iter().any(|limit| log.contains(limit)) => {
            return Ok("is refused for its samplers or draw buffers".to_owned());
        }
        found => found?,
    };
    let inexact = compare(&found, expected)?;
    match (expected.stored_words, expected.drawn_words) {
        (0, _) if is_own => Err("it stores nothing".to_owned()),
        (0, 0) => Ok("proves nothing, since it writes nothing".to_owned()),
        (stored, drawn) => {
            Ok(format!("agrees in {stored} stored and {drawn} drawn words, {inexact} of them inexactly"))
        }
    }
}

/// Prints a line for each run, and gives how many failed.
fn check(path: &Path, is_own: bool) -> usize {
    let mut failures = 0;
    for backend in Backend::ALL {
        // Mesa's desktop GL refuses much that packs write, so the libGL with no profile stands in for it.
        let driver = if is_own { Driver::System } else { Driver::LibGl };
        let expected = run(path, driver, Setup { backend, host: Host::Whole });
        // Its Vulkan has no stage between the vertex and the fragment stage.
        let lacks_a_stage =
            |phone| backend == Backend::Vulkan && phone == Phone::PowerVrGe8320 && sources(path).len() > 2;
        for phone in phones().into_iter().filter(|&phone| !lacks_a_stage(phone)) {
            let verdict = match &expected {
                Ok(expected) => {
                    judge(run(path, Driver::LibGl, Setup { backend, host: Host::Phone(phone) }), expected, is_own)
                }
                Err(error) => Err(format!("with no emulation: {error}")),
            };
            failures += usize::from(verdict.is_err());
            let verdict = verdict.unwrap_or_else(|error| format!("FAILS: {}", error.trim_end()));
            println!("{} as {} on {}: {verdict}", path.display(), phone.name(), backend.name());
        }
    }
    failures
}

/// `GROUPS_FOLDER=PATH` names other programs than our own.
#[test]
fn programs_write_the_same_when_emulated() {
    if let Some((program, results)) = env::var_os(PROGRAM_VARIABLE).zip(env::var_os(RESULTS_VARIABLE)) {
        let driver = if env::var_os(SYSTEM_VARIABLE).is_some() { Driver::System } else { Driver::LibGl };
        return fs::write(results, borsh::to_vec(&run_here(program.as_ref(), driver)).unwrap()).unwrap();
    }
    let given = env::var_os("GROUPS_FOLDER").map(PathBuf::from);
    let mut programs = programs_in(&given.clone().unwrap_or_else(|| in_checkout("tests/libgl/groups/programs")));
    // A pack has programs that compile only with other options.
    programs.retain(|path| linked(path).map_or(given.is_none(), |program| may_be_emulated(program.reflection())));
    assert!(!programs.is_empty(), "no program of the folder has storage outside the fragment stage");
    let failures: usize = programs.iter().map(|path| check(path, given.is_none())).sum();
    assert_eq!(failures, 0);
}

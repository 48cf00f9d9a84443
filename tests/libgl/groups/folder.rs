//! Runs each compute program of a folder on [made-up inputs](crate::inputs), as phones and with no emulation, and
//! compares all that they write.

use std::path::{Path, PathBuf};
use std::{env, fs};

use glslate::{CompileOptions, LinkOptions, Program, Shader, Stage};
use test_support::driver::Driver;
use test_support::paths::in_checkout;
use test_support::phone::Phone;
use test_support::process::own_tests;
use test_support::setup::{Backend, Host, Setup};

use crate::compute::{Compute, prepare};
use crate::inputs::{Inputs, Output};

/// These tell a child process which program to run, on which driver, and where to leave what it writes.
const PROGRAM_VARIABLE: &str = "GROUPS_CHILD_PROGRAM";
const RESULTS_VARIABLE: &str = "GROUPS_CHILD_RESULTS";
const SYSTEM_VARIABLE: &str = "GROUPS_CHILD_ON_SYSTEM";

/// The relative error of a half float's last bit. Subgroups of another size add in another order.
const TOLERANCE: f32 = 1.0 / 1024.0;

#[derive(borsh::BorshSerialize, borsh::BorshDeserialize)]
struct Results {
    outputs: Vec<Output>,
    changed_words: usize,
}

fn run_here(path: &Path, driver: Driver) -> Result<Results, String> {
    let source = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let shader =
        Shader::compile(Stage::Compute, source.as_str(), &CompileOptions::default()).map_err(|log| log.to_string())?;
    let linked = Program::link(&[shader], &LinkOptions::default()).map_err(|log| log.to_string())?;
    let compute = Compute::open(driver);
    let inputs = Inputs::bind(&compute, compute.link(&source)?, linked.reflection())?;
    let before = inputs.read();
    // Groups that lie along an axis which the shader ignores would race for the same texels.
    compute.dispatch(linked.reflection().local_size.unwrap_or_default().map(|side| side.min(2)));
    let outputs = inputs.read();
    let words = |outputs: &[Output]| outputs.iter().flat_map(|output| output.words.clone()).collect::<Vec<_>>();
    let changed_words = words(&before).into_iter().zip(words(&outputs)).filter(|(old, new)| old != new).count();
    Ok(Results { outputs, changed_words })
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

fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let expand = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => programs_in(&path),
        Some(extension) if extension == "comp" => vec![path],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(expand).collect()
}

/// `GROUPS_PHONES=adreno-610,mali-g610` chooses others. These have the fewest invocations and the least memory.
fn phones() -> Vec<Phone> {
    let names = env::var("GROUPS_PHONES").unwrap_or_else(|_| "mali-g52,powervr-ge8320".to_owned());
    names.split(',').map(|name| name.parse().unwrap()).collect()
}

/// Prints a line for each run, and gives how many failed.
fn check(path: &Path, is_own: bool) -> usize {
    let mut failures = 0;
    for backend in Backend::ALL {
        // Mesa's desktop GL refuses much that packs write, so the libGL with no profile stands in for it.
        let driver = if is_own { Driver::System } else { Driver::LibGl };
        let expected = run(path, driver, Setup { backend, host: Host::Whole });
        for phone in phones() {
            let verdict =
                expected.as_ref().map_err(|error| format!("with no emulation: {error}")).and_then(|expected| {
                    let inexact =
                        compare(&run(path, Driver::LibGl, Setup { backend, host: Host::Phone(phone) })?, expected)?;
                    match expected.changed_words {
                        0 if is_own => Err("it writes nothing".to_owned()),
                        0 => Ok("proves nothing, since it writes nothing".to_owned()),
                        changed => Ok(format!("agrees in {changed} written words, {inexact} of them inexactly")),
                    }
                });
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
    let programs = programs_in(&given.clone().unwrap_or_else(|| in_checkout("tests/libgl/groups/programs")));
    assert!(!programs.is_empty(), "the folder has no .comp file");
    let failures: usize = programs.iter().map(|path| check(path, given.is_none())).sum();
    assert_eq!(failures, 0);
}

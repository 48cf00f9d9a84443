//! Runs piglit's `.shader_test` files, and compares what fails with `failures.txt`.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `PIGLIT_EVERY=N` | every Nth test of each list; 1 is the whole run |
//! | `PIGLIT_MATCH=TEXT` | every test whose name contains the text |
//! | `PIGLIT_FILES="A B"` | these files instead of the lists, in the lenient dialect; each must pass |
//! | `PIGLIT_BLESS=1` | brings `failures.txt` up to date for the tests that ran |

mod record;
mod worker;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use glslate::Dialect;

use self::record::Record;
use crate::profile::Profile;

/// A prime, so that the sample does not fall into step with the families of generated tests.
const SAMPLE_STEP: usize = 23;
/// Each list's name, its tests, and the percentage of them that must pass.
const LISTS: [(&str, &str, f64); 2] =
    [("glsl3", include_str!("../../piglit/glsl3.txt"), 90.0), ("glsl4", include_str!("../../piglit/glsl4.txt"), 85.0)];

#[test]
fn shader_tests_fail_only_as_recorded() {
    worker::serve_if_asked();
    if let Ok(files) = env::var("PIGLIT_FILES") {
        let paths: Vec<PathBuf> = files.split_whitespace().map(PathBuf::from).collect();
        let failed = worker::run_all(&paths, Dialect::Lenient).into_iter().flatten().count();
        return assert_eq!(failed, 0, "of {} files", paths.len());
    }

    let pattern = env::var("PIGLIT_MATCH").ok();
    let usual_step = if pattern.is_some() { 1 } else { SAMPLE_STEP };
    let step = env::var("PIGLIT_EVERY").map_or(usual_step, |step| step.parse().expect("PIGLIT_EVERY is a number"));
    let record = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vulkan/piglit/failures.txt");
    let mut known = Record::parse(&fs::read_to_string(&record).unwrap());

    let profile = Profile::installed("shader");
    let (mut surprises, mut below_target, mut totals) = (Vec::new(), Vec::new(), String::new());
    for (list, names, least_percent) in LISTS {
        let matches = |name: &&str| name.contains(pattern.as_deref().unwrap_or_default());
        let names: Vec<&str> = names.lines().filter(matches).step_by(step).collect();
        let paths: Vec<PathBuf> = names.iter().map(|name| profile.root.join(profile.command(name)[1])).collect();
        let mut passed = 0;
        for (&name, failure) in names.iter().zip(worker::run_all(&paths, Dialect::Strict)) {
            passed += usize::from(failure.is_none());
            surprises.extend(known.note(name, failure));
        }
        let percent = 100.0 * passed as f64 / names.len() as f64;
        totals += &format!("{list}: {passed} of {} ({percent:.2}%)\n", names.len());
        below_target.extend((step == 1 && pattern.is_none() && percent < least_percent).then_some(list));
    }
    // Written directly, so that the figures show when the test passes too.
    write!(io::stderr(), "{totals}").unwrap();

    if env::var_os("PIGLIT_BLESS").is_some() {
        fs::write(record, known.to_string()).unwrap();
        surprises.clear();
    }
    let shown = &surprises[..surprises.len().min(20)];
    assert!(
        surprises.is_empty(),
        "{} differ from failures.txt, which PIGLIT_BLESS=1 rewrites: {shown:#?}",
        surprises.len()
    );
    assert!(below_target.is_empty(), "below the target: {below_target:?}");
}

//! Compiles piglit's compiler tests through the library, and compares what fails with `failures.txt`.
//!
//! `CONFORMANCE_MATCH=TEXT` runs only the tests whose names contain the text.
//! `CONFORMANCE_BLESS=1` rewrites `failures.txt`.

mod piglit;
#[path = "../piglit/profile.rs"]
mod profile;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::panic::{self, catch_unwind};
use std::path::Path;

use glslate::{
    CompileOptions, Dialect, LinkOptions, Log, Program, Severity, Shader, Stage, TranslateError, TranslateOptions,
};
use piglit::{CompilerTest, Piglit};
use rayon::prelude::*;

/// One question asked of every test in a list.
struct Check {
    name: &'static str,
    list: &'static str,
    run: fn(&CompilerTest) -> Result<(), String>,
    least_percent: f64,
}

const ACCEPT: &str = include_str!("../piglit/accept.txt");
const REJECT: &str = include_str!("../piglit/reject.txt");
const CHECKS: &[Check] = &[
    Check { name: "accept-lenient", list: ACCEPT, run: |test| accepts(test, Dialect::Lenient), least_percent: 99.0 },
    Check { name: "accept-strict", list: ACCEPT, run: |test| accepts(test, Dialect::Strict), least_percent: 99.0 },
    Check { name: "reject-strict", list: REJECT, run: refuses, least_percent: 97.0 },
    Check { name: "translate", list: ACCEPT, run: translates, least_percent: 99.0 },
];

fn first_error(log: &Log) -> String {
    let error = log.diagnostics().iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    error.expect("a refusal gives an error").to_string()
}

fn compile(test: &CompilerTest, dialect: Dialect) -> Result<Shader, String> {
    let source = fs::read(&test.path).unwrap();
    let options = CompileOptions::default().dialect(dialect);
    Shader::compile(test.stage, source, &options).map_err(|error| first_error(&error.log))
}

/// Links `shader` with the least that its stage needs beside it.
fn link(test: &CompilerTest, shader: Shader) -> Result<Program, String> {
    let partners: &[Stage] = match test.stage {
        Stage::TessControl => &[Stage::Vertex, Stage::TessEvaluation],
        Stage::TessEvaluation | Stage::Geometry => &[Stage::Vertex],
        _ => &[],
    };
    let mut shaders = vec![shader];
    for &stage in partners {
        let layout = match stage {
            Stage::TessEvaluation => "#extension GL_ARB_tessellation_shader : require\nlayout(quads) in;",
            _ => "",
        };
        let source = format!("#version {}\n{layout}\nvoid main() {{ gl_Position = vec4(0.0); }}", test.version);
        shaders.push(Shader::compile(stage, source, &CompileOptions::default()).expect("a trivial shader compiles"));
    }
    Program::link(&shaders, &LinkOptions::default()).map_err(|error| format!("link: {}", first_error(&error.log)))
}

fn accepts(test: &CompilerTest, dialect: Dialect) -> Result<(), String> {
    let shader = compile(test, dialect)?;
    if test.check_link { link(test, shader).map(drop) } else { Ok(()) }
}

fn refuses(test: &CompilerTest) -> Result<(), String> {
    match accepts(test, Dialect::Strict) {
        Ok(()) => Err("accepted".to_owned()),
        Err(_) => Ok(()),
    }
}

/// Whatever links must reach both targets, or be told what the target lacks. Many tests have no `main`.
fn translates(test: &CompilerTest) -> Result<(), String> {
    let Ok(program) = compile(test, Dialect::Lenient).and_then(|shader| link(test, shader)) else {
        return Ok(());
    };
    let options = TranslateOptions::default();
    for (target, error) in [("SPIR-V", program.to_spirv(&options).err()), ("ESSL", program.to_essl(&options).err())] {
        match error {
            None | Some(TranslateError::Unsupported { .. }) => {}
            Some(error) => return Err(format!("{target}: {error}")),
        }
    }
    Ok(())
}

fn run_guarded(check: &Check, test: &CompilerTest) -> Result<(), String> {
    catch_unwind(|| (check.run)(test)).unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        Err(format!("panic: {}", formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default()))
    })
}

#[test]
fn piglit_compiler_tests_fail_only_as_recorded() {
    let piglit = Piglit::installed();
    let pattern = std::env::var("CONFORMANCE_MATCH").unwrap_or_default();
    // Written directly, so that the figures show when the test passes too.
    let mut out = io::stderr();
    let (mut failures, mut totals, mut below_target) = (BTreeSet::new(), String::new(), Vec::new());

    let usual_hook = panic::take_hook();
    for check in CHECKS {
        let names = check.list.lines().filter(|name| name.contains(&pattern));
        let tests: Vec<_> = names.map(|name| piglit.test(name)).collect();
        if pattern.is_empty() {
            panic::set_hook(Box::new(|_| {}));
        }
        let failed: Vec<_> =
            tests.par_iter().filter_map(|test| Some((test, run_guarded(check, test).err()?))).collect();
        drop(panic::take_hook());
        for (test, message) in &failed {
            let message = message.lines().next().unwrap_or_default();
            writeln!(out, "{} {}: {message}", check.name, test.path.display()).unwrap();
            failures.insert(format!("{} {}", check.name, test.name));
        }
        let passed = tests.len() - failed.len();
        let percent = 100.0 * passed as f64 / tests.len() as f64;
        totals += &format!("{}: {passed} of {} ({percent:.2}%)\n", check.name, tests.len());
        below_target.extend((percent < check.least_percent).then_some(check.name));
    }
    panic::set_hook(usual_hook);
    write!(out, "{totals}").unwrap();

    let record = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/failures.txt");
    if std::env::var_os("CONFORMANCE_BLESS").is_some() {
        assert!(pattern.is_empty(), "only a whole run can be recorded");
        fs::write(&record, failures.iter().flat_map(|line| [line, "\n"]).collect::<String>()).unwrap();
    }
    let recorded = fs::read_to_string(record).unwrap();
    let recorded: BTreeSet<String> = recorded.lines().filter(|line| line.contains(&pattern)).map(Into::into).collect();
    let (new, mended) = (failures.difference(&recorded), recorded.difference(&failures));
    let (new, mended) = (new.collect::<Vec<_>>(), mended.collect::<Vec<_>>());
    assert!(
        new.is_empty() && mended.is_empty(),
        "failures.txt is out of date (CONFORMANCE_BLESS=1 rewrites it)\n\
         {} new failures, starting with {:#?}\n{} mended, starting with {:#?}",
        new.len(),
        &new[..new.len().min(10)],
        mended.len(),
        &mended[..mended.len().min(10)],
    );
    assert!(!pattern.is_empty() || below_target.is_empty(), "below the target: {below_target:?}");
}

//! Chooses the tests, runs them on every core, and compares the results with the record.

use std::panic::{self, AssertUnwindSafe};
use std::path::{self, PathBuf};
use std::sync::{Mutex, mpsc};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use glslate::Dialect;
use test_support::paths::in_checkout;
use test_support::phone::Phone;
use test_support::piglit::{Invocation, List, Profiles};

use crate::options::Options;
use crate::record::{Change, Record};
use crate::subjects::{Subject, Test, Verdict};

pub fn run(options: &Options) -> Result<()> {
    options.check()?;
    options.subject.check_ready(options)?;
    if options.files.is_empty() { run_lists(options) } else { run_files(options) }
}

fn run_files(options: &Options) -> Result<()> {
    let mut tests = Vec::new();
    for file in &options.files {
        let invocation = Invocation::of_shader_test(&path::absolute(file)?);
        let name = file.display().to_string();
        tests.push(Test { name, invocation, must_be_refused: false, dialect: Dialect::Lenient });
    }
    let mut failed = 0;
    run_all(options, &tests, |test, verdict| {
        if let Err(message) = verdict {
            println!("fails\t{}\t{message}", test.name);
            failed += 1;
        }
    });
    ensure!(failed == 0, "{failed} of {} files fail", tests.len());
    Ok(())
}

fn run_lists(options: &Options) -> Result<()> {
    let record_path = record_file(options, options.phone);
    let mut record = Record::read(&record_path)?;
    // A phone's record holds only what fails there and nowhere else.
    let shared_record = match options.phone {
        Some(_) => Record::read(&record_file(options, None))?,
        None => Record::default(),
    };

    let (mut ran, mut changes, mut below_target) = (0, 0, Vec::new());
    for list in options.lists() {
        let tests = choose(options, list)?;
        if tests.is_empty() {
            continue;
        }
        let mut passed = 0;
        run_all(options, &tests, |test, verdict| {
            let failure = verdict.as_ref().err().map(String::as_str);
            passed += usize::from(failure.is_none());
            let change = if shared_record.contains(&test.name) { None } else { record.note(&test.name, failure) };
            changes += usize::from(change.is_some());
            match (change, failure) {
                (Some(Change::NowPasses), _) => println!("now passes\t{}", test.name),
                (Some(Change::NowFails), Some(message)) => println!("now fails\t{}\t{message}", test.name),
                // Whoever asks for a test by name wants to know why it fails.
                (None, Some(message)) if !options.matches.is_empty() => println!("known\t{}\t{message}", test.name),
                _ => {}
            }
        });
        let percent = 100.0 * passed as f64 / tests.len() as f64;
        println!("{} {}: {passed} of {} pass ({percent:.2}%)", options.subject, list.name(), tests.len());
        if options.runs_whole_lists() && percent < options.subject.least_percent(list) {
            below_target.push(list.name());
        }
        ran += tests.len();
    }

    ensure!(ran > 0, "no test matches");
    if changes > 0 {
        ensure!(options.bless, "{changes} results differ from {}, which --bless rewrites", record_path.display());
        fs::write(&record_path, record.to_string())?;
    }
    ensure!(below_target.is_empty(), "below the target: {}", below_target.join(", "));
    Ok(())
}

/// Such as `strict.txt`, `libgl-gles.txt` and `libgl-gles-mali-g52.txt`.
fn record_file(options: &Options, phone: Option<Phone>) -> PathBuf {
    let mut parts = vec![options.subject.to_string()];
    if options.subject == Subject::Libgl {
        parts.push(options.setup().backend.name().to_owned());
    }
    parts.extend(phone.map(|phone| phone.name().to_owned()));
    in_checkout(&format!("tests/conformance/failures/{}.txt", parts.join("-")))
}

fn choose(options: &Options, list: List) -> Result<Vec<Test>> {
    let profiles = Profiles::of(list);
    // Piglit's tests are written to the specification. These two lists judge the default settings.
    let dialect = if matches!(list, List::Gl | List::Glsl46) { Dialect::Lenient } else { Dialect::Strict };
    let is_wanted =
        |name: &String| options.matches.is_empty() || options.matches.iter().any(|text| name.contains(text));
    let find = |name: String| {
        let invocation = profiles.find(&name).with_context(|| format!("this piglit has no test {name}"))?;
        Ok(Test { name, invocation, must_be_refused: list == List::Reject, dialect })
    };
    list.test_names().into_iter().filter(is_wanted).step_by(options.every.get()).map(find).collect()
}

/// Reports the verdicts in the order of the tests, so that two runs can be compared, and each as soon as it can.
fn run_all(options: &Options, tests: &[Test], mut report: impl FnMut(&Test, Verdict)) {
    let (senders, receivers): (Vec<_>, Vec<_>) = tests.iter().map(|_| mpsc::sync_channel(1)).unzip();
    let queue = Mutex::new(tests.iter().zip(senders));
    let take = || queue.lock().unwrap().next();
    let work = || {
        let mut judge = options.subject.judge(options);
        while let Some((test, sender)) = take() {
            let verdict = panic::catch_unwind(AssertUnwindSafe(|| judge.judge(test)));
            sender.send(verdict.unwrap_or_else(|_| Err("panic".to_owned()))).unwrap();
        }
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        for (test, receiver) in tests.iter().zip(receivers) {
            report(test, receiver.recv().unwrap());
        }
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
}

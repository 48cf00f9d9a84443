//! Runs a topic's scenarios in a child process, since Mesa and the libGL read their settings once.
//!
//! The child is this executable, running the same test with `PHONES_RESULTS` naming the file for its readings.

use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::OnceLock;
use std::{env, fs};

use borsh::BorshDeserialize;
use test_support::egl::{Api, Screen};
use test_support::process::own_tests;

use crate::compare;
use crate::context::with_context;
use crate::scenario::{Readings, Scenario};
use crate::subject::Subject;

const RESULTS: &str = "PHONES_RESULTS";
/// How many scenarios the child leaves out, because an earlier child has run them.
const ALREADY_RUN: &str = "PHONES_ALREADY_RUN";
const SECONDS_FOR_A_SCENARIO: u32 = 120;

pub struct Topic {
    name: &'static str,
    all_scenarios: fn() -> Vec<Scenario>,
    reference: OnceLock<Vec<Readings>>,
}

impl Topic {
    pub const fn new(name: &'static str, all_scenarios: fn() -> Vec<Scenario>) -> Self {
        Self { name, all_scenarios, reference: OnceLock::new() }
    }

    /// The body of the test that is called `module::topic`.
    pub fn test(&self, subject: Subject, module: &str) {
        if let Some(results) = env::var_os(RESULTS) {
            return self.run_here(subject, Path::new(&results));
        }
        let reference = self.reference.get_or_init(|| self.run_in_children(Subject::Desktop, "desktop"));
        let faults: Vec<_> = match subject {
            Subject::Desktop => reference.iter().map(compare::faults_of_reference).collect(),
            _ => {
                let found = self.run_in_children(subject, module);
                found.iter().zip(reference).map(|(found, reference)| compare::faults(found, reference)).collect()
            }
        };
        let scenarios = self.scenarios();
        let failing = scenarios.iter().zip(faults).filter(|(_, faults)| !faults.is_empty());
        let report =
            Vec::from_iter(failing.map(|(one, faults)| format!("{}\n    {}", one.name, faults.join("\n    "))));
        assert!(report.is_empty(), "{} of {} scenarios fail:\n{}", report.len(), scenarios.len(), report.join("\n"));
    }

    /// The scenario that `PHONES_MATCH` names, or else those whose names contain it.
    fn scenarios(&self) -> Vec<Scenario> {
        let wanted = env::var("PHONES_MATCH").unwrap_or_default();
        let mut scenarios = (self.all_scenarios)();
        let names = Vec::from_iter(scenarios.iter().map(|scenario| scenario.name.clone()));
        let is_whole_name = names.contains(&wanted);
        scenarios.retain(|one| if is_whole_name { one.name == wanted } else { one.name.contains(&wanted) });
        assert!(!scenarios.is_empty(), "{wanted} is in none of these names: {}", names.join(" "));
        scenarios
    }

    /// One child runs them all, unless it crashes; then the next goes on after that scenario.
    fn run_in_children(&self, subject: Subject, module: &str) -> Vec<Readings> {
        let count = self.scenarios().len();
        let mut all = Vec::new();
        while all.len() < count {
            let results = tempfile::NamedTempFile::new().unwrap();
            let mut child = own_tests(&["--exact", &format!("{module}::{}", self.name), "--nocapture"]);
            child.env(RESULTS, results.path()).env(ALREADY_RUN, all.len().to_string());
            subject.set_environment(&mut child);
            let output = child.output().unwrap();
            let log = String::from_utf8_lossy(&output.stderr);
            eprint!("{log}");

            let bytes = fs::read(results.path()).unwrap();
            let mut rest = bytes.as_slice();
            while !rest.is_empty() {
                all.push(Readings::deserialize(&mut rest).unwrap());
            }
            if all.len() < count {
                all.push(Readings { mishaps: vec![format!("the process ended: {}", output.status)], taken: vec![] });
            } else {
                assert!(output.status.success(), "after the last scenario, the process ended: {}", output.status);
            }
        }
        all
    }

    fn run_here(&self, subject: Subject, results: &Path) {
        let already_run = env::var(ALREADY_RUN).unwrap().parse().unwrap();
        let mut results = File::create(results).unwrap();
        let screen = Screen::open(subject.driver(), Api::Desktop);
        // The parent reports each panic under its scenario.
        std::panic::set_hook(Box::new(|_| {}));
        for scenario in self.scenarios().iter().skip(already_run) {
            // SAFETY: it only sets a timer, whose signal ends a child that hangs.
            unsafe { libc::alarm(SECONDS_FOR_A_SCENARIO) };
            let readings = with_context(screen, scenario.profile, || take_readings(scenario));
            results.write_all(&borsh::to_vec(&readings).unwrap()).unwrap();
        }
    }
}

fn take_readings(scenario: &Scenario) -> Readings {
    let mut readings = Readings::default();
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (scenario.run)(&mut readings))) {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        readings.mishaps.push(format!(
            "stopped after {} readings: {}",
            readings.taken.len(),
            message.unwrap_or("").replace('\n', "\n        ")
        ));
    }
    let error = call!(glGetError() -> u32);
    if error != glow::NO_ERROR {
        readings.mishaps.push(format!("GL error {error:#06x} after the last reading"));
    }
    readings
}

//! Tests run in child processes, so that a crash or a hang in the driver costs only its own test.
//!
//! A child is this executable again. It reads one path a line, and answers each with one marked line.

use std::io::{self, BufRead, BufReader, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use glslate::Dialect;
use glslate::vulkan::ash::vk;

use crate::gl::{check_validation, open_gpu};
use crate::script;

/// Set in a child, to its dialect.
const ROLE: &str = "GLSLATE_TEST_WORKER";
/// The test that a child is told to run. It starts with [`serve_if_asked`].
const ENTRY: &str = "piglit::shader_tests_fail_only_as_recorded";
/// Sets answers apart from what the test harness and the driver print. A pass has nothing after it.
const MARK: &str = "worker's answer:";
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// In a child, answers until its input ends, and exits.
pub fn serve_if_asked() {
    let Ok(role) = env::var(ROLE) else { return };
    let dialect = if role == format!("{:?}", Dialect::Strict) { Dialect::Strict } else { Dialect::Lenient };
    let gpu = open_gpu();
    for path in io::stdin().lines() {
        gpu.messages.lock().unwrap().clear();
        let run = || {
            let result = script::run(&gpu, &String::from_utf8_lossy(&fs::read(path?)?), dialect);
            check_validation(&gpu, vk::DebugUtilsMessageSeverityFlagsEXT::ERROR).and(result)
        };
        let failure = match panic::catch_unwind(AssertUnwindSafe(run)) {
            Ok(result) => result.err().map(|error| format!("{error:#}")),
            Err(_) => Some("panic".to_owned()),
        };
        println!("\n{MARK}{}", failure.unwrap_or_default().replace(['\n', '\t'], " ").trim());
    }
    std::process::exit(0);
}

struct Worker {
    child: Child,
    questions: ChildStdin,
    answers: Receiver<String>,
}

impl Worker {
    fn start(dialect: Dialect) -> Self {
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", ENTRY, "--nocapture"])
            .env(ROLE, format!("{dialect:?}"))
            // Compiling takes far longer than drawing these small images, and each core has a worker already.
            .envs([("GALLIVM_PERF", "nopt"), ("LP_NUM_THREADS", "0")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, answers) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        thread::spawn(move || {
            lines
                .filter_map(|line| Some(line.strip_prefix(MARK)?.to_owned()))
                .try_for_each(|answer| sender.send(answer))
        });
        Self { questions: child.stdin.take().unwrap(), child, answers }
    }

    /// The answer or, if the child is lost, why.
    fn ask(&mut self, path: &Path) -> Result<String, String> {
        // If the child has died, the missing answer shows it.
        writeln!(self.questions, "{}", path.display()).ok();
        self.answers.recv_timeout(TIME_LIMIT).map_err(|error| match error {
            RecvTimeoutError::Timeout => "timeout".to_owned(),
            RecvTimeoutError::Disconnected => format!("crash: {}", self.child.wait().unwrap()),
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// For each file, why it failed, if it did. Failures are also printed as they happen.
pub fn run_all(paths: &[PathBuf], dialect: Dialect) -> Vec<Option<String>> {
    let mut failures = vec![None; paths.len()];
    let queue = Mutex::new(paths.iter().zip(&mut failures));
    let take = || queue.lock().unwrap().next();
    let work = || {
        let mut worker = None;
        while let Some((path, failure)) = take() {
            let answer = worker.get_or_insert_with(|| Worker::start(dialect)).ask(path);
            let answer = answer.unwrap_or_else(|loss| {
                worker = None;
                loss
            });
            if !answer.is_empty() {
                // Not `eprintln!`, which the test harness would hold back until the end.
                io::stderr().write_all(format!("FAIL {}: {answer}\n", path.display()).as_bytes()).unwrap();
                *failure = Some(answer);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
    failures
}

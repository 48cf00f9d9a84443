//! Draws `.shader_test` files with glslate's SPIR-V, in child processes, so that a crash or a hang in the driver costs
//! only its own test.
//!
//! A child is this executable again. It reads one path a line, and answers each with one marked line.

use std::io::{self, BufRead, BufReader, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use glslate::Dialect;
use glslate::vulkan::ash::vk;
use test_support::vulkan::gl::{check_validation, open_gpu};
use test_support::vulkan::script;

use super::{Judge, Test, Verdict};
use crate::options::Options;

/// Set in a child, to its dialect.
const ROLE: &str = "PIGLIT_SPIRV_WORKER";
/// Sets answers apart from what the driver prints. A pass has nothing after it.
const MARK: &str = "worker's answer:";

pub struct Draws<'o> {
    options: &'o Options,
    worker: Option<Worker>,
}

impl<'o> Draws<'o> {
    pub fn new(options: &'o Options) -> Self {
        Self { options, worker: None }
    }
}

impl Judge for Draws<'_> {
    fn judge(&mut self, test: &Test) -> Verdict {
        let mut worker = self.worker.take().unwrap_or_else(|| Worker::start(self.options.dialect()));
        // A worker that gives no answer is dropped here, and the next test starts another.
        let answer = worker.ask(&test.invocation.arguments[0], self.options.time_limit())?;
        self.worker = Some(worker);
        if answer.is_empty() { Ok(()) } else { Err(answer) }
    }
}

/// In a child, answers until its input ends. Tells whether this is a child.
pub fn serve_if_asked() -> bool {
    let Ok(role) = env::var(ROLE) else { return false };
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
    true
}

struct Worker {
    child: Child,
    questions: ChildStdin,
    answers: Receiver<String>,
    reader: Option<thread::JoinHandle<()>>,
}

impl Worker {
    fn start(dialect: Dialect) -> Self {
        let mut child = Command::new(env::current_exe().unwrap())
            .env(ROLE, format!("{dialect:?}"))
            // Compiling takes far longer than drawing these small images, and each core has a worker already.
            .envs([("GALLIVM_PERF", "nopt"), ("LP_NUM_THREADS", "0")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, answers) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let reader = thread::spawn(move || {
            for answer in lines.filter_map(|line| Some(line.strip_prefix(MARK)?.to_owned())) {
                sender.send(answer).expect("the worker outlives this thread");
            }
        });
        Self { questions: child.stdin.take().unwrap(), child, answers, reader: Some(reader) }
    }

    /// The answer or, if the child is lost, why.
    fn ask(&mut self, path: &str, time_limit: Duration) -> Result<String, String> {
        // If the child has died, the missing answer shows it.
        writeln!(self.questions, "{path}").ok();
        self.answers.recv_timeout(time_limit).map_err(|error| match error {
            RecvTimeoutError::Timeout => "timeout".to_owned(),
            RecvTimeoutError::Disconnected => format!("crash: {}", self.child.wait().unwrap()),
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
        if let Some(reader) = self.reader.take() {
            reader.join().unwrap();
        }
    }
}

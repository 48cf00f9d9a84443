//! Runs two commands by turns, and compares what they cost.

#![expect(unsafe_code, reason = "the standard library does not tell a child's use of resources")]

use std::path::Path;
use std::process::{Command, Stdio};

const PAIRS: usize = 7;

struct Cost {
    seconds: f64,
    megabytes: f64,
}

/// A child's peak memory starts at its parent's, so the caller must have stayed small.
#[expect(clippy::zombie_processes, reason = "`wait4` waits for it")]
fn cost(command: &mut Command) -> Cost {
    let child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut status = -1;
    // SAFETY: zeros are a valid `rusage`, and both pointers are to locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Cost { seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime), megabytes: usage.ru_maxrss as f64 / 1024.0 }
}

/// `glslate translate` on one thread, with no cache.
pub fn translate(target: &str, input: &Path, output: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_glslate"));
    command.args(["translate", "--jobs", "1", "--warnings", "none", "--target", target]);
    command.arg(input).arg("-o").arg(output).env("GLSLATE_CACHE", "off");
    command
}

/// Prints how many times as much the first costs: the median and the range, after a run of the second that fills caches.
pub fn print_ratio(title: &str, mut dearer: Command, mut cheaper: Command) {
    cost(&mut cheaper);
    let pairs = [(); PAIRS].map(|()| (cost(&mut dearer), cost(&mut cheaper)));
    let mut times = pairs.each_ref().map(|(dearer, cheaper)| dearer.seconds / cheaper.seconds);
    times.sort_by(f64::total_cmp);
    let time = format!("{:.1}x ({:.1} to {:.1})", times[PAIRS / 2], times[0], times[PAIRS - 1]);
    let (more, less) = (pairs[0].0.megabytes, pairs[0].1.megabytes);
    let memory = format!("{:.1}x ({more:.0} and {less:.0} MB)", more / less);
    println!("{title:48}{time:>22}{memory:>26}");
}

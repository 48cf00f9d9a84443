//! The recorded spans as figures, and as a Chrome trace.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};

use super::{Pass, Workload};

/// The span round one program. Its own time is what no phase claims.
pub const WHOLE: &str = "other";

/// The order of the rows. A span that is not here comes last.
const PIPELINE: [&str; 12] = [
    "preprocess",
    "parse",
    "check",
    "link",
    "lower",
    "validate",
    "write_spirv",
    "patch",
    "pass",
    "essl",
    "cache",
    "disk",
];

/// The median and the percentile are over the programs that enter the phase.
#[derive(Serialize)]
struct Row {
    phase: &'static str,
    programs: usize,
    total_ms: f64,
    median_ms: f64,
    p99_ms: f64,
}

impl Row {
    fn new(phase: &'static str, mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        let milliseconds = |time: Duration| time.as_nanos() as f64 / 1e6;
        let percentile = |percent: usize| milliseconds(times[(times.len() * percent).div_ceil(100) - 1]);
        let total_ms = milliseconds(times.iter().sum());
        Self { phase, programs: times.len(), total_ms, median_ms: percentile(50), p99_ms: percentile(99) }
    }
}

/// A row for each phase, and one for their sum.
fn rows(pass: &Pass) -> (Vec<Row>, Row) {
    let mut phases: BTreeMap<&str, Vec<Duration>> = BTreeMap::new();
    let mut wholes = Vec::new();
    for spans in &pass.programs {
        let mut own: BTreeMap<&str, Duration> = BTreeMap::new();
        spans.iter().for_each(|span| *own.entry(span.name).or_default() += span.own_time);
        wholes.push(own.values().sum());
        own.into_iter().for_each(|(phase, time)| phases.entry(phase).or_default().push(time));
    }
    let mut rows: Vec<Row> = phases.into_iter().map(|(phase, times)| Row::new(phase, times)).collect();
    rows.sort_by_key(|row| PIPELINE.iter().position(|&phase| phase == row.phase).unwrap_or(PIPELINE.len()));
    (rows, Row::new("total", wholes))
}

pub fn table(workload: &Workload, passes: &[Pass]) -> String {
    let (timed, left_out) = (workload.programs.len(), workload.left_out.len());
    let mut text = format!("{timed} programs timed, {left_out} left out; one thread; times in ms\n");
    for pass in passes {
        let (rows, total) = rows(pass);
        let _ = writeln!(text, "\n{:<16}{:>9}{:>12}{:>10}{:>10}", pass.name, "programs", "total", "median", "p99");
        for Row { phase, programs, total_ms, median_ms, p99_ms } in rows.into_iter().chain([total]) {
            let _ = writeln!(text, "  {phase:<14}{programs:>9}{total_ms:>12.3}{median_ms:>10.3}{p99_ms:>10.3}");
        }
    }
    text
}

pub fn json(workload: &Workload, passes: &[Pass]) -> Value {
    let mut report = json!({ "programs": workload.programs.len(), "left_out": workload.left_out });
    for pass in passes {
        let (phases, total) = rows(pass);
        report[pass.name] = json!({ "phases": phases, "total": total });
    }
    report
}

/// In the Trace Event Format, which Perfetto and `chrome://tracing` open. Each pass is a track.
pub fn chrome_trace(workload: &Workload, passes: &[Pass], origin: Instant) -> Value {
    let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
    let mut events = Vec::new();
    for (pass, track) in passes.iter().zip(1..) {
        events.push(json!({ "ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": { "name": pass.name } }));
        for (program, spans) in workload.programs.iter().zip(&pass.programs) {
            events.extend(spans.iter().map(|span| {
                let name = if span.name == WHOLE { &program.name } else { span.name };
                let (start, length) = (microseconds(span.start - origin), microseconds(span.length));
                json!({ "ph": "X", "pid": 1, "tid": track, "name": name, "ts": start, "dur": length })
            }));
        }
    }
    json!({ "traceEvents": events })
}

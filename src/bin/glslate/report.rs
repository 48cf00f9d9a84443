//! Prints the outcomes, for people or as JSON.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::ValueEnum;
use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use codespan_reporting::term::{self, Config};
use serde_json::{Value, json};

use crate::excerpt::{Excerpts, printable, printable_lines, printable_path};
use crate::message::Message;
use crate::outcome::{Outcome, Status};

/// How many different warnings [`Warnings::Brief`] shows.
const BRIEF_WARNINGS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Warnings {
    /// The first five different ones, and a count of the rest
    Brief,
    /// Each, once for every place
    All,
    /// Only their count
    None,
}

/// The exit status for `outcomes`, whose report was `printed`.
pub fn verdict(outcomes: &[Outcome], printed: io::Result<()>) -> anyhow::Result<ExitCode> {
    match printed {
        // A reader such as `head` may leave early; the verdict stands.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("cannot print the report"),
        _ if outcomes.iter().any(|outcome| outcome.status == Status::Failed) => Ok(ExitCode::FAILURE),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Diagnostics go to standard error; a line for each failure and the summary go to standard output.
pub fn print(outcomes: &[Outcome], warnings: Warnings, verb: &str) -> io::Result<()> {
    let mut excerpts = Excerpts::default();
    let hidden_warnings = print_diagnostics(outcomes, warnings, &mut excerpts)?;

    let mut out = io::stdout().lock();
    for outcome in outcomes {
        let name = printable_path(&outcome.name);
        match outcome.status {
            Status::Done => {}
            Status::Failed => writeln!(out, "failed {name}: {}", first_error(outcome, &mut excerpts))?,
            Status::Skipped(why) => writeln!(out, "skipped {name} ({why}): {}", first_error(outcome, &mut excerpts))?,
        }
    }
    let Totals { translated, failed, skipped } = Totals::of(outcomes);
    write!(out, "{} {verb}, {failed} failed", counted(translated, "program"))?;
    if skipped > 0 {
        write!(out, ", {skipped} skipped")?;
    }
    if hidden_warnings > 0 {
        write!(out, "; {} not shown (see --warnings all)", counted(hidden_warnings, "warning"))?;
    }
    writeln!(out)
}

/// Returns the number of warnings left out.
fn print_diagnostics(outcomes: &[Outcome], warnings: Warnings, excerpts: &mut Excerpts) -> io::Result<usize> {
    let colours = if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let mut out = BufferedStandardStream::stderr(colours);
    // A pack includes one file in dozens of programs, and each of them reports its faults.
    let mut seen = HashSet::new();
    let mut shown_warnings = HashSet::new();
    let mut hidden_warnings = 0;
    for outcome in outcomes.iter().filter(|outcome| !matches!(outcome.status, Status::Skipped(_))) {
        for message in &outcome.messages {
            let place = message.place.as_ref().map(|place| (place.file.path(), place.bytes.start));
            if !seen.insert((place.unwrap_or((&outcome.name, 0)), &message.text)) {
                continue;
            }
            let shown = message.is_error()
                || match warnings {
                    Warnings::Brief => shown_warnings.len() < BRIEF_WARNINGS && shown_warnings.insert(&message.text),
                    Warnings::All => true,
                    Warnings::None => false,
                };
            if shown {
                render(&mut out, outcome, message, excerpts)?;
            } else {
                hidden_warnings += 1;
            }
        }
    }
    out.flush()?;
    Ok(hidden_warnings)
}

fn render(
    out: &mut BufferedStandardStream,
    outcome: &Outcome,
    message: &Message,
    excerpts: &mut Excerpts,
) -> io::Result<()> {
    let diagnostic = if message.is_error() { Diagnostic::error() } else { Diagnostic::warning() };
    let (config, text) = (Config::default(), printable_lines(&message.text));
    let rendered = match message.place.as_ref().and_then(|place| excerpts.at(place)) {
        Some(excerpt) => {
            let label = Label::primary((), excerpt.marked.clone());
            let diagnostic = diagnostic.with_message(text).with_label(label);
            term::emit_to_write_style(out, &config, &excerpt, &diagnostic)
        }
        None => {
            let diagnostic = diagnostic.with_message(format!("{}: {text}", printable_path(&outcome.name)));
            term::emit_to_write_style(out, &config, &SimpleFile::new("", ""), &diagnostic)
        }
    };
    rendered.map_err(|error| match error {
        codespan_reporting::files::Error::Io(error) => error,
        other => io::Error::other(other),
    })
}

pub fn first_error(outcome: &Outcome, excerpts: &mut Excerpts) -> String {
    let Some(message) = outcome.messages.iter().find(|message| message.is_error()) else {
        return String::new();
    };
    let text = message.text.lines().next().unwrap_or_default();
    match message.place.as_ref().and_then(|place| excerpts.at(place)) {
        Some(at) => printable(format!("{}:{}:{}: {text}", at.path, at.line, at.column)),
        None => printable(text),
    }
}

pub fn print_json(outcomes: &[Outcome]) -> io::Result<()> {
    let mut excerpts = Excerpts::default();
    let programs: Vec<Value> = outcomes.iter().map(|outcome| outcome_json(outcome, &mut excerpts)).collect();
    let Totals { translated, failed, skipped } = Totals::of(outcomes);
    let report = json!({ "translated": translated, "failed": failed, "skipped": skipped, "programs": programs });
    io::stdout().write_all(format!("{report:#}\n").as_bytes())
}

pub fn outcome_json(outcome: &Outcome, excerpts: &mut Excerpts) -> Value {
    let diagnostic_json = |message: &Message| {
        let at = message.place.as_ref().and_then(|place| excerpts.at(place));
        json!({
            "severity": message.severity,
            "message": message.text,
            "file": at.as_ref().map(|at| &at.path),
            "line": at.as_ref().map(|at| at.line),
            "column": at.as_ref().map(|at| at.column),
        })
    };
    let status = match outcome.status {
        Status::Done => "translated",
        Status::Failed => "failed",
        Status::Skipped(_) => "skipped",
    };
    json!({
        "name": outcome.name.to_string_lossy(),
        "status": status,
        "outputs": outcome.written.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "diagnostics": outcome.messages.iter().map(diagnostic_json).collect::<Vec<_>>(),
    })
}

struct Totals {
    translated: usize,
    failed: usize,
    skipped: usize,
}

impl Totals {
    fn of(outcomes: &[Outcome]) -> Self {
        let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
        let (translated, failed) = (count(Status::Done), count(Status::Failed));
        Self { translated, failed, skipped: outcomes.len() - translated - failed }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

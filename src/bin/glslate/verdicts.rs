//! `check --device all` and `--profile all`: whether each pack loads, by profile and phone.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::excerpt::{Excerpts, printable, printable_path};
use crate::outcome::{Emulated, Outcome, Status};
use crate::settings::Target;
use crate::{report, table};

/// More skipped programs are only counted, unless details are asked for.
const FEW_NAMES: usize = 3;

/// A device, and the back end that the libGL takes on it.
pub struct Column {
    pub device: &'static str,
    pub target: Target,
}

pub struct Row {
    /// None for the pack's present options.
    pub profile: Option<String>,
    /// For each column, what became of each program.
    pub cells: Vec<Vec<Outcome>>,
}

/// One pack, or all the shaders that are in none.
pub struct Subject {
    pub name: String,
    pub rows: Vec<Row>,
}

/// What some programs come to together. Iris gives a pack up at its first failure.
enum Verdict<'a> {
    Loads(BTreeSet<Emulated>),
    Refused(&'a Outcome),
}

impl<'a> Verdict<'a> {
    fn of(outcomes: &'a [Outcome]) -> Self {
        match outcomes.iter().find(|outcome| outcome.status == Status::Failed) {
            Some(failure) => Self::Refused(failure),
            None => Self::Loads(outcomes.iter().flat_map(|outcome| &outcome.emulated).copied().collect()),
        }
    }

    fn word(&self) -> &'static str {
        match self {
            Self::Loads(emulated) if emulated.is_empty() => "loads",
            Self::Loads(_) => "emulated",
            Self::Refused(_) => "fails",
        }
    }
}

impl Column {
    fn back_end(&self) -> &'static str {
        match self.target {
            Target::Essl => "GLES",
            Target::Vulkan => "Vulkan",
        }
    }
}

impl Row {
    fn title(&self) -> &str {
        self.profile.as_deref().unwrap_or("as it is")
    }

    /// Each program that a loader leaves alone, with the reason. That is the same on every device.
    fn skipped(&self) -> impl Iterator<Item = (String, String)> {
        self.cells[0].iter().filter_map(|outcome| match outcome.status {
            Status::Skipped(why) => Some((printable_path(&outcome.name), why.to_string())),
            _ => None,
        })
    }
}

/// The numbered lines below a table.
#[derive(Default)]
struct Notes {
    lines: Vec<String>,
    excerpts: Excerpts,
}

impl Notes {
    fn cell(&mut self, outcomes: &[Outcome]) -> String {
        let verdict = Verdict::of(outcomes);
        let note = match &verdict {
            Verdict::Loads(emulated) if emulated.is_empty() => return verdict.word().to_owned(),
            Verdict::Loads(emulated) => Vec::from_iter(emulated.iter().map(|kind| kind.description())).join("; "),
            Verdict::Refused(failure) => {
                format!("{}: {}", printable_path(&failure.name), report::first_error(failure, &mut self.excerpts))
            }
        };
        let index = self.lines.iter().position(|known| *known == note).unwrap_or_else(|| {
            self.lines.push(note);
            self.lines.len() - 1
        });
        format!("{} ({})", verdict.word(), index + 1)
    }
}

/// A row for each program that does not simply load everywhere.
fn program_rows(row: &Row, notes: &mut Notes) -> Vec<Vec<String>> {
    let is_plain = |outcome: &Outcome| outcome.status != Status::Failed && outcome.emulated.is_empty();
    let programs = (0..row.cells[0].len()).filter(|&index| !row.cells.iter().all(|cell| is_plain(&cell[index])));
    let cells = |index: usize| {
        let title = format!("  {}", printable_path(&row.cells[0][index].name));
        [title].into_iter().chain(row.cells.iter().map(|cell| notes.cell(&cell[index..=index]))).collect()
    };
    programs.map(cells).collect()
}

fn print_skipped(out: &mut impl Write, subject: &Subject, has_details: bool) -> io::Result<()> {
    let skipped: BTreeSet<_> = subject.rows.iter().flat_map(Row::skipped).map(|(name, why)| (why, name)).collect();
    for programs in Vec::from_iter(skipped).chunk_by(|left, right| left.0 == right.0) {
        let names = Vec::from_iter(programs.iter().map(|(_, name)| name.as_str()));
        let which = if has_details || names.len() <= FEW_NAMES {
            names.join(", ")
        } else {
            report::counted(names.len(), "program")
        };
        writeln!(out, "skipped, since {}: {which}", programs[0].0)?;
    }
    Ok(())
}

pub fn print(columns: &[Column], subjects: &[Subject], has_details: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for (index, subject) in subjects.iter().enumerate() {
        let heading = |title: &str, cell: fn(&Column) -> &'static str| {
            [title].into_iter().chain(columns.iter().map(cell)).map(str::to_owned).collect()
        };
        let (mut rows, mut notes) =
            (vec![heading("", |own| own.device), heading("", Column::back_end)], Notes::default());
        for row in &subject.rows {
            rows.push(
                [row.title().to_owned()].into_iter().chain(row.cells.iter().map(|cell| notes.cell(cell))).collect(),
            );
            rows.extend(if has_details { program_rows(row, &mut notes) } else { Vec::new() });
        }
        writeln!(out, "{}{}", if index == 0 { "" } else { "\n" }, printable(&subject.name))?;
        table::write(&mut out, &rows)?;
        notes.lines.iter().zip(1..).try_for_each(|(note, number)| writeln!(out, "({number}) {note}"))?;
        print_skipped(&mut out, subject, has_details)?;
    }
    Ok(())
}

fn cell_json(column: &Column, outcomes: &[Outcome], excerpts: &mut Excerpts) -> Value {
    let verdict = Verdict::of(outcomes);
    let failures = outcomes.iter().filter(|outcome| outcome.status == Status::Failed);
    let failures: Vec<_> = failures.map(|outcome| report::outcome_json(outcome, excerpts)).collect();
    let emulated = if let Verdict::Loads(emulated) = &verdict { emulated.clone() } else { BTreeSet::new() };
    json!({
        "device": column.device,
        "backend": column.back_end(),
        "verdict": verdict.word(),
        "emulation": emulated,
        "failures": failures,
    })
}

pub fn print_json(columns: &[Column], subjects: &[Subject]) -> io::Result<()> {
    let mut excerpts = Excerpts::default();
    let mut row_json = |row: &Row| {
        let devices = columns.iter().zip(&row.cells).map(|(column, cell)| cell_json(column, cell, &mut excerpts));
        let skipped = row.skipped().map(|(name, reason)| json!({ "name": name, "reason": reason }));
        json!({ "profile": row.profile, "devices": Vec::from_iter(devices), "skipped": Vec::from_iter(skipped) })
    };
    let subject_json = |subject: &Subject| json!({ "name": subject.name, "profiles": Vec::from_iter(subject.rows.iter().map(&mut row_json)) });
    let report = json!({ "packs": Vec::from_iter(subjects.iter().map(subject_json)) });
    io::stdout().write_all(format!("{report:#}\n").as_bytes())
}

//! `glslate devices`, and the table of `glslate check --device all`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use glslate::{Device, Quirk, Stage};

use crate::excerpt::{Excerpts, printable_path};
use crate::outcome::{Outcome, Status};
use crate::report;

/// The profiles that ESSL is written for.
pub fn gles_profiles() -> impl Iterator<Item = (&'static str, Device)> {
    let names = Device::NAMES.iter().filter(|name| !name.starts_with("vulkan"));
    names.filter_map(|&name| Some((name, Device::named(name)?)))
}

pub fn print_profiles() -> io::Result<()> {
    let mut out = io::stdout().lock();
    for (name, device) in gles_profiles() {
        let (major, minor) = device.gles_version();
        writeln!(out, "{name:10} OpenGL ES {major}.{minor}")?;
        for extension in device.extensions() {
            writeln!(out, "    extension {extension}")?;
        }
        let limits: BTreeMap<String, u32> = Stage::ALL.iter().flat_map(|&stage| device.limits(stage)).collect();
        for (limit, value) in limits {
            writeln!(out, "    limit     {limit} = {value}")?;
        }
        for quirk in Quirk::ALL.iter().filter(|&&quirk| device.has_quirk(quirk)) {
            writeln!(out, "    quirk     {}", quirk.name())?;
        }
    }
    writeln!(out, "{:10} Vulkan 1.1, for --target vulkan\n\nQuirks, for --quirk and GLSLATE_QUIRKS:", "vulkan1.1")?;
    for quirk in Quirk::ALL {
        writeln!(out, "{}\n    {}\n    Source: {}", quirk.name(), quirk.description(), quirk.source())?;
    }
    Ok(())
}

/// A row for each program and a column for each device. A failure is a number, which the list below explains.
pub fn print_comparison(columns: &[(&str, Vec<Outcome>)]) -> io::Result<()> {
    let (mut out, mut excerpts, mut reasons) = (io::stdout().lock(), Excerpts::default(), Vec::new());
    let programs: Vec<String> = columns[0].1.iter().map(|outcome| printable_path(&outcome.name)).collect();
    let width = programs.iter().map(|name| name.chars().count()).max().unwrap_or(0).max("program".len());
    let mut print_row = |title: &str, cells: Vec<String>| {
        let widths = columns.iter().map(|column| column.0.len().max(8));
        let cells: String = cells.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        writeln!(out, "{title:width$}{}", cells.trim_end())
    };
    print_row("program", columns.iter().map(|column| column.0.to_owned()).collect())?;
    for (row, program) in programs.iter().enumerate() {
        let cell = |(_, outcomes): &(&str, Vec<Outcome>)| match outcomes[row].status {
            Status::Done => "ok".to_owned(),
            Status::Skipped(_) => "skipped".to_owned(),
            Status::Failed => {
                let reason = report::first_error(&outcomes[row], &mut excerpts);
                let known = reasons.iter().position(|other| *other == reason).unwrap_or_else(|| {
                    reasons.push(reason);
                    reasons.len() - 1
                });
                format!("no ({})", known + 1)
            }
        };
        print_row(program, columns.iter().map(cell).collect())?;
    }
    let working = |outcomes: &[Outcome]| outcomes.iter().filter(|outcome| outcome.status == Status::Done).count();
    print_row("work", columns.iter().map(|column| format!("{}/{}", working(&column.1), programs.len())).collect())?;
    reasons.iter().zip(1..).try_for_each(|(reason, number)| writeln!(out, "({number}) {reason}"))
}

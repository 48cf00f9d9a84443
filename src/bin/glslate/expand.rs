//! `glslate expand`: writes a pack's shaders as its loader would hand them to the driver.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use glslate::{Cache, Stage};

use crate::files::read_source;
use crate::input::{self, ProgramInput};
use crate::message::Message;
use crate::outcome::{Outcome, Status};
use crate::output::{self, write_file};
use crate::pack;
use crate::report::{self, Warnings};
use crate::settings::SourceSettings;

#[derive(clap::Args)]
pub struct Args {
    /// Shader packs (folder or zip); other shaders are copied as they are
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    settings: SourceSettings,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    args.settings.refuse_all_profiles()?;
    let found = input::find(&args.inputs, Some(&args.output))?;
    found.check_choices(&args.settings)?;
    output::prepare(&args.output, &found.programs, source_file)?;
    let mut outcomes = found.refused;
    for program in &found.programs {
        let mut outcome = Outcome::new(&program.name);
        match expand(args, program) {
            Ok(()) => outcome.status = Status::Done,
            Err(message) => outcome.messages.push(message),
        }
        outcomes.push(outcome);
    }
    report::verdict(&outcomes, report::print(&outcomes, Warnings::None, "expanded"))
}

fn source_file(stem: &Path, stage: Stage) -> PathBuf {
    stem.with_added_extension(stage.extension())
}

fn expand(args: &Args, program: &ProgramInput) -> Result<(), Message> {
    for (stage, source) in sources(&args.settings, program)? {
        let path = source_file(&args.output.join(&program.name), stage);
        write_file(&path, &source).map_err(|error| Message::error(format!("{error:#}"), None))?;
    }
    Ok(())
}

/// Each shader of a program, as a driver would get it.
pub fn sources(settings: &SourceSettings, program: &ProgramInput) -> Result<Vec<(Stage, Vec<u8>)>, Message> {
    let read = |(stage, path): &(Stage, PathBuf)| Ok((*stage, source(settings, program, *stage, path)?));
    let mut sources = program.shaders.iter().map(read).collect::<Result<Vec<_>, Message>>()?;
    let supplied = program.pack.as_ref().and_then(|pack| pack.missing_vertex_shader(&program.shaders));
    sources.extend(supplied.map(|source| (Stage::Vertex, source.into())));
    Ok(sources)
}

fn source(settings: &SourceSettings, program: &ProgramInput, stage: Stage, path: &Path) -> Result<Vec<u8>, Message> {
    let Some(pack) = &program.pack else {
        return read_source(path).map_err(|error| Message::unreadable(path, error));
    };
    let choices = pack.choices(settings);
    let (map, mut macros) = (pack.assemble(path, &choices)?, pack.macros(path, &choices));
    // Only a compile tells which names the loader has to supply.
    drop(pack::compile(&Cache::off(), stage, &map, &mut macros, settings));

    let mut lines = String::new();
    for define in &macros {
        let _ = writeln!(lines, "#define {} {}", define.name, define.value);
    }
    let (mut text, at) = (map.text(), map.after_version());
    text.splice(at..at, lines.into_bytes());
    Ok(text)
}

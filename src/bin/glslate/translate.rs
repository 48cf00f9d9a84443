//! `glslate translate` and `glslate check`.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::WrongCall;
use crate::input::{self, ProgramInput};
use crate::job::{Job, Outcome};
use crate::report::{self, Warnings};
use crate::settings::Settings;

/// What a program's main thread usually gets, so that `--jobs` cannot change a result.
const WORKER_STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Shader files, folders (searched recursively) and shader packs (folder or zip)
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Programs to translate at a time [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Which warnings to show
    #[arg(long, value_enum, default_value = "brief")]
    warnings: Warnings,
    /// Print the results, with every diagnostic, as one JSON object
    #[arg(long)]
    json: bool,
}

/// Translates every program of the inputs, and writes it under `output` if there is one.
pub fn run(args: &Args, output: Option<&Path>) -> anyhow::Result<ExitCode> {
    let found = input::find(&args.inputs, output)?;
    let job = Job::new(&args.settings, output);
    if let Some(output) = output {
        refuse_shared_names(&found.programs)?;
        refuse_overwriting_sources(&found.programs, &job, output)?;
        fs::create_dir_all(output).with_context(|| format!("cannot create {}", output.display()))?;
    }

    let mut outcomes = found.refused;
    outcomes.extend(translate_all(&found.programs, &job, args.jobs)?);
    let printed = if args.json { report::print_json(&outcomes) } else { report::print(&outcomes, args.warnings) };
    // A reader such as `head` may leave early; the verdict stands.
    if let Err(error) = printed
        && error.kind() != std::io::ErrorKind::BrokenPipe
    {
        return Err(error).context("cannot print the report");
    }
    Ok(if outcomes.iter().any(Outcome::failed) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn translate_all(programs: &[ProgramInput], job: &Job, jobs: Option<NonZeroUsize>) -> anyhow::Result<Vec<Outcome>> {
    let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let threads = jobs.unwrap_or_else(cores).get().min(programs.len()).max(1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(WORKER_STACK_BYTES);
    let pool = pool.use_current_thread().build().context("cannot start threads")?;

    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} programs, {eta} left")?;
    let progress = ProgressBar::new(programs.len() as u64).with_style(style);
    let translate = |program| {
        let outcome = job.run(program);
        progress.inc(1);
        outcome
    };
    let outcomes = pool.install(|| programs.par_iter().with_max_len(1).map(translate).collect());
    progress.finish_and_clear();
    Ok(outcomes)
}

fn refuse_shared_names(programs: &[ProgramInput]) -> Result<(), WrongCall> {
    let mut names = HashSet::new();
    match programs.iter().find(|program| !names.insert(&program.name)) {
        Some(program) => Err(WrongCall(format!(
            "two programs are named `{}`, and one would overwrite the other: \
             give a folder that holds both, or translate them one at a time",
            program.name.display()
        ))),
        None => Ok(()),
    }
}

/// ESSL has the extensions of its source, so a careless `-o` would replace the user's shaders.
fn refuse_overwriting_sources(programs: &[ProgramInput], job: &Job, output: &Path) -> Result<(), WrongCall> {
    let Ok(output) = output.canonicalize() else {
        return Ok(());
    };
    let plain = programs.iter().filter(|program| program.pack.is_none());
    let sources: Vec<&Path> = plain.flat_map(|program| &program.shaders).map(|(_, path)| path.as_path()).collect();
    // Resolving every file is slow, and needless when no source lies under the output.
    let folders: BTreeSet<&Path> = sources.iter().map(|path| input::folder_of(path)).collect();
    if !folders.iter().flat_map(|folder| folder.canonicalize()).any(|folder| folder.starts_with(&output)) {
        return Ok(());
    }
    let sources: HashSet<PathBuf> = sources.iter().flat_map(|path| path.canonicalize()).collect();
    for program in programs {
        for &(stage, _) in &program.shaders {
            let path = job.stage_file(&output.join(&program.name), stage);
            if path.canonicalize().is_ok_and(|path| sources.contains(&path)) {
                return Err(WrongCall(format!("the output would overwrite the input {}", path.display())));
            }
        }
    }
    Ok(())
}

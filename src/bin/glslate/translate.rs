//! `glslate translate` and `glslate check`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use glslate::Cache;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::input::{self, ProgramInput};
use crate::job::{Job, Outcome};
use crate::output;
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
    let cache = Cache::from_environment();
    let job = Job::new(&args.settings, output, &cache);
    if let Some(output) = output {
        output::prepare(output, &found.programs, |stem, stage| job.stage_file(stem, stage))?;
    }

    let mut outcomes = found.refused;
    outcomes.extend(translate_all(&found.programs, &job, args.jobs)?);
    let printed =
        if args.json { report::print_json(&outcomes) } else { report::print(&outcomes, args.warnings, "translated") };
    report::verdict(&outcomes, printed)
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

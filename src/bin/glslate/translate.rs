//! `glslate translate` and `glslate check`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use glslate::Cache;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::input::{self, Found, ProgramInput};
use crate::job::Job;
use crate::outcome::Outcome;
use crate::report::{self, Warnings};
use crate::settings::{DeviceChoice, Settings};
use crate::wrong_call::WrongCall;
use crate::{devices, output};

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
    let pool = start_threads(args.jobs, found.programs.len())?;
    if let DeviceChoice::All = args.settings.device {
        if output.is_some() || args.json {
            return Err(
                WrongCall("`--device all` makes a table: it is for `check`, without `--json`".to_owned()).into()
            );
        }
        return compare_devices(args, found, &cache, &pool);
    }
    let job = Job::new(&args.settings, output, &cache);
    if let Some(output) = output {
        output::prepare(output, &found.programs, |stem, stage| job.stage_file(stem, stage))?;
    }

    let mut outcomes = found.refused;
    outcomes.extend(translate_all(&found.programs, &job, &pool)?);
    let printed =
        if args.json { report::print_json(&outcomes) } else { report::print(&outcomes, args.warnings, "translated") };
    report::verdict(&outcomes, printed)
}

fn compare_devices(args: &Args, found: Found, cache: &Cache, pool: &ThreadPool) -> anyhow::Result<ExitCode> {
    if !found.refused.is_empty() {
        return report::verdict(&found.refused, report::print(&found.refused, args.warnings, "translated"));
    }
    let mut columns = Vec::new();
    for (name, device) in devices::gles_profiles() {
        let mut settings = args.settings.clone();
        settings.device = DeviceChoice::One(Box::new(device));
        columns.push((name, translate_all(&found.programs, &Job::new(&settings, None, cache), pool)?));
    }
    let printed = devices::print_comparison(&columns);
    report::verdict(&columns.into_iter().flat_map(|column| column.1).collect::<Vec<_>>(), printed)
}

fn start_threads(jobs: Option<NonZeroUsize>, programs: usize) -> anyhow::Result<ThreadPool> {
    let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let threads = jobs.unwrap_or_else(cores).get().min(programs).max(1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(WORKER_STACK_BYTES);
    pool.use_current_thread().build().context("cannot start threads")
}

fn translate_all(programs: &[ProgramInput], job: &Job, pool: &ThreadPool) -> anyhow::Result<Vec<Outcome>> {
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

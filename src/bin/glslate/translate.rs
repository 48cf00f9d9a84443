//! `glslate translate` and `glslate check`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use glslate::{Cache, VulkanProfile};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::driver::{Driver, Runner};
use crate::input::{self, Found, ProgramInput};
use crate::job::{self, Job};
use crate::output;
use crate::report::{self, Warnings};
use crate::settings::{DeviceChoice, Settings, Target};
use crate::verdicts::{self, Column, Row, Subject};
use crate::wrong_call::WrongCall;

const PHONES: [&str; 6] = ["adreno-610", "adreno-740", "mali-g52", "mali-g610", "mali-g715", "powervr-ge8320"];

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
    /// In a table of verdicts, also list each program that fails, is emulated or is skipped
    #[arg(long)]
    details: bool,
}

/// Translates every program of the inputs, and writes it under `output` if there is one.
pub fn run(args: &Args, output: Option<&Path>) -> anyhow::Result<ExitCode> {
    let found = input::find(&args.inputs, output)?;
    let settings = &args.settings;
    found.check_choices(&settings.source)?;
    let cache = Cache::from_environment();
    let pool = start_threads(args.jobs, found.programs.len())?;
    if matches!(settings.device, DeviceChoice::All) || settings.source.wants_all_profiles() {
        if output.is_some() {
            return Err(
                WrongCall("`--device all` and `--profile all` make a table: they are for `check`".to_owned()).into()
            );
        }
        return tabulate(args, found, &cache, &pool);
    }
    // A check answers for the libGL.
    let driver = Driver::new(settings, if output.is_some() { Runner::AnyDriver } else { Runner::LibGl });
    if let Some(output) = output {
        output::prepare(output, &found.programs, |stem, stage| job::stage_file(driver.target, stem, stage))?;
    }

    let (job, mut outcomes) = (Job::new(settings, output, &cache), found.refused);
    outcomes.extend(for_each_program(&Vec::from_iter(&found.programs), &pool, |program| job.run(program, &driver))?);
    let printed =
        if args.json { report::print_json(&outcomes) } else { report::print(&outcomes, args.warnings, "translated") };
    report::verdict(&outcomes, printed)
}

/// The libGL takes Vulkan where that has every stage, unless it is told otherwise.
fn target_of_libgl(device: &str) -> Target {
    let has_every_stage =
        |profile: VulkanProfile| !profile.lacks("geometryShader") && !profile.lacks("tessellationShader");
    match std::env::var("GLSLATE_BACKEND").unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "gles" => Target::Essl,
        "vulkan" => Target::Vulkan,
        _ if device.starts_with("vulkan") || VulkanProfile::named(device).is_some_and(has_every_stage) => {
            Target::Vulkan
        }
        _ => Target::Essl,
    }
}

/// Tries some programs, all of one pack or of none, with each profile that is asked for.
fn rows(
    settings: &Settings,
    programs: &[&ProgramInput],
    drivers: &[Driver],
    cache: &Cache,
    pool: &ThreadPool,
) -> anyhow::Result<Vec<Row>> {
    let mut profiles = vec![settings.source.profile.clone().filter(|_| !settings.source.wants_all_profiles())];
    if let Some(pack) = programs[0].pack.as_ref().filter(|_| profiles[0].is_none()) {
        profiles.extend(pack.profiles().iter().map(|profile| Some(profile.name.clone())));
    }
    let row = |profile: Option<String>| {
        let mut settings = settings.clone();
        settings.source.profile.clone_from(&profile);
        let (job, mut cells) = (Job::new(&settings, None, cache), vec![Vec::new(); drivers.len()]);
        for outcomes in for_each_program(programs, pool, |program| job.load(program, drivers))? {
            cells.iter_mut().zip(outcomes).for_each(|(cell, outcome)| cell.push(outcome));
        }
        Ok(Row { profile, cells })
    };
    profiles.into_iter().map(row).collect()
}

fn tabulate(args: &Args, found: Found, cache: &Cache, pool: &ThreadPool) -> anyhow::Result<ExitCode> {
    if !found.refused.is_empty() {
        let refused = &found.refused;
        let printed =
            if args.json { report::print_json(refused) } else { report::print(refused, args.warnings, "translated") };
        return report::verdict(refused, printed);
    }
    let devices = if let DeviceChoice::One(name) = args.settings.device { vec![name] } else { PHONES.to_vec() };
    let column = |device| Column { device, target: args.settings.target.unwrap_or_else(|| target_of_libgl(device)) };
    let columns: Vec<_> = devices.into_iter().map(column).collect();
    let driver = |column: &Column| {
        let mut settings = args.settings.clone();
        (settings.device, settings.target) = (DeviceChoice::One(column.device), Some(column.target));
        Driver::new(&settings, Runner::LibGl)
    };
    let drivers: Vec<_> = columns.iter().map(driver).collect();

    let mut by_pack = BTreeMap::<_, Vec<_>>::new();
    for program in &found.programs {
        by_pack.entry(program.pack.as_ref().map(|pack| pack.shown_root())).or_default().push(program);
    }
    let mut subjects = Vec::new();
    for (root, programs) in by_pack {
        let name = root.map_or_else(|| "shaders outside packs".to_owned(), |root| root.display().to_string());
        subjects.push(Subject { name, rows: rows(&args.settings, &programs, &drivers, cache, pool)? });
    }
    let printed = if args.json {
        verdicts::print_json(&columns, &subjects)
    } else {
        verdicts::print(&columns, &subjects, args.details)
    };
    let outcomes = subjects.into_iter().flat_map(|subject| subject.rows).flat_map(|row| row.cells).flatten();
    report::verdict(&Vec::from_iter(outcomes), printed)
}

fn start_threads(jobs: Option<NonZeroUsize>, programs: usize) -> anyhow::Result<ThreadPool> {
    let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let threads = jobs.unwrap_or_else(cores).get().min(programs).max(1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(WORKER_STACK_BYTES);
    pool.use_current_thread().build().context("cannot start threads")
}

fn for_each_program<T: Send>(
    programs: &[&ProgramInput],
    pool: &ThreadPool,
    work: impl Fn(&ProgramInput) -> T + Sync,
) -> anyhow::Result<Vec<T>> {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} programs, {eta} left")?;
    let progress = ProgressBar::new(programs.len() as u64).with_style(style);
    let translate = |program: &&ProgramInput| {
        let outcome = work(program);
        progress.inc(1);
        outcome
    };
    let outcomes = pool.install(|| programs.par_iter().with_max_len(1).map(translate).collect());
    progress.finish_and_clear();
    Ok(outcomes)
}

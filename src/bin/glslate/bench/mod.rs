//! `glslate bench`.

mod spans;
mod summary;

use std::hint::black_box;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, ensure};
use glslate::{Cache, CacheOptions, CompileOptions, Stage, TranslateOptions};

use self::spans::{Recorder, Span};
use crate::output::write_file;
use crate::settings::{Settings, Target};
use crate::{expand, input, report};

#[derive(clap::Args)]
pub struct Args {
    /// Shader files, folders (searched recursively) and shader packs (folder or zip)
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
    /// Write every span to this file, as a Chrome trace
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

struct Sources {
    name: String,
    shaders: Vec<(Stage, Vec<u8>)>,
}

/// The programs that translate, read into memory.
struct Workload<'a> {
    settings: &'a Settings,
    compile: CompileOptions,
    translate: TranslateOptions,
    programs: Vec<Sources>,
    left_out: Vec<String>,
}

/// One run over the workload: the spans of each program.
struct Pass {
    name: &'static str,
    programs: Vec<Vec<Span>>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let workload = Workload::load(args)?;
    ensure!(!workload.programs.is_empty(), "no program translates; `glslate check` tells why");

    let folder = tempfile::tempdir().context("cannot make a temporary cache folder")?;
    let options = CacheOptions::default().folder(folder.path()).memory_bytes(usize::MAX).disk_bytes(u64::MAX);
    let reopened = Cache::new(&options);
    let origin = Instant::now();
    let passes = [
        workload.time("cold", &Cache::off())?,
        workload.time("filling", &Cache::new(&options))?,
        workload.time("disk", &reopened)?,
        workload.time("memory", &reopened)?,
    ];

    let text = match args.json {
        true => format!("{:#}\n", summary::json(&workload, &passes)),
        false => summary::table(&workload, &passes),
    };
    let status = report::verdict(&[], io::stdout().write_all(text.as_bytes()))?;
    if let Some(path) = &args.trace {
        write_file(path, &serde_json::to_vec(&summary::chrome_trace(&workload, &passes, origin))?)?;
    }
    Ok(status)
}

impl<'a> Workload<'a> {
    /// Trying each program also warms the processor's caches and the allocator.
    fn load(args: &'a Args) -> anyhow::Result<Self> {
        let (found, settings) = (input::find(&args.inputs, None)?, &args.settings);
        settings.source.refuse_all_profiles()?;
        found.check_choices(&settings.source)?;
        let mut workload = Self {
            settings,
            compile: settings
                .source
                .compile_options(settings.source.macros().filter(|_| found.has_plain_shaders()))
                .drop_unnamed_functions(!found.has_plain_shaders()),
            translate: settings.translate_options(),
            programs: Vec::new(),
            left_out: found.refused.iter().map(|outcome| outcome.name.display().to_string()).collect(),
        };
        for program in &found.programs {
            let name = program.name.display().to_string();
            match expand::sources(&settings.source, program) {
                Ok(shaders) if workload.translate(&shaders, &Cache::off()).is_ok() => {
                    workload.programs.push(Sources { name, shaders });
                }
                _ => workload.left_out.push(name),
            }
        }
        Ok(workload)
    }

    fn time(&self, name: &'static str, cache: &Cache) -> anyhow::Result<Pass> {
        let recorder = Recorder::default();
        let time_one = |program: &Sources| {
            tracing::info_span!(summary::WHOLE).in_scope(|| self.translate(&program.shaders, cache))?;
            Ok(recorder.take())
        };
        let programs = recorder.during(|| self.programs.iter().map(time_one).collect::<anyhow::Result<_>>())?;
        cache.flush();
        Ok(Pass { name, programs })
    }

    fn translate(&self, sources: &[(Stage, Vec<u8>)], cache: &Cache) -> anyhow::Result<()> {
        let shaders = sources.iter().map(|(stage, source)| cache.compile(*stage, source.as_slice(), &self.compile));
        let shaders = shaders.collect::<Result<Vec<_>, _>>()?;
        let program = cache.link(&shaders, &self.settings.link_options(shaders[0].stage()))?;
        match self.settings.target() {
            Target::Essl => drop(black_box(program.to_essl(&self.translate)?)),
            Target::Vulkan => drop(black_box(program.to_spirv(&self.translate)?)),
        }
        Ok(())
    }
}

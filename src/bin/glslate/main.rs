//! The `glslate` command.

mod bench;
mod cache;
mod devices;
mod driver;
mod excerpt;
mod expand;
mod files;
mod input;
mod job;
mod message;
mod opt;
mod options;
mod origin;
mod outcome;
mod output;
mod pack;
mod pack_file;
mod report;
#[cfg(target_os = "linux")]
mod run;
mod settings;
mod table;
mod translate;
mod verdicts;
mod wrong_call;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::wrong_call::WrongCall;

/// It also takes the place of `malloc`, in which SPIRV-Cross spends much of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Translates desktop GLSL to ESSL and to SPIR-V for Vulkan.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0, 1 when an input is refused, 2 for a wrong call.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Translate programs, and write each stage and the program's reflection
    Translate {
        #[command(flatten)]
        args: translate::Args,
        /// The folder to write into
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
    },
    /// Translate programs without writing anything, and list those that fail
    Check(translate::Args),
    /// List a shader pack's options, their values and its profiles
    Options(options::Args),
    /// List the device profiles and their quirks
    Devices,
    /// Write a shader pack's sources with their includes and the loader's macros in place
    Expand(expand::Args),
    /// Run a program with glslate as its OpenGL and EGL
    #[cfg(target_os = "linux")]
    Run(run::Args),
    /// Run passes on SPIR-V from any compiler
    Opt(opt::Args),
    /// Time each phase of the translation: cold, from the disk cache and from memory
    Bench(bench::Args),
    /// Measure or empty the disk cache
    #[command(subcommand)]
    Cache(cache::Action),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    start_logging().and_then(|()| run(cli.command)).unwrap_or_else(|error| {
        eprintln!("error: {}", excerpt::printable_lines(&format!("{error:#}")));
        ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Translate { args, output } => translate::run(&args, Some(&output)),
        Command::Check(args) => translate::run(&args, None),
        Command::Options(args) => options::run(&args),
        Command::Devices => report::verdict(&[], devices::print_profiles()),
        Command::Expand(args) => expand::run(&args),
        #[cfg(target_os = "linux")]
        Command::Run(args) => run::run(&args),
        Command::Opt(args) => opt::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Cache(action) => cache::run(action),
    }
}

fn start_logging() -> anyhow::Result<()> {
    let Ok(filter) = std::env::var("GLSLATE_LOG") else {
        return Ok(());
    };
    let filter =
        EnvFilter::try_new(glslate::log_filter(&filter)).map_err(|error| WrongCall(format!("GLSLATE_LOG: {error}")))?;
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_span_events(FmtSpan::CLOSE)
        .with_ansi(io::stderr().is_terminal())
        .with_writer(io::stderr)
        .init();
    Ok(())
}

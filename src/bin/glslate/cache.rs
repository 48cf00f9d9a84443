//! `glslate cache`.

use std::process::ExitCode;

use anyhow::Context;
use glslate::{Cache, CacheOptions};
use indicatif::HumanBytes;
use serde_json::json;

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Action {
    /// Show the folder, and how full it is
    Stats {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Delete every entry
    Clear,
}

/// It works on the folder even when `GLSLATE_CACHE` is off.
pub fn run(action: Action) -> anyhow::Result<ExitCode> {
    let cache = Cache::new(&CacheOptions::from_environment());
    let folder = cache.folder().context("there is no cache folder: set GLSLATE_CACHE_DIR")?.display().to_string();
    let usage = cache.disk_usage().with_context(|| format!("cannot read {folder}"))?;
    let (entries, size) = (usage.entries, HumanBytes(usage.bytes));
    match action {
        Action::Stats { json: true } => {
            println!(
                "{:#}",
                json!({ "folder": folder, "entries": entries, "bytes": usage.bytes, "limit": usage.limit })
            );
        }
        Action::Stats { json: false } => {
            println!("folder:  {folder}\nentries: {entries}\nsize:    {size} of {}", HumanBytes(usage.limit));
        }
        Action::Clear => {
            cache.clear().with_context(|| format!("cannot empty {folder}"))?;
            println!("deleted {entries} entries ({size}) from {folder}");
        }
    }
    Ok(ExitCode::SUCCESS)
}

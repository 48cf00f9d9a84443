//! Runs piglit's tests on a part of glslate, and compares the failures with the known ones.

mod options;
mod record;
mod run;
mod subjects;

use std::process::ExitCode;

use clap::Parser;

use crate::options::Options;

fn main() -> ExitCode {
    match run::run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("piglit: {error:#}");
            ExitCode::FAILURE
        }
    }
}

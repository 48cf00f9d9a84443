//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use test_support::phone::Phone;
use test_support::piglit::List;
use test_support::setup::{Backend, Host, Setup};

use crate::subjects::Subject;

/// Runs piglit's tests on a part of glslate. It fails unless exactly the known failures fail.
#[derive(clap::Parser)]
#[command(name = "piglit")]
pub struct Options {
    /// What to test
    pub subject: Subject,
    /// Any of api, gl, glsl3, glsl4, glsl46, accept and reject [default: all that the subject can run]
    lists: Vec<List>,
    /// Run only every Nth test of each list
    #[arg(long, value_name = "N", default_value = "1")]
    pub every: NonZeroUsize,
    /// Run only the tests whose names contain this text, or any of these
    #[arg(long = "match", value_name = "TEXT")]
    pub matches: Vec<String>,
    /// Run this .shader_test file instead of lists, in the lenient dialect; it must pass
    #[arg(long = "file", value_name = "FILE", conflicts_with_all = ["lists", "every", "matches", "bless"])]
    pub files: Vec<PathBuf>,
    /// Bring the known failures up to date for the tests that ran
    #[arg(long)]
    pub bless: bool,
    /// The time limit of a test that runs on the libGL
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
    /// The libGL's back end [default: GLSLATE_BACKEND, or gles]
    #[arg(long)]
    backend: Option<Backend>,
    /// Cut the libGL and Mesa down to this phone, such as mali-g52
    #[arg(long)]
    pub phone: Option<Phone>,
    /// A cache folder for the libGL, so that a second run tests warm launches [default: no cache]
    #[arg(long, value_name = "FOLDER")]
    pub cache: Option<PathBuf>,
}

impl Options {
    /// Refuses what would otherwise be ignored.
    pub fn check(&self) -> Result<()> {
        let sets_up_libgl = self.backend.is_some() || self.phone.is_some() || self.cache.is_some();
        ensure!(self.subject == Subject::Libgl || !sets_up_libgl, "--backend, --phone and --cache are for libgl");
        ensure!(self.subject == Subject::Libgl || self.files.is_empty(), "--file is for libgl");
        for list in &self.lists {
            ensure!(self.subject.lists().contains(list), "{} cannot run the list {}", self.subject, list.name());
        }
        Ok(())
    }

    pub fn lists(&self) -> Vec<List> {
        if self.lists.is_empty() { self.subject.lists().to_vec() } else { self.lists.clone() }
    }

    pub fn runs_whole_lists(&self) -> bool {
        self.every.get() == 1 && self.matches.is_empty()
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }

    pub fn setup(&self) -> Setup {
        let backend = self.backend.unwrap_or_else(Backend::selected);
        Setup { backend, host: self.phone.map_or(Host::Whole, Host::Phone) }
    }
}

//! The drivers that scenarios run on, and the environment that makes a process one of them.

use std::process::Command;

use test_support::driver::Driver;
use test_support::setup::{Host, Setup};

#[derive(Clone, Copy)]
pub enum Subject {
    /// Mesa's desktop GL, which is the reference.
    Desktop,
    LibGl(Host),
    OnVulkan(Host),
}

impl Subject {
    pub fn driver(self) -> Driver {
        match self {
            Self::Desktop => Driver::System,
            Self::LibGl(_) | Self::OnVulkan(_) => Driver::LibGl,
        }
    }

    pub fn set_environment(self, child: &mut Command) {
        // The targets are tiny, so compiling is all the cost, and threads would only add to it.
        child.env("GALLIVM_PERF", "nopt").env("LP_NUM_THREADS", "0");
        match self {
            Self::Desktop => child.env_remove("MESA_EXTENSION_OVERRIDE"),
            Self::LibGl(host) => Setup::on(host).apply(child),
            Self::OnVulkan(host) => Setup::vulkan(host).apply(child),
        };
    }
}

//! The three ways to run a shader. Each keeps its context or device for all shaders.

mod gl;
mod vulkan;

use std::cell::LazyCell;

use anyhow::Result;
use test_support::driver::Driver;

use crate::evaluate::Results;
use crate::print::{Reader, print};
use crate::tree::Shader;
use gl::DesktopGl;
use vulkan::Vulkan;

/// The storage block before the first run.
const MEMORY: [u8; 4096] = [0; 4096];

fn results_in(memory: &[u8]) -> Results {
    bytemuck::pod_read_unaligned(&memory[..size_of::<Results>()])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Mesa's desktop GL, with no translation.
    Desktop,
    /// The libGL, on Mesa's GLES.
    LibGl,
    /// glslate's SPIR-V, on lavapipe.
    Vulkan,
}

impl Route {
    pub const ALL: [Route; 3] = [Route::Desktop, Route::LibGl, Route::Vulkan];

    pub fn source(self, shader: &Shader) -> String {
        print(shader, if self == Route::Desktop { Reader::Mesa } else { Reader::Glslate })
    }
}

/// Each is opened when a route first needs it, since not every Mesa has all three.
pub struct Drivers {
    desktop: LazyCell<DesktopGl>,
    libgl: LazyCell<DesktopGl>,
    vulkan: LazyCell<Vulkan>,
}

impl Drivers {
    /// # Safety
    /// No other thread uses the environment.
    pub unsafe fn open() -> Self {
        let settings = [
            ("GLSLATE_GL_VERSION", "4.6"),
            ("GLSLATE_CACHE", "off"),
            // Each shader runs one invocation at a time, so nearly all the time goes to compiling it.
            ("GALLIVM_PERF", "nopt"),
            ("LP_NATIVE_VECTOR_WIDTH", "128"),
            ("LP_NUM_THREADS", "0"),
            ("MESA_SHADER_CACHE_DISABLE", "true"),
        ];
        for (name, value) in settings {
            // SAFETY: the caller vouches for it.
            unsafe { std::env::set_var(name, value) }
        }
        Self {
            desktop: LazyCell::new(|| DesktopGl::open(Driver::System)),
            libgl: LazyCell::new(|| DesktopGl::open(Driver::LibGl)),
            vulkan: LazyCell::new(|| Vulkan::open().expect("there is a software Vulkan driver")),
        }
    }

    /// The SPIR-V that [`Route::Vulkan`] runs.
    pub fn spirv(&self, shader: &Shader) -> Result<Vec<u32>> {
        let (_, mut spirv) = self.vulkan.translate(&Route::Vulkan.source(shader))?;
        Ok(spirv.stages.remove(0).1)
    }

    pub fn run(&self, route: Route, shader: &Shader) -> Result<Results> {
        let source = route.source(shader);
        match route {
            Route::Desktop => self.desktop.run(&source),
            Route::LibGl => self.libgl.run(&source),
            Route::Vulkan => self.vulkan.run(&source),
        }
    }
}

//! Runs a program of our own, and insists that the validation layer says nothing at all.

use glslate::vulkan::ash::vk;
use glslate::{CaptureMode, Dialect, LinkOptions, Program, Spirv, TranslateOptions};
use test_support::vulkan::gl::{check_validation, device_of, open_gpu};
use test_support::vulkan::script::{File, Script};

/// A program in the `.shader_test` format, in GLSL 4.60 and on a framebuffer of 8 by 8 pixels.
pub struct Proof {
    file: File,
    pub program: Program,
    options: TranslateOptions,
}

impl Proof {
    pub fn new(sections: &str) -> Self {
        Self::capturing(sections, &[], CaptureMode::Interleaved)
    }

    pub fn capturing(sections: &str, captures: &[&str], mode: CaptureMode) -> Self {
        let lines: Vec<&str> = sections.lines().map(str::trim).collect();
        let file = File::parse(&format!("[require]\nGLSL >= 4.60\nSIZE 8 8\n{}", lines.join("\n"))).unwrap();
        let options = LinkOptions::default().bind_input("piglit_vertex", 0).capture(captures.iter().copied(), mode);
        let program = Program::link(&file.compile(Dialect::Strict).unwrap(), &options).unwrap();
        Self { file, program, options: TranslateOptions::default() }
    }

    pub fn with(mut self, options: TranslateOptions) -> Self {
        self.options = options;
        self
    }

    /// Runs the `[test]` section, whose probes must hold.
    pub fn check(&self) {
        self.run(|_| {}, |_| {});
    }

    /// Lets `adjust` see or change the SPIR-V, runs the `[test]` section, and goes on with `then`.
    pub fn run<R>(&self, adjust: impl FnOnce(&mut Spirv), then: impl FnOnce(&mut Script) -> R) -> R {
        let gpu = open_gpu();
        let mut spirv = self.program.to_spirv(&self.options.clone().device(device_of(&gpu))).unwrap();
        adjust(&mut spirv);
        let mut script = Script::new(&gpu, &self.file, &self.program, &spirv).unwrap();
        script.run(&self.file.commands).unwrap();
        let result = then(&mut script);
        drop(script);
        check_validation(&gpu, vk::DebugUtilsMessageSeverityFlagsEXT::WARNING).unwrap();
        result
    }
}

//! A desktop context that runs compute programs.

use std::process::Command;

use glow::HasContext;
use test_support::driver::Driver;
use test_support::egl::{Context, Profile, Request, Screen};
use test_support::gl::Gl;
use test_support::setup::Setup;

/// Sets up a child process for programs that run once, so that nearly all the time goes to compiling them.
pub fn prepare(setup: Setup, child: &mut Command) -> &mut Command {
    let settings = [
        ("GLSLATE_GL_VERSION", "4.6"),
        ("GLSLATE_CACHE", "off"),
        ("GALLIVM_PERF", "nopt"),
        ("LP_NATIVE_VECTOR_WIDTH", "128"),
        ("MESA_SHADER_CACHE_DISABLE", "true"),
    ];
    setup.apply(child).envs(settings)
}

/// Its context is current for as long as it lasts, which each `unsafe` block of these tests relies on.
pub struct Compute(pub Gl);

impl Compute {
    pub fn open(driver: Driver) -> Self {
        Self(Gl::new(Context::new(Screen::without_config(driver), Request::Desktop([4, 5], Profile::Compatibility))))
    }

    /// Makes the program current, until the next. An error has the logs.
    pub fn link(&self, source: &str) -> Result<glow::Program, String> {
        self.link_stages(&[(glow::COMPUTE_SHADER, source)])
    }

    pub fn link_stages(&self, stages: &[(u32, &str)]) -> Result<glow::Program, String> {
        let gl = &self.0;
        // SAFETY: the context is current.
        unsafe {
            let (program, mut log) = (gl.create_program()?, String::new());
            for &(stage, source) in stages {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                log += &gl.get_shader_info_log(shader);
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(log + &gl.get_program_info_log(program));
            }
            gl.use_program(Some(program));
            gl.delete_program(program);
            Ok(program)
        }
    }

    /// A new buffer, which is bound to the target.
    pub fn buffer(&self, target: u32, words: &[u32]) -> glow::Buffer {
        // SAFETY: the context is current.
        unsafe {
            let buffer = self.0.create_buffer().unwrap();
            self.0.bind_buffer(target, Some(buffer));
            self.0.buffer_data_u8_slice(target, bytemuck::cast_slice(words), glow::DYNAMIC_READ);
            buffer
        }
    }

    pub fn buffer_at(&self, target: u32, binding: u32, words: &[u32]) -> glow::Buffer {
        let buffer = self.buffer(target, words);
        // SAFETY: the context is current.
        unsafe { self.0.bind_buffer_base(target, binding, Some(buffer)) };
        buffer
    }

    pub fn dispatch(&self, [x, y, z]: [u32; 3]) {
        // SAFETY: the context is current.
        unsafe { self.0.dispatch_compute(x, y, z) }
    }

    /// Dispatches by a command that does not start its buffer.
    pub fn dispatch_indirectly(&self, [x, y, z]: [u32; 3]) {
        let command = self.buffer(glow::DISPATCH_INDIRECT_BUFFER, &[7, x, y, z]);
        // SAFETY: the context is current, and the buffer has a command there.
        unsafe {
            self.0.dispatch_compute_indirect(4);
            self.0.delete_buffer(command);
        }
    }

    /// Waits for the shaders' stores, and requires that no call has failed.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        unsafe {
            self.0.memory_barrier(glow::ALL_BARRIER_BITS);
            assert_eq!(self.0.get_error(), glow::NO_ERROR);
        }
    }

    pub fn read(&self, buffer: glow::Buffer, len: usize) -> Vec<u32> {
        let mut words = vec![0; len];
        self.finish();
        // SAFETY: the context is current, and the words have room for what is read.
        unsafe {
            self.0.bind_buffer(glow::COPY_READ_BUFFER, Some(buffer));
            self.0.get_buffer_sub_data(glow::COPY_READ_BUFFER, 0, bytemuck::cast_slice_mut(&mut words));
        }
        words
    }
}

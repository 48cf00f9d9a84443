//! Runs a compute shader on a desktop GL: Mesa's own, or the libGL.

use anyhow::{Result, anyhow, ensure};
use glow::HasContext;
use test_support::driver::Driver;
use test_support::egl::{Context, Profile, Request, Screen};
use test_support::gl::Gl;

use super::{MEMORY, results_in};
use crate::evaluate::Results;
use crate::tree::{IMAGE_SIDE, RUNS};

/// A 4.5 context that is current only during a run, so that two drivers can take turns on one thread.
pub struct DesktopGl(Gl);

impl DesktopGl {
    pub fn open(driver: Driver) -> Self {
        let gl = Gl::new(Context::new(Screen::without_config(driver), Request::Desktop([4, 5], Profile::Core)));
        // SAFETY: the context is current.
        unsafe { gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, gl.create_buffer().ok()) };
        gl.context.release();
        Self(gl)
    }

    pub fn run(&self, source: &str) -> Result<Results> {
        self.0.context.make_current();
        // SAFETY: the context is current.
        let results = unsafe { dispatch(&self.0, source) };
        self.0.context.release();
        results
    }
}

/// # Safety
/// The context of `gl` is current.
unsafe fn dispatch(gl: &glow::Context, source: &str) -> Result<Results> {
    // SAFETY: the caller vouches for the context, and the mapping is read while it lasts.
    unsafe {
        let shader = gl.create_shader(glow::COMPUTE_SHADER).map_err(|error| anyhow!(error))?;
        let program = gl.create_program().map_err(|error| anyhow!(error))?;
        gl.shader_source(shader, source);
        gl.compile_shader(shader);
        gl.attach_shader(program, shader);
        gl.link_program(program);
        ensure!(
            gl.get_program_link_status(program),
            "{}{}",
            gl.get_shader_info_log(shader),
            gl.get_program_info_log(program)
        );
        gl.use_program(Some(program));
        gl.delete_shader(shader);
        gl.delete_program(program);

        gl.buffer_data_u8_slice(glow::SHADER_STORAGE_BUFFER, &MEMORY, glow::DYNAMIC_READ);
        let images: Vec<_> = (0..IMAGE_SIDE as u32).map(|unit| bind_new_image(gl, unit)).collect::<Result<_>>()?;
        for _ in 0..RUNS {
            gl.dispatch_compute(1, 1, 1);
            gl.memory_barrier(glow::ALL_BARRIER_BITS);
        }
        images.into_iter().for_each(|image| gl.delete_texture(image));
        let mut memory = MEMORY;
        gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, &mut memory);
        let error = gl.get_error();
        ensure!(error == glow::NO_ERROR, "GL error {error:#x}");
        Ok(results_in(&memory))
    }
}

/// # Safety
/// The context of `gl` is current.
unsafe fn bind_new_image(gl: &glow::Context, unit: u32) -> Result<glow::Texture> {
    let (target, width) = (glow::TEXTURE_2D, IMAGE_SIDE as i32);
    let zeros = glow::PixelUnpackData::Slice(Some(&[0; 4 * IMAGE_SIDE]));
    // SAFETY: the caller vouches for the context, and there are zeros for the whole image.
    unsafe {
        let image = gl.create_texture().map_err(|error| anyhow!(error))?;
        gl.bind_texture(target, Some(image));
        gl.tex_storage_2d(target, 1, glow::R32UI, width, 1);
        gl.tex_sub_image_2d(target, 0, 0, 0, width, 1, glow::RED_INTEGER, glow::UNSIGNED_INT, zeros);
        gl.bind_image_texture(unit, Some(image), 0, false, 0, glow::READ_WRITE, glow::R32UI);
        Ok(image)
    }
}

//! Runs a compute shader on a desktop GL: Mesa's own, or the libGL.

use std::ffi::OsStr;

use anyhow::{Result, anyhow, ensure};
use glow::HasContext;
use khronos_egl as egl;

use super::{MEMORY, results_in};
use crate::evaluate::Results;
use crate::tree::{IMAGE_SIDE, RUNS};

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

pub struct Gl {
    egl: egl::DynamicInstance<egl::EGL1_5>,
    display: egl::Display,
    context: egl::Context,
    commands: glow::Context,
}

impl Gl {
    /// A 4.5 context of this EGL library.
    pub fn open(library: impl AsRef<OsStr>) -> Result<Self> {
        // SAFETY: the library is an EGL, this platform has no native display, and null is `EGL_NO_CONFIG_KHR`.
        let (egl, display, no_config) = unsafe {
            let egl = egl::DynamicInstance::<egl::EGL1_5>::load_required_from_filename(library)?;
            let display = egl.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE])?;
            (egl, display, egl::Config::from_ptr(std::ptr::null_mut()))
        };
        egl.initialize(display)?;
        egl.bind_api(egl::OPENGL_API)?;
        let version = [egl::CONTEXT_MAJOR_VERSION, 4, egl::CONTEXT_MINOR_VERSION, 5, egl::NONE];
        let context = egl.create_context(display, no_config, None, &version)?;
        egl.make_current(display, None, None, Some(context))?;
        let address = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |function| function as _);
        // SAFETY: the context is current, and the addresses are its own.
        let commands = unsafe {
            let gl = glow::Context::from_loader_function(address);
            gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, gl.create_buffer().ok());
            gl
        };
        egl.make_current(display, None, None, None)?;
        Ok(Self { egl, display, context, commands })
    }

    pub fn run(&self, source: &str) -> Result<Results> {
        self.egl.make_current(self.display, None, None, Some(self.context))?;
        // SAFETY: the context is current.
        let results = unsafe { dispatch(&self.commands, source) };
        self.egl.make_current(self.display, None, None, None)?;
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

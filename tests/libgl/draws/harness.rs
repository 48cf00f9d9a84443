//! A compatibility context of the libGL in this process, drawing to a row of pixels.

use std::ops::Deref;

use glow::HasContext;
use khronos_egl as egl;
use test_support::driver::Driver;
use test_support::egl::{Context, Request, Screen};

pub const WIDTH: usize = 4;
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const CLEAR: [u8; 4] = [0; 4];

/// One triangle over every pixel.
pub const COVER: &str = "#version 330
    void main() {
        gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
    }";

/// The commands of `glow`, and what these tests often do with them.
pub struct Gl(test_support::gl::Gl);

impl Deref for Gl {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.0
    }
}

/// Runs a test on a new context. It must leave no GL error.
pub fn with_gl(test: unsafe fn(&Gl)) {
    let gl = Gl::new(0);
    // SAFETY: the context is current, and the tests keep GL's contract.
    unsafe {
        test(&gl);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
}

/// Defines tests whose bodies call GL.
macro_rules! gl_tests {
    ($(fn $name:ident($gl:ident) $body:block)*) => {
        $(#[test]
        fn $name() {
            // SAFETY: the context is current, and the body keeps GL's contract.
            $crate::harness::with_gl(|$gl| unsafe { $body });
        })*
    };
}
pub(crate) use gl_tests;

impl Gl {
    fn new(share: usize) -> Self {
        let screen = Screen::with_config(Driver::LibGl, &[egl::RED_SIZE, 8, egl::ALPHA_SIZE, 8]);
        let context = Context::sharing(screen, Request::Default, share).with_pbuffer([WIDTH as i32, 1]);
        let gl = test_support::gl::Gl::new(context);
        call!(glClear(glow::COLOR_BUFFER_BIT));
        Self(gl)
    }

    /// Runs `work` on another thread, with a context that shares this one's objects.
    pub fn on_another_thread<T: Send>(&self, work: impl FnOnce(&Gl) -> T + Send) -> T {
        let share = self.0.context.handle;
        let work = move || work(&Gl::new(share));
        std::thread::scope(|scope| scope.spawn(work).join().unwrap())
    }

    /// A program with these shaders compiled and attached.
    pub unsafe fn unlinked(&self, sources: &[(u32, &str)]) -> glow::Program {
        // SAFETY: the context is current.
        unsafe {
            let program = self.create_program().unwrap();
            for &(stage, source) in sources {
                let shader = self.create_shader(stage).unwrap();
                self.shader_source(shader, source);
                self.compile_shader(shader);
                assert!(self.get_shader_compile_status(shader), "{}", self.get_shader_info_log(shader));
                self.attach_shader(program, shader);
                self.delete_shader(shader);
            }
            program
        }
    }

    pub unsafe fn link_and_use(&self, program: glow::Program) -> glow::Program {
        // SAFETY: the context is current.
        unsafe {
            self.link_program(program);
            assert!(self.get_program_link_status(program), "{}", self.get_program_info_log(program));
            self.use_program(Some(program));
        }
        program
    }

    pub unsafe fn program(&self, vertex: &str, fragment: &str) -> glow::Program {
        // SAFETY: the context is current.
        unsafe { self.link_and_use(self.unlinked(&[(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)])) }
    }

    pub unsafe fn buffer<T: bytemuck::Pod>(&self, target: u32, data: &[T]) -> glow::Buffer {
        // SAFETY: the context is current.
        unsafe {
            let buffer = self.create_buffer().unwrap();
            self.bind_buffer(target, Some(buffer));
            self.buffer_data_u8_slice(target, bytemuck::cast_slice(data), glow::STATIC_DRAW);
            buffer
        }
    }

    /// Reads the pixels, and clears them.
    pub unsafe fn take_pixels(&self) -> [[u8; 4]; WIDTH] {
        let mut pixels = [CLEAR; WIDTH];
        let data = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        // SAFETY: the context is current, and there is room for the pixels.
        unsafe {
            self.read_pixels(0, 0, WIDTH as i32, 1, glow::RGBA, glow::UNSIGNED_BYTE, data);
            self.clear(glow::COLOR_BUFFER_BIT);
        }
        pixels
    }
}

//! A compatibility context of the libGL in this process, drawing to a row of pixels.

use std::ffi::c_void;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use glow::HasContext;
use khronos_egl as egl;

pub const WIDTH: usize = 4;
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const CLEAR: [u8; 4] = [0; 4];

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

pub fn shim() -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_glslate")).with_file_name("libglslate_gl.so")
}

static EGL: LazyLock<egl::DynamicInstance<egl::EGL1_5>> = LazyLock::new(|| {
    // SAFETY: the library is an EGL.
    unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required_from_filename(shim()) }
        .expect("`cargo build --workspace` builds it")
});

pub fn address(name: &str) -> *const c_void {
    EGL.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const c_void)
}

/// Calls a command that `glow` lacks: `call!(glPointSize(2.0 => f32))`.
macro_rules! call {
    ($name:ident($($argument:expr => $ty:ty),*)) => {{
        let address = $crate::harness::address(stringify!($name));
        assert!(!address.is_null(), stringify!($name));
        std::mem::transmute::<*const std::ffi::c_void, unsafe extern "C" fn($($ty),*)>(address)($($argument),*)
    }};
}
pub(crate) use call;

/// Runs this executable's tests whose names contain `filter`, in another environment.
pub fn rerun(filter: &str, environment: &[(&str, &str)]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args([filter, "--skip", "rerun"]).envs(environment.iter().copied()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && !said.contains(" 0 passed"), "{said}");
}

pub struct Gl {
    commands: glow::Context,
    context: egl::Context,
}

impl Deref for Gl {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.commands
    }
}

/// Runs a test on a new context. It must leave no GL error.
pub fn with_gl(test: unsafe fn(&Gl)) {
    let gl = Gl::new(None);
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
    fn new(share: Option<egl::Context>) -> Self {
        // SAFETY: this platform has no native display.
        let display =
            unsafe { EGL.get_platform_display(PLATFORM_SURFACELESS, std::ptr::null_mut(), &[egl::ATTRIB_NONE]) };
        let display = display.unwrap();
        EGL.initialize(display).unwrap();
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RED_SIZE, 8, egl::ALPHA_SIZE, 8, egl::NONE];
        let config = EGL.choose_first_config(display, &wanted).unwrap().unwrap();
        let size = [egl::WIDTH, WIDTH as i32, egl::HEIGHT, 1, egl::NONE];
        let surface = Some(EGL.create_pbuffer_surface(display, config, &size).unwrap());
        let context = EGL.create_context(display, config, share, &[egl::NONE]).unwrap();
        EGL.make_current(display, surface, surface, Some(context)).unwrap();
        // SAFETY: the addresses are those of the current context.
        let commands = unsafe { glow::Context::from_loader_function(address) };
        // SAFETY: the context is current.
        unsafe { commands.clear(glow::COLOR_BUFFER_BIT) };
        Self { commands, context }
    }

    /// Runs `work` on another thread, with a context that shares this one's objects.
    pub fn on_another_thread<T: Send>(&self, work: impl FnOnce(&Gl) -> T + Send) -> T {
        let share = self.context.as_ptr() as usize;
        // SAFETY: the context outlives the thread.
        let work = move || work(&Gl::new(Some(unsafe { egl::Context::from_ptr(share as *mut c_void) })));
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

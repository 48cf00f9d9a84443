//! Calls into the library by name, and makes the objects that most tests need.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr::null;
use std::sync::LazyLock;

use glow as gl;
use libloading::Library;

pub const EGL_NONE: i32 = 0x3038;
pub const EGL_OPENGL_ES_API: u32 = 0x30A0;
pub const EGL_OPENGL_API: u32 = 0x30A2;
pub const NULL: *const c_void = null();

/// Calls an EGL or GL function. The arguments' types are the C signature, so write `1.0f32` and `4isize`.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => { call!($name($($argument),*) -> ()) };
    ($name:ident($($argument:expr),* $(,)?) -> $returns:ty) => {{
        let address = $crate::harness::address("eglGetProcAddress", stringify!($name));
        assert!(!address.is_null(), "{} does not resolve", stringify!($name));
        #[allow(clippy::missing_transmute_annotations, reason = "the arguments give the type")]
        // SAFETY: each test passes what the function's specification asks for.
        let function: extern "C" fn($(inferred!($argument)),*) -> $returns = unsafe { std::mem::transmute(address) };
        function($($argument),*)
    }};
}

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// One new name from a `glGen*` function.
macro_rules! generate {
    ($function:ident) => {{
        let mut name = 0u32;
        call!($function(1, &raw mut name));
        name
    }};
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let path = Path::new(env!("CARGO_BIN_EXE_glslate")).with_file_name("libglslate_gl.so");
    // SAFETY: the library's initialisers ask nothing of their caller.
    unsafe { Library::new(path) }.expect("the libGL, which `cargo build --workspace` builds")
});

/// What one of the library's lookup functions gives for a name.
pub fn address(lookup: &str, name: &str) -> *const c_void {
    let name = CString::new(name).unwrap();
    // SAFETY: every lookup function has this signature.
    unsafe { LIBRARY.get::<extern "C" fn(*const c_char) -> *const c_void>(lookup.as_bytes()).unwrap()(name.as_ptr()) }
}

/// The address of an exported function, which need not be advertised.
pub fn export(name: &str) -> Option<usize> {
    // SAFETY: any symbol's address is a pointer.
    unsafe { LIBRARY.get::<*const c_void>(name.as_bytes()) }.ok().map(|symbol| *symbol as usize)
}

/// The display and config that a launcher would choose, on Mesa's platform for machines with no screen.
#[derive(Clone, Copy)]
pub struct Screen {
    pub display: usize,
    config: usize,
}

impl Screen {
    pub fn open() -> Self {
        const SURFACELESS: u32 = 0x31DD;
        let display = call!(eglGetPlatformDisplay(SURFACELESS, NULL, NULL) -> usize);
        assert_eq!(call!(eglInitialize(display, NULL, NULL) -> u32), 1);
        let [red, green, blue, alpha, depth, surface, api] = [0x3024, 0x3023, 0x3022, 0x3021, 0x3025, 0x3033, 0x3040];
        let wanted = [red, 8, green, 8, blue, 8, alpha, 8, depth, 24, surface, 1, api, 4, EGL_NONE];
        let (mut config, mut count) = (0usize, 0);
        call!(eglChooseConfig(display, wanted.as_ptr(), &raw mut config, 1, &raw mut count) -> u32);
        assert_eq!(count, 1);
        Self { display, config }
    }

    pub fn context(self, api: u32, share: usize, attributes: &[i32]) -> usize {
        assert_eq!(call!(eglBindAPI(api) -> u32), 1);
        let attributes = [attributes, &[EGL_NONE]].concat();
        call!(eglCreateContext(self.display, self.config, share, attributes.as_ptr()) -> usize)
    }

    /// With ES bound and nothing but a client version.
    pub fn launcher_context(self, share: usize) -> usize {
        self.context(EGL_OPENGL_ES_API, share, &[0x3098, 3])
    }

    pub fn pbuffer(self, side: i32) -> usize {
        let size = [0x3057, side, 0x3056, side, EGL_NONE];
        call!(eglCreatePbufferSurface(self.display, self.config, size.as_ptr()) -> usize)
    }

    pub fn make_current(self, surface: usize, context: usize) {
        assert_eq!(call!(eglMakeCurrent(self.display, surface, surface, context) -> u32), 1);
    }
}

/// Runs a test in a context of its own, and checks that it leaves no GL error.
pub fn with_context(test: impl FnOnce()) {
    let screen = Screen::open();
    let context = screen.launcher_context(0);
    screen.make_current(screen.pbuffer(4), context);
    call!(glPixelStorei(gl::PACK_ALIGNMENT, 1));
    call!(glPixelStorei(gl::UNPACK_ALIGNMENT, 1));
    test();
    assert_eq!(error(), gl::NO_ERROR);
    screen.make_current(0, 0);
    call!(eglDestroyContext(screen.display, context) -> u32);
}

pub fn error() -> u32 {
    call!(glGetError() -> u32)
}

pub fn integer(pname: u32) -> i32 {
    let mut value = -1;
    call!(glGetIntegerv(pname, &raw mut value));
    value
}

pub fn string(name: u32) -> String {
    let text = call!(glGetString(name) -> *const c_char);
    assert!(!text.is_null());
    // SAFETY: GL returned a C string.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

/// A new 2D texture, left bound. With no texels it is only defined.
pub fn texture<T>(internal: u32, [width, height]: [i32; 2], (format, ty): (u32, u32), texels: &[T]) -> u32 {
    let name = generate!(glGenTextures);
    call!(glBindTexture(gl::TEXTURE_2D, name));
    call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::NEAREST));
    let pixels = if texels.is_empty() { null() } else { texels.as_ptr() };
    call!(glTexImage2D(gl::TEXTURE_2D, 0, internal, width, height, 0, format, ty, pixels));
    name
}

pub const RGBA_BYTES: (u32, u32) = (gl::RGBA, gl::UNSIGNED_BYTE);
pub const RGBA_FLOATS: (u32, u32) = (gl::RGBA, gl::FLOAT);
pub const DEPTH_FLOATS: (u32, u32) = (gl::DEPTH_COMPONENT, gl::FLOAT);

/// A level of the bound 2D texture.
pub fn texels<T: Default + Copy, const N: usize>(level: i32, (format, ty): (u32, u32)) -> [T; N] {
    let mut texels = [T::default(); N];
    call!(glGetTexImage(gl::TEXTURE_2D, level, format, ty, texels.as_mut_ptr()));
    texels
}

/// One pixel of the read framebuffer.
pub fn pixel<T: Default + Copy, const N: usize>([x, y]: [i32; 2], (format, ty): (u32, u32)) -> [T; N] {
    let mut pixel = [T::default(); N];
    call!(glReadPixels(x, y, 1, 1, format, ty, pixel.as_mut_ptr()));
    pixel
}

/// A new framebuffer with these 2D textures at these points, left bound.
pub fn framebuffer(attachments: &[(u32, u32)]) -> u32 {
    let name = generate!(glGenFramebuffers);
    call!(glBindFramebuffer(gl::FRAMEBUFFER, name));
    for &(point, texture) in attachments {
        call!(glFramebufferTexture2D(gl::FRAMEBUFFER, point, gl::TEXTURE_2D, texture, 0));
    }
    assert_eq!(call!(glCheckFramebufferStatus(gl::FRAMEBUFFER) -> u32), gl::FRAMEBUFFER_COMPLETE);
    name
}

/// Starts to compile the body of a GLSL 4.30 shader.
pub fn shader(stage: u32, source: &str) -> u32 {
    let shader = call!(glCreateShader(stage) -> u32);
    let source = CString::new(format!("#version 430\n{source}")).unwrap();
    call!(glShaderSource(shader, 1, &source.as_ptr(), NULL));
    call!(glCompileShader(shader));
    shader
}

/// A new program, not yet linked.
pub fn attached(shaders: &[u32]) -> u32 {
    let program = call!(glCreateProgram() -> u32);
    shaders.iter().for_each(|&shader| call!(glAttachShader(program, shader)));
    program
}

pub fn program_parameter(program: u32, pname: u32) -> i32 {
    let mut value = -1;
    call!(glGetProgramiv(program, pname, &raw mut value));
    value
}

pub fn program_log(program: u32) -> String {
    let mut log = [0u8; 500];
    call!(glGetProgramInfoLog(program, log.len() as i32, NULL, log.as_mut_ptr()));
    CStr::from_bytes_until_nul(&log).unwrap().to_string_lossy().into_owned()
}

pub fn use_program(stages: &[(u32, &str)]) -> u32 {
    let program = attached(&Vec::from_iter(stages.iter().map(|&(stage, source)| shader(stage, source))));
    call!(glLinkProgram(program));
    assert_eq!(program_parameter(program, gl::LINK_STATUS), 1, "{}", program_log(program));
    call!(glUseProgram(program));
    program
}

/// A vertex shader whose first triangle covers the viewport.
pub const COVER: &str = "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";

/// Covers the viewport with a fragment shader.
pub fn draw(fragment: &str) {
    use_program(&[(gl::VERTEX_SHADER, COVER), (gl::FRAGMENT_SHADER, fragment)]);
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.005),
        "{found:?} is not {expected:?}"
    );
}

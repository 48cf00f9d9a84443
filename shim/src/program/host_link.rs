//! The host's compile and link of some ESSL, or the binary that an earlier one left in the cache.

use std::ffi::CString;
use std::hash::Hash;
use std::sync::LazyLock;

use glslate::reflect::Reflection;
use glslate::{Essl, Stage};

use super::cache::CACHE;
use super::executable::Logged;
use super::shader_type;
use crate::error;
use crate::gl::{self, types::*};
use crate::host::{self, Features, Stack, gles};

/// The host's vendor, renderer and version, if its binaries are to be kept.
static DRIVER: LazyLock<Option<[String; 3]>> = LazyLock::new(|| {
    let keeps_binaries = CACHE.is_on() && gles::integer(gl::NUM_PROGRAM_BINARY_FORMATS) > 0;
    keeps_binaries.then(|| [gl::VENDOR, gl::RENDERER, gl::VERSION].map(gles::string))
});

/// A link that the host may still be busy with.
pub struct HostLink {
    program: GLuint,
    shaders: Vec<(Stage, GLuint)>,
    /// The code to keep the binary under.
    to_keep: Option<Essl>,
    stack: Stack,
}

/// Programs whose ESSL is equal share a binary, whatever their sources.
fn binary_key(essl: &Essl) -> impl Hash {
    ("host program binary", &*DRIVER, essl)
}

impl HostLink {
    pub fn start(essl: &Essl, reflection: &Reflection) -> Self {
        let stack = Stack::for_code(essl);
        stack.run_on_ample(|| Self::start_here(essl, reflection, stack))
    }

    fn start_here(essl: &Essl, reflection: &Reflection, stack: Stack) -> Self {
        // Captures are set outside the ESSL, and a driver's binary may lose them.
        let has_binary = DRIVER.is_some() && essl.captures.is_empty();
        if has_binary && let Some(program) = load_binary(essl) {
            return Self { program, shaders: Vec::new(), to_keep: None, stack };
        }

        let _span = tracing::debug_span!("host_compile").entered();
        tracing::debug!("the host compiles a program");
        let program = gles::CreateProgram();
        let shaders: Vec<_> = essl.stages.iter().map(|(stage, text)| (*stage, compile(*stage, text))).collect();
        shaders.iter().for_each(|&(_, shader)| gles::AttachShader(program, shader));
        if !essl.captures.is_empty() {
            let names: Vec<_> = essl.captures.iter().filter_map(|name| CString::new(name.as_str()).ok()).collect();
            let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
            let separate = reflection.captures.iter().any(|capture| capture.buffer > 0);
            let mode = if separate { gl::SEPARATE_ATTRIBS } else { gl::INTERLEAVED_ATTRIBS };
            // SAFETY: there are that many C strings.
            unsafe { gles::TransformFeedbackVaryings(program, pointers.len() as GLsizei, pointers.as_ptr(), mode) };
        }

        if has_binary {
            gles::ProgramParameteri(program, gl::PROGRAM_BINARY_RETRIEVABLE_HINT, gl::TRUE.into());
        }
        // Asking for no status before the link lets the host compile the stages in parallel.
        gles::LinkProgram(program);
        Self { program, shaders, to_keep: has_binary.then(|| essl.clone()), stack }
    }

    /// Whether [`Self::finish`] need not wait, as far as the host tells.
    pub fn is_done(&self) -> bool {
        !host::get().has(Features::PARALLEL_COMPILE)
            || parameter(gles::GetProgramiv, self.program, gl::COMPLETION_STATUS_KHR) != 0
    }

    /// The host's program.
    pub fn finish(self) -> Logged<GLuint> {
        // A driver may leave its compile until it is asked for the result.
        self.stack.run_on_ample(|| self.finish_here())
    }

    fn finish_here(self) -> Logged<GLuint> {
        if !is_linked(self.program) {
            let refusal = self.refusal();
            self.abandon();
            return Err(refusal);
        }
        if let Some(essl) = &self.to_keep
            && let Some(binary) = read_binary(self.program)
        {
            CACHE.put_blob(binary_key(essl), binary);
        }
        self.delete_shaders();
        Ok(self.program)
    }

    pub fn abandon(self) {
        self.delete_shaders();
        gles::DeleteProgram(self.program);
    }

    fn delete_shaders(&self) {
        for &(_, shader) in &self.shaders {
            gles::DetachShader(self.program, shader);
            gles::DeleteShader(shader);
        }
    }

    fn refusal(&self) -> String {
        let is_refused = |shader| parameter(gles::GetShaderiv, shader, gl::COMPILE_STATUS) == 0;
        let (what, log) = match self.shaders.iter().find(|&&(_, shader)| is_refused(shader)) {
            Some(&(stage, shader)) => {
                (format!("{stage} shader"), log(gles::GetShaderiv, gles::GetShaderInfoLog, shader))
            }
            None => ("program".to_owned(), log(gles::GetProgramiv, gles::GetProgramInfoLog, self.program)),
        };
        format!("error: the OpenGL ES driver refused the translated {what}: {}\n", log.trim_end())
    }
}

fn is_linked(program: GLuint) -> bool {
    parameter(gles::GetProgramiv, program, gl::LINK_STATUS) != 0
}

/// The binary's format, and then its bytes.
fn read_binary(program: GLuint) -> Option<Vec<u8>> {
    let capacity = parameter(gles::GetProgramiv, program, gl::PROGRAM_BINARY_LENGTH);
    let (mut binary, mut length, mut format) = (vec![0u8; capacity.try_into().ok()?], 0, 0);
    // SAFETY: the buffer has that capacity.
    let read =
        || unsafe { gles::GetProgramBinary(program, capacity, &mut length, &mut format, binary.as_mut_ptr().cast()) };
    error::attempt(read).ok()?;
    let binary = binary.get(..length as usize).filter(|binary| !binary.is_empty())?;
    Some([format.to_le_bytes().as_slice(), binary].concat())
}

/// A driver may refuse a binary for any reason. The compile that follows then replaces it.
fn load_binary(essl: &Essl) -> Option<GLuint> {
    let stored = CACHE.blob(binary_key(essl))?;
    let (format, binary) = stored.split_first_chunk()?;
    let (program, format) = (gles::CreateProgram(), GLenum::from_le_bytes(*format));
    // SAFETY: the binary has that length.
    let load = || unsafe { gles::ProgramBinary(program, format, binary.as_ptr().cast(), binary.len() as GLsizei) };
    if error::attempt(load).is_ok() && is_linked(program) {
        tracing::debug!("the host took a cached binary");
        return Some(program);
    }
    tracing::debug!("the host refused a cached binary");
    gles::DeleteProgram(program);
    None
}

fn compile(stage: Stage, text: &str) -> GLuint {
    let shader = gles::CreateShader(shader_type(stage));
    // SAFETY: there is one string, of that length.
    unsafe { gles::ShaderSource(shader, 1, &text.as_ptr().cast(), &(text.len() as GLint)) };
    gles::CompileShader(shader);
    shader
}

type GetParameter = unsafe fn(GLuint, GLenum, *mut GLint);
type GetLog = unsafe fn(GLuint, GLsizei, *mut GLsizei, *mut GLchar);

fn parameter(get: GetParameter, object: GLuint, pname: GLenum) -> GLint {
    let mut value = 0;
    // SAFETY: each parameter that this file asks for is one value.
    unsafe { get(object, pname, &mut value) };
    value
}

fn log(get_parameter: GetParameter, get_log: GetLog, object: GLuint) -> String {
    let capacity = parameter(get_parameter, object, gl::INFO_LOG_LENGTH);
    let (mut text, mut length) = (vec![0u8; capacity as usize], 0);
    // SAFETY: the buffer has that capacity.
    unsafe { get_log(object, capacity, &mut length, text.as_mut_ptr().cast()) };
    String::from_utf8_lossy(&text[..length as usize]).into_owned()
}

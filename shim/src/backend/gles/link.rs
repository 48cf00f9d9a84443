//! The host's compile and link of some ESSL, or the binary that an earlier one left in the cache.

use std::ffi::CString;
use std::hash::Hash;
use std::sync::LazyLock;

use glslate::reflect::Reflection;
use glslate::{Essl, Stage};

use super::check::attempt;
use super::features::{Features, has};
use super::host;
use super::shaders::HostShaders;
use super::stack::Stack;
use crate::backend::captures_separately;
use crate::cache::CACHE;
use crate::error::Logged;
use crate::gl::{self, types::*};

/// The host's vendor, renderer and version, if its binaries are to be kept.
static DRIVER: LazyLock<Option<[String; 3]>> = LazyLock::new(|| {
    let keeps_binaries = CACHE.is_on() && host::integer(gl::NUM_PROGRAM_BINARY_FORMATS) > 0;
    keeps_binaries.then(|| [gl::VENDOR, gl::RENDERER, gl::VERSION].map(host::string))
});

/// A link that the host may still be busy with.
pub struct HostLink {
    pub program: GLuint,
    shaders: Vec<(Stage, GLuint)>,
    /// The code to keep the binary under.
    to_keep: Option<(Essl, Captures)>,
    stack: Stack,
}

/// What transform feedback records, which is set outside the ESSL.
#[derive(Hash)]
struct Captures {
    names: Vec<CString>,
    mode: GLenum,
}

impl Captures {
    fn of(essl: &Essl, reflection: &Reflection) -> Self {
        let is_gap = |name: &str| name == "gl_NextBuffer" || name.starts_with("gl_SkipComponents");
        let values = essl.captures.iter().filter(|name| !is_gap(name));
        let names = values.filter_map(|name| CString::new(name.as_str()).ok()).collect();
        Self {
            names,
            mode: if captures_separately(reflection) { gl::SEPARATE_ATTRIBS } else { gl::INTERLEAVED_ATTRIBS },
        }
    }

    fn declare(&self, program: GLuint) {
        let pointers: Vec<_> = self.names.iter().map(|name| name.as_ptr()).collect();
        if !pointers.is_empty() {
            // SAFETY: there are that many C strings.
            unsafe {
                host::TransformFeedbackVaryings(program, pointers.len() as GLsizei, pointers.as_ptr(), self.mode)
            };
        }
    }

    /// ANGLE reports that some phones' binaries lack them.
    fn are_in(&self, program: GLuint) -> bool {
        let ask = |pname| parameter(host::GetProgramiv, program, pname);
        self.names.is_empty()
            || ask(gl::TRANSFORM_FEEDBACK_VARYINGS) as usize == self.names.len()
                && ask(gl::TRANSFORM_FEEDBACK_BUFFER_MODE) as GLenum == self.mode
    }
}

/// Programs whose ESSL is equal share a binary, whatever their sources.
fn binary_key(essl: &Essl, captures: &Captures) -> impl Hash {
    ("host program binary", &*DRIVER, essl, captures)
}

impl HostLink {
    pub fn start(essl: &Essl, reflection: &Reflection, shaders: &HostShaders) -> Self {
        let stack = Stack::for_code(essl.facts);
        stack.run_on_ample(|| Self::start_here(essl, reflection, shaders, stack))
    }

    fn start_here(essl: &Essl, reflection: &Reflection, shaders: &HostShaders, stack: Stack) -> Self {
        let (has_binary, captures) = (DRIVER.is_some(), Captures::of(essl, reflection));
        if has_binary && let Some(program) = load_binary(essl, &captures) {
            return Self { program, shaders: Vec::new(), to_keep: None, stack };
        }

        let _span = tracing::debug_span!("host_compile").entered();
        tracing::debug!("the host compiles a program");
        let program = host::CreateProgram();
        let shaders: Vec<_> =
            essl.stages.iter().map(|(stage, text)| (*stage, shaders.attach(program, *stage, text))).collect();
        captures.declare(program);
        if has_binary {
            host::ProgramParameteri(program, gl::PROGRAM_BINARY_RETRIEVABLE_HINT, gl::TRUE.into());
        }
        // Asking for no status before the link lets the host compile the stages in parallel.
        host::LinkProgram(program);
        Self { program, shaders, to_keep: has_binary.then(|| (essl.clone(), captures)), stack }
    }

    /// Whether [`Self::finish`] need not wait, as far as the host tells.
    pub fn is_done(&self) -> bool {
        !has(Features::PARALLEL_COMPILE) || parameter(host::GetProgramiv, self.program, gl::COMPLETION_STATUS_KHR) != 0
    }

    /// The program stays, even if the host refuses it.
    pub fn finish(self) -> Logged<()> {
        // A driver may leave its compile until it is asked for the result.
        self.stack.run_on_ample(|| {
            let outcome = if is_linked(self.program) { Ok(()) } else { Err(self.refusal()) };
            if let Some((essl, captures)) = self.to_keep.as_ref().filter(|_| outcome.is_ok())
                && let Some(binary) = read_binary(self.program)
            {
                CACHE.put_blob(binary_key(essl, captures), binary);
            }
            self.detach_shaders();
            outcome
        })
    }

    pub fn detach_shaders(&self) {
        for &(_, shader) in &self.shaders {
            host::DetachShader(self.program, shader);
        }
    }

    fn refusal(&self) -> String {
        let is_refused = |shader| parameter(host::GetShaderiv, shader, gl::COMPILE_STATUS) == 0;
        let (what, log) = match self.shaders.iter().find(|&&(_, shader)| is_refused(shader)) {
            Some(&(stage, shader)) => {
                (format!("{stage} shader"), log(host::GetShaderiv, host::GetShaderInfoLog, shader))
            }
            None => ("program".to_owned(), log(host::GetProgramiv, host::GetProgramInfoLog, self.program)),
        };
        format!("error: the OpenGL ES driver refused the translated {what}: {}\n", log.trim_end())
    }
}

fn is_linked(program: GLuint) -> bool {
    parameter(host::GetProgramiv, program, gl::LINK_STATUS) != 0
}

/// The binary's format, and then its bytes.
fn read_binary(program: GLuint) -> Option<Vec<u8>> {
    let capacity = parameter(host::GetProgramiv, program, gl::PROGRAM_BINARY_LENGTH);
    let (mut binary, mut length, mut format) = (vec![0u8; capacity.try_into().ok()?], 0, 0);
    // SAFETY: the buffer has that capacity.
    let read =
        || unsafe { host::GetProgramBinary(program, capacity, &mut length, &mut format, binary.as_mut_ptr().cast()) };
    attempt(read).ok()?;
    let binary = binary.get(..length as usize).filter(|binary| !binary.is_empty())?;
    Some([format.to_le_bytes().as_slice(), binary].concat())
}

/// A driver may refuse a binary for any reason. The compile that follows then replaces it.
fn load_binary(essl: &Essl, captures: &Captures) -> Option<GLuint> {
    let stored = CACHE.blob(binary_key(essl, captures))?;
    let (format, binary) = stored.split_first_chunk()?;
    let (program, format) = (host::CreateProgram(), GLenum::from_le_bytes(*format));
    // SAFETY: the binary has that length.
    let load = || unsafe { host::ProgramBinary(program, format, binary.as_ptr().cast(), binary.len() as GLsizei) };
    if attempt(load).is_ok() && is_linked(program) && captures.are_in(program) {
        tracing::debug!("the host took a cached binary");
        return Some(program);
    }
    tracing::debug!("the host refused a cached binary");
    host::DeleteProgram(program);
    None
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

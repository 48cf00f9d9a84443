//! Shader objects.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glslate::{CompileOptions, Shader, Stage};

use super::{STAGES, dump, reported_length, shader_type};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::{client, settings};

pub struct ShaderObject {
    pub stage: Stage,
    source: Arc<[u8]>,
    /// The last compile, if it succeeded.
    pub compiled: Option<Compiled>,
    log: String,
    pub deleted: bool,
    /// The number of programs that it is attached to.
    pub attachments: u32,
}

/// A shader with the source that it came from.
#[derive(Clone)]
pub struct Compiled {
    pub shader: Shader,
    pub source: Arc<[u8]>,
}

impl Compiled {
    /// The error is the info log.
    pub fn new(stage: Stage, source: Arc<[u8]>, options: &CompileOptions) -> std::result::Result<Self, String> {
        let shader = logging_panics(|| Shader::compile(stage, &*source, options).map_err(|error| error.to_string()))?;
        Ok(Self { shader, source })
    }
}

/// Turns a fault of the translator into a failed compile or link, which applications know how to report.
pub fn logging_panics<T>(work: impl FnOnce() -> std::result::Result<T, String>) -> std::result::Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("error: internal error: {}\n", message.unwrap_or("a panic")))
    })
}

pub fn host_has(stage: Stage) -> bool {
    host::get().has(match stage {
        Stage::TessControl | Stage::TessEvaluation => Features::TESSELLATION,
        Stage::Geometry => Features::GEOMETRY,
        Stage::Compute => Features::ES_3_1,
        _ => Features::empty(),
    })
}

impl Context {
    pub fn glCreateShader(&mut self, ty: GLenum) -> Result<GLuint> {
        let stage = STAGES.iter().find(|row| row.1 == ty).ok_or(Error::InvalidEnum)?.0;
        ensure(host_has(stage), Error::InvalidEnum)?;
        let name = gles::CreateShader(ty);
        ensure(name != 0, Error::OutOfMemory)?;
        let shader = ShaderObject {
            stage,
            source: Arc::default(),
            compiled: None,
            log: String::new(),
            deleted: false,
            attachments: 0,
        };
        self.objects().shaders.insert(name, shader);
        Ok(name)
    }

    pub fn glDeleteShader(&mut self, shader: GLuint) -> Result {
        if shader != 0 {
            let mut objects = self.objects();
            objects.shader(shader)?.deleted = true;
            objects.collect_shader(shader);
        }
        Ok(())
    }

    pub fn glIsShader(&mut self, shader: GLuint) -> Result<GLboolean> {
        Ok(self.objects().shaders.contains_key(&shader).into())
    }

    pub unsafe fn glShaderSource(
        &mut self,
        shader: GLuint,
        count: GLsizei,
        strings: *const *const GLchar,
        lengths: *const GLint,
    ) -> Result {
        let mut source = Vec::new();
        // SAFETY: there are `count` strings and, unless that pointer is null, as many lengths. A string with no
        // length ends in a zero.
        unsafe {
            for (index, &string) in client::input(strings, count)?.iter().enumerate() {
                ensure(!string.is_null(), Error::InvalidOperation)?;
                let length = if lengths.is_null() { -1 } else { lengths.add(index).read_unaligned() };
                source.extend_from_slice(match length {
                    0.. => client::input(string.cast::<u8>(), length)?,
                    _ => CStr::from_ptr(string).to_bytes(),
                });
            }
        }
        self.objects().shader(shader)?.source = source.into();
        Ok(())
    }

    pub fn glCompileShader(&mut self, shader: GLuint) -> Result {
        // Other threads go on while this one compiles.
        let (stage, source) = self.objects().shader(shader).map(|shader| (shader.stage, shader.source.clone()))?;
        let options = CompileOptions::default().dialect(settings::get().dialect);
        let outcome = Compiled::new(stage, source.clone(), &options);
        if let Err(log) = &outcome {
            dump::refused_shader(stage, &source, log);
        }

        let mut objects = self.objects();
        let shader = objects.shader(shader)?;
        (shader.log, shader.compiled) = match outcome {
            Ok(compiled) => (compiled.shader.log().to_string(), Some(compiled)),
            Err(log) => (log, None),
        };
        Ok(())
    }

    pub unsafe fn glGetShaderiv(&mut self, shader: GLuint, pname: GLenum, value: *mut GLint) -> Result {
        let mut objects = self.objects();
        let shader = objects.shader(shader)?;
        let answer = match pname {
            gl::SHADER_TYPE => shader_type(shader.stage) as GLint,
            gl::DELETE_STATUS => shader.deleted.into(),
            gl::COMPILE_STATUS => shader.compiled.is_some().into(),
            gl::COMPLETION_STATUS_KHR => true.into(),
            gl::INFO_LOG_LENGTH => reported_length(shader.log.as_bytes()),
            gl::SHADER_SOURCE_LENGTH => reported_length(&shader.source),
            gl::SPIR_V_BINARY => false.into(),
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(value, answer) };
        Ok(())
    }

    pub unsafe fn glGetShaderInfoLog(
        &mut self,
        shader: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        log: *mut GLchar,
    ) -> Result {
        // SAFETY: the application's buffer has that capacity.
        unsafe { client::store_string(self.objects().shader(shader)?.log.as_bytes(), capacity, length, log) }
    }

    pub unsafe fn glGetShaderSource(
        &mut self,
        shader: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        source: *mut GLchar,
    ) -> Result {
        // SAFETY: the application's buffer has that capacity.
        unsafe { client::store_string(&self.objects().shader(shader)?.source, capacity, length, source) }
    }

    /// Only a hint: a compile or a link is done when its call returns.
    pub fn glMaxShaderCompilerThreadsKHR(&mut self, count: GLuint) -> Result {
        self.program.compiler_threads = Some(count);
        Ok(())
    }

    /// There are no binary formats.
    pub fn glShaderBinary(&mut self, _: GLsizei, _: *const GLuint, _: GLenum, _: *const c_void, _: GLsizei) -> Result {
        Err(Error::InvalidEnum)
    }
}

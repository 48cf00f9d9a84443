//! Shader objects.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glslate::{CompileOptions, Shader, Stage};

use super::cache::CACHE;
use super::executable::Logged;
use super::task::Task;
use super::{STAGES, dump, reported_length, shader_type};
use crate::context::Context;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::{client, settings};

pub struct ShaderObject {
    pub stage: Stage,
    source: Arc<[u8]>,
    /// The last compile, which may still be running.
    pub compile: Option<Arc<Task<Compiled>>>,
    pub deleted: bool,
    /// The number of programs that it is attached to.
    pub attachments: u32,
}

impl ShaderObject {
    /// The parameters that wait for no compile.
    fn parameter(&self, pname: GLenum) -> Result<GLint> {
        Ok(match pname {
            gl::SHADER_TYPE => shader_type(self.stage) as GLint,
            gl::DELETE_STATUS => self.deleted.into(),
            gl::COMPLETION_STATUS_KHR => self.compile.as_deref().is_none_or(Task::is_done).into(),
            gl::SHADER_SOURCE_LENGTH => reported_length(&self.source),
            gl::SPIR_V_BINARY => false.into(),
            _ => return Err(Error::InvalidEnum),
        })
    }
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
        let shader = logging_panics(|| CACHE.compile(stage, &*source, options).map_err(|error| error.to_string()))?;
        Ok(Self { shader, source })
    }

    /// Compiles a shader of the application's, in the chosen dialect.
    pub fn for_application(stage: Stage, source: Arc<[u8]>) -> Logged<Self> {
        let options = CompileOptions::default().dialect(settings::get().dialect);
        Self::new(stage, source.clone(), &options).inspect_err(|log| dump::refused_shader(stage, &source, log))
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
    /// Lets go of the programs and shaders that destroyed contexts left behind.
    pub fn collect_programs(&self) {
        drop(self.objects());
    }

    pub fn glCreateShader(&mut self, ty: GLenum) -> Result<GLuint> {
        let stage = STAGES.iter().find(|row| row.1 == ty).ok_or(Error::InvalidEnum)?.0;
        ensure(host_has(stage), Error::InvalidEnum)?;
        let name = gles::CreateShader(ty);
        ensure(name != 0, Error::OutOfMemory)?;
        let shader = ShaderObject { stage, source: Arc::default(), compile: None, deleted: false, attachments: 0 };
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
        // With a wrong name, the other arguments may be anything.
        self.objects().shader(shader)?;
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
        let (stage, source) = self.objects().shader(shader).map(|shader| (shader.stage, shader.source.clone()))?;
        let compile = self.spawn(move || Compiled::for_application(stage, source));
        self.objects().shader(shader)?.compile = Some(Arc::new(compile));
        Ok(())
    }

    /// Waits for the shader's last compile, while other threads go on. One that was never compiled has an empty log.
    fn compile_outcome(&self, shader: GLuint) -> Result<Logged<Compiled>> {
        let compile = self.objects().shader(shader)?.compile.clone();
        Ok(compile.map_or(Err(String::new()), |compile| compile.result()))
    }

    fn compile_log(&self, shader: GLuint) -> Result<String> {
        Ok(self.compile_outcome(shader)?.map_or_else(|log| log, |compiled| compiled.shader.log().to_string()))
    }

    pub unsafe fn glGetShaderiv(&mut self, shader: GLuint, pname: GLenum, value: *mut GLint) -> Result {
        let answer = match pname {
            gl::COMPILE_STATUS => self.compile_outcome(shader)?.is_ok().into(),
            gl::INFO_LOG_LENGTH => reported_length(self.compile_log(shader)?.as_bytes()),
            _ => self.objects().shader(shader)?.parameter(pname)?,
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
        unsafe { client::store_string(self.compile_log(shader)?.as_bytes(), capacity, length, log) }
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

    /// There are no binary formats.
    pub fn glShaderBinary(&mut self, _: GLsizei, _: *const GLuint, _: GLenum, _: *const c_void, _: GLsizei) -> Result {
        Err(Error::InvalidEnum)
    }
}

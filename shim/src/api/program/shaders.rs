//! Shader objects.

use std::ffi::CStr;
use std::sync::Arc;

use glslate::Stage;
use glslate::passes::Module;

use super::reported_length;
use crate::api::Context;
use crate::backend::{Abilities, caps};
use crate::client;
use crate::error::{Error, Logged, Result, ensure};
use crate::gl::{self, STAGES, shader_type, types::*};
use crate::state::program::Compiled;
use crate::state::{Profile, embedded};
use crate::task::Task;

pub struct ShaderObject {
    pub stage: Stage,
    pub source: Arc<[u8]>,
    /// What `glShaderBinary` gave it, in place of a source.
    pub spirv: Option<Arc<Module>>,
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
            gl::SPIR_V_BINARY => self.spirv.is_some().into(),
            _ => return Err(Error::InvalidEnum),
        })
    }
}

/// GL 4.6 has every stage, so there it is the link that says what the device lacks.
pub fn stage_of(ty: GLenum) -> Result<Stage> {
    let stage = STAGES.iter().find(|row| row.1 == ty).map(|row| row.0);
    stage.filter(|&stage| caps().has_stage(stage) || caps().has(Abilities::GL_4)).ok_or(Error::InvalidEnum)
}

impl Context {
    pub fn glCreateShader(&mut self, ty: GLenum) -> Result<GLuint> {
        let stage = stage_of(ty)?;
        let shader =
            ShaderObject { stage, source: Arc::default(), spirv: None, compile: None, deleted: false, attachments: 0 };
        let mut objects = self.objects();
        let name = objects.new_name();
        objects.shaders.insert(name, shader);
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
        let mut objects = self.objects();
        let shader = objects.shader(shader)?;
        (shader.source, shader.spirv) = (source.into(), None);
        Ok(())
    }

    pub fn glCompileShader(&mut self, shader: GLuint) -> Result {
        ensure(self.objects().shader(shader)?.spirv.is_none(), Error::InvalidOperation)?;
        let (stage, source) = self.objects().shader(shader).map(|shader| (shader.stage, shader.source.clone()))?;
        let source = if self.state.profile == Profile::Embedded { embedded::with_version(source) } else { source };
        let compile = self.spawn(move || Compiled::for_application(stage, source));
        self.objects().shader(shader)?.compile = Some(Arc::new(compile));
        Ok(())
    }

    /// Waits for the shader's last compile, while other threads go on. One that was never compiled has an empty log.
    pub(super) fn compile_outcome(&self, shader: GLuint) -> Result<Logged<Compiled>> {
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

    /// It is a hint, and the translator holds nothing between shaders.
    pub fn glReleaseShaderCompiler(&mut self) -> Result {
        Ok(())
    }

    /// Precision qualifiers mean nothing in desktop GLSL, so every number has 32 bits.
    pub unsafe fn glGetShaderPrecisionFormat(
        &mut self,
        stage: GLenum,
        ty: GLenum,
        range: *mut GLint,
        precision: *mut GLint,
    ) -> Result {
        ensure(matches!(stage, gl::VERTEX_SHADER | gl::FRAGMENT_SHADER), Error::InvalidEnum)?;
        let (exponents, fraction_bits) = match ty {
            gl::LOW_FLOAT..=gl::HIGH_FLOAT => ([127, 127], 23),
            gl::LOW_INT..=gl::HIGH_INT => ([31, 30], 0),
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for two values, and for one.
        unsafe {
            client::store(range.cast::<[GLint; 2]>(), exponents);
            client::store(precision, fraction_bits);
        }
        Ok(())
    }
}

//! Program objects.

use std::sync::Arc;

use glslate::{CaptureMode, LinkOptions};

use super::executable::{self, Executable};
use super::linking::{LinkSettings, Linking};
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::{self, gles};
use crate::{client, draw};

#[derive(Default)]
pub struct ProgramObject {
    pub shaders: Vec<GLuint>,
    /// What the next link will be given.
    pub settings: LinkSettings,
    /// The hint as it was given, and as it stood at the last link.
    pub binary_retrievable: (bool, bool),
    /// The last link, until it has set the next two.
    pub linking: Option<Arc<Linking>>,
    /// The last link, if it succeeded.
    pub executable: Option<Arc<Executable>>,
    pub log: String,
    pub validated: bool,
    pub deleted: bool,
    /// The number of contexts that it is current in.
    pub users: u32,
}

impl ProgramObject {
    /// Forgets the last link. A context that uses its executable keeps that.
    pub fn unlink(&mut self) {
        Linking::abandon(self.linking.take());
        executable::release(self.executable.take());
        (self.log, self.validated) = (String::new(), false);
    }
}

impl Context {
    pub fn glCreateProgram(&mut self) -> Result<GLuint> {
        let name = gles::CreateProgram();
        ensure(name != 0, Error::OutOfMemory)?;
        self.objects().programs.insert(name, ProgramObject::default());
        Ok(name)
    }

    pub fn glDeleteProgram(&mut self, program: GLuint) -> Result {
        if program != 0 {
            let mut objects = self.objects();
            objects.program(program)?.deleted = true;
            objects.collect_program(program);
        }
        Ok(())
    }

    pub fn glIsProgram(&mut self, program: GLuint) -> Result<GLboolean> {
        Ok(self.objects().programs.contains_key(&program).into())
    }

    pub fn glAttachShader(&mut self, program: GLuint, shader: GLuint) -> Result {
        let mut objects = self.objects();
        ensure(!objects.program(program)?.shaders.contains(&shader), Error::InvalidOperation)?;
        objects.shader(shader)?.attachments += 1;
        objects.program(program)?.shaders.push(shader);
        Ok(())
    }

    pub fn glDetachShader(&mut self, program: GLuint, shader: GLuint) -> Result {
        let mut objects = self.objects();
        objects.shader(shader)?;
        let attached = &mut objects.program(program)?.shaders;
        attached.remove(attached.iter().position(|&name| name == shader).ok_or(Error::InvalidOperation)?);
        objects.release_shader(shader);
        Ok(())
    }

    pub unsafe fn glGetAttachedShaders(
        &mut self,
        program: GLuint,
        capacity: GLsizei,
        count: *mut GLsizei,
        shaders: *mut GLuint,
    ) -> Result {
        let mut objects = self.objects();
        let attached = &objects.program(program)?.shaders;
        let written = attached.len().min(client::size(capacity)?);
        // SAFETY: no more than the capacity is written.
        unsafe {
            client::output(shaders, written)?.copy_from_slice(&attached[..written]);
            client::store(count, written as GLsizei);
        }
        Ok(())
    }

    pub unsafe fn glBindAttribLocation(&mut self, program: GLuint, index: GLuint, name: *const GLchar) -> Result {
        ensure((index as usize) < draw::ATTRIBUTES, Error::InvalidValue)?;
        // SAFETY: the name is a C string.
        let name = unsafe { client::string(name)? };
        ensure(!name.starts_with("gl_"), Error::InvalidOperation)?;
        self.change_link_options(program, |options| options.bind_input(name, index))
    }

    pub unsafe fn glBindFragDataLocation(&mut self, program: GLuint, color: GLuint, name: *const GLchar) -> Result {
        // SAFETY: the same contract.
        unsafe { self.glBindFragDataLocationIndexed(program, color, 0, name) }
    }

    pub unsafe fn glBindFragDataLocationIndexed(
        &mut self,
        program: GLuint,
        color: GLuint,
        index: GLuint,
        name: *const GLchar,
    ) -> Result {
        let colors = match index {
            0 => host::get().limits.draw_buffers,
            1 => 1,
            _ => 0,
        };
        ensure(color < colors, Error::InvalidValue)?;
        // SAFETY: the name is a C string.
        let name = unsafe { client::string(name)? };
        ensure(!name.starts_with("gl_"), Error::InvalidOperation)?;
        self.change_link_options(program, |options| options.bind_output(name, color, index))
    }

    pub unsafe fn glTransformFeedbackVaryings(
        &mut self,
        program: GLuint,
        count: GLsizei,
        names: *const *const GLchar,
        mode: GLenum,
    ) -> Result {
        let mode = match mode {
            gl::INTERLEAVED_ATTRIBS => CaptureMode::Interleaved,
            gl::SEPARATE_ATTRIBS => CaptureMode::Separate,
            _ => return Err(Error::InvalidEnum),
        };
        ensure(mode == CaptureMode::Interleaved || count <= draw::FEEDBACK_BUFFERS as GLsizei, Error::InvalidValue)?;
        // SAFETY: there are `count` C strings.
        let names = unsafe { client::input(names, count)?.iter().map(|&name| client::string(name)) };
        let names = names.collect::<Result<Vec<_>>>()?;
        self.objects().program(program)?.settings.capture_mode = mode;
        self.change_link_options(program, |options| options.capture(names, mode))
    }

    pub fn glProgramParameteri(&mut self, program: GLuint, pname: GLenum, value: GLint) -> Result {
        let mut objects = self.objects();
        let program = objects.program(program)?;
        let flag = match pname {
            gl::PROGRAM_SEPARABLE => &mut program.settings.separable,
            gl::PROGRAM_BINARY_RETRIEVABLE_HINT => &mut program.binary_retrievable.0,
            _ => return Err(Error::InvalidEnum),
        };
        ensure(matches!(value, 0 | 1), Error::InvalidValue)?;
        *flag = value == 1;
        Ok(())
    }

    fn change_link_options(&self, program: GLuint, change: impl FnOnce(LinkOptions) -> LinkOptions) -> Result {
        let mut objects = self.objects();
        let options = &mut objects.program(program)?.settings.options;
        *options = change(std::mem::take(options));
        Ok(())
    }

    pub fn glUseProgram(&mut self, name: GLuint) -> Result {
        ensure(!self.is_recording(), Error::InvalidOperation)?;
        let mut objects = self.objects_after_link(name);
        let mut executable = None;
        if name != 0 {
            let program = objects.program(name)?;
            executable = Some(program.executable.clone().ok_or(Error::InvalidOperation)?);
            program.users += 1;
        }
        objects.release_program(self.program.name);
        drop(objects);
        self.program.name = name;
        if executable.as_ref().map(Arc::as_ptr) != self.program.executable.as_ref().map(Arc::as_ptr) {
            self.unsettle();
        }
        executable::release(std::mem::replace(&mut self.program.executable, executable));
        Ok(())
    }

    pub fn glValidateProgram(&mut self, program: GLuint) -> Result {
        let mut objects = self.objects_after_link(program);
        let program = objects.program(program)?;
        let conflict = program.executable.as_ref().and_then(|executable| executable.sampler_conflict());
        program.validated = program.executable.is_some() && conflict.is_none();
        if let Some(unit) = conflict {
            program.log = format!("error: samplers of different types use texture unit {unit}\n");
        }
        Ok(())
    }

    pub unsafe fn glGetProgramInfoLog(
        &mut self,
        program: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        log: *mut GLchar,
    ) -> Result {
        let mut objects = self.objects_after_link(program);
        // SAFETY: the application's buffer has that capacity.
        unsafe { client::store_string(objects.program(program)?.log.as_bytes(), capacity, length, log) }
    }

    pub fn glUseProgramStages(&mut self, _pipeline: GLuint, _stages: GLbitfield, _program: GLuint) -> Result {
        Err(error::unsupported("program pipelines"))
    }

    pub fn glActiveShaderProgram(&mut self, _pipeline: GLuint, _program: GLuint) -> Result {
        Err(error::unsupported("program pipelines"))
    }

    pub fn glCreateShaderProgramv(&mut self, _ty: GLenum, _: GLsizei, _: *const *const GLchar) -> Result<GLuint> {
        Err(error::unsupported("program pipelines"))
    }

    // ARB_shader_objects, where one call serves shaders and programs.

    pub fn glDeleteObjectARB(&mut self, object: GLhandleARB) -> Result {
        if self.glIsShader(object)? == gl::TRUE { self.glDeleteShader(object) } else { self.glDeleteProgram(object) }
    }

    pub fn glGetHandleARB(&mut self, pname: GLenum) -> Result<GLhandleARB> {
        ensure(pname == gl::PROGRAM_OBJECT_ARB, Error::InvalidEnum)?;
        Ok(self.program.name)
    }

    pub unsafe fn glGetObjectParameterivARB(&mut self, object: GLhandleARB, pname: GLenum, out: *mut GLint) -> Result {
        let is_shader = self.glIsShader(object)? == gl::TRUE;
        // SAFETY: the same contract.
        unsafe {
            match (pname, is_shader) {
                (gl::OBJECT_TYPE_ARB, true) => client::store(out, gl::SHADER_OBJECT_ARB as GLint),
                (gl::OBJECT_TYPE_ARB, false) => {
                    self.objects().program(object)?;
                    client::store(out, gl::PROGRAM_OBJECT_ARB as GLint);
                }
                (_, true) => self.glGetShaderiv(object, pname, out)?,
                (_, false) => self.glGetProgramiv(object, pname, out)?,
            }
        }
        Ok(())
    }

    pub unsafe fn glGetObjectParameterfvARB(
        &mut self,
        object: GLhandleARB,
        pname: GLenum,
        out: *mut GLfloat,
    ) -> Result {
        let mut values = [0; 3];
        // SAFETY: no parameter has more than three values, and the application has room for one.
        unsafe {
            self.glGetObjectParameterivARB(object, pname, values.as_mut_ptr())?;
            client::store(out, values[0] as GLfloat);
        }
        Ok(())
    }

    pub unsafe fn glGetInfoLogARB(
        &mut self,
        object: GLhandleARB,
        capacity: GLsizei,
        length: *mut GLsizei,
        log: *mut GLcharARB,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe {
            match self.glIsShader(object)? {
                gl::TRUE => self.glGetShaderInfoLog(object, capacity, length, log),
                _ => self.glGetProgramInfoLog(object, capacity, length, log),
            }
        }
    }

    pub unsafe fn glGetAttachedObjectsARB(
        &mut self,
        program: GLhandleARB,
        capacity: GLsizei,
        count: *mut GLsizei,
        shaders: *mut GLhandleARB,
    ) -> Result {
        // SAFETY: the same contract.
        unsafe { self.glGetAttachedShaders(program, capacity, count, shaders) }
    }
}

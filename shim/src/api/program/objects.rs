//! Program objects.

use std::sync::Arc;

use glslate::{CaptureMode, LinkOptions};

use super::linking::Linking;
use crate::api::Context;
use crate::backend::{ATTRIBUTES, CAPTURE_BUFFERS, Dirty, caps};
use crate::client;
use crate::error::{Error, Logged, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::program::{Executable, LinkSettings};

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
    /// The contexts that it is current in, and the places that it has in pipelines.
    pub users: u32,
}

impl ProgramObject {
    /// Forgets the last link. A context that uses its executable keeps that.
    pub fn unlink(&mut self) {
        (self.linking, self.executable, self.log, self.validated) = (None, None, String::new(), false);
    }
}

impl Context {
    pub fn glCreateProgram(&mut self) -> Result<GLuint> {
        let mut objects = self.objects();
        let name = objects.new_name();
        objects.programs.insert(name, ProgramObject::default());
        Ok(name)
    }

    pub fn glDeleteProgram(&mut self, program: GLuint) -> Result {
        if program != 0 {
            let mut objects = self.objects();
            objects.program(program)?.deleted = true;
            objects.collect_program(program);
        }
        self.forget_programs();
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
        ensure((index as usize) < ATTRIBUTES, Error::InvalidValue)?;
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
            0 => caps().limits.draw_buffers,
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
        ensure(mode == CaptureMode::Interleaved || count <= CAPTURE_BUFFERS as GLsizei, Error::InvalidValue)?;
        // SAFETY: there are `count` C strings.
        let names = unsafe { client::input(names, count)?.iter().map(|&name| client::string(name)) };
        let names = names.collect::<Result<Vec<_>>>()?;
        let further_buffers = names.iter().filter(|name| *name == "gl_NextBuffer").count();
        let has_gaps = further_buffers > 0 || names.iter().any(|name| name.starts_with("gl_SkipComponents"));
        let is_allowed = if mode == CaptureMode::Interleaved { further_buffers < CAPTURE_BUFFERS } else { !has_gaps };
        ensure(is_allowed, Error::InvalidOperation)?;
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
        ensure(self.state.recording().is_none(), Error::InvalidOperation)?;
        let old = self.state.program.name;
        let mut objects = self.objects_after_link(name);
        let mut executable = None;
        if name != 0 {
            let program = objects.program(name)?;
            executable = Some(program.executable.clone().ok_or(Error::InvalidOperation)?);
            program.users += 1;
        }
        objects.release_program(old);
        drop(objects);
        self.state.program.name = name;
        match executable {
            Some(executable) => self.use_program(executable),
            None => self.use_pipeline(),
        }
        Ok(())
    }

    pub(super) fn use_program(&mut self, own: Arc<Executable>) {
        let whole = match own.pipeline {
            Some(_) => Ok(own.clone()),
            None => self.renderer.joined(&self.state, std::slice::from_ref(&own)),
        };
        self.use_executable(whole.map(Some), Some(own));
    }

    /// `whole` is what draws, or why nothing can. `active` is what `glUniform*` sets.
    pub(super) fn use_executable(&mut self, whole: Logged<Option<Arc<Executable>>>, active: Option<Arc<Executable>>) {
        self.forget_subroutines();
        let current = &mut self.state.program;
        let was_refused = std::mem::replace(&mut current.is_refused, whole.is_err());
        let whole = whole.inspect_err(|log| tracing::debug!("nothing can be drawn: {log}")).unwrap_or_default();
        let old = [std::mem::replace(&mut current.active, active), std::mem::replace(&mut current.executable, whole)];
        if old[1].as_ref().map(Arc::as_ptr) != current.executable.as_ref().map(Arc::as_ptr)
            || was_refused != current.is_refused
        {
            self.state.dirty |= Dirty::PROGRAM;
        }
        if old.into_iter().flatten().filter_map(Arc::into_inner).count() > 0 {
            self.forget_programs();
        }
    }

    /// Follows the end of what may have been an executable's last use.
    pub(super) fn forget_programs(&mut self) {
        self.renderer.joined_programs.forget_deleted();
        self.collect_garbage();
    }

    pub fn glValidateProgram(&mut self, program: GLuint) -> Result {
        let mut objects = self.objects_after_link(program);
        let program = objects.program(program)?;
        let outcome = program.executable.as_ref().map(|executable| executable.check_samplers());
        program.validated = outcome == Some(Ok(()));
        if let Some(Err(log)) = outcome {
            program.log = log;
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
}

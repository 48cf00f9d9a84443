//! `ARB_shader_subroutine`

use std::sync::Arc;

use glslate::Stage;
use glslate::reflect::{Reflection, SubroutineUniform};

use super::resources::Interface;
use super::shaders::stage_of;
use crate::api::Context;
use crate::backend::Dirty;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::Value;
use crate::state::program::Executable;

fn uniforms_of(reflection: &Reflection, stage: Stage) -> impl Iterator<Item = &SubroutineUniform> {
    reflection.subroutine_uniforms.iter().filter(move |uniform| uniform.stage == stage)
}

/// `GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS`
fn location_count(reflection: &Reflection, stage: Stage) -> u32 {
    uniforms_of(reflection, stage).map(|uniform| uniform.locations().end).max().unwrap_or(0)
}

impl Context {
    /// GL does so whenever a program is put to use, even the one that is in use.
    #[inline]
    pub(super) fn forget_subroutines(&mut self) {
        if self.state.program.subroutines.forget() {
            self.state.dirty |= Dirty::UNIFORMS;
        }
    }

    fn executable_with(&self, stage: Stage) -> Result<Arc<Executable>> {
        self.state.program.at(stage).cloned().ok_or(Error::InvalidOperation)
    }

    pub unsafe fn glUniformSubroutinesuiv(&mut self, ty: GLenum, count: GLsizei, indices: *const GLuint) -> Result {
        let stage = stage_of(ty)?;
        let reflection = &self.executable_with(stage)?.reflection;
        ensure(count == location_count(reflection, stage).cast_signed(), Error::InvalidValue)?;
        // SAFETY: there are `count` indices.
        let indices = unsafe { client::input(indices, count)? };
        for uniform in uniforms_of(reflection, stage) {
            for index in uniform.locations().map(|location| indices[location as usize]) {
                let exists = reflection.subroutines.iter().any(|own| own.stage == stage && own.index == index);
                ensure(exists, Error::InvalidValue)?;
                ensure(uniform.compatible.contains(&index), Error::InvalidOperation)?;
            }
        }
        self.state.program.subroutines.set(stage, indices);
        self.state.dirty |= Dirty::UNIFORMS;
        Ok(())
    }

    pub unsafe fn glGetUniformSubroutineuiv(&mut self, ty: GLenum, location: GLint, out: *mut GLuint) -> Result {
        let (stage, location) = (stage_of(ty)?, location.cast_unsigned());
        let reflection = &self.executable_with(stage)?.reflection;
        ensure(location < location_count(reflection, stage), Error::InvalidValue)?;
        let uniform = uniforms_of(reflection, stage).find(|uniform| uniform.locations().contains(&location));
        let chosen = |own: &SubroutineUniform| {
            self.state.program.subroutines.of(own.into()).nth((location - own.location) as usize)
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(out, uniform.and_then(chosen).unwrap_or(gl::INVALID_INDEX)) };
        Ok(())
    }

    pub unsafe fn glGetSubroutineUniformLocation(
        &mut self,
        program: GLuint,
        ty: GLenum,
        name: *const GLchar,
    ) -> Result<GLint> {
        let (stage, executable) = (stage_of(ty)?, self.linked(program)?);
        // SAFETY: the name is null or a C string.
        let name = unsafe { client::string(name) }.unwrap_or_default();
        Ok(executable.reflection.subroutine_uniform_location(stage, &name).map_or(-1, u32::cast_signed))
    }

    pub unsafe fn glGetSubroutineIndex(&mut self, program: GLuint, ty: GLenum, name: *const GLchar) -> Result<GLuint> {
        let interface = Interface::Subroutine(stage_of(ty)?);
        // SAFETY: the name is null or a C string.
        Ok(self.view(program)?.index(interface, &unsafe { client::string(name) }.unwrap_or_default()))
    }

    pub unsafe fn glGetActiveSubroutineUniformiv(
        &mut self,
        program: GLuint,
        ty: GLenum,
        index: GLuint,
        pname: GLenum,
        out: *mut GLint,
    ) -> Result {
        let (interface, view) = (Interface::SubroutineUniform(stage_of(ty)?), self.view(program)?);
        let property = match pname {
            gl::NUM_COMPATIBLE_SUBROUTINES | gl::COMPATIBLE_SUBROUTINES => pname,
            gl::UNIFORM_SIZE => gl::ARRAY_SIZE,
            gl::UNIFORM_NAME_LENGTH => gl::NAME_LENGTH,
            _ => return Err(Error::InvalidEnum),
        };
        let value = Value::integers(view.resource(interface, index)?.property(property)?);
        // SAFETY: the application has room for the property that it names.
        unsafe { value.store(out) };
        Ok(())
    }

    pub unsafe fn glGetActiveSubroutineUniformName(
        &mut self,
        program: GLuint,
        ty: GLenum,
        index: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        name: *mut GLchar,
    ) -> Result {
        let (interface, view) = (Interface::SubroutineUniform(stage_of(ty)?), self.view(program)?);
        // SAFETY: the application's buffer has that capacity.
        unsafe { client::store_string(view.resource(interface, index)?.name().as_bytes(), capacity, length, name) }
    }

    pub unsafe fn glGetActiveSubroutineName(
        &mut self,
        program: GLuint,
        ty: GLenum,
        index: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        name: *mut GLchar,
    ) -> Result {
        let (interface, view) = (Interface::Subroutine(stage_of(ty)?), self.view(program)?);
        // SAFETY: the application's buffer has that capacity.
        unsafe { client::store_string(view.resource(interface, index)?.name().as_bytes(), capacity, length, name) }
    }

    pub unsafe fn glGetProgramStageiv(
        &mut self,
        program: GLuint,
        ty: GLenum,
        pname: GLenum,
        out: *mut GLint,
    ) -> Result {
        let (stage, view) = (stage_of(ty)?, self.view(program)?);
        let value = match pname {
            gl::ACTIVE_SUBROUTINES => view.count(Interface::Subroutine(stage)),
            gl::ACTIVE_SUBROUTINE_MAX_LENGTH => view.longest_name(Interface::Subroutine(stage)),
            gl::ACTIVE_SUBROUTINE_UNIFORMS => view.count(Interface::SubroutineUniform(stage)),
            gl::ACTIVE_SUBROUTINE_UNIFORM_MAX_LENGTH => view.longest_name(Interface::SubroutineUniform(stage)),
            gl::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS => view.0.map_or(0, |own| location_count(&own.reflection, stage)),
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(out, value.cast_signed()) };
        Ok(())
    }
}

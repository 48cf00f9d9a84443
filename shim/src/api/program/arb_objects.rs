//! `GL_ARB_shader_objects`, where one call serves shaders and programs.

use crate::api::Context;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};

impl Context {
    pub fn glDeleteObjectARB(&mut self, object: GLhandleARB) -> Result {
        if self.glIsShader(object)? == gl::TRUE { self.glDeleteShader(object) } else { self.glDeleteProgram(object) }
    }

    pub fn glGetHandleARB(&mut self, pname: GLenum) -> Result<GLhandleARB> {
        ensure(pname == gl::PROGRAM_OBJECT_ARB, Error::InvalidEnum)?;
        Ok(self.state.program.name)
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

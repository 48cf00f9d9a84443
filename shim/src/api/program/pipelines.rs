//! Program pipelines.

use std::sync::Arc;

use glslate::Stage;

use super::reported_length;
use crate::api::Context;
use crate::api::forms::generate;
use crate::client;
use crate::error::{Error, Logged, Result, ensure};
use crate::gl::{self, STAGES, types::*};
use crate::state::program::{Executable, PipelineObject, Staged};

/// In the order of [`Stage`].
const STAGE_BITS: [GLbitfield; STAGES.len()] = [
    gl::VERTEX_SHADER_BIT,
    gl::TESS_CONTROL_SHADER_BIT,
    gl::TESS_EVALUATION_SHADER_BIT,
    gl::GEOMETRY_SHADER_BIT,
    gl::FRAGMENT_SHADER_BIT,
    gl::COMPUTE_SHADER_BIT,
];

impl Context {
    pub unsafe fn glGenProgramPipelines(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.program.pipelines.add(false)) }
    }

    pub unsafe fn glCreateProgramPipelines(&mut self, count: GLsizei, names: *mut GLuint) -> Result {
        // SAFETY: the application has room for the names.
        unsafe { generate(count, names, || self.state.program.pipelines.add(true)) }
    }

    pub unsafe fn glDeleteProgramPipelines(&mut self, count: GLsizei, names: *const GLuint) -> Result {
        // SAFETY: the application gives that many names.
        for &name in unsafe { client::input(names, count)? } {
            let _ = self.change_pipeline(name, |pipeline| *pipeline = PipelineObject::default());
            self.state.program.pipelines.delete(name);
        }
        self.use_pipeline();
        self.forget_programs();
        Ok(())
    }

    pub fn glIsProgramPipeline(&mut self, name: GLuint) -> Result<GLboolean> {
        Ok((name != 0 && self.state.program.pipelines.get(name).is_some()).into())
    }

    pub fn glBindProgramPipeline(&mut self, name: GLuint) -> Result {
        ensure(self.state.recording().is_none() && self.state.program.pipelines.bind(name), Error::InvalidOperation)?;
        self.use_pipeline();
        Ok(())
    }

    pub fn glUseProgramStages(&mut self, name: GLuint, bits: GLbitfield, program: GLuint) -> Result {
        self.pipeline(name)?;
        let known = STAGE_BITS.iter().fold(0, |all, bit| all | bit);
        ensure(bits == gl::ALL_SHADER_BITS || bits & !known == 0, Error::InvalidValue)?;
        let is_current = self.state.program.name == 0 && self.state.program.pipelines.bound_name() == name;
        ensure(!is_current || self.state.recording().is_none(), Error::InvalidOperation)?;
        let staged = self.staged(program)?;
        ensure(staged.iter().all(|own| own.executable.settings.separable), Error::InvalidOperation)?;
        self.change_pipeline(name, |pipeline| {
            for &stage in Stage::ALL.iter().filter(|&&stage| bits & STAGE_BITS[stage as usize] != 0) {
                pipeline.stages[stage as usize] =
                    staged.clone().filter(|own| own.executable.reflection.stages.contains(stage));
            }
        })?;
        self.use_pipeline();
        Ok(())
    }

    pub fn glActiveShaderProgram(&mut self, name: GLuint, program: GLuint) -> Result {
        let staged = self.staged(program)?;
        self.change_pipeline(name, |pipeline| pipeline.active = staged)?;
        // The stages keep their programs, and so their subroutines.
        let subroutines = std::mem::take(&mut self.state.program.subroutines);
        self.use_pipeline();
        self.state.program.subroutines = subroutines;
        Ok(())
    }

    pub unsafe fn glCreateShaderProgramv(
        &mut self,
        ty: GLenum,
        count: GLsizei,
        strings: *const *const GLchar,
    ) -> Result<GLuint> {
        let shader = self.glCreateShader(ty)?;
        // SAFETY: there are `count` C strings.
        let given = unsafe { self.glShaderSource(shader, count, strings, std::ptr::null()) };
        let program = given.and_then(|()| self.link_alone(shader));
        self.glDeleteShader(shader).and(program)
    }

    fn link_alone(&mut self, shader: GLuint) -> Result<GLuint> {
        self.glCompileShader(shader)?;
        let program = self.glCreateProgram()?;
        self.glProgramParameteri(program, gl::PROGRAM_SEPARABLE, gl::TRUE.into())?;
        let compile = self.objects().shader(shader)?.compile.clone().ok_or(Error::InvalidOperation)?;
        let settings = self.objects().program(program)?.settings.clone();
        // The compile's log becomes the program's, since the shader is gone at once.
        self.start_link(program, move || Ok((vec![compile.result()?], settings)))?;
        Ok(program)
    }

    pub fn glValidateProgramPipeline(&mut self, name: GLuint) -> Result {
        self.pipeline(name)?;
        let conflict = self.executable_of(name).and_then(|whole| whole.map_or(Ok(()), |own| own.check_samplers()));
        let pipeline = self.pipeline(name)?;
        (pipeline.validated, pipeline.log) = (conflict.is_ok(), conflict.err().unwrap_or_default());
        Ok(())
    }

    pub unsafe fn glGetProgramPipelineiv(&mut self, name: GLuint, pname: GLenum, out: *mut GLint) -> Result {
        let pipeline = self.pipeline(name)?;
        let name_of = |program: Option<&Staged>| program.map_or(0, |own| own.name.cast_signed());
        let value = match pname {
            gl::ACTIVE_PROGRAM => name_of(pipeline.active.as_ref()),
            gl::VALIDATE_STATUS => pipeline.validated.into(),
            gl::INFO_LOG_LENGTH => reported_length(pipeline.log.as_bytes()),
            _ => name_of(pipeline.at(STAGES.iter().find(|row| row.1 == pname).ok_or(Error::InvalidEnum)?.0)),
        };
        // SAFETY: the application has room for one value.
        unsafe { client::store(out, value) };
        Ok(())
    }

    pub unsafe fn glGetProgramPipelineInfoLog(
        &mut self,
        name: GLuint,
        capacity: GLsizei,
        length: *mut GLsizei,
        log: *mut GLchar,
    ) -> Result {
        let pipeline = self.pipeline(name).map_err(|_| Error::InvalidValue)?;
        // SAFETY: the application's buffer has that capacity.
        unsafe { client::store_string(pipeline.log.as_bytes(), capacity, length, log) }
    }

    fn pipeline(&mut self, name: GLuint) -> Result<&mut PipelineObject> {
        self.state.program.pipelines.made(name).filter(|_| name != 0).ok_or(Error::InvalidOperation)
    }

    fn staged(&mut self, name: GLuint) -> Result<Option<Staged>> {
        (name != 0).then(|| self.linked(name).map(|executable| Staged { name, executable })).transpose()
    }

    /// A program that a pipeline has is in use, and so outlives its deletion.
    fn change_pipeline(&mut self, name: GLuint, change: impl FnOnce(&mut PipelineObject)) -> Result {
        let names = |pipeline: &PipelineObject| pipeline.programs().map(|own| own.name).collect::<Vec<_>>();
        let pipeline = self.pipeline(name)?;
        let before = names(pipeline);
        change(pipeline);
        let (after, mut objects) = (names(pipeline), self.objects());
        for name in after {
            objects.program(name)?.users += 1;
        }
        before.into_iter().for_each(|name| objects.release_program(name));
        Ok(())
    }

    /// What draws with a pipeline's programs as they were last linked. None if it only computes.
    fn executable_of(&mut self, name: GLuint) -> Logged<Option<Arc<Executable>>> {
        let Some(mut pipeline) = self.state.program.pipelines.get_mut(name).map(std::mem::take) else {
            return Ok(None);
        };
        for program in pipeline.programs_mut() {
            if let Ok(relinked) = self.linked(program.name) {
                program.executable = relinked;
            }
        }
        let programs = pipeline.drawing_programs();
        if let Some(place) = self.state.program.pipelines.get_mut(name) {
            *place = pipeline;
        }
        let programs = Some(programs?).filter(|programs| !programs.is_empty());
        programs.map(|programs| self.renderer.joined(&self.state, &programs)).transpose()
    }

    /// Has draws and `glUniform*` follow the bound pipeline, unless a program is current.
    pub(super) fn use_pipeline(&mut self) {
        if self.state.program.name != 0 {
            return;
        }
        let name = self.state.program.pipelines.bound_name();
        let whole = if name == 0 { Ok(None) } else { self.executable_of(name) };
        let active = self.state.program.pipelines.bound().active.as_ref().map(|own| own.executable.clone());
        self.use_executable(whole, active);
    }
}

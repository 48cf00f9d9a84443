//! `ARB_gl_spirv`. Specializing a module writes it as GLSL, which is then compiled, cached and saved like any other.

use std::sync::Arc;

use glslate::passes::Module;
use glslate::{SpecializeError, Stage, spirv_to_glsl};

use crate::api::Context;
use crate::client;
use crate::error::{Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::state::program::Compiled;

impl Context {
    pub unsafe fn glShaderBinary(
        &mut self,
        count: GLsizei,
        shaders: *const GLuint,
        format: GLenum,
        binary: *const c_void,
        length: GLsizei,
    ) -> Result {
        client::size(count).and(client::size(length))?;
        ensure(format == gl::SHADER_BINARY_FORMAT_SPIR_V, Error::InvalidEnum)?;
        // SAFETY: there are `count` names.
        let (shaders, mut stages) = (unsafe { client::input(shaders, count)? }, Vec::<Stage>::new());
        for &shader in shaders {
            let stage = self.objects().shader(shader)?.stage;
            ensure(!stages.contains(&stage), Error::InvalidOperation)?;
            stages.push(stage);
        }
        // SAFETY: the binary has that length.
        let parsed = Module::from_bytes(unsafe { client::input(binary.cast::<u8>(), length)? });
        let module = Arc::new(parsed.inspect_err(|error| tracing::debug!("{error}")).map_err(|_| Error::InvalidValue)?);
        let mut objects = self.objects();
        for &shader in shaders {
            let shader = objects.shader(shader)?;
            (shader.spirv, shader.source, shader.compile) = (Some(module.clone()), Arc::default(), None);
        }
        Ok(())
    }

    pub unsafe fn glSpecializeShader(
        &mut self,
        shader: GLuint,
        entry_point: *const GLchar,
        count: GLuint,
        indices: *const GLuint,
        values: *const GLuint,
    ) -> Result {
        let (stage, module) = self.objects().shader(shader).map(|shader| (shader.stage, shader.spirv.clone()))?;
        let module = module.ok_or(Error::InvalidOperation)?;
        ensure(self.compile_outcome(shader)?.is_err(), Error::InvalidOperation)?;
        let count = count.cast_signed();
        // SAFETY: the name is a C string, and there are `count` indices and as many values.
        let (entry_point, indices, values) =
            unsafe { (client::string(entry_point)?, client::input(indices, count)?, client::input(values, count)?) };
        let constants: Vec<_> = indices.iter().copied().zip(values.iter().copied()).collect();
        let source = spirv_to_glsl(&module, stage, &entry_point, &constants);
        let names_nothing =
            matches!(source, Err(SpecializeError::NoSuchEntryPoint(..) | SpecializeError::NoSuchConstant(_)));
        let compile = self.spawn(move || {
            let source = source.map_err(|error| format!("error: {error}\n"))?;
            let compiled = Compiled::for_application(stage, source.into_bytes().into());
            compiled
                .map_err(|log| format!("error: the module is not valid for OpenGL. Written as GLSL, it gives:\n{log}"))
        });
        self.objects().shader(shader)?.compile = Some(Arc::new(compile));
        ensure(!names_nothing, Error::InvalidValue)
    }
}

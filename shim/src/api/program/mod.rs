//! Shader and program objects, which share one name space.

mod arb_objects;
mod binary;
mod linking;
mod objects;
mod pipelines;
mod queries;
mod resources;
mod shaders;
mod spirv;
mod subroutines;
mod threads;
mod uniforms;

use parking_lot::MutexGuard;
use rustc_hash::FxHashMap;

use self::objects::ProgramObject;
use self::shaders::ShaderObject;
use crate::api::Context;
use crate::error::{Error, Result};
use crate::gl::types::*;
use crate::state::names::Names;

/// A share group's shaders and programs.
#[derive(Default)]
pub struct Objects {
    names: Names<()>,
    shaders: FxHashMap<GLuint, ShaderObject>,
    programs: FxHashMap<GLuint, ProgramObject>,
}

impl Objects {
    fn new_name(&mut self) -> GLuint {
        self.names.add(|_| Some(()))
    }

    pub fn label(&mut self, name: GLuint, of_shader: bool) -> Option<&mut Vec<u8>> {
        self.names.label(name).filter(|_| self.shaders.contains_key(&name) == of_shader)
    }

    fn shader(&mut self, name: GLuint) -> Result<&mut ShaderObject> {
        self.shaders.get_mut(&name).ok_or_else(|| wrong_name(self.programs.contains_key(&name)))
    }

    fn program(&mut self, name: GLuint) -> Result<&mut ProgramObject> {
        self.programs.get_mut(&name).ok_or_else(|| wrong_name(self.shaders.contains_key(&name)))
    }

    /// Carries out a shader's deletion, once no program has it.
    fn collect_shader(&mut self, name: GLuint) {
        if self.shaders.get(&name).is_some_and(|shader| shader.deleted && shader.attachments == 0) {
            self.shaders.remove(&name);
            self.names.remove(name);
        }
    }

    fn release_shader(&mut self, name: GLuint) {
        if let Some(shader) = self.shaders.get_mut(&name) {
            shader.attachments -= 1;
        }
        self.collect_shader(name);
    }

    /// A context no longer has this program as its current one.
    pub fn release_program(&mut self, name: GLuint) {
        if let Some(program) = self.programs.get_mut(&name) {
            program.users -= 1;
        }
        self.collect_program(name);
    }

    /// Carries out a program's deletion, once no context uses it.
    fn collect_program(&mut self, name: GLuint) {
        let unused = self.programs.get(&name).is_some_and(|program| program.deleted && program.users == 0);
        if unused && let Some(program) = self.programs.remove(&name) {
            program.shaders.into_iter().for_each(|shader| self.release_shader(shader));
            self.names.remove(name);
        }
    }
}

fn wrong_name(of_the_other_kind: bool) -> Error {
    if of_the_other_kind { Error::InvalidOperation } else { Error::InvalidValue }
}

/// The length that GL reports for a log or a source: with its final zero, unless it is empty.
fn reported_length(text: &[u8]) -> GLint {
    if text.is_empty() { 0 } else { text.len() as GLint + 1 }
}

impl Context {
    pub(super) fn objects(&self) -> MutexGuard<'_, Objects> {
        self.group.programs.lock()
    }
}

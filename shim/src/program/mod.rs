//! Shader and program objects.
//!
//! A link makes an [`Executable`], which holds the values of its uniforms. Each draw asks it for the host program that
//! suits the GL state, a [`variant::Variant`], and uploads what that one has not seen.

mod binary;
mod cache;
mod driver_uniforms;
mod dump;
mod executable;
mod generated;
mod host_link;
mod key;
mod linking;
mod objects;
mod own;
mod prepare;
mod queries;
mod resources;
mod shaders;
mod task;
mod uniforms;
mod values;
mod variant;

use std::sync::Arc;

use glslate::Stage;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use self::executable::Executable;
use self::objects::ProgramObject;
pub use self::own::OwnProgram;
pub use self::prepare::{Pinned, Prepared, Repeat, Route};
use self::shaders::ShaderObject;
pub use self::variant::uniform_location;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::state::Value;

/// Each stage's shader type, and its name among the properties of a resource.
const STAGES: [(Stage, GLenum, GLenum); 6] = [
    (Stage::Vertex, gl::VERTEX_SHADER, gl::REFERENCED_BY_VERTEX_SHADER),
    (Stage::TessControl, gl::TESS_CONTROL_SHADER, gl::REFERENCED_BY_TESS_CONTROL_SHADER),
    (Stage::TessEvaluation, gl::TESS_EVALUATION_SHADER, gl::REFERENCED_BY_TESS_EVALUATION_SHADER),
    (Stage::Geometry, gl::GEOMETRY_SHADER, gl::REFERENCED_BY_GEOMETRY_SHADER),
    (Stage::Fragment, gl::FRAGMENT_SHADER, gl::REFERENCED_BY_FRAGMENT_SHADER),
    (Stage::Compute, gl::COMPUTE_SHADER, gl::REFERENCED_BY_COMPUTE_SHADER),
];

fn shader_type(stage: Stage) -> GLenum {
    STAGES.iter().find(|row| row.0 == stage).map_or(gl::NONE, |row| row.1)
}

/// A context's part.
#[derive(Default)]
pub struct State {
    /// `GL_CURRENT_PROGRAM`
    name: GLuint,
    /// It outlives a failed relink of its program.
    executable: Option<Arc<Executable>>,
    /// What draws with no program in the compatibility profile.
    fixed_function: Option<Arc<Executable>>,
    /// The host's current program.
    on_host: GLuint,
    /// None once anything has changed that the last draw's variant or textures depend on.
    settled: Option<prepare::Settled>,
    /// The last draw's, kept for the room in its lists.
    key: Option<Box<key::Key>>,
    /// `glMaxShaderCompilerThreadsKHR`, once it is called.
    compiler_threads: Option<GLuint>,
}

/// A share group's part.
#[derive(Default)]
pub struct Shared(Mutex<Objects>);

/// Each name is also that of an empty object on the host, which keeps its debug label.
#[derive(Default)]
struct Objects {
    shaders: FxHashMap<GLuint, ShaderObject>,
    programs: FxHashMap<GLuint, ProgramObject>,
    /// Of destroyed contexts, which could not call the host to let go of their programs.
    left_behind: Vec<State>,
}

impl Objects {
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
            gles::DeleteShader(name);
        }
    }

    fn release_shader(&mut self, name: GLuint) {
        if let Some(shader) = self.shaders.get_mut(&name) {
            shader.attachments -= 1;
        }
        self.collect_shader(name);
    }

    /// A context no longer has this program as its current one.
    fn release_program(&mut self, name: GLuint) {
        if let Some(program) = self.programs.get_mut(&name) {
            program.users -= 1;
        }
        self.collect_program(name);
    }

    /// Carries out a program's deletion, once no context uses it.
    fn collect_program(&mut self, name: GLuint) {
        let unused = self.programs.get(&name).is_some_and(|program| program.deleted && program.users == 0);
        if unused && let Some(mut program) = self.programs.remove(&name) {
            program.unlink();
            program.shaders.into_iter().for_each(|shader| self.release_shader(shader));
            gles::DeleteProgram(name);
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
    fn objects(&self) -> MutexGuard<'_, Objects> {
        let mut objects = self.shared.programs.0.lock();
        while let Some(State { name, executable, fixed_function, .. }) = objects.left_behind.pop() {
            [executable, fixed_function].into_iter().for_each(executable::release);
            objects.release_program(name);
        }
        objects
    }

    /// Has another context of the share group let go of this one's programs.
    pub fn leave_programs(&mut self) {
        self.shared.programs.0.lock().left_behind.push(std::mem::take(&mut self.program));
    }

    /// Answers `glGet*` for this module's enums.
    pub fn program_state(&self, pname: GLenum) -> Option<Value> {
        Some(match pname {
            gl::CURRENT_PROGRAM => self.program.name.into(),
            gl::NUM_PROGRAM_BINARY_FORMATS => 1.into(),
            gl::PROGRAM_BINARY_FORMATS => binary::FORMAT.into(),
            gl::NUM_SHADER_BINARY_FORMATS => 0.into(),
            gl::SHADER_BINARY_FORMATS => Value::integers([0; 0]),
            gl::MAX_SHADER_COMPILER_THREADS_KHR => self.program.compiler_threads.unwrap_or(GLuint::MAX).into(),
            gl::MAX_UNIFORM_LOCATIONS => values::UNIFORM_LOCATIONS.into(),
            _ => return None,
        })
    }
}

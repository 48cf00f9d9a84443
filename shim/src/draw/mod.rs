//! Vertex arrays, draws, dispatches and transform feedback.

mod array_commands;
mod array_queries;
mod arrays;
mod assembly;
mod batch;
mod clip_control;
mod commands;
mod current;
mod execute;
mod feedback;
mod fetch;
mod format;
mod host_array;
mod indirect;
mod rewritten;
mod rounds;

use self::arrays::VertexArrays;
pub use self::arrays::{ATTRIBUTES, Slot};
pub use self::batch::Escort;
use self::clip_control::ClipControl;
use self::current::CurrentValues;
pub use self::current::{Current, Normalize, packed_attribute};
use self::execute::Restart;
pub use self::execute::{ParameterLocations, set_parameter};
pub use self::feedback::FEEDBACK_BUFFERS;
use self::feedback::Feedbacks;
pub use self::fetch::Inputs;
use self::fetch::Scratch;
pub use self::format::{Format, Reading};
pub use self::rounds::RoundLocations;
use self::rounds::Turns;
use crate::buffer::Buffer;
use crate::client;
use crate::context::Context;
use crate::error::{self, Error, Result, ensure};
use crate::gl::{self, types::*};
use crate::host::gles;
use crate::state::Value;

/// A context's part.
#[derive(Default)]
pub struct State {
    arrays: VertexArrays,
    current: CurrentValues,
    restart: Restart,
    feedbacks: Feedbacks,
    scratch: Scratch,
    /// Of the command that is being drawn.
    per_draw: fetch::PerDraw,
    /// These two are kept for their room.
    listed: Vec<execute::Draw>,
    command_bytes: Vec<u8>,
    rewriter: rewritten::Rewriter,
    turns: Turns,
    patches: Patches,
    pub clip_control: ClipControl,
}

struct Patches {
    vertices: u32,
    outer_levels: [f32; 4],
    inner_levels: [f32; 2],
}

impl Default for Patches {
    fn default() -> Self {
        Self { vertices: 3, outer_levels: [1.0; 4], inner_levels: [1.0; 2] }
    }
}

impl State {
    pub fn patch_vertices(&self) -> u32 {
        self.patches.vertices
    }

    /// The outer and inner tessellation levels of a program with no control shader.
    pub fn default_levels(&self) -> ([f32; 4], [f32; 2]) {
        (self.patches.outer_levels, self.patches.inner_levels)
    }
}

impl Context {
    /// Answers `glGet*` for this module's enums.
    pub fn draw_state(&self, pname: GLenum) -> Option<Value> {
        Some(match pname {
            gl::VERTEX_ARRAY_BINDING => self.draw.arrays.bound_name().into(),
            gl::MAX_VERTEX_ATTRIBS | gl::MAX_VERTEX_ATTRIB_BINDINGS => (ATTRIBUTES as u32).into(),
            gl::PRIMITIVE_RESTART_INDEX => self.draw.restart.index.into(),
            gl::PATCH_DEFAULT_OUTER_LEVEL => Value::floats(self.draw.patches.outer_levels),
            gl::PATCH_DEFAULT_INNER_LEVEL => Value::floats(self.draw.patches.inner_levels),
            _ => return self.draw.clip_control.state(pname),
        })
    }

    /// Answers `glIsEnabled`, and `glGet*` too, for this module's capabilities.
    pub fn draw_capability(&self, capability: GLenum) -> Option<bool> {
        match capability {
            gl::PRIMITIVE_RESTART => Some(self.draw.restart.at_index),
            gl::PRIMITIVE_RESTART_FIXED_INDEX => Some(self.draw.restart.at_greatest),
            _ => None,
        }
    }

    /// `glEnable` and `glDisable`; `None` if the capability is not this module's.
    pub fn set_draw_capability(&mut self, capability: GLenum, enabled: bool) -> Option<Result> {
        match capability {
            gl::PRIMITIVE_RESTART => self.draw.restart.at_index = enabled,
            gl::PRIMITIVE_RESTART_FIXED_INDEX => self.draw.restart.at_greatest = enabled,
            _ => return None,
        }
        Some(Ok(()))
    }

    /// Answers `glGet*i_v` for this module's enums.
    pub fn draw_indexed_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        self.draw.arrays.bound().binding_state(pname, index).or_else(|| self.draw.feedbacks.indexed_state(pname, index))
    }

    /// Takes a deleted buffer from the containers that are bound. The others keep it.
    pub fn forget_buffer(&mut self, buffer: &Buffer) {
        self.draw.arrays.bound_mut().forget_buffer(buffer);
        self.draw.feedbacks.forget_buffer(buffer);
    }

    pub fn glPrimitiveRestartIndex(&mut self, index: GLuint) -> Result {
        self.draw.restart.index = index;
        Ok(())
    }

    pub fn glPatchParameteri(&mut self, pname: GLenum, value: GLint) -> Result {
        ensure(pname == gl::PATCH_VERTICES, Error::InvalidEnum)?;
        if value as u32 != self.draw.patches.vertices {
            error::checked(|| gles::PatchParameteri(pname, value))?;
            self.draw.patches.vertices = value as u32;
        }
        Ok(())
    }

    pub unsafe fn glPatchParameterfv(&mut self, pname: GLenum, values: *const GLfloat) -> Result {
        let levels: &mut [f32] = match pname {
            gl::PATCH_DEFAULT_OUTER_LEVEL => &mut self.draw.patches.outer_levels,
            gl::PATCH_DEFAULT_INNER_LEVEL => &mut self.draw.patches.inner_levels,
            _ => return Err(Error::InvalidEnum),
        };
        // SAFETY: the application gives all the levels that it names.
        levels.copy_from_slice(unsafe { client::input(values, levels.len())? });
        Ok(())
    }

    pub fn glDispatchCompute(&mut self, x: GLuint, y: GLuint, z: GLuint) -> Result {
        self.prepare_compute_program()?.run(|| gles::DispatchCompute(x, y, z));
        Ok(())
    }

    pub fn glDispatchComputeIndirect(&mut self, offset: GLintptr) -> Result {
        ensure(offset >= 0 && offset % 4 == 0, Error::InvalidValue)?;
        self.prepare_compute_program()?.run(|| gles::DispatchComputeIndirect(offset));
        Ok(())
    }
}

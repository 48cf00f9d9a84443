//! What is done to attachments outside the application's draws: resolving framebuffers, clears, blits and reads.

mod area_shader;
mod blit;
mod clear;
mod pass;
mod pass_shaders;
mod read;
mod scratch;

use std::sync::Arc;

pub use area_shader::AreaShader;
pub use blit::{BlitRequest, extent, needs_pass};
pub use clear::held_vector;
pub use pass::{PassSource, Readable};
pub use pass_shaders::{PassKey, Reading};
pub use scratch::{Purpose, ScratchTextures};

use super::Renderer;
use crate::backend::{Corners, Rectangle, Side, Target};
use crate::error::Result;
use crate::gl::types::*;
use crate::state::State;
use crate::state::framebuffer::{Resolved, Status};

pub fn corners([x, y, width, height]: Rectangle) -> Corners {
    [x, y, x.saturating_add(width), y.saturating_add(height)]
}

impl Renderer {
    /// A framebuffer, by a name that has been checked. Only the window's depends on the side.
    pub fn resolve(&mut self, state: &mut State, name: GLuint, side: Side) -> Result<Arc<Resolved>> {
        let side = if name == 0 { side } else { Side::Draw };
        let framebuffer = state.framebuffers.get(name);
        if let Some((generation, resolved)) = &framebuffer.resolved[side as usize]
            && *generation == self.shared.generation()
        {
            return Ok(resolved.clone());
        }
        for attached in framebuffer.attachments.iter().flatten() {
            if attached.texture.target == Target::Cube && attached.layer.is_none() {
                self.gather_faces(&attached.texture, attached.level)?;
            }
        }
        let generation = self.shared.generation();
        let mut resolved = state.framebuffers.resolve(name, side);
        if name != 0 && resolved.status == Status::Complete && !self.backend.supports(&resolved.targets) {
            resolved = Resolved::new(Status::Unsupported);
        }
        let resolved = Arc::new(resolved);
        state.framebuffers.get_mut(name).resolved[side as usize] = Some((generation, resolved.clone()));
        Ok(resolved)
    }

    pub fn resolve_bound(&mut self, state: &mut State, side: Side) -> Result<Arc<Resolved>> {
        self.resolve(state, state.framebuffers.bound[side as usize], side)
    }
}

//! The matrix stacks.

use glam::Mat4;

use super::TEXTURE_COORDS;
use crate::gl::{self, types::*};
use crate::state::Value;

pub const STACK_DEPTH: usize = 32;

#[derive(Clone, Default)]
pub struct Stack {
    pub top: Mat4,
    pub below: Vec<Mat4>,
}

#[derive(Clone)]
pub struct Matrices {
    pub mode: GLenum,
    /// Model-view, projection, then one for each texture unit.
    stacks: [Stack; 2 + TEXTURE_COORDS],
}

impl Default for Matrices {
    fn default() -> Self {
        Self { mode: gl::MODELVIEW, stacks: Default::default() }
    }
}

impl Matrices {
    pub fn model_view(&self) -> Mat4 {
        self.stacks[0].top
    }

    pub fn projection(&self) -> Mat4 {
        self.stacks[1].top
    }

    pub fn texture(&self, unit: usize) -> Mat4 {
        self.stacks[2 + unit].top
    }

    /// None for a texture unit that has no matrix.
    pub fn current(&mut self, unit: usize) -> Option<&mut Stack> {
        self.stacks.get_mut(stack_index(self.mode, unit))
    }

    pub fn state(&self, pname: GLenum, unit: usize) -> Option<Value> {
        let stack = |first: GLenum| self.stacks.get(stack_index(gl::MODELVIEW + pname - first, unit));
        Some(match pname {
            gl::MATRIX_MODE => self.mode.into(),
            gl::MAX_MODELVIEW_STACK_DEPTH | gl::MAX_PROJECTION_STACK_DEPTH | gl::MAX_TEXTURE_STACK_DEPTH => {
                (STACK_DEPTH as u32).into()
            }
            gl::MODELVIEW_STACK_DEPTH..=gl::TEXTURE_STACK_DEPTH => {
                (stack(gl::MODELVIEW_STACK_DEPTH)?.below.len() as u32 + 1).into()
            }
            gl::MODELVIEW_MATRIX..=gl::TEXTURE_MATRIX => {
                Value::floats(stack(gl::MODELVIEW_MATRIX)?.top.to_cols_array())
            }
            gl::TRANSPOSE_MODELVIEW_MATRIX..=gl::TRANSPOSE_TEXTURE_MATRIX => {
                Value::floats(stack(gl::TRANSPOSE_MODELVIEW_MATRIX)?.top.transpose().to_cols_array())
            }
            _ => return None,
        })
    }
}

fn stack_index(mode: GLenum, unit: usize) -> usize {
    match mode {
        gl::MODELVIEW => 0,
        gl::PROJECTION => 1,
        _ => 2 + unit,
    }
}

//! Viewport arrays. The first viewport's state is plain, and the others have their own only once they are given it.

use glslate::emulation::{VIEWPORTS, Viewport};

use super::{State, Switches, Value};
use crate::backend::Rectangle;
use crate::error::{Error, Result};
use crate::gl::{self, types::*};

/// A value for each viewport, unless all have the first's.
#[derive(Clone, PartialEq)]
pub struct ByViewport<T>(Option<Box<[T; VIEWPORTS]>>);

impl<T> Default for ByViewport<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy> ByViewport<T> {
    pub fn get(&self, index: usize, first: T) -> T {
        self.0.as_ref().map_or(first, |all| all[index])
    }

    pub fn set(&mut self, index: usize, first: T, value: T) {
        self.0.get_or_insert_with(|| Box::new([first; _]))[index] = value;
    }

    pub fn is_shared(&self) -> bool {
        self.0.is_none()
    }

    /// Gives all the first's value. True if they had their own.
    #[inline]
    pub fn share(&mut self) -> bool {
        self.0.take().is_some()
    }
}

pub fn viewport_index(index: GLuint) -> Result<usize> {
    Some(index as usize).filter(|&index| index < VIEWPORTS).ok_or(Error::InvalidValue)
}

impl State {
    pub fn viewport_area(&self, index: usize) -> [f32; 4] {
        self.raster.viewports.get(index, self.raster.viewport.map(|part| part as f32))
    }

    pub fn depth_range(&self, index: usize) -> [f64; 2] {
        self.raster.depth_ranges.get(index, self.raster.depth_range)
    }

    pub fn scissor_box(&self, index: usize) -> Rectangle {
        self.fragments.scissors.get(index, self.fragments.scissor)
    }

    pub fn tests_scissor(&self, index: usize) -> bool {
        self.fragments.scissor_tests.get(index, self.is_on(Switches::SCISSOR_TEST))
    }

    pub fn viewport(&self, index: usize) -> Viewport {
        Viewport {
            area: self.viewport_area(index),
            scissor: self.tests_scissor(index).then(|| self.scissor_box(index)),
            depth_range: self.depth_range(index).map(|depth| depth as f32),
        }
    }

    pub(super) fn viewport_state(&self, pname: GLenum, index: GLuint) -> Option<Result<Value>> {
        let read: fn(&Self, usize) -> Value = match pname {
            gl::VIEWPORT => |state, index| Value::floats(state.viewport_area(index)),
            gl::DEPTH_RANGE => |state, index| Value::floats(state.depth_range(index)),
            gl::SCISSOR_BOX => |state, index| Value::integers(state.scissor_box(index)),
            gl::SCISSOR_TEST => |state, index| state.tests_scissor(index).into(),
            _ => return None,
        };
        Some(viewport_index(index).map(|index| read(self, index)))
    }
}

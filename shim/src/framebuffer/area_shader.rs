//! Compute shaders of ours that visit each texel of a rectangle, and write to one buffer. They disturb no draw state.

use glslate::{GlState, Stage};
use rustc_hash::FxHashMap;

use super::internal::Rectangle;
use super::scratch::Readable;
use crate::context::Context;
use crate::error::{self, Result};
use crate::gl::types::*;
use crate::host::gles;
use crate::program::{OwnProgram, uniform_location};

const GROUP_SIDE: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct AreaShader {
    /// `SAMPLER`, and whatever else the body needs.
    pub defines: &'static str,
    /// It reads `source`, `area` and `samples`, and declares the storage block at binding 0.
    pub body: &'static str,
}

#[derive(Default)]
pub(super) struct AreaPrograms(FxHashMap<AreaShader, OwnProgram>);

impl Context {
    pub(super) fn run_over_area(
        &mut self,
        shader: AreaShader,
        source: Readable,
        [x, y, width, height]: Rectangle,
        buffer: GLuint,
    ) -> Result {
        let (program, unit) = (self.area_program(shader)?, self.active_texture_unit());
        let location = |name| uniform_location(program, name).unwrap_or(-1);
        let dispatch = || {
            gles::Uniform1i(location("source"), unit as GLint);
            gles::Uniform1i(location("samples"), source.samples.max(1) as GLint);
            gles::Uniform4i(location("area"), x, y, width, height);
            gles::DispatchCompute((width as u32).div_ceil(GROUP_SIDE), (height as u32).div_ceil(GROUP_SIDE), 1);
        };
        self.lend_unit(unit, source.target(), source.name);
        let outcome = self
            .with_storage_buffer(0, buffer, |context| context.with_own_program(program, || error::checked(dispatch)));
        self.reclaim_unit(unit, source.target());
        outcome
    }

    fn area_program(&mut self, shader @ AreaShader { defines, body }: AreaShader) -> Result<GLuint> {
        if let Some(known) = self.framebuffers.area_programs.0.get(&shader) {
            return Ok(known.name());
        }
        let text = format!(
            "#version 430
{defines}
layout(local_size_x = {GROUP_SIDE}, local_size_y = {GROUP_SIDE}) in;
uniform SAMPLER source;
uniform ivec4 area;
uniform int samples;
{body}"
        );
        let program = self.link_own_program(&[(Stage::Compute, &text)], GlState::default())?;
        Ok(self.framebuffers.area_programs.0.entry(shader).or_insert(program).name())
    }
}

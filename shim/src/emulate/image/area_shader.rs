//! Compute shaders of ours that visit each texel of a rectangle, and write to one buffer.

use crate::backend::{BufferId, Rectangle, SampledTexture};
use crate::emulate::Renderer;
use crate::emulate::program::Own;
use crate::error::Result;

const GROUP_SIDE: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AreaShader {
    /// `SAMPLER`, and whatever else the body needs.
    pub defines: &'static str,
    /// It reads `source`, `area` and `samples`, and declares the storage block at binding 0.
    pub body: &'static str,
}

impl AreaShader {
    pub fn source(self) -> String {
        let Self { defines, body } = self;
        format!(
            "#version 430
{defines}
layout(local_size_x = {GROUP_SIDE}, local_size_y = {GROUP_SIDE}) in;
uniform SAMPLER source;
uniform ivec4 area;
uniform int samples;
{body}"
        )
    }
}

impl Renderer {
    pub(in crate::emulate) fn run_over_area(
        &mut self,
        shader: AreaShader,
        (source, samples): (SampledTexture, u32),
        area: Rectangle,
        buffer: BufferId,
    ) -> Result {
        let program = self.own_program(Own::Area(shader))?;
        program.set(&mut *self.backend, "samples", &[samples.max(1)]);
        program.set(&mut *self.backend, "area", bytemuck::cast_slice(&area));
        let [across, down] = [area[2], area[3]].map(|extent| (extent as u32).div_ceil(GROUP_SIDE));
        self.dispatch_own(&program, Some(source), &[buffer], [across, down, 1]);
        Ok(())
    }
}

//! Counts the samples of draws whose shader cannot, because their depth and stencil tests come after it.
//!
//! The draws go first to a tally, beside a copy of the depth and stencil buffers. Blending adds one for each sample that
//! passes, and a compute shader sums the tally.

use glslate::{GlState, Stage};

use super::internal::{HostImage, Rectangle};
use super::pass::OpenColorMask;
use super::scratch::{Purpose, Readable};
use super::{DEPTH, STENCIL, Side};
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::Class;
use crate::program::{OwnProgram, uniform_location};

const GROUP_SIDE: u32 = 8;

const SUM: &str = "
layout(local_size_x = 8, local_size_y = 8) in;
uniform SAMPLER tally;
uniform ivec4 area;
uniform int samples;
layout(std430, binding = 0) buffer Counter { uint total; };
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(place, area.zw))) return;
    float sum = 0.0;
    for (int i = 0; i < samples; i++) sum += texelFetch(tally, area.xy + place, i).r;
    if (sum > 0.0) atomicAdd(total, uint(sum));
}";

/// For a tally with one sample, and with several.
#[derive(Default)]
pub(super) struct Summers([Option<OwnProgram>; 2]);

impl Context {
    /// Adds to `counter` the samples that pass in `draws`, whose shader writes 1 to the first draw buffer.
    pub fn tally(&mut self, counter: GLuint, draws: impl FnOnce(&mut Self) -> Result) -> Result {
        let (area, samples) = (self.drawn_area(false), gles::integer(gl::SAMPLES) as u32);
        if area[2] == 0 || area[3] == 0 {
            return Ok(());
        }
        let is_wide = samples == 0 && host::get().has(Features::FLOAT_BLEND);
        let format = Format::known(if is_wide { gl::R32F } else { gl::R16F });
        let tally = self.scratch_texture(Purpose::Tally, format, samples, area)?;
        let tested = self.copy_of_tested_buffers(samples, area)?;
        self.with_image(Side::Draw, format, tally.image(), |context| {
            let attach = |copy: Readable, image| HostImage::attach(image, Side::Draw, copy.format.attachment().0);
            tested.inspect(|&copy| attach(copy, Some(copy.image())));
            let _open = OpenColorMask::begin(true);
            super::internal::clear_color_buffer(0, format, [0.0; 4]);
            context.blend_by_adding();
            let outcome = draws(context);
            tested.inspect(|&copy| attach(copy, None));
            outcome
        })?;
        self.sum_tally(tally, area, counter)
    }

    fn copy_of_tested_buffers(&mut self, samples: u32, area: Rectangle) -> Result<Option<Readable>> {
        let name = self.draw_framebuffer_name();
        let is_tested = [gl::DEPTH_TEST, gl::STENCIL_TEST].into_iter().any(|test| gles::IsEnabled(test) != gl::FALSE);
        let format = self.buffer_format(Side::Draw, name, Class::Depth);
        let format = format.or_else(|| self.buffer_format(Side::Draw, name, Class::Stencil));
        let Some(format) = format.filter(|_| is_tested) else { return Ok(None) };

        let copy = self.scratch_texture(Purpose::Tally, format, samples, area)?;
        let attachments = &self.framebuffers.get(name).attachments;
        let attached = attachments[DEPTH].as_ref().or(attachments[STENCIL].as_ref());
        match attached.filter(|_| samples > 0) {
            Some(attachment) => self.copy_exactly(attachment.host_image(), copy.image(), area)?,
            None => self.with_framebuffer(Side::Read, name, |context| {
                context.blit_to_image(format, area, (copy.image(), area))
            })?,
        }
        Ok(Some(copy))
    }

    fn sum_tally(&mut self, tally: Readable, [x, y, width, height]: Rectangle, counter: GLuint) -> Result {
        let (program, unit) = (self.summer(tally.samples > 0)?, self.active_texture_unit());
        let location = |name| uniform_location(program, name).unwrap_or(-1);
        let dispatch = || {
            gles::Uniform1i(location("tally"), unit as GLint);
            gles::Uniform1i(location("samples"), tally.samples.max(1) as GLint);
            gles::Uniform4i(location("area"), x, y, width, height);
            gles::DispatchCompute((width as u32).div_ceil(GROUP_SIDE), (height as u32).div_ceil(GROUP_SIDE), 1);
        };
        self.lend_unit(unit, tally.target(), tally.name);
        let outcome = self
            .with_storage_buffer(0, counter, |context| context.with_own_program(program, || error::checked(dispatch)));
        self.reclaim_unit(unit, tally.target());
        outcome
    }

    fn summer(&mut self, is_multisampled: bool) -> Result<GLuint> {
        let index = usize::from(is_multisampled);
        if let Some(known) = &self.framebuffers.summers.0[index] {
            return Ok(known.name());
        }
        let sampler = if is_multisampled { "sampler2DMS" } else { "sampler2D" };
        let source = format!("#version 430\n#define SAMPLER {sampler}{SUM}");
        let program = self.link_own_program(&[(Stage::Compute, &source)], GlState::default())?;
        Ok(self.framebuffers.summers.0[index].insert(program).name())
    }
}

//! Counts the samples of draws whose shader cannot, because their depth and stencil tests come after it.
//!
//! The draws go first to a tally, beside a copy of the depth and stencil buffers. Blending adds one for each sample that
//! passes, and a compute shader sums the tally.

use super::area_shader::AreaShader;
use super::internal::{HostImage, Rectangle};
use super::pass::OpenColorMask;
use super::scratch::{Purpose, Readable};
use super::{DEPTH, STENCIL, Side};
use crate::context::Context;
use crate::error::Result;
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::Class;

const SUM: &str = "
layout(std430, binding = 0) buffer Counter { uint total; };
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(place, area.zw))) return;
    float sum = 0.0;
    for (int i = 0; i < samples; i++) sum += texelFetch(source, area.xy + place, i).r;
    if (sum > 0.0) atomicAdd(total, uint(sum));
}";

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
        let defines = if samples > 0 { "#define SAMPLER sampler2DMS" } else { "#define SAMPLER sampler2D" };
        self.run_over_area(AreaShader { defines, body: SUM }, tally, area, counter)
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
}

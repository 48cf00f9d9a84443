//! Counts the samples of draws whose shader cannot, because their depth and stencil tests come after it.
//!
//! The draws go first to a tally, beside a copy of the depth and stencil buffers. Blending adds one for each sample that
//! passes, and a compute shader sums the tally.

use glslate::emulation::{Blend, BlendFactor};

use crate::backend::{Blending, BufferId, Dirty, FormatUses, Targets};
use crate::emulate::image::{AreaShader, Purpose};
use crate::emulate::{BlitRequest, Renderer};
use crate::error::Result;
use crate::gl;
use crate::pixels::Class;
use crate::state::format::Format;
use crate::state::raster::REPLACE;
use crate::state::{State, Switches};

const SUM: &str = "
layout(std430, binding = 0) buffer Counter { uint total; };
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(place, area.zw))) return;
    float sum = 0.0;
    for (int i = 0; i < samples; i++) sum += texelFetch(source, area.xy + place, i).r;
    if (sum > 0.0) atomicAdd(total, uint(sum));
}";

impl Renderer {
    /// Adds to `counter` the samples that pass in `draws`, whose shader writes 1 to the first draw buffer.
    pub(super) fn tally(
        &mut self,
        state: &State,
        counter: BufferId,
        draws: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let (area, framebuffer) = (self.drawn_area(false), self.plan.framebuffer.clone());
        if area[2..].contains(&0) {
            return Ok(());
        }
        let (samples, wide) = (framebuffer.samples, Format::known(gl::R32F));
        let format =
            if samples == 0 && wide.caps().uses.contains(FormatUses::BLEND) { wide } else { Format::known(gl::R16F) };
        let tally = self.scratch_texture(Purpose::Tally, format, samples, area)?;
        self.clear_plane(tally.plane(), None, [0.0; 4]);

        let mut targets = Targets::from(tally.plane().aspect());
        let tested = framebuffer
            .depth
            .or(framebuffer.stencil)
            .filter(|_| state.is_on(Switches::DEPTH_TEST | Switches::STENCIL_TEST));
        if let Some(tested) = tested.map(|plane| plane.first_layer()) {
            let copy = self.scratch_texture(Purpose::Tally, tested.format, samples, area)?;
            match samples {
                0 => self.blit(BlitRequest::raw((tested, area), (copy.plane(), area)))?,
                _ => self.copy_exactly(tested, copy, area)?,
            }
            targets = Targets { colors: targets.colors, ..copy.plane().aspect().into() };
        }

        let adding = Blending {
            buffers: [Some(Blend { destination: [BlendFactor::One; 2], ..REPLACE }); _],
            ..Blending::default()
        };
        let usual = (
            std::mem::replace(&mut self.plan.targets, targets),
            std::mem::replace(&mut self.plan.render.blending, adding),
        );
        self.unsent |= Dirty::TARGETS | Dirty::BLENDING;
        let outcome = draws(self);
        (self.plan.targets, self.plan.render.blending) = usual;
        self.unsent |= Dirty::TARGETS | Dirty::BLENDING;
        outcome?;
        let defines = if samples > 0 { "#define SAMPLER sampler2DMS" } else { "#define SAMPLER sampler2D" };
        self.run_over_area(AreaShader { defines, body: SUM }, (tally.sampled(Class::Color), samples), area, counter)
    }
}

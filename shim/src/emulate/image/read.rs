//! Reading attachments. A device reads each format in one layout, if at all; the rest is sampled by a shader.

use super::{AreaShader, BlitRequest, PassSource, Readable, Reading, corners};
use crate::backend::{Abilities, Barriers, Fault, Memory, Readback, Rectangle, SampledTexture, Usage, Writes, caps};
use crate::emulate::{Renderer, Transfer};
use crate::error::{self, Result};
use crate::gl;
use crate::pixels::{Class, Layout, Pixels, allocate};
use crate::state::format::Format;
use crate::state::framebuffer::Plane;

const DEPTH: &str = "#define SAMPLER sampler2D\n#define WORD 0\n#define BITS floatBitsToUint";
const STENCIL: &str = "#define SAMPLER usampler2D\n#define WORD 1\n#define BITS uint";

/// Writes one word of each `GL_FLOAT_32_UNSIGNED_INT_24_8_REV` pixel.
const BODY: &str = "
layout(std430, binding = 0) writeonly buffer Result { uint words[]; };
void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (place.x < area.z && place.y < area.w) {
        words[2 * (place.y * area.z + place.x) + WORD] = BITS(texelFetch(source, area.xy + place, 0).r);
    }
}";

fn room_for(layout: Layout, [.., width, height]: Rectangle) -> Result<Vec<u8>> {
    allocate((width as usize * height as usize).saturating_mul(layout.bytes()))
}

impl Renderer {
    /// `glReadPixels`, of a rectangle that is not empty.
    pub fn read_pixels(&mut self, source: Plane, area: Rectangle, mut transfer: Transfer, clamps: bool) -> Result {
        let (format, layout) = (source.format, transfer.layout);
        let is_fixed = format.component_type() == gl::UNSIGNED_NORMALIZED;
        let clamps = clamps && layout.class == Class::Color && !is_fixed;
        let is_as_held = !format.hides_alpha() && !format.base.is_legacy() && !format.is_held_as_integers();
        let is_unchanged = layout.class.is_color() && !clamps && is_as_held;
        if let Some(native) = format.caps().read_layout.filter(|&native| is_unchanged && transfer.is_plain(native)) {
            return Ok(self.backend.read_texels(source.aspect(), area, transfer.readback(native)?)?);
        }
        let read = transfer.changed(self.read_plane(source, layout.class, area)?)?;
        let clamps = clamps || is_fixed && layout.class == Class::Color && transfer.operations.is_some();
        let finish = |[red, green, blue, alpha]: [f64; 4]| {
            let color = [if layout.is_luminance() { red + green + blue } else { red }, green, blue, alpha];
            if clamps || is_fixed { color.map(|part| part.clamp(0.0, 1.0)) } else { color }
        };
        let bytes =
            if clamps || layout.is_luminance() { read.convert_with(layout, finish)? } else { read.convert(layout)? };
        self.pack(&transfer, bytes)
    }

    /// The values of a rectangle, with at least what `class` names.
    pub(in crate::emulate) fn read_plane(&mut self, source: Plane, class: Class, area: Rectangle) -> Result<Pixels> {
        let format = source.format;
        if let Some(layout) = format.caps().read_layout {
            let mut bytes = room_for(layout, area)?;
            let to =
                Readback { memory: Memory::Process(&mut bytes), layout, row_stride: area[2] as usize * layout.bytes() };
            match self.backend.read_texels(source.aspect(), area, to) {
                Ok(()) if class.is_color() => return format.decode(Pixels::new(layout, bytes)),
                Ok(()) => return Ok(Pixels::new(layout, bytes)),
                Err(Fault::Declined) if !class.is_color() => {}
                Err(fault) => return Err(fault.into()),
            }
        }
        if !class.is_color() && !caps().has(Abilities::COMPUTE) {
            return Err(error::unsupported("reading depth or stencil on a device with no compute shaders"));
        }
        let [.., right, top] = corners(area);
        let (_owner, copy) = self.temporary(format, 0, [right.max(1), top.max(1)])?;
        self.blit(BlitRequest::raw((source, area), (copy.plane(), area)))?;
        match class.is_color() {
            true => format.decode(self.sample_colors(copy, area)?),
            false => self.sample_depth_and_stencil(|class| copy.sampled(class), class, area),
        }
    }

    fn sample_colors(&mut self, texture: Readable, area: Rectangle) -> Result<Pixels> {
        let whole = [0, 0, area[2], area[3]];
        let (_owner, floats) = self.temporary(Format::known(gl::RGBA32F), 0, [area[2], area[3]])?;
        let source = PassSource { texture, bounds: area, from: corners(area), reading: Reading::Nearest };
        self.run_pass(source, (floats.plane(), whole), Class::Color, Writes::default())?;
        self.read_plane(floats.plane(), Class::Color, whole)
    }

    fn sample_depth_and_stencil(
        &mut self,
        source: impl Fn(Class) -> SampledTexture,
        class: Class,
        area: Rectangle,
    ) -> Result<Pixels> {
        let layout = Layout::known(gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV);
        let (mut bytes, result) = (room_for(layout, area)?, self.new_buffer());
        self.reallocate(result.id(), bytes.len(), Usage::StreamCopy, None)?;
        for (part, defines) in [(Class::Depth, DEPTH), (Class::Stencil, STENCIL)] {
            if class.covers(part) {
                self.run_over_area(AreaShader { defines, body: BODY }, (source(part), 0), area, result.id())?;
            }
        }
        self.backend.barrier(Barriers::BUFFER_COPIES, false);
        self.backend.read_buffer(result.id(), 0, &mut bytes)?;
        Ok(Pixels::new(layout, bytes))
    }

    /// ES makes a depth texture incomplete under a linear filter with no comparison, but many drivers filter it.
    pub(in crate::emulate) fn device_filters_depth(&mut self) -> bool {
        let (known, can_try) = (self.filters_depth, caps().has(Abilities::UNTOLD_DEPTH_FILTER | Abilities::COMPUTE));
        let filters = known.unwrap_or_else(|| can_try && self.try_filtering_depth() == Ok(true));
        *self.filters_depth.insert(filters)
    }

    fn try_filtering_depth(&mut self) -> Result<bool> {
        let (_owner, texture) = self.temporary(Format::known(gl::DEPTH_COMPONENT24), 0, [1, 1])?;
        self.clear_plane(texture.plane(), None, [1.0; 4]);
        let mut filtered = texture.sampled(Class::Depth);
        filtered.sampler.filters.magnify = glslate::emulation::Filter::Linear;
        // An incomplete texture reads as zero.
        Ok(self
            .sample_depth_and_stencil(|_| filtered, Class::Depth, [0, 0, 1, 1])?
            .texels()
            .all(|[depth, ..]| depth == 1.0))
    }
}

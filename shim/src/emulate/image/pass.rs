//! Copies by a draw of our own, for what a device's blit would refuse or get wrong: formats that a shader has to convert
//! or filter, depth between formats, and a multisampled destination.

use super::corners;
use super::pass_shaders::{PassKey, Reading, pass_swizzle};
use crate::backend::{
    ATTRIBUTES, Attachment, Bindings, ColorMask, Compare, Corners, Draw, DrawState, Draws, Exposure, Rectangle,
    RenderState, SampledTexture, Sampler, Stencil, StencilOp, Target, Targets, TextureId, Topology, Vector,
    VertexInput, Writes, caps,
};
use crate::emulate::Renderer;
use crate::emulate::program::Own;
use crate::error::Result;
use crate::pixels::{Class, Swizzle};
use crate::state::format::Format;
use crate::state::framebuffer::Plane;

/// One level of a 2D texture, with samples or without, that a shader can fetch from.
#[derive(Clone, Copy)]
pub struct Readable {
    pub texture: TextureId,
    pub level: u32,
    pub format: Format,
    pub samples: u32,
}

impl Readable {
    pub fn plane(self) -> Plane {
        let attachment = Attachment::Texture { texture: self.texture, level: self.level, layer: Some(0) };
        Plane { attachment, format: self.format, samples: self.samples }
    }

    /// As a shader of ours fetches its colours, its depth or its stencil.
    pub fn sampled(self, class: Class) -> SampledTexture {
        let shows_stencil = class == Class::Stencil && self.format.class() == Class::DepthStencil;
        SampledTexture {
            texture: Some(self.texture),
            target: if self.samples > 0 { Target::Multisample } else { Target::D2 },
            seen: Exposure { levels: [self.level; 2], swizzle: Swizzle::IDENTITY, shows_stencil },
            sampler: Sampler::NEAREST,
        }
    }
}

/// What a pass reads.
#[derive(Clone, Copy)]
pub struct PassSource {
    pub texture: Readable,
    /// The texels that exist. A filter repeats their edge, and nothing is drawn for what lies outside.
    pub bounds: Rectangle,
    pub from: Corners,
    pub reading: Reading,
}

/// The factors and the offsets that take a destination pixel's centre to the source.
fn mapping(from: Corners, to: Corners) -> [f32; 4] {
    let [from, to] = [from, to].map(|corners| corners.map(f64::from));
    let scale = |axis: usize| (from[axis + 2] - from[axis]) / (to[axis + 2] - to[axis]);
    [scale(0), scale(1), from[0] - to[0] * scale(0), from[1] - to[1] * scale(1)].map(|part| part as f32)
}

/// The part of a rectangle that a framebuffer can have.
fn viewport([x0, y0, x1, y1]: Corners) -> Rectangle {
    let side = caps().limits.texture_size as i32;
    let [left, right, bottom, top] = [x0.min(x1), x0.max(x1), y0.min(y1), y0.max(y1)].map(|edge| edge.clamp(0, side));
    [left, bottom, right - left, top - bottom]
}

impl Renderer {
    /// Writes the colours, the depth or the stencil of a target, as `class` says.
    pub(in crate::emulate) fn run_pass(
        &mut self,
        source: PassSource,
        (target, to): (Plane, Corners),
        class: Class,
        writes: Writes,
    ) -> Result {
        let mut render = RenderState::default();
        (render.viewport.area, render.viewport.scissor) = (viewport(to), writes.scissor);
        if render.viewport.area[2..].contains(&0) {
            return Ok(());
        }
        render.blending.encodes_srgb = writes.converts_srgb;
        render.blending.masks = [ColorMask([class.is_color(); 4]); _];
        render.depth_stencil.writes_depth = class == Class::Depth;
        render.depth_stencil.depth_test = (class == Class::Depth).then_some(Compare::Always);

        let format = source.texture.format;
        let program = self.own_program(Own::Pass(PassKey::new(format, source.reading, target.format, class)))?;
        program.set(&mut *self.backend, "mapping", bytemuck::cast_slice(&mapping(source.from, to)));
        program.set(&mut *self.backend, "bounds", bytemuck::cast_slice(&corners(source.bounds)));
        let mut texture = source.texture.sampled(class);
        (texture.seen.swizzle, texture.sampler.decodes_srgb) =
            (pass_swizzle(format), writes.converts_srgb || !format.is_srgb());
        let bindings = Bindings { textures: vec![texture], ..Bindings::default() };

        // A shader cannot write stencil values. So all are zeroed, and then each bit is set where the source has it.
        let bits: &[u32] = if class == Class::Stencil { &[0, 1, 2, 4, 8, 16, 32, 64, 128] } else { &[0] };
        let cover = |renderer: &mut Self, bit: u32| {
            let write_mask = if bit == 0 { !0 } else { bit };
            let stencil = Stencil {
                reference: bit as i32,
                write_mask,
                operations: [StencilOp::Replace; 3],
                ..Stencil::default()
            };
            let mut render = render;
            render.depth_stencil.stencil = (class == Class::Stencil).then_some([stencil; 2]);
            program.set(&mut *renderer.backend, "stencilBit", &[bit]);
            let state = DrawState {
                program: program.id(),
                bindings: &bindings,
                targets: &Targets::from(target.aspect()),
                render: &render,
                vertices: &VertexInput::default(),
                constants: &[Vector::Float([0.0; 4]); ATTRIBUTES],
                topology: Topology::Triangles,
                indices: None,
                capture: None,
            };
            let dirty = renderer.all_dirty().difference(crate::backend::Dirty::CONSTANTS);
            renderer.backend.draw(&state, dirty, Draws::Direct(&[Draw::once(0, 3)]))
        };
        Ok(self.apart_from_queries(|renderer| bits.iter().try_for_each(|&bit| cover(renderer, bit)))?)
    }
}

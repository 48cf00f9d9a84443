//! Copies by a draw of our own, for what the host's blit would refuse or get wrong: formats that a shader has to convert
//! or filter, filtered depth, and a multisampled destination.

mod shaders;
mod state;

pub(super) use shaders::Programs;
pub use shaders::{Aspect, Reading};
pub(super) use state::{OpenColorMask, set_color_mask};

use self::shaders::Key;
use self::state::QuietState;
use super::internal::Rectangle;
use super::scratch::Readable;
use crate::context::Context;
use crate::error::{self, Result};
use crate::format::Format;
use crate::gl::{self, types::*};
use crate::host::{self, Features, gles};
use crate::pixels::Swizzle;

/// Two opposite corners: x0, y0, x1, y1.
pub type Corners = [GLint; 4];

/// What a pass reads.
#[derive(Clone, Copy)]
pub struct PassSource {
    pub texture: Readable,
    /// The texels that exist. A filter repeats their edge, and nothing is drawn for what lies outside.
    pub bounds: Rectangle,
    pub from: Corners,
    pub reading: Reading,
}

/// What it writes: the first draw buffer, or the depth or stencil buffer, of the host's draw framebuffer.
#[derive(Clone, Copy)]
pub struct PassTarget {
    pub format: Format,
    pub aspect: Aspect,
    pub to: Corners,
}

/// The factors and the offsets that take a destination pixel's centre to the source.
fn mapping(from: Corners, to: Corners) -> [f32; 4] {
    let [from, to] = [from, to].map(|corners| corners.map(f64::from));
    let scale = |axis: usize| (from[axis + 2] - from[axis]) / (to[axis + 2] - to[axis]);
    [scale(0), scale(1), from[0] - to[0] * scale(0), from[1] - to[1] * scale(1)].map(|part| part as f32)
}

/// The part of a rectangle that a framebuffer can have.
fn viewport([x0, y0, x1, y1]: Corners) -> Rectangle {
    let side = host::get().limits.texture_size as GLint;
    let [left, right, bottom, top] = [x0.min(x1), x0.max(x1), y0.min(y1), y0.max(y1)].map(|edge| edge.clamp(0, side));
    [left, bottom, right - left, top - bottom]
}

impl Context {
    /// The scissor test and `GL_FRAMEBUFFER_SRGB` apply as the host has them. No other state does.
    pub fn run_pass(&mut self, source: PassSource, target: PassTarget) -> Result {
        let (texture, area) = (source.texture, viewport(target.to));
        if area[2] == 0 || area[3] == 0 {
            return Ok(());
        }
        let key = Key::new(texture.format, source.reading, target.format, target.aspect);
        let program = self.pass_program(key)?;
        let unit = self.active_texture_unit();
        self.stop_blending();
        self.apart_from_queries(|context| {
            let _quiet = QuietState::begin(context.pass_vertex_array(), target.aspect, area);
            context.lend_unit(unit, texture.target(), texture.name);
            let outcome = context.with_own_program(program.name, || {
                program.set_uniforms(unit, mapping(source.from, target.to), source.bounds);
                error::checked(|| draw(program, target.aspect))
            });
            context.reclaim_unit(unit, texture.target());
            outcome
        })
    }

    /// Makes a texture of ours give a pass the values of `aspect` that its format stands for.
    pub fn prepare_pass_source(&self, texture: Readable, aspect: Aspect, decodes_srgb: bool) {
        let format = texture.format;
        self.with_host_texture(texture.target(), texture.name, |target| {
            let set = |pname, value: GLenum| gles::TexParameteri(target, pname, value as GLint);
            for (pname, channel) in (gl::TEXTURE_SWIZZLE_R..).zip(pass_swizzle(format).0) {
                set(pname, channel);
            }
            if format.class().has_depth() && format.class().has_stencil() && host::get().has(Features::ES_3_1) {
                let mode = if aspect == Aspect::Stencil { gl::STENCIL_INDEX } else { gl::DEPTH_COMPONENT };
                set(gl::DEPTH_STENCIL_TEXTURE_MODE, mode);
            }
            if format.is_srgb() && texture.samples == 0 && host::get().has(Features::SRGB_DECODE) {
                set(gl::TEXTURE_SRGB_DECODE_EXT, if decodes_srgb { gl::DECODE_EXT } else { gl::SKIP_DECODE_EXT });
            }
        });
    }
}

/// Hides the channels that only the host has.
pub fn pass_swizzle(format: Format) -> Swizzle {
    if format.hides_channels() { format.base.sampled() } else { Swizzle::IDENTITY }
}

fn draw(program: shaders::PassProgram, aspect: Aspect) {
    // SAFETY: the vertex array is ours, and has no arrays.
    let cover = || unsafe { gles::DrawArrays(gl::TRIANGLES, 0, 3) };
    if aspect != Aspect::Stencil {
        return cover();
    }
    // A shader cannot write stencil values. So all are zeroed, and then each bit is set where the source has it.
    for bit in [0, 1, 2, 4, 8, 16, 32, 64, 128] {
        gles::StencilMask(if bit == 0 { !0 } else { bit });
        gles::StencilFunc(gl::ALWAYS, bit as GLint, !0);
        program.set_stencil_bit(bit);
        cover();
    }
}

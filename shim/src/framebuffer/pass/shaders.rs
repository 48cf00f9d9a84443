//! The programs of passes. They are desktop GLSL, so the translator converts their texels as it does the application's.

use glslate::GlState;
use glslate::emulation::{ColorEmulation, Combination, Number, SamplerEmulation, TexelFormat, Texels};
use rustc_hash::FxHashMap;

use super::super::internal::{Rectangle, corners};
use super::pass_swizzle;
use crate::context::Context;
use crate::error::Result;
use crate::format::Format;
use crate::gl::types::*;
use crate::host::gles;
use crate::program::{OwnProgram, uniform_location};

const VERTEX: &str = "#version 330
void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }
";

const FRAGMENT: &str = "
uniform SAMPLER source;
uniform vec4 mapping;
uniform ivec4 bounds;
uniform uint stencilBit;

TEXEL fetch(ivec2 at, int slice) {
    return texelFetch(source, clamp(at, bounds.xy, bounds.zw - 1) + ivec2(0, slice * bounds.w), DETAIL);
}

TEXEL nearest(vec2 at) { return fetch(ivec2(floor(at)), 0); }

vec4 linear(vec2 at, int slice) {
    vec2 corner = floor(at - 0.5), share = at - 0.5 - corner;
    ivec2 first = ivec2(corner), last = first + ivec2(greaterThan(share, vec2(0)));
    vec4 below = mix(vec4(fetch(first, slice)), vec4(fetch(ivec2(last.x, first.y), slice)), share.x);
    vec4 above = mix(vec4(fetch(ivec2(first.x, last.y), slice)), vec4(fetch(last, slice)), share.x);
    return mix(below, above, share.y);
}

void main() {
    vec2 at = gl_FragCoord.xy * mapping.xy + mapping.zw;
    if (any(lessThan(at, vec2(bounds.xy))) || any(greaterThanEqual(at, vec2(bounds.zw)))) discard;
    TEXEL texel = READ;
    WRITE;
}
";

/// The buffer that a pass copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    Color,
    Depth,
    Stencil,
}

/// How a pass makes a pixel of its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Nearest,
    Linear,
    /// The mean of two slices of a volume, of which the second lies above the first.
    TwoSlices,
    /// Each sample from the same sample.
    EachSample,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    aspect: Aspect,
    reading: Reading,
    source_integers: Option<TexelFormat>,
    /// Of a colour buffer.
    target: Option<Texels>,
}

#[derive(Clone, Copy)]
pub(super) struct PassProgram {
    pub name: GLuint,
    source: Option<GLint>,
    mapping: Option<GLint>,
    bounds: Option<GLint>,
    stencil_bit: Option<GLint>,
}

#[derive(Default)]
pub(in crate::framebuffer) struct Programs {
    linked: FxHashMap<Key, (OwnProgram, PassProgram)>,
    /// Zero until needed.
    vertex_array: GLuint,
}

impl Key {
    pub fn new(source: Format, reading: Reading, target: Format, aspect: Aspect) -> Self {
        let target = (aspect == Aspect::Color).then(|| target.texels());
        Self { aspect, reading, source_integers: source.sampled_integers(pass_swizzle(source)), target }
    }

    fn fragment_source(self) -> String {
        let prefix = match self.target.map(|texels| texels.format.number) {
            Some(Number::Int) => "i",
            Some(Number::Uint) => "u",
            _ if self.aspect == Aspect::Stencil => "u",
            _ => "",
        };
        let (shape, detail) = if self.reading == Reading::EachSample { ("2DMS", "gl_SampleID") } else { ("2D", "0") };
        let read = match self.reading {
            Reading::Nearest | Reading::EachSample => "nearest(at)",
            Reading::Linear => "linear(at, 0)",
            Reading::TwoSlices => "mix(linear(at, 0), linear(at, 1), 0.5)",
        };
        let (output, write) = match self.aspect {
            Aspect::Color => ("out TEXEL color;", "color = texel"),
            Aspect::Depth => ("", "gl_FragDepth = texel.r"),
            Aspect::Stencil => ("", "if ((texel.r & stencilBit) != stencilBit) discard"),
        };
        format!(
            "#version 400
#define SAMPLER {prefix}sampler{shape}
#define TEXEL {prefix}vec4
#define DETAIL {detail}
#define READ {read}
#define WRITE {write}
{output}{FRAGMENT}"
        )
    }

    fn state(self) -> GlState {
        // The program's only descriptor follows that of the loose uniforms.
        const SOURCE_SLOT: u32 = 1;
        let (mut state, mut sampler) = (GlState::default(), SamplerEmulation::default());
        sampler.integers = self.source_integers;
        state.emulation.samplers.push((SOURCE_SLOT, sampler));
        let color = |texels| (0, ColorEmulation { texels, combination: Combination::Replace });
        state.emulation.colors.extend(self.target.map(color));
        state
    }
}

impl PassProgram {
    /// The program is current.
    pub fn set_uniforms(self, unit: u32, [x, y, z, w]: [f32; 4], bounds: Rectangle) {
        let [left, bottom, right, top] = corners(bounds);
        gles::Uniform1i(self.source.unwrap_or(-1), unit as GLint);
        gles::Uniform4f(self.mapping.unwrap_or(-1), x, y, z, w);
        gles::Uniform4i(self.bounds.unwrap_or(-1), left, bottom, right, top);
    }

    pub fn set_stencil_bit(self, bit: GLuint) {
        gles::Uniform1ui(self.stencil_bit.unwrap_or(-1), bit);
    }
}

impl Context {
    pub(super) fn pass_program(&mut self, key: Key) -> Result<PassProgram> {
        if let Some(&(_, known)) = self.framebuffers.passes.linked.get(&key) {
            return Ok(known);
        }
        let stages = [(glslate::Stage::Vertex, VERTEX), (glslate::Stage::Fragment, &key.fragment_source())];
        let owner = self.link_own_program(&stages, key.state())?;
        let name = owner.name();
        let [source, mapping, bounds, stencil_bit] =
            ["source", "mapping", "bounds", "stencilBit"].map(|uniform| uniform_location(name, uniform));
        let program = PassProgram { name, source, mapping, bounds, stencil_bit };
        self.framebuffers.passes.linked.insert(key, (owner, program));
        Ok(program)
    }

    pub(super) fn pass_vertex_array(&mut self) -> GLuint {
        let array = &mut self.framebuffers.passes.vertex_array;
        if *array == 0 {
            *array = gles::generate(gles::GenVertexArrays);
        }
        *array
    }
}

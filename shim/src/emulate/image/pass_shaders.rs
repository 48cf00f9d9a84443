//! The programs of passes. They are desktop GLSL, so the translator converts their texels as it does the application's.

use crate::pixels::{Class, Swizzle};
use crate::state::format::Format;
use glslate::GlState;
use glslate::emulation::{ColorEmulation, Combination, Number, SamplerEmulation, TexelFormat, Texels};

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

/// Hides the channels that only the device has.
pub fn pass_swizzle(format: Format) -> Swizzle {
    if format.hides_channels() { format.base.sampled() } else { Swizzle::IDENTITY }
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
    FirstSample,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PassKey {
    class: Class,
    reading: Reading,
    source_integers: Option<TexelFormat>,
    /// Of a colour buffer.
    target: Option<Texels>,
}

impl PassKey {
    pub const VERTEX_SOURCE: &str = VERTEX;

    pub fn new(source: Format, reading: Reading, target: Format, class: Class) -> Self {
        let target = class.is_color().then(|| target.texels());
        Self { class, reading, source_integers: source.sampled_integers(pass_swizzle(source)), target }
    }

    pub fn fragment_source(self) -> String {
        let prefix = match self.target.map(|texels| texels.format.number) {
            Some(Number::Int) => "i",
            Some(Number::Uint) => "u",
            _ if self.class == Class::Stencil => "u",
            _ => "",
        };
        let (shape, detail) = match self.reading {
            Reading::EachSample => ("2DMS", "gl_SampleID"),
            Reading::FirstSample => ("2DMS", "0"),
            _ => ("2D", "0"),
        };
        let read = match self.reading {
            Reading::Nearest | Reading::EachSample | Reading::FirstSample => "nearest(at)",
            Reading::Linear => "linear(at, 0)",
            Reading::TwoSlices => "mix(linear(at, 0), linear(at, 1), 0.5)",
        };
        let (output, write) = match self.class {
            Class::Color | Class::Integer => ("out TEXEL color;", "color = texel"),
            Class::Depth | Class::DepthStencil => ("", "gl_FragDepth = texel.r"),
            Class::Stencil => ("", "if ((texel.r & stencilBit) != stencilBit) discard"),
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

    pub fn state(self) -> GlState {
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

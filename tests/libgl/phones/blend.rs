//! Blend state, and the specification's arithmetic for it.

use std::array;

use glow as gl;

use crate::context::enabled;
use crate::formats::{Format, Kind, Texel};
use crate::scenario::Tolerance;

/// An equation, with its source and destination factors.
#[derive(Clone, Copy)]
pub struct Rule(pub u32, pub u32, pub u32);

#[derive(Clone, Copy)]
pub struct Blend {
    pub name: &'static str,
    pub colour: Rule,
    pub alpha: Rule,
}

/// Its red is out of range, so a normalised target clamps it.
const CONSTANT: Texel = [1.5, 0.25, 0.625, 0.375];

/// Minecraft's translucency.
pub const OVER: Blend = Blend {
    name: "over",
    colour: Rule(gl::FUNC_ADD, gl::SRC_ALPHA, gl::ONE_MINUS_SRC_ALPHA),
    alpha: Rule(gl::FUNC_ADD, gl::ONE, gl::ONE_MINUS_SRC_ALPHA),
};
pub const ADD: Blend =
    Blend { name: "add", colour: Rule(gl::FUNC_ADD, gl::ONE, gl::ONE), alpha: Rule(gl::FUNC_ADD, gl::ONE, gl::ONE) };
pub const SUBTRACT: Blend = Blend {
    name: "subtract",
    colour: Rule(gl::FUNC_REVERSE_SUBTRACT, gl::CONSTANT_COLOR, gl::DST_ALPHA),
    alpha: Rule(gl::FUNC_SUBTRACT, gl::ONE_MINUS_CONSTANT_ALPHA, gl::SRC_ALPHA),
};
pub const EXTREMES: Blend =
    Blend { name: "min and max", colour: Rule(gl::MIN, gl::ZERO, gl::ZERO), alpha: Rule(gl::MAX, gl::ZERO, gl::ZERO) };

impl Blend {
    /// Runs `work` with blending on.
    pub fn during(self, work: impl FnOnce()) {
        let [red, green, blue, alpha] = CONSTANT.map(|value| value as f32);
        call!(glBlendColor(red, green, blue, alpha));
        call!(glBlendEquationSeparate(self.colour.0, self.alpha.0));
        call!(glBlendFuncSeparate(self.colour.1, self.colour.2, self.alpha.1, self.alpha.2));
        enabled(gl::BLEND, work);
    }

    /// What a target holds after one fragment.
    pub fn one(self, format: Format, source: Texel, destination: Texel) -> Texel {
        let (least, greatest) = if format.is_normalised() { format.range(0) } else { (f64::MIN, f64::MAX) };
        let clamp = |value: f64| value.clamp(least, greatest);
        let (source, constant, destination) = (source.map(clamp), CONSTANT.map(clamp), format.stored(destination));
        format.stored(array::from_fn(|channel| {
            let Rule(equation, source_factor, destination_factor) = if channel == 3 { self.alpha } else { self.colour };
            let factor = |name| clamp(factor(name, channel, source, destination, constant));
            let (new, old) = (source[channel], destination[channel]);
            match equation {
                gl::FUNC_ADD => new * factor(source_factor) + old * factor(destination_factor),
                gl::FUNC_SUBTRACT => new * factor(source_factor) - old * factor(destination_factor),
                gl::FUNC_REVERSE_SUBTRACT => old * factor(destination_factor) - new * factor(source_factor),
                gl::MIN => new.min(old),
                gl::MAX => new.max(old),
                _ => unreachable!("not a blend equation"),
            }
        }))
    }

    /// What an image holds after `sources`, which has one or more layers of its size.
    pub fn all(self, format: Format, sources: &[Texel], destinations: &[Texel]) -> Vec<Texel> {
        let mut result = destinations.to_vec();
        for (index, &source) in sources.iter().enumerate() {
            let texel = &mut result[index % destinations.len()];
            *texel = self.one(format, source, *texel);
        }
        result
    }
}

fn factor(name: u32, channel: usize, source: Texel, destination: Texel, constant: Texel) -> f64 {
    match name {
        gl::ZERO => 0.0,
        gl::ONE => 1.0,
        gl::SRC_COLOR => source[channel],
        gl::ONE_MINUS_SRC_COLOR => 1.0 - source[channel],
        gl::DST_COLOR => destination[channel],
        gl::ONE_MINUS_DST_COLOR => 1.0 - destination[channel],
        gl::SRC_ALPHA => source[3],
        gl::ONE_MINUS_SRC_ALPHA => 1.0 - source[3],
        gl::DST_ALPHA => destination[3],
        gl::ONE_MINUS_DST_ALPHA => 1.0 - destination[3],
        gl::CONSTANT_COLOR => constant[channel],
        gl::ONE_MINUS_CONSTANT_COLOR => 1.0 - constant[channel],
        gl::CONSTANT_ALPHA => constant[3],
        gl::ONE_MINUS_CONSTANT_ALPHA => 1.0 - constant[3],
        gl::SRC_ALPHA_SATURATE if channel == 3 => 1.0,
        gl::SRC_ALPHA_SATURATE => source[3].min(1.0 - destination[3]),
        _ => unreachable!("not a blend factor"),
    }
}

/// Colours to blend, some of them out of range.
///
/// No alpha is negative: "one minus alpha" would then pass one, and drivers differ on whether to clamp that factor.
pub fn sources(count: usize, seed: u64) -> Vec<Texel> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut between = |least: f32, greatest: f32| f64::from(least + random.f32() * (greatest - least));
    (0..count).map(|_| [between(-1.3, 1.3), between(0.0, 1.0), between(-0.3, 1.3), between(0.0, 1.2)]).collect()
}

/// Each blend rounds once more. Mesa blends signed normalised values as integers, which loses a few steps.
pub fn tolerance(format: Format, depth: usize) -> Tolerance {
    let lost_by_mesa = if format.kind == Kind::Snorm { 3.0 } else { 0.0 };
    format.steps(1.0 + depth as f64 + lost_by_mesa)
}

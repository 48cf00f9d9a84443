//! Border colours, on a device whose samplers have only transparent black, opaque black and white.

use glslate::emulation::SamplerEmulation;
use glslate::reflect::TextureShape;

use super::sampled::for_taps;
use crate::backend::{Border, Compare, FloatBits, SampledTexture, Sampler, Target, Wrap};
use crate::gl;
use crate::pixels::{Class, Pick, Swizzle};
use crate::state::format::Format;

/// A border as a texel of some format: its words, and the word for one.
#[derive(Clone, Copy)]
struct Texel {
    words: [u32; 4],
    one: u32,
}

impl Texel {
    fn of(border: Border, format: Format, shows_integers: bool) -> Self {
        let [least, greatest] = match format.component_type() {
            gl::UNSIGNED_NORMALIZED => [0.0, 1.0],
            gl::SIGNED_NORMALIZED => [-1.0, 1.0],
            _ => [f32::NEG_INFINITY, f32::INFINITY],
        };
        let words = match border {
            Border::Integers(color) => color.map(i32::cast_unsigned),
            Border::Floats(color) if shows_integers => color.map(|part| part.get().to_bits()),
            Border::Floats(color) => color.map(|part| part.get().clamp(least, greatest).to_bits()),
        };
        Self { words, one: if shows_integers { 1 } else { 1.0f32.to_bits() } }
    }

    fn border(self, shows_integers: bool) -> Border {
        match shows_integers {
            true => Border::Integers(self.words.map(u32::cast_signed)),
            false => Border::Floats(self.words.map(|word| FloatBits::new(f32::from_bits(word)))),
        }
    }

    /// What a shader reads of it, if the format has so many channels.
    fn seen(self, channels: usize, swizzle: Swizzle) -> [u32; 4] {
        let held = |index: usize, missing| if index < channels { self.words[index] } else { missing };
        swizzle.0.map(|pick| match pick {
            Pick::Red => held(0, 0),
            Pick::Green => held(1, 0),
            Pick::Blue => held(2, 0),
            Pick::Alpha => held(3, self.one),
            Pick::Zero => 0,
            Pick::One => self.one,
        })
    }
}

/// A border's depth, and what comparing gives for a reference that is less than that, equal to it, and greater.
fn compared(depth: u32, compare: Compare) -> [u32; 4] {
    use Compare::*;
    let word = |passes: bool| f32::from(passes).to_bits();
    [
        depth,
        word(matches!(compare, Less | LessOrEqual | NotEqual | Always)),
        word(matches!(compare, Equal | LessOrEqual | GreaterOrEqual | Always)),
        word(matches!(compare, Greater | GreaterOrEqual | NotEqual | Always)),
    ]
}

/// Gives the device a border of its own that looks the same, or else leaves the border to the shader. `asked` is the
/// application's sampler. The result is what that shader needs as its uniform.
pub fn share(
    format: Format,
    asked: &Sampler,
    shape: TextureShape,
    bound: &mut SampledTexture,
    emulation: &mut SamplerEmulation,
) -> [u32; 4] {
    let (target, swizzle, sampler) = (bound.target, bound.seen.swizzle, &mut bound.sampler);
    let axes = std::array::from_fn(|axis| axis < target.axes() && sampler.wraps[axis] == Wrap::ClampToBorder);
    if axes == [false; 3] || matches!(target, Target::Cube | Target::CubeArray) {
        return [0; 4];
    }
    let shows_integers = matches!(format.class(), Class::Integer | Class::Stencil) || bound.seen.shows_stencil;
    let channels = if format.class().is_color() { format.layout.channels.len() } else { 1 };
    let texel @ Texel { one, .. } = Texel::of(asked.border, format, shows_integers);
    let wanted = texel.seen(channels, swizzle);

    let can_be_white = !format.is_held_as_integers();
    // Vulkan leaves opaque black undefined under a swizzle.
    let can_be_opaque_black = can_be_white && swizzle == Swizzle::IDENTITY;
    let own = [Some([0; 4]), can_be_white.then_some([one; 4]), can_be_opaque_black.then_some([0, 0, 0, one])];
    let mut own = own.into_iter().flatten().map(|words| Texel { words, one });
    if let Some(same) = own.find(|own| own.seen(channels, swizzle) == wanted) {
        sampler.border = same.border(shows_integers);
        return [0; 4];
    }

    (emulation.filters, emulation.border_axes, *sampler) = (Some(asked.filters), axes, for_taps(*sampler));
    (0..3).filter(|&axis| axes[axis]).for_each(|axis| sampler.wraps[axis] = Wrap::ClampToEdge);
    match asked.compare.filter(|_| shape.shadow) {
        Some(compare) => compared(texel.words[0], compare),
        None => wanted,
    }
}

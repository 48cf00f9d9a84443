//! The 16 logic operations, on the bits that a target stores.

use std::array;

use glow as gl;

use crate::blend::OVER;
use crate::context::{PBUFFER_SIDE, enabled};
use crate::formats::*;
use crate::framebuffers::{Framebuffer, masked, merged};
use crate::programs::Painter;
use crate::scenario::{Readings, Scenario};
use crate::textures::Texture;

const TEXELS: usize = Painter::TEXELS;

/// From the source's bits and the destination's.
type Combine = fn(i64, i64) -> i64;

const OPERATIONS: [(&str, u32, Combine); 16] = [
    ("CLEAR", gl::CLEAR, |_, _| 0),
    ("AND", gl::AND, |new, old| new & old),
    ("AND_REVERSE", gl::AND_REVERSE, |new, old| new & !old),
    ("COPY", gl::COPY, |new, _| new),
    ("AND_INVERTED", gl::AND_INVERTED, |new, old| !new & old),
    ("NOOP", gl::NOOP, |_, old| old),
    ("XOR", gl::XOR, |new, old| new ^ old),
    ("OR", gl::OR, |new, old| new | old),
    ("NOR", gl::NOR, |new, old| !(new | old)),
    ("EQUIV", gl::EQUIV, |new, old| !(new ^ old)),
    ("INVERT", gl::INVERT, |_, old| !old),
    ("OR_REVERSE", gl::OR_REVERSE, |new, old| new | !old),
    ("COPY_INVERTED", gl::COPY_INVERTED, |new, _| !new),
    ("OR_INVERTED", gl::OR_INVERTED, |new, old| !new | old),
    ("NAND", gl::NAND, |new, old| !(new & old)),
    ("SET", gl::SET, |_, _| !0),
];

pub fn scenarios() -> Vec<Scenario> {
    let mut all = scenarios![pbuffer, floats_are_copied];
    all.extend(for_formats!(texture, [RGBA8, RGB8, RGBA16, RGB10_A2, RG16I, RGBA32UI]));
    all
}

fn combined(format: Format, combine: Combine, new: &[Texel], old: &[Texel]) -> Vec<Texel> {
    let channel = |at: usize, new: f64, old: f64| {
        let scale = if format.is_normalised() { format.greatest_code(at).max(1.0) } else { 1.0 };
        let bits = combine((new * scale).round() as i64, (old * scale).round() as i64);
        // A signed result is already extended from the channel's width.
        let kept = if format.kind == Kind::Int { bits } else { bits & format.greatest_code(at) as i64 };
        kept as f64 / scale
    };
    let texel = |(new, old): (&Texel, &Texel)| format.stored(array::from_fn(|at| channel(at, new[at], old[at])));
    new.iter().zip(old).map(texel).collect()
}

fn every_operation(seen: &mut Readings, format: Format, framebuffer: Framebuffer) {
    let painter = Painter::new(format);
    let (old, new) = (format.texels(TEXELS, 0), format.texels(3 * TEXELS, 1));
    let mut check = |label: &str, operation: u32, right: Vec<Texel>, draw: &dyn Fn()| {
        framebuffer.bind();
        painter.paint(&old);
        call!(glLogicOp(operation));
        enabled(gl::COLOR_LOGIC_OP, draw);
        seen.read(label, framebuffer.pixels(format)).is(format.all_stored(&right)).within(format.exactly());
    };
    let one_layer = || painter.paint(&new[..TEXELS]);
    for (name, operation, combine) in OPERATIONS {
        check(name, operation, combined(format, combine, &new, &old), &one_layer);
    }
    let xor = |old: Vec<Texel>, new: &[Texel]| combined(format, |new, old| new ^ old, new, &old);
    check("XOR, 3 deep", gl::XOR, new.chunks(TEXELS).fold(old.clone(), xor), &|| painter.paint(&new));
    check("XOR replaces blending", gl::XOR, xor(old.clone(), &new), &|| OVER.during(one_layer));
    let mask = [false, true, true, false];
    check("XOR, masked", gl::XOR, merged(mask, &xor(old.clone(), &new), &old), &|| masked(mask, one_layer));
}

fn texture(seen: &mut Readings, format: Format) {
    every_operation(seen, format, Framebuffer::new(&[Texture::allocate(format, Painter::SIDE)]));
}

fn pbuffer(seen: &mut Readings) {
    every_operation(seen, RGBA8, Framebuffer { name: 0, side: PBUFFER_SIDE });
}

/// An operation has no effect on floats, but still turns blending off.
fn floats_are_copied(seen: &mut Readings) {
    let format = RGBA16F;
    let (painter, new) = (Painter::new(format), format.texels(TEXELS, 1));
    let framebuffer = Framebuffer::new(&[Texture::new(format, &format.texels(TEXELS, 0))]);
    call!(glLogicOp(gl::XOR));
    enabled(gl::COLOR_LOGIC_OP, || OVER.during(|| painter.paint(&new)));
    seen.read("drawn", framebuffer.pixels(format)).is(new);
}

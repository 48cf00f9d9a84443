//! Buffer textures that are longer than a phone's, or in formats that ES lacks.

use glow as gl;
use test_support::gl::integer;

use crate::buffers::buffer_texture;
use crate::formats::*;
use crate::pixels::Transfer;
use crate::probe::{Probe, Stage};
use crate::scenario::{Readings, Scenario};

/// A Mali-G52 and a PowerVR stop at 65,536.
const LONG: usize = 140_001;

/// How a format of the compatibility profile spreads its channels.
#[derive(Clone, Copy)]
enum Spread {
    Alpha,
    Luminance,
    LuminanceAlpha,
    Intensity,
}

/// Each with the format whose bytes are the same.
const LEGACY_FORMATS: [(&str, u32, Format, Spread); 12] = [
    ("ALPHA8", 0x803C, R8, Spread::Alpha),
    ("ALPHA16", 0x803E, R16, Spread::Alpha),
    ("ALPHA32F", 0x8816, R32F, Spread::Alpha),
    ("LUMINANCE8", 0x8040, R8, Spread::Luminance),
    ("LUMINANCE16", 0x8042, R16, Spread::Luminance),
    ("LUMINANCE16I", 0x8D8C, R16I, Spread::Luminance),
    ("LUMINANCE8_ALPHA8", 0x8045, RG8, Spread::LuminanceAlpha),
    ("LUMINANCE16_ALPHA16", 0x8048, RG16, Spread::LuminanceAlpha),
    ("LUMINANCE_ALPHA32F", 0x8819, RG32F, Spread::LuminanceAlpha),
    ("INTENSITY8", 0x804B, R8, Spread::Intensity),
    ("INTENSITY16", 0x804D, R16, Spread::Intensity),
    ("INTENSITY8UI", 0x8D7F, R8UI, Spread::Intensity),
];

pub fn scenarios() -> Vec<Scenario> {
    let mut all = Vec::from_iter(for_formats!(long, [R8I, RGBA8, R16, RGBA16, R32UI, RGB32F]));
    all.extend(for_formats!(short_and_long_in_turn, [RG16, RGBA32F]));
    for (name, internal, bytes_as, spread) in LEGACY_FORMATS {
        let run = move |seen: &mut Readings| legacy(seen, internal, bytes_as, spread);
        all.push(Scenario::new(format!("legacy/{name}"), run).in_compatibility_profile());
    }
    all
}

/// Fetches 16 texels in a row from a buffer texture, or its size.
struct Window(Probe);

impl Window {
    fn new(stage: Stage, format: Format) -> Self {
        let declarations = format!("uniform {}samplerBuffer s; uniform int first;", format.prefix());
        let expressions = ["texelFetch(s, first + i.y * 4 + i.x)", "textureSize(s)"];
        Self(Probe::in_stage(stage, format, 4, &declarations, &expressions))
    }

    fn at(&self, first: usize) -> Vec<Texel> {
        self.0.program.set_int("first", first as i32);
        self.0.run(0)
    }

    fn size(&self) -> f64 {
        self.0.run(1)[0][0]
    }
}

/// A prime count of random texels, repeated, so that an index that is out by a power of two shows.
struct Pattern {
    format: Format,
    texels: Vec<Texel>,
}

impl Pattern {
    fn new(format: Format) -> Self {
        Self { format, texels: format.all_stored(&format.texels(251, 0)) }
    }

    fn bytes(&self, count: usize) -> Vec<u8> {
        let mut bytes = Transfer::own(self.format).unwrap().encode(&self.texels).repeat(count / self.texels.len() + 1);
        bytes.truncate(count * self.texel_size());
        bytes
    }

    fn texel_size(&self) -> usize {
        self.format.texel_bits() as usize / 8
    }

    fn at(&self, first: usize) -> Vec<Texel> {
        (first..first + 16).map(|index| self.texels[index % self.texels.len()]).collect()
    }
}

fn long(seen: &mut Readings, format: Format) {
    let pattern = Pattern::new(format);
    seen.read("the limit allows it", f64::from(integer(gl::MAX_TEXTURE_BUFFER_SIZE) >= LONG as i32)).is(1.0);
    buffer_texture(format.internal, &pattern.bytes(LONG));
    let windows = [Stage::Vertex, Stage::Fragment].map(|stage| (stage, Window::new(stage, format)));
    for (stage, window) in &windows {
        seen.read(format!("{stage:?}, size"), window.size()).is(LONG as f64);
        for first in [0, 65_530, 131_070, LONG - 16] {
            seen.read(format!("{stage:?}, from {first}"), window.at(first))
                .is(pattern.at(first))
                .within(format.exactly());
        }
    }
    let (window, bytes) = (&windows[1].1, pattern.bytes(16));
    call!(glBufferSubData(gl::TEXTURE_BUFFER, 100_000 * pattern.texel_size(), bytes.len(), bytes.as_ptr()));
    seen.read("after glBufferSubData", window.at(100_000)).is(pattern.at(0)).within(format.exactly());

    let (buffer, skipped, kept) = (integer(gl::TEXTURE_BUFFER), 1024, 70_000);
    let [offset, size] = [skipped, kept].map(|texels| texels * pattern.texel_size());
    call!(glTexBufferRange(gl::TEXTURE_BUFFER, format.internal, buffer, offset, size));
    seen.read("a range's size", window.size()).is(kept as f64);
    seen.read("a range's end", window.at(kept - 16)).is(pattern.at(skipped + kept - 16)).within(format.exactly());
}

/// The buffer is given new storage, and its texture follows.
fn short_and_long_in_turn(seen: &mut Readings, format: Format) {
    let (pattern, window) = (Pattern::new(format), Window::new(Stage::Fragment, format));
    buffer_texture(format.internal, &pattern.bytes(1));
    for count in [20, LONG, 40] {
        let bytes = pattern.bytes(count);
        call!(glBufferData(gl::TEXTURE_BUFFER, bytes.len(), bytes.as_ptr(), gl::STREAM_DRAW));
        seen.read(format!("size of {count}"), window.size()).is(count as f64);
        seen.read(format!("end of {count}"), window.at(count - 16)).is(pattern.at(count - 16)).within(format.exactly());
    }
}

fn legacy(seen: &mut Readings, internal: u32, bytes_as: Format, spread: Spread) {
    let (pattern, window) = (Pattern::new(bytes_as), Window::new(Stage::Fragment, bytes_as));
    buffer_texture(internal, &pattern.bytes(16));
    let spread_out = pattern.at(0).into_iter().map(|[first, second, ..]| match spread {
        Spread::Alpha => [0.0, 0.0, 0.0, first],
        Spread::Luminance => [first, first, first, 1.0],
        Spread::LuminanceAlpha => [first, first, first, second],
        Spread::Intensity => [first; 4],
    });
    seen.read("texels", window.at(0)).is(Vec::from_iter(spread_out)).within(bytes_as.exactly());
}

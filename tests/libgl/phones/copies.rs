//! `glCopyImageSubData` where a phone holds the two sides differently: RGB formats, and renderbuffers.

use glow as gl;

use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::pixels::Transfer;
use crate::programs::Painter;
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

const SIDE: i32 = Painter::SIDE;
const TEXELS: usize = Painter::TEXELS;

/// A renderbuffer's format, and a texture's of the same size.
const PAIRS: [(Format, Format); 10] = [
    (RGB8, RGB8),
    (RGB8, RGB8UI),
    (RGB8, RGB8_SNORM),
    (RGB16, RGB16),
    (RGB16, RGB16I),
    (RGB32F, RGB32UI),
    (RGBA16, RG32UI),
    (RG16, RGBA8),
    (RGBA8_SNORM, R32UI),
    (R16_SNORM, RG8UI),
];

pub fn scenarios() -> Vec<Scenario> {
    let mut all = Vec::new();
    for (drawn, other) in PAIRS {
        let name = format!("{}_renderbuffer_and_{}", drawn.name, other.name);
        all.push(Scenario::new(name, move |seen| through_a_texture(seen, drawn, other)));
    }
    all.extend(scenarios![between_layers_and_levels, from_the_framebuffer_to_a_slice]);
    all
}

/// A corner within a texture or a renderbuffer.
#[derive(Clone, Copy)]
struct Place {
    name: u32,
    target: u32,
    level: i32,
    corner: [i32; 3],
}

impl Place {
    fn start(name: u32, target: u32) -> Self {
        Self { name, target, level: 0, corner: [0; 3] }
    }

    fn copy_to(self, to: Self, [width, height, depth]: [i32; 3]) {
        let ([x, y, z], [to_x, to_y, to_z]) = (self.corner, to.corner);
        call!(glCopyImageSubData(
            self.name,
            self.target,
            self.level,
            x,
            y,
            z,
            to.name,
            to.target,
            to.level,
            to_x,
            to_y,
            to_z,
            width,
            height,
            depth
        ));
    }
}

/// The texels of one format that have the bytes of another's.
fn same_bytes(texels: &[Texel], from: Format, to: Format) -> Vec<Texel> {
    to.all_stored(&Transfer::own(to).unwrap().decode(&Transfer::own(from).unwrap().encode(texels)))
}

fn through_a_texture(seen: &mut Readings, drawn: Format, other: Format) {
    let (painter, texels) = (Painter::new(drawn), drawn.all_stored(&drawn.texels(TEXELS, 0)));
    let (framebuffer, renderbuffer) = Framebuffer::of_renderbuffer(drawn, SIDE, 0);
    painter.paint(&texels);
    let texture = Texture::blank(other, SIDE);
    let (in_renderbuffer, in_texture) =
        (Place::start(renderbuffer, gl::RENDERBUFFER), Place::start(texture.name, gl::TEXTURE_2D));
    in_renderbuffer.copy_to(in_texture, [SIDE, SIDE, 1]);
    seen.read("to the texture", texture.image(0)).is(same_bytes(&texels, drawn, other)).within(other.exactly());

    in_texture.copy_to(Place { corner: [0, 2, 0], ..in_renderbuffer }, [SIDE, 2, 1]);
    let doubled = texels[..8].repeat(2);
    seen.read("half of it back", framebuffer.pixels(drawn)).is(&doubled).within(drawn.exactly());

    let (second, renderbuffer) = Framebuffer::of_renderbuffer(drawn, SIDE, 0);
    in_renderbuffer.copy_to(Place::start(renderbuffer, gl::RENDERBUFFER), [SIDE, SIDE, 1]);
    seen.read("to another renderbuffer", second.pixels(drawn)).is(&doubled).within(drawn.exactly());
}

fn between_layers_and_levels(seen: &mut Readings) {
    let (array, volume) = (Texture::random(Shape::Array, RGB8, SIDE), Texture::random(Shape::Volume, RGB8UI, 2 * SIDE));
    volume.filter(gl::NEAREST_MIPMAP_NEAREST, gl::NEAREST);
    let from = Place { corner: [0, 0, 1], ..Place::start(array.name, array.target()) };
    let to = Place { level: 1, corner: [0, 0, 2], ..Place::start(volume.name, volume.target()) };
    from.copy_to(to, [SIDE, SIDE, 2]);
    let kept = RGB8UI.all_stored(&RGB8UI.texels(2 * TEXELS, 1));
    let copied = same_bytes(&RGB8.texels(3 * TEXELS, 0)[TEXELS..], RGB8, RGB8UI);
    seen.read("level 1", volume.image(1)).is([kept, copied].concat());
}

/// The formats differ, so this is no copy of bits.
fn from_the_framebuffer_to_a_slice(seen: &mut Readings) {
    let (painter, _framebuffer) = (Painter::new(RGBA8), Framebuffer::of_renderbuffer(RGBA8, SIDE, 0));
    painter.paint(&RGBA8.texels(TEXELS, 3));
    let volume = Texture::random(Shape::Volume, RG8, SIDE);
    volume.bind();
    call!(glCopyTexSubImage3D(volume.target(), 0, 0, 0, 2, 0, 0, SIDE, SIDE));
    seen.read("all slices", volume.image(0)).within(RG8.exactly());
}

//! The edges of textures that ES treats otherwise: `GL_CLAMP`, cube maps with seams, and borders.

use std::array;

use glow as gl;

use crate::context::enabled;
use crate::formats::*;
use crate::pixels::Transfer;
use crate::probe::{CUBE_DIRECTION, Fetcher, Probe};
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

const CLAMP: u32 = 0x2900;

pub fn scenarios() -> Vec<Scenario> {
    let mut legacy = scenarios![clamp_in_three_dimensions, clamp_with_comparison, border_texels_are_dropped];
    legacy.extend(for_formats!(clamp, [RGBA8, RGBA16, RGBA32F]));
    let mut all = Vec::from_iter(legacy.into_iter().map(Scenario::in_compatibility_profile));
    all.extend(for_formats!(cube_seams, [RGBA8, RGBA16, RGBA16F]));
    all.extend(scenarios![shadow_cube_seams]);
    all
}

/// `GL_CLAMP` stops a coordinate at the edge, where a linear filter takes half of the border colour.
fn clamp(seen: &mut Readings, format: Format) {
    let (inside, border) = ([1.0, 0.0, 0.2, 0.6], [0.0, 1.0, 0.8, 0.4]);
    let probe = Probe::new(4, "uniform sampler2D s;", &["texture(s, vec2(float[](-1.0, 0.0625, 0.5, 3.0)[i.x], p.y))"]);
    let row = |shares: [f64; 4]| -> [Texel; 4] {
        shares.map(|share| array::from_fn(|at| border[at] * share + inside[at] * (1.0 - share)))
    };
    let texture = Texture::new(format, &[inside; 16]);
    texture.wrap([CLAMP, gl::REPEAT, gl::REPEAT]);
    texture.set_floats(gl::TEXTURE_BORDER_COLOR, &border.map(|value| value as f32));
    seen.read("nearest", probe.run(0)).is_all(inside).within(format.steps(1.0));
    texture.filter(gl::LINEAR, gl::LINEAR);
    seen.read("linear", probe.run(0)).is_all(row([0.5, 0.25, 0.0, 0.5])).within(format.steps(2.0));

    let mut mode = 0;
    call!(glGetTexParameteriv(gl::TEXTURE_2D, gl::TEXTURE_WRAP_S, &raw mut mode));
    seen.read("the mode", f64::from(mode)).is(f64::from(CLAMP));
    texture.wrap([gl::CLAMP_TO_BORDER, gl::REPEAT, gl::REPEAT]);
    seen.read("then to the border", probe.run(0)).is_all(row([1.0, 0.25, 0.0, 1.0])).within(format.steps(2.0));

    let sampler = generate!(glGenSamplers);
    call!(glSamplerParameteri(sampler, gl::TEXTURE_MIN_FILTER, gl::LINEAR));
    call!(glSamplerParameteri(sampler, gl::TEXTURE_WRAP_S, CLAMP));
    call!(glSamplerParameterfv(sampler, gl::TEXTURE_BORDER_COLOR, border.map(|value| value as f32).as_ptr()));
    call!(glBindSampler(0, sampler));
    seen.read("in a sampler", probe.run(0)).is_all(row([0.5, 0.25, 0.0, 0.5])).within(format.steps(2.0));
}

fn clamp_in_three_dimensions(seen: &mut Readings) {
    let lookups = ["texture(volume, vec3(2, -1, 2))", "texture(rectangle, vec2(9, 2))", "texture(line, -2.0)"];
    let samplers = "layout(binding = 1) uniform sampler3D volume;
        layout(binding = 2) uniform sampler2DRect rectangle;
        layout(binding = 3) uniform sampler1D line;";
    let probe = Probe::new(2, samplers, &lookups);
    for (unit, shape) in (1..).zip([Shape::Volume, Shape::Rectangle, Shape::Line]) {
        let texture = Texture::with_levels(shape, RGBA8, 4, |_, count| vec![[1.0; 4]; count]);
        texture.filter(gl::LINEAR, gl::LINEAR);
        texture.wrap([CLAMP; 3]);
        texture.bind_to_unit(unit);
    }
    for (index, share) in [0.125, 0.5, 0.5].into_iter().enumerate() {
        seen.read(lookups[index], probe.run(index)).is_all(share).within(RGBA8.steps(2.0));
    }
}

fn clamp_with_comparison(seen: &mut Readings) {
    let probe = Probe::new(2, "uniform sampler2DShadow s;", &["texture(s, vec3(3, 0.5, 0.5))"]);
    let texture = Texture::new(DEPTH_COMPONENT24, &[[1.0; 4]; 16]);
    texture.set(gl::TEXTURE_COMPARE_MODE, gl::COMPARE_REF_TO_TEXTURE);
    texture.filter(gl::LINEAR, gl::LINEAR);
    texture.wrap([CLAMP; 3]);
    seen.read("half lit", probe.run(0)).is_all(0.5).within(0.01);
}

/// GL would filter with a border's texels. Mesa, as most drivers, accepts a border and keeps only what is inside it.
fn border_texels_are_dropped(seen: &mut Readings) {
    let fetcher = Fetcher::new(RGBA8, 4);
    let (texels, transfer) = (RGBA8.texels(36, 0), Transfer::own(RGBA8).unwrap());
    let texture = Texture::undefined(Shape::Flat, RGBA8, 4);
    let bytes = transfer.encode(&texels);
    call!(glTexImage2D(gl::TEXTURE_2D, 0, gl::RGBA8, 6, 6, 1, gl::RGBA, gl::UNSIGNED_BYTE, bytes.as_ptr()));
    let inside = Vec::from_iter((0..16).map(|index| texels[(index / 4 + 1) * 6 + index % 4 + 1]));
    seen.read("2D", fetcher.fetch(texture)).is(&inside).within(RGBA8.exactly());

    let line = Texture::undefined(Shape::Line, RGBA8, 4);
    call!(glTexImage1D(gl::TEXTURE_1D, 0, gl::RGBA8, 6, 1, gl::RGBA, gl::UNSIGNED_BYTE, bytes.as_ptr()));
    let probe = Probe::new(4, "uniform sampler1D s;", &["texture(s, p.x / 4.0)"]);
    line.bind();
    seen.read("1D", probe.run(0)).is_all(texels[1..5].to_vec()).within(RGBA8.exactly());
}

/// The face that each pixel of [`CUBE_DIRECTION`] looks at.
fn faces() -> impl Iterator<Item = usize> {
    (0..64).map(|index| (index / 8 + index % 8 / 4 * 3) % 6)
}

fn plain_faced_cube(format: Format, colours: &[Texel]) -> Texture {
    let texels = |_, count: usize| colours.iter().flat_map(|&colour| vec![colour; count / 6]).collect();
    let cube = Texture::with_levels(Shape::Cube, format, 4, texels);
    cube.filter(gl::LINEAR, gl::LINEAR);
    cube.wrap([gl::CLAMP_TO_EDGE; 3]);
    cube
}

/// By default a filter stays within one face.
fn cube_seams(seen: &mut Readings, format: Format) {
    let lookups = ["texture(s, direction(p))", "textureLod(s, direction(p), 1.0)"];
    let probe = Probe::new(8, &format!("uniform samplerCube s; {CUBE_DIRECTION}"), &lookups);
    let colours = format.texels(6, 0);
    let own_faces = Vec::from_iter(faces().map(|face| colours[face]));
    let cube = plain_faced_cube(format, &colours);
    seen.read("with seams", probe.run(0)).is(&own_faces).within(format.steps(2.0));
    seen.read("seamless", enabled(gl::TEXTURE_CUBE_MAP_SEAMLESS, || probe.run(0))).within(format.steps(2.0));
    cube.filter(gl::LINEAR_MIPMAP_NEAREST, gl::LINEAR);
    seen.read("with seams, in level 1", probe.run(1)).is(&own_faces).within(format.steps(2.0));

    let cube = Texture::random(Shape::Cube, format, 4);
    cube.filter(gl::LINEAR, gl::LINEAR);
    for (name, mode) in [("clamped", gl::CLAMP_TO_EDGE), ("repeated", gl::REPEAT)] {
        cube.wrap([mode; 3]);
        seen.read(format!("each face {name}"), probe.run(0)).within(format.steps(3.0));
    }
}

fn shadow_cube_seams(seen: &mut Readings) {
    let declarations = format!("uniform samplerCubeShadow s; {CUBE_DIRECTION}");
    let probe = Probe::new(8, &declarations, &["texture(s, vec4(direction(p), 0.5))"]);
    let lit = [1.0, 1.0, 0.0, 0.0, 1.0, 0.0].map(|depth| [depth; 4]);
    plain_faced_cube(DEPTH_COMPONENT24, &lit).set(gl::TEXTURE_COMPARE_MODE, gl::COMPARE_REF_TO_TEXTURE);
    seen.read("with seams", probe.run(0)).is(Vec::from_iter(faces().map(|face| lit[face]))).within(0.01);
}

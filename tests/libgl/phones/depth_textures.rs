//! Depth textures: what they clamp, their mipmaps, and reading them.

use glow as gl;
use test_support::gl::integer;

use crate::context::enabled;
use crate::formats::*;
use crate::framebuffers::Framebuffer;
use crate::probe::{Fetcher, Probe};
use crate::programs::Program;
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

pub fn scenarios() -> Vec<Scenario> {
    let mut all = scenarios![reads_and_filters_outlive_deleted_programs];
    all.extend(for_formats!(reference_beyond_the_range, [DEPTH_COMPONENT24, DEPTH_COMPONENT32, DEPTH_COMPONENT32F]));
    all.extend(for_formats!(stored_depth_is_clamped, [DEPTH_COMPONENT24, DEPTH_COMPONENT32]));
    all.extend(for_formats!(
        mipmaps_are_averaged,
        [DEPTH_COMPONENT16, DEPTH_COMPONENT24, DEPTH_COMPONENT32, DEPTH_COMPONENT32F]
    ));
    all
}

/// Only a fixed-point format clamps the reference, which then equals the depth at that end of the range.
fn reference_beyond_the_range(seen: &mut Readings, format: Format) {
    let samplers = "uniform float reference;
        layout(binding = 1) uniform sampler2DShadow flat_map;
        layout(binding = 2) uniform sampler2DArrayShadow array_map;
        layout(binding = 3) uniform samplerCubeShadow cube_map;";
    let lookups = [
        "texture(flat_map, vec3(0.5, 0.5, reference))",
        "textureProj(flat_map, vec4(0.25, 0.25, reference * 0.5, 0.5))",
        "textureLod(flat_map, vec3(0.5, 0.5, reference), 0.0)",
        "textureGather(flat_map, vec2(0.5), reference)",
        "texture(array_map, vec4(0.5, 0.5, 2, reference))",
        "texture(cube_map, vec4(1, 0, 0, reference))",
    ];
    let probe = Probe::new(2, samplers, &lookups);
    for (depth, reference, function) in [(1.0, 1.25, gl::LEQUAL), (0.0, -0.25, gl::GEQUAL)] {
        for (unit, shape) in (1..).zip([Shape::Flat, Shape::Array, Shape::Cube]) {
            let texture = Texture::with_levels(shape, format, 2, |_, count| vec![[depth; 4]; count]);
            texture.set(gl::TEXTURE_COMPARE_MODE, gl::COMPARE_REF_TO_TEXTURE);
            texture.set(gl::TEXTURE_COMPARE_FUNC, function);
            texture.bind_to_unit(unit);
        }
        for (reference, lit) in [(reference, format.is_normalised()), (0.5, true)] {
            probe.program.set_float("reference", reference);
            for (index, lookup) in lookups.iter().enumerate() {
                seen.read(format!("{reference} against {depth}, {lookup}"), probe.run(index)).is_all(f64::from(lit));
            }
        }
    }
}

fn stored_depth_is_clamped(seen: &mut Readings, format: Format) {
    let fetcher = Fetcher::new(format, 2);
    let depths = [1.5, -0.5, 0.25, 1.0].map(|depth| [depth; 4]);
    let texture = Texture::new(format, &depths);
    seen.read("uploaded", fetcher.fetch(texture)).is(format.all_stored(&depths)).within(format.exactly());

    let texture = Texture::blank(format, 2);
    call!(glClearTexImage(texture.name, 0, gl::DEPTH_COMPONENT, gl::FLOAT, [2f32].as_ptr()));
    seen.read("glClearTexImage", fetcher.fetch(texture)).is_all([1.0, 0.0, 0.0, 1.0]);

    let framebuffer = Framebuffer::new(&[texture]);
    let program = Program::covering(
        "void main() { gl_FragDepth = vec4(1.5, -0.5, 0.25, 1)[int(gl_FragCoord.y) * 2 + int(gl_FragCoord.x)]; }",
    );
    call!(glDepthFunc(gl::ALWAYS));
    enabled(gl::DEPTH_TEST, || program.cover(1));
    seen.read("gl_FragDepth", fetcher.fetch(texture)).is(format.all_stored(&depths)).within(format.exactly());

    framebuffer.bind();
    call!(glClearBufferfv(gl::DEPTH, 0, [3f32].as_ptr()));
    seen.read("glClearBuffer", fetcher.fetch(texture)).is_all([1.0, 0.0, 0.0, 1.0]);
}

fn mipmaps_are_averaged(seen: &mut Readings, format: Format) {
    let probe = Probe::new(2, "uniform sampler2D s;", &["textureLod(s, p / 2.0, 1.0)"]);
    let depths = format.all_stored(&format.texels(16, 0));
    let texture = Texture::new(format, &depths);
    texture.filter(gl::NEAREST_MIPMAP_NEAREST, gl::NEAREST);
    texture.generate_mipmaps();
    seen.read("level 1, sampled", probe.run(0)).is(halved(&depths)).within(format.steps(2.0));
    seen.read("level 2", texture.image(2)).is(mean(&depths)).within(format.steps(3.0));
}

/// A pack that is reloaded deletes its programs, and later ones may get their names.
fn reads_and_filters_outlive_deleted_programs(seen: &mut Readings) {
    let format = DEPTH_COMPONENT24;
    for round in 0..3 {
        let probe = Probe::new(2, "uniform sampler2D s;", &["texture(s, p / 2.0)"]);
        let depths = format.all_stored(&format.texels(16, round));
        let texture = Texture::new(format, &depths);
        texture.filter(gl::LINEAR, gl::LINEAR);
        seen.read(format!("filter {round}"), probe.run(0)).is(halved(&depths)).within(1e-5);

        // It stays in use until another program is.
        call!(glDeleteProgram(probe.program.0));
        let framebuffer = Framebuffer::new(&[texture]);
        seen.read(format!("read {round}"), framebuffer.pixels(format)).is(&depths).within(format.exactly());
        let in_use = integer(gl::CURRENT_PROGRAM);
        seen.read(format!("program {round} is still in use"), f64::from(in_use as u32 == probe.program.0)).is(1.0);
        seen.read(format!("filter {round}, deleted"), probe.run(0)).is(halved(&depths)).within(1e-5);
        call!(glUseProgram(0));
        seen.read(format!("image {round}"), texture.image(0)).is(&depths).within(format.exactly());
    }
}

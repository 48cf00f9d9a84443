//! Sampling the formats that some phone lacks or cannot filter. Most right values are Mesa's.

use glow as gl;

use crate::formats::*;
use crate::pixels::Transfer;
use crate::probe::{CUBE_DIRECTION, Probe, Stage};
use crate::scenario::{Readings, Scenario, Tolerance};
use crate::textures::{Shape, Texture};

const FORMATS: [Format; 5] = [RGBA16, R16_SNORM, RGBA8_SNORM, RGBA32F, DEPTH_COMPONENT24];
const SIDE: i32 = 8;

/// Two channels are out of range, so a normalised format clamps them.
const BORDER: [f32; 4] = [0.3, -1.5, 1.5, 0.75];

/// In texels of a texture whose side is 4, from outside one edge to outside the other. They are odd eighths, so no
/// filter has a tie, and hardware with 8 bits between texels has exact weights.
const PLACES: &str = "
    vec3 place(vec2 p) { return vec3(p.x * 1.75 - 5.0, p.y * 1.25 - 3.0, p.x * 0.75 + p.y * 0.5 - 2.5); }";

/// One texel of a texture whose side is 8 for each pixel, so the level of detail is zero.
const UV: &str = "vec2 uv(vec2 p) { return (p + vec2(0.3125, -0.1875)) / 8.0; }";

pub fn scenarios() -> Vec<Scenario> {
    use Shape::*;
    let mut all = scenarios![array_of_mixed_formats, one_program_for_formats_in_turn, one_texture_with_two_samplers];
    for format in FORMATS {
        for shape in [Line, LineArray, Flat, Rectangle, Array, Volume, Cube] {
            // GL has no 3D depth textures.
            if !(shape == Volume && format.is_depth()) {
                let name = format!("wraps/{}/{}", shape.suffix(), format.name);
                all.push(Scenario::new(name, move |seen| wraps(seen, shape, format)));
            }
        }
        for stage in [Stage::Fragment, Stage::Vertex, Stage::Compute] {
            let name = format!("functions/{stage:?}/{}", format.name);
            all.push(Scenario::new(name, move |seen| functions(seen, stage, format)));
        }
    }
    all.extend(for_formats!(filters, FORMATS));
    all.extend(for_formats!(level_controls, FORMATS));
    all.extend(for_formats!(swizzles, FORMATS));
    all.extend(for_formats!(mipmaps_of_other_shapes, [RGBA16, RGBA8_SNORM, RGBA32F]));
    all
}

/// Half floats would be out by five times as much.
fn tolerance(format: Format) -> Tolerance {
    if format.bits[0] == 8 { format.steps(1.0) } else { 5e-5.into() }
}

fn wraps(seen: &mut Readings, shape: Shape, format: Format) {
    let [repeat, mirror, edge, border] = [gl::REPEAT, gl::MIRRORED_REPEAT, gl::CLAMP_TO_EDGE, gl::CLAMP_TO_BORDER];
    let coordinates = match shape {
        Shape::Line => "place(p).z / 4.0",
        Shape::LineArray => "place(p).xz / vec2(4, 1)",
        Shape::Rectangle => "place(p).xy",
        Shape::Array => "place(p) / vec3(4, 4, 1)",
        Shape::Volume => "place(p) / 4.0",
        Shape::Cube => "direction(p)",
        _ => "place(p).xy / 4.0",
    };
    let modes: &[[u32; 3]] = match shape {
        Shape::Rectangle => &[[border, edge, edge]],
        Shape::Cube => &[[edge; 3]],
        Shape::Flat => &[[repeat, mirror, edge], [edge, border, edge], [border, repeat, edge], [mirror, edge, edge]],
        _ => &[[border, mirror, repeat], [repeat, edge, border]],
    };
    let declarations = format!("uniform sampler{} s; {PLACES} {CUBE_DIRECTION}", shape.suffix());
    let probe = Probe::new(SIDE, &declarations, &[format!("texture(s, {coordinates})")]);
    let texture = Texture::random(shape, format, 4);
    texture.set_floats(gl::TEXTURE_BORDER_COLOR, &BORDER);
    call!(glEnable(gl::TEXTURE_CUBE_MAP_SEAMLESS));
    for (index, &modes) in modes.iter().enumerate() {
        texture.wrap(modes);
        texture.filter(gl::LINEAR, gl::LINEAR);
        seen.read(format!("linear, wraps {modes:x?}"), probe.run(0)).within(tolerance(format));
        if index == 0 || (index == 1 && shape == Shape::Flat) {
            texture.filter(gl::NEAREST, gl::NEAREST);
            seen.read(format!("nearest, wraps {modes:x?}"), probe.run(0)).within(tolerance(format));
        }
    }
}

fn functions(seen: &mut Readings, stage: Stage, format: Format) {
    let mut lookups = vec![
        "texelFetch(s, i / 2, 1)",
        "texture(s, uv(p))",
        "textureLod(s, uv(p), 1.25)",
        "textureGrad(s, uv(p), vec2(0.5, 0), vec2(0, 0.25))",
        "textureGather(s, uv(p))",
        "vec4(textureSize(s, 1), textureQueryLevels(s), 1)",
    ];
    if stage == Stage::Fragment {
        lookups.extend([
            "texture(s, uv(p), 1.5)",
            "textureOffset(s, uv(p) * 2.0, ivec2(-3, 2))",
            "textureProj(s, vec3(uv(p) * 4.0, 2))",
            "textureProjLodOffset(s, vec4(uv(p) * 2.0, 9, 2), 0.5, ivec2(1, -1))",
            "texelFetchOffset(s, i / 2, 0, ivec2(2, 1))",
            "textureGatherOffset(s, uv(p), ivec2(2, -1), 3)",
        ]);
    }
    let probe = Probe::in_stage(stage, RGBA32F, SIDE, &format!("uniform sampler2D s; {UV}"), &lookups);
    Texture::random(Shape::Flat, format, SIDE).filter(gl::LINEAR_MIPMAP_LINEAR, gl::LINEAR);

    let level = format.all_stored(&format.texels(16, 1));
    let fetched = Vec::from_iter((0..64).map(|index| level[index / 16 * 4 + index % 8 / 2]));
    seen.read(lookups[0], probe.run(0)).is(fetched).within(format.exactly());
    for (index, lookup) in lookups.into_iter().enumerate().skip(1) {
        seen.read(lookup, probe.run(index)).within(tolerance(format));
    }
}

fn lod_probe() -> Probe {
    let declarations = format!("uniform sampler2D s; uniform float lod; {UV}");
    Probe::new(SIDE, &declarations, &["texture(s, uv(p) * exp2(floor(lod)), fract(lod))"])
}

fn filters(seen: &mut Readings, format: Format) {
    let probe = lod_probe();
    let texture = Texture::random(Shape::Flat, format, SIDE);
    for (name, minifying, magnifying) in [
        ("NEAREST", gl::NEAREST, gl::LINEAR),
        ("LINEAR", gl::LINEAR, gl::NEAREST),
        ("NEAREST_MIPMAP_NEAREST", gl::NEAREST_MIPMAP_NEAREST, gl::NEAREST),
        ("LINEAR_MIPMAP_NEAREST", gl::LINEAR_MIPMAP_NEAREST, gl::LINEAR),
        ("NEAREST_MIPMAP_LINEAR", gl::NEAREST_MIPMAP_LINEAR, gl::LINEAR),
        ("LINEAR_MIPMAP_LINEAR", gl::LINEAR_MIPMAP_LINEAR, gl::NEAREST),
    ] {
        texture.filter(minifying, magnifying);
        // Versions of GL disagree on where minification starts between 0 and 0.5.
        for lod in [-1.0, 0.75, 1.25, 3.75] {
            probe.program.set_float("lod", lod);
            seen.read(format!("{name} at {lod}"), probe.run(0)).within(tolerance(format));
        }
    }
}

fn level_controls(seen: &mut Readings, format: Format) {
    let probe = lod_probe();
    probe.program.set_float("lod", 1.75);
    for (name, pname, value) in [
        ("base level", gl::TEXTURE_BASE_LEVEL, 1.0),
        ("last level", gl::TEXTURE_MAX_LEVEL, 1.0),
        ("least LOD", gl::TEXTURE_MIN_LOD, 2.25),
        ("greatest LOD", gl::TEXTURE_MAX_LOD, 0.75),
        ("LOD bias", gl::TEXTURE_LOD_BIAS, -1.25),
    ] {
        let texture = Texture::random(Shape::Flat, format, SIDE);
        texture.filter(gl::LINEAR_MIPMAP_LINEAR, gl::LINEAR);
        texture.set_floats(pname, &[value]);
        seen.read(name, probe.run(0)).within(tolerance(format));
    }
    Texture::new(format, &format.texels(64, 0)).filter(gl::LINEAR_MIPMAP_LINEAR, gl::LINEAR);
    seen.read("incomplete, with one level", probe.run(0)).is_all([0.0, 0.0, 0.0, 1.0]);
}

fn swizzles(seen: &mut Readings, format: Format) {
    let lookups = ["texelFetch(s, i, 0)", "texture(s, uv(p))", "textureGather(s, uv(p), 1)"];
    let probe = Probe::new(SIDE, &format!("uniform sampler2D s; {UV}"), &lookups);
    let texels = format.texels(64, 0);
    let texture = Texture::new(format, &texels);
    texture.filter(gl::LINEAR, gl::LINEAR);
    texture.wrap([gl::CLAMP_TO_BORDER; 3]);
    texture.set_floats(gl::TEXTURE_BORDER_COLOR, &BORDER);
    let swizzle = [gl::ALPHA, gl::RED, gl::ONE, gl::ZERO];
    call!(glTexParameteriv(gl::TEXTURE_2D, gl::TEXTURE_SWIZZLE_RGBA, swizzle.as_ptr()));

    let swizzled = Vec::from_iter(format.all_stored(&texels).iter().map(|texel| [texel[3], texel[0], 1.0, 0.0]));
    seen.read(lookups[0], probe.run(0)).is(swizzled).within(format.exactly());
    seen.read(lookups[1], probe.run(1)).within(tolerance(format));
    seen.read(lookups[2], probe.run(2)).within(tolerance(format));
    seen.read("glGetTexImage has no swizzle", texture.image(0)).is(format.all_stored(&texels)).within(format.exactly());
}

fn mipmaps_of_other_shapes(seen: &mut Readings, format: Format) {
    let first = format.texels(64, 0);
    let layers = Vec::from_iter(first.chunks(16).map(halved));
    for shape in [Shape::Line, Shape::Array, Shape::Volume] {
        let texture = Texture::random(shape, format, 4);
        texture.generate_mipmaps();
        let slices = layers.chunks(2).flat_map(|pair| (0..4).map(|index| mean(&[pair[0][index], pair[1][index]])));
        let means = match shape {
            Shape::Line => first[..4].chunks(2).map(mean).collect(),
            Shape::Array => layers[..3].concat(),
            _ => slices.collect(),
        };
        seen.read(shape.suffix(), texture.image(1)).is(means).within(format.steps(2.0));
    }
}

fn linear_texture(format: Format) -> Texture {
    let texture = Texture::new(format, &format.texels(64, 0));
    texture.filter(gl::LINEAR, gl::LINEAR);
    texture
}

/// A filtered 8-bit texel may be rounded to 8 bits, twice.
fn mixed_tolerance(format: Format) -> Tolerance {
    if format == RGBA8 { format.steps(2.0) } else { tolerance(format) }
}

fn array_of_mixed_formats(seen: &mut Readings) {
    let declarations = format!(
        "uniform sampler2D s[4]; uniform int chosen; {UV}
        vec4 look(sampler2D given, vec2 p) {{ return texture(given, uv(p)); }}"
    );
    let lookups = ["texture(s[0], uv(p))", "look(s[1], p)", "look(s[2], p)", "look(s[3], p)", "look(s[chosen], p)"];
    let probe = Probe::new(SIDE, &declarations, &lookups);
    let formats = [RGBA16, RGBA8, RGBA32F, R16_SNORM];
    for (index, format) in (0..).zip(formats) {
        linear_texture(format).bind_to_unit(4 - index);
        probe.program.set_int(&format!("s[{index}]"), 4 - index as i32);
    }
    for (index, format) in formats.into_iter().enumerate() {
        seen.read(lookups[index], probe.run(index)).within(mixed_tolerance(format));
        probe.program.set_int("chosen", index as i32);
        seen.read(format!("element {index} by a uniform"), probe.run(4)).within(mixed_tolerance(format));
    }
}

fn one_program_for_formats_in_turn(seen: &mut Readings) {
    let declarations = format!("uniform sampler2D s; uniform float scale; {UV}");
    let probe = Probe::new(SIDE, &declarations, &["texture(s, uv(p)) * scale"]);
    // Set once, so it must outlive any change of the program below.
    probe.program.set_float("scale", 0.5);
    let formats = [RGBA8, RGBA16, R16_SNORM, RGBA32F, DEPTH_COMPONENT24, RGBA8_SNORM, RGBA16, RGBA8];
    let textures = formats.map(linear_texture);
    for texture in textures {
        texture.bind();
        seen.read(format!("{} bound", texture.format.name), probe.run(0)).within(mixed_tolerance(texture.format));
    }
    for (unit, texture) in (1..).zip(textures) {
        texture.bind_to_unit(unit);
    }
    for (unit, format) in (1..).zip(formats) {
        probe.program.set_int("s", unit);
        seen.read(format!("{} on unit {unit}", format.name), probe.run(0)).within(mixed_tolerance(format));
    }
    probe.program.set_int("s", 0);
    for format in formats {
        Texture { format, ..textures[0] }.define(0, Transfer::wide(format), &format.texels(64, 1));
        seen.read(format!("redefined as {}", format.name), probe.run(0)).within(mixed_tolerance(format));
    }
}

/// A sampler object's state replaces the texture's on its own unit only, and only while it is bound.
fn one_texture_with_two_samplers(seen: &mut Readings) {
    let lookups = ["texture(own, place(p).xy / 4.0)", "texture(other, place(p).xy / 4.0)"];
    let probe = Probe::new(SIDE, &format!("uniform sampler2D own, other; {PLACES}"), &lookups);
    probe.program.set_int("other", 1);
    for format in FORMATS {
        let texture = Texture::new(format, &format.texels(16, 0));
        texture.bind_to_unit(1);
        let sampler = generate!(glGenSamplers);
        call!(glBindSampler(1, sampler));
        call!(glSamplerParameteri(sampler, gl::TEXTURE_MIN_FILTER, gl::LINEAR));
        call!(glSamplerParameteri(sampler, gl::TEXTURE_WRAP_S, gl::CLAMP_TO_BORDER));
        call!(glSamplerParameteri(sampler, gl::TEXTURE_WRAP_T, gl::MIRRORED_REPEAT));
        call!(glSamplerParameterfv(sampler, gl::TEXTURE_BORDER_COLOR, BORDER.as_ptr()));
        let nearest = probe.run(0);
        seen.read(format!("{}, own state", format.name), &nearest).within(format.exactly());
        seen.read(format!("{}, sampler's state", format.name), probe.run(1)).within(tolerance(format));
        call!(glSamplerParameterfv(sampler, gl::TEXTURE_BORDER_COLOR, [0.9f32, 0.1, 0.2, 0.4].as_ptr()));
        seen.read(format!("{}, new border", format.name), probe.run(1)).within(tolerance(format));
        call!(glDeleteSamplers(1, &raw const sampler));
        seen.read(format!("{}, sampler deleted", format.name), probe.run(1)).within(format.exactly());
    }
}

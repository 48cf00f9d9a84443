//! The level of detail: its bias on every type of sampler, and `textureQueryLod`.

use std::array;

use glow as gl;

use crate::formats::*;
use crate::probe::{Probe, Stage};
use crate::scenario::{Readings, Scenario};
use crate::textures::{Shape, Texture};

/// The textures have levels 0 to 3, and the probes' coordinates give a level of detail of 1.
const TEXTURE_SIDE: i32 = 8;
const PROBE_SIDE: i32 = 4;

/// GL lets a driver approximate the logarithm. Between powers of two, Mesa's is out by almost this much.
const LOGARITHM: f32 = 0.1;

pub fn scenarios() -> Vec<Scenario> {
    use Shape::*;
    let mut all = scenarios![bias_between_levels, query_under_filters, query_under_clamps, query_of_other_shapes];
    all.extend(scenarios![bias_of_the_unit].into_iter().map(Scenario::in_compatibility_profile));
    for shape in [Line, LineArray, Flat, Array, Volume, Cube, CubeArray] {
        all.push(Scenario::new(format!("bias/sampler{}", shape.suffix()), move |seen| bias(seen, shape, RGBA8)));
        if shape != Volume {
            let name = format!("bias/sampler{}Shadow", shape.suffix());
            all.push(Scenario::new(name, move |seen| bias(seen, shape, DEPTH_COMPONENT24)));
        }
    }
    all.push(Scenario::new("bias/isampler2D", |seen| bias(seen, Flat, RGBA8I)));
    all.push(Scenario::new("bias/usampler3D", |seen| bias(seen, Volume, RGBA8UI)));
    all
}

fn value_of_level(format: Format, level: f64) -> f64 {
    if format.is_integer() { level + 1.0 } else { (level + 1.0) / 5.0 }
}

/// Each level is of one value.
fn levelled(shape: Shape, format: Format) -> Texture {
    let texels = |level: i32, count| vec![[value_of_level(format, level.into()); 4]; count];
    let texture = Texture::with_levels(shape, format, TEXTURE_SIDE, texels);
    texture.filter(gl::NEAREST_MIPMAP_NEAREST, gl::NEAREST);
    texture
}

fn coordinates(shape: Shape) -> &'static str {
    match shape {
        Shape::Line => "p.x / 4.0",
        Shape::LineArray => "vec2(p.x / 4.0, 1)",
        Shape::Array => "vec3(p / 4.0, 1)",
        Shape::Volume => "vec3(p / 4.0, 0.5)",
        Shape::Cube => "vec3(1, p / 2.0 - 1.0)",
        Shape::CubeArray => "vec4(1, p / 2.0 - 1.0, 1)",
        _ => "p / 4.0",
    }
}

/// Each lookup that the sampler's type has, with the level that it takes when the sampler has no bias.
fn lookups(shape: Shape, format: Format) -> Vec<(String, i32)> {
    use Shape::*;
    // The reference rises from column to column, so the count of lit columns shows the level.
    let (place, reference) = (coordinates(shape), "0.1 + 0.2 * float(i.x)");
    let is_shadow = format.is_depth();
    let place = match shape {
        _ if !is_shadow => place.into(),
        Line => format!("vec3({place}, 0, {reference})"),
        LineArray | Flat => format!("vec3({place}, {reference})"),
        CubeArray => format!("{place}, {reference}"),
        _ => format!("vec4({place}, {reference})"),
    };
    let (gradients, offset) = match shape {
        Line | LineArray => ("0.25, 0.0", Some("1")),
        Volume => ("vec3(0.25, 0, 0), vec3(0)", Some("ivec3(1)")),
        Cube | CubeArray => ("vec3(0, 0.5, 0), vec3(0, 0, 0.5)", None),
        _ => ("vec2(0.25, 0), vec2(0)", Some("ivec2(1)")),
    };
    let mut lookups = vec![(format!("texture(s, {place})"), 1)];
    if !(is_shadow && matches!(shape, Array | CubeArray)) {
        lookups.push((format!("texture(s, {place}, 1.0)"), 2));
    }
    if !(is_shadow && matches!(shape, Array | Cube | CubeArray)) {
        lookups.push((format!("textureLod(s, {place}, 2.0)"), 2));
    }
    if !(is_shadow && shape == CubeArray) {
        lookups.push((format!("textureGrad(s, {place}, {gradients})"), 1));
    }
    lookups.extend(offset.map(|offset| (format!("textureOffset(s, {place}, {offset})"), 1)));
    lookups
}

fn bias(seen: &mut Readings, shape: Shape, format: Format) {
    let (lookups, levels): (Vec<_>, Vec<_>) = lookups(shape, format).into_iter().unzip();
    let shadow = if format.is_depth() { "Shadow" } else { "" };
    let declaration = format!("uniform {}sampler{}{shadow} s;", format.prefix(), shape.suffix());
    let probe = Probe::in_stage(Stage::Fragment, format, PROBE_SIDE, &declaration, &lookups);
    let mut look = |owner: &str, bias: i32| {
        for (index, lookup) in lookups.iter().enumerate() {
            let level = levels[index] + bias;
            let row: [Texel; 4] = array::from_fn(|column| match format.is_depth() {
                true => [f64::from(column as i32 <= level); 4],
                false => [value_of_level(format, level.into()); 4],
            });
            seen.read(format!("{owner}'s bias of {bias}, {lookup}"), probe.run(index)).is_all(row).within(1e-3);
        }
    };
    let texture = levelled(shape, format);
    let comparison = if format.is_depth() { gl::COMPARE_REF_TO_TEXTURE } else { gl::NONE };
    texture.set(gl::TEXTURE_COMPARE_MODE, comparison);
    for bias in [1, -1] {
        texture.set_floats(gl::TEXTURE_LOD_BIAS, &[bias as f32]);
        look("texture", bias);
    }
    let sampler = generate!(glGenSamplers);
    call!(glSamplerParameteri(sampler, gl::TEXTURE_MIN_FILTER, gl::NEAREST_MIPMAP_NEAREST));
    call!(glSamplerParameteri(sampler, gl::TEXTURE_MAG_FILTER, gl::NEAREST));
    call!(glSamplerParameteri(sampler, gl::TEXTURE_COMPARE_MODE, comparison));
    call!(glSamplerParameterf(sampler, gl::TEXTURE_LOD_BIAS, 1f32));
    call!(glBindSampler(0, sampler));
    look("sampler", 1);
}

fn bias_between_levels(seen: &mut Readings) {
    for (stage, lookup, level) in [
        (Stage::Fragment, "textureProj(s, vec3(p / 2.0, 2))", 1.25),
        (Stage::Vertex, "textureLod(s, p / 4.0, 2.0)", 2.25),
        (Stage::Compute, "textureLod(s, p / 4.0, 1.5)", 1.75),
        (Stage::Fragment, "texelFetch(s, ivec2(0), 2)", 2.0),
    ] {
        let probe = Probe::in_stage(stage, RGBA32F, PROBE_SIDE, "uniform sampler2D s;", &[lookup]);
        let texture = levelled(Shape::Flat, RGBA8);
        texture.filter(gl::LINEAR_MIPMAP_LINEAR, gl::LINEAR);
        texture.set_floats(gl::TEXTURE_LOD_BIAS, &[0.25]);
        seen.read(format!("{stage:?}, {lookup}"), probe.run(0)).is_all(value_of_level(RGBA8, level)).within(0.01);
    }
}

/// `GL_EXT_texture_lod_bias` gives each unit a bias, which is added to the texture's.
fn bias_of_the_unit(seen: &mut Readings) {
    const TEXTURE_FILTER_CONTROL: u32 = 0x8500;
    let probe = Probe::new(PROBE_SIDE, "uniform sampler2D s;", &["texture(s, p / 4.0)"]);
    levelled(Shape::Flat, RGBA8).set_floats(gl::TEXTURE_LOD_BIAS, &[-1.0]);
    call!(glTexEnvf(TEXTURE_FILTER_CONTROL, gl::TEXTURE_LOD_BIAS, 2f32));
    seen.read("both", probe.run(0)).is_all(value_of_level(RGBA8, 2.0)).within(1e-3);
}

/// Gives the level that is accessed, and the level of detail before any clamp.
struct Query(Probe);

impl Query {
    fn new() -> Self {
        let lookup = "textureQueryLod(s, p / 8.0 * exp2(lod)), 0, 1";
        Self(Probe::new(PROBE_SIDE, "uniform sampler2D s; uniform float lod;", &[lookup]))
    }

    fn at(&self, lod: f64) -> Vec<Texel> {
        self.0.program.set_float("lod", lod as f32);
        self.0.run(0)
    }
}

fn query_under_filters(seen: &mut Readings) {
    let query = Query::new();
    let texture = levelled(Shape::Flat, RGBA8);
    texture.set_floats(gl::TEXTURE_LOD_BIAS, &[0.25]);
    for (name, filter, accessed) in [
        ("NEAREST", gl::NEAREST, [0.0; 3]),
        ("LINEAR", gl::LINEAR, [0.0; 3]),
        ("NEAREST_MIPMAP_NEAREST", gl::NEAREST_MIPMAP_NEAREST, [0.0, 1.0, 3.0]),
        ("LINEAR_MIPMAP_NEAREST", gl::LINEAR_MIPMAP_NEAREST, [0.0, 1.0, 3.0]),
        ("NEAREST_MIPMAP_LINEAR", gl::NEAREST_MIPMAP_LINEAR, [0.0, 1.25, 3.0]),
        ("LINEAR_MIPMAP_LINEAR", gl::LINEAR_MIPMAP_LINEAR, [0.0, 1.25, 3.0]),
    ] {
        texture.filter(filter, gl::LINEAR);
        for (lod, accessed) in [-2.0, 1.0, 5.0].into_iter().zip(accessed) {
            seen.read(format!("{name} at {lod}"), query.at(lod))
                .is_all([accessed, lod + 0.25, 0.0, 1.0])
                .within(LOGARITHM);
        }
    }
}

fn query_under_clamps(seen: &mut Readings) {
    let query = Query::new();
    for (name, pname, value, [accessed, computed]) in [
        ("least LOD", gl::TEXTURE_MIN_LOD, 2.5, [2.5, 2.0]),
        ("greatest LOD", gl::TEXTURE_MAX_LOD, 0.75, [0.75, 2.0]),
        ("base level", gl::TEXTURE_BASE_LEVEL, 1.0, [1.0, 1.0]),
        ("last level", gl::TEXTURE_MAX_LEVEL, 1.0, [1.0, 2.0]),
    ] {
        let texture = levelled(Shape::Flat, RGBA8);
        texture.filter(gl::LINEAR_MIPMAP_LINEAR, gl::LINEAR);
        texture.set_floats(pname, &[value]);
        seen.read(name, query.at(2.0)).is_all([accessed, computed, 0.0, 1.0]).within(LOGARITHM);
    }
    levelled(Shape::Flat, RGBA16).filter(gl::LINEAR, gl::LINEAR);
    let sampler = generate!(glGenSamplers);
    call!(glSamplerParameterf(sampler, gl::TEXTURE_MAX_LOD, 1.5f32));
    call!(glBindSampler(0, sampler));
    seen.read("a sampler's filter and clamp", query.at(2.0)).is_all([1.5, 2.0, 0.0, 1.0]).within(LOGARITHM);
}

fn query_of_other_shapes(seen: &mut Readings) {
    for shape in [Shape::Line, Shape::Array, Shape::Volume, Shape::Cube] {
        // The query takes no layer.
        let place = coordinates(if shape == Shape::Array { Shape::Flat } else { shape });
        let declaration = format!("uniform sampler{} s;", shape.suffix());
        let probe = Probe::new(PROBE_SIDE, &declaration, &[format!("textureQueryLod(s, {place}), 0, 1")]);
        let texture = levelled(shape, RGBA8);
        seen.read(format!("{} with mipmaps", shape.suffix()), probe.run(0))
            .is_all([1.0, 1.0, 0.0, 1.0])
            .within(LOGARITHM);
        texture.filter(gl::LINEAR, gl::LINEAR);
        seen.read(format!("{} without", shape.suffix()), probe.run(0)).is_all([0.0, 1.0, 0.0, 1.0]).within(LOGARITHM);
    }
}

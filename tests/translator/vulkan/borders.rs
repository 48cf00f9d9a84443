//! Border colours that the shader supplies.

use glslate::GlState;
use glslate::emulation::{Filter, Filters, LevelRange, OwnUniform, SamplerEmulation};
use glslate::vulkan::ash::vk;
use test_support::vulkan::gl::{Colour, Target, open_gpu};

use crate::rig::{FIRST_SLOT, FLOATS, Rig, assert_near, covering, state};

const BOTH_AXES: [bool; 3] = [true, true, false];

fn bordered(filter: Filter, border_axes: [bool; 3]) -> GlState {
    let mut sampler = SamplerEmulation::default();
    sampler.filters = Some(Filters { magnify: filter, minify: filter, mipmap: None });
    sampler.border_axes = border_axes;
    state(|state| {
        state.emulation.samplers.push((FIRST_SLOT, sampler));
        state.emulation.one_d_as_2d = true;
    })
}

/// The texture is 2 by 2, and its texels have `1 + x + 2 * y` in each channel. The border is 9.
fn looked_up(sampler: &str, value: &str, state: GlState) -> Colour {
    let (target, format, size, border) = match sampler {
        "usampler2D" => (Target::D2, vk::Format::R16G16B16A16_UINT, [2, 2, 1], 9),
        "sampler1DArray" => (Target::D2Array, FLOATS, [2, 1, 2], 9f32.to_bits()),
        _ => (Target::D2, FLOATS, [2, 2, 1], 9f32.to_bits()),
    };
    let program = covering(&format!("uniform {sampler} s; out vec4 c; void main() {{ c = vec4({value}); }}"));
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, &program, state);
    rig.texture(FIRST_SLOT, (target, format), size, |[x, y, layer]| [(1 + x + 2 * (y + layer)) as f32; 4]);
    rig.set(OwnUniform::BorderColor(FIRST_SLOT), &[border; 4]);
    rig.cover();
    rig.pixel(0, 0)
}

fn at_four_places(places: [&str; 4]) -> String {
    places.map(|place| format!("texture(s, vec2({place})).r")).join(", ")
}

#[test]
fn a_linear_filter_mixes_the_border_in() {
    let value = at_four_places(["0.25, 0.25", "0, 0.25", "1, 1", "-3, 0.25"]);
    assert_near(looked_up("sampler2D", &value, bordered(Filter::Linear, BOTH_AXES)), [1.0, 5.0, 7.75, 9.0]);
}

#[test]
fn only_the_chosen_axes_have_a_border() {
    let value = at_four_places(["1.1, 0.25", "0.25, 1.1", "0.99, 0.99", "0.25, -0.01"]);
    let state = bordered(Filter::Nearest, [false, true, false]);
    assert_near(looked_up("sampler2D", &value, state), [2.0, 9.0, 4.0, 9.0]);
}

#[test]
fn an_integer_sampler_has_an_integer_border() {
    let value = at_four_places(["0.75, 0.25", "1.1, 0.25", "0.01, 0.99", "0.25, -0.01"]);
    assert_near(looked_up("usampler2D", &value, bordered(Filter::Nearest, BOTH_AXES)), [2.0, 9.0, 3.0, 9.0]);
}

#[test]
fn a_layer_is_no_axis() {
    let value = at_four_places(["0.25, 1", "1, 1", "0.75, 7", "-1, 0"]);
    assert_near(looked_up("sampler1DArray", &value, bordered(Filter::Linear, [true; 3])), [3.0, 6.5, 4.0, 9.0]);
}

#[test]
fn a_gather_and_an_offset_reach_the_border() {
    let state = || bordered(Filter::Linear, BOTH_AXES);
    assert_near(looked_up("sampler2D", "textureGather(s, vec2(1, 0.5), 1)", state()), [4.0, 9.0, 9.0, 2.0]);
    assert_near(looked_up("sampler2D", "textureOffset(s, vec2(0.25), ivec2(-1, 0))", state()), [9.0; 4]);
}

#[test]
fn a_shadow_sampler_compares_with_the_borders_depth() {
    let program = covering(
        "uniform sampler2DShadow s; out vec4 c;
        float at(float x, float reference) { return texture(s, vec3(x, 0.5, reference)); }
        void main() { c = vec4(at(2, 0.7), at(2, 0.75), at(2, 0.8), at(1, 0.5)); }",
    );
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, &program, bordered(Filter::Linear, BOTH_AXES));
    let texture = rig.texture(FIRST_SLOT, (Target::D2, vk::Format::D16_UNORM), [1; 3], |_| [0.25; 4]);
    texture.sampling.compare_op = vk::CompareOp::LESS_OR_EQUAL;
    rig.set(OwnUniform::LevelRange(FIRST_SLOT), &LevelRange::default().floats());
    rig.set(OwnUniform::BorderColor(FIRST_SLOT), &[0.75f32, 1.0, 1.0, 0.0]);
    rig.cover();
    assert_near(rig.pixel(0, 0), [1.0, 1.0, 0.0, 0.5]);
}

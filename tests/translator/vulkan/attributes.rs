//! Attributes that are fetched in another form than the shader declares, and the offset of `gl_DrawID`.

use glslate::emulation::{InputEmulation, OwnUniform};
use glslate::reflect::ScalarKind;
use glslate::vulkan::ash::vk::Format;
use glslate::{Program, TranslateOptions, vulkan};
use test_support::vulkan::gl::{Colour, open_gpu};

use crate::rig::{CORNER, FLOATS, Rig, assert_near, link, state};

const SIGNED: Format = Format::R32G32B32A32_SINT;
const UNSIGNED: Format = Format::R32G32B32A32_UINT;

/// A location, how it is emulated, and what the driver fetches for it.
type Attribute = (u32, Option<InputEmulation>, Format, [u32; 4]);

fn showing(declarations: &str, value: &str) -> Program {
    let vertex =
        format!("{declarations} flat out vec4 v; void main() {{ v = {value}; gl_Position = vec4({CORNER}, 0, 1); }}");
    link(&vertex, "flat in vec4 v; out vec4 c; void main() { c = v; }")
}

fn seen(program: &Program, attributes: &[Attribute]) -> Colour {
    let inputs = attributes.iter().filter_map(|&(location, emulation, ..)| Some((location, emulation?))).collect();
    let gpu = open_gpu();
    let mut rig = Rig::new(&gpu, program, state(|state| state.emulation.inputs = inputs));
    rig.attributes = attributes.iter().map(|&(location, _, format, words)| (location, format, words)).collect();
    rig.cover();
    rig.pixel(0, 0)
}

fn signed(values: [i32; 4]) -> [u32; 4] {
    values.map(i32::cast_unsigned)
}

fn packed([x, y, z, w]: [i32; 4]) -> [u32; 4] {
    signed([x & 1023 | (y & 1023) << 10 | (z & 1023) << 20 | w << 30, 0, 0, 0])
}

#[test]
fn each_conversion_gives_gls_value() {
    use InputEmulation::*;
    let (pair, word) = ([Format::R32G32_SINT, Format::R32G32_UINT], Format::R32_UINT);
    let cases = [
        (Bits(ScalarKind::Uint), UNSIGNED, [1.5, -2.0, 0.0, 7.0].map(f32::to_bits), [1.5, -2.0, 0.0, 7.0]),
        (Bits(ScalarKind::Float), FLOATS, [1.5, -2.0, 0.0, 7.0].map(f32::to_bits), [1.5, -2.0, 0.0, 7.0]),
        (Scaled { signed: true }, pair[0], signed([-3, 40000, 9, 9]), [-3.0, 40000.0, 0.0, 1.0]),
        (Scaled { signed: false }, UNSIGNED, [1 << 31, 1, 2, 3], [2_147_483_648.0, 1.0, 2.0, 3.0]),
        (Normalized { signed: true, components: 2 }, pair[0], signed([i32::MIN, 1 << 30, 9, 9]), [-1.0, 0.5, 0.0, 1.0]),
        (Normalized { signed: false, components: 2 }, pair[1], [u32::MAX, 1 << 30, 9, 9], [1.0, 0.25, 0.0, 1.0]),
        (Normalized { signed: false, components: 4 }, UNSIGNED, [0, 0, 0, 1 << 31], [0.0, 0.0, 0.0, 0.5]),
        (Fixed { components: 2 }, pair[0], signed([-98304, 16384, 9, 9]), [-1.5, 0.25, 0.0, 1.0]),
        (Packed { signed: true, normalized: false }, word, packed([-512, 511, -1, -2]), [-512.0, 511.0, -1.0, -2.0]),
        (Packed { signed: true, normalized: true }, word, packed([-512, 511, 0, -2]), [-1.0, 1.0, 0.0, -1.0]),
        (Packed { signed: false, normalized: false }, word, packed([1023, 2, 512, 3]), [1023.0, 2.0, 512.0, 3.0]),
        (Packed { signed: false, normalized: true }, word, packed([1023, 0, 341, 2]), [1.0, 0.0, 0.3333, 0.6667]),
    ];
    let program = showing("layout(location = 2) in vec4 a;", "a");
    for (emulation, format, words, expected) in cases {
        assert_near(seen(&program, &[(2, Some(emulation), format, words)]), expected);
    }
}

#[test]
fn an_integer_input_gets_the_bits_of_the_float() {
    let program =
        showing("layout(location = 0) in ivec2 a; layout(location = 1) in uvec2 b;", "vec4(a >> 20, b >> 20)");
    let attributes = [
        (0, Some(InputEmulation::Scaled { signed: true }), SIGNED, signed([1, 2, 0, 0])),
        (1, Some(InputEmulation::Bits(ScalarKind::Int)), SIGNED, signed([-1, 1 << 20, 0, 0])),
    ];
    assert_eq!(seen(&program, &attributes), [0x3F8, 0x400, 0xFFF, 1].map(|bits| bits as f32));
}

#[test]
fn each_location_of_an_array_of_matrices_has_its_own_form() {
    let declarations = "layout(location = 3) in mat2 m[2]; uniform int one = 1;";
    let program = showing(declarations, "vec4(m[0][0].y, m[0][one].x, m[one][0].y, m[one][one].x)");
    let attributes = [
        (3, Some(InputEmulation::Scaled { signed: true }), SIGNED, signed([0, -7, 0, 0])),
        (4, None, FLOATS, [2.5, 0.0, 0.0, 0.0].map(f32::to_bits)),
        (5, Some(InputEmulation::Fixed { components: 4 }), SIGNED, [0, 32768, 0, 0]),
        (6, Some(InputEmulation::Packed { signed: false, normalized: false }), Format::R32_UINT, packed([9, 0, 0, 0])),
    ];
    assert_eq!(seen(&program, &attributes), [-7.0, 2.5, 0.5, 9.0]);
}

#[test]
fn inputs_that_share_a_location_take_their_own_components() {
    let declarations = "layout(location = 1) in float a; layout(location = 1, component = 1) in vec3 b;";
    let emulation = Some(InputEmulation::Packed { signed: true, normalized: false });
    let attribute = (1, emulation, Format::R32_UINT, packed([5, -6, 7, 1]));
    assert_eq!(seen(&showing(declarations, "vec4(b, a)"), &[attribute]), [-6.0, 7.0, 1.0, 5.0]);
}

#[test]
fn a_fixed_function_attribute_is_converted() {
    let attribute = (0, Some(InputEmulation::Fixed { components: 3 }), Format::R32G32B32_SINT, [65536, 0, 32768, 9]);
    assert_eq!(seen(&showing("", "gl_Vertex"), &[attribute]), [1.0, 0.0, 0.5, 1.0]);
}

#[test]
fn only_the_vertex_module_depends_on_the_inputs() {
    let program = showing("in vec4 a; uniform vec4 u; uniform sampler2D s;", "a * u + texture(s, a.xy)");
    let [plain, converting] = [vec![], vec![(0, InputEmulation::Scaled { signed: false })]].map(|inputs| {
        let state = state(|state| state.emulation.inputs = inputs);
        program.to_spirv(&TranslateOptions::default().gl_state(state)).unwrap()
    });
    assert_ne!(plain.stages[0], converting.stages[0]);
    assert_eq!(vulkan::slots(program.reflection(), &plain), vulkan::slots(program.reflection(), &converting));
    let mut with_plain_vertex_stage = converting;
    with_plain_vertex_stage.stages[0] = plain.stages[0].clone();
    assert_eq!(with_plain_vertex_stage, plain);
}

#[test]
fn the_draw_id_is_offset() {
    let gpu = open_gpu();
    let offsets = state(|state| state.emulation.offsets_draw_id = true);
    let mut rig = Rig::new(&gpu, &showing("uniform float scale = 2;", "vec4(gl_DrawID * scale)"), offsets);
    rig.set(OwnUniform::DrawId, &[21]);
    rig.cover();
    assert_eq!(rig.pixel(0, 0), [42.0; 4]);
}

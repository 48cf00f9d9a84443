//! The variants that stand in for what a driver lacks. `tests/libgl/phones` proves their ESSL, through the libGL.

use glslate::emulation::{
    Blend, BlendEquation, BlendFactor, ColorEmulation, Combination, DepthClamp, Emulation, Filter, Filters, Holder,
    ImageEmulation, LevelRange, LogicOp, Number, SamplerEmulation, TexelFormat, Texels,
};
use glslate::reflect::ImageFormat;
use glslate::vulkan::Source;
use glslate::vulkan::ash::vk;
use glslate::{GlState, TranslateOptions};
use test_support::tools;
use test_support::vulkan::gl::{Target, Texture};
use test_support::vulkan::script::Script;

use crate::proof::Proof;

const RGBA16: TexelFormat = TexelFormat { number: Number::Unorm, bits: [16; 4] };
/// The first descriptor after that of the loose uniforms.
const FIRST_SLOT: u32 = 1;

fn emulating(fragment: &str, choose: impl FnOnce(&mut Emulation)) -> Proof {
    with_vertex_stage("[vertex shader passthrough]", fragment, choose)
}

fn with_vertex_stage(vertex: &str, fragment: &str, choose: impl FnOnce(&mut Emulation)) -> Proof {
    let mut state = GlState::default();
    choose(&mut state.emulation);
    Proof::new(&format!("{vertex}\n[fragment shader]\n{fragment}\n[test]"))
        .with(TranslateOptions::default().gl_state(state))
}

fn sampler(integers: Option<TexelFormat>, mipmap: Option<Filter>) -> (u32, SamplerEmulation) {
    let mut sampler = SamplerEmulation::default();
    sampler.integers = integers;
    sampler.filters = Some(Filters { magnify: Filter::Linear, minify: Filter::Linear, mipmap });
    (FIRST_SLOT, sampler)
}

#[test]
fn integers_are_filtered_as_fractions_with_every_bit() {
    let fragment = "uniform sampler2D s; out vec4 c;
        void main() { c = (texture(s, vec2(0.375, 0.5)) * 65535.0 - 40000.0) / 4.0; }";
    let proof = emulating(fragment, |emulation| emulation.samplers.push(sampler(Some(RGBA16), None)));
    let draw = |script: &mut Script| {
        let texels = [[40000.0, 40001.0, 40004.0, 40002.0], [40004.0, 40001.0, 40000.0, 40006.0]];
        let texel = |[x, ..]: [u32; 3], _| texels[x as usize];
        let texture = Texture::new(script.gl.gpu(), Target::D2, vk::Format::R16G16B16A16_UINT, [2, 1, 1], 1, texel);
        script.gl.textures.insert((0, Target::D2), texture.unwrap());
        script.run("draw rect -1 -1 2 2\nprobe all rgba 0.25 0.25 0.75 0.75").unwrap();
    };
    proof.run(|_| {}, draw);
}

#[test]
fn a_filter_mixes_levels_within_the_samplers_range() {
    let fragment = "uniform sampler2D s; out vec4 c; void main() { c = textureLod(s, vec2(0.5), 0.25); }";
    let proof = emulating(fragment, |emulation| emulation.samplers.push(sampler(None, Some(Filter::Linear))));
    let draw = |script: &mut Script| {
        // The levels are red, green, blue and white.
        script.run("texture miptree 0").unwrap();
        for (limits, bias, colour) in
            [([0.0, 9.0], 0.0, "0.75 0.25 0"), ([0.0, 9.0], 1.25, "0 0.5 0.5"), ([2.5, 9.0], 0.0, "0.5 0.5 1")]
        {
            script.gl.uniforms.set_level_range(FIRST_SLOT, LevelRange { limits, last: 3, bias });
            script.run(&format!("draw rect -1 -1 2 2\nprobe all rgba {colour} 1")).unwrap();
        }
    };
    proof.run(|_| {}, draw);
}

#[test]
fn a_colour_is_clamped_and_rounded_for_a_wider_holder() {
    let texels = Texels { format: TexelFormat { number: Number::Unorm, bits: [2; 4] }, holder: Holder::Wider };
    let color = ColorEmulation { texels, combination: Combination::Replace };
    let fragment = "out vec4 c; void main() { c = vec4(0.4, 0.6, -3, 7); }";
    let draw = |script: &mut Script| script.run("draw rect -1 -1 2 2\nprobe all rgba 0.333 0.667 0 1").unwrap();
    emulating(fragment, |emulation| emulation.colors.push((0, color))).run(|_| {}, draw);
}

#[test]
fn an_image_has_only_its_own_channels_and_range() {
    let fragment = "layout(rg8) uniform image2D i; out vec4 c;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy);
            imageStore(i, at, vec4(3, 0.001, 2, 0));
            memoryBarrier();
            c = imageLoad(i, at) * vec4(0.5, 500, 1, 0.25);
        }";
    let image = ImageEmulation { texture: ImageFormat::Rg8, held_as: ImageFormat::Rgba32f };
    let commands = "texture rgbw 0 (8, 8) GL_RGBA32F\nimage texture 0 GL_RGBA32F
        draw rect -1 -1 2 2\nprobe all rgba 0.5 0 0 0.25";
    let proof = emulating(fragment, |emulation| emulation.images.push((FIRST_SLOT, image)));
    proof.run(|_| {}, |script| script.run(commands).unwrap());
}

#[test]
fn a_primitive_past_both_planes_is_drawn_with_its_depth_clamped() {
    let vertex = "[vertex shader]
        in vec4 piglit_vertex;
        void main() { gl_Position = vec4(piglit_vertex.xy, piglit_vertex.x * 4.0, 1); }";
    let fragment = "out vec4 c; void main() { c = vec4(0, 1, 0, 1); }";
    let draw = |script: &mut Script| {
        let clamp = DepthClamp { range: [0.0, 1.0], near_plane: 0.0, polygon_offset: [0.0; 2], depth_bits: None };
        script.gl.uniforms.set_depth_clamp(clamp);
        script.run("draw rect -1 -1 2 2\nprobe all rgba 0 1 0 1").unwrap();
        // The depths of the columns are 0, 0, 0, 0.25, 0.75, 1, 1 and 1.
        let tested = "enable GL_DEPTH_TEST\nclear color 0 0 0 0\nclear depth 0.5\nclear\ndraw rect -1 -1 2 2
            probe rgba 0 4 0 1 0 1\nprobe rgba 3 4 0 1 0 1\nprobe rgba 4 4 0 0 0 0\nprobe rgba 7 4 0 0 0 0";
        script.run(tested).unwrap();
    };
    with_vertex_stage(vertex, fragment, |emulation| emulation.depth_clamp = true).run(|_| {}, draw);
}

/// The pipelines of these tests have no subpasses, so this code is validated and not run.
#[test]
fn a_shader_that_blends_has_a_slot_for_its_draw_buffer() {
    let blend = Blend {
        source: [BlendFactor::ConstantColor, BlendFactor::One],
        destination: [BlendFactor::OneMinusSourceAlpha; 2],
        equations: [BlendEquation::Add, BlendEquation::Max],
    };
    let texels = Texels { format: RGBA16, holder: Holder::Integers };
    let fragment = "uniform sampler2D s; out vec4 c[2]; void main() { c[0] = c[1] = texture(s, vec2(0)); }";
    for (combination, multisampled) in [(Combination::Blend(blend), false), (Combination::Logic(LogicOp::Xor), true)] {
        let proof = emulating(fragment, |emulation| {
            emulation.colors.push((1, ColorEmulation { texels, combination }));
            emulation.multisampled = multisampled;
        });
        let validate = |spirv: &mut glslate::Spirv| {
            let words = bytemuck::cast_slice(&spirv.stages[1].1);
            assert_eq!(tools::run("spirv-val", &["--target-env", "vulkan1.1"], "in.spv", words), Ok(Vec::new()));
        };
        let last = proof.run(validate, |script| *script.gl.objects().slots().last().unwrap());
        assert_eq!((last.binding, last.ty), (FIRST_SLOT + 2, vk::DescriptorType::INPUT_ATTACHMENT));
        assert_eq!(last.source, Source::DrawBuffer(1));
    }
}

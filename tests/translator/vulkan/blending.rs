//! Blending with a copy of the draw buffer, and primitives that take turns at it.

use glslate::emulation::{
    Blend, BlendEquation, BlendFactor, ColorEmulation, Combination, Holder, LogicOp, Number, OwnUniform, TexelFormat,
    Texels,
};
use glslate::vulkan::ash::vk;
use glslate::vulkan::{self, Source};
use glslate::{GlState, LinkOptions, Program, Stage, TranslateOptions};
use test_support::vulkan::gl::{Call, Colour, open_gpu};

use crate::rig::{CORNER, Rig, SIZE, assert_near, covering, disassembly, link, link_with, state, validate};

const OWN_FLOATS: Texels = Texels { format: TexelFormat { number: Number::Float, bits: [32; 4] }, holder: Holder::Own };

/// The fragment, plus the draw buffer times the blend colour.
const DECAYING: Combination = Combination::Blend(Blend {
    source: [BlendFactor::One; 2],
    destination: [BlendFactor::ConstantColor; 2],
    equations: [BlendEquation::Add; 2],
});

fn reading_copies(texels: Texels, combination: Combination) -> GlState {
    state(|state| {
        state.emulation.colors.push((0, ColorEmulation { texels, combination }));
        state.emulation.reads_copies = true;
    })
}

#[test]
fn each_pixel_blends_with_its_own_copy_without_a_geometry_feature() {
    let (gpu, program) = (open_gpu(), covering("out vec4 c; void main() { c = vec4(gl_FragCoord.xy, 0, 1); }"));
    let mut rig = Rig::lacking(&gpu, &["geometryShader"], &program, reading_copies(OWN_FLOATS, DECAYING));
    assert_eq!(rig.spirv.input_attachments, []);
    rig.set(OwnUniform::BlendColor, &[10.0f32, 100.0, 0.0, 0.5]);
    for _ in 0..2 {
        rig.copy_destination();
        rig.cover();
    }
    assert_eq!(rig.pixel(1, 6), [16.5, 656.5, 0.0, 1.5]);
}

#[test]
fn a_logic_operation_reads_the_copy() {
    let texels = Texels { format: TexelFormat { number: Number::Unorm, bits: [4; 4] }, holder: Holder::Wider };
    let (gpu, program) = (open_gpu(), covering("out vec4 c; void main() { c = vec4(12, 5, 0, 15) / 15.0; }"));
    let mut rig = Rig::new(&gpu, &program, reading_copies(texels, Combination::Logic(LogicOp::Xor)));
    rig.clear([10.0 / 15.0; 4]);
    rig.copy_destination();
    rig.cover();
    assert_near(rig.pixel(3, 3).map(|channel| channel * 15.0), [6.0, 15.0, 10.0, 5.0]);
}

/// The rig has one sample and one draw buffer, so this code is validated and not run.
#[test]
fn a_multisampled_copy_is_read_at_the_fragments_sample() {
    let program = covering("out vec4 c[3]; void main() { c = vec4[](vec4(0), vec4(1), vec4(2)); }");
    let mut state = reading_copies(OWN_FLOATS, DECAYING);
    (state.emulation.colors[0].0, state.emulation.multisampled) = (2, true);
    let spirv = program.to_spirv(&TranslateOptions::default().gl_state(state)).unwrap();
    validate(&spirv);
    let code = disassembly(&spirv, Stage::Fragment);
    assert!(code.contains("OpTypeImage %float 2D 0 0 1 1") && code.contains("BuiltIn SampleId"), "{code}");
    let copy = *vulkan::slots(program.reflection(), &spirv).last().unwrap();
    assert_eq!((copy.source, copy.ty), (Source::DestinationCopy(2), vk::DescriptorType::COMBINED_IMAGE_SAMPLER));
    assert_eq!(copy.stages, vk::ShaderStageFlags::FRAGMENT);
}

/// Draws two instances of two triangles that all cover the target, each shifting what is there by one decimal digit.
fn in_turns(program: &Program) -> Colour {
    const PIXELS: usize = (SIZE * SIZE) as usize;
    let (gpu, mut state) = (open_gpu(), reading_copies(OWN_FLOATS, DECAYING));
    state.emulation.takes_turns = true;
    let mut rig = Rig::new(&gpu, program, state);
    rig.store(Source::EmulationBlock, &[0; 1 + 2 * PIXELS]);
    rig.set(OwnUniform::BlendColor, &[10.0f32; 4]);
    rig.set(OwnUniform::Numbering, &[0, 2, 0, 0]);
    let call = Call { first_instance: 5, instances: 2, ..Call::arrays(vk::PrimitiveTopology::TRIANGLE_LIST, 0, 6) };
    for round in 0..20 {
        let [current, next] = [round, round + 1].map(|plane| 1 + plane % 2 * PIXELS);
        let words = rig.words(Source::EmulationBlock);
        words[0] = 0;
        words[next..next + PIXELS].fill(u32::MAX);
        rig.set(OwnUniform::Planes, &[current as u32, next as u32, SIZE, (round > 0).into()]);
        rig.copy_destination();
        rig.draw(&call);
        if rig.words(Source::EmulationBlock)[0] == 0 {
            return rig.pixel(2, 5);
        }
    }
    panic!("fragments still wait");
}

const SHOWING_DIGIT: &str = "flat in int digit; out vec4 c; void main() { c = vec4(digit); }";

fn numbering_triangles(output: &str) -> String {
    format!(
        "flat out int {output};
        void main() {{ {output} = 1 + gl_VertexID / 3 + 2 * gl_InstanceID; gl_Position = vec4({CORNER}, 0, 1); }}"
    )
}

#[test]
fn overlapping_primitives_blend_in_order() {
    assert_eq!(in_turns(&link(&numbering_triangles("digit"), SHOWING_DIGIT)), [1234.0; 4]);
}

#[test]
fn a_geometry_shaders_primitives_blend_in_order() {
    let geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 6) out;
        flat in int first[]; flat out int digit;
        void main() {
            if (first[0] == 2) return;
            for (int i = 0; i < 6; i++) {
                digit = i < 3 ? first[0] : 9;
                gl_Position = gl_in[i % 3].gl_Position;
                EmitVertex();
                if (i == 2) EndPrimitive();
            }
        }";
    let vertex = numbering_triangles("first");
    let stages = [(Stage::Vertex, &*vertex), (Stage::Geometry, geometry), (Stage::Fragment, SHOWING_DIGIT)];
    assert_eq!(in_turns(&link_with(&stages, &LinkOptions::default())), [193_949.0; 4]);
}

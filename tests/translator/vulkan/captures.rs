//! Transform feedback by stores from the vertex stage.

use glslate::emulation::OwnUniform;
use glslate::vulkan::Source;
use glslate::vulkan::ash::vk::PrimitiveTopology as Topology;
use glslate::{CaptureMode, Device, GlState, LinkOptions, Program, Stage, TranslateOptions};
use test_support::vulkan::gl::{Call, open_gpu};

use crate::passes::record;
use crate::proof::Proof;
use crate::rig::{Rig, disassembly, link_with, state};

const FEEDBACK: &str = "transformFeedback";
const UNTOUCHED: u32 = 999;

fn capturing(vertex: &str, names: &[&str]) -> Program {
    let options = LinkOptions::default().capture(names.iter().copied(), CaptureMode::Interleaved);
    link_with(&[(Stage::Vertex, vertex), (Stage::Fragment, "out vec4 c; void main() { c = vec4(1); }")], &options)
}

fn storing() -> GlState {
    state(|state| state.emulation.stores_captures = true)
}

/// Each way in which the position is changed for the rasterizer.
fn adjusting(mut state: GlState) -> GlState {
    (state.upper_left_origin, state.emulation.depth_clamp) = (true, true);
    state
}

/// The first words of buffer 0, after one point.
fn stored(program: &Program, state: GlState, words: usize) -> Vec<u32> {
    let gpu = open_gpu();
    let mut rig = Rig::lacking(&gpu, &[FEEDBACK], program, state);
    rig.store(Source::CaptureBuffer(0), &vec![UNTOUCHED; words]);
    rig.set(OwnUniform::CaptureRange, &[0, 1, 1, 0]);
    rig.draw(&Call::arrays(Topology::POINT_LIST, 0, 1));
    rig.words(Source::CaptureBuffer(0)).to_vec()
}

#[test]
fn each_vertex_within_the_range_and_the_limit_has_its_place() {
    let vertex = "out int vertex; out uint instance;
        void main() { vertex = gl_VertexID; instance = gl_InstanceID; gl_Position = vec4(0, 0, 0, 1); }";
    let program = capturing(vertex, &["gl_SkipComponents1", "vertex", "gl_NextBuffer", "instance"]);
    let gpu = open_gpu();
    let mut rig = Rig::lacking(&gpu, &[FEEDBACK], &program, storing());
    assert!(!disassembly(&rig.spirv, Stage::Vertex).contains("Xfb"));
    (0..2).for_each(|buffer| rig.store(Source::CaptureBuffer(buffer), &[UNTOUCHED; 9]));
    // Vertices 3 to 6 are drawn three times. Only 4 and 5 are in the range, and only three fit.
    rig.set(OwnUniform::CaptureRange, &[4, 2, 3, 7]);
    rig.set(OwnUniform::CaptureStarts, &[1, 5, 0, 0]);
    rig.draw(&Call { first_instance: 7, instances: 3, ..Call::arrays(Topology::POINT_LIST, 3, 4) });
    let no = UNTOUCHED;
    assert_eq!(rig.words(Source::CaptureBuffer(0)), [no, no, 4, no, 5, no, 4, no, no]);
    assert_eq!(rig.words(Source::CaptureBuffer(1)), [no, no, no, no, no, 0, 0, 1, no]);
}

#[test]
fn parts_of_blocks_arrays_and_matrices_are_stored_on_an_early_return() {
    let vertex = "out Block { float skipped; mat2 m; } block; out vec2 pairs[2]; out float all[2];
        void main() {
            block.m = mat2(1, 2, 3, 4); pairs[1] = vec2(5, 6); all = float[](7, 8);
            gl_FrontColor = vec4(-1, 0.5, 2, 1);
            if (gl_VertexID == 0) return;
            all[0] = 0;
        }";
    let words = stored(&capturing(vertex, &["Block.m", "pairs[1]", "all", "gl_FrontColor"]), storing(), 12);
    assert_eq!(words, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 0.0, 0.5, 1.0, 1.0].map(f32::to_bits));
}

#[test]
fn a_captured_position_is_the_applications_either_way() {
    let (vertex, expected) =
        ("void main() { gl_Position = vec4(1, 2, -3, 4); }", [1.0, 2.0, -3.0, 4.0].map(f32::to_bits));
    assert_eq!(stored(&capturing(vertex, &["gl_Position"]), adjusting(storing()), 4), expected);

    let text = format!("[vertex shader]\n{vertex}\n[fragment shader]\nout vec4 c; void main() {{ c = vec4(1); }}");
    let proof = Proof::capturing(&text, &["gl_Position"], CaptureMode::Interleaved)
        .with(TranslateOptions::default().gl_state(adjusting(GlState::default())));
    let recorded = proof.run(|_| {}, |script| record(script, &Call::arrays(Topology::POINT_LIST, 0, 1), 1));
    assert_eq!(recorded, [expected]);
}

#[test]
fn a_tessellation_stage_still_needs_the_feature() {
    let control = "layout(vertices = 1) out; void main() {}";
    let evaluation = "layout(isolines) in; out float v; void main() { v = 1; }";
    let options = LinkOptions::default().capture(["v"], CaptureMode::Interleaved);
    let program = link_with(
        &[(Stage::Vertex, "void main() {}"), (Stage::TessControl, control), (Stage::TessEvaluation, evaluation)],
        &options,
    );
    let device = Device::default().without_vulkan_feature(FEEDBACK);
    let refusal = program.to_spirv(&TranslateOptions::default().device(device).gl_state(storing())).unwrap_err();
    assert_eq!(refusal.to_string(), "tessellation evaluation shader: the device lacks transformFeedback");
}

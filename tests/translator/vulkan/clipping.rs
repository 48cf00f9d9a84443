//! Clip and cull distances on a device without them, beside the same draws with the device's own.

use glslate::emulation::{DepthClamp, OwnUniform, Primitives, Shortfall};
use glslate::vulkan::Source;
use glslate::vulkan::ash::vk::PrimitiveTopology as Topology;
use glslate::{Device, GlState, LinkOptions, Program, Spirv, Stage, TranslateOptions};
use test_support::vulkan::gl::{Call, open_gpu};

use crate::rig::{CORNER, Rig, SIZE, assert_near, disassembly, link, link_with, state};

const DISTANCES: &[&str] = &["shaderClipDistance", "shaderCullDistance"];
const WHITE: &str = "out vec4 c; void main() { c = vec4(1); }";
/// It can tell whether its tests come first.
const COUNTING: &str = "layout(early_fragment_tests) in; buffer Counter { uint count; }; out vec4 c;
    void main() { atomicAdd(count, 1); c = vec4(1); }";

/// `p` is the position, from -1 to 1 across the target.
fn vertex(declarations: &str, code: &str) -> String {
    format!("{declarations} void main() {{ vec2 p = {CORNER}; gl_Position = vec4(p, 0, 1); {code} }}")
}

/// The first and last column and row that were drawn, which have to make a whole rectangle.
fn drawn(rig: &Rig) -> Option<[u32; 4]> {
    let pixels = (0..).zip(rig.pixels()).filter(|(_, pixel)| pixel[3] != 0.0);
    let places: Vec<_> = pixels.map(|(index, _)| (index % SIZE, index / SIZE)).collect();
    let (&(left, bottom), &(right, top)) = places.first().zip(places.last())?;
    assert_eq!(places.len() as u32, (right + 1 - left) * (top + 1 - bottom));
    Some([left, bottom, right, top])
}

#[track_caller]
fn assert_drawn_both_ways(program: &Program, state: &GlState, draw: impl Fn(&mut Rig), expected: Option<[u32; 4]>) {
    let gpu = open_gpu();
    for lacking in [&[], DISTANCES] {
        let mut rig = Rig::lacking(&gpu, lacking, program, state.clone());
        draw(&mut rig);
        assert_eq!(drawn(&rig), expected, "without {lacking:?}");
    }
}

fn translated(program: &Program, lacking: &[&str], state: GlState) -> Spirv {
    let device = lacking.iter().fold(Device::default(), |device, name| device.without_vulkan_feature(name));
    program.to_spirv(&TranslateOptions::default().device(device).gl_state(state)).unwrap()
}

#[test]
fn only_the_enabled_distances_clip() {
    let code = "gl_ClipDistance = float[](p.x + 0.5, 1, 1, 0.5 - p.x, -1, p.y);";
    let program = link(&vertex("out float gl_ClipDistance[6];", code), WHITE);
    for (disabled, expected) in
        [(0, None), (16, Some([2, 4, 5, 7])), (17, Some([0, 4, 5, 7])), (255, Some([0, 0, 7, 7]))]
    {
        let state = state(|state| state.disabled_clip_distances = disabled);
        assert_drawn_both_ways(&program, &state, |rig| rig.cover(), expected);
    }
}

#[test]
fn user_planes_clip_the_clip_vertex() {
    let program = link(&vertex("", "gl_ClipVertex = vec4(p.yx, 0, 1);"), WHITE);
    let draw = |rig: &mut Rig| {
        rig.set(OwnUniform::ClipPlanes, &[[1.0f32, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, -1.0], [0.0, -1.0, 0.0, 0.5]]);
        rig.cover();
    };
    assert_drawn_both_ways(&program, &state(|state| state.clip_planes = 0b101), draw, Some([0, 4, 5, 7]));
}

#[test]
fn a_primitive_is_culled_only_if_all_its_vertices_are() {
    for (distance, expected) in [("p.x - 2", Some([0, 0, 7, 7])), ("p.x - 4", None)] {
        let program = link(&vertex("", &format!("gl_CullDistance[0] = 1; gl_CullDistance[1] = {distance};")), WHITE);
        assert_drawn_both_ways(&program, &GlState::default(), |rig| rig.cover(), expected);
    }
}

#[test]
fn distances_pass_through_tessellation_and_geometry_stages() {
    let control = "layout(vertices = 3) out;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_out[gl_InvocationID].gl_ClipDistance[1] = gl_in[gl_InvocationID].gl_ClipDistance[0];
            gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);
        }";
    let evaluation = "layout(triangles) in;
        void main() {
            int i = int(dot(gl_TessCoord, vec3(0, 1, 2)) + 0.5);
            gl_Position = gl_in[i].gl_Position; gl_ClipDistance[0] = gl_in[i].gl_ClipDistance[1];
        }";
    let geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() {
            for (int i = 0; i < 3; i++) {
                gl_Position = gl_in[i].gl_Position; gl_ClipDistance[0] = -gl_in[i].gl_ClipDistance[0];
                EmitVertex();
            }
        }";
    let first = vertex("", "gl_ClipDistance[0] = p.x;");
    let stages = [
        (Stage::Vertex, &*first),
        (Stage::TessControl, control),
        (Stage::TessEvaluation, evaluation),
        (Stage::Geometry, geometry),
        (Stage::Fragment, WHITE),
    ];
    let draw = |rig: &mut Rig| rig.draw(&Call::arrays(Topology::PATCH_LIST, 0, 3));
    assert_drawn_both_ways(&link_with(&stages, &LinkOptions::default()), &GlState::default(), draw, Some([0, 0, 3, 7]));
}

#[test]
fn a_fragment_reads_its_distances_beside_other_varyings() {
    let code = "v = 3; gl_ClipDistance[0] = p.x + 1; gl_ClipDistance[1] = -2; gl_CullDistance[0] = p.y;";
    let fragment = "in float v; out vec4 c;
        void main() { c = vec4(gl_ClipDistance[0], gl_ClipDistance[1], gl_CullDistance[0], v); }";
    let (gpu, program) = (open_gpu(), link(&vertex("out float v;", code), fragment));
    let state = state(|state| (state.disabled_clip_distances, state.emulation.depth_clamp) = (2, true));
    let rig = Rig::lacking(&gpu, DISTANCES, &program, state);
    rig.cover();
    assert_near(rig.pixel(2, 0), [0.625, -2.0, -0.875, 3.0]);
}

#[test]
fn a_device_without_cull_distances_still_clips_by_itself() {
    let program = link(&vertex("", "gl_ClipDistance[0] = p.x;"), WHITE);
    let spirv = translated(&program, &["shaderCullDistance"], GlState::default());
    assert!(disassembly(&spirv, Stage::Vertex).contains("BuiltIn ClipDistance"));
}

fn drawing(primitives: Primitives) -> GlState {
    state(|state| state.emulation.primitives = Some(primitives))
}

#[test]
fn a_clipped_fragment_with_early_tests_writes_no_depth() {
    let code = "gl_ClipDistance[0] = -1; gl_ClipDistance[1] = p.x; gl_CullDistance[0] = p.y;
        position = p; block.id = gl_VertexID; block.pair = float[](7, p.y);";
    let varyings =
        |storage| format!("{storage} vec2 position; {storage} Block {{ flat int id; float pair[2]; }} block;");
    let fragment = COUNTING.replace("vec4(1)", "vec4(position.x, block.id, block.pair[1], gl_ClipDistance[1])");
    let program = link(&vertex(&varyings("out"), code), &(varyings("in") + &fragment));
    let (gpu, mut state) = (open_gpu(), drawing(Primitives::Triangles));
    state.disabled_clip_distances = 1;
    let mut rig = Rig::lacking(&gpu, DISTANCES, &program, state);
    assert_eq!((rig.spirv.stages[1].0, rig.spirv.shortfall), (Stage::Geometry, None));
    rig.store(Source::StorageBlock(0), &[0]);
    rig.depth_test = true;
    rig.cover();
    assert_eq!(rig.words(Source::StorageBlock(0)), [32]);
    assert_eq!(rig.depths()[..8], [1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.5]);
    assert_near(rig.pixel(6, 1), [0.625, 2.0, -0.625, 0.625]);
}

#[test]
fn a_line_and_a_point_with_early_tests_are_cut_before_them() {
    let code = "gl_Position.xy = vec2(gl_VertexID * 1.75 - 0.875, 0.125); gl_ClipDistance[0] = -gl_Position.x;";
    let (gpu, program) = (open_gpu(), link(&vertex("", code), COUNTING));
    for (primitives, topology, last) in
        [(Primitives::Lines, Topology::LINE_LIST, 3), (Primitives::Points, Topology::POINT_LIST, 0)]
    {
        let mut rig = Rig::lacking(&gpu, DISTANCES, &program, drawing(primitives));
        rig.store(Source::StorageBlock(0), &[0]);
        rig.depth_test = true;
        rig.draw(&Call::arrays(topology, 0, 2));
        let row = &rig.depths()[4 * SIZE as usize..][..8];
        assert_eq!((row[0], &row[last + 1..]), (0.5, &[1.0; 8][last + 1..]), "{primitives:?}");
    }
}

#[test]
fn depth_is_clamped_before_early_tests() {
    let (gpu, mut state) = (open_gpu(), drawing(Primitives::Triangles));
    state.emulation.depth_clamp = true;
    let mut rig = Rig::new(&gpu, &link(&vertex("", "gl_Position.z = p.x * 4;"), COUNTING), state);
    rig.store(Source::StorageBlock(0), &[0]);
    rig.cover();
    assert_eq!(rig.words(Source::StorageBlock(0)), [SIZE * SIZE]);
    rig.depth_test = true;
    rig.cover();
    let depths = rig.depths();
    assert_near([depths[0], depths[3], depths[4], depths[7]], [0.0, 0.25, 0.75, 1.0]);
}

#[test]
fn clipping_and_clamping_in_fragments_go_together() {
    let program = link(&vertex("", "gl_Position.z = -9; gl_ClipDistance[0] = p.y;"), WHITE);
    let clamp = DepthClamp { range: [0.25, 1.0], near_plane: 0.0, polygon_offset: [0.0; 2], depth_bits: None };
    let draw = |rig: &mut Rig| {
        rig.set(OwnUniform::DepthClamp, &clamp.floats());
        rig.depth_test = true;
        rig.cover();
        assert_eq!(rig.depths().last(), Some(&0.25));
    };
    assert_drawn_both_ways(&program, &state(|state| state.emulation.depth_clamp = true), draw, Some([0, 4, 7, 7]));
}

#[test]
fn the_clipper_is_added_only_where_it_is_needed_and_possible() {
    let program = link(&vertex("", "gl_ClipDistance[0] = p.x;"), COUNTING);
    let with = |lacking| translated(&program, lacking, drawing(Primitives::Triangles));
    assert_eq!(with(&[]), translated(&program, &[], GlState::default()));
    let without_geometry = with(&["shaderClipDistance", "geometryShader"]);
    assert_eq!((without_geometry.stages.len(), without_geometry.shortfall), (2, Some(Shortfall::EarlyTests)));
}

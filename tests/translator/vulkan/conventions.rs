//! Where Vulkan differs from GL, a translated program still sees and draws what GL would.

use glslate::vulkan::ash::vk::PrimitiveTopology as Topology;
use glslate::{CaptureMode, TranslateOptions};
use test_support::vulkan::gl::{Call, device_of, open_gpu};

use crate::passes::record;
use crate::proof::Proof;

fn fragment(declarations: &str, colour: &str, commands: &str) -> Proof {
    Proof::new(&format!(
        "[vertex shader passthrough]
        [fragment shader]
        {declarations} out vec4 c; void main() {{ c = {colour}; }}
        [test]
        {commands}"
    ))
}

#[test]
fn clip_z_runs_from_minus_w_to_w() {
    let text = "[vertex shader]
        in vec4 piglit_vertex;
        void main() { gl_Position = 2 * vec4(piglit_vertex.xy, 2 * piglit_vertex.x, 1); }
        [fragment shader]
        out vec4 c; void main() { c = vec4(gl_FragCoord.zw, 0, 1); }
        [test]
        enable GL_DEPTH_TEST
        draw rect -1 -1 2 2
        probe rgba 1 0 0 0 0 0
        probe rgba 2 0 0.125 0.5 0 1
        probe rgba 5 0 0.875 0.5 0 1
        probe rgba 6 0 0 0 0 0
        probe depth 2 0 0.125";
    Proof::new(text).check();
}

#[test]
fn the_window_origin_is_at_the_bottom_left_and_y_derivatives_point_up() {
    let commands = "draw rect -1 -1 2 1\nprobe rgba 1 2 0.1875 0.3125 0.5 0.25\nprobe rgba 1 6 0 0 0 0";
    fragment("", "vec4(gl_FragCoord.xy / 8, dFdy(gl_FragCoord.y) / 2, dFdx(gl_FragCoord.x) / 4)", commands).check();
}

#[test]
fn a_shader_may_ask_for_another_origin_and_whole_pixel_centres() {
    let declaration = "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;";
    fragment(declaration, "vec4(gl_FragCoord.xy / 8, 0, 1)", "draw rect -1 -1 2 2\nprobe rgba 1 2 0.125 0.625 0 1")
        .check();
}

#[test]
fn counter_clockwise_is_the_front() {
    let commands = "draw rect -1 -1 1 2\ndraw rect 1 -1 -1 2\nprobe rgba 0 0 1 0 0 1\nprobe rgba 7 0 0 0 0 1";
    fragment("", "vec4(gl_FrontFacing, 0, 0, 1)", commands).check();
}

#[test]
fn tessellated_triangles_wind_as_the_shader_says() {
    for (winding, front) in [("ccw", 1), ("cw", 0)] {
        let text = format!(
            "[vertex shader passthrough]
            [tessellation control shader]
            layout(vertices = 1) out;
            void main() {{ gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner = float[](2, 2); }}
            [tessellation evaluation shader]
            layout(quads, {winding}) in; void main() {{ gl_Position = vec4(gl_TessCoord.xy * 2 - 1, 0, 1); }}
            [fragment shader]
            out vec4 c; void main() {{ c = vec4(gl_FrontFacing, 0, 0, 1); }}
            [test]
            draw rect patch -1 -1 2 2
            probe all rgba {front} 0 0 1"
        );
        Proof::new(&text).check();
    }
}

#[test]
fn a_point_has_its_size_and_its_coordinates_start_at_the_top() {
    let text = |size: &str, probes: &str| {
        format!(
            "[vertex shader]
            void main() {{ gl_Position = vec4(0.125, 0.125, 0, 1); {size} }}
            [fragment shader]
            out vec4 c; void main() {{ c = vec4(gl_PointCoord, 0, 1); }}
            [test]
            draw arrays GL_POINTS 0 1
            {probes}"
        )
    };
    Proof::new(&text(
        "gl_PointSize = 5;",
        "probe rgba 2 6 0.1 0.1 0 1\nprobe rgba 5 2 0.7 0.9 0 1\nprobe rgba 1 4 0 0 0 0",
    ))
    .check();
    Proof::new(&text("", "probe rgba 4 4 0.5 0.5 0 1\nprobe rgba 3 4 0 0 0 0")).check();
}

#[test]
fn the_vertex_id_counts_from_the_first_vertex_and_the_instance_id_from_zero() {
    let text = "[vertex shader]
        out ivec3 ids; void main() { ids = ivec3(gl_VertexID, gl_InstanceID, gl_BaseInstance); gl_Position = vec4(0); }";
    let call = Call { first_instance: 7, instances: 2, ..Call::arrays(Topology::POINT_LIST, 3, 1) };
    let words =
        Proof::capturing(text, &["ids"], CaptureMode::Interleaved).run(|_| {}, |script| record(script, &call, 2));
    assert_eq!(words, [[3, 0, 7, 3, 1, 7]]);
}

#[test]
fn a_captured_position_is_gls_own() {
    let text = "[vertex shader]\nvoid main() { gl_Position = vec4(1, 2, -3, 4); }";
    let proof = Proof::capturing(text, &["gl_Position"], CaptureMode::Interleaved);
    let words = proof.run(|_| {}, |script| record(script, &Call::arrays(Topology::POINT_LIST, 0, 1), 1));
    assert_eq!(words, [[1.0, 2.0, -3.0, 4.0].map(f32::to_bits)]);
}

#[test]
fn the_position_is_invariant() {
    let spirv = fragment("", "vec4(1)", "").program.to_spirv(&TranslateOptions::default()).unwrap();
    let text =
        test_support::tools::run("spirv-dis", &["-o", "out"], "in.spv", bytemuck::cast_slice(&spirv.stages[0].1))
            .unwrap();
    assert!(String::from_utf8(text).unwrap().contains("OpDecorate %gl_Position Invariant"));
}

#[test]
fn varyings_are_refused_just_past_the_devices_limit() {
    let gpu = open_gpu();
    // SAFETY: the handles are `gpu`'s own.
    let limits = unsafe { gpu.instance.get_physical_device_properties(gpu.physical) }.limits;
    // The position and the point size take five components.
    let limit = limits.max_fragment_input_components.min(limits.max_vertex_output_components - 5) / 4;
    let translate = |floats: u32| {
        let proof = Proof::new(&format!(
            "[vertex shader]\nout float v[{floats}]; uniform int i; void main() {{ v[i] = 1.0; }}
            [fragment shader]\nin float v[{floats}]; uniform int i; out float c; void main() {{ c = v[i]; }}",
        ));
        proof.program.to_spirv(&TranslateOptions::default().device(device_of(&gpu)))
    };
    assert!(translate(4 * limit).is_ok());
    let refusal = translate(4 * limit + 1).unwrap_err().to_string();
    assert!(refusal.ends_with(&format!("take {} locations, and the device has {limit}", limit + 1)), "{refusal}");
}

/// Mesa 22.3 crashes on the plain instructions.
#[test]
fn transposes_of_different_shapes_multiply() {
    let matrices = "uniform mat2x3 a = mat2x3(1, 2, 3, 4, 5, 6); uniform mat3 b = mat3(1, 0, 2, 0, 3, 0, 4, 0, 0);";
    let product = "vec4((transpose(a) * transpose(b))[0], (transpose(a) * transpose(b))[2]) / 32.0";
    fragment(matrices, product, "draw rect -1 -1 2 2\nprobe all rgba 0.40625 0.875 0.0625 0.25").check();
}

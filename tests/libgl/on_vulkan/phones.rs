//! What phones' Vulkan lacks and their GLES has. `tests/libgl/phones` covers the rest.

use glow as gl;
use test_support::phone::Phone;
use test_support::setup::Host;

use crate::harness::*;

const ADRENO: Host = Host::Phone(Phone::Adreno610);
const MALI: Host = Host::Phone(Phone::MaliG52);

/// Red, green and blue by turns.
const SHOW_NUMBER: &str =
    "flat in int number; out vec4 colour; void main() { colour = vec4(equal(ivec3(number % 3), ivec3(0, 1, 2)), 1); }";

/// A strip whose first triangle covers the bottom left, and whose second the top right.
const CORNER: &str = "vec4(i % 2 * 2 - 1, i / 2 * 2 - 1, 0, 1)";

fn corners() -> [[u8; 4]; 2] {
    [pixel([0, 0]), pixel([SIDE - 1; 2])]
}

#[test]
fn the_last_vertex_of_a_strip_provokes() {
    with_context(ADRENO, || {
        let vertex =
            format!("flat out int number; void main() {{ int i = gl_VertexID; gl_Position = {CORNER}; number = i; }}");
        use_program(&[(gl::VERTEX_SHADER, &vertex), (gl::FRAGMENT_SHADER, SHOW_NUMBER)]);
        call!(glEnable(gl::CULL_FACE));
        call!(glDrawArrays(gl::TRIANGLE_STRIP, 0, 4));
        assert_eq!(corners(), [BLUE, RED]);
    });
}

#[test]
fn the_last_vertex_of_a_geometry_shaders_strip_provokes() {
    with_context(ADRENO, || {
        // The first strip is too short to draw, and the last is ended only by the return.
        let geometry = format!(
            "layout(points) in; layout(triangle_strip, max_vertices = 5) out; flat out int number;
            void main() {{
                gl_Position = vec4(0); number = 1; EmitVertex(); EndPrimitive();
                for (int i = 0; i < 4; i++) {{ gl_Position = {CORNER}; number = i; EmitVertex(); }}
            }}"
        );
        let vertex = "void main() {}";
        use_program(&[
            (gl::VERTEX_SHADER, vertex),
            (gl::GEOMETRY_SHADER, &geometry),
            (gl::FRAGMENT_SHADER, SHOW_NUMBER),
        ]);
        call!(glEnable(gl::CULL_FACE));
        call!(glDrawArrays(gl::POINTS, 0, 1));
        assert_eq!(corners(), [BLUE, RED]);
    });
}

#[test]
fn a_wide_line_faces_front_and_is_never_culled() {
    with_context(MALI, || {
        let vertex = "uniform vec2 end; void main() { gl_Position = vec4(end * float(gl_VertexID * 2 - 1), 0, 1); }";
        let fragment = "out vec4 colour; void main() { colour = vec4(!gl_FrontFacing, gl_FrontFacing, 0, 1); }";
        use_program(&[(gl::VERTEX_SHADER, vertex), (gl::FRAGMENT_SHADER, fragment)]);
        call!(glEnable(gl::CULL_FACE));
        call!(glCullFace(gl::FRONT_AND_BACK));
        call!(glLineWidth(4f32));
        for end @ [x, y] in [[1f32, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
            call!(glClear(gl::COLOR_BUFFER_BIT));
            call!(glUniform2f(0, x, y));
            call!(glDrawArrays(gl::LINES, 0, 2));
            let across = [1, 2, 5, 6].map(|at| pixel(if x == 0.0 { [at, 3] } else { [3, at] }));
            assert_eq!(across, [[0; 4], GREEN, GREEN, [0; 4]], "{end:?}");
        }
    });
}

#[test]
fn an_indexed_instanced_strip_is_captured_in_order_until_the_buffer_is_full() {
    with_context(ADRENO, || {
        let program =
            link(&[(gl::VERTEX_SHADER, "out int number; void main() { number = gl_VertexID + 100 * gl_InstanceID; }")]);
        call!(glTransformFeedbackVaryings(program, 1, &c"number".as_ptr(), gl::INTERLEAVED_ATTRIBS));
        call!(glLinkProgram(program));
        call!(glUseProgram(program));
        buffer(gl::ELEMENT_ARRAY_BUFFER, &[4u8, 5, 6, 0]);
        call!(glBindBufferBase(gl::TRANSFORM_FEEDBACK_BUFFER, 0, buffer(gl::TRANSFORM_FEEDBACK_BUFFER, &[-1; 11])));
        call!(glEnable(gl::RASTERIZER_DISCARD));
        call!(glBeginTransformFeedback(gl::TRIANGLES));
        call!(glDrawElementsInstancedBaseVertex(gl::TRIANGLE_STRIP, 4, gl::UNSIGNED_BYTE, NULL, 2, 10));
        call!(glEndTransformFeedback());
        let mut captured = [0; 11];
        call!(glGetBufferSubData(gl::TRANSFORM_FEEDBACK_BUFFER, 0isize, 44isize, captured.as_mut_ptr()));
        assert_eq!(captured, [14, 15, 16, 16, 15, 10, 114, 115, 116, -1, -1]);
    });
}

/// Draws with a geometry shader that emits `number`, and gives what is captured, and the primitives generated and written.
fn capture_emitted(geometry: &str, mode: u32, room: usize, [points, instances]: [i32; 2]) -> (Vec<i32>, [u32; 2]) {
    let vertex = "out int source; void main() { source = 10 * gl_VertexID + 100 * gl_InstanceID; }";
    let geometry = format!("in int source[]; flat out int number; {geometry}");
    let program = link(&[(gl::VERTEX_SHADER, vertex), (gl::GEOMETRY_SHADER, &geometry)]);
    call!(glTransformFeedbackVaryings(program, 1, &c"number".as_ptr(), gl::INTERLEAVED_ATTRIBS));
    call!(glLinkProgram(program));
    assert_eq!(refusal(program), None);
    call!(glUseProgram(program));
    let mut captured = vec![-1; room];
    call!(glBindBufferBase(gl::TRANSFORM_FEEDBACK_BUFFER, 0, buffer(gl::TRANSFORM_FEEDBACK_BUFFER, &captured)));
    let queries = [gl::PRIMITIVES_GENERATED, gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN].map(|target| {
        let query = generate!(glGenQueries);
        call!(glBeginQuery(target, query));
        (target, query)
    });
    call!(glEnable(gl::RASTERIZER_DISCARD));
    call!(glBeginTransformFeedback(mode));
    call!(glDrawArraysInstanced(gl::POINTS, 0, points, instances));
    call!(glEndTransformFeedback());
    let counts = queries.map(|(target, query)| {
        let mut count = 0u32;
        call!(glEndQuery(target));
        call!(glGetQueryObjectuiv(query, gl::QUERY_RESULT, &raw mut count));
        count
    });
    call!(glGetBufferSubData(gl::TRANSFORM_FEEDBACK_BUFFER, 0isize, 4 * room, captured.as_mut_ptr()));
    (captured, counts)
}

#[test]
fn a_geometry_shaders_strips_are_captured_in_order_until_the_buffer_is_full() {
    with_context(ADRENO, || {
        // The first strip is too short to count, and the second point makes one triangle more than the first.
        let geometry = "layout(points) in; layout(triangle_strip, max_vertices = 6) out;
            void main() {
                number = 9; EmitVertex(); EmitVertex(); EndPrimitive();
                for (int i = 0; i < 3 + gl_PrimitiveIDIn; i++) { number = source[0] + i; EmitVertex(); }
            }";
        let (captured, counts) = capture_emitted(geometry, gl::TRIANGLES, 14, [2, 2]);
        assert_eq!(captured, [0, 1, 2, 10, 11, 12, 12, 11, 13, 100, 101, 102, -1, -1]);
        assert_eq!(counts, [6, 4]);
    });
}

#[test]
fn a_geometry_shader_that_could_emit_much_is_captured_in_parts() {
    with_context(ADRENO, || {
        let geometry = "layout(points, invocations = 2) in; layout(points, max_vertices = 200) out;
            void main() { number = source[0] + gl_InvocationID; EmitVertex(); }";
        let (captured, counts) = capture_emitted(geometry, gl::POINTS, 12_000, [6000, 1]);
        assert!(captured.into_iter().eq((0..6000).flat_map(|point| [10 * point, 10 * point + 1])));
        assert_eq!(counts, [12_000; 2]);
    });
}

fn draw_instances_of_scaled_bytes() {
    let vertex = format!(
        "layout(location = 0) in vec4 paint; out vec4 tint; void main() {{ {COVER} tint = paint / vec4(2, 2, 2, 1); }}"
    );
    let fragment = "in vec4 tint; out vec4 colour; void main() { colour = tint; }";
    use_program(&[(gl::VERTEX_SHADER, &vertex), (gl::FRAGMENT_SHADER, fragment)]);
    buffer(gl::ARRAY_BUFFER, &[[2u8, 0, 0], [0, 2, 0], [0, 0, 2]]);
    call!(glVertexAttribPointer(0, 3, gl::UNSIGNED_BYTE, 0u8, 0, NULL));
    call!(glEnableVertexAttribArray(0));
    call!(glVertexAttribDivisor(0, 2));
    // The last instance is on top.
    for (instances, base, expected) in [(2, 0, RED), (3, 0, GREEN), (2, 1, GREEN), (4, 1, BLUE)] {
        call!(glDrawArraysInstancedBaseInstance(gl::TRIANGLES, 0, 3, instances, base));
        assert_eq!(pixel([0, 0]), expected, "{instances} from {base}");
    }
}

#[test]
fn an_adreno_converts_scaled_attributes() {
    with_context(ADRENO, draw_instances_of_scaled_bytes);
}

#[test]
fn a_mali_repeats_an_instanced_attribute() {
    with_context(MALI, draw_instances_of_scaled_bytes);
}

#[test]
fn a_link_fails_if_a_geometry_shader_after_the_tessellator_draws_what_depends_on_its_stores() {
    with_context(MALI, || {
        let data = "buffer Data { uint count; float other; }; layout(r32f) uniform image2D map;";
        let helpers = "float load() { return imageLoad(map, ivec2(0)).x; } void take(out uint old) { old = count++; }";
        let bodies = [
            ("gl_Position = vec4(atomicAdd(count, 1u));", false),
            ("if (atomicAdd(count, 1u) > 3u) return; gl_Position = vec4(1);", false),
            ("for (int i = 0; i < 9; i++) { gl_Position.x++; if (atomicAdd(count, 1u) > 3u) break; }", false),
            ("uint old; take(old); gl_Position = vec4(old);", false),
            ("gl_Position = vec4(load()); imageStore(map, ivec2(0), vec4(1));", false),
            ("for (int i = 0; i < 2; i++) { other = 1.0 + i; gl_Position[i] = other; }", false),
            ("imageStore(map, ivec2(0), vec4(1)); gl_Position = vec4(load());", true),
            ("gl_Position = vec4(other); uint old; take(old); if (old > 3u) return; count = old;", true),
        ];
        for (body, links) in bodies {
            let source = format!("{data} {helpers} void main() {{ {body} }}");
            assert_eq!(refusal(link(&[(gl::VERTEX_SHADER, &source)])), None, "{body}");
            let geometry = format!("layout(lines) in; layout(points, max_vertices = 1) out; {source}");
            let log = refusal(link(&[
                (gl::VERTEX_SHADER, "void main() {}"),
                (gl::TESS_EVALUATION_SHADER, "layout(isolines) in; void main() {}"),
                (gl::GEOMETRY_SHADER, &geometry),
            ]));
            assert_eq!(
                log.as_ref().map(|log| log.contains("of line 2, and `gl_Position` cannot depend on")),
                (!links).then_some(true),
                "{body}: {log:?}"
            );
        }
    });
}

#[test]
fn a_link_names_the_limit_that_it_passes() {
    with_context(MALI, || {
        let reading = "readonly buffer Data { vec4 data; }; void main() { gl_Position = data; }";
        assert_eq!(refusal(link(&[(gl::VERTEX_SHADER, reading)])), None);
        let images = "layout(r32f) uniform image2D maps[22]; uniform int i; void main() { imageStore(maps[i], ivec2(0), vec4(1)); }";
        let refused = [
            (
                gl::COMPUTE_SHADER,
                "layout(local_size_x = 1) in; shared vec4 all[4097]; void main() { all[gl_WorkGroupID.x]++; }",
                "65552 bytes of shared",
            ),
            (gl::FRAGMENT_SHADER, images, "22 images, and the device has"),
        ];
        for (stage, source, reason) in refused {
            let log = refusal(link(&[(stage, source)])).unwrap_or_default();
            assert!(log.contains(reason), "{source}: {log}");
        }
    });
}

#[test]
fn the_elements_of_an_array_of_images_each_have_their_own_format() {
    with_context(ADRENO, || {
        let store = "layout(local_size_x = 1) in; layout(binding = 0) writeonly uniform image2D maps[2];
            void main() { imageStore(maps[gl_WorkGroupID.x], ivec2(0), vec4(0, 1, 0, 1)); }";
        use_program(&[(gl::COMPUTE_SHADER, store)]);
        let textures = [(0, gl::RGBA8), (1, gl::RGBA32F)].map(|(unit, format)| {
            let texture = generate!(glGenTextures);
            call!(glBindTexture(gl::TEXTURE_2D, texture));
            call!(glTexStorage2D(gl::TEXTURE_2D, 1, format, 1, 1));
            call!(glBindImageTexture(unit, texture, 0, 0u8, 0, gl::WRITE_ONLY, format));
            texture
        });
        call!(glDispatchCompute(2, 1, 1));
        call!(glMemoryBarrier(gl::TEXTURE_UPDATE_BARRIER_BIT));
        for texture in textures {
            let mut texel = [0u8; 4];
            call!(glGetTextureImage(texture, 0, gl::RGBA, gl::UNSIGNED_BYTE, 4, texel.as_mut_ptr()));
            assert_eq!(texel, GREEN);
        }
    });
}

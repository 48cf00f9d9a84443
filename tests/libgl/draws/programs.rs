//! Program objects and their uniforms.

use glow::HasContext;
use test_support::process::{own_tests, pass};

use crate::harness::*;

/// One triangle covers the screen.
const COVER: &str = "#version 330
    void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0, 1); }";
const TINTED: &str = "#version 330
    uniform vec4 tint = vec4(1, 0, 0, 1); out vec4 colour; void main() { colour = tint; }";

/// The colour that the current program draws.
unsafe fn colour(gl: &Gl) -> [u8; 4] {
    // SAFETY: the context is current.
    unsafe {
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.take_pixels()[0]
    }
}

gl_tests! {
    fn a_relink_restores_initializers_and_a_failed_one_keeps_the_executable(gl) {
        let program = gl.program(COVER, TINTED);
        assert_eq!(colour(gl), RED);
        let tint = gl.get_uniform_location(program, "tint");
        gl.uniform_4_f32(tint.as_ref(), 0.0, 1.0, 0.0, 1.0);
        assert_eq!(colour(gl), GREEN);
        gl.link_program(program);
        assert_eq!(colour(gl), RED);

        gl.attach_shader(program, gl.create_shader(glow::FRAGMENT_SHADER).unwrap());
        gl.link_program(program);
        assert!(!gl.get_program_link_status(program));
        assert!(gl.get_program_info_log(program).contains("not compiled"));
        gl.uniform_4_f32(tint.as_ref(), 0.0, 0.0, 1.0, 1.0);
        assert_eq!(colour(gl), BLUE);
    }

    fn a_deleted_program_lasts_while_it_is_in_use(gl) {
        let program = gl.program(COVER, TINTED);
        gl.delete_program(program);
        assert_eq!(gl.get_program_parameter_i32(program, glow::DELETE_STATUS), 1);
        assert_eq!(colour(gl), RED);
        gl.use_program(None);
        assert!(!gl.is_program(program));
    }

    fn a_program_linked_on_another_thread_draws_here(gl) {
        let program = gl.on_another_thread(|other| {
            let program = other.program(COVER, TINTED);
            other.uniform_4_f32(other.get_uniform_location(program, "tint").as_ref(), 0.0, 1.0, 0.0, 1.0);
            other.finish();
            program
        });
        gl.use_program(Some(program));
        assert_eq!(colour(gl), GREEN);
    }

    fn queries_give_the_applications_names(gl) {
        let program = gl.program(COVER, "#version 120
            struct Lamp { vec3 sample; bool on[2]; };
            uniform Lamp buffer[2];
            void main() { gl_FragColor = vec4(buffer[1].sample, buffer[1].on[1]); }");
        let uniforms = (0..gl.get_active_uniforms(program)).map(|index| gl.get_active_uniform(program, index).unwrap());
        let on = uniforms.into_iter().find(|uniform| uniform.name == "buffer[1].on[0]").unwrap();
        assert_eq!((on.size, on.utype), (2, glow::BOOL));

        gl.uniform_3_f32(gl.get_uniform_location(program, "buffer[1].sample").as_ref(), 0.0, 0.0, 1.0);
        let on = gl.get_uniform_location(program, "buffer[1].on[1]").unwrap();
        gl.uniform_1_f32(Some(&on), 0.25);
        let mut stored = [0];
        gl.get_uniform_i32(program, &on, &mut stored);
        assert_eq!((colour(gl), stored), (BLUE, [1]));
    }

    fn a_uniform_of_the_wrong_type_is_an_error_and_changes_nothing(gl) {
        let tint = gl.get_uniform_location(gl.program(COVER, TINTED), "tint");
        gl.uniform_4_i32(tint.as_ref(), 0, 1, 0, 1);
        assert_eq!(gl.get_error(), glow::INVALID_OPERATION);
        assert_eq!(colour(gl), RED);
    }

    fn an_inactive_uniform_keeps_its_explicit_location(gl) {
        gl.program(COVER, "#version 430
            layout(location = 7) uniform float unused; out vec4 colour; void main() { colour = vec4(0, 1, 0, 1); }");
        gl.uniform_1_f32(Some(&glow::NativeUniformLocation(7)), 1.0);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
        gl.uniform_1_f32(Some(&glow::NativeUniformLocation(8)), 1.0);
        assert_eq!(gl.get_error(), glow::INVALID_OPERATION);
    }

    fn a_transposed_matrix_is_given_row_by_row(gl) {
        let program = gl.program(COVER, "#version 330
            uniform mat2x4 columns; out vec4 colour; void main() { colour = columns[1]; }");
        let rows = [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0];
        gl.uniform_matrix_2x4_f32_slice(gl.get_uniform_location(program, "columns").as_ref(), true, &rows);
        assert_eq!(colour(gl), GREEN);
    }

    fn every_variant_sees_the_latest_uniforms(gl) {
        let program = gl.program(&COVER.replace("vec4(4", "vec4(0, 0, 0, 1) + 0 * vec4(4"), TINTED);
        let tint = gl.get_uniform_location(program, "tint");
        call!(glPointSize(8.0f32));
        gl.draw_arrays(glow::POINTS, 0, 1);
        assert_eq!(gl.take_pixels(), [RED; WIDTH]);
        gl.uniform_4_f32(tint.as_ref(), 0.0, 1.0, 0.0, 1.0);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        call!(glPointSize(2.0f32));
        gl.draw_arrays(glow::POINTS, 0, 1);
        assert_eq!(gl.take_pixels(), [CLEAR, GREEN, GREEN, CLEAR]);
    }

    fn point_coordinates_start_at_either_corner(gl) {
        gl.program("#version 330
            void main() { gl_Position = vec4(0, 2 / 3.0, 0, 1); gl_PointSize = 4; }", "#version 330
            out vec4 colour; void main() { colour = vec4(gl_PointCoord.y < 0.5, gl_PointCoord.y > 0.5, 0, 1); }");
        gl.enable(glow::PROGRAM_POINT_SIZE);
        gl.draw_arrays(glow::POINTS, 0, 1);
        assert_eq!(gl.take_pixels()[1], GREEN);
        call!(glPointParameteri(glow::POINT_SPRITE_COORD_ORIGIN, glow::LOWER_LEFT));
        gl.draw_arrays(glow::POINTS, 0, 1);
        assert_eq!(gl.take_pixels()[1], RED);
    }

    fn a_second_output_feeds_the_blend(gl) {
        gl.program(COVER, "#version 330
            layout(location = 0) out vec4 colour; layout(location = 0, index = 1) out vec4 weight;
            void main() { colour = vec4(1); weight = vec4(0, 1, 0, 1); }");
        gl.enable(glow::BLEND);
        gl.blend_func(glow::SRC1_COLOR, glow::ZERO);
        assert_eq!(colour(gl), GREEN);
    }

    fn storage_blocks_follow_their_bindings(gl) {
        let program = gl.program(COVER, "#version 430
            layout(binding = 3) buffer Paint { vec4 paint; }; out vec4 colour; void main() { colour = paint; }");
        for (binding, paint) in [(3, [1f32, 0.0, 0.0, 1.0]), (5, [0.0, 1.0, 0.0, 1.0])] {
            let buffer = gl.buffer(glow::SHADER_STORAGE_BUFFER, &paint);
            gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, binding, Some(buffer));
        }
        assert_eq!(colour(gl), RED);
        gl.shader_storage_block_binding(program, 0, 5);
        assert_eq!(colour(gl), GREEN);
    }

    fn what_the_host_refuses_fails_the_link_with_its_reason(gl) {
        // Drivers may drop a struct's members, so only the host can tell that these are too many.
        let count = gl.get_parameter_i32(glow::MAX_FRAGMENT_UNIFORM_VECTORS) + 1;
        let fragment = format!("#version 400
            struct Paint {{ vec4 colour; float gain; }};
            uniform Paint paints[{count}]; uniform int which; out vec4 colour;
            void main() {{ colour = paints[which].colour * paints[which].gain; }}");
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, COVER), (glow::FRAGMENT_SHADER, &fragment)]);
        gl.link_program(program);
        let log = gl.get_program_info_log(program);
        assert!(!gl.get_program_link_status(program));
        assert!(log.contains("the OpenGL ES driver refused") && log.contains("uniform"), "{log}");
    }

    fn a_limit_of_the_hosts_fails_the_link_with_its_name(gl) {
        let vectors = gl.get_parameter_i32(glow::MAX_FRAGMENT_UNIFORM_VECTORS) + 1;
        let fragment = format!("#version 400
            uniform vec4 colours[{vectors}]; uniform int which; out vec4 colour;
            void main() {{ colour = colours[which]; }}");
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, COVER), (glow::FRAGMENT_SHADER, &fragment)]);
        gl.link_program(program);
        let log = gl.get_program_info_log(program);
        assert!(!gl.get_program_link_status(program));
        assert!(log.contains("`colours` goes past GL_MAX_FRAGMENT_UNIFORM_COMPONENTS"), "{log}");
    }

    fn a_second_source_allows_one_draw_buffer(gl) {
        let fragment = "#version 330
            layout(location = 0, index = 1) out vec4 weight; layout(location = 1) out vec4 colour;
            void main() { colour = weight = vec4(1); }";
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, COVER), (glow::FRAGMENT_SHADER, fragment)]);
        gl.link_program(program);
        assert!(!gl.get_program_link_status(program));
        assert!(gl.get_program_info_log(program).contains("only draw buffer 0"));
    }

    fn lighting_does_not_touch_a_program_that_has_a_vertex_shader(gl) {
        const LIGHTING: u32 = 0x0B50;
        gl.enable(LIGHTING);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
        gl.program(COVER, TINTED);
        assert_eq!(colour(gl), RED);
    }
}

#[test]
fn rerun_with_a_dump_that_the_command_reads() {
    let folder = tempfile::tempdir().unwrap();
    pass(own_tests(&["a_deleted_program_lasts"]).env("GLSLATE_DUMP_DIR", folder.path()));
    let names = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut suffixes: Vec<_> = names.map(|name| name.split_once('.').unwrap().1.to_owned()).collect();
    suffixes.sort();
    assert_eq!(suffixes, ["0.frag.essl", "0.frag.spv", "0.vert.essl", "0.vert.spv", "frag", "log", "vert"]);

    let check = std::process::Command::new(env!("CARGO_BIN_EXE_glslate")).arg("check").arg(folder.path()).output();
    assert!(check.unwrap().status.success());
}

//! Arrays of viewports, draws that read their own target, and draws whose count is in a buffer.

use glow::HasContext;

use crate::harness::*;

/// Each invocation covers the viewport of its number.
const TO_TWO_VIEWPORTS: &str = "#version 410
    layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out;
    void main() {
        for (int corner = 0; corner < 3; corner++) {
            gl_Position = gl_in[corner].gl_Position; gl_ViewportIndex = gl_InvocationID; EmitVertex();
        }
    }";

gl_tests! {
    fn each_viewport_has_its_place_its_scissor_and_its_depths(gl) {
        let fragment = "#version 430
            out vec4 colour; void main() { colour = vec4(gl_ViewportIndex, gl_FragCoord.z, 0, 1); }";
        let stages = [glow::VERTEX_SHADER, glow::GEOMETRY_SHADER, glow::FRAGMENT_SHADER];
        gl.link_and_use(gl.unlinked(&Vec::from_iter(stages.into_iter().zip([COVER, TO_TWO_VIEWPORTS, fragment]))));
        call!(glViewportArrayv(0, 2, [[0f32, 0.0, 1.0, 1.0], [2.0, 0.0, 2.0, 1.0]].as_ptr()));
        call!(glDepthRangeArrayv(0, 2, [[0f64, 0.4], [0.6, 1.0]].as_ptr()));
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        let (first, second) = ([0, 51, 0, 255], [255, 204, 0, 255]);
        assert_eq!(gl.take_pixels(), [first, CLEAR, second, second]);
        call!(glScissorIndexed(1, 3, 0, 1, 1));
        call!(glEnablei(glow::SCISSOR_TEST, 1));
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        assert_eq!(gl.take_pixels(), [first, CLEAR, CLEAR, second]);
    }

    fn after_a_texture_barrier_a_draw_reads_what_the_last_one_wrote(gl) {
        let texture = gl.create_texture().ok();
        gl.bind_texture(glow::TEXTURE_2D, texture);
        gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::RGBA8, WIDTH as i32, 1);
        gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, texture, 0);
        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.program(COVER, "#version 330
            uniform sampler2D target; out vec4 colour;
            void main() { colour = 2.0 * texelFetch(target, ivec2(gl_FragCoord), 0) + 1.0 / 255.0; }");
        for _ in 0..4 {
            call!(glTextureBarrier());
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
        assert_eq!(gl.take_pixels(), [[15; 4]; WIDTH]);
    }

    fn a_count_in_a_buffer_limits_the_commands_and_is_limited(gl) {
        gl.program(
            "#version 460\nvoid main() { gl_Position = vec4(gl_DrawID * 0.5 - 0.75, 0, 0, 1); }",
            "#version 330\nout vec4 colour; void main() { colour = vec4(1, 0, 0, 1); }",
        );
        gl.buffer(glow::DRAW_INDIRECT_BUFFER, &[[1u32, 1, 0, 0]; WIDTH]);
        gl.buffer(glow::PARAMETER_BUFFER, &[0u32, 2, 100]);
        for (place, drawn) in [0, 2, 3].into_iter().enumerate() {
            call!(glMultiDrawArraysIndirectCount(glow::POINTS, 0usize, 4 * place, 3, 0));
            assert_eq!(gl.take_pixels(), std::array::from_fn(|column| if column < drawn { RED } else { CLEAR }));
        }
    }

    fn a_query_writes_its_result_to_a_buffer(gl) {
        gl.program(COVER, "#version 330\nout vec4 colour; void main() { colour = vec4(1); }");
        let query = gl.create_query().unwrap();
        gl.begin_query(glow::SAMPLES_PASSED, query);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.end_query(glow::SAMPLES_PASSED);
        gl.buffer(glow::QUERY_BUFFER, &[7u32; 3]);
        call!(glGetQueryObjectuiv(query.0.get(), glow::QUERY_RESULT, 4usize));
        let mut words = [0u32; 3];
        gl.get_buffer_sub_data(glow::QUERY_BUFFER, 0, bytemuck::cast_slice_mut(&mut words));
        assert_eq!(words, [7, WIDTH as u32, 7]);
    }
}

//! Vertex arrays and draws.

use std::ffi::c_void;

use glow::HasContext;
use test_support::process::rerun;
use test_support::setup::Host;

use crate::harness::*;

const PASS_COLOUR: &str = "#version 330
    flat in vec4 paint; out vec4 colour; void main() { colour = paint; }";

/// A program that puts each vertex at the centre of a pixel, in a colour. `colour` is attribute 1.
unsafe fn plot(gl: &Gl, pixel: &str, colour: &str) -> glow::Program {
    let vertex = format!(
        "#version 460
        layout(location = 1) in vec4 colour; flat out vec4 paint;
        void main() {{ gl_Position = vec4(({pixel}) / 2.0 - 0.75, 0, 0, 1); paint = {colour}; }}"
    );
    // SAFETY: the context is current.
    unsafe { gl.program(&vertex, PASS_COLOUR) }
}

/// Makes attribute 1 red, green, blue and red.
unsafe fn colour_array(gl: &Gl, size: i32) -> glow::Buffer {
    // SAFETY: the context is current.
    unsafe {
        let buffer = gl.buffer(glow::ARRAY_BUFFER, &[RED, GREEN, BLUE, RED]);
        gl.vertex_attrib_pointer_f32(1, size, glow::UNSIGNED_BYTE, true, 0, 0);
        gl.enable_vertex_attrib_array(1);
        buffer
    }
}

gl_tests! {
    fn client_arrays_and_indices_are_read_at_the_draw(gl) {
        plot(gl, "gl_VertexID", "colour");
        let mut colours = [[0f64, 0.0, 1.0]; 4];
        let at = colours.as_mut_ptr();
        call!(glVertexAttribPointer(1u32, 3, glow::DOUBLE, 0u8, 0, at));
        gl.enable_vertex_attrib_array(1);
        *at.add(3) = [0.0, 1.0, 0.0];
        let indices = [3u8, 1];
        call!(glDrawElements(glow::POINTS, 2, glow::UNSIGNED_BYTE, indices.as_ptr()));
        assert_eq!(gl.take_pixels(), [CLEAR, BLUE, CLEAR, GREEN]);
    }

    fn bgra_arrays_swap_red_and_blue(gl) {
        plot(gl, "gl_VertexID", "colour");
        colour_array(gl, glow::BGRA as i32);
        gl.draw_arrays(glow::POINTS, 1, 3);
        assert_eq!(gl.take_pixels(), [CLEAR, GREEN, RED, BLUE]);
    }

    fn a_fixed_function_attribute_leaves_the_generic_one_at_its_location_alone(gl) {
        gl.buffer(glow::ARRAY_BUFFER, &[RED; 4]);
        gl.vertex_attrib_pointer_f32(3, 4, glow::UNSIGNED_BYTE, true, 0, 0);
        gl.enable_vertex_attrib_array(3);
        call!(glColor3ub(0u8, 255u8, 0u8));
        plot(gl, "gl_VertexID", "gl_Color");
        gl.draw_arrays(glow::POINTS, 0, 2);
        gl.program("#version 330
            layout(location = 3) in vec4 colour; flat out vec4 paint;
            void main() { gl_Position = vec4(0.75, 0, 0, 1); paint = colour; }", PASS_COLOUR);
        gl.draw_arrays(glow::POINTS, 0, 1);
        assert_eq!(gl.take_pixels(), [GREEN, GREEN, CLEAR, RED]);
    }

    fn an_unbound_vertex_array_keeps_a_deleted_buffer(gl) {
        plot(gl, "gl_VertexID", "colour");
        let array = gl.create_vertex_array().ok();
        gl.bind_vertex_array(array);
        let buffer = colour_array(gl, 4);
        gl.bind_vertex_array(None);
        gl.delete_buffer(buffer);
        gl.bind_vertex_array(array);
        gl.draw_arrays(glow::POINTS, 0, 4);
        assert_eq!(gl.take_pixels(), [RED, GREEN, BLUE, RED]);
    }

    fn a_vertex_array_is_edited_by_name(gl) {
        plot(gl, "gl_VertexID", "colour");
        let (array, buffer) = (gl.create_named_vertex_array().unwrap(), gl.buffer(glow::ARRAY_BUFFER, &[RED, GREEN, BLUE]));
        gl.vertex_array_attrib_format_f32(array, 1, 4, glow::UNSIGNED_BYTE, true, 4);
        gl.vertex_array_attrib_binding_f32(array, 1, 6);
        gl.enable_vertex_array_attrib(array, 1);
        gl.vertex_array_vertex_buffer(array, 6, Some(buffer), 0, 4);
        gl.bind_vertex_array(Some(array));
        gl.draw_arrays(glow::POINTS, 0, 2);
        gl.bind_vertex_buffer(6, Some(buffer), 4, 0);
        gl.draw_arrays(glow::POINTS, 2, 2);
        assert_eq!(gl.take_pixels(), [GREEN, BLUE, BLUE, BLUE]);
    }

    fn any_index_can_restart(gl) {
        plot(gl, "gl_VertexID", "colour");
        colour_array(gl, 4);
        gl.buffer(glow::ELEMENT_ARRAY_BUFFER, &[0u16, 1, 2]);
        gl.enable(glow::PRIMITIVE_RESTART);
        call!(glPrimitiveRestartIndex(1u32));
        gl.draw_elements_base_vertex(glow::POINTS, 3, glow::UNSIGNED_SHORT, 0, 1);
        assert_eq!(gl.take_pixels(), [CLEAR, GREEN, CLEAR, RED]);
        gl.disable(glow::PRIMITIVE_RESTART);
        gl.draw_elements(glow::POINTS, 3, glow::UNSIGNED_SHORT, 0);
        assert_eq!(gl.take_pixels(), [RED, GREEN, BLUE, CLEAR]);
    }

    fn the_base_instance_moves_arrays_and_not_the_instance_id(gl) {
        plot(gl, "gl_InstanceID + gl_BaseInstance - 1", "colour");
        colour_array(gl, 4);
        call!(glVertexAttribDivisorARB(1u32, 1u32));
        gl.draw_arrays_instanced_base_instance(glow::POINTS, 0, 1, 2, 2);
        assert_eq!(gl.take_pixels(), [CLEAR, BLUE, RED, CLEAR]);
        gl.draw_arrays_instanced(glow::POINTS, 0, 1, 2);
        assert_eq!(gl.take_pixels(), [GREEN, CLEAR, CLEAR, CLEAR]);
    }

    fn indirect_draws_know_their_parameters(gl) {
        colour_array(gl, 4);
        gl.buffer(glow::ELEMENT_ARRAY_BUFFER, &[0u32, 1]);
        gl.buffer(glow::DRAW_INDIRECT_BUFFER, &[[1u32, 1, 0, 2, 0], [1, 1, 1, 0, 0]]);
        let draw = |pixel| {
            plot(gl, pixel, "colour");
            let (mode, ty, at) = (glow::POINTS, glow::UNSIGNED_INT, std::ptr::null::<c_void>());
            call!(glMultiDrawElementsIndirect(mode, ty, at, 2, 0));
            gl.take_pixels()
        };
        assert_eq!(draw("gl_DrawID"), [BLUE, GREEN, CLEAR, CLEAR]);
        assert_eq!(draw("gl_BaseVertex + 1"), [CLEAR, GREEN, CLEAR, BLUE]);
    }

    fn flat_values_come_from_the_provoking_vertex(gl) {
        gl.program("#version 330
            layout(location = 1) in vec4 colour; flat out vec4 paint;
            const vec2 corners[] = vec2[](vec2(-1, -1), vec2(3, -1), vec2(3, 9), vec2(-1, 9));
            void main() { gl_Position = vec4(corners[gl_VertexID] * vec2(2, 1), 0, 1); paint = colour; }", PASS_COLOUR);
        colour_array(gl, 4);
        gl.enable(glow::CULL_FACE);
        gl.draw_arrays(glow::QUADS, 0, 4);
        assert_eq!(gl.take_pixels(), [RED; WIDTH]);
        call!(glProvokingVertex(glow::FIRST_VERTEX_CONVENTION));
        gl.draw_arrays(glow::TRIANGLE_FAN, 0, 4);
        assert_eq!(gl.take_pixels()[WIDTH - 1], GREEN);
    }

    fn clip_control_moves_depth_and_origin_and_keeps_the_front_face(gl) {
        gl.program("#version 330
            flat out vec4 paint; out float height;
            void main() {
                gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0.2, 1);
                height = gl_Position.y;
            }", "#version 330
            in float height; out vec4 colour;
            void main() { colour = vec4(gl_FragCoord.z, dFdy(height) > 0, gl_FrontFacing, 1); }");
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        assert_eq!(gl.take_pixels()[0], [153, 255, 255, 255]);
        call!(glClipControl(glow::UPPER_LEFT, glow::ZERO_TO_ONE));
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        assert_eq!(gl.take_pixels()[0], [51, 0, 255, 255]);
    }

    fn transform_feedback_records_without_a_fragment_shader(gl) {
        let source = "#version 130\nout float sample; void main() { sample = gl_VertexID * 1.5; }";
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, source)]);
        gl.transform_feedback_varyings(program, &["sample"], glow::INTERLEAVED_ATTRIBS);
        gl.link_and_use(program);
        let buffer = gl.buffer(glow::TRANSFORM_FEEDBACK_BUFFER, &[0f32; 3]);
        gl.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, 0, Some(buffer));
        gl.begin_transform_feedback(glow::POINTS);
        gl.draw_arrays(glow::POINTS, 1, 3);
        gl.use_program(None);
        assert_eq!(gl.get_error(), glow::INVALID_OPERATION);
        gl.end_transform_feedback();
        let mut recorded = [0f32; 3];
        gl.get_buffer_sub_data(glow::TRANSFORM_FEEDBACK_BUFFER, 0, bytemuck::cast_slice_mut(&mut recorded));
        assert_eq!(recorded, [1.5, 3.0, 4.5]);
    }
}

#[test]
fn rerun_on_a_host_with_no_base_vertex_base_instance_or_clip_control() {
    rerun(Host::Es31, &["vertices::"]);
}

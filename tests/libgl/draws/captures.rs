//! Transform feedback: pauses, gaps, vertex streams, and drawing what was recorded.

use glow::HasContext;

use crate::harness::*;

const FEEDBACK: u32 = glow::TRANSFORM_FEEDBACK_BUFFER;
const UNTOUCHED: i32 = -1;

const NUMBERS: &str = "#version 400
    flat out int once, twice;
    void main() { once = gl_VertexID; twice = 2 * gl_VertexID; gl_Position = vec4(0, 0, 0, 1); }";

/// Uses a program that records these, with a buffer of eight words at each of the first two points.
unsafe fn record(gl: &Gl, sources: &[(u32, &str)], names: &[&str]) -> [glow::Buffer; 2] {
    // SAFETY: the context is current.
    unsafe {
        let program = gl.unlinked(sources);
        gl.transform_feedback_varyings(program, names, glow::INTERLEAVED_ATTRIBS);
        gl.link_and_use(program);
        gl.enable(glow::RASTERIZER_DISCARD);
        [0, 1].map(|index| {
            let buffer = gl.buffer(FEEDBACK, &[UNTOUCHED; 8]);
            gl.bind_buffer_base(FEEDBACK, index, Some(buffer));
            buffer
        })
    }
}

fn words(buffer: glow::Buffer) -> [i32; 8] {
    let mut words = [0; 8];
    call!(glGetNamedBufferSubData(buffer.0.get(), 0isize, size_of_val(&words), words.as_mut_ptr()));
    words
}

/// The result of a query of a stream, around one recorded draw.
unsafe fn counted(gl: &Gl, target: u32, stream: u32, points: i32) -> u32 {
    // SAFETY: the context is current.
    unsafe {
        let query = gl.create_query().unwrap();
        call!(glBeginQueryIndexed(target, stream, query.0.get()));
        gl.begin_transform_feedback(glow::POINTS);
        gl.draw_arrays(glow::POINTS, 0, points);
        gl.end_transform_feedback();
        call!(glEndQueryIndexed(target, stream));
        gl.get_query_parameter_u32(query, glow::QUERY_RESULT)
    }
}

gl_tests! {
    fn a_pause_leaves_out_draws_and_gaps_stay_as_they_were(gl) {
        let names = ["once", "gl_SkipComponents1", "gl_NextBuffer", "twice"];
        let buffers = record(gl, &[(glow::VERTEX_SHADER, NUMBERS)], &names);
        gl.begin_transform_feedback(glow::POINTS);
        gl.draw_arrays(glow::POINTS, 1, 2);
        gl.pause_transform_feedback();
        gl.draw_arrays(glow::POINTS, 10, 2);
        gl.resume_transform_feedback();
        gl.draw_arrays(glow::POINTS, 7, 1);
        gl.end_transform_feedback();
        assert_eq!(buffers.map(words), [[1, -1, 2, -1, 7, -1, -1, -1], [2, 4, 14, -1, -1, -1, -1, -1]]);
    }

    fn each_stream_has_its_buffer_and_its_count(gl) {
        let geometry = "#version 400
            layout(points) in; layout(points, max_vertices = 3) out;
            flat in int once[];
            layout(stream = 0) flat out int main_value; layout(stream = 2) flat out int side_value;
            void main() {
                main_value = once[0]; EmitStreamVertex(0);
                side_value = 10 + once[0]; EmitStreamVertex(2);
                side_value = 20 + once[0]; EmitStreamVertex(2);
            }";
        let sources = [(glow::VERTEX_SHADER, NUMBERS), (glow::GEOMETRY_SHADER, geometry)];
        let buffers = record(gl, &sources, &["main_value", "gl_NextBuffer", "side_value"]);
        assert_eq!(counted(gl, glow::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, 2, 2), 4);
        assert_eq!(buffers.map(words), [[0, 1, -1, -1, -1, -1, -1, -1], [10, 20, 11, 21, -1, -1, -1, -1]]);
    }

    fn a_full_buffer_is_an_overflow(gl) {
        record(gl, &[(glow::VERTEX_SHADER, NUMBERS)], &["once", "twice"]);
        assert_eq!([4, 5].map(|points| counted(gl, glow::TRANSFORM_FEEDBACK_OVERFLOW, 0, points)), [0, 1]);
    }

    fn a_draw_takes_its_count_from_a_recording(gl) {
        let feedback = gl.create_transform_feedback().unwrap();
        gl.bind_transform_feedback(glow::TRANSFORM_FEEDBACK, Some(feedback));
        record(gl, &[(glow::VERTEX_SHADER, NUMBERS)], &["once"]);
        assert_eq!(counted(gl, glow::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, 0, 3), 3);
        gl.disable(glow::RASTERIZER_DISCARD);
        gl.program(
            "#version 330\nvoid main() { gl_Position = vec4(gl_VertexID * 0.5 - 0.75, 0, 0, 1); }",
            "#version 330\nout vec4 colour; void main() { colour = vec4(1, 0, 0, 1); }",
        );
        call!(glDrawTransformFeedback(glow::POINTS, feedback.0.get()));
        assert_eq!(gl.take_pixels(), [RED, RED, RED, CLEAR]);
    }

    fn the_provoking_vertex_keeps_its_place(gl) {
        let [buffer, _] = record(gl, &[(glow::VERTEX_SHADER, NUMBERS)], &["once"]);
        for (convention, mode, expected) in [
            (glow::LAST_VERTEX_CONVENTION, glow::TRIANGLE_STRIP, [0, 1, 2, 2, 1, 3]),
            (glow::FIRST_VERTEX_CONVENTION, glow::TRIANGLE_STRIP, [0, 1, 2, 1, 3, 2]),
            (glow::FIRST_VERTEX_CONVENTION, glow::TRIANGLE_FAN, [1, 2, 0, 2, 3, 0]),
        ] {
            call!(glProvokingVertex(convention));
            gl.begin_transform_feedback(glow::TRIANGLES);
            gl.draw_arrays(mode, 0, 4);
            gl.end_transform_feedback();
            assert_eq!(words(buffer)[..6], expected);
        }
    }
}

//! Separable programs in pipelines.

use std::ffi::CString;

use glow::HasContext;

use crate::harness::*;

const VERTEX: &str = "#version 450
    out gl_PerVertex { vec4 gl_Position; };
    layout(location = 3) out vec4 first;
    layout(location = 1) out vec4 second;
    uniform vec4 tint;
    void main() {
        first = tint; second = vec4(0, 0, 1, 1);
        gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
    }";

fn fragment(location: u32) -> String {
    format!(
        "#version 450
        layout(location = {location}) in vec4 second; uniform vec4 tint; out vec4 colour;
        void main() {{ colour = second + tint; }}"
    )
}

fn separable(stage: u32, source: &str) -> u32 {
    let source = CString::new(source).unwrap();
    let program = call!(glCreateShaderProgramv(stage, 1, [source.as_ptr()].as_ptr()) -> u32);
    let mut is_linked = 0;
    call!(glGetProgramiv(program, glow::LINK_STATUS, &raw mut is_linked));
    assert_eq!(is_linked, 1);
    program
}

fn set_tint(program: u32, tint: [u8; 4]) {
    let location = call!(glGetUniformLocation(program, c"tint".as_ptr()) -> i32);
    call!(glProgramUniform4fv(program, location, 1, tint.map(|part| f32::from(part) / 255.0).as_ptr()));
}

/// Binds a new pipeline of these two.
fn pipeline(vertex: u32, fragment: u32) -> u32 {
    let pipeline = generate!(glGenProgramPipelines);
    call!(glUseProgramStages(pipeline, glow::VERTEX_SHADER_BIT, vertex));
    call!(glUseProgramStages(pipeline, glow::FRAGMENT_SHADER_BIT, fragment));
    call!(glBindProgramPipeline(pipeline));
    pipeline
}

unsafe fn draw(gl: &Gl) -> [u8; 4] {
    // SAFETY: the context is current.
    unsafe {
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.take_pixels()[0]
    }
}

gl_tests! {
    fn stages_meet_by_location_and_keep_their_own_uniforms(gl) {
        let vertex = separable(glow::VERTEX_SHADER, VERTEX);
        let [of_first, of_second] = [3, 1].map(|location| separable(glow::FRAGMENT_SHADER, &fragment(location)));
        let pipeline = pipeline(vertex, of_first);
        set_tint(vertex, RED);
        assert_eq!(draw(gl), RED);
        set_tint(of_first, GREEN);
        assert_eq!(draw(gl), [255, 255, 0, 255]);
        call!(glUseProgramStages(pipeline, glow::FRAGMENT_SHADER_BIT, of_second));
        assert_eq!(draw(gl), BLUE);
    }

    fn a_program_serves_two_pipelines_and_outlives_its_name(gl) {
        let vertex = separable(glow::VERTEX_SHADER, VERTEX);
        let pipelines = [(); 2].map(|()| pipeline(vertex, separable(glow::FRAGMENT_SHADER, &fragment(3))));
        set_tint(vertex, GREEN);
        assert_eq!(draw(gl), GREEN);
        set_tint(vertex, RED);
        call!(glDeleteProgram(vertex));
        for pipeline in pipelines {
            call!(glBindProgramPipeline(pipeline));
            assert_eq!(draw(gl), RED);
        }
    }

    fn a_program_in_use_hides_the_pipeline(gl) {
        pipeline(separable(glow::VERTEX_SHADER, VERTEX), separable(glow::FRAGMENT_SHADER, &fragment(1)));
        gl.program(VERTEX, "#version 450\nout vec4 colour; void main() { colour = vec4(0, 1, 0, 1); }");
        assert_eq!(draw(gl), GREEN);
        gl.use_program(None);
        assert_eq!(draw(gl), BLUE);
    }

    fn blocks_meet_by_location_whatever_their_names(gl) {
        let vertex = VERTEX.replace("out vec4 second;", "out Written { vec4 second; };");
        let fragment = fragment(1).replace("in vec4 second;", "in Read { vec4 second; };");
        pipeline(separable(glow::VERTEX_SHADER, &vertex), separable(glow::FRAGMENT_SHADER, &fragment));
        assert_eq!(draw(gl), BLUE);
    }
}

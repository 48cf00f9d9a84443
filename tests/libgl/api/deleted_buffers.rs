//! A deleted buffer loses its name at once, and lives on in whatever still holds it.

use glow as gl;

use crate::harness::*;

const POLYGON: u32 = 0x0009;
const GREEN: [u8; 4] = [0, 255, 0, 255];
const RED: [u8; 4] = [255, 0, 0, 255];

fn bound_buffer<T>(target: u32, data: &[T]) -> u32 {
    let name = generate!(glGenBuffers);
    call!(glBindBuffer(target, name));
    call!(glBufferData(target, size_of_val(data), data.as_ptr(), gl::STATIC_DRAW));
    name
}

/// Deletes a buffer, and gives its name to a new one with other bytes.
fn delete_and_reuse_name(name: u32) {
    call!(glDeleteBuffers(1, &name));
    assert_eq!(call!(glIsBuffer(name) -> u8), 0);
    call!(glBindBuffer(gl::COPY_READ_BUFFER, name));
    call!(glBufferData(gl::COPY_READ_BUFFER, 16isize, [RED; 4].as_ptr(), gl::STATIC_DRAW));
}

fn first_bytes<const N: usize>(target: u32) -> [u8; N] {
    let mut bytes = [0; N];
    call!(glGetBufferSubData(target, 0isize, N, bytes.as_mut_ptr()));
    bytes
}

#[test]
fn a_vertex_array_keeps_its_attributes_and_elements() {
    const VERTEX: &str = "layout(location = 0) in vec4 given; out vec4 color;
        void main() { color = given; gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
    const FRAGMENT: &str = "in vec4 color; out vec4 result; void main() { result = color; }";
    // The host reads the first itself. For the second, both buffers are read back.
    for (size, mode) in [(4, gl::TRIANGLES), (gl::BGRA, POLYGON)] {
        with_context(|| {
            use_program(&[(gl::VERTEX_SHADER, VERTEX), (gl::FRAGMENT_SHADER, FRAGMENT)]);
            let array = generate!(glGenVertexArrays);
            call!(glBindVertexArray(array));
            let buffers =
                [bound_buffer(gl::ARRAY_BUFFER, &[GREEN; 3]), bound_buffer(gl::ELEMENT_ARRAY_BUFFER, &[0u8, 1, 2])];
            call!(glVertexAttribPointer(0, size, gl::UNSIGNED_BYTE, 1u8, 0, NULL));
            call!(glMapBuffer(gl::ARRAY_BUFFER, gl::READ_ONLY) -> usize);
            call!(glBindVertexArray(0));
            buffers.into_iter().for_each(delete_and_reuse_name);
            assert_eq!(integer(gl::ARRAY_BUFFER_BINDING), 0);

            call!(glBindVertexArray(array));
            call!(glEnableVertexAttribArray(0));
            call!(glDrawElements(mode, 3, gl::UNSIGNED_BYTE, NULL));
            assert_eq!(pixel::<u8, _>([1, 1], RGBA_BYTES), GREEN);

            // This deletes the new buffer of that name, which the array does not hold.
            call!(glDeleteBuffers(1, &buffers[1]));
            assert_eq!(integer(gl::ELEMENT_ARRAY_BUFFER_BINDING) as u32, buffers[1]);
            assert_eq!(first_bytes(gl::ELEMENT_ARRAY_BUFFER), [0, 1, 2]);
        });
    }
}

#[test]
fn a_buffer_texture_sees_what_a_feedback_object_writes_to_their_deleted_buffer() {
    with_context(|| {
        let buffer = bound_buffer(gl::ARRAY_BUFFER, &[0f32; 4]);
        let feedback = generate!(glCreateTransformFeedbacks);
        call!(glTransformFeedbackBufferBase(feedback, 0, buffer));
        call!(glBindTexture(gl::TEXTURE_BUFFER, generate!(glGenTextures)));
        call!(glTexBuffer(gl::TEXTURE_BUFFER, gl::RGBA32F, buffer));
        delete_and_reuse_name(buffer);

        let writer = "out vec4 color; void main() { color = vec4(0, 1, 0, 1); gl_Position = vec4(2, 2, 2, 1); }";
        let program = attached(&[shader(gl::VERTEX_SHADER, writer)]);
        call!(glTransformFeedbackVaryings(program, 1, &c"color".as_ptr(), gl::INTERLEAVED_ATTRIBS));
        call!(glLinkProgram(program));
        call!(glUseProgram(program));
        // SAFETY: that is its signature. It is of GL 4.0, so it cannot be looked up by name.
        let bind: extern "C" fn(u32, u32) =
            unsafe { std::mem::transmute(Driver::LibGl.export("glBindTransformFeedback").unwrap()) };
        bind(gl::TRANSFORM_FEEDBACK, feedback);
        call!(glBeginTransformFeedback(gl::POINTS));
        call!(glDrawArrays(gl::POINTS, 0, 1));
        call!(glEndTransformFeedback());

        draw("uniform samplerBuffer texels; out vec4 color; void main() { color = texelFetch(texels, 0); }");
        assert_eq!(pixel::<u8, _>([1, 1], RGBA_BYTES), GREEN);
    });
}

#[test]
fn another_context_keeps_its_bindings() {
    with_context(|| {
        let buffer = bound_buffer(gl::UNIFORM_BUFFER, &[0f32, 1.0, 0.0, 1.0]);
        call!(glBindBufferBase(gl::UNIFORM_BUFFER, 0, buffer));
        call!(glBindBuffer(gl::COPY_WRITE_BUFFER, buffer));
        let first = call!(eglGetCurrentContext() -> usize);
        let screen = launcher_screen();
        screen.make_current(0, screen.launcher_context(first));
        delete_and_reuse_name(buffer);
        screen.make_current(screen.pbuffer([4, 4]), first);

        call!(glViewport(0, 0, 4, 4));
        draw("layout(binding = 0) uniform Block { vec4 given; }; out vec4 color; void main() { color = given; }");
        assert_eq!(pixel::<u8, _>([1, 1], RGBA_BYTES), GREEN);
        assert_eq!(first_bytes(gl::COPY_WRITE_BUFFER), [0; 4]);
        call!(glBindBuffer(gl::COPY_WRITE_BUFFER, buffer));
        assert_eq!(first_bytes(gl::COPY_WRITE_BUFFER), RED);
    });
}

#[test]
fn a_buffer_that_lives_on_leaves_the_binding_points() {
    with_context(|| {
        let buffer = bound_buffer(gl::PIXEL_UNPACK_BUFFER, &[RED]);
        call!(glVertexArrayElementBuffer(generate!(glCreateVertexArrays), buffer));
        call!(glDeleteBuffers(1, &buffer));
        texture(gl::RGBA8, [1, 1], RGBA_BYTES, &GREEN);
        assert_eq!(texels::<u8, _>(0, RGBA_BYTES), GREEN);
    });
}

use glow as gl;

use crate::harness::*;

fn contents<const N: usize>(buffer: u32) -> [u8; N] {
    let mut bytes = [0; N];
    call!(glGetNamedBufferSubData(buffer, 0isize, N, bytes.as_mut_ptr()));
    bytes
}

#[test]
fn a_persistent_map_is_seen_with_no_flush() {
    with_context(|| {
        let (buffer, flags) = (generate!(glCreateBuffers), gl::MAP_WRITE_BIT | gl::MAP_PERSISTENT_BIT);
        call!(glNamedBufferStorage(buffer, 4isize, NULL, flags));
        let map = call!(glMapNamedBufferRange(buffer, 0isize, 4isize, flags) -> *mut [u8; 4]);
        // SAFETY: the map is four bytes that may be written.
        unsafe { map.write([1, 2, 3, 4]) };
        assert_eq!(contents(buffer), [1, 2, 3, 4]);
        let mut reported = 0;
        call!(glGetNamedBufferParameteriv(buffer, gl::BUFFER_STORAGE_FLAGS, &raw mut reported));
        assert_eq!(reported, flags);
    });
}

/// GL asks for a barrier here, but programs that leave it out work on desktop drivers.
#[test]
fn a_map_sees_what_a_fragment_shader_stored() {
    let counters = [
        (gl::SHADER_STORAGE_BUFFER, "layout(binding = 0) buffer B { uint n; }; void main() { atomicAdd(n, 1u); }"),
        (
            gl::ATOMIC_COUNTER_BUFFER,
            "layout(binding = 0) uniform atomic_uint n; void main() { atomicCounterIncrement(n); }",
        ),
    ];
    with_context(|| {
        for (target, fragment) in counters {
            call!(glBindBufferBase(target, 0, generate!(glGenBuffers)));
            call!(glBufferData(target, 4isize, &100u32, gl::DYNAMIC_READ));
            draw(fragment);
            let map = call!(glMapBuffer(target, gl::READ_ONLY) -> *const u32);
            // SAFETY: the map is one word that may be read.
            assert_eq!(unsafe { map.read() }, 116, "{target:#x}");
            call!(glUnmapBuffer(target));
        }
    });
}

#[test]
fn a_clear_converts_its_value_and_leaves_the_bindings() {
    with_context(|| {
        let [bound, cleared] = [generate!(glCreateBuffers), generate!(glCreateBuffers)];
        call!(glBindBuffer(gl::COPY_WRITE_BUFFER, bound));
        call!(glBufferData(gl::COPY_WRITE_BUFFER, 1isize, [5u8].as_ptr(), gl::STATIC_DRAW));
        call!(glNamedBufferData(cleared, 8isize, [9u8; 8].as_ptr(), gl::STATIC_DRAW));
        call!(glClearNamedBufferSubData(cleared, gl::RG8, 2isize, 4isize, gl::RG, gl::FLOAT, [1.0f32, 0.2].as_ptr()));
        assert_eq!(contents(cleared), [9, 9, 255, 51, 255, 51, 9, 9]);
        let map = call!(glMapBuffer(gl::COPY_WRITE_BUFFER, gl::READ_ONLY) -> *const u8);
        // SAFETY: the map is one byte that may be read.
        assert_eq!(unsafe { map.read() }, 5);
    });
}

#[test]
fn one_bad_name_does_not_stop_a_multi_bind() {
    with_context(|| {
        let buffer = generate!(glCreateBuffers);
        call!(glBindBuffersBase(gl::UNIFORM_BUFFER, 1, 2, [999, buffer].as_ptr()));
        assert_eq!(error(), gl::INVALID_OPERATION);
        let mut bound = 0;
        call!(glGetIntegeri_v(gl::UNIFORM_BUFFER_BINDING, 2, &raw mut bound));
        assert_eq!((bound, integer(gl::UNIFORM_BUFFER_BINDING)), (buffer, 0));
    });
}

#[test]
fn converted_pixels_pass_through_pixel_buffers() {
    with_context(|| {
        let buffer = generate!(glCreateBuffers);
        call!(glNamedBufferData(buffer, 8isize, [0u8, 0, 0, 0, 3, 2, 1, 4].as_ptr(), gl::STREAM_COPY));
        call!(glBindBuffer(gl::PIXEL_UNPACK_BUFFER, buffer));
        call!(glTexImage2D(gl::TEXTURE_2D, 0, gl::RGBA8, 1, 1, 0, gl::BGRA, gl::UNSIGNED_BYTE, 4usize));
        call!(glBindBuffer(gl::PIXEL_PACK_BUFFER, buffer));
        call!(glGetTexImage(gl::TEXTURE_2D, 0, gl::RGB, gl::UNSIGNED_BYTE, 1usize));
        assert_eq!(contents(buffer), [0, 1, 2, 3, 3, 2, 1, 4]);
        call!(glGetTexImage(gl::TEXTURE_2D, 0, gl::RGB, gl::UNSIGNED_BYTE, 6usize));
        assert_eq!(error(), gl::INVALID_OPERATION);
    });
}

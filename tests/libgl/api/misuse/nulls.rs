//! The pointers that GL allows to be null. `with_context` checks that none raises an error.

use glow as gl;

use crate::harness::*;

#[test]
fn a_query_for_a_string_needs_no_length_and_no_room() {
    with_context(|| {
        let vertex =
            shader(gl::VERTEX_SHADER, "in vec4 a; out vec4 b; uniform B { vec4 c; }; void main() { b = a + c; }");
        let program = attached(&[vertex]);
        call!(glTransformFeedbackVaryings(program, 1, &c"b".as_ptr(), gl::INTERLEAVED_ATTRIBS));
        call!(glLinkProgram(program));
        call!(glObjectLabel(gl::PROGRAM, program, -1, c"p".as_ptr()));
        let (size, ty) = (&mut 0, &mut 0u32);
        type Query<'q> = &'q mut dyn FnMut(i32, *mut u8);
        let check = |expected: &[u8; 2], query: Query| {
            let mut text = [b'?'; 2];
            query(0, std::ptr::null_mut());
            query(2, text.as_mut_ptr());
            assert_eq!((&text, error()), (expected, gl::NO_ERROR));
        };
        check(b"#\0", &mut |room, text| call!(glGetShaderSource(vertex, room, NULL, text)));
        check(b"\0?", &mut |room, text| call!(glGetShaderInfoLog(vertex, room, NULL, text)));
        check(b"\0?", &mut |room, text| call!(glGetProgramInfoLog(program, room, NULL, text)));
        check(b"p\0", &mut |room, text| call!(glGetObjectLabel(gl::PROGRAM, program, room, NULL, text)));
        check(b"a\0", &mut |room, text| {
            call!(glGetActiveAttrib(program, 0, room, NULL, &raw mut *size, &raw mut *ty, text))
        });
        check(b"c\0", &mut |room, text| {
            call!(glGetActiveUniform(program, 0, room, NULL, &raw mut *size, &raw mut *ty, text))
        });
        check(b"c\0", &mut |room, text| call!(glGetActiveUniformName(program, 0, room, NULL, text)));
        check(b"B\0", &mut |room, text| call!(glGetActiveUniformBlockName(program, 0, room, NULL, text)));
        check(b"c\0", &mut |room, text| call!(glGetProgramResourceName(program, gl::UNIFORM, 0, room, NULL, text)));
        check(b"b\0", &mut |room, text| {
            call!(glGetTransformFeedbackVarying(program, 0, room, NULL, &raw mut *size, &raw mut *ty, text));
        });

        let (mut found, mut binary) = (0u32, [0u8; 4096]);
        call!(glGetAttachedShaders(program, 0, NULL, NULL));
        call!(glGetAttachedShaders(program, 1, NULL, &raw mut found));
        assert_eq!(found, vertex);
        call!(glGetProgramResourceiv(program, gl::UNIFORM, 0, 1, &gl::TYPE, 1, NULL, &raw mut found));
        assert_eq!(found, gl::FLOAT_VEC4);
        call!(glGetProgramBinary(program, 4096, NULL, &raw mut found, binary.as_mut_ptr()));
        assert_eq!(found, integer(gl::PROGRAM_BINARY_FORMATS) as u32);
        let sync = call!(glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) -> usize);
        call!(glGetSynciv(sync, gl::OBJECT_TYPE, 1, NULL, &raw mut found));
        assert_eq!(found, gl::SYNC_FENCE);
        call!(glObjectLabel(gl::PROGRAM, program, 0, NULL));
        call!(glGetObjectLabel(gl::PROGRAM, program, 0, &raw mut found, NULL));
        assert_eq!(found, 0);
    });
}

#[test]
fn storage_needs_no_contents_and_a_clear_no_value() {
    with_context(|| {
        call!(glBindBuffer(gl::ARRAY_BUFFER, generate!(glGenBuffers)));
        call!(glBufferData(gl::ARRAY_BUFFER, 8isize, NULL, gl::STATIC_DRAW));
        call!(glBufferStorage(gl::ARRAY_BUFFER, 4isize, NULL, gl::DYNAMIC_STORAGE_BIT));
        let mut bytes = [1u8; 4];
        call!(glBufferSubData(gl::ARRAY_BUFFER, 0isize, 4isize, bytes.as_ptr()));
        call!(glClearBufferData(gl::ARRAY_BUFFER, gl::R8, gl::RED, gl::UNSIGNED_BYTE, NULL));
        call!(glGetBufferSubData(gl::ARRAY_BUFFER, 0isize, 4isize, bytes.as_mut_ptr()));
        assert_eq!(bytes, [0; 4]);

        // The last two are converted on the way to the host.
        for (internal, format) in [(gl::RGBA8, gl::RGBA), (gl::RGB16F, gl::BGR), (gl::LUMINANCE, gl::LUMINANCE)] {
            call!(glTexImage1D(gl::TEXTURE_1D, 0, internal, 4, 0, format, gl::UNSIGNED_BYTE, NULL));
            call!(glTexImage2D(gl::TEXTURE_2D, 0, internal, 4, 4, 0, format, gl::UNSIGNED_BYTE, NULL));
            call!(glTexImage3D(gl::TEXTURE_3D, 0, internal, 4, 4, 4, 0, format, gl::UNSIGNED_BYTE, NULL));
        }
        call!(glCompressedTexImage2D(gl::TEXTURE_2D, 0, gl::COMPRESSED_RED_RGTC1, 4, 4, 0, 8, NULL));
        let name = texture(gl::RGBA8, [1, 1], RGBA_BYTES, &[9u8; 4]);
        call!(glClearTexImage(name, 0, gl::RGBA, gl::UNSIGNED_BYTE, NULL));
        assert_eq!(texels::<u8, 4>(0, RGBA_BYTES), [0; 4]);
    });
}

#[test]
fn a_null_list_unbinds() {
    with_context(|| {
        texture(gl::RGBA8, [1, 1], RGBA_BYTES, &[9u8; 4]);
        call!(glBindSampler(0, generate!(glGenSamplers)));
        call!(glBindBufferBase(gl::UNIFORM_BUFFER, 0, generate!(glGenBuffers)));
        call!(glBindTextures(0, 2, NULL));
        call!(glBindSamplers(0, 2, NULL));
        call!(glBindImageTextures(0, 2, NULL));
        call!(glBindVertexBuffers(0, 2, NULL, NULL, NULL));
        call!(glBindBuffersRange(gl::UNIFORM_BUFFER, 0, 2, NULL, NULL, NULL));
        call!(glBindBuffersBase(gl::SHADER_STORAGE_BUFFER, 0, 2, NULL));
        let mut buffer = -1;
        call!(glGetIntegeri_v(gl::UNIFORM_BUFFER_BINDING, 0, &raw mut buffer));
        assert_eq!([integer(gl::TEXTURE_BINDING_2D), integer(gl::SAMPLER_BINDING), buffer], [0; 3]);
    });
}

#[test]
fn the_debug_log_needs_no_callback_and_no_arrays() {
    with_context(|| {
        call!(glEnable(gl::DEBUG_OUTPUT));
        call!(glDebugMessageCallback(NULL, NULL));
        call!(glDebugMessageControl(gl::DONT_CARE, gl::DONT_CARE, gl::DONT_CARE, 0, NULL, 1));
        call!(glPointSize(-1.0f32));
        assert_eq!(error(), gl::INVALID_VALUE);
        assert_eq!(call!(glGetDebugMessageLog(1, 0, NULL, NULL, NULL, NULL, NULL, NULL) -> u32), 1);
    });
}

/// GL leaves it undefined, but desktop drivers skip the draw, and programs have come to do it.
#[test]
fn a_draw_from_null_arrays_or_indices_is_survived() {
    with_context(|| {
        use_program(&[(gl::VERTEX_SHADER, "layout(location = 0) in vec4 a; void main() { gl_Position = a; }")]);
        for mode in [gl::TRIANGLES, gl::QUADS] {
            call!(glDisableVertexAttribArray(0));
            call!(glDrawElements(mode, 12, gl::UNSIGNED_SHORT, NULL));
            call!(glEnableVertexAttribArray(0));
            call!(glDrawArrays(mode, 0, 12));
            assert_ne!(error(), gl::OUT_OF_MEMORY);
        }
        call!(glDisableVertexAttribArray(0));
        draw(&super::fragment_with_red(5));
        assert_eq!(super::drawn_red(), 5);
    });
}

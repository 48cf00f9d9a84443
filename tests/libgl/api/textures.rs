use glow as gl;

use crate::harness::*;

const NO_TEXELS: &[u8] = &[];

#[test]
fn a_proxy_tells_which_sizes_fit() {
    with_context(|| {
        let width_granted = |side: i32| {
            call!(glTexImage2D(gl::PROXY_TEXTURE_2D, 0, gl::RGBA, side, side, 0, gl::RGBA, gl::UNSIGNED_BYTE, NULL));
            let mut width = -1;
            call!(glGetTexLevelParameteriv(gl::PROXY_TEXTURE_2D, 0, gl::TEXTURE_WIDTH, &raw mut width));
            width
        };
        let limit = integer(gl::MAX_TEXTURE_SIZE);
        assert_eq!([width_granted(limit), width_granted(2 * limit)], [limit, 0]);
    });
}

#[test]
fn formats_that_es_lacks_keep_their_values() {
    with_context(|| {
        let given = [0.25f32, -0.5, 0.75, 0.5];
        let cases = [
            (gl::RGB16F, [0.25, -0.5, 0.75, 1.0]),
            (gl::RGB32F, [0.25, -0.5, 0.75, 1.0]),
            (gl::RGB16, [0.25, 0.0, 0.75, 1.0]),
            (gl::RGBA16, [0.25, 0.0, 0.75, 0.5]),
            (gl::RGB8_SNORM, [0.25, -0.5, 0.75, 1.0]),
            (gl::RG16_SNORM, [0.25, -0.5, 0.0, 1.0]),
            (gl::RGB10, [0.25, 0.0, 0.75, 1.0]),
            (gl::RGB9_E5, [0.25, 0.0, 0.75, 1.0]),
            (gl::ALPHA, [0.0, 0.0, 0.0, 0.5]),
            (gl::LUMINANCE_ALPHA, [0.25, 0.0, 0.0, 0.5]),
        ];
        for (internal, expected) in cases {
            texture(internal, [1, 1], RGBA_FLOATS, &given);
            assert_near(texels(0, RGBA_FLOATS), expected);
        }
    });
}

#[test]
fn row_length_and_skips_apply_with_and_without_conversion() {
    with_context(|| {
        let atlas: Vec<u8> = (0..36).collect();
        call!(glPixelStorei(gl::UNPACK_ROW_LENGTH, 3));
        call!(glPixelStorei(gl::UNPACK_SKIP_PIXELS, 2));
        call!(glPixelStorei(gl::UNPACK_SKIP_ROWS, 1));
        texture(gl::RGBA8, [1, 2], RGBA_BYTES, &atlas);
        assert_eq!(texels::<u8, _>(0, RGBA_BYTES), [20u8, 21, 22, 23, 32, 33, 34, 35]);
        texture(gl::RGBA8, [1, 2], (gl::BGRA, gl::UNSIGNED_INT_8_8_8_8_REV), &atlas);
        assert_eq!(texels::<u8, _>(0, RGBA_BYTES), [22u8, 21, 20, 23, 34, 33, 32, 35]);
    });
}

#[test]
fn compressed_blocks_are_decoded_for_reading_and_for_mipmaps() {
    with_context(|| {
        let red_block = [0x00u8, 0xF8, 0x1F, 0x00, 0, 0, 0, 0];
        call!(glCompressedTexImage2D(
            gl::TEXTURE_2D,
            0,
            gl::COMPRESSED_RGB_S3TC_DXT1_EXT,
            2,
            2,
            0,
            8,
            red_block.as_ptr()
        ));
        assert_eq!(texels::<u8, 16>(0, RGBA_BYTES)[12..], [255, 0, 0, 255]);
        call!(glGenerateMipmap(gl::TEXTURE_2D));
        assert_eq!(texels::<u8, _>(1, RGBA_BYTES), [255u8, 0, 0, 255]);
    });
}

#[test]
fn depth_textures_clear_copy_and_make_mipmaps() {
    with_context(|| {
        let source = texture(gl::DEPTH_COMPONENT, [2, 1], DEPTH_FLOATS, &[0.25f32, 0.5]);
        call!(glClearTexSubImage(source, 0, 1, 0, 0, 1, 1, 1, gl::DEPTH_COMPONENT, gl::FLOAT, &0.75f32));
        framebuffer(&[(gl::DEPTH_ATTACHMENT, source)]);
        for internal in [gl::DEPTH_COMPONENT, gl::DEPTH_COMPONENT32] {
            texture(internal, [2, 1], DEPTH_FLOATS, NO_TEXELS);
            call!(glCopyTexSubImage2D(gl::TEXTURE_2D, 0, 0, 0, 0, 0, 2, 1));
            assert_near(texels(0, DEPTH_FLOATS), [0.25, 0.75]);
        }
        texture(gl::DEPTH_COMPONENT24, [2, 2], DEPTH_FLOATS, &[0.5f32; 4]);
        call!(glGenerateMipmap(gl::TEXTURE_2D));
        assert_near(texels(1, DEPTH_FLOATS), [0.5]);
    });
}

#[test]
fn a_clear_ignores_the_scissor_and_the_masks_and_keeps_them() {
    with_context(|| {
        let name = texture(gl::RGBA8, [2, 1], RGBA_BYTES, &[7u8; 8]);
        call!(glEnable(gl::SCISSOR_TEST));
        call!(glScissor(3, 3, 1, 1));
        call!(glColorMask(0u8, 0u8, 0u8, 0u8));
        call!(glClearTexSubImage(name, 0, 0, 0, 0, 1, 1, 1, gl::BGRA, gl::UNSIGNED_BYTE, [1u8, 2, 3, 4].as_ptr()));
        assert_eq!(texels::<u8, _>(0, RGBA_BYTES), [3u8, 2, 1, 4, 7, 7, 7, 7]);
        let [mut scissor, mut mask] = [[9; 4]; 2];
        call!(glGetIntegerv(gl::SCISSOR_BOX, scissor.as_mut_ptr()));
        call!(glGetIntegerv(gl::COLOR_WRITEMASK, mask.as_mut_ptr()));
        assert_eq!((integer(gl::SCISSOR_TEST), scissor, mask), (1, [3, 3, 1, 1], [0; 4]));
    });
}

#[test]
fn clears_and_copies_leave_srgb_texels_unconverted() {
    with_context(|| {
        let name = texture(gl::SRGB8_ALPHA8, [2, 1], RGBA_BYTES, NO_TEXELS);
        call!(glClearTexImage(name, 0, gl::RGBA, gl::UNSIGNED_BYTE, [40u8; 4].as_ptr()));
        call!(glClearBufferfv(gl::COLOR, 0, [0.2f32; 4].as_ptr()));
        call!(glCopyTexSubImage2D(gl::TEXTURE_2D, 0, 1, 0, 0, 0, 1, 1));
        assert_eq!(texels::<u8, _>(0, RGBA_BYTES), [40, 40, 40, 40, 51, 51, 51, 51]);
    });
}

#[test]
fn one_unit_holds_a_1d_a_2d_and_a_rectangle_texture() {
    with_context(|| {
        let kinds = [("sampler1D", "0.5", 10u8), ("sampler2D", "vec2(0.5)", 20), ("sampler2DRect", "vec2(0.5)", 30)];
        call!(glTexImage1D(gl::TEXTURE_1D, 0, gl::RGBA8, 1, 0, gl::RGBA, gl::UNSIGNED_BYTE, [10u8; 4].as_ptr()));
        for (target, shade) in [(gl::TEXTURE_2D, 20u8), (gl::TEXTURE_RECTANGLE, 30)] {
            call!(glBindTexture(target, generate!(glGenTextures)));
            call!(glTexImage2D(target, 0, gl::RGBA8, 1, 1, 0, gl::RGBA, gl::UNSIGNED_BYTE, [shade; 4].as_ptr()));
        }
        for (sampler, place, shade) in kinds {
            draw(&format!("uniform {sampler} s; out vec4 color; void main() {{ color = texture(s, {place}); }}"));
            assert_eq!(pixel::<u8, _>([0, 0], RGBA_BYTES), [shade; 4]);
        }
    });
}

#[test]
fn depth_and_float_textures_stay_complete_under_a_linear_filter() {
    with_context(|| {
        for (internal, layout) in [(gl::DEPTH_COMPONENT24, DEPTH_FLOATS), (gl::R32F, (gl::RED, gl::FLOAT))] {
            texture(internal, [2, 1], layout, &[0.6f32; 2]);
            call!(glTexParameteri(gl::TEXTURE_2D, gl::TEXTURE_MIN_FILTER, gl::LINEAR));
            draw("uniform sampler2D s; out vec4 color; void main() { color = texture(s, vec2(0.5)).rrrr; }");
            assert_eq!(pixel::<u8, _>([0, 0], RGBA_BYTES), [153u8; 4]);
        }
    });
}

#[test]
fn a_mutable_texture_serves_as_an_image_and_can_be_resized_after() {
    with_context(|| {
        let integers = (gl::RED_INTEGER, gl::UNSIGNED_INT);
        let name = texture(gl::R32UI, [2, 1], integers, &[5u32, 6]);
        framebuffer(&[(gl::COLOR_ATTACHMENT0, name)]);
        call!(glBindImageTexture(1, name, 0, 0u8, 0, gl::READ_WRITE, gl::R32UI));
        let add = "layout(local_size_x = 1) in; layout(r32ui, binding = 1) uniform uimage2D image;
            void main() { imageStore(image, ivec2(1, 0), imageLoad(image, ivec2(0)) + 100u); }";
        use_program(&[(gl::COMPUTE_SHADER, add)]);
        let run = || {
            call!(glDispatchCompute(1, 1, 1));
            call!(glMemoryBarrier(gl::ALL_BARRIER_BITS));
        };
        run();
        assert_eq!((texels::<u32, _>(0, integers), pixel::<u32, _>([1, 0], integers)), ([5u32, 105], [105u32]));

        call!(glTexImage2D(gl::TEXTURE_2D, 0, gl::R32UI, 3, 1, 0, integers.0, integers.1, [1u32, 2, 3].as_ptr()));
        run();
        assert_eq!((texels::<u32, _>(0, integers), pixel::<u32, _>([2, 0], integers)), ([1u32, 101, 3], [3u32]));
    });
}

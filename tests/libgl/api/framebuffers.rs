use glow as gl;

use crate::harness::*;

const NO_TEXELS: &[u8] = &[];

fn color(index: u32) -> u32 {
    gl::COLOR_ATTACHMENT0 + index
}

fn renderbuffer(point: u32, samples: i32, internal: u32) {
    let name = generate!(glCreateRenderbuffers);
    call!(glNamedRenderbufferStorageMultisample(name, samples, internal, 4, 4));
    call!(glFramebufferRenderbuffer(gl::FRAMEBUFFER, point, gl::RENDERBUFFER, name));
}

#[test]
fn draw_buffers_go_in_any_order() {
    with_context(|| {
        framebuffer(&[0, 1, 2, 3].map(|index| (color(index), texture(gl::R8, [1, 1], RGBA_BYTES, &[0u8; 4]))));
        let shades = || {
            [0, 1, 2, 3].map(|index| {
                call!(glReadBuffer(color(index)));
                pixel::<u8, 4>([0, 0], RGBA_BYTES)[0]
            })
        };
        call!(glDrawBuffers(4, [color(2), gl::NONE, color(0), color(1)].as_ptr()));
        draw("out float o[4]; void main() { o[0] = 0.2; o[1] = 0.4; o[2] = 0.6; o[3] = 0.8; }");
        assert_eq!(shades(), [153, 204, 51, 0]);
        assert_eq!(integer(gl::DRAW_BUFFER2) as u32, color(0));

        call!(glDrawBuffers(2, [color(3), color(2)].as_ptr()));
        call!(glClearBufferfv(gl::COLOR, 0, [1.0f32; 4].as_ptr()));
        assert_eq!(shades(), [153, 204, 51, 255]);
    });
}

#[test]
fn a_deleted_texture_lives_on_in_an_unbound_framebuffer() {
    with_context(|| {
        let name = texture(gl::RGBA8, [1, 1], RGBA_BYTES, &[9u8; 4]);
        let target = framebuffer(&[(color(1), name)]);
        call!(glBindFramebuffer(gl::FRAMEBUFFER, 0));
        call!(glDeleteTextures(1, &name));
        call!(glNamedFramebufferDrawBuffer(target, color(1)));
        call!(glNamedFramebufferReadBuffer(target, color(1)));
        call!(glBindFramebuffer(gl::READ_FRAMEBUFFER, target));
        assert_eq!(pixel::<u8, _>([0, 0], RGBA_BYTES), [9u8; 4]);
    });
}

#[test]
fn an_rgb_float_target_has_an_alpha_of_one() {
    with_context(|| {
        let source = framebuffer(&[(color(0), texture(gl::RGB16F, [1, 1], RGBA_FLOATS, NO_TEXELS))]);
        call!(glClearBufferfv(gl::COLOR, 0, [2.0f32, 0.0, 0.0, 0.0].as_ptr()));
        call!(glEnable(gl::BLEND));
        call!(glBlendFunc(gl::DST_ALPHA, gl::ONE));
        draw("out vec4 color; void main() { color = vec4(1, 2, 3, 0); }");
        assert_eq!(pixel::<f32, _>([0, 0], RGBA_FLOATS), [3.0f32, 2.0, 3.0, 1.0]);

        let copy = framebuffer(&[(color(0), texture(gl::RGBA16F, [2, 1], RGBA_FLOATS, &[0.0f32; 8]))]);
        call!(glBlitNamedFramebuffer(source, copy, 0, 0, 1, 1, 1, 0, 2, 1, gl::COLOR_BUFFER_BIT, gl::NEAREST));
        assert_eq!(texels::<f32, _>(0, RGBA_FLOATS), [0.0f32, 0.0, 0.0, 0.0, 3.0, 2.0, 3.0, 1.0]);
    });
}

#[test]
fn a_resolve_may_move_and_convert() {
    with_context(|| {
        let samples = generate!(glCreateFramebuffers);
        call!(glBindFramebuffer(gl::FRAMEBUFFER, samples));
        renderbuffer(color(0), 4, gl::RGBA16F);
        call!(glClearBufferfv(gl::COLOR, 0, [0.2f32; 4].as_ptr()));
        framebuffer(&[(color(0), texture(gl::RGBA8, [2, 1], RGBA_BYTES, &[0u8; 8]))]);
        call!(glBindFramebuffer(gl::READ_FRAMEBUFFER, samples));
        call!(glEnable(gl::DEBUG_OUTPUT));
        call!(glBlitFramebuffer(2, 2, 3, 3, 1, 0, 2, 1, gl::COLOR_BUFFER_BIT, gl::NEAREST));
        assert_eq!(integer(gl::DEBUG_LOGGED_MESSAGES), 0);
        assert_eq!(texels::<u8, _>(0, RGBA_BYTES), [0u8, 0, 0, 0, 51, 51, 51, 51]);
    });
}

#[test]
fn depth_blits_to_a_buffer_with_stencil_and_leaves_the_stencil() {
    with_context(|| {
        let source =
            framebuffer(&[(gl::DEPTH_ATTACHMENT, texture(gl::DEPTH_COMPONENT, [1, 1], DEPTH_FLOATS, &[0.25f32]))]);
        let target = generate!(glCreateFramebuffers);
        call!(glBindFramebuffer(gl::FRAMEBUFFER, target));
        renderbuffer(gl::DEPTH_STENCIL_ATTACHMENT, 0, gl::DEPTH24_STENCIL8);
        call!(glClearBufferfi(gl::DEPTH_STENCIL, 0, 1.0f32, 42));
        call!(glBlitNamedFramebuffer(source, target, 0, 0, 1, 1, 2, 2, 3, 3, gl::DEPTH_BUFFER_BIT, gl::NEAREST));
        assert_near(pixel([2, 2], DEPTH_FLOATS), [0.25]);
        assert_near(pixel([1, 2], DEPTH_FLOATS), [1.0]);
        assert_eq!(pixel::<u8, _>([2, 2], (gl::STENCIL_INDEX, gl::UNSIGNED_BYTE)), [42u8]);
    });
}

#[test]
fn the_window_reads_back_in_any_layout() {
    with_context(|| {
        call!(glDrawBuffer(gl::BACK_LEFT));
        call!(glClearColor(1.0f32, 0.0f32, 0.2f32, 0.4f32));
        call!(glClearDepth(0.75f64));
        call!(glClear(gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT));
        assert_eq!(pixel::<u8, _>([3, 3], (gl::BGR, gl::UNSIGNED_BYTE)), [51u8, 0, 255]);
        assert_near(pixel([3, 3], DEPTH_FLOATS), [0.75]);
    });
}

#[test]
fn conditional_rendering_drops_clears_when_no_sample_passed() {
    with_context(|| {
        let query = generate!(glGenQueries);
        for (fragment, expected) in [("void main() { discard; }", 0u8), ("void main() {}", 255)] {
            call!(glBeginQuery(gl::SAMPLES_PASSED, query));
            draw(fragment);
            call!(glEndQuery(gl::SAMPLES_PASSED));
            call!(glClearBufferfv(gl::COLOR, 0, [0.0f32; 4].as_ptr()));
            call!(glBeginConditionalRender(query, gl::QUERY_WAIT));
            call!(glClearBufferfv(gl::COLOR, 0, [1.0f32; 4].as_ptr()));
            call!(glEndConditionalRender());
            assert_eq!(pixel::<u8, _>([0, 0], RGBA_BYTES), [expected; 4]);
        }
    });
}

#[test]
fn a_logic_operation_works_on_the_bits() {
    with_context(|| {
        call!(glClearBufferfv(gl::COLOR, 0, [0.2f32; 4].as_ptr()));
        call!(glEnable(gl::COLOR_LOGIC_OP));
        call!(glLogicOp(gl::XOR));
        draw("out vec4 color; void main() { color = vec4(0, 0, 1, 1); }");
        assert_eq!((error(), pixel::<u8, _>([0, 0], RGBA_BYTES)), (gl::NO_ERROR, [51u8, 51, 204, 204]));
    });
}

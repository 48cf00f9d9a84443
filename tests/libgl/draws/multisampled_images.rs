//! Multisampled images, which can be read, and the number of a texture's samples.

use glow::HasContext;

use crate::harness::*;

const COVER: &str = "#version 330
    void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0, 1); }";

gl_tests! {
    fn an_image_gives_each_sample_and_zeros_past_them(gl) {
        let (target, texture) = (glow::TEXTURE_2D_MULTISAMPLE, gl.create_texture().ok());
        gl.bind_texture(target, texture);
        gl.tex_storage_2d_multisample(target, 4, glow::RGBA8, 1, 1, true);
        gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, target, texture, 0);
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0, 0.0, 1.0, 1.0]);
        gl.program(COVER, "#version 400\nout vec4 c; void main() { c = vec4(1, 0, 0, 1); gl_SampleMask[0] = 2; }");
        gl.draw_arrays(glow::TRIANGLES, 0, 3);

        gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        gl.bind_image_texture(0, texture, 0, false, 0, glow::READ_ONLY, glow::RGBA8);
        gl.program(COVER, "#version 450
            layout(rgba8) readonly uniform image2DMS picture; uniform sampler2DMS same; out vec4 c;
            void main() {
                int x = int(gl_FragCoord.x);
                c = imageLoad(picture, ivec2(0), x * x);
                if (x == 3) c = vec4(imageSamples(picture), textureSamples(same), imageSize(picture)) / 255.0;
            }");
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        assert_eq!(gl.take_pixels(), [BLUE, RED, CLEAR, [4, 4, 1, 1]]);
    }
}

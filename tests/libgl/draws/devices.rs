//! What a phone may lack: clip distances, buffer textures and image formats. Each test runs on Mesa as it is, and again
//! under profiles that make the libGL emulate them.

use glow::{HasContext, PixelPackData, PixelUnpackData};
use glslate::Device;
use test_support::phone::Phone;
use test_support::process::rerun;
use test_support::setup::Host;

use crate::harness::*;

unsafe fn draw(gl: &Gl) -> [[u8; 4]; WIDTH] {
    // SAFETY: the context is current.
    unsafe {
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.take_pixels()
    }
}

/// A new texture, bound to `target`.
unsafe fn texture(gl: &Gl, target: u32) -> glow::Texture {
    // SAFETY: the context is current.
    unsafe {
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(target, Some(texture));
        texture
    }
}

/// A buffer texture over a new buffer, which is filled only once it is attached.
unsafe fn buffer_texture<T: bytemuck::Pod>(gl: &Gl, format: u32, data: &[T]) -> glow::Buffer {
    // SAFETY: the context is current.
    unsafe {
        let buffer = gl.create_buffer().unwrap();
        gl.bind_buffer(glow::TEXTURE_BUFFER, Some(buffer));
        texture(gl, glow::TEXTURE_BUFFER);
        call!(glTexBuffer(glow::TEXTURE_BUFFER, format, buffer.0.get()));
        gl.buffer_data_u8_slice(glow::TEXTURE_BUFFER, bytemuck::cast_slice(data), glow::STATIC_DRAW);
        buffer
    }
}

/// Has a shader add `step` to a 4 by 1 image whose texels start at `first`. Gives its texels as a sampler sees them,
/// divided by `scale`, and as `glGetTexImage` does.
unsafe fn add_to_image(
    gl: &Gl,
    (name, internal): (&str, u32),
    first: [f32; 4],
    step: &str,
    scale: f32,
) -> [[u8; 4]; 2] {
    let is_integer = name.ends_with("ui");
    let prefix = if is_integer { "u" } else { "" };
    let (layout, ty) = if is_integer { (glow::RGBA_INTEGER, glow::UNSIGNED_INT) } else { (glow::RGBA, glow::FLOAT) };
    let words = [first.map(|value| if is_integer { value as u32 } else { value.to_bits() }); WIDTH];
    let add = format!(
        "#version 430
        layout(local_size_x = 4) in; layout({name}) uniform {prefix}image2D image;
        void main() {{
            ivec2 at = ivec2(gl_LocalInvocationID);
            imageStore(image, at, imageLoad(image, at) + {prefix}vec4({step}));
        }}"
    );
    let show = format!(
        "#version 330
        uniform {prefix}sampler2D image; out vec4 colour;
        void main() {{ colour = vec4(texelFetch(image, ivec2(gl_FragCoord), 0)) / {scale:?}; }}"
    );
    let mut read = [[0u32; 4]; WIDTH];
    // SAFETY: the context is current, and both arrays hold the whole image.
    let sampled = unsafe {
        let image = texture(gl, glow::TEXTURE_2D);
        let data = PixelUnpackData::Slice(Some(bytemuck::cast_slice(&words)));
        gl.tex_image_2d(glow::TEXTURE_2D, 0, internal as i32, WIDTH as i32, 1, 0, layout, ty, data);
        for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
            gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
        }
        gl.bind_image_texture(0, Some(image), 0, false, 0, glow::READ_WRITE, internal);
        gl.link_and_use(gl.unlinked(&[(glow::COMPUTE_SHADER, &add)]));
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        gl.get_tex_image(
            glow::TEXTURE_2D,
            0,
            layout,
            ty,
            PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut read))),
        );
        gl.program(COVER, &show);
        draw(gl)[WIDTH - 1]
    };
    let value = |word: u32| if is_integer { word as f32 } else { f32::from_bits(word) };
    [sampled, read[WIDTH - 1].map(|word| (value(word) / scale * 255.0).round() as u8)]
}

gl_tests! {
    fn only_the_enabled_clip_distances_clip(gl) {
        let vertex = COVER.replace("0, 1);", "0, 1);
            gl_ClipDistance[0] = gl_Position.x + 0.5;
            gl_ClipDistance[1] = -gl_Position.x;
            gl_ClipDistance[2] = 1;");
        gl.program(&vertex, "#version 330\nout vec4 colour; void main() { colour = vec4(1, 0, 0, 1); }");
        // With none enabled, llvmpipe applies all.
        gl.enable(glow::CLIP_DISTANCE2);
        assert_eq!(draw(gl), [RED; 4]);
        gl.enable(glow::CLIP_DISTANCE1);
        assert_eq!(draw(gl), [RED, RED, CLEAR, CLEAR]);
        gl.enable(glow::CLIP_DISTANCE0);
        assert_eq!(draw(gl), [CLEAR, RED, CLEAR, CLEAR]);
        gl.disable(glow::CLIP_DISTANCE1);
        assert_eq!(draw(gl), [CLEAR, RED, RED, RED]);
    }

    fn a_buffer_texture_follows_its_buffer_and_outlives_it(gl) {
        let texels: Vec<i8> = (0..5000).map(|index| (index % 101 - 50) as i8).collect();
        let buffer = buffer_texture(gl, glow::R8I, &texels);
        // Neither another target of the unit nor a filter that integers forbid may matter.
        texture(gl, glow::TEXTURE_2D);
        gl.bind_sampler(0, gl.create_sampler().ok());
        gl.program(COVER, "#version 330
            uniform isamplerBuffer cells; out vec4 colour;
            void main() {
                int size = textureSize(cells), at = int[](0, 2047, 2048, size - 1)[int(gl_FragCoord.x)];
                colour = vec4(texelFetch(cells, at).r + 50, size / 100, 0, 0) / 255.0;
            }");
        assert_eq!(draw(gl), [0, 27, 28, 50].map(|red| [red, 50, 0, 0]));
        gl.buffer_sub_data_u8_slice(glow::TEXTURE_BUFFER, 2048, &[70]);
        assert_eq!(draw(gl)[2], [120, 50, 0, 0]);

        gl.buffer_data_u8_slice(glow::TEXTURE_BUFFER, &[9; 6500], glow::DYNAMIC_DRAW);
        gl.delete_buffer(buffer);
        gl.buffer(glow::ARRAY_BUFFER, &[1u8; 100]);
        assert_eq!(draw(gl), [[59, 65, 0, 0]; 4]);
    }

    fn a_buffer_texture_reports_its_format_and_buffer(gl) {
        const TEXTURE_BUFFER_FORMAT: u32 = 0x8C2E;
        let buffer = buffer_texture(gl, glow::RG32F, &[0f32; 4]);
        assert_eq!(gl.get_parameter_i32(TEXTURE_BUFFER_FORMAT) as u32, glow::RG32F);
        assert_eq!(gl.get_parameter_i32(glow::TEXTURE_BUFFER_DATA_STORE_BINDING) as u32, buffer.0.get());
    }

    fn the_default_buffer_texture_reports_its_format_and_buffer(gl) {
        const TEXTURE_BUFFER_FORMAT: u32 = 0x8C2E;
        let state = || {
            [TEXTURE_BUFFER_FORMAT, glow::TEXTURE_BUFFER_DATA_STORE_BINDING].map(|pname| gl.get_parameter_i32(pname) as u32)
        };
        assert_eq!(state(), [glow::R8, 0]);
        let buffer = buffer_texture(gl, glow::RG32F, &[0f32; 4]).0.get();
        gl.bind_texture(glow::TEXTURE_BUFFER, None);
        assert_eq!(state(), [glow::R8, 0]);
        call!(glTexBuffer(glow::TEXTURE_BUFFER, glow::R32I, buffer));
        assert_eq!(state(), [glow::R32I, buffer]);
        // Every unit has the same default texture.
        gl.active_texture(glow::TEXTURE3);
        assert_eq!(state(), [glow::R32I, buffer]);
        call!(glTexBuffer(glow::TEXTURE_BUFFER, glow::R32I, 0u32));
        assert_eq!(state(), [glow::R32I, 0]);
    }

    fn a_buffer_texture_holds_three_floats(gl) {
        buffer_texture(gl, glow::RGB32F, &[[1f32, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
        gl.program(COVER, "#version 400
            uniform samplerBuffer cells; out vec4 colour;
            void main() { colour = texelFetch(cells, int(gl_FragCoord.x)); }");
        assert_eq!(draw(gl), [RED, GREEN, BLUE, RED]);
    }

    fn images_in_formats_that_es_lacks_keep_their_values(gl) {
        let add_floats = |format| add_to_image(gl, format, [0.125, 0.5, 0.75, 1.0], "0.125, 0.25, 0.25, 0", 1.0);
        let mut wrong = Vec::new();
        let mut check = |name, actual: [[u8; 4]; 2], expected: [u8; 4]| {
            let is_near = |texel: &[u8; 4]| texel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1);
            wrong.extend((!actual.iter().all(is_near)).then(|| format!("{name}: {actual:?}, not {expected:?}")));
        };
        for (format, expected) in [
            (("r8", glow::R8), [64, 0, 0, 255]),
            (("r16", glow::R16), [64, 0, 0, 255]),
            (("r16f", glow::R16F), [64, 0, 0, 255]),
            (("r8_snorm", glow::R8_SNORM), [64, 0, 0, 255]),
            (("rg8", glow::RG8), [64, 191, 0, 255]),
            (("rg16f", glow::RG16F), [64, 191, 0, 255]),
            (("rg32f", glow::RG32F), [64, 191, 0, 255]),
            (("r11f_g11f_b10f", glow::R11F_G11F_B10F), [64, 191, 255, 255]),
            (("rgb10_a2", glow::RGB10_A2), [64, 191, 255, 255]),
            (("rgba16", glow::RGBA16), [64, 191, 255, 255]),
        ] {
            check(format.0, add_floats(format), expected);
        }
        for (format, expected) in [
            (("r8ui", glow::R8UI), [15, 0, 0, 1]),
            (("r16ui", glow::R16UI), [15, 0, 0, 1]),
            (("rg16ui", glow::RG16UI), [15, 25, 0, 1]),
        ] {
            check(format.0, add_to_image(gl, format, [10.0, 20.0, 30.0, 40.0], "5", 255.0), expected);
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    fn a_signed_image_keeps_its_format(gl) {
        let texels = add_to_image(gl, ("rgba8_snorm", glow::RGBA8_SNORM), [-1.0, 0.0, 1.0, 1.0], "2, 1, -1, 0", 1.0);
        assert_eq!(texels, [[255, 255, 0, 255]; 2]);
    }

    fn a_link_is_held_to_the_samplers_that_the_host_has(gl) {
        let of_profile = profile().and_then(|profile| profile.gl_limit(glow::MAX_TEXTURE_IMAGE_UNITS));
        let limit = of_profile.unwrap_or(u32::MAX).min(gl.get_parameter_i32(glow::MAX_TEXTURE_IMAGE_UNITS) as u32);
        let lookups: String = (0..=limit).map(|index| format!("+ texture(maps[{index}], vec2(0))")).collect();
        let fragment = format!(
            "#version 330\nuniform sampler2D maps[{limit} + 1]; out vec4 colour; void main() {{ colour = {lookups}; }}"
        );
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, COVER), (glow::FRAGMENT_SHADER, &fragment)]);
        gl.link_program(program);
        let log = gl.get_program_info_log(program);
        assert!(!gl.get_program_link_status(program));
        let message = format!("GL_MAX_TEXTURE_IMAGE_UNITS, which is {limit} on this device; the program uses {}", limit + 1);
        assert!(log.contains(&message), "{log}");
    }

    fn each_stage_may_use_any_of_32_texture_units(gl) {
        for pname in [
            glow::MAX_VERTEX_TEXTURE_IMAGE_UNITS,
            glow::MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
            glow::MAX_TEXTURE_IMAGE_UNITS,
            glow::MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
        ] {
            assert_eq!(gl.get_parameter_i32(pname), 32, "{pname:#x}");
        }
        let fragment = "#version 430
            layout(binding = gl_MaxTextureImageUnits - 1) uniform sampler2D last; out vec4 colour;
            void main() {
                vec3 units = vec3(gl_MaxVertexTextureImageUnits, gl_MaxGeometryTextureImageUnits, gl_MaxComputeTextureImageUnits);
                colour = vec4(texelFetch(last, ivec2(0), 0).x, units / 255.0);
            }";
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, COVER), (glow::FRAGMENT_SHADER, fragment)]);
        gl.link_program(program);
        gl.use_program(Some(program));
        gl.active_texture(glow::TEXTURE31);
        texture(gl, glow::TEXTURE_2D);
        gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::R8, 1, 1);
        let texel = PixelUnpackData::Slice(Some(&[77]));
        gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, 1, 1, glow::RED, glow::UNSIGNED_BYTE, texel);
        assert_eq!(draw(gl), [[77, 32, 32, 32]; WIDTH]);
    }

    fn limits_are_no_higher_than_the_profiles(gl) {
        let profile = profile().unwrap_or_default();
        for (pname, least) in [
            (glow::MAX_DRAW_BUFFERS, 4),
            (glow::MAX_COLOR_ATTACHMENTS, 4),
            (glow::MAX_TEXTURE_SIZE, 8192),
            (glow::MAX_CUBE_MAP_TEXTURE_SIZE, 4096),
            (glow::MAX_RENDERBUFFER_SIZE, 8192),
            (glow::MAX_ARRAY_TEXTURE_LAYERS, 256),
            (glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS, 96),
            (glow::MAX_FRAGMENT_INPUT_COMPONENTS, 60),
        ] {
            let allowed = least..=profile.gl_limit(pname).unwrap_or(u32::MAX);
            assert!(allowed.contains(&(gl.get_parameter_i32(pname) as u32)), "{pname:#x}");
        }

        texture(gl, glow::TEXTURE_2D_ARRAY);
        gl.tex_storage_3d(glow::TEXTURE_2D_ARRAY, 1, glow::R8, 1, 1, gl.get_parameter_i32(glow::MAX_ARRAY_TEXTURE_LAYERS) + 1);
        assert_eq!(gl.get_error(), glow::INVALID_VALUE);
    }
}

fn profile() -> Option<Device> {
    Device::named(&std::env::var("GLSLATE_DEVICE").ok()?)
}

#[test]
fn rerun_on_each_phone() {
    for phone in Phone::ALL {
        rerun(Host::ProfileOf(phone), &["devices::"]);
    }
}

#[test]
fn rerun_on_hosts_with_no_buffer_textures() {
    for host in [Host::Es31, Host::Es30] {
        rerun(host, &["devices::a_buffer_texture"]);
    }
}

//! A texture for each sampler and image, shaped as each API wants it.

use glow::{HasContext, PixelUnpackData};
use glslate::reflect::{Dimension, ImageFormat, ScalarKind, TextureShape};
use test_support::egl::Api;
use test_support::gl::Gl;

use super::inputs;

/// An internal format, and the format and type of its pixels.
#[derive(Clone, Copy)]
pub struct Format(pub u32, pub u32, pub u32);

impl Format {
    pub fn four_of(kind: ScalarKind) -> Self {
        match kind {
            ScalarKind::Int => Self(glow::RGBA32I, glow::RGBA_INTEGER, glow::INT),
            ScalarKind::Uint => Self(glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT),
            _ => Self(glow::RGBA32F, glow::RGBA, glow::FLOAT),
        }
    }

    fn of(shape: TextureShape, declared: Option<ImageFormat>) -> Self {
        match declared.map(ImageFormat::gl_enum) {
            _ if shape.shadow => Self(glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT),
            Some(glow::R32F) => Self(glow::R32F, glow::RED, glow::FLOAT),
            Some(glow::R32I) => Self(glow::R32I, glow::RED_INTEGER, glow::INT),
            Some(glow::R32UI) => Self(glow::R32UI, glow::RED_INTEGER, glow::UNSIGNED_INT),
            Some(glow::RGBA8) => Self(glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE),
            _ => Self::four_of(shape.texel),
        }
    }
}

pub struct Texture {
    pub handle: glow::Texture,
    pub format: Format,
}

/// Width and height differ, so that swapping them shows.
pub const WIDTH: i32 = 8;
pub const HEIGHT: i32 = 4;
pub const SAMPLES: i32 = 4;
pub const LEVELS: i32 = 3;
const LAYERS: i32 = 3;

/// The target, and the size as that target counts it. GLES has 2D textures in place of 1D and rectangle ones.
fn target_and_size(api: Api, shape: TextureShape) -> (u32, [i32; 3]) {
    let desktop = api == Api::Desktop;
    match (shape.dimension, shape.arrayed, shape.multisampled) {
        (Dimension::D1, false, _) => (if desktop { glow::TEXTURE_1D } else { glow::TEXTURE_2D }, [WIDTH, 1, 1]),
        (Dimension::D1, true, _) if desktop => (glow::TEXTURE_1D_ARRAY, [WIDTH, LAYERS, 1]),
        (Dimension::D1, true, _) => (glow::TEXTURE_2D_ARRAY, [WIDTH, 1, LAYERS]),
        (Dimension::Rect, ..) if desktop => (glow::TEXTURE_RECTANGLE, [WIDTH, HEIGHT, 1]),
        (Dimension::D2, false, true) => (glow::TEXTURE_2D_MULTISAMPLE, [WIDTH, HEIGHT, 1]),
        (Dimension::D2, true, true) => (glow::TEXTURE_2D_MULTISAMPLE_ARRAY, [WIDTH, HEIGHT, LAYERS]),
        (Dimension::D2, true, false) => (glow::TEXTURE_2D_ARRAY, [WIDTH, HEIGHT, LAYERS]),
        (Dimension::D3, ..) => (glow::TEXTURE_3D, [WIDTH, HEIGHT, 4]),
        (Dimension::Cube, false, _) => (glow::TEXTURE_CUBE_MAP, [WIDTH, WIDTH, 1]),
        (Dimension::Cube, true, _) => (glow::TEXTURE_CUBE_MAP_ARRAY, [WIDTH, WIDTH, 6 * LAYERS]),
        (Dimension::Buffer, ..) => (glow::TEXTURE_BUFFER, [WIDTH, 1, 1]),
        _ => (glow::TEXTURE_2D, [WIDTH, HEIGHT, 1]),
    }
}

/// Makes a texture on the active unit. Its texels come from `name`, and floats lie between 0 and 1.
pub fn create(gl: &Gl, name: &str, shape: TextureShape, declared: Option<ImageFormat>) -> Texture {
    let (target, size @ [width, height, depth]) = target_and_size(gl.api(), shape);
    let format = Format::of(shape, declared);
    let prefix = if shape.texel == ScalarKind::Float { "t_" } else { "" };
    let texels = |part: i32, [width, height, depth]: [i32; 3]| {
        inputs::components(&format!("{prefix}{name}{part}"), shape.texel, (4 * width * height * depth) as u32)
    };
    // SAFETY: the context is current, the signatures are GL's, and each upload has four words for every texel.
    unsafe {
        let handle = gl.create_texture().unwrap();
        gl.bind_texture(target, Some(handle));
        match target {
            glow::TEXTURE_BUFFER => {
                let buffer = super::run::create_buffer(gl, target, &texels(0, size));
                gl.tex_buffer(target, format.0, Some(buffer));
            }
            glow::TEXTURE_2D_MULTISAMPLE | glow::TEXTURE_2D_MULTISAMPLE_ARRAY => {
                if shape.arrayed {
                    call!(glTexStorage3DMultisample(target, SAMPLES, format.0, width, height, depth, 1u8));
                } else {
                    gl.tex_storage_2d_multisample(target, SAMPLES, format.0, width, height, true);
                }
                // These cannot be uploaded, so each layer is cleared to a colour of its own.
                for layer in 0..depth {
                    let colour = texels(layer, [1, 1, 1]);
                    call!(glClearTexSubImage(
                        handle.0.get(),
                        0,
                        0,
                        0,
                        layer,
                        width,
                        height,
                        1,
                        format.1,
                        format.2,
                        colour.as_ptr()
                    ));
                }
            }
            _ => {
                let levels = if shape.dimension == Dimension::Rect { 1 } else { LEVELS };
                allocate(gl, target, levels, format, size);
                for level in 0..levels {
                    let shrunk = |extent: i32, shrinks: bool| if shrinks { (extent >> level).max(1) } else { extent };
                    let height = shrunk(height, target != glow::TEXTURE_1D_ARRAY);
                    let size = [shrunk(width, true), height, shrunk(depth, target == glow::TEXTURE_3D)];
                    let faces = if target == glow::TEXTURE_CUBE_MAP { 6 } else { 1 };
                    for face in 0..faces {
                        let target = if faces == 6 { glow::TEXTURE_CUBE_MAP_POSITIVE_X + face as u32 } else { target };
                        upload(gl, target, level, format, size, &texels(level * 6 + face, size));
                    }
                }
                set_sampling(gl, target, shape);
            }
        }
        Texture { handle, format }
    }
}

fn dimensions(target: u32) -> u8 {
    match target {
        glow::TEXTURE_1D => 1,
        glow::TEXTURE_3D | glow::TEXTURE_2D_ARRAY | glow::TEXTURE_CUBE_MAP_ARRAY => 3,
        _ => 2,
    }
}

fn allocate(gl: &Gl, target: u32, levels: i32, format: Format, [width, height, depth]: [i32; 3]) {
    // SAFETY: the context is current.
    unsafe {
        match dimensions(target) {
            1 => gl.tex_storage_1d(target, levels, format.0, width),
            2 => gl.tex_storage_2d(target, levels, format.0, width, height),
            _ => gl.tex_storage_3d(target, levels, format.0, width, height, depth),
        }
    }
}

fn upload(gl: &Gl, target: u32, level: i32, format: Format, [width, height, depth]: [i32; 3], words: &[u32]) {
    assert_eq!(words.len() as i32, 4 * width * height * depth);
    let pixels = PixelUnpackData::Slice(Some(bytemuck::cast_slice(words)));
    // SAFETY: the context is current, the signature is GL's, and no format has more than four words a texel.
    unsafe {
        match dimensions(target) {
            1 => call!(glTexSubImage1D(target, level, 0, width, format.1, format.2, words.as_ptr())),
            2 => gl.tex_sub_image_2d(target, level, 0, 0, width, height, format.1, format.2, pixels),
            _ => gl.tex_sub_image_3d(target, level, 0, 0, 0, width, height, depth, format.1, format.2, pixels),
        }
    }
}

fn set_sampling(gl: &Gl, target: u32, shape: TextureShape) {
    // SAFETY: the context is current.
    let set = |name, value: u32| unsafe { gl.tex_parameter_i32(target, name, value as i32) };
    set(glow::TEXTURE_MAG_FILTER, glow::NEAREST);
    if shape.dimension == Dimension::Rect {
        set(glow::TEXTURE_MIN_FILTER, glow::NEAREST);
        set(glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE);
        set(glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE);
    } else {
        set(glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST);
    }
    if shape.shadow {
        set(glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE);
    }
}

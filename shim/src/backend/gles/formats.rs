//! What ES can do with each format.

use glslate::reflect::ImageFormat;
use rustc_hash::FxHashMap;

use super::check::attempt;
use super::features::{Features, has};
use super::host;
use crate::backend::{FormatCaps, FormatUses, SizedFormat};
use crate::gl::{self, types::*};
use crate::pixels::{Class, Encoding, Layout, Scalar, own_layout, sized_formats};

/// GL numbers each family of compressed formats in a row.
const COMPRESSED: [(GLenum, GLenum, Features); 4] = [
    (gl::COMPRESSED_RGB_S3TC_DXT1_EXT, gl::COMPRESSED_RGBA_S3TC_DXT5_EXT, Features::S3TC),
    (gl::COMPRESSED_SRGB_S3TC_DXT1_EXT, gl::COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, Features::S3TC_SRGB),
    (gl::COMPRESSED_RED_RGTC1, gl::COMPRESSED_SIGNED_RG_RGTC2, Features::RGTC),
    (gl::COMPRESSED_RGBA_BPTC_UNORM, gl::COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, Features::BPTC),
];

pub fn table() -> FxHashMap<SizedFormat, FormatCaps> {
    let plain = sized_formats().filter_map(|format| {
        let layout = own_layout(format).map(|(format, ty)| Layout::known(format, ty))?;
        Some((format, uses(format, layout), read_layout(format, layout)))
    });
    let compressed = COMPRESSED.into_iter().filter(|row| has(row.2)).flat_map(|(first, last, _)| first..=last);
    let compressed = compressed.map(|format| (format, FormatUses::SAMPLE | FormatUses::FILTER, None));
    let describe = |(format, uses, read_layout): (GLenum, FormatUses, Option<Layout>)| {
        let renders = uses.contains(FormatUses::RENDER);
        let samples = |target, is_there: bool| if is_there { sample_counts(target, format) } else { Vec::new() };
        let caps = FormatCaps {
            uses,
            read_layout: read_layout.filter(|_| renders),
            renderbuffer_samples: samples(gl::RENDERBUFFER, renders),
            texture_samples: samples(gl::TEXTURE_2D_MULTISAMPLE, renders && has(Features::ES_3_1)),
        };
        (SizedFormat(format), caps)
    };
    plain.chain(compressed).map(describe).collect()
}

fn is_signed_normalized(layout: Layout) -> bool {
    layout.class == Class::Color && matches!(layout.ty, gl::BYTE | gl::SHORT)
}

fn uses(format: GLenum, layout: Layout) -> FormatUses {
    let is_color = layout.class == Class::Color;
    let is_image_format = ImageFormat::from_gl_enum(format).is_some_and(|format| format.for_essl() == format);
    if is_color && matches!(layout.ty, gl::SHORT | gl::UNSIGNED_SHORT) && !has(Features::NORM16) {
        return FormatUses::empty();
    }
    let is_float32 = layout.ty == gl::FLOAT;
    let has_three = matches!(layout.encoding, Encoding::Array(_)) && layout.channels.len() == 3 && format != gl::RGB8;
    let renders = !has_three && format != gl::RGB9_E5 && (!is_signed_normalized(layout) || has(Features::RENDER_SNORM));
    let mut uses = FormatUses::SAMPLE;
    uses.set(FormatUses::STORE, is_image_format);
    uses.set(FormatUses::SAMPLE_BUFFER, has(Features::TEXTURE_BUFFER));
    uses.set(FormatUses::STORE_BUFFER, is_image_format && has(Features::TEXTURE_BUFFER));
    uses.set(FormatUses::FILTER, is_color && (!is_float32 || has(Features::FLOAT_LINEAR)));
    uses.set(FormatUses::RENDER, renders);
    uses.set(FormatUses::BLEND, renders && is_color && (!is_float32 || has(Features::FLOAT_BLEND)));
    uses
}

/// ES reads each kind of colour buffer in one layout.
fn read_layout(format: GLenum, layout: Layout) -> Option<Layout> {
    let (channels, ty) = match (layout.class, layout.encoding) {
        (Class::Integer, Encoding::Array(Scalar::I8 | Scalar::I16 | Scalar::I32)) => (gl::RGBA_INTEGER, gl::INT),
        (Class::Integer, _) => (gl::RGBA_INTEGER, gl::UNSIGNED_INT),
        // Drivers read negative normalised values as zero.
        _ if is_signed_normalized(layout) => return None,
        (Class::Color, Encoding::Array(Scalar::F16 | Scalar::F32) | Encoding::R11G11B10Float) => (gl::RGBA, gl::FLOAT),
        (_, Encoding::SharedExponent) => return None,
        (Class::Color, Encoding::Packed { .. }) if format != gl::RGB10_A2 => (gl::RGBA, gl::UNSIGNED_BYTE),
        (Class::Color, _) => (gl::RGBA, layout.ty),
        _ => return has(Features::READ_DEPTH_STENCIL).then_some(layout),
    };
    Some(Layout::known(channels, ty))
}

fn sample_counts(target: GLenum, format: GLenum) -> Vec<u32> {
    let mut counts = [0; 16];
    // SAFETY: the capacity is the array's.
    let query = || unsafe { host::GetInternalformativ(target, format, gl::SAMPLES, 16, counts.as_mut_ptr()) };
    // A format that the host cannot render to has none.
    let _ = attempt(query);
    counts.into_iter().filter(|&count| count > 0).map(GLint::cast_unsigned).collect()
}

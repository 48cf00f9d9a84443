//! What the device can do, in the interface's terms.

use ash::vk::{self, FormatFeatureFlags as Can};
use glslate::reflect::ImageFormat;

use super::candidate::name_of;
use super::device::{device, has, limits};
use super::features::Features;
use super::formats::{Format, layout_of};
use super::images::usual_usage;
use super::texels::DEPTH_AND_STENCIL;
use crate::backend::{Abilities, Caps, FormatCaps, FormatUses, SizedFormat};
use crate::gl;
use crate::pixels::{Class, Layout};

/// What Vulkan 1.1 has on a device that we accept, or this back end makes up for.
const ALWAYS: &[Abilities] = &[
    Abilities::ANY_CAPTURE_LAYOUT,
    Abilities::BASE_INSTANCE,
    Abilities::BASE_VERTEX,
    Abilities::BORDER_CLAMP,
    Abilities::BUFFER_STORAGE,
    Abilities::COLOR_BUFFER_FLOAT,
    Abilities::COMPUTE,
    Abilities::COPY_IMAGE,
    Abilities::COUNTS_CAPTURES,
    Abilities::COUNTS_PRIMITIVES,
    Abilities::DEPTH_FROM_ZERO,
    Abilities::DRAW_BUFFERS_INDEXED,
    Abilities::DRAW_PARAMETERS,
    Abilities::EMPTY_TARGETS,
    Abilities::EXACT_SAMPLES,
    Abilities::FIXED_ATTRIBUTES,
    Abilities::GL_4,
    Abilities::INDIRECT,
    Abilities::MULTISAMPLE_ARRAY,
    Abilities::MULTISAMPLE_TEXTURE,
    Abilities::SAMPLER_BIAS,
    Abilities::SRGB_DECODE,
    Abilities::SRGB_WRITE_CONTROL,
    Abilities::STENCIL_SAMPLING,
    Abilities::STENCIL_TEXTURE,
    Abilities::TEXTURE_BUFFER,
    Abilities::TEXTURE_GATHER,
    Abilities::TEXTURE_VIEW,
    Abilities::VERTEX_BINDINGS,
];

/// Clip distances and clip control are not here: Vulkan cannot switch them, so they are always compiled in.
const OPTIONAL: &[(Features, Abilities)] = &[
    (Features::ANISOTROPY, Abilities::ANISOTROPY),
    (Features::CUBE_ARRAY, Abilities::CUBE_MAP_ARRAY),
    (Features::DEPTH_BIAS_CLAMP, Abilities::POLYGON_OFFSET_CLAMP),
    (Features::DEPTH_CLAMP, Abilities::DEPTH_CLAMP),
    (Features::DUAL_SOURCE, Abilities::DUAL_SOURCE_BLEND),
    (Features::GATHER_EXTENDED, Abilities::GPU_SHADER5),
    (Features::GEOMETRY, Abilities::GEOMETRY),
    (Features::LOGIC_OP, Abilities::LOGIC_OP),
    (Features::MIRROR_CLAMP, Abilities::MIRROR_CLAMP),
    (Features::MULTI_DRAW, Abilities::MULTI_DRAW),
    (Features::MULTI_DRAW.union(Features::INDIRECT_COUNT), Abilities::INDIRECT_COUNT),
    (Features::POLYGON_MODE, Abilities::POLYGON_MODE),
    (Features::SAMPLE_SHADING, Abilities::SAMPLE_SHADING),
    (Features::TESSELLATION, Abilities::TESSELLATION),
];

pub fn read() -> Caps {
    let (device, physical) = (device(), &device().physical);
    let device_name = name_of(&physical.properties);
    tracing::info!(
        "host: {device_name}, Vulkan driver {:#x}, {:?}",
        physical.properties.driver_version,
        physical.features
    );

    let optional = OPTIONAL.iter().filter(|row| has(row.0)).map(|row| row.1);
    let mut abilities: Abilities = optional.chain(ALWAYS.iter().copied()).collect();
    abilities.set(Abilities::TIMER_QUERY, physical.timestamp_bits > 0);
    abilities.set(Abilities::SHORT_TRIPLES, super::vertices::fetches_short_triples());

    Caps {
        backend: "Vulkan",
        without_storage: Vec::new(),
        device_name,
        device: device.for_translator.clone(),
        limits: super::limits::checked(),
        abilities,
        formats: device.formats.by_gl.iter().map(|(&gl, format)| (gl, describe(gl, format))).collect(),
        reported: super::limits::reported(),
    }
}

fn describe(SizedFormat(gl): SizedFormat, format: &Format) -> FormatCaps {
    let in_buffers = device().formats.of_buffers(format.raw);
    let is_for_images =
        ImageFormat::from_gl_enum(gl).is_some_and(|own| own.for_essl() == own || has(Features::EXTENDED_IMAGE_FORMATS));
    // GL lets no one draw to these.
    let renders = format.can_be_attached() && gl != gl::RGB9_E5 && format.bytes != 12;
    let uses = [
        (FormatUses::SAMPLE, format.can.contains(Can::SAMPLED_IMAGE)),
        (FormatUses::FILTER, format.can.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR) && format.class != Class::Stencil),
        (FormatUses::RENDER, renders),
        (FormatUses::BLEND, renders && format.can.contains(Can::COLOR_ATTACHMENT_BLEND)),
        (FormatUses::STORE, is_for_images && format.can.contains(Can::STORAGE_IMAGE)),
        (FormatUses::SAMPLE_BUFFER, in_buffers.contains(Can::UNIFORM_TEXEL_BUFFER)),
        (FormatUses::STORE_BUFFER, is_for_images && in_buffers.contains(Can::STORAGE_TEXEL_BUFFER)),
    ];
    let samples = if renders { sample_counts(format) } else { Vec::new() };
    let (channels, ty) = DEPTH_AND_STENCIL;
    let read_layout = if format.class.is_color() { layout_of(gl) } else { Some(Layout::known(channels, ty)) };
    FormatCaps {
        uses: uses.into_iter().filter(|row| row.1).map(|row| row.0).collect(),
        read_layout: read_layout.filter(|_| renders),
        renderbuffer_samples: samples.clone(),
        texture_samples: samples,
    }
}

/// Those that colours and depths both have, so that any two attachments can have the same.
pub fn common_sample_counts() -> vk::SampleCountFlags {
    let limits = limits();
    limits.framebuffer_color_sample_counts
        & limits.framebuffer_depth_sample_counts
        & limits.framebuffer_stencil_sample_counts
}

/// Greatest first, without one.
pub fn listed(counts: vk::SampleCountFlags) -> Vec<u32> {
    [16, 8, 4, 2].into_iter().filter(|count| counts.as_raw() & count != 0).collect()
}

fn sample_counts(format: &Format) -> Vec<u32> {
    let (instance, physical) = (&device().instance.raw, device().physical.raw);
    let (ty, tiling, usage) = (vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL, usual_usage(format));
    // SAFETY: the device is the instance's.
    let properties = unsafe {
        instance.get_physical_device_image_format_properties(
            physical,
            format.raw,
            ty,
            tiling,
            usage,
            Default::default(),
        )
    };
    listed(properties.unwrap_or_default().sample_counts & common_sample_counts())
}

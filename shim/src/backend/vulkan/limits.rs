//! Vulkan's limits as GL's.

use glslate::vulkan::LinkLimits;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::caps::{common_sample_counts, listed};
use super::device::{device, has, limits};
use super::features::Features;
use crate::backend::{Limits, MAX_COLORS};
use crate::gl::{self, GLenum};

/// What desktop drivers have in one stage. Games size arrays by these, so a phone's half a million would not do.
const STAGE_SAMPLERS: u32 = 32;
const STAGE_IMAGES: u32 = 32;
const COUNTER_BUFFERS: u32 = LinkLimits::COUNTER_BUFFERS;
const COUNTERS: u32 = LinkLimits::STAGE_COUNTERS;
const TEXTURE_UNITS: u32 = 192;
const TEXTURE_SIZE: u32 = 16384;
const UNIFORM_BLOCK_BYTES: u32 = 65536;
/// The room left beside the loose uniforms for those that translation adds.
const OWN_UNIFORM_BYTES: u32 = 1024;
const BUFFER_TEXELS: u32 = 1 << 27;
/// Of those that an added geometry stage makes. It has no limit of its own.
const WIDEST_ADDED_LINE: f32 = 127.0;
const STAGES: u32 = 6;

/// For each stage: its limits on uniform components, with those in blocks, uniform blocks and samplers; and then on
/// storage blocks, images, counter buffers and counters.
#[rustfmt::skip]
const BY_STAGE: [(Features, [GLenum; 4], [GLenum; 4]); STAGES as usize] = {
    use gl::*;
    let always = Features::empty();
    [
        (always,
         [MAX_VERTEX_UNIFORM_COMPONENTS, MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS, MAX_VERTEX_UNIFORM_BLOCKS,
          MAX_VERTEX_TEXTURE_IMAGE_UNITS],
         [MAX_VERTEX_SHADER_STORAGE_BLOCKS, MAX_VERTEX_IMAGE_UNIFORMS, MAX_VERTEX_ATOMIC_COUNTER_BUFFERS,
          MAX_VERTEX_ATOMIC_COUNTERS]),
        (Features::TESSELLATION,
         [MAX_TESS_CONTROL_UNIFORM_COMPONENTS, MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS,
          MAX_TESS_CONTROL_UNIFORM_BLOCKS, MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS],
         [MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS, MAX_TESS_CONTROL_IMAGE_UNIFORMS,
          MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS, MAX_TESS_CONTROL_ATOMIC_COUNTERS]),
        (Features::TESSELLATION,
         [MAX_TESS_EVALUATION_UNIFORM_COMPONENTS, MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS,
          MAX_TESS_EVALUATION_UNIFORM_BLOCKS, MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS],
         [MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS, MAX_TESS_EVALUATION_IMAGE_UNIFORMS,
          MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS, MAX_TESS_EVALUATION_ATOMIC_COUNTERS]),
        (Features::GEOMETRY,
         [MAX_GEOMETRY_UNIFORM_COMPONENTS, MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS, MAX_GEOMETRY_UNIFORM_BLOCKS,
          MAX_GEOMETRY_TEXTURE_IMAGE_UNITS],
         [MAX_GEOMETRY_SHADER_STORAGE_BLOCKS, MAX_GEOMETRY_IMAGE_UNIFORMS, MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS,
          MAX_GEOMETRY_ATOMIC_COUNTERS]),
        (always,
         [MAX_FRAGMENT_UNIFORM_COMPONENTS, MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS, MAX_FRAGMENT_UNIFORM_BLOCKS,
          MAX_TEXTURE_IMAGE_UNITS],
         [MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, MAX_FRAGMENT_IMAGE_UNIFORMS, MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS,
          MAX_FRAGMENT_ATOMIC_COUNTERS]),
        (always,
         [MAX_COMPUTE_UNIFORM_COMPONENTS, MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS, MAX_COMPUTE_UNIFORM_BLOCKS,
          MAX_COMPUTE_TEXTURE_IMAGE_UNITS],
         [MAX_COMPUTE_SHADER_STORAGE_BLOCKS, MAX_COMPUTE_IMAGE_UNIFORMS, MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS,
          MAX_COMPUTE_ATOMIC_COUNTERS]),
    ]
};

pub fn uniform_blocks() -> u32 {
    LinkLimits(limits()).uniform_blocks()
}

pub fn storage_blocks() -> u32 {
    LinkLimits(limits()).storage_blocks()
}

fn images() -> u32 {
    limits().max_per_stage_descriptor_storage_images.min(STAGE_IMAGES)
}

fn point_size() -> f32 {
    if has(Features::LARGE_POINTS) { limits().point_size_range[1] } else { 1.0 }
}

pub fn line_width() -> f32 {
    if has(Features::WIDE_LINES) { limits().line_width_range[1] } else { 1.0 }
}

pub fn checked() -> Limits {
    let own = limits();
    let attached = own.max_framebuffer_width.min(own.max_framebuffer_height).min(TEXTURE_SIZE);
    Limits {
        texture_units: TEXTURE_UNITS,
        image_units: STAGE_IMAGES,
        texture_size: own.max_image_dimension2_d.min(attached),
        texture_3d_size: own.max_image_dimension3_d.min(2048),
        cube_map_size: own.max_image_dimension_cube.min(attached),
        renderbuffer_size: own.max_image_dimension2_d.min(attached),
        array_layers: own.max_image_array_layers.min(2048),
        buffer_texels: own.max_texel_buffer_elements.min(BUFFER_TEXELS),
        lod_bias: own.max_sampler_lod_bias.min(16.0),
        point_size: point_size(),
        line_width: line_width(),
        viewport_size: own.max_viewport_dimensions.map(|side| side.min(TEXTURE_SIZE)),
        draw_buffers: own.max_color_attachments.min(own.max_fragment_output_attachments).min(MAX_COLORS as u32),
        vertex_stride: 2048,
        vertex_offset: 2047,
        vertex_divisor: device().greatest_divisor,
        patch_vertices: if has(Features::TESSELLATION) { own.max_tessellation_patch_size } else { 0 },
        work_groups: own.max_compute_work_group_count.map(|count| count.min(i32::MAX as u32)),
        timer_bits: device().physical.timestamp_bits,

        uniform_buffers: uniform_blocks() * STAGES,
        storage_buffers: LinkLimits::STAGE_STORAGE_BLOCKS * STAGES,
        counter_buffers: COUNTER_BUFFERS,
        fragment_storage_blocks: storage_blocks(),
        uniform_alignment: own.min_uniform_buffer_offset_alignment as u32,
        storage_alignment: own.min_storage_buffer_offset_alignment as u32,
        texel_alignment: own.min_texel_buffer_offset_alignment as u32,
    }
}

fn of_resources(checked: &Limits) -> Vec<(GLenum, u32)> {
    let block_bytes = limits().max_uniform_buffer_range.min(UNIFORM_BLOCK_BYTES);
    // The stages' loose uniforms share one block, in which an array's every element takes four components.
    let components = (block_bytes - OWN_UNIFORM_BYTES) / 16;
    let with_blocks = components + uniform_blocks() * block_bytes / 4;
    let samplers = limits().max_per_stage_descriptor_samplers.min(STAGE_SAMPLERS);
    let mut all = vec![
        (gl::MAX_VERTEX_UNIFORM_VECTORS, components / 4),
        (gl::MAX_FRAGMENT_UNIFORM_VECTORS, components / 4),
        (gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS, checked.texture_units),
        (gl::MAX_IMAGE_UNITS, checked.image_units),
        (gl::MAX_COMBINED_IMAGE_UNIFORMS, limits().max_descriptor_set_storage_images.min(images() * STAGES)),
        (gl::MAX_COMBINED_SHADER_OUTPUT_RESOURCES, limits().max_fragment_combined_output_resources.min(1024)),
        (gl::MAX_UNIFORM_BUFFER_BINDINGS, checked.uniform_buffers),
        (gl::MAX_COMBINED_UNIFORM_BLOCKS, checked.uniform_buffers),
        (gl::MAX_UNIFORM_BLOCK_SIZE, block_bytes),
        (gl::UNIFORM_BUFFER_OFFSET_ALIGNMENT, checked.uniform_alignment),
        (gl::MAX_ATOMIC_COUNTER_BUFFER_BINDINGS, COUNTER_BUFFERS),
        (gl::MAX_COMBINED_ATOMIC_COUNTER_BUFFERS, COUNTER_BUFFERS * STAGES),
        (gl::MAX_COMBINED_ATOMIC_COUNTERS, COUNTERS * STAGES),
        (gl::MAX_ATOMIC_COUNTER_BUFFER_SIZE, COUNTERS * 4),
        (gl::MAX_SHADER_STORAGE_BUFFER_BINDINGS, checked.storage_buffers),
        (
            gl::MAX_COMBINED_SHADER_STORAGE_BLOCKS,
            limits().max_descriptor_set_storage_buffers.min(checked.storage_buffers),
        ),
        (gl::MAX_SHADER_STORAGE_BLOCK_SIZE, limits().max_storage_buffer_range.min(i32::MAX as u32)),
        (gl::SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, checked.storage_alignment),
    ];
    for (stage, read, written) in BY_STAGE {
        if !has(stage) {
            all.extend(read.into_iter().chain(written).map(|pname| (pname, 0)));
            continue;
        }
        all.extend(read.into_iter().zip([components, with_blocks, uniform_blocks(), samplers]));
        all.extend(written.into_iter().zip([storage_blocks(), images(), COUNTER_BUFFERS, COUNTERS]));
    }
    all
}

fn of_stages(checked: &Limits) -> Vec<(GLenum, u32)> {
    let own = limits();
    // The position and the point size take the room of two locations, where GL counts them apart.
    let varyings = (own.max_vertex_output_components - 8).min(own.max_fragment_input_components);
    let mut all = vec![
        (gl::MAX_VARYING_COMPONENTS, varyings),
        (gl::MAX_VARYING_VECTORS, varyings / 4),
        (gl::MAX_VERTEX_OUTPUT_COMPONENTS, own.max_vertex_output_components),
        (gl::MAX_FRAGMENT_INPUT_COMPONENTS, own.max_fragment_input_components),
        (gl::MAX_COMPUTE_WORK_GROUP_INVOCATIONS, own.max_compute_work_group_invocations),
        (gl::MAX_COMPUTE_SHARED_MEMORY_SIZE, own.max_compute_shared_memory_size),
    ];
    // A stage that the device lacks has limits of zero.
    all.extend([
        (gl::MAX_PATCH_VERTICES, checked.patch_vertices),
        (gl::MAX_TESS_GEN_LEVEL, own.max_tessellation_generation_level),
        (gl::MAX_TESS_PATCH_COMPONENTS, own.max_tessellation_control_per_patch_output_components),
        (gl::MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS, own.max_tessellation_control_total_output_components),
        (gl::MAX_TESS_CONTROL_INPUT_COMPONENTS, own.max_tessellation_control_per_vertex_input_components),
        (gl::MAX_TESS_CONTROL_OUTPUT_COMPONENTS, own.max_tessellation_control_per_vertex_output_components),
        (gl::MAX_TESS_EVALUATION_INPUT_COMPONENTS, own.max_tessellation_evaluation_input_components),
        (gl::MAX_TESS_EVALUATION_OUTPUT_COMPONENTS, own.max_tessellation_evaluation_output_components),
        (gl::PRIMITIVE_RESTART_FOR_PATCHES_SUPPORTED, 1),
        (gl::MAX_GEOMETRY_OUTPUT_VERTICES, own.max_geometry_output_vertices),
        (gl::MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS, own.max_geometry_total_output_components),
        (gl::MAX_GEOMETRY_SHADER_INVOCATIONS, own.max_geometry_shader_invocations),
        (gl::MAX_GEOMETRY_INPUT_COMPONENTS, own.max_geometry_input_components),
        (gl::MAX_GEOMETRY_OUTPUT_COMPONENTS, own.max_geometry_output_components),
        (gl::LAYER_PROVOKING_VERTEX, gl::UNDEFINED_VERTEX),
    ]);
    all
}

fn of_the_rest(checked: &Limits) -> Vec<(GLenum, u32)> {
    let own = limits();
    let most = |counts| listed(counts & common_sample_counts()).first().copied().unwrap_or(1);
    vec![
        (gl::SUBPIXEL_BITS, own.sub_pixel_precision_bits),
        (gl::MAX_ELEMENT_INDEX, own.max_draw_indexed_index_value),
        (gl::MAX_ELEMENTS_INDICES, 1 << 20),
        (gl::MAX_ELEMENTS_VERTICES, 1 << 20),
        (gl::MAX_SERVER_WAIT_TIMEOUT, u32::MAX),
        (gl::MAX_TEXTURE_SIZE, checked.texture_size),
        (gl::MAX_3D_TEXTURE_SIZE, checked.texture_3d_size),
        (gl::MAX_CUBE_MAP_TEXTURE_SIZE, checked.cube_map_size),
        (gl::MAX_ARRAY_TEXTURE_LAYERS, checked.array_layers),
        (gl::MAX_RENDERBUFFER_SIZE, checked.renderbuffer_size),
        (gl::MAX_FRAMEBUFFER_WIDTH, checked.renderbuffer_size),
        (gl::MAX_FRAMEBUFFER_HEIGHT, checked.renderbuffer_size),
        (gl::MAX_FRAMEBUFFER_LAYERS, own.max_framebuffer_layers),
        (gl::MAX_FRAMEBUFFER_SAMPLES, most(own.framebuffer_no_attachments_sample_counts)),
        (gl::MAX_SAMPLES, most(own.framebuffer_color_sample_counts)),
        (gl::MAX_COLOR_TEXTURE_SAMPLES, most(own.sampled_image_color_sample_counts)),
        (gl::MAX_DEPTH_TEXTURE_SAMPLES, most(own.sampled_image_depth_sample_counts)),
        (gl::MAX_INTEGER_SAMPLES, most(own.sampled_image_integer_sample_counts)),
        (gl::FRAGMENT_INTERPOLATION_OFFSET_BITS, own.sub_pixel_interpolation_offset_bits),
        (gl::MAX_VERTEX_ATTRIB_RELATIVE_OFFSET, checked.vertex_offset),
        (gl::MAX_VERTEX_ATTRIB_STRIDE, checked.vertex_stride),
        (gl::MAX_CULL_DISTANCES, 8),
        (gl::MAX_COMBINED_CLIP_AND_CULL_DISTANCES, 8),
        (gl::MAX_PROGRAM_TEXEL_OFFSET, own.max_texel_offset),
        (gl::MAX_PROGRAM_TEXTURE_GATHER_OFFSET, own.max_texel_gather_offset.max(own.max_texel_offset)),
        (gl::MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS, 128),
        (gl::MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS, 4),
    ]
}

pub fn reported() -> FxHashMap<GLenum, SmallVec<[f64; 3]>> {
    let (own, checked) = (limits(), checked());
    let counts = [of_resources(&checked), of_stages(&checked), of_the_rest(&checked)].concat();
    let others: [(GLenum, SmallVec<[f32; 2]>); 9] = [
        (gl::MAX_VIEWPORT_DIMS, checked.viewport_size.map(|side| side as f32).into()),
        (gl::ALIASED_POINT_SIZE_RANGE, smallvec![1.0, point_size()]),
        (
            gl::ALIASED_LINE_WIDTH_RANGE,
            smallvec![1.0, if has(Features::GEOMETRY) { line_width().max(WIDEST_ADDED_LINE) } else { line_width() }],
        ),
        (gl::MAX_TEXTURE_LOD_BIAS, smallvec![checked.lod_bias]),
        (gl::MAX_TEXTURE_MAX_ANISOTROPY, smallvec![own.max_sampler_anisotropy]),
        (gl::MIN_FRAGMENT_INTERPOLATION_OFFSET, smallvec![own.min_interpolation_offset]),
        (gl::MAX_FRAGMENT_INTERPOLATION_OFFSET, smallvec![own.max_interpolation_offset]),
        (gl::MIN_PROGRAM_TEXEL_OFFSET, smallvec![own.min_texel_offset as f32]),
        (
            gl::MIN_PROGRAM_TEXTURE_GATHER_OFFSET,
            smallvec![own.min_texel_gather_offset.min(own.min_texel_offset) as f32],
        ),
    ];
    let counts = counts.into_iter().map(|(pname, count)| (pname, smallvec![count.into()]));
    counts.chain(others.map(|(pname, values)| (pname, values.into_iter().map(f64::from).collect()))).collect()
}

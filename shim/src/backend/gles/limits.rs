//! The host's limits, narrowed by `GLSLATE_DEVICE`.

use glslate::{Device, Stage};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::check::attempt;
use super::features::{Features, has};
use super::host;
use crate::backend::{Limits, MAX_COLORS};
use crate::gl::{self, types::*};
use crate::settings;

type Reported = FxHashMap<GLenum, SmallVec<[f64; 3]>>;

/// The limits of ES 3.2 and its extensions that are one whole number, and that desktop GL has too.
#[rustfmt::skip]
const INTEGER_LIMITS: &[GLenum] = {
    use gl::*;
    &[
        SUBPIXEL_BITS, MAX_ELEMENT_INDEX, MAX_ELEMENTS_INDICES, MAX_ELEMENTS_VERTICES, MAX_SERVER_WAIT_TIMEOUT,
        MAX_TEXTURE_SIZE, MAX_3D_TEXTURE_SIZE, MAX_CUBE_MAP_TEXTURE_SIZE, MAX_ARRAY_TEXTURE_LAYERS,
        MAX_RENDERBUFFER_SIZE, MAX_TEXTURE_BUFFER_SIZE, TEXTURE_BUFFER_OFFSET_ALIGNMENT,
        MAX_DRAW_BUFFERS, MAX_COLOR_ATTACHMENTS, MAX_FRAMEBUFFER_WIDTH, MAX_FRAMEBUFFER_HEIGHT, MAX_FRAMEBUFFER_LAYERS,
        MAX_FRAMEBUFFER_SAMPLES, MAX_SAMPLES, MAX_COLOR_TEXTURE_SAMPLES, MAX_DEPTH_TEXTURE_SAMPLES, MAX_INTEGER_SAMPLES,
        FRAGMENT_INTERPOLATION_OFFSET_BITS, LAYER_PROVOKING_VERTEX, PRIMITIVE_RESTART_FOR_PATCHES_SUPPORTED,
        MAX_VERTEX_ATTRIB_RELATIVE_OFFSET, MAX_VERTEX_ATTRIB_STRIDE, MAX_CULL_DISTANCES,
        MAX_COMBINED_CLIP_AND_CULL_DISTANCES, MAX_VARYING_COMPONENTS, MAX_VARYING_VECTORS,
        MIN_PROGRAM_TEXEL_OFFSET, MAX_PROGRAM_TEXEL_OFFSET, MIN_PROGRAM_TEXTURE_GATHER_OFFSET,
        MAX_PROGRAM_TEXTURE_GATHER_OFFSET,

        MAX_VERTEX_UNIFORM_COMPONENTS, MAX_VERTEX_UNIFORM_VECTORS, MAX_VERTEX_UNIFORM_BLOCKS,
        MAX_VERTEX_OUTPUT_COMPONENTS, MAX_VERTEX_TEXTURE_IMAGE_UNITS, MAX_VERTEX_ATOMIC_COUNTER_BUFFERS,
        MAX_VERTEX_ATOMIC_COUNTERS, MAX_VERTEX_SHADER_STORAGE_BLOCKS, MAX_VERTEX_IMAGE_UNIFORMS,
        MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS,

        MAX_PATCH_VERTICES, MAX_TESS_GEN_LEVEL, MAX_TESS_PATCH_COMPONENTS, MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS,
        MAX_TESS_CONTROL_UNIFORM_COMPONENTS, MAX_TESS_CONTROL_UNIFORM_BLOCKS, MAX_TESS_CONTROL_INPUT_COMPONENTS,
        MAX_TESS_CONTROL_OUTPUT_COMPONENTS, MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
        MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS, MAX_TESS_CONTROL_ATOMIC_COUNTERS,
        MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS, MAX_TESS_CONTROL_IMAGE_UNIFORMS,
        MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS,

        MAX_TESS_EVALUATION_UNIFORM_COMPONENTS, MAX_TESS_EVALUATION_UNIFORM_BLOCKS,
        MAX_TESS_EVALUATION_INPUT_COMPONENTS, MAX_TESS_EVALUATION_OUTPUT_COMPONENTS,
        MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS, MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS,
        MAX_TESS_EVALUATION_ATOMIC_COUNTERS, MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS,
        MAX_TESS_EVALUATION_IMAGE_UNIFORMS, MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS,

        MAX_GEOMETRY_OUTPUT_VERTICES, MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS, MAX_GEOMETRY_SHADER_INVOCATIONS,
        MAX_GEOMETRY_UNIFORM_COMPONENTS, MAX_GEOMETRY_UNIFORM_BLOCKS, MAX_GEOMETRY_INPUT_COMPONENTS,
        MAX_GEOMETRY_OUTPUT_COMPONENTS, MAX_GEOMETRY_TEXTURE_IMAGE_UNITS, MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS,
        MAX_GEOMETRY_ATOMIC_COUNTERS, MAX_GEOMETRY_SHADER_STORAGE_BLOCKS, MAX_GEOMETRY_IMAGE_UNIFORMS,
        MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS,

        MAX_FRAGMENT_UNIFORM_COMPONENTS, MAX_FRAGMENT_UNIFORM_VECTORS, MAX_FRAGMENT_UNIFORM_BLOCKS,
        MAX_FRAGMENT_INPUT_COMPONENTS, MAX_TEXTURE_IMAGE_UNITS, MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS,
        MAX_FRAGMENT_ATOMIC_COUNTERS, MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, MAX_FRAGMENT_IMAGE_UNIFORMS,
        MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS,

        MAX_COMPUTE_WORK_GROUP_INVOCATIONS, MAX_COMPUTE_SHARED_MEMORY_SIZE, MAX_COMPUTE_UNIFORM_COMPONENTS,
        MAX_COMPUTE_UNIFORM_BLOCKS, MAX_COMPUTE_TEXTURE_IMAGE_UNITS, MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS,
        MAX_COMPUTE_ATOMIC_COUNTERS, MAX_COMPUTE_SHADER_STORAGE_BLOCKS, MAX_COMPUTE_IMAGE_UNIFORMS,
        MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS,

        MAX_COMBINED_TEXTURE_IMAGE_UNITS, MAX_IMAGE_UNITS, MAX_COMBINED_IMAGE_UNIFORMS,
        MAX_COMBINED_SHADER_OUTPUT_RESOURCES, MAX_UNIFORM_BUFFER_BINDINGS, MAX_UNIFORM_BLOCK_SIZE,
        UNIFORM_BUFFER_OFFSET_ALIGNMENT, MAX_COMBINED_UNIFORM_BLOCKS, MAX_ATOMIC_COUNTER_BUFFER_BINDINGS,
        MAX_ATOMIC_COUNTER_BUFFER_SIZE, MAX_COMBINED_ATOMIC_COUNTER_BUFFERS, MAX_COMBINED_ATOMIC_COUNTERS,
        MAX_SHADER_STORAGE_BUFFER_BINDINGS, MAX_SHADER_STORAGE_BLOCK_SIZE, MAX_COMBINED_SHADER_STORAGE_BLOCKS,
        SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS,
        MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS,
    ]
};

/// The others, with their numbers of values.
const FLOAT_LIMITS: [(GLenum, usize); 7] = [
    (gl::MAX_VIEWPORT_DIMS, 2),
    (gl::ALIASED_POINT_SIZE_RANGE, 2),
    (gl::ALIASED_LINE_WIDTH_RANGE, 2),
    (gl::MAX_TEXTURE_LOD_BIAS, 1),
    (gl::MAX_TEXTURE_MAX_ANISOTROPY, 1),
    (gl::MIN_FRAGMENT_INTERPOLATION_OFFSET, 1),
    (gl::MAX_FRAGMENT_INTERPOLATION_OFFSET, 1),
];

pub fn own_limit(pname: GLenum) -> Option<u32> {
    attempt(|| host::integer(pname) as u32).ok()
}

pub fn own_indexed_limit(pname: GLenum, index: GLuint) -> Option<u32> {
    let mut value = 0;
    // SAFETY: an indexed limit is one value.
    attempt(|| unsafe { host::GetIntegeri_v(pname, index, &mut value) }).ok()?;
    Some(value as u32)
}

pub fn reported() -> Reported {
    let integers = INTEGER_LIMITS.iter().filter_map(|&pname| {
        let mut value = 0;
        // SAFETY: the limit is one value.
        attempt(|| unsafe { host::GetInteger64v(pname, &mut value) }).ok()?;
        Some((pname, smallvec![value as f64]))
    });
    let floats = FLOAT_LIMITS.into_iter().filter_map(|(pname, count)| {
        let mut values = [0.0; 2];
        // SAFETY: the limit is at most two values.
        attempt(|| unsafe { host::GetFloatv(pname, values.as_mut_ptr()) }).ok()?;
        Some((pname, values[..count].iter().map(|&value| f64::from(value)).collect()))
    });
    let mut reported: Reported = integers.chain(floats).collect();
    for (&pname, values) in &mut reported {
        if let Some(of_profile) = settings::get().profile.as_ref().and_then(|profile| profile.gl_limit(pname)) {
            // A least offset is negative.
            values[0] = match values[0] < 0.0 {
                true => values[0].max(of_profile.cast_signed().into()),
                false => values[0].min(of_profile.into()),
            };
        }
    }
    reported
}

/// For each stage before the rasterizer, its limits on storage blocks and on images.
const EARLY_STORAGE: [(Stage, [GLenum; 2]); 4] = [
    (Stage::Vertex, [gl::MAX_VERTEX_SHADER_STORAGE_BLOCKS, gl::MAX_VERTEX_IMAGE_UNIFORMS]),
    (Stage::TessControl, [gl::MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS, gl::MAX_TESS_CONTROL_IMAGE_UNIFORMS]),
    (Stage::TessEvaluation, [gl::MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS, gl::MAX_TESS_EVALUATION_IMAGE_UNIFORMS]),
    (Stage::Geometry, [gl::MAX_GEOMETRY_SHADER_STORAGE_BLOCKS, gl::MAX_GEOMETRY_IMAGE_UNIFORMS]),
];

/// The same stages' limits on counter buffers and on counters.
const EARLY_COUNTERS: [[GLenum; 2]; 4] = [
    [gl::MAX_VERTEX_ATOMIC_COUNTER_BUFFERS, gl::MAX_VERTEX_ATOMIC_COUNTERS],
    [gl::MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS, gl::MAX_TESS_CONTROL_ATOMIC_COUNTERS],
    [gl::MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS, gl::MAX_TESS_EVALUATION_ATOMIC_COUNTERS],
    [gl::MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS, gl::MAX_GEOMETRY_ATOMIC_COUNTERS],
];
const COMPUTE_COUNTERS: [GLenum; 2] = [gl::MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS, gl::MAX_COMPUTE_ATOMIC_COUNTERS];

/// Of each kind. Each takes one of the stage's samplers, of which ES promises 16.
pub const SAMPLED_STORAGE: usize = 8;

/// Gives the stages that lack storage, and reports for them what samplers can stand for. Their counters are a
/// compute shader's, since only that uses them.
pub fn add_early_storage(device: &Device, reported: &mut Reported) -> Vec<Stage> {
    let mut lacking = Vec::new();
    for ((stage, limits), counters) in EARLY_STORAGE.into_iter().zip(EARLY_COUNTERS).filter(|_| has(Features::ES_3_1)) {
        if limits.iter().any(|pname| reported.contains_key(pname) && device.gl_limit(*pname) == Some(0)) {
            lacking.push(stage);
            reported.extend(limits.map(|pname| (pname, smallvec![SAMPLED_STORAGE as f64])));
            for (pname, of_compute) in counters.into_iter().zip(COMPUTE_COUNTERS) {
                let value = reported.get(&of_compute).cloned();
                reported.extend(value.map(|value| (pname, value)));
            }
        }
    }
    lacking
}

pub fn checked(reported: &Reported) -> Limits {
    let part = |pname, index: usize| reported.get(&pname).map_or(0.0, |values| values[index]);
    let limit = |pname| part(pname, 0) as u32;
    let with = |feature, pname| if has(feature) { limit(pname) } else { 0 };
    let mut timer_bits = 0;
    if has(Features::TIMER_QUERY) {
        // SAFETY: there is room for one value.
        unsafe { host::GetQueryiv(gl::TIME_ELAPSED, gl::QUERY_COUNTER_BITS, &mut timer_bits) };
    }
    let work_groups =
        |axis| has(Features::ES_3_1).then(|| own_indexed_limit(gl::MAX_COMPUTE_WORK_GROUP_COUNT, axis))?;
    Limits {
        texture_units: limit(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS),
        image_units: with(Features::ES_3_1, gl::MAX_IMAGE_UNITS),
        texture_size: limit(gl::MAX_TEXTURE_SIZE),
        texture_3d_size: limit(gl::MAX_3D_TEXTURE_SIZE),
        cube_map_size: limit(gl::MAX_CUBE_MAP_TEXTURE_SIZE),
        renderbuffer_size: limit(gl::MAX_RENDERBUFFER_SIZE),
        array_layers: limit(gl::MAX_ARRAY_TEXTURE_LAYERS),
        buffer_texels: with(Features::TEXTURE_BUFFER, gl::MAX_TEXTURE_BUFFER_SIZE),
        lod_bias: part(gl::MAX_TEXTURE_LOD_BIAS, 0) as f32,
        point_size: part(gl::ALIASED_POINT_SIZE_RANGE, 1) as f32,
        line_width: f32::INFINITY,
        viewport_size: [0, 1].map(|axis| part(gl::MAX_VIEWPORT_DIMS, axis) as u32),
        draw_buffers: limit(gl::MAX_DRAW_BUFFERS).min(limit(gl::MAX_COLOR_ATTACHMENTS)).min(MAX_COLORS as u32),
        // ES 3.0 has neither limit, and these are the least that 3.1 allows.
        vertex_stride: limit(gl::MAX_VERTEX_ATTRIB_STRIDE).max(2048),
        vertex_offset: limit(gl::MAX_VERTEX_ATTRIB_RELATIVE_OFFSET).max(2047),
        vertex_divisor: u32::MAX,
        patch_vertices: with(Features::TESSELLATION, gl::MAX_PATCH_VERTICES),
        work_groups: [0, 1, 2].map(|axis| work_groups(axis).unwrap_or(0)),
        timer_bits: timer_bits as u32,

        uniform_buffers: limit(gl::MAX_UNIFORM_BUFFER_BINDINGS),
        storage_buffers: with(Features::ES_3_1, gl::MAX_SHADER_STORAGE_BUFFER_BINDINGS),
        counter_buffers: with(Features::ES_3_1, gl::MAX_ATOMIC_COUNTER_BUFFER_BINDINGS),
        fragment_storage_blocks: with(Features::ES_3_1, gl::MAX_FRAGMENT_SHADER_STORAGE_BLOCKS),
        uniform_alignment: limit(gl::UNIFORM_BUFFER_OFFSET_ALIGNMENT),
        storage_alignment: with(Features::ES_3_1, gl::SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
        texel_alignment: with(Features::TEXTURE_BUFFER, gl::TEXTURE_BUFFER_OFFSET_ALIGNMENT),
    }
}

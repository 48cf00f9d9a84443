//! What a host may have beyond OpenGL ES 3.0, decided once.

use std::sync::OnceLock;

use crate::backend::Abilities;
use crate::gl::Version;

pub static FEATURES: OnceLock<Features> = OnceLock::new();

#[inline]
pub fn has(features: Features) -> bool {
    FEATURES.get().is_some_and(|present| present.contains(features))
}

const ES_3_1: Option<Version> = Some(Version(3, 1));
const ES_3_2: Option<Version> = Some(Version(3, 2));

const OF_EVERY_HOST: Abilities = Abilities::ANY_BORDER
    .union(Abilities::LOOSE_VERTICES)
    .union(Abilities::SHORT_TRIPLES)
    .union(Abilities::UNTOLD_DEPTH_FILTER);

/// Each row gives the version that has the feature in core, and the extensions of which any one brings it.
macro_rules! features {
    ($($name:ident: $since:expr, [$($extension:literal),*];)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers the flags")]
        enum Bit { $($name),* }

        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Features: u64 { $(const $name = 1 << Bit::$name as u32;)* }
        }

        const SOURCES: &[(Features, Option<Version>, &[&str])] =
            &[$((Features::$name, $since, &[$(concat!("GL_", $extension)),*])),*];
    };
}

features! {
    ES_3_1: ES_3_1, [];
    ES_3_2: ES_3_2, [];
    ANISOTROPY: None, ["EXT_texture_filter_anisotropic"];
    BASE_INSTANCE: None, ["EXT_base_instance"];
    BASE_VERTEX: ES_3_2, ["EXT_draw_elements_base_vertex", "OES_draw_elements_base_vertex"];
    BORDER_CLAMP: ES_3_2, ["EXT_texture_border_clamp", "OES_texture_border_clamp"];
    BPTC: None, ["EXT_texture_compression_bptc"];
    BUFFER_STORAGE: None, ["EXT_buffer_storage"];
    CLIP_CONTROL: None, ["EXT_clip_control"];
    CLIP_DISTANCE: None, ["EXT_clip_cull_distance"];
    COLOR_BUFFER_FLOAT: ES_3_2, ["EXT_color_buffer_float"];
    COPY_IMAGE: ES_3_2, ["EXT_copy_image", "OES_copy_image"];
    CUBE_MAP_ARRAY: ES_3_2, ["EXT_texture_cube_map_array", "OES_texture_cube_map_array"];
    DEPTH_CLAMP: None, ["EXT_depth_clamp"];
    DRAW_BUFFERS_INDEXED: ES_3_2, ["EXT_draw_buffers_indexed", "OES_draw_buffers_indexed"];
    DUAL_SOURCE_BLEND: None, ["EXT_blend_func_extended"];
    FLOAT_BLEND: None, ["EXT_float_blend"];
    FLOAT_LINEAR: None, ["OES_texture_float_linear"];
    FRAMEBUFFER_FETCH: None, ["EXT_shader_framebuffer_fetch"];
    GEOMETRY: ES_3_2, ["EXT_geometry_shader", "OES_geometry_shader"];
    GPU_SHADER5: ES_3_2, ["EXT_gpu_shader5", "OES_gpu_shader5"];
    MIRROR_CLAMP: None, ["EXT_texture_mirror_clamp_to_edge"];
    MULTISAMPLE_ARRAY: ES_3_2, ["OES_texture_storage_multisample_2d_array"];
    NORM16: None, ["EXT_texture_norm16"];
    PARALLEL_COMPILE: None, ["KHR_parallel_shader_compile"];
    POLYGON_MODE: None, ["NV_polygon_mode"];
    POLYGON_OFFSET_CLAMP: None, ["EXT_polygon_offset_clamp"];
    READ_DEPTH_STENCIL: None, ["NV_read_depth_stencil"];
    RENDER_SNORM: None, ["EXT_render_snorm"];
    S3TC: None, ["EXT_texture_compression_s3tc"];
    S3TC_SRGB: None, ["EXT_texture_compression_s3tc_srgb"];
    RGTC: None, ["EXT_texture_compression_rgtc"];
    SAMPLE_SHADING: ES_3_2, ["OES_sample_shading"];
    SRGB_DECODE: None, ["EXT_texture_sRGB_decode"];
    SRGB_WRITE_CONTROL: None, ["EXT_sRGB_write_control"];
    STENCIL_TEXTURE: ES_3_2, ["OES_texture_stencil8"];
    TESSELLATION: ES_3_2, ["EXT_tessellation_shader", "OES_tessellation_shader"];
    TEXTURE_BUFFER: ES_3_2, ["EXT_texture_buffer", "OES_texture_buffer"];
    TEXTURE_VIEW: None, ["EXT_texture_view", "OES_texture_view"];
    TIMER_QUERY: None, ["EXT_disjoint_timer_query"];
}

impl Features {
    pub(super) fn of(version: Version, has_extension: impl Fn(&str) -> bool) -> Self {
        let present = SOURCES.iter().filter(|(_, since, extensions)| {
            since.is_some_and(|since| since <= version) || extensions.iter().any(|name| has_extension(name))
        });
        present.map(|&(feature, ..)| feature).collect()
    }

    pub fn abilities(self) -> Abilities {
        macro_rules! pairs {
            ($($name:ident),*) => { [$((Self::$name, Abilities::$name)),*] };
        }
        #[rustfmt::skip]
        let alike = pairs![
            ANISOTROPY, BASE_INSTANCE, BASE_VERTEX, BORDER_CLAMP, BUFFER_STORAGE, CLIP_CONTROL, CLIP_DISTANCE,
            COLOR_BUFFER_FLOAT, COPY_IMAGE, CUBE_MAP_ARRAY, DEPTH_CLAMP, DRAW_BUFFERS_INDEXED, DUAL_SOURCE_BLEND,
            FRAMEBUFFER_FETCH, GEOMETRY, GPU_SHADER5, MIRROR_CLAMP, MULTISAMPLE_ARRAY, POLYGON_MODE,
            POLYGON_OFFSET_CLAMP, SAMPLE_SHADING, SRGB_DECODE, SRGB_WRITE_CONTROL, STENCIL_TEXTURE, TESSELLATION,
            TEXTURE_BUFFER, TEXTURE_VIEW, TIMER_QUERY
        ];
        let of_3_1 = Abilities::COMPUTE
            | Abilities::EMPTY_TARGETS
            | Abilities::INDIRECT
            | Abilities::MULTISAMPLE_TEXTURE
            | Abilities::STENCIL_SAMPLING
            | Abilities::TEXTURE_GATHER
            | Abilities::VERTEX_BINDINGS;
        let all = alike.into_iter().chain([
            (Self::ES_3_1, of_3_1),
            (Self::ES_3_2, Abilities::GL_4),
            (Self::GEOMETRY, Abilities::COUNTS_PRIMITIVES),
        ]);
        let optional = all.filter(|&(feature, _)| self.contains(feature)).map(|(_, abilities)| abilities);
        optional.collect::<Abilities>() | OF_EVERY_HOST
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Otherwise no profile could have the feature, whatever its phone has.
    #[test]
    fn a_profile_can_hold_an_extension_for_every_feature() {
        let everything = glslate::Device::gles(3, 2, |_| true);
        let features = Features::of(Version(3, 2), |name| everything.has_extension(name));
        assert_eq!(features, Features::all());
    }
}

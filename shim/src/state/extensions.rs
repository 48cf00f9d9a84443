//! The GL version and the extensions that are advertised.

use std::ffi::{CStr, CString};
use std::sync::LazyLock;

use super::{Profile, embedded};
use crate::backend::{Abilities as A, caps};
use crate::gl::Version;
use crate::settings;

pub const NEWEST_VERSION: Version = Version(4, 6);
/// On an older device, if it has [`NEEDED_FOR_3_3`].
pub const VERSION_ON_ES_3_1: Version = Version(3, 3);
const NEEDED_FOR_3_3: A = A::MULTISAMPLE_TEXTURE.union(A::GEOMETRY);

const ALWAYS: A = A::empty();

/// For `glGetStringi`. The empty string stands for a shader with no `#version`.
pub const GLSL_VERSIONS: &[&CStr] =
    &[c"460", c"450", c"440", c"430", c"420", c"410", c"400", c"330", c"150", c"140", c"130", c"120", c"110", c""];

/// `GL_SPIR_V_EXTENSIONS`
pub const SPIRV_EXTENSIONS: &[&CStr] = &[
    c"SPV_KHR_shader_atomic_counter_ops",
    c"SPV_KHR_shader_ballot",
    c"SPV_KHR_shader_draw_parameters",
    c"SPV_KHR_storage_buffer_storage_class",
    c"SPV_KHR_subgroup_vote",
];

/// Each extension, and what it needs of the device. Games choose their fast paths by this list, so it leaves out what
/// waits for the GPU, though a version may have that: query buffers, conditional rendering, attributes of packed floats.
const EXTENSIONS: &[(&CStr, A)] = &[
    (c"GL_AMD_vertex_shader_viewport_index", ALWAYS),
    (c"GL_ARB_ES2_compatibility", ALWAYS),
    (c"GL_ARB_ES3_1_compatibility", A::COMPUTE),
    (c"GL_ARB_ES3_compatibility", ALWAYS),
    (c"GL_ARB_arrays_of_arrays", A::COMPUTE),
    (c"GL_ARB_base_instance", ALWAYS),
    (c"GL_ARB_blend_func_extended", ALWAYS),
    (c"GL_ARB_buffer_storage", A::BUFFER_STORAGE),
    (c"GL_ARB_clear_buffer_object", ALWAYS),
    (c"GL_ARB_clear_texture", ALWAYS),
    (c"GL_ARB_clip_control", ALWAYS),
    (c"GL_ARB_color_buffer_float", A::COLOR_BUFFER_FLOAT),
    (c"GL_ARB_compressed_texture_pixel_storage", ALWAYS),
    (c"GL_ARB_compute_shader", A::COMPUTE),
    (c"GL_ARB_conservative_depth", ALWAYS),
    (c"GL_ARB_copy_buffer", ALWAYS),
    (c"GL_ARB_copy_image", A::COPY_IMAGE),
    (c"GL_ARB_cull_distance", ALWAYS),
    (c"GL_ARB_debug_output", ALWAYS),
    (c"GL_ARB_depth_buffer_float", ALWAYS),
    (c"GL_ARB_depth_clamp", ALWAYS),
    (c"GL_ARB_depth_texture", ALWAYS),
    (c"GL_ARB_derivative_control", ALWAYS),
    (c"GL_ARB_direct_state_access", A::VERTEX_BINDINGS),
    (c"GL_ARB_draw_buffers", ALWAYS),
    (c"GL_ARB_draw_buffers_blend", A::DRAW_BUFFERS_INDEXED),
    (c"GL_ARB_draw_elements_base_vertex", ALWAYS),
    (c"GL_ARB_draw_indirect", A::INDIRECT),
    (c"GL_ARB_draw_instanced", ALWAYS),
    (c"GL_ARB_enhanced_layouts", ALWAYS),
    (c"GL_ARB_explicit_attrib_location", ALWAYS),
    (c"GL_ARB_explicit_uniform_location", ALWAYS),
    (c"GL_ARB_fragment_coord_conventions", ALWAYS),
    (c"GL_ARB_fragment_layer_viewport", A::GEOMETRY),
    (c"GL_ARB_fragment_shader", ALWAYS),
    (c"GL_ARB_framebuffer_no_attachments", A::EMPTY_TARGETS),
    (c"GL_ARB_framebuffer_object", ALWAYS),
    (c"GL_ARB_framebuffer_sRGB", A::SRGB_WRITE_CONTROL),
    (c"GL_ARB_get_program_binary", ALWAYS),
    (c"GL_ARB_get_texture_sub_image", ALWAYS),
    (c"GL_ARB_gl_spirv", ALWAYS),
    (c"GL_ARB_gpu_shader5", A::GPU_SHADER5),
    (c"GL_ARB_gpu_shader_fp64", A::COMPUTE),
    (c"GL_ARB_gpu_shader_int64", A::COMPUTE),
    (c"GL_ARB_half_float_pixel", ALWAYS),
    (c"GL_ARB_half_float_vertex", ALWAYS),
    (c"GL_ARB_indirect_parameters", A::INDIRECT),
    (c"GL_ARB_instanced_arrays", ALWAYS),
    (c"GL_ARB_internalformat_query", ALWAYS),
    (c"GL_ARB_internalformat_query2", ALWAYS),
    (c"GL_ARB_invalidate_subdata", ALWAYS),
    (c"GL_ARB_map_buffer_alignment", ALWAYS),
    (c"GL_ARB_map_buffer_range", ALWAYS),
    (c"GL_ARB_multi_bind", ALWAYS),
    (c"GL_ARB_multi_draw_indirect", A::INDIRECT),
    (c"GL_ARB_multisample", ALWAYS),
    (c"GL_ARB_multitexture", ALWAYS),
    (c"GL_ARB_occlusion_query2", ALWAYS),
    (c"GL_ARB_parallel_shader_compile", ALWAYS),
    (c"GL_ARB_pixel_buffer_object", ALWAYS),
    (c"GL_ARB_point_sprite", ALWAYS),
    (c"GL_ARB_polygon_offset_clamp", A::POLYGON_OFFSET_CLAMP),
    (c"GL_ARB_program_interface_query", ALWAYS),
    (c"GL_ARB_provoking_vertex", ALWAYS),
    (c"GL_ARB_robustness", ALWAYS),
    (c"GL_ARB_sample_shading", A::SAMPLE_SHADING),
    (c"GL_ARB_sampler_objects", ALWAYS),
    (c"GL_ARB_seamless_cube_map", ALWAYS),
    (c"GL_ARB_separate_shader_objects", ALWAYS),
    (c"GL_ARB_shader_atomic_counter_ops", A::COMPUTE),
    (c"GL_ARB_shader_atomic_counters", A::COMPUTE),
    (c"GL_ARB_shader_ballot", ALWAYS),
    (c"GL_ARB_shader_bit_encoding", ALWAYS),
    (c"GL_ARB_shader_draw_parameters", ALWAYS),
    (c"GL_ARB_shader_group_vote", ALWAYS),
    (c"GL_ARB_shader_image_load_store", A::COMPUTE),
    (c"GL_ARB_shader_image_size", A::COMPUTE),
    (c"GL_ARB_shader_objects", ALWAYS),
    (c"GL_ARB_shader_storage_buffer_object", A::COMPUTE),
    (c"GL_ARB_shader_subroutine", ALWAYS),
    (c"GL_ARB_shader_texture_image_samples", A::MULTISAMPLE_TEXTURE),
    (c"GL_ARB_shader_texture_lod", ALWAYS),
    (c"GL_ARB_shading_language_100", ALWAYS),
    (c"GL_ARB_shading_language_420pack", ALWAYS),
    (c"GL_ARB_shading_language_packing", ALWAYS),
    (c"GL_ARB_shadow", ALWAYS),
    (c"GL_ARB_spirv_extensions", ALWAYS),
    (c"GL_ARB_stencil_texturing", A::STENCIL_SAMPLING),
    (c"GL_ARB_sync", ALWAYS),
    (c"GL_ARB_tessellation_shader", A::TESSELLATION),
    (c"GL_ARB_texture_barrier", A::COPY_IMAGE),
    (c"GL_ARB_texture_border_clamp", A::BORDER_CLAMP),
    (c"GL_ARB_texture_buffer_object", ALWAYS),
    (c"GL_ARB_texture_buffer_object_rgb32", ALWAYS),
    (c"GL_ARB_texture_buffer_range", ALWAYS),
    (c"GL_ARB_texture_compression", ALWAYS),
    (c"GL_ARB_texture_compression_bptc", ALWAYS),
    (c"GL_ARB_texture_compression_rgtc", ALWAYS),
    (c"GL_ARB_texture_cube_map", ALWAYS),
    (c"GL_ARB_texture_cube_map_array", A::CUBE_MAP_ARRAY),
    (c"GL_ARB_texture_filter_anisotropic", A::ANISOTROPY),
    (c"GL_ARB_texture_float", ALWAYS),
    (c"GL_ARB_texture_gather", A::TEXTURE_GATHER),
    (c"GL_ARB_texture_mirror_clamp_to_edge", A::MIRROR_CLAMP),
    (c"GL_ARB_texture_mirrored_repeat", ALWAYS),
    (c"GL_ARB_texture_multisample", A::MULTISAMPLE_TEXTURE),
    (c"GL_ARB_texture_non_power_of_two", ALWAYS),
    (c"GL_ARB_texture_query_levels", ALWAYS),
    (c"GL_ARB_texture_query_lod", ALWAYS),
    (c"GL_ARB_texture_rectangle", ALWAYS),
    (c"GL_ARB_texture_rg", ALWAYS),
    (c"GL_ARB_texture_rgb10_a2ui", ALWAYS),
    (c"GL_ARB_texture_stencil8", A::STENCIL_TEXTURE),
    (c"GL_ARB_texture_storage", ALWAYS),
    (c"GL_ARB_texture_storage_multisample", A::MULTISAMPLE_TEXTURE),
    (c"GL_ARB_texture_swizzle", ALWAYS),
    (c"GL_ARB_texture_view", A::TEXTURE_VIEW),
    (c"GL_ARB_timer_query", A::TIMER_QUERY),
    (c"GL_ARB_transform_feedback2", A::COUNTS_CAPTURES),
    (c"GL_ARB_transform_feedback3", A::COUNTS_CAPTURES),
    (c"GL_ARB_transform_feedback_instanced", A::COUNTS_CAPTURES),
    (c"GL_ARB_transform_feedback_overflow_query", A::COUNTS_PRIMITIVES),
    (c"GL_ARB_uniform_buffer_object", ALWAYS),
    (c"GL_ARB_vertex_array_bgra", ALWAYS),
    (c"GL_ARB_vertex_array_object", ALWAYS),
    (c"GL_ARB_vertex_attrib_64bit", A::COMPUTE),
    (c"GL_ARB_vertex_attrib_binding", A::VERTEX_BINDINGS),
    (c"GL_ARB_vertex_buffer_object", ALWAYS),
    (c"GL_ARB_vertex_shader", ALWAYS),
    (c"GL_ARB_vertex_type_2_10_10_10_rev", ALWAYS),
    (c"GL_ARB_viewport_array", A::GEOMETRY),
    (c"GL_EXT_bgra", ALWAYS),
    (c"GL_EXT_blend_equation_separate", ALWAYS),
    (c"GL_EXT_blend_func_separate", ALWAYS),
    (c"GL_EXT_draw_buffers2", A::DRAW_BUFFERS_INDEXED),
    (c"GL_EXT_framebuffer_blit", ALWAYS),
    (c"GL_EXT_framebuffer_multisample", ALWAYS),
    (c"GL_EXT_framebuffer_object", ALWAYS),
    (c"GL_EXT_gpu_shader4", ALWAYS),
    (c"GL_EXT_packed_depth_stencil", ALWAYS),
    (c"GL_EXT_packed_float", ALWAYS),
    (c"GL_EXT_polygon_offset_clamp", A::POLYGON_OFFSET_CLAMP),
    (c"GL_EXT_provoking_vertex", ALWAYS),
    (c"GL_EXT_shader_integer_mix", ALWAYS),
    (c"GL_EXT_texture_array", ALWAYS),
    (c"GL_EXT_texture_compression_rgtc", ALWAYS),
    (c"GL_EXT_texture_compression_s3tc", ALWAYS),
    (c"GL_EXT_texture_filter_anisotropic", A::ANISOTROPY),
    (c"GL_EXT_texture_integer", ALWAYS),
    (c"GL_EXT_texture_lod_bias", ALWAYS),
    (c"GL_EXT_texture_sRGB", ALWAYS),
    (c"GL_EXT_texture_sRGB_decode", A::SRGB_DECODE),
    (c"GL_EXT_texture_shared_exponent", ALWAYS),
    (c"GL_EXT_texture_snorm", ALWAYS),
    (c"GL_EXT_texture_swizzle", ALWAYS),
    (c"GL_EXT_transform_feedback", ALWAYS),
    (c"GL_EXT_vertex_array_bgra", ALWAYS),
    (c"GL_KHR_debug", ALWAYS),
    (c"GL_KHR_parallel_shader_compile", ALWAYS),
    (c"GL_KHR_robustness", A::GL_4),
    (c"GL_KHR_shader_subgroup", A::COMPUTE),
    (c"GL_NV_texture_barrier", A::COPY_IMAGE),
];

/// Those of fixed function, which only the compatibility profile has.
const LEGACY_EXTENSIONS: &[&CStr] = &[
    c"GL_ARB_compatibility",
    c"GL_ARB_occlusion_query",
    c"GL_ARB_point_parameters",
    c"GL_ARB_texture_env_add",
    c"GL_ARB_texture_env_combine",
    c"GL_ARB_texture_env_crossbar",
    c"GL_ARB_texture_env_dot3",
    c"GL_ARB_transpose_matrix",
    c"GL_ARB_window_pos",
    c"GL_EXT_abgr",
    c"GL_EXT_blend_color",
    c"GL_EXT_blend_minmax",
    c"GL_EXT_blend_subtract",
    c"GL_EXT_compiled_vertex_array",
    c"GL_EXT_copy_texture",
    c"GL_EXT_draw_instanced",
    c"GL_EXT_draw_range_elements",
    c"GL_EXT_fog_coord",
    c"GL_EXT_multi_draw_arrays",
    c"GL_EXT_packed_pixels",
    c"GL_EXT_pixel_buffer_object",
    c"GL_EXT_point_parameters",
    c"GL_EXT_rescale_normal",
    c"GL_EXT_secondary_color",
    c"GL_EXT_separate_specular_color",
    c"GL_EXT_shadow_funcs",
    c"GL_EXT_stencil_wrap",
    c"GL_EXT_subtexture",
    c"GL_EXT_texture",
    c"GL_EXT_texture3D",
    c"GL_EXT_texture_compression_rgtc",
    c"GL_EXT_texture_cube_map",
    c"GL_EXT_texture_edge_clamp",
    c"GL_EXT_texture_env_add",
    c"GL_EXT_texture_env_combine",
    c"GL_EXT_texture_env_dot3",
    c"GL_EXT_texture_object",
    c"GL_EXT_texture_rectangle",
    c"GL_EXT_vertex_array",
    c"GL_EXT_vertex_array_bgra",
    c"GL_IBM_texture_mirrored_repeat",
    c"GL_NV_blend_square",
    c"GL_NV_fog_distance",
    c"GL_NV_packed_depth_stencil",
    c"GL_NV_primitive_restart",
    c"GL_NV_texgen_reflection",
    c"GL_NV_texture_rectangle",
    c"GL_SGIS_generate_mipmap",
    c"GL_SGIS_texture_edge_clamp",
    c"GL_SGIS_texture_lod",
];

/// What a context offers on this device.
pub struct Offer {
    pub version: Version,
    /// [`LEGACY_EXTENSIONS`] come last.
    extensions: Vec<&'static CStr>,
    /// The compatibility profile's `GL_EXTENSIONS`.
    pub joined: CString,
}

pub fn offer() -> &'static Offer {
    static OFFER: LazyLock<Offer> = LazyLock::new(|| {
        let device = caps();
        let complete = match (device.has(A::GL_4), device.has(NEEDED_FOR_3_3)) {
            (true, _) => NEWEST_VERSION,
            (false, true) => VERSION_ON_ES_3_1,
            (false, false) => Version(3, 1),
        };
        let present = EXTENSIONS.iter().filter(|(_, needs)| device.has(*needs)).map(|(name, _)| *name);
        let extensions: Vec<_> = present.chain(LEGACY_EXTENSIONS.iter().copied()).collect();
        let names: Vec<_> = extensions.iter().map(|name| name.to_bytes()).collect();
        let joined = CString::new(names.join(&b' ')).unwrap_or_default();
        Offer { version: settings::get().gl_version.unwrap_or(complete), extensions, joined }
    });
    &OFFER
}

impl Offer {
    pub fn extensions(&self, profile: Profile) -> &[&'static CStr] {
        match profile {
            Profile::Core => &self.extensions[..self.extensions.len() - LEGACY_EXTENSIONS.len()],
            Profile::Compatibility => &self.extensions,
            Profile::Embedded => embedded::EXTENSIONS,
        }
    }

    pub fn version_of(&self, profile: Profile) -> Version {
        if profile == Profile::Embedded { embedded::version_within(self.version) } else { self.version }
    }

    pub fn has(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension.to_bytes() == name.as_bytes())
    }
}

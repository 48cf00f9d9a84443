//! The extensions of OpenGL ES that the emitted code or the libGL can use.

macro_rules! es_extensions {
    ($($flag:ident = $bit:literal, $name:literal;)*) => {
        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub(crate) struct EsExtensions: u64 {
                $(const $flag = 1 << $bit;)*
            }
        }

        pub(super) const NAMES: &[(&str, EsExtensions)] = &[$(($name, EsExtensions::$flag)),*];
    };
}

es_extensions! {
    GEOMETRY = 0, "GL_EXT_geometry_shader";
    TESSELLATION = 1, "GL_EXT_tessellation_shader";
    IO_BLOCKS = 2, "GL_EXT_shader_io_blocks";
    TEXTURE_BUFFER = 3, "GL_EXT_texture_buffer";
    CUBE_MAP_ARRAY = 4, "GL_EXT_texture_cube_map_array";
    IMAGE_ATOMIC = 5, "GL_OES_shader_image_atomic";
    SAMPLE_VARIABLES = 6, "GL_OES_sample_variables";
    SAMPLE_INTERPOLATION = 7, "GL_OES_shader_multisample_interpolation";
    MULTISAMPLE_ARRAY = 8, "GL_OES_texture_storage_multisample_2d_array";
    QUERY_LOD = 9, "GL_EXT_texture_query_lod";
    CLIP_DISTANCE = 10, "GL_EXT_clip_cull_distance";
    NOPERSPECTIVE = 11, "GL_NV_shader_noperspective_interpolation";
    GEOMETRY_POINT_SIZE = 12, "GL_EXT_geometry_point_size";
    TESSELLATION_POINT_SIZE = 13, "GL_EXT_tessellation_point_size";
    DUAL_SOURCE = 14, "GL_EXT_blend_func_extended";
    FRAMEBUFFER_FETCH = 15, "GL_EXT_shader_framebuffer_fetch";
    // No shader needs the rest. A profile has them so that the libGL can act as it would on that device.
    ANISOTROPY = 16, "GL_EXT_texture_filter_anisotropic";
    BASE_INSTANCE = 17, "GL_EXT_base_instance";
    BPTC = 18, "GL_EXT_texture_compression_bptc";
    BUFFER_STORAGE = 19, "GL_EXT_buffer_storage";
    CLEAR_TEXTURE = 20, "GL_EXT_clear_texture";
    CLIP_CONTROL = 21, "GL_EXT_clip_control";
    DEPTH_CLAMP = 22, "GL_EXT_depth_clamp";
    FLOAT_BLEND = 23, "GL_EXT_float_blend";
    FLOAT_LINEAR = 24, "GL_OES_texture_float_linear";
    MIRROR_CLAMP = 25, "GL_EXT_texture_mirror_clamp_to_edge";
    NORM16 = 26, "GL_EXT_texture_norm16";
    PARALLEL_COMPILE = 27, "GL_KHR_parallel_shader_compile";
    POLYGON_MODE = 28, "GL_NV_polygon_mode";
    POLYGON_OFFSET_CLAMP = 29, "GL_EXT_polygon_offset_clamp";
    READ_DEPTH_STENCIL = 30, "GL_NV_read_depth_stencil";
    RENDER_SNORM = 31, "GL_EXT_render_snorm";
    RGTC = 32, "GL_EXT_texture_compression_rgtc";
    S3TC = 33, "GL_EXT_texture_compression_s3tc";
    S3TC_SRGB = 34, "GL_EXT_texture_compression_s3tc_srgb";
    SRGB_DECODE = 35, "GL_EXT_texture_sRGB_decode";
    SRGB_WRITE_CONTROL = 36, "GL_EXT_sRGB_write_control";
    EXT_TEXTURE_VIEW = 37, "GL_EXT_texture_view";
    OES_TEXTURE_VIEW = 38, "GL_OES_texture_view";
    TIMER_QUERY = 39, "GL_EXT_disjoint_timer_query";
}

impl EsExtensions {
    /// Those that ES 3.2 took in: the rows up to the multisample arrays.
    pub const CORE_IN_320: Self = Self::from_bits_retain(Self::MULTISAMPLE_ARRAY.bits() * 2 - 1);

    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|row| row.0 == name).map(|row| row.1)
    }
}

//! The extensions of OpenGL ES that the emitted code can use.

macro_rules! es_extensions {
    ($($flag:ident = $bit:literal, $name:literal;)*) => {
        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub(crate) struct EsExtensions: u32 {
                $(const $flag = 1 << $bit;)*
            }
        }

        /// By the names that the emitted code asks for.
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
}

impl EsExtensions {
    /// Those that ES 3.2 took in: the rows up to the multisample arrays.
    pub const CORE_IN_320: Self = Self::from_bits_retain(Self::MULTISAMPLE_ARRAY.bits() * 2 - 1);

    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|row| row.0 == name).map(|row| row.1)
    }
}

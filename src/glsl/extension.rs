//! The shading-language extensions that the front end has.

/// The languages that an extension is written against.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Desktop,
    Es,
    Both,
}

macro_rules! extensions {
    ($($variant:ident = $name:literal, $family:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Extension {
            $($variant,)*
        }

        const TABLE: &[(Extension, &str, Family)] = &[$((Extension::$variant, $name, Family::$family),)*];
    };
}

extensions! {
    ArbArraysOfArrays = "GL_ARB_arrays_of_arrays", Desktop;
    ArbCompatibility = "GL_ARB_compatibility", Desktop;
    AmdVertexShaderViewportIndex = "GL_AMD_vertex_shader_viewport_index", Desktop;
    ArbComputeShader = "GL_ARB_compute_shader", Desktop;
    ArbConservativeDepth = "GL_ARB_conservative_depth", Desktop;
    ArbCullDistance = "GL_ARB_cull_distance", Desktop;
    ArbDerivativeControl = "GL_ARB_derivative_control", Desktop;
    ArbDrawBuffers = "GL_ARB_draw_buffers", Desktop;
    ArbDrawInstanced = "GL_ARB_draw_instanced", Desktop;
    ArbEnhancedLayouts = "GL_ARB_enhanced_layouts", Desktop;
    ArbExplicitAttribLocation = "GL_ARB_explicit_attrib_location", Desktop;
    ArbExplicitUniformLocation = "GL_ARB_explicit_uniform_location", Desktop;
    ArbFragmentCoordConventions = "GL_ARB_fragment_coord_conventions", Desktop;
    ArbFragmentLayerViewport = "GL_ARB_fragment_layer_viewport", Desktop;
    ArbGpuShader5 = "GL_ARB_gpu_shader5", Desktop;
    ArbGpuShaderFp64 = "GL_ARB_gpu_shader_fp64", Desktop;
    ArbGpuShaderInt64 = "GL_ARB_gpu_shader_int64", Desktop;
    ArbSampleShading = "GL_ARB_sample_shading", Desktop;
    ArbSeparateShaderObjects = "GL_ARB_separate_shader_objects", Desktop;
    ArbShaderAtomicCounterOps = "GL_ARB_shader_atomic_counter_ops", Desktop;
    ArbShaderAtomicCounters = "GL_ARB_shader_atomic_counters", Desktop;
    ArbShaderBallot = "GL_ARB_shader_ballot", Desktop;
    ArbShaderBitEncoding = "GL_ARB_shader_bit_encoding", Desktop;
    ArbShaderDrawParameters = "GL_ARB_shader_draw_parameters", Desktop;
    ArbShaderGroupVote = "GL_ARB_shader_group_vote", Desktop;
    ArbShaderImageLoadStore = "GL_ARB_shader_image_load_store", Desktop;
    ArbShaderImageSize = "GL_ARB_shader_image_size", Desktop;
    ArbShaderStorageBufferObject = "GL_ARB_shader_storage_buffer_object", Desktop;
    ArbShaderSubroutine = "GL_ARB_shader_subroutine", Desktop;
    ArbShaderTextureImageSamples = "GL_ARB_shader_texture_image_samples", Desktop;
    ArbShaderTextureLod = "GL_ARB_shader_texture_lod", Desktop;
    ArbShadingLanguage420pack = "GL_ARB_shading_language_420pack", Desktop;
    ArbShadingLanguagePacking = "GL_ARB_shading_language_packing", Desktop;
    ArbTessellationShader = "GL_ARB_tessellation_shader", Desktop;
    ArbTextureCubeMapArray = "GL_ARB_texture_cube_map_array", Desktop;
    ArbTextureGather = "GL_ARB_texture_gather", Desktop;
    ArbTextureMultisample = "GL_ARB_texture_multisample", Desktop;
    ArbTextureQueryLevels = "GL_ARB_texture_query_levels", Desktop;
    ArbTextureQueryLod = "GL_ARB_texture_query_lod", Desktop;
    ArbTextureRectangle = "GL_ARB_texture_rectangle", Desktop;
    ArbUniformBufferObject = "GL_ARB_uniform_buffer_object", Desktop;
    ArbVertexAttrib64bit = "GL_ARB_vertex_attrib_64bit", Desktop;
    ArbViewportArray = "GL_ARB_viewport_array", Desktop;
    ExtGpuShader4 = "GL_EXT_gpu_shader4", Desktop;
    ExtTextureArray = "GL_EXT_texture_array", Desktop;
    ExtShaderIntegerMix = "GL_EXT_shader_integer_mix", Both;
    KhrSubgroupBasic = "GL_KHR_shader_subgroup_basic", Both;
    KhrSubgroupArithmetic = "GL_KHR_shader_subgroup_arithmetic", Both;
    KhrSubgroupBallot = "GL_KHR_shader_subgroup_ballot", Both;
    KhrSubgroupClustered = "GL_KHR_shader_subgroup_clustered", Both;
    KhrSubgroupQuad = "GL_KHR_shader_subgroup_quad", Both;
    KhrSubgroupShuffle = "GL_KHR_shader_subgroup_shuffle", Both;
    KhrSubgroupShuffleRelative = "GL_KHR_shader_subgroup_shuffle_relative", Both;
    KhrSubgroupVote = "GL_KHR_shader_subgroup_vote", Both;
    ExtBlendFuncExtended = "GL_EXT_blend_func_extended", Es;
    ExtClipCullDistance = "GL_EXT_clip_cull_distance", Es;
    ExtDrawBuffers = "GL_EXT_draw_buffers", Es;
    ExtFragDepth = "GL_EXT_frag_depth", Es;
    ExtGeometryShader = "GL_EXT_geometry_shader", Es;
    ExtGpuShader5 = "GL_EXT_gpu_shader5", Es;
    ExtShaderImplicitConversions = "GL_EXT_shader_implicit_conversions", Es;
    ExtShaderIoBlocks = "GL_EXT_shader_io_blocks", Es;
    ExtShaderTextureLod = "GL_EXT_shader_texture_lod", Es;
    ExtShadowSamplers = "GL_EXT_shadow_samplers", Es;
    ExtTessellationShader = "GL_EXT_tessellation_shader", Es;
    ExtTextureBuffer = "GL_EXT_texture_buffer", Es;
    ExtTextureCubeMapArray = "GL_EXT_texture_cube_map_array", Es;
    NvShaderNoperspectiveInterpolation = "GL_NV_shader_noperspective_interpolation", Es;
    OesSampleVariables = "GL_OES_sample_variables", Es;
    OesShaderImageAtomic = "GL_OES_shader_image_atomic", Es;
    OesShaderMultisampleInterpolation = "GL_OES_shader_multisample_interpolation", Es;
    OesStandardDerivatives = "GL_OES_standard_derivatives", Es;
    OesTexture3d = "GL_OES_texture_3D", Es;
    OesTextureStorageMultisample2dArray = "GL_OES_texture_storage_multisample_2d_array", Es;
}

/// Other vendors' names for the same extensions.
const ALIASES: &[(&str, Extension)] = &[
    ("GL_AMD_conservative_depth", Extension::ArbConservativeDepth),
    ("GL_ATI_shader_texture_lod", Extension::ArbShaderTextureLod),
    ("GL_OES_geometry_shader", Extension::ExtGeometryShader),
    ("GL_OES_gpu_shader5", Extension::ExtGpuShader5),
    ("GL_OES_shader_io_blocks", Extension::ExtShaderIoBlocks),
    ("GL_OES_tessellation_shader", Extension::ExtTessellationShader),
    ("GL_OES_texture_buffer", Extension::ExtTextureBuffer),
    ("GL_OES_texture_cube_map_array", Extension::ExtTextureCubeMapArray),
];

impl Extension {
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn applies_to(self, es: bool) -> bool {
        TABLE[self as usize].2 != if es { Family::Desktop } else { Family::Es }
    }

    /// Every name that desktop GLSL or ESSL may enable.
    pub fn names(es: bool) -> impl Iterator<Item = (&'static str, Self)> {
        let own = TABLE.iter().map(|&(extension, name, _)| (name, extension));
        own.chain(ALIASES.iter().copied()).filter(move |(_, extension)| extension.applies_to(es))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extensions(u128);

const _: () = assert!(TABLE.len() <= u128::BITS as usize);

impl Extensions {
    pub const fn of(extensions: &[Extension]) -> Self {
        let mut bits = 0;
        let mut index = 0;
        while index < extensions.len() {
            bits |= 1 << extensions[index] as u32;
            index += 1;
        }
        Self(bits)
    }

    pub fn set(&mut self, extension: Extension, enabled: bool) {
        self.0 = self.0 & !(1 << extension as u32) | u128::from(enabled) << extension as u32;
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Extension> {
        TABLE.iter().map(|row| row.0).filter(move |&extension| self.intersects(Self::of(&[extension])))
    }
}

//! What a device may have beyond the least of Vulkan 1.1.

use std::ffi::CStr;

use ash::{ext, khr, vk};

/// The structures in which extensions have their features.
#[derive(Default)]
pub struct Structures {
    core: vk::PhysicalDeviceFeatures,
    draw: vk::PhysicalDeviceShaderDrawParametersFeatures<'static>,
    feedback: vk::PhysicalDeviceTransformFeedbackFeaturesEXT<'static>,
    provoking: vk::PhysicalDeviceProvokingVertexFeaturesEXT<'static>,
    indices: vk::PhysicalDeviceIndexTypeUint8FeaturesEXT<'static>,
    divisor: vk::PhysicalDeviceVertexAttributeDivisorFeaturesEXT<'static>,
    lines: vk::PhysicalDeviceLineRasterizationFeaturesEXT<'static>,
    slices: vk::PhysicalDeviceImage2DViewOf3DFeaturesEXT<'static>,
    atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
}

/// Each row of the first list has Vulkan's name for a feature and its field, and then the extension that it needs. The
/// second list has the extensions with no features.
macro_rules! features {
    (
        { $($name:ident: $spelling:literal, $structure:ident.$field:ident $(, $extension:expr)?;)* }
        { $($plain:ident: $plain_extension:expr;)* }
    ) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "numbers the flags")]
        enum Bit { $($name,)* $($plain,)* }

        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Features: u64 {
                $(const $name = 1 << Bit::$name as u32;)*
                $(const $plain = 1 << Bit::$plain as u32;)*
            }
        }

        pub const SPELLINGS: &[(Features, &str)] = &[$((Features::$name, $spelling)),*];
        pub const EXTENSIONS: &[(Features, &CStr)] =
            &[$($((Features::$name, $extension),)?)* $((Features::$plain, $plain_extension),)*];

        impl Structures {
            fn present(&self) -> Features {
                let mut features = Features::empty() $(| Features::$plain)*;
                $(features.set(Features::$name, self.$structure.$field == vk::TRUE);)*
                features
            }

            pub fn enabling(features: Features) -> Self {
                let mut structures = Self::default();
                $(structures.$structure.$field = features.contains(Features::$name).into();)*
                structures
            }
        }
    };
}

features! {
    {
        ANISOTROPY: "samplerAnisotropy", core.sampler_anisotropy;
        BLOCK_COMPRESSION: "textureCompressionBC", core.texture_compression_bc;
        CLIP_DISTANCE: "shaderClipDistance", core.shader_clip_distance;
        CUBE_ARRAY: "imageCubeArray", core.image_cube_array;
        CULL_DISTANCE: "shaderCullDistance", core.shader_cull_distance;
        DEPTH_BIAS_CLAMP: "depthBiasClamp", core.depth_bias_clamp;
        DEPTH_CLAMP: "depthClamp", core.depth_clamp;
        DUAL_SOURCE: "dualSrcBlend", core.dual_src_blend;
        EXACT_SAMPLES: "occlusionQueryPrecise", core.occlusion_query_precise;
        EXTENDED_IMAGE_FORMATS: "shaderStorageImageExtendedFormats", core.shader_storage_image_extended_formats;
        FRAGMENT_STORES: "fragmentStoresAndAtomics", core.fragment_stores_and_atomics;
        GATHER_EXTENDED: "shaderImageGatherExtended", core.shader_image_gather_extended;
        GEOMETRY: "geometryShader", core.geometry_shader;
        INDEPENDENT_BLEND: "independentBlend", core.independent_blend;
        INDEXED_BLOCKS: "shaderUniformBufferArrayDynamicIndexing", core.shader_uniform_buffer_array_dynamic_indexing;
        INDEXED_IMAGES: "shaderStorageImageArrayDynamicIndexing", core.shader_storage_image_array_dynamic_indexing;
        INDEXED_SAMPLERS: "shaderSampledImageArrayDynamicIndexing", core.shader_sampled_image_array_dynamic_indexing;
        INDEXED_STORAGE: "shaderStorageBufferArrayDynamicIndexing", core.shader_storage_buffer_array_dynamic_indexing;
        INDIRECT_BASE_INSTANCE: "drawIndirectFirstInstance", core.draw_indirect_first_instance;
        LARGE_INDICES: "fullDrawIndexUint32", core.full_draw_index_uint32;
        LARGE_POINTS: "largePoints", core.large_points;
        LATE_POINT_SIZE: "shaderTessellationAndGeometryPointSize", core.shader_tessellation_and_geometry_point_size;
        LOGIC_OP: "logicOp", core.logic_op;
        MULTI_DRAW: "multiDrawIndirect", core.multi_draw_indirect;
        MULTI_VIEWPORT: "multiViewport", core.multi_viewport;
        MULTISAMPLE_IMAGES: "shaderStorageImageMultisample", core.shader_storage_image_multisample;
        POLYGON_MODE: "fillModeNonSolid", core.fill_mode_non_solid;
        READ_WITHOUT_FORMAT: "shaderStorageImageReadWithoutFormat", core.shader_storage_image_read_without_format;
        ROBUST_BUFFERS: "robustBufferAccess", core.robust_buffer_access;
        SAMPLE_SHADING: "sampleRateShading", core.sample_rate_shading;
        STATISTICS: "pipelineStatisticsQuery", core.pipeline_statistics_query;
        TESSELLATION: "tessellationShader", core.tessellation_shader;
        VERTEX_STORES: "vertexPipelineStoresAndAtomics", core.vertex_pipeline_stores_and_atomics;
        WIDE_LINES: "wideLines", core.wide_lines;
        WRITE_WITHOUT_FORMAT: "shaderStorageImageWriteWithoutFormat", core.shader_storage_image_write_without_format;

        DRAW_PARAMETERS: "shaderDrawParameters", draw.shader_draw_parameters;
        BRESENHAM: "bresenhamLines", lines.bresenham_lines, ext::line_rasterization::NAME;
        BYTE_INDICES: "indexTypeUint8", indices.index_type_uint8, ext::index_type_uint8::NAME;
        CAPTURE: "transformFeedback", feedback.transform_feedback, ext::transform_feedback::NAME;
        DIVISOR: "vertexAttributeInstanceRateDivisor", divisor.vertex_attribute_instance_rate_divisor,
            ext::vertex_attribute_divisor::NAME;
        FLOAT_ATOMICS: "shaderImageFloat32Atomics", atomics.shader_image_float32_atomics, ext::shader_atomic_float::NAME;
        LAST_VERTEX: "provokingVertexLast", provoking.provoking_vertex_last, ext::provoking_vertex::NAME;
        SLICE_IMAGES: "image2DViewOf3D", slices.image2_d_view_of3_d, ext::image_2d_view_of_3d::NAME;
        STREAMS: "geometryStreams", feedback.geometry_streams, ext::transform_feedback::NAME;
    }
    {
        FORMAT_LIST: khr::image_format_list::NAME;
        INDIRECT_COUNT: khr::draw_indirect_count::NAME;
        MIRROR_CLAMP: khr::sampler_mirror_clamp_to_edge::NAME;
        SWAPCHAIN: khr::swapchain::NAME;
    }
}

impl Structures {
    /// Links those that a device with these features knows.
    pub fn chain(&mut self, features: Features) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core).push_next(&mut self.draw);
        macro_rules! link {
            ($($feature:ident => $structure:ident),*) => {$(
                if features.contains(Features::$feature) {
                    chain = chain.push_next(&mut self.$structure);
                }
            )*};
        }
        link!(
            CAPTURE => feedback, LAST_VERTEX => provoking, BYTE_INDICES => indices, DIVISOR => divisor,
            BRESENHAM => lines, SLICE_IMAGES => slices, FLOAT_ATOMICS => atomics
        );
        chain
    }
}

impl Features {
    /// `physical` is one of the instance's, and both have Vulkan 1.1.
    pub fn of(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Self {
        // SAFETY: the device is the instance's.
        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }.unwrap_or_default();
        let is_offered = |name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let absent: Self = EXTENSIONS.iter().filter(|row| !is_offered(row.1)).map(|row| row.0).collect();

        let mut structures = Structures::default();
        let mut chain = structures.chain(!absent);
        // SAFETY: as above, and the chain holds only structures that the device knows.
        unsafe { instance.get_physical_device_features2(physical, &mut chain) };
        structures.core = chain.features;
        structures.present() - absent
    }

    pub fn extensions(self) -> Vec<&'static CStr> {
        let mut names: Vec<_> = EXTENSIONS.iter().filter(|row| self.contains(row.0)).map(|row| row.1).collect();
        names.sort();
        names.dedup();
        names
    }
}

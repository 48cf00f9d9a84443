//! What six phones' Vulkan drivers lack.
//!
//! The facts are from vulkan.gpuinfo.org, by Sascha Willems and contributors, under CC BY 4.0: reports 37889, 37240,
//! 38168, 37778, 38609 and 38086, in the order of [`Phone`].

use super::phones::Phone::{self, *};
use super::profiles::{PROFILES, Profile};
use super::{Device, SubgroupFeatures, Subgroups};
use crate::Stage;

const ALL: &[Phone] = &[Adreno610, Adreno740, MaliG52, MaliG610, MaliG715, PowerVrGe8320];
const MALIS: &[Phone] = &[MaliG52, MaliG610, MaliG715];
const WITHOUT_EXTENSIONS: &[Phone] = &[Adreno610, PowerVrGe8320];

#[cfg(feature = "vulkan")]
const MANY: u32 = 500_000;
const GROUP_INVOCATIONS: [u32; 6] = [1024, 1024, 384, 1024, 1024, 512];
const SHARED_BYTES: [u32; 6] = [16384, 32768, 32768, 32768, 32768, 16384];

/// Each feature that glslate looks at and some phone lacks, by Vulkan's name, with those phones.
const LACKING: &[(&str, &[Phone])] = &[
    ("bresenhamLines", &[PowerVrGe8320]),
    ("depthClamp", &[MaliG52]),
    ("dualSrcBlend", &[MaliG52, MaliG610, PowerVrGe8320]),
    ("fillModeNonSolid", &[MaliG52, MaliG610, MaliG715, PowerVrGe8320]),
    ("geometryShader", &[PowerVrGe8320]),
    ("geometryStreams", &[Adreno610, MaliG52, MaliG610, MaliG715, PowerVrGe8320]),
    ("image2DViewOf3D", &[Adreno610, Adreno740, MaliG52, MaliG610, PowerVrGe8320]),
    ("logicOp", &[Adreno610, MaliG52, MaliG610]),
    ("multiDrawIndirect", &[MaliG52]),
    ("multiViewport", &[Adreno610, MaliG52, MaliG610, MaliG715, PowerVrGe8320]),
    ("pipelineStatisticsQuery", &[MaliG52, MaliG610, MaliG715, PowerVrGe8320]),
    ("provokingVertexLast", WITHOUT_EXTENSIONS),
    ("samplerAnisotropy", &[PowerVrGe8320]),
    ("shaderClipDistance", MALIS),
    ("shaderCullDistance", MALIS),
    ("shaderFloat64", ALL),
    ("shaderImageFloat32Atomics", &[Adreno610, MaliG52, MaliG610, MaliG715, PowerVrGe8320]),
    ("shaderImageGatherExtended", &[PowerVrGe8320]),
    ("shaderStorageImageMultisample", ALL),
    ("shaderStorageImageWriteWithoutFormat", &[PowerVrGe8320]),
    ("shaderTessellationAndGeometryPointSize", ALL),
    ("tessellationShader", &[PowerVrGe8320]),
    ("textureCompressionBC", &[Adreno610, MaliG52, MaliG610, MaliG715, PowerVrGe8320]),
    ("transformFeedback", WITHOUT_EXTENSIONS),
    ("vertexAttributeInstanceRateDivisor", MALIS),
    ("vertexPipelineStoresAndAtomics", MALIS),
    ("wideLines", &[Adreno610, MaliG52, MaliG610]),
];

/// The Vulkan side of a built-in profile: what all of its phones have.
#[derive(Clone, Copy, Debug)]
pub struct VulkanProfile(&'static [Phone]);

impl VulkanProfile {
    /// None for a name that stands for no phone.
    pub fn named(name: &str) -> Option<Self> {
        match PROFILES.iter().find(|row| row.0 == name)? {
            (_, Profile::Phones(_, phones)) => Some(Self(phones)),
            _ => None,
        }
    }

    pub(super) fn of(phones: &'static [Phone]) -> Self {
        Self(phones)
    }

    fn has_any(self, phones: &[Phone]) -> bool {
        self.0.iter().any(|phone| phones.contains(phone))
    }

    /// The least of a limit, which is given for each phone.
    fn least(self, values: [u32; 6]) -> u32 {
        self.0.iter().map(|&phone| values[phone as usize]).min().unwrap_or(0)
    }

    /// Whether a feature is absent, by Vulkan's name for it, such as `shaderClipDistance`.
    pub fn lacks(self, feature: &str) -> bool {
        LACKING.iter().any(|(name, phones)| *name == feature && self.has_any(phones))
    }

    fn push_constant_bytes(self) -> u32 {
        self.least([128, 256, 256, 256, 256, 128])
    }

    /// Those of a fragment stage, and of a geometry stage.
    fn input_components(self) -> [u32; 2] {
        [self.least([112, 112, 128, 128, 128, 128]), self.least([128, 128, 64, 64, 128, 128])]
    }

    fn subgroups(self) -> Subgroups {
        let mut features = SubgroupFeatures::all();
        features.set(SubgroupFeatures::QUAD, !self.has_any(&[Adreno610, PowerVrGe8320]));
        features.set(SubgroupFeatures::CLUSTERED, !self.has_any(&[Adreno610, Adreno740, PowerVrGe8320]));
        let is_in = |stage| stage == Stage::Compute || stage == Stage::Fragment && !self.has_any(&[Adreno610]);
        Subgroups::new(self.least([64, 64, 8, 16, 16, 1]), features, is_in)
    }

    /// Gives a device the features and the limits that translation looks at.
    pub(super) fn apply(self, mut device: Device) -> Device {
        let [fragment, geometry] = self.input_components().map(|components| components / 4);
        device.vulkan_locations = [[32, 31]; Stage::ALL.len()];
        device.vulkan_locations[Stage::Fragment as usize] = [fragment, 8];
        device.vulkan_locations[Stage::Geometry as usize][0] = geometry;
        device.subgroups = self.subgroups();
        device.vulkan_groups.invocations = self.least(GROUP_INVOCATIONS);
        device.vulkan_groups.shared_bytes = self.least(SHARED_BYTES);
        device.max_push_constant_bytes = self.push_constant_bytes();
        let lacking = LACKING.iter().filter(|row| self.has_any(row.1));
        lacking.fold(device, |device, row| device.without_vulkan_feature(row.0))
    }
}

#[cfg(feature = "vulkan")]
impl VulkanProfile {
    /// The limits that [`LinkLimits`](crate::vulkan::LinkLimits) looks at. The others mean nothing.
    pub fn limits(self) -> ash::vk::PhysicalDeviceLimits {
        let mut limits = ash::vk::PhysicalDeviceLimits {
            max_per_stage_descriptor_sampled_images: self.least([MANY, MANY, 256, MANY, MANY, 48]),
            max_per_stage_descriptor_uniform_buffers: self.least([MANY, MANY, 36, 36, MANY, 64]),
            max_per_stage_resources: self.least([MANY, MANY, 365, MANY, MANY, 224]),
            max_descriptor_set_samplers: self.least([MANY, MANY, 768, MANY, MANY, 256]),
            max_descriptor_set_sampled_images: self.least([MANY, MANY, 1536, MANY, MANY, 256]),
            max_descriptor_set_storage_images: self.least([MANY, MANY, 126, MANY, MANY, 256]),
            max_descriptor_set_uniform_buffers: self.least([MANY, MANY, 216, 216, MANY, 256]),
            max_descriptor_set_storage_buffers: self.least([MANY, MANY, 210, MANY, MANY, 256]),
            max_uniform_buffer_range: self.least([1 << 16, 1 << 16, 1 << 16, 1 << 16, 1 << 31, 1 << 27]),
            max_tessellation_patch_size: self.least([32, 32, 32, 32, 32, 0]),
            max_geometry_output_vertices: self.least([1024, 1024, 256, 256, 256, 256]),
            max_geometry_shader_invocations: 32,
            // These are lowered below.
            max_per_stage_descriptor_samplers: MANY,
            max_per_stage_descriptor_storage_images: MANY,
            max_per_stage_descriptor_storage_buffers: MANY,
            max_fragment_combined_output_resources: MANY,
            max_compute_shared_memory_size: MANY,
            ..Default::default()
        };
        self.narrow_limits(&mut limits);
        limits
    }

    /// Lowers those of a driver's limits that games come up against.
    pub fn narrow_limits(self, limits: &mut ash::vk::PhysicalDeviceLimits) {
        let lower = |limit: &mut u32, values| *limit = self.least(values).min(*limit);
        lower(&mut limits.max_per_stage_descriptor_samplers, [MANY, MANY, 128, MANY, MANY, 32]);
        lower(&mut limits.max_per_stage_descriptor_storage_images, [MANY, MANY, 21, MANY, MANY, 8]);
        lower(&mut limits.max_per_stage_descriptor_storage_buffers, [MANY, MANY, 35, MANY, MANY, 64]);
        lower(&mut limits.max_descriptor_set_uniform_buffers_dynamic, [32, 32, 32, 32, 32, 8]);
        lower(&mut limits.max_fragment_combined_output_resources, [72, MANY, 64, MANY, MANY, 8]);
        lower(&mut limits.max_compute_work_group_invocations, GROUP_INVOCATIONS);
        lower(&mut limits.max_compute_shared_memory_size, SHARED_BYTES);
        lower(&mut limits.max_image_dimension2_d, [16384, 16384, 16384, 32768, 65536, 4096]);
        lower(&mut limits.max_framebuffer_layers, [2048, 2048, 256, 256, 256, 2048]);
        lower(&mut limits.max_texel_buffer_elements, [1 << 27, 1 << 27, 1 << 28, 1 << 28, 1 << 28, 65536]);
        limits.max_fragment_input_components = limits.max_fragment_input_components.min(self.input_components()[0]);
        if self.has_any(&ALL[..5]) {
            limits.min_storage_buffer_offset_alignment = limits.min_storage_buffer_offset_alignment.max(64);
        }
    }

    /// Takes from a driver's format what the phones cannot do with it.
    pub fn narrow_format(self, format: ash::vk::Format, properties: &mut ash::vk::FormatProperties) {
        use ash::vk::{Format as F, FormatFeatureFlags as Can};
        const ADRENOS: &[Phone] = &[Adreno610, Adreno740];
        const NOT_MALIS: &[Phone] = &[Adreno610, Adreno740, PowerVrGe8320];
        const FILTER: Can = Can::SAMPLED_IMAGE_FILTER_LINEAR;
        let in_images: (&[Phone], _) = match format {
            F::R16G16B16A16_UNORM | F::R16G16B16A16_SNORM => (MALIS, FILTER),
            F::R32G32B32A32_SFLOAT if self.has_any(MALIS) && self.has_any(NOT_MALIS) => {
                (ALL, FILTER | Can::COLOR_ATTACHMENT_BLEND)
            }
            F::R32G32B32A32_SFLOAT if self.has_any(MALIS) => (MALIS, Can::COLOR_ATTACHMENT_BLEND),
            F::R32G32B32A32_SFLOAT | F::D16_UNORM | F::D32_SFLOAT => (NOT_MALIS, FILTER),
            F::X8_D24_UNORM_PACK32 | F::D24_UNORM_S8_UINT => (&[PowerVrGe8320], FILTER),
            _ => (&[], Can::empty()),
        };
        if self.has_any(in_images.0) {
            properties.optimal_tiling_features &= !in_images.1;
        }
        let is_scaled = format!("{format:?}").contains("SCALED");
        if is_scaled && self.has_any(ADRENOS) {
            properties.buffer_features = Can::empty();
        }
    }
}

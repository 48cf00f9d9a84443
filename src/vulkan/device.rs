//! What a `VkPhysicalDevice` can do.

use ash::prelude::VkResult;
use ash::vk;

use crate::device::{GroupLimits, SubgroupFeatures, Subgroups, VulkanFeatures};
use crate::{Device, Stage};

/// Reads the features and limits that bear on translation. A program that needs a missing feature is then refused
/// by name, unless the feature is emulated. Create the logical device with each of these features that is present;
/// docs/vulkan.md lists them.
///
/// # Safety
/// `physical` belongs to `instance`, and both are of Vulkan 1.1 or later.
pub unsafe fn read_device(instance: &ash::Instance, physical: vk::PhysicalDevice) -> VkResult<Device> {
    // SAFETY: the caller vouches for both handles.
    let (properties, extensions) = unsafe {
        (instance.get_physical_device_properties(physical), instance.enumerate_device_extension_properties(physical)?)
    };
    let mut draw = vk::PhysicalDeviceShaderDrawParametersFeatures::default();
    let mut feedback = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut draw);
    if extensions.iter().any(|known| known.extension_name_as_c_str() == Ok(ash::ext::transform_feedback::NAME)) {
        all = all.push_next(&mut feedback);
    }
    // SAFETY: as above, and the chain holds only structures that the device knows.
    unsafe { instance.get_physical_device_features2(physical, &mut all) };

    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut later = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
    // SAFETY: as above, and Vulkan 1.1 has the structure.
    unsafe { instance.get_physical_device_properties2(physical, &mut later) };

    let core = all.features;
    let reported = [
        (VulkanFeatures::GEOMETRY, core.geometry_shader),
        (VulkanFeatures::TESSELLATION, core.tessellation_shader),
        (VulkanFeatures::LATE_POINT_SIZE, core.shader_tessellation_and_geometry_point_size),
        (VulkanFeatures::CLIP_DISTANCE, core.shader_clip_distance),
        (VulkanFeatures::CULL_DISTANCE, core.shader_cull_distance),
        (VulkanFeatures::SAMPLE_RATE, core.sample_rate_shading),
        (VulkanFeatures::CUBE_ARRAY, core.image_cube_array),
        (VulkanFeatures::GATHER_EXTENDED, core.shader_image_gather_extended),
        (VulkanFeatures::MULTISAMPLE_IMAGES, core.shader_storage_image_multisample),
        (VulkanFeatures::READ_WITHOUT_FORMAT, core.shader_storage_image_read_without_format),
        (VulkanFeatures::WRITE_WITHOUT_FORMAT, core.shader_storage_image_write_without_format),
        (VulkanFeatures::MULTI_VIEWPORT, core.multi_viewport),
        (VulkanFeatures::FLOAT64, core.shader_float64),
        (VulkanFeatures::DRAW_PARAMETERS, draw.shader_draw_parameters),
        (VulkanFeatures::TRANSFORM_FEEDBACK, feedback.transform_feedback),
        (VulkanFeatures::GEOMETRY_STREAMS, feedback.geometry_streams),
    ];
    let vulkan: VulkanFeatures =
        reported.into_iter().filter(|&(_, present)| present == vk::TRUE).map(|(feature, _)| feature).collect();
    let limits = properties.limits;
    // The position counts against a stage's outputs.
    let beside_builtins = |components: u32| components.saturating_sub(4) / 4;
    let varyings = |inputs: u32, outputs: u32| [inputs / 4, beside_builtins(outputs)];
    Ok(Device {
        vulkan_locations: [
            [limits.max_vertex_input_attributes, beside_builtins(limits.max_vertex_output_components)],
            varyings(
                limits.max_tessellation_control_per_vertex_input_components,
                limits.max_tessellation_control_per_vertex_output_components,
            ),
            varyings(
                limits.max_tessellation_evaluation_input_components,
                limits.max_tessellation_evaluation_output_components,
            ),
            varyings(limits.max_geometry_input_components, limits.max_geometry_output_components),
            [limits.max_fragment_input_components / 4, limits.max_fragment_output_attachments],
            [0, 0],
        ],
        vulkan_groups: GroupLimits {
            invocations: limits.max_compute_work_group_invocations,
            sides: limits.max_compute_work_group_size,
            shared_bytes: limits.max_compute_shared_memory_size,
        },
        max_push_constant_bytes: limits.max_push_constants_size,
        point_size_after_vertex_stage: vulkan.contains(VulkanFeatures::LATE_POINT_SIZE),
        vulkan,
        subgroups: subgroups_of(&subgroups),
        ..Device::default()
    })
}

fn subgroups_of(reported: &vk::PhysicalDeviceSubgroupProperties) -> Subgroups {
    let flag = |stage| match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::TessControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::TessEvaluation => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
    };
    let features = SubgroupFeatures::from_bits_truncate(reported.supported_operations.as_raw());
    Subgroups::new(reported.subgroup_size, features, |stage| reported.supported_stages.contains(flag(stage)))
}

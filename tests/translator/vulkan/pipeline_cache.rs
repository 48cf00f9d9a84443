//! `VkPipelineCache` data lasts from one launch to the next.

use glslate::vulkan::PipelineCache;
use glslate::vulkan::ash::vk;
use glslate::{Cache, CacheOptions};
use test_support::vulkan::gl::{check_validation, open_gpu};

#[test]
fn saved_data_is_found_again_by_the_same_driver_alone() {
    let (gpu, folder) = (open_gpu(), tempfile::tempdir().unwrap());
    // SAFETY: the handle is `gpu`'s own.
    let properties = unsafe { gpu.instance.get_physical_device_properties(gpu.physical) };
    let launch_saves = |properties| {
        let cache = Cache::new(&CacheOptions::default().folder(folder.path()));
        // SAFETY: the device outlives it, and all data in the folder is this driver's.
        let pipelines = unsafe { PipelineCache::new(&gpu.device, &properties, &cache) }.unwrap();
        assert_ne!(pipelines.handle(), vk::PipelineCache::null());
        pipelines.save().unwrap()
    };
    let updated = vk::PhysicalDeviceProperties { driver_version: properties.driver_version + 1, ..properties };
    assert_eq!([properties, properties, updated].map(launch_saves), [true, false, true]);
    check_validation(&gpu, vk::DebugUtilsMessageSeverityFlagsEXT::WARNING).unwrap();
}

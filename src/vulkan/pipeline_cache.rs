//! A `VkPipelineCache` that lasts from one launch to the next.

use std::fmt;

use ash::prelude::VkResult;
use ash::vk;

use crate::Cache;

/// All that decides whether a driver can use a pipeline cache's data.
#[derive(Clone, Copy, Debug, Hash)]
struct Driver {
    vendor: u32,
    device: u32,
    version: u32,
    uuid: [u8; vk::UUID_SIZE],
}

/// A `VkPipelineCache` whose data is an entry of a [`Cache`]. Dropping it saves and destroys it.
pub struct PipelineCache {
    device: ash::Device,
    handle: vk::PipelineCache,
    cache: Cache,
    key: (&'static str, Driver),
}

impl PipelineCache {
    /// Starts from the data that this driver last saved. Some drivers crash on damaged data or on another driver's,
    /// and neither reaches them.
    ///
    /// # Safety
    /// `device` outlives the result, and `properties` are those of its physical device. No pipeline is being created
    /// with the handle when the result is dropped.
    pub unsafe fn new(
        device: &ash::Device,
        properties: &vk::PhysicalDeviceProperties,
        cache: &Cache,
    ) -> VkResult<Self> {
        let driver = Driver {
            vendor: properties.vendor_id,
            device: properties.device_id,
            version: properties.driver_version,
            uuid: properties.pipeline_cache_uuid,
        };
        let key = ("VkPipelineCache", driver);
        let create = |data: &[u8]| {
            // SAFETY: the device is alive, and the data is empty or what this driver gave.
            unsafe { device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None) }
        };
        let restored = cache.blob(key).and_then(|data| create(&data).ok());
        let handle = restored.map_or_else(|| create(&[]), Ok)?;
        Ok(Self { device: device.clone(), handle, cache: cache.clone(), key })
    }

    /// The handle for `vkCreateGraphicsPipelines` and `vkCreateComputePipelines`.
    pub fn handle(&self) -> vk::PipelineCache {
        self.handle
    }

    /// Stores the driver's data, and says whether it had changed. Call it after loading, since a phone's apps are
    /// killed more often than they exit.
    pub fn save(&self) -> VkResult<bool> {
        // SAFETY: the handle is this device's, which `new`'s caller keeps alive.
        let data = unsafe { self.device.get_pipeline_cache_data(self.handle)? };
        let has_changed = self.cache.blob(self.key).is_none_or(|stored| *stored != *data);
        if has_changed {
            self.cache.put_blob(self.key, data);
        }
        Ok(has_changed)
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        if let Err(error) = self.save() {
            tracing::warn!("cannot save the pipeline cache: {error}");
        }
        // SAFETY: the device is alive, and `new`'s caller promised that the handle is not in use.
        unsafe { self.device.destroy_pipeline_cache(self.handle, None) };
    }
}

impl fmt::Debug for PipelineCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PipelineCache").field("handle", &self.handle).finish_non_exhaustive()
    }
}

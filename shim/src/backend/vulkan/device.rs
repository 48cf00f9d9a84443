//! The process's one Vulkan device, and what never changes of it.

use std::sync::OnceLock;

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use glslate::vulkan::{PipelineCache, ShaderModules};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use parking_lot::Mutex;

use super::candidate::{Candidate, Instance, Physical};
use super::features::{Features, SPELLINGS, Structures};
use super::formats::Formats;
use crate::cache::CACHE;
use crate::settings;

const MEMORY_BLOCK_BYTES: u64 = 32 << 20;

pub struct Device {
    pub raw: ash::Device,
    pub feedback: ext::transform_feedback::Device,
    pub counted_draws: khr::draw_indirect_count::Device,
    pub swapchains: khr::swapchain::Device,
    pub surfaces: khr::surface::Instance,
    pub physical: Physical,
    /// Only the holder of the lock on [`Gpu`](super::Gpu) uses it.
    pub queue: vk::Queue,
    pub formats: Formats,
    pub largest_allocation: u64,
    pub greatest_divisor: u32,
    pub allocator: Mutex<Allocator>,
    pub pipeline_cache: PipelineCache,
    pub shader_modules: ShaderModules,
    pub for_translator: glslate::Device,
    pub instance: Instance,
}

static DEVICE: OnceLock<Device> = OnceLock::new();

/// No context and no surface is made unless it has started.
#[inline]
pub fn device() -> &'static Device {
    DEVICE.get().expect("the device has started")
}

pub fn has_started() -> bool {
    DEVICE.get().is_some()
}

#[inline]
pub fn has(features: Features) -> bool {
    device().physical.features.contains(features)
}

#[inline]
pub fn limits() -> &'static vk::PhysicalDeviceLimits {
    &device().physical.properties.limits
}

/// Those that have faults to steer around.
#[derive(Clone, Copy)]
pub enum Vendor {
    Arm = 0x13B5,
    Qualcomm = 0x5143,
}

pub fn is_from(vendor: Vendor) -> bool {
    device().physical.properties.vendor_id == vendor as u32
}

fn create(instance: &ash::Instance, physical: &Physical) -> VkResult<ash::Device> {
    let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(physical.queue_family).queue_priorities(&[1.0]);
    let extensions: Vec<_> = physical.features.extensions().into_iter().map(|name| name.as_ptr()).collect();
    let mut structures = Structures::enabling(physical.features);
    let mut features = structures.chain(physical.features);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(std::slice::from_ref(&queue))
        .enabled_extension_names(&extensions)
        .push_next(&mut features);
    // SAFETY: the device has the queue, the extensions and the features.
    unsafe { instance.create_device(physical.raw, &info, None) }
}

fn for_translator(instance: &ash::Instance, physical: &Physical) -> VkResult<glslate::Device> {
    // SAFETY: the device is the instance's, and both have Vulkan 1.1.
    let mut described = unsafe { glslate::vulkan::read_device(instance, physical.raw) }?;
    for (_, name) in SPELLINGS.iter().filter(|row| !physical.features.contains(row.0)) {
        described = described.without_vulkan_feature(name);
    }
    let settings = settings::get();
    if let Some(profile) = &settings.profile.as_ref().filter(|_| settings.vulkan_profile.is_some()) {
        described = described.narrowed_to(profile);
    }
    Ok(described.without_vulkan_feature("shaderFloat64"))
}

/// The largest allocation and the greatest divisor, which Vulkan 1.0 did not tell.
fn later_limits(instance: &ash::Instance, physical: &Physical) -> (u64, u32) {
    let mut memory = vk::PhysicalDeviceMaintenance3Properties::default();
    let mut divisor = vk::PhysicalDeviceVertexAttributeDivisorPropertiesEXT::default();
    let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut memory);
    if physical.features.contains(Features::DIVISOR) {
        all = all.push_next(&mut divisor);
    }
    // SAFETY: the device is the instance's, and the chain holds only structures that it knows.
    unsafe { instance.get_physical_device_properties2(physical.raw, &mut all) };
    (memory.max_memory_allocation_size, divisor.max_vertex_attrib_divisor.max(1))
}

pub fn start(Candidate { instance, physical }: Candidate) -> Result<(), String> {
    let failure = |error: vk::Result| format!("the Vulkan device does not start ({error:?})");
    let for_translator = for_translator(&instance.raw, &physical).map_err(failure)?;
    let raw = create(&instance.raw, &physical).map_err(failure)?;
    // An instance must outlive its device, which a failure from here on leaves behind.
    let instance = std::mem::ManuallyDrop::new(instance);
    let allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: raw.clone(),
        physical_device: physical.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: AllocationSizes::new(MEMORY_BLOCK_BYTES, MEMORY_BLOCK_BYTES),
    });
    // SAFETY: the device is never destroyed, has this queue, and is the physical one's.
    let (queue, pipeline_cache) = unsafe {
        (raw.get_device_queue(physical.queue_family, 0), PipelineCache::new(&raw, &physical.properties, &CACHE))
    };
    let (largest_allocation, greatest_divisor) = later_limits(&instance.raw, &physical);
    let started = Device {
        largest_allocation,
        greatest_divisor,
        feedback: ext::transform_feedback::Device::new(&instance.raw, &raw),
        counted_draws: khr::draw_indirect_count::Device::new(&instance.raw, &raw),
        swapchains: khr::swapchain::Device::new(&instance.raw, &raw),
        surfaces: khr::surface::Instance::new(&instance.entry, &instance.raw),
        queue,
        formats: Formats::read(&instance.raw, &physical),
        allocator: Mutex::new(allocator.map_err(|error| format!("Vulkan's memory cannot be used: {error}"))?),
        pipeline_cache: pipeline_cache.map_err(failure)?,
        shader_modules: ShaderModules::new(&raw),
        for_translator,
        raw,
        physical,
        instance: std::mem::ManuallyDrop::into_inner(instance),
    };
    DEVICE.get_or_init(|| started);
    super::lifetime::begin()
}

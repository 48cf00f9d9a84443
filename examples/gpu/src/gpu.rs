//! The Vulkan that an application brings along: a device, buffers, images, and a way to run commands.
//!
//! It is kept simple rather than fast. Every submission is waited for, so nothing is ever in use when it is changed
//! or dropped, and images stay in the general layout.

use std::ffi::{CStr, c_void};
use std::ops::Deref;
use std::sync::Mutex;

use anyhow::{Context, Result};
use glslate::vulkan::ash::{self, ext, vk};

type Messages = Mutex<Vec<(vk::DebugUtilsMessageSeverityFlagsEXT, String)>>;

/// A Vulkan 1.3 device with one queue.
pub struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    /// What the validation layer has said, if it is on.
    pub messages: Box<Messages>,
    messenger: vk::DebugUtilsMessengerEXT,
    queue: vk::Queue,
    pool: vk::CommandPool,
    entry: ash::Entry,
}

/// A handle that is destroyed with this value.
pub struct Owned<'g, T: Copy> {
    device: &'g ash::Device,
    handle: T,
    destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
}

impl<T: Copy> Deref for Owned<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Copy> Drop for Owned<'_, T> {
    fn drop(&mut self) {
        // SAFETY: `Gpu::own` paired the handle with its destructor, and the queue is idle between submissions.
        unsafe { (self.destroy)(self.device, self.handle, None) }
    }
}

unsafe extern "system" fn keep_message(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and our pointer to the list, which outlives the messenger.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    messages.lock().unwrap().push((severity, text.unwrap_or_default().to_string_lossy().into_owned()));
    vk::FALSE
}

impl Gpu {
    /// Opens the first device of the preferred type or, failing that, any.
    pub fn new(layers: &[&CStr], preferred: vk::PhysicalDeviceType) -> Result<Self> {
        let layers: Vec<_> = layers.iter().map(|layer| layer.as_ptr()).collect();
        let extensions = [ext::debug_utils::NAME.as_ptr()];
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance_info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        let messages = Box::<Messages>::default();
        let messenger_info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::ERROR | vk::DebugUtilsMessageSeverityFlagsEXT::WARNING,
            )
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(keep_message))
            .user_data(std::ptr::from_ref::<Messages>(&messages).cast_mut().cast());

        // SAFETY: each call takes handles that were just made from one another, and structures that outlive it.
        unsafe {
            let entry = ash::Entry::load().context("cannot load Vulkan")?;
            let instance = entry.create_instance(&instance_info, None).context("cannot create a Vulkan instance")?;
            let debug = ext::debug_utils::Instance::new(&entry, &instance);
            let messenger = debug.create_debug_utils_messenger(&messenger_info, None)?;
            let devices = instance.enumerate_physical_devices()?.into_iter();
            let physical = devices
                .min_by_key(|&device| instance.get_physical_device_properties(device).device_type != preferred)
                .context("there is no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            let family = family.context("the device cannot draw")? as u32;
            let device = create_device(&instance, physical, family)?;
            let queue = device.get_device_queue(family, 0);
            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            Ok(Self { instance, physical, device, messages, messenger, queue, pool, entry })
        }
    }

    /// # Safety
    /// `handle` is this device's, has no other owner, and is what `destroy` destroys.
    pub unsafe fn own<T: Copy>(
        &self,
        handle: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> Owned<'_, T> {
        Owned { device: &self.device, handle, destroy }
    }

    /// Records commands, runs them and waits. They see all that was written before, and the host sees their writes.
    pub fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let device = &self.device;
        let allocation = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        let barrier = [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(
            vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ,
        )];
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the command buffer is used only here, and is freed after the queue has gone idle.
        unsafe {
            let commands = device.allocate_command_buffers(&allocation)?;
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            record(commands[0]);
            let later = all | vk::PipelineStageFlags::HOST;
            device.cmd_pipeline_barrier(commands[0], all, later, vk::DependencyFlags::empty(), &barrier, &[], &[]);
            device.end_command_buffer(commands[0])?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;
            device.free_command_buffers(self.pool, &commands);
        }
        Ok(())
    }

    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<Owned<'_, vk::DeviceMemory>> {
        // SAFETY: the type index comes from the device's own list.
        unsafe {
            let memory = self.instance.get_physical_device_memory_properties(self.physical);
            let fits = |index: &u32| {
                needs.memory_type_bits & 1 << index != 0
                    && memory.memory_types[*index as usize].property_flags.contains(flags)
            };
            let index = (0..memory.memory_type_count).find(fits).context("no memory type fits")?;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            Ok(self.own(self.device.allocate_memory(&info, None)?, ash::Device::free_memory))
        }
    }

    /// A buffer that starts with `contents`, which must not be empty.
    pub fn buffer(&self, usage: vk::BufferUsageFlags, contents: &[u8]) -> Result<Buffer<'_>> {
        let info = vk::BufferCreateInfo::default().size(contents.len() as u64).usage(usage);
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory is made for this buffer, and stays mapped until it is freed.
        let mut buffer = unsafe {
            let handle = self.own(self.device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = self.allocate(self.device.get_buffer_memory_requirements(*handle), visible)?;
            self.device.bind_buffer_memory(*handle, *memory, 0)?;
            let start = self.device.map_memory(*memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            Buffer { handle, _memory: memory, mapped: std::ptr::slice_from_raw_parts_mut(start.cast(), contents.len()) }
        };
        buffer.bytes_mut().copy_from_slice(contents);
        Ok(buffer)
    }

    pub fn image(&self, info: vk::ImageCreateInfo<'static>) -> Result<Image<'_>> {
        // SAFETY: the memory is made for this image.
        let image = unsafe {
            let handle = self.own(self.device.create_image(&info, None)?, ash::Device::destroy_image);
            let memory = self.allocate(self.device.get_image_memory_requirements(*handle), <_>::default())?;
            self.device.bind_image_memory(*handle, *memory, 0)?;
            Image { gpu: self, handle, _memory: memory, info }
        };
        let barrier = vk::ImageMemoryBarrier::default()
            .image(*image.handle)
            .new_layout(vk::ImageLayout::GENERAL)
            .subresource_range(image.range());
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the image is new and bound.
        self.run(|commands| unsafe {
            self.device.cmd_pipeline_barrier(commands, all, all, vk::DependencyFlags::empty(), &[], &[], &[barrier]);
        })?;
        Ok(image)
    }
}

/// Enables every core feature that the device has, and those others that translated programs can need.
///
/// # Safety
/// `physical` belongs to `instance`, and has the queue family.
unsafe fn create_device(instance: &ash::Instance, physical: vk::PhysicalDevice, family: u32) -> Result<ash::Device> {
    // SAFETY: the caller vouches for the handles.
    let known = unsafe { instance.enumerate_device_extension_properties(physical)? };
    let has = |name: &CStr| known.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
    let mut draw_parameters = vk::PhysicalDeviceShaderDrawParametersFeatures::default();
    let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default();
    let mut feedback = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
    let mut float_atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
    let mut provoking = vk::PhysicalDeviceProvokingVertexFeaturesEXT::default();
    let mut border = vk::PhysicalDeviceCustomBorderColorFeaturesEXT::default();
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut draw_parameters).push_next(&mut rendering);
    let optional: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 4] = [
        (ext::transform_feedback::NAME, &mut feedback),
        (ext::shader_atomic_float::NAME, &mut float_atomics),
        (ext::provoking_vertex::NAME, &mut provoking),
        (ext::custom_border_color::NAME, &mut border),
    ];
    let mut extensions = Vec::new();
    for (name, its_features) in optional.into_iter().filter(|(name, _)| has(name)) {
        extensions.push(name.as_ptr());
        features = features.push_next(its_features);
    }
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    // SAFETY: as above, and only what the device reports is enabled.
    unsafe {
        instance.get_physical_device_features2(physical, &mut features);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        instance.create_device(physical, &info.push_next(&mut features), None).context("cannot create a Vulkan device")
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: all that was made from the device borrowed it, and so is gone.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            ext::debug_utils::Instance::new(&self.entry, &self.instance)
                .destroy_debug_utils_messenger(self.messenger, None);
            self.instance.destroy_instance(None);
        }
    }
}

/// A buffer that the host can read and write.
pub struct Buffer<'g> {
    pub handle: Owned<'g, vk::Buffer>,
    _memory: Owned<'g, vk::DeviceMemory>,
    mapped: *mut [u8],
}

impl Buffer<'_> {
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the mapping lives as long as `self`, and the device is idle between submissions.
        unsafe { &mut *self.mapped }
    }
}

pub struct Image<'g> {
    gpu: &'g Gpu,
    pub handle: Owned<'g, vk::Image>,
    _memory: Owned<'g, vk::DeviceMemory>,
    pub info: vk::ImageCreateInfo<'static>,
}

/// A 2D image with one level and one layer.
pub fn image_2d(
    format: vk::Format,
    [width, height]: [u32; 2],
    usage: vk::ImageUsageFlags,
) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(vk::Extent3D { width, height, depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST)
}

impl<'g> Image<'g> {
    /// Every level and layer.
    pub fn range(&self) -> vk::ImageSubresourceRange {
        let is_depth = matches!(self.info.format, vk::Format::D16_UNORM | vk::Format::D32_SFLOAT);
        vk::ImageSubresourceRange::default()
            .aspect_mask(if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR })
            .level_count(self.info.mip_levels)
            .layer_count(self.info.array_layers)
    }

    /// `adjust` may change what is otherwise a 2D view of the whole image.
    pub fn view(
        &self,
        adjust: impl FnOnce(vk::ImageViewCreateInfo) -> vk::ImageViewCreateInfo,
    ) -> Result<Owned<'g, vk::ImageView>> {
        let whole = vk::ImageViewCreateInfo::default()
            .image(*self.handle)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(self.info.format)
            .subresource_range(self.range());
        // SAFETY: the image is alive and bound.
        unsafe {
            Ok(self.gpu.own(self.gpu.device.create_image_view(&adjust(whole), None)?, ash::Device::destroy_image_view))
        }
    }

    /// All layers of one level, tightly packed in a buffer.
    pub fn region(&self, level: u32) -> vk::BufferImageCopy {
        let vk::Extent3D { width, height, depth } = self.info.extent;
        let [width, height, depth] = [width, height, depth].map(|size| (size >> level).max(1));
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(self.range().aspect_mask).mip_level(level);
        vk::BufferImageCopy::default()
            .image_subresource(layers.layer_count(self.info.array_layers))
            .image_extent(vk::Extent3D { width, height, depth })
    }

    /// Level 0 of a 2D image, from row 0 on: GL's bottom row.
    pub fn read(&self, bytes_in_texel: usize) -> Result<Vec<u8>> {
        let bytes = (self.info.extent.width * self.info.extent.height) as usize * bytes_in_texel;
        let mut buffer = self.gpu.buffer(vk::BufferUsageFlags::TRANSFER_DST, &vec![0; bytes])?;
        // SAFETY: the buffer is as large as the region.
        self.gpu.run(|commands| unsafe {
            let (image, layout) = (*self.handle, vk::ImageLayout::GENERAL);
            self.gpu.device.cmd_copy_image_to_buffer(commands, image, layout, *buffer.handle, &[self.region(0)]);
        })?;
        Ok(buffer.bytes_mut().to_vec())
    }
}

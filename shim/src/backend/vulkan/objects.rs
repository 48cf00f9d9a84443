//! Vulkan's objects, each destroyed when it is dropped. One that the GPU may be using goes to
//! [`Stream::retire`](super::stream::Stream::retire) instead.

use std::ops::Deref;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::device::device;
use super::faults::{check, out_of_memory};
use crate::backend::Outcome;

pub trait Destroy: Copy {
    /// # Safety
    /// Nothing uses the object, and nothing will.
    unsafe fn destroy(self);
}

pub struct Object<T: Destroy>(T);

impl<T: Destroy> Object<T> {
    /// Takes over a handle that the device has just made.
    pub fn adopt(handle: T) -> Self {
        Self(handle)
    }
}

impl<T: Destroy> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Destroy> Drop for Object<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and what was submitted is dropped only once the GPU has finished with it.
        unsafe { self.0.destroy() }
    }
}

macro_rules! objects {
    ($($ty:ident: $destroy:ident $(, $create:ident($info:ident), $doing:literal)?;)*) => {$(
        impl Destroy for vk::$ty {
            unsafe fn destroy(self) {
                // SAFETY: the caller's promise.
                unsafe { device().raw.$destroy(self, None) }
            }
        }

        $(pub fn $create(info: &vk::$info) -> Outcome<Object<vk::$ty>> {
            // SAFETY: the description borrows all that it points to, and is within the device's features and limits.
            check(unsafe { device().raw.$create(info, None) }, $doing).map(Object)
        })?
    )*};
}

objects! {
    Buffer: destroy_buffer, create_buffer(BufferCreateInfo), "making a buffer";
    BufferView: destroy_buffer_view, create_buffer_view(BufferViewCreateInfo), "making a buffer texture";
    CommandPool: destroy_command_pool, create_command_pool(CommandPoolCreateInfo), "recording commands";
    DescriptorPool: destroy_descriptor_pool, create_descriptor_pool(DescriptorPoolCreateInfo), "binding resources";
    Fence: destroy_fence, create_fence(FenceCreateInfo), "making a fence";
    Framebuffer: destroy_framebuffer, create_framebuffer(FramebufferCreateInfo), "making a framebuffer";
    Image: destroy_image, create_image(ImageCreateInfo), "making a texture";
    ImageView: destroy_image_view, create_image_view(ImageViewCreateInfo), "making a view of a texture";
    Pipeline: destroy_pipeline;
    QueryPool: destroy_query_pool, create_query_pool(QueryPoolCreateInfo), "making a query";
    RenderPass: destroy_render_pass, create_render_pass(RenderPassCreateInfo), "making a render pass";
    Sampler: destroy_sampler, create_sampler(SamplerCreateInfo), "making a sampler";
    Semaphore: destroy_semaphore, create_semaphore(SemaphoreCreateInfo), "making a semaphore";
}

/// The memory of one buffer or image.
pub struct Memory(Allocation);

impl Memory {
    /// `GL_MIN_MAP_BUFFER_ALIGNMENT`
    pub const MAP_ALIGNMENT: usize = 64;

    pub fn for_buffer(buffer: vk::Buffer, location: MemoryLocation) -> Outcome<Self> {
        const DOING: &str = "allocating a buffer";
        // SAFETY: the buffer is alive.
        let mut needs = unsafe { device().raw.get_buffer_memory_requirements(buffer) };
        needs.alignment = needs.alignment.max(Self::MAP_ALIGNMENT as u64);
        let memory = Self::new(needs, location, true, DOING)?;
        memory.bind(buffer).map(|()| memory)
    }

    /// The buffer has no memory yet. It is the one that this was allocated for, or is like it but for fewer uses.
    pub fn bind(&self, buffer: vk::Buffer) -> Outcome {
        // SAFETY: a buffer with fewer uses has no further needs.
        check(
            unsafe { device().raw.bind_buffer_memory(buffer, self.0.memory(), self.0.offset()) },
            "allocating a buffer",
        )
    }

    pub fn for_image(image: vk::Image) -> Outcome<Self> {
        const DOING: &str = "allocating a texture";
        // SAFETY: the image is alive.
        let needs = unsafe { device().raw.get_image_memory_requirements(image) };
        let memory = Self::new(needs, MemoryLocation::GpuOnly, false, DOING)?;
        // SAFETY: the image has no memory yet, and this meets its needs.
        check(unsafe { device().raw.bind_image_memory(image, memory.0.memory(), memory.0.offset()) }, DOING)?;
        Ok(memory)
    }

    fn new(needs: vk::MemoryRequirements, location: MemoryLocation, linear: bool, doing: &str) -> Outcome<Self> {
        if needs.size > device().largest_allocation {
            return Err(out_of_memory(doing));
        }
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name: "", requirements: needs, location, linear, allocation_scheme };
        device().allocator.lock().allocate(&request).map(Self).map_err(|_| out_of_memory(doing))
    }

    /// A buffer's memory is always mapped, and coherent.
    pub fn address(&self) -> std::ptr::NonNull<u8> {
        self.0.mapped_ptr().expect("a buffer's memory is visible to the host").cast()
    }

    pub fn bytes(&self) -> usize {
        self.0.size() as usize
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // It fails only for memory that is another allocator's.
        let _ = device().allocator.lock().free(std::mem::take(&mut self.0));
    }
}

//! A device from a Vulkan driver's answers. The types match `vulkan.h`, which the header need not include.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use glslate::vulkan::ash::vk::Handle as _;
use glslate::vulkan::ash::{self, vk};

use crate::arguments::{invalid, required, text};
use crate::device::Device;
use crate::handles::Handle;
use crate::status::{Status, answer};

/// What a VkInstance points to.
pub struct VkInstance;
/// What a VkPhysicalDevice points to.
pub struct VkPhysicalDevice;

/// PFN_vkVoidFunction
pub type VoidFunction = Option<unsafe extern "C" fn()>;
/// PFN_vkGetInstanceProcAddr
pub type GetInstanceProcAddr =
    Option<unsafe extern "C" fn(instance: *mut VkInstance, name: *const c_char) -> VoidFunction>;

/// What `read_device` calls. In place of a missing function ash puts one that ends the process.
const NEEDED: [&CStr; 4] = [
    c"vkEnumerateDeviceExtensionProperties",
    c"vkGetPhysicalDeviceFeatures2",
    c"vkGetPhysicalDeviceProperties",
    c"vkGetPhysicalDeviceProperties2",
];

/// Reads the features and limits of a physical device. It and its instance are of Vulkan 1.1 or later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_device_from_vulkan(
    get_instance_proc_addr: GetInstanceProcAddr,
    instance: *mut VkInstance,
    physical_device: *mut VkPhysicalDevice,
    out: Option<&mut MaybeUninit<Device>>,
) -> Status {
    answer(out, || {
        let get = required(get_instance_proc_addr, "get_instance_proc_addr")?;
        required(NonNull::new(instance), "instance")?;
        required(NonNull::new(physical_device), "physical_device")?;
        // SAFETY: the caller vouches for the function and the instance.
        let find = |name: &CStr| unsafe { get(instance, name.as_ptr()) };
        if let Some(name) = NEEDED.into_iter().find(|name| find(name).is_none()) {
            return Err(invalid(format_args!("the instance has no {name:?}: glslate needs Vulkan 1.1")));
        }
        let address = |name: &CStr| find(name).map_or(ptr::null(), |function| function as *const c_void);
        // SAFETY: the functions are the instance's own, and the caller vouches that the device is too.
        let device = unsafe {
            let instance = ash::Instance::load_with(address, vk::Instance::from_raw(instance as u64));
            glslate::vulkan::read_device(&instance, vk::PhysicalDevice::from_raw(physical_device as u64))
        };
        device.map(Device::new).map_err(|error| Status::SystemError.because(error))
    })
}

/// A new device without one of Vulkan's features, such as "shaderClipDistance", for one that you did not enable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_device_without_vulkan_feature(
    device: Device,
    feature: *const c_char,
    out: Option<&mut MaybeUninit<Device>>,
) -> Status {
    // SAFETY: the caller vouches for the string.
    answer(out, || Ok(Device::new(device.copy()?.without_vulkan_feature(unsafe { text(feature, "feature") }?))))
}

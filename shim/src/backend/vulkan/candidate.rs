//! Finds the driver and its best device, before the choice of a back end.

use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;

use ash::{khr, vk};
use libloading::os::unix::Library;

use super::device;
use super::features::{Features, SPELLINGS};
use crate::settings;

/// Every phone has these, and GL 3 cannot be had without them.
const NEEDED: Features = Features::INDEPENDENT_BLEND
    .union(Features::LARGE_INDICES)
    .union(Features::DRAW_PARAMETERS)
    .union(Features::EXACT_SAMPLES)
    .union(Features::FRAGMENT_STORES);

/// The GLES of every phone that has Vulkan 1.1 is 3.2, which has these.
const IN_GLES: Features = Features::GEOMETRY.union(Features::TESSELLATION);

#[cfg(target_os = "android")]
pub const WINDOW_EXTENSION: &CStr = khr::android_surface::NAME;
#[cfg(not(target_os = "android"))]
pub const WINDOW_EXTENSION: &CStr = khr::xlib_surface::NAME;

pub struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub has_windows: bool,
}

pub struct Physical {
    pub raw: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub features: Features,
    pub queue_family: u32,
    pub timestamp_bits: u32,
}

/// Each failure is a reason that can follow "because".
pub struct Candidate {
    pub(super) instance: Instance,
    pub(super) physical: Physical,
}

/// The library stays loaded for good, since a driver's threads and exit handlers are in it.
fn load() -> Result<ash::Entry, String> {
    let Some(given) = settings::variable("VULKAN_PTR") else {
        // SAFETY: the system's loader has no harmful initializers.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| format!("Vulkan does not load: {error}"))?;
        std::mem::forget(entry.clone());
        return Ok(entry);
    };
    let text = given.to_string_lossy();
    let address = usize::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok().filter(|&address| address != 0);
    let address = address.ok_or_else(|| format!("VULKAN_PTR={text} is no address in hex"))?;
    // SAFETY: launchers set the variable to what `dlopen` gave them in this process, and the function has this type.
    unsafe {
        let library = ManuallyDrop::new(Library::from_raw(std::ptr::with_exposed_provenance_mut::<c_void>(address)));
        let function = library.get(b"vkGetInstanceProcAddr\0");
        let function = function.map_err(|error| format!("the library of VULKAN_PTR is no Vulkan driver: {error}"))?;
        Ok(ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: *function }))
    }
}

impl Instance {
    fn new() -> Result<Self, String> {
        let entry = load()?;
        // SAFETY: the entry's functions are loaded.
        let (version, offered) =
            unsafe { (entry.try_enumerate_instance_version(), entry.enumerate_instance_extension_properties(None)) };
        if version.ok().flatten().is_none_or(|version| version < vk::API_VERSION_1_1) {
            return Err("Vulkan is older than 1.1".to_owned());
        }
        let offered = offered.unwrap_or_default();
        let has_windows = offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(WINDOW_EXTENSION));
        let extensions = [khr::surface::NAME.as_ptr(), WINDOW_EXTENSION.as_ptr()];
        let application = vk::ApplicationInfo::default().engine_name(c"glslate").api_version(vk::API_VERSION_1_1);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(if has_windows { &extensions } else { &[] });
        // SAFETY: the extensions are offered.
        let raw = unsafe { entry.create_instance(&info, None) };
        Ok(Self { raw: raw.map_err(|error| format!("Vulkan does not start ({error:?})"))?, entry, has_windows })
    }

    fn describe(&self, raw: vk::PhysicalDevice) -> Result<Physical, String> {
        // SAFETY: the device is this instance's.
        let (mut properties, families) = unsafe {
            (self.raw.get_physical_device_properties(raw), self.raw.get_physical_device_queue_family_properties(raw))
        };
        let name = name_of(&properties);
        let does_all = |family: &vk::QueueFamilyProperties| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
        };
        let family = families.iter().position(does_all).ok_or_else(|| format!("{name} cannot draw"))?;
        if properties.api_version < vk::API_VERSION_1_1 {
            return Err(format!("the Vulkan of {name} is older than 1.1"));
        }
        let mut features = Features::of(&self.raw, raw);
        if let Some(profile) = &settings::get().vulkan_profile {
            features -= SPELLINGS.iter().filter(|row| profile.lacks(row.1)).map(|row| row.0).collect();
            profile.narrow_limits(&mut properties.limits);
        }
        if !self.has_windows {
            features -= Features::SWAPCHAIN;
        }
        if let Some(lacking) = first_lacking(features, NEEDED) {
            return Err(format!("the Vulkan of {name} lacks {lacking}"));
        }
        let timestamp_bits = families[family].timestamp_valid_bits;
        Ok(Physical { raw, properties, features, queue_family: family as u32, timestamp_bits })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: an instance that has a device is in a static, and is never dropped.
        unsafe { self.raw.destroy_instance(None) };
    }
}

fn first_lacking(present: Features, wanted: Features) -> Option<&'static str> {
    SPELLINGS.iter().find(|row| (wanted - present).contains(row.0)).map(|row| row.1)
}

pub fn name_of(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

/// The lower, the better.
fn rank(physical: &Physical) -> u8 {
    match physical.properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
        vk::PhysicalDeviceType::CPU => 3,
        _ => 2,
    }
}

impl Candidate {
    pub fn find() -> Result<Self, String> {
        let instance = Instance::new()?;
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        let described = devices.into_iter().map(|raw| instance.describe(raw));
        let best = described.min_by_key(|physical| physical.as_ref().map_or(u8::MAX, rank));
        Ok(Self { physical: best.ok_or("Vulkan has no device")??, instance })
    }

    /// Whether it offers more than the same GPU's GLES, and why.
    pub fn weigh_against_gles(&self) -> Result<String, String> {
        let Physical { properties, features, .. } = &self.physical;
        let name = name_of(properties);
        if properties.device_type == vk::PhysicalDeviceType::CPU {
            return Err(format!("Vulkan's only device, {name}, is software"));
        }
        if let Some(lacking) = first_lacking(*features, IN_GLES) {
            return Err(format!("the Vulkan of {name} lacks {lacking}"));
        }
        let samplers = properties.limits.max_per_stage_descriptor_samplers;
        Ok(format!("the Vulkan of {name} has every shader stage, with {samplers} samplers in each"))
    }

    pub fn start(self) -> Result<(), String> {
        device::start(self)
    }
}

//! What the driver below can do.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use crate::arguments::{Choice, choice, chosen, invalid, optional_text, required, text};
use crate::handles::{Handle, handle};
use crate::status::{Result, Status, answer};

/// The capabilities, limits and quirks of the driver that will take the translated code.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Device {
    id: u64,
}
handle!(Device => glslate::Device);

/// A way of writing ESSL that avoids one driver's fault. docs/devices.md describes each.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Quirk {
    FlattenCapturedBlocks,
    CopyConstantStructArrays,
    SplitStructVaryings,
    ConstantClipDistanceIndices,
    AssignMatrixColumns,
    TransposeRowMajor,
    SimpleStructArguments,
    ZeroWithoutLoops,
}
choice!(Quirk as glslate::Quirk: FlattenCapturedBlocks, CopyConstantStructArrays, SplitStructVaryings,
    ConstantClipDistanceIndices, AssignMatrixColumns, TransposeRowMajor, SimpleStructArguments, ZeroWithoutLoops);
const _: () = assert!(Quirk::MEANINGS.len() == glslate::Quirk::ALL.len(), "the C API lacks a quirk");

/// An OpenGL ES driver's answers. The callbacks run on the calling thread, and must return normally.
#[repr(C)]
pub struct GlesDriver {
    /// GL_MAJOR_VERSION, which is at least 3.
    major_version: u32,
    /// GL_MINOR_VERSION
    minor_version: u32,
    /// GL_EXTENSIONS: names with spaces between them. NULL for none.
    extensions: *const c_char,
    /// GL_RENDERER, which chooses the quirks. NULL for none.
    renderer: *const c_char,
    /// glGetIntegerv for one value. It returns false if the driver lacks the name. With NULL there are no limits.
    get_integer: Option<unsafe extern "C" fn(user: *mut c_void, name: u32, value: *mut i32) -> bool>,
    /// The same for glGetIntegeri_v.
    get_indexed_integer:
        Option<unsafe extern "C" fn(user: *mut c_void, name: u32, index: u32, value: *mut i32) -> bool>,
    /// Given to the callbacks.
    user: *mut c_void,
}

fn queried(query: impl FnOnce(*mut i32) -> bool) -> Option<u32> {
    let mut value = 0;
    query(&raw mut value).then_some(value.cast_unsigned())
}

impl GlesDriver {
    unsafe fn read(&self) -> Result<glslate::Device> {
        let (major, minor) = (self.major_version, self.minor_version);
        if major < 3 {
            return Err(invalid(format_args!(
                "glslate needs OpenGL ES 3.0 or later, and the driver has {major}.{minor}"
            )));
        }
        // SAFETY: the caller vouches for both strings.
        let (extensions, renderer) =
            unsafe { (optional_text(self.extensions, "extensions")?, optional_text(self.renderer, "renderer")?) };
        let has_extension = |name: &str| extensions.unwrap_or_default().split_ascii_whitespace().any(|own| own == name);
        let mut device =
            glslate::Device::gles(major, minor, has_extension).with_quirks_of(renderer.unwrap_or_default());
        if let Some(get) = self.get_integer {
            // SAFETY: the caller vouches for the callback, which gets room for its one value.
            device = device.with_limits(|name| queried(|value| unsafe { get(self.user, name, value) }));
        }
        if let Some(get) = self.get_indexed_integer {
            // SAFETY: as above.
            let query = |name, index| queried(|value| unsafe { get(self.user, name, index, value) });
            device = device.with_indexed_limits(query);
        }
        Ok(device)
    }
}

impl Device {
    pub fn copy(self) -> Result<glslate::Device> {
        Ok(glslate::Device::clone(&*self.object()?))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_device_from_gles(
    driver: Option<&GlesDriver>,
    out: Option<&mut MaybeUninit<Device>>,
) -> Status {
    // SAFETY: the caller vouches for the driver's strings and callbacks.
    answer(out, || unsafe { required(driver, "driver")?.read() }.map(Device::new))
}

/// A built-in profile, such as "mali-g610".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_device_named(name: *const c_char, out: Option<&mut MaybeUninit<Device>>) -> Status {
    answer(out, || {
        // SAFETY: the caller vouches for the string.
        let name = unsafe { text(name, "name") }?;
        let unknown =
            || invalid(format_args!("there is no profile `{name}`: try {}", glslate::Device::NAMES.join(", ")));
        glslate::Device::named(name).map(Device::new).ok_or_else(unknown)
    })
}

/// A new device with what both have, and the quirks of either.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_device_narrowed(
    device: Device,
    other: Device,
    out: Option<&mut MaybeUninit<Device>>,
) -> Status {
    answer(out, || Ok(Device::new(device.copy()?.narrowed_to(&*other.object()?))))
}

/// A new device with one quirk turned on or off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_device_with_quirk(
    device: Device,
    quirk: MaybeUninit<Quirk>,
    on: bool,
    out: Option<&mut MaybeUninit<Device>>,
) -> Status {
    // SAFETY: C has initialized the argument.
    answer(out, || Ok(Device::new(device.copy()?.with_quirk(unsafe { chosen(quirk) }?, on))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslate_device_has_quirk(
    device: Device,
    quirk: MaybeUninit<Quirk>,
    out: Option<&mut MaybeUninit<bool>>,
) -> Status {
    // SAFETY: C has initialized the argument.
    answer(out, || Ok(device.object()?.has_quirk(unsafe { chosen(quirk) }?)))
}

/// What GL_SUBGROUP_SIZE_KHR should answer.
#[unsafe(no_mangle)]
pub extern "C" fn glslate_device_subgroup_size(device: Device, out: Option<&mut MaybeUninit<u32>>) -> Status {
    answer(out, || Ok(device.object()?.subgroup_size()))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslate_device_free(device: Device) -> Status {
    device.free()
}

//! Reads the strings and configs of a display of the host.

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use super::host;
use crate::backend::egl_types::*;
use crate::backend::window_system::{Config, ConfigHandle, DisplayHandle, Result};
use crate::egl_enums as egl;

/// The front end ends a display at its first `eglTerminate`, whatever the host counts.
const HIDDEN_EXTENSIONS: [&str; 1] = ["EGL_KHR_display_reference"];

/// The attributes that a config may have: EGL's own, then those of extensions.
const CONFIG_ATTRIBUTES: &[EGLint] = &[
    egl::ALPHA_MASK_SIZE,
    egl::ALPHA_SIZE,
    egl::BIND_TO_TEXTURE_RGB,
    egl::BIND_TO_TEXTURE_RGBA,
    egl::BLUE_SIZE,
    egl::BUFFER_SIZE,
    egl::COLOR_BUFFER_TYPE,
    egl::CONFIG_CAVEAT,
    egl::CONFIG_ID,
    egl::CONFORMANT,
    egl::DEPTH_SIZE,
    egl::GREEN_SIZE,
    egl::LEVEL,
    egl::LUMINANCE_SIZE,
    egl::MAX_PBUFFER_HEIGHT,
    egl::MAX_PBUFFER_PIXELS,
    egl::MAX_PBUFFER_WIDTH,
    egl::MAX_SWAP_INTERVAL,
    egl::MIN_SWAP_INTERVAL,
    egl::NATIVE_RENDERABLE,
    egl::NATIVE_VISUAL_ID,
    egl::NATIVE_VISUAL_TYPE,
    egl::RED_SIZE,
    egl::RENDERABLE_TYPE,
    egl::SAMPLE_BUFFERS,
    egl::SAMPLES,
    egl::STENCIL_SIZE,
    egl::SURFACE_TYPE,
    egl::TRANSPARENT_BLUE_VALUE,
    egl::TRANSPARENT_GREEN_VALUE,
    egl::TRANSPARENT_RED_VALUE,
    egl::TRANSPARENT_TYPE,
    egl::COLOR_COMPONENT_TYPE_EXT,
    egl::CONFIG_SELECT_GROUP_EXT,
    egl::COVERAGE_BUFFERS_NV,
    egl::COVERAGE_SAMPLES_NV,
    egl::DEPTH_ENCODING_NV,
    egl::FRAMEBUFFER_TARGET_ANDROID,
    egl::MATCH_FORMAT_KHR,
    egl::RECORDABLE_ANDROID,
    egl::Y_INVERTED_NOK,
    egl::YUV_CSC_STANDARD_EXT,
    egl::YUV_DEPTH_RANGE_EXT,
    egl::YUV_NUMBER_OF_PLANES_EXT,
    egl::YUV_ORDER_EXT,
    egl::YUV_PLANE_BPP_EXT,
    egl::YUV_SUBSAMPLE_EXT,
];

pub fn string(display: EGLDisplay, name: EGLint) -> Option<CString> {
    // SAFETY: it takes no pointer, and on success returns a C string.
    unsafe { host::eglQueryString(display, name).ok().map(|text| CStr::from_ptr(text).to_owned()) }
}

pub fn extensions(display: EGLDisplay) -> Option<CString> {
    let listed = string(display, egl::EXTENSIONS)?;
    let listed = listed.to_string_lossy();
    let offered: Vec<_> = listed.split_whitespace().filter(|name| !HIDDEN_EXTENSIONS.contains(name)).collect();
    CString::new(offered.join(" ")).ok()
}

pub fn configs(display: DisplayHandle) -> Result<Vec<Config>> {
    let handles = config_handles(display)?;
    let Some(&first) = handles.first() else { return Ok(Vec::new()) };
    // Android's loader leaves some of the driver's extensions out of the string, so the host is asked for each.
    let mut known = CONFIG_ATTRIBUTES.to_vec();
    known.retain(|&name| config_attribute(display, first, name).is_some());

    let read = |handle| {
        let values = known.iter().filter_map(|&name| Some((name, config_attribute(display, handle, name)?)));
        Config { handle, attributes: values.collect() }
    };
    let mut configs: Vec<_> = handles.into_iter().map(read).collect();
    mark_for_desktop_gl(&mut configs, egl::RENDERABLE_TYPE);
    mark_for_desktop_gl(&mut configs, egl::CONFORMANT);
    Ok(configs)
}

fn config_handles(display: DisplayHandle) -> Result<Vec<ConfigHandle>> {
    let mut count = 0;
    // SAFETY: with no array, only the count is written.
    unsafe { host::eglGetConfigs(Some(display), null_mut(), 0, &mut count) }?;
    let mut handles = vec![None; count as usize];
    // SAFETY: the array has room for that many.
    unsafe { host::eglGetConfigs(Some(display), handles.as_mut_ptr(), count, &mut count) }?;
    Ok(handles.into_iter().flatten().collect())
}

fn config_attribute(display: DisplayHandle, config: ConfigHandle, name: EGLint) -> Option<EGLint> {
    let mut value = 0;
    // SAFETY: there is room for the value.
    unsafe { host::eglGetConfigAttrib(Some(display), Some(config), name, &mut value) }.ok()?;
    Some(value)
}

/// A config for desktop GL is one for ES 3. A host that has no bit for ES 3 counts it as ES 2.
fn mark_for_desktop_gl(configs: &mut [Config], mask_name: EGLint) {
    let has_es3_bit = configs.iter().any(|config| config.has_bits(mask_name, egl::OPENGL_ES3_BIT));
    let needed = if has_es3_bit { egl::OPENGL_ES3_BIT } else { egl::OPENGL_ES2_BIT };
    for mask in configs.iter_mut().filter_map(|config| config.attributes.get_mut(&mask_name)) {
        *mask &= !egl::OPENGL_BIT;
        if *mask & needed != 0 {
            *mask |= egl::OPENGL_BIT;
        }
    }
}

//! Listing, choosing and describing configs.

use std::sync::Arc;

use crate::backend::egl_types::*;
use crate::backend::window_system::{Attribute, Config, Error, Result};
use crate::egl::arguments::{read_list, write};
use crate::egl::objects::{self, Display};
use crate::egl::{config_choice, optional};
use crate::egl_enums as egl;

pub unsafe fn eglGetConfigs(display: EGLDisplay, array: *mut EGLConfig, room: EGLint, count: *mut EGLint) -> Result {
    let display = objects::display(display)?;
    // SAFETY: the application keeps EGL's contract.
    unsafe { write_configs(&display.configs, array, room, count) }
}

pub unsafe fn eglChooseConfig(
    display: EGLDisplay,
    list: *const EGLint,
    array: *mut EGLConfig,
    room: EGLint,
    count: *mut EGLint,
) -> Result {
    let display = objects::display(display)?;
    // SAFETY: the application keeps EGL's contract.
    let attributes = unsafe { read_list(list) };
    let (listed, unlisted): (Vec<Attribute>, _) =
        attributes.into_iter().partition(|attribute| config_choice::is_listed(&display.configs, attribute.name));

    let mut chosen = config_choice::choose(&display.configs, &listed)?;
    if let Some(fitting) = matched_by_back_end(&display, unlisted)? {
        chosen.retain(|config| fitting.contains(&Some(config.handle)));
    }
    // SAFETY: the application keeps EGL's contract.
    unsafe { write_configs(&chosen, array, room, count) }
}

pub unsafe fn eglGetConfigAttrib(display: EGLDisplay, config: EGLConfig, name: EGLint, place: *mut EGLint) -> Result {
    let value = objects::display(display)?.config(config)?.get(name).ok_or(Error::BAD_ATTRIBUTE)?;
    // SAFETY: the application keeps EGL's contract.
    unsafe { write(place, value) }
}

/// The configs that meet what only the back end can judge: a native pixmap, or a vendor's attribute. `None` if nothing
/// of the kind is asked.
fn matched_by_back_end(display: &Display, mut attributes: Vec<Attribute>) -> Result<Option<Vec<EGLConfig>>> {
    let is_pixmap = |attribute: &Attribute| attribute.name == egl::MATCH_NATIVE_PIXMAP;
    attributes.retain(|attribute| !is_pixmap(attribute) || attribute.value as EGLint != egl::NONE);
    if attributes.is_empty() {
        return Ok(None);
    }
    let refusal = if attributes.iter().all(is_pixmap) { Error::BAD_NATIVE_PIXMAP } else { Error::BAD_ATTRIBUTE };

    // The back end's own defaults must rule nothing out.
    let mut list = vec![egl::SURFACE_TYPE, 0, egl::RENDERABLE_TYPE, 0];
    for name in [egl::COLOR_BUFFER_TYPE, egl::COLOR_COMPONENT_TYPE_EXT, egl::TRANSPARENT_TYPE] {
        if config_choice::is_listed(&display.configs, name) {
            list.extend([name, egl::DONT_CARE]);
        }
    }
    list.extend(attributes.iter().flat_map(|attribute| [attribute.name, attribute.value as EGLint]));
    list.push(egl::NONE);

    let mut fitting = vec![None; display.configs.len()];
    let (array, room, mut count) = (fitting.as_mut_ptr(), fitting.len() as EGLint, 0);
    // SAFETY: the list is terminated, and the array has that much room.
    unsafe { optional::eglChooseConfig(Some(display.handle), list.as_ptr(), array, room, &mut count) }
        .map_err(|error| error.or_if_unsupported(refusal))?;
    Ok(Some(fitting))
}

/// Writes as many configs as fit, and their number. With no array it counts them all.
///
/// # Safety
/// `array` is null or has `room` elements, and `count` is null or may be written.
unsafe fn write_configs(configs: &[Arc<Config>], array: *mut EGLConfig, room: EGLint, count: *mut EGLint) -> Result {
    // SAFETY: the caller's promise.
    unsafe {
        if array.is_null() {
            return write(count, configs.len() as EGLint);
        }
        let fitting = &configs[..configs.len().min(room.max(0) as usize)];
        write(count, fitting.len() as EGLint)?;
        for (index, config) in fitting.iter().enumerate() {
            array.add(index).write(Some(config.handle));
        }
    }
    Ok(())
}

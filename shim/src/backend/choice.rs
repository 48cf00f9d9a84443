//! Which back end a process uses.

use super::{Implementation, gles, vulkan};
use crate::settings::{self, BackendChoice};

pub fn choose() -> &'static Implementation {
    let verdict = match settings::get().backend {
        BackendChoice::Gles => Err("the environment asks for it".to_owned()),
        BackendChoice::Vulkan => {
            // The player asked for Vulkan, so a fault must show. `eglInitialize` then fails.
            if let Err(reason) = vulkan::Candidate::find().and_then(vulkan::Candidate::start) {
                tracing::error!("GLSLATE_BACKEND is vulkan, but {reason}");
            }
            Ok("the environment asks for it".to_owned())
        }
        BackendChoice::Auto => start_vulkan_if_it_offers_more(),
    };
    let (implementation, name, reason) = match verdict {
        Ok(reason) => (&vulkan::IMPLEMENTATION, "Vulkan", reason),
        Err(reason) => (&gles::IMPLEMENTATION, "GLES", reason),
    };
    tracing::info!("back end: {name}, because {reason}");
    implementation
}

/// Gives the reason either way.
fn start_vulkan_if_it_offers_more() -> Result<String, String> {
    // Our Vulkan windows are Android's and X11's, and EGL lists its platforms before any display is known.
    if cfg!(not(target_os = "android")) && settings::variable("WAYLAND_DISPLAY").is_some() {
        return Err("this is a Wayland session".to_owned());
    }
    let candidate = vulkan::Candidate::find()?;
    let reason = candidate.weigh_against_gles()?;
    candidate.start().map(|()| reason)
}

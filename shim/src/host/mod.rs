//! The OpenGL ES driver below us, and what it can do. A process has one.

mod device;
pub mod egl;
mod features;
pub mod gles;
mod scoped;
mod stack;

use std::collections::BTreeSet;
use std::sync::OnceLock;

pub use device::narrowed_limit;
pub use features::Features;
use glslate::Device;
pub use scoped::{RawWrites, Temporary};
pub use stack::Stack;

use crate::framebuffer::MAX_COLORS;
use crate::gl::{self, Version, types::*};
use crate::settings;

pub struct Host {
    pub renderer: String,
    pub device: Device,
    pub limits: Limits,
    features: Features,
}

/// The limits that this library checks against. One that the host's version lacks is zero.
pub struct Limits {
    pub texture_units: u32,
    pub image_units: u32,
    pub texture_size: u32,
    pub texture_3d_size: u32,
    pub cube_map_size: u32,
    pub array_layers: u32,
    /// Of the host's own buffer textures.
    pub buffer_texels: u32,
    pub lod_bias: f32,
    /// Also the number of colour attachments.
    pub draw_buffers: u32,

    pub uniform_buffers: u32,
    pub storage_buffers: u32,
    pub counter_buffers: u32,
    pub fragment_storage_blocks: u32,
}

static HOST: OnceLock<Host> = OnceLock::new();

/// The host. It is known from the first `eglMakeCurrent` on, so always within a command.
pub fn get() -> &'static Host {
    HOST.get_or_init(Host::read)
}

pub fn try_get() -> Option<&'static Host> {
    HOST.get()
}

impl Host {
    pub fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    fn read() -> Self {
        gles::load(Version(3, 0), |_| false);
        let mut version = Version(gles::integer(gl::MAJOR_VERSION) as u8, gles::integer(gl::MINOR_VERSION) as u8);
        let mut extensions: BTreeSet<_> = gles::string(gl::EXTENSIONS).split_whitespace().map(str::to_owned).collect();
        if let Some(profile) = &settings::get().profile {
            let (major, minor) = profile.gles_version();
            version = version.min(Version(major as u8, minor as u8));
            extensions.retain(|name| profile.extensions().any(|kept| kept == name));
        }
        gles::load(version, |name| extensions.contains(name));

        let features = Features::of(version, |name| extensions.contains(name));
        let renderer = gles::string(gl::RENDERER);
        tracing::info!("host: {renderer}, {}, {features:?}", gles::string(gl::VERSION));
        let device = device::detect(version, |name| extensions.contains(name), &renderer);
        Self { renderer, device, limits: Limits::read(features), features }
    }
}

impl Limits {
    fn read(features: Features) -> Self {
        let limit = |pname: GLenum| narrowed_limit(pname).unwrap_or_else(|| gles::integer(pname) as u32);
        let since_3_1 = |pname: GLenum| if features.contains(Features::ES_3_1) { limit(pname) } else { 0 };
        let has_buffer_textures = features.contains(Features::TEXTURE_BUFFER);
        Self {
            texture_units: limit(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS),
            image_units: since_3_1(gl::MAX_IMAGE_UNITS),
            texture_size: limit(gl::MAX_TEXTURE_SIZE),
            texture_3d_size: limit(gl::MAX_3D_TEXTURE_SIZE),
            cube_map_size: limit(gl::MAX_CUBE_MAP_TEXTURE_SIZE),
            array_layers: limit(gl::MAX_ARRAY_TEXTURE_LAYERS),
            buffer_texels: if has_buffer_textures { limit(gl::MAX_TEXTURE_BUFFER_SIZE) } else { 0 },
            lod_bias: limit(gl::MAX_TEXTURE_LOD_BIAS) as f32,
            draw_buffers: limit(gl::MAX_DRAW_BUFFERS).min(limit(gl::MAX_COLOR_ATTACHMENTS)).min(MAX_COLORS as u32),

            uniform_buffers: limit(gl::MAX_UNIFORM_BUFFER_BINDINGS),
            storage_buffers: since_3_1(gl::MAX_SHADER_STORAGE_BUFFER_BINDINGS),
            fragment_storage_blocks: since_3_1(gl::MAX_FRAGMENT_SHADER_STORAGE_BLOCKS),
            counter_buffers: since_3_1(gl::MAX_ATOMIC_COUNTER_BUFFER_BINDINGS),
        }
    }
}

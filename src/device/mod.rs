//! What the driver below us can do.

mod vulkan;

pub(crate) use vulkan::VulkanFeatures;

use crate::Stage;

/// An ESSL version that glslate writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum EsslVersion {
    V300,
    V310,
    V320,
}

bitflags::bitflags! {
    /// The extensions of OpenGL ES that change what is written.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct EsExtensions: u32 {
        const GEOMETRY = 1 << 0;
        const TESSELLATION = 1 << 1;
        const QUERY_LOD = 1 << 2;
    }
}

const ES_EXTENSIONS: [(&str, EsExtensions); 3] = [
    ("GL_EXT_geometry_shader", EsExtensions::GEOMETRY),
    ("GL_EXT_tessellation_shader", EsExtensions::TESSELLATION),
    ("GL_EXT_texture_query_lod", EsExtensions::QUERY_LOD),
];

/// The capabilities and limits of the driver that will take the translated code.
///
/// The default is OpenGL ES 3.2 for ESSL, and Vulkan 1.1 for SPIR-V, with every optional feature and 128 bytes of
/// push constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    pub(crate) essl: EsslVersion,
    pub(crate) extensions: EsExtensions,
    pub(crate) max_push_constant_bytes: u32,
    /// Vulkan's `shaderTessellationAndGeometryPointSize`.
    pub(crate) point_size_after_vertex_stage: bool,
    pub(crate) vulkan: VulkanFeatures,
    /// By stage: Vulkan's limits on the locations of its inputs and of its outputs.
    pub(crate) vulkan_locations: [[u32; 2]; Stage::ALL.len()],
}

impl Device {
    /// The names that [`Device::named`] knows.
    pub const NAMES: &'static [&'static str] = &["es3.0", "es3.1", "es3.2", "vulkan1.1"];

    /// An OpenGL ES driver of version 3.0 or later. `has_extension` is given names such as `GL_EXT_geometry_shader`.
    pub fn gles(major: u32, minor: u32, has_extension: impl Fn(&str) -> bool) -> Self {
        let essl = match (major, minor) {
            (..3, _) | (3, 0) => EsslVersion::V300,
            (3, 1) => EsslVersion::V310,
            _ => EsslVersion::V320,
        };
        let extensions = ES_EXTENSIONS.iter().filter(|row| has_extension(row.0)).map(|row| row.1).collect();
        Self { essl, extensions, ..Self::default() }
    }

    /// A built-in profile.
    pub fn named(name: &str) -> Option<Self> {
        let essl = match name {
            "es3.0" => EsslVersion::V300,
            "es3.1" => EsslVersion::V310,
            "es3.2" | "vulkan1.1" => EsslVersion::V320,
            _ => return None,
        };
        Some(Self { essl, ..Self::default() })
    }
}

impl Default for Device {
    fn default() -> Self {
        Self {
            essl: EsslVersion::V320,
            extensions: EsExtensions::empty(),
            max_push_constant_bytes: 128,
            point_size_after_vertex_stage: false,
            vulkan: VulkanFeatures::all(),
            vulkan_locations: [[u32::MAX; 2]; Stage::ALL.len()],
        }
    }
}

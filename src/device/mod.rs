//! What the driver below us can do: its capabilities, its limits and its faults.

mod extensions;
mod limits;
mod profiles;
mod quirks;
mod vulkan;

pub use quirks::Quirk;

pub(crate) use extensions::EsExtensions;
pub(crate) use limits::Limit;
pub(crate) use vulkan::VulkanFeatures;

use self::limits::Limits;
use self::profiles::PROFILES;
use crate::Stage;

/// An ESSL version that glslate writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum EsslVersion {
    V300,
    V310,
    V320,
}

/// The capabilities, limits and quirks of the driver that will take the translated code.
///
/// The default is OpenGL ES 3.2 with no extensions for ESSL, and Vulkan 1.1 for SPIR-V, with every optional feature
/// and 128 bytes of push constants.
///
/// ```
/// use glslate::{Device, Quirk};
///
/// let device = Device::gles(3, 2, |name| name == "GL_EXT_clip_cull_distance").with_quirks_of("Adreno (TM) 750");
/// assert!(device.has_quirk(Quirk::SplitStructVaryings));
/// assert!(!device.narrowed_to(&Device::named("mali").unwrap()).has_extension("GL_EXT_clip_cull_distance"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    pub(crate) essl: EsslVersion,
    pub(crate) extensions: EsExtensions,
    pub(crate) limits: Limits,
    /// One bit for each [`Quirk`].
    pub(crate) quirks: u32,
    pub(crate) max_push_constant_bytes: u32,
    /// Vulkan's `shaderTessellationAndGeometryPointSize`.
    pub(crate) point_size_after_vertex_stage: bool,
    pub(crate) vulkan: VulkanFeatures,
    /// By stage: Vulkan's limits on the locations of its inputs and of its outputs.
    pub(crate) vulkan_locations: [[u32; 2]; Stage::ALL.len()],
}

impl Device {
    /// The names that [`Device::named`] knows.
    pub const NAMES: &'static [&'static str] = &{
        let mut names = [""; PROFILES.len()];
        let mut index = 0;
        while index < names.len() {
            names[index] = PROFILES[index].name;
            index += 1;
        }
        names
    };

    /// An OpenGL ES driver of version 3.0 or later. `has_extension` is given names such as `GL_EXT_geometry_shader`.
    pub fn gles(major: u32, minor: u32, has_extension: impl Fn(&str) -> bool) -> Self {
        let essl = match (major, minor) {
            (..3, _) | (3, 0) => EsslVersion::V300,
            (3, 1) => EsslVersion::V310,
            _ => EsslVersion::V320,
        };
        let extensions = extensions::NAMES.iter().filter(|row| has_extension(row.0)).map(|row| row.1).collect();
        Self { essl, extensions, ..Self::default() }
    }

    /// A built-in profile.
    pub fn named(name: &str) -> Option<Self> {
        let profile = PROFILES.iter().find(|profile| profile.name == name)?;
        let mut device = Self { essl: profile.essl, extensions: profile.extensions, ..Self::default() };
        for &(limited, only, value) in profile.limits.iter().copied().flatten() {
            device
                .limits
                .lower(|limit, stage| (limit == limited && only.is_none_or(|only| only == stage)).then_some(value));
        }
        Some(device.with_quirks(profile.quirks))
    }

    fn with_quirks(self, quirks: &[Quirk]) -> Self {
        quirks.iter().fold(self, |device, &quirk| device.with_quirk(quirk, true))
    }

    /// Adds the quirks of the driver that a `GL_RENDERER` string names.
    #[must_use]
    pub fn with_quirks_of(self, renderer: &str) -> Self {
        // ANGLE names the GPU below it, but compiles shaders itself.
        let is_named = |word: &&str| renderer.contains(word) && !renderer.contains("ANGLE");
        let profile = PROFILES.iter().find(|profile| profile.renderers.iter().any(is_named));
        self.with_quirks(profile.map_or(&[], |profile| profile.quirks))
    }

    /// Turns one quirk on or off.
    #[must_use]
    pub fn with_quirk(mut self, quirk: Quirk, on: bool) -> Self {
        self.quirks = if on { self.quirks | quirk.bit() } else { self.quirks & !quirk.bit() };
        self
    }

    /// Takes the driver's limits. `query` is `glGetIntegerv`, and gives none for a name that the driver lacks.
    #[must_use]
    pub fn with_limits(mut self, query: impl Fn(u32) -> Option<u32>) -> Self {
        self.limits.lower(|limit, stage| query(limit.gl_enum(stage)?));
        self
    }

    /// The OpenGL ES that both devices have, with the quirks of either.
    #[must_use]
    pub fn narrowed_to(mut self, other: &Self) -> Self {
        self.extensions = self.all_extensions() & other.all_extensions();
        self.essl = self.essl.min(other.essl);
        self.quirks |= other.quirks;
        self.limits.lower(|limit, stage| Some(other.limits.get(limit, stage)));
        self
    }

    /// The version of OpenGL ES, as major and minor.
    pub fn gles_version(&self) -> (u32, u32) {
        (3, self.essl as u32)
    }

    /// Whether ESSL for this device may use an extension, or the version that took it in.
    pub fn has_extension(&self, name: &str) -> bool {
        EsExtensions::named(name).is_some_and(|extension| self.has(extension))
    }

    /// The extensions that ESSL for this device may use, beyond its version.
    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        let beyond = self.extensions - self.core_extensions();
        extensions::NAMES.iter().filter(move |row| beyond.contains(row.1)).map(|row| row.0)
    }

    /// Whether a quirk is on.
    pub fn has_quirk(&self, quirk: Quirk) -> bool {
        self.quirks & quirk.bit() != 0
    }

    /// The limits that a stage is held to, by GL's names.
    pub fn limits(&self, stage: Stage) -> impl Iterator<Item = (String, u32)> {
        let values = Limit::ALL.into_iter().map(move |limit| (limit, self.limit(limit, stage)));
        values.filter(|row| row.1 != u32::MAX).map(move |(limit, value)| (limit.gl_name(stage), value))
    }

    pub(crate) fn limit(&self, limit: Limit, stage: Stage) -> u32 {
        match limit {
            Limit::Images | Limit::StorageBlocks if self.essl == EsslVersion::V300 => 0,
            _ => self.limits.get(limit, stage),
        }
    }

    fn core_extensions(&self) -> EsExtensions {
        if self.essl == EsslVersion::V320 { EsExtensions::CORE_IN_320 } else { EsExtensions::empty() }
    }

    fn all_extensions(&self) -> EsExtensions {
        self.extensions | self.core_extensions()
    }

    pub(crate) fn has(&self, extension: EsExtensions) -> bool {
        self.all_extensions().contains(extension)
    }
}

impl Default for Device {
    fn default() -> Self {
        Self {
            essl: EsslVersion::V320,
            extensions: EsExtensions::empty(),
            limits: Limits::NONE,
            quirks: 0,
            max_push_constant_bytes: 128,
            point_size_after_vertex_stage: false,
            vulkan: VulkanFeatures::all(),
            vulkan_locations: [[u32::MAX; 2]; Stage::ALL.len()],
        }
    }
}

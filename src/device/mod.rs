//! What the driver below us can do: its capabilities, its limits and its faults.

mod budget;
mod demands;
mod extensions;
mod gl_limits;
mod limits;
mod phones;
mod profiles;
mod quirks;
mod subgroups;
mod vulkan;
mod vulkan_phones;
mod work_groups;

pub use quirks::Quirk;
pub use vulkan_phones::VulkanProfile;

pub(crate) use budget::{Spender, Spending};
pub(crate) use extensions::EsExtensions;
pub(crate) use limits::Limit;
pub(crate) use subgroups::{EMULATED_SUBGROUP_SIZE, SubgroupFeatures, Subgroups};
pub(crate) use vulkan::VulkanFeatures;
pub(crate) use work_groups::GroupLimits;

use self::gl_limits::{GlLimit, Limits, Query};
use self::profiles::{PROFILES, VENDORS};
use crate::reflect::{DataType, Reflection};
use crate::{Stage, Stages};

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
/// but subgroups, and 128 bytes of push constants.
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
    pub(crate) subgroups: Subgroups,
    pub(crate) vulkan_groups: GroupLimits,
    /// By stage: Vulkan's limits on the locations of its inputs and of its outputs.
    pub(crate) vulkan_locations: [[u32; 2]; Stage::ALL.len()],
}

impl Device {
    /// The names that [`Device::named`] knows.
    pub const NAMES: &'static [&'static str] = &{
        let mut names = [""; PROFILES.len()];
        let mut index = 0;
        while index < names.len() {
            names[index] = PROFILES[index].0;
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
        PROFILES.iter().find(|row| row.0 == name).map(|row| row.1.device())
    }

    fn with_quirks(self, quirks: &[Quirk]) -> Self {
        quirks.iter().fold(self, |device, &quirk| device.with_quirk(quirk, true))
    }

    /// Adds the quirks of the driver that a `GL_RENDERER` string names.
    #[must_use]
    pub fn with_quirks_of(self, renderer: &str) -> Self {
        // ANGLE names the GPU below it, but compiles shaders itself.
        let is_named = |word: &&str| renderer.contains(word) && !renderer.contains("ANGLE");
        let vendor = VENDORS.iter().find(|vendor| vendor.renderers.iter().any(is_named));
        self.with_quirks(vendor.map_or(&[], |vendor| vendor.quirks))
    }

    /// Turns one quirk on or off.
    #[must_use]
    pub fn with_quirk(mut self, quirk: Quirk, on: bool) -> Self {
        self.quirks = if on { self.quirks | quirk.bit() } else { self.quirks & !quirk.bit() };
        self
    }

    /// Takes the driver's limits. `query` is `glGetIntegerv`, and gives none for a name that the driver lacks. It is
    /// asked only for single values, and a negative one is cast with `as`.
    #[must_use]
    pub fn with_limits(mut self, query: impl Fn(u32) -> Option<u32>) -> Self {
        self.limits.lower(|limit| match limit.query() {
            Query::Plain(pname) => query(pname),
            Query::Negated(pname) => query(pname).map(u32::wrapping_neg),
            Query::Indexed(..) => None,
        });
        self
    }

    /// Takes the limits that have an index: the sides of a work group. `query` is `glGetIntegeri_v`.
    #[must_use]
    pub fn with_indexed_limits(mut self, query: impl Fn(u32, u32) -> Option<u32>) -> Self {
        self.limits.lower(|limit| match limit.query() {
            Query::Indexed(pname, index) => query(pname, index),
            _ => None,
        });
        self
    }

    /// What both devices have, with the quirks of either.
    #[must_use]
    pub fn narrowed_to(mut self, other: &Self) -> Self {
        self.extensions = self.all_extensions() & other.all_extensions();
        self.essl = self.essl.min(other.essl);
        self.quirks |= other.quirks;
        self.limits.lower(|limit| other.limits.get(limit));
        self.vulkan &= other.vulkan;
        self.subgroups = self.subgroups.narrowed_to(other.subgroups);
        self.vulkan_groups = self.vulkan_groups.narrowed_to(other.vulkan_groups);
        self.point_size_after_vertex_stage &= self.vulkan.contains(VulkanFeatures::LATE_POINT_SIZE);
        self.max_push_constant_bytes = self.max_push_constant_bytes.min(other.max_push_constant_bytes);
        let locations = self.vulkan_locations.as_flattened_mut().iter_mut();
        locations.zip(other.vulkan_locations.as_flattened()).for_each(|(own, &others)| *own = others.min(*own));
        self
    }

    /// The version of OpenGL ES, as major and minor.
    pub fn gles_version(&self) -> (u32, u32) {
        (3, self.essl as u32)
    }

    /// Whether the device has an extension that glslate looks at, or the version that took it in.
    pub fn has_extension(&self, name: &str) -> bool {
        EsExtensions::named(name).is_some_and(|extension| self.has(extension))
    }

    /// The extensions that the device has beyond its version, of those that the translator or the libGL looks at.
    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        let beyond = self.extensions - self.core_extensions();
        extensions::NAMES.iter().filter(move |row| beyond.contains(row.1)).map(|row| row.0)
    }

    /// Whether a quirk is on.
    pub fn has_quirk(&self, quirk: Quirk) -> bool {
        self.quirks & quirk.bit() != 0
    }

    /// The limits that a stage is held to, alone or with the others of its program, by GL's names.
    pub fn limits(&self, stage: Stage) -> impl Iterator<Item = (String, u32)> {
        let own = Limit::ALL.iter().filter_map(|&limit| limit.in_stage(stage).zip(self.limit(limit, stage)));
        let combined = limits::COMBINED.iter().filter_map(|row| Some((row.0, self.limits.get(row.0)?)));
        let mut all: Vec<(GlLimit, u32)> = own.chain(combined).collect();
        all.sort_by_key(|row| row.0.name());
        all.dedup();
        all.into_iter().map(|(limit, value)| (limit.name().to_owned(), value))
    }

    /// What `glGetIntegerv` gives for one of the `GL_MAX_` names, if that is known of this device.
    pub fn gl_limit(&self, pname: u32) -> Option<u32> {
        self.limits.answer(Query::Plain(pname))
    }

    /// The same for `glGetIntegeri_v`.
    pub fn indexed_gl_limit(&self, pname: u32, index: u32) -> Option<u32> {
        self.limits.answer(Query::Indexed(pname, index))
    }

    /// Whether a program uses storage in a stage before the rasterizer that this device's ES gives none, though it has
    /// compute shaders. Its ESSL then needs [`EarlyStorage`](crate::emulation::EarlyStorage).
    pub fn lacks_early_storage(&self, reflection: &Reflection) -> bool {
        let opaque =
            reflection.uniforms.iter().filter(|own| matches!(own.ty, DataType::Image(_) | DataType::AtomicCounter));
        let users = reflection.storage_blocks.iter().map(|block| block.stages).chain(opaque.map(|own| own.stages));
        let lacks =
            |stage| [Limit::StorageBlocks, Limit::Images].into_iter().any(|limit| self.limit(limit, stage) == Some(0));
        self.essl > EsslVersion::V300
            && users.flat_map(Stages::iter).any(|stage| stage < Stage::Fragment && lacks(stage))
    }

    /// None if a stage may take any amount.
    pub(crate) fn limit(&self, limit: Limit, stage: Stage) -> Option<u32> {
        match limit {
            Limit::Images | Limit::StorageBlocks if self.essl == EsslVersion::V300 => Some(0),
            _ => self.limits.get(limit.in_stage(stage)?),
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
            subgroups: Subgroups::default(),
            vulkan_groups: GroupLimits::NONE,
            vulkan_locations: [[u32::MAX; 2]; Stage::ALL.len()],
        }
    }
}

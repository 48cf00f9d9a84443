//! The two parameters of a run of the libGL, its back end and its host, and the environment that selects them.

use std::env;
use std::process::Command;
use std::str::FromStr;

use crate::paths::in_checkout;
use crate::phone::Phone;

const BACKEND_VARIABLE: &str = "GLSLATE_BACKEND";
const LAYERS_VARIABLE: &str = "VK_INSTANCE_LAYERS";
const PROFILE_VARIABLE: &str = "GLSLATE_DEVICE";

/// What the libGL draws with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    #[default]
    Gles,
    Vulkan,
}

impl Backend {
    pub const ALL: [Self; 2] = [Self::Gles, Self::Vulkan];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gles => "gles",
            Self::Vulkan => "vulkan",
        }
    }

    /// The one that this run of the tests is for, by `GLSLATE_BACKEND`.
    pub fn selected() -> Self {
        let Ok(name) = env::var(BACKEND_VARIABLE) else { return Self::default() };
        name.parse().unwrap_or_else(|error| panic!("{BACKEND_VARIABLE}={name}: {error}"))
    }
}

impl FromStr for Backend {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|backend| backend.name() == name);
        found.ok_or_else(|| format!("the back ends are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// How much of the system's driver the libGL gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// All of it, with no profile.
    Whole,
    /// OpenGL ES 3.0 with no extensions. Mesa reports that version too.
    Es30,
    /// OpenGL ES 3.1 with no extensions.
    Es31,
    /// OpenGL ES 3.2 with no extensions.
    Es32,
    /// A phone's profile over the whole driver, so that the libGL alone does the narrowing.
    ProfileOf(Phone),
    /// A phone's profile, over a driver that refuses the extensions which the phone lacks.
    Phone(Phone),
}

impl Host {
    fn profile(self) -> Option<&'static str> {
        match self {
            Self::Whole => None,
            Self::Es30 => Some("es3.0"),
            Self::Es31 => Some("es3.1"),
            Self::Es32 => Some("es3.2"),
            Self::ProfileOf(phone) | Self::Phone(phone) => Some(phone.name()),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub backend: Backend,
    pub host: Host,
}

impl Setup {
    /// With the [selected](Backend::selected) back end.
    pub fn on(host: Host) -> Self {
        Self { backend: Backend::selected(), host }
    }

    pub fn vulkan(host: Host) -> Self {
        Self { backend: Backend::Vulkan, host }
    }

    /// Makes the libGL of a child process run in this way.
    pub fn apply(self, child: &mut Command) -> &mut Command {
        child.env(BACKEND_VARIABLE, self.backend.name());
        if self.backend == Backend::Vulkan && env::var_os(LAYERS_VARIABLE).is_none() {
            child.env(LAYERS_VARIABLE, "VK_LAYER_KHRONOS_validation");
            child.env("VK_LAYER_SETTINGS_PATH", in_checkout("tests/support/vk_layer_settings.txt"));
        }
        let Some(profile) = self.host.profile() else { return child.env_remove(PROFILE_VARIABLE) };
        // The libGL would only warn of an unknown name, and the test would then prove less.
        assert!(glslate::Device::named(profile).is_some(), "no profile is named {profile}");
        child.env(PROFILE_VARIABLE, profile);
        match (self.backend, self.host) {
            (Backend::Gles, Host::Es30) => child.env("MESA_GLES_VERSION_OVERRIDE", "3.0"),
            (Backend::Gles, Host::Phone(phone)) => child.env("MESA_EXTENSION_OVERRIDE", phone.extension_override()),
            _ => child,
        }
    }
}

//! The environment variables, read once.

use std::env;
use std::ffi::OsString;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use glslate::{Device, Dialect, Quirk, VulkanProfile};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use crate::gl::Version;

/// `GLSLATE_BACKEND`
#[derive(Clone, Copy)]
pub enum BackendChoice {
    Auto,
    Gles,
    Vulkan,
}

pub struct Settings {
    pub backend: BackendChoice,
    /// `GLSLATE_STRICT`
    pub dialect: Dialect,
    /// `GLSLATE_GL_VERSION`
    pub gl_version: Option<Version>,
    /// `GLSLATE_DEVICE`
    pub profile: Option<Device>,
    pub vulkan_profile: Option<VulkanProfile>,
    /// `GLSLATE_QUIRKS`: each quirk that it names, and whether that is on.
    pub quirks: Vec<(Quirk, bool)>,
    /// `GLSLATE_EGL`
    pub egl_library: Option<OsString>,
    /// `GLSLATE_ES_CONTEXTS`
    pub gives_es_contexts: bool,
}

static HAVE_BEEN_READ: AtomicBool = AtomicBool::new(false);

/// They are read before a back end starts.
#[cfg(not(target_os = "android"))]
pub fn have_been_read() -> bool {
    HAVE_BEEN_READ.load(Ordering::Relaxed)
}

/// The settings. The first call also starts logging.
pub fn get() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
        HAVE_BEEN_READ.store(true, Ordering::Relaxed);
        start_logging();
        tracing::info!("glslate {} for {}", env!("CARGO_PKG_VERSION"), env::consts::ARCH);
        let strict = variable("GLSLATE_STRICT").is_some_and(|value| value != "0");
        Settings {
            backend: backend(variable("GLSLATE_BACKEND").unwrap_or_default().to_string_lossy().trim()),
            dialect: if strict { Dialect::Strict } else { Dialect::Lenient },
            gl_version: variable("GLSLATE_GL_VERSION").and_then(|text| gl_version(&text.to_string_lossy())),
            profile: variable("GLSLATE_DEVICE").and_then(|name| profile(name.to_string_lossy().trim())),
            vulkan_profile: variable("GLSLATE_DEVICE")
                .and_then(|name| VulkanProfile::named(name.to_string_lossy().trim())),
            quirks: variable("GLSLATE_QUIRKS").map(|list| quirks(&list.to_string_lossy())).unwrap_or_default(),
            egl_library: variable("GLSLATE_EGL"),
            gives_es_contexts: variable("GLSLATE_ES_CONTEXTS").is_some_and(|value| value != "0"),
        }
    });
    &SETTINGS
}

/// A variable's value, unless it is empty: launchers pass their blank fields.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn backend(name: &str) -> BackendChoice {
    match name.to_ascii_lowercase().as_str() {
        "gles" => BackendChoice::Gles,
        "vulkan" => BackendChoice::Vulkan,
        "" if variable("GLSLATE_EGL").is_some() => BackendChoice::Gles,
        "" | "auto" => BackendChoice::Auto,
        _ => {
            tracing::warn!("ignoring GLSLATE_BACKEND={name}: give auto, vulkan or gles");
            BackendChoice::Auto
        }
    }
}

fn gl_version(text: &str) -> Option<Version> {
    let version = Version::parse(text).filter(|version| matches!(version, Version(3, 0..=3) | Version(4, 0..=6)));
    if version.is_none() {
        tracing::warn!("ignoring GLSLATE_GL_VERSION={text}: give a version from 3.0 to 4.6");
    }
    version
}

fn profile(name: &str) -> Option<Device> {
    let profile = Device::named(name);
    if profile.is_none() {
        tracing::warn!("ignoring GLSLATE_DEVICE={name}: give one of {}", Device::NAMES.join(", "));
    }
    profile
}

fn quirks(list: &str) -> Vec<(Quirk, bool)> {
    let switch = |item: &str| {
        let (name, on) = item.strip_prefix('-').map_or((item, true), |name| (name, false));
        let quirk = Quirk::named(name);
        if quirk.is_none() {
            tracing::warn!("ignoring {item} in GLSLATE_QUIRKS: `glslate devices` lists the quirks");
        }
        Some((quirk?, on))
    };
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).filter_map(switch).collect()
}

fn start_logging() {
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::WARN.into());
    let filter = filter.parse_lossy(glslate::log_filter(&env::var("GLSLATE_LOG").unwrap_or_default()));
    // Android's launchers copy standard error to their own log.
    let writer = std::io::stderr;
    #[cfg(target_os = "android")]
    let writer = {
        use tracing_subscriber::fmt::writer::MakeWriterExt;
        writer.and(paranoid_android::AndroidLogMakeWriter::new("glslate".to_owned()))
    };
    let subscriber = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    // This library has its own copy of `tracing`, so nothing else can have set a subscriber.
    let _ = subscriber.log_internal_errors(false).with_ansi(false).without_time().try_init();
}

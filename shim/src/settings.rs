//! The environment variables, read once.

use std::env;
use std::ffi::OsString;
use std::sync::LazyLock;

use glslate::Dialect;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use crate::gl::Version;

pub struct Settings {
    /// `GLSLATE_STRICT`
    pub dialect: Dialect,
    /// `GLSLATE_GL_VERSION`
    pub gl_version: Option<Version>,
    /// The version in `GLSLATE_DEVICE=es3.1`, a profile with no extensions.
    pub plain_es: Option<Version>,
    /// `GLSLATE_EGL`
    pub egl_library: Option<OsString>,
}

/// The settings. The first call also starts logging.
pub fn get() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
        start_logging();
        let strict = variable("GLSLATE_STRICT").is_some_and(|value| value != "0");
        Settings {
            dialect: if strict { Dialect::Strict } else { Dialect::Lenient },
            gl_version: variable("GLSLATE_GL_VERSION").and_then(|text| gl_version(&text.to_string_lossy())),
            plain_es: variable("GLSLATE_DEVICE")
                .and_then(|name| Version::parse(name.to_str()?.strip_prefix("es")?))
                .filter(|version| matches!(version, Version(3, 0..=2))),
            egl_library: variable("GLSLATE_EGL"),
        }
    });
    &SETTINGS
}

/// A variable's value, unless it is empty: launchers pass their blank fields.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn gl_version(text: &str) -> Option<Version> {
    let version = Version::parse(text).filter(|version| matches!(version, Version(3, 0..=3) | Version(4, 0..=6)));
    if version.is_none() {
        tracing::warn!("ignoring GLSLATE_GL_VERSION={text}: give a version from 3.0 to 4.6");
    }
    version
}

fn start_logging() {
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::WARN.into()).with_env_var("GLSLATE_LOG");
    let subscriber = tracing_subscriber::fmt().with_env_filter(filter.from_env_lossy()).with_writer(std::io::stderr);
    // This library has its own copy of `tracing`, so nothing else can have set a subscriber.
    let _ = subscriber.log_internal_errors(false).with_ansi(false).without_time().try_init();
}

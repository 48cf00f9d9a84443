//! What `GLSLATE_LOG` means.

/// Turns a value of `GLSLATE_LOG` into a `tracing` filter. A bare level is for glslate's own messages, and leaves
/// those of other libraries at `warn`.
///
/// ```
/// assert_eq!(glslate::log_filter("debug,naga=info"), "warn,glslate=debug,naga=info");
/// ```
pub fn log_filter(setting: &str) -> String {
    let directive = |directive: &str| match directive.trim().parse::<tracing::Level>() {
        Ok(level) if level > tracing::Level::WARN => format!("warn,glslate={}", directive.trim()),
        _ => directive.to_owned(),
    };
    setting.split(',').map(directive).collect::<Vec<_>>().join(",")
}

//! `GLSLATE_DUMP_DIR`: each program's files, under a hash of its sources.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{self, PathBuf};
use std::sync::LazyLock;

use glslate::Stage;

use super::Compiled;
use crate::backend::{Code, Translation};
use crate::error::logging_panics;
use crate::settings;

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    // The Android plugin gives a relative path, since launchers start a game in its own folder.
    let given = settings::variable("GLSLATE_DUMP_DIR")?;
    let folder = path::absolute(&given).unwrap_or_else(|_| given.into());
    tracing::info!("writing shaders to {}", folder.display());
    Some(folder)
});

/// The path that one program's files start with.
#[derive(Clone)]
pub struct Dump(PathBuf);

pub fn refused_shader(stage: Stage, source: &[u8], log: &str) {
    if let Some(dump) = Dump::named("shader", source) {
        dump.write(stage.extension(), source);
        dump.write("log", log.as_bytes());
    }
}

impl Dump {
    fn named(kind: &str, content: impl Hash) -> Option<Self> {
        let folder = FOLDER.as_ref()?;
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(content);
        Some(Self(folder.join(format!("{kind}-{hash:016x}"))))
    }

    /// Writes the application's shaders. A stage's second shader is `NAME.vert.2`.
    pub fn sources(shaders: &[Compiled]) -> Option<Self> {
        let dump = Self::named("program", shaders.iter().map(|compiled| &compiled.source).collect::<Vec<_>>())?;
        for &stage in Stage::ALL {
            for (compiled, number) in shaders.iter().filter(|compiled| compiled.shader.stage() == stage).zip(1..) {
                let suffix = if number == 1 { String::new() } else { format!(".{number}") };
                dump.write(&format!("{}{suffix}", stage.extension()), &compiled.source);
            }
        }
        Some(dump)
    }

    /// Writes a variant's SPIR-V for Vulkan, and its ESSL if that is what runs.
    pub fn variant(&self, number: usize, Code { program, options, translation }: &Code) {
        if let Translation::Essl(essl) = translation {
            for (stage, text) in &essl.stages {
                self.write(&format!("{number}.{}.essl", stage.extension()), text.as_bytes());
            }
        }
        match logging_panics(|| program.to_spirv(options).map_err(|error| error.to_string())) {
            Ok(spirv) => spirv.stages.iter().for_each(|(stage, words)| {
                self.write(&format!("{number}.{}.spv", stage.extension()), bytemuck::cast_slice(words));
            }),
            Err(log) => self.write(&format!("{number}.spv.log"), log.as_bytes()),
        }
    }

    pub fn write(&self, suffix: &str, content: &[u8]) {
        let path = self.0.with_extension(suffix);
        let written = FOLDER.iter().try_for_each(fs::create_dir_all).and_then(|()| fs::write(&path, content));
        if let Err(error) = written {
            tracing::warn!("cannot write {}: {error}", path.display());
        }
    }
}

//! Has Khronos's validators judge a translated program.

use std::sync::LazyLock;
use std::{env, fs};

use glslate::Stage;

use crate::tools;

pub fn check_spirv(stages: &[(Stage, Vec<u32>)]) -> Result<(), String> {
    for (stage, words) in stages {
        tools::run("spirv-val", &["--target-env", "vulkan1.1"], "in.spv", bytemuck::cast_slice(words))
            .map_err(|said| format!("{stage} shader: spirv-val refuses it:\n{said}"))?;
    }
    Ok(())
}

/// glslang's limits, which stand for a device's, with as many counter buffers as the tests bind on Mesa.
static LIMITS: LazyLock<String> = LazyLock::new(|| {
    let defaults = tools::run_in(&env::temp_dir(), "glslangValidator", &["-c"]).unwrap();
    defaults.replace("MaxAtomicCounterBindings 1", "MaxAtomicCounterBindings 2")
});

pub fn check_essl(stages: &[(Stage, String)]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: String, text: &str| {
        fs::write(folder.path().join(&name), text).unwrap();
        name
    };
    let mut files = vec![write("limits.conf".to_owned(), &LIMITS)];
    // glslang does not have this extension, so Mesa alone judges a stage that needs it.
    let known = stages.iter().filter(|(_, source)| !source.contains("#extension GL_EXT_clip_cull_distance"));
    files.extend(known.map(|(stage, source)| write(format!("shader.{}", stage.extension()), source)));
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let verdict = tools::run_in(folder.path(), "glslangValidator", &files);
    verdict.map(drop).map_err(|said| format!("glslangValidator refuses it:\n{said}"))
}

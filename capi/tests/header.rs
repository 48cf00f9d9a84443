//! The committed header is what cbindgen writes from the sources, and keeps up with the library.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap();
    let mut generated = Vec::new();
    bindings.write(&mut generated);

    let header = folder.join("include/glslate.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(&header).unwrap() == generated, "glslate.h is out of date: run this test with UPDATE_HEADER=1");
}

/// These structs are not exhaustive, so the compiler cannot tell when one gains a field.
#[test]
fn each_field_of_the_librarys_state_and_reflection_is_passed_on() {
    let mirrors = [
        ("gl_state.rs", "GlState", "gl_state.rs"),
        ("emulation/mod.rs", "Emulation", "emulation/mod.rs"),
        ("emulation/sampler.rs", "SamplerEmulation", "emulation/texels.rs"),
        ("emulation/storage.rs", "EarlyStorage", "emulation/storage.rs"),
        ("reflect/mod.rs", "Reflection", "reflection/mod.rs"),
        ("reflect/mod.rs", "Variable", "reflection/resources.rs"),
        ("reflect/mod.rs", "Uniform", "reflection/resources.rs"),
        ("reflect/mod.rs", "Uses", "reflection/stages.rs"),
        ("translate/facts/mod.rs", "Facts", "facts.rs"),
    ];
    let read = |path: String| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    for (original, name, mirror) in mirrors {
        let (original, code) = (read(format!("../src/{original}")), read(format!("src/{mirror}")));
        let (_, body) = original.split_once(&format!("pub struct {name} {{")).unwrap();
        let lines = body.lines().take_while(|&line| line != "}");
        for (field, _) in lines.filter_map(|line| line.trim().strip_prefix("pub ")?.split_once(':')) {
            assert!(code.contains(&format!(".{field}")), "capi/src/{mirror} lacks `{name}::{field}`");
        }
    }
}

//! `glslate translate`, `check` and `expand`, run as a user runs them.

mod cache;
mod devices;
mod diagnostics;
mod flags;
mod hostile;
mod inputs;
mod options;
mod packs;
mod snapshots;
mod verdicts;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

const VERTEX: &str =
    "#version 330\nin vec4 corner;\nout vec2 uv;\nvoid main() { gl_Position = corner; uv = corner.xy; }\n";
const FRAGMENT: &str =
    "#version 330\nin vec2 uv;\nuniform float fade;\nout vec4 colour;\nvoid main() { colour = vec4(uv, fade, 1); }\n";
const COMPUTE: &str = "#version 430\nlayout(local_size_x = 2) in;\nbuffer Data { int x; };\nvoid main() { x = 1; }\n";
const BROKEN: &str = "#version 330\nout vec4 colour;\nvoid main() {\n    colour = missing;\n}\n";

/// A scratch folder, in which the command runs.
struct Sandbox(TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    /// Asserts that either stream has `text`.
    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no `{text}` in:\n{}{}", self.out, self.err);
        self
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn write_zip(&self, name: &str, entries: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, bytes) in entries {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        self.write(name, zip.finish().unwrap().into_inner());
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Every file under `folder`, by its path from there.
    fn tree(&self, folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
        let root = self.path().join(folder);
        let files = WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        let name = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
        files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
    }

    fn names(&self, folder: &str) -> String {
        self.tree(folder).into_keys().collect::<Vec<_>>().join(" ")
    }

    fn run(&self, arguments: &str) -> Ran {
        self.run_with(&[], arguments)
    }

    fn run_with(&self, environment: &[(&str, &str)], arguments: &str) -> Ran {
        self.finish(Command::new(env!("CARGO_BIN_EXE_glslate")), environment, arguments)
    }

    /// `command` is glslate, or starts it.
    fn finish(&self, mut command: Command, environment: &[(&str, &str)], arguments: &str) -> Ran {
        command
            .env_remove("GLSLATE_STRICT")
            .env_remove("GLSLATE_LOG")
            .env_remove("GLSLATE_BACKEND")
            .env("GLSLATE_CACHE", "off");
        command.envs(environment.iter().copied()).current_dir(self.path()).args(arguments.split_whitespace());
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// A sandbox with a copy of `examples/shaders`.
    fn with_examples() -> Self {
        let sandbox = Self::with(&[]);
        for (name, bytes) in sandbox.tree(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shaders")) {
            sandbox.write(&format!("examples/{name}"), bytes);
        }
        sandbox
    }
}

#[test]
fn the_examples_are_valid_for_both_targets_and_link_on_gles() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut judge = Command::new(root.join("tests/translator/corpus"));
    let output = judge.arg(root.join("examples/shaders")).arg(env!("CARGO_BIN_EXE_glslate")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    assert!(said.contains("vulkan: 16 of 16") && said.contains("essl: 16 of 16"), "{said}");
}

#[test]
fn the_examples_take_no_liberties() {
    let sandbox = Sandbox::with_examples();
    let ran = sandbox.run("check --strict examples").exits(0);
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("16 programs translated, 0 failed\n", ""));
    sandbox.run("check --strict examples/pack -D COLORED_SHADOWS -D LIGHT_SHAFTS -D CLOUDS=2 -D TONEMAP=2").exits(0);
}

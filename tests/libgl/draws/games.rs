//! The Java programs in tests/libgl/java draw the same frames through the libGL as on Mesa's desktop GL.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use test_support::paths::libgl;
use test_support::process::succeed;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/libgl/java");
const WORK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/java");

/// So many pixels in a thousand may differ, where rounding moves a colour, or the edge of a triangle or a shadow.
const STRAY_PER_THOUSAND: usize = 1;

/// Fetches the libraries and compiles the programs.
static CLASS_PATH: LazyLock<String> = LazyLock::new(|| {
    let _ = fs::remove_dir_all(WORK);
    succeed(
        Command::new("mvn")
            .args(["--batch-mode", "--quiet", "--file", &format!("{SOURCES}/pom.xml")])
            .arg("org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies")
            .arg(format!("-DoutputDirectory={WORK}/jars")),
    );
    let class_path = format!("{WORK}/classes:{SOURCES}:{WORK}/jars/*");
    succeed(
        Command::new("javac")
            .args(["-cp", &class_path, "-d", &format!("{WORK}/classes")])
            // The benchmarks too, so that they keep compiling.
            .args(["game/Game.java", "engine/Scene.java", "game/FrameTime.java", "bench/Latency.java"])
            .current_dir(SOURCES),
    );
    class_path
});

/// Runs a program, and gives its renderer's name and the folder of its frames.
fn play(class: &str, api: &str, gl: &OsStr, egl: &OsStr) -> (String, PathBuf) {
    let class_path = CLASS_PATH.as_str();
    let folder = Path::new(WORK).join(format!("{class}-{api}"));
    fs::create_dir_all(&folder).unwrap();
    let renderer = succeed(
        Command::new("java")
            .arg(format!("-Dorg.lwjgl.opengl.libname={}", gl.display()))
            .arg(format!("-Dorg.lwjgl.egl.libname={}", egl.display()))
            .args(["-Djava.awt.headless=true", "-cp", class_path, class, api])
            .arg(&folder)
            .env("EGL_PLATFORM", "surfaceless")
            .env("LIBGL_ALWAYS_SOFTWARE", "1")
            .current_dir(&folder),
    );
    (renderer.out, folder)
}

fn pixels(folder: &Path, frame: usize) -> Vec<[u8; 3]> {
    let file = File::open(folder.join(format!("{frame}.png"))).unwrap();
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

fn draws_the_same(class: &str, frames: usize) {
    let (mesa, expected) = play(class, "desktop", "libGL.so.1".as_ref(), "libEGL.so.1".as_ref());
    let (ours, actual) = play(class, "es", libgl().as_ref(), libgl().as_ref());
    assert!(ours.starts_with("glslate (") && !mesa.contains("glslate"), "{ours} and {mesa}");

    for frame in 0..frames {
        let (expected, actual) = (pixels(&expected, frame), pixels(&actual, frame));
        let colours = expected.iter().collect::<std::collections::HashSet<_>>().len();
        assert!(colours > 1000, "frame {frame} has only {colours} colours on Mesa");

        let (stray, all) = (expected.iter().zip(&actual).filter(|(a, b)| a != b).count(), expected.len());
        println!("{class}, frame {frame}: of {all} pixels, {stray} differ");
        assert!(actual.len() == all && stray * 1000 <= STRAY_PER_THOUSAND * all, "see the frames in {WORK}");
    }
}

#[test]
fn the_block_game_draws_as_on_desktop_gl() {
    draws_the_same("game.Game", 3);
}

#[test]
fn jmonkeyengine_draws_as_on_desktop_gl() {
    draws_the_same("engine.Scene", 2);
}

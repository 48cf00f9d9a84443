//! The Java programs in tests/libgl/java draw the same frames through the libGL as on Mesa's desktop GL.
//! At a second launch, their own thread builds nothing.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use test_support::paths::{glslate, libgl};
use test_support::phone::Phone;
use test_support::process::{Printed, succeed};
use test_support::setup::{Host, Setup};
use test_support::spy::{Spy, pipelines_in};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/libgl/java");
const WORK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/java");

/// A difference in steps, and how many pixels in a thousand may reach it. Rounding moves a colour by one step, and the
/// edge of a triangle or a shadow by a pixel.
const STRAY: [(u8, usize); 2] = [(1, 5), (2, 1)];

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
            .args(["windowed/Glfw.java", "windowed/Gdx3d.java"])
            .current_dir(SOURCES),
    );
    class_path
});

/// Runs a program, and gives what it printed, which starts with its renderer's name, and the folder of its frames.
fn play(class: &str, setup: Option<Setup>, prepare: impl FnOnce(&mut Command)) -> (Printed, PathBuf) {
    let class_path = CLASS_PATH.as_str();
    let (api, gl, egl) = match setup {
        Some(_) => ("es", libgl(), libgl()),
        None => ("desktop", "libGL.so.1".into(), "libEGL.so.1".into()),
    };
    let name = setup.map_or("desktop".to_owned(), |setup| format!("{}-{:?}", setup.backend.name(), setup.host));
    let folder = Path::new(WORK).join(format!("{class}-{name}"));
    fs::create_dir_all(&folder).unwrap();
    let mut java = Command::new("java");
    setup.inspect(|setup| _ = setup.apply(&mut java));
    prepare(&mut java);
    let printed = succeed(
        java.arg(format!("-Dorg.lwjgl.opengl.libname={}", gl.display()))
            .arg(format!("-Dorg.lwjgl.egl.libname={}", egl.display()))
            .args(["-Djava.awt.headless=true", "-cp", class_path, class, api])
            .arg(&folder)
            .env("EGL_PLATFORM", "surfaceless")
            .env("LIBGL_ALWAYS_SOFTWARE", "1")
            .current_dir(&folder),
    );
    (printed, folder)
}

/// The same for a program that opens its own window, and is told nothing of the libGL.
fn play_in_window(class: &str, setup: Option<Setup>) -> (String, PathBuf) {
    let class_path = CLASS_PATH.as_str();
    let folder = Path::new(WORK).join(format!("{class}-{}", setup.map_or("desktop", |setup| setup.backend.name())));
    fs::create_dir_all(&folder).unwrap();
    let mut command = Command::new("xvfb-run");
    command.args(["--auto-servernum", "--server-args", "-screen 0 640x480x24"]).current_dir(&folder);
    if let Some(setup) = setup {
        setup.apply(command.arg(glslate()).args(["run", "--"]));
    }
    command.args(["java", "-Djava.awt.headless=true", "-cp", class_path, class]);
    (succeed(command.env("LIBGL_ALWAYS_SOFTWARE", "1")).out, folder)
}

fn pixels(folder: &Path, frame: usize) -> Vec<[u8; 3]> {
    let file = File::open(folder.join(format!("{frame}.png"))).unwrap();
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

fn draws_the_same(class: &str, frames: usize) {
    let (Printed { out: mesa, .. }, expected) = play(class, None, |_| {});
    let on_vulkan = [Host::Phone(Phone::Adreno610), Host::Phone(Phone::MaliG52)].map(Setup::vulkan);
    for (index, setup) in [Setup::on(Host::Whole)].into_iter().chain(on_vulkan).enumerate() {
        let caches = tempfile::tempdir().unwrap();
        let launch = || {
            let spy = Spy::build();
            let (Printed { out: ours, errors: log }, actual) = play(class, Some(setup), |java| {
                spy.apply(java).env("GLSLATE_LOG", "glslate_gl=debug").env("GLSLATE_CACHE_DIR", caches.path());
                // Mesa has program binaries only with a cache of its own.
                java.env_remove("MESA_SHADER_CACHE_DISABLE").env("MESA_SHADER_CACHE_DIR", caches.path());
            });
            assert!(ours.starts_with("glslate (") && !mesa.contains("glslate"), "{ours} and {mesa}");
            compare(&expected, &actual, frames);
            let [variants, compiles] = ["needs a variant", "the host compiles"].map(|text| log.matches(text).count());
            [variants, compiles, pipelines_in(&spy.calls())]
        };
        assert_ne!(launch(), [0; 3]);
        // Once on each back end.
        if index < 2 {
            assert_eq!(launch(), [0; 3], "what a second launch builds on the game's thread, with {setup:?}");
        }
    }
}

fn compare(expected: &Path, folder: &Path, frames: usize) {
    for frame in 0..frames {
        let (expected, actual) = (pixels(expected, frame), pixels(folder, frame));
        let colours = expected.iter().collect::<std::collections::HashSet<_>>().len();
        assert!(colours > 1000, "frame {frame} has only {colours} colours on Mesa");

        assert_eq!(actual.len(), expected.len());
        for (steps, most_per_thousand) in STRAY {
            let is_stray =
                |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) >= steps);
            let (stray, all) = (expected.iter().zip(&actual).filter(is_stray).count(), expected.len());
            println!("{}, frame {frame}: {stray} of {all} pixels differ by {steps} or more", folder.display());
            assert!(stray * 1000 <= most_per_thousand * all, "see the frames in {WORK}");
        }
    }
}

#[test]
fn the_block_game_draws_as_on_desktop_gl() {
    draws_the_same("game.Game", 3);
}

#[test]
fn the_old_game_draws_as_on_desktop_gl() {
    draws_the_same("old.OldGame", 3);
}

#[test]
fn glfw_and_libgdx_find_the_libgl_under_run() {
    let (mesa, expected) = play_in_window("windowed.Gdx3d", None);
    for setup in [Setup::on(Host::Whole), Setup::vulkan(Host::Whole)] {
        let (windows, _) = play_in_window("windowed.Glfw", Some(setup));
        let is_ours = |line: &&str| line.starts_with("glslate (") && line.ends_with(" ff336699");
        assert_eq!(windows.lines().filter(is_ours).count(), 2, "{windows}");

        let (ours, actual) = play_in_window("windowed.Gdx3d", Some(setup));
        assert!(ours.starts_with("glslate (") && !mesa.contains("glslate"), "{ours} and {mesa}");
        compare(&expected, &actual, 1);
    }
}

#[test]
fn jmonkeyengine_draws_as_on_desktop_gl() {
    draws_the_same("engine.Scene", 2);
}

#[test]
fn a_steady_frame_on_vulkan_makes_nothing_and_keeps_to_its_targets() {
    // The shadow map, the geometry buffer, one buffer of that for the sparks, and the window.
    const TARGETS: usize = 4;
    // Each reads what the one before has captured, and draws nothing.
    const STEPS_OF_THE_SPARKS: usize = 30;
    for phone in [Phone::Adreno610, Phone::MaliG52] {
        let spy = Spy::build();
        play("game.FrameTime", Some(Setup::vulkan(Host::Phone(phone))), |java| _ = spy.apply(java));
        let calls = spy.calls();
        // The game ends each frame with `glFinish`.
        let frames: Vec<_> = calls.split(|call| call == "vkQueueSubmit").collect();
        assert!(frames.len() > 50, "{} frames", frames.len());
        for frame in &frames[frames.len() - 21..frames.len() - 1] {
            let count = |name: &str| frame.iter().filter(|call| *call == name).count();
            assert_eq!(
                [count("vkCmdBeginRenderPass"), count("an empty pass")],
                [TARGETS, STEPS_OF_THE_SPARKS],
                "{phone:?}"
            );
            let is_usual = |call: &&String| {
                ["vkCmdBeginRenderPass", "an empty pass", "vkCmdPipelineBarrier", "a wait"].contains(&call.as_str())
                    || *call == "vkGetPipelineCacheData"
            };
            let others: Vec<_> = frame.iter().filter(|call| !is_usual(call)).collect();
            assert!(others.is_empty() && count("a wait") <= 1, "{phone:?}: {others:?}, {} waits", count("a wait"));
        }
    }
}

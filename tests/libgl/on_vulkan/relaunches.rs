//! A later launch builds at its links the pipelines that an earlier one drew with.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use glow as gl;
use test_support::phone::Phone;
use test_support::process::is_alone;
use test_support::setup::Host;
use test_support::spy::{BUILT_AHEAD, calls_during, calls_so_far, pipelines_in};

use crate::harness::*;

const ADRENO: Host = Host::Phone(Phone::Adreno610);
const MODULE: &str = "vkCreateShaderModule";
const STATES: usize = 4;
const ALPHA_TEST: u32 = 0x0BC0;

/// What a launch is to do, as a pack's option and one of the steps below.
const OPTION_VARIABLE: &str = "TEST_OPTION";
const STEP_VARIABLE: &str = "TEST_STEP";
const DRAW_AT_ONCE: &str = "draw";
const DRAW_AFTER_LOADING: &str = "load";
const EXIT_AT_ONCE: &str = "exit";

fn count(calls: &[String], name: &str) -> usize {
    calls.iter().filter(|call| *call == name).count()
}

fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happens that {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Two variants, and a vertex format that the vertex stage converts.
fn draw_in_each_state() {
    paint_column(0);
    call!(glColorMask(0u8, 1u8, 1u8, 1u8));
    paint_column(1);
    call!(glColorMask(1u8, 1u8, 1u8, 1u8));
    call!(glEnable(ALPHA_TEST));
    call!(glAlphaFunc(gl::LESS, 0.5f32));
    paint_column(2);
    call!(glDisable(ALPHA_TEST));
    buffer(gl::ARRAY_BUFFER, &[[0, 0, i32::MAX, i32::MAX]; 3]);
    call!(glVertexAttribPointer(0, 4, gl::INT, 1u8, 0, NULL));
    paint_column(3);
}

fn play() {
    let _context = new_context();
    let (option, step) = (env::var(OPTION_VARIABLE).unwrap(), env::var(STEP_VARIABLE).unwrap());
    buffer(gl::ARRAY_BUFFER, &[RED; 3]);
    call!(glVertexAttribPointer(0, 4, gl::UNSIGNED_BYTE, 1u8, 0, NULL));
    call!(glEnableVertexAttribArray(0));
    call!(glClear(gl::COLOR_BUFFER_BIT));
    let vertex = format!("layout(location = 0) in vec4 paint; out vec4 tint; void main() {{ {COVER} tint = paint; }}");
    let fragment = format!("in vec4 tint; out vec4 colour; void main() {{ colour = tint * {option}; }}");
    use_program(&[(gl::VERTEX_SHADER, &vertex), (gl::FRAGMENT_SHADER, &fragment)]);
    if step == EXIT_AT_ONCE {
        return;
    }
    if step == DRAW_AFTER_LOADING {
        wait_until("the pipelines are built", || count(&calls_so_far(), BUILT_AHEAD) >= STATES);
    }
    let calls = calls_during(draw_in_each_state);
    assert_eq!([0, 1, 2, 3].map(|x| pixel([x, 0])), [RED, [0, 0, 0, 255], [0; 4], BLUE]);
    assert_eq!(error(), gl::NO_ERROR);
    println!("the draws built {:?}", (pipelines_in(&calls_so_far()), count(&calls, MODULE) > 0));
}

/// Gives how many pipelines the game's thread built, and whether its draws made shader modules.
fn launch(host: Host, folder: &Path, option: &str, step: &str) -> String {
    let variables = [(OPTION_VARIABLE, option), (STEP_VARIABLE, step), ("GLSLATE_CACHE", "")];
    let printed = alone(host, |child| _ = child.envs(variables).env("GLSLATE_CACHE_DIR", folder), play).unwrap();
    assert!(!printed.errors.contains("ERROR"), "{}", printed.errors);
    let report = printed.out.lines().find_map(|line| line.split_once("the draws built "));
    report.map(|(_, built)| built.to_owned()).unwrap_or_default()
}

#[test]
fn draws_build_nothing_that_an_earlier_launch_drew_with() {
    if is_alone() {
        return play();
    }
    let folder = tempfile::tempdir().unwrap();
    let (all, nothing) = (format!("({STATES}, true)"), "(0, false)");
    assert_eq!(launch(ADRENO, folder.path(), "1.0", DRAW_AT_ONCE), all);
    assert_eq!(launch(ADRENO, folder.path(), "1.0", DRAW_AT_ONCE), nothing);
    assert_eq!(launch(ADRENO, folder.path(), "2.0", DRAW_AFTER_LOADING), nothing);
    launch(ADRENO, folder.path(), "3.0", EXIT_AT_ONCE);

    // Another device's records, and damaged ones, are misses.
    assert_eq!(launch(Host::Phone(Phone::MaliG52), folder.path(), "1.0", DRAW_AT_ONCE), all);
    for path in fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()) {
        let mut entry = fs::read(&path).unwrap();
        *entry.last_mut().unwrap() ^= 1;
        fs::write(path, entry).unwrap();
    }
    assert_eq!(launch(ADRENO, folder.path(), "1.0", DRAW_AT_ONCE), all);
}

/// A clear of some channels is the back end's own draw, and a blit to a multisampled image the front end's.
fn clear_and_blit_by_drawing() {
    let _context = new_context();
    painter();
    let calls = calls_during(|| {
        call!(glClear(gl::COLOR_BUFFER_BIT));
        call!(glClearColor(1f32, 1f32, 1f32, 1f32));
        call!(glColorMask(1u8, 0u8, 0u8, 1u8));
        call!(glClear(gl::COLOR_BUFFER_BIT));
        call!(glColorMask(1u8, 1u8, 1u8, 1u8));
        let (framebuffer, samples) = (generate!(glGenFramebuffers), generate!(glGenRenderbuffers));
        call!(glBindRenderbuffer(gl::RENDERBUFFER, samples));
        call!(glRenderbufferStorageMultisample(gl::RENDERBUFFER, 4, gl::RGBA8, SIDE, SIDE));
        call!(glBindFramebuffer(gl::DRAW_FRAMEBUFFER, framebuffer));
        call!(glFramebufferRenderbuffer(gl::DRAW_FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, samples));
        call!(glBlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, gl::COLOR_BUFFER_BIT, gl::NEAREST));
        assert_eq!(pixel([0, 0]), RED);
    });
    assert_eq!(error(), gl::NO_ERROR);
    println!("built {:?}", [pipelines_in(&calls_so_far()), count(&calls, BUILT_AHEAD)]);
}

#[test]
fn our_own_programs_are_built_at_the_link_that_they_followed() {
    if is_alone() {
        return clear_and_blit_by_drawing();
    }
    let folder = tempfile::tempdir().unwrap();
    for built in ["built [2, 0]", "built [0, 0]", "built [0, 0]"] {
        let printed = alone(ADRENO, |child| _ = child.env("GLSLATE_CACHE_DIR", folder.path()), || ()).unwrap();
        assert!(printed.out.contains(built) && !printed.errors.contains("ERROR"), "{}{}", printed.out, printed.errors);
    }
}

#[test]
fn equal_stages_share_a_module_for_as_long_as_one_program_has_it() {
    let errors = with_context(ADRENO, || {
        let vertex = format!("void main() {{ {COVER} }}");
        let painting = |colour: &str| {
            let fragment = format!("out vec4 colour; void main() {{ colour = vec4({colour}, 1); }}");
            use_program(&[(gl::VERTEX_SHADER, &vertex), (gl::FRAGMENT_SHADER, &fragment)])
        };
        let first = painting("1, 0, 0");
        assert_eq!(count(&calls_during(|| _ = painting("0, 1, 0")), MODULE), 1);
        call!(glDeleteProgram(first));
        call!(glFinish());
        paint_column(0);
        assert_eq!(pixel([0, 0]), GREEN);
    });
    assert_eq!(errors.unwrap_or_default(), [""; 0]);
}

#[test]
fn the_pipeline_cache_is_saved_while_the_game_runs() {
    let errors = with_context(ADRENO, || {
        painter();
        paint_column(0);
        wait_until("the driver's cache is read", || swap() && count(&calls_so_far(), "vkGetPipelineCacheData") > 0);
    });
    assert_eq!(errors.unwrap_or_default(), [""; 0]);
}

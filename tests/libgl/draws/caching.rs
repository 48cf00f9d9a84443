//! Warm launches, program binaries and parallel compiles.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use glow::HasContext;
use test_support::process::{in_own_process, own_tests, pass};

use crate::harness::{BLUE, GREEN, Gl, RED, WIDTH, gl_tests, with_gl};

const VERTEX: &str = "#version 330
    void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
const FRAGMENT: &str = "#version 330
    uniform vec4 tint = vec4(0, 1, 0, 1);
    out vec4 colour;
    void main() { colour = tint; }";

/// What [`launch`] adds to its fragment shader.
const SUFFIX_VARIABLE: &str = "TEST_FRAGMENT_SUFFIX";
/// What [`launch_with_variants`] logs between its links and its draws.
const LOADED: &str = "the game has loaded";

const ALPHA_TEST: u32 = 0x0BC0;
const COLOR_SUM: u32 = 0x8458;

/// Compiles, attaches and links, and asks for no status.
unsafe fn start_link(gl: &Gl, fragment: &str) -> glow::Program {
    // SAFETY: the context is current.
    unsafe {
        let program = gl.create_program().unwrap();
        for (stage, source) in [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
            gl.delete_shader(shader);
        }
        gl.link_program(program);
        program
    }
}

unsafe fn colour_of(gl: &Gl, program: glow::Program) -> [u8; 4] {
    // SAFETY: the context is current.
    unsafe {
        gl.use_program(Some(program));
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.take_pixels()[WIDTH - 1]
    }
}

fn with_red(red: u8) -> String {
    FRAGMENT.replace("0, 1, 0, 1", &format!("{red}.0 / 255.0, 0, 0, 1"))
}

/// Runs a test in a new process with an empty Mesa cache, and gives its log.
fn log_of(test: &str, folder: &Path, suffix: &str) -> String {
    let mesa_cache = tempfile::tempdir().unwrap();
    let mut command = own_tests(&["--exact", test, "--nocapture"]);
    command.env(SUFFIX_VARIABLE, suffix).env("GLSLATE_LOG", "glslate_gl=debug");
    command.env("GLSLATE_CACHE", "").env("GLSLATE_CACHE_DIR", folder);
    command.env_remove("MESA_SHADER_CACHE_DISABLE").env("MESA_SHADER_CACHE_DIR", mesa_cache.path());
    pass(&mut command).errors
}

/// Says what the host did in the test `launch`.
fn relaunch(folder: &Path, suffix: &str) -> Vec<&'static str> {
    host_verbs(&log_of("caching::launch", folder, suffix))
}

fn host_verbs(log: &str) -> Vec<&'static str> {
    ["took", "refused", "compiles"].into_iter().filter(|verb| log.contains(&format!("the host {verb} a"))).collect()
}

#[test]
fn a_warm_launch_compiles_nothing_even_after_a_change_in_dead_code() {
    let folder = tempfile::tempdir().unwrap();
    let entries = || fs::read_dir(&folder).unwrap().count();
    assert_eq!(relaunch(folder.path(), ""), ["compiles"]);
    // Two compiles, a link, the ESSL under two keys, the binary, and the record of its draws under three.
    assert_eq!(entries(), 9);
    assert_eq!(relaunch(folder.path(), ""), ["took"]);
    assert_eq!(entries(), 9);
    assert_eq!(relaunch(folder.path(), "\nfloat unused() { return 2.5; }"), ["took"]);
    assert_eq!(entries(), 13);
}

/// The largest entry.
fn binary_in(folder: &Path) -> PathBuf {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    files.max_by_key(|file| file.metadata().unwrap().len()).unwrap()
}

/// Changes an entry behind a good checksum, so that only the host can tell.
fn forge(entry: &Path, payload: &[u8]) {
    let key = blake3::Hash::from_hex(entry.file_stem().unwrap().as_encoded_bytes()).unwrap();
    let format = fs::read(entry).unwrap();
    fs::write(entry, [&format[..8], blake3::keyed_hash(key.as_bytes(), payload).as_bytes(), payload].concat()).unwrap();
}

fn payload_of(entry: &Path) -> Vec<u8> {
    fs::read(entry).unwrap().split_off(40)
}

#[test]
fn a_binary_that_the_host_refuses_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    relaunch(folder.path(), "");
    let binary = binary_in(folder.path());
    let mut spoiled = payload_of(&binary);
    spoiled[10] ^= 1;
    forge(&binary, &spoiled);

    assert_eq!(relaunch(folder.path(), ""), ["refused", "compiles"]);
    assert_eq!(relaunch(folder.path(), ""), ["took"]);
}

#[test]
fn a_binary_with_transform_feedback_is_taken_unless_it_has_lost_its_captures() {
    let [recording, plain] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let launch = || host_verbs(&log_of("caching::launch_and_record", recording.path(), ""));
    assert_eq!([launch(), launch()], [["compiles"], ["took"]]);
    relaunch(plain.path(), "");
    forge(&binary_in(recording.path()), &payload_of(&binary_in(plain.path())));
    assert_eq!(launch(), ["refused", "compiles"]);
}

#[test]
fn draws_build_no_variant_that_an_earlier_launch_drew_with() {
    let folder = tempfile::tempdir().unwrap();
    let draws_with = |option| {
        let log = log_of("caching::launch_with_variants", folder.path(), option);
        log.split_once(LOADED).unwrap().1.to_owned()
    };
    assert_eq!(draws_with("").matches("needs a variant").count(), 3);
    for option in ["", "* 2.0"] {
        let log = draws_with(option);
        assert!(
            ["needs a variant", "the host compiles", "the host took"].iter().all(|text| !log.contains(text)),
            "{log}"
        );
    }
}

#[test]
fn separable_programs_get_their_variants_when_they_are_joined() {
    let folder = tempfile::tempdir().unwrap();
    let test = "pipelines::stages_meet_by_location_and_keep_their_own_uniforms";
    assert_eq!([(); 2].map(|()| log_of(test, folder.path(), "").matches("needs a variant").count()), [1, 0]);
}

#[test]
fn the_host_gets_one_shader_for_equal_stages() {
    let folder = tempfile::tempdir().unwrap();
    let log = log_of("caching::launch_with_variants", folder.path(), "");
    let count = |stage| log.matches(&format!("the host gets a new {stage} shader")).count();
    // The five variants of its two programs differ only in their fragment stages.
    assert_eq!([count("vertex"), count("fragment")], [2, 5]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_compiler_threads_leave_the_core_that_the_game_is_pinned_to() {
    fn cores_of(thread: &Path) -> String {
        let status = fs::read_to_string(thread.join("status")).unwrap();
        status.lines().find(|line| line.starts_with("Cpus_allowed_list")).unwrap().to_owned()
    }
    unsafe fn pin_and_link(gl: &Gl) {
        let own = Path::new("/proc/thread-self");
        // SAFETY: the context is current, and each set of cores has the size that is given.
        let all = unsafe {
            libc::sched_setaffinity(0, 128, [u64::MAX; 16].as_ptr().cast());
            let (all, mut one) = (cores_of(own), std::mem::zeroed());
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut one);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&one), &one), 0);
            let pinned = cores_of(own);
            let program = start_link(gl, FRAGMENT);
            while !gl.get_program_completion_status(program) {
                thread::sleep(Duration::from_millis(2));
            }
            assert_eq!(cores_of(own), pinned);
            all
        };
        let is_compiler = |name: String| name.trim().strip_prefix("glslate-").is_some_and(|rest| rest.len() == 1);
        let threads = fs::read_dir("/proc/self/task").unwrap().map(|thread| thread.unwrap().path());
        let compilers = threads.filter(|thread| fs::read_to_string(thread.join("comm")).is_ok_and(is_compiler));
        let cores: Vec<_> = compilers.map(|thread| cores_of(&thread)).collect();
        assert!(!cores.is_empty() && cores.iter().all(|own| *own == all), "{cores:?}");
    }
    in_own_process(|test| test, || with_gl(pin_and_link));
}

gl_tests! {
    fn launch_with_variants(gl) {
        let option = env::var(SUFFIX_VARIABLE).unwrap_or_default();
        let whole = gl.program(VERTEX, &FRAGMENT.replace("= tint", &format!("= tint {option}")));
        let vertex = VERTEX.replace("330", "330 compatibility").replace("1); }", "1); gl_FrontColor = vec4(1, 0, 0, 1); }");
        let half = gl.link_and_use(gl.unlinked(&[(glow::VERTEX_SHADER, &vertex)]));
        eprintln!("{LOADED}");
        assert_eq!(colour_of(gl, whole), GREEN);
        gl.enable(ALPHA_TEST);
        for (comparison, passes) in [(glow::GREATER, true), (glow::LESS, false)] {
            call!(glAlphaFunc(comparison, 0.5f32));
            assert_eq!(colour_of(gl, whole) == GREEN, passes);
        }
        gl.disable(ALPHA_TEST);
        // The generated fragment stage is another than the link's.
        gl.enable(COLOR_SUM);
        assert_eq!(colour_of(gl, half)[0], 255);
    }

    fn launch(gl) {
        let program = gl.program(VERTEX, &format!("{FRAGMENT}{}", env::var(SUFFIX_VARIABLE).unwrap_or_default()));
        assert_eq!(colour_of(gl, program), GREEN);
        gl.uniform_4_f32(gl.get_uniform_location(program, "tint").as_ref(), 0.0, 0.0, 1.0, 1.0);
        assert_eq!(colour_of(gl, program), BLUE);
    }

    fn launch_and_record(gl) {
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, FRAGMENT)]);
        gl.transform_feedback_varyings(program, &["gl_Position"], glow::INTERLEAVED_ATTRIBS);
        gl.link_and_use(program);
        let (target, mut positions) = (glow::TRANSFORM_FEEDBACK_BUFFER, [[0f32; 4]; 3]);
        gl.bind_buffer_base(target, 0, Some(gl.buffer(target, &positions)));
        gl.begin_transform_feedback(glow::TRIANGLES);
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        gl.end_transform_feedback();
        gl.get_buffer_sub_data(target, 0, bytemuck::cast_slice_mut(&mut positions));
        assert_eq!(positions[1], [3.0, -1.0, 0.0, 1.0]);
    }

    fn a_program_binary_restores_the_link_and_not_the_uniforms(gl) {
        let vertex = "#version 330\nin vec4 shift;".to_owned() + &VERTEX[12..].replace("1);", "shift.w);");
        let original = gl.unlinked(&[(glow::VERTEX_SHADER, &vertex), (glow::FRAGMENT_SHADER, FRAGMENT)]);
        gl.bind_attrib_location(original, 5, "shift");
        gl.link_and_use(original);
        gl.uniform_4_f32(gl.get_uniform_location(original, "tint").as_ref(), 1.0, 0.0, 0.0, 1.0);
        let mut binary = gl.get_program_binary(original).unwrap();
        assert_eq!(gl.get_parameter_i32(glow::PROGRAM_BINARY_FORMATS) as u32, binary.format);

        let copy = gl.create_program().unwrap();
        gl.program_binary(copy, &binary);
        assert_eq!(gl.get_attrib_location(copy, "shift"), Some(5));
        assert_eq!([colour_of(gl, original), colour_of(gl, copy)], [RED, GREEN]);

        binary.buffer[50] ^= 1;
        gl.program_binary(copy, &binary);
        assert!(!gl.get_program_link_status(copy) && gl.get_program_info_log(copy).contains("damaged"));
        assert_eq!(gl.get_error(), glow::NO_ERROR);
        binary.format += 1;
        gl.program_binary(copy, &binary);
        assert_eq!(gl.get_error(), glow::INVALID_ENUM);
    }

    fn a_program_binary_of_the_first_format_loads(gl) {
        let buffer = include_bytes!("program-binary-1.bin").to_vec();
        let format = gl.get_parameter_i32(glow::PROGRAM_BINARY_FORMATS) as u32;
        let program = gl.create_program().unwrap();
        gl.program_binary(program, &glow::ProgramBinary { buffer, format });
        assert_eq!(gl.get_attrib_location(program, "shift"), Some(5));
        assert_eq!(gl.get_transform_feedback_varying(program, 0).unwrap().name, "gl_Position");
        assert_eq!(colour_of(gl, program), GREEN);
    }

    fn links_complete_while_the_application_only_polls(gl) {
        let programs: Vec<_> = (0..12).map(|red| start_link(gl, &with_red(red))).collect();
        let broken = start_link(gl, "#version 330\nvoid main() { fog; }");
        gl.delete_program(start_link(gl, &with_red(99)));
        let start = Instant::now();
        while programs.iter().chain([&broken]).filter(|&&program| !gl.get_program_completion_status(program)).count() > 0 {
            assert!(start.elapsed() < Duration::from_secs(120), "the links never complete");
            thread::sleep(Duration::from_millis(2));
        }
        assert!(!gl.get_program_link_status(broken) && gl.get_program_info_log(broken).contains("not compiled"));
        for (program, red) in programs.into_iter().zip(0..) {
            assert_eq!(colour_of(gl, program), [red, 0, 0, 255]);
        }
    }

    fn a_link_takes_the_shaders_as_they_were_when_it_was_asked_for(gl) {
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, VERTEX)]);
        let shader = gl.create_shader(glow::FRAGMENT_SHADER).unwrap();
        gl.attach_shader(program, shader);
        for red in [10, 20, 30] {
            gl.link_program(program);
            gl.shader_source(shader, &with_red(red));
            gl.compile_shader(shader);
        }
        gl.detach_shader(program, shader);
        gl.delete_shader(shader);
        assert_eq!(colour_of(gl, program), [20, 0, 0, 255]);
    }

    fn another_context_can_finish_a_link(gl) {
        let program = start_link(gl, &with_red(40));
        assert_eq!(gl.on_another_thread(|other| colour_of(other, program)), [40, 0, 0, 255]);
        assert_eq!(colour_of(gl, program), [40, 0, 0, 255]);
    }

    fn with_no_compiler_threads_a_link_is_complete_at_once(gl) {
        call!(glMaxShaderCompilerThreadsKHR(0u32));
        assert!(gl.get_program_completion_status(start_link(gl, &with_red(50))));
    }
}

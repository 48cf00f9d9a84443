//! What needs a process of its own: exits, forks and a mock host. The programs are in `programs/`.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use test_support::paths;
use test_support::process::succeed;

const SIGABRT: i32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Host {
    Mesa,
    Mock,
}

/// Builds a program against the libGL, and hands `launch` the command that runs it.
fn build_and<T>(name: &str, host: Host, launch: impl FnOnce(&mut Command) -> T) -> T {
    let sources = paths::in_checkout("tests/libgl/api/programs");
    let library = paths::libgl();
    let [folder, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [executable, mock] = ["program", "mock_host.so"].map(|file| folder.path().join(file));

    let mut build = Command::new("c++");
    build.args(["-std=c++17", "-pthread", "-o"]).args([&executable, &sources.join(name), &library]);
    let mut program = Command::new(&executable);
    if host == Host::Mock {
        let mut build_mock = Command::new("cc");
        build_mock.args(["-shared", "-fPIC", "-o"]).args([&mock, &sources.join("mock_host.c")]);
        succeed(build_mock.args(["-Wl,--no-as-needed", "-lEGL"]));
        build.arg(&mock);
        program.env("GLSLATE_EGL", &mock);
    }
    succeed(&mut build);
    // Mesa's own threads survive neither a fork nor its exit handlers.
    program.envs([("LP_NUM_THREADS", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")]);
    launch(program.env("GLSLATE_CACHE_DIR", cache.path()))
}

/// Runs a program that must succeed, and gives what it printed.
fn run(name: &str, host: Host) -> String {
    build_and(name, host, |program| succeed(program).out)
}

#[test]
fn gl_works_in_every_kind_of_exit_handler() {
    let handlers = ["thread_local of a thread", "key", "main", "thread_local of main", "atexit", "static"];
    assert_eq!(Vec::from_iter(run("exit_handlers.cpp", Host::Mesa).lines()), handlers);
}

#[test]
fn a_context_keeps_its_state_when_its_thread_exits() {
    run("thread_exit.cpp", Host::Mock);
}

#[test]
fn links_complete_and_are_cached_after_a_fork() {
    run("fork.cpp", Host::Mesa);
}

#[test]
fn all_of_the_hosts_error_flags_are_cleared() {
    run("host_errors.cpp", Host::Mock);
}

/// The libGL is built with the same profile as this test.
#[test]
fn an_error_of_the_hosts_is_logged_as_our_fault_and_stops_a_debug_build() {
    let output = build_and("our_fault.cpp", Host::Mock, |program| program.env_remove("GLSLATE_LOG").output().unwrap());
    let [printed, logged] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(logged.contains("a fault in glslate: the host raised 0x501"), "{logged}");
    if cfg!(debug_assertions) {
        assert_eq!((output.status.signal(), &*printed), (Some(SIGABRT), "before\n"), "{logged}");
    } else {
        assert_eq!((output.status.code(), &*printed), (Some(0), "before\nafter\n"), "{logged}");
    }
}

#[test]
fn a_barrier_covers_the_routes_of_emulation() {
    run("barriers.cpp", Host::Mock);
}

#[test]
fn the_hosts_objects_go_with_their_last_holder() {
    run("host_objects.cpp", Host::Mock);
}

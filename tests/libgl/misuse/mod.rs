//! The library in the hands of a careless or demanding application.

mod arguments;
mod commands;
mod memory;
mod nulls;
mod stacks;
mod sweeps;
mod threads;

use std::process::Command;

use glow as gl;

use crate::harness::*;

/// Runs the calling test's body in a process of its own, which `prepare` may set up.
fn in_own_process(prepare: impl FnOnce(&mut Command) -> &mut Command, body: impl FnOnce()) {
    const MARK: &str = "LIBGL_TEST_IS_ALONE";
    if std::env::var_os(MARK).is_some() {
        return body();
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env(MARK, "1");
    let output = prepare(&mut command).output().unwrap();
    let [said, logged] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success() && said.contains(" 1 passed"), "{}\n{said}\n{logged}", output.status);
}

/// The red of the first pixel, after the current program has covered the viewport.
fn drawn_red() -> u8 {
    call!(glDrawArrays(gl::TRIANGLES, 0, 3));
    pixel::<u8, 4>([0, 0], RGBA_BYTES)[0]
}

fn fragment_with_red(red: u8) -> String {
    format!("out vec4 colour; void main() {{ colour = vec4({red}.0 / 255.0); }}")
}

/// Each line of the log then fails to be written.
#[test]
fn a_full_disk_under_the_log_harms_nothing() {
    let full = || std::fs::File::create("/dev/full").unwrap();
    in_own_process(
        |process| process.env("GLSLATE_LOG", "debug").stderr(full()),
        || {
            with_context(|| {
                call!(glNewList(1, 0x1300));
                assert_eq!(error(), gl::INVALID_OPERATION);
                draw(&fragment_with_red(7));
                assert_eq!(drawn_red(), 7);
            });
        },
    );
}

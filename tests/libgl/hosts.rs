//! The other tests again, on Mesa made to look like poorer hosts, so that the fallbacks run.

use std::process::Command;

fn rerun(environment: &[(&str, &str)], filters: &[&str]) {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(filters)
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && !report.contains(" 0 passed"), "{report}");
}

#[test]
fn es_3_2_with_no_extensions() {
    rerun(&[("GLSLATE_DEVICE", "es3.2")], &["textures::", "framebuffers::", "deleted_buffers::", "blocks::"]);
}

#[test]
fn es_3_0() {
    let tests = [
        "a_proxy_tells",
        "row_length",
        "one_unit_holds",
        "draw_buffers_go",
        "a_clear_ignores",
        "compressed_blocks",
        "threads_make",
    ];
    rerun(&[("MESA_GLES_VERSION_OVERRIDE", "3.0"), ("GLSLATE_DEVICE", "es3.0")], &tests);
}

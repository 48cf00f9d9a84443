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
fn es_3_2_without_the_optional_texture_extensions() {
    let lacking = "-GL_EXT_texture_norm16 -GL_EXT_render_snorm -GL_EXT_clear_texture -GL_OES_texture_float_linear \
        -GL_EXT_texture_compression_s3tc -GL_EXT_texture_compression_rgtc -GL_NV_read_depth_stencil \
        -GL_EXT_sRGB_write_control -GL_EXT_disjoint_timer_query";
    rerun(&[("MESA_EXTENSION_OVERRIDE", lacking)], &["textures::", "framebuffers::"]);
}

#[test]
fn es_3_0() {
    let tests =
        ["a_proxy_tells", "row_length", "one_unit_holds", "draw_buffers_go", "the_window_reads", "threads_make"];
    rerun(&[("MESA_GLES_VERSION_OVERRIDE", "3.0")], &tests);
}

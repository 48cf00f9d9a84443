//! The other tests again, on Mesa made to look like poorer hosts, so that the fallbacks run.

use test_support::process::rerun;
use test_support::setup::Host;

#[test]
fn es_3_2_with_no_extensions() {
    rerun(Host::Es32, &["textures::", "framebuffers::", "deleted_buffers::", "blocks::"]);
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
        "debug_output::",
    ];
    rerun(Host::Es30, &tests);
}

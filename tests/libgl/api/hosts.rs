//! The other tests again, on Mesa made to look like poorer hosts, so that the fallbacks run.

use test_support::phone::Phone;
use test_support::process::{rerun, rerun_on_vulkan};
use test_support::setup::Host;

#[test]
fn es_3_2_with_no_extensions() {
    rerun(Host::Es32, &["textures::", "framebuffers::", "deleted_buffers::", "blocks::"]);
}

#[test]
fn rerun_with_vulkan() {
    // These need a mock of GLES, or draw after a fork, which leaves a Vulkan driver's threads behind.
    let of_gles = ["hosts::", "the_hosts", "a_barrier_covers", "its_thread_exits", "after_a_fork", "a_missing_host"];
    rerun_on_vulkan(Host::Whole, &[], &of_gles);
    for phone in [Phone::Adreno610, Phone::MaliG52] {
        rerun_on_vulkan(Host::Phone(phone), &["textures::", "framebuffers::", "buffers::", "blocks::"], &[]);
    }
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

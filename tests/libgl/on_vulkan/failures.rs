//! Each failure of the driver's is a GL error and one line in the log.

use glow as gl;
use khronos_egl as egl;
use test_support::setup::Host;
use test_support::spy::{Failure, with_failure};

use crate::harness::*;

fn failing<T>(call: &str, failure: Failure, work: impl FnOnce() -> T) -> T {
    // SAFETY: the test is alone in its process, and the libGL's threads do not read the environment.
    unsafe { with_failure(call, failure, work) }
}

#[track_caller]
fn assert_logged_once(log: Option<Vec<String>>, text: &str) {
    assert!(log.as_ref().is_none_or(|lines| lines.len() == 1 && lines[0].contains(text)), "{log:?}");
}

#[test]
fn with_no_memory_a_call_fails_and_the_next_works() {
    let log = with_context(Host::Whole, || {
        painter();
        let define =
            || call!(glTexImage2D(gl::TEXTURE_2D, 0, gl::RGBA8, 4096, 4096, 0, gl::RGBA, gl::UNSIGNED_BYTE, NULL));
        let allocate = || call!(glBufferData(gl::ARRAY_BUFFER, 64isize << 20, NULL, gl::STATIC_DRAW));
        for work in [&define as &dyn Fn(), &allocate] {
            failing("vkAllocateMemory", Failure::OutOfMemory, work);
            assert_eq!([error(), error()], [gl::OUT_OF_MEMORY, gl::NO_ERROR]);
        }
        let made_for_a_draw = [
            "vkCreateImageView",
            "vkCreateRenderPass",
            "vkCreateFramebuffer",
            "vkAllocateCommandBuffers",
            "vkCreateGraphicsPipelines",
            "vkCreateSampler",
            "vkCreateDescriptorPool",
            "vkAllocateDescriptorSets",
        ];
        for call in made_for_a_draw {
            failing(call, Failure::OutOfMemory, || paint_column(0));
            assert_eq!(error(), gl::OUT_OF_MEMORY, "{call}");
        }
        // The texture and the buffer are as they were.
        paint_column(0);
        assert_eq!(pixel([0, 0]), RED);
    });
    assert_logged_once(log, "ran out of memory while allocating a texture");
}

#[test]
fn with_no_memory_a_link_fails() {
    with_context(Host::Whole, || {
        let stages = [(gl::COMPUTE_SHADER, "layout(local_size_x = 1) in; void main() {}")];
        let log = failing("vkCreateShaderModule", Failure::OutOfMemory, || refusal(link(&stages)));
        assert!(log.unwrap().contains("no memory"));
        assert_eq!(refusal(link(&stages)), None);
    });
}

#[test]
fn a_refused_pipeline_leaves_out_only_its_own_draws() {
    let log = with_context(Host::Whole, || {
        painter();
        failing("vkCreateGraphicsPipelines", Failure::Unknown, || paint_column(0));
        assert_eq!(error(), gl::INVALID_OPERATION);
        paint_column(1);
        assert_eq!(error(), gl::INVALID_OPERATION);
        call!(glEnable(gl::DEPTH_TEST));
        call!(glDepthFunc(gl::ALWAYS));
        paint_column(2);
        assert_eq!([0, 1, 2].map(|x| pixel([x, 0])), [[0; 4], [0; 4], RED]);
    });
    assert_logged_once(log, "refuses a pipeline (ERROR_UNKNOWN)");
}

fn lose_the_device_in(call: &str) {
    let log = with_context(Host::Whole, || {
        painter();
        let query = generate!(glGenQueries);
        call!(glBeginQuery(gl::SAMPLES_PASSED, query));
        paint_column(0);
        call!(glEndQuery(gl::SAMPLES_PASSED));
        let fence = call!(glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) -> usize);
        failing(call, Failure::DeviceLost, || call!(glFinish()));
        assert_eq!([error(), error()], [gl::CONTEXT_LOST, gl::NO_ERROR]);

        // Nothing that a game may do next hangs or crashes.
        assert_eq!(call!(glClientWaitSync(fence, 0, u64::MAX) -> u32), gl::ALREADY_SIGNALED);
        let mut samples = 1u32;
        call!(glGetQueryObjectuiv(query, gl::QUERY_RESULT, &raw mut samples));
        assert_eq!(samples, 0);
        for _ in 0..100 {
            painter();
            set_paint(GREEN);
            call!(glClear(gl::COLOR_BUFFER_BIT));
            pixel([0, 0]);
            paint_column(0);
            assert_eq!(error(), gl::CONTEXT_LOST);
            assert!(!swap());
            assert_eq!(call!(eglGetError() -> i32), egl::CONTEXT_LOST);
        }
    });
    assert_logged_once(log, "device was lost");
}

#[test]
fn a_device_that_is_lost_at_a_submission_ends_only_the_drawing() {
    lose_the_device_in("vkQueueSubmit");
}

#[test]
fn a_device_that_is_lost_in_a_wait_ends_only_the_drawing() {
    lose_the_device_in("vkWaitForFences");
}

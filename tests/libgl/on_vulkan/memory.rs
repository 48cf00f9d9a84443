//! Memory stays flat. Lavapipe takes the device's from the C library too.

use std::process::Command;

use glow as gl;
use test_support::phone::Phone;
use test_support::setup::Host;

use crate::harness::*;

/// Under 30 bytes for each frame.
const MOST_GROWTH: usize = 256 << 10;

fn allocated_bytes() -> usize {
    call!(glFinish());
    // SAFETY: it has no conditions.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

fn assert_flat(warm_up: usize, rounds: usize, round: impl Fn(usize)) {
    // The caches are meant to grow, up to their bounds, and the validation layer keeps records.
    let prepare = |child: &mut Command| {
        child.envs([("GLSLATE_CACHE", "off"), ("MESA_SHADER_CACHE_DISABLE", "true"), ("LP_NUM_THREADS", "0")]);
        child.env_remove("VK_INSTANCE_LAYERS").env_remove("SPY_LOG");
    };
    alone(Host::Phone(Phone::Adreno610), prepare, || {
        let _context = new_context();
        painter();
        (0..warm_up).for_each(&round);
        // Pools grow once more whenever the GPU is further behind than ever before. A leak shows in every run of rounds.
        let is_flat = (0..3).any(|run| {
            let (first, before) = (warm_up + run * rounds, allocated_bytes());
            (first..first + rounds).for_each(&round);
            let growth = allocated_bytes().saturating_sub(before);
            println!("{growth} bytes more");
            growth < MOST_GROWTH
        });
        assert!(is_flat && error() == gl::NO_ERROR);
    });
}

#[test]
fn ten_thousand_frames_leave_nothing() {
    assert_flat(1000, 10_000, |frame| {
        let (query, passing) = (generate!(glGenQueries), texture([255; 4]));
        call!(glClear(gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT));
        call!(glBeginQuery(gl::ANY_SAMPLES_PASSED, query));
        for x in 0..3 {
            let colours = vec![GREEN; 3 + (frame * 37 + x) % 500];
            call!(glBufferData(gl::ARRAY_BUFFER, 4 * colours.len(), colours.as_ptr(), gl::STREAM_DRAW));
            paint_column(x as i32);
        }
        call!(glEndQuery(gl::ANY_SAMPLES_PASSED));
        call!(glDeleteSync(call!(glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) -> usize)));
        call!(glDeleteQueries(1, &raw const query));
        call!(glDeleteTextures(1, &raw const passing));
        assert!(swap());
    });
}

#[test]
fn twenty_reloads_of_a_pack_leave_nothing() {
    assert_flat(3, 20, |_| {
        for pass in 0..5 {
            let (target, framebuffer) = (generate!(glGenTextures), generate!(glGenFramebuffers));
            call!(glBindTexture(gl::TEXTURE_2D, target));
            call!(glTexStorage2D(gl::TEXTURE_2D, 3, gl::RGBA16F, 256, 256));
            call!(glBindFramebuffer(gl::FRAMEBUFFER, framebuffer));
            call!(glFramebufferTexture2D(gl::FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::TEXTURE_2D, target, 0));
            let storage = buffer(gl::SHADER_STORAGE_BUFFER, &[pass as f32; 50_000]);
            call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 0, storage));
            let fragment = format!(
                "buffer Data {{ float data[]; }}; out vec4 colour; void main() {{ colour = vec4(data[{pass}]); }}"
            );
            let program = use_program(&[
                (gl::VERTEX_SHADER, &format!("void main() {{ {COVER} }}")),
                (gl::FRAGMENT_SHADER, &fragment),
            ]);
            paint_column(0);
            call!(glGenerateMipmap(gl::TEXTURE_2D));
            call!(glDeleteProgram(program));
            call!(glDeleteBuffers(1, &raw const storage));
            call!(glDeleteFramebuffers(1, &raw const framebuffer));
            call!(glDeleteTextures(1, &raw const target));
        }
        assert!(swap());
        call!(glFinish());
    });
}

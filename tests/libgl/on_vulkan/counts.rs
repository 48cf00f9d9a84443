//! What a tiled GPU pays for, and lavapipe cannot show: passes, clears, waits and new objects.

use glow as gl;
use test_support::phone::Phone;
use test_support::setup::Host;
use test_support::spy::calls_during;

use crate::harness::*;

const MALI: Host = Host::Phone(Phone::MaliG52);

/// The calls of a frame once it has been drawn often, without the barriers that name their stages.
fn steady_calls(frame: impl Fn()) -> Vec<String> {
    for _ in 0..10 {
        frame();
        call!(glFinish());
    }
    let mut calls = calls_during(frame);
    calls.retain(|call| call != "vkCmdPipelineBarrier");
    calls
}

fn columns<const N: usize>() -> [[u8; 4]; N] {
    std::array::from_fn(|x| pixel([x as i32, 0]))
}

#[test]
fn a_busy_buffer_is_renamed_however_it_is_written() {
    with_context(MALI, || {
        painter();
        let calls = steady_calls(|| {
            set_paint(RED);
            paint_column(0);
            set_paint(GREEN);
            paint_column(1);
            let map =
                call!(glMapBufferRange(gl::ARRAY_BUFFER, 0isize, 12isize, gl::MAP_WRITE_BIT) -> *mut [[u8; 4]; 3]);
            // SAFETY: twelve bytes are mapped.
            unsafe { map.write([BLUE; 3]) };
            call!(glUnmapBuffer(gl::ARRAY_BUFFER) -> u8);
            paint_column(2);
            call!(glBufferData(gl::ARRAY_BUFFER, 256isize, [GREEN; 64].as_ptr(), gl::STREAM_DRAW));
            paint_column(3);
        });
        assert_eq!(calls, ["vkCmdBeginRenderPass"]);
        assert_eq!(columns(), [RED, GREEN, BLUE, GREEN]);
    });
}

#[test]
fn a_pass_stays_open_across_uploads_copies_flushes_and_fences() {
    with_context(MALI, || {
        painter();
        let [first, second] = [texture([255; 4]), texture([0; 4])];
        buffer(gl::COPY_READ_BUFFER, &[0u8; 16]);
        buffer(gl::COPY_WRITE_BUFFER, &[0u8; 16]);
        let calls = steady_calls(|| {
            set_paint([255; 4]);
            call!(glBindTexture(gl::TEXTURE_2D, first));
            paint_column(0);
            call!(glBindTexture(gl::TEXTURE_2D, second));
            call!(glTexSubImage2D(gl::TEXTURE_2D, 0, 0, 0, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, BLUE.as_ptr()));
            call!(glCopyBufferSubData(gl::COPY_READ_BUFFER, gl::COPY_WRITE_BUFFER, 0isize, 0isize, 16isize));
            call!(glFlush());
            call!(glDeleteSync(call!(glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) -> usize)));
            paint_column(1);
        });
        assert_eq!(calls, ["vkCmdBeginRenderPass", "vkCmdCopyBuffer"]);
        assert_eq!(columns(), [[255; 4], BLUE]);
    });
}

#[test]
fn a_pass_stays_open_across_the_stores_of_a_vertex_shader() {
    with_context(MALI, || {
        let vertex = format!(
            "layout(rgba8, binding = 0) uniform image2D voxels; layout(binding = 0) buffer Data {{ uint count; }};
            void main() {{ {COVER} imageStore(voxels, ivec2(0), vec4(1)); atomicAdd(count, 1u); }}"
        );
        let fragment = "out vec4 colour; void main() { colour = vec4(0, 1, 0, 1); }";
        use_program(&[(gl::VERTEX_SHADER, &vertex), (gl::FRAGMENT_SHADER, fragment)]);
        call!(glBindImageTexture(0, texture([0; 4]), 0, 0u8, 0, gl::READ_WRITE, gl::RGBA8));
        call!(glBindBufferBase(gl::SHADER_STORAGE_BUFFER, 0, buffer(gl::SHADER_STORAGE_BUFFER, &[0u32])));
        let calls = steady_calls(|| (0..3).for_each(|_| call!(glDrawArrays(gl::TRIANGLES, 0, 3))));
        assert_eq!(calls.iter().filter(|call| *call == "vkCmdBeginRenderPass").count(), 1, "{calls:?}");
        assert_eq!(columns(), [GREEN]);
    });
}

#[test]
fn an_upload_to_a_texture_that_the_pass_has_read_comes_after_it() {
    with_context(MALI, || {
        painter();
        set_paint([255; 4]);
        let calls = steady_calls(|| {
            for (x, texel) in (0..).zip([GREEN, BLUE]) {
                call!(glTexSubImage2D(gl::TEXTURE_2D, 0, 0, 0, 1, 1, gl::RGBA, gl::UNSIGNED_BYTE, texel.as_ptr()));
                paint_column(x);
            }
        });
        assert_eq!(calls, ["vkCmdBeginRenderPass"; 2]);
        assert_eq!(columns(), [GREEN, BLUE]);
    });
}

#[test]
fn a_whole_clear_is_a_load_operation_and_a_part_is_cleared_in_the_pass() {
    with_context(MALI, || {
        painter();
        let calls = steady_calls(|| {
            call!(glClearColor(0f32, 1f32, 0f32, 1f32));
            call!(glClear(gl::COLOR_BUFFER_BIT));
            call!(glClear(gl::DEPTH_BUFFER_BIT));
            paint_column(0);
            call!(glEnable(gl::SCISSOR_TEST));
            call!(glScissor(2, 0, 1, 1));
            call!(glClearColor(0f32, 0f32, 1f32, 1f32));
            call!(glClear(gl::COLOR_BUFFER_BIT));
            call!(glDisable(gl::SCISSOR_TEST));
        });
        assert_eq!(calls, ["vkCmdBeginRenderPass", "vkCmdClearAttachments"]);
        assert_eq!(columns(), [RED, GREEN, BLUE]);
    });
}

#[test]
fn turned_indices_are_kept_and_need_no_wait() {
    with_context(Host::Phone(Phone::Adreno610), || {
        let vertex = format!("flat out int number; void main() {{ {COVER} number = gl_VertexID; }}");
        let fragment = "flat in int number; out vec4 colour; void main() { colour = vec4(equal(ivec3(number), ivec3(0, 1, 2)), 1); }";
        use_program(&[(gl::VERTEX_SHADER, &vertex), (gl::FRAGMENT_SHADER, fragment)]);
        buffer(gl::ELEMENT_ARRAY_BUFFER, &[0u16, 1, 2, 0, 1, 0]);
        let frame = || {
            for first in 0..3 {
                call!(glViewport(first, 0, 1, SIDE));
                call!(glDrawElements(gl::TRIANGLES, 3, gl::UNSIGNED_SHORT, 2 * first as usize));
            }
        };
        assert_eq!(steady_calls(frame), ["vkCmdBeginRenderPass"]);
        assert_eq!(columns(), [BLUE, RED, GREEN]);

        // The GPU itself writes the indices now.
        buffer(gl::COPY_READ_BUFFER, &[2u16, 1, 0, 2, 1, 0]);
        call!(glCopyBufferSubData(gl::COPY_READ_BUFFER, gl::ELEMENT_ARRAY_BUFFER, 0isize, 0isize, 12isize));
        assert!(!calls_during(frame).contains(&"a wait".to_owned()));
        assert_eq!(columns(), [RED, BLUE, GREEN]);
    });
}

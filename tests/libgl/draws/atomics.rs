//! The atomic functions that phones lack.

use glow::HasContext;

use crate::harness::*;

/// Runs one invocation, and gives the four words that it leaves in the buffer.
unsafe fn dispatch(gl: &Gl, declarations: &str, body: &str) -> [u32; 4] {
    let source = format!(
        "#version 460\nlayout(local_size_x = 1) in; layout(std430, binding = 1) buffer B {{ uvec4 result; }};
        {declarations} void main() {{ {body} }}"
    );
    let mut result = [0u32; 4];
    // SAFETY: the context is current.
    unsafe {
        gl.link_and_use(gl.unlinked(&[(glow::COMPUTE_SHADER, &source)]));
        gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 1, Some(gl.buffer(glow::SHADER_STORAGE_BUFFER, &result)));
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, bytemuck::cast_slice_mut(&mut result));
    }
    result
}

gl_tests! {
    fn counters_take_every_operation_at_any_offset(gl) {
        let mut counters = [1u32, 2, 30, 40];
        let buffer = gl.buffer(glow::ATOMIC_COUNTER_BUFFER, &counters);
        gl.bind_buffer_range(glow::ATOMIC_COUNTER_BUFFER, 0, Some(buffer), 4, 12);
        let body = "result = uvec4(atomicCounterAdd(n[0], 5u), atomicCounterCompSwap(n[1], 40u, 7u), atomicCounterDecrement(n[0]), atomicCounter(n[1]));";
        assert_eq!(dispatch(gl, "layout(binding = 0, offset = 4) uniform atomic_uint n[2];", body), [30, 40, 34, 7]);
        gl.get_buffer_sub_data(glow::ATOMIC_COUNTER_BUFFER, 0, bytemuck::cast_slice_mut(&mut counters));
        assert_eq!(counters, [1, 2, 34, 7]);
    }

    fn a_counter_past_the_binding_points_fails_the_compile(gl) {
        let count = gl.get_parameter_i32(glow::MAX_ATOMIC_COUNTER_BUFFER_BINDINGS);
        let shader = gl.create_shader(glow::FRAGMENT_SHADER).unwrap();
        gl.shader_source(shader, &format!("#version 420\nlayout(binding = {count}) uniform atomic_uint unused;"));
        gl.compile_shader(shader);
        assert!(gl.get_shader_info_log(shader).contains("binding points for atomic counters"));
    }

    fn a_float_image_is_exchanged(gl) {
        let texture = gl.create_texture().ok();
        gl.bind_texture(glow::TEXTURE_2D, texture);
        gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::R32F, 1, 1);
        gl.bind_image_texture(0, texture, 0, false, 0, glow::READ_WRITE, glow::R32F);
        let body = "imageStore(picture, ivec2(0), vec4(1.5)); float old = imageAtomicExchange(picture, ivec2(0), -2.25);
            result = floatBitsToUint(vec4(old, imageLoad(picture, ivec2(0)).rga));";
        let result = dispatch(gl, "layout(r32f) coherent uniform image2D picture;", body);
        assert_eq!(result.map(f32::from_bits), [1.5, -2.25, 0.0, 1.0]);
    }
}

//! Shaders that are given as SPIR-V.

use glow::HasContext;
use test_support::tools::{glslang, run};

use crate::harness::*;

const SPIR_V: u32 = 0x9551;
const SPIR_V_BINARY: u32 = 0x9552;
const SHADER: &str = include_str!("spirv.comp");

/// Gives the shader its binary, and sets its constant 7.
fn specialize(shader: glow::Shader, binary: &[u8], scale: u32) {
    let name = shader.0.get();
    call!(glShaderBinary(1, &raw const name, SPIR_V, binary.as_ptr(), binary.len() as i32));
    call!(glSpecializeShader(name, c"main".as_ptr(), 1u32, [7u32].as_ptr(), &raw const scale));
}

/// What the current program stores.
unsafe fn results(gl: &Gl) -> [i32; 33] {
    let mut results = [0; 33];
    // SAFETY: the context is current.
    unsafe {
        gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, Some(gl.buffer(glow::SHADER_STORAGE_BUFFER, &results[..])));
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, bytemuck::cast_slice_mut(&mut results));
    }
    results
}

gl_tests! {
    fn a_module_computes_what_its_source_does_and_has_no_names(gl) {
        gl.link_and_use(gl.unlinked(&[(glow::COMPUTE_SHADER, SHADER)]));
        let expected = results(gl);
        assert!(expected[0] > 8);

        let plain = run("glslangValidator", &["-G", "-o", "out"], "in.comp", SHADER.as_bytes()).unwrap();
        let optimized = run("spirv-opt", &["-O", "--target-env=opengl4.5", "-o", "out"], "in.spv", &plain).unwrap();
        for binary in [plain, optimized] {
            let (program, shader) = (gl.create_program().unwrap(), gl.create_shader(glow::COMPUTE_SHADER).unwrap());
            specialize(shader, &binary, 3);
            assert!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader));
            gl.attach_shader(program, shader);
            gl.link_and_use(program);
            assert_eq!(results(gl), expected);

            let mut longest = 0;
            call!(glGetProgramInterfaceiv(program.0.get(), glow::BUFFER_VARIABLE, glow::MAX_NAME_LENGTH, &raw mut longest));
            assert_eq!(longest, 1);

            let loaded = gl.create_program().unwrap();
            gl.program_binary(loaded, &gl.get_program_binary(program).unwrap());
            gl.use_program(Some(loaded));
            assert_eq!(results(gl), expected);
        }
    }

    fn a_module_is_specialized_once_and_never_compiled(gl) {
        let shader = gl.create_shader(glow::VERTEX_SHADER).unwrap();
        let binary = glslang("vert", "layout(constant_id = 7) const int N = 1; void main() { gl_PointSize = N; }", &["-G"]).to_bytes();
        let is_binary = || {
            let mut value = 0;
            call!(glGetShaderiv(shader.0.get(), SPIR_V_BINARY, &raw mut value));
            value == 1
        };
        specialize(shader, &binary[..binary.len() - 4], 1);
        assert!(gl.get_error() == glow::INVALID_VALUE && !is_binary());
        while gl.get_error() != glow::NO_ERROR {}

        specialize(shader, &binary, 1);
        assert!(gl.get_error() == glow::NO_ERROR && is_binary());
        call!(glSpecializeShader(shader.0.get(), c"main".as_ptr(), 0u32, [0u32].as_ptr(), [0u32].as_ptr()));
        assert_eq!(gl.get_error(), glow::INVALID_OPERATION);
        gl.compile_shader(shader);
        assert_eq!(gl.get_error(), glow::INVALID_OPERATION);

        let program = gl.unlinked(&[(glow::FRAGMENT_SHADER, "void main() {}")]);
        gl.attach_shader(program, shader);
        gl.link_program(program);
        assert!(gl.get_program_info_log(program).contains("cannot be linked together"));
        gl.shader_source(shader, "void main() {}");
        assert!(!is_binary());
    }
}

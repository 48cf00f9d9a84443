//! The uniform writer.

use glslate::vulkan::{UniformError, Uniforms};

use crate::proof::Proof;

fn proof(commands: &str) -> Proof {
    Proof::new(&format!(
        "[vertex shader passthrough]
        [fragment shader]
        uniform float weights[3] = float[](0.1, 0.2, 0.3);
        uniform mat2x3 matrix = mat2x3(0, 0, 0, 0, 0, 0.4);
        layout(location = 20) uniform bvec2 flags;
        uniform int index;
        layout(binding = 3) uniform sampler2D maps[2];
        out vec4 c;
        void main() {{
            c = vec4(weights[index], weights[2], matrix[1].z, flags == bvec2(false, true));
            c += texture(maps[1], c.xy).r;
        }}
        [test]
        {commands}"
    ))
}

#[test]
fn uniforms_start_at_their_initializers() {
    let proof = proof("draw rect -1 -1 2 2\nprobe all rgba 0.1 0.3 0.4 0");
    let index = proof.program.reflection().uniforms.iter().position(|uniform| uniform.name == "maps[0]").unwrap();
    assert_eq!([0, 1].map(|element| Uniforms::new(&proof.program).unit(index, element)), [3, 4]);
    proof.check();
}

#[test]
fn an_array_is_written_from_its_location_on_and_no_further_than_its_end() {
    proof("uniform int index 1").run(
        |_| {},
        |script| {
            let second = script.gl.program.reflection().uniform_location("weights[1]").unwrap();
            script.gl.uniforms.set(second, &[0.6_f32, 0.7, 9.0, 9.0, 9.0, 9.0]).unwrap();
            script.gl.uniforms.set(20, &[-0.0_f32, 0.5]).unwrap();
            script.run("draw rect -1 -1 2 2\nprobe all rgba 0.6 0.7 0.4 1").unwrap();
        },
    );
}

#[test]
fn what_gl_refuses_is_refused_and_changes_nothing() {
    let program = proof("").program;
    let location = |name| program.reflection().uniform_location(name).unwrap();
    let mut uniforms = Uniforms::new(&program);
    let before = uniforms.bytes().to_vec();
    let message = |result: Result<(), UniformError>| result.unwrap_err().to_string();
    assert_eq!(message(uniforms.set(999, &[1])), "no uniform has location 999");
    assert_eq!(message(uniforms.set(location("weights"), &[1])), "`float weights[0]` cannot be set to Int(1)");
    assert_eq!(message(uniforms.set(location("index"), &[1, 2])), "`int index` cannot be set from 2 components");
    assert_eq!(
        message(uniforms.set(location("matrix"), &[1.0_f32; 4])),
        "`mat2x3 matrix` cannot be set from 4 components"
    );
    assert_eq!(message(uniforms.set(location("maps"), &[1, -1])), "`sampler2D maps[0]` cannot be set to Int(-1)");
    assert_eq!(uniforms.set_state("gl_Fog.color", &[1.0; 4]), Ok(()));
    assert_eq!(uniforms.bytes(), before);
}

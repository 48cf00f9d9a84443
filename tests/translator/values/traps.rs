//! Places where naga or SPIRV-Cross, used plainly, would change a value, refuse a shader or fall over.

use std::fmt::Write;

use glslate::{Dialect, Stage, TranslateError, TranslateOptions};

use crate::harness::{Case, compute, fragment};

const SHOW_TINT: &str = "#version 450\nin vec4 tint; out vec4 colour; void main() { colour = tint; }";

fn assert_lacks(text: &str, unwanted: &[&str]) {
    for unwanted in unwanted {
        assert!(!text.contains(unwanted), "found {unwanted} in\n{text}");
    }
}

/// A large shader is translated, or refused as beyond a stated limit: never a crash, a hang or an internal error.
fn assert_translated_or_refused(case: &Case) {
    let Ok((program, _)) = case.link(Dialect::Lenient) else { return };
    let options = TranslateOptions::default();
    for error in [program.to_spirv(&options).err(), program.to_essl(&options).err()].into_iter().flatten() {
        assert!(matches!(error, TranslateError::Unsupported { .. }), "{error}");
    }
}

#[test]
fn a_vertex_shader_need_not_write_a_position() {
    let geometry = "#version 450
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; in vec4 corner[]; out vec4 tint;
        void main() { for (int i = 0; i < 3; i++) { gl_Position = tint = corner[i]; EmitVertex(); } }";
    Case::draw("#version 450\nin vec4 position; out vec4 corner; void main() { corner = position; }", SHOW_TINT)
        .shader(Stage::Geometry, geometry)
        .check();
}

#[test]
fn barriers_work_outside_compute_shaders() {
    fragment(
        "layout(std430, binding = 1) coherent buffer Data { vec4 pixels[16]; };",
        "int me = int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y);
         pixels[me] = at; memoryBarrier(); memoryBarrierBuffer(); put(pixels[me]);",
    )
    .check();
}

#[test]
fn there_is_one_main() {
    let source = "#version 450
        layout(local_size_x = 1) in; layout(binding = 1) buffer B { int x; };
        void main() { x = 7; }";
    let translation = Case::default().shader(Stage::Compute, source).check();
    assert_eq!(translation.essl.matches("void ").count(), 1, "{}", translation.essl);
    assert_eq!(translation.disassembly().matches("OpFunction ").count(), 1);
}

#[test]
fn uniforms_keep_their_names() {
    let translation = compute("uniform vec3 sunDirection;", "put(sunDirection);").check();
    assert!(translation.essl.contains("vec3 sunDirection;"), "{}", translation.essl);
    assert!(translation.program.reflection().uniform_location("sunDirection").is_some());
}

#[test]
fn webgpu_guards_are_off() {
    let translation = compute(
        "shared int scratch[64]; uniform int list[4];",
        "int sum = 0;
         for (int i = 0; i < three; i++) { scratch[i] = list[i] / (i + one); sum += scratch[i]; }
         put(sum);",
    )
    .check();
    assert_lacks(&translation.disassembly(), &["UMin", "OpSelect", "OpControlBarrier", "4294967295"]);
}

#[test]
fn positions_are_not_flipped_or_remapped() {
    let vertex = "#version 450
        in vec4 position; out vec4 tint;
        void main() { gl_Position = vec4(position.xy * 0.5 - 0.5, position.z - 0.5, 1); tint = gl_Position; }";
    Case::draw(vertex, "#version 450\nin vec4 tint; out vec4 colour; void main() { colour = tint + gl_FragCoord; }")
        .check();
}

#[test]
fn lookups_and_derivatives_may_sit_in_divergent_branches() {
    fragment("uniform sampler2D map;", "if (at.y > -1.0) { put(texture(map, at.xy)); near(dFdx(at.x)); }").check();
}

#[test]
fn logical_operators_and_selection_evaluate_one_side() {
    compute(
        "int calls = 0; bool note(int mark, bool result) { calls = calls * 10 + mark; return result; }
         layout(std430, binding = 1) buffer Data { uint count; float list[4]; };",
        "put(no && note(1, true)); put(yes && note(2, true)); put(yes || note(3, true)); put(no || note(4, false));
         put(yes ? note(5, true) : note(6, true)); put(note(7, false) ^^ note(8, true)); put(calls);
         int i = zero; put(no && ++i > 0); put(yes ? i++ : i--); put(no ? (i = 50) : 2); put(i);
         put(yes || atomicAdd(count, 1u) > 0u);
         int far = one << 28; put(far < 4 && list[far] > 0.0); put(far < 4 ? list[far] : 1.5);
         put(false && note(9, true)); put(true ? 1 : i++); put(ivec2(calls, i));",
    )
    .check();
}

#[test]
fn fall_through_after_empty_cases() {
    compute(
        "int pick(int x) {
             int r = 0;
             switch (x) {
                 case 0: case 1: r += 1;
                 case 2: r += 10;
                 case 3: case 4: default: case 5: r += 100; break;
                 case 6: case 7: r += 1000;
                 case 8: r += 10000;
             }
             return r;
         }",
        "for (int i = zero; i < 10; i++) put(pick(i));",
    )
    .check();
}

#[test]
fn parts_of_variables_as_out_arguments() {
    compute(
        "struct S { float list[3]; }; shared S common_one; layout(std430, binding = 1) buffer Data { S stored[2]; };
         void add(inout float x, out float old) { old = x; x += 1.5; }",
        "S local = S(float[](1.0, 2.0, 3.0)); common_one = local;
         add(local.list[one], stored[one].list[two]); add(common_one.list[two], local.list[0]);
         add(stored[0].list[one], common_one.list[zero]);
         put(vec4(local.list[0], local.list[1], common_one.list[0], common_one.list[2]));",
    )
    .check();
}

#[test]
fn plain_accesses_to_memory_that_atomics_use_stay_plain() {
    let translation = compute(
        "layout(std430, binding = 1) buffer Data { uvec2 pair; };",
        "pair = uvec2(three, 9); put(atomicAdd(pair.x, 2u)); pair.y += pair.x; put(pair);",
    )
    .check();
    assert_lacks(&translation.disassembly(), &["OpAtomicLoad", "OpAtomicStore"]);
}

#[test]
fn layouts_come_from_the_linker_and_only_blocks_have_them() {
    compute(
        "struct S { bool on; mat2 m; float list[2]; };
         layout(std140, row_major) uniform A { S in_block; }; layout(std430, binding = 1) buffer B { S in_buffer; };
         shared S in_shared; S in_private;",
        "in_private = in_block; in_shared = in_buffer; S local = yes ? in_private : in_shared;
         put(local.on); put(local.m); put(local.list[one]); put(in_shared.m); put(in_shared.list[one]);",
    )
    .check();
}

#[test]
fn interface_variables_have_no_initializer() {
    let vertex = "#version 450\nin vec4 position; out vec4 tint; void main() { gl_Position = tint = position; }";
    let disassembly = Case::draw(vertex, SHOW_TINT).check().disassembly();
    let variables: Vec<_> =
        disassembly.lines().filter(|line| line.contains("OpVariable") && line.contains(" Input")).collect();
    assert!(!variables.is_empty() && variables.iter().all(|line| line.ends_with("Input")), "{variables:?}");
}

#[test]
fn not_equal_is_true_for_nan() {
    let translation = compute(
        "uniform vec2 odd, other;",
        "put(odd.x != other.x); put(odd.x == other.x); put(notEqual(odd, other)); put(odd != other); put(bool(odd.x));",
    )
    .uniform("odd", &[f32::NAN, 1.0])
    .uniform("other", &[2.0f32, 1.0])
    .check();
    assert_lacks(&translation.disassembly(), &["OpFOrdNotEqual"]);
}

#[test]
fn float_modulo_has_the_sign_of_its_divisor() {
    let translation = compute("uniform vec4 x, y;", "put(mod(x, y)); put(mod(x, y.x));")
        .uniform("x", &[5.5f32, -5.5, 5.5, -5.5])
        .uniform("y", &[2.0f32, 2.0, -2.0, -2.0])
        .check();
    assert_lacks(&translation.disassembly(), &["OpFRem"]);
}

#[test]
fn signed_remainder_calls_no_helper() {
    let source = "#version 450
        layout(local_size_x = 1) in; layout(std430, binding = 1) buffer B { ivec4 r; }; uniform ivec4 w_a, p_b;
        void main() { r = abs(w_a) % p_b + w_a / p_b; }";
    let translation = Case::default().shader(Stage::Compute, source).check();
    assert_lacks(&translation.disassembly(), &["OpFunctionCall", "OpSelect"]);
}

#[test]
fn conversions_and_bit_fields_are_not_clamped() {
    let translation = compute(
        "uniform float a; uniform int w_b;",
        "put(int(a * 1000.0)); put(uint(abs(a))); put(bitfieldExtract(w_b, two, three));
         put(bitfieldInsert(w_b, 5, one, three));",
    )
    .check();
    assert_lacks(&translation.disassembly(), &["Clamp", "UMin"]);
}

#[test]
fn precise_forbids_contraction() {
    let translation = compute("uniform float a, b, c;", "precise float r = a * 0.1 * b + c; put(r);").check();
    assert!(translation.disassembly().contains("NoContraction"));
    assert!(translation.essl.contains("precise"), "{}", translation.essl);
}

#[test]
fn a_run_time_index_does_not_copy_the_array() {
    let translation = compute(
        "uniform vec4 table[64]; layout(std140) uniform Block { vec4 stored[64]; };",
        "put(table[three]); put(stored[two]);",
    )
    .check();
    assert_eq!(translation.essl.matches("[64]").count(), 2, "{}", translation.essl);
}

#[test]
fn constants_that_naga_refuses() {
    compute(
        "uniform int k; uniform float x;",
        "int r = k;
         if (no) r = k / 0 + k % 0 + (k << 32) + (k >> 40) + 1 / 0;
         put(r);
         put(floatBitsToUint(vec2(1.0 / 0.0, -1.0 / 0.0))); put(x < 1e39); put(min(x, uintBitsToFloat(0x7F800000u)));
         put(isnan(yes ? uintBitsToFloat(0x7FC00000u) : x)); put(isinf(x / 0.0));",
    )
    .check();
}

#[test]
fn a_constant_too_long_for_one_instruction() {
    let elements = vec!["1.0"; 70_000].join(",");
    assert_translated_or_refused(&compute(&format!("const float TABLE[] = float[]({elements});"), "put(TABLE[two]);"));
}

#[test]
fn counted_loops_stay_for_loops() {
    let translation = compute("", "int sum = 0; for (int i = 0; i < three; i++) { sum += i * i; }\nput(sum);").check();
    assert!(translation.essl.contains("for ("), "{}", translation.essl);
    assert_lacks(&translation.essl, &["for (;;)", "while (true)"]);
}

#[test]
fn everything_in_essl_is_highp() {
    let translation = fragment(
        "uniform sampler2D map; uniform int w_big;",
        "put(texture(map, at.xy) * 70000.0 + 0.125); put(w_big / 3);",
    )
    .check();
    assert_lacks(&translation.essl, &["mediump", "lowp"]);
    assert!(translation.essl.contains("highp sampler2D"), "{}", translation.essl);
}

#[test]
fn the_instance_id_leaves_out_the_base_instance() {
    let vertex = "#version 450
        in vec4 position; out vec4 tint; void main() { gl_Position = position; tint = vec4(gl_InstanceID + 1); }";
    assert_lacks(&Case::draw(vertex, SHOW_TINT).check().essl, &["BaseInstance"]);
}

#[test]
fn row_major_loads_need_no_workaround() {
    let translation =
        compute("layout(std140, row_major) uniform Block { mat4 m; };", "put(m); put(m * vec4(1, 0, 0, 0));").check();
    assert_lacks(&translation.essl, &["spvWorkaround"]);
}

#[test]
fn draw_parameters_become_uniforms() {
    let vertex = "#version 450
        #extension GL_ARB_shader_draw_parameters : require
        in vec4 position; out vec4 tint;
        void main() { gl_Position = position; tint = vec4(gl_BaseVertexARB, gl_BaseInstanceARB, gl_DrawIDARB, 1); }";
    Case::draw(vertex, SHOW_TINT).check();
}

#[test]
fn gaps_between_members_are_padded() {
    compute(
        "layout(std140) uniform A { float first; layout(offset = 36) float second; layout(align = 64) vec2 third; };
         layout(std430, binding = 1) buffer B { layout(offset = 8) int a; layout(offset = 112) vec3 b; float c[]; };",
        "put(vec4(first, second, third)); put(a); put(b); put(c[one]); b.y = 1.0;",
    )
    .check();
}

#[test]
fn uniform_initializers_are_reflected_and_not_printed() {
    let translation = compute("uniform vec2 scale = vec2(1.5, 2.5);", "put(scale);").check();
    assert!(translation.essl.contains("vec2 scale;"), "{}", translation.essl);
}

#[test]
fn locals_may_share_a_name() {
    let blocks: String = (0..200)
        .map(|index| format!("{{ int x = sum + {index}; {{ int sum = x * 3; x = sum; }} sum ^= x; }}\n"))
        .collect();
    compute("", &format!("int sum = one;\n{blocks}put(sum);")).check();
}

fn else_if_chain(length: usize) -> Case {
    let chain: String = (0..length).map(|index| format!("if (id == {index}) r = {index} * two; else ")).collect();
    compute("", &format!("int id = 100 * three - 7, r;\n{chain} r = -1;\nput(r);"))
}

#[test]
fn long_else_if_chains() {
    else_if_chain(60).check();
    assert_translated_or_refused(&else_if_chain(3000));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nested = |open: &str, close: &str, depth: usize| format!("{}r++;{}", open.repeat(depth), close.repeat(depth));
    compute("", &format!("int r = one;\n{}\nput(r);", nested("if (r < 99) { r += two; ", "}", 30))).check();
    for body in [nested("if (r < 99) {", "}", 20_000), format!("r = {}r{};", "(-".repeat(20_000), ")".repeat(20_000))] {
        assert_translated_or_refused(&compute("", &format!("int r = one;\n{body}\nput(r);")));
    }
}

#[test]
fn a_call_graph_with_many_paths_does_not_hang() {
    let doubling = |depth: usize| {
        let mut functions = "int f0(int x) { return x + one; }\n".to_owned();
        for level in 1..=depth {
            writeln!(functions, "int f{level}(int x) {{ return f{0}(f{0}(x)); }}", level - 1).unwrap();
        }
        compute(&functions, &format!("put(f{depth}(two));"))
    };
    doubling(6).check();
    assert_translated_or_refused(&doubling(48));
}

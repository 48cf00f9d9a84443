//! What desktop drivers take beyond the specification. Mesa refuses these, so each states its own value.

use glslate::Dialect;

use crate::harness::Case;

const COLOUR: [f32; 4] = [0.25, 0.5, 0.75, 1.0];

fn plain_vertex(version: &str) -> String {
    let modern = version >= "#version 130";
    format!(
        "{version}\n{} vec4 position; void main() {{ gl_Position = position; }}",
        if modern { "in" } else { "attribute" }
    )
}

fn with_fragment(version: &str, fragment: &str) -> Case {
    Case::draw(&plain_vertex(version), &format!("{version}\n{fragment}"))
}

/// The lenient dialect warns and draws [`COLOUR`]; the strict one refuses.
#[track_caller]
fn check_liberty(case: Case) {
    let case = case.expect_colour(COLOUR);
    case.check();
    let (_, warnings) = case.link(Dialect::Lenient).unwrap();
    assert!(warnings.contains("warning"), "a liberty must warn");
    assert!(case.link(Dialect::Strict).is_err(), "the strict dialect must refuse it");
}

#[test]
fn built_in_variable_redeclared() {
    check_liberty(Case::draw(
        "#version 130
         in vec4 position; in int gl_VertexID; flat out int last;
         void main() { last = gl_VertexID; gl_Position = position; }",
        "#version 130\nflat in int last; out vec4 colour; void main() { colour = vec4(1, last, 3, 4) / 4.0; }",
    ));
}

#[test]
fn const_global_from_a_user_function() {
    check_liberty(with_fragment(
        "#version 330",
        "vec3 quarter(vec3 c) { return c * 0.25; }
         const vec3 TINT = quarter(vec3(1, 2, 3)); const vec4 OPAQUE = vec4(TINT, 1);
         out vec4 colour; void main() { colour = OPAQUE; }",
    ));
}

#[test]
fn extension_directive_after_declarations() {
    let fragment = "uniform float level;
        #extension GL_ARB_shader_bit_encoding : enable
        out vec4 colour;
        void main() { colour = vec4(level, intBitsToFloat(floatBitsToInt(level) + (1 << 23)), 0.75, 1.0); }";
    check_liberty(with_fragment("#version 130", fragment).uniform("level", &[0.25f32]));
}

#[test]
fn extension_function_without_its_directive() {
    // A gradient of a quarter of the width selects level 1, which differs from level 0 somewhere.
    check_liberty(with_fragment(
        "#version 120",
        "uniform sampler2D map;
         void main() {
             vec4 by_gradient = texture2DGradARB(map, vec2(0.3), vec2(0.25, 0.0), vec2(0.0));
             bool same = by_gradient == texture2DLod(map, vec2(0.3), 1.0);
             bool other = by_gradient != texture2DLod(map, vec2(0.3), 0.0);
             gl_FragColor = vec4(0.25, same ? 0.5 : 0.0, other ? 0.75 : 0.0, 1.0);
         }",
    ));
}

#[test]
fn implicit_conversions_without_a_version() {
    let fragment =
        "uniform float fade; void main() { float one = 1; gl_FragColor = vec4(fade, fade * 2, fade * 3, one); }";
    check_liberty(with_fragment("", fragment).uniform("fade", &[0.25f32]));
}

#[test]
fn an_input_that_no_earlier_stage_declares_reads_zero() {
    check_liberty(with_fragment(
        "#version 330",
        "in vec2 light; flat in int id; out vec4 colour;
         void main() { colour = vec4(vec2(0.25, 0.5) + light, 0.75, 1 + id); }",
    ));
}

#[test]
fn the_fragment_shader_decides_the_interpolation() {
    check_liberty(Case::draw(
        "#version 330
         in vec4 position; out float across;
         void main() { across = float(gl_VertexID) * 0.25; gl_Position = position; }",
        "#version 330\nflat in float across; out vec4 colour; void main() { colour = vec4(0.25, across, 0.75, 1); }",
    ));
}

#[test]
fn legacy_built_ins_in_a_core_shader() {
    check_liberty(with_fragment(
        "#version 450",
        "uniform sampler2D map;
         void main() {
             bool same = texture2D(map, vec2(0.3)) == texelFetch(map, ivec2(2, 1), 0);
             gl_FragColor = same ? vec4(0.25, 0.5, 0.75, 1.0) : vec4(0);
         }",
    ));
}

#[test]
fn an_overload_leaves_the_built_in_callable() {
    let fragment = "uniform vec3 albedo; out vec4 colour;
        vec3 min(vec3 v, vec3 a, vec3 b) { return min(v, min(a, b)); }
        float max(vec3 v) { return max(v.x, max(v.y, v.z)); }
        void main() { colour = vec4(min(albedo, vec3(0.5, 0.5, 1), vec3(1, 1, 0.75)), max(albedo)); }";
    let case = with_fragment("#version 330", fragment).uniform("albedo", &[0.25f32, 1.0, 0.875]);
    case.expect_colour(COLOUR).check();
}

#[test]
fn tokens_after_endif() {
    check_liberty(with_fragment(
        "#version 120",
        "#define BLOOM
         void main() {
         #ifdef BLOOM
             gl_FragColor = vec4(0.25, 0.5, 0.75, 1.0);
         #else
             gl_FragColor = vec4(0.0);
         #endif BLOOM
         }",
    ));
}

#[test]
fn variables_read_before_they_are_written_are_zero() {
    let fragment = "uniform int two; out vec4 colour; float glow; struct S { vec2 v; float list[2]; };
        void gather(out float sum) { for (int i = 0; i < two; i++) sum += 0.375; }
        float fresh() { S s; s.list[two - 1] += 0.25; return s.list[1] + s.v.y; }
        void main() {
            float light, fog = 9.0, alpha = 0.0;
            for (int i = 0; i < two; i++) { light += 0.125; glow += 0.25; alpha += fresh() + 0.25; }
            gather(fog);
            colour = vec4(light, glow, fog, alpha);
        }";
    with_fragment("#version 330", fragment).expect_colour(COLOUR).check();
}

#[test]
fn one_bool_selects_between_vectors() {
    for version in ["#version 130", "#version 330", "#version 300 es"] {
        check_liberty(with_fragment(
            version,
            "precision highp float; out vec4 colour;
             const vec2 FOLDED = mix(vec2(9), vec2(0.25, 0.5), true);
             void main() {
                 bool yes = gl_FragCoord.x > 0.0;
                 ivec3 whole = mix(ivec3(1, 3, 1), ivec3(7), !yes);
                 bvec2 flags = mix(bvec2(false), bvec2(false, true), yes);
                 colour = mix(vec4(0), vec4(FOLDED, float(whole.y) / 4.0, flags.y), yes);
             }",
        ));
    }
}

#[test]
fn structs_defined_twice() {
    check_liberty(with_fragment(
        "#version 330",
        "struct Inner { float f[2]; }; struct Outer { Inner inner; vec2 v; };
         Outer make() { return Outer(Inner(float[](0.25, 0.5)), vec2(0.75, 1)); }
         struct Inner { float f[1 + 1]; }; struct Outer { Inner inner; vec2 v; } kept;
         out vec4 colour;
         void main() {
             struct Local { Outer outer; }; Local first = Local(make());
             struct Local { Outer outer; }; Local second = first;
             kept = second.outer; colour = vec4(kept.inner.f[0], kept.inner.f[1], kept.v);
         }",
    ));
}

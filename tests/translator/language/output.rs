//! The shape of the emitted code.

use std::collections::HashSet;

use glslate::{
    CaptureMode, CompileOptions, Device, LinkOptions, Program, Shader, Stage, TranslateError, TranslateOptions,
};

use crate::{VERTEX, assert_has, essl, link, try_link};

fn fragment(declarations: &str, body: &str) -> String {
    format!("#version 450\nout vec4 c; uniform int n;\n{declarations}\nvoid main() {{ {body} }}")
}

fn written(declarations: &str, body: &str) -> String {
    essl(&link(VERTEX, &fragment(declarations, body)), Stage::Fragment)
}

#[test]
fn dead_code_does_not_change_the_output() {
    let body = "c = vec4(twice(float(n)));";
    let used = "float twice(float x) { return x * 2.0; }";
    let dead = "struct Unused { mat3 m; }; uniform sampler2D idle; const float k[2] = float[](3.0, 4.0);\n\
                float never(int i) { return k[i] + texture(idle, vec2(i)).x; }";
    let programs =
        [used.to_owned(), format!("{dead}\n{used}")].map(|declarations| link(VERTEX, &fragment(&declarations, body)));
    let [plain, edited] = programs.map(|program| program.to_spirv(&TranslateOptions::default()).expect("it lowers"));
    assert_eq!(plain, edited);
}

#[test]
fn a_counted_loop_stays_a_for_loop() {
    assert_has(&written("", "vec4 sum = vec4(0); for (int i = 0; i < n; i++) sum += vec4(i); c = sum;"), "for (int ");
}

/// Mesa crashes on the index.
#[test]
fn an_index_into_a_repeated_scalar_is_the_scalar() {
    let written = written("buffer B { float x; };", "c.x = vec4(x)[n];");
    assert!(!written.contains('['), "{written}");
}

#[test]
fn a_constant_table_stays_const() {
    assert_has(&written("const float k[3] = float[](1.0, 2.0, 4.0);", "c = vec4(k[n]);"), "const float ");
}

#[test]
fn a_variable_gets_a_zero_only_if_it_may_be_read_first() {
    let set = "void set(out float y) { if (n < 0) { y = 1.0; return; } y = 2.0; } void skip(out float y) { if (n < 0) return; y = 2.0; }";
    let cases = [
        ("x = float(n);", false),
        ("if (n > 0) x = 2.0; else if (n < 0) x = 3.0; else x = 4.0;", false),
        ("if (n > 0) x = 2.0; else discard;", false),
        ("set(x);", false),
        ("skip(x);", true),
        ("if (n > 0) x = 2.0;", true),
        ("x += 1.0;", true),
        ("x = 1.0; switch (n) { case 1: float y; case 2: x = y; }", true),
        ("n > 0 && (x = 2.0) > 1.0;", true),
        ("x = n > 0 ? (x = 2.0) : x;", true),
        ("for (int i = 1; i < n; i++) x = 2.0;", true),
        ("do { if (n > 0) break; x = 2.0; } while (false);", true),
        ("switch (n) { case 1: x = 2.0; case 2: break; }", true),
    ];
    for (statements, needs_zero) in cases {
        let code = written(set, &format!("float x; {statements} c = vec4(x);"));
        assert_eq!(code.contains("= 0.0;"), needs_zero, "{statements}\n{code}");
    }
}

#[test]
fn names_that_essl_reserves_are_reflected_under_their_new_spelling() {
    let source = "#version 120\nuniform float texture, _1, a__b, glslate_x, spvFoo, plain, precise, samplerShadow;\n\
                  void main() { gl_FragColor = vec4(texture + _1 + a__b + glslate_x + spvFoo + plain + precise + samplerShadow); }";
    let program = link(VERTEX, source);
    let code = essl(&program, Stage::Fragment);
    for uniform in &program.reflection().uniforms {
        assert_eq!(uniform.essl_name.is_none(), uniform.name == "plain");
        assert_has(&code, &format!("uniform float {};", uniform.essl_name.as_ref().unwrap_or(&uniform.name)));
    }
}

#[test]
fn what_a_target_lacks_is_a_typed_error() {
    let program =
        link(VERTEX, &fragment("layout(r32f) uniform image2D s;", "c = vec4(imageAtomicExchange(s, ivec2(0), 1.0));"));
    assert!(program.to_spirv(&TranslateOptions::default()).is_ok());
    assert!(matches!(
        program.to_essl(&TranslateOptions::default()),
        Err(TranslateError::Unsupported { stage: Stage::Fragment, .. })
    ));
}

#[test]
fn a_lookup_stays_before_a_call_that_may_discard() {
    let declarations = "uniform sampler2D map; uniform vec2 uv; void cut() { if (n > 0) discard; }";
    let written = written(declarations, "vec4 t = texture(map, uv); cut(); c = t;");
    assert!(written.find("texture(") < written.rfind("_cut()"), "{written}");
}

#[test]
fn stages_on_threads_of_their_own_give_the_same_output() {
    let work = "x = sin(x) * float(n) + 1.0;".repeat(300);
    let vertex = format!("#version 450\nuniform int n; void main() {{ float x = 1.0; {work} gl_Position = vec4(x); }}");
    let program = link(&vertex, &fragment("", &format!("float x = 2.0; {work} c = vec4(x);")));
    let [one, several] = [false, true].map(|parallel| TranslateOptions::default().parallel_stages(parallel));
    assert_eq!(program.to_essl(&one).expect("it is written"), program.to_essl(&several).expect("it is written"));
    assert_eq!(program.to_spirv(&one).expect("it lowers"), program.to_spirv(&several).expect("it lowers"));
}

#[test]
fn what_es_3_2_took_in_needs_its_extension_before() {
    let cases = [
        ("uniform samplerCubeArray s;", "c = texture(s, vec4(n));", "GL_EXT_texture_cube_map_array"),
        ("in vec4 v;", "c = interpolateAtCentroid(v);", "GL_OES_shader_multisample_interpolation"),
        ("", "c = vec4(gl_PrimitiveID);", "GL_EXT_geometry_shader"),
    ];
    for (declarations, body, extension) in cases {
        let vertex = "#version 450\nout vec4 v; void main() { v = vec4(1.0); }";
        let program = link(vertex, &fragment(declarations, body));
        let with = |has: bool| program.to_essl(&TranslateOptions::default().device(Device::gles(3, 1, |_| has)));
        assert_has(&with(true).expect("the device has it").stages[1].1, &format!("#extension {extension} : require"));
        assert_has(&with(false).expect_err("the device lacks it").to_string(), extension);
    }
}

#[test]
fn a_control_shader_writes_its_outputs_at_the_invocations_own_name() {
    let control = "#version 450
        layout(vertices = 3) out; uniform float u[2]; uniform int n; out float a[], b[], c[]; float g;
        float next(out float x) { x = g; return g++; }
        void main() {
            a[gl_InvocationID] = n > 0 ? u[n] : 0.0;
            b[gl_InvocationID] += next(c[gl_InvocationID]);
            gl_out[gl_InvocationID].gl_Position.yx = vec2(n > 0 && next(g) > 0.0);
        }";
    let program =
        try_link(&[(Stage::TessControl, control)], &LinkOptions::default().separable(true)).expect("it links");
    let code = essl(&program, Stage::TessControl);
    for store in [
        "a[gl_InvocationID] = ",
        "b[gl_InvocationID] ",
        "c[gl_InvocationID] = ",
        "gl_out[gl_InvocationID].gl_Position.y = ",
    ] {
        assert_has(&code, store);
    }
    assert!(!code.contains("[_"), "{code}");
}

#[test]
fn names_that_are_too_long_or_too_alike_stay_apart() {
    let long = "a".repeat(2000);
    let names = [&format!("{long}x"), &format!("{long}y"), "half", "gl_1half", "nonprivate", "devicecoherent"];
    let source =
        format!("uniform float {}; void main() {{ gl_FragColor = vec4({}); }}", names.join(", "), names.join(" * "));
    let shader = Shader::compile(Stage::Fragment, source, &CompileOptions::default()).expect("it compiles");
    let program = Program::link(&[shader], &LinkOptions::default()).expect("it links");
    let code = essl(&program, Stage::Fragment);
    let spelled: HashSet<_> = program.reflection().uniforms.iter().flat_map(|uniform| &uniform.essl_name).collect();
    assert_eq!(spelled.len(), names.len());
    assert!(
        spelled.iter().all(|name| name.len() <= 1024 && code.contains(&format!("uniform float {name};"))),
        "{code}"
    );
}

#[test]
fn a_captured_member_keeps_a_name_on_a_device_without_blocks() {
    let vertex =
        "#version 450\nstruct S { int n; }; out B { S s; vec2 v; } o; void main() { o.s.n = 1; o.v = vec2(2); }";
    let options = LinkOptions::default().capture(["B.v"], CaptureMode::Interleaved);
    let program = try_link(&[(Stage::Vertex, vertex)], &options).expect("it links");
    let essl =
        program.to_essl(&TranslateOptions::default().device(Device::gles(3, 0, |_| false))).expect("it is written");
    assert_eq!(essl.captures, ["B_v"]);
    assert_has(&essl.stages[0].1, "out vec2 B_v;");
    assert_has(&essl.stages[0].1, "flat out int B_s_n;");
}

#[test]
fn an_array_without_a_size_comes_through_a_comma() {
    let body =
        "float a[]; a[0] = 1.0; c = vec4((c.x++, b)[n].t.length(), (n, (n, b[1])).t[n], (n, a)[6], (n, a).length());";
    let code = written("buffer B { float t[]; } b[2];", body);
    assert_has(&code, ".t.length()");
    assert_has(&code, "[7]");
}

#[test]
fn no_redeclaration_makes_a_built_in_a_patch_variable() {
    let source = "#version 130\nflat patch in vec4 gl_Color; void main() { gl_FragColor = gl_Color; }";
    let shader = Shader::compile(Stage::Fragment, source, &CompileOptions::default()).expect("it compiles");
    assert_has(&shader.log().to_string(), "`gl_Color` cannot be `patch`");
    let program = Program::link(&[shader], &LinkOptions::default()).expect("it links");
    assert_has(&essl(&program, Stage::Fragment), "\nflat in vec4 ");
}

#[test]
fn an_index_that_only_looks_constant_may_be_out_of_range() {
    let code = written("uniform vec4 a[2];", "c = a[n, 7] + a[true ? -1 : n] + c[n, 9];");
    assert!(["[7]", "[-1]", "[9]"].iter().all(|index| !code.contains(index)), "{code}");
}

#[test]
fn a_viewport_index_that_no_stage_writes_is_zero() {
    assert_has(&written("", "c = vec4(gl_ViewportIndex);"), "c = vec4(0.0);");
}

#[test]
fn essl_gets_no_barrier_before_3_10() {
    let program = link(VERTEX, &fragment("", "memoryBarrier();"));
    for minor in [0, 1] {
        let essl = program.to_essl(&TranslateOptions::default().device(Device::gles(3, minor, |_| false)));
        assert_eq!(essl.expect("it is written").stages[1].1.contains("memoryBarrier"), minor == 1);
    }
}

#[test]
fn patch_inputs_do_not_count_among_a_vertexs() {
    let control = "#version 450\nlayout(vertices = 3) out; out B { vec4 v[31]; } b[]; patch out vec4 p[16];
        void main() { b[gl_InvocationID].v[30] = vec4(1.0); p[15] = vec4(2.0); }";
    let evaluation = "#version 450\nlayout(triangles) in; in B { vec4 v[31]; } b[]; patch in vec4 p[16];
        void main() { gl_Position = b[0].v[30] + p[15]; }";
    let sources = [(Stage::Vertex, VERTEX), (Stage::TessControl, control), (Stage::TessEvaluation, evaluation)];
    let program = crate::try_link(&sources, &glslate::LinkOptions::default()).expect("it links");
    let options = TranslateOptions::default().device(Device::named("mali").expect("it is built in"));
    assert_has(&program.to_essl(&options).expect("each kind fits").stages[2].1, "patch in vec4 p[16];");
}

#[test]
fn a_store_to_a_multisampled_image_is_a_shortfall_in_essl() {
    let program = link(VERTEX, &fragment("layout(r32f) uniform image2DMS s;", "imageStore(s, ivec2(0), 0, c);"));
    assert_eq!(
        program.to_essl(&TranslateOptions::default()).unwrap().shortfall,
        Some(glslate::emulation::Shortfall::UnwrittenSamples)
    );
}

#[test]
fn what_a_version_of_essl_lacks_is_refused_by_name() {
    let cases = [
        ("es3.0", "uniform sampler2DMS s;", "c.xy = textureSize(s);", "multisampled textures"),
        ("es3.0", "", "c = vec4(gl_HelperInvocation);", "`gl_HelperInvocation`"),
        ("es3.0", "layout(early_fragment_tests) in;", "c = vec4(n);", "`early_fragment_tests`"),
        (
            "es3.1",
            "uniform sampler2DMSArray s;",
            "c.xyz = textureSize(s);",
            "GL_OES_texture_storage_multisample_2d_array",
        ),
    ];
    for (device, declarations, body, feature) in cases {
        let options = TranslateOptions::default().device(Device::named(device).expect("a profile"));
        let refusal = link(VERTEX, &fragment(declarations, body)).to_essl(&options).expect_err(feature);
        assert_has(&refusal.to_string(), &format!("the device lacks {feature}"));
    }
}

#[test]
fn a_struct_that_leaves_the_program_stays_flat_in_essl_300() {
    let source = "#version 330\nstruct S { int a; }; out S s; void main() { s.a = 1; gl_Position = vec4(0); }";
    let shaders = [Shader::compile(Stage::Vertex, source, &CompileOptions::default()).expect("it compiles")];
    let options = TranslateOptions::default().device(Device::named("es3.0").expect("a profile"));
    let translate = |link_options| Program::link(&shaders, &link_options).expect("it links").to_essl(&options);
    assert_has(&translate(LinkOptions::default()).expect("it is written").stages[0].1, "flat out int ");
    let captured = translate(LinkOptions::default().capture(["s.a"], CaptureMode::Interleaved));
    assert_has(&captured.expect_err("its name would be lost").to_string(), "can capture a struct only");
}

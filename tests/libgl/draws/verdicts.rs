//! `glslate check --device all` says of each program what the libGL does with it on that phone.

use std::fs;
use std::process::Command;

use glow::HasContext;
use glslate::Stage;
use test_support::paths;
use test_support::phone::Phone;
use test_support::process::{is_alone, run_alone};
use test_support::setup::{Backend, Host, Setup};

use crate::harness::{Gl, with_gl};

type Stages = Vec<(Stage, u32, String)>;

/// Comes before each line that the child process prints.
const MARK: &str = "verdict:";

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn graphics(vertex: &str, fragment: &str) -> Stages {
    vec![(Stage::Vertex, glow::VERTEX_SHADER, vertex.into()), (Stage::Fragment, glow::FRAGMENT_SHADER, fragment.into())]
}

fn fragment(source: &str) -> Stages {
    graphics("void main() { gl_Position = vec4(1); }", source)
}

fn compute(source: &str) -> Stages {
    vec![(Stage::Compute, glow::COMPUTE_SHADER, source.into())]
}

fn with(mut stages: Stages, stage: Stage, kind: u32, source: &str) -> Stages {
    stages.push((stage, kind, source.into()));
    stages
}

/// Each lies at a limit of some phone, or needs what some phone lacks.
fn programs() -> Vec<(&'static str, Stages)> {
    let plain = || fragment("out vec4 c; void main() { c = vec4(1); }");
    let samplers =
        "uniform sampler2D maps[17]; uniform int i; out vec4 c; void main() { c = texture(maps[i], vec2(0)); }";
    let colors = format!("out vec4 c[5]; void main() {{ {} }}", repeated(5, |index| format!("c[{index}] = vec4(1);")));
    let blocks = format!(
        "layout(local_size_x = 1) in; {} void main() {{ {} }}",
        repeated(36, |index| format!("buffer B{index} {{ int x{index}; }};")),
        repeated(36, |index| format!("x{index} = 1;")),
    );
    let images = "layout(r32f) uniform image2D maps[6]; out vec4 c; void main() { c = imageLoad(maps[5], ivec2(0)); }";
    let shared = |vectors: u32| {
        compute(&format!(
            "layout(local_size_x = 1024) in; shared vec4 all[{vectors}]; buffer B {{ vec4 sum; }};
            void main() {{ all[gl_LocalInvocationIndex] = sum; barrier(); sum = all[gl_WorkGroupID.x]; }}"
        ))
    };
    let voxels = "layout(r16ui, binding = 7) uniform uimage3D voxels; layout(binding = 7) buffer B { uint count; };
        void main() { imageStore(voxels, ivec3(gl_VertexID), uvec4(1)); gl_Position = vec4(atomicAdd(count, 1u)); }";
    let varyings = [
        "out float v[100]; void main() { for (int i = 0; i < 100; i++) v[i] = i + gl_VertexID; }",
        "in float v[100]; uniform int i; out vec4 c; void main() { c = vec4(v[i]); }",
    ];
    let counters = "#extension GL_ARB_shader_atomic_counter_ops : enable
        layout(binding = 0) uniform atomic_uint count; void main() { atomicCounterAddARB(count, 2u); }";
    let evaluation = "layout(isolines) in; buffer B { uint count; }; void main() { count++; }";
    let control = "layout(vertices = 1) out; void main() { gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 1.0; }";
    let tessellated = || {
        let controlled = with(plain(), Stage::TessControl, glow::TESS_CONTROL_SHADER, control);
        with(controlled, Stage::TessEvaluation, glow::TESS_EVALUATION_SHADER, evaluation)
    };
    let geometry = "layout(lines) in; layout(points, max_vertices = 1) out; buffer B { uint count; };
        void main() { gl_Position = vec4(count++); EmitVertex(); }";
    vec![
        ("plain", plain()),
        ("samplers", fragment(samplers)),
        ("colors", fragment(&colors)),
        ("blocks", compute(&blocks)),
        ("images", fragment(images)),
        ("shared", shared(3000)),
        ("too_much_shared", shared(5000)),
        ("voxels", graphics(voxels, "void main() {}")),
        ("varyings", graphics(varyings[0], varyings[1])),
        ("counters", fragment(counters)),
        ("tessellated", tessellated()),
        ("geometry", with(tessellated(), Stage::Geometry, glow::GEOMETRY_SHADER, geometry)),
    ]
}

fn with_version(source: &str) -> String {
    format!("#version 430\n{source}\n")
}

/// # Safety
/// The context is current.
unsafe fn print_verdicts(gl: &Gl) {
    for (name, stages) in programs() {
        // SAFETY: the caller's promise.
        unsafe {
            let program = gl.create_program().unwrap();
            for (_, kind, source) in stages {
                let shader = gl.create_shader(kind).unwrap();
                gl.shader_source(shader, &with_version(&source));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            println!("\n{MARK}{name} {}", if gl.get_program_link_status(program) { "links" } else { "fails" });
        }
    }
}

#[test]
fn check_and_the_libgl_refuse_the_same_programs() {
    if is_alone() {
        return with_gl(print_verdicts);
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, stages) in programs() {
        for (stage, _, source) in stages {
            fs::write(folder.path().join(name).with_extension(stage.extension()), with_version(&source)).unwrap();
        }
    }
    for choice in ["auto", "gles"] {
        let mut check = Command::new(paths::glslate());
        check.arg("check").arg(folder.path()).args(["--device", "all", "--json"]).env("GLSLATE_BACKEND", choice);
        let report: serde_json::Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap();
        for (phone, verdict) in
            Phone::ALL.into_iter().zip(report["packs"][0]["profiles"][0]["devices"].as_array().unwrap())
        {
            assert_eq!(verdict["device"], phone.name());
            let backend: Backend = verdict["backend"].as_str().unwrap().to_lowercase().parse().unwrap();
            let settings = [("GLSLATE_GL_VERSION", "4.6"), ("GALLIVM_PERF", "nopt")];
            let printed =
                run_alone(|child| Setup { backend, host: Host::Phone(phone) }.apply(child).envs(settings)).out;
            let failures = verdict["failures"].as_array().unwrap();
            let said = |name| if failures.iter().any(|failure| failure["name"] == name) { "fails" } else { "links" };
            let checked = Vec::from_iter(programs().into_iter().map(|(name, _)| format!("{name} {}", said(name))));
            let linked = Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix(MARK)));
            assert_eq!(checked, linked, "{} on {}: {verdict:#}", phone.name(), backend.name());
        }
    }
}

//! Shaders that report values: `put(x)` records `x` with its type and line, for an exact comparison.
//! `near(x)` allows the last bits to differ, and `rough(x)` is for inverse trigonometry, which GLSL does not bound.

use std::collections::BTreeMap;
use std::fmt::Write;

use glslate::Stage;

use super::{Case, MATRICES, SIZES, inputs, vector};

/// The storage block that receives the records.
pub const RECORDS_BLOCK: &str = "Records";
pub const RECORD_WORDS: usize = 8;
/// The macros, each with the relative error that it allows.
pub const RECORDERS: [(&str, f32); 3] = [("put", 0.0), ("near", 1e-5), ("rough", 1e-3)];
pub const SCALARS: [&str; 4] = ["float", "int", "uint", "bool"];
/// llvmpipe takes quadratic time in a shader's stores.
const BATCH: usize = 100;

/// A header is `line << 12 | recorder << 8 | scalar << 4 | components`. A matrix is recorded by columns.
fn prelude() -> String {
    let mut text = format!(
        "struct Record {{ uint header; uvec4 bits; }};
layout(std430, binding = 0) buffer {RECORDS_BLOCK} {{ Record records[]; }};
int recorded = 0;
uniform int zero, one, two, three; uniform bool yes, no;\n"
    );
    for (index, (name, _)) in RECORDERS.iter().enumerate() {
        writeln!(text, "#define {name}(x) record(__LINE__ * 4096 + {}, (x))", index << 8).unwrap();
    }
    for (index, scalar) in SCALARS.into_iter().enumerate() {
        for size in SIZES {
            let bits = if scalar == "float" { "floatBitsToUint".to_owned() } else { vector("uint", size) };
            let (ty, tag, swizzle) = (vector(scalar, size), index * 16 + size as usize, &"xyzw"[..size as usize]);
            write!(
                text,
                "void record(int at, {ty} x) {{ if (RECORDING) {{ records[recorded].header = uint(at + {tag}); \
                 records[recorded].bits.{swizzle} = {bits}(x); }} recorded++; }} "
            )
            .unwrap();
        }
    }
    for matrix in MATRICES {
        let columns = inputs::type_named(matrix).unwrap().columns();
        let calls: String = (0..columns).map(|column| format!("record(at, x[{column}]); ")).collect();
        write!(text, "void record(int at, {matrix} x) {{ {calls}}} ").unwrap();
    }
    text
}

/// A shader whose `main` is `body`. Only the invocation for which `recording` holds leaves records.
///
/// It may use the `int` uniforms `zero` to `three` and the `bool` uniforms `yes` and `no`.
pub fn probe(recording: &str, declarations: &str, body: &str) -> String {
    let (extensions, declarations): (Vec<_>, Vec<_>) =
        declarations.lines().partition(|line| line.trim_start().starts_with("#extension"));
    let (extensions, declarations) = (extensions.join("\n"), declarations.join("\n"));
    let prelude = prelude();
    format!(
        "#version 450 compatibility\n{extensions}\n#define RECORDING ({recording})\n{prelude}\n\
         {declarations}\nvoid main() {{\n{body}\n}}\n"
    )
}

/// One invocation of a compute shader.
pub fn compute(declarations: &str, body: &str) -> Case {
    let declarations = format!("layout(local_size_x = 1) in;\n{declarations}");
    Case::default().shader(Stage::Compute, &probe("true", &declarations, body))
}

/// One pixel of a fragment shader, whose input `vec4 at` lies between 0 and 1 and varies over the framebuffer.
pub fn fragment(declarations: &str, body: &str) -> Case {
    let vertex = "#version 450
        in vec4 position;
        out vec4 at;
        void main() {
            gl_Position = position;
            at = position.xyyx * vec4(0.4375, 0.375, 0.1875, -0.125) + vec4(0.515625, 0.453125, 0.296875, 0.640625);
        }";
    let declarations = format!("in vec4 at;\nout vec4 colour;\n{declarations}");
    let body = format!("colour = at;\n{body}");
    Case::draw(vertex, &probe("ivec2(gl_FragCoord.xy) == ivec2(1, 2)", &declarations, &body))
}

/// Checks expressions twice: on uniforms, and as constant expressions on the same values.
/// Both must give what desktop GL computes at run time, since Mesa folds some matrix constructors wrongly.
///
/// An operand names its type after one letter, as in `a_vec3 * p_float`; see [`inputs`] for the letters.
/// An expression that starts with `near(` or `rough(` is compared so, and any other exactly.
#[track_caller]
pub fn check_expressions<S: AsRef<str>>(expressions: impl IntoIterator<Item = S>) {
    let expressions: Vec<S> = expressions.into_iter().collect();
    assert!(!expressions.is_empty());
    for batch in expressions.chunks(expressions.len().div_ceil(expressions.len().div_ceil(BATCH))) {
        let (mut uniforms, mut constants) = (String::new(), String::new());
        let words = batch.iter().flat_map(|text| text.as_ref().split(|c: char| !c.is_alphanumeric() && c != '_'));
        let operands = words.filter_map(|name| Some((name, inputs::type_named(name.split_once('_')?.1)?)));
        for (name, ty) in operands.collect::<BTreeMap<_, _>>() {
            writeln!(uniforms, "uniform {ty} {name};").unwrap();
            writeln!(constants, "const {ty} {name} = {};", inputs::constant(name, ty)).unwrap();
        }

        let (mut body, mut proofs) = (String::new(), String::new());
        for (index, text) in batch.iter().enumerate() {
            let (recorder, value) = match text.as_ref().split_at_checked(text.as_ref().find('(').unwrap_or(0)) {
                Some((recorder @ ("near" | "rough"), value)) => (recorder, value),
                _ => ("put", text.as_ref()),
            };
            writeln!(body, "{recorder}({value});").unwrap();
            // An array's size must be known, so the compiler cannot leave this expression for run time.
            write!(proofs, "float folded{index}[({value}) == ({value}) ? 1 : 2]; ").unwrap();
        }
        let at_run_time = compute(&uniforms, &body).check();
        compute(&constants, &(body + &proofs)).same_as(&at_run_time).check();
    }
}

//! Large shaders translate, and absurd ones are refused with a message, all on a thread with a small stack.

use glslate::{Stage, TranslateOptions};

use crate::{VERTEX, assert_has, essl, link, refusal};

pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).expect("a thread starts").join().expect("it passes");
}

fn translates(declarations: String, body: String) {
    on_small_stack(move || {
        let source = format!(
            "#version 330\nuniform float u; out vec4 c;\n{declarations}\nvoid main() {{ float x = 0.0; {body} c = vec4(x); }}"
        );
        let program = link(VERTEX, &source);
        program.to_spirv(&TranslateOptions::default()).expect("it lowers");
        assert_has(&essl(&program, Stage::Fragment), "uniform float u;");
    });
}

#[test]
fn a_long_expression_translates() {
    translates(String::new(), format!("x = u{};", " + u".repeat(10_000)));
}

#[test]
fn a_long_else_if_chain_translates() {
    translates(
        String::new(),
        (0..500).map(|arm| format!("if (u < {arm}.0) x = {arm}.0; else ")).chain(["x = u;".to_owned()]).collect(),
    );
}

#[test]
fn a_deep_chain_of_calls_translates() {
    let functions = (1..2000).map(|index| format!("float f{index}() {{ return f{}() + 1.0; }}\n", index - 1));
    translates(
        ["float f0() { return u; }\n".to_owned()].into_iter().chain(functions).collect(),
        "x = f1999();".to_owned(),
    );
}

#[test]
fn nesting_just_within_the_limits_translates() {
    let nested = |open: &str, close: &str| format!("x = {}u{};", open.repeat(250), close.repeat(250));
    for body in [nested("(u * ", ")"), nested("sin(", ")"), nested("F(", ")"), nested("u > 0.0 ? sin(u) : ", "")] {
        translates("#define F(a) a".to_owned(), body);
    }
    translates(String::new(), format!("{} x = u;", "if (u > x) while (x < u) ".repeat(125)));
    let structs: String = (0..31).map(|level| format!("struct S{} {{ S{level} m; }};", level + 1)).collect();
    translates(
        format!("struct S0 {{ float m; }}; {structs} uniform S31 a; uniform B {{ S30 b; }};"),
        format!("S31 copy = a; x = copy.m == b ? copy{} : u;", ".m".repeat(32)),
    );
}

#[test]
fn absurd_sources_are_refused() {
    let doubling: String = (1..40).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    let cases = [
        (format!("#define M0 ;\n{doubling}M39"), "macros and directives expand to more than"),
        (format!("#define F(x) x\n{}1{}", "F(".repeat(300), ")".repeat(300)), "nest more than"),
        (format!("#if {}1\n#endif", "!".repeat(300)), "nests too deeply"),
        (format!("float x = {}1.0;", "(".repeat(100_000)), "nests more than"),
        (format!("void main() {}", "{".repeat(100_000)), "nests more than"),
        ("uniform mat4 a[2000000000];".to_owned(), "components"),
        (format!("#version 430\nfloat a{};", "[1]".repeat(100)), "nests more than"),
    ];
    for (source, message) in cases {
        on_small_stack(move || assert_has(&refusal(source), message));
    }
}

//! Absurd shaders are refused with a message, on a thread with a small stack.

use crate::{assert_has, refusal};

pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).expect("a thread starts").join().expect("it passes");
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

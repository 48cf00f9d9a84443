//! Subroutines: what is refused, and their indices and locations.

use glslate::{LinkOptions, Stage};

use crate::{FRAGMENT, assert_has, link, refusal, try_link};

const TYPE: &str = "#version 430\nsubroutine void T(int n);";

#[test]
fn a_subroutine_keeps_to_its_type_and_a_uniform_is_only_called() {
    let cases = [
        ("subroutine(T) void f(float n) {}", "does not have the signature of `T`"),
        ("subroutine(U) void f(int n) {}", "`U` is not a subroutine type"),
        ("subroutine(T) void f(int n) {} void f() {}", "cannot be overloaded"),
        (
            "layout(index = 1) subroutine(T) void f(int n) {} layout(index = 1) subroutine(T) void g(int n) {}",
            "has this `index`",
        ),
        ("subroutine uniform T u; uint f() { return u; }", "can only be called"),
        ("subroutine uniform T u[2]; void f() { u(1); }", "cannot be called like this"),
    ];
    for (code, message) in cases {
        assert_has(&refusal(format!("{TYPE} {code}")), message);
    }
}

#[test]
fn a_link_refuses_recursion_shared_locations_and_a_type_without_subroutines() {
    let cases = [
        ("subroutine uniform T u; subroutine(T) void f(int n) { u(n); }", "calls itself"),
        ("subroutine uniform T u;", "never defined"),
        ("layout(location = 1) subroutine uniform T u, v; subroutine(T) void f(int n) {}", "shares a location"),
    ];
    for (code, message) in cases {
        let vertex = format!("{TYPE} {code} void main() {{ u(1); }}");
        assert_has(
            &try_link(&[(Stage::Vertex, &vertex)], &LinkOptions::default()).expect_err(code).to_string(),
            message,
        );
    }
}

#[test]
fn declared_indices_and_locations_come_first() {
    let code = "subroutine(T) void f(int n) {} layout(index = 0) subroutine(T) void g(int n) {}
        subroutine uniform T rows[2][3]; layout(location = 1) subroutine uniform T unused;
        void main() { rows[1][2](1); }";
    let program = link(&format!("{TYPE} {code}"), FRAGMENT);
    let reflection = program.reflection();
    assert!(reflection.subroutines.iter().map(|own| (own.name.as_str(), own.index)).eq([("f", 1), ("g", 0)]));
    assert_eq!(reflection.subroutine_uniform_location(Stage::Vertex, "rows[1][2]"), Some(7));
    assert_eq!(reflection.subroutine_uniform_location(Stage::Vertex, "unused"), None);
}

//! Calls: how arguments go in and out, which overload is chosen, and in what order things happen.

use glslate::Stage;

use crate::harness::compute;

#[test]
fn in_parameters_are_copies() {
    compute(
        "uniform vec2 a; vec2 global;
         float spoil(vec2 v, float list[2]) { v.x = 9.0; list[0] = 8.0; return v.y + list[1]; }
         float after_change(vec2 v) { global.x = 100.0; return v.x; }
         float constant(const float x, const in vec2 y) { return x + y.y; }",
        "vec2 v = a; float list[2] = float[](a.x, a.y);
         put(spoil(v, list)); put(v); put(list[0]);
         global = a; put(after_change(global));
         put(constant(a.x, a));",
    )
    .check();
}

#[test]
fn out_and_inout_reach_every_kind_of_target() {
    compute(
        "uniform vec4 a; uniform mat2 m;
         struct S { vec3 v; float list[2]; };
         shared vec2 common_pair; S global;
         layout(std430, binding = 1) buffer Data { vec2 pairs[3]; layout(row_major) mat2 turned; bool flag; };
         void set(out vec2 v) { v = a.zw; }
         void bump(inout vec2 v) { v = v.yx + 1.0; }
         void bump(inout float x) { x += 0.5; }
         void bump(inout S s) { s.v *= 2.0; bump(s.list[one]); }
         void bump(inout mat2 x) { x[0] += x[1]; }
         void flip(inout bool b) { b = !b; }",
        "vec4 v = a; set(v.wx); bump(v.yz); bump(v[two]); bump(v.x); put(v);
         mat2 n = m; bump(n[one]); bump(n[zero][one]); bump(n); put(n);
         S s[2] = S[](S(a.xyz, float[](1.0, 2.0)), S(a.wzy, float[](3.0, 4.0)));
         bump(s[one]); bump(s[one].v.zx); put(s[1].v); put(s[1].list[1]); put(s[0].v);
         global = s[0]; bump(global); put(global.v);
         set(common_pair); bump(common_pair); put(common_pair);
         bump(pairs[two]); set(pairs[0]); bump(turned); bump(turned[one]); flip(flag); put(flag);",
    )
    .check();
}

#[test]
fn arguments_that_alias_are_copied() {
    compute(
        "int global;
         int both(inout int x, int y) { x += 10; return y; }
         int sees_old(inout int x) { x += 5; return global; }
         void overwritten(out int x) { x = 1; global = 2; }
         void swap(inout int x, inout int y) { int t = x; x = y; y = t; }
         void reverse(int from[3], out int to[3]) { for (int i = 0; i < 3; i++) to[i] = from[2 - i]; }",
        "int x = one; put(both(x, x)); put(x);
         global = three; put(sees_old(global)); put(global);
         overwritten(global); put(global);
         ivec2 v = ivec2(one, two); swap(v.x, v.y); put(v);
         int list[3] = int[](one, two, three); reverse(list, list); put(ivec3(list[0], list[1], list[2]));",
    )
    .check();
}

#[test]
fn an_out_argument_is_located_once_before_the_call() {
    compute(
        "int index; void set_and_move(out int x) { x = 7; index = 2; } void add(inout int x) { x += 100; }",
        "int list[3] = int[](1, 2, 3);
         index = zero; set_and_move(list[index]);
         int i = one; add(list[i++]);
         put(ivec4(list[0], list[1], list[2], i));",
    )
    .check();
}

#[test]
fn arguments_are_evaluated_left_to_right() {
    compute(
        "int count = 0; int next() { return ++count; }
         int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
         struct S { int a; int b; };",
        "put(digits(next(), next(), next()));
         int i = one; put(digits(i++, i++, i++));
         put(ivec3(next(), next(), next()));
         S s = S(next(), next()); put(ivec2(s.a, s.b));
         int list[2] = int[](next(), next()); put(ivec2(list[0], list[1]));
         put(digits(digits(0, 0, next()), 0, next()));
         int a = next(), b = next(); put(ivec2(a, b));",
    )
    .check();
}

#[test]
fn overloads_are_chosen_by_the_best_conversion() {
    compute(
        "int which(int x) { return 1; } int which(uint x) { return 2; } int which(float x) { return 3; }
         int which(vec2 x) { return 4; } int which(ivec3 x) { return 5; } int which(vec3 x) { return 6; }
         int which(float x[2]) { return 7; } int which(float x[3]) { return 8; } int which() { return 9; }
         int pair(float x, int y) { return 1; } int pair(float x, float y) { return 2; }
         int wide(float x) { return 1; } int wide(double x) { return 2; }",
        "put(ivec4(which(one), which(1u), which(1.0), which()));
         put(ivec3(which(ivec2(1)), which(ivec3(1)), which(uvec3(1))));
         put(ivec2(which(float[](1.0, 2.0)), which(float[](1.0, 2.0, 3.0))));
         put(ivec3(pair(1, 1), pair(1, 1u), pair(1.0, 1.0)));
         put(ivec3(wide(1), wide(1.0), wide(1.0lf)));",
    )
    .check();
}

#[test]
fn results_of_every_kind() {
    compute(
        "uniform vec3 a; struct S { mat2 m; int list[2]; };
         float later(float);
         S make() { return S(mat2(a, 1.0), int[](two, three)); }
         vec3[2] both(void) { return vec3[](a, -a); }
         float earlier(float x) { return later(x) + 1.0; }
         float later(float x) { return x * 2.0; }
         int calls = 0; int counted() { return ++calls; } void nothing() {}",
        "put(make().m); put(make().list[one]); put(both()[one].zy); put(both().length());
         put(earlier(a.x)); counted(); nothing(); yes ? counted() : 0; put(calls);",
    )
    .check();
}

#[test]
fn samplers_pass_through_functions() {
    compute(
        "uniform sampler2D first, second, several[2]; struct Layer { float weight; sampler2D map; };
         uniform Layer layer;
         vec4 corner(sampler2D s) { return texelFetch(s, ivec2(1, 2), 0); }
         vec4 mixed(sampler2D a, sampler2D b) { return corner(a) - 2.0 * corner(b); }
         vec4 last(sampler2D list[2]) { return corner(list[1]); }
         vec4 weighted(Layer l) { return l.weight * corner(l.map); }",
        "put(mixed(first, second)); put(mixed(second, several[0])); put(last(several)); put(weighted(layer));",
    )
    .check();
}

#[test]
fn several_shaders_form_one_stage() {
    let library = "#version 450 compatibility
        uniform float scale; float total = 1.0; struct S { float x; };
        float from_main(float x);
        float accumulate(S s) { total += from_main(s.x) * scale; return total; }";
    compute(
        "uniform float scale; float total; struct S { float x; };
         float accumulate(S s); float from_main(float x) { return x + 0.5; }",
        "put(accumulate(S(scale))); put(accumulate(S(2.0))); put(total);",
    )
    .shader(Stage::Compute, library)
    .check();
}

#[test]
fn an_out_array_may_be_given_only_a_constant() {
    compute(
        "void fill(out int list[2]) { list = int[](3, -7); }",
        "int list[2] = int[](one, two); fill(list); put(ivec2(list[0], list[1]));",
    )
    .check();
}

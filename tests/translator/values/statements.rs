//! Every statement, scopes, and the preprocessor's effect on values.

use crate::harness::{compute, fragment};

#[test]
fn if_and_else() {
    compute(
        "int classify(int x) {
             if (x < 1) return 10; else if (x < 2) return 20; else if (x < 3) { return 30; }
             return 40;
         }",
        "put(ivec4(classify(zero), classify(one), classify(two), classify(three)));
         int x = 0;
         if (yes) if (no) x = 1; else x = 2;
         put(x);
         if (no) ; else x += 5;
         if (yes) {} else x = 100;
         if (true) x *= 2; else x = 0;
         if (false) x = 0;
         if ((x += 1) > 0) put(x);",
    )
    .check();
}

#[test]
fn for_loops() {
    compute(
        "",
        "int sum = 0;
         for (int i = 0; i < three; i++) sum += i * i;
         put(sum);
         for (int i = 10, j = zero; i > j; i -= 3, j++) put(ivec2(i, j));
         for (float x = 0.25; x < float(two); x *= 2.0) put(x);
         int k = zero;
         for (; k < 5;) k += two;
         put(k);
         for (;;) { if (++k > 9) break; }
         put(k);
         for (k = 0; k < zero; k++) sum = -1;
         put(sum);
         for (int i = 0; bool more = i < two; i++) put(more);
         for (int i = 0; i++ < three;) put(i);
         for (uint i = 3u; i != uint(zero); --i);
         for (int i = 0; i < 6 && (sum += 1) < 100; i += yes ? 2 : 1) put(sum);",
    )
    .check();
}

#[test]
fn while_and_do_loops() {
    compute(
        "",
        "int n = 27 * one, steps = 0;
         while (n != 1) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; steps++; }
         put(steps);
         while (bool more = n < three) put(n++);
         do n += 10; while (no);
         put(n);
         do { n--; if (n % 2 == 0) continue; steps++; } while (n > two);
         put(ivec2(n, steps));
         do { if (yes) break; n = -1; } while (true);
         do { n++; continue; } while (false);
         while (n-- > zero);
         put(n);",
    )
    .check();
}

#[test]
fn break_and_continue_in_nested_loops() {
    compute(
        "",
        "int trace = 0;
         for (int i = 0; i < three + 2; i++) {
             if (i == one) continue;
             for (int j = 0; j < 9; j++) {
                 if (j == i) break;
                 if (j == two) continue;
                 trace = trace * 3 + i + j;
             }
             if (i == three + 1) break;
             put(trace);
         }
         put(trace);",
    )
    .check();
}

#[test]
fn switches() {
    compute(
        "const int BASE = 2;
         int pick(int x) {
             int r = 0;
             switch (x) {
                 case -1: r += 1;
                 case 0: r += 2; break;
                 default: r += 4;
                 case BASE: r += 8; if (yes) break; r = -1;
                 case BASE + 1: { int inner = 16; r += inner; } return r * 100;
                 case 5: int declared; declared = 7; r = declared;
                 case 6: declared = 9; r += declared;
             }
             return r;
         }",
        "for (int i = -one; i < 7; i++) put(pick(i));
         int x = 1;
         switch (uint(two)) { case 1u: x = 2; break; case 0xFFFFFFFFu: x = 3; }
         switch (x++) { default: x *= 5; }
         switch (3) { case 3: x += 100; case 4: x += 1000; break; default: x = 0; }
         put(x);",
    )
    .check();
}

#[test]
fn switches_and_loops_inside_each_other() {
    compute(
        "",
        "int trace = 0;
         for (int i = zero; i < 5; i++) {
             switch (i) {
                 case 0: continue;
                 case 1: for (int j = 0; j < 4; j++) { if (j == two) break; trace += 10; } break;
                 case 2: switch (trace) { case 20: trace += 1; continue; default: break; } trace = -1;
                 default: if (i == three) break; trace *= 2;
             }
             put(trace += 100);
         }
         int n = zero;
         do { switch (n) { case 0: continue; } trace++; } while (++n < 3);
         put(trace);",
    )
    .check();
}

#[test]
fn returns_from_anywhere() {
    compute(
        "int find(int wanted) {
             for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) if (i * j == wanted) return i * 10 + j;
             return -1;
         }
         int spin() { int i = zero; while (true) { if (++i > three) return i; } }
         int both(bool c) { if (c) return 1; else return 2; }
         int marks = 0;
         void mark(bool stop) { marks += 1; if (stop) return; marks += 10; return; marks = -1; }",
        "put(ivec3(find(two * 3), find(7 * one), spin()));
         put(ivec2(both(yes), both(no)));
         mark(yes); mark(no); put(marks);
         if (yes) return;
         records[0].header = 0u;",
    )
    .check();
}

#[test]
fn discard_in_main_and_in_a_function() {
    fragment(
        "void drop_column(float x) { if (floor(gl_FragCoord.x) == x) discard; }",
        "drop_column(3.0);
         for (int i = 0; i < two; i++) if (int(gl_FragCoord.y) == i && at.x < 0.5) discard;
         put(at);",
    )
    .check();
}

#[test]
fn names_hide_outer_names() {
    compute(
        "int x = 5; struct S { int v; }; int twice(int x) { return 2 * x; }",
        "put(x);
         int x = x + one; put(x);
         { int x = x * 10, y = x + 1; put(ivec2(x, y)); }
         for (int x = 0; x < two; x++) put(x);
         if (yes) { float x = 0.5; put(x); }
         { S S = S(x); put(S.v); }
         { struct S { vec2 v; }; put(S(vec2(x)).v); }
         { int twice = twice(x); put(twice); }
         { float sin = 2.0, length = sin * 3.0; put(length); }
         put(x);",
    )
    .check();
}

#[test]
fn a_declaration_in_a_loop_starts_again_each_time() {
    compute(
        "",
        "for (int i = 0; i < three; i++) {
             int a[2] = int[](1, 2); vec2 v = vec2(1);
             a[one] += i; v.x += 1.0; put(a[1]); put(v);
         }",
    )
    .check();
}

#[test]
fn globals_are_initialised_in_order_before_main() {
    compute(
        "uniform float a; float first = a * 2.0; float second = first + 1.0;
         const vec2 FIXED = vec2(1, 2); vec2 third = FIXED * second;",
        "put(first); put(second); put(third); const float local = a + 1.0; put(local);",
    )
    .check();
}

#[test]
fn names_that_essl_or_the_back_end_reserve() {
    compute(
        "uniform float texture2D_, _10, a_b; uniform vec2 gltf;
         struct type_ { float _m0; float main; };
         float _15(float param) { float param_1 = param * 2.0; return param + param_1; }
         float spvInverse(float x) { return x + 1.0; }",
        "type_ t = type_(_10, a_b); float inverse = t.main, texture = t._m0;
         put(_15(inverse) + texture + texture2D_); put(gltf); put(spvInverse(a_b));",
    )
    .check();
}

#[test]
fn macros_and_conditionals() {
    compute(
        "#define SQUARE(x) ((x) * (x))
         #define GLUE(a, b) a ## b
         #define APPLY(f, x) f(x)
         #define LONG 1 + \\
             2
         #define EMPTY
         #if defined(SQUARE) && !defined MISSING && (7 / 2 == 3) && (1 << 4 | 1) == 17 && -1 < 0
         const int BRANCH = 1;
         #elif 1
         const int BRANCH = 2;
         #else
         not GLSL at all
         #endif
         #undef EMPTY
         #ifdef EMPTY
         #error unreachable
         #endif
         int self = 3;
         #define self (self + 1)",
        "put(APPLY(SQUARE, two + 1)); put(GLUE(th, ree)); put(GLUE(1, 5));
         put(LONG * 3); put(BRANCH); put(self); put(ivec2(__VERSION__, __LINE__));",
    )
    .check();
}

#[test]
fn continue_leaves_a_switch_that_has_only_a_default() {
    compute(
        "",
        "int sum = 0;
         for (int i = 0; i < three; i++) { switch (i) { default: if (i == one) continue; sum += 1; } sum += 10; }
         do { switch (uint(sum)) { default: continue; } sum += 100; } while (no);
         put(sum);",
    )
    .check();
}

#[test]
fn a_function_may_step_a_loop_by_a_part_of_a_variable() {
    compute(
        "ivec2 busy_test(int n) { ivec2 p = ivec2(0); for (int i = 0; ++i < n; p.y++) p.x += 2; return p; }
         ivec2 narrow_test(int n) { ivec2 p = ivec2(0); for (; p.y < findMSB(n); p.y++) p.x += 2; return p; }
         ivec2 never_steps(int n) { ivec2 p = ivec2(n); for (;; p.y++) break; return p; }
         ivec2 never_tests(int n) { ivec2 p = ivec2(n); do { break; } while (n > 0 && ++p[n & 1] < 3); return p; }",
        "put(busy_test(three)); put(narrow_test(three * 4)); put(never_steps(two)); put(never_tests(one));",
    )
    .check();
}

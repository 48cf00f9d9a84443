//! Values that lowering's shortcuts could get wrong: carriers, locals without variables, and loops of its own.

use crate::harness::compute;

#[test]
fn out_parameters_of_nested_and_sibling_calls_stay_apart() {
    compute(
        "uniform vec2 a;
         void leaf(inout float x, out float y) { y = x + 1.0; x *= 2.0; }
         float sibling(out float x, inout float y) { x = y - 4.0; y = -y; return x * y; }
         void middle(inout float x, out float y) { y = 7.0; float z; leaf(x, z); y += z; y += sibling(z, x); }",
        "float p = a.x, q = a.y, r, s;
         middle(p, r); put(p); put(r);
         put(sibling(r, p) + sibling(s, q)); put(vec4(p, q, r, s));
         float list[3] = float[](p, q, r);
         leaf(list[int(sibling(s, q) > 0.0)], list[2]); put(vec4(list[0], list[1], list[2], s));",
    )
    .check();
}

#[test]
fn a_local_keeps_its_first_value_when_its_source_changes() {
    compute(
        "uniform vec4 a; float global = 3.0; shared float common_value;
         float read() { return global * a.x; }
         void write() { global += 1.0; }",
        "vec4 v = a; common_value = a.y;
         float first = v.x; vec2 pair = v.zy; float called = read(); float seen = global; float was = common_value;
         common_value = 0.5; write();
         for (int i = 0; i < two; i++) { put(first + pair.x); v += 1.0; write(); }
         put(called); put(seen); put(was); put(v);",
    )
    .check();
}

#[test]
fn a_local_of_one_case_reaches_the_next() {
    compute("uniform float a;", "switch (one) { case 1: float b = a * 2.0; case 2: put(b); }").check();
}

#[test]
fn a_run_of_components_is_stored_among_the_others() {
    compute(
        "uniform vec4 a; vec3 global = vec3(1, 2, 3); vec2 spoil(inout vec4 v) { v = -v; return a.wx; }",
        "vec4 v = a; v.yz = a.wx; put(v); v.zw += v.xy; put(v); v.xyzw = v.wzyx; put(v);
         v.xy = spoil(v); put(v); global.yz = a.xy; put(global);
         bvec3 b = bvec3(a.xyz); b.xy = not(b.yz); put(b);",
    )
    .check();
}

#[test]
fn large_variables_are_zeroed_by_loops() {
    let written = compute(
        "uniform float a; struct S { vec4 rows[70][2]; int last; }; S global[2];",
        "float local[600]; local[one] = a; global[one].rows[69][one].y = a;
         put(local[one]); put(global[1].rows[69][1].y);",
    )
    .check();
    assert_eq!(written.essl.matches("for (").count(), 3, "{}", written.essl);
    assert!(written.essl.len() < 5000, "{}", written.essl);
}

#[test]
fn a_step_with_branches_follows_every_round_and_every_continue() {
    compute(
        "int calls = 0; bool again(int i) { calls++; return i < three; }",
        "for (int outer = 0; outer < two; outer++) {
             for (int i = 0; i < 6; i += i == one && again(i) ? 2 : 1) { if (i == 3) continue; put(i); }
             int n = 0;
             do { switch (n++) { case 0: continue; case 1: break; default: put(-n); continue; } put(n); }
             while (yes && again(n));
             do { if (++n < 5) continue; break; } while (no || again(0));
             put(ivec2(n, calls));
         }",
    )
    .check();
}

#[test]
fn long_arrays_move_and_compare_by_loops() {
    let written = compute(
        "struct S { bvec4 flags[17]; mat2x3 m; }; uniform vec4 loose[17];
         layout(std140, row_major) uniform U { S given[2]; vec4 rows[17]; };
         layout(std430, binding = 1) buffer B { S kept[2]; vec4 list[17]; };",
        "S local[2] = given; put(local == given); put(local != given);
         local[one].flags[16].w = !local[1].flags[16].w; put(local == given); put(local != given);
         kept = local; put(kept[1].m); put(kept[1].flags[16]); put(kept[0] == given[0]);
         int rounds = 0;
         for (list = rows; rounds < three && list != loose; list = loose) rounds++;
         put(rounds); put(list[16]);",
    )
    .check();
    assert!(!written.essl.contains("[15]"), "{}", written.essl);
}

#[test]
fn operands_keep_their_order_around_a_run_time_choice_of_block_or_image() {
    let written = compute(
        "layout(std430, binding = 1) buffer Bin { int cells[4]; } bins[2];
         layout(binding = 0, rgba32f) readonly uniform image2D pictures[2][2];
         int calls = 0; int next() { return calls++; }
         int pair(int first, int second) { return 1000 * first + second; }
         int swap(int first, inout int cell, int last) { int old = cell; cell = 10 * first + last; return old; }
         int once() { return 7777 + next(); }",
        "put(pair(next(), bins[next() & 1].cells[next()]));
         put(swap(next(), bins[next() & 1].cells[next() & 3], next())); put(bins[0].cells[1]);
         put(imageLoad(pictures[next() & 1][next() & 1], ivec2(next() & 1, 0)));
         put((next(), bins[next() & 1]).cells[2]);
         put(atomicAdd(bins[next() & 1].cells[0], once())); put(calls);",
    )
    .check();
    // The definition and one call.
    assert_eq!(written.essl.matches("_once(").count(), 2, "{}", written.essl);
}

#[test]
fn a_do_loop_that_only_breaks_sees_its_own_stores() {
    let written = compute(
        "layout(std430, binding = 1) buffer B { int count; };",
        "count = 0; do { if (count >= three) break; put(++count); } while (true); put(count);",
    )
    .check();
    assert!(!written.essl.contains("true"), "{}", written.essl);
}

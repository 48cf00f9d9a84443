//! Arrays, arrays of arrays and structs, as variables, constants and uniforms.

use crate::harness::{check_expressions, compute};

#[test]
fn arrays_are_values() {
    compute(
        "uniform float a, b;",
        "float x[3] = float[3](a, b, 1.0), y[] = x; float[3] z;
         y[one] = 9.0; z = yes ? y : x;
         put(vec3(x[1], y[1], z[1]));
         put(bvec4(x == y, x != y, y == z, x == float[](a, b, 1.0)));
         put(ivec2(x.length(), (y = x).length()));
         x = float[](x[2], x[0], x[1]); put(vec3(x[0], x[1], x[2]));
         put(float[](a, b, 7.0)[two]);",
    )
    .check();
}

#[test]
fn an_unsized_array_takes_the_size_of_its_use() {
    compute(
        "float grown[]; int sized[]; int sized[3];",
        "grown[4] = 2.0; grown[1] = float(three); sized[two] = 5;
         put(grown[4] + grown[1]); put(sized[2] + sized.length());",
    )
    .check();
}

#[test]
fn arrays_of_arrays() {
    compute(
        "uniform vec2 grid[2][3];
         int sum(int row[3]) { return row[0] + row[1] + row[2]; }
         void fill(out int cells[2][3]) { for (int i = 0; i < 6; i++) cells[i / 3][i % 3] = i * i + one; }",
        "int cells[2][3]; fill(cells); put(ivec2(sum(cells[0]), sum(cells[one])));
         int[3] copy[2] = cells; copy[zero] = cells[one]; copy[one][two] = -1;
         put(bvec3(copy == cells, copy[0] == cells[1], copy[1] != cells[1]));
         put(ivec2(cells.length(), cells[0].length()));
         float cube[][][] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}, {{9, 10}, {11, 12}}};
         put(cube[two][zero][one]);
         put(int[][](int[](1, 2), int[](3, 4))[one][zero]);
         put(grid[one][two]); put(grid[0][one].y);",
    )
    .check();
}

#[test]
fn structs_are_values() {
    compute(
        "uniform vec3 a;
         struct Inner { bool flag; mat2 m; uint list[2]; };
         struct Outer { vec3 v; Inner inner[2]; int n; };",
        "Inner inner = Inner(yes, mat2(a, 4.0), uint[](1u, 2u));
         Outer x = Outer(a, Inner[](inner, inner), three), y = x;
         put(bvec2(x == y, x != y));
         y.inner[one].list[one] = 9u; put(bvec3(x == y, x != y, x.inner[0] == y.inner[0]));
         y.inner[zero].m[one].x += 1.0; put(y.inner[0].m); put(x.inner[0].m);
         put((no ? x : y).inner[1].list[1]);
         Outer braces = { a.zyx, { inner, { false, { {1, 2}, {3, 4} }, {5u, 6u} } }, 7, };
         put(braces.inner[one].m); put(braces.inner[one].list[zero]); put(braces.inner[0].flag);
         struct { int p, q[2]; } unnamed; unnamed.p = two; unnamed.q[1] = 4; put(unnamed.p * unnamed.q[1]);",
    )
    .check();
}

#[test]
fn aggregates_in_constant_expressions() {
    check_expressions([
        "float[](a_float, b_float, 3.0)[2]",
        "vec2[](a_vec2, b_vec2, c_vec2, a_vec2.yx)[t_int].y",
        "int[](1, a_int) == int[](1, a_int)",
        "mat2[](a_mat2, b_mat2) != mat2[](a_mat2, a_mat2)",
        "int[2][2](int[](1, a_int), int[](b_int, 4))[1][0]",
        "(p_int > 0 ? ivec2[](a_ivec2) : ivec2[](b_ivec2))[0]",
    ]);
}

#[test]
fn constant_tables_are_indexed_at_run_time() {
    compute(
        "struct Light { vec3 colour; float falloff[2]; };
         const Light LIGHTS[] = Light[](Light(vec3(1, 2, 3), float[](4.0, 5.0)), Light(vec3(6), float[](7.0, 8.0)));
         const mat3 BASIS = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9);
         const ivec4 STEPS = ivec4(2, 3, 5, 7);
         const int COUNT = LIGHTS.length() + int(LIGHTS[0].falloff[1]);",
        "put(LIGHTS[one].colour); put(LIGHTS[zero].falloff[one]); put(LIGHTS[zero].colour[two]);
         put(BASIS[two]); put(BASIS[one][zero]); put(STEPS[three]);
         bool sized[COUNT]; put(sized.length());",
    )
    .check();
}

#[test]
fn uniforms_of_every_shape() {
    compute(
        "struct Inner { ivec2 cell; bool on; float weights[3]; };
         struct Outer { mat3x2 m; Inner inner[2]; uint id; };
         uniform Outer outer[2]; uniform Inner lone; uniform bvec4 flags; uniform bool switches[5];
         uniform mat3 bones[3]; uniform float scalars[4]; layout(location = 40) uniform uvec3 placed;
         float total(Inner i) { return i.weights[0] + i.weights[2] + float(i.cell.y); }",
        "put(outer[one].m); put(outer[zero].inner[one].cell); put(outer[one].inner[zero].weights[two]);
         put(outer[1].id); put(total(outer[one].inner[one])); put(total(lone));
         Outer copy = outer[0]; put(copy.inner[1].on); put(copy == outer[zero]);
         put(flags); put(flags[two]);
         for (int i = zero; i < 5; i++) put(switches[i]);
         put(bones[two]); put(bones[one][two]); put(scalars[three]); put(placed);",
    )
    .check();
}

#[test]
fn uniform_initializers() {
    compute(
        "struct S { vec2 v; int list[2]; };
         const float BASE = 1.5;
         uniform float scalar = BASE * 2.0, converted = 3; uniform ivec3 integers = ivec3(-1, 2, -3);
         uniform uint big = 0xF0000001u; uniform bvec3 flags = bvec3(true, false, true);
         uniform mat2x3 matrix = mat2x3(1, 2, 3, 4, 5, 6); uniform vec3 list[] = vec3[](vec3(1, 2, 3), vec3(4, 5, 6));
         uniform S structs[2] = S[](S(vec2(1, 2), int[](3, 4)), S(vec2(5, 6), int[](7, 8)));
         uniform float grid[2][2] = {{1, 2}, {3, 4}}; uniform float overridden = 1.0;",
        "put(vec2(scalar, converted)); put(integers); put(big); put(flags); put(matrix); put(list[one]);
         put(structs[one].v); put(structs[zero].list[one]); put(grid[one][zero]); put(overridden);",
    )
    .uniform("overridden", &[42.0f32])
    .check();
}

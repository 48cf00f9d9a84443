#version 460
// Gives every pass something to do.
struct S { vec2 a; float f[2]; };
layout(binding = 0) uniform U { mat2 turn; vec4 v[2]; S s; } u;
layout(binding = 1) uniform sampler2D maps[2][2];
layout(binding = 8) buffer Cells { uint count; vec4 cells[]; } grids[2];
layout(location = 0, xfb_offset = 0) out B { vec4 m; S s[2]; } b;

void main() {
    b.m = textureLod(maps[1][0], u.turn[1], 0.0) * u.v[1] + grids[1].cells[atomicAdd(grids[0].count, 1u)];
    b.s[gl_BaseVertex] = u.s;
    b.s[1].f[0] = float(grids[1].cells.length());
}

#version 430
// Every kind of value lives across a barrier, and lies in shared memory that moves to a buffer.
layout(local_size_x = 9, local_size_y = 9, local_size_z = 6) in;
layout(rgba32f) uniform writeonly image3D volume;
uniform sampler2D maps[2];
uniform mat3 turn;
uniform int choice;

struct Cell { bool is_odd; vec3 place; mat2 basis; };
shared Cell cells[486];
shared bvec2 flags[486];

float table[3] = float[](0.5, 0.25, 2.0);
int large[600];
uint own = gl_LocalInvocationIndex;

Cell neighbour(Cell given, uint distance) {
    barrier();
    cells[own] = given;
    flags[own] = bvec2(given.is_odd, own % 3u == 0u);
    barrier();
    return cells[(own + distance) % 486u];
}

vec4 look(sampler2D map, inout Cell cell) {
    vec2 before = cell.place.xy;
    return textureLod(map, before / 16.0 + (cell = neighbour(cell, 5u)).place.yz / 64.0, 0.0);
}

void main() {
    Cell cell = Cell(own % 2u == 1u, vec3(gl_LocalInvocationID), mat2(own, 1, 2, 3));
    mat3 turned = turn * float(own);
    bool was_odd = cell.is_odd;
    table[own % 3u] += float(own);
    large[own % 600u] = int(own);
    vec4 colours[2];
    colours[own % 2u] = look(maps[choice % 2], cell);
    colours[1u - own % 2u] = vec4(turned * neighbour(cell, 100u).place, table[1]);
    vec4 sum = colours[0] + 2.0 * colours[1] + vec4(cell.basis[0], flags[485u - own]);
    if (was_odd != cell.is_odd) sum += float(large[own % 600u]);
    imageStore(volume, ivec3(gl_GlobalInvocationID), sum + neighbour(cell, 1u).basis[0].x);
}

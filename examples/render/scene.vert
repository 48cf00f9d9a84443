#version 330
// A trefoil knot, made from gl_VertexID alone: two triangles for each cell of a grid around the tube.

uniform mat4 viewProjection;
uniform ivec2 cells;

out Surface {
    vec3 normal;
    vec2 grid;
} surface;

const float TAU = 6.2831853;
const ivec2 CORNERS[6] = ivec2[](ivec2(0, 0), ivec2(1, 1), ivec2(1, 0), ivec2(0, 0), ivec2(0, 1), ivec2(1, 1));

vec3 knot(float t) {
    return vec3(sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -sin(3 * t));
}

void main() {
    int cell = gl_VertexID / 6;
    surface.grid = vec2(ivec2(cell / cells.y, cell % cells.y) + CORNERS[gl_VertexID % 6]) / cells;

    vec2 angle = surface.grid * TAU;
    vec3 along = normalize(knot(angle.x + 0.01) - knot(angle.x - 0.01));
    vec3 across = normalize(cross(along, vec3(0, 0, 1)));
    surface.normal = cos(angle.y) * across + sin(angle.y) * cross(along, across);
    gl_Position = viewProjection * vec4(knot(angle.x) + 0.55 * surface.normal, 1);
}

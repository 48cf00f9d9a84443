#version 330
#extension GL_ARB_shader_draw_parameters : require

struct Face {
    vec3 normal, across, up;
};

const Face FACES[6] = Face[](
    Face(vec3(1, 0, 0), vec3(0, 0, -1), vec3(0, 1, 0)),
    Face(vec3(-1, 0, 0), vec3(0, 0, 1), vec3(0, 1, 0)),
    Face(vec3(0, 1, 0), vec3(1, 0, 0), vec3(0, 0, -1)),
    Face(vec3(0, -1, 0), vec3(1, 0, 0), vec3(0, 0, 1)),
    Face(vec3(0, 0, 1), vec3(1, 0, 0), vec3(0, 1, 0)),
    Face(vec3(0, 0, -1), vec3(-1, 0, 0), vec3(0, 1, 0)));
const vec2 CORNERS[4] = vec2[](vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 1));

layout(std140) uniform Chunks {
    vec3 origins[16];
};
uniform mat4 camera;

layout(location = 0) in uint word;

out Surface {
    vec3 texel;
    flat vec3 normal;
    float height;
} surface;

void main() {
    Face face = FACES[word >> 13 & 7u];
    vec2 corner = CORNERS[gl_VertexID - gl_BaseVertexARB & 3];
    vec3 centre = origins[gl_DrawIDARB] + uvec3(word & 15u, word >> 8 & 31u, word >> 4 & 15u) + 0.5;
    vec3 position = centre + mat3(face.across, face.up, face.normal) * vec3(corner - 0.5, 0.5);

    surface.texel = vec3(corner, word >> 16);
    surface.normal = face.normal;
    surface.height = position.y;
    gl_Position = camera * vec4(position, 1);
}

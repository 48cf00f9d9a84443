#version 330 core

// Creatures: skinned on the GPU, and lit by two fixed directions.

#define MAX_BONES 32

layout(location = 0) in vec3 Position;
layout(location = 1) in vec2 UV0;
layout(location = 2) in vec3 Normal;
layout(location = 3) in uint Packed; // bone: 8 bits, block light: 4, sky light: 4, hurt: 1

layout(std140) uniform Skeleton {
    mat4x3 Bones[MAX_BONES];
};

uniform mat4 ViewProjMat;
uniform vec3 LightDirections[2];
uniform sampler2D LightMap;

out Surface {
    vec2 uv;
    vec3 light;
    flat int hurt;
} surface;

void main() {
    mat4x3 bone = Bones[Packed & 0xFFu];
    gl_Position = ViewProjMat * vec4(bone * vec4(Position, 1), 1);

    vec3 normal = normalize(mat3(bone) * Normal);
    float diffuse = 0.4;
    for (int i = 0; i < LightDirections.length(); i++) {
        diffuse += 0.6 * max(dot(normal, LightDirections[i]), 0);
    }
    ivec2 cell = ivec2(uvec2(Packed >> 8, Packed >> 12) & 15u);

    surface.uv = UV0;
    surface.light = min(diffuse, 1) * texelFetch(LightMap, cell, 0).rgb;
    surface.hurt = int(Packed >> 16) & 1;
}

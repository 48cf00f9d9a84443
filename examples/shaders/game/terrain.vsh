#version 150

// Chunk geometry: positions are relative to their chunk, and light is a cell of the light map.

in vec3 Position;
in vec4 Color;
in vec2 UV0;
in ivec2 UV2;
in vec3 Normal;

uniform mat4 ModelViewMat;
uniform mat4 ProjMat;
uniform vec3 ChunkOffset;
uniform int FogShape;
uniform sampler2D LightMap;

out float fogDistance;
out vec4 tint;
out vec2 atlasCoord;

const int FOG_SPHERE = 0;

float distanceForFog(vec3 offset) {
    if (FogShape == FOG_SPHERE) {
        return length(offset);
    }
    return max(length(offset.xz), abs(offset.y));
}

float faceShade(vec3 normal) {
    vec3 weights = normal * normal;
    return dot(weights, vec3(0.6, normal.y > 0 ? 1.0 : 0.5, 0.8));
}

void main() {
    vec3 offset = Position + ChunkOffset;
    gl_Position = ProjMat * ModelViewMat * vec4(offset, 1.0);

    fogDistance = distanceForFog(offset);
    tint = Color * texelFetch(LightMap, UV2 / 16, 0);
    tint.rgb *= faceShade(Normal);
    atlasCoord = UV0;
}

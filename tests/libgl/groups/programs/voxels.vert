#version 430 compatibility
// Marks each quad's block in a volume around the camera, and counts the blocks of each kind.

layout(r32ui) uniform uimage3D voxels;
layout(std430) buffer Census { uint counts[16]; };
uniform int renderStage;
in vec4 mc_Entity;
flat out vec4 tint;

void main() {
    uint kind = uint(mc_Entity.x) % 16u;
    ivec3 place = ivec3(floor(gl_Vertex.xyz)) + 16;
    if (renderStage == 8 && gl_VertexID % 4 == 0) {
        imageAtomicMax(voxels, place, kind + 4u);
        atomicAdd(counts[kind], 1u);
    }
    tint = vec4(place, kind);
    gl_Position = gl_Vertex;
}

#version 430

// Writes a draw command for each chunk that the camera can see.

layout(local_size_x = 64) in;

struct Chunk {
    vec3 corner;
    uint firstVertex;
    uint vertexCount;
};

struct DrawCommand {
    uint vertexCount, instanceCount, firstVertex, baseInstance;
};

layout(std430, binding = 0) readonly buffer Chunks { Chunk chunks[]; };
layout(std430, binding = 1) buffer Draws { uint drawCount; DrawCommand draws[]; };

uniform vec4 FrustumPlanes[6];

bool isVisible(vec3 corner) {
    for (int i = 0; i < 6; i++) {
        vec3 farthest = corner + 16.0 * step(0.0, FrustumPlanes[i].xyz);
        if (dot(FrustumPlanes[i], vec4(farthest, 1)) < 0) return false;
    }
    return true;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < chunks.length() && isVisible(chunks[index].corner)) {
        draws[atomicAdd(drawCount, 1)] = DrawCommand(chunks[index].vertexCount, 1, chunks[index].firstVertex, 0);
    }
}

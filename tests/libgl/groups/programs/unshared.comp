#version 430
// No barrier: each invocation must still find the globals as they were declared.
layout(local_size_x = 4, local_size_y = 256) in;
layout(std430) buffer Words { uvec4 words[]; };
layout(binding = 0) uniform atomic_uint survivors;

uint calls;
uvec2 seed = uvec2(3u, 5u);

uint next() {
    calls++;
    seed = seed.yx * 747796405u + gl_GlobalInvocationID.xy;
    return seed.x;
}

void main() {
    uint at = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    for (uint i = 0u; i < gl_LocalInvocationID.x; i++)
        if (next() % 5u == 0u) return;
    atomicCounterIncrement(survivors);
    words[at] = uvec4(calls, seed, gl_LocalInvocationIndex);
}

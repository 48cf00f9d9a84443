#version 430
// A tile in shared memory that no phone with 16 KiB holds, and an early return after the barrier.
layout(local_size_x = 32, local_size_y = 32) in;
layout(rgba32f) uniform writeonly image2D blurred;
uniform sampler2D source;
uniform vec2 viewSize;
uniform float weights[3];
shared vec4 tile[34][34];

ivec2 corner = ivec2(gl_WorkGroupID.xy * gl_WorkGroupSize.xy) - 1;

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 34u * 34u; i += 1024u) {
        ivec2 at = ivec2(i % 34u, i / 34u);
        tile[at.y][at.x] = texelFetch(source, clamp(corner + at, 0, 63), 0);
    }
    memoryBarrierShared();
    barrier();
    ivec2 own = ivec2(gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(vec2(gl_GlobalInvocationID.xy), viewSize - 5.0))) return;
    vec4 sum = vec4(0.0);
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++) sum += weights[x] * weights[y] * tile[own.y + y][own.x + x];
    imageStore(blurred, corner + 1 + own, sum);
}

#version 430 compatibility
#include "/lib/common.glsl"

// Eases the exposure toward the scene's mean brightness.

layout(local_size_x = 8, local_size_y = 8) in;
const ivec3 workGroups = ivec3(1, 1, 1);

layout(std430, binding = 0) buffer Eye { float exposure; };

uniform sampler2D colortex0;
uniform float frameTime;

shared float brightness[64];

void main() {
    uint me = gl_LocalInvocationIndex;
    vec2 coord = (vec2(gl_LocalInvocationID.xy) + 0.5) / 8.0;
    brightness[me] = log2(luminance(textureLod(colortex0, coord, 5.0).rgb) + 0.001);
    for (uint reach = 32; reach > 0; reach >>= 1) {
        barrier();
        if (me < reach) brightness[me] += brightness[me + reach];
    }
    if (me == 0) {
        float wanted = clamp(0.25 / exp2(brightness[0] / 64), 0.3, 4.0);
        exposure = mix(wanted, exposure, exp(-frameTime));
    }
}

#version 120
#extension GL_ARB_shader_texture_lod : enable
#define FRAGMENT
#include "/lib/common.glsl"

// Bloom: a small blur of several mipmap levels.

const bool colortex0MipmapEnabled = true;
uniform sampler2D colortex0;

varying vec2 screenCoord;

const float WEIGHTS[3] = float[3](0.25, 0.5, 0.25);

vec3 blurredLevel(float level) {
    vec2 texel = exp2(level) / vec2(viewWidth, viewHeight);
    vec3 sum = vec3(0.0);
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            vec2 coord = screenCoord + texel * vec2(x - 1, y - 1);
            sum += WEIGHTS[x] * WEIGHTS[y] * texture2DLod(colortex0, coord, level).rgb;
        }
    }
    return sum;
}

void main() {
    vec3 glow = (blurredLevel(2.0) + blurredLevel(4.0) + blurredLevel(6.0)) / 3.0;
    /* DRAWBUFFERS:0 */
    gl_FragData[0] = vec4(mix(texture2DLod(colortex0, screenCoord, 0.0).rgb, glow, BLOOM_STRENGTH), 1.0);
}

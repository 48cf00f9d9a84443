#include "/lib/common.glsl"

uniform sampler2D colortex0;

#if defined AUTO_EXPOSURE && defined IRIS_FEATURE_SSBO && !defined NETHER
    layout(std430, binding = 0) readonly buffer Eye { float exposure; };
#else
    const float exposure = 1.0;
#endif

varying vec2 screenCoord;

void main() {
    vec3 color = exposure * texture2D(colortex0, screenCoord).rgb;
    color = withSaturation(color, 1.0 - 0.3 * rainStrength);
    #ifdef VIGNETTE
        color *= 1.0 - 0.8 * dot(screenCoord - 0.5, screenCoord - 0.5);
    #endif
    gl_FragColor = vec4(toSrgb(tonemap(color)) + (dither(gl_FragCoord.xy) - 0.5) / 255.0, 1.0);
}

// Lights what the opaque programs left in the buffers.
#include "/lib/common.glsl"
#include "/lib/lighting.glsl"

/*
const int colortex0Format = RGBA16F;
const int colortex1Format = RGBA16;
*/
uniform sampler2D colortex0, colortex1, depthtex0;

varying vec2 screenCoord;

#if defined LIGHT_SHAFTS && defined SHADOWS
    vec3 lightShafts(vec3 view) {
        const int STEPS = 10;
        vec3 end = viewToPlayer(normalize(view) * min(length(view), shadowDistance));
        vec3 lit = vec3(0.0);
        for (int i = 0; i < STEPS; i++) {
            lit += shadowTap(shadowCoord(end * (i + dither(gl_FragCoord.xy)) / STEPS));
        }
        float phase = scattering(dot(normalize(view), normalize(shadowLightPosition)), 0.5);
        return lit / STEPS * phase * sunlight() * length(end) * 0.004;
    }
#endif

void main() {
    float depth = texture2D(depthtex0, screenCoord).r;
    vec3 view = screenToView(vec3(screenCoord, depth));

    vec3 color;
    if (depth == 1.0) {
        color = skyToward(normalize(view));
    } else {
        vec4 material = texture2D(colortex0, screenCoord);
        vec4 shape = texture2D(colortex1, screenCoord);
        Surface surface = Surface(toLinear(material.rgb), decodeNormal(shape.xy), shape.zw, material.a);
        color = withFog(shade(surface, view), view);
    }
    #if defined LIGHT_SHAFTS && defined SHADOWS
        color += lightShafts(view);
    #endif

    /* DRAWBUFFERS:04 */
    gl_FragData[0] = vec4(color, 1.0);
    gl_FragData[1] = vec4(color, 1.0);
}

// Blocks and creatures. Opaque ones only fill the buffers that `deferred` lights; water is lit here.
#include "/lib/common.glsl"

varying vec4 tint;
varying vec3 normal, view;
varying vec2 atlasCoord, light;
varying float isWater;

#ifdef VERTEX

#include "/lib/waving.glsl"

void main() {
    tint = gl_Color;
    normal = normalize(gl_NormalMatrix * gl_Normal);
    atlasCoord = (gl_TextureMatrix[0] * gl_MultiTexCoord0).st;
    light = saturate(((gl_TextureMatrix[1] * gl_MultiTexCoord1).st - 1.0 / 32.0) * 16.0 / 15.0);
    isWater = float(int(mc_Entity.x + 0.5) == BLOCK_WATER);

    view = (gl_ModelViewMatrix * gl_Vertex).xyz;
    #ifdef TERRAIN
        view = playerToView(wave(viewToPlayer(view)));
    #endif
    gl_Position = gl_ProjectionMatrix * vec4(view, 1.0);
}

#else

#include "/lib/lighting.glsl"

uniform sampler2D texture, depthtex1, gaux1;
uniform vec4 entityColor;
#ifdef MC_SPECULAR_MAP
    uniform sampler2D specular;
#endif

vec3 rippledNormal(vec3 player) {
    vec2 point = (player + cameraPosition).xz * 1.5 + 0.4 * frameTimeCounter;
    float height = fractalNoise(point, 3);
    vec2 slope = vec2(fractalNoise(point + vec2(0.1, 0.0), 3), fractalNoise(point + vec2(0.0, 0.1), 3)) - height;
    return mat3(gbufferModelView) * normalize(vec3(-slope.x, 1.0, -slope.y));
}

// Marches the depth buffer. Alpha says how far to trust the colour.
vec4 traceReflection(vec3 from, vec3 direction) {
    vec3 stride = direction * (0.5 + 0.5 * dither(gl_FragCoord.xy));
    for (int i = 0; i < REFLECTION_STEPS; i++) {
        from += stride;
        vec3 screen = viewToScreen(from);
        if (screen.xy != saturate(screen.xy)) break;

        float behind = linearDepth(screen.z) - linearDepth(texture2D(depthtex1, screen.xy).r);
        if (behind > 0.0 && behind < 2.0 * length(stride)) {
            vec2 toEdge = min(screen.xy, 1.0 - screen.xy);
            return vec4(texture2D(gaux1, screen.xy).rgb, saturate(10.0 * min(toEdge.x, toEdge.y)));
        }
        stride *= 1.25;
    }
    return vec4(0.0);
}

void main() {
    vec4 albedo = texture2D(texture, atlasCoord) * tint;
    if (albedo.a < 0.1) discard;
    #ifdef ENTITIES
        albedo.rgb = mix(albedo.rgb, entityColor.rgb, entityColor.a);
    #endif
    float roughness = 0.9;
    #ifdef MC_SPECULAR_MAP
        roughness = max(1.0 - texture2D(specular, atlasCoord).r, 0.1);
    #endif

    #ifdef TRANSLUCENT
        Surface surface = Surface(toLinear(albedo.rgb), normalize(normal), light, roughness);
        if (isWater > 0.5) {
            surface.normal = rippledNormal(viewToPlayer(view));
            surface.roughness = 0.15;
        }
        vec3 color = shade(surface, view);
        #ifdef WATER_REFLECTIONS
            vec3 mirrored = reflect(normalize(view), surface.normal);
            vec4 traced = traceReflection(view, mirrored);
            float share = isWater * fresnel(dot(mirrored, surface.normal), 0.02);
            color = mix(color, mix(light.y * skyToward(mirrored), traced.rgb, traced.a), share);
            albedo.a = max(albedo.a, share);
        #endif
        /* DRAWBUFFERS:0 */
        gl_FragData[0] = vec4(withFog(color, view), albedo.a);
    #else
        /* DRAWBUFFERS:01 */
        gl_FragData[0] = vec4(albedo.rgb, roughness);
        gl_FragData[1] = vec4(encodeNormal(normalize(normal)), light);
    #endif
}

#endif

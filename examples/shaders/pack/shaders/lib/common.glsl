// Included by every program, each of which uses a small part of it.
#ifndef COMMON_GLSL
#define COMMON_GLSL

#include "settings.glsl"

#define saturate(x) clamp(x, 0.0, 1.0)
#define diagonal3(m) vec3((m)[0].x, (m)[1].y, (m)[2].z)

const float PI = acos(-1.0);
const float TAU = 2.0 * PI;
const float GOLDEN_ANGLE = PI * (3.0 - sqrt(5.0));

uniform mat4 gbufferModelView, gbufferModelViewInverse;
uniform mat4 gbufferProjection, gbufferProjectionInverse;
uniform mat4 shadowModelView, shadowProjection;
uniform vec3 cameraPosition, shadowLightPosition, sunPosition, upPosition;
uniform vec3 fogColor, skyColor;
uniform float frameTimeCounter, rainStrength;
uniform float viewWidth, viewHeight, near, far;
uniform int isEyeInWater, frameCounter;

float square(float x) { return x * x; }
vec3 square(vec3 x) { return x * x; }
float maxOf(vec3 v) { return max(v.x, max(v.y, v.z)); }
float minOf(vec3 v) { return min(v.x, min(v.y, v.z)); }

float linearStep(float from, float to, float x) {
    return saturate((x - from) / (to - from));
}

mat2 rotation(float angle) {
    float c = cos(angle), s = sin(angle);
    return mat2(c, s, -s, c);
}

// ---- Spaces: screen (0 to 1), view (the camera looks down -z), and player (world axes around the camera).

vec3 project(mat4 matrix, vec3 point) {
    vec4 projected = matrix * vec4(point, 1.0);
    return projected.xyz / projected.w;
}

vec3 screenToView(vec3 screen) { return project(gbufferProjectionInverse, screen * 2.0 - 1.0); }
vec3 viewToScreen(vec3 view) { return project(gbufferProjection, view) * 0.5 + 0.5; }
vec3 viewToPlayer(vec3 view) { return mat3(gbufferModelViewInverse) * view + gbufferModelViewInverse[3].xyz; }
vec3 playerToView(vec3 player) { return mat3(gbufferModelView) * player + gbufferModelView[3].xyz; }

float linearDepth(float depth) {
    return near * far / (far - depth * (far - near));
}

// ---- Normals, folded onto an octahedron to fit two channels.

vec2 signNotZero(vec2 v) {
    return step(0.0, v) * 2.0 - 1.0;
}

vec2 encodeNormal(vec3 normal) {
    normal /= dot(abs(normal), vec3(1.0));
    vec2 folded = normal.z >= 0.0 ? normal.xy : (1.0 - abs(normal.yx)) * signNotZero(normal.xy);
    return folded * 0.5 + 0.5;
}

vec3 decodeNormal(vec2 encoded) {
    vec2 folded = encoded * 2.0 - 1.0;
    vec3 normal = vec3(folded, 1.0 - abs(folded.x) - abs(folded.y));
    if (normal.z < 0.0) normal.xy = (1.0 - abs(normal.yx)) * signNotZero(normal.xy);
    return normalize(normal);
}

#include "color.glsl"
#include "noise.glsl"

#endif

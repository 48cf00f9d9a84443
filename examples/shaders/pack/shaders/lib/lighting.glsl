#include "/lib/shadows.glsl"
#include "/lib/sky.glsl"

struct Surface {
    vec3 albedo;
    vec3 normal; // In view space.
    vec2 light;  // From blocks, and from the sky.
    float roughness;
};

float fresnel(float cosine, float headOn) {
    return headOn + (1.0 - headOn) * pow(1.0 - saturate(cosine), 5.0);
}

// The GGX distribution, with a cheap visibility term.
float highlight(Surface surface, vec3 toEye, vec3 toLight) {
    vec3 halfway = normalize(toEye + toLight);
    float a2 = square(square(surface.roughness));
    float spread = a2 / (PI * square(square(dot(surface.normal, halfway)) * (a2 - 1.0) + 1.0));
    float cosine = max(dot(toLight, halfway), 0.1);
    return spread * fresnel(cosine, 0.04) / (4.0 * square(cosine));
}

vec3 shade(Surface surface, vec3 view) {
    vec3 toLight = normalize(shadowLightPosition);
    vec3 ambient = 0.02 + square(surface.light.y) * toLinear(skyColor) + pow(surface.light.x, 4.0) * glowAt(2200.0);
    vec3 color = surface.albedo * ambient;

    float facing = dot(surface.normal, toLight);
    if (facing > 0.0 && surface.light.y > 0.05) {
        vec3 visible = sunVisibility(viewToPlayer(view), mat3(gbufferModelViewInverse) * surface.normal);
        color += facing * visible * sunlight() * (surface.albedo + highlight(surface, -normalize(view), toLight));
    }
    return color;
}

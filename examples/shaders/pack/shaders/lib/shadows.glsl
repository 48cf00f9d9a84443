// Spends more of the shadow map on what is near the player.
vec3 distortShadow(vec3 clip) {
    float stretch = mix(1.0, length(clip.xy), SHADOW_DISTORTION);
    return vec3(clip.xy / stretch, clip.z * 0.25);
}

#if defined SHADOWS && defined FRAGMENT
    const bool shadowHardwareFiltering = true;
    uniform sampler2DShadow shadowtex0;
    #ifdef COLORED_SHADOWS
        uniform sampler2DShadow shadowtex1;
        uniform sampler2D shadowcolor0;
    #endif

    vec3 shadowTap(vec3 coord) {
        float lit = shadow2D(shadowtex0, coord).r;
        #ifdef COLORED_SHADOWS
            float litThroughGlass = shadow2D(shadowtex1, coord).r;
            return mix(litThroughGlass * toLinear(texture2D(shadowcolor0, coord.xy).rgb), vec3(1.0), lit);
        #else
            return vec3(lit);
        #endif
    }

    vec3 shadowCoord(vec3 player) {
        vec3 view = mat3(shadowModelView) * player + shadowModelView[3].xyz;
        return distortShadow(diagonal3(shadowProjection) * view + shadowProjection[3].xyz) * 0.5 + 0.5;
    }

    vec3 sunVisibility(vec3 player, vec3 normal) {
        float fade = linearStep(0.8 * shadowDistance, shadowDistance, length(player));
        if (fade >= 1.0) return vec3(1.0);

        vec3 coord = shadowCoord(player + normal * (0.04 + 0.004 * length(player)));
        #if SHADOW_SAMPLES == 1
            vec3 lit = shadowTap(coord);
        #else
            vec3 lit = vec3(0.0);
            float turn = dither(gl_FragCoord.xy);
            for (int i = 0; i < SHADOW_SAMPLES; i++) {
                lit += shadowTap(coord + vec3(spiralSample(i, SHADOW_SAMPLES, turn) * 1.5 / shadowMapResolution, 0.0));
            }
            lit /= SHADOW_SAMPLES;
        #endif
        return mix(lit, vec3(1.0), fade);
    }
#else
    vec3 sunVisibility(vec3 player, vec3 normal) { return vec3(1.0); }
#endif

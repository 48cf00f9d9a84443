float daylight() {
    return smoothstep(-0.1, 0.2, dot(normalize(sunPosition), normalize(upPosition)));
}

vec3 sunlight() {
#ifdef NETHER
    return vec3(0.0);
#else
    vec3 color = mix(vec3(0.02, 0.03, 0.06), glowAt(mix(2500.0, 5800.0, daylight())), daylight());
    return SUN_STRENGTH * (1.0 - 0.9 * rainStrength) * color;
#endif
}

// Henyey and Greenstein's phase function.
float scattering(float cosine, float forwardness) {
    float g2 = square(forwardness);
    return (1.0 - g2) / (4.0 * PI * pow(1.0 + g2 - 2.0 * forwardness * cosine, 1.5));
}

#if CLOUDS == 1
    float cloudCover(vec3 direction) {
        vec2 point = direction.xz / max(direction.y, 0.02) * 3.0 + 0.02 * frameTimeCounter;
        return linearStep(0.5 - 0.3 * rainStrength, 0.8, fractalNoise(point, 4)) * saturate(direction.y * 6.0);
    }
#elif CLOUDS == 2
    float cloudCover(vec3 direction) {
        float clear = 1.0;
        for (int i = 0; i < 16 && clear > 0.02; i++) {
            vec3 point = direction / max(direction.y, 0.02) * (3.0 + 0.06 * i);
            point.xz += 0.02 * frameTimeCounter;
            float density = valueNoise(point) - 0.3 * cellNoise(point.xz * 4.0) - 0.4 + 0.3 * rainStrength;
            clear *= exp(-max(density, 0.0));
        }
        return (1.0 - clear) * saturate(direction.y * 6.0);
    }
#endif

vec3 skyToward(vec3 viewDirection) {
#ifdef NETHER
    return toLinear(fogColor);
#else
    vec3 direction = mat3(gbufferModelViewInverse) * viewDirection;
    vec3 sky = mix(toLinear(fogColor), toLinear(skyColor), sqrt(saturate(direction.y)));
    sky += 0.2 * sunlight() * scattering(dot(viewDirection, normalize(shadowLightPosition)), 0.7);
    #if CLOUDS > 0
        sky = mix(sky, 0.3 * sunlight() + 0.5 * toLinear(fogColor), cloudCover(direction));
    #endif
    return sky;
#endif
}

vec3 withFog(vec3 color, vec3 view) {
    float away = length(view);
    if (isEyeInWater == 1) {
        return mix(toLinear(gl_Fog.color.rgb), color, exp(-away * vec3(0.3, 0.1, 0.06)));
    }
    return mix(color, skyToward(view / away), square(linearStep(0.5 * far, far, away)));
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

vec3 toLinear(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}

vec3 toSrgb(vec3 linear) {
    return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec3 withSaturation(vec3 color, float amount) {
    return mix(vec3(luminance(color)), color, amount);
}

vec3 fromHue(float hue) {
    return saturate(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
}

// A rough glow for a temperature in kelvins: embers, then candles, then daylight.
vec3 glowAt(float kelvins) {
    vec3 wavelengths = vec3(0.61, 0.55, 0.465);
    vec3 radiance = 1.0 / (pow(wavelengths, vec3(5.0)) * (exp(14388.0 / (wavelengths * kelvins)) - 1.0));
    return radiance / maxOf(radiance);
}

vec3 tonemap(vec3 color) {
#if TONEMAP == 0
    return saturate(color);
#elif TONEMAP == 1
    return color / (1.0 + luminance(color));
#else
    return 1.0 - exp(-1.4 * color);
#endif
}

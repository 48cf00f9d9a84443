uniform sampler2D noisetex;
const int noiseTextureResolution = 256;

float hash(vec2 cell) {
    vec2 mixed = fract(cell * vec2(0.3719, 0.5813));
    mixed += dot(mixed, mixed.yx + 27.17);
    return fract(mixed.x * mixed.y);
}

// An offset that differs between neighbouring pixels, to trade banding for grain.
float dither(vec2 pixel) {
    return fract(dot(floor(pixel), vec2(0.7548777, 0.5698403)) + 0.618034 * mod(float(frameCounter), 8.0));
}

float valueNoise(vec2 point) {
    vec2 cell = floor(point), blend = smoothstep(0.0, 1.0, fract(point));
    return texture2D(noisetex, (cell + blend + 0.5) / noiseTextureResolution).r;
}

float valueNoise(vec3 point) {
    const vec2 LAYER_SHIFT = vec2(41.0, 23.0);
    vec2 flattened = point.xz + floor(point.y) * LAYER_SHIFT;
    return mix(valueNoise(flattened), valueNoise(flattened + LAYER_SHIFT), fract(point.y));
}

float fractalNoise(vec2 point, int octaves) {
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < octaves; i++) {
        sum += weight * valueNoise(point);
        point = rotation(GOLDEN_ANGLE) * point * 2.1;
        weight *= 0.5;
    }
    return sum;
}

float cellNoise(vec2 point) {
    float nearest = 2.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 cell = floor(point) + vec2(x, y);
            nearest = min(nearest, distance(point, cell + vec2(hash(cell), hash(cell + 7.0))));
        }
    }
    return nearest;
}

vec2 spiralSample(int index, int count, float turn) {
    float angle = index * GOLDEN_ANGLE + turn * TAU;
    return sqrt((index + 0.5) / count) * vec2(cos(angle), sin(angle));
}

#version 120

uniform sampler2D texture, normals, glow, depth;
uniform sampler2DShadow shadow;
uniform sampler1D sky;
uniform mat4 cameraInverse, light;
uniform vec3 eye, sun;
uniform vec3 sunColour = vec3(1.05, 0.92, 0.72);

float sunlight(vec3 position) {
    vec3 place = (light * vec4(position, 1)).xyz / 2 + 0.5;
    float sum = 0;
    for (int tap = 0; tap < 4; tap++) {
        sum += shadow2D(shadow, place + vec3(vec2(tap / 2, mod(tap, 2)) - 0.5, 0) / 1024).r;
    }
    return sum / 4;
}

void main() {
    vec2 pixel = gl_TexCoord[0].st;
    vec4 world = cameraInverse * vec4(vec3(pixel, texture2D(depth, pixel).r) * 2 - 1, 1);
    vec3 position = world.xyz / world.w;
    vec3 normal = texture2D(normals, pixel).xyz * 2 - 1;

    vec3 ambient = vec3(0.40, 0.46, 0.60) + 0.08 * normal.y;
    vec3 direct = sunColour * max(dot(normal, sun), 0) * sunlight(position + 0.2 * normal);
    vec3 colour = texture2D(texture, pixel).rgb * (ambient + direct);

    vec3 background = texture1D(sky, 1.8 * normalize(position - eye).y + 0.75).rgb;
    float fog = clamp((distance(position, eye) - gl_Fog.start) * gl_Fog.scale, 0, 1);
    vec3 fire = texture2D(glow, pixel).rgb;
    gl_FragColor = vec4(mix(colour, background, fog) * max(1 - fire.r, 0) + fire, 1);
}

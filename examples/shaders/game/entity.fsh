#version 330 core

uniform sampler2D Skin;

in Surface {
    vec2 uv;
    vec3 light;
    flat int hurt;
} surface;

layout(location = 0) out vec4 fragColor;

void main() {
    vec4 color = texture(Skin, surface.uv);
    if (color.a == 0) discard;
    if (surface.hurt != 0) {
        color.rgb = mix(color.rgb, vec3(1, 0, 0), 0.3);
    }
    fragColor = color * vec4(surface.light, 1);
}

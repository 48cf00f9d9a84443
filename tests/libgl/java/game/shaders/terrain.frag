#version 330

uniform sampler2DArray blocks;

in Surface {
    vec3 texel;
    flat vec3 normal;
    float height;
} surface;

out vec4 albedo;
out vec3 normal;
out vec3 glow;

void main() {
    albedo = texture(blocks, surface.texel);
    normal = surface.normal / 2 + 0.5;
    glow = vec3(0.9, 0.2, 0) * smoothstep(17, 21, surface.height);
}

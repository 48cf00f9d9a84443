#version 330

in float heat;

out vec4 glow;

void main() {
    float falloff = max(0, 1 - 2 * distance(gl_PointCoord, vec2(0.5)));
    glow = vec4(1.6, 0.3 + 0.3 * heat, 0.05, 1) * falloff;
}

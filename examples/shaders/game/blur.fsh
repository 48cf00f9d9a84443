#version 330

// The blur behind menus: run once across and once down.

uniform sampler2D Scene;
uniform vec2 Direction;
uniform float Radius = 5.0;

in vec2 screenCoord;

out vec4 fragColor;

void main() {
    vec2 texel = Direction / textureSize(Scene, 0);
    vec4 sum = vec4(0);
    float total = 0;
    for (float along = -Radius; along <= Radius; along++) {
        float weight = exp(-2 * along * along / (Radius * Radius));
        sum += weight * texture(Scene, screenCoord + along * texel);
        total += weight;
    }
    fragColor = sum / total;
}

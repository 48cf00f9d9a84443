#version 150

uniform sampler2D Atlas;

in vec2 atlasCoord;
in vec4 tint;

out vec4 fragColor;

void main() {
    fragColor = texture(Atlas, atlasCoord) * tint;
    if (fragColor.a < 0.1) discard;
}

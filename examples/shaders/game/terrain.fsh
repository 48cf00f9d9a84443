#version 150

uniform sampler2D Atlas;
uniform vec4 ColorModulator = vec4(1.0);
uniform float AlphaCutoff = 0.1;

layout(std140) uniform Fog {
    vec4 FogColor;
    float FogStart;
    float FogEnd;
};

in float fogDistance;
in vec4 tint;
in vec2 atlasCoord;

out vec4 fragColor;

void main() {
    vec4 color = texture(Atlas, atlasCoord) * tint * ColorModulator;
    if (color.a < AlphaCutoff) {
        discard;
    }
    float haze = FogColor.a * smoothstep(FogStart, FogEnd, fogDistance);
    fragColor = vec4(mix(color.rgb, FogColor.rgb, haze), color.a);
}

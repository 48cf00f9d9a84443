#version 150

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

const int SPRITES_PER_ROW = 16;

uniform mat4 ProjMat;

in float size[];
in vec4 color[];
flat in int sprite[];

out vec2 atlasCoord;
out vec4 tint;

void main() {
    vec2 cell = vec2(sprite[0] % SPRITES_PER_ROW, sprite[0] / SPRITES_PER_ROW);
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i & 1, i >> 1);
        gl_Position = ProjMat * (gl_in[0].gl_Position + vec4((corner - 0.5) * size[0], 0, 0));
        atlasCoord = (cell + corner) / SPRITES_PER_ROW;
        tint = color[0];
        EmitVertex();
    }
}

#version 150

// One point for each particle; the geometry shader turns it into a quad that faces the camera.

in vec4 PositionAndSize;
in vec4 Color;
in int Sprite;

uniform mat4 ModelViewMat;

out float size;
out vec4 color;
flat out int sprite;

void main() {
    gl_Position = ModelViewMat * vec4(PositionAndSize.xyz, 1.0);
    size = PositionAndSize.w;
    color = Color;
    sprite = Sprite;
}

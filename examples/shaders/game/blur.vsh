#version 330

// One triangle over the screen, with no vertex buffer.

out vec2 screenCoord;

void main() {
    screenCoord = vec2(gl_VertexID == 1 ? 2 : 0, gl_VertexID == 2 ? 2 : 0);
    gl_Position = vec4(screenCoord * 2 - 1, 0, 1);
}

#version 120

void main() {
    gl_Position = ftransform();
    gl_TexCoord[0] = gl_Vertex;
}

varying vec2 screenCoord;

void main() {
    gl_Position = ftransform();
    screenCoord = gl_MultiTexCoord0.st;
}

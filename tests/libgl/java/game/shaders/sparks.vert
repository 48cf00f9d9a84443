#version 330

uniform mat4 camera;

layout(location = 0) in vec4 place;

out float heat;

void main() {
    heat = place.w;
    gl_Position = camera * vec4(place.xyz, 1);
    gl_PointSize = 170 / gl_Position.w;
}

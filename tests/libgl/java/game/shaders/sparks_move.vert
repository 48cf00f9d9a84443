#version 330

uniform vec3 crater = vec3(32.5, 21, 32.5);
uniform float seconds = 0.05;

// w is the time that the spark has left.
layout(location = 0) in vec4 place;
layout(location = 1) in vec3 velocity;

out Next {
    vec4 place;
    vec3 velocity;
} next;

float random(inout uint state) {
    state = state * 1664525u + 1013904223u;
    state ^= state >> 15;
    return float(state & 1023u) / 1023;
}

void main() {
    if (place.w > 0) {
        next.velocity = velocity - vec3(0, 9 * seconds, 0);
        next.place = place + vec4(velocity, -1) * seconds;
    } else {
        uint state = uint(gl_VertexID) * 7919u;
        next.velocity.x = 7 * random(state) - 3.5;
        next.velocity.y = 7 + 5 * random(state);
        next.velocity.z = 7 * random(state) - 3.5;
        next.place = vec4(crater, 0.5 + 2.3 * random(state));
    }
}

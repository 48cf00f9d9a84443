#version 330

uniform vec3 light = vec3(-0.4, 0.7, 0.6);

in Surface {
    vec3 normal;
    vec2 grid;
} surface;

out vec4 colour;

void main() {
    vec3 normal = normalize(surface.normal);
    vec3 paint = 0.55 + 0.45 * cos(6.2831853 * (surface.grid.x + vec3(0, 1, 2) / 3));

    // Rings, with edges one pixel wide.
    float ring = surface.grid.x * 48;
    paint *= mix(0.45, 1.0, smoothstep(0.0, fwidth(ring), abs(fract(ring) - 0.5) - 0.06));

    float diffuse = max(dot(normal, normalize(light)), 0);
    float shine = pow(max(dot(normal, normalize(normalize(light) + vec3(0, 0, 1))), 0), 60);
    colour = vec4(sqrt(paint * (0.08 + 0.92 * diffuse) + 0.5 * shine), 1);
}

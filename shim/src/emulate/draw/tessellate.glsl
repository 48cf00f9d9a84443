// Tessellates patches at given levels, and writes a record for each corner of each primitive.

#ifdef VERTEX
layout(location = 0) in vec4 outer;
layout(location = 1) in vec2 inner;
out vec4 outerLevels;
out vec2 innerLevels;

void main() {
    outerLevels = outer;
    innerLevels = inner;
}
#endif

#ifdef CONTROL
layout(vertices = 1) out;
in vec4 outerLevels[];
in vec2 innerLevels[];

void main() {
    gl_TessLevelOuter[0] = outerLevels[0].x;
    gl_TessLevelOuter[1] = outerLevels[0].y;
    gl_TessLevelOuter[2] = outerLevels[0].z;
    gl_TessLevelOuter[3] = outerLevels[0].w;
    gl_TessLevelInner[0] = innerLevels[0].x;
    gl_TessLevelInner[1] = innerLevels[0].y;
}
#endif

#ifdef EVALUATION
layout(TESSELLATOR) in;
flat out uvec4 made;  // the coordinates' bits, and the patch

void main() {
    made = uvec4(floatBitsToUint(gl_TessCoord), gl_PrimitiveID);
}
#endif

#ifdef GEOMETRY
layout(PRIMITIVES) in;
layout(points, max_vertices = 1) out;
flat in uvec4 made[];
flat out uvec4 corners[CORNERS];

void main() {
    for (int corner = 0; corner < CORNERS; corner++) corners[corner] = made[corner];
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
    EmitVertex();
}
#endif

#ifdef FRAGMENT
layout(std430, binding = 0) buffer Records { uint words[]; };
uniform uvec3 places;  // the first patch's word, the words of a patch, the words of a vertex
flat in uvec4 corners[CORNERS];

// Takes a free slot of the patch's table, and gives its first word.
uint claim(uint ofPatch) {
    uvec2 spread = uvec2(uintBitsToFloat(corners[0].xy) * SPREAD);
    uint slots = words[ofPatch + SLOTS], record = 0u;
    for (uint tries = 0u; tries < slots; tries++) {
        record = words[ofPatch + TABLE] + (spread.x + spread.y + tries) % slots * uint(CORNERS) * places.z;
        if (atomicCompSwap(words[record], 0u, 1u) == 0u) break;
    }
    return record;
}

void main() {
    if (gl_HelperInvocation) return;
    uint ofPatch = places.x + corners[0].w * places.y, record = claim(ofPatch);
    for (int corner = 0; corner < CORNERS; corner++, record += places.z) {
        if (corner > 0) words[record] = 1u;
        words[record + PATCH] = ofPatch;
        words[record + PRIMITIVE] = words[ofPatch + PRIMITIVE];
        words[record + COORDINATES] = corners[corner].x;
        words[record + COORDINATES + 1u] = corners[corner].y;
        words[record + COORDINATES + 2u] = corners[corner].z;
    }
}
#endif

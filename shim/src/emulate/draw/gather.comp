#version 430
// Writes a record for each vertex of a batch: which vertex it is, and some of its attributes.
layout(local_size_x = 64) in;

struct Run {
    uint firstRecord, firstInstance, skipped, recordsPerInstance;
    uint start, vertices, addedToIndex, firstElement;
    uint baseVertex, baseInstance, drawId, firstPrimitive;
};

layout(std430, binding = 0) writeonly buffer Records { uvec4 records[]; };
layout(std430, binding = 1) readonly buffer Runs { Run runs[]; };
layout(std430, binding = 2) readonly buffer Indices { uint indices[]; };
layout(std430, binding = 3) readonly buffer Vertices { uint words[]; };

uniform uvec4 batch;    // records, runs, vectors in a record, attributes to write
uniform uvec4 reading;  // topology, corners of a primitive, bytes of an index, whether the greatest one restarts
uniform uvec4 places[16];   // vector in the record, first byte, stride, divisor
uniform uvec4 formats[16];  // type, components, 0 for floats or 1 for fractions or 2 for integers; or a constant

const uint CONSTANT = 0xFFFFFFFFu;  // as a stride

const uint LINE_LOOP = 2u, LINE_STRIP = 3u, TRIANGLE_STRIP = 5u, TRIANGLE_FAN = 6u;
const uint LINE_STRIP_ADJACENCY = 11u, TRIANGLE_STRIP_ADJACENCY = 13u;

const uint BYTE = 0x1400u, UNSIGNED_BYTE = 0x1401u, SHORT = 0x1402u, UNSIGNED_SHORT = 0x1403u, INT = 0x1404u;
const uint FLOAT = 0x1406u, HALF = 0x140Bu, FIXED = 0x140Cu, PACKED = 0x8D9Fu, UNSIGNED_PACKED = 0x8368u;

Run runOf(uint record) {
    uint low = 0u, high = batch.y;
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        if (runs[middle].firstRecord <= record) low = middle; else high = middle;
    }
    return runs[low];
}

uint inStripWithAdjacency(uint primitive, uint corner, uint vertices) {
    uint first = 2u * primitive;
    uint before = primitive == 0u ? 1u : first - 2u;
    uint after = first + (primitive + 1u == (vertices - 4u) / 2u ? 5u : 6u);
    uint even[6] = uint[](first, before, first + 2u, after, first + 4u, first + 3u);
    uint odd[6] = uint[](first + 2u, before, first, first + 3u, first + 4u, after);
    return primitive % 2u == 0u ? even[corner] : odd[corner];
}

// Where a primitive's corner is among the vertices of its run.
uint positionOf(uint primitive, uint corner, uint vertices) {
    switch (reading.x) {
        case LINE_LOOP: return (primitive + corner) % vertices;
        case LINE_STRIP: case LINE_STRIP_ADJACENCY: return primitive + corner;
        case TRIANGLE_STRIP: return primitive + (corner < 2u ? corner ^ primitive % 2u : corner);
        case TRIANGLE_FAN: return corner == 0u ? 0u : primitive + corner;
        case TRIANGLE_STRIP_ADJACENCY: return inStripWithAdjacency(primitive, corner, vertices);
        default: return primitive * reading.y + corner;
    }
}

uint wordAt(uint index) {
    return index < uint(words.length()) ? words[index] : 0u;
}

// The bits from a byte on, which may lie across two words.
uint bitsAt(uint address) {
    uint shift = address % 4u * 8u, low = wordAt(address / 4u) >> shift;
    return shift == 0u ? low : low | wordAt(address / 4u + 1u) << (32u - shift);
}

uint component(uint address, uvec4 format, uint lane) {
    uint type = format.x, width = type <= UNSIGNED_BYTE ? 8u : type <= UNSIGNED_SHORT || type == HALF ? 16u : 32u;
    uint bits;
    if (type == PACKED || type == UNSIGNED_PACKED) {
        width = lane == 3u ? 2u : 10u;
        bits = bitsAt(address) >> 10u * lane;
    } else {
        bits = bitsAt(address + lane * width / 8u);
    }
    bool isSigned = type == BYTE || type == SHORT || type == INT || type == FIXED || type == PACKED;
    uint above = 32u - width;
    bits = isSigned ? uint(int(bits << above) >> above) : bits << above >> above;
    if (type == FLOAT || format.z == 2u) return bits;

    float value = isSigned ? float(int(bits)) : float(bits);
    if (type == HALF) {
        value = unpackHalf2x16(bits).x;
    } else if (type == FIXED) {
        value /= 65536.0;
    } else if (format.z == 1u) {
        value = max(value / float(0xFFFFFFFFu >> (above + uint(isSigned))), -1.0);
    }
    return floatBitsToUint(value);
}

uvec4 fetched(uint address, uvec4 format) {
    uvec4 value = uvec4(0u, 0u, 0u, format.z == 2u ? 1u : floatBitsToUint(1.0));
    for (uint lane = 0u; lane < format.y; lane++) value[lane] = component(address, format, lane);
    return value;
}

void main() {
    uint record = gl_GlobalInvocationID.x, header = record * batch.z;
    records[header] = uvec4(0u);
    records[header + 1u] = uvec4(0u, 0u, 0u, reading.y);
    if (record >= batch.x) return;

    Run run = runOf(record);
    uint ordinal = record - run.firstRecord + run.skipped;
    uint instance = run.firstInstance + ordinal / run.recordsPerInstance, within = ordinal % run.recordsPerInstance;
    uint primitive = within / reading.y, position = positionOf(primitive, within % reading.y, run.vertices);
    uint vertex = run.start + position;
    if (reading.z != 0u) {
        uint address = run.start + position * reading.z, greatest = 0xFFFFFFFFu >> (32u - 8u * reading.z);
        if (address / 4u >= uint(indices.length())) return;
        uint index = indices[address / 4u] >> (address % 4u * 8u) & greatest;
        if (reading.w != 0u && index == greatest) return;
        vertex = index + run.addedToIndex;
    }
    records[header] = uvec4(1u, vertex, instance, run.firstPrimitive + primitive);
    records[header + 1u] = uvec4(run.baseVertex, run.baseInstance, run.drawId, reading.y);

    for (uint number = 0u; number < batch.w; number++) {
        uvec4 place = places[number], format = formats[number];
        uint element = place.w == 0u ? vertex : run.firstElement + instance / place.w;
        records[header + place.x] = place.z == CONSTANT ? format : fetched(place.y + element * place.z, format);
    }
}
